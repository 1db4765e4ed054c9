"""Add items to a total one at a time, off any grid: probability bucketing (Hull and White, 2004).

Equal totals merge, and a likely total keeps its own value. Only unlikely neighbors share a bucket, at their mean.
The buckets follow the probability, so they are as fine beside zero, or beside any crowd of totals, as it needs.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.parameters import rounded
from xlfuncs.engine.distributions.totals import Outcomes

_SHARE = 1e-3
"""The most probability that starts in one bucket. A total with half as much has a bucket to itself."""
_TAIL = special.ndtr(np.r_[-7.6:-3.3:0.04, -3.3:-1.6:0.016])
"""The edges of the buckets in a tail, as cumulative probabilities. They are closest where a value at risk is read."""
_EDGES = np.concatenate([_TAIL, np.arange(_TAIL[-1], 1 - _TAIL[-1], _SHARE), 1 - _TAIL[::-1]])
_AT_RISK, _BAND = np.array([1e-5, 0.06]), 3e-3
"""Between these probabilities from either end, a bucket spans at most this share of its value, even in a thin tail."""
_BANDED = 16
"""The bands apply once so few items are left. Before that, the larger amounts to come smooth the tail over."""
_UNMERGED = 4
"""The last items' totals are not merged. That fills the steps between buckets, which are wide in a thin tail."""
_LEAST = 1e-14
"""A less likely total is dropped."""
_SAME = 1e-13
"""Totals that differ by less than this share of the largest amount differ only by rounding error."""


def with_items(given: list[Outcomes], amounts: Array, chances: Array) -> Outcomes:
    """Return the totals once each amount has been added, with its chance.

    `given` has the totals so far at each value of a common factor, weighted by its probability. `chances` has a row
    for each amount and a column for each value of the factor.

    The smallest amounts go first. One that is narrower than the buckets would be merged away, and its spread lost.
    """
    by_size = np.argsort(abs(amounts), kind="stable")
    first, last = by_size[:-_UNMERGED], by_size[-_UNMERGED:]
    values, masses = map(np.concatenate, zip(*given, strict=True))
    factors = np.repeat(np.arange(len(given)), [len(each) for each, _ in given])
    rounding = _SAME * abs(amounts).max()
    order, starts, values = _bucketed(values, masses, rounding, len(amounts))
    # Axes: bucket, value of the factor.
    table = sparse.csr_array((masses[order], factors[order], starts), (len(values), len(given))).toarray()
    for added, (amount, p) in enumerate(zip(amounts[first], chances[first], strict=True), 1):
        both = (table * np.array([[1 - p], [p]])).reshape(-1, len(p))
        values, masses = np.append(values, values + amount), both @ np.ones(len(p))
        order, starts, values = _bucketed(values, masses, rounding, len(amounts) - added)
        table = sparse.csr_array((np.ones(len(order)), order, starts), (len(values), len(both))) @ both
    sums, shares = combinations(amounts[last], chances[last])
    return rounded(np.add.outer(sums, values).ravel()), (shares @ table.T).ravel()


def combinations(amounts: Array, chances: Array) -> Outcomes:
    """Return the total of every combination, and its probability at each value of the factor, in a column."""
    values, masses = np.zeros(1), np.ones((1, chances.shape[1]))
    for amount, p in zip(amounts, chances, strict=True):
        values, masses = np.append(values, values + amount), np.vstack([masses * (1 - p), masses * p])
    return values, masses


def _bucketed(
    values: Array, masses: Array, rounding: float, items_left: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
    """Return the order of the totals, the edges of the buckets in that order, and each bucket's value."""
    order = np.argsort(values, kind="stable")
    order = order[masses[order] > _LEAST]
    values, masses = values[order], masses[order]
    starts = np.flatnonzero(np.append(True, values[1:] - values[:-1] > rounding))
    if len(starts) > 1 / _SHARE:
        shares = np.add.reduceat(masses, starts)
        ranks, alone = shares.cumsum() - shares / 2, shares > _SHARE / 2
        alone[[0, -1]] = True  # The least total is often no loss at all.
        begins = np.append(True, alone[1:] | alone[:-1])
        begins[np.searchsorted(ranks[:-1], _EDGES)] = True
        for low, high in np.searchsorted(ranks, [_AT_RISK, 1 - _AT_RISK[::-1]]) if items_left <= _BANDED else ():
            bands = np.floor(np.log(abs(values[starts[low:high]]) + rounding) / _BAND)
            begins[low + 1 : high] |= bands[1:] != bands[:-1]
        starts = starts[begins]
    edges, first = np.append(starts, len(order)), values[starts]
    excess = masses * (values - np.repeat(first, edges[1:] - starts))
    return order, edges, first + np.add.reduceat(excess, starts) / np.add.reduceat(masses, starts)
