"""A compiled model run for many candidates on common draws. A candidate is a value for each choice."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array
from xlfuncs.simulation.chunks import numbers
from xlfuncs.simulation.draws import Uniforms
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.vectorized.kernels import Block, Mixed, from_values
from xlfuncs.workbook.vectorized.operations import Result
from xlfuncs.workbook.vectorized.program import Outputs, Program
from xlfuncs.workbook.vectorized.steps import first_trial

Candidate = Sequence[Value]
"""A value for each choice that the program was compiled for, in order."""
Shared = tuple[list[Result], dict[Place, str]]
"""What no choice moves in some trials, and the cells that ran one trial at a time."""


class Candidates:
    """A program in three stages: what only draws move, what only choices move, and the rest.

        model = Candidates(prepared.program(prepared.choices), len(prepared.found.draws))
        shared = model.shared(draws.chunk(0, trials), trials)
        values = model.run(candidates, shared, trials)

    It can be sent to another process. Any stage may raise NeedsRecalculation.
    """

    def __init__(self, program: Program, draws: int) -> None:
        self.program, self._draws = program, draws
        self.choice_parameters = {number for number in program.parameters if number >= draws}
        self._of_draws, moved = program.split(self.choice_parameters)
        self._of_choices, self._of_both = moved.split((), after=self._of_draws)
        program.arrays_of_caller += len(self._of_draws.targets)

    def seconds_a_trial(self, candidates: int) -> float:
        return self._of_draws.seconds_a_trial + candidates * self._of_both.seconds_a_trial

    def shared(self, uniforms: Uniforms, count: int) -> Shared:
        """Work out what no choice moves in some trials. It serves any number of candidates."""
        return self._of_draws.results(uniforms, count)

    def one(self, candidate: Candidate, shared: Shared, count: int) -> Outputs:
        """Return one candidate's targets in the trials of `shared`."""
        rest = self._with_choices(self._of_both, self._of_choices, candidate).resumed(self._of_draws, shared[0])
        values, slow = rest.run(_no_parameter, count)
        return Outputs(values, shared[1] | slow)

    def run(self, candidates: Sequence[Candidate], shared: Shared, count: int) -> Array:
        """Return the targets, with NaN for an error. Axes: candidate, target, trial.

        Where the trials are few, several candidates run as one batch of (candidate, trial) pairs.
        """
        found = np.empty((len(candidates), len(self.program.targets), count))
        size = max(1, self.program.chunk(count) // count) if all(map(_can_repeat, shared[0])) else 1
        for start in range(0, len(candidates), size):
            some = candidates[start : start + size]
            outputs = self._together(some, shared[0], count) if len(some) > 1 else self.one(some[0], shared, count)
            for target, value in enumerate(outputs.values):
                found[start : start + size, target] = numbers(value, len(some) * count)[0].reshape(len(some), count)
        return found

    def _together(self, candidates: Sequence[Candidate], shared: Sequence[Result], count: int) -> Outputs:
        candidate, trial = np.divmod(np.arange(len(candidates) * count), count)

        def chosen(number: int) -> Result:
            return _taken(candidate, from_values([each[number - self._draws] for each in candidates]))

        rest = self._of_both.resumed(self._of_choices, self._of_choices.results(chosen, len(trial))[0])
        return rest.resumed(self._of_draws, [*map(partial(_taken, trial), shared)]).run(_no_parameter, len(trial))

    def alone(self, candidate: Candidate) -> Program:
        """Return the program of one candidate, whose only parameters are the draws."""
        of_choices, rest = self.program.split(range(self._draws))
        return self._with_choices(rest, of_choices, candidate)

    def _with_choices(self, rest: Program, of_choices: Program, candidate: Candidate) -> Program:
        """Run the stage that only choices move, and return the rest of the program with its results."""
        fixed, _ = of_choices.results(lambda number: from_values([candidate[number - self._draws]]), 1)
        return rest.resumed(of_choices, [*map(first_trial, fixed)])


def _no_parameter(number: int) -> Result:
    raise AssertionError(f"Parameter {number} belongs to an earlier stage.")


def _can_repeat(result: Result) -> bool:
    """Say whether a result is made of cells. A batch of distributions, or a settled cycle, is not."""
    return result is None or isinstance(result, np.ndarray | Mixed | Block | float | str | bool)


def _taken(trials: NDArray[np.intp], result: Result) -> Result:
    """Return a result in some of its trials."""
    if type(result) is Block and not result.is_plain:
        rows = [[cell[trials] if isinstance(cell, np.ndarray | Mixed) else cell for cell in row] for row in result.rows]
        return Block(rows, result.is_reference)
    return result[trials] if isinstance(result, np.ndarray | Mixed) else result
