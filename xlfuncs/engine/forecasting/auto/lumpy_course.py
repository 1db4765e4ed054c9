"""Estimate the course that lumpy amounts scatter around: their trend, changes of level, season and drivers.

It is a gamma regression with a log link (McCullagh and Nelder, 1989), averaged over priors with and without each part.
It is fitted to the amounts' cube roots, which neither a huge amount nor a tiny one can sway far. Where the lumps grow
with the course, that changes the course only by a constant factor, which the caller sets.
"""

from itertools import product

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array

_ROOT = 3
_SLOPES = (0.0, 0.4)
"""The prior sds of the growth in a year. Like those below, they are in logarithms, and equally likely."""
_WANDERINGS = (0.0, 0.2, 0.7)
"""The prior sds of the level's random change in a year."""
_SEASONS = ((0.0, 0), (0.8, 3), (0.8, 0))
"""The prior sds of the season, and the powers by which its harmonics fall off: none, a smooth one and a jagged one."""
_LEVEL_SD = 10.0
"""The prior sd of the level, which is wide enough to say nothing."""
_DRIVER_SD = 0.7
"""The prior sd of the effect of one sd of a driver. It is enough to double the amounts."""
_CHANGES_A_YEAR = 4
_FADING = 2.0
"""The years in which the trend fades by a factor of e, so that a chance slope cannot compound without end."""
_FITS, _CAP = 3, 1.5
"""Each fit after the first caps the amounts at so many robust sds above the last, so that a late lump is no trend."""
_SCORINGS = 6
"""Steps of Fisher scoring. A few settle the fit to well within its own uncertainty."""
_LEAST_DISPERSION = 1e-3
"""Keeps the regression solvable for amounts that repeat exactly."""
_LEAST_MISFIT = 1e-12
"""A smaller deviance is rounding error, and could be negative."""
FEWEST_AMOUNTS = 6
"""Fewer amounts than this show no trend or season."""
_LONE_SD = 0.5
"""One amount shows no scatter, so its level is taken to be this uncertain."""


class Course:
    """The fitted course, in logarithms. Periods count from 0, the first one ahead."""

    def __init__(self, amounts: Array, season: int, year: int, drivers: Array | None = None) -> None:
        """`year` is the number of periods that the priors take for a year. Only positive amounts count.

        `drivers` has axes period and driver. It starts with the amounts, and goes on through the periods ahead.
        """
        self.season, self.year, self.length = season, year, len(amounts)
        drivers = np.empty((len(amounts), 0)) if drivers is None else drivers
        past = drivers[: len(amounts)]
        self.drivers = (drivers - past.mean(axis=0)) / np.where(np.ptp(past, axis=0), past.std(axis=0), np.inf)
        self.driver_effects = self.driver_sds = np.zeros(drivers.shape[1])
        self.changes = -np.arange(year, len(amounts) * _CHANGES_A_YEAR, year) / _CHANGES_A_YEAR
        """The periods at which the level may have changed."""
        self.harmonics = np.arange(1.0, season // 2 + 1)
        positive = np.flatnonzero(amounts > 0)
        if len(positive) < FEWEST_AMOUNTS or not np.ptp(amounts[positive]):
            self._fit_level(amounts[positive])
        else:
            self._fit((positive - len(amounts)).astype(float), amounts[positive] ** (1 / _ROOT))

    def _fit_level(self, amounts: Array) -> None:
        """Take the course to be flat, and as uncertain as the amounts' mean is."""
        self.effects, self.slope_sd = np.zeros(len(self._sds(0, 0, 0, 0))), 0.0
        self.level_sd = _LONE_SD
        if len(amounts) > 1:
            self.level_sd = float(np.sqrt(np.log1p((amounts / amounts.mean()).var(ddof=1) / len(amounts))))

    def _fit(self, periods: Array, roots: Array) -> None:
        """Average the regressions of the amounts' roots, under each prior."""
        priors = list(product(_SLOPES, _WANDERINGS, _SEASONS))
        sds = np.array([self._sds(slope, wandering, *cycle) for slope, wandering, cycle in priors])
        own = sds.shape[1]
        sds = np.hstack([sds, np.full((len(sds), self.drivers.shape[1]), _DRIVER_SD)])
        design = np.hstack([self._design(periods), self._drivers_in(periods)]) * sds[:, None] / _ROOT
        values = roots = roots / roots.mean()
        for _ in range(_FITS):
            effects, covariances, weights = _regressions(design, values)
            values = _capped(roots, weights @ (design @ effects[:, :, None])[:, :, 0])
        effects, covariances = effects * sds, covariances * sds[:, None] * sds[:, :, None]
        means = weights @ effects
        errors = np.sqrt(weights @ (covariances.diagonal(axis1=1, axis2=2) + (effects - means) ** 2))
        self.effects, self.driver_effects = np.split(means, [own])
        self.level_sd, self.slope_sd = errors[:2].tolist()
        self.driver_sds = errors[own:]

    def _sds(self, slope: float, wandering: float, season: float, smoothness: float) -> Array:
        """Return the prior sd of each column of the design."""
        power = self.harmonics**-smoothness
        waves = season * np.sqrt(power / power.sum())
        changes = np.full(len(self.changes), wandering / np.sqrt(_CHANGES_A_YEAR))
        return np.concatenate([[_LEVEL_SD, slope], changes, waves, waves])

    def _design(self, periods: Array) -> Array:
        """Return the regressors: today's level, the trend, changes of level and the season. Axes: period, column."""
        angles = 2 * np.pi * np.outer(periods, self.harmonics) / self.season
        before = periods[:, None] < self.changes
        return np.column_stack([np.ones(len(periods)), self.years(periods), before, np.cos(angles), np.sin(angles)])

    def _drivers_in(self, periods: Array) -> Array:
        """Return the standardised drivers. Axes: period, driver."""
        return self.drivers[self.length + periods.astype(int)] if self.drivers.size else np.empty((len(periods), 0))

    def years(self, periods: Array) -> Array:
        """Return how many years of the trend lie between today and each period."""
        years = periods / self.year
        return np.where(years > 0, -_FADING * np.expm1(-years / _FADING), years)

    def logs(self, periods: Array) -> Array:
        """Return the course in these periods. Beyond the most that drivers have added, they do not compound."""
        driven = self._drivers_in(periods) @ self.driver_effects
        beyond = np.maximum(driven - (self.drivers[: self.length] @ self.driver_effects).max(), 0)
        return np.asarray(self._design(periods) @ self.effects + driven - beyond + np.log1p(beyond))

    def sds(self, periods: Array) -> Array:
        """Return how uncertain the course is in these periods ahead."""
        of_drivers = np.linalg.norm(self._drivers_in(periods) * self.driver_sds, axis=1)
        of_trend = self.level_sd + self.slope_sd * self.years(periods)
        return np.asarray(np.hypot(of_trend, np.minimum(of_drivers, _DRIVER_SD)))


def _regressions(design: Array, values: Array) -> tuple[Array, Array, Array]:
    """Return each regression's effects, their covariance, and its probability by Laplace's approximation.

    The effects have standard normal priors. The axes of `design` are regression, period and column.
    """
    transposed = design.transpose(0, 2, 1)
    gram, identity = transposed @ design, np.eye(design.shape[2])
    # Neighbours share most of their course, so their contrast measures the scatter around it.
    dispersion = max(2 * np.mean((np.diff(values) / (values[1:] + values[:-1])) ** 2), _LEAST_DISPERSION)
    precision = gram / dispersion + identity
    covariances = np.linalg.inv(precision).astype(float)
    smoother = covariances @ transposed / dispersion
    fitted = np.log((values[:, None] + 1) / 2)
    for _ in range(_SCORINGS):
        effects = smoother @ (fitted + values[:, None] * np.exp(-fitted) - 1)
        fitted = design @ effects
    ratios = values * np.exp(-fitted[:, :, 0])
    misfit = 2 * (ratios - 1 - np.log(ratios)).sum(axis=1) + dispersion * np.square(effects).sum(axis=(1, 2))
    misfit = np.maximum(misfit, _LEAST_MISFIT)
    evidence = -(len(values) - 1) / 2 * np.log(misfit) - np.linalg.slogdet(precision)[1] / 2
    return effects[:, :, 0], covariances, special.softmax(evidence)


def _capped(values: Array, fitted: Array) -> Array:
    """Return the values, with those far above the fitted logarithms brought down (winsorised)."""
    residuals = np.log(values) - fitted
    middle = np.median(residuals)
    spread = np.median(np.abs(residuals - middle)) / special.ndtri(0.75)
    return np.asarray(np.minimum(values, np.exp(fitted + middle + _CAP * spread)))
