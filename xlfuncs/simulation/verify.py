"""Check a sample of trials against the scalar evaluator. No trial is reported from arrays unless they agree."""

import math
from collections.abc import Sequence

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array
from xlfuncs.errors import FormulaError
from xlfuncs.simulation.chunks import numbers
from xlfuncs.simulation.draws import Source
from xlfuncs.simulation.recalculate import Recalculation
from xlfuncs.workbook.functions.operands import NotCalculated
from xlfuncs.workbook.vectorized import fallback
from xlfuncs.workbook.vectorized.kernels.values import Batch
from xlfuncs.workbook.vectorized.operations import Call, Operation, Result, as_cells
from xlfuncs.workbook.vectorized.program import Program
from xlfuncs.workbook.vectorized.steps import cells_of

_TOLERANCE = 1e-8  # of a value, or of the outcome's usual size where the value is smaller
MOST_EXTREMES = 24
_FEWEST_EVENLY, _MOST_EVENLY, _ONE_IN = 4, 100, 20
_AFFORDABLE = 8000  # formulas recalculated, over the trials that are spread evenly
_DRAW_COSTS, _TRIAL_COSTS = 20, 30  # in formulas


class Disagrees(Exception):
    """Arrays gave another answer than a whole recalculation. It holds the functions that are to blame, if known."""

    def __init__(self, functions: set[str]) -> None:
        self.functions = functions


def extremes(values: Array, most: int = MOST_EXTREMES) -> set[int]:
    """Return the trials of each target's least and greatest, and of its first and last errors, thinned to `most`."""
    picked: list[int] = []
    for trials in values:
        failed = np.flatnonzero(np.isnan(trials))
        picked += [*failed[:1].tolist(), *failed[-1:].tolist()]
        if len(failed) < len(trials):
            picked += [int(np.nanargmin(trials)), int(np.nanargmax(trials))]
    picked = list(dict.fromkeys(picked))
    return set(picked[:: math.ceil(len(picked) / most)])


def evenly(trials: int, formulas: int, draws: int) -> set[int]:
    """Return trials spread over a run: the fewer formulas and draws a trial recalculates, the more of them."""
    affordable = _AFFORDABLE // (formulas + _DRAW_COSTS * draws + _TRIAL_COSTS)
    count = max(_FEWEST_EVENLY, min(affordable, trials // _ONE_IN, _MOST_EVENLY))
    return set(np.linspace(0, trials - 1, count).astype(int).tolist())


def check(program: Program, source: Source, values: Array, trials: set[int], recalculation: Recalculation) -> None:
    """Raise Disagrees if `values`, which the program gave, differ from a recalculation in any of some trials."""
    # The lower median. np.median would import numpy.ma, which takes longer than the check of a small model.
    ranked = np.sort(np.abs(np.nan_to_num(values[:, :1000])))
    sizes = ranked[:, (ranked.shape[1] - 1) // 2]

    def alone(trial: int) -> list[Batch]:
        return program.run(source.chunk(trial, trial + 1), 1).values

    in_order = sorted(trials)
    for trial, moved in zip(in_order, source.each([range(trial, trial + 1) for trial in in_order]), strict=True):
        shown = recalculation.trial(moved)
        right, errors = zip(*(numbers(shown[target], 1) for target in program.targets), strict=True)
        if any(errors) and errors != tuple(numbers(value, 1)[1] for value in alone(trial)):
            raise Disagrees(_wrong_functions(program, source, trial))
        if not np.isclose(values[:, trial], np.ravel(right), _TOLERANCE, _TOLERANCE * sizes, equal_nan=True).all():
            raise Disagrees(_wrong_functions(program, source, trial))


def _wrong_functions(program: Program, source: Source, trial: int) -> set[str]:
    """Return the functions whose kernels differ from the scalar functions in one trial."""
    found: set[str] = set()
    chunk = program.chunk(source.trials)
    start = trial - trial % chunk
    stop = min(start + chunk, source.trials)

    def compare(operation: Operation, arguments: Sequence[Result], result: Result) -> None:
        if type(operation) is Call and operation.name not in found:
            given = [fallback.values_in_trial(as_cells(each), trial - start) for each in arguments]
            ours = cells_of(fallback.values_in_trial(as_cells(result), trial - start))
            try:
                if all(map(_agree, ours, cells_of(operation.in_one_trial(given)))):
                    return
            except NotCalculated:
                pass
            found.add(operation.name)

    program.run(source.chunk(start, stop), stop - start, compare)
    return found


def _agree(ours: Value, right: Value) -> bool:
    if isinstance(ours, FormulaError):
        return ours.code == getattr(right, "code", "")
    if type(ours) is float and type(right) is float:
        return math.isclose(ours, right, rel_tol=_TOLERANCE / 100)
    return bool(ours == right or (not ours and not right))
