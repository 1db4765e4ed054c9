"""Finding the cells that meet the criteria of COUNTIFS, SUMIFS and the like.

The first tested range is read whole. Of any other range, a cell that is still to be calculated is read only if it has
met the criteria before it. So a total of earlier years closes no cycle, though later years depend on it.
"""

import sys
from collections.abc import Iterator
from itertools import compress
from typing import Any, TypeAlias

from xlfuncs.cells.values import Value
from xlfuncs.workbook.functions.aggregate_inputs import numbers_among
from xlfuncs.workbook.functions.lookup_blocks import SHORT, blocks, is_worth_reading_whole
from xlfuncs.workbook.functions.lookup_index import CellTest, count_work, index_if_reused
from xlfuncs.workbook.functions.operands import Array, Cells, Range

Condition: TypeAlias = tuple[Cells, CellTest]
Positions: TypeAlias = Any
"""Places in a rectangle, counted row by row, in order: a range, a list or NumPy's array."""
_Rectangle: TypeAlias = tuple[int, int, int, int]  # top, left, height, width

_FEW = 100  # Python tries so many cells in the time that NumPy takes to start on them.
_SCANS_PER_VECTOR = 4  # Turning a range into NumPy's arrays costs about so many scans.
_CELLS_PER_IMPORT = 300_000  # Python tries about so many cells in the time that NumPy takes to load.


def count_matches(conditions: list[Condition]) -> int:
    """Count the places where every range passes its test."""
    matches = _matches(conditions, None, conditions[0][0].shape)
    return sum(len(positions) for positions, _ in matches)


def amounts(values: Cells, conditions: list[Condition]) -> Iterator[Any]:
    """Yield the numbers at the places that meet every condition, as lists or NumPy's arrays. Raise an error there."""
    for positions, part in _matches(conditions, values, values.shape):
        assert part is not None
        if type(positions) not in (list, range):
            from xlfuncs.workbook.functions.conditional_arrays import numbers_at

            yield numbers_at(part, positions)
            continue
        yield numbers_among(part.filled() if type(positions) is range else _cells_at(part, positions))


_Matches: TypeAlias = Iterator[tuple[Positions, Cells | None]]


def _matches(conditions: list[Condition], values: Cells | None, shape: tuple[int, int]) -> _Matches:
    """Yield the positions that match in each part of the ranges, with that part of the values. A `range` means all."""
    height, width = shape
    if not conditions:
        yield range(height * width), values
        return
    first = conditions[0][0]
    if isinstance(first, Range) and height > width and not is_worth_reading_whole(first):
        for start, stop in blocks(first.area.top, 0, height):
            yield from _matches_in_one(*_parts(conditions, values, (start, 0, stop - start, width)))
    else:
        yield from _matches_in_one(conditions, values)


def _matches_in_one(conditions: list[Condition], values: Cells | None) -> _Matches:
    """Search the part of the first range that is in use. The blanks below and beside it all pass or all fail."""
    (first, test), *others = conditions
    array = first.array()
    if array.stored_shape == array.shape or array is first:
        yield _select(array, test, others), values
        return
    height, width = array.stored_shape
    used_others, used_values = _parts(others, values, (0, 0, height, width))
    yield _select(array.part(0, 0, height, width), test, used_others), used_values
    if test.passes(None):
        for blank in (0, width, height, array.width - width), (height, 0, array.height - height, array.width):
            if min(blank[2:]) > 0:
                yield from _matches(*_parts(others, values, blank), blank[2:])


def _parts(
    conditions: list[Condition], values: Cells | None, where: _Rectangle
) -> tuple[list[Condition], Cells | None]:
    return [(cells.part(*where), test) for cells, test in conditions], values and values.part(*where)


def _select(first: Array, first_test: CellTest, others: list[Condition]) -> Positions:
    """Start from the fewest positions that an index gives, and put the other tests to those."""
    size = first.height * first.width
    conditions: list[Condition] = [(first, first_test), *others]
    positions: Positions = range(size)
    leader = None
    for condition in conditions if size >= SHORT else ():
        cells, test = condition
        array = cells.array_if_ready() if test.is_indexed and len(positions) > 1 else None
        index = index_if_reused(array) if array else None
        if index and len(found := index.matching(test)) <= len(positions):
            positions, leader = found, condition
    remaining = [condition for condition in conditions if condition is not leader]
    if len(positions) > _FEW and _is_worth_numpy(first, len(positions)):
        from xlfuncs.workbook.functions.conditional_arrays import select

        return select(first, positions, remaining)
    for cells, test in remaining:
        positions = list(compress(positions, map(test.passes, _cells_at(cells, positions))))
    return positions


def _is_worth_numpy(first: Array, cells_to_try: int) -> bool:
    """Tell whether Python has by now spent as long on these cells as it takes to hand them to NumPy."""
    cost = _SCANS_PER_VECTOR * first.height * first.width + _CELLS_PER_IMPORT * ("numpy" not in sys.modules)
    return count_work(first, "cells tried", cells_to_try) > cost


def _cells_at(cells: Cells, positions: Positions) -> list[Value]:
    array = cells.array_if_ready() if len(positions) > SHORT or isinstance(cells, Array) else None
    if array is not None and array.stored_shape == array.shape:
        return list(map(array.stored.__getitem__, positions))
    read, width = cells.cell, cells.width
    return [read(at // width, at % width) for at in positions]
