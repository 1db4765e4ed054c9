"""Where a cell is. Rows and columns count from 1, and sheets from 0."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

Position = tuple[int, int]  # row, column
Place = tuple[int, int, int]  # sheet, row, column

_CELL = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)", re.IGNORECASE)


@cache
def column_letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


@cache
def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def quoted(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'"


def unquoted(sheet: str) -> str:
    """Return a sheet's name as a formula holds it, less any quotes."""
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet


class Area(NamedTuple):
    """A rectangle of cells, edges included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        """Read B2 or B2:C5."""
        corners = [(int(row), column_number(letters)) for letters, row in _CELL.findall(text)]
        return cls(*corners[0], *corners[-1])

    @classmethod
    def sized(cls, top: int, left: int, height: int = 1, width: int = 1) -> "Area":
        return cls(top, left, top + height - 1, left + width - 1)

    def __str__(self) -> str:
        first = cell_name(self.top, self.left)
        return first if self.size == 1 else f"{first}:{cell_name(self.bottom, self.right)}"

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    @property
    def is_block(self) -> bool:
        """Whether it has both several rows and several columns."""
        return self.top < self.bottom and self.left < self.right

    @property
    def fits_a_sheet(self) -> bool:
        return 1 <= self.top <= self.bottom <= LAST_ROW and 1 <= self.left <= self.right <= LAST_COLUMN

    def positions(self) -> Iterator[Position]:
        return product(self.rows, self.columns)

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def overlap(self, other: "Area") -> "Area | None":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Area(top, left, bottom, right) if top <= bottom and left <= right else None


WHOLE_SHEET = Area(1, 1, LAST_ROW, LAST_COLUMN)
