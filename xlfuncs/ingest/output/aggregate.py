"""The last stage: adding up a file's checked lines, for one report or for a report on each of its units."""

from dataclasses import replace
from datetime import date

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_end, month_of
from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.lines import by_line, without_lines
from xlfuncs.ingest.checks.duplicates import check_doubles
from xlfuncs.ingest.checks.measures.words import ACCOUNTS
from xlfuncs.ingest.columns.comparisons import check_unnamed
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Dataset, Notes, listed
from xlfuncs.ingest.files.sources import Source
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.output import shares, table_rows
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.periods.days import format_month
from xlfuncs.ingest.periods.window import Window, require_month
from xlfuncs.ingest.questions import Questions
from xlfuncs.ingest.scan.scanning import Scan
from xlfuncs.ingest.scan.tally import CLOSED_AFTER, Lines
from xlfuncs.ingest.source_table import SourceTable

MAX_REPORTS = 10_000


class Aggregator:
    """Makes datasets of the lines at the places `kept`. `notes` are on the file's layout, and then on its rows."""

    def __init__(
        self,
        source: Source,
        table: SourceTable,
        mapping: ColumnMap,
        options: Options,
        scan: Scan,
        kept: Ints,
        window: Window,
        notes: tuple[Notes, Notes],
    ) -> None:
        self._table, self._mapping, self._options, self._scan, self._window = (table, mapping, options, scan, window)
        self._notes, self._found = notes
        self._through, self._counted = options.last_date(), self._found.counted
        self._spans = np.array([key.span for key in scan.keys], np.int64)
        self._excluded = np.array([key.excluded for key in scan.keys])
        self._units = {key.by for key in scan.keys}
        self._used: Ints = kept[np.argsort(scan.lines.day[kept], kind="stable")]
        self._cells = [] if mapping.adds_up else table_rows.row_for_row(scan, mapping, table, options, self._notes)
        headings = [column.heading for column, _ in mapping.columns]
        self._empty = Dataset(source.name, source.fingerprint, str(options), headings, [], [])

    def whole(self) -> Dataset:
        """Return the one dataset of all the lines."""
        return self.dataset(self._used, self._notes.questions)

    def split(self) -> dict[str, Dataset]:
        scan, by = self._scan, self._mapping.by
        assert by is not None
        names, unit = np.unique([key.by for key in scan.keys], return_inverse=True)
        unit = unit[scan.lines.key[self._used]]
        order = np.argsort(unit, kind="stable")
        groups = np.split(self._used[order], np.searchsorted(unit[order], np.arange(1, len(names))))
        found = {name: group for name, group in zip(names.tolist(), groups, strict=True) if len(group)}
        units = sorted({*found, *scan.problems} - self._not_trading(found))
        if not 0 < len(units) <= MAX_REPORTS:
            gives = f"--by {self._table.headings[by]} gives {len(units):,} units"
            raise InputError(f"{gives}, but must give 1 to {MAX_REPORTS:,}. Check the column.")
        datasets = {}
        for name in units:
            spelling = self._unit_name(name)
            try:
                if name in scan.problems:
                    raise InputError(scan.problems[name])
                questions = Questions()
                with questions.raised_at_end():
                    datasets[spelling] = self.dataset(found[name], questions, scan.spellings[by, name])
            except InputError as error:
                datasets[spelling] = replace(self._empty, problem=" ".join(str(error).split()))
        return datasets

    def _unit_name(self, folded_name: str) -> str:
        return self._scan.spellings[self._mapping.by, folded_name] or table_rows.BLANK

    def _not_trading(self, found: dict[str, Ints]) -> set[str]:
        """Return the units that closed well before --through, or start after it, and note that they have no report."""
        if not self._through:
            return set()
        scan, last = self._scan, self._window.last
        days = scan.lines.day
        recent = np.unique(month_of(days[self._used][days[self._used] <= last]))[-CLOSED_AFTER:]
        ends = {
            name: days[group[[0, -1]]] for name, group in found.items() if name not in scan.problems and len(recent)
        }
        closed = [name for name in ends if month_of(ends[name])[1] < recent[0]]
        unopened = [name for name in ends if ends[name][0] > last]
        self._empty = replace(self._empty, closed_units=[self._unit_name(name) for name in closed])
        why = f"closed, with no rows in the last {CLOSED_AFTER} periods"
        for names, reason in ((closed, why), (unopened, "first seen after --through")):
            if spellings := [self._unit_name(name) for name in names]:
                self._notes.add(f"No report for {listed(spellings)}: {reason}.", redacted="")
        return {*closed, *unopened}

    def dataset(self, places: Ints, questions: Questions, spelling: str = "") -> Dataset:
        """Return the dataset of some lines, less those that are too late or in a part month."""
        notes, window, lines = Notes(self._counted, questions), self._window, self._scan.lines[places]
        name, unit, way = self._table.name, "", "change --through"
        if self._mapping.by is not None:
            heading = self._table.headings[self._mapping.by]
            unit = f'{heading} "{spelling or table_rows.BLANK}"'
            name = f"{unit} in {name}"
            way += f'. If the unit has closed, leave it out with --where "{heading}<>{spelling}"'
        if self._through:
            require_month(self._last_months(lines), self._through, name, way)
        later = lines.day > window.last
        notes.leave_out(f"after --through {self._through}", lines.row[later].tolist(), int(lines.count[later].sum()))
        partial = np.zeros(len(lines), bool) if window.months is None else ~later & ~window.month_for(lines.day)[1]
        for month in np.unique(month_of(lines.day[partial])).tolist():
            part, why = (
                lines[partial & (month_of(lines.day) == month)],
                f"the ledger has only part of {format_month(month)}",
            )
            notes.leave_out(why, part.row.tolist(), int(part.count.sum()))
        places, lines = places[~later & ~partial], lines[~later & ~partial]
        if not len(lines):
            raise InputError(f"{name} has no rows left. {' '.join(notes.sentences())}")

        table: list[list[Value | date]]
        if self._mapping.adds_up:
            if self._through and window.months is None:
                self._require_every_unit(lines, name)
            if window.months is None and not self._options.keep_repeats:
                check_doubles(lines, self._table, notes.questions)
            if window.months is None and self._mapping.compares:
                check_unnamed(lines, self._table, self._options, notes.questions)
            if order := self._scan.classified.lines:
                cells = by_line(lines, self._scan, self._mapping, window, order)
            else:
                cells = table_rows.totalled(lines, self._scan, self._mapping, window, notes)
            table = list(map(list, zip(*cells, strict=True)))
        else:
            table = [[column[place] for column in self._cells] for place in places.tolist()]
        dated = (
            "" if self._mapping.date is None else f", from {format_date(lines.day[0])} to {format_date(lines.day[-1])}"
        )
        used = f"Used {int(lines.count.sum()):,} {self._counted}{f' of {unit}' if unit else ''}{dated}."
        of_file = Notes.redacted_sentences if self._mapping.by is not None or self._options.where else Notes.sentences
        brief, full = self._what_was_added(lines, spelling)
        return replace(
            self._empty,
            rows=table,
            notes=[used, *self._notes.sentences(), *self._found.sentences(), *brief, *notes.sentences()],
            stamped_options=self._options_shown_to(spelling),
            stamped_notes=[used, *of_file(self._notes), *of_file(self._found), *notes.sentences(), *full],
        )

    def _what_was_added(self, lines: Lines, unit: str) -> tuple[list[str], list[str]]:
        """Return the shares of some lines' total, and what has stopped: for the terminal, and for the report."""
        if self._options.amounts in ("year-to-date", "running") or self._options.closing_entries == "drop":
            return [], []  # The profile holds the amounts as the file has them, and so would give wrong shares.
        keys = self._excluded.copy()  # These never reached the profile.
        keys[lines.key] = True
        found = self._scan.audit.profile.breakdowns(keys, self._window.uses).values()
        named = {each.at for each in found if each.at in self._mapping.units or ACCOUNTS.search(each.heading)}
        # A unit's own rows may name another unit, as a customer.
        own = {folded(unit), ""}
        apart = {at for column, at in self._mapping.columns if column.kind == "text" and at is not None}
        if self._mapping.joins_units:
            apart.update(self._mapping.units)
        if self._scan.classified.lines:  # Accounts go to their lines, and are not added to each other.
            apart |= named | {each.at for each in found if each.at == self._scan.classified.account}
        return shares.describe(found, named, apart, lambda name: name in self._units and name not in own)

    def _options_shown_to(self, unit: str) -> str:
        """Return the options, less the values that only the rows of others have."""
        options, shown = self._options, self._scan.disclosure.shown
        where, subtract = (
            list(dict.fromkeys(shown(text, unit) for text in texts)) for texts in (options.where, options.subtract)
        )
        return str(replace(options, where=where, subtract=subtract))

    def _require_every_unit(self, lines: Lines, name: str) -> None:
        """Refuse a last month that lacks a figure for a unit which the month before has."""
        lines = lines[lines.known[:, 0] > 0]
        months, keys = month_of(lines.day), self._scan.keys
        if self._scan.classified.lines:  # A line need not have an amount in every month.
            lines, keys = without_lines(lines, keys, self._mapping)
        last = months == months.max(initial=0)
        before = months == months[~last].max(initial=0)
        earlier, now = ({keys[code].units for code in set(lines.key[which].tolist())} for which in (before, last))
        if absent := sorted(earlier - now):
            unit = self._scan.spellings[self._mapping.units[0], absent[0][0]] or table_rows.BLANK
            raise InputError(
                f'{name} has only part of {self._through:%Y-%m}: "{unit}" has no figure. '
                "Export it again, or enter 0 for a unit that has closed."
            )

    def _last_months(self, lines: Lines) -> Ints:
        """Return a day in the last month of each line that has a figure. A quarter has two months after its first."""
        lines = lines[lines.known[:, 0] > 0] if self._mapping.figures else lines
        more = np.maximum(self._spans[lines.key] - 1, 0)
        return np.where(more > 0, month_end(month_of(lines.day) + more), lines.day)
