"""MATCH, VLOOKUP, HLOOKUP, LOOKUP, XMATCH and XLOOKUP. A value matches only its own kind."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, TypeAlias

from xlfuncs.cells.values import NA, REF, VALUE, Value
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.functions.coercion import checked
from xlfuncs.workbook.functions.criteria import Equal, equal_or_pattern
from xlfuncs.workbook.functions.lookup_index import CellTest, Index
from xlfuncs.workbook.functions.lookup_search import binary_search, bisect_line, cell_at, find, nearest, searchable
from xlfuncs.workbook.functions.operands import OMITTED, Cells, NotCalculated, Operand, Range
from xlfuncs.workbook.functions.registry import RangeCells, RangeOrValue, function, parameter_for
from xlfuncs.workbook.functions.text_regex import regex_test

# XMATCH's match modes, and its search modes
_OR_SMALLER, _EXACT, _OR_LARGER, _WILDCARDS, _REGEX = range(-1, 4)
_FORWARDS, _BINARY = 1, 2


_RANGE_CELLS = parameter_for(RangeCells)


def _to_table(operand: Operand) -> Cells:
    """Return the cells of a table. To Excel a lone text is no table, though a cell that holds one is."""
    if type(operand) is str:
        raise VALUE
    table: Cells = _RANGE_CELLS.convert(operand)
    return table


_Table: TypeAlias = Annotated[Cells, _RANGE_CELLS._replace(convert=_to_table)]


class _Regex(CellTest):
    """A text in which a regular expression is found, as by REGEXTEST."""

    def __init__(self, pattern: str) -> None:
        self.identity = pattern
        self._is_in = cache(lambda text: regex_test(text, pattern))

    def passes(self, cell: Value) -> bool:
        return type(cell) is str and self._is_in(cell)

    def groups(self, index: Index) -> Iterable[list[int]]:
        """Try every cell, since case matters here and the index ignores it."""
        return [[at for at, cell in enumerate(index.cells) if self.passes(cell)]]


def _position(wanted: Value, line: Cells, order: float) -> int:
    """Search as MATCH does: for an equal cell when `order` is 0, or else by binary search. A blank seeks 0."""
    wanted, line = 0.0 if wanted is None else wanted, searchable(line)
    at = binary_search(line, wanted, order > 0) if order else find(line, equal_or_pattern(wanted))
    if at is None:
        raise NA
    return at


@function("MATCH")
def match(wanted: Value, line: RangeCells, order: float = 1.0) -> float:
    checked(wanted)
    if min(line.shape) > 1:
        raise NA
    return _position(wanted, line, order) + 1.0


@function("VLOOKUP")
def vlookup(wanted: Value, table: _Table, column: int, is_sorted: bool = True) -> Value:
    checked(wanted)
    if not 1 <= column <= table.width:
        raise VALUE if column < 1 else REF
    return table.cell(_position(wanted, table.part(0, 0, table.height, 1), is_sorted), column - 1)


@function("HLOOKUP")
def hlookup(wanted: Value, table: _Table, row: int, is_sorted: bool = True) -> Value:
    checked(wanted)
    if not 1 <= row <= table.height:
        raise VALUE if row < 1 else REF
    return table.cell(row - 1, _position(wanted, table.part(0, 0, 1, table.width), is_sorted))


@function("LOOKUP")
def lookup(wanted: Value, table: Cells, results: Cells | None = None) -> Value:
    """Search a table's first column, or its first row if it is wider than tall. The results default to its last."""
    checked(wanted)
    height, width = table.shape
    across = width > height
    at = _position(wanted, table.part(0, 0, 1, width) if across else table.part(0, 0, height, 1), 1)
    if results is None:
        return table.cell(height - 1, at) if across else table.cell(at, width - 1)
    if min(results.shape) > 1:
        raise NA
    return cell_at(results, at) if at < max(results.shape) else _past_the_end(results, at)


def _past_the_end(results: Cells, at: int) -> Value:
    """Read on past a range of results that is too short, as Excel does."""
    if not isinstance(results, Range):
        raise NA
    if results.shape == (1, 1):
        raise NotCalculated("LOOKUP has one cell of results for several values. Give it a range as long as theirs")
    top, left = results.area[:2]
    return results.moved_to(Area.sized(top + at, left) if results.width == 1 else Area.sized(top, left + at)).cell(0, 0)


@function("XMATCH")
def xmatch(wanted: Value, line: Cells, mode: int = _EXACT, search: int | None = None) -> float:
    if (at := _x_position(wanted, line, mode, search)) is None:
        raise NA
    return at + 1.0


@function("XLOOKUP")
def xlookup(
    wanted: Value,
    line: Cells,
    results: Cells,
    if_not_found: RangeOrValue = OMITTED,
    mode: int = _EXACT,
    search: int | None = None,
) -> Operand:
    """Return the row or column of the results where a value is found. That of a range is a reference."""
    down = line.shape == (results.height, 1)
    if not down and line.shape != (1, results.width):
        raise VALUE
    if (at := _x_position(wanted, line, mode, search)) is None:
        return NA if if_not_found is OMITTED else if_not_found
    row, column, shape = (at, 0, (1, results.width)) if down else (0, at, (results.height, 1))
    if shape == (1, 1) and not isinstance(results, Range):
        return results.cell(row, column)
    return results.part(row, column, *shape)


def _x_position(wanted: Value, line: Cells, mode: int, search: int | None) -> int | None:
    """Search as XMATCH does. Only its binary modes need sorted cells, and they do not check for them."""
    checked(wanted)
    search = _FORWARDS if search is None else search
    is_binary, backwards = abs(search) == _BINARY, search < 0
    last_mode = _OR_LARGER if is_binary else _REGEX
    if min(line.shape) > 1 or abs(search) not in (_FORWARDS, _BINARY) or not _OR_SMALLER <= mode <= last_mode:
        raise VALUE
    if is_binary:
        return bisect_line(line, wanted, not backwards, mode)
    line = searchable(line)
    if mode == _REGEX:
        return find(line, _Regex(wanted), backwards) if isinstance(wanted, str) else None
    at = find(line, equal_or_pattern(wanted) if mode == _WILDCARDS else Equal(wanted), backwards)
    if at is not None or mode in (_EXACT, _WILDCARDS) or (test := nearest(line, wanted, mode == _OR_LARGER)) is None:
        return at
    return find(line, test, backwards)
