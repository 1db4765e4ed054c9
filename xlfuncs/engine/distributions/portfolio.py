"""The total of the amounts that come about under one common factor: Vasicek's model, for a finite book.

The total is found at each value of the factor, which is then integrated out. Most items are added on a grid, and those
that it would blur are added one at a time. Nothing is sampled.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.buckets import combinations, with_items
from xlfuncs.engine.distributions.compound import common_unit
from xlfuncs.engine.distributions.compression import compress
from xlfuncs.engine.distributions.parameters import amount, rounded
from xlfuncs.engine.distributions.piecewise import RISK_ANCHORS
from xlfuncs.engine.distributions.portfolio_grid import EXACT, Classes, extents, is_multiple, on_grids, usual_amounts
from xlfuncs.engine.distributions.tables import certain
from xlfuncs.engine.distributions.totals import summarized, zero_if_cancelled

_FEW = 12
"""Up to this many items, every combination is listed."""
_MOST_CORRELATION = 0.99
"""Above this, short of 1, the factor would need a finer grid than _FINEST_STEP."""
_FACTOR_REACH, _FINEST_STEP, _COARSEST_STEP = 7.0, 0.02, 0.25
_MOST_CLASSES, _SCORE_BAND, _AMOUNT_BAND = 2000, 0.05, 0.1
"""A more varied book is put in classes this wide, in the normal score of the chance and in the amount's logarithm."""
_MOST_OFF_GRID, _ITEMS_PER_GRID = 150, 20
"""The most items that are added one at a time, and how many of them take about as long as one grid."""
_SIZEABLE = 1e-3
"""A point mass with this much probability must not be blurred."""
_WIDE = 4
"""Amounts of more units than this spread a total over separate humps, which lowers its peak little."""
_GIANT = 20
"""An amount this many times the usual one would make the grid too coarse for the others."""


def portfolio(probabilities: Array, amounts: Array, correlation: float) -> Distribution:
    """Return the distribution of the sum of the amounts that come about."""
    refuse(
        _MOST_CORRELATION < correlation < 1,
        "correlation is {}, too near 1 to calculate. Give at most {}, or exactly 1.",
        *(correlation, _MOST_CORRELATION),
    )
    amount("amounts", amounts)
    fixed = math.fsum(amounts[probabilities == 1])
    size = min(amounts[amounts > 0].sum(), -amounts[amounts < 0].sum())  # The most that can cancel.
    is_open = (probabilities > 0) & (probabilities < 1) & (amounts != 0)
    p, amounts = probabilities[is_open], amounts[is_open]
    if not len(p):
        return certain(zero_if_cancelled(np.array(fixed), size).item())
    if correlation == 1:  # The items come about in the order of their chances.
        order = np.argsort(-p, kind="stable")
        values = zero_if_cancelled(fixed + np.append(0, amounts[order].cumsum()), size)
        return summarized(values, -np.diff(np.r_[1, p[order], 0]))
    book = _in_classes(p, amounts)
    factors = _factors(book, correlation)
    weights = special.softmax(-(factors**2) / 2)
    chances = np.array([book.chances(factor, correlation) for factor in factors])  # Axes: factor, class.
    items = np.repeat(np.arange(len(book.counts)), book.counts.astype(int))  # The class of each.
    if len(p) <= _FEW:
        values, masses = combinations(book.amounts[items], chances.T[items])
        return summarized(rounded(zero_if_cancelled(fixed + values, size)), masses @ weights)
    apart = _off_grid(book, chances, weights)
    parts, is_exact = on_grids(book.only(~apart), chances[:, ~apart], weights)
    if apart.any():
        items = items[apart[items]]
        parts, is_exact = [with_items(parts, book.amounts[items], chances.T[items])], False
    values, masses = map(np.concatenate, zip(*parts, strict=True))
    values = zero_if_cancelled(fixed + values, size)
    return summarized(values, masses) if is_exact else compress(values, masses, RISK_ANCHORS)


def _in_classes(p: Array, amounts: Array) -> Classes:
    """Group equal items, or in a varied book those that are nearly so. Each class keeps its expected total."""
    keys, members = np.unique(p + 1j * amounts, return_inverse=True)
    if len(keys) <= _MOST_CLASSES:
        return Classes(special.ndtri(keys.real), keys.imag, np.bincount(members).astype(float))
    bands = np.sign(amounts) * np.exp(_AMOUNT_BAND * np.round(np.log(abs(amounts)) / _AMOUNT_BAND))
    largest = np.argsort(-abs(amounts), kind="stable")[:EXACT]
    bands[largest] = amounts[largest]
    members = np.unique(np.round(special.ndtri(p) / _SCORE_BAND) + 1j * bands, return_inverse=True)[1]
    counts, sums = np.bincount(members).astype(float), np.bincount(members, amounts)
    return Classes(special.ndtri(np.bincount(members, p * amounts) / sums), sums / counts, counts)


def _factors(book: Classes, correlation: float) -> Array:
    """Return values of the factor so close together that the totals at neighboring ones overlap."""
    if not correlation:
        return np.zeros(1)
    chances = np.array([book.chances(factor, correlation) for factor in np.arange(-4, 4.1, _COARSEST_STEP)])
    sds = np.sqrt((chances * (1 - chances)) @ (book.counts * book.amounts**2))
    moves = abs(np.diff(chances @ (book.counts * book.amounts)))
    overlap = np.min((sds[1:] + sds[:-1])[moves > 0] / 2 / moves[moves > 0], initial=1)
    step = max(_FINEST_STEP, min(_COARSEST_STEP * overlap, math.sqrt(1 / correlation - 1) / 2))
    return step * np.arange(-(_FACTOR_REACH // step), _FACTOR_REACH // step + 1)


def _off_grid(book: Classes, chances: Array, weights: Array) -> NDArray[np.bool_]:
    """Say which classes to add one at a time: those that a grid would blur, or all where that is as quick."""
    sizes = abs(book.amounts)
    unit = common_unit(np.unique(sizes))
    steps = extents(book, chances, unit)[1]
    if (steps == unit).all():
        return np.zeros(len(sizes), bool)
    if book.counts.sum() <= min(_MOST_OFF_GRID, _ITEMS_PER_GRID * len(weights)):
        return np.ones(len(sizes), bool)
    median, unit = usual_amounts(book, weights @ chances)
    # An item makes a point mass with the likeliest other. Where amounts are round, it makes one with every round total.
    p = np.minimum(chances, 1 - chances)
    none, odds = np.exp(np.log1p(-p) @ book.counts), book.counts * p / (1 - p)
    is_round = is_multiple(sizes, unit) if unit else np.zeros(len(sizes), bool)
    no_odd = np.exp(np.log1p(-p) @ (book.counts * ~is_round))
    round_total = _likeliest_round_total(book.only(is_round), p[:, is_round], unit)
    likeliest = none * odds.max(axis=1)
    of_odd = (weights * np.maximum(likeliest, no_odd * round_total)) @ odds
    of_round = (weights * likeliest * (steps > unit)) @ odds  # A grid holds them unless its step exceeds their unit.
    masses = np.where(is_round, of_round, of_odd)
    need = np.maximum(masses / _SIZEABLE, sizes / (_GIANT * median))
    order = np.argsort(-need, kind="stable")
    order = order[(need[order] > 1) & (book.counts[order] <= _MOST_OFF_GRID)]
    return np.isin(np.arange(len(sizes)), order[book.counts[order].cumsum() <= _MOST_OFF_GRID])


def _likeliest_round_total(book: Classes, chances: Array, unit: float) -> Array:
    """Estimate its probability at each value of the factor, as if no amount were over a few units."""
    if not unit:
        return np.zeros(len(chances))
    variances = chances @ (book.counts * np.minimum(abs(book.amounts) / unit, _WIDE) ** 2)
    return np.asarray(1 / np.sqrt(1 + 2 * np.pi * variances))
