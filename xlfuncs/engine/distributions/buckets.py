"""Add items to a total one at a time, off any grid: probability bucketing (Hull and White, 2004).

Equal totals merge, and a likely total keeps its own value. Only unlikely neighbors share a bucket, at their mean.
The buckets follow the probability, so they are as fine beside zero, or beside any crowd of totals, as it needs.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.totals import Outcomes

_SHARE = 1e-3
"""The most probability that starts in one bucket. A total with half as much has a bucket to itself."""
_TAIL = special.ndtr(np.r_[-7.6:-3.3:0.04, -3.3:-1.6:0.008])
"""The edges of the buckets in a tail, as cumulative probabilities. They are closest where a value at risk is read."""
_EDGES = np.concatenate([_TAIL, np.arange(_TAIL[-1], 1 - _TAIL[-1], _SHARE), 1 - _TAIL[::-1]])
_LEAST = 1e-14
"""A less likely total is dropped."""
_SAME = 1e-13
"""Totals that differ by less than this share of the largest amount differ only by rounding error."""


def with_items(given: list[Outcomes], amounts: Array, chances: Array) -> Outcomes:
    """Return the totals once each amount has been added, with its chance.

    `given` has the totals so far at each value of a common factor, weighted by its probability. `chances` has a row
    for each amount and a column for each value of the factor.
    """
    values, masses = map(np.concatenate, zip(*given, strict=True))
    factors = np.repeat(np.arange(len(given)), [len(each) for each, _ in given])
    rounding = _SAME * abs(amounts).max()
    order, starts, values = _bucketed(values, masses, rounding)
    # Axes: bucket, value of the factor.
    table = sparse.csr_array((masses[order], factors[order], starts), (len(values), len(given))).toarray()
    for amount, p in zip(amounts, chances, strict=True):
        both = (table * np.array([[1 - p], [p]])).reshape(-1, len(p))
        order, starts, values = _bucketed(np.append(values, values + amount), both @ np.ones(len(p)), rounding)
        table = sparse.csr_array((np.ones(len(order)), order, starts), (len(values), len(both))) @ both
    return values, table.sum(axis=1)


def _bucketed(values: Array, masses: Array, rounding: float) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
    """Return the order of the totals, the edges of the buckets in that order, and each bucket's value."""
    order = np.argsort(values, kind="stable")
    order = order[masses[order] > _LEAST]
    values, masses = values[order], masses[order]
    starts = np.flatnonzero(np.append(True, values[1:] - values[:-1] > rounding))
    if len(starts) > 1 / _SHARE:
        shares = np.add.reduceat(masses, starts)
        buckets, alone = np.searchsorted(_EDGES, shares.cumsum() - shares / 2), shares > _SHARE / 2
        alone[[0, -1]] = True  # The least total is often no loss at all.
        starts = starts[np.append(True, (buckets[1:] != buckets[:-1]) | alone[1:] | alone[:-1])]
    edges, first = np.append(starts, len(order)), values[starts]
    excess = masses * (values - np.repeat(first, edges[1:] - starts))
    return order, edges, first + np.add.reduceat(excess, starts) / np.add.reduceat(masses, starts)
