"""Rows as arrays, added up by day and unit as they are read."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar.calendars import Ints

CLOSED_AFTER = 3
"""A unit with no row in this many last periods has closed."""
_MERGED_FROM = 100_000


class Key(NamedTuple):
    """What, besides its day, keeps a row apart from others. Names are folded."""

    by: str
    units: tuple[str, ...]
    label: str
    """The cell that made the row look like a total, if any did."""
    span: int
    """The months in the row's period, if its date is a quarter, a half or a year."""
    excluded: bool
    """Whether --where leaves the row out, once it has helped to find the totals."""


@dataclass(frozen=True)
class Lines:
    """Rows of a file, or groups of them. The second axis of `sums`, `known` and `first` is the column."""

    day: Ints
    key: Ints
    row: Ints
    """The number of the group's first row."""
    count: Ints
    sums: Array
    known: Ints
    """How many of the rows have a figure."""
    first: Array

    def __len__(self) -> int:
        return len(self.day)

    def __getitem__(self, which: Any) -> "Lines":
        return Lines(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def of_rows(cls, day: Ints, key: Ints, row: Ints, figures: Array) -> "Lines":
        known = np.isfinite(figures)
        return cls(day, key, row, np.ones(len(day), np.int64), np.where(known, figures, 0), known * 1, figures)

    @classmethod
    def joined(cls, parts: "list[Lines]") -> "Lines":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def merged(self, day: Ints, key: Ints) -> "Lines":
        """Add up the lines that share a new day and key, and put them in that order."""
        order = np.argsort(day * (int(key.max(initial=0)) + 1) + key, kind="stable")
        day, key = day[order], key[order]
        starts = np.flatnonzero(np.r_[len(day) > 0, (np.diff(day) != 0) | (np.diff(key) != 0)])
        count, sums, known = (np.add.reduceat(each[order], starts) for each in (self.count, self.sums, self.known))
        return Lines(day[starts], key[starts], self.row[order[starts]], count, sums, known, self.first[order[starts]])


class Tally:
    """Collects lines. If they add up, it holds about one for each day and key, however many rows are read."""

    def __init__(self, adds_up: bool, merged_from: int = _MERGED_FROM) -> None:
        self._adds_up, self._merged_from = adds_up, merged_from
        self._parts: list[Lines] = []
        self.size = 0

    def add(self, lines: Lines) -> None:
        self._parts.append(lines)
        self.size += len(lines)
        if self._adds_up and self.size > self._merged_from + 2 * len(self._parts[0]):
            self._parts = [self.lines()]
            self.size = len(self._parts[0])

    def lines(self) -> Lines:
        lines = Lines.joined(self._parts)
        return lines.merged(lines.day, lines.key) if self._adds_up else lines
