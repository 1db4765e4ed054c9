"""Finding rows that were pasted twice. A real ledger has a few identical rows too, so runs are looked for."""

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date
from xlfuncs.ingest.questions import Question, Questions
from xlfuncs.ingest.scan.tally import Lines
from xlfuncs.ingest.source_table import SourceTable

_HASH_BITS = 40
_BUCKETS = 8
"""Copies are counted for a part of the hashes at a time, so that the marks are not held twice. A power of two."""
_FEWEST_DOUBLED = 6
_NEVER_IN_ORDER = 16
"""However often lines repeat, this many do not repeat in their first order by chance."""
_RARELY = 0.01
_BY_CHANCE = 1e-6


class Repeats:
    """Keeps a mark for each line: its day, followed by a hash of all its cells."""

    def __init__(self, table: SourceTable, questions: Questions) -> None:
        self._table, self._questions = table, questions
        self._marks: list[Ints] = []
        self._rows: list[NDArray[np.int32]] = []

    def add(self, days: Ints, hashes: Ints, rows: Ints) -> None:
        self._marks.append((days << _HASH_BITS) | (hashes & (2**_HASH_BITS - 1)))
        self._rows.append(rows.astype(np.int32))

    def check_pasted(self) -> None:
        if not self._marks:
            return
        if sum(map(self._copies_in, range(_BUCKETS))) >= _FEWEST_DOUBLED:
            marks, rows = np.concatenate(self._marks), np.concatenate(self._rows)
            self._marks, self._rows = [], []
            self._check_copied_block(marks, rows)
            self._check_doubled_days(marks, rows)

    def _copies_in(self, bucket: int) -> int:
        ordered = np.concatenate([marks[marks & (_BUCKETS - 1) == bucket] for marks in self._marks])
        ordered.sort()
        return int(np.count_nonzero(ordered[1:] == ordered[:-1]))

    def _check_copied_block(self, marks: Ints, rows: NDArray[np.int32]) -> None:
        """Look for a run of lines that repeat earlier lines, in the same order."""
        order = np.argsort(marks, kind="stable").astype(np.int32)
        original = np.full(len(marks), -1, np.int32)
        original[order[1:]] = np.where(np.diff(marks[order]) == 0, order[:-1], -1)
        copied = (original >= 0) & (original <= np.arange(len(marks), dtype=np.int32) - _FEWEST_DOUBLED)
        starts, ends = _runs(copied[1:] & copied[:-1] & (np.diff(original) > 0))
        if not len(starts):
            return
        first, last = (each[(ends - starts).argmax()] for each in (starts, ends))
        length = last - first + 1
        rare = np.count_nonzero(original >= 0) - length < _RARELY * len(marks)
        if length >= (_FEWEST_DOUBLED if rare else _NEVER_IN_ORDER):
            _ask(
                self._questions,
                f"{self._table.name}: rows {rows[first]} to {rows[last]} repeat lines from row "
                f"{rows[original[first]]} on, cell for cell, as if pasted twice.",
            )

    def _check_doubled_days(self, marks: Ints, rows: NDArray[np.int32]) -> None:
        """Ask about a run of days in which every row has a twin, which is how a copy looks once the file is sorted."""
        distinct, copies = np.unique(marks, return_counts=True)
        days, firsts, lines = np.unique(distinct >> _HASH_BITS, return_index=True, return_counts=True)
        paired = np.add.reduceat(copies % 2 == 0, firsts, dtype=np.int64)
        starts, ends = _runs(paired == lines)
        if not len(starts):
            return
        running = np.r_[0, np.cumsum(lines)]
        longest = (running[ends] - running[starts]).argmax()
        start, end = starts[longest], ends[longest]
        doubled = int(running[end] - running[start])
        # At a till, many lines come in pairs by chance. The other days show how many.
        usual = (paired.sum() - doubled + 1) / (len(distinct) - doubled + 2)
        if doubled >= _FEWEST_DOUBLED and len(days) * usual**doubled < _BY_CHANCE:
            row = rows[(marks >> _HASH_BITS == days[start]).argmax()]
            _ask(
                self._questions,
                f"{self._table.place(int(row))}: every line from {format_date(days[start])} "
                f"to {format_date(days[end - 1])} has an identical twin, as if pasted twice.",
            )


def check_doubles(lines: Lines, table: SourceTable, questions: Questions) -> None:
    """Ask about a period with two identical rows, in a file where most periods have one row."""
    doubled = (lines.count == 2) & (lines.sums == 2 * lines.first).all(axis=1) & lines.sums.any(axis=1)
    if doubled.any() and np.mean(lines.count == 1) > 0.5:
        line = lines[doubled][:1]
        _ask(
            questions,
            f"{table.place(line.row[0])}: a later row has the same date, {format_date(line.day[0])}, "
            f"and the same figures.",
        )


def _ask(questions: Questions, finding: str) -> None:
    """Ask about copies, once: one paste can show in several ways."""
    answers = [["--keep-repeats"]]
    if all(question.answers != answers for question in questions.open):
        questions.ask(Question(f"{finding} Delete the copies, or keep them if they are all real.", answers=answers))


def _runs(flags: Mask) -> tuple[Ints, Ints]:
    """Return where each run of true flags starts, and the place after its end."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]
