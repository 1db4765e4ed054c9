"""Bounded samples of single rows, kept during the scan for the checks of closing entries and order totals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints, month_of
from xlfuncs.ingest.scan.tally import Lines

_REVERSALS_A_MONTH = 2000
"""Enough for a closing entry on each income account of each unit."""
_SAMPLED_ROWS = 6000
_FEWEST_DAYS = 3
_GOLDEN_RATIO = 0.6180339887498949


class Reversals:
    """Keeps each month's largest rows that go against the usual `sign` of the amounts, as negative amounts."""

    def __init__(self, sign: int) -> None:
        self._sign = sign
        self._parts: list[Lines] = []
        self._added = 0

    def add(self, lines: Lines, used: Mask) -> None:
        against = lines[used & (self._sign * lines.sums[:, 0] < 0)]
        self._parts.append(replace(against, sums=self._sign * against.sums))
        self._added += len(self._parts[-1])
        if self._added > 25 * _REVERSALS_A_MONTH:
            self._parts, self._added = [self.lines()], 0

    def lines(self) -> Lines:
        """Return the rows by month, the most negative first."""
        lines = Lines.joined(self._parts)
        months = month_of(lines.day)
        order = np.lexsort((lines.sums[:, 0], months))
        rank = np.arange(len(order)) - np.searchsorted(months[order], months[order])
        return lines[order[rank < _REVERSALS_A_MONTH]]


class DaySample:
    """Keeps the rows of some days, spread over the file, so that an order's lines stay together in any sort order."""

    def __init__(self) -> None:
        self.days: dict[int, list[tuple[float, tuple[Any, ...]]]] = {}
        """Each row's amount and cells."""
        self._bar = 1.0

    def add(self, columns: Sequence[Sequence[Any]], lines: Lines, used: Mask) -> None:
        chosen = np.flatnonzero(used & (lines.sums[:, 0] != 0) & (_priority(lines.day) < self._bar))
        places, amounts = chosen.tolist(), lines.sums[chosen, 0].tolist()
        cells = zip(*(map(column.__getitem__, places) for column in columns), strict=True)
        for day, amount, row in zip(lines.day[chosen].tolist(), amounts, cells, strict=True):
            rows = self.days.setdefault(day, [])
            if len(rows) < _SAMPLED_ROWS // _FEWEST_DAYS:
                rows.append((amount, row))
        size = sum(map(len, self.days.values()))
        ranked = sorted(self.days, key=_priority) if size > _SAMPLED_ROWS else []
        while size > _SAMPLED_ROWS:
            self._bar = float(_priority(ranked[-1]))
            size -= len(self.days.pop(ranked.pop()))


def _priority(day: Ints | int) -> Any:
    """Scatter days evenly over 0 to 1, by multiplicative hashing."""
    return day * _GOLDEN_RATIO % 1
