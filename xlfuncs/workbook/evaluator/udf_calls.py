"""The one place where a workbook calls our own formulas."""

from collections.abc import Callable, Container, Sequence
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from xlfuncs.cells.values import CALC, ERRORS, VALUE, Rows, Value, caught
from xlfuncs.errors import NO_MEMORY, FormulaError
from xlfuncs.formulas import find
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.functions.operands import OMITTED, Array, Lambda, Operand
from xlfuncs.workbook.parser.bound import UdfCall

Given = list[Value | Rows]
"""A call's arguments, as every host hands them to a formula."""
StandIn = Callable[[Place, UdfCall, Given], Any]
"""Answers in place of a formula, as a draw does in a trial."""

PATH_FORMULAS = frozenset({"FORECAST_PATHS", "FORECAST_TOTAL_PATHS"})


class PathCall(NamedTuple):
    """A call that gave forecast paths. `joint_paths` checks that those which are combined line up."""

    name: str
    operands: Sequence[Operand]
    draws: int


class UdfCalls:
    """Answers calls, and keeps the message of each refusal, since an error in a cell carries none."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        """Forget every call."""
        self._latest: dict[str, tuple[Sequence[Operand], Value | Rows]] = {}  # each formula's operands and result
        self.refusals: dict[Place, dict[str, FormulaError]] = {}  # the first in each cell, by its code
        self.bugs: dict[Place, FormulaError] = {}
        self.path_calls: dict[Place, list[PathCall]] = {}
        self.stand_ins: dict[str, StandIn] = {}

    def answer(self, call: UdfCall, place: Place, operands: Sequence[Operand]) -> Value | Array:
        name = call.name
        try:
            if name in self.stand_ins:
                result = self.stand_ins[name](place, call, as_given(operands))
            else:
                result = self._result(name, operands)
        except FormulaError as error:
            result = caught(error)
        except Exception as error:
            result = self.bug(place, name, error)
        if name in PATH_FORMULAS and isinstance(result, list):
            self.path_calls.setdefault(place, []).append(PathCall(name, operands, len(result)))
        if type(result) is float:
            return result
        rows: list[list[Any]] = result if isinstance(result, list) else [[result]]
        cells = list(chain.from_iterable(rows))
        if refused := [cell for cell in cells if isinstance(cell, FormulaError) and cell.message]:
            more = f" ({len(refused) - 1:,} more of its cells are refused too.)" if len(refused) > 1 else ""
            self.note(place, FormulaError(f"{name}: {refused[0].message}{more}", refused[0].code))
        cells = [cell if type(cell) is float else _as_value(cell) for cell in cells]
        return Array(cells, len(rows), len(rows[0])) if len(cells) > 1 else cells[0] if cells else CALC

    def _result(self, name: str, operands: Sequence[Operand]) -> Value | Rows:
        """Call a formula, unless its last call had the very same operands, as that in a defined name has.

        An array never changes, and our formulas depend on their arguments alone.
        """
        last = self._latest.get(name)
        if last is None or len(last[0]) != len(operands) or not all(map(is_, last[0], operands)):
            formula = find(name)
            last = self._latest[name] = operands, formula.call(as_given(operands, formula.sample_slots))
        return last[1]

    def note(self, place: Place, refusal: FormulaError) -> None:
        self.refusals.setdefault(place, {}).setdefault(refusal.code, refusal)

    def bug(self, place: Place, name: str, error: Exception) -> FormulaError:
        """Keep a bug of ours, or a lack of memory, as a problem of its cell whatever IFERROR makes of it."""
        import logging

        if isinstance(error, MemoryError):
            message = NO_MEMORY
        else:
            logging.getLogger("xlfuncs").error("%s failed on a bug in xlfuncs", name, exc_info=not self.bugs and error)
            message = f"xlfuncs has a bug here ({type(error).__name__}: {error}). Please report it."
        self.bugs[place] = FormulaError(f"{name}: {message}")
        return FormulaError(message)

    def forget(self, place: Place) -> None:
        self.refusals.pop(place, None)
        self.bugs.pop(place, None)
        self.path_calls.pop(place, None)


def as_given(operands: Sequence[Operand], sample_slots: Container[int] = ()) -> Given:
    """Return operands as a formula's arguments. Whole columns stop together, one row below the last that is filled.

    At `sample_slots`, a range is the same Grid for every call, so formulas that are filled down sort a sample once.
    """
    arrays = [each for each in operands if isinstance(each, Array)]
    height = max((each.stored_shape[0] for each in arrays if each.stored_shape[0] < each.height), default=0)
    width = max((each.stored_shape[1] for each in arrays if each.stored_shape[1] < each.width), default=0)

    def given(slot: int, operand: Any) -> Any:
        if not isinstance(operand, Array):
            return None if operand is OMITTED else VALUE if isinstance(operand, Lambda) else operand
        rows = min(height, operand.height) if operand.stored_shape[0] < operand.height else operand.height
        columns = min(width, operand.width) if operand.stored_shape[1] < operand.width else operand.width
        part = operand.part(0, 0, rows, columns)
        return part.remembered(_as_grid) if slot in sample_slots and rows * columns > 1 else part.rows

    return [given(slot, operand) for slot, operand in enumerate(operands)]


def _as_grid(array: Array) -> Any:
    from xlfuncs.formulas.arguments.cells import Grid

    return Grid(array.cells, array.height, array.width)


def _as_value(cell: Any) -> Any:
    if isinstance(cell, FormulaError):
        return ERRORS.get(cell.code, VALUE)
    return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else cell
