"""Forecast one unit's line. It sees only that unit's past, so a unit gets the same forecast alone as in its group."""

from functools import lru_cache

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting import models
from xlfuncs.engine.forecasting.calendar.calendars import month_start, whole_months
from xlfuncs.engine.forecasting.calendar.timeline import Timeline
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.forecasting.shocks import Shocks
from xlfuncs.engine.forecasting.units import closed_from
from xlfuncs.engine.pnl.ledgers import YEAR

HORIZON = 12
"""The months ahead: enough for the rest of any fiscal year, and for a rolling twelve months."""
_FEWEST_MONTHS = 6
"""A younger line shows no trend that could be told from its launch, so it goes on at its recent level."""
_RECENT = 3
"""That level is the mean of so many months."""
_LEAST_SPREAD = 0.1
"""A few amounts can agree by chance, so their noise is taken to be at least this share of their size."""
_TRIMMED = 2
"""So many draws at each end are pulled in to the next. One wild draw of a log-scale model could move the mean."""
_ERRATIC = 0.35
"""A line is erratic if its usual change is this share of its size, whatever the cycle. The default model's median
serves such a line, but its mean does not: on a log scale it runs high, for lumpy amounts many times over."""
_CYCLES = 3, YEAR
"""A line recurs by quarter or by year if its idle months do, or if it changes half as much over that as in a month."""
_WINDOW = 3 * YEAR
"""An erratic line is judged and resampled on so many months, whose weights halve with each year of age."""
_PERSISTENCE = 0.1
"""The correlation of a resampled path's months. It stands for doubt about the level, of which about ten amounts
would leave this much."""
_SPIKE_RATIO, _SPIKE_CHANGES = 1.5, 6
"""A spike is so many times any comparable month, and above them by so many of the line's usual monthly changes.
The first spares a pay rise on a flat line, and the second a line that is growing fast."""


def futures(history: Array, through: int) -> Array:
    """Return a line's possible futures. Axes: month ahead, draw.

    `history` runs from the unit's first month to the month `through`.
    """
    active = np.flatnonzero(history)
    if not len(active) or (len(active) > 1 and closed_from(history) < len(history)):
        return np.zeros((HORIZON, DRAWS))
    if len(active) == 1 < len(history):
        return _after_one_amount(history, int(active[0]), through)
    if len(history) - active[0] < _FEWEST_MONTHS:
        return _at_recent_level(history[active[0] :], through)
    recent = history[active[0] :][-_WINDOW:]
    if _ends_in_spike(recent) and not _ends_in_spike(recent[:-1]):
        # One month cannot show a new level, so it gives way to what was expected of it. A second such month counts.
        history = np.append(history[:-1], futures(history[:-1], through - 1)[0].mean())
        recent = history[-len(recent) :]
    if cycle := _erratic_cycle(recent):
        return _resampled(recent, cycle, through)
    past = models.History(history[:, None], YEAR, timeline=_timeline(through + 1 - len(history)))
    paths = models.paths(past, "auto", HORIZON)
    ordered = np.sort(paths, axis=1)
    return np.asarray(np.clip(paths, ordered[:, _TRIMMED, None], ordered[:, -1 - _TRIMMED, None]))


def _ends_in_spike(values: Array) -> bool:
    """Tell whether a steady line's last month is far above the months just before, and those around a year before."""
    earlier = values[:-1]
    comparable = np.abs(np.concatenate([earlier[-_RECENT:], earlier[-YEAR - 1 : -YEAR + 2]])).max()
    usual_change = np.median(np.abs(np.diff(earlier)))
    is_far = abs(values[-1]) > max(_SPIKE_RATIO * comparable, comparable + _SPIKE_CHANGES * usual_change)
    return bool(is_far and earlier[-_RECENT:].all() and usual_change <= _ERRATIC * np.abs(earlier).mean())


def _after_one_amount(history: Array, month: int, through: int) -> Array:
    """Return the futures of a line with one amount: yearly, unless that month of another year has passed without it.

    It is not taken for a new monthly line until it has a second amount, since a bonus or a settlement would then be
    forecast twelve times over.
    """
    since = len(history) - 1 - month
    due = (np.arange(1, HORIZON + 1) == YEAR - since) & (month < YEAR)
    return np.asarray(due[:, None] * _at_recent_level(history[month : month + 1], through)[0])


def _erratic_cycle(values: Array) -> int | None:
    """Return the months after which an erratic line recurs, which is 1 if it does not, or None for a steadier line."""
    changes = {lag: np.abs(values[lag:] - values[:-lag]).mean() for lag in (1, *_CYCLES) if lag < len(values)}
    has_trend = changes[1] < changes[_CYCLES[0]] / 2
    if has_trend or min(changes.values()) <= _ERRATIC * np.abs(values).mean():
        return None
    idle = values == 0
    # A cycle that has come round for only a month or two could fit by chance.
    for lag in (lag for lag in _CYCLES if lag + _RECENT <= len(values)):
        if changes[lag] < changes[1] / 2 or (idle.any() and np.array_equal(idle[lag:], idle[:-lag])):
            return lag
    return 1


def _resampled(values: Array, cycle: int, through: int) -> Array:
    """Return paths whose months are drawn from the past ones at the same place in the cycle (a weighted bootstrap)."""
    shocks, ages = _shocks(values, through), np.arange(len(values), 0, -1)
    scores = np.sqrt(1 - _PERSISTENCE) * shocks.ahead(HORIZON) + np.sqrt(_PERSISTENCE) * shocks.normal("level", 1)
    paths = special.ndtr(scores)
    for phase in range(cycle):
        alike = np.flatnonzero((ages + phase) % cycle == 0)
        alike = alike[np.argsort(values[alike], kind="stable")]
        weights = np.cumsum(0.5 ** (ages[alike] / YEAR))
        paths[phase::cycle] = values[alike][np.searchsorted(weights / weights[-1], paths[phase::cycle])]
    return np.asarray(paths)


def _at_recent_level(values: Array, through: int) -> Array:
    """Return paths around the recent mean: a level that is uncertain and wanders, plus noise (a local level model)."""
    level, shocks = values[-_RECENT:].mean(), _shocks(values, through)
    spread = max(values.std(ddof=1) if len(values) > 1 else 0.0, _LEAST_SPREAD * abs(level))
    drift = shocks.normal("level", 1) + shocks.ahead(HORIZON, "drift").cumsum(axis=0)
    swings = spread * (shocks.ahead(HORIZON) + drift / np.sqrt(_RECENT))
    if (values >= 0).all() or (values <= 0).all():  # Both sides are cut alike, which keeps the mean at the level.
        swings = np.clip(swings, -abs(level), abs(level))
    return np.asarray(level + swings)


def _shocks(values: Array, through: int) -> Shocks:
    return Shocks(values - values.mean(), DRAWS, through + 1, level=float(np.log1p(abs(values[-1]))))


@lru_cache(64)
def _timeline(first: int) -> Timeline:
    return Timeline(whole_months(month_start(first + np.arange(YEAR))).calendar, 0, None)
