"""Giving each row a date where the file names its period: by a label, or by a year and a month, period or week."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from operator import itemgetter

from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import matches
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import text_of
from xlfuncs.ingest.parsing.values import is_number, rough_value
from xlfuncs.ingest.periods.columns import PeriodColumns, find_period_columns
from xlfuncs.ingest.periods.fiscal import FiscalYear, year_ends_shown
from xlfuncs.ingest.periods.labels import Label
from xlfuncs.ingest.periods.month_names import english_month, language_of, month_named, months_named
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.shape import NUMERIC, Shape
from xlfuncs.ingest.source_table import Chunk, SourceTable

_PLANNED = re.compile(r"budget|forecast|plan|target", re.IGNORECASE)
_REMEMBERED = 50_000


def with_periods_placed(table: SourceTable, shape: Shape, options: Options, notes: Notes) -> SourceTable:
    """Return a table whose named periods are dates. The notes and questions come once its last row has been read."""
    columns = find_period_columns(table, shape, options)
    if columns is None:
        return table
    headings = list(table.headings)
    headings[columns.at] = columns.heading
    table = replace(table, headings=headings)
    return replace(table, chunks=_Placing(table, columns, shape, options, notes).chunks)


def _is_ambiguous(name: str) -> bool:
    return not english_month(name) and len(set(months_named(name).values())) > 1


class _Placing:
    def __init__(
        self, table: SourceTable, columns: PeriodColumns, shape: Shape, options: Options, notes: Notes
    ) -> None:
        self._table, self._columns, self._options, self._notes = table, columns, options, notes
        self._key = itemgetter(columns.at, columns.at if columns.year is None else columns.year)
        self._row_filter = RowFilter(table, options)
        wanted = [column for column in shape.columns if column.kind in NUMERIC and column.required]
        self._amount = next(iter(matches(wanted[0], table.headings, options)), None) if wanted else None
        self._actuals = bool(wanted) and not _PLANNED.search(wanted[0].heading)
        self._reviewed = False
        self._language: str | None = None
        self._year = FiscalYear()
        self._settle()

    def _settle(self) -> None:
        """Choose the language and the kind of year. Only a file that leaves them open is read an extra time."""
        first = self._labels(whole=False)
        end = self._options.year_end or 12
        if end == 12 and all(english_month(label.name) for label in first if label.name):
            return
        labels = self._labels(whole=True)
        names = {label.name for label in labels if label.name}
        if not all(map(english_month, names)):
            self._language = language_of(names)
            if self._language is None:
                raise InputError(f"The months of {self._table.name} differ between languages. Give them as numbers.")
            labels = self._labels(whole=True)
        shown = year_ends_shown(labels)
        if any(label.year.fiscal for label in labels) and end in shown and 12 not in shown:
            self._columns = replace(self._columns, may_count_periods=False)
        if self._columns.may_count_periods:
            self._columns = replace(self._columns, part="period")
        fiscal = any(label.year.fiscal or label.part == "period" for label in labels)
        if fiscal or (shown and 12 not in shown):
            self._year = FiscalYear(end, self._options.fiscal_year == "starts")

    def _label(self, row: Row) -> Label | None:
        label = self._columns.label(row)
        if label and label.name and self._language:
            month = month_named(label.name, self._language)
            return label._replace(number=month) if month else None
        return label

    def _labels(self, whole: bool) -> list[Label]:
        labels: dict[Label | None, None] = {}
        for _, rows in self._table.chunks():
            labels.update(dict.fromkeys(map(self._label, dict(zip(map(self._key, rows), rows, strict=True)).values())))
            if not whole:
                break
        return list(filter(None, labels))

    def chunks(self) -> Iterator[Chunk]:
        at = self._columns.at
        known: dict[object, tuple[Label | None, str]] = {}
        seen: dict[Label, str] = {}  # each period as the file spells it
        posted: set[Label] = set()
        special: dict[str, float] = defaultdict(float)
        for numbers, rows in self._table.chunks():
            kept: tuple[list[int], list[Row]] = [], []
            if len(known) > _REMEMBERED:
                known.clear()
            for number, row in zip(numbers, rows, strict=True):
                if (key := self._key(row)) not in known:
                    known[key] = self._placed(row, number)
                    if first := known[key][0]:
                        seen.setdefault(first, self._columns.spelled(row))
                label, day = known[key]
                if day:
                    if label and label not in posted and self._figure(row) != 0:
                        posted.add(label)
                    row = [*row[:at], day, *row[at + 1 :]]
                elif label and label.special:
                    excluded = self._row_filter.excluded([row])[0]
                    if not excluded and (figure := self._figure(row)) != 0:
                        special[text_of(row[at])] += figure or 0
                    if not excluded:
                        continue
                kept[0].append(number)
                kept[1].append(row)
            yield kept
        if not self._reviewed:
            self._reviewed = True
            self._review(seen, posted, special)

    def _placed(self, row: Row, number: int) -> tuple[Label | None, str]:
        """Return a row's period and its first day. The day is empty if the row's cell is to stay as it is."""
        label = self._label(row)
        if label and label.name and not self._language and _is_ambiguous(label.name):
            return None, ""  # The first rows were in English, so nothing tells this name's language.
        if label and label.part == "week" and label.year.fiscal:
            raise InputError(
                f'{self._table.place(number)}: "{self._columns.spelled(row)}" is a week of a fiscal year, whose first '
                "day is not known. Export each week's date."
            )
        day = self._year.first_day(label) if label else None
        return label, str(day or "")

    def _figure(self, row: Row) -> float | None:
        """Return a row's amount, roughly, or None if its column is not known yet."""
        if self._amount is None:
            return None
        return rough_value(row[self._amount]) if is_number(row[self._amount]) else 0.0

    def _review(self, seen: dict[Label, str], posted: set[Label], special: dict[str, float]) -> None:
        """Say how the periods were read, and ask where the file has evidence against that."""
        days = {label: day for label in seen if (day := self._year.first_day(label))}
        if len(days) < len(seen):
            self._notes.add("Periods outside 1 to 12 are in no month, and were left out.")
        if special:
            self._ask_special(special)
        if not days:
            return
        first, last = min(days, key=days.__getitem__), max(days, key=days.__getitem__)
        form = "the ISO week from %Y-%m-%d" if first.part == "week" else "%B %Y"
        reading = f'"{seen[first]}" to be {days[first]:{form}}, and "{seen[last]}" to be {days[last]:{form}}'
        self._notes.add(f"Took {reading}.")
        if first.part == "week":
            return
        latest = max((days[label] for label in posted if label in days), default=date.min)
        if finding := self._counter_evidence(list(days), latest):
            why, answers = finding
            self._notes.questions.ask(Question(f"{self._table.name} {why} For now we took {reading}.", (), answers))

    def _counter_evidence(self, labels: list[Label], latest: date) -> tuple[str, list[list[str]]] | None:
        """Return the evidence against the reading, and the options that would settle it."""
        options, shown = self._options, year_ends_shown(labels)
        fiscal = any(label.year.fiscal for label in labels)
        confirmed = options.year_end is not None and options.fiscal_year is not None
        keep = ["--set", f"YearEnd={self._year.end}", "--fiscal-year", "ends"]
        # Months from January to December may only have been sorted, and so do not contradict a fiscal year.
        if shown and not {12, self._year.end} & set(shown) and not confirmed:
            given = ["--set", f"YearEnd={shown[0]}"]
            why = f"has its months as in a fiscal year that ends in {date(2001, shown[0], 1):%B}. Is it one?"
            return why, [given, [*given, "--fiscal-year", "starts"], keep]
        if fiscal and options.year_end is None:
            why = "has fiscal years. With which month do they end? Give its number, from 1 to 12."
            return why, [["--set", f"YearEnd={end}"] for end in (12, 6, 3, 9)]
        by_period = self._year.end != 12 or any(label.part == "period" for label in labels)
        if by_period and self._actuals and latest > date.today():
            why = f"has figures for {latest:%B %Y}, which is still to come. Is YearEnd right, and are they actuals?"
            if self._year.named_for_start and not options.through:
                return why, [["--fiscal-year", "ends"], ["--through", "last-month"]]
            if not options.fiscal_year:
                earlier = (self._year.end - (latest.year - date.today().year) * 12 - latest.month) + date.today().month
                ends = [["--set", f"YearEnd={end}"] for end in (9, 6, 3) if end <= earlier]
                return why, [*ends, [*keep, "--through", "last-month"]]
        return None

    def _ask_special(self, special: dict[str, float]) -> None:
        heading = self._columns.heading
        self._notes.questions.ask(
            Question(
                f"{self._table.name} has periods that are no months. If they hold opening balances or adjustments, "
                "leave them out, or give them a month in the file. If the year has 13 periods of four weeks, export "
                "each period's date instead.",
                list(special.items()),
                [[word for cell in special for word in ("--where", f"{heading}<>{cell}")]],
            )
        )
