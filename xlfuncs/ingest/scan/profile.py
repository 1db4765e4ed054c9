"""The monthly sums for each value of the file's other columns, which the checks and the notes use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints, month_of, month_start
from xlfuncs.ingest.parsing.text import folded, spelling_of
from xlfuncs.ingest.scan.tally import Lines, Tally

MOST_VALUES = 2000
"""A column with more values than this holds references or free text, and is not profiled."""
_MOST_LINES = 100_000
"""Past this many sums for one column, its units are no longer kept apart, so that memory stays bounded."""


@dataclass(frozen=True)
class Breakdown:
    """One column's values, spelled as in the file. Axes of `sums` and `counts`: value, month."""

    at: int
    heading: str
    values: list[str]
    months: Ints
    """The months that have rows, in order, numbered as `month_of` does."""
    sums: Array
    """Of the table's first amount."""
    counts: Ints

    @classmethod
    def of(cls, at: int, heading: str, names: Sequence[str], codes: Ints, lines: Lines) -> "Breakdown":
        """Add up some lines by value and month. `codes` gives each line's value, as its place in `names`."""
        used, value = np.unique(codes, return_inverse=True)
        months, month = np.unique(month_of(lines.day), return_inverse=True)
        sums, counts = np.zeros((len(used), len(months))), np.zeros((len(used), len(months)), np.int64)
        np.add.at(sums, (value, month), lines.sums[:, 0])
        np.add.at(counts, (value, month), lines.count)
        return cls(at, heading, [names[code] for code in used.tolist()], months, sums, counts)

    def totals(self) -> list[tuple[str, float]]:
        """Return each value with its total, the largest first."""
        return sorted(zip(self.values, self.sums.sum(axis=1).tolist(), strict=True), key=lambda pair: -abs(pair[1]))


class Profile:
    """Filled a chunk at a time. Values that differ only in letter case or spaces are one value."""

    def __init__(self, headings: Sequence[str], places: Sequence[int], through: float = np.inf) -> None:
        self._headings, self._through = headings, through
        self._columns = {at: _ColumnTally() for at in places}

    def add(self, columns: Sequence[Sequence[Any]], lines: Lines) -> None:
        """Take in the cells of some rows, by column, and a line for each of the rows."""
        if self._columns and len(lines):
            # A month is dated by its first day, but its days after --through stay apart from the others.
            days = month_start(month_of(lines.day))
            days = np.where(lines.day > self._through, np.maximum(days, self._through + 1), days).astype(np.int64)
            for at, tally in list(self._columns.items()):
                try:
                    tally.add(columns[at], days, lines)
                except _TooManyValuesError:
                    del self._columns[at]

    def breakdowns(self, keys: Mask | None = None, days: Callable[[Ints], Mask] | None = None) -> dict[int, Breakdown]:
        """Return each column of few values by its place, for all rows or for those of some keys and days.

        A column whose units were too many to keep apart is left out, if only some of the keys are wanted.
        """
        found = {}
        for at, tally in self._columns.items():
            if (lines := tally.lines(keys)) is not None:
                lines = lines if days is None else lines[days(lines.day)]
                found[at] = Breakdown.of(at, self._headings[at], tally.codes.spellings, lines.key % MOST_VALUES, lines)
        return found


class _TooManyValuesError(Exception):
    """A column has more than MOST_VALUES values."""


class _Codes(dict[Any, int]):
    """The code of each cell, given when the cell is first looked up."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        self._folded: dict[str, int] = {}

    def __missing__(self, cell: Any) -> int:
        if len(self) == MOST_VALUES:
            raise _TooManyValuesError
        self[cell] = self._folded.setdefault(folded(cell), len(self.spellings))
        if self[cell] == len(self.spellings):
            self.spellings.append(spelling_of(cell))
        return self[cell]


class _ColumnTally:
    """One column's sums. A line's key is its row's key times MOST_VALUES, plus the code of its value."""

    def __init__(self) -> None:
        self.codes = _Codes()
        self._tally = Tally(adds_up=True, merged_from=_MOST_LINES // 20)
        self._by_key = True
        self._merged: Lines | None = None

    def add(self, cells: Sequence[Any], days: Ints, lines: Lines) -> None:
        codes = np.fromiter(map(self.codes.__getitem__, cells), np.int64, len(cells))
        self._tally.add(lines.merged(days, codes + lines.key * MOST_VALUES * self._by_key))
        self._merged = None
        if self._by_key and self._tally.size > _MOST_LINES:
            merged, self._tally = self._tally.lines(), Tally(adds_up=True, merged_from=_MOST_LINES // 20)
            self._by_key = len(merged) < _MOST_LINES // 2
            self._tally.add(merged if self._by_key else merged.merged(merged.day, merged.key % MOST_VALUES))

    def lines(self, keys: Mask | None) -> Lines | None:
        if not self._tally.size:
            return None
        if self._merged is None:
            self._merged = self._tally.lines()
        if keys is None or keys.all():
            return self._merged
        return self._merged[keys[self._merged.key // MOST_VALUES]] if self._by_key else None
