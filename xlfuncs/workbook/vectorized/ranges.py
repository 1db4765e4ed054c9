"""A workbook's ranges while it is compiled: as steps, and as the scalar functions may read them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, Protocol, cast

from xlfuncs.cells.values import Value
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.evaluator.keys import key_of, keys_in, place_of
from xlfuncs.workbook.functions.operands import Array
from xlfuncs.workbook.vectorized.compilation import Compilation
from xlfuncs.workbook.vectorized.kernels import Block
from xlfuncs.workbook.vectorized.operations import Call, Gather, NeedsRecalculation
from xlfuncs.workbook.vectorized.steps import Step, Term

LARGEST_RANGE = 2_000_000
"""The most cells that one step gathers."""
_SUMMED_AT_ONCE = 500  # cells, each of which holds an array until it is added


class DependsOnInput(BaseException):
    """A scalar function has asked for something that an input moves. It is no Exception, so that none catches it."""


class Ranges:
    """These are the `Sheets` of every Range that the compiler makes.

    A scalar function that reads only what no input moves gives its answer, as OFFSET, ROWS or INDEX with a constant
    position do. Any other raises DependsOnInput and becomes a step, so no list need say which function reads what.
    """

    def __init__(self, compiler: Compilation) -> None:
        self._compiler, self._store, self.model = compiler, compiler.calculation.store, compiler.calculation.model
        self._rows: dict[int, dict[int, list[int]]] = defaultdict(dict)  # of the varying cells, by sheet and column
        for sheet, row, column in map(place_of, sorted(compiler.varying)):
            self._rows[sheet].setdefault(column, []).append(row)
        self._gathered: dict[tuple[int, Area, bool], Term] = {}
        self._totals: dict[tuple[int, Area], Term] = {}

    def may_vary(self, sheet: int, area: Area) -> bool:
        """Tell whether an input may move any cell of an area."""
        by_column = self._rows[sheet]
        for column in area.columns if area.right - area.left < len(by_column) else by_column:
            rows = by_column.get(column) if area.left <= column <= area.right else None
            if rows and rows[-1] >= area.top and rows[bisect_left(rows, area.top)] <= area.bottom:
                return True
        return False

    def gathered(self, sheet: int, area: Area, is_reference: bool, reader: Place) -> Term:
        """Return an area's cells as a range, or as an array."""
        if (key := (sheet, area, is_reference)) not in self._gathered:
            if area.size > LARGEST_RANGE:
                raise NeedsRecalculation(f"reads a range of {area.size:,} cells")
            if self.may_vary(sheet, area):
                cells = self._compiler.cells(keys_in(sheet, area))
                term = self._compiler.graph.step(Gather(len(area.columns), is_reference), cells, reader)
            else:
                term = Block(self.array(sheet, area).rows, is_reference)
            self._gathered[key] = term
        return self._gathered[key]

    def total(self, sheet: int, area: Area, reader: Place) -> Term:
        """Return an area's SUM. A running total adds one more row or column to the total before it."""
        if (sheet, area) not in self._totals:
            so_far, more = [], area
            for head, last in _without_last_line(area):
                if (sheet, head) in self._totals:
                    so_far, more = [self._totals[sheet, head]], last
            for piece in _pieces(self.used_part(sheet, more)):
                cells = self.gathered(sheet, piece, True, reader)
                so_far = [self._compiler.graph.step(Call("SUM"), [*so_far, cells], reader)]
            self._totals[sheet, area] = so_far[0]
        return self._totals[sheet, area]

    def used_part(self, sheet: int, area: Area) -> Area:
        return self._store.used_part(sheet, area)

    def value_at(self, sheet: int, row: int, column: int) -> Value:
        term = self._compiler.cell(key_of(sheet, row, column))
        if type(term) is Step:
            raise DependsOnInput
        return cast(Value, term)

    def array(self, sheet: int, area: Area) -> Array:
        used = self.used_part(sheet, area)
        if self.may_vary(sheet, area):
            block = self.gathered(sheet, used, True, (sheet, area.top, area.left))
            if type(block) is not Block:
                raise DependsOnInput
            return Array(cast(list[Value], block.cells), len(area.rows), len(area.columns), block.shape)
        if not self._store.is_ready(sheet, area):
            self._compiler.cells(keys_in(sheet, used))  # which calculates them, or refuses one that is lost
        array = self._store.array(sheet, area)
        if array.remembered(_has_blank):
            self._compiler.blanks.add(key_of(sheet, area.bottom, area.right))
        return array

    def is_ready(self, sheet: int, area: Area) -> bool:
        return not self.may_vary(sheet, area)

    def filled(self, sheet: int, area: Area) -> list[Value]:
        return self.array(sheet, area).filled()

    def memo(self, sheet: int, area: Area) -> dict[Hashable, Any]:
        """Return the evaluator's own memo, unless that holds what was worked out from cells that may move."""
        if self.may_vary(sheet, area):
            return {}
        self._compiler.blanks.add(key_of(sheet, area.bottom, area.right))
        return self._store.memo(sheet, area)

    def note_read(self, sheet: int, area: Area) -> None:
        """Do nothing, since steps name what they read."""


def _has_blank(array: Array) -> bool:
    return None in array.stored


def _without_last_line(area: Area) -> Iterator[tuple[Area, Area]]:
    """Yield an area without its last row, and that row. Then yield the same for its last column."""
    yield area._replace(bottom=area.bottom - 1), area._replace(top=area.bottom)
    yield area._replace(right=area.right - 1), area._replace(left=area.right)


def _pieces(area: Area) -> Iterator[Area]:
    """Cut an area into parts of a few hundred cells, column by column."""
    width = max(1, _SUMMED_AT_ONCE // len(area.rows))
    for left in area.columns[::width]:
        for top in area.rows[::_SUMMED_AT_ONCE]:
            yield Area(top, left, min(top + _SUMMED_AT_ONCE - 1, area.bottom), min(left + width - 1, area.right))


class CompilationWithRanges(Compilation, Protocol):
    ranges: Ranges
