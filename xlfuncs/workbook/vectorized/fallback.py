"""One trial at a time through the scalar functions, for a call that no kernel answers."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NoReturn, cast

from xlfuncs.cells.values import Rows, Value
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.branches import SHORT_CIRCUITS
from xlfuncs.workbook.evaluator.store import constant_code
from xlfuncs.workbook.functions import FUNCTIONS, Function
from xlfuncs.workbook.functions.broadcast import dereferenced, shown
from xlfuncs.workbook.functions.operands import OMITTED, Array, Cells, NotCalculated, Omitted, Operand, Range, Sheets
from xlfuncs.workbook.functions.operators import BINARY, UNARY
from xlfuncs.workbook.functions.registry import Form, Takes
from xlfuncs.workbook.parser.bound import FunctionCall, Literal
from xlfuncs.workbook.vectorized.kernels.values import Batch, Block, cell_at

_NEEDS_WORKBOOK = "it needs more of the workbook than its arguments"


class RangeRows(list[list[Value]]):
    """The rows of a reference, which TYPE, N, INDEX and others read otherwise than an array."""

    @cached_property
    def range(self) -> Range:
        """These rows as a range. It is kept, and with it any index that a function builds."""
        cells = Array.from_rows(self)
        return Range(cast(Sheets, _OneRange(cells)), 0, Area.sized(1, 1, *cells.shape))


class _OneRange:
    """Sheets that hold one range and nothing else. A function that asks for more raises NotCalculated."""

    def __init__(self, cells: Array) -> None:
        self._cells = cells

    @property
    def model(self) -> NoReturn:
        raise NotCalculated(_NEEDS_WORKBOOK)

    def note_read(self, sheet: int, area: Area) -> NoReturn:
        raise NotCalculated(_NEEDS_WORKBOOK)

    def value_at(self, sheet: int, row: int, column: int) -> Value:
        return self._cells.cell(row - 1, column - 1)

    def array(self, sheet: int, area: Area) -> Array:
        return self._cells.part(area.top - 1, area.left - 1, len(area.rows), len(area.columns))

    def is_ready(self, sheet: int, area: Area) -> bool:
        return True

    def filled(self, sheet: int, area: Area) -> list[Value]:
        return self.array(sheet, area).filled()

    def memo(self, sheet: int, area: Area) -> dict[Hashable, Any]:
        found: dict[Hashable, Any] = self._cells.memo.setdefault((Range, area), {})
        return found


def values_in_trial(value: Batch, trial: int) -> Value | Rows:
    """Return a batch's value, or its rows, in one trial."""
    if not isinstance(value, Block):
        return cell_at(value, trial)
    rows = [[cell_at(cell, trial) for cell in row] for row in value.rows]
    return RangeRows(rows) if value.is_reference else rows


def answer(name: str, arguments: Sequence[Value | Rows | Omitted]) -> Value | Rows:
    """Call a function by its name, or an operator by its sign, on values and rows. It may raise NotCalculated."""
    operands = [*map(_operand, arguments)]
    if name in FUNCTIONS:
        result = _called(FUNCTIONS[name], operands)
    else:
        operators: dict[str, Callable[..., Operand]] = BINARY if len(operands) == 2 else UNARY
        result = operators[name](*map(dereferenced, operands))
    if isinstance(result, Cells):
        return result.cell(0, 0) if result.shape == (1, 1) else result.array().rows
    return None if result is None else shown(result)


def _operand(argument: Value | Rows | Omitted) -> Operand:
    if not isinstance(argument, list):
        return argument
    return argument.range if isinstance(argument, RangeRows) else Array.from_rows(argument)


def _called(function: Function, given: list[Operand]) -> Operand:
    """Call a function as the interpreter does: with the values of a reference where it takes no range."""
    signature = function.signature
    if signature.takes_context:
        raise NotCalculated(_NEEDS_WORKBOOK)
    operands = [
        dereferenced(each) if type(each) is Range and signature.parameter(at).takes is Takes.VALUE else each
        for at, each in enumerate(given)
    ]
    call = function.caller(len(operands))
    if not (short_circuit := SHORT_CIRCUITS.get(function.name)):
        return call(*operands)
    node = FunctionCall(tuple([Literal(OMITTED if each is OMITTED else None) for each in operands]), Form.ANY, function)
    result: Operand = short_circuit(node, [*map(constant_code, operands)], call)(0, ())
    return result
