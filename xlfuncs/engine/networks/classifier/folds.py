"""Split rows into seeded, stratified folds for cross-validation."""

from typing import NamedTuple

import numpy as np

from xlfuncs.engine import streams
from xlfuncs.engine.networks.learning.variables import Codes

_ENOUGH_HELD_OUT = 1000
"""About this many held-out rows are enough to choose among a learner's options."""


class Fold(NamedTuple):
    """The positions of the rows to learn from, and of those to test on."""

    learn: Codes
    test: Codes


def stratified(outcome: Codes, count: int, clusters: Codes | None = None) -> list[Fold]:
    """Return `count` folds, among which every class is dealt evenly. The rows of a cluster stay in one fold."""
    cluster = np.arange(len(outcome)) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    sizes = np.bincount(cluster)
    mean_class = np.bincount(cluster, outcome) / sizes
    shuffled = streams.permutation("folds", len(sizes))
    dealt = np.empty(len(sizes), np.intp)
    dealt[shuffled[np.lexsort((sizes[shuffled], mean_class[shuffled]))]] = np.arange(len(sizes)) % count
    fold = dealt[cluster]
    return [Fold(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(min(count, len(sizes)))]


def inner(outcome: Codes, clusters: Codes | None) -> list[Fold]:
    """Return the folds on which a learner chooses among its own options. A long table needs only some of them."""
    return stratified(outcome, 3, clusters)[: max(1, round(3 * _ENOUGH_HELD_OUT / len(outcome)))]
