"""The formulas that learn what drives an outcome."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Annotated, Any

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine import accuracy, descent
from xlfuncs.engine import regression as least_squares
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import numbers
from xlfuncs.formulas.arguments.cells import Grid, as_grid, is_blank, is_heading
from xlfuncs.formulas.arguments.kinds import Cells, Level, Positive, Whole
from xlfuncs.formulas.arguments.lists import Columns, Listed, is_total, read_list, read_lists
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.accuracy import scores
from xlfuncs.formulas.results import ResultTable

GROUP = "Drivers"

Start = Annotated[Array, Whole(partial(read_list, kind=Listed(missing="refuse")))]

_OUTCOME = Listed(amounts=True)
_DRIVERS = Listed(amounts=True, block=True, reader=numbers.truth)
_MEASURES = ("MAE", "MAPE", "RMSE", "Bias")
_NO_INTERVAL = FormulaError("There are only as many rows as effects, so no range can be given. Add rows.", "#N/A")


@formula
def regression(y: Cells, x: Cells, intercept: bool = True, level: Level = 0.9) -> ResultTable:
    """What one more unit of each driver adds to an outcome, with a range for each effect.

    The fit is by least squares. The ranges are Student-t intervals, which allow for misses that come in runs if the
    rows show them, so keep periods in time order. A row with a missing value is left out. With only as many rows as
    effects, Low and High are #N/A. A driver that follows from the others is refused by name.

    Args:
        y: The outcome, such as revenue.
        x: One column for each driver, with headings if y has one. TRUE and FALSE count as 1 and 0.
        intercept: FALSE if the outcome is 0 when every driver is 0. TRUE by default.
        level: The chance that a range holds its effect. 90% by default.

    Examples:
        =REGRESSION({"Revenue"; 12; 19; 31; 38}, {"Advertising"; 1; 2; 3; 4})
        Driver | Effect | Low | High
        Advertising | 9 | 6.94 | 11.06
        Intercept | 2.5 | -3.15 | 8.15

    Keywords:
        linear regression, trendline, least squares, OLS, LINEST, coefficients, driver analysis, price sensitivity
    """
    outcome, drivers, _ = _observed(y, x)
    fit = least_squares.fit(outcome, *drivers, intercept)
    estimates = np.hstack([fit.effects(level), fit.intercept(level)] if intercept else [fit.effects(level)])
    names = drivers.names + ["Intercept"] * intercept
    return ResultTable(["Driver", "Effect", "Low", "High"], [names, *_columns(estimates, fit)])


@formula
def regression_predict(y: Cells, x: Cells, new_x: Cells, intercept: bool = True, level: Level = 0.9) -> ResultTable:
    """The outcome to expect from new values of the drivers, with a range.

    The range holds both the doubt about the effects and the scatter of one outcome. Where misses come in runs, it is
    for any of the 12 periods after the last row. A new row that cannot be read spoils only its own answer.

    Args:
        y: The past outcome, such as revenue. Put the oldest first.
        x: One column for each driver, with headings if y has one.
        new_x: One row for each case, with the columns of x. Headings, if it has them, may come in any order.
        intercept: FALSE if the outcome is 0 when every driver is 0. TRUE by default.
        level: The chance that a range holds its outcome. 90% by default.

    Examples:
        =REGRESSION_PREDICT({12; 19; 31; 38}, {1; 2; 3; 4}, {5; 6})
        Forecast | Low | High
        47.5 | 40.2 | 54.8
        56.5 | 47.6 | 65.4

    Keywords:
        driver-based forecast, what-if, prediction interval, TREND
    """
    outcome, drivers, across = _observed(y, x)
    fit = least_squares.fit(outcome, *drivers, intercept)
    rows, faults = _new_rows(as_grid(new_x), drivers.names, across)
    columns = _columns(fit.forecasts(rows, level), fit)
    for row, fault in faults.items():
        for column in columns:
            column[row] = fault
    return ResultTable(["Forecast", "Low", "High"], columns)


@formula
def regression_test(y: Cells, x: Cells, holdout: int, intercept: bool = True) -> ResultTable:
    """A regression's misses on the rows that it learned from, and on later rows that it never saw.

    The Test row is the one to believe. A row with a missing value is left out before the last rows are counted.

    Args:
        y: The outcome, oldest first.
        x: One column for each driver, with headings if y has one.
        holdout: How many of the last rows to keep back for the test.
        intercept: FALSE if the outcome is 0 when every driver is 0. TRUE by default.

    Examples:
        =REGRESSION_TEST({5; 18; 24; 18}, {20, 5; 30, 4; 40, 4; 30, 3}, 2, FALSE)
        Data | Rows | MAE | MAPE | RMSE | Bias
        Training | 2 | 0 | 0 | 0 | 0
        Test | 2 | 3.5 | 16.67% | 3.54 | 3.5

    Keywords:
        holdout, out of sample, overfitting, validation
    """
    outcome, (names, values), _ = _observed(y, x)
    kept, effects = len(outcome) - holdout, len(names) + intercept
    message = "holdout is {} of {} complete rows, and training needs {}. Hold out fewer, or add rows."
    refuse(kept < effects, message, holdout, len(outcome), effects)
    try:
        fit = least_squares.fit(outcome[:kept], names, values[:kept], intercept)
    except FormulaError as error:
        raise FormulaError(f"In the {kept} training rows: {error}") from None
    expected = _without_rounding(fit.expected(values), outcome)
    parts = {"Training": slice(kept), "Test": slice(kept, None)}
    rows = [
        [name, len(outcome[part]), *scores(outcome[part], expected[part], _MEASURES)] for name, part in parts.items()
    ]
    return ResultTable.of_rows(["Data", "Rows", *_MEASURES], rows)


@formula
def learning_steps(y: Cells, x: Cells, start: Start, step: Positive = 1.0, steps: int | None = None) -> ResultTable:
    """Watch a model learn: its parameters and its miss at each step from a first guess to the best fit.

    The model is each driver times its parameter, added up, with no intercept. The first step moves every parameter
    by `step`, against the sign of its share of the error. The sizes then adapt, under a limit that doubles at each
    step, and the table ends at the least-squares answer. It is the squared miss that falls, so MAE may rise on the way.

    Args:
        y: The outcome, such as revenue.
        x: One column for each driver, with headings if y has one.
        start: A first guess at each driver's parameter, in the order of x.
        step: The size of the first step. 1 by default.
        steps: The most steps to show. By default, all that it takes.

    Examples:
        =LEARNING_STEPS({"Revenue"; 5; 18}, {"Advertising", "Price"; 20, 5; 30, 4}, {2, -2})
        Step | Advertising | Price | MAE
        0 | 2 | -2 | 29.5
        1 | 1 | -3 | 0

    Keywords:
        gradient descent, machine learning, training
    """
    outcome, (names, values), _ = _observed(y, x)
    message = "start must have one number for each driver. It has {}, and x has {}."
    refuse(len(start) != len(names), message, len(start), len(names))
    path = islice(descent.learn(outcome, names, values, start, step), steps and steps + 1)
    rows = [
        [number, *parameters, accuracy.mae(outcome, _without_rounding(values @ parameters, outcome))]
        for number, parameters in enumerate(path)
    ]
    return ResultTable.of_rows(["Step", *names, "MAE"], rows)


def _observed(y: Any, x: Any) -> tuple[Array, Columns, bool]:
    """Return the complete rows of the outcome and its drivers, and whether they run across the page."""
    (outcome, drivers), layout = read_lists([("y", _OUTCOME, y), ("x", _DRIVERS, x)])
    # A totals row averages a driver such as a price, so the outcome's own total has to give it away.
    message = "y has the total of its other values{}. Leave it out of the range."
    refuse(is_total(outcome[-1], outcome[:-1], least=6), message, layout.at(len(outcome) - 1))
    return outcome, drivers, layout.across


def _without_rounding(expected: Array, outcome: Array) -> Array:
    """Make an exact fit miss by 0, and not by 4E-15."""
    return np.where(np.abs(expected - outcome) <= 1e-13 * np.abs(outcome), outcome, expected)


def _columns(estimates: Sequence[Array] | Array, fit: least_squares.Fit) -> list[list[Value]]:
    value, low, high = (column.tolist() for column in estimates)
    return [value, low, high] if fit.dof else [value, [_NO_INTERVAL] * len(low), [_NO_INTERVAL] * len(high)]


def _new_rows(grid: Grid, names: list[str], across: bool) -> tuple[Array, dict[int, Value]]:
    """Return the cases, with the axes case, driver, and what to show for each one that cannot be read."""
    drivers = len(names)
    # Cases may run across the page if the past rows do, or if a lone driver leaves no doubt.
    turn = not grid.headings and (grid.is_row if drivers == 1 else across and grid.rows == drivers)
    grid = grid.transposed() if turn else grid
    top = grid.between(0, 1).cells
    headed = not grid.headings and all(is_heading(cell) and numbers.truth(cell) is None for cell in top)
    order = _matched(grid.headings or top, names) if headed or grid.headings else list(range(drivers))
    message = "new_x must have one column for each driver, and a row for each case. It has {}, and x has {}."
    refuse(grid.columns != drivers, message, grid.columns, drivers)
    refuse(grid.used_rows() <= headed, "new_x holds no number. Select the new values of the drivers.")

    body = grid.between(headed, grid.used_rows())
    values = numbers.numbers(body, numbers.truth)[0].reshape(body.rows, drivers)[:, order]
    faults = {}
    for row in np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
        cells = {name: body.cells[row * drivers + column] for name, column in zip(names, order, strict=True)}
        faults[row] = _fault(cells, f" in {'column' if turn else 'row'} {row + headed + 1}")
    return values, faults


def _matched(headings: Sequence[Any], names: list[str]) -> list[int]:
    """Return the column of new_x that holds each driver."""
    given, wanted = ([str(name).strip().casefold() for name in each] for each in (headings, names))
    if given == wanted:
        return list(range(len(names)))
    message = "new_x has the headings {}, but the drivers in x are {}. Give both the same headings, each once."
    mismatched = sorted(given) != sorted(set(wanted)) or len(given) != len(wanted)
    refuse(mismatched, message, ", ".join(headings), ", ".join(names))
    return [given.index(name) for name in wanted]


def _fault(cells: dict[str, Any], at: str) -> Value:
    """Return the answer to a case that lacks a number. An empty row is spacing, and stays empty."""
    if all(map(is_blank, cells.values())):
        return ""
    for name, cell in sorted(cells.items(), key=lambda item: not isinstance(item[1], FormulaError)):
        if numbers.truth(cell) is None:
            return numbers.not_a_number("new_x", cell, f"{at} of {name}")
    return FormulaError(f"new_x lacks a value{at}. Enter one for each driver: a missing value is never taken as 0.")
