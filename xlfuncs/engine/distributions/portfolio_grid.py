"""The total of a book of items on a grid, at each value of the common factor.

Once the factor is known the items are independent, so their total's Fourier transform is a product.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.compound import common_unit
from xlfuncs.engine.distributions.pairing import CROWDED
from xlfuncs.engine.distributions.totals import Outcomes

_CELLS, _MARGIN = 4096, 256
"""The grid, and the cells at each end for totals that rounding to it pushes out."""
_WRAP = _CELLS - 1
"""As _CELLS is a power of 2, `& _WRAP` gives the remainder, several times faster than `% _CELLS`."""
_REACH, _LARGEST = 8, 12
"""The grid covers this many sd each way, and this many of the largest amounts besides."""
EXACT = 48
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


class Classes(NamedTuple):
    """Items that are alike: the normal score of their chance, the amount of each, and how many there are."""

    scores: Array
    amounts: Array
    counts: Array

    def only(self, kept: NDArray[np.bool_]) -> "Classes":
        return Classes(self.scores[kept], self.amounts[kept], self.counts[kept])

    def chances(self, factor: float, correlation: float) -> Array:
        return np.asarray(special.ndtr((self.scores + math.sqrt(correlation) * factor) / math.sqrt(1 - correlation)))


def usual_amounts(book: Classes, p: Array) -> tuple[float, float]:
    """Return the median amount that comes about, and a unit of which most are multiples, or 0 if there is none."""
    sizes, expected = abs(book.amounts), p * book.counts
    order = np.argsort(sizes, kind="stable")
    median = sizes[order][np.searchsorted(expected[order].cumsum(), expected.sum() / 2)]
    for unit in *10.0 ** (math.floor(math.log10(median)) - np.arange(3)), median:
        if expected @ (is_round := is_multiple(sizes, unit)) > expected.sum() / 2:
            return median, common_unit(sizes[is_round]) or unit
    return median, 0.0


def is_multiple(sizes: Array, unit: float) -> NDArray[np.bool_]:
    return np.asarray(np.round(sizes / unit, 9) % 1 == 0)


def extents(book: Classes, chances: Array, unit: float) -> tuple[Array, Array]:
    """Return the grid's least total and its step, at each value of the factor."""
    whole = book.counts * book.amounts
    largest = np.sort(np.repeat(abs(book.amounts), book.counts.astype(int)))[-_LARGEST:].sum()
    means, reach = chances @ whole, _REACH * np.sqrt((chances * (1 - chances)) @ (whole * book.amounts)) + largest
    low, high = np.maximum(whole[whole < 0].sum(), means - reach), np.minimum(whole[whole > 0].sum(), means + reach)
    return low, np.maximum(unit, (high - low) / (_CELLS - 2 * _MARGIN))


def on_grids(book: Classes, chances: Array, weights: Array) -> tuple[list[Outcomes], bool]:
    """Return the weighted totals at each value of the factor, and whether every grid held the amounts exactly."""
    if not len(book.counts):
        return [(np.zeros(1), np.array([weight])) for weight in weights], True
    unit = common_unit(np.unique(book.amounts))
    lows, steps = extents(book, chances, unit)
    usual = usual_amounts(book, weights @ chances)[1]
    spans = usual // steps
    steps = np.where((spans > 0) & (steps > unit), usual / spans.clip(1), steps)  # Round amounts then fall on the grid.
    parts = [_independent(book, *each, unit, usual) for each in zip(chances, weights, lows, steps, strict=True)]
    weighted = [(values, weight * masses) for (values, masses), weight in zip(parts, weights, strict=True)]
    return weighted, bool((steps == unit).all())


def _independent(
    book: Classes, p: Array, weight: float, low: float, step: float, unit: float, usual: float
) -> Outcomes:
    """Return the totals of independent items. Those with no surprise or one keep their own values, off the grid."""
    whole = book.counts * book.amounts
    # The series needs chances up to a half. So a likely item is counted in, and has a chance of being taken out.
    likely = p > 0.5
    base, moves, p = whole[likely].sum(), np.where(likely, -book.amounts, book.amounts), np.minimum(p, 1 - p)
    places = np.round(moves / step, 9)
    grid = np.fft.irfft(_transform(p, places, book.counts))
    listed = np.zeros(0), np.zeros(0)
    if step != unit and (none := math.exp(book.counts @ np.log1p(-p))) > _NOISE:
        listed = base + np.append(0, moves), none * np.append(1, book.counts * p / (1 - p))
        places = np.append(0, places)
        below, onward = np.floor(places).astype(np.int64), listed[1] * (places % 1)
        grid -= np.bincount(np.append(below, below + 1) & _WRAP, np.append(listed[1] - onward, onward), _CELLS)
    cells = math.floor((low - base) / step) - _MARGIN + np.arange(_CELLS)  # Totals wrap around the grid.
    masses = np.diff(np.maximum.accumulate(grid[cells & _WRAP].cumsum().clip(0, 1 - listed[1].sum())), prepend=0)
    kept = masses > _NOISE
    values, masses = base + cells[kept] * step, masses[kept]
    can_cancel = step <= usual and moves.min() < 0 < moves.max()
    if step != unit and not can_cancel:  # Small amounts must not be rounded to no loss.
        values[values == base] += math.copysign(step / 2, moves[abs(moves).argmin()])
    if step > max(unit, usual):  # A cell then stands for a range of totals, so a crowded one is spread over it.
        crowded = weight * masses > CROWDED
        values = np.concatenate([values, values[crowded] - step / 3, values[crowded] + step / 3])
        masses = np.concatenate([masses / np.where(crowded, 3, 1), np.tile(masses[crowded] / 3, 2)])
    values = np.clip(values, whole[whole < 0].sum(), whole[whole > 0].sum())
    return np.append(values, listed[0]), np.append(masses, listed[1])


def _transform(p: Array, places: Array, counts: Array) -> Array:
    """Return the transform of a total, with enough items kept out of the series for it to be accurate.

    The series holds at low frequencies, and the items that add most variance usually damp the others. Large amounts
    that are rare do not, and then the likelier small ones must enter as they are too.
    """
    exact = _leading(p * (1 - p) * places**2, counts, EXACT)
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
    grid = np.bincount((np.outer(_POWERS, cells) & _WRAP).ravel(), (terms * (1 - onward)).ravel(), _CELLS)
    grid += np.bincount((np.outer(_POWERS, cells + 1) & _WRAP).ravel(), (terms * onward).ravel(), _CELLS)
    logarithm = np.fft.rfft(grid)
    transform: Array = np.exp(logarithm - logarithm[0])
    live = np.flatnonzero(abs(transform) > _NOISE)
    # Each item's transform is 1 - p + p u. Axes: item, frequency. The table is large, so it is changed in place.
    each = np.outer((p * onward)[exact], _ROOTS[live] - 1)
    each += p[exact, None]
    each *= _ROOTS[np.outer(cells[exact], live) & _WRAP]
    each += 1 - p[exact, None]
    transform[live] *= each.prod(axis=0)
    return transform
