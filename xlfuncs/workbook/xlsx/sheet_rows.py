"""Finding the rows and cells in a sheet's XML."""

import re
from collections.abc import Iterator
from functools import cache

from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW, column_letters, column_number
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.markup import attributes
from xlfuncs.workbook.xlsx.package import prefix_of

_ROW_NUMBER = re.compile(r'\sr="(\d+)')


def rows(xml: str) -> Iterator[tuple[int, re.Match[str], int]]:
    """Yield each row's number, its start tag, and where its cells end."""
    p, number, end = prefix_of(xml), 0, 0
    next_row, closing, last = markup.row_pattern(p).search, f"</{p}row>", max(xml.rfind(f"</{p}sheetData>"), 0)
    while tag := next_row(xml, end, last):
        given = _ROW_NUMBER.search(tag[1])
        number = int(given[1]) if given else number + 1
        if not 0 < number <= LAST_ROW:
            raise ValueError(f"row {number}")
        end = tag.end() if tag[2] else xml.index(closing, tag.end())
        yield number, tag, end


def cells_in(xml: str, p: str, start: int, end: int) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield the cells of a row, each with its column."""
    column = 0
    for cell in markup.cell_pattern(p).finditer(xml, start, end):
        column = column_number(cell[1]) if cell[1] else column_of(cell[2], column)
        yield column, cell


def column_of(others: str, previous: int) -> int:
    """Return the column of a cell whose address comes after other attributes, or is left out."""
    address = attributes(others).get("r")
    return checked_column(address.rstrip("0123456789") if address else column_letters(previous + 1))


@cache
def checked_column(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and column_number(letters) <= LAST_COLUMN):
        raise ValueError(f"column {letters}")
    return column_number(letters)
