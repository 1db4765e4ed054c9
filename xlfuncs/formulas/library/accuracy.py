"""The formulas that judge a forecast. Actual always comes first."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine import accuracy
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import numbers
from xlfuncs.formulas.arguments.kinds import AmountColumns, Amounts, Series
from xlfuncs.formulas.arguments.lists import Listed
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import ResultTable, RowForRow

GROUP = "Judging a forecast"

Outcomes = Annotated[Array, Listed(numbers.zero_or_one, reader=numbers.truth, wanted="1 or 0")]
Chances = Annotated[Array, Listed(numbers.fraction)]

MEASURES: dict[str, Callable[[Array, Array], float]] = {
    "MAE": accuracy.mae,
    "MAPE": accuracy.mape,
    "WAPE": accuracy.wape,
    "RMSE": accuracy.rmse,
    "Bias": accuracy.bias,
    "Worst miss": accuracy.worst_miss,
}


@formula
def mae(actual: Amounts, forecast: Amounts) -> float:
    """The average miss, in the data's own units.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =MAE({100; 200; 400}, {110; 180; 440})
        23.33

    Keywords:
        mean absolute error, mean absolute deviation, MAD, forecast error, forecast accuracy
    """
    return accuracy.mae(actual, forecast)


@formula
def mape(actual: Amounts, forecast: Amounts, zeros: Literal["refuse", "skip"] = "refuse") -> float:
    """The average miss as a fraction of the actual.

    It cannot score an actual of 0, and small actuals dominate it. WAPE has neither fault.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.
        zeros: "skip" leaves out rows whose actual is 0. By default they are refused.

    Examples:
        =MAPE({100; 100; 100; 100}, {110; 95; 107; 95})
        6.75%

        =MAPE({50; 0; 200}, {60; 10; 180}, "skip")
        15.0%

    Keywords:
        mean absolute percentage error, percent error, forecast error, forecast accuracy
    """
    if zeros == "skip":
        refuse(not actual.any(), "Every actual is 0, so skipping them leaves nothing. Use MAE.")
        actual, forecast = actual[actual != 0], forecast[actual != 0]
    return accuracy.mape(actual, forecast)


@formula
def wape(actual: Amounts, forecast: Amounts) -> float:
    """The total miss as a fraction of the total actual.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =WAPE({100; 200; 400}, {110; 180; 440})
        10.0%

    Keywords:
        weighted absolute percentage error, WMAPE, forecast error, forecast accuracy
    """
    return accuracy.wape(actual, forecast)


@formula
def smape(actual: Amounts, forecast: Amounts) -> float:
    """The average miss as a fraction of the mean of actual and forecast.

    It runs from 0 to 2, and 0 against 0 counts as no error.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =SMAPE({100; 200; 400}, {110; 180; 440})
        9.86%

    Keywords:
        symmetric mean absolute percentage error, forecast error, forecast accuracy
    """
    return accuracy.smape(actual, forecast)


@formula
def mse(actual: Amounts, forecast: Amounts) -> float:
    """The average squared miss, which weighs large misses most. RMSE gives it in the data's own units.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =MSE({100; 200; 400}, {110; 180; 440})
        700

    Keywords:
        mean squared error, forecast error, forecast accuracy
    """
    return accuracy.mse(actual, forecast)


@formula
def rmse(actual: Amounts, forecast: Amounts) -> float:
    """The root of the average squared miss, which weighs large misses most.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =RMSE({100; 200; 400}, {110; 180; 440})
        26.46

    Keywords:
        root mean squared error, RMSD, forecast error, forecast accuracy
    """
    return accuracy.rmse(actual, forecast)


@formula
def mase(actual: Amounts, forecast: Amounts, history: Series, season: int = 1) -> float:
    """The average miss, as a multiple of that from just repeating an earlier value. Under 1 is better than that.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.
        history: The values before those periods, oldest first.
        season: How many periods back the repeated value lies, such as 12 for months. 1 if left out.

    Examples:
        =MASE({20; 24}, {21; 21}, {8; 12; 14; 20})
        0.50

    Keywords:
        mean absolute scaled error, naive benchmark, forecast error, forecast accuracy
    """
    return accuracy.mase(actual, forecast, history, season)


@formula
def bias(actual: Amounts, forecast: Amounts) -> float:
    """The average of forecast - actual. Positive means that the forecast was too high.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =BIAS({100; 200; 400}, {110; 180; 440})
        10

    Keywords:
        mean error, over-forecast, under-forecast, optimism, sandbagging, forecast error
    """
    return accuracy.bias(actual, forecast)


@formula
def residuals(actual: Amounts, forecast: Amounts) -> RowForRow:
    """Actual - forecast, row for row.

    A row with a missing value shows as empty.

    Args:
        actual: What happened.
        forecast: What was forecast for the same periods.

    Examples:
        =RESIDUALS({100; 200; 400}, {110; 180; 440})
        -10
        20
        -40

    Keywords:
        forecast error, actual vs forecast, variance to forecast
    """
    return RowForRow(actual - forecast)


@formula
def interval_coverage(actual: Amounts, low: Amounts, high: Amounts) -> float:
    """The share of actuals that fell inside their intervals, ends included.

    Args:
        actual: What happened.
        low: The low end of each period's interval.
        high: The high end of each period's interval.

    Examples:
        =INTERVAL_COVERAGE({10; 20; 30; 45}, {8; 20; 31; 35}, {12; 25; 36; 50})
        75.0%

    Keywords:
        calibration, hit rate, prediction interval accuracy
    """
    return accuracy.coverage(actual, low, high)


@formula
def accuracy_table(actual: Amounts, forecasts: AmountColumns) -> ResultTable:
    """Several forecasts' misses, side by side.

    Each forecast is scored on the rows that it and the actual both have. Worst miss is the largest miss either way.

    Args:
        actual: What happened.
        forecasts: One column for each forecast, with headings if actual has one.

    Examples:
        =ACCURACY_TABLE({"Actual"; 100; 200}, {"Budget", "Model"; 110, 99; 170, 207})
        Forecast | Used | MAE | MAPE | WAPE | RMSE | Bias | Worst miss
        Budget | 2 | 20 | 12.5% | 13.33% | 22.36 | -10 | 30
        Model | 2 | 4 | 2.25% | 2.67% | 5 | 3 | 7

    Keywords:
        compare forecasts, scorecard, forecast value added, forecast error, forecast accuracy
    """
    rows = []
    for name, forecast in zip(forecasts.names, forecasts.values.T, strict=True):
        used = ~np.isnan(forecast)
        rows.append([name, int(used.sum()), *scores(actual[used], forecast[used], list(MEASURES))])
    return ResultTable.of_rows(["Forecast", "Used", *MEASURES], rows)


def scores(actual: Array, forecast: Array, measures: Sequence[str]) -> list[Value]:
    """Return the named measures for a table's row. One that cannot be taken spoils only its own cell."""
    cells: list[Value] = []
    for measure in measures:
        try:
            refuse(not len(actual), "No row has both an actual and a forecast. Check the ranges.")
            cells.append(MEASURES[measure](actual, forecast))
        except FormulaError as error:
            cells.append(FormulaError(error.message))
    return cells


@formula
def brier_score(outcomes: Outcomes, probabilities: Chances) -> float:
    """How good a record of probabilities is: 0 is perfect, and always saying 50% scores 0.25.

    Args:
        outcomes: What happened: 1 or TRUE where the event did, 0 or FALSE where it did not.
        probabilities: The chance that was given to each event.

    Examples:
        =BRIER_SCORE({1; 0; 1}, {0.9; 0.2; 0.6})
        0.070

    Keywords:
        calibration, probability accuracy, scoring rule
    """
    return accuracy.mse(outcomes, probabilities)


@formula
def log_loss(outcomes: Outcomes, probabilities: Chances) -> float:
    """A score for probabilities that punishes confident mistakes: 0 is perfect, and always saying 50% scores 0.693.

    Args:
        outcomes: What happened: 1 or TRUE where the event did, 0 or FALSE where it did not.
        probabilities: The chance that was given to each event.

    Examples:
        =LOG_LOSS({TRUE; FALSE}, {0.8; 0.5})
        0.4581

    Keywords:
        cross entropy, scoring rule, probability accuracy
    """
    return accuracy.log_loss(outcomes, probabilities)
