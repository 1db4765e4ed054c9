"""The scanned lines and their monthly sums, as the checks that run after the scan see them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.scan.profile import MOST_VALUES, Breakdown
from xlfuncs.ingest.scan.scanning import Scan
from xlfuncs.ingest.scan.tally import Lines
from xlfuncs.ingest.source_table import SourceTable


@dataclass(frozen=True)
class Evidence:
    """A scanned table whose rows add up. `kept` are the places of the lines that are no totals."""

    scan: Scan
    table: SourceTable
    mapping: ColumnMap
    options: Options
    row_filter: RowFilter
    notes: Notes
    kept: Ints
    last: float
    """The last day that is used."""

    @property
    def heading(self) -> str:
        """The heading of the amount that is checked, which is the table's first."""
        return self.table.headings[self.mapping.figures[0]]

    @property
    def unit_columns(self) -> list[int]:
        """The columns of units that are added up within one report."""
        return [at for at in self.mapping.units if at != self.mapping.by]

    @cached_property
    def lines(self) -> Lines:
        """The lines that are used and have an amount, oldest first."""
        lines = self.scan.lines[self.kept]
        return lines[(lines.day <= self.last) & (lines.known[:, 0] > 0)]

    @cached_property
    def columns(self) -> list[Breakdown]:
        """Each column of few values, by month, for the lines that are used."""
        keys: Mask = np.zeros(len(self.scan.keys), bool)
        keys[self.lines.key] = True
        found = self.scan.audit.profile.breakdowns(keys, lambda days: days <= self.last)
        return [column for at, column in found.items() if at not in self.mapping.units] + [
            column for at in self.unit_columns if (column := self.by_unit(self.lines, at))
        ]

    def is_settled(self, at: int) -> bool:
        """Tell whether --where or --accounts says what a column's values are, or an open question will."""
        classified, heading = self.scan.classified, self.table.headings[at]
        answers = (answer for question in self.notes.questions.open for answer in question.answers)
        asked = any(word.startswith(f"{heading}=") for answer in answers for word in answer)
        return asked or self.row_filter.settles(at) or at == classified.account or at in classified.settled

    def units(self, at: int) -> tuple[list[str], Ints]:
        """Return the names in a column of units, or in the `by` column, and each key's place among them."""
        keys = self.scan.keys
        folded = [key.by if at == self.mapping.by else key.units[self.mapping.units.index(at)] for key in keys]
        names, places = np.unique(folded, return_inverse=True)
        return [self.scan.spellings[at, name] for name in names.tolist()], places

    def by_unit(self, lines: Lines, at: int) -> Breakdown | None:
        """Add up some lines by month and by a column of units, unless it has too many."""
        names, places = self.units(at)
        codes = places[lines.key]
        if np.count_nonzero(np.bincount(codes)) > MOST_VALUES:
            return None
        return Breakdown.of(at, self.table.headings[at], names, codes, lines)


def places_by_key(keys: Ints) -> list[Ints]:
    """Return the places of each key's lines, in their own order."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []
