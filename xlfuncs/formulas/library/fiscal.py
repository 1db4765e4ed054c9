"""The formulas that total a forecast by fiscal quarter and year, and that lay out a history for it."""

from typing import Annotated, Any, Literal

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting import fiscal, models
from xlfuncs.engine.forecasting.calendar.calendars import format_date
from xlfuncs.engine.forecasting.calendar.timeline import Timeline
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.forecasting.units import actual
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.histories import read_history
from xlfuncs.formulas.arguments.kinds import Cells, Integer, Level, Number
from xlfuncs.formulas.arguments.unit_labels import read_unit_block
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.forecasting import GROUP as GROUP
from xlfuncs.formulas.library.forecasting import Draws, Model, Season
from xlfuncs.formulas.results import TOO_LARGE, ResultTable, Spill, with_gaps

Month = Annotated[int, Integer(1, 12)]
Count = Annotated[int, Integer(1, 40)]
By = Literal["year", "quarter"]

_HEADINGS = ["Ends", "Periods so far", "Periods left", "So far", "Last year so far", "Growth"]
_FORECASTS = ["Forecast", "Low", "High", "Chance under"]
_DAYS_IN_MONTH = 365.25 / 12


@formula
def forecast_totals(
    history: Cells,
    dates: Cells,
    year_end: Month = 12,
    by: By = "year",
    count: Count = 1,
    level: Level = 0.9,
    target: Number | None = None,
    season: Season = None,
    model: Model = "auto",
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> ResultTable:
    """Totals by fiscal year or quarter: the actuals so far, last year's, and the forecast of the whole.

    The first row is the year or quarter that holds the next period. A period belongs where most of its days fall, so
    weeks and 4-4-5 books need no setting, and Ends is the end of the calendar month. Forecast is the median of the
    actuals plus each possible future. Growth is like for like: a unit counts only in periods in which it traded in
    both years. A figure that needs a missing actual is blank.

    Args:
        history: One series. A block of units means their total.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        by: "year" (default) or "quarter".
        count: How many years or quarters. 1 by default.
        level: The chance that the interval holds. 90% by default.
        target: A budget or a covenant. Each row gives the chance that its total ends under it.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say.
        model: As in FORECAST_TABLE. "auto" by default.
        drivers: As in FORECAST_TABLE.
        floor: The least that a period can be, such as 0 for sales, or "none".
        holidays: A country such as "US" or "DE-BY", or a range of dates.

    Examples:
        =FORECAST_TOTALS({3.6; 4.1; 3.9; 4.4}, {202601; 202602; 202603; 202604}, 6, "quarter", 1, 90%, 12)
        Ends | Periods so far | Periods left | So far | Last year so far | Growth | Forecast | Low | High | Chance under
        2026-06-30 | 1 | 2 | 4.4 | "" | "" | 12.9 | 11.0 | 15.4 | 0.21

    Keywords:
        full-year forecast, year-end landing, latest estimate, year to date, YTD, year to go
    """
    past, periods, totals = _totals(history, dates, year_end, by, count, DRAWS, season, model, drivers, floor, holidays)
    rows = []
    for period, draws in zip(periods, totals, strict=True):
        actuals = [fiscal.actual_total(past.units, each) for each in (period.past, period.same_last_year)]
        figures = with_gaps(np.array([*actuals, fiscal.like_for_like_growth(past.units, period)]))
        if np.isnan(actuals[0]):
            figures += [""] * len(_FORECASTS)
        else:
            chance = "" if target is None else float((draws < target).mean())
            figures += [*np.quantile(draws, [0.5, (1 - level) / 2, (1 + level) / 2]), chance]
        rows.append([period.month_end, len(period.past), len(period.ahead), *figures])
    return ResultTable.of_rows([*_HEADINGS, *_FORECASTS], rows)._replace(dates=True)


@formula
def forecast_total_paths(
    history: Cells,
    dates: Cells,
    year_end: Month = 12,
    by: By = "year",
    count: Count = 1,
    draws: Draws = 1000,
    season: Season = None,
    model: Model = "auto",
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> Spill:
    """Possible totals, all equally likely: a future in each row, and a column for each fiscal year or quarter.

    The columns are the rows of FORECAST_TOTALS, so the first includes its actuals so far. PROB_ANY_BELOW of them is
    the chance of breaking a covenant in any quarter. A row is the same future as in FORECAST_PATHS with dates and as
    many draws.

    Args:
        history: One series. A block of units means their total.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        by: "year" (default) or "quarter".
        count: How many years or quarters. 1 by default.
        draws: How many futures. 1,000 by default.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say.
        model: As in FORECAST_TABLE. "auto" by default.
        drivers: As in FORECAST_TABLE.
        floor: The least that a period can be, such as 0 for sales, or "none".
        holidays: A country such as "US" or "DE-BY", or a range of dates.

    Examples:
        =FORECAST_TOTAL_PATHS({3.6; 4.1; 3.9; 4.4}, {202601; 202602; 202603; 202604}, 12, "quarter", 2, 4)
        12.3 | 10.6
        13.1 | 13.8
        12.6 | 11.3
        12.8 | 12.9

    Keywords:
        full-year simulation, annual scenarios
    """
    _, periods, totals = _totals(history, dates, year_end, by, count, draws, season, model, drivers, floor, holidays)
    message = "history lacks an actual in the {} to {}, so its total is unknown. Enter every period since it began."
    refuse(np.isnan(totals).any(), message, by, format_date(periods[0].month_end))
    return Spill(totals.T)


@formula
def forecast_periods(history: Cells, dates: Cells) -> ResultTable:
    """A dated history as the forecasts read it: a row for each period, oldest first, with its total.

    Length names a period, such as "month" or "week". Months is how many it has, or 0 where periods are weeks or
    days. Actual is blank at a gap.

    Args:
        history: One series. A block of units means their total.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.

    Examples:
        =FORECAST_PERIODS({40; 50; 60}, {202601; 202602; 202603})
        Period | Length | Months | Days | Actual
        2026-01-01 | month | 1 | 31 | 40
        2026-02-01 | month | 1 | 28 | 50
        2026-03-01 | month | 1 | 31 | 60

    Keywords:
        group by month, resample, monthly totals
    """
    past, periods, _ = read_history(history, dates, None)
    first, last = _timeline(past).span(np.arange(len(past)))
    days, unit = last - first + 1, periods.calendar.unit
    months = 0 if unit.endswith(("day", "week", "weeks")) else round(days.mean() / _DAYS_IN_MONTH)
    columns = [periods.labels()[-len(past) :], [unit] * len(past), [months] * len(past), days]
    return ResultTable(
        ["Period", "Length", "Months", "Days", "Actual"], [*columns, with_gaps(actual(past.units))], True
    )


@formula
def unit_block(history: Cells, dates: Cells, units: Cells) -> Spill:
    """Lay out a list with a column of unit names as a block, so that a bought unit is not forecast as growth.

    Give it to any forecasting formula as history, with the same dates. It has a row for each of theirs, and a column
    for each group of units that opened and closed together. A unit that opens just as another closes carries on
    that one's business. A unit with no row in a period sold nothing in it.

    Args:
        history: One column of amounts.
        dates: The date of each row, in any order.
        units: The name of each row's unit.

    Examples:
        =UNIT_BLOCK({40; 41; 42; 9}, {202601; 202602; 202603; 202603}, {"Old"; "Old"; "Old"; "New"})
        40 | ""
        41 | ""
        42 | 0
        0 | 9

    Keywords:
        acquisition, like for like, organic growth, subsidiaries
    """
    block, layout = read_unit_block(history, dates, units)
    heading = [f"Group {number + 1}" for number in range(block.shape[1])] if layout.headed else []
    return Spill(
        np.nan_to_num(block), dict.fromkeys(np.flatnonzero(np.isnan(block)).tolist(), ""), heading, layout.across
    )


def _totals(
    history: Any,
    dates: Any,
    year_end: int,
    by: str,
    count: int,
    draws: int,
    season: int | None,
    model: str,
    drivers: Any,
    floor: Any,
    holidays: Any,
) -> tuple[models.History, list[fiscal.FiscalPeriod], Array]:
    """Return the history, the coming fiscal periods, and their possible totals. Axes: fiscal period, draw."""
    past = read_history(history, dates, season, floor=floor, holidays=holidays).history
    periods = fiscal.coming(_timeline(past), len(past), year_end, by, count)
    horizon = sum(len(period.ahead) for period in periods)
    if drivers is not None:  # How many future rows they need is known only now.
        past = read_history(history, dates, season, drivers, horizon, floor=floor, holidays=holidays).history
    models.refuse_unsaid_floor(past, model, horizon)
    totals = fiscal.total_paths(past.units, models.paths(past, model, horizon, draws), periods)
    refuse(np.isinf(totals).any(), TOO_LARGE)
    return past, periods, totals


def _timeline(past: models.History) -> Timeline:
    if past.timeline is None:
        raise FormulaError("dates holds years or period numbers, which name no days. Enter full dates.")
    return past.timeline
