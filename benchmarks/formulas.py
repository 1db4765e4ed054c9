"""One small call beside scipy.stats, 50,000 rows beside the time that NumPy takes to read them, and large trees."""

from functools import partial
from math import isqrt

import numpy as np
import pandas  # noqa: F401  (users have it loaded, and it makes each pass of the garbage collector dearer)
from scipy import stats

import xlfuncs
from benchmarks.measure import best

NODES = 5_000

# For each shape of tree, whether node n is a decision, and the nodes that its two branches lead to.
TREES = {
    "bushy": lambda n: ((n + 1).bit_length() % 2, 2 * n + 1, 2 * n + 2),
    "chain of chances": lambda n: (False, n + 1, NODES),
    "chain of decisions": lambda n: (True, n + 1, NODES),
    "chain of both in turn": lambda n: (n % 2 == 0, n + 1, NODES),
    "series of gambles": lambda n: (False, n + 1, n + 1),
    "lattice": lambda n: (False, n + (isqrt(8 * n + 1) + 1) // 2, n + (isqrt(8 * n + 1) + 3) // 2),
}


def _time_trees(random: np.random.Generator) -> None:
    for name, shape in TREES.items():
        rows: list[list[object]] = [["Node", "Branch", "Chance", "Cash", "Next"]]
        for node in range(NODES):
            is_decision, *following = shape(node)
            for branch, chance, after in zip(("On", "Off"), (0.9, 0.1), following, strict=True):
                cash, leads_to = round(random.normal(10, 100), 2), f"Node {after}" if after < NODES else None
                rows.append([f"Node {node}", branch, None if is_decision else chance, cash, leads_to])
        plain, averse = (best(partial(xlfuncs.call, "DECISION_TREE", rows, tolerance)) for tolerance in (None, 5e3))
        print(
            f"DECISION_TREE on {2 * NODES:,} branches, {name}: {plain * 1e3:.0f} ms, "
            f"{averse * 1e3:.0f} ms with a risk tolerance"
        )


def run() -> None:
    random = np.random.default_rng(0)
    ours, theirs = [], []
    for _ in range(5):
        shapes = random.uniform(1, 60, 1000).round(6).tolist()
        texts = [f"Gamma({k}, 2)" for k in shapes]
        ours.append(best(lambda texts=texts: [xlfuncs.call("CREDIBLE_INTERVAL", text) for text in texts], 1))
        theirs.append(best(lambda shapes=shapes: [stats.gamma(k, scale=2).interval(0.9) for k in shapes], 1))
    print(
        f"CREDIBLE_INTERVAL: {min(ours) * 1e3:.1f} us a call, scipy.stats {min(theirs) * 1e3:.0f} us: "
        f"{min(theirs) / min(ours):.0f}x as fast"
    )

    for name, count in ("BAYES_UPDATE", 3), ("MAPE", 2):
        columns = [random.uniform(0.01, 0.99, (50_000, 1)).tolist() for _ in range(count)]
        call = best(partial(xlfuncs.call, name, *columns), 9)
        read = best(lambda columns=columns: [np.array(column) for column in columns], 9)
        print(
            f"{name} on 50,000 rows: {call * 1e3:.1f} ms, NumPy reads them in {read * 1e3:.1f} ms: {call / read:.2f}x"
        )

    _time_trees(random)
