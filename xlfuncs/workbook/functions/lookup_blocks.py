"""Cutting a range into blocks that overlapping ranges share.

A formula such as COUNTIF($A$1:A9,A9) has another range in every row, and to read each one whole is quadratic. So a
range is cut into blocks whose lengths are powers of two, each starting at a multiple of its length on the sheet (dyadic
intervals, as in a segment tree). There are few of them, each has its own index, and none lies outside the range.
"""

from xlfuncs.workbook.functions.lookup_index import count_work
from xlfuncs.workbook.functions.operands import Cells, Range

SHORT = 32
"""So few cells are tried one by one, as quickly as their index is found."""
_CELLS_PER_SEARCH = 128  # Reading and indexing so many cells takes about as long as one search by blocks.
_WHOLE_COLUMN = 2**19  # A range with more rows is a column to its end, of which only the used part is ever read.


def is_worth_reading_whole(cells: Range) -> bool:
    """Count a search of a range, and tell whether its searches by blocks have by now cost as much as one index."""
    length = max(cells.height, cells.width)
    if not _CELLS_PER_SEARCH < length <= _WHOLE_COLUMN:
        return True
    return count_work(cells, "searches") * _CELLS_PER_SEARCH >= length


def blocks(origin: int, start: int, stop: int) -> list[tuple[int, int]]:
    """Return the start and stop of each block, for a range whose position 0 is the sheet's row or column `origin`.

    The ends that fill no block of `SHORT` cells are pieces of their own.
    """
    found = []
    while start < stop:
        on_sheet, left = origin - 1 + start, stop - start
        if on_sheet % SHORT or left < SHORT:
            length = min(left, SHORT - on_sheet % SHORT)
        else:
            longest = 1 << left.bit_length() - 1
            length = min(longest, on_sheet & -on_sheet or longest)
        found.append((start, start + length))
        start += length
    return found


def stretch(line: Cells, start: int, stop: int) -> Cells:
    """Return a part of a single row or column."""
    return line.part(start, 0, stop - start, 1) if line.width == 1 else line.part(0, start, 1, stop - start)
