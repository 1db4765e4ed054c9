"""A formula's text as it reads in any cell that it is copied to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import repeat

from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW, Position, column_letters


class Template:
    """Text with holes for the rows and columns that move."""

    __slots__ = ("_holes", "_start")

    def __init__(self, formula: str) -> None:
        self._start, *pieces = formula.split("\0")
        pairs = zip(pieces[::2], pieces[1::2], strict=True)
        # For each hole: whether it is a row's, how far it lies from the formula's own, and the text that follows it.
        self._holes = [(hole[0] == "R", int(hole[1:]) - 1, text) for hole, text in pairs]

    def at(self, row: int, column: int) -> str:
        formula = self._start
        for is_row, step, text in self._holes:
            formula += (_row_text(row + step) if is_row else _column_text(column + step)) + text
        return formula

    def at_each(self, positions: Sequence[Position]) -> Iterator[str]:
        """Return the text in each of many cells, far faster than `at` would."""
        rows, columns = zip(*positions, strict=True)
        edges = {
            (is_row, step): _texts(_row_text, rows, step) if is_row else _texts(_column_text, columns, step)
            for is_row, step in {hole[:2] for hole in self._holes}
        }
        parts: list[Iterable[str]] = []
        alike = self._start
        for is_row, step, text in self._holes:
            if isinstance(edge := edges[is_row, step], str):
                alike += edge + text
            else:
                parts += repeat(alike), edge
                alike = text
        return map("".join, zip(*parts, repeat(alike, len(positions)), strict=False))


@lru_cache(16)  # neighbouring columns span the same rows
def _texts(text: Callable[[int], str], numbers: tuple[int, ...], step: int) -> str | list[str]:
    """Return a text for each number, or only one if they are all the same."""
    if numbers.count(numbers[0]) == len(numbers):
        return text(numbers[0] + step)
    return [text(number + step) for number in numbers]


@cache
def _row_text(rows_above: int) -> str:
    return str(rows_above % LAST_ROW + 1)


@cache
def _column_text(columns_before: int) -> str:
    return column_letters(columns_before % LAST_COLUMN + 1)
