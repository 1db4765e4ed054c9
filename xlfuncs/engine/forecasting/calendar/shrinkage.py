"""Regress filtered values on groups of columns, and shrink each group as far as its evidence warrants.

A group's prior is a spike at zero and a few normal slabs. Each group is weighed with the others integrated out, as in
sparse Bayesian learning (Tipping and Faul, 2003).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints

_VARIANCES = np.array([0, 0.02, 0.15, 1, 6])[:, None]
_LOG_PRIOR = np.log([0.5, 0.08, 0.18, 0.2, 0.04])[:, None]
"""The variances that a group's coefficients may have, and their chances. No effect at all is the likeliest."""
_WARM_UP, _ROUNDS = 1, 2
"""The rounds in which only the noise and the outliers are estimated, and those in which the groups are weighed too."""
_HUBER = 2.5
"""An error counts for at most so many sds, so that a one-off is not taken for the calendar."""
_LEAST_NOISE = 1e-5
"""As a share of the level. It keeps the equations well conditioned where a history has no noise."""
_SD_PER_MEDIAN_ERROR, _SD_PER_MEAN_ERROR = 1.48, 1.3
"""A normal's sd over its median absolute error, and roughly over its mean one once errors are capped."""
_WALK, _SEASON_DRIFT, _SEASON_SIZES = 1.0, 0.002, (0, 10, 300, 1e5)
"""Variances over the noise's: a level's change in a period, a season's change over its size, and the season itself."""
_LEVEL_DAYS, _WEEKDAY_WEEKS = 14, 8
"""A day is compared with the days, and with the same weekday in the weeks, that lie so far to either side."""


class Shrunk(NamedTuple):
    """A fitted regression."""

    coefficients: Array
    covariance: Array
    """The coefficients' covariance, over the noise's variance."""
    chances: Array
    """The chance that each group has any effect."""


def regress(values: Array, columns: Array, sizes: list[int], odds: Array, dependence: float) -> Shrunk:
    """Fit columns that come in groups of these `sizes`.

    `odds` is added to each group's log odds of having an effect. Errors are correlated, so `dependence` of them
    carry the information of one.
    """
    starts = np.cumsum([0, *sizes[:-1]])
    # Within a group the prior is the same in all directions, so its columns can be rotated to be uncorrelated.
    gram, rotation = columns.T @ columns, np.eye(columns.shape[1])
    for group in map(slice, starts, starts + sizes):
        if group.stop - group.start > 1:
            rotation[group, group] = _principal_axes(gram[group, group].tobytes(), group.stop - group.start)
    columns, gram = columns @ rotation, rotation.T @ gram @ rotation

    prior = _LOG_PRIOR + odds * (_VARIANCES > 0)
    variances, capped = np.repeat(np.exp(odds), sizes), values
    noise = max(_SD_PER_MEAN_ERROR * np.abs(values).mean(), _LEAST_NOISE)
    for iteration in range(_WARM_UP + _ROUNDS + 1):
        precision = 1 / (dependence * noise**2)
        covariance = np.linalg.inv(precision * gram + np.diag(1 / variances))
        mean, posterior_variances = covariance @ (precision * capped @ columns), covariance.diagonal()
        errors = values - columns @ mean
        dof = max(len(values) - (1 - posterior_variances / variances).sum(), 1)
        kept, noise = _capped(errors, np.sqrt(len(values) / dof))
        capped = values - errors + kept
        if _WARM_UP <= iteration < _WARM_UP + _ROUNDS:
            # What the data alone say of each coefficient, with its own prior divided out.
            information = np.maximum(1 / posterior_variances - 1 / variances, 0)
            chances = _chances(mean / posterior_variances, information, starts, prior)
            variances = np.repeat(np.maximum((_VARIANCES * chances).sum(axis=0), 1e-8), sizes)
    # Of two groups that explain the same days, neither is needed given the other. So each is also tested
    # with the others fixed at their estimates, and gets the higher of its two chances.
    information = precision * gram.diagonal()
    conditional = _chances(information * mean + precision * kept @ columns, information, starts, prior)
    return Shrunk(
        rotation @ mean, rotation @ covariance @ rotation.T / noise**2, 1 - np.minimum(chances[0], conditional[0])
    )


@lru_cache(256)
def _principal_axes(gram: bytes, size: int) -> Array:
    """Return a Gram matrix's eigenvectors. They are cached, since histories with the same dates share columns."""
    return np.asarray(np.linalg.eigh(np.frombuffer(gram).reshape(size, size))[1])


def _chances(scores: Array, information: Array, starts: Ints, prior: Array) -> Array:
    """Return each variance's posterior chance, from the columns' scores and information. Axes: variance, group."""
    ratios = _VARIANCES * information
    evidence = np.add.reduceat(_VARIANCES * scores**2 / (1 + ratios) - np.log1p(ratios), starts, axis=1) / 2 + prior
    chances = np.exp(evidence - evidence.max(axis=0))
    return np.asarray(chances / chances.sum(axis=0))


def _capped(errors: Array, overfit: float) -> tuple[Array, float]:
    """Return errors capped at `_HUBER` sds, and their sd. Fitting has made them smaller by the factor `overfit`."""
    middle = np.partition(np.abs(errors), len(errors) // 2)[len(errors) // 2]
    limit = _HUBER * max(_SD_PER_MEDIAN_ERROR * middle * overfit, _LEAST_NOISE)
    kept = np.minimum(np.maximum(errors, -limit), limit)
    return kept, max(_SD_PER_MEAN_ERROR * overfit * np.abs(kept).sum() / len(kept), _LEAST_NOISE)


@lru_cache(16)
def whiteners(seen: bytes, season: int) -> tuple[Array, Array]:
    """Return filters that leave independent errors of a wandering level, a drift and seasons of several sizes.

    `seen` is a mask of the periods that have a value. The filters' axes are size, error and seen period. With them
    comes each one's log determinant.
    """
    times = np.flatnonzero(np.frombuffer(seen, bool))
    apart = np.abs(times - times[:, None])
    level = np.eye(len(times)) - _WALK * apart / 2 + 1e-2 * np.outer(times, times)
    same = apart % season == 0
    sizes = _SEASON_SIZES if season > 1 else (0,)
    covariances = np.array([level + same * (size - _SEASON_DRIFT * min(size, 50) * apart / season) for size in sizes])
    changes = np.diff(np.eye(len(times)), axis=0)
    roots = np.linalg.cholesky(changes @ covariances @ changes.T)
    log_determinants = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return np.asarray(np.linalg.solve(roots, changes[None]), float), log_determinants


def local_deviations(columns: Array, seen: Mask, week: int) -> Array:
    """Return daily columns less their local weekly shape and level, on the days that are seen."""
    weights = seen[:, None] * 1.0
    for stride, reach in (week, _WEEKDAY_WEEKS), (1, _LEVEL_DAYS):
        totals = _window_totals(np.hstack([columns * weights, weights]), stride, reach)
        columns = columns - totals[:, :-1] / np.maximum(totals[:, -1:], 1)
    return columns[seen]


def _window_totals(columns: Array, stride: int, reach: int) -> Array:
    """Add up each row with the `reach` rows to either side of it that are a multiple of `stride` away."""
    count, width = columns.shape
    padded = np.pad(columns, (((reach + 1) * stride, reach * stride + -count % stride), (0, 0)))
    running = padded.reshape(-1, stride, width).cumsum(axis=0)
    return np.asarray(running[2 * reach + 1 :] - running[: -2 * reach - 1]).reshape(-1, width)[:count]
