"""A history's amounts and dates, row by row as the user has them."""

from typing import Any, NamedTuple

import numpy as np

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import dates as date_texts
from xlfuncs.formulas.arguments.cells import Grid, as_grid, is_blank, is_heading
from xlfuncs.formulas.arguments.lists import Columns, Layout, Listed, is_total, read_lists

_UNITS = Listed(missing="keep", amounts=True, block=True)
_DATES = Listed(missing="keep", wanted="a date")


class HistoryRows(NamedTuple):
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


def undated_rows(history: Any) -> HistoryRows:
    """Read one row or column of amounts, oldest first."""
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
    return HistoryRows(table, layout, layout.positions.astype(float), slice(present[0], present[-1] + 1))


def _ends_in_total(values: Array) -> bool:
    """Tell whether the last value adds up all the others, however few. A forecast would take it for a leap.

    It may be chance among the zeros of intermittent demand, and it is plain growth in 10, 20, 30.
    """
    *parts, last = values
    is_straight = len(parts) == 2 and np.isclose(parts[1], 2 * parts[0], atol=0)
    return len(parts) > 1 and not is_straight and is_total(last, values[:-1], len(parts))


def dated_rows(history: Any, dates: Any) -> HistoryRows:
    """Read amounts beside their dates, with a column for each unit."""
    grid = as_grid(history)
    days = _serials(as_grid(dates), grid)
    (times, table), layout = read_lists([("dates", _DATES, days), ("history", _UNITS, grid)])
    if table.values.shape[1] > 1 and (same := (table.values == times[:, None]).all(axis=0)).any():
        raise FormulaError(f"history includes the dates, as {table.names[same.argmax()]}. Select the amounts alone.")
    valued, undated = ~np.isnan(table.values).all(axis=1), np.isnan(times)
    if valued.all() and not undated.any():
        return HistoryRows(table, layout, times, slice(None), len(days))
    refuse(not valued.any(), "history holds no number. Select the cells that hold the data.")
    if undated.any():
        place = layout.at(int(undated.argmax()))
        raise FormulaError(f"dates is blank{place}, where history has a value. Enter its date, or leave out a total.")
    used = (times >= times[valued].min()) & (times <= times[valued].max())
    return HistoryRows(table, layout, times, used, len(days))


def _serials(dates: Grid, history: Grid) -> Grid:
    """Return dates with their texts as serial numbers, and with a heading in the empty corner of a headed table."""
    if not isinstance(dates.source, list):
        return dates
    cells = dates.source
    if str in set(map(type, cells)):
        days = date_texts.read_all((cell for cell in cells if type(cell) is str), "dates")
        cells = [days.get(cell, cell) if type(cell) is str else cell for cell in cells]
        first = int(is_heading(history.source[0]))  # A heading such as "YTD month" marks no total.
        for index, cell in enumerate(cells[first:], first):
            if type(cell) is str and mentions_total(cell):
                raise FormulaError(f"dates marks a total{dates.at(index)}. Leave it out of the ranges.")
    if is_blank(cells[0]) and is_heading(history.source[0]):
        cells = ["Date", *cells[1:]]
    return Grid(cells, dates.rows, dates.columns)
