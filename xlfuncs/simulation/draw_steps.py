"""UNCERTAIN in a compiled model: each draw is a parameter, whose batch is its probability in each trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, cast

import numpy as np

from xlfuncs.cells.values import ERRORS, VALUE
from xlfuncs.engine.checks import Array
from xlfuncs.errors import FormulaError
from xlfuncs.formulas import find
from xlfuncs.simulation.draws import draw_once, drawn
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.discrete_draws import draw_discrete
from xlfuncs.workbook.vectorized.kernels.values import Argument, either
from xlfuncs.workbook.vectorized.operations import Gather, InOneTrial, Operation, Part, Result, Udf, as_cells, as_trials
from xlfuncs.workbook.vectorized.steps import Graph, Step, Term
from xlfuncs.workbook.vectorized.udf_kernels import Distributions, call_udf


@dataclass(frozen=True)
class Draw(Operation):
    """A quantile of a distribution. It takes the probability, the distribution and any base, which NaN asks for."""

    name = "UNCERTAIN"

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        probabilities, distribution, base = cast(
            "tuple[Array, Argument | Distributions, Argument]", (*arguments, None)[:3]
        )
        resting = np.isnan(probabilities)
        if not resting.any():
            return call_udf(drawn, [distribution, probabilities], count)
        still = call_udf(find("UNCERTAIN"), [distribution, None, base], count)
        if resting.all():
            return still
        moved = call_udf(drawn, [distribution, np.where(resting, 0.5, probabilities)], count)
        return either(resting, as_trials(still), as_trials(moved))

    def in_one_trial(self, arguments: Sequence[InOneTrial]) -> InOneTrial:
        try:
            value = draw_once(cast(float, arguments[0]), *arguments[1:])
        except FormulaError as error:
            value = error
        return ERRORS.get(value.code, VALUE) if isinstance(value, FormulaError) else value


@dataclass(frozen=True)
class DiscreteDraw(Operation):
    """A draw from a DIST_DISCRETE whose lists vary. It takes the probability, the two lists and any base."""

    name = "DIST_DISCRETE"

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        return draw_discrete(count, cast(Array, arguments[0]), *map(as_cells, arguments[1:]))

    def in_one_trial(self, arguments: Sequence[InOneTrial]) -> InOneTrial:
        probability, values, chances, *base = arguments
        return Draw().in_one_trial([probability, Udf(self.name).in_one_trial([values, chances]), *base])


class Uncertain(NamedTuple):
    """One call of UNCERTAIN."""

    place: Place
    grid: list[list[int]]  # the number of each draw that the call makes

    def steps(self, graph: Graph, arguments: Sequence[Term]) -> Term:
        """Build its steps, as the compiler's answer to the call."""
        given = [None if each is OMITTED else each for each in (arguments[0], *arguments[2:3])]
        height, width = len(self.grid), len(self.grid[0])
        if height == width == 1:
            return self._draw(graph, self.grid[0][0], *given)
        cells = []
        for row, column in product(range(height), range(width)):
            parts = [None if each is None else graph.step(Part(row, column), [each], self.place) for each in given]
            cells.append(self._draw(graph, self.grid[row][column], *parts))
        return graph.step(Gather(width, False), cells, self.place)

    def _draw(self, graph: Graph, number: int, distribution: Term, *base: Term) -> Term:
        probabilities = graph.parameter(number, self.place)
        if lists := _varying_lists(distribution):
            return graph.step(DiscreteDraw(), [probabilities, *lists, *base], self.place)
        return graph.step(Draw(), [probabilities, distribution, *base], self.place)


def _varying_lists(distribution: Term) -> Sequence[Term]:
    """Return the values and chances of a DIST_DISCRETE that varies, in this cell or another."""
    while isinstance(distribution, Step) and type(distribution.operation) is Part:
        distribution = distribution.arguments[0]
    if isinstance(distribution, Step) and distribution.operation == Udf("DIST_DISCRETE"):
        return distribution.arguments if len(distribution.arguments) == 2 else ()
    return ()
