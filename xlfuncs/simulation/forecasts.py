"""UNCERTAIN_FORECAST in a simulation. A trial draws one future, and every call shows its own path in that future.

A call is one draw. Its parameter is NaN at rest, a probability for an end of a swing, and in a trial the
number of a future, from 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.values import ERRORS, VALUE, Rows, Value
from xlfuncs.engine.checks import Array
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formulas import find
from xlfuncs.formulas.arguments.cells import argument
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.udf_calls import Given
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.fallback import values_in_trial
from xlfuncs.workbook.vectorized.kernels import Block
from xlfuncs.workbook.vectorized.operations import Operation, Result, as_cells
from xlfuncs.workbook.vectorized.steps import Graph, Step, Term

if TYPE_CHECKING:
    from xlfuncs.engine.forecasting.calendar.timeline import Alignment

Alignments = dict["Alignment", str]

FORECAST = "UNCERTAIN_FORECAST"
FUTURE_KEY = "forecast\tfuture"
"""The key of the one stream that picks a trial's future. No label gives it."""
FUTURES = 12_000
"""How many futures the trials pick from: more than the default run has trials, so that few are used twice."""
NAME_SLOT = 3
_RANK_STEPS = 40
"""Totals are ranked this coarsely, since a long run repeats its futures, and finer bins would count their noise."""
_NEIGHBOURS = 0.025
"""A swing's path averages those whose totals rank this close to its percentile, since one alone would be jagged."""


class Futures:
    """The paths of one call. Arguments that the formula refuses raise FormulaError."""

    def __init__(self, given: Given) -> None:
        from xlfuncs.formulas.arguments.histories import read_history  # Only a model with a forecast loads it.

        self.given = given
        shown = np.array(find(FORECAST).call(given), float, ndmin=2)
        self.shape, self.expected = shown.shape, shown.ravel()
        history, _, dates, _, floor, holidays = (argument(each, FORECAST) for each in [*given, *[None] * 6][:6])
        reading = read_history(history, dates, None, floor=floor, holidays=holidays)
        self._history, self.alignment = reading.history, reading.alignment

    @cached_property
    def _paths(self) -> Array:
        """Axes: period ahead, future."""
        from xlfuncs.engine.forecasting import models

        return models.paths(self._history, "auto", len(self.expected), FUTURES)

    @cached_property
    def _by_total(self) -> NDArray[np.intp]:
        return np.argsort(self._paths.sum(axis=0), kind="stable")

    def typical(self, probability: float) -> Array:
        """Return the usual path among those whose total is near a percentile."""
        first, last = (round((probability + side * _NEIGHBOURS) * FUTURES) for side in (-1, 1))
        return np.asarray(self._paths[:, self._by_total[first:last]].mean(axis=1))

    def percentiles(self, numbers: Array) -> Array:
        """Return where the totals of some futures, numbered from 1, rank among all the totals, from 0 to 1."""
        steps = np.argsort(self._by_total) * _RANK_STEPS // FUTURES
        return np.asarray((steps[numbers.astype(int) - 1] + 0.5) / _RANK_STEPS)

    def picked(self, parameters: Array) -> Array:
        """Return the path for each of the draw's parameters. Axes: period ahead, trial."""
        paths = self._paths.take(np.where(parameters >= 1, parameters - 1, 0).astype(int), axis=1)
        paths[:, np.isnan(parameters)] = self.expected[:, None]
        for probability in np.unique(parameters[parameters < 1]).tolist():
            paths[:, parameters == probability] = self.typical(probability)[:, None]
        return paths

    def in_one_trial(self, parameter: float) -> Rows:
        return cast(Rows, self.picked(np.array([parameter])).reshape(self.shape).tolist())


def future_numbers(uniforms: Array) -> Array:
    """Return the future that each trial's random number picks."""
    return np.asarray(np.minimum(np.floor(uniforms * FUTURES) + 1, FUTURES))


@dataclass(frozen=True)
class PathDraw(Operation):
    """A forecast's path in each trial. It takes the draw's parameter."""

    futures: Futures
    name = FORECAST

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        periods = list(self.futures.picked(cast(Array, arguments[0])))
        width = self.futures.shape[1]
        rows = [periods[at : at + width] for at in range(0, len(periods), width)]
        return Block(rows, False) if len(periods) > 1 else periods[0]


class UncertainForecast(NamedTuple):
    """One call of UNCERTAIN_FORECAST."""

    place: Place
    address: str
    draw: int
    first_calls: Alignments
    """The address of the first call that is lined up in each way. All the model's calls share it."""

    def steps(self, graph: Graph, arguments: Sequence[Term]) -> Term:
        """Build its step, as the compiler's answer to the call."""
        given: list[Value | Rows] = []
        for slot, term in enumerate(arguments):
            if term is OMITTED or slot == NAME_SLOT:
                given.append(None)
            elif isinstance(term, Step):
                raise InputError(
                    f"{self.address} cannot be simulated: a choice or a draw moves the"
                    f" {find(FORECAST).slots[slot].name} of its {FORECAST}. Forecast from known figures, and apply"
                    " the choice or the draw to the result."
                )
            else:
                given.append(values_in_trial(as_cells(term), 0))
        try:
            futures = Futures(given)
        except FormulaError as error:
            return ERRORS.get(error.code, VALUE)
        for alignment, first in self.first_calls.items():
            if why := alignment.mismatch(futures.alignment):
                raise InputError(
                    f"{self.address} cannot be simulated: its {FORECAST} would not move together with the one in"
                    f" {first}. {why}"
                )
        self.first_calls.setdefault(futures.alignment, self.address)
        return graph.step(PathDraw(futures), [graph.parameter(self.draw, self.place)], self.place)
