"""Fit a model by name, and draw its forecasts. A fit is cached for all the formulas that ask about one history."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting import floors, seasons, units
from xlfuncs.engine.forecasting.auto import forecaster
from xlfuncs.engine.forecasting.auto.intermittent import is_intermittent
from xlfuncs.engine.forecasting.calendar.timeline import Timeline
from xlfuncs.engine.forecasting.paths import DRAWS, Drivers, Fitted

MOST_PERIODS = 100_000
MOST_AHEAD = 2_000
MOST_DRAWS = 100_000
MOST_VALUES = 5_000_000
"""The limit on horizon times draws."""
_SHARED_AHEAD = 36
"""Paths are cached up to this horizon. Longer ones would hold too much memory."""
_THROUGH_ZERO = 0.05
"""If this share of a falling history's paths would go below zero, the floor matters too much to be assumed."""


class Band(NamedTuple):
    """The median and an equal-tailed interval, for each period."""

    forecast: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class History:
    """All that a model may see. Two histories with the same content are equal."""

    units: Array
    """Axes: period, unit. NaN is a gap, or a unit that has not started."""
    given_season: int | None = None
    drivers: Drivers | None = None
    floor: float | None = None
    """The least that a period can be: -inf for no limit, and None if the user has not said."""
    timeline: Timeline | None = None

    def __len__(self) -> int:
        return len(self.units)

    def __hash__(self) -> int:
        return hash(self._content)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History) and self._content == other._content

    @cached_property
    def _content(self) -> tuple[object, ...]:
        """Everything that tells one history from another, in a form that can be hashed."""
        drivers = self.drivers and (tuple(self.drivers.names), self.drivers.values.tobytes())
        return self.units.shape, self.units.tobytes(), self.given_season, drivers, self.floor, self.timeline

    @cached_property
    def series(self) -> Array:
        """The total that is forecast. It is a copy, because a fit outlives the caller's array."""
        refuse(
            len(self) > MOST_PERIODS,
            "history has {} periods, and the limit is {}. Leave out the oldest.",
            len(self),
            MOST_PERIODS,
        )
        series = np.array(units.like_for_like(self.units))
        refuse(np.isinf(series).any(), "history's total is too large to calculate. Use other units, such as thousands.")
        values = np.count_nonzero(series == series)
        refuse(values < 2, "history has a value for {} period but needs 2 or more. Give a longer history.", values)
        return series

    @cached_property
    def totalled(self) -> "History":
        """The same history as one unit, so that the caches hold no large blocks."""
        return self if self.units.shape[1] == 1 else replace(self, units=self.series[:, None])

    @property
    def season(self) -> int:
        """The season that was given, or else the one that is detected."""
        return self.given_season or _detected_season(self.totalled)

    @property
    def least(self) -> float:
        """The floor that was given, or else 0 for a history that has never been negative."""
        if self.floor is not None:
            return self.floor
        return -np.inf if (self.series < 0).any() else 0.0

    @property
    def next_period(self) -> int:
        """The number of the first period ahead. It lines histories up by date, or without dates by their ends."""
        return self.timeline.number(len(self)) if self.timeline else 0

    @property
    def plans_drivers(self) -> bool:
        """Whether there are drivers with future rows."""
        return self.drivers is not None and len(self.drivers.values) > len(self)

    def before(self, period: int, planned: int) -> "History":
        """Return what was known before a period, with the drivers' plans for `planned` periods from it on.

        It ends at its last complete period.
        """
        known = np.flatnonzero(~np.isnan(units.actual(self.units[:period])))
        end = int(known[-1]) + 1 if len(known) else 0
        rows = period + planned if self.plans_drivers else end
        drivers = self.drivers and self.drivers._replace(values=self.drivers.values[:rows])
        return replace(self, units=self.units[:end], drivers=drivers)


@lru_cache(32)
def _detected_season(history: History) -> int:
    return seasons.detect(history.series)


def refuse_drivers(history: History) -> None:
    """Refuse drivers whose effects the past cannot tell apart: constant or collinear ones."""
    from xlfuncs.engine.regression import refuse_collinear

    if history.drivers:
        past = history.drivers.values[: len(history)][~np.isnan(history.series)]
        refuse_collinear(history.drivers.names, past, intercept=True)


def fit(history: History, model: str) -> Fitted:
    """Return a model that has seen the history. Drivers with past rows alone are forecast too, by var."""
    return _fit(history.totalled, model)


@lru_cache(128)
def _fit(history: History, model: str) -> Fitted:
    series, drivers = history.series, history.drivers
    if drivers:
        refuse_drivers(history)
        if not history.plans_drivers:
            message = 'drivers has no future rows, which model "{}" needs. Add them, or use "var" to forecast them too.'
            refuse(model not in ("auto", "var"), message, model)
            model = "var"
    if model == "auto":
        return _auto(history)
    message = 'Model "{}" cannot use holidays. Leave them out, or use "auto", with future rows for any drivers.'
    refuse(history.timeline is not None and history.timeline.holidays is not None, message, model)
    from xlfuncs.engine.forecasting import classical

    return classical.MODELS[model].fit(series, history.season, drivers)


def _auto(history: History) -> Fitted:
    """Fit the default model. A floor below zero says that zero is no barrier, though the history has kept one sign."""
    series, season, drivers, timeline = history.series, history.season, history.drivers, history.timeline
    fitted = forecaster.Auto(series, season, drivers, timeline)
    lowest, highest = np.nanmin(series[fitted.start :]), np.nanmax(series[fitted.start :])
    if history.floor is None or history.floor >= 0 or lowest < 0 < highest or lowest == highest:
        return fitted
    if is_intermittent(np.abs(series[fitted.start :]), season):  # Its zeros are periods in which nothing happened.
        return fitted
    launched = np.where(np.arange(len(series)) < fitted.start, np.nan, series)
    origin = floors.inner_origin(launched)
    return floors.Shifted(forecaster.Auto(launched - origin, season, drivers, timeline), origin)


def refuse_unsaid_floor(history: History, model: str, horizon: int) -> None:
    """Refuse a history that is heading through zero, unless the user has said whether it can go there."""
    if history.floor is not None or history.least < 0 or not floors.is_clearly_falling(history.series, history.season):
        return
    share = (paths(replace(history.totalled, floor=-np.inf), model, horizon) < 0).any(axis=0).mean()
    message = (
        "history is falling, and with no floor {} of its futures go below zero by period {} ahead. "
        'Give floor: 0 if it stops there, as sales do, or "none" if it can go below, as cash can.'
    )
    refuse(share >= _THROUGH_ZERO, message, f"{share:.0%}", horizon)


def paths(history: History, model: str, horizon: int, draws: int = DRAWS) -> Array:
    """Return possible futures, none of them below the floor. Axes: period ahead, draw."""
    message = "{} draws of {} periods are more than the limit of {} values. Ask for fewer."
    refuse(horizon * draws > MOST_VALUES, message, draws, horizon, MOST_VALUES)
    if draws == DRAWS and horizon <= _SHARED_AHEAD:
        futures = _shared_paths(history.totalled, model, horizon)
    else:
        futures = fit(history, model).paths(horizon, draws, history.next_period)
    if history.units.shape[1] > 1:
        for noise, share in units.young_units_noise(history.units, futures[0].std()):
            own = fit(History(noise[:, None], history.season), "auto").paths(horizon, draws, history.next_period)
            futures = futures + share * (own - own.mean(axis=1, keepdims=True))
    return np.maximum(futures, history.least)


@lru_cache(8)
def _shared_paths(history: History, model: str, horizon: int) -> Array:
    """Return cached paths, since a report asks for the same ones for each level and each total."""
    return fit(history, model).paths(horizon, DRAWS, history.next_period)


def band(history: History, model: str, horizon: int, level: float) -> Band:
    """Return the paths' percentiles, as PERCENTILE.INC takes them."""
    ordered = paths(history, model, horizon)
    ordered.sort(axis=1)
    places = np.array([0.5, (1 - level) / 2, (1 + level) / 2]) * (DRAWS - 1)
    below = np.minimum(places.astype(int), DRAWS - 2)
    lower = ordered[:, below]
    return Band(*(lower + (places - below) * (ordered[:, below + 1] - lower)).T)
