"""SUM, COUNT, MIN, MAX and AVERAGE. Over a range that grows row by row, each goes on from the row above."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add
from typing import Any

from xlfuncs.cells.values import Value
from xlfuncs.workbook.functions.aggregate_inputs import (
    SHORT,
    folded,
    numbers_among,
    numbers_of,
    separate,
    shared,
)
from xlfuncs.workbook.functions.coercion import parse_number
from xlfuncs.workbook.functions.operands import OMITTED, Array, Cells, Operand, Range
from xlfuncs.workbook.functions.operators import CANCELLED
from xlfuncs.workbook.functions.registry import Function, RangeCells, RangeOrValue, function, register

Tally = tuple[float, int, float]
"""The sum of some numbers, how many they are, and the last of them."""
NO_NUMBERS: Tally = 0.0, 0, 0.0


def added(numbers: Sequence[float], start: float = 0.0) -> float:
    """Add numbers one by one, as Excel does. Python's own `sum` gives other last digits from version 3.12 on."""
    return reduce(add, numbers, start)


def tallied(tally: Tally, cells: Sequence[Value]) -> Tally:
    total, count, last = tally
    for cell in cells:
        if type(cell) is float:
            total += cell
            count += 1
            last = cell
        elif isinstance(cell, Exception):
            raise cell
    return total, count, last


def _tally(operands: Sequence[Operand]) -> Tally:
    tally = NO_NUMBERS
    for operand in operands:
        if type(operand) is Range and operand.height < SHORT:
            is_one_cell = operand.height == operand.width == 1
            tally = tallied(tally, (operand.cell(0, 0),) if is_one_cell else operand.filled())
        elif tally[1] or not isinstance(operand, Cells):
            tally = _joined(tally, operand)
        else:
            tally = _tally_of(operand)
    return tally


def _joined(tally: Tally, operand: Operand) -> Tally:
    """Add one more argument. A long range is added as its own total, which other formulas may share."""
    if not isinstance(operand, Cells) or operand.height < SHORT:
        return tallied(tally, numbers_of([operand]))
    total, count, _ = _tally_of(operand)
    return (tally[0] + total, tally[1] + count, total) if count else tally


def _tally_of(cells: Cells) -> Tally:
    if not isinstance(cells, Array) or cells.stored_shape[1] < cells.width:
        return folded(cells, tallied, NO_NUMBERS)
    if (numbers := cells.stored_numbers()) is None:
        tally = tallied(NO_NUMBERS, cells.stored)
    else:
        tally = (_added_in_numpy(numbers), numbers.size, float(numbers[-1])) if numbers.size else NO_NUMBERS
    if not (repeats := cells.height - cells.stored_shape[0]):
        return tally
    last_row = numbers_among([cells.cell(cells.height - 1, column) for column in range(cells.width)])
    return tally[0] + added(last_row) * repeats, tally[1] + len(last_row) * repeats, tally[2]


def _added_in_numpy(numbers: Any) -> float:
    import numpy as np

    with np.errstate(all="ignore"):  # A sum that overflows becomes #NUM!.
        return float(numbers.cumsum()[-1]) + 0.0


def total_of(tally: Tally) -> float:
    """Return a sum, which is 0 if its last term cancels the others but for their last few bits."""
    total, _, last = tally
    return 0.0 if abs(total) < abs(last) * CANCELLED else total


@function("SUM", of_numbers=lambda numbers: total_of(tallied(NO_NUMBERS, numbers)))
def sum_(first: RangeOrValue, *others: RangeOrValue) -> float:
    return total_of(_tally((first, *others)))


@function("AVERAGE")
def average(first: RangeOrValue, *others: RangeOrValue) -> float:
    total, count, _ = _tally((first, *others))
    return total / count


def _count_numbers(count: int, cells: list[Value]) -> int:
    return count + [*map(type, cells)].count(float)


def _count_filled(count: int, cells: list[Value]) -> int:
    return count + len(cells)


def _count_shown(count: int, cells: list[Value]) -> int:
    return count + len(cells) - cells.count("")


@function("COUNT")
def count(first: RangeOrValue, *others: RangeOrValue) -> float:
    """Count the numbers in ranges, and the other arguments that can be read as one. Errors are passed over."""
    found = 0
    for operand in separate((first, *others)):
        if isinstance(operand, Cells):
            found += folded(operand, _count_numbers, 0)
        elif isinstance(operand, str):
            found += parse_number(operand) is not None
        else:
            found += isinstance(operand, float | bool) or operand is OMITTED
    return found


@function("COUNTA")
def count_filled(first: RangeOrValue, *others: RangeOrValue) -> float:
    return sum(folded(each, _count_filled, 0) if isinstance(each, Cells) else 1 for each in separate((first, *others)))


@function("COUNTBLANK")
def count_blank(cells: RangeCells) -> float:
    """Count the cells that are blank or hold an empty text."""
    return cells.height * cells.width - folded(cells, _count_shown, 0)


def _extreme(pick: Callable[[list[float]], float]) -> Callable[..., float]:
    """Return MIN or MAX, which is 0 where there is no number."""

    def step(best: list[float], cells: list[Value]) -> list[float]:
        numbers = best + numbers_among(cells)
        return [pick(numbers)] if numbers else numbers

    def extreme(first: RangeOrValue, *others: RangeOrValue) -> float:
        numbers: list[float] = []
        for operand in first, *others:
            if type(operand) is float:
                numbers.append(operand)
            elif not isinstance(operand, Cells):
                numbers += numbers_of([operand])
            elif type(operand) is Range and operand.height == operand.width == 1:
                cell = operand.cell(0, 0)
                numbers += [cell] if type(cell) is float else numbers_among([cell])
            elif isinstance(operand, Array):  # The cells that it does not store only repeat those that it does.
                found = operand.stored_numbers()
                if found is None:
                    numbers += shared(operand, step, partial(step, [], operand.stored))
                elif found.size:
                    numbers += float(found.min()), float(found.max())
            else:
                numbers += folded(operand, step, list[float]())
        return pick(numbers) if numbers else 0.0

    return extreme


register(Function("MIN", _extreme(min), of_numbers=min))
register(Function("MAX", _extreme(max), of_numbers=max))


def mean(numbers: list[float]) -> float:
    return added(numbers) / len(numbers)
