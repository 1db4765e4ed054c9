"""A history, its dates, drivers, floor and holidays, from cells to periods."""

from typing import Any, NamedTuple

import numpy as np

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting import units
from xlfuncs.engine.forecasting.calendar import periods
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date
from xlfuncs.engine.forecasting.calendar.periods import Periods
from xlfuncs.engine.forecasting.calendar.timeline import Alignment, timeline_of
from xlfuncs.engine.forecasting.models import History
from xlfuncs.engine.forecasting.paths import Drivers
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import dates as spellings
from xlfuncs.formulas.arguments.cells import Grid, as_grid, is_blank, is_heading
from xlfuncs.formulas.arguments.forecast_options import read_floor, read_holidays
from xlfuncs.formulas.arguments.lists import Columns, Layout, Listed, is_total, read_lists

_UNITS = Listed(missing="keep", amounts=True, block=True)
_DATES = Listed(missing="keep", wanted="a date")
_DRIVERS = Listed(missing="keep", block=True)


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


class _Rows(NamedTuple):
    """The user's rows, before they are placed in periods."""

    table: Columns
    layout: Layout
    times: Array
    """Each row's date, or else its position."""
    used: Any
    """Which rows lie from the first value to the last, as an index."""
    selected: int = 0
    """How many cells of dates were selected, with heading and blanks."""

    @property
    def earlier(self) -> Array:
        """The distinct times before the first value."""
        return np.unique(self.times[self.times < self.times[self.used].min()])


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
    rows = _undated(history) if dates is None else _dated(history, dates)
    values = rows.table.values[rows.used]
    found = periods.counted(len(values)) if dates is None else periods.of_dates(rows.times[rows.used])
    totals = found.totals(values)
    if totals.shape[1] > 1:
        _refuse_totals(rows.table.names, totals)
    if np.isnan(totals).any():
        _refuse_partial(rows.table.names, totals, found)
    planned = None if drivers is None else _drivers(drivers, rows, found, horizon)
    # Rows that share the first dates may lack a value there, and then those periods have no total.
    first = int(np.isnan(units.actual(totals)).argmin())
    planned = planned and planned._replace(values=planned.values[first:])
    skipped = first + (0 if found.ledger or len(values) == len(rows.times) else len(rows.earlier))
    days_off = read_holidays(holidays)
    timeline = timeline_of(found, first, days_off)
    refuse(days_off is not None and timeline is None, "holidays needs the date of each period. Give dates too.")
    least = read_floor(floor, units.actual(totals))
    return Reading(History(totals[first:], season or found.calendar.season, planned, least, timeline), found, skipped)


def _undated(history: Any) -> _Rows:
    grid = as_grid(history)
    if grid.is_block:
        raise FormulaError(
            f"history has {grid.rows} rows and {grid.columns} columns. Give dates, to say which way time runs."
        )
    (table,), layout = read_lists([("history", _UNITS, grid)])
    present = np.flatnonzero(~np.isnan(table.values[:, 0]))
    refuse(not len(present), "history holds no number. Select the cells that hold the data.")
    if _ends_in_total(table.values[present, 0]):
        raise FormulaError(
            f"history has the total of its other values{layout.at(int(present[-1]))}. Leave it out of the range, "
            "or give dates if it is a period like the others."
        )
    return _Rows(table, layout, layout.positions.astype(float), slice(present[0], present[-1] + 1))


def _ends_in_total(values: Array) -> bool:
    """Tell whether the last value adds up all the others, however few. A forecast would take it for a leap.

    It may be chance among the zeros of intermittent demand, and it is plain growth in 10, 20, 30.
    """
    *parts, last = values
    is_straight = len(parts) == 2 and np.isclose(parts[1], 2 * parts[0], atol=0)
    return len(parts) > 1 and not is_straight and is_total(last, values[:-1], len(parts))


def _dated(history: Any, dates: Any) -> _Rows:
    grid = as_grid(history)
    days = _serials(as_grid(dates), grid)
    (times, table), layout = read_lists([("dates", _DATES, days), ("history", _UNITS, grid)])
    if table.values.shape[1] > 1 and (same := (table.values == times[:, None]).all(axis=0)).any():
        raise FormulaError(f"history includes the dates, as {table.names[same.argmax()]}. Select the amounts alone.")
    valued, undated = ~np.isnan(table.values).all(axis=1), np.isnan(times)
    if valued.all() and not undated.any():
        return _Rows(table, layout, times, slice(None), len(days))
    refuse(not valued.any(), "history holds no number. Select the cells that hold the data.")
    if undated.any():
        place = layout.at(int(undated.argmax()))
        raise FormulaError(f"dates is blank{place}, where history has a value. Enter its date, or leave out a total.")
    used = (times >= times[valued].min()) & (times <= times[valued].max())
    return _Rows(table, layout, times, used, len(days))


def _serials(dates: Grid, history: Grid) -> Grid:
    """Return dates with their texts as serial numbers, and with a heading in the empty corner of a headed table."""
    if not isinstance(dates.source, list):
        return dates
    cells = dates.source
    if str in set(map(type, cells)):
        days = spellings.read_all((cell for cell in cells if type(cell) is str), "dates")
        cells = [days.get(cell, cell) if type(cell) is str else cell for cell in cells]
        first = int(is_heading(history.source[0]))  # A heading such as "YTD month" marks no total.
        for index, cell in enumerate(cells[first:], first):
            if type(cell) is str and mentions_total(cell):
                raise FormulaError(f"dates marks a total{dates.at(index)}. Leave it out of the ranges.")
    if is_blank(cells[0]) and is_heading(history.source[0]):
        cells = ["Date", *cells[1:]]
    return Grid(cells, dates.rows, dates.columns)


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


def _drivers(cells: Any, rows: _Rows, found: Periods, horizon: int) -> Drivers:
    """Return a row of drivers for each past period, and for each future one that is given."""
    if found.incomplete and not found.ledger:
        raise FormulaError(
            f"dates ends at {format_date(rows.times[rows.used].max())}, before its {found.calendar.unit} is over, so "
            "drivers may cover only part of it too. Clear its amount and give its drivers in full, or leave it out."
        )
    grid = as_grid(cells)
    across = grid.is_row or (grid.is_block and rows.layout.across and grid.columns >= grid.rows)
    (table,), layout = read_lists([("drivers", _DRIVERS, grid.transposed() if across and grid.is_block else grid)])
    layout, count = layout._replace(across=across), found.count
    # Drivers that were selected with the dates stand beside them, though their last cells may be blank.
    with_dates = (grid.columns if across else grid.rows) == rows.selected and count >= len(found.of_row)
    beside = layout.length == rows.layout.length or (layout.length < rows.layout.length and with_dates)
    if beside and rows.selected and not found.ledger:
        of_row = _beside_dates(rows, found, horizon)[: layout.length]
    else:
        of_row = _oldest_first(layout.length, rows, found, horizon)

    used = np.flatnonzero(of_row >= 0)
    values = np.full((max(count, of_row.max() + 1), len(table.names)), np.nan)
    for name, column, given in zip(table.names, values.T, table.values.T, strict=True):
        filled = used[~np.isnan(given[used])]
        column[of_row[filled]] = given[filled]
        if (differs := column[of_row[filled]] != given[filled]).any():
            period = found.format_period(int(of_row[filled][differs.argmax()]))
            raise FormulaError(f"{name} has different values for {period}. Give drivers one row for each period.")

    ahead = int(np.append(np.isnan(values[count:]).any(axis=1), True).argmax())
    if len(values) > count and ahead < horizon:
        raise FormulaError(
            f"drivers has values for {ahead} of the {horizon} periods ahead. "
            "Fill in the others, or give the past rows alone to have the drivers forecast too."
        )
    values = values[: count + ahead]
    needed = np.flatnonzero(~np.isnan(units.actual(found.totals(rows.table.values[rows.used]))))
    for name, column in zip(table.names, values.T, strict=True):
        if (blank := np.isnan(column[needed])).any():
            row = np.flatnonzero(of_row == needed[blank.argmax()])
            place = layout.at(int(row[0])) if len(row) else f" for {found.format_period(int(needed[blank.argmax()]))}"
            raise FormulaError(f"{name} has no value{place}. Enter one: a missing value is never taken as 0.")
        # Where the history has a gap too, the last value is carried on. Interpolating would look ahead.
        known = ~np.isnan(column)
        column[:] = column[np.maximum.accumulate(np.where(known, np.arange(len(column)), known.argmax()))]
    return Drivers(table.names, values)


def _beside_dates(rows: _Rows, found: Periods, horizon: int) -> Ints:
    """Return the period of each row of dates: -1 before the history, and from its count on in the future."""
    future = rows.times > rows.times[rows.used].max()
    later = np.unique(rows.times[future])
    needed, ahead = later[:horizon], found.ahead(horizon + 5)
    if (skips := needed - ahead[: len(needed)] > 0.9 * np.diff(ahead).min()).any():
        period = found.format_period(found.count + int(skips.argmax()))
        raise FormulaError(f"drivers has no row for {period}. Give each period ahead a row.")
    placed = np.where(future, found.count + np.searchsorted(later, rows.times), -1)
    placed[rows.used] = found.of_row
    of_row = np.full(rows.layout.length, -1)
    of_row[rows.layout.positions] = placed
    return of_row


def _oldest_first(length: int, rows: _Rows, found: Periods, horizon: int) -> Ints:
    """Return the period of each row of drivers that have no dates beside them."""
    count, earlier = found.count, 0 if found.ledger else len(rows.earlier)
    past, dated = length - earlier, np.unique(found.of_row[~found.left_out])
    # Where dates skip or repeat, only an exact length tells which periods the rows stand for.
    one_to_one = len(found.of_row) == len(dated) == count and len(rows.times) == rows.layout.length
    if past == count + horizon or (past >= count if one_to_one else past == count != len(dated) + horizon):
        return np.arange(length) - earlier
    if past == len(dated) + horizon != count and not found.ledger:
        return np.concatenate([np.full(earlier, -1), dated, count + np.arange(horizon)])
    each = f"period from {found.format_period(-earlier)}" if rows.selected else "row of history"
    more = f", and {horizon} more for the periods ahead" if horizon else ""
    raise FormulaError(f"drivers has {length} rows but needs {count + earlier}, one for each {each}{more}.")
