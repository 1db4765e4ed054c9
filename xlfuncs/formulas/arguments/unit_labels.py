"""A list of amounts with a column of unit names, laid out as the block of units that the forecasts take."""

from typing import Any

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting import trading
from xlfuncs.engine.forecasting.calendar import periods
from xlfuncs.formulas.arguments import labels
from xlfuncs.formulas.arguments.cells import as_grid, refuse_size
from xlfuncs.formulas.arguments.history_rows import dated_rows
from xlfuncs.formulas.arguments.lists import Layout


def read_unit_block(history: Any, dates: Any, units: Any) -> tuple[Array, Layout]:
    """Return a row for each of the user's rows, and a column for each group of units that opened and closed together.

    A row has its amount in its own column, 0 in the others that have opened, and NaN in the rest.
    """
    rows, names = dated_rows(history, dates), as_grid(units)
    refuse(rows.table.values.shape[1] > 1, "history is a block already. Select one column of amounts.")
    message = "units has {} cells but dates has {}. Select one row or column, of the same length."
    refuse(names.is_block or len(names) != rows.selected, message, len(names), rows.selected)
    amounts, places = rows.table.values[rows.used, 0], rows.layout.positions[rows.used]
    codes = labels.factorized(names.cells)[0][places + rows.layout.headed]
    distinct, unit = np.unique(codes, return_inverse=True)

    found = periods.of_dates(rows.times[rows.used])
    period = found.of_row.clip(0, found.count - 1)
    refuse_size(found.count * len(distinct), "The block of periods and units")
    totals = np.zeros((found.count, len(distinct)))
    np.add.at(totals, (period, unit), np.where(found.left_out, 0, np.nan_to_num(amounts)))
    blank = np.zeros(totals.shape, bool)
    blank[period[np.isnan(amounts)], unit[np.isnan(amounts)]] = True
    totals[blank & (totals == 0)] = np.nan
    group_of_unit, opens = trading.cohorts(totals)
    opens[opens == opens.min()] = 0  # Where no unit sold at first, those periods are still part of the history.

    refuse_size(rows.selected * len(opens), "The block of rows and units")
    group = group_of_unit[unit]
    laid_out = np.where(period[:, None] >= opens, 0.0, np.nan)
    opened = np.flatnonzero((period >= opens[group]) | (np.nan_to_num(amounts) != 0))
    laid_out[opened, group[opened]] = amounts[opened]
    block = np.full((rows.selected - rows.layout.headed, len(opens)), np.nan)
    block[places] = laid_out
    return block, rows.layout
