"""A forecast's floor and its holidays, from cells."""

import math
from typing import Any

import numpy as np

from xlfuncs.cells.dates import LAST_DAY
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting.calendar.holidays import known_country
from xlfuncs.engine.forecasting.calendar.timeline import Holidays
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import dates
from xlfuncs.formulas.arguments.cells import Grid, as_grid, described, is_blank, passed_on
from xlfuncs.formulas.arguments.lists import Listed, read_list
from xlfuncs.formulas.arguments.numbers import number

_DAYS = Listed(wanted="a date")


def read_floor(cell: Any, totals: Array) -> float | None:
    """Return the least that a period can be: -inf for "none", and None for a blank. `totals` is the history."""
    if isinstance(cell, Grid):
        raise FormulaError(f'floor has {len(cell)} cells but must be one number, or "none".')
    if isinstance(cell, FormulaError):
        raise passed_on(cell)
    if isinstance(cell, str) and cell.strip().lower() == "none":
        return -math.inf
    if is_blank(cell):
        return None
    floor = None if isinstance(cell, bool) else number(cell)
    if floor is None or not math.isfinite(floor):
        raise FormulaError(f'floor is {described(cell)} but must be a number, such as 0, or "none".')
    message = 'floor is {}, and history has never been above it. Give the least that a period can be, or "none".'
    refuse((totals < floor).any() and not (totals > floor).any(), message, floor)
    return floor


def read_holidays(cells: Any) -> Holidays:
    """Return a country's code, or the days that a range lists, in any order and any shape."""
    if cells is None:
        return None
    grid = as_grid(cells)
    filled = [cell for cell in grid.cells if not is_blank(cell)]
    if not filled:
        return None
    days = dates.read_all((cell for cell in filled if type(cell) is str), "holidays")
    if len(filled) == 1 and type(filled[0]) is str and not days:
        return known_country(filled[0].strip().upper())
    serials = [days.get(cell, cell) if type(cell) is str else cell for cell in grid.cells]
    listed = read_list(Grid(serials, len(serials), 1), "holidays", _DAYS)
    message = 'holidays has {}, which is no date. Give dates, or a country such as "US".'
    refuse((listed < dates.FIRST_DAY) | (listed > LAST_DAY), message, listed)
    return tuple(np.unique(listed.astype(int)).tolist())
