"""Searching one row or column: for the first cell that passes a test, by binary search, or for the nearest value.

A cell that is still to be calculated is read only when the search reaches it, since it may depend on the caller.
"""

from bisect import bisect_left, bisect_right
from typing import Any

from xlfuncs.cells.values import Value
from xlfuncs.workbook.functions.criteria import Equal, OfKind, Unequal
from xlfuncs.workbook.functions.lookup_blocks import SHORT, blocks, is_worth_reading_whole, stretch
from xlfuncs.workbook.functions.lookup_index import CellTest, count_work, index_if_reused, index_of, sort_key
from xlfuncs.workbook.functions.operands import Array, Cells, Range

_BINARY_SEARCHES = "binary searches"  # a key of an array's memo


def searchable(line: Cells) -> Cells:
    """Return a range's array if it is all calculated and is searched often, or else the range."""
    if type(line) is Range and line.height * line.width > SHORT and is_worth_reading_whole(line):
        return line.array_if_ready() or line
    return line


def cell_at(line: Cells, at: int) -> Value:
    return line.cell(at, 0) if line.width == 1 else line.cell(0, at)


def find(line: Cells, test: CellTest, backwards: bool = False) -> int | None:
    """Return the position of the first cell that passes a test, or of the last."""
    return _find(line, test, 0, line.height * line.width, backwards)


def _find(line: Cells, test: CellTest, start: int, stop: int, backwards: bool = False) -> int | None:
    """Search between two positions. A search backwards in an array always takes in all of it."""
    if isinstance(line, Array):
        at = _last_in_array(line, test) if backwards else _first_in_array(line, test, start, stop)
        return at if at is not None and at < stop else None
    assert isinstance(line, Range)
    step = -1 if backwards else 1
    if stop - start <= SHORT:
        return next((at for at in range(start, stop)[::step] if test.passes(cell_at(line, at))), None)
    pieces = _blocks_of(line, start, stop)
    if len(pieces) == 1:
        if (array := stretch(line, start, stop).array_if_ready()) is not None:
            at = find(array, test, backwards)
            return None if at is None else start + at
        pieces = [(start, (start + stop) // 2), ((start + stop) // 2, stop)]
    for piece in pieces[::step]:
        if (at := _find(line, test, *piece, backwards)) is not None:
            return at
    return None


def _blocks_of(line: Range, start: int, stop: int) -> list[tuple[int, int]]:
    return blocks(line.area.top if line.width == 1 else line.area.left, start, stop)


def _stored_part(line: Array) -> Array:
    """Return the cells that an array stores. The last of them stands for all the rest."""
    return line.part(0, 0, *line.stored_shape)


def _first_in_array(line: Array, test: CellTest, start: int, stop: int) -> int | None:
    if start >= max(line.stored_shape):
        return start if test.passes(cell_at(line, start)) else None
    if (flags := _equal_numbers(line, test)) is not None:
        at = start + int(flags[start:].argmax())
        return at if flags[at] else None
    stored = _stored_part(line)
    # The steps of one binary search cover separate stretches, so they are no sign that the array is reused.
    if (start == 0 or line.memo.get(_BINARY_SEARCHES, 0) > 1) and (index := index_if_reused(stored)):
        return test.first_in(index, start)
    found = test.scan(stored.stored[start:stop])
    return None if found is None else start + found


def _last_in_array(line: Array, test: CellTest) -> int | None:
    last = max(line.stored_shape) - 1
    if (flags := _equal_numbers(line, test)) is not None:
        places = flags.nonzero()[0]
    elif (index := index_if_reused(_stored_part(line))) is not None:
        places = index.matching(test)
    else:
        from_end = test.scan(line.stored[::-1])
        places = [] if from_end is None else [last - from_end]
    if len(places) == 0:
        return None
    return line.height * line.width - 1 if places[-1] == last else int(places[-1])


def _equal_numbers(line: Array, test: CellTest) -> Any:
    """Return which stored cells equal a value, for an array that NumPy has calculated. Otherwise return None."""
    if line.numbers is None or type(test) is not Equal or type(test.target) is not float:
        return None
    return line.numbers == test.target


def binary_search(line: Cells, wanted: Value, rising: bool) -> int | None:
    """Return the last position in a sorted line that does not pass a value, by binary search.

    Like Excel, it steps over cells of other kinds, and does not check that the line is sorted.
    """
    if isinstance(line, Array):
        count_work(line, _BINARY_SEARCHES)
    target, of_kind = sort_key(wanted), OfKind(wanted)
    low, high, found = 0, line.height * line.width - 1, None
    while low <= high:
        at = middle = (low + high) // 2
        if type(cell := cell_at(line, at)) is not type(wanted):
            if (following := _find(line, of_kind, middle + 1, high + 1)) is None:
                high = middle - 1
                continue
            at, cell = following, cell_at(line, following)
        if (key := sort_key(cell)) == target:
            if not rising or at == high or sort_key(cell_at(line, at + 1)) != target:
                return at
            after = _find(line, Unequal(wanted), at + 1, high + 1)
            return high if after is None else after - 1
        if (key < target) == rising:
            found, low = at, at + 1
        else:
            high = middle - 1
    return found


def bisect_line(line: Cells, wanted: Value, rising: bool, side: int) -> int | None:
    """Search as XMATCH's binary modes do. Failing an equal cell, a `side` of 1 or -1 takes a larger or smaller one.

    Unlike `binary_search`, it compares cells of every kind in sort order, in which blanks come last either way.
    """
    target, length = sort_key(wanted), line.height * line.width
    low, high = 0, length - 1
    while low <= high:
        middle = (low + high) // 2
        key = sort_key(cell := cell_at(line, middle))
        if key < target if rising else key >= target and cell is not None:
            low = middle + 1
        else:
            high = middle - 1
    smaller, no_smaller = (high, low) if rising else (low, high)
    if 0 <= no_smaller < length and (side > 0 or sort_key(cell_at(line, no_smaller)) == target):
        return no_smaller
    return smaller if side < 0 and 0 <= smaller < length and cell_at(line, smaller) is not None else None


def nearest(line: Cells, wanted: Value, larger: bool) -> Equal | None:
    """Return the test for the next larger or smaller value in a line, which need not be sorted."""
    pieces, target = [line], sort_key(wanted)
    if isinstance(line, Range) and not is_worth_reading_whole(line):
        pieces = [stretch(line, *piece) for piece in _blocks_of(line, 0, line.height * line.width)]
    candidates = []
    for piece in pieces:
        index = index_of(_stored_part(piece.array()))
        at = bisect_right(index.in_order, target) if larger else bisect_left(index.in_order, target) - 1
        if 0 <= at < len(index.in_order):
            candidates.append(index.cells[index.places[index.in_order[at]][0]])
    return Equal((min if larger else max)(candidates, key=sort_key)) if candidates else None
