"""Compiled references, and the operators that make one reference from others."""

from collections.abc import Callable, Sequence
from typing import Any

from xlfuncs.cells.values import NULL, REF, VALUE
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.evaluator.keys import COLUMN, SHEET, key_of, place_of
from xlfuncs.workbook.evaluator.store import Code, Pending, Scope, Store, constant_code
from xlfuncs.workbook.functions.operands import Array, Operand, Range, RangeArray, Union
from xlfuncs.workbook.parser.bound import Ref


def cell_value(store: Store, node: Ref) -> Code:
    """Compile the reading of one cell. Its key is the formula's own, with the parts that have a $ replaced."""
    get, calculate = store.values.get, store.calculate
    (row, row_moves), (column, column_moves) = node.span.top, node.span.left
    base = key_of(node.sheet, row, column)

    def fixed(at: int, scope: Scope) -> Any:
        value = get(base)
        return calculate(base, value) if type(value) is Pending else value

    def relative(at: int, scope: Scope) -> Any:
        value = get(key := at % SHEET + base)
        return calculate(key, value) if type(value) is Pending else value

    def in_fixed_column(at: int, scope: Scope) -> Any:
        value = get(key := at % COLUMN + base)
        return calculate(key, value) if type(value) is Pending else value

    def in_fixed_row(at: int, scope: Scope) -> Any:
        value = get(key := at % SHEET - at % COLUMN + base)
        return calculate(key, value) if type(value) is Pending else value

    if row_moves:
        return relative if column_moves else in_fixed_column
    return in_fixed_row if column_moves else fixed


def variable_cell_value(store: Store, slot: int) -> Code:
    """Compile the reading of a variable that holds a reference to one cell, or else a value."""
    get, calculate = store.values.get, store.calculate

    def variable_cell(at: int, scope: Scope) -> Any:
        if type(cell := scope[slot]) is not Range:
            return cell
        value = get(key := cell.sheet * SHEET + cell.area[1] * COLUMN + cell.area[0])
        return calculate(key, value) if type(value) is Pending else value

    return variable_cell


def reference(store: Store, node: Ref) -> Code:
    sheet, span = node.sheet, node.span
    (top, top_moves), (left, left_moves), (bottom, bottom_moves), (right, right_moves) = span
    if not (top_moves or left_moves or bottom_moves or right_moves):
        return constant_code(Range(store, sheet, span.at(1, 1)))

    def moving(at: int, scope: Scope) -> Range:
        column, row = divmod(at % SHEET, COLUMN)
        area = Area(
            top + row * top_moves,
            left + column * left_moves,
            bottom + row * bottom_moves,
            right + column * right_moves,
        )
        is_plain = 0 < area[0] <= area[2] and 0 < area[1] <= area[3] and not node.wraps
        return Range(store, sheet, area if is_plain else span.at(row, column))

    return moving


def intersect(operand: Code, explicit: bool) -> Code:
    def intersection(at: int, scope: Scope) -> Operand:
        found: Operand = operand(at, scope)
        if type(found) is Range:
            if found.height == found.width == 1:
                return found
            _, row, column = place_of(at)
            top, left = found.area[:2]
            down, across = (row - top) * (found.height > 1), (column - left) * (found.width > 1)
            return found.part(down, across, 1, 1) if 0 <= down < found.height and 0 <= across < found.width else VALUE
        if explicit and type(found) is RangeArray:
            return found.ranges.cell(0, 0)
        return found.cell(0, 0) if explicit and isinstance(found, Array) else found

    return intersection


def index(source: Code, position: Code, general: Callable[..., Operand]) -> Code:
    """Compile INDEX with one position. It has a short path for a whole number that lies within a single column."""

    def indexed(at: int, scope: Scope) -> Operand:
        cells, row = source(at, scope), position(at, scope)
        if type(cells) is Range and type(row) is float and cells.width == 1 <= row <= cells.height and row.is_integer():
            top, column = cells.area[0] + int(row) - 1, cells.area[1]
            return Range(cells.sheets, cells.sheet, Area(top, column, top, column))
        return general(cells, row)

    return indexed


def spill_range(operand: Code, area_of: Callable[[Place], Area | None]) -> Code:
    def spill(at: int, scope: Scope) -> Operand:
        anchor = operand(at, scope)
        if type(anchor) is not Range or anchor.shape != (1, 1):
            return anchor if isinstance(anchor, FormulaError) else REF
        anchor.cell(0, 0)  # Its size is known only once it is calculated.
        area = area_of((anchor.sheet, anchor.area.top, anchor.area.left))
        return Range(anchor.sheets, anchor.sheet, area) if area else REF

    return spill


def combined(sign: str, operands: Sequence[Code]) -> Code:
    """Compile the range between references (:), their intersection (a space) or their union (,)."""
    combine = {":": _between, " ": _common, ",": _union}[sign]

    def combination(at: int, scope: Scope) -> Operand:
        sides = []
        for operand in operands:
            side = operand(at, scope)
            if not isinstance(side, Range | Union):
                return side if isinstance(side, FormulaError) else VALUE
            sides.append(side.ranges if isinstance(side, Union) else (side,))
        return combine(sides)

    return combination


def _union(sides: list[tuple[Range, ...]]) -> Operand:
    return Union(tuple(cells for side in sides for cells in side))


def _between(sides: list[tuple[Range, ...]]) -> Operand:
    ends = [*sides[0], *sides[1]]
    if len({end.sheet for end in ends}) > 1:
        return VALUE
    tops, lefts, bottoms, rights = zip(*(end.area for end in ends), strict=True)
    return ends[0].moved_to(Area(min(tops), min(lefts), max(bottoms), max(rights)))


def _common(sides: list[tuple[Range, ...]]) -> Operand:
    if len({cells.sheet for side in sides for cells in side}) > 1:
        return VALUE
    shared = ((one, one.area.overlap(other.area)) for one in sides[0] for other in sides[1])
    ranges = tuple(Range(one.sheets, one.sheet, area) for one, area in shared if area)
    return Union(ranges) if len(ranges) > 1 else ranges[0] if ranges else NULL
