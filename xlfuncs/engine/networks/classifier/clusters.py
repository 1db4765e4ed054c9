"""Find the rows that belong together, such as one customer's, and measure how much less they tell than separate rows.

A cluster is given as each row's label, a whole number from 0 up.
"""

from collections.abc import Sequence

import numpy as np

from xlfuncs.engine.networks.learning.variables import Codes, Column

_FAR_BEYOND_CHANCE = 10
"""Equal rows are copies if they are this many times as common as the nearly equal rows lead one to expect."""
LEAST_REPEATED = 10
"""So many different rows must repeat. A few do in any survey, from those who tick the same box all the way down."""


def values(column: Column) -> Codes:
    """Return a label for each different value. All blanks share one."""
    numbers = np.unique(column.numbers, return_inverse=True)[1]
    return np.where(column.codes >= 0, column.codes, len(column.words) + numbers)


def by_identifier(column: Column) -> Codes:
    """Return the clusters that an identifier names. A row with none stands alone."""
    return np.unique(np.where(column.known, values(column), -1 - np.arange(len(column.codes))), return_inverse=True)[1]


def by_copies(columns: Sequence[Column]) -> Codes | None:
    """Return the clusters of equal rows, if there are far more of them than chance would give.

    A few short questions give many equal rows by chance. But they then also give many that differ in one column,
    and that column's own chance of a match says how many equal pairs to expect for each such pair.
    """
    rows = np.asarray(sum(_hashed(column, place) for place, column in enumerate(columns)))
    _, clusters, sizes = np.unique(rows, return_inverse=True, return_counts=True)
    if (sizes > 1).sum() < LEAST_REPEATED:
        return None
    equal, all_pairs = _pairs(clusters), len(clusters) * (len(clusters) - 1) / 2
    for place, column in enumerate(columns):
        hashes = _hashed(column, place)
        nearly_equal, matching = _pairs(rows - hashes) - equal, _pairs(hashes)
        if equal * (all_pairs - matching) < _FAR_BEYOND_CHANCE * nearly_equal * matching:
            return None
    return clusters


def agreement(clusters: Codes, labels: Codes) -> float:
    """Return the intraclass correlation of labels (Fleiss's kappa): 1 if a cluster's rows always agree, 0 by chance."""
    within, chance = _pairs(clusters), _pairs(labels) / _pairs(np.zeros_like(labels))
    if not within or chance == 1:
        return 0.0
    return (_pairs(clusters * (labels.max() + 1) + labels) / within - chance) / (1 - chance)


def row_weight(clusters: Codes | None, outcome: Codes) -> float:
    """Return what share of an independent row each row is worth: one over the design effect (Kish, 1965)."""
    if clusters is None:
        return 1.0
    others_in_cluster = 2 * _pairs(clusters) / len(clusters)
    return 1 / (1 + others_in_cluster * max(agreement(clusters, outcome), 0))


def of_rows(clusters: Codes | None, chosen: Codes) -> Codes | None:
    """Return the clusters of only the chosen rows."""
    return None if clusters is None else clusters[chosen]


def _pairs(labels: Codes) -> float:
    """Return how many pairs of rows share a label."""
    sizes = np.unique(labels, return_counts=True)[1]
    return float(sizes @ (sizes - 1) / 2)


def _hashed(column: Column, place: int) -> Codes:
    """Return 64 random bits for each value, so that their wrapping sum identifies a row (Zobrist hashing)."""
    labels = values(column)
    return np.random.PCG64(place).random_raw(int(labels.max()) + 1).view(np.int64)[labels]
