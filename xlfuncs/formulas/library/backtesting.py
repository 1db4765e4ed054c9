"""The formulas that judge a forecasting model by how it would have done on a history's last periods."""

from typing import Annotated

from xlfuncs.engine import accuracy
from xlfuncs.engine.forecasting import backtests
from xlfuncs.formulas.arguments.histories import read_history
from xlfuncs.formulas.arguments.kinds import Cells, Integer, Level
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.accuracy import GROUP as GROUP
from xlfuncs.formulas.library.accuracy import scores
from xlfuncs.formulas.library.forecasting import Model, Season
from xlfuncs.formulas.results import ResultTable, with_gaps

Holdout = Annotated[int, Integer(1, backtests.MOST_HELD_OUT)]


@formula
def forecast_backtest(
    history: Cells,
    holdout: Holdout,
    level: Level = 0.9,
    dates: Cells = None,
    season: Season = None,
    model: Model = "auto",
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> ResultTable:
    """How the forecast would have done: each of the last periods, forecast one step ahead from those before it.

    The model is fitted afresh for each period, and sees nothing of that period or of later ones. Drivers that have
    future rows count as plans, known in advance. Residual is actual less forecast. Without dates, Period counts from
    the start of the history.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        holdout: How many of the last periods to forecast.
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
        =FORECAST_BACKTEST({1.9; 2.4; 2.6; 3; 3.2; 3.3; 3.5; 4.6}, 2, 80%,,, "naive")
        Period | Actual | Forecast | Low | High | Residual
        7 | 3.5 | 3.3 | 2.8 | 3.8 | 0.2
        8 | 4.6 | 3.5 | 3.1 | 3.9 | 1.1

    Keywords:
        back-test, holdout, out of sample, cross-validation, forecast accuracy
    """
    reading = read_history(history, dates, season, drivers, 0, floor, holidays)
    actual = backtests.held_out(reading.history, holdout)
    band = backtests.replay(reading.history, model, holdout, level)
    labels = reading.labels[-holdout:]
    columns = [labels, with_gaps(actual), *band, with_gaps(actual - band.forecast)]
    return ResultTable(
        ["Period", "Actual", "Forecast", "Low", "High", "Residual"], columns, reading.periods.calendar.dated
    )


@formula
def forecast_compare(
    history: Cells,
    holdout: Holdout,
    level: Level = 0.9,
    dates: Cells = None,
    season: Season = None,
    drivers: Cells = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> ResultTable:
    """Each model that applies, scored on the last periods, with the least MAE first.

    For a holdout of up to 12, each model is fitted afresh before every period, exactly as in FORECAST_BACKTEST. A
    longer holdout is forecast in at most 12 stretches, with a fresh fit before each: 24 months go two at a time.
    Trend, Season and Drivers say what a model takes into account. Coverage is the share of actuals inside its
    intervals.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        holdout: How many of the last periods to score on.
        level: The chance that the interval holds. 90% by default.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        season: The periods in a cycle, such as 12, or 1 for none. By default the dates say, or it is detected.
        drivers: A column for each driver, and a row for each past and future period, oldest first or beside
            the dates. With past rows alone, the drivers are forecast too, by "var".
        floor: The least that a period can be, such as 0 for sales, or "none" for cash. By default a history that
            was never negative stays so.
        holidays: A country, such as "US" or "DE-BY", or a range of dates. Only "auto" uses them.

    Examples:
        =FORECAST_COMPARE({2; 2.4; 2.5; 3.1; 3.3; 3.9}, 1)
        Model | Trend | Season | Drivers | MAE | MAPE | Coverage
        holt | Yes | No | No | 0.3 | 8% | 100%
        auto | Yes | No | No | 0.5 | 12% | 100%
        theta | Yes | No | No | 0.5 | 13% | 100%
        naive | No | No | No | 0.6 | 15% | 100%
        ses | No | No | No | 0.7 | 19% | 100%

    Keywords:
        model selection, best model, benchmark
    """
    actual, entries = backtests.compare(
        read_history(history, dates, season, drivers, 0, floor, holidays).history, holdout, level
    )
    rows = [
        [
            model,
            *("Yes" if captured else "No" for captured in captures),
            *scores(actual, band.forecast, ["MAE", "MAPE"]),
            accuracy.coverage(actual, band.low, band.high),
        ]
        for model, *captures, band in entries
    ]
    return ResultTable.of_rows(["Model", "Trend", "Season", "Drivers", "MAE", "MAPE", "Coverage"], rows)
