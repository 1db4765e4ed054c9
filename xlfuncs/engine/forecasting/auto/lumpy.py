"""Forecast lumpy amounts, which jump up and down many times over, by resampling them around their course.

The Bayesian average fits such amounts on the log scale. Its median serves, but its mean rests on a tail that the
history never showed, or leaves out the lumps as outliers. Budgets and totals need the mean.
"""

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.auto.averaging import Average
from xlfuncs.engine.forecasting.auto.lumpy_course import FEWEST_AMOUNTS, Course
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.forecasting.shocks import Shocks

_JUMP = np.log(5)
"""A jump is a fivefold rise or fall, which ordinary noise and growth do not reach."""
_LEAST_JUMP_SHARE, _FEWEST_TURNS = 1 / 12, 2
"""Lumpy amounts jump so often, and their jumps turn so many times. A launch's never do, and one outlier's do once."""
_PATTERN, _STANDARD_ERRORS = 0.5, 2.5
"""Zeros that correlate this well with those a season before, and beyond chance, are regular closures."""
YEAR = 12
"""The periods that are taken for a year, unless the season is longer."""
_YEARS_JUDGED, _YEARS_FITTED = 3, 5
"""The latest years that tell whether amounts are lumpy, and those that are then used."""
_HALF_LIFE = 2
"""The years in which an amount's weight halves."""
_TOLERANCE, _CHECK_DRAWS = 1.15, 400
"""The average is kept if the mean of so many of its paths is within this factor of the resampled mean."""
_EXPLAINED = 0.5
"""Drivers that explain this share of the amounts' variance are the cause of the jumps, as promotions may be."""
_WIDEST_KERNEL = 0.4
"""The most noise, in logarithms, around a resampled amount. It lets a future amount pass the largest so far."""


class Lumpy:
    """A smoothed bootstrap of the amounts' ratios to their course, with more weight on recent ones.

    The paths' mean is the course times the mean ratio, which is Duan's (1983) smearing estimate.
    Each ratio is also weighted by the course, so that the same estimate gives back the history's own weighted total.
    """

    def __init__(self, amounts: Array, season: int, year: int, drivers: Array | None = None) -> None:
        """NaN is a period that does not count. The course is that of the amounts' sizes, whatever their signs."""
        self.course = Course(np.abs(amounts), season, year, drivers)
        fitted = np.exp(self.course.logs(np.arange(-len(amounts), 0.0)))
        ratios = amounts / fitted
        seen = np.flatnonzero(~np.isnan(ratios))
        ascending = seen[np.argsort(ratios[seen], kind="stable")]
        weights = fitted[ascending] * 0.5 ** ((len(ratios) - ascending) / (_HALF_LIFE * year))
        self.ratios, self.cumulative = ratios[ascending], weights.cumsum() / weights.cumsum()[-1]
        self.mean_ratio = float(self.ratios @ (weights / weights.sum()))
        sizes = np.abs(ratios[seen])
        self.errors = np.nan_to_num((ratios - self.mean_ratio) / sizes.max())
        changes = np.abs(np.diff(np.log(sizes[sizes > 0])))
        self.bandwidth = min(float(np.median(changes)) / 2, _WIDEST_KERNEL) if len(changes) else 0.0

    def means(self, horizon: int) -> Array:
        """Return the mean of each period ahead."""
        return self.mean_ratio * np.exp(self.course.logs(np.arange(float(horizon))))

    def paths(self, horizon: int, draws: int = DRAWS, next_period: int = 0) -> Array:
        """Return possible futures. Axes: period ahead, draw."""
        return self.draw(horizon, Shocks(self.errors, draws, next_period))

    def draw(self, horizon: int, shocks: Shocks) -> Array:
        """Return the futures that these shocks lead to. Axes: period ahead, draw."""
        course, periods = self.course, np.arange(float(horizon))
        ratios = self.ratios[np.searchsorted(self.cumulative, special.ndtr(shocks.ahead(horizon)))]
        # Doubt about the course, and the kernel's noise, spread the paths and leave their mean as it is.
        doubt = course.sds(periods)[:, None]
        noise = doubt * shocks.normal("level", 1) + self.bandwidth * shocks.ahead(horizon, "amount")
        centers = course.logs(periods)[:, None] - (doubt**2 + self.bandwidth**2) / 2
        return np.asarray(ratios * np.exp(centers + noise))


def resampled_if_lumpy(average: Average, history: Array, season: int, drivers: Array) -> Average | Lumpy:
    """Return the average that was fitted to a history, unless the history is lumpy and the average misses its mean."""
    year = max(season, YEAR)
    recent, amounts = history[-_YEARS_JUDGED * year :], history[-_YEARS_FITTED * year :]
    if (recent < 0).any() or not _is_lumpy(np.log(np.where(recent > 0, recent, np.nan)), season):
        return average
    closed = (recent == 0) * 1.0
    if 1 < season < len(closed) and _follows(closed[:-season], closed[season:]):  # Such as every Sunday.
        return average
    amounts, drivers = np.where(amounts < 0, np.nan, amounts), drivers[len(history) - len(amounts) :]
    if drivers.size:  # The means are not compared, since two plans for the drivers must get the same model.
        return average if _left_to_drivers(amounts, drivers[: len(amounts)]) else Lumpy(amounts, season, year, drivers)
    lumpy = Lumpy(amounts, season, year)
    ratio = average.paths(year, _CHECK_DRAWS).mean() / lumpy.means(year).mean()
    return average if 1 / _TOLERANCE < ratio < _TOLERANCE else lumpy


def _is_lumpy(logs: Array, season: int) -> bool:
    """Tell whether amounts often jump back and forth, and not just as they did a season before."""
    changes = np.diff(logs[~np.isnan(logs)])
    rises = changes[np.abs(changes) > _JUMP] > 0
    if len(rises) < _LEAST_JUMP_SHARE * len(changes) or np.count_nonzero(np.diff(rises)) < _FEWEST_TURNS:
        return False
    yearly = np.abs(logs[season:] - logs[:-season])
    yearly = yearly[~np.isnan(yearly)]
    return len(yearly) <= _FEWEST_TURNS or bool((yearly > _JUMP).mean() >= _LEAST_JUMP_SHARE)


def _left_to_drivers(amounts: Array, drivers: Array) -> bool:
    """Tell whether drivers explain the jumps or the zeros, or these amounts cannot show the drivers' effects."""
    seen = ~np.isnan(amounts)
    amounts, drivers = amounts[seen] / np.nanmax(amounts), drivers[seen]
    if np.count_nonzero(amounts) < FEWEST_AMOUNTS + drivers.shape[1] or not np.ptp(drivers[amounts > 0], axis=0).all():
        return True
    drivers = (drivers - drivers.mean(axis=0)) / drivers.std(axis=0)
    if any(_follows(each, (amounts == 0) * 1.0) for each in (*drivers.T, *-drivers.T)):
        return True
    left = amounts - drivers @ np.linalg.lstsq(drivers, amounts, rcond=None)[0]
    return bool(left.var(ddof=1 + drivers.shape[1]) < (1 - _EXPLAINED) * amounts.var(ddof=1))


def _follows(before: Array, after: Array) -> bool:
    """Tell whether two series correlate clearly."""
    first, second = before - before.mean(), after - after.mean()
    least = max(_PATTERN, _STANDARD_ERRORS / np.sqrt(len(first)))
    return bool(first @ second > least * np.sqrt((first @ first) * (second @ second)))
