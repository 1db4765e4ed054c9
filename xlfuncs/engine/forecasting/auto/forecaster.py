"""Fit the default model, which docs/methods/forecasting.md describes.

It prepares a history for the Bayesian average: its sign, its launch, its zeros, its calendar and any long season.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting.auto import long_seasons, sizes
from xlfuncs.engine.forecasting.auto.averaging import Average
from xlfuncs.engine.forecasting.auto.filters import window
from xlfuncs.engine.forecasting.auto.intermittent import Intermittent, is_intermittent
from xlfuncs.engine.forecasting.auto.lumpy import Lumpy, resampled_if_lumpy
from xlfuncs.engine.forecasting.auto.lumpy_course import FEWEST_AMOUNTS
from xlfuncs.engine.forecasting.calendar import effects, schedules
from xlfuncs.engine.forecasting.calendar.regressors import regressors_for
from xlfuncs.engine.forecasting.calendar.timeline import Timeline
from xlfuncs.engine.forecasting.paths import DRAWS, Constant, Drivers, Fitted

_LONGEST_SEASON = 60
"""A longer season would make the filters too large, so `long_seasons` takes it out beforehand."""
_YEARS = {7: 365, 5: 261}
"""The year that goes with a season of one week."""
_FINDINGS_DRAWS = 400
"""Findings need only the middle of the paths, for which few draws are enough."""
_FEWEST_SALES, _PERIODS_PER_ZERO = 3, 20
"""A run of sales is unbroken if it has this many non-zero periods, and at most one zero in so many."""


class Findings(NamedTuple):
    """What the default model sees in a history. Outliers and steps are periods, counted from 0."""

    trend: float
    """The change to expect in a period, apart from the season."""
    season_strength: float
    """The season's share of its own variance and the noise's, from 0 to 1."""
    outliers: tuple[int, ...]
    steps: tuple[int, ...]
    intermittent: bool
    calendar: list[effects.Found]
    """The calendar's clear effects, largest first."""


class Auto:
    """The default model, fitted to one history."""

    def __init__(
        self, history: Array, season: int, drivers: Drivers | None = None, timeline: Timeline | None = None
    ) -> None:
        self.timeline = timeline
        self.season = season
        short_season = season if season <= _LONGEST_SEASON else 1
        self.sign = -1.0 if np.nanmax(history) <= 0 else 1.0  # A cost line grows and swings as its size does.
        self.start = _launch(history)
        history = self.sign * history[self.start :]
        known = np.empty((len(history), 0)) if drivers is None else drivers.values[self.start :]
        self.driven = drivers is not None
        self.average: Average | None = None
        self.calendar: effects.Adjustment | None = None
        self.cycle = np.zeros(0)
        self.multiplies = False
        self.model: Fitted
        self.stop = self.start + len(history)
        self.scheduled: list[tuple[schedules.Schedule, Auto]] = []
        """The closures and paydays, each with the model of its own amounts."""
        self.on_schedule: list[effects.Found] = []
        history = self._without_schedules(history)
        if np.nanmin(history) == np.nanmax(history):
            self.model = Constant(np.nanmax(history))
        elif not self.driven and is_intermittent(history, season):
            amounts = np.where(history != 0, history, np.nan)
            self.model = Intermittent(history, season, self._sizes(amounts, short_season, known))
        else:
            history = self._without_calendar(history, known)
            self.multiplies = bool(np.nanmin(history) > 0)
            self.model = self._averaged(self._without_long_cycle(history), short_season, known)

    def _without_schedules(self, history: Array) -> Array:
        """Return the history with gaps on its closures and paydays, which get their own models in `scheduled`."""
        if self.timeline is None or np.nanmin(history) != 0 or not np.nanmax(history):
            return history
        rest = history.copy()
        for schedule, falls in schedules.find(history, self.timeline, self.start):
            self.scheduled.append((schedule, Auto(history[falls], 1)))
            self.on_schedule.append(effects.Found(schedule.effect, history[falls].mean() - np.nanmean(history[~falls])))
            rest[falls] = np.nan
        return rest

    def _without_calendar(self, history: Array, drivers: Array) -> Array:
        """Return the history less the calendar's effects, which are kept in `calendar`."""
        if self.timeline:
            self.calendar = effects.estimate(history, self.season, drivers, self.timeline, self.start)
        return self.calendar.removed() if self.calendar else history

    def _sizes(self, amounts: Array, season: int, drivers: Array) -> Average | Lumpy:
        """Fit the non-zero amounts of an intermittent history. Few or uneven ones are resampled."""
        if np.count_nonzero(~np.isnan(amounts[-window(1) :])) < FEWEST_AMOUNTS:
            return sizes.resampled(amounts, season)
        amounts = self._without_calendar(amounts, drivers)
        supported = sizes.supported_season(amounts, season)
        if sizes.are_steady(amounts, supported):
            return self._averaged(sizes.with_whole_season(amounts, supported), supported, drivers)
        return sizes.resampled(amounts, season)

    def _averaged(self, history: Array, season: int, drivers: Array) -> Average | Lumpy:
        """Fit the Bayesian average, or resample lumpy amounts. Refuse a history with too few recent values."""
        count, least = np.count_nonzero(~np.isnan(history[-window(season) :])), 2 + drivers.shape[1] + self.driven
        message = "history has {} values in its last {} periods, and needs {}. Check its dates, or use fewer drivers."
        refuse(count < least, message, count, min(len(history), window(season)), least)
        self.average = Average(history, season, drivers)
        return resampled_if_lumpy(self.average, history, season, drivers)

    def _without_long_cycle(self, history: Array) -> Array:
        """Return the history less any long season, whose shape is kept in `cycle`."""
        cycle = self.season if self.season > _LONGEST_SEASON else _YEARS.get(self.season)
        if cycle is None or len(history) < 2 * cycle:
            return history
        levels = np.log(history) if self.multiplies else history
        if cycle != self.season:  # The week is left to the average.
            day = np.arange(len(levels)) % self.season
            seen = ~np.isnan(levels)
            levels = levels - (np.bincount(day, np.where(seen, levels, 0)) / np.maximum(np.bincount(day, seen), 1))[day]
        self.cycle = long_seasons.profile(levels, cycle)
        past = self.cycle[np.arange(-len(history), 0) % cycle]
        return np.asarray(history / np.exp(past) if self.multiplies else history - past)

    def paths(self, horizon: int, draws: int = DRAWS, next_period: int = 0) -> Array:
        """Return possible futures. Axes: period ahead, draw."""
        paths = self._adjusted_paths(horizon, draws, next_period)
        if self.calendar:
            paths = np.where(paths == 0, 0.0, self.calendar.restored(paths))  # A period without demand stays so.
        if self.timeline and self.scheduled:
            ahead = regressors_for(self.timeline, self.stop, self.stop + horizon)
            for schedule, amounts in reversed(self.scheduled):  # As in the past, the first rule to claim a day has it.
                if (falls := schedule.falls(ahead)).any():
                    paths[falls] = amounts.paths(int(falls.sum()), draws)
        return paths if self.sign > 0 else 0.0 - paths

    def _adjusted_paths(self, horizon: int, draws: int, next_period: int = 0) -> Array:
        """Return possible futures of the history's size, without the calendar's effects."""
        paths = self.model.paths(horizon, draws, next_period)
        if len(self.cycle):
            ahead = self.cycle[np.arange(horizon) % len(self.cycle), None]
            paths = paths * np.exp(ahead) if self.multiplies else paths + ahead
        return paths

    @cached_property
    def findings(self) -> Findings:
        """What the model expects, read from two seasons of its own futures. It must have no drivers."""
        season, intermittent = self.season, isinstance(self.model, Intermittent)
        paths = 0.0 + self.sign * self._adjusted_paths(2 * season, _FINDINGS_DRAWS)
        expected = paths.mean(axis=1) if intermittent else np.median(paths, axis=1)
        trend = (expected[season:] - expected[:season]).mean() / season
        swing = (expected[:season] - trend * np.arange(season)).var()
        noise = np.pi / 2 * np.abs(paths[0] - expected[0]).mean() ** 2
        average = self.average
        found = (
            [(each.kind, self.start + average.start + each.period) for each in average.events if each.returns < 0.5]
            if average
            else []
        )
        outliers, steps = (tuple(sorted(at for kind, at in found if kind == wanted)) for wanted in ("outlier", "step"))
        dated = self.on_schedule + (self.calendar.found() if self.calendar else [])
        calendar = [
            each._replace(size=self.sign * each.size) for each in sorted(dated, key=lambda each: -abs(each.size))
        ]
        strength = float(swing / (swing + noise)) if swing else 0.0
        return Findings(float(trend), strength, outliers, steps, intermittent, calendar)


def _launch(history: Array) -> int:
    """Return the first period that counts. Zeros before an unbroken run of sales are the time before a launch."""
    first = int(np.argmax(np.abs(history) > 0))
    since = history[first:]
    sales, zeros = np.count_nonzero(np.abs(since) > 0), np.count_nonzero(since == 0)
    return first if sales >= _FEWEST_SALES and zeros <= len(since) // _PERIODS_PER_ZERO else 0
