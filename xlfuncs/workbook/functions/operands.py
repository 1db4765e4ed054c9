"""What a part of a formula can give, besides one value: an array, a range, several ranges or a LAMBDA."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from itertools import chain
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from xlfuncs.cells.values import NA, REF, Rows, Value
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.model import Model

MAX_ARRAY = 20_000_000
"""The most cells that one array holds in memory. Each takes up to 32 bytes, and a formula may have several arrays."""

_T = TypeVar("_T")


class NotCalculated(Exception):
    """A formula that we cannot calculate as Excel would. It is no error value, so IFERROR cannot hide it.

    The reason completes the sentence "Not calculated: ...". The cell may keep the value that Excel stored.
    """

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Refused(NotCalculated):
    """A formula past a limit, or one that is wrong whatever Excel stored for it."""


class MacroCall(NotCalculated):
    """A call of a macro, which may read any cell. Its stored value is stale once any input changes."""


class Omitted(Enum):
    """An argument that is left out between two commas."""

    OMITTED = "omitted"


OMITTED = Omitted.OMITTED


def refuse_large(height: int, width: int) -> None:
    """Refuse an array of this size before any memory is taken for it."""
    if height * width > MAX_ARRAY:
        raise Refused(
            f"it needs an array of {height:,} by {width:,} cells, over the limit of {MAX_ARRAY:,}. Use smaller ranges"
        )


class Cells:
    """A rectangle of values: a range or an array. Rows, columns and positions count from 0, row by row."""

    __slots__ = ()
    height: int
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def cell(self, row: int, column: int) -> Value:
        """Return one cell. In a range, no other cell is calculated for it."""
        raise NotImplementedError

    def array(self) -> "Array":
        """Return all the cells, calculated."""
        raise NotImplementedError

    def array_if_ready(self) -> "Array | None":
        """Return all the cells, or None if some are still to be calculated and so might depend on the caller."""
        raise NotImplementedError

    def part(self, top: int, left: int, height: int, width: int) -> "Cells":
        """Return a rectangle inside this one. The part of a range is a range, and is not read yet."""
        raise NotImplementedError

    def filled(self) -> list[Value]:
        """Return the cells that are not blank, row by row. It is quick even for a whole sheet."""
        raise NotImplementedError

    @property
    def memo(self) -> dict[Hashable, Any]:
        """What has been worked out from these cells. A range's is shared by all formulas, until a cell changes."""
        raise NotImplementedError

    def remembered(self, work: Callable[[Any], _T]) -> _T:
        """Return `work(self)`, such as an index or a statistic, which is done once for all who ask."""
        memo = self.memo
        if work not in memo:
            memo[work] = work(self)
        found: _T = memo[work]
        return found


class Array(Cells):
    """Values in rows and columns. An array never changes.

    A whole column is mostly blank, so an array may store fewer rows and columns than it has. Its last stored row then
    stands for every row below it, and its last stored column for every column to the right.
    """

    numbers: Any = None
    """`stored` as a flat NumPy array of floats, if NumPy calculated this array and every cell is a number."""

    def __init__(self, stored: list[Value], height: int, width: int, stored_shape: tuple[int, int] | None = None):
        self.stored, self.height, self.width = stored, height, width
        self.stored_shape = stored_shape or (height, width)
        self._memo: dict[Hashable, Any] = {}

    @staticmethod
    def from_rows(rows: Sequence[Sequence[Value]]) -> "Array":
        return Array(list(chain.from_iterable(rows)), len(rows), len(rows[0]))

    @property
    def cells(self) -> list[Value]:
        """Every cell, row by row."""
        return self.stretched(self.height, self.width)

    @property
    def rows(self) -> Rows:
        cells, width = self.cells, self.width
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    @property
    def memo(self) -> dict[Hashable, Any]:
        return self._memo

    def cell(self, row: int, column: int) -> Value:
        height, width = self.stored_shape
        return self.stored[min(row, height - 1) * width + min(column, width - 1)]

    def stored_numbers(self) -> Any:
        """Return the numbers among the stored cells as a NumPy array, or None if NumPy did not calculate this array.

        It raises the first error among them.
        """
        return None

    def array(self) -> "Array":
        return self

    def array_if_ready(self) -> "Array":
        return self

    def part(self, top: int, left: int, height: int, width: int) -> "Array":
        if (height, width) == self.shape:
            return self
        key = top, left, height, width
        if key not in self._memo:
            stored, (stored_height, stored_width) = self.stored, self.stored_shape
            top, left = min(top, stored_height - 1), min(left, stored_width - 1)
            shape = min(height, stored_height - top), min(width, stored_width - left)
            starts = range(top * stored_width + left, (top + shape[0]) * stored_width, stored_width)
            cells = list(chain.from_iterable(stored[start : start + shape[1]] for start in starts))
            self._memo[key] = Array(cells, height, width, shape)
        found: Array = self._memo[key]
        return found

    def filled(self) -> list[Value]:
        height, width = self.stored_shape
        below = self.stored[-width:] if height < self.height else []
        beside = self.stored[width - 1 :: width] if width < self.width else []
        cells = self.stored if all(cell is None for cell in below + beside) else self.cells
        return [cell for cell in cells if cell is not None]

    def stretched(self, height: int, width: int) -> list[Value]:
        """Return the cells at a size no smaller than the stored one, by Excel's rule for arrays of unequal sizes.

        A single row or column repeats. Past the edge of a longer one lies #N/A.
        """
        cells, (stored_height, stored_width) = self.stored, self.stored_shape
        if (height, width) == self.stored_shape:
            return cells
        refuse_large(height, width)
        if width > stored_width:
            inside = width if self.width == 1 else min(width, self.width)
            wider: list[Value] = []
            for end in range(stored_width, len(cells) + 1, stored_width):
                wider += cells[end - stored_width : end] + [cells[end - 1]] * (inside - stored_width)
                wider += [NA] * (width - inside)
            cells = wider
        inside = height if self.height == 1 else min(height, self.height)
        return cells + cells[-width:] * (inside - stored_height) + [NA] * ((height - inside) * width)


class Sheets(Protocol):
    """The cells of a workbook, each of which is calculated when it is first read."""

    model: Model

    def value_at(self, sheet: int, row: int, column: int) -> Value: ...

    def array(self, sheet: int, area: Area) -> Array: ...

    def is_ready(self, sheet: int, area: Area) -> bool: ...

    def filled(self, sheet: int, area: Area) -> list[Value]: ...

    def memo(self, sheet: int, area: Area) -> dict[Hashable, Any]: ...

    def used_part(self, sheet: int, area: Area) -> Area: ...

    def note_read(self, sheet: int, area: Area) -> None: ...


class Range(Cells):
    """A reference to cells on a sheet. They are read only when they are asked for."""

    __slots__ = ("area", "height", "sheet", "sheets", "width")

    def __init__(self, sheets: Sheets, sheet: int, area: Area) -> None:
        self.sheets, self.sheet, self.area = sheets, sheet, area
        self.height, self.width = area[2] - area[0] + 1, area[3] - area[1] + 1

    @property
    def memo(self) -> dict[Hashable, Any]:
        return self.sheets.memo(self.sheet, self.area)

    def cell(self, row: int, column: int) -> Value:
        return self.sheets.value_at(self.sheet, self.area[0] + row, self.area[1] + column)

    def array(self) -> Array:
        return self.sheets.array(self.sheet, self.area)

    def array_if_ready(self) -> Array | None:
        return self.array() if self.sheets.is_ready(self.sheet, self.area) else None

    def part(self, top: int, left: int, height: int, width: int) -> "Range":
        top, left = self.area[0] + top, self.area[1] + left
        return Range(self.sheets, self.sheet, Area(top, left, top + height - 1, left + width - 1))

    def filled(self) -> list[Value]:
        return self.sheets.filled(self.sheet, self.area)

    def moved_to(self, area: Area) -> "Range":
        """Return other cells of the same sheet, as OFFSET does, and note that the current formula depends on them."""
        if not area.fits_a_sheet:
            raise REF
        self.sheets.note_read(self.sheet, area)
        return Range(self.sheets, self.sheet, area)


class Union(NamedTuple):
    """Several ranges as one reference: (A1,C1:D1), or Jan:Dec!B2 across sheets."""

    ranges: tuple[Range, ...]


class RangeArray(NamedTuple):
    """An array of references, as OFFSET and INDIRECT give for an array. Only a function of a range can open it."""

    ranges: Array  # its cells are ranges or errors


class Lambda:
    """A function that a formula has defined, with the variables that it could see there."""

    __slots__ = ("apply", "parameters", "required")

    def __init__(self, parameters: int, required: int, apply: Callable[[tuple["Operand", ...], bool], "Operand"]):
        """`apply` takes the arguments, and whether a function such as MAP is the caller."""
        self.parameters, self.required, self.apply = parameters, required, apply

    def __call__(self, *arguments: "Operand") -> "Operand":
        """Return the result for these arguments, which may be a reference. The wrong number of them gives #VALUE!."""
        return self.apply(arguments, True)


Operand: TypeAlias = Value | Cells | Union | RangeArray | Lambda | Omitted


class Context(Protocol):
    """What a function may ask about the cell that calls it."""

    model: Model

    @property
    def place(self) -> Place: ...

    def reference(self, text: str) -> Operand:
        """Return the cells that an A1 address, a name or a table's column stands for, or else #REF!."""
