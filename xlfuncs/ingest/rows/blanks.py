"""Blank cells in a table with dates across the top, where a row that sold nothing in a month is often left empty."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_of
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.parsing.text import text_of
from xlfuncs.ingest.periods.days import last_day
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.scan.tally import CLOSED_AFTER, Key, Lines
from xlfuncs.ingest.source_table import SourceTable


class BlankCells:
    """Counts a blank as 0 where another row has a figure for its date. A word such as n/a stays a missing figure."""

    def __init__(self, table: SourceTable, mapping: ColumnMap, notes: Notes, last: float) -> None:
        self._table, self._mapping, self._notes, self._last = table, mapping, notes, last
        self._blank: list[Mask] = []

    def add(self, columns: Sequence[Sequence[Any]], kept: Mask) -> None:
        """Take in a chunk's cells, by column."""
        blank = [[not text_of(cell) for cell in columns[at]] for at in self._mapping.figures]
        self._blank.append(np.array(blank, bool).T[kept])

    def filled(self, lines: Lines, keys: Sequence[Key]) -> Lines:
        """Return the lines, of which there is one for each cell, with the blanks that stand for 0 marked as known."""
        blank = np.concatenate(self._blank) & (lines.known == 0)
        live = np.array([not key.excluded for key in keys])[lines.key] & (lines.day <= self._last)
        report = np.unique([key.by for key in keys], return_inverse=True)[1][lines.key]
        zero = np.zeros_like(blank)
        for column in np.flatnonzero(blank.any(axis=0)).tolist():
            zero[live, column] = self._zeros(lines[live], report[live], blank[live, column], column)
        if zero.any():
            self._notes.add("Blank cells count as 0 where another row has a figure for that date.")
        return replace(lines, known=lines.known + zero)

    def _zeros(self, lines: Lines, report: Ints, blank: Mask, column: int) -> Mask:
        """Return which of one column's cells stand for 0. `report` numbers each cell's unit of --by."""
        days, period = np.unique(lines.day, return_inverse=True)
        numbers, row = np.unique(lines.row, return_inverse=True)
        present = np.zeros((len(numbers), len(days)), bool)
        present[row, period] = lines.known[:, column] > 0
        posted = np.zeros((report.max(initial=0) + 1, len(days)), bool)
        nonzero = lines.sums[:, column] != 0
        posted[report[nonzero], period[nonzero]] = True
        zero: Mask = blank & posted[report, period]
        if not zero.any():
            return zero

        end = int(period[nonzero].max()) + 1
        stop = (present[:, :end] * np.arange(1, end + 1)).max(axis=1)
        if any(wanted.kind == "text" and at is not None for wanted, at in self._mapping.columns):
            zero &= np.logical_or.accumulate(present, axis=1)[row, period]  # A unit that starts late is no growth.
        # A row that had a figure in period after period, and has only just lost it, may be late rather than closed.
        recent = np.maximum(stop[:, None] - np.arange(1, CLOSED_AFTER + 1), 0)
        steady = np.take_along_axis(present, recent, axis=1).all(axis=1)
        late = zero & (steady & (stop > max(end - CLOSED_AFTER, 0)))[row] & (period >= stop[row])
        if late.any() and column == 0 and self._mapping.by is None:
            first = lines[late][lines.day[late].argmin(keepdims=True)]
            self._ask_about_late(int(first.row[0]), days[days <= first.day[0]][-2:])
        zero[late] = False
        return zero

    def _ask_about_late(self, row: int, days: Ints) -> None:
        before, day = days.tolist()
        through = last_day(before, max(int(np.diff(month_of(days))[0]), 1)) if day - before > 27 else day - 1
        self._notes.questions.ask(
            Question(
                f"{self._table.place(row)}: the cell for {format_date(day)} is blank, but the ones before it are "
                "filled, so the figure may not be in yet. Enter it, or 0 if there is none, or stop before it.",
                answers=[["--through", format_date(through)]],
            )
        )
