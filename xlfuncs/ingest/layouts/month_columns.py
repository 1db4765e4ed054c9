"""The columns of a table with months across: which are its periods, and what a second row of headings calls them."""

import re
from itertools import groupby, pairwise
from statistics import median_low

from xlfuncs.errors import InputError
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.layouts.blocks import SUBHEADING, filled_forward, note_other_columns
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.parsing.text import folded, text_of
from xlfuncs.ingest.parsing.values import has_number, is_number, rough_value
from xlfuncs.ingest.periods.days import as_date, months_spanned, read_day
from xlfuncs.ingest.periods.fiscal import FiscalYear
from xlfuncs.ingest.periods.labels import is_period, read_label
from xlfuncs.ingest.periods.month_names import month_named
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.source_table import SourceTable

_SUMMARY = re.compile(r"total|sum|ytd|av(?:era)?ge?|mean|budget|plan|target")
_LIKE_A_MONTH = 2
"""A column within this factor of the month beside it has the size of a month, and not of a total or a variance."""
_GAP = 1.5
"""Two periods that are this many usual steps apart have one missing between them."""


def period_columns(table: SourceTable, notes: Notes) -> list[int]:
    """Return the columns of the shortest periods. Years and quarters between months are their totals."""
    spans = {at: months_spanned(cell) for at, cell in enumerate(table.across) if is_period(cell)}
    shortest = min(spans.values())
    periods = [at for at, span in spans.items() if span == shortest]
    names = [table.headings[at] for at in periods]
    if len(set(names)) < len(names):
        twice = max(names, key=names.count)
        raise InputError(f'{table.place(table.header_row)}: "{twice}" heads several columns. Keep one for each date.')
    rows = table.first_rows()
    for at in range(len(table.across)):
        if at not in spans and has_number(row[at] for row in rows) and _may_be_period(at, table, periods, rows):
            raise InputError(
                f'{table.place(table.header_row)}: column {at + 1}, "{table.headings[at]}", seems to hold a period, '
                f'but its heading is no date. Write it like "{names[0]}", or delete the column.'
            )
    if rest := [text for at, text in enumerate(table.headings) if at > min(spans) and at not in periods and text]:
        note_other_columns(rest, notes)
    return periods


def _may_be_period(at: int, table: SourceTable, periods: list[int], rows: list[Row]) -> bool:
    """Tell whether a column stands where a period is missing, or at an end with the heading and size of one."""
    before, after = [p for p in periods if p < at], [p for p in periods if p > at]
    if before and after:
        for day_first in (True, False):
            days = {p: day for p in periods if (day := _day(table.across[p], day_first))}
            steps = [abs(days[q] - days[p]) for p, q in pairwise(days)]
            if before[-1] not in days or after[0] not in days:
                continue
            if abs(days[after[0]] - days[before[-1]]) < _GAP * median_low(steps):
                return False
        return not _SUMMARY.search(folded(table.headings[at]))
    heading, nearest = folded(table.headings[at]), before[-1] if before else after[0]
    if _SUMMARY.search(heading) or not heading:
        return False
    words = re.findall(r"[^\W\d_]+|\d+", heading)
    within = {_day(" ".join(words[start : start + 2]), True) for start in range(len(words) - 1)} - {None}
    if within:  # "Jul 2026 (prelim)" is a month unless July has a column, as it has beside "Change on Jul 2026".
        return not within & {_day(table.across[p], True) for p in periods}
    if abs(at - nearest) > 1 or not any(word.isdigit() or (before and month_named(word)) for word in words):
        return False
    size, usual = (abs(_total(rows, column)) for column in (at, nearest))
    return usual / _LIKE_A_MONTH <= size <= usual * _LIKE_A_MONTH


def _day(cell: object, day_first: bool) -> float | None:
    """Return a number that steps as the days do. It is no date for a fiscal period, whose year end is not known yet."""
    if label := read_label(cell):
        day = FiscalYear().first_day(label)
        return day.toordinal() if day else None
    return read_day(cell, day_first)


def _total(rows: list[Row], at: int) -> float:
    return sum(rough_value(row[at]) for row in rows if is_number(row[at]))


def period_kinds(table: SourceTable, periods: list[int], options: Options, notes: Notes) -> dict[int, str]:
    """Return each period's label, where a row of headings parts them into runs such as Actual and Forecast.

    It asks which runs to use, unless --where says. Years and quarters over the months are no such labels.
    """
    rows = table.first_rows()
    under = [row for row in rows[:1] if not has_number(row[at] for at in periods)]
    for row in [*under, *table.above[::-1]]:
        cells = [_without_period(row[at]) if at < len(row) else "" for at in periods]
        labels = list(map(str, filled_forward(cells)))
        runs = [name for name, _ in groupby(map(folded, labels))]
        # A lone remark over some month, such as the day of printing, labels nothing unless it is next to the header.
        stray = not cells[0] and row is not [*table.above[-1:], None][0] and row not in under
        if 1 < len(runs) == len(set(runs)) < len(periods) and not stray:
            kinds = dict(zip(periods, labels, strict=True))
            chosen = any(folded(parts_of("where", text)[0]) == folded(SUBHEADING) for text in options.where)
            if not chosen and not _cut_off([table.across[at] for at in periods if kinds[at] != labels[0]], options):
                _ask_which(table, kinds, rows, notes)
            return kinds
    return {}


def _cut_off(cells: list[object], options: Options) -> bool:
    """Tell whether --through leaves out all of some periods, whichever way their dates are read."""
    through = options.last_date()
    days = [day for cell in cells for day_first in (True, False) if (day := read_day(cell, day_first))]
    return through is not None and bool(days) and as_date(min(days)) > through


def _without_period(cell: object) -> str:
    """Return a label without its year, quarter or date, so that "2024 Actual" and "2025 Actual" are one."""
    text = "" if is_period(cell) else re.sub(r"(?i)\b(?:fy|q|h|quarter|year)? ?\d[\d/.-]*", " ", text_of(cell))
    return "" if month_named(text.strip()) else " ".join(text.split())


def _ask_which(table: SourceTable, kinds: dict[int, str], rows: list[Row], notes: Notes) -> None:
    totals = {kind: sum(_total(rows, at) for at in kinds if kinds[at] == kind) for kind in kinds.values()}
    notes.questions.ask(
        Question(
            f"{table.name} has months under different headings. Which of them are to be used?",
            [(kind or "(blank)", total) for kind, total in totals.items()],
            [["--where", f"{SUBHEADING}={kind}"] for kind in [*totals, "*"]],
        )
    )
