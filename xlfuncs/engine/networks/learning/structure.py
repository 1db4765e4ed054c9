"""Learn a network's arrows from a table. The work is fixed by the data, so the same table gives the same network."""

from collections.abc import Iterable, Sequence

import numpy as np

from xlfuncs.engine import streams
from xlfuncs.engine.networks.learning import candidates, imputation
from xlfuncs.engine.networks.learning.order_search import HUB, Ordering
from xlfuncs.engine.networks.learning.parent_sets import ParentSets
from xlfuncs.engine.networks.learning.pruning import prune
from xlfuncs.engine.networks.learning.scores import MOST_TABLE_ROWS, Codes, Scorer

# Structure is learned from a sample of a longer table: so many rows, or fewer down to a floor if it has many states.
MOST_ROWS = 100_000
FEWEST_ROWS = 5_000
MOST_INDICATORS = 50_000_000

# The search perturbs the order around each variable SWEEPS times, or less often in a wide table.
SWEEPS = 4
MOST_PERTURBATIONS = 600

# Each widening admits a few more candidates: from all variables in a small table, or else from those two links away.
WIDENINGS = 2
NEW_CANDIDATES = 3
FEW_VARIABLES = 150

# With blanks, each round of stochastic EM learns a network and then redraws the blanks so many times.
EM_ROUNDS = 3
GIBBS_SWEEPS = 4


def learn_parents(codes: Codes, sizes: Sequence[int]) -> list[tuple[int, ...]]:
    """Return each variable's parents. `codes` has axes (variable, row), with -1 for a blank.

    A variable that never varies, or has more states than a table may have rows, is left without arrows.
    """
    parents: list[tuple[int, ...]] = [()] * len(sizes)
    usable = [
        variable
        for variable, column in enumerate(codes)
        if sizes[variable] <= MOST_TABLE_ROWS and ((column >= 0) & (column < column.max(initial=0))).any()
    ]
    if len(usable) < 2:
        return parents
    widths = [int(sizes[variable]) for variable in usable]
    most = min(MOST_ROWS, max(FEWEST_ROWS, MOST_INDICATORS // sum(widths)))
    rows = np.sort(streams.permutation("structure", codes.shape[1])[:most])
    for child, family in zip(usable, _learn(codes[usable].astype(np.int16).take(rows, axis=1), widths), strict=True):
        parents[child] = tuple(sorted(usable[parent] for parent in family))
    return parents


def _learn(codes: Codes, sizes: Sequence[int]) -> Sequence[Sequence[int]]:
    """Return each variable's parents, by stochastic EM where there are blanks.

    It alternates between drawing the blanks from the network and learning the network from the filled rows.
    """
    blank = codes < 0
    places: Sequence[float] = range(len(sizes))
    if blank.any():
        imputation.redraw(codes, blank, sizes, [()] * len(sizes), 0)
        for em_round in range(EM_ROUNDS):
            ordering = _search(Scorer(codes, sizes), places, 1, 0)
            places, parents = ordering.places, ordering.graph()
            for sweep in range(GIBBS_SWEEPS):
                imputation.redraw(codes, blank, sizes, parents, 1 + em_round * GIBBS_SWEEPS + sweep)
    scorer = Scorer(codes, sizes)
    return prune(_search(scorer, places, SWEEPS, WIDENINGS).graph(), scorer)


def _search(scorer: Scorer, places: Sequence[float], sweeps: int, widenings: int) -> Ordering:
    """Choose each variable's candidates, and search for the best order from the given places."""
    codes, sizes = scorer.codes, scorer.sizes
    families = [ParentSets(scorer, child) for child in range(len(sizes))]
    related = candidates.strongest(codes, sizes)
    for family, others in zip(families, related, strict=True):
        family.admit(others)
    least_related = sorted(range(len(sizes)), key=lambda variable: len(related[variable]))
    for triple in candidates.interactions(codes, sizes, least_related):
        for child in triple:
            families[child].start_from([other for other in triple if other != child])
    sweeps = min(sweeps, MOST_PERTURBATIONS // len(sizes))
    ordering = Ordering(families, places)
    for _ in range(widenings):
        ordering.search(sweeps // SWEEPS)
        _widen(ordering)
        ordering = Ordering(families, ordering.places)
    ordering.search(sweeps)
    return ordering


def _widen(ordering: Ordering) -> None:
    """Admit the candidates that only show their worth beside a variable's present parents."""
    families = ordering.families
    parents = ordering.graph()
    near = [ordering.neighbours(variable) for variable in range(len(families))]
    found = []
    for child, family in enumerate(families):
        pool: Iterable[int] = range(len(families))
        if len(families) > FEW_VARIABLES:
            pool = sorted({other for neighbour in near[child] for other in near[neighbour]})[:HUB]
        found.append(family.promising_outsiders(parents[child], pool)[:NEW_CANDIDATES])
    for child, others in enumerate(found):
        families[child].admit(others)
        for other in others:
            families[other].admit([child])
