"""What has been worked out from each range, such as its array or an index, kept until one of its cells changes."""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.keys import COLUMN, key_of

_SMALLEST = 24  # cells. A smaller range is read again as quickly as it is found here.
_WIDEST_INDEXED = 64  # columns. A wider range goes in one common set, since indexing it by column is slow.
# A running total has a range for every row. These bound the memory, and the ranges that were used longest ago go.
_MOST_RANGES, _MOST_CELLS = 5_000, 10_000_000

_Range = tuple[int, Area]


class RangeCache:
    def __init__(self) -> None:
        self._memos: OrderedDict[_Range, dict[Hashable, Any]] = OrderedDict()
        self._sizes: dict[_Range, int] = {}  # of the ranges whose cells are held
        self._cells = 0
        self._by_column: dict[int, set[_Range]] = defaultdict(set)  # by a column's key // COLUMN
        self._wide: set[_Range] = set()

    def memo(self, sheet: int, area: Area) -> dict[Hashable, Any]:
        key = sheet, area
        if (memo := self._memos.get(key)) is not None:
            self._memos.move_to_end(key)
            return memo
        if area.size < _SMALLEST:
            return {}
        if len(self._memos) >= _MOST_RANGES:
            self._drop(next(iter(self._memos)))
        for ranges in self._buckets(key):
            ranges.add(key)
        return self._memos.setdefault(key, {})

    def count(self, sheet: int, area: Area, cells: int) -> None:
        """Note that a range's memo now holds this many cells, and make room for them."""
        if (sheet, area) in self._memos:
            self._cells += cells - self._sizes.get((sheet, area), 0)
            self._sizes[sheet, area] = cells
            self._memos.move_to_end((sheet, area))
            while self._cells > _MOST_CELLS and len(self._memos) > 1:
                self._drop(next(iter(self._memos)))

    def forget(self, keys: Iterable[int]) -> None:
        """Drop every range that may hold one of these cells."""
        if not self._memos:
            return
        ends: dict[int, tuple[int, int]] = {}  # the first and last row in each column
        for key in keys:
            column, row = divmod(key, COLUMN)
            first, last = ends.get(column, (row, row))
            ends[column] = min(first, row), max(last, row)
        for column, (first, last) in ends.items():
            for sheet, area in [*self._by_column.get(column, ()), *self._wide]:
                if area.top <= last and first <= area.bottom and column in _columns(sheet, area):
                    self._drop((sheet, area))

    def _buckets(self, key: _Range) -> list[set[_Range]]:
        columns = _columns(*key)
        return [self._wide] if len(columns) > _WIDEST_INDEXED else [self._by_column[column] for column in columns]

    def _drop(self, key: _Range) -> None:
        del self._memos[key]
        self._cells -= self._sizes.pop(key, 0)
        for ranges in self._buckets(key):
            ranges.discard(key)


def _columns(sheet: int, area: Area) -> range:
    first = key_of(sheet, 0, area.left) // COLUMN
    return range(first, first + area.right - area.left + 1)
