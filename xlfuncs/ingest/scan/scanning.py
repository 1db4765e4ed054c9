"""One pass over a table, a chunk at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.classifying import UNCOUNTED, Classified
from xlfuncs.ingest.checks.orders import OncePer
from xlfuncs.ingest.checks.samples import DaySample, Reversals
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.output.disclosure import Disclosure
from xlfuncs.ingest.parsing.text import filled, folded, spelling_of, text_of
from xlfuncs.ingest.parsing.values import UNREADABLE, DateReader, NumberReader, is_number
from xlfuncs.ingest.rows import subtotals, undated
from xlfuncs.ingest.rows.blanks import BlankCells
from xlfuncs.ingest.rows.filters import NOT_CHOSEN, RowFilter
from xlfuncs.ingest.rows.signs import Signs
from xlfuncs.ingest.scan.audit import Audit
from xlfuncs.ingest.scan.keys import MAX_UNITS, KeyEncoder
from xlfuncs.ingest.scan.tally import Lines, Tally
from xlfuncs.ingest.source_table import MAX_CELLS, Chunk

MAX_TOTALS = 5_000_000


class Scan:
    """The rows of data in a table, as `lines`. Where they do not add up, `rows` holds each line's own cells."""

    def __init__(self, classified: Classified, mapping: ColumnMap, row_filter: RowFilter, notes: Notes) -> None:
        self.classified, table, options = classified, classified.table, classified.options
        self._table, self._mapping, self._row_filter, self._notes = table, mapping, row_filter, notes
        self._signs = Signs(table, mapping, options, classified.account)
        self.audit = Audit(table, mapping, options, row_filter, self._signs, notes)
        self._numbers = [NumberReader(table, at, mapping.figures, options) for at in mapping.figures]
        self._days = None if mapping.date is None else DateReader(table, mapping.date, options)
        self._last = options.last_month_end()
        self._names_like_totals: set[str] = set()
        self._running = subtotals.RunningTotal()
        self._keys = KeyEncoder(mapping)
        self.disclosure = Disclosure(table, options, mapping.by)
        # Negative income passes only with --sign keep, so only then may a positive row be a reversal.
        self.reversals = {sign: Reversals(sign) for sign in ((1, -1) if options.sign == "keep" else (1,))}
        self.sample = DaySample()
        self._once = OncePer(table, options, notes) if options.once_per else None
        self.rows: list[Row] = []
        self.spellings = self._keys.spellings
        self.problems: dict[str, str] = {}
        """The first fault of each unit of the `by` column."""

        across = mapping.adds_up and notes.counted != "rows"
        self._blanks = BlankCells(table, mapping, notes, self._last) if across else None
        tally = Tally(mapping.adds_up and not across)
        for chunk in table.chunks() if self._days or table.by_band else self._undated():
            (numbers, rows), others = row_filter.named(chunk)
            notes.leave_out(NOT_CHOSEN, others, len(others))
            if rows:
                tally.add(self._read(numbers, rows))
            self._refuse_size(len(self.rows))
            if tally.size > 3 * MAX_TOTALS or len(self._keys.codes) > MAX_UNITS:
                raise InputError(f"{table.name} has over {MAX_UNITS:,} units or {MAX_TOTALS:,} daily totals. Split it.")
        row_filter.require_met()
        if options.where and all(key.excluded for key in self._keys.codes):
            raise InputError(f"No row of {table.name} meets every --where. Leave one out.")
        if not tally.size:
            raise InputError(f"{table.name} has no rows of data under the headings in row {table.header_row}.")
        self.lines, self.keys = tally.lines(), list(self._keys.codes)
        if self._blanks:
            self.lines = self._blanks.filled(self.lines, self.keys).merged(self.lines.day, self.lines.key)

    def leaving_out(self, name: str) -> list[list[str]]:
        """Return the --where that leaves out the rows with a folded name, for each column that has it."""
        found = {at: spelling for (at, each), spelling in self.spellings.items() if each == name and at is not None}
        for at, column in self.audit.profile.breakdowns().items():
            found.update((at, value) for value in column.values if folded(value) == name)
        return [["--where", f"{self._table.headings[at]}<>{value}"] for at, value in found.items()]

    def _undated(self) -> Iterator[Chunk]:
        whole: tuple[list[int], list[Row]] = [], []
        for numbers, rows in self._table.chunks():
            whole[0].extend(numbers)
            whole[1].extend(rows)
            self._refuse_size(len(whole[1]))
        yield undated.data_rows(whole, self._table, self._notes)

    def _refuse_size(self, rows: int) -> None:
        if rows * len(self._table.headings) > MAX_CELLS:
            raise InputError(
                f"{self._table.name} has over {MAX_CELLS:,} cells, the limit where each row is kept. "
                "Export fewer rows or columns."
            )

    def _read(self, numbers: Sequence[int], rows: list[Row]) -> Lines:
        """Take one chunk through the stages that work row by row."""
        # Type the columns.
        mapping, columns = self._mapping, list(zip(*rows, strict=False))
        figures = np.empty((len(rows), len(mapping.figures)))
        for index, (reader, at) in enumerate(zip(self._numbers, mapping.figures, strict=True)):
            figures[:, index] = reader.read(columns[at])
        # Classify each row: its sign, and whether --where leaves it out.
        figures, excluded = self._signs.applied(rows, figures), self._row_filter.excluded(rows)
        # Place each row in a period. Those with none are totals, notes or faults.
        days, kept, labels = np.zeros(len(rows)), np.ones(len(rows), bool), {}
        if self._days and mapping.date is not None:
            days = self._days.read(columns[mapping.date])
            words = [cells for at, cells in enumerate(columns) if at != mapping.date and at not in mapping.figures]
            labels = subtotals.mentions_of_totals(words) if mapping.figures else {}
            kept = self._screen(numbers, rows, days, figures, labels)
        self._refuse_overflow(numbers, rows, kept)
        if self.classified.account is not None:  # Only now, since a total adds up the amounts as they are written.
            signs = self.classified.signs_of(rows)
            self._notes.leave_out(UNCOUNTED, np.asarray(numbers)[kept & (signs == 0)].tolist())
            kept &= signs != 0
            figures = np.where(np.isfinite(figures) & (signs < 0)[:, None], 0 - figures, figures)
        # The months to come often hold dashes, which do not matter if they are left out.
        for index, column in np.argwhere((figures == UNREADABLE) & (kept & (days <= self._last))[:, None]).tolist():
            self._fault(
                numbers[index], rows[index], self._numbers[column].complaint(rows[index][mapping.figures[column]])
            )

        self._notes.leave_out(NOT_CHOSEN, np.asarray(numbers)[kept & excluded].tolist())
        self.disclosure.add(rows, kept & ~excluded)
        if not mapping.adds_up:
            kept &= ~excluded
            self.rows += [rows[index] for index in np.flatnonzero(kept).tolist()]
        keys = self._keys.encode(columns, labels, self._days.spans if self._days else {}, kept, excluded)
        if self._once and mapping.adds_up:
            kept &= ~self._once.repeats(columns, numbers, days, figures, keys, kept & ~excluded)
        lines = Lines.of_rows(np.nan_to_num(days).astype(np.int64), keys, np.asarray(numbers), figures)
        if mapping.adds_up:  # Gather the evidence for the checks.
            used = kept & ~excluded & (days <= self._last)
            self.audit.add(columns, lines, used)
            self.sample.add(columns, lines, used)
            for reversals in self.reversals.values():
                reversals.add(lines, kept & ~excluded)
        if self._blanks:
            self._blanks.add(columns, kept)
        return lines if kept.all() else lines[kept]

    def _screen(
        self, numbers: Sequence[int], rows: list[Row], days: Array, figures: Array, labels: dict[int, str]
    ) -> Mask:
        """Return which rows are data. A row that may be a total is one if it adds up the rows above it."""
        assert self._days
        assert self._mapping.date is not None
        kept, done = ~np.isnan(days), 0
        amounts = figures[:, 0] if self._mapping.figures else np.zeros(len(rows))
        for index in sorted({*np.flatnonzero(~kept).tolist(), *labels}):
            row, number, dated = rows[index], numbers[index], bool(kept[index])
            if not filled(row):
                continue
            self._running.add(amounts[done:index][kept[done:index]])
            done = index
            why = None if dated else subtotals.why_undated(row, self._table.place(number), self._table, self._mapping)
            # A name that dated rows have too, such as Total Energies, is no sign of a total.
            is_name = labels.get(index) in self._names_like_totals
            # A misspelt date is no total, and one row that repeats another is weak evidence of one.
            could_be = index in labels or not any(map(str.isdigit, text_of(row[self._mapping.date])))
            if (
                not why
                and could_be
                and self._running.is_met_by(amounts[index], fewest=2 - (index in labels and not (dated or is_name)))
            ):
                why = subtotals.TOTAL
            if why:
                kept[index] = False
                self._running.mark()
                self._notes.leave_out(why, [number])
            elif dated:
                if len(self._names_like_totals) < MAX_UNITS:
                    self._names_like_totals.add(labels[index])
            else:
                self._fault(number, row, self._days.complaint(row[self._mapping.date]))
        self._running.add(amounts[done:][kept[done:]])
        return kept

    def _refuse_overflow(self, numbers: Sequence[int], rows: list[Row], kept: Mask) -> None:
        """Refuse rows with more cells than headings, as when an unquoted 1,234 is split at its comma."""
        headings, width = self._table.headings, self._table.headed_width
        if self._table.separator and max(map(len, rows)) > width:
            for index in np.flatnonzero(kept).tolist():
                row = rows[index]
                if filled(row[len(headings) :]) or (self._table.separator == "," and any(map(_is_group, row[width:]))):
                    self._fault(
                        numbers[index],
                        row,
                        f'there are more cells than headings, up to "{filled(row)[-1][:40]}". '
                        f'Put quotation marks around any value that holds "{self._table.separator}".',
                    )

    def _fault(self, number: int, row: Row, complaint: str) -> None:
        """Refuse the file or, if it is being split, this row's unit alone."""
        if self._row_filter.excluded([row])[0]:
            return
        problem, by = f"{self._table.place(number)}: {complaint}", self._mapping.by
        if by is None or not text_of(row[by]):
            raise InputError(problem)
        self.spellings.setdefault((by, folded(row[by])), spelling_of(row[by]))
        self.problems.setdefault(folded(row[by]), problem)


def _is_group(cell: str) -> bool:
    return cell[:1].isdigit() and is_number(cell)
