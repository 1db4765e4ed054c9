"""Add up correlated distributions: exactly where that is possible, and otherwise by quasi-Monte Carlo."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array, Floats, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.compression import compress
from xlfuncs.engine.distributions.continuous import Gamma, Lognormal, Normal, StudentT
from xlfuncs.engine.distributions.copula import DRAWS, checked_correlation, correlated_with, weighted_scores
from xlfuncs.engine.distributions.counts import Counting, Integers
from xlfuncs.engine.distributions.curves import outcome_at
from xlfuncs.engine.distributions.derived import Shifted, Truncated, root, tabulated
from xlfuncs.engine.distributions.lifetimes import Loglogistic, Weibull
from xlfuncs.engine.distributions.parameters import rounded
from xlfuncs.engine.distributions.percentiles import Percentiles
from xlfuncs.engine.distributions.remote_tails import with_moments
from xlfuncs.engine.distributions.special import normal_density
from xlfuncs.engine.distributions.tables import Discrete, Empirical, Sample, certain

_MOST_OUTCOMES = 500  # A total stays a Discrete if this many outcomes hold 99.9% of it.
_MOST_RARE_OUTCOMES = 100
"""How many of the other outcomes such a Discrete keeps."""
_MOST_CELLS = 2_000_000  # In one step of an exact discrete total.
_MOST_WORK = 100_000_000  # In all its steps.
_REMOTE = 1e-9  # Too small a probability to move any percentile that people ask for.
_SCORES = np.linspace(-8, 8, 1025)
"""The normal scores at which a continuous part's quantiles are tabulated."""
_LOCATION_FIELDS = {"mu", "center", "minimum", "likely", "maximum", "values", "shift"}
"""The parameters that move with a distribution when a constant is added to it."""

Outcomes = tuple[Array, Array]
"""Values, and the probability of each."""
_MOST_RARE_PROBABILITY = 1e-3
"""The probability that may lie outside the _MOST_OUTCOMES likeliest outcomes of a Discrete."""
_FACTOR_REACH, _FINEST_STEP = 9, 1e-3
"""The shared factor is integrated over this many sd each way. A grid finer than this would be too slow."""
_SORTING_COST = 30
"""Sorting one outcome takes about as long as working out this many cells."""
_MOST_UNSEEN_VARIANCE = 0.002
"""The share of a total's variance that the draws may miss in one tail."""
_UNSEEN_ORDER = 12
"""A part's Hermite terms of order k correlate as the correlation to the power k (Mehler's formula). The variance
that the draws miss lies in terms of about this order."""
_CANCELLED_VARIANCE, _CANCELLED_RANGE, _CANCELLED_SUM = 1e-15, 1e-9, 1e-13
"""Below these shares of the parts' own size, a total's variance, range or value is rounding error around 0."""
_LEAST_WEIGHT, _LEAST_PARTIAL_WEIGHT = 1e-18, 1e-22
"""Less likely outcomes are dropped: from a total, and from a partial sum, whose outcomes may yet merge."""


def total(parts: Sequence[Distribution], correlation: Floats) -> Distribution:
    """Return the distribution of the sum, when a Gaussian copula ties the parts together."""
    refuse(not parts, "parts is empty. Give at least one distribution or number.")
    parts = [part if isinstance(root(part), Counting) else tabulated(part) for part in parts]
    df = np.array([part.df if isinstance(part, StudentT) else np.inf for part in parts])
    known = np.array([is_certain(part) for part in parts])
    # A certain amount is correlated with nothing, so it does not limit how negative one correlation can be.
    correlation = checked_correlation(correlation, len(parts) if np.size(correlation) > 1 else int(np.sum(~known)))
    if np.ndim(correlation):
        correlation = correlation[np.ix_(~known, ~known)]
    fixed = math.fsum(part.mean() for part, sure in zip(parts, known, strict=True) if sure)
    uncertain = [part for part, sure in zip(parts, known, strict=True) if not sure]
    if not uncertain:
        return certain(fixed)
    if len(uncertain) == 1 and (moved := _shifted(uncertain[0], fixed)):
        return moved
    refuse(df <= 2, "parts has a StudentT with df {}, so the total has no sd. Give it a df above 2.", df)

    mean, sds = math.fsum(part.mean() for part in parts), np.array([part.sd() for part in uncertain])
    if all(isinstance(part, Normal) for part in uncertain):
        variance = sds @ correlated_with(correlation, sds)
        return Normal(mean, np.sqrt(variance)) if variance > _CANCELLED_VARIANCE * (sds @ sds) else certain(mean)
    exact = _exact_discrete(uncertain, correlation)
    (values, weights), sd = (
        (exact, mean_and_sd(exact)[1]) if exact else _sampled(uncertain, correlation, sds, mean - fixed)
    )
    return with_moments(summarized(_rounded_sums(values + fixed, abs(fixed)), weights), mean, sd)


def mean_and_sd(outcomes: Outcomes) -> tuple[float, float]:
    values, weights = outcomes
    mean = float(np.average(values, weights=weights))
    return mean, math.sqrt(np.average((values - mean) ** 2, weights=weights))


def is_certain(part: Distribution) -> bool:
    """Say whether a distribution has only one outcome."""
    return not isinstance(root(part), StudentT | Loglogistic) and part.sd() == 0  # These two may have no sd.


def _shifted(part: Distribution, by: float) -> Distribution | None:
    """Return a part plus a constant, or None if its family has no exact form for that."""
    if not by:
        return part
    if isinstance(part, Truncated | Integers | Weibull | Loglogistic):
        return Shifted(part, by)
    if not _LOCATION_FIELDS.intersection(part.fields):
        return None
    named = zip(part.fields, part.parameters, strict=True)
    return type(part)(*[value + by if field in _LOCATION_FIELDS else value for field, value in named])


def zero_if_cancelled(sums: Array, size: float) -> Array:
    """Return sums of terms up to `size`, with 0 for those that are only rounding error, such as 0.1 + 0.2 - 0.3."""
    return np.where(abs(sums) < _CANCELLED_SUM * size, 0.0, sums)


def _rounded_sums(sums: Array, size: float) -> Array:
    """Round sums of terms up to `size`, so that those which differ only by rounding error are one outcome."""
    outcomes: Array = rounded(zero_if_cancelled(sums, size))
    return outcomes


def summarized(values: Array, weights: Array) -> Distribution:
    """Return weighted outcomes as a distribution that fits a cell: a Discrete if few matter, or else an Empirical."""
    likely = weights > _LEAST_WEIGHT
    distinct, outcome = np.unique(values[likely], return_inverse=True)
    chances = np.bincount(outcome, weights[likely]) / weights[likely].sum()
    by_chance = np.argsort(-chances, kind="stable")
    main, rare = by_chance[:_MOST_OUTCOMES], np.sort(by_chance[_MOST_OUTCOMES:])
    if len(distinct) == 1 or chances[rare].sum() > _MOST_RARE_PROBABILITY:
        return compress(values[likely], weights[likely])
    if len(rare) <= _MOST_RARE_OUTCOMES:
        return Discrete(distinct, chances)
    # Some rare outcomes are kept. Each other one is shared between its kept neighbors, so as to keep the mean.
    kept = distinct[np.union1d(main, rare[np.linspace(0, len(rare) - 1, _MOST_RARE_OUTCOMES).astype(int)])]
    before = np.searchsorted(kept[1:-1], distinct, "right")
    onward = chances * (distinct - kept[before]) / np.diff(kept)[before]
    return Discrete(kept, np.bincount(np.append(before, before + 1), np.append(chances - onward, onward)).clip(0, 1))


def _exact_discrete(parts: Sequence[Distribution], correlation: Floats) -> Outcomes | None:
    """Return every outcome of a total of discrete parts, or None if one is continuous or there are too many.

    With one positive correlation the copula has one normal factor, and the parts are independent once it is known. So
    they are convolved at each value of the factor, which is then integrated out.
    """
    if np.ndim(correlation) or not 0 <= correlation < 1:
        return None
    step = min(0.5, math.sqrt((1 - correlation) / (correlation * len(parts)))) if correlation else math.inf
    if step < _FINEST_STEP:
        return None
    factor = step * np.arange(-(_FACTOR_REACH // step), _FACTOR_REACH // step + 1) if correlation else np.zeros(1)
    # In `chances` a row is an outcome of the total so far, and a column is a value of the factor.
    values, chances = np.zeros(1), (normal_density(factor) / normal_density(factor).sum())[None, :]
    work = 0
    for done, part in enumerate(parts):
        outcomes = part.outcomes(_MOST_CELLS // max(chances.size, 200))
        if outcomes is None:
            return None
        cost = (chances.size + _SORTING_COST * len(values)) * len(outcomes[0])
        if work + cost * (len(parts) - done) > _MOST_WORK:
            return None
        work += cost
        sums = _rounded_sums(np.add.outer(outcomes[0], values), np.abs(values).max())
        values, row = np.unique(sums, return_inverse=True)
        given = _given_factor(outcomes[1], correlation, factor)
        cell = row.reshape(sums.shape)[:, :, None] * len(factor) + np.arange(len(factor))
        chances = np.bincount(cell.ravel(), (given[:, None, :] * chances).ravel()).reshape(len(values), -1)
        matters = chances.sum(axis=1) > _LEAST_PARTIAL_WEIGHT
        values, chances = values[matters], chances[matters]
    return values, chances.sum(axis=1)


def _thresholds(probabilities: Array) -> Array:
    """Return the normal scores at which a discrete part steps from each outcome to the next."""
    below, above = np.cumsum(probabilities[:-1]), np.cumsum(probabilities[:0:-1])[::-1]
    scores: Array = np.where(below < above, special.ndtri(below), -special.ndtri(above))
    return scores


def _given_factor(probabilities: Array, correlation: float, factor: Array) -> Array:
    """Return each outcome's probability (rows) at each value of the shared factor (columns)."""
    if not correlation:
        return probabilities[:, None]
    edges = np.concatenate([[-np.inf], _thresholds(probabilities), [np.inf]])
    z = (edges[:, None] - math.sqrt(correlation) * factor) / math.sqrt(1 - correlation)
    chances: Array = Normal(0.0, 1.0).between(z[:-1], z[1:])
    return chances


def _sampled(parts: Sequence[Distribution], correlation: Floats, sds: Array, mean: float) -> tuple[Outcomes, float]:
    """Return weighted draws of the total, whose mean is exactly `mean`, and the total's sd."""
    order = np.argsort(-sds, kind="stable")  # The largest parts get the most even draws.
    weights, scores = weighted_scores(
        correlation[np.ix_(order, order)] if np.ndim(correlation) else correlation, sds[order] / sds.max()
    )
    converter = lru_cache(maxsize=64)(score_to_value)
    values, missed = np.zeros(DRAWS), np.zeros((len(parts), 2))
    for index, score in zip(order, scores, strict=True):
        drawn = converter(parts[index])(score)
        values += drawn
        missed[index] = _unseen_variance(parts[index], drawn, weights)
    if np.ptp(values) < _CANCELLED_RANGE * sds.max():
        return (np.array([mean]), np.ones(1)), 0.0
    # A very heavy tail has variance further out than any draw. One remote outcome on that side stands in for it.
    seen, unseen = weights @ (values - mean) ** 2, missed.sum(axis=0)
    heavy = unseen > _MOST_UNSEEN_VARIANCE * seen
    remote = mean + np.array([-1, 1])[heavy] * np.sqrt(unseen[heavy] / _REMOTE)
    values, weights = np.append(values, remote), np.append(weights, np.full(len(remote), _REMOTE))
    draws = _rounded_sums(values, sds.max()), tilted(values, weights / weights.sum(), mean)
    if not heavy.any():
        return draws, mean_and_sd(draws)[1]
    # Tilting and the remote outcomes add variance of their own, so a heavy tail's sd is taken from before them.
    far_correlation, far_sds = np.maximum(correlation, 0) ** _UNSEEN_ORDER, np.sqrt(missed.clip(0).T[heavy])
    covariances = sum(side @ correlated_with(far_correlation, side) - side @ side for side in far_sds)
    return draws, math.sqrt(seen + unseen[heavy].sum() + covariances)


def _unseen_variance(part: Distribution, drawn: Array, weights: Array) -> Array:
    """Return the variance that a part's draws miss in its lower tail and in its upper one."""
    if not isinstance(root(part), Lognormal | Gamma | Percentiles | StudentT | Weibull | Loglogistic):
        return np.zeros(2)
    open_tails = np.isinf(part.quantile(np.array([0.0, 1.0])))
    missed: Array = open_tails / max(open_tails.sum(), 1) * (part.sd() ** 2 - weights @ (drawn - part.mean()) ** 2)
    return missed


def tilted(values: Array, weights: Array, mean: float) -> Array:
    """Return weights that give this mean. Unlike moving the values, that leaves point masses and bounds in place."""
    gaps = values - weights @ values
    tilt = np.tanh(gaps / np.sqrt(weights @ gaps**2))
    tilt -= weights @ tilt
    strength = (mean - weights @ values) / (weights @ (tilt * gaps))
    refuse(
        not abs(strength) < 0.5,
        "parts has outcomes so rare and so large that the total's expected value, {}, rests on them. "
        "Total the parts with rare outcomes first, and then add that total to the others.",
        mean,
    )
    return np.asarray(weights * (1 + strength * tilt))


def score_to_value(part: Distribution) -> Callable[[Array], Array]:
    """Return a quick function from normal scores to a part's values."""
    if outcomes := part.outcomes(10_000):
        values, thresholds = outcomes[0], _thresholds(outcomes[1])
        return lambda scores: values[np.searchsorted(thresholds, scores)]
    if isinstance(part, Empirical | Sample):  # A table of scores would blur its point masses and gaps.
        return lambda scores: outcome_at(part, special.ndtr(scores))
    table = part.quantile(special.ndtr(_SCORES))
    rises = np.diff(table, append=table[-1])

    def read(scores: Array) -> Array:
        place = (np.clip(scores, _SCORES[0], _SCORES[-1]) - _SCORES[0]) / (_SCORES[1] - _SCORES[0])
        row = place.astype(np.intp)
        values: Array = table[row] + (place - row) * rises[row]
        return values

    return read
