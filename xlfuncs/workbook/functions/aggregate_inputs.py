"""Which numbers SUM and the like take from their arguments.

In a range or an array only numbers count. A value that is typed as an argument is converted, so SUM("5", TRUE) is 6.
The first error, row by row, is the result.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from xlfuncs.cells.values import Value, caught
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import to_number
from xlfuncs.workbook.functions.operands import Array, Cells, Operand, Union

SHORT = 64
"""Rows. A shorter range is read again as quickly as its total is found in a cache."""
_WIDEST_RUNNING = 64  # columns. Running totals are narrow, and whole rows are read more quickly in one piece.

_T = TypeVar("_T")
Step = Callable[[_T, list[Value]], _T]
"""Takes a summary so far and some more filled cells, and returns the summary of them all."""


def separate(operands: Iterable[Operand]) -> Iterator[Operand]:
    """Yield the operands, with each range of a union by itself."""
    for operand in operands:
        if type(operand) is Union:
            yield from operand.ranges
        else:
            yield operand


def numbers_among(cells: Sequence[Value]) -> list[float]:
    """Return the numbers among some cells, or raise the first error."""
    numbers = [cell for cell in cells if type(cell) is float]
    if len(numbers) < len(cells) and FormulaError in map(type, cells):
        raise next(cell for cell in cells if isinstance(cell, FormulaError))
    return numbers


def numbers_in(cells: Cells) -> list[float]:
    """Return the numbers of a range or an array, row by row, or raise its first error."""
    if isinstance(cells, Array) and cells.stored_shape == cells.shape and (found := cells.stored_numbers()) is not None:
        numbers: list[float] = found.tolist()
        return numbers
    return numbers_among(cells.filled())


def numbers_of(operands: Iterable[Operand]) -> list[float]:
    """Return the numbers of any arguments, in order, or raise the first error."""
    numbers: list[float] = []
    for operand in separate(operands):
        if isinstance(operand, Cells):
            numbers += numbers_in(operand)
        elif operand is not None:
            numbers.append(to_number(operand))
    return numbers


def values_of(operands: Iterable[Operand]) -> list[float]:
    """Return the numbers that AVERAGEA and the like take: in a range, a text also counts as 0, and TRUE as 1."""
    numbers: list[float] = []
    for operand in separate(operands):
        if isinstance(operand, Cells):
            numbers += [0.0 if type(cell) is str else to_number(cell) for cell in operand.filled()]
        elif operand is not None:
            numbers.append(to_number(operand))
    return numbers


def factor(cell: Value) -> float:
    """Return a cell as SUMPRODUCT takes it: what is no number is 0, and an error is raised."""
    if isinstance(cell, FormulaError):
        raise cell
    return cell if type(cell) is float else 0.0


def shared(cells: Cells, key: Any, work: Callable[[], _T]) -> _T:
    """Return `work()`, which is done once for all who ask these cells by this key. An error is remembered too."""
    memo = cells.memo
    if key not in memo:
        try:
            memo[key] = work()
        except FormulaError as error:
            memo[key] = caught(error)
    found: _T = memo[key]
    if isinstance(found, FormulaError):
        raise found
    return found


def of_numbers(statistic: Callable[[list[float]], _T], operands: Sequence[Operand], read: Any = numbers_of) -> _T:
    """Return a statistic of the arguments' numbers. That of one range is shared by all the formulas that ask for it."""
    if len(operands) == 1 and isinstance(only := operands[0], Cells):
        return shared(only, (statistic, read), lambda: statistic(read(operands)))
    return statistic(read(operands))


def folded(cells: Cells, step: Step[_T], start: _T) -> _T:
    """Return `step(start, filled cells)`, going on from what is known of the range's first rows.

    A running total goes on from the row above. If that was not asked for, it goes on from a height with one binary
    digit fewer, as in a Fenwick tree, so totals that are asked for in any order take n log n steps in all.
    """
    if cells.height < SHORT:
        return step(start, cells.filled())

    def work() -> _T:
        height, width = cells.shape
        if not isinstance(cells, Array) and width <= _WIDEST_RUNNING:
            known = height - 1 if step in cells.part(0, 0, height - 1, width).memo else height & (height - 1)
            if known:
                above = folded(cells.part(0, 0, known, width), step, start)
                return step(above, cells.part(known, 0, height - known, width).filled())
        return step(start, cells.filled())

    return shared(cells, step, work)
