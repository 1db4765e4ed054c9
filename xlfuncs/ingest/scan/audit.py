"""Gathering evidence, during the scan, that the rows should not be added up."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from xlfuncs.cells.dates import day_number
from xlfuncs.engine.checks import Mask
from xlfuncs.ingest.checks.duplicates import Repeats
from xlfuncs.ingest.checks.measures.check import Measures
from xlfuncs.ingest.checks.measures.words import ACCOUNTS
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.rows.signs import Signs
from xlfuncs.ingest.scan.profile import Profile
from xlfuncs.ingest.scan.tally import Lines
from xlfuncs.ingest.source_table import SourceTable

_MOST_NAMES, _MOST_ACCOUNTS = 2000, 50_000
"""A column with more values than this holds references or free text."""


class Audit:
    """Passes each chunk to the profile, and to the checks for mixed measures, signs and duplicates."""

    def __init__(
        self,
        table: SourceTable,
        mapping: ColumnMap,
        options: Options,
        row_filter: RowFilter,
        signs: Signs,
        notes: Notes,
    ) -> None:
        self._notes = notes
        self._table, self._signs = table, signs
        self._repeats = None if options.keep_repeats else Repeats(table, notes.questions)
        apart = {mapping.date, mapping.by, *mapping.figures}
        self._names: dict[int, set[Any]] = {at: set() for at in range(len(table.headings)) if at not in apart}
        through = options.last_date()
        self.profile = Profile(table.headings, list(self._names), day_number(through) if through else np.inf)
        self._measures = Measures(table, mapping, options, row_filter)

    def add(self, columns: Sequence[Sequence[Any]], lines: Lines, used: Mask) -> None:
        """Take in a chunk, which has a line for each row."""
        columns, lines = _only(used, columns, lines)
        self.profile.add(columns, lines)
        columns, lines = _only(np.count_nonzero(lines.sums, axis=1) > 0, columns, lines)
        self._measures.add(columns, lines)
        words = {at: (columns[at], set(columns[at])) for at in self._names}
        for at, (_, distinct) in list(words.items()):
            self._names[at] |= distinct
            if len(self._names[at]) > (_MOST_ACCOUNTS if ACCOUNTS.search(self._table.headings[at]) else _MOST_NAMES):
                del self._names[at], words[at]
        self._signs.add(words, lines.sums[:, 0])
        if self._repeats:
            hashes = np.fromiter(map(hash, zip(*columns, strict=True)), np.int64, len(lines))
            self._repeats.add(lines.day, hashes, lines.row)

    def check(self) -> None:
        """Ask about, or refuse, whatever the rows have shown."""
        self._measures.check(self.profile.breakdowns(), self._names, self._notes.questions)
        if self._repeats:
            self._repeats.check_pasted()
        self._signs.check(self._notes.questions)


def _only(which: Mask, columns: Sequence[Sequence[Any]], lines: Lines) -> tuple[Sequence[Sequence[Any]], Lines]:
    if which.all():
        return columns, lines
    flags = which.tolist()
    return [list(compress(cells, flags)) for cells in columns], lines[which]
