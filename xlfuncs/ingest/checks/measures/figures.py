"""What a column's figures say about adding its values up. In each array the axes are value, month."""

from itertools import combinations

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.ingest.scan.profile import Breakdown

_MATERIAL = 0.02
"""A value with less than this share of the amounts has too few rows to show a pattern."""
_LARGE = 0.2
"""A plan beside its actuals has at least this share, even with two more versions."""
_DOMINANT = 0.7
"""Sales have at least this share beside their returns and discounts."""
_SMALL = 0.25
"""Among many customers, one seldom has more than this share. Among many kinds of cost, the income has."""
_MOST_VERSIONS = 6
"""Among more values than this, some two are alike by chance."""
_CLOSE_TO_PLAN = 0.2
"""A plan is usually within this much of its actuals, as a difference of logarithms."""
_FIXED = 0.03
"""An exchange rate or a tax rate moves by no more than this from month to month."""
_ALIKE = 2.5
"""Lines are of one size if the usual line of no value is this many times that of another."""
_BY_CHANCE = 1e-3
_FEWEST_MONTHS = 3


def _shares(column: Breakdown) -> Array:
    sizes = np.abs(column.sums).sum(axis=1)
    return np.asarray(sizes / (sizes.sum() or 1))


def _material(column: Breakdown) -> Mask:
    return _shares(column) >= min(_MATERIAL, _shares(column).max())


def _pairs(column: Breakdown) -> list[tuple[int, int]]:
    values = np.flatnonzero(_material(column)).tolist()
    return list(combinations(values, 2)) if len(values) <= _MOST_VERSIONS else []


def share_a_month(column: Breakdown) -> bool:
    return bool(((column.sums != 0).sum(axis=0) > 1).any())


def have_opposite_signs(column: Breakdown) -> bool:
    totals = column.sums.sum(axis=1)[_material(column)]
    return bool(totals.min() < 0 < totals.max())


def one_dominates(column: Breakdown) -> bool:
    return bool(_shares(column).max() > _DOMINANT)


def are_all_small(column: Breakdown) -> bool:
    """Tell whether no named value has a large share, of the amounts or of the lines."""
    named, lines = np.array(list(map(bool, column.values))), column.counts.sum(axis=1)
    return bool(np.maximum(_shares(column), lines / lines.sum())[named].max(initial=0) <= _SMALL)


def track_each_other(column: Breakdown) -> bool:
    """Tell whether two values are close in most months, as a plan and its actuals are, or keep a fixed ratio."""
    for pair in _pairs(column):
        first, second = np.abs(column.sums[list(pair)])
        both = (first > 0) & (second > 0)
        if both.any():
            ratios = np.log(first[both] / second[both])
            fixed = len(ratios) >= _FEWEST_MONTHS and np.median(np.abs(np.diff(ratios))) < _FIXED
            if fixed or np.median(np.abs(ratios)) < _CLOSE_TO_PLAN:
                return True
    return False


def arrive_irregularly(column: Breakdown) -> bool:
    """Tell whether the values' rows come as transactions do, and not one for each period or in step with another's.

    Counts of independent events vary at least as Poisson counts do. This is the lower tail of Fisher's dispersion test.
    """
    for counts in column.counts[_shares(column) >= _LARGE]:
        counts = np.trim_zeros(counts)
        if _too_even((counts - counts.mean()) ** 2 / counts.mean(), fitted=1):
            return False
    for pair in _pairs(column):
        first, second = column.counts[list(pair)]
        both = (first > 0) & (second > 0)
        if _too_even((first - second)[both] ** 2 / (first + second)[both]) and 2 * both.sum() > len(both):
            return False
    return True


def _too_even(squares: Array, fitted: int = 0) -> bool:
    from scipy.special import chdtr

    return len(squares) >= _FEWEST_MONTHS and bool(chdtr(len(squares) - fitted, squares.sum()) < _BY_CHANCE)


def have_lines_of_one_size(column: Breakdown) -> bool:
    """Tell whether the size of a line does not depend on its value. Medians of months discount a few large lines."""
    frequent = column.counts.sum(axis=1) >= _MATERIAL * column.counts.sum()
    which = _material(column) | frequent
    sizes = [
        np.median(np.abs(sums[counts > 0]) / counts[counts > 0])
        for sums, counts in zip(column.sums[which], column.counts[which], strict=True)
    ]
    return bool(max(sizes) <= _ALIKE * min(sizes))
