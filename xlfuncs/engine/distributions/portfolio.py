"""The total of the amounts that come about under one common factor: Vasicek's model, for a finite book.

Once the factor is known the items are independent, so their total's Fourier transform is a product. It is inverted
on a grid of its own at each value of the factor, which is then integrated out. Nothing is sampled.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.compound import common_unit, grouped
from xlfuncs.engine.distributions.compression import compress
from xlfuncs.engine.distributions.parameters import amount, rounded
from xlfuncs.engine.distributions.tables import certain
from xlfuncs.engine.distributions.totals import Outcomes, summarized, zero_if_cancelled

_FEW = 12
"""Up to this many items, every combination is listed."""
_MOST_CORRELATION = 0.99
"""Above this, short of 1, the factor would need a finer grid than _FINEST_STEP."""
_FACTOR_REACH, _FINEST_STEP, _COARSEST_STEP = 7.0, 0.02, 0.25
_MOST_CLASSES, _SCORE_BAND, _AMOUNT_BAND = 2000, 0.05, 0.1
"""A more varied book is put in classes this wide, in the normal score of the chance and in the amount's logarithm."""
_CELLS, _MARGIN = 4096, 256
"""The grid, and the cells at each end for totals that rounding to it pushes out."""
_REACH, _LARGEST = 8, 12
"""The grid covers this many sd each way, and this many of the largest amounts besides."""
_GIANT = 100
"""An amount this many times the usual one, and the sd of the usual ones' total, would make their grid too coarse."""
_EXACT = 48
"""The items that add most variance enter the product as they are. The others enter by a series."""
_TERMS = 6
"""The series for log(1 + p (u - 1)) stops at this power, which keeps as many cumulants exact."""
_SERIES_ERROR, _MOST_ADDED = 1e-6, 256
"""Where the series could miss a probability by more, up to so many of the items that it serves worst leave it."""
_NOISE = 1e-14
"""A smaller probability is the transform's rounding error."""

_POWERS = np.arange(1, _TERMS + 1)
_SERIES = special.comb(_POWERS, _POWERS[:, None]) * (-1.0) ** (_POWERS[:, None] + 1) / _POWERS
"""Row j and column k hold the coefficient of p ** k * (u ** j - 1) in that series."""
_ROOTS = np.exp(-2j * np.pi * np.arange(_CELLS) / _CELLS)
_SPANS = np.geomspace(1, _CELLS, 13)
_DISTANCES = np.minimum(np.outer(_SPANS, 2 * np.pi * np.fft.rfftfreq(_CELLS)), 2)
"""A bound on |u - 1| for an amount that spans so many cells. Axes: span, frequency."""


class _Classes(NamedTuple):
    """Items that are alike: the normal score of their chance, the amount of each, and how many there are."""

    scores: Array
    amounts: Array
    counts: Array

    def only(self, kept: NDArray[np.bool_]) -> "_Classes":
        return _Classes(self.scores[kept], self.amounts[kept], self.counts[kept])

    def chances(self, factor: float, correlation: float) -> Array:
        return np.asarray(special.ndtr((self.scores + math.sqrt(correlation) * factor) / math.sqrt(1 - correlation)))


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
    if len(p) <= _FEW:
        values, masses = _listed(book, np.array([book.chances(factor, correlation) for factor in factors]))
        return summarized(rounded(zero_if_cancelled(fixed + values, size)), masses @ weights)
    unit = common_unit(np.unique(book.amounts))
    parts = _given_factors(book, np.array([book.chances(factor, correlation) for factor in factors]), unit)
    values = zero_if_cancelled(fixed + np.concatenate([values for (values, _), _ in parts]), size)
    masses = np.concatenate([weight * masses for ((_, masses), _), weight in zip(parts, weights, strict=True)])
    return summarized(values, masses) if all(is_exact for _, is_exact in parts) else compress(values, masses)


def _in_classes(p: Array, amounts: Array) -> _Classes:
    """Group equal items, or in a varied book those that are nearly so. Each class keeps its expected total."""
    keys, members = np.unique(p + 1j * amounts, return_inverse=True)
    if len(keys) <= _MOST_CLASSES:
        return _Classes(special.ndtri(keys.real), keys.imag, np.bincount(members).astype(float))
    bands = np.sign(amounts) * np.exp(_AMOUNT_BAND * np.round(np.log(abs(amounts)) / _AMOUNT_BAND))
    largest = np.argsort(-abs(amounts), kind="stable")[:_EXACT]
    bands[largest] = amounts[largest]
    members = np.unique(np.round(special.ndtri(p) / _SCORE_BAND) + 1j * bands, return_inverse=True)[1]
    counts, sums = np.bincount(members).astype(float), np.bincount(members, amounts)
    return _Classes(special.ndtri(np.bincount(members, p * amounts) / sums), sums / counts, counts)


def _factors(book: _Classes, correlation: float) -> Array:
    """Return values of the factor so close together that the totals at neighboring ones overlap."""
    if not correlation:
        return np.zeros(1)
    chances = np.array([book.chances(factor, correlation) for factor in np.arange(-4, 4.1, _COARSEST_STEP)])
    sds = np.sqrt((chances * (1 - chances)) @ (book.counts * book.amounts**2))
    moves = abs(np.diff(chances @ (book.counts * book.amounts)))
    overlap = np.min((sds[1:] + sds[:-1])[moves > 0] / 2 / moves[moves > 0], initial=1)
    step = max(_FINEST_STEP, min(_COARSEST_STEP * overlap, math.sqrt(1 / correlation - 1) / 2))
    return step * np.arange(-(_FACTOR_REACH // step), _FACTOR_REACH // step + 1)


def _listed(book: _Classes, chances: Array) -> Outcomes:
    """Return the total of every combination, and its probability at each value of the factor, in a column."""
    values, masses = np.zeros(1), np.ones((1, len(chances)))
    for item in np.repeat(np.arange(len(book.counts)), book.counts.astype(int)):
        values = np.append(values, values + book.amounts[item])
        masses = np.vstack([masses * (1 - chances[:, item]), masses * chances[:, item]])
    return values, masses


def _given_factors(book: _Classes, chances: Array, unit: float) -> list[tuple[Outcomes, bool]]:
    """Return the totals at each value of the factor, a row of `chances`. Giant amounts get a grid of their own."""
    sizes = abs(book.amounts)
    largest = np.sort(np.repeat(sizes, book.counts.astype(int)))[-_LARGEST:].sum()
    parts = [_independent(book, p, unit, largest) for p in chances]
    expected = special.ndtr(book.scores) * book.counts
    order = np.argsort(sizes, kind="stable")
    median = sizes[order][np.searchsorted(expected[order].cumsum(), expected.sum() / 2)]
    giant = sizes > _GIANT * median
    usual_sd = math.sqrt(expected[~giant] @ sizes[~giant] ** 2)
    if not giant.any() or sizes.max() < _GIANT * usual_sd or all(is_exact for _, is_exact in parts):
        return parts
    usual, giants = (_given_factors(book.only(each), chances[:, each], unit) for each in (~giant, giant))
    return [(_added(small, large), False) for (small, _), (large, _) in zip(usual, giants, strict=True)]


def _added(usual: Outcomes, giants: Outcomes) -> Outcomes:
    """Return the sums of two independent totals. Beside all but the giants' likeliest, the usual ones are grouped."""
    values, masses = giants
    likeliest = np.arange(len(masses)) == masses.argmax()
    means, shares = grouped(usual, max(_CELLS // len(values), 1))
    return (
        np.append(values[likeliest] + usual[0], np.add.outer(values[~likeliest], means)),
        np.append(masses[likeliest] * usual[1], np.outer(masses[~likeliest], shares)),
    )


def _independent(book: _Classes, p: Array, unit: float, largest: float) -> tuple[Outcomes, bool]:
    """Return the totals of independent items, and whether the grid held every amount exactly."""
    whole = book.counts * book.amounts
    least, most, mean = whole[whole < 0].sum(), whole[whole > 0].sum(), p @ whole
    reach = _REACH * math.sqrt((p * (1 - p)) @ (whole * book.amounts)) + largest
    low, high = max(least, mean - reach), min(most, mean + reach)
    step = max(unit, (high - low) / (_CELLS - 2 * _MARGIN))
    # The series needs chances up to a half. So a likely item is counted in, and has a chance of being taken out.
    likely = p > 0.5
    base, places = whole[likely].sum(), np.round(np.where(likely, -book.amounts, book.amounts) / step, 9)
    transform = _transform(np.minimum(p, 1 - p), places, book.counts)
    cells = math.floor((low - base) / step) - _MARGIN + np.arange(_CELLS)  # Totals wrap around the grid.
    masses = np.fft.irfft(transform)[cells % _CELLS]
    masses = np.diff(np.maximum.accumulate(masses.cumsum().clip(0, 1)), prepend=0)
    kept = masses > _NOISE
    return (np.clip(base + cells[kept] * step, least, most), masses[kept]), step == unit


def _transform(p: Array, places: Array, counts: Array) -> Array:
    """Return the transform of a total, with enough items kept out of the series for it to be accurate.

    The series holds at low frequencies, and the items that add most variance usually damp the others. Large amounts
    that are rare do not, and then the likelier small ones must enter as they are too.
    """
    exact = _leading(p * (1 - p) * places**2, counts, _EXACT)
    transform = _product(p, places, counts, exact)
    in_series = counts - np.bincount(exact, minlength=len(p))
    errors = _series_errors(p, places, transform) * (in_series > 0)
    if errors @ in_series <= _SERIES_ERROR:
        return transform
    worst = _leading(errors, in_series * (errors > _SERIES_ERROR / _MOST_ADDED), _MOST_ADDED)
    return _product(p, places, counts, np.append(exact, worst))


def _leading(scores: Array, counts: Array, most: int) -> NDArray[np.intp]:
    """Return the class of each of the `most` items with the highest scores."""
    first = np.argsort(-scores, kind="stable")[:most]
    return np.repeat(first, np.minimum(counts[first], most).astype(int))[:most]


def _series_errors(p: Array, places: Array, transform: Array) -> Array:
    """Estimate the most that one item of each class moves the transform, by the first term that the series omits."""
    power, moduli = _TERMS + 1, abs(transform)
    live = np.flatnonzero(moduli > _SERIES_ERROR)
    damped = (_DISTANCES[:, live] * moduli[live] ** (1 / power)).max(axis=1)
    return np.asarray((p * np.interp(abs(places), _SPANS, damped)) ** power / power)


def _product(p: Array, places: Array, counts: Array, exact: NDArray[np.intp]) -> Array:
    """Multiply the items' transforms: those in `exact` as they are, and the others by the series.

    An amount between two cells is shared between them, so as to keep the mean.
    """
    cells, onward = np.floor(places).astype(np.int64), places % 1
    terms = _SERIES @ np.vander(p, _TERMS + 1, increasing=True)[:, 1:].T
    terms *= counts - np.bincount(exact, minlength=len(p))
    grid = np.bincount((np.outer(_POWERS, cells) % _CELLS).ravel(), (terms * (1 - onward)).ravel(), _CELLS)
    grid += np.bincount((np.outer(_POWERS, cells + 1) % _CELLS).ravel(), (terms * onward).ravel(), _CELLS)
    logarithm = np.fft.rfft(grid)
    transform: Array = np.exp(logarithm - logarithm[0])
    live = np.flatnonzero(abs(transform) > _NOISE)
    turns = _ROOTS[np.outer(cells[exact], live) % _CELLS] * (1 + np.outer(onward[exact], _ROOTS[live] - 1))
    transform[live] *= np.prod(1 + p[exact, None] * (turns - 1), axis=0)
    return transform
