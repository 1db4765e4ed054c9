"""Telling the rows of data from what stands among them: totals, notes and repeated headings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from xlfuncs.cells.total_labels import is_total, may_mention_total, mentions_total
from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.parsing.text import filled, folded
from xlfuncs.ingest.parsing.values import has_number
from xlfuncs.ingest.source_table import SourceTable

TOTAL, NOTE, HEADINGS = "a total", "a note or a heading, with no figures", "the headings again"

_SUMMARY = re.compile(r"\b(?:average|mean|count|rows|records|lines)\b")
_MARKS_KEPT = 60
_BARELY_ROUNDED = -0.99
"""The count of parts for which `is_sum_of` allows half a cent."""


def says_total(cell: object) -> bool:
    """Tell whether a cell says Total and nothing more."""
    return is_total(folded(cell))


def mentions_of_totals(columns: Sequence[Sequence[Any]]) -> dict[int, str]:
    """Return the rows in which a cell has a word for a total, with that cell. "Total Energies" is one."""
    found: dict[int, str] = {}
    for cells in columns:
        with suppress(TypeError):
            whole = "\n".join(cells)
            if not may_mention_total(whole):
                continue
        labels = {cell for cell in set(cells) if isinstance(cell, str) and mentions_total(cell)}
        found.update({index: folded(cell) for index, cell in enumerate(cells) if cell in labels})
    return found


def is_sum_of(total: Any, parts: Any, count: Any) -> Any:
    """Tell whether `total` equals `parts`, a sum of `count` figures that may each have been rounded."""
    slack = np.minimum(0.5 * (count + 1), 1e-3 * np.abs(total))
    return np.abs(total - parts) <= slack + 1e-9 * np.abs(total)


class RunningTotal:
    """The sum of the rows so far, and where it stood at the last few totals."""

    def __init__(self) -> None:
        self._now = (0.0, 0)
        self._marks = [self._now]

    def add(self, figures: Array) -> None:
        self._now = (self._now[0] + float(figures[np.isfinite(figures)].sum()), self._now[1] + len(figures))

    def is_met_by(self, figure: float, fewest: int) -> bool:
        """Tell whether a figure adds up at least `fewest` rows, from the top or from an earlier total."""
        total, count = self._now
        since = np.array([self._marks[0], *self._marks[-_MARKS_KEPT:]])
        parts, counts = total - since[:, 0], count - since[:, 1]
        # Any of many sums could be near a figure by chance, so only the last and the whole may have been rounded.
        rounded = np.r_[counts[0], np.full(len(counts) - 2, _BARELY_ROUNDED), counts[-1]]
        return bool(figure and np.isfinite(figure) and (is_sum_of(figure, parts, rounded) & (counts >= fewest)).any())

    def mark(self) -> None:
        self._marks[1:] = [*self._marks[1:][-_MARKS_KEPT:], self._now]


def why_undated(row: Row, place: str, table: SourceTable, mapping: ColumnMap) -> str | None:
    """Return why a row with no date is no data, by its words alone, or None if it has figures that may be."""
    assert mapping.date is not None
    if folded(row[mapping.date]) == folded(table.headings[mapping.date]):
        if any(folded(row[at]) != folded(table.headings[at]) for at in mapping.figures):
            raise InputError(f"{place}: a second table starts here, with other headings. Keep one table in the file.")
        return HEADINGS
    label = folded(row[mapping.date])
    if mentions_total(label) or _SUMMARY.search(label) or (not label and any(map(says_total, row))):
        return TOTAL
    if not label and _SUMMARY.fullmatch(filled(row)[0].lower().rstrip(":")):
        return TOTAL
    has_data = has_number(row[at] for at in mapping.figures) if mapping.figures else len(filled(row)) > 1
    return None if has_data else NOTE
