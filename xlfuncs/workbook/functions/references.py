"""The functions that find cells, and those that tell where cells are. None of them reads a cell."""

from functools import cached_property, lru_cache

from xlfuncs.cells.values import REF, VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.functions.coercion import checked
from xlfuncs.workbook.functions.operands import Array, Cells, Context, NotCalculated, Range, Union
from xlfuncs.workbook.functions.registry import ArrayOrValue, RangeOrValue, function

_KEPT_NUMBERINGS = 8  # Formulas that are filled down share ROW($A$1:$A$9000), but one of a whole column takes 32 MB.
_NOT_GIVEN = -(2**63) + 1  # INDEX(A1:C3,2) and INDEX(A1:C3,2,) differ. No float converts to this integer.


@function("INDEX")
def index(source: ArrayOrValue, row: int, column: int = _NOT_GIVEN, area: int | None = None) -> Cells | Value:
    """Return a cell, or for 0 a whole row or column. The part of a reference is a reference."""
    cells = source if area is None and isinstance(source, Cells) else _area_of(source, 1 if area is None else area)
    height, width = cells.height, cells.width
    if column == _NOT_GIVEN:
        if height > 1 and width > 1 and row > 0 and type(cells) is Range:
            raise REF
        row, column = (0, row) if height == 1 else (row, 0)
    if row < 0 or column < 0:
        raise VALUE
    if height == 1 and column == 0 and 1 < row <= width:
        raise NotCalculated(f"INDEX asks for row {row} of a single row. Give {row} as the column, or leave out the 0")
    if row > height or column > width:
        raise REF
    top, height = (row - 1, 1) if row else (0, height)
    left, width = (column - 1, 1) if column else (0, width)
    if height == width == 1 and type(cells) is not Range:
        return cells.cell(top, left)
    return cells.part(top, left, height, width)


def _area_of(source: ArrayOrValue, number: int) -> Cells:
    """Return one area of a reference, counted from 1. An array or a value is a single area."""
    areas: tuple[Cells, ...]
    if isinstance(source, Union):
        areas = source.ranges
        if len({cells.sheet for cells in source.ranges}) > 1:
            raise VALUE
    else:
        areas = (source if isinstance(source, Cells) else Array([checked(source)], 1, 1),)
    if not 1 <= number <= len(areas):
        raise VALUE if number < 1 else REF
    return areas[number - 1]


@function("OFFSET", locates=True)
def offset(start: Range, rows: int, columns: int, height: float | None = None, width: float | None = None) -> Range:
    """Return the cells at a distance from others. A negative height runs up from there, and a negative width left."""
    top, bottom = _edges(start.area.top + rows, start.height if height is None else height)
    left, right = _edges(start.area.left + columns, start.width if width is None else width)
    return start.moved_to(Area(top, left, bottom, right))


def _edges(first: int, size: float) -> tuple[int, int]:
    """Return the first and last row or column. Excel drops a size's fraction, but takes one under 1 as 1."""
    if size == 0:
        raise REF
    more = max(int(abs(size)) - 1, 0)
    return (first, first + more) if size > 0 else (first - more, first)


@function("ROW", first_unless_array=True)
def row_numbers(context: Context, cells: Range | None = None) -> float | Array:
    top, _, bottom, _ = _own_area(context) if cells is None else cells.area
    return float(top) if top == bottom else _numbering(top, bottom - top + 1, 1)


@function("COLUMN", first_unless_array=True)
def column_numbers(context: Context, cells: Range | None = None) -> float | Array:
    _, left, _, right = _own_area(context) if cells is None else cells.area
    return float(left) if left == right else _numbering(left, 1, right - left + 1)


def _own_area(context: Context) -> tuple[int, int, int, int]:
    """Return the calling cell, or all the cells of an array formula that was entered with Ctrl+Shift+Enter."""
    sheet, row, column = context.place
    formula = context.model.sheets[sheet].formulas.get((row, column))
    return formula.area if formula and formula.kind == "fixed" and formula.area else (row, column, row, column)


class _Numbering(Array):
    """Consecutive numbers, which are listed only when they are needed. A plain formula reads just the first."""

    def __init__(self, first: int, height: int, width: int) -> None:
        super().__init__([], height, width)
        del self.stored
        self._first = first

    @cached_property
    def stored(self) -> list[Value]:  # type: ignore[override]
        return list(map(float, range(self._first, self._first + self.height * self.width)))

    def cell(self, row: int, column: int) -> Value:
        return float(self._first + min(row, self.height - 1) + min(column, self.width - 1))


_numbering = lru_cache(_KEPT_NUMBERINGS)(_Numbering)


@function("ROWS")
def count_rows(cells: ArrayOrValue) -> int:
    return _shape(cells)[0]


@function("COLUMNS")
def count_columns(cells: ArrayOrValue) -> int:
    return _shape(cells)[1]


def _shape(cells: ArrayOrValue) -> tuple[int, int]:
    if isinstance(cells, Cells):
        return cells.shape
    if isinstance(cells, Union):
        raise REF
    checked(cells)
    return 1, 1


@function("AREAS")
def count_areas(reference: RangeOrValue) -> int:
    if isinstance(reference, Range | Union):
        return len(reference.ranges) if isinstance(reference, Union) else 1
    raise reference if isinstance(reference, FormulaError) else VALUE


@function("ISREF")
def is_reference(operand: RangeOrValue) -> bool:
    return isinstance(operand, Range | Union)
