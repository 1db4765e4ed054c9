"""The total of an uncertain number of independent sizes, by the fast Fourier transform.

The size is put on an even grid. The total's transform is then the count's probability generating function of the
size's transform (Embrechts and Frei, 2009, "Panjer recursion versus FFT for compound distributions").
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.compression import compress
from xlfuncs.engine.distributions.counts import Poisson
from xlfuncs.engine.distributions.pairing import CROWDED, paired_totals, with_tails
from xlfuncs.engine.distributions.remote_tails import with_moments
from xlfuncs.engine.distributions.slicing import slices
from xlfuncs.engine.distributions.tables import certain
from xlfuncs.engine.distributions.totals import Outcomes, is_certain, mean_and_sd, summarized, tilted
from xlfuncs.errors import FormulaError

_CELLS = 2**15
_MOST_OUTCOMES = 10_000
"""The most outcomes that are listed, of a count or of a size."""
_REACH = 8
"""The grid covers this many sd of a total each way, and two of the largest sizes besides."""
_RARE, _LARGE = 1e-4, 10
"""Sizes that so few totals hold, and that are so many times the average, would stretch the grid. They are kept off."""
_COARSEST_STEP = 0.25
"""As a share of the average size. A step like this adds at most 1% to the variance."""
_MOST_PAIRED = 300
"""Pairing rounds each size's probability, and the error grows with the expected count. Above this, the grid is kept."""
_NOISE = 1e-15
"""A smaller probability is the transform's rounding error."""
_DECIMALS = 6
"""Separate sizes with up to this many decimals are added exactly, if their totals fit the grid."""


@lru_cache(maxsize=256)  # A simulation asks for the same few counts in trial after trial.
def compound(count: Distribution, size: Distribution) -> Distribution:
    """Return the distribution of the sum of `count` independent draws of `size`."""
    counts, chances = _counts(count)
    if counts[-1] == 0:
        return certain(0.0)
    separate = (np.array([size.mean()]), np.ones(1)) if is_certain(size) else size.outcomes(_MOST_OUTCOMES)
    sizes, weights = separate or slices(size)
    moments = _moments((counts, chances), size, separate)
    if isinstance(count, Poisson) and (nil := sizes == 0).any() and (share := weights[~nil].sum()):
        # The sizes other than 0 have a Poisson count too, which keeps the chance of no loss exact.
        count, sizes, weights = Poisson(count.mean() * share), sizes[~nil], weights[~nil] / share
        counts, chances = _counts(count)
    none = chances[counts == 0].sum()
    if counts[-1] <= 1:
        values, masses, is_exact = sizes, weights * (1 - none), bool(separate)
    else:
        expected = float(counts @ chances)
        is_large = _is_large(sizes, weights, expected)
        usual = sizes[~is_large], weights[~is_large] / weights[~is_large].sum()
        unit = common_unit(usual[0]) if separate else 0.0
        values, masses, is_exact = _on_grid(count, (counts, chances), usual, unit)
        is_crowded = not is_exact and masses.max() > CROWDED and expected <= _MOST_PAIRED
        blur = np.median(np.diff(values, prepend=values[0])) * (1 + math.sqrt(expected))
        if is_large.any():
            # A large size takes the place of a usual one. Two in one total are too rare to matter.
            excess = sizes[is_large] - usual[0] @ usual[1], expected * weights[is_large]
            values, masses = _with_excess((values, masses), excess)
        if is_crowded:
            values, masses = with_tails(paired_totals((counts, chances), (sizes, weights)), (values, masses), blur)
            masses = (1 - none) * tilted(values, masses / masses.sum(), moments[0] / (1 - none))
    values, masses = np.append(values, [0.0, 0.0]), np.append(masses, [none / 2] * 2)  # A repeat marks a point mass.
    total = summarized(values, masses) if is_exact else compress(values[masses > 0], masses[masses > 0])
    return with_moments(total, *moments)


def _moments(count: Outcomes, size: Distribution, separate: Outcomes | None) -> tuple[float, float]:
    """Return the total's exact mean and sd, by the law of total variance."""
    try:
        mean, sd = mean_and_sd(separate) if separate else (size.mean(), size.sd())
    except FormulaError:
        raise FormulaError(f"size is {size}, whose tail is too heavy for an sd. Cap it with DIST_TRUNCATE.") from None
    expected, spread = mean_and_sd(count)
    return expected * mean, math.hypot(math.sqrt(expected) * sd, spread * mean)


def _counts(count: Distribution) -> Outcomes:
    """Return the counts that can occur, in order. A certain number from 0 to 1 is the chance of one."""
    if is_certain(count):
        number = count.mean()
        listed = (np.arange(2.0), np.array([1 - number, number])) if 0 < number < 1 else (np.r_[number], np.ones(1))
    else:
        listed = count.outcomes(_MOST_OUTCOMES) or (np.zeros(0), np.zeros(0))
    counts, chances = listed
    refuse(
        not len(counts),
        "count is continuous, or has over {} outcomes. Give whole numbers, such as DIST_POISSON(12).",
        _MOST_OUTCOMES,
    )
    refuse(
        (counts < 0) | (counts % 1 != 0),
        "count can be {}, but must be a whole number, 0 or more, or one chance from 0 to 1.",
        counts,
    )
    return counts, chances / chances.sum()


def _is_large(sizes: Array, weights: Array, expected_count: float) -> NDArray[np.bool_]:
    order = np.argsort(-abs(sizes), kind="stable")
    is_rare = np.empty(len(sizes), bool)
    is_rare[order] = np.cumsum(weights[order]) * max(expected_count, 1) < _RARE
    is_large: NDArray[np.bool_] = is_rare & (abs(sizes) > _LARGE * (abs(sizes) @ weights))
    return is_large


def common_unit(sizes: Array) -> float:
    """Return the largest amount of which every size is a multiple, or 0 if there is none."""
    scaled = [round(size * 10**_DECIMALS) for size in sizes.tolist()]
    is_whole = np.allclose(np.array(scaled, float) / 10**_DECIMALS, sizes, rtol=1e-12, atol=0)
    return (math.gcd(*scaled) / 10.0**_DECIMALS or 1.0) if is_whole else 0.0


def _on_grid(count: Distribution, listed: Outcomes, size: Outcomes, unit: float) -> tuple[Array, Array, bool]:
    """Return the totals of one size or more, their probabilities, and whether the grid held every size exactly."""
    (counts, chances), (sizes, weights) = listed, size
    counts, chances, none = counts[counts > 0], chances[counts > 0], chances[counts == 0].sum()
    mean = sizes @ weights
    reach = _REACH * np.sqrt(counts * (weights @ (sizes - mean) ** 2)) + 2 * abs(sizes - mean).max()
    low = np.maximum(counts * mean - reach, counts * sizes.min()).min()
    high = np.minimum(counts * mean + reach, counts * sizes.max()).max()
    if low == high:
        return np.array([low]), np.array([1 - none]), True
    finest = (high - low) / (_CELLS - 2)
    step = max(unit, finest)
    refuse(
        unit < finest and step > _COARSEST_STEP * (abs(sizes) @ weights),
        "count and size give totals from {} to {}, too wide a range beside one size. Cap size with DIST_TRUNCATE,"
        " or total a shorter period.",
        low,
        high,
    )
    # Each size is shared between its two neighbors, so as to keep the mean. Totals wrap around, from `low`.
    places = np.round(sizes / step, 9)
    cells, onward = np.floor(places).astype(np.int64), weights * (places % 1)
    grid = np.bincount(np.append(cells, cells + 1) % _CELLS, np.append(weights - onward, onward), _CELLS)
    transform = np.fft.rfft(grid)
    if isinstance(count, Poisson):
        transform = np.exp(count.mean() * (transform - 1)) - none
    else:
        transform = _generating_function(counts, chances, transform)
    totals = math.floor(low / step) + np.arange(_CELLS)
    masses = np.fft.irfft(transform)[totals % _CELLS]
    if unit >= finest:  # The rare totals beyond the reach go to the nearest one that can occur.
        low, high = step * math.floor(round(low / step, 9)), step * math.ceil(round(high / step, 9))
    return np.clip(totals * step, low, high)[masses > _NOISE], masses[masses > _NOISE], unit >= finest


def _generating_function(counts: Array, chances: Array, z: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Return the sum of chance * z ** count. A z is left out once its powers have died away."""
    total, live, power = np.zeros_like(z), np.arange(len(z)), np.ones_like(z)
    for gap, chance in zip(np.diff(counts, prepend=0), chances, strict=True):
        power *= z if gap == 1 else z**gap
        total[live] += chance * power
        if not (matters := abs(power) > _NOISE).all():
            live, z, power = live[matters], z[matters], power[matters]
    return total


def _with_excess(usual: Outcomes, excess: Outcomes) -> Outcomes:
    """Return totals of which a few have an excess added. The probabilities of the excess are those of all totals."""
    (values, masses), (amounts, chances) = grouped(usual, 32), grouped(excess, 256)
    added = np.outer(masses / masses.sum(), chances).ravel()
    kept = usual[1] * (1 - chances.sum() / masses.sum())
    return np.append(usual[0], np.add.outer(values, amounts)), np.append(kept, added)


def grouped(outcomes: Outcomes, groups: int) -> Outcomes:
    """Return runs of neighboring outcomes as one each, at their mean."""
    values, masses = outcomes
    starts = np.unique(np.arange(groups) * len(values) // groups)
    sums = np.add.reduceat(masses, starts)
    return np.add.reduceat(values * masses, starts) / sums, sums
