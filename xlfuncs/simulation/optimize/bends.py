"""Read from a model's formulas whether it could bend or step between the plans that were tried.

Arithmetic that matches a plane at random plans is that plane everywhere. A test, a lookup or a rounding need not be.
"""

from xlfuncs.simulation.choices.candidates import Candidates
from xlfuncs.simulation.optimize.linear import probe
from xlfuncs.simulation.optimize.measures import Measures
from xlfuncs.simulation.optimize.problem import Problem
from xlfuncs.simulation.recalculate import ScalarModel
from xlfuncs.workbook.vectorized.cycles import Cycle
from xlfuncs.workbook.vectorized.operations import ChosenCells, Operation

_ALL, _NONE = slice(None), slice(0)
_SMOOTH_ARGUMENTS = {
    **dict.fromkeys(["", "+", "-", "*", "/", "%", "OUTCOME", "TRANSPOSE", "MMULT"], _ALL),  # "" arranges values.
    **dict.fromkeys(["SUM", "SUMPRODUCT", "PRODUCT", "AVERAGE", "NPV", "XNPV", "PV", "FV", "PMT"], _ALL),
    **dict.fromkeys(["IF", "CHOOSE"], slice(1, None)),
    **dict.fromkeys(["INDEX", "SUMIFS", "AVERAGEIFS"], slice(1)),
    **dict.fromkeys(["SUMIF", "AVERAGEIF", "XLOOKUP"], slice(2, 3)),
}


def possible_bend(model: Candidates | ScalarModel, measures: Measures, problem: Problem, has_draws: bool) -> str | None:
    """Return why a goal or a limit that was solved as linear might not be, or None if its formulas rule that out."""
    if not isinstance(model, Candidates):
        return "the workbook's formulas could not be read as arrays"
    bends = model.program.first_on_path(model.choice_parameters, _can_bend)
    for sides, seems_linear in zip([(measures.goal,), *measures.sides], probe(problem).fits, strict=True):
        for side in sides if seems_linear else ():
            if side.target is not None and (bend := bends[side.target]):
                return f"a choice passes through {bend.name or 'a test or a circular reference'}"
            if side.percentile is not None and has_draws:
                return "a percentile need not be linear"
    return None


def _can_bend(operation: Operation, moved: list[bool]) -> bool:
    """Say whether a step can bend, given which of its arguments a choice moves."""
    name = operation.function if isinstance(operation, ChosenCells) else operation.name
    smooth = _NONE if isinstance(operation, Cycle) else _SMOOTH_ARGUMENTS.get(name, _NONE)
    return sum(moved) > sum(moved[smooth])
