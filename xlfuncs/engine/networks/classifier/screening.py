"""Screen features: test quickly which columns, and which pairs of columns, are worth fitting."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.learning.one_hot import one_hot, sum_by_variable
from xlfuncs.engine.networks.learning.parameters import counts
from xlfuncs.engine.networks.learning.variables import Codes

MOST_STATES = 800
"""The most states, over all columns, that a prediction is built from."""
_FAMILYWISE_LEVEL = 0.1
"""The chance of passing any pair by luck, shared among the pairs by Bonferroni's correction."""


def strongest(codes: Codes, sizes: Sequence[int], outcome: Codes, classes: int) -> list[int]:
    """Return the columns that vary. Of a very wide table, return the best by Pearson's chi-square with the outcome."""
    varied = [column for column, size in enumerate(sizes) if size > 1]
    if sum(sizes) <= MOST_STATES:
        return varied

    def strength(column: int) -> float:
        seen = counts(np.array([codes[column], outcome]), (sizes[column], classes))
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(seen.sum(), 1)
        dof = (sizes[column] - 1) * (classes - 1)
        return float((((seen - expected) ** 2 / (expected + 0.5)).sum() - dof) / dof**0.5)

    ranked = sorted(varied, key=strength, reverse=True)
    return sorted(ranked[: np.cumsum([sizes[column] for column in ranked]).searchsorted(MOST_STATES, "right")])


def interactions(
    codes: Codes, sizes: Sequence[int], seen: Array, fitted: Array, weight: float = 1.0
) -> list[tuple[int, int]]:
    """Return the pairs of columns whose combinations explain a fit's residuals, the most significant first.

    Each pair gets a chi-square test of the residuals summed in its cells. `seen` and `fitted` have the axes class, row.
    Each row counts as `weight` of a case.
    """
    if len(sizes) < 2:
        return []
    indicators, classes = one_hot(codes, sizes), len(seen)
    # Of two classes, the second mirrors the first.
    tested = range(classes if classes > 2 else 1)
    chi_square = np.zeros((len(indicators), len(indicators)))
    for each in tested:
        residuals = (indicators * (seen[each] - fitted[each]).astype("f4")) @ indicators.T
        spread = indicators * np.sqrt(fitted[each] * (1 - fitted[each])).astype("f4")
        chi_square += residuals**2 / (spread @ spread.T + 0.5) * (classes - 1) / len(tested)
    free = np.subtract(sizes, 1)
    chi_square = weight * sum_by_variable(chi_square, np.cumsum([0, *sizes[:-1]]))
    p_values = special.chdtrc(np.outer(free, free) * (classes - 1), chi_square)
    first, second = np.triu_indices(len(sizes), 1)
    significant = np.flatnonzero(p_values[first, second] * len(first) < _FAMILYWISE_LEVEL)
    order = np.lexsort((-chi_square[first, second][significant], p_values[first, second][significant]))
    return [(int(first[pair]), int(second[pair])) for pair in significant[order]]


def associations(codes: Codes, sizes: Sequence[int]) -> list[tuple[int, int]]:
    """Return the pairs of columns whose mutual information outweighs a table's BIC penalty, the strongest first."""
    if len(sizes) < 2:
        return []
    indicators, starts = one_hot(codes, sizes), np.cumsum([0, *sizes[:-1]])
    both = (indicators @ indicators.T).astype(float)
    margins = np.add.reduceat(both, starts, axis=1)  # Axes: state, the other column that is known.
    rows = np.add.reduceat(margins, starts)
    margin_terms = np.add.reduceat(special.xlogy(margins, margins), starts)
    gain = (
        sum_by_variable(special.xlogy(both, both), starts) - margin_terms - margin_terms.T + special.xlogy(rows, rows)
    )
    free = np.subtract(sizes, 1)
    gain = np.triu(gain - np.outer(free, free) * np.log(np.maximum(rows, 8)) / 2, 1)
    pairs = np.argwhere(gain > 0)[np.argsort(-gain[gain > 0].round(6), kind="stable")]
    return [(first, second) for first, second in pairs.tolist()]


def spanning_forest(pairs: Sequence[tuple[int, int]], count: int) -> list[tuple[int, int]]:
    """Return the pairs, less each that would close a cycle with those before it (Kruskal's algorithm)."""
    part, kept = np.arange(count), []
    for first, second in pairs:
        if part[first] != part[second]:
            part[part == part[second]] = part[first]
            kept.append((first, second))
    return kept
