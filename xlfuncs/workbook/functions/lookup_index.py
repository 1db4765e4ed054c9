"""The order in which Excel sorts and matches values, and the index that searches of the same cells share."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, compress, count
from typing import Any, TypeAlias

from xlfuncs.cells.values import ERRORS, Value
from xlfuncs.workbook.functions.coercion import parse_number
from xlfuncs.workbook.functions.operands import Array, Cells

Key: TypeAlias = tuple[int, Any]
"""A value's kind, and then what orders it within that kind."""
NUMBER, TEXT, LOGICAL, ERROR, BLANK = range(5)

_ERROR_ORDER = {code: order for order, code in enumerate(ERRORS)}
KEPT_PER_CELL = 8  # An index keeps the answers to its tests up to this many positions for each cell, to bound memory.


def sort_key(cell: Value) -> Key:
    """Return what Excel sorts and matches a cell by: numbers, texts without their case, logicals, errors, blanks."""
    if isinstance(cell, float):
        return NUMBER, cell
    if isinstance(cell, str):
        return TEXT, cell.lower()
    if cell is None:
        return BLANK, 0
    if isinstance(cell, bool):
        return LOGICAL, cell
    return ERROR, _ERROR_ORDER.get(cell.code, len(ERRORS))


class CellTest:
    """What a search asks of each cell. `passes` defines it, and the other methods reach its answer sooner."""

    identity: object  # It is hashable. Tests of one class with the same identity ask the same.
    is_indexed = True  # whether an index finds the cells that pass without trying each value

    def passes(self, cell: Value) -> bool:
        raise NotImplementedError

    def groups(self, index: "Index") -> Iterable[list[int]]:
        """Return the positions that pass, as lists that each rise."""
        return (places for places in index.places.values() if self.passes(index.cells[places[0]]))

    def first_in(self, index: "Index", start: int) -> int | None:
        """Return the first position from `start` on that passes."""
        places = index.matching(self)
        at = bisect_left(places, start)
        return places[at] if at < len(places) else None

    def scan(self, cells: list[Value]) -> int | None:
        """Return the first position that passes, without an index."""
        return next(compress(count(), map(self.passes, cells)), None)


class Index:
    """Where each value stands in a list of cells. Each table is built when a search first needs it."""

    def __init__(self, cells: list[Value]) -> None:
        self.cells = cells
        self._answers: dict[object, list[int]] = {}
        self._kept = 0

    @cached_property
    def places(self) -> dict[Key, list[int]]:
        places: dict[Key, list[int]] = {}
        for at, key in enumerate(map(sort_key, self.cells)):
            places.setdefault(key, []).append(at)
        return places

    @cached_property
    def in_order(self) -> list[Key]:
        """The distinct values but for errors, sorted."""
        return sorted(key for key in self.places if key[0] != ERROR)

    @cached_property
    def numeric_texts(self) -> dict[float, list[Key]]:
        """The texts that read as each number."""
        numeric_texts: dict[float, list[Key]] = {}
        for key, places in self.places.items():
            if isinstance(text := self.cells[places[0]], str) and (number := parse_number(text)) is not None:
                numeric_texts.setdefault(number, []).append(key)
        return numeric_texts

    @cached_property
    def _joined_texts(self) -> tuple[str, list[int], list[Key]]:
        """The distinct texts as one, where each starts in it, and their keys."""
        keys = [key for key in self.places if key[0] == TEXT]
        texts = [_loosely_folded(key[1]) + "\n" for key in keys]
        return "".join(texts), [0, *accumulate(map(len, texts))], keys

    def texts_containing(self, literal: str) -> Iterator[Key]:
        """Yield every text that contains another in any case, and perhaps a few more. One `str.find` skips the rest."""
        (joined, starts, keys), literal = self._joined_texts, _loosely_folded(literal)
        following = 0
        while following < len(keys) and (at := joined.find(literal, starts[following])) >= 0:
            following = bisect_right(starts, at)
            yield keys[following - 1]

    def matching(self, test: CellTest) -> list[int]:
        """Return the positions that pass a test, in order. The list is shared, and must not be changed."""
        question = type(test), test.identity
        if (found := self._answers.get(question)) is None:
            groups = list(test.groups(self))
            found = groups[0] if len(groups) == 1 else sorted(chain.from_iterable(groups))
            if self._kept > KEPT_PER_CELL * len(self.cells):
                self._answers, self._kept = {}, 0
            self._answers[question] = found
            self._kept += len(found) + 1
        return found


def _loosely_folded(text: str) -> str:
    """Return one spelling for all the texts that `re.IGNORECASE` takes as equal. U+0307 is the dot of a Turkish İ."""
    return text.lower().upper().replace("\u0307", "")


def count_work(cells: Cells, what: str, amount: int = 1) -> int:
    """Add to a count of the work done on some cells, and return it. It starts again when one of them changes."""
    memo = cells.memo
    total: int = memo.get(what, 0) + amount
    memo[what] = total
    return total


def index_of(array: Array) -> Index:
    return array.remembered(_new_index)


def _new_index(array: Array) -> Index:
    return Index(array.cells)


def index_if_reused(array: Array) -> Index | None:
    """Return an array's index, or None at its first search. A scan is quicker for an array that is searched once."""
    found: Index | None = array.memo.get(_new_index)
    return found or (index_of(array) if count_work(array, "scans") > 1 else None)
