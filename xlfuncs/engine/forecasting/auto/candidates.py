"""The models that the default forecast averages over, and the prior that they are drawn from.

Each says that a series is the sum of six parts: noise, a random walk, a swing that fades, a slope that fades, a
steady drift, and a season that slowly changes. Only the parts' sizes differ. The changes from one period to the
next are then stationary, so that a model is no more than their autocovariance.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from xlfuncs.engine.checks import Array


class Parts(NamedTuple):
    """The parameters of one candidate, each on a scale with no ends.

    Variances are logarithms, in units of the noise and the walk together. Shares and memories are log-odds.
    """

    walk: float
    """The walk's share of that unit."""
    swing: float
    """The variance of a first-order autoregressive part of the level."""
    swing_memory: float
    """Its autoregressive coefficient."""
    slope: float
    """The variance of a first-order autoregressive slope, which is a damped trend."""
    slope_memory: float
    drift: float
    """The variance of a slope that never changes."""
    season: float
    season_change: float
    """The logarithm of how much of the season is forgotten in one cycle."""
    season_smoothness: float
    """The power by which its harmonics fall off."""


class Prior(NamedTuple):
    """All that is tuned, on holdouts cut from the training parts of M3.

    benchmarks/forecasting_tuning.py reproduces `inflation` and `widening` for months. `walks` and `skew_horizon` were
    chosen by hand. The other numbers come from the first release's fit, which no script here reproduces.
    """

    center: Parts
    spread: Parts
    scales: tuple[float, float, float]
    """Log prior weights of the raw, square-root and log scales."""
    tempering: float
    """The power on the evidence. No candidate is true, so none should win outright."""
    memory: float
    """The periods over which old errors fade from the evidence."""
    noise_memory: float
    """The same for the size of the noise."""
    carried: float
    """The share of a weak drift that is carried forward."""
    inflation: float
    widening: float
    """The spread grows by the horizon to this power, beyond what the models expect."""
    small_sample_inflation: float
    """The spread grows by this over the length of the history."""
    skew_horizon: int = 12
    """The periods over which the cut in upward shocks grows (see `upward_share`). It was chosen on simulations."""
    walks: tuple[tuple[Parts, float], ...] = ()
    """Candidates with no noise, each with its log prior weight, for a prior whose own draws are nearly all noisy.

    Without them, a balance or a price is expected to come back towards its past level, and its range is too narrow.
    """


MONTHLY = Prior(
    center=Parts(-3.4, -1.9, 1.9, -5.8, 0.7, -6.3, -1.1, -6.3, 1.7),
    spread=Parts(2.3, 3.2, 1.3, 2.4, 1.5, 4.9, 3.5, 2.2, 0.1),
    scales=(-0.4, -0.2, 0.7),
    tempering=0.62,
    memory=33,
    noise_memory=23,
    carried=0.85,
    inflation=0.90,
    widening=-0.05,
    small_sample_inflation=0.8,
    walks=(
        (Parts(6, -12, 0, -2, 1, -2.5, -9, -7, 1.7), 2.0),  # Nearly a pure random walk.
        (Parts(6, -12, 0, 1, 1.5, 1, -9, -7, 1.7), 1.0),  # A smooth one, whose changes persist.
    ),
)
QUARTERLY = Prior(
    center=Parts(-0.5, -0.3, 0.1, -2.2, 0.6, -3.9, -1.7, -5.5, 3.0),
    spread=Parts(3.2, 2.4, -0.4, 2.6, 2.7, 3.1, 2.4, 1.1, 1.6),
    scales=(-0.2, 0.8, -0.6),
    tempering=0.93,
    memory=64,
    noise_memory=15,
    carried=1.00,
    inflation=0.96,
    widening=0.05,
    small_sample_inflation=0.1,
    skew_horizon=4,
)
YEARLY = Prior(
    center=Parts(2.5, 0.9, 1.0, -2.1, 1.1, -0.9, -1.0, -4.5, 1.0),
    spread=Parts(3.5, 2.6, -0.2, 2.4, 3.1, 0.5, 2.0, 1.0, 0.6),
    scales=(-0.2, 0.3, -0.1),
    tempering=0.48,
    memory=70,
    noise_memory=9,
    carried=0.71,
    inflation=1.01,
    widening=0.11,
    small_sample_inflation=0.1,
    skew_horizon=1,
)

_DRAWN = 97
"""How many candidates are drawn from the prior. It is a prime, as their lattice needs."""
# A prior fitted to untidy series has no draws this far out, where a clean line or a clean season lies.
# Columns: drift, season.
_EXTREMES = ((-12, 4), (-4, 3), (-2, 7), (0, -9), (2, 4), (6, -9), (8, 10), (16, 16))
_EXTREME_WEIGHT = -1.5
"""The log prior weight of each extreme, where a drawn candidate has 0."""
_SPARE_DRAWS = (8, 32)
"""The monthly draws with the least weight on the holdouts. The walks replace them, so a forecast takes no longer."""
_PERHAPS_MONTHS, _SURELY_NOT_YEARS = 24, 48
"""A history with no season may be monthly from the first length on, and is not yearly from the second."""


def prior_for(season: int, length: int) -> Prior:
    """Return the prior of the nearest frequency."""
    if season == 1 and length < _SURELY_NOT_YEARS:
        # A history of middling length may be in months or in years. It gets the parts of one, and the other's caution.
        cautious = MONTHLY._replace(inflation=YEARLY.inflation, widening=YEARLY.widening, walks=())
        return YEARLY if length < _PERHAPS_MONTHS else cautious
    if season in (5, 7) or season > 24:  # Days and weeks pass too quickly to be forgotten at the pace of months.
        return MONTHLY._replace(memory=144, carried=0.54, inflation=0.92, widening=0, skew_horizon=4)
    return QUARTERLY if 1 < season <= 4 else MONTHLY


def draw(prior: Prior) -> tuple[Array, Array]:
    """Return the candidates' parts, with axes candidate and part, and their log prior weights."""
    part = np.arange(len(prior.center))
    lattice = (np.outer(np.arange(_DRAWN), 5**part) + 37 * part) % _DRAWN  # Even in every pair of parts.
    drawn = np.array(prior.center) + np.array(prior.spread) * ndtri((lattice + 0.5) / _DRAWN)
    extremes = [_clean(walk, drift, season) for walk in (-6, 1) for drift, season in _EXTREMES]
    extremes.append(_clean(walk=-9, drift=-14, season=-9))
    parts, weights = np.vstack([drawn, extremes]), np.repeat([0, _EXTREME_WEIGHT], [_DRAWN, len(extremes)])
    for place, walk in zip(_SPARE_DRAWS, prior.walks, strict=False):
        parts[place], weights[place] = walk
    return parts, weights


def _clean(walk: float, drift: float, season: float) -> Parts:
    """Return a candidate with only a walk, a drift and a season."""
    return Parts(walk, -12, 0, -16, 0, drift, season, -12 if season > 5 else -7, 0.5)


def autocovariance(candidates: Array, season: int, lags: int) -> Array:
    """Return the autocovariance of each candidate's changes. Axes: candidate, lag."""
    parts = Parts(*candidates.T[:, :, None])
    lag = np.abs(np.arange(-1, lags + 1))
    # The parts of the level are easiest to add as variograms: half the variance of a change over `lag` periods.
    variogram = expit(-parts.walk) * (lag > 0) + expit(parts.walk) * lag / 2
    variogram += np.exp(parts.swing) * (1 - expit(parts.swing_memory) ** lag)
    if season > 1:
        harmonic = np.arange(1.0, season // 2 + 1)
        power = harmonic**-parts.season_smoothness * np.where(2 * harmonic == season, 0.5, 1)
        cycle = power @ np.cos(2 * np.pi * np.outer(harmonic, np.arange(season)) / season)
        kept = np.exp(-np.exp(parts.season_change) * lag / season)
        variogram += np.exp(parts.season) * (1 - kept * cycle[:, lag % season] / cycle[:, :1])
    trend = np.exp(parts.slope) * expit(parts.slope_memory) ** lag[1:-1] + np.exp(parts.drift)
    return np.asarray(np.diff(variogram, 2) + trend)
