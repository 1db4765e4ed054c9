"""The formulas that forecast a history, and say what it holds."""

from typing import Annotated, Any, Literal, get_args

import numpy as np

from xlfuncs.engine.checks import first_few, refuse
from xlfuncs.engine.distributions import Distribution, compress
from xlfuncs.engine.forecasting import models, units
from xlfuncs.engine.forecasting.auto import forecaster
from xlfuncs.engine.forecasting.calendar import regressors
from xlfuncs.formulas.arguments.histories import read_history
from xlfuncs.formulas.arguments.kinds import Cells, Integer, Level
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import TOO_LARGE, ResultTable, Spill, with_gaps

GROUP = "Forecasting"

Ahead = Annotated[int, Integer(1, models.MOST_AHEAD)]
Draws = Annotated[int, Integer(1, models.MOST_DRAWS)]
Season = Annotated[int | None, Integer(1, 1_000)]
Model = Literal["auto", "naive", "seasonal naive", "ses", "holt", "holt-winters", "theta", "arima", "var"]

_MOST_LISTED = 12


@formula
def forecast_table(
    history: Cells,
    horizon: Ahead,
    level: Level = 0.9,
    dates: Cells = None,
    season: Season = None,
    model: Model = "auto",
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> ResultTable:
    """The forecast for each period ahead, with its interval.

    Forecast is the median, so months need not add up to a year's: use FORECAST_DIST for a total. A history that is
    heading through zero needs a floor. Without dates, the periods ahead are numbered from 1.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        horizon: How many periods ahead.
        level: The chance that the interval holds. 90% by default.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say, or it is detected.
        model: "auto" (default), "naive", "seasonal naive", "ses", "holt", "holt-winters", "theta", "arima" or "var".
        drivers: A column for each driver, and a row for each past and future period, oldest first or beside
            the dates. With past rows alone, the drivers are forecast too, by "var".
        floor: The least that a period can be, such as 0 for sales, or "none" for cash. By default a history that
            was never negative stays so.
        holidays: A country, such as "US" or "DE-BY", or a range of dates. It needs dates, and model "auto".

    Examples:
        =FORECAST_TABLE({1.9; 2.4; 2.6; 3; 3.2; 3.3; 3.8; 4}, 2, 80%)
        Period | Forecast | Low | High
        1 | 4.2 | 3.8 | 4.6
        2 | 4.4 | 3.7 | 5.1

        =FORECAST_TABLE({5.5; 4.5; 3.5; 2.5; 1.5; 0.5}, 2,,,,,, "none")
        Period | Forecast | Low | High
        1 | -0.5 | -0.5 | -0.5
        2 | -1.5 | -1.5 | -1.5

    Keywords:
        sales forecast, revenue forecast, demand forecast, projection, predict, time series, prediction interval,
        confidence interval, fan chart, exponential smoothing, Holt-Winters, ARIMA, FORECAST.ETS
    """
    past, periods, _ = read_history(history, dates, season, drivers, horizon, floor, holidays)
    models.refuse_unsaid_floor(past, model, horizon)
    columns = [periods.ahead(horizon), *models.band(past, model, horizon, level)]
    return ResultTable(["Period", "Forecast", "Low", "High"], columns, periods.calendar.dated)


@formula
def forecast_dist(
    history: Cells,
    first: Ahead,
    last: Ahead,
    dates: Cells = None,
    season: Season = None,
    model: Model = "auto",
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> Distribution:
    """The distribution of a total over periods ahead, such as the next quarter.

    It adds up each possible future, so a bad month that makes the next one worse widens the total. For one period,
    its interval is that of FORECAST_TABLE.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        first: The first period ahead that counts. The next period is 1.
        last: The last period ahead that counts. With months, 1 and 3 are the next quarter, and 3 and 3 its last month.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say, or it is detected.
        model: "auto" (default), "naive", "seasonal naive", "ses", "holt", "holt-winters", "theta", "arima" or "var".
        drivers: A column for each driver, and a row for each past and future period, oldest first or beside
            the dates. With past rows alone, the drivers are forecast too, by "var".
        floor: The least that a period can be, such as 0 for sales, or "none" for cash. By default a history that
            was never negative stays so.
        holidays: A country, such as "US" or "DE-BY", or a range of dates. It needs dates, and model "auto".

    Examples:
        =FORECAST_DIST({10; 20; 30; 60; 10; 20; 30; 60}, 3, 4,, 4, "seasonal naive")
        Empirical(1: 90)

        =FORECAST_DIST({1.9; 2.4; 2.6; 3; 3.2; 3.3; 3.8; 4}, 1, 3)
        Empirical(...

    Keywords:
        next quarter, chance of hitting a target, quota
    """
    refuse(first > last, "first ({}) is after last ({}). Are they swapped?", first, last)
    past = read_history(history, dates, season, drivers, last, floor, holidays).history
    models.refuse_unsaid_floor(past, model, last)
    totals = models.paths(past, model, last)[first - 1 :].sum(axis=0)
    refuse(not np.isfinite(totals).all(), TOO_LARGE)
    return compress(totals)


@formula
def forecast_paths(
    history: Cells,
    horizon: Ahead,
    draws: Draws = 1000,
    dates: Cells = None,
    season: Season = None,
    model: Model = "auto",
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> Spill:
    """Possible futures, all equally likely: one in each row, with a column for each period ahead.

    Give dates to all the calls that you combine, or to none. With as many draws, a row is then the same future for
    every history of one calendar, so paths can be added and subtracted.

    The first column is the period after the history's last. Dated histories may end apart: pair the columns of the
    same period. Without dates, end them in the same period.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        horizon: How many periods ahead.
        draws: How many futures. 1,000 by default.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say, or it is detected.
        model: "auto" (default), "naive", "seasonal naive", "ses", "holt", "holt-winters", "theta", "arima" or "var".
        drivers: A column for each driver, and a row for each past and future period, oldest first or beside
            the dates. With past rows alone, the drivers are forecast too, by "var".
        floor: The least that a period can be, such as 0 for sales, or "none" for cash. By default a history that
            was never negative stays so.
        holidays: A country, such as "US" or "DE-BY", or a range of dates. It needs dates, and model "auto".

    Examples:
        =FORECAST_PATHS({1.9; 2.4; 2.6; 3; 3.2; 3.3; 3.8; 4}, 3, 4,,, "naive")
        3.9 | 3.7 | 3.2
        4.1 | 4.3 | 4.8
        4.3 | 4.7 | 4.6
        3.7 | 3.3 | 3.4

    Keywords:
        Monte Carlo, simulation, scenarios, sample paths
    """
    past = read_history(history, dates, season, drivers, horizon, floor, holidays).history
    models.refuse_unsaid_floor(past, model, horizon)
    return Spill(models.paths(past, model, horizon, draws).T)


@formula
def forecast_info(
    history: Cells, dates: Cells = None, season: Season = None, holidays: Cells = None, effects: bool = False
) -> ResultTable:
    """What was found in a history: its calendar, season, trend, gaps, outliers and calendar effects.

    Trend is the change per period. Season strength runs from 0 to 1. Left out names a first or last month that
    the dates show to be incomplete. Each effect is the most that one of its kind has added to a period, or taken from
    one, in the history's units. The rows are always the same, so a cell can look one up.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say, or it is detected.
        holidays: A country, such as "US" or "DE-BY", or a range of dates. It needs dates.
        effects: TRUE adds seven rows, for the calendar's effects and their sizes. Giving holidays adds them too.

    Examples:
        =FORECAST_INFO({10; 20; 30; 50; 60; 70}, {2020; 2021; 2022; 2024; 2025; 2026}, , , TRUE)
        Finding | Value
        Calendar | year
        Periods | 7
        Season | 1
        Season strength | 0
        Trend | 10.0
        Gaps | 1
        Gaps at | "2023"
        Outliers | 0
        Outliers at | none
        Steps | 0
        Steps at | none
        Intermittent | No
        Units | 1
        Late units | 0
        Left out | none
        Calendar effects | none
        Period length effect | 0
        Weekdays effect | 0
        Easter effect | 0
        Christmas effect | 0
        Day of month effect | 0
        Holidays effect | 0

    Keywords:
        seasonality, outliers, anomalies, growth rate, diagnostics
    """
    reading = read_history(history, dates, season, holidays=holidays)
    past, periods, _ = reading
    fitted: Any = models.fit(past, "auto")
    findings: forecaster.Findings = fitted.findings
    labels, present = reading.labels, ~np.isnan(past.units)
    rows: list[tuple[str, Any]] = [
        ("Calendar", "month, totalled from irregular dates" if periods.ledger else periods.calendar.unit),
        ("Periods", len(past)),
        ("Season", past.season),
        ("Season strength", findings.season_strength),
        ("Trend", findings.trend),
    ]
    gaps = np.flatnonzero(np.isnan(past.series)).tolist()
    for name, places in ("Gaps", gaps), ("Outliers", findings.outliers), ("Steps", findings.steps):
        listed = _listed([periods.calendar.format_label(labels[place]) for place in places])
        rows += [(name, len(places)), (f"{name} at", listed)]
    rows += [
        ("Intermittent", "Yes" if findings.intermittent else "No"),
        ("Units", int(present.any(axis=0).sum())),
        ("Late units", int((present.any(axis=0) & ~present[0]).sum())),
        ("Left out", ", ".join(f"{month} (incomplete)" for month in periods.incomplete) or "none"),
    ]
    if not effects and holidays is None:  # Stored workbooks have no room for more rows.
        return ResultTable.of_rows(["Finding", "Value"], rows)
    named = list(dict.fromkeys(each.effect.name for each in findings.calendar))
    rows.append(("Calendar effects", _listed(named)))
    for kind in get_args(regressors.Kind):
        rows.append((f"{kind} effect", next((each.size for each in findings.calendar if each.effect.kind == kind), 0)))
    return ResultTable.of_rows(["Finding", "Value"], rows)


def _listed(names: list[str]) -> str:
    """Return the first few names, and how many more there are."""
    return first_few(names, _MOST_LISTED) or "none"


@formula
def decompose(
    history: Cells,
    dates: Cells = None,
    season: Season = None,
    method: Literal["additive", "multiplicative"] = "additive",
) -> ResultTable:
    """Split a history into its trend, its season and what is left, for every period, oldest first.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say, or it is detected.
        method: "additive" (default), where the parts add up to the history, or "multiplicative", where they multiply.

    Examples:
        =DECOMPOSE({12; 9; 14; 11; 16; 13},, 2)
        Trend | Seasonal | Residual
        10.0 | 2.0 | 0.0
        11.0 | -2.0 | 0.0
        12.0 | 2.0 | 0.0
        13.0 | -2.0 | 0.0
        14.0 | 2.0 | 0.0
        15.0 | -2.0 | 0.0

    Keywords:
        seasonality, seasonal adjustment, deseasonalize, seasonal index, underlying trend
    """
    from xlfuncs.engine.forecasting import decomposition

    past, _, skipped = read_history(history, dates, season)
    multiplies = method == "multiplicative"
    trend, seasonal, residual = decomposition.decompose(past.series, past.season, multiplies)
    # The season is read from like-for-like totals. A late unit's arrival then goes back into the trend.
    actual = units.actual(past.units)
    if multiplies:
        trend = trend * np.nan_to_num(actual / past.series, nan=1)
    else:
        trend = trend + np.nan_to_num(actual - past.series)
    # Leading blanks keep their rows, so that the result stands beside the history.
    columns = [[""] * skipped + with_gaps(part) for part in (trend, seasonal, residual)]
    return ResultTable(["Trend", "Seasonal", "Residual"], columns)
