"""A forecast's drivers, lined up with the periods of its history and those ahead."""

from typing import Any

import numpy as np

from xlfuncs.engine.forecasting import units
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date
from xlfuncs.engine.forecasting.calendar.periods import Periods
from xlfuncs.engine.forecasting.paths import Drivers
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.cells import as_grid
from xlfuncs.formulas.arguments.history_rows import HistoryRows
from xlfuncs.formulas.arguments.lists import Listed, read_lists

_DRIVERS = Listed(missing="keep", block=True)


def read_drivers(cells: Any, rows: HistoryRows, found: Periods, horizon: int) -> Drivers:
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


def _beside_dates(rows: HistoryRows, found: Periods, horizon: int) -> Ints:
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


def _oldest_first(length: int, rows: HistoryRows, found: Periods, horizon: int) -> Ints:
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
