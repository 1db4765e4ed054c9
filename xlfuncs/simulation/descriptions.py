"""The inputs of a simulation, as its results list them."""

import math
from functools import cache
from typing import cast

from xlfuncs.cells.values import Rows, Value
from xlfuncs.errors import FormulaError
from xlfuncs.simulation.base_case import Site
from xlfuncs.simulation.draws import HIGH, LOW, Target, draw_once
from xlfuncs.simulation.forecasts import FORECAST, Futures
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.simulation.recalculate import part_of
from xlfuncs.simulation.results import Input


def describe_inputs(prepared: Prepared) -> list[Input]:
    """Describe each draw from what it was given at rest, or in a branch that is not taken, would have been."""
    draws, given = prepared.found.draws, prepared.stand_ins.distributions
    untaken = {target: draws[grid[0][0]] for target, grid in prepared.grids.items() if target not in given}
    calls = [
        prepared.marks.scoped(prepared.found.trees[draw.place], "UNCERTAIN")[draw.call] for draw in untaken.values()
    ]
    sites = [Site(at[0], call.arguments[0], scopes) for at, (call, scopes) in zip(untaken, calls, strict=True)]
    given = given | dict(zip(untaken, prepared.base.values(sites), strict=True))
    described, of_text = [], cache(_described)
    ties = {key: prepared.model.address(group.place) for group in prepared.found.groups for key in group.keys}
    for target, grid in prepared.grids.items():
        for draw in (draws[number] for row in grid for number in row):
            distribution = given[target] if len(grid) == len(grid[0]) == 1 else part_of(given[target], *draw.part)
            figures = of_text(distribution) if isinstance(distribution, str) else _described(distribution)
            address = prepared.model.address(draw.place)
            described.append(Input(draw.label, address, *figures, ties.get(draw.key, "")))
    for target, number in prepared.forecasts.items():
        described.append(
            Input(draws[number].label, prepared.model.address(target[0]), *_forecast(prepared, target), "")
        )
    return described


def forecast_futures(prepared: Prepared) -> dict[int, Futures]:
    """Return the paths of each forecast, by its draw, once the inputs have been described. One that fails has none."""
    futures = prepared.stand_ins.futures
    return {draw: futures[target] for target, draw in prepared.forecasts.items() if target in futures}


def _forecast(prepared: Prepared, target: Target) -> tuple[str, float, float]:
    """Describe a forecast by its total over the horizon."""
    place, number = target
    call, scopes = prepared.marks.scoped(prepared.found.trees[place], FORECAST)[cast(int, number)]
    try:
        futures = prepared.stand_ins.futures[target] = prepared.stand_ins.futures.get(target) or Futures(
            [*prepared.base.values([Site(place, argument, scopes) for argument in call.arguments])]
        )
    except FormulaError as error:
        return error.code, math.nan, math.nan
    low, high = (float(futures.typical(probability).sum()) for probability in (LOW, HIGH))
    periods = len(futures.expected)
    return f"A forecast's total over {periods} periods" if periods > 1 else "A forecast of one period", low, high


def _described(distribution: Value | Rows) -> tuple[str, float, float]:
    try:
        low, high = (cast(float, draw_once(probability, distribution)) for probability in (LOW, HIGH))
    except FormulaError as error:
        return error.code, math.nan, math.nan
    first = part_of(distribution, 0, 0)
    return first if isinstance(first, str) else "A sample of past values", low, high
