"""A history, its dates, drivers, floor and holidays, from cells to periods."""

from typing import Any, NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting import units
from xlfuncs.engine.forecasting.calendar import periods
from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.engine.forecasting.calendar.periods import Periods
from xlfuncs.engine.forecasting.calendar.timeline import Alignment, timeline_of
from xlfuncs.engine.forecasting.models import History
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.forecast_options import read_floor, read_holidays
from xlfuncs.formulas.arguments.history_drivers import read_drivers
from xlfuncs.formulas.arguments.history_rows import dated_rows, undated_rows


class Reading(NamedTuple):
    history: History
    periods: Periods
    skipped: int
    """How many periods stand blank before the first value."""

    @property
    def labels(self) -> Ints:
        """The date of each period of the history, or without dates its position in the range."""
        count = len(self.history)
        return self.skipped + np.arange(1, count + 1) if self.periods.counted else self.periods.labels()[-count:]

    @property
    def alignment(self) -> Alignment:
        """How its paths are lined up with those of other histories."""
        unit, season = self.periods.calendar.unit, self.periods.calendar.season
        if self.history.timeline:
            return Alignment(f"{unit} ({season} a week)" if unit == "working day" else unit)
        return Alignment(None, int(self.labels[-1]) if unit == "year" else None)


def read_history(
    history: Any,
    dates: Any,
    season: int | None,
    drivers: Any = None,
    horizon: int = 0,
    floor: Any = None,
    holidays: Any = None,
) -> Reading:
    """Read the cells that every forecasting formula takes. `horizon` is how many future rows drivers may need."""
    rows = undated_rows(history) if dates is None else dated_rows(history, dates)
    values = rows.table.values[rows.used]
    found = periods.counted(len(values)) if dates is None else periods.of_dates(rows.times[rows.used])
    totals = found.totals(values)
    if totals.shape[1] > 1:
        _refuse_totals(rows.table.names, totals)
    if np.isnan(totals).any():
        _refuse_partial(rows.table.names, totals, found)
    planned = None if drivers is None else read_drivers(drivers, rows, found, horizon)
    # Rows that share the first dates may lack a value there, and then those periods have no total.
    first = int(np.isnan(units.actual(totals)).argmin())
    planned = planned and planned._replace(values=planned.values[first:])
    skipped = first + (0 if found.ledger or len(values) == len(rows.times) else len(rows.earlier))
    days_off = read_holidays(holidays)
    timeline = timeline_of(found, first, days_off)
    refuse(days_off is not None and timeline is None, "holidays needs the date of each period. Give dates too.")
    least = read_floor(floor, units.actual(totals))
    return Reading(History(totals[first:], season or found.calendar.season, planned, least, timeline), found, skipped)


def _refuse_totals(names: list[str], totals: Array) -> None:
    if (unit := units.total_among(totals)) is not None:
        raise FormulaError(f"In history, {names[unit]} is the total of other units. Leave it out of the range.")


def _refuse_partial(names: list[str], totals: Array, found: Periods) -> None:
    present = ~np.isnan(totals)
    if (lacking := present.any(axis=0) & ~present[-1]).any() or not present.any():
        whose = f" of {names[lacking.argmax()]}" if len(names) > 1 else ""
        raise FormulaError(
            f"history lacks a value{whose} for {found.format_period(found.count - 1)}, its last period. "
            "Enter it, with 0 for what has closed, or leave that period out."
        )
