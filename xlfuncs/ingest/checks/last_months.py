"""Last months that are no actuals: not yet over, not yet posted, forecast, or still without one of the units."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.dates import day_number
from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar import calendars, periods
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_end, month_of
from xlfuncs.engine.forecasting.calendar.timeline import timeline_of
from xlfuncs.errors import FormulaError
from xlfuncs.ingest.checks.evidence import Evidence, places_by_key
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.periods.days import format_month
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.scan.profile import Breakdown

_REGULAR_MONTHS = 6
"""A unit that had amounts in each of this many months is expected in the next."""
_BY_CHANCE = 1e-3
"""A run of zeros at the end is asked about if the zeros before it make it less likely than this."""
_LONGEST_FORECAST = 24
_BUSY_ROWS = 10
"""With this many rows a month, an empty month has a Poisson chance of under 1 in 20,000."""
_LEAST_SHARE = 0.05
"""Among the values of a column that names no units, such as customers, smaller ones come and go."""
_SILENT_DAYS, _SILENT_GAPS = 7, 2
"""A unit has fallen silent after over a week without a row, if that is over twice its longest gap so far."""


def ask_if_unfinished(evidence: Evidence, ledger: bool) -> None:
    """Ask about the first month that does not look like actuals, unless --complete vouches for it."""
    lines = evidence.lines
    if not len(lines):
        return
    months, month = np.unique(month_of(lines.day), return_inverse=True)
    totals = np.bincount(month, lines.sums[:, 0])
    last_period = _last_period(evidence, ledger)
    if last_period.stops_short:  # The formulas would leave it out whatever --complete said.
        text = (
            f"{evidence.table.name} ends at {format_date(lines.day[-1])}, part of the way through a period, unlike its"
            " other dates. Stop sooner or, if that period is whole, date it as the others are."
        )
        evidence.notes.questions.ask(Question(text, answers=[["--through", format_month(months[-2])]]))
        return
    if (evidence.options.complete or "") >= format_month(months[-1]):
        return
    findings = [*_unposted(months, np.bincount(month, np.abs(lines.sums[:, 0])).astype(float)), *_relabelled(evidence)]
    today = int(day_number(date.today()))
    if lines.day[-1] > today:
        this_month = int(month_of(np.array([today]))[0])
        reason = f"has amounts up to {format_date(lines.day[-1])}, in the future"
        findings.append((max(this_month, int(months[0])), reason))
    elif last_period.end >= today:
        reason = f"has amounts for a period that runs to {format_date(last_period.end)}, and so is not over yet"
        findings.append((int(months[-1]), reason))
    if not findings:
        findings = list(_late_units(evidence, ledger))
        _fail_late_reports(evidence, ledger)
    if findings:
        first, reason = min(findings)
        last = format_month(months[-1])
        earlier = months[months < first]
        more = max(evidence.scan.keys[lines.key[-1]].span - 1, 0)  # A row such as Q1 2026 stands in its first month.
        answers = [["--through", format_month(first - 1 if ledger else earlier[-1] + more)]] if len(earlier) else []
        shown: Sequence[tuple[str, float]] = [
            (format_month(each), total) for each, total in zip(months, totals.tolist(), strict=True)
        ][max(len(earlier) - 2, 0) :]
        text = f"{evidence.table.name} {reason}. Do the actuals stop sooner, or are they complete up to {last}?"
        evidence.notes.questions.ask(Question(text, shown, [*answers, ["--complete", last]]))


class _LastPeriod(NamedTuple):
    end: int
    """Its last day, where periods are months or longer, and otherwise the last date."""
    stops_short: bool = False
    """Whether it alone is dated part of the way through."""


def _last_period(evidence: Evidence, ledger: bool) -> _LastPeriod:
    """Find the last period as the forecasting formulas will. A ledger and a P&L are totalled by month."""
    days = np.unique(evidence.lines.day)
    by_month = _LastPeriod(int(month_end(month_of(days[-1:]))[0]))
    if ledger:
        return by_month
    if calendars.by_months(days[:-1] if len(days) > 2 else days) is None:
        return by_month if evidence.scan.classified.lines else _LastPeriod(int(days[-1]))
    try:
        found = periods.of_dates(days.astype(float))
    except FormulaError:  # The formulas name the fault, and a P&L may have such dates.
        return by_month
    if found.ledger or not (timeline := timeline_of(found)):
        return by_month
    return _LastPeriod(int(timeline.span(found.of_row[-1:])[1][0]), bool(found.incomplete))


def _unposted(months: Ints, sizes: Array) -> Iterator[tuple[int, str]]:
    """Find zeros at the end that neither the season nor earlier zeros explain."""
    posted = len(np.trim_zeros(sizes, "b"))
    if posted in (0, len(sizes)):
        return
    history = np.trim_zeros(sizes[:posted], "f")
    before = dict(zip(months.tolist(), sizes.tolist(), strict=True))
    # A month that the file lacks a year ago is in season if the file goes back that far.
    unusual = [each for each in months[posted:].tolist() if before.get(each - 12, each - 12 < months[0])]
    if unusual and np.mean(history == 0) ** len(unusual) < _BY_CHANCE:
        first = int(months[posted])
        yield first, f"has only zeros from {format_month(first)} on, as if those months were not yet posted"


def _relabelled(evidence: Evidence) -> Iterator[tuple[int, str]]:
    """Find a column that has one label up to some month, and another from then on."""
    for column in evidence.columns:
        present = column.counts > 0
        if len(column.values) != 2 or evidence.is_settled(column.at) or (present.sum(axis=0) != 1).any():
            continue
        changes = np.flatnonzero(np.diff(present[0])) + 1
        old, new = column.values if present[0, 0] else column.values[::-1]
        # Labels that differ only in their digits, such as FY25 and FY26, count periods.
        counts_periods = [*filter(str.isalpha, old)] == [*filter(str.isalpha, new)]
        if len(changes) == 1 and not counts_periods and len(column.months) - changes[0] <= _LONGEST_FORECAST:
            first = int(column.months[changes[0]])
            change = f'{column.heading or "a label"} from "{old}" to "{new}"'
            yield first, f"changes {change} in {format_month(first)}, as if a forecast followed the actuals"


def _late_units(evidence: Evidence, ledger: bool) -> Iterator[tuple[int, str]]:
    """Find a regular unit with nothing in the last month, or whose daily rows stop early."""
    mapping = evidence.mapping
    shown = {at for _, at in mapping.columns}
    for column in evidence.columns:
        # In a table of periods, a unit's absent row is a missing figure, which the report itself shows.
        for name in _absent_from(column, column.at in mapping.units, not ledger and column.at in shown)[:1]:
            last = int(column.months[-1])
            yield last, f'has nothing for {column.heading} "{name}" in {format_month(last)}, unlike the months before'
    if ledger:
        for at in evidence.unit_columns:
            for name, day in _fallen_silent(evidence, at):
                month = int(month_of(np.array([day + 1]))[0])
                yield month, f'has no rows for {evidence.table.headings[at]} "{name}" after {format_date(day)}'


def _fail_late_reports(evidence: Evidence, ledger: bool) -> None:
    """With --by, fail the report of each unit whose last month is zero or stops early.

    A unit with no rows in that month does not fail, and its report ends sooner.
    """
    if (by := evidence.mapping.by) is None or (column := evidence.by_unit(evidence.lines, by)) is None:
        return
    last = format_month(column.months[-1])
    late = dict.fromkeys(_absent_from(column, names_units=True, zeros_only=True), f"only zeros in {last}")
    if ledger:
        late |= {name: f"no rows after {format_date(day)}" for name, day in _fallen_silent(evidence, by)}
    way = f"Give --through {format_month(column.months[-1] - 1)} or, if nothing is missing, --complete {last}."
    for name, has in late.items():
        evidence.scan.problems.setdefault(folded(name), f'{column.heading} "{name}" has {has}, as if late. {way}')


def _absent_from(column: Breakdown, names_units: bool, zeros_only: bool) -> list[str]:
    """Return the regular values that have no amount in the last month, the largest first."""
    if len(column.months) <= _REGULAR_MONTHS or len(column.values) < 2:
        return []
    recent = slice(-12 - 1, -1)
    sums, counts = np.abs(column.sums[:, recent]), column.counts[:, recent]
    # Looking back a whole year passes over a unit that was shut at this time last year too.
    opened = np.logical_or.accumulate(column.sums != 0, axis=1)[:, recent]
    regular = ((sums > 0) == opened).all(axis=1) & (opened.sum(axis=1) >= _REGULAR_MONTHS)
    rows = counts[:, -_REGULAR_MONTHS:]
    expected = (np.ptp(rows, axis=1) == 0) | (rows.mean(axis=1) >= _BUSY_ROWS)
    matters = names_units | (sums.sum(axis=1) >= _LEAST_SHARE * sums.sum())
    absent = (column.sums[:, -1] == 0) & ((column.counts[:, -1] > 0) | (not zeros_only))
    # Where a new value takes its place, the unit was renamed.
    arrived = np.abs(column.sums[~opened[:, -1], -1]).sum()
    late = np.flatnonzero(regular & expected & matters & absent & (sums[:, -1] > 2 * arrived))
    return [column.values[value] for value in late[np.argsort(-sums[late].sum(axis=1))].tolist()]


def _fallen_silent(evidence: Evidence, at: int) -> Iterator[tuple[str, int]]:
    """Yield each busy unit whose rows stop early in the last month, with its last day."""
    names, places = evidence.units(at)
    lines, end = evidence.lines, evidence.lines.day[-1:]
    unit = places[lines.key]
    for own in places_by_key(unit):
        days = np.unique(lines.day[own])
        busy = len(days) >= _BUSY_ROWS * _REGULAR_MONTHS and month_of(days[-1:]) == month_of(end)
        if busy and end[0] - days[-1] > max(_SILENT_DAYS, _SILENT_GAPS * np.diff(days).max()):
            yield names[unit[own[0]]], int(days[-1])
