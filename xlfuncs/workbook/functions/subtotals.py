"""SUBTOTAL and AGGREGATE, which leave out hidden rows, other subtotals or errors."""

import re
from collections.abc import Hashable
from typing import Annotated, Any, NamedTuple, TypeAlias

from xlfuncs.cells.values import VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions import aggregates, order_statistics, summaries  # noqa: F401 - for DECLARED
from xlfuncs.workbook.functions.aggregate_inputs import separate
from xlfuncs.workbook.functions.broadcast import dereferenced
from xlfuncs.workbook.functions.operands import Array, Cells, NotCalculated, Operand, Range, Union, refuse_large
from xlfuncs.workbook.functions.registry import DECLARED, ArrayOrValue, Parameter, Takes, function

OF_SUBTOTAL = "AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP"
OF_REFERENCES = *OF_SUBTOTAL, "MEDIAN", "MODE"
OF_AGGREGATE = *OF_REFERENCES, "LARGE", "SMALL", "PERCENTILE", "QUARTILE", "PERCENTILE.EXC", "QUARTILE.EXC"
"""The functions, in the order of Excel's numbers for them."""
_QUOTED_OR_TOTAL = r""""[^"]*"|'[^']*'|(?<![\w.])(?:_XLFN\.)?(SUBTOTAL|AGGREGATE)\("""


class LeftOut(NamedTuple):
    hidden_rows: bool  # Rows that a filter hides are always left out of SUBTOTAL.
    errors: bool
    subtotals: bool
    is_subtotal: bool = False


class Included(Cells):
    """The cells of a range that a subtotal takes. The others count as blank, and are never calculated for it."""

    def __init__(self, cells: Range, left_out: LeftOut) -> None:
        self._cells, self._left_out = cells, left_out
        self.height, self.width = cells.shape

    @property
    def memo(self) -> dict[Hashable, Any]:
        memo: dict[Hashable, Any] = self._cells.memo.setdefault(self._left_out, {})
        return memo

    def part(self, top: int, left: int, height: int, width: int) -> "Included":
        return Included(self._cells.part(top, left, height, width), self._left_out)

    def filled(self) -> list[Value]:
        sheets, number, left_out = self._cells.sheets, self._cells.sheet, self._left_out
        sheet, area = sheets.model.sheets[number], sheets.used_part(number, self._cells.area)
        refuse_large(len(area.rows), len(area.columns))
        # While a filter is on, Excel takes every hidden row of its sheet as filtered.
        hidden = sheet.hidden_rows if left_out.hidden_rows or (left_out.is_subtotal and sheet.filtered) else ()
        positions = [(row, column) for row in area.rows if row not in hidden for column in area.columns]
        if left_out.subtotals:
            formulas = sheet.formulas
            positions = [at for at in positions if at not in formulas or not self._is_total(formulas[at].text)]
        cells: list[Value] = [cell for at in positions if (cell := sheets.value_at(number, *at)) is not None]
        return _without_errors(cells) if left_out.errors else cells

    def _is_total(self, formula: str) -> bool:
        formula = formula.upper()
        if "SUBTOTAL(" not in formula and "AGGREGATE(" not in formula:
            return False
        called = set(re.findall(_QUOTED_OR_TOTAL, formula)) - {""}
        if called == {"AGGREGATE"} and self._left_out.is_subtotal:
            raise NotCalculated("its SUBTOTAL covers an AGGREGATE, and Excel does not document whether that counts")
        return bool(called)


def _without_errors(cells: list[Value]) -> list[Value]:
    return [cell for cell in cells if type(cell) is not FormulaError]


def _reference(operand: Operand) -> Range | Union:
    """Return a reference that lies on one sheet."""
    if type(operand) is Range or (type(operand) is Union and len({each.sheet for each in operand.ranges}) == 1):
        return operand
    raise operand if isinstance(operand, FormulaError) else VALUE


Reference: TypeAlias = Annotated[Operand, Parameter(Takes.RANGE, _reference, Range, opens_range_arrays=True)]


def _included(references: tuple[Operand, ...], left_out: LeftOut) -> list[Included]:
    return [Included(each, left_out) for each in separate(map(_reference, references)) if isinstance(each, Range)]


def _call(name: str, *operands: Operand) -> Any:
    return DECLARED[name].caller(len(operands))(*operands)


@function("SUBTOTAL")
def subtotal(kind: int, first: Reference, *others: Reference) -> Value:
    """Return one of eleven totals, without other subtotals and filtered rows. From 101 on, without any hidden row."""
    hundreds, number = divmod(kind, 100)
    if hundreds not in (0, 1) or not 1 <= number <= len(OF_SUBTOTAL):
        raise VALUE
    left_out = LeftOut(hidden_rows=hundreds == 1, errors=False, subtotals=True, is_subtotal=True)
    total: Value = _call(OF_SUBTOTAL[number - 1], *_included((first, *others), left_out))
    return total


@function("AGGREGATE")
def aggregate(kind: int, options: int, data: ArrayOrValue, *others: ArrayOrValue) -> Value | Array:
    """Return one of nineteen statistics. Up to 13 they take references, and from 14 on an array and one number."""
    if not (1 <= kind <= len(OF_AGGREGATE) and 0 <= options <= 7):
        raise VALUE
    name, left_out = OF_AGGREGATE[kind - 1], LeftOut(bool(options & 1), bool(options & 2), subtotals=options < 4)
    if name in OF_REFERENCES:
        operands: list[Operand] = [*_included((data, *others), left_out)]
    elif len(others) == 1:
        operands = [_ranked(data, left_out), dereferenced(others[0])]
    else:
        raise VALUE
    result: Value | Array = _call(name, *operands)
    return result


def _ranked(data: Operand, left_out: LeftOut) -> Operand:
    """Return the cells that one of AGGREGATE's order statistics takes."""
    if type(data) is Range:
        return Included(data, left_out)
    if type(data) is Union:
        return _column([cell for each in _included((data,), left_out) for cell in each.filled()])
    if not left_out.errors:
        return data
    if isinstance(data, Array):
        numbers: Array = data.remembered(_column_without_errors)
        return numbers
    return None if isinstance(data, FormulaError) else data


def _column_without_errors(array: Array) -> Array:
    return _column(_without_errors(array.filled()))


def _column(cells: list[Value]) -> Array:
    return Array(cells or [None], len(cells) or 1, 1)
