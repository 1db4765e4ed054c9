"""The formulas that mark a model for simulation. Outside a simulation they give the base case."""

import math
from typing import Annotated, Any

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Floats, refuse
from xlfuncs.engine.distributions import Distribution, copula
from xlfuncs.engine.distributions.base import plain
from xlfuncs.engine.distributions.nearest import nearest_outcome
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.cells import Grid, as_grid, passed_on
from xlfuncs.formulas.arguments.kinds import Cells, Integer, NumberOrNearest, Whole
from xlfuncs.formulas.arguments.numbers import not_a_number, number
from xlfuncs.formulas.arguments.options import read_options, read_values
from xlfuncs.formulas.arguments.sum_parts import Correlation
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import Spill

GROUP = "Simulating a model"

Label = Annotated[Any, Whole(lambda cells, name: None)]
"""Only a simulation reads it, so it never changes the size of a result."""
Base = Annotated[Floats, NumberOrNearest()]
Horizon = Annotated[int, Integer(1, 400)]
"""A year of days fits. A simulation keeps thousands of paths, so it allows fewer periods than a forecast does."""


@formula
def uncertain(distribution: Distribution, name: Label = None, base: Base | None = None) -> Floats:
    """An input that a simulation draws afresh in each trial. Otherwise it shows one value, so the model works.

    Each call is a draw of its own, even under the same name. To use one draw twice, refer to its cell.

    Args:
        distribution: What the input could be.
        name: What the results call it, and the key of its random numbers. Without it, the cell's label is used.
        base: The value to show outside a simulation. By default, the expected value. "nearest" shows the outcome
            nearest to that, such as a whole number for a count.

    Examples:
        =UNCERTAIN("PERT(900, 1000, 1400)", "Build cost")
        1050

        =UNCERTAIN("PERT(900, 1000, 1400)", "Build cost", 1000)
        1000

    Keywords:
        Monte Carlo, Monte Carlo simulation, simulate, risk analysis, assumption, random input, stochastic, @RISK,
        Crystal Ball
    """
    if base is None:
        return distribution.mean()
    return plain(np.where(np.isinf(base), nearest_outcome(distribution), base)) if np.isinf(base).any() else base


@formula
def uncertain_forecast(
    history: Cells,
    horizon: Horizon,
    dates: Cells = None,
    name: Label = None,
    floor: Cells = None,
    holidays: Cells = None,
) -> Spill:
    """A forecast as a simulation's input: one future in each trial. Otherwise it shows the expected values.

    It spills in the direction of the history. All such calls in a model share one future, so revenue and costs move
    together as much as their past errors have. Give dates to all of them, or to none.

    Args:
        history: One series, oldest first. With dates, a block of units means their total.
        horizon: How many periods ahead.
        dates: The date of each row, in any order. Irregular dates, as in a ledger, are totalled by month.
        name: What the results call it. Without it, the cell's label is used.
        floor: The least that a period can be, such as 0 for sales, or "none" for cash. By default a history that
            was never negative stays so.
        holidays: A country, such as "US" or "DE-BY", or a range of dates. It needs dates.

    Examples:
        =UNCERTAIN_FORECAST({1.9, 2.4, 2.6, 3, 3.2, 3.3, 3.8, 4}, 3,, "Sales")
        4.2 | 4.4 | 4.6

        =UNCERTAIN_FORECAST({5.5, 4.5, 3.5, 2.5, 1.5}, 3,, "Cash", "none")
        0.5 | -0.5 | -1.5

    Keywords:
        Monte Carlo, simulate a time series, random path
    """
    # Most models hold no forecast, and start sooner without these.
    from xlfuncs.engine.forecasting import models
    from xlfuncs.formulas.arguments.histories import read_history

    past = read_history(history, dates, None, floor=floor, holidays=holidays).history
    models.refuse_unsaid_floor(past, "auto", horizon)
    expected = models.paths(past, "auto", horizon).mean(axis=1)
    return Spill(expected, across=as_grid(history if dates is None else dates).is_row)


@formula
def outcome(value: Cells, name: Label = None, target: Label = None) -> Any:
    """A result for a simulation to report. It shows the value as it is.

    Args:
        value: The result, such as a net present value. A row or a column is one outcome over time.
        name: What the results call it. Without it, the cell's label is used.
        target: A budget, a limit or a goal. The results give the chance of passing it.

    Examples:
        =OUTCOME(1250, "Profit")
        1250

        =OUTCOME(1250, "Cost", 1400)
        1250

    Keywords:
        Monte Carlo, simulation output, sensitivity analysis, tornado chart, NPV at risk, RiskOutput
    """
    if isinstance(value, FormulaError):
        raise passed_on(value)
    if isinstance(value, Grid):
        return Spill(np.array([*map(_shown, value.cells)], object).reshape(value.rows, value.columns))
    if isinstance(cell := _shown(value), FormulaError):
        raise cell
    return cell


def _shown(cell: Any) -> Value:
    if isinstance(cell, str | bool | FormulaError):
        return cell
    if (amount := number(cell)) is None:
        return not_a_number("value", cell)
    return 0.0 if math.isnan(amount) else amount


@formula
def choice(options: Cells, name: Label = None, base: Cells = None) -> Any:
    """A decision. A simulation compares its listed options on the same draws, and a search finds the best.

    Args:
        options: A list of numbers or words, or a range as text, such as "100 to 300" or "0 to 10 step 1".
        name: What the results call it. Without it, the cell's label is used.
        base: The value to show outside a simulation, such as today's plan. By default, the first option.

    Examples:
        =CHOICE({12; 14; 16}, "Bid")
        12

        =CHOICE("100 to 300", "Order", 170)
        170

    Keywords:
        optimize, optimization, Solver, goal seek, decision variable, maximize, minimize, capital budgeting,
        scenario analysis, what-if, RiskSimtable
    """
    read, shown = read_options(options), [] if base is None else read_values(base, "base")
    refuse(len(shown) > 1, "base is {} values but must be one. Give each decision a CHOICE of its own.", len(shown))
    return (shown or read.listed or [read.low])[0]


@formula
def correlate(inputs: Cells, correlation: Correlation) -> str:
    """Make uncertain cells move together in a simulation. It shows OK, or refuses an impossible correlation.

    As in DIST_SUM, the correlation is that of the inputs' normal scores. Each input keeps its own distribution.

    Args:
        inputs: Two or more cells, each with one UNCERTAIN in it.
        correlation: One number for every pair, or a matrix in the order of the cells, of which a triangle will do.

    Examples:
        =CORRELATE({120; 45}, 0.6)
        OK

    Keywords:
        correlation matrix, copula, dependence, RiskCorrmat
    """
    grid = as_grid(inputs)
    for index, cell in enumerate(grid.cells):
        if isinstance(cell, FormulaError):
            raise passed_on(cell)
        refuse(cell is None, "inputs is blank{}. Select only cells that hold UNCERTAIN.", grid.at(index))
    most = copula.MOST_MATRIX_PARTS
    refuse(not 2 <= len(grid) <= most, "inputs must be from 2 to {} cells, but is {}.", most, len(grid))
    copula.checked_correlation(correlation, len(grid))
    return "OK"
