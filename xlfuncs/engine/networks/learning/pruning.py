"""Prune a learned graph's weakest arrows until it is sparse enough for exact inference."""

from bisect import bisect_left
from collections.abc import Sequence

from xlfuncs.engine.networks.inference.contraction import MEMORY_LIMIT, plan
from xlfuncs.engine.networks.learning.scores import Scorer

_MEMORY_BUDGET = MEMORY_LIMIT // 16
"""Well below the limit, since a query with other evidence may get a costlier plan."""
_PRUNING_LEVELS = 64
"""The share of arrows to drop is found by bisection, among this many even steps."""


def prune(parents: Sequence[Sequence[int]], scorer: Scorer) -> Sequence[Sequence[int]]:
    """Return the graph with as few arrows dropped as leaves its inference well within the memory limit."""
    if _tractable(parents, scorer.sizes):
        return parents
    weakest = []
    for child, family in enumerate(parents):
        whole = scorer.score(child, family)
        losses = [(whole - scorer.score(child, sorted(set(family) - {parent})), parent, child) for parent in family]
        # Each variable keeps its strongest parent. Those arrows form a forest, which is always cheap.
        weakest += sorted(losses)[:-1]
    weakest.sort()

    def without(step: int) -> list[list[int]]:
        dropped = {arrow[1:] for arrow in weakest[: len(weakest) * step // _PRUNING_LEVELS]}
        return [[parent for parent in family if (parent, child) not in dropped] for child, family in enumerate(parents)]

    return without(
        bisect_left(range(_PRUNING_LEVELS), True, 1, key=lambda step: _tractable(without(step), scorer.sizes))
    )


def _tractable(parents: Sequence[Sequence[int]], sizes: Sequence[int]) -> bool:
    """Tell whether exact inference on this graph fits the memory budget."""
    tables = [(*family, child) for child, family in enumerate(parents)]
    evidence = [(variable,) for variable in range(len(sizes))]
    found = plan([*tables, *evidence], sizes, uses=1)
    return found is not None and found.memory <= _MEMORY_BUDGET
