"""Quantiles of binomial and Poisson counts by adding up their probabilities (Devroye, 1986, section III.2).

Each probability follows from the last by a ratio, which costs far less than a cumulative probability does.
The sums round, so a quantile is NaN wherever that could matter, and the caller finds those few another way.
"""

import math

import numpy as np

from xlfuncs.engine.checks import Array, Floats
from xlfuncs.engine.distributions.counts import Binomial, Poisson
from xlfuncs.engine.distributions.special import normal_quantile

_MARGIN = 1e-9
"""A probability this near a sum is not decided by it. That is far more than the sums' rounding."""
_LARGEST_MEAN = 1e6  # Up to here, the special functions that start a search are accurate to well within the margin.
_LEAST_LOG_MASS = -80.0  # Where 0 is less likely than this, a search from 0 is longer than a start nearby is costly.
_HEAD_START = 3  # counts below the approximate quantile
_STEPS_A_ROUND, _MOST_ROUNDS = 8, 24  # Finished searches are dropped after each round.


def search_one(distribution: Binomial | Poisson, p: float) -> float:
    """Return one quantile of one distribution, or NaN."""
    odds, limit, log_mass = map(float, _recursion(distribution))
    count, mass = 0.0, math.exp(log_mass)
    left = p - mass
    if not log_mass > _LEAST_LOG_MASS:
        count, left, mass = map(float, _start_nearby(distribution, p))
    for _ in range(_STEPS_A_ROUND * _MOST_ROUNDS):
        if not left > _MARGIN:
            break
        count += 1
        mass *= odds / count * (limit - count if limit else 1)
        left -= mass
    return count if left < -_MARGIN else math.nan


def search(distribution: Binomial | Poisson, p: Array) -> Array:
    """Return a quantile, or NaN, for each of a row of distributions and its own probability."""
    odds, limit, log_mass = np.broadcast_arrays(*_recursion(distribution))
    is_short = log_mass > _LEAST_LOG_MASS
    found, mass = np.empty(len(p)), np.exp(log_mass)
    short = slice(None) if is_short.all() else np.flatnonzero(is_short)
    found[short] = _finish(0.0, p[short] - mass[short], mass[short], odds[short], limit[short])
    if len(long := np.flatnonzero(~is_short)):
        found[long] = _finish(*_start_nearby(distribution.take(long), p[long]), odds[long], limit[long])
    return found


def _recursion(distribution: Binomial | Poisson) -> tuple[Floats, Floats, Floats]:
    """Return the odds, the limit and log P(X = 0).

    P(X = k) is P(X = k - 1) times odds (limit - k) / k, which is exactly 0 past the last trial. A Poisson count has
    no such factor as limit - k, and its limit is given as 0.
    """
    if isinstance(distribution, Poisson):
        return distribution.rate, 0.0, -distribution.rate
    trials, chance = distribution.trials, distribution.probability
    return np.divide(chance, 1 - chance), trials + 1, trials * np.log1p(-chance)


def _start_nearby(distribution: Binomial | Poisson, p: Floats) -> tuple[Floats, Floats, Floats]:
    """Return a search's count, what is left and its mass, just under the quantile of Cornish and Fisher (1938)."""
    z, mean = normal_quantile(p), distribution.mean()
    skew = 1.0 if isinstance(distribution, Poisson) else 1 - 2 * distribution.probability
    count = np.maximum(np.floor(mean + distribution.sd() * z + skew * (z * z - 1) / 6) - _HEAD_START, 0)
    left = p - (1 - distribution._survival(count))
    # A start that has reached p already may be past the quantile.
    return count, np.where((left > 0) & (mean < _LARGEST_MEAN), left, np.nan), np.exp(distribution._log_mass(count))


def _finish(count: Floats, left: Floats, mass: Floats, odds: Array, limit: Array) -> Array:
    """Step each search on from `count` until its sum passes its probability p.

    `left` is p - P(X <= count), and `mass` is P(X = count). Both are overwritten.
    """
    found, going = np.full(len(left), np.nan), np.arange(len(left))
    is_limited = limit.any()
    for _ in range(_MOST_ROUNDS):
        if not len(going):
            break
        # Of this round's sums, how many are surely short of p, and how many surely past it.
        short, past = np.zeros((2, len(going)), np.uint8)
        ratio = np.empty(len(going))
        for step in range(1, _STEPS_A_ROUND + 1):
            short += (left > _MARGIN).view(np.uint8)
            past += (left < -_MARGIN).view(np.uint8)
            mass *= np.multiply(odds, 1 / (count + step), out=ratio)
            if is_limited:
                mass *= np.subtract(limit, count + step, out=ratio)
            left -= mass
        found[going] = np.where(short + past == _STEPS_A_ROUND, np.add(short, count, dtype=float), np.nan)
        on = np.flatnonzero(short == _STEPS_A_ROUND)
        going, left, mass, odds, limit = going[on], left[on], mass[on], odds[on], limit[on]
        count = (count[on] if np.ndim(count) else count) + _STEPS_A_ROUND
    found[going] = np.nan
    return found
