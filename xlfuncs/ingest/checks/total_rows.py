"""Dated rows that are totals of other rows: a unit called Total or Group, or a quarter among its months."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_of
from xlfuncs.engine.forecasting.units import total_among
from xlfuncs.errors import InputError
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.rows.subtotals import TOTAL, is_sum_of, says_total
from xlfuncs.ingest.scan.tally import Key, Lines
from xlfuncs.ingest.source_table import SourceTable

_FEWEST_PERIODS = 4
_MOST_CELLS = 2_000_000


Answers: TypeAlias = Callable[[str], list[list[str]]]
"""Gives the options that would leave out the rows with a folded name."""


def counted_once(
    lines: Lines,
    keys: list[Key],
    table: SourceTable,
    notes: Notes,
    whole: Collection[str],
    leave_out: Answers,
    last: float,
) -> Ints:
    """Return the places of the lines that are neither excluded nor totals.

    `whole` are names in the column `by` that are never totals, and `last` is the last day that is used.
    """
    kept = np.flatnonzero(~np.array([key.excluded for key in keys])[lines.key])
    if len(kept) == len(lines):
        return kept[~_find_totals(lines, keys, table, notes, whole, leave_out, last)]
    # A total no longer adds up once some of its parts are excluded, so it is looked for among all the lines too.
    of_all = np.zeros(len(lines), bool)
    trial = Notes()
    with suppress(InputError), trial.questions.raised_at_end():
        found = _find_totals(lines, keys, table, trial, whole, leave_out, last)
        of_all = of_all if trial.questions.open else found
    if of_all[kept].all():
        return kept
    labelled = kept[of_all[kept] & np.array([bool(key.label) for key in keys])[lines.key[kept]]]
    notes.leave_out(TOTAL, lines.row[labelled].tolist(), int(lines.count[labelled].sum()))
    kept = np.setdiff1d(kept, labelled)
    kept = kept[~_find_totals(lines[kept], keys, table, notes, whole, leave_out, last)]
    if len(doubtful := kept[of_all[kept]]):
        name = _name(keys[lines.key[doubtful[0]]])
        text = (
            f'{table.place(lines.row[doubtful[0]])}: "{name}" adds up other units, and '
            "--where leaves out some of them. Leave it out too, or name the units that you want with COLUMN=VALUE."
        )
        notes.questions.ask(Question(text, answers=leave_out(name)))
        return np.setdiff1d(kept, doubtful)
    return kept


def _name(key: Key) -> str:
    return " ".join(filter(None, [key.by, *key.units]))


def _find_totals(
    lines: Lines,
    keys: list[Key],
    table: SourceTable,
    notes: Notes,
    whole: Collection[str],
    leave_out: Answers,
    last: float,
) -> Mask:
    """Return which lines would count other lines twice. A name alone never decides it: the figures must agree."""
    totals = np.zeros(len(lines), bool)
    if not lines.sums.shape[1]:
        return totals
    totals |= _longer_periods(lines, keys, table, last)
    labels = np.array([key.label for key in keys])
    for label in dict.fromkeys(filter(None, labels.tolist())):
        suspect = (labels == label)[lines.key] & ~totals
        rest = ~totals & (labels == "")[lines.key]
        if suspect.any() and rest.any() and _adds_up(lines[suspect], lines[rest], label, table, notes, leave_out):
            totals |= suspect
    notes.leave_out(TOTAL, lines.row[totals].tolist(), int(lines.count[totals].sum()))

    apart = np.array([key.by in whole for key in keys])[lines.key]
    while (found := _unit_that_adds_up(lines, keys, ~totals & ~apart)) is not None:
        name = _name(keys[lines.key[found][0]])
        rows, count = lines.row[found].tolist(), int(lines.count[found].sum())
        notes.leave_out(f'"{name}" adds up other units', rows, count, redacted=TOTAL)
        totals |= found
    return totals


def _longer_periods(lines: Lines, keys: list[Key], table: SourceTable, last: float) -> Mask:
    """Return which lines are quarters or years among shorter periods. Refuse any that is not a total of those."""
    spans = np.array([key.span for key in keys])[lines.key]
    longer: Mask = spans > spans.min()
    if not longer.any():
        return longer
    months = month_of(lines.day)
    shorter = lines[~longer].merged(months[~longer], lines.key[~longer] * 0)
    checked = longer & (lines.day <= last)
    periods = lines[checked].merged(months[checked], spans[checked])
    for row, month, span, total in zip(periods.row, periods.day, periods.key, periods.sums[:, 0], strict=True):
        # Axes: how many months early the period starts, month. A fiscal period may start up to a year early.
        starts = month - np.arange(12)[:, None]
        within = (starts <= shorter.day) & (shorter.day < starts + span)
        is_sum = is_sum_of(total, within @ shorter.sums[:, 0], within @ shorter.count) & within.any(axis=1)
        if not (within[0].any() or is_sum.any() or total == 0):
            raise InputError(
                f"{table.place(row)}: this period is {span} months long, and others are shorter. "
                "Total the rows to one length, or delete it."
            )
    return longer


def _adds_up(suspects: Lines, rest: Lines, label: str, table: SourceTable, notes: Notes, leave_out: Answers) -> bool:
    """Compare rows that mention a total with the other rows of their day, and of their month."""
    for period in (np.asarray, month_of):
        ours, theirs = (each.merged(period(each.day), each.key * 0) for each in (suspects, rest))
        _, here, there = np.intersect1d(ours.day, theirs.day, return_indices=True)
        total, parts = ours.sums[here, 0], theirs.sums[there, 0]
        equal = is_sum_of(total, parts, theirs.count[there]) & (total != 0)
        if 4 * equal.sum() >= 3 * max(int(np.count_nonzero(ours.sums[:, 0])), 1) and (
            len(here) > 2 or says_total(label)
        ):
            return True
    # After eliminations a total is near its parts, and in a filtered export it is far above them.
    alike = np.abs(total) > 0.75 * np.abs(parts) if says_total(label) else np.abs(total - parts) < 0.1 * np.abs(parts)
    if 2 * alike.sum() > len(ours) and (says_total(label) or len(ours) > 2):
        text = (
            f'{table.place(suspects.row[0])}: the rows marked "{label}", from {format_date(suspects.day[0])}, '
            "look like totals but are not the sum of the others. "
            "Leave them out with --where, or rename them if they are a unit."
        )
        values = [(label, float(suspects.sums[:, 0].sum())), ("the others", float(rest.sums[:, 0].sum()))]
        notes.questions.ask(Question(text, values, leave_out(label)))
        return True
    return False


def _unit_that_adds_up(lines: Lines, keys: list[Key], live: Mask) -> Mask | None:
    if not live.any():
        return None
    codes, unit = np.unique(lines.key[live], return_inverse=True)
    months: Ints = month_of(lines.day[live])
    periods, period = np.unique(months if np.ptp(months) >= 12 else lines.day[live], return_inverse=True)
    if len(codes) < 3 or len(periods) < _FEWEST_PERIODS or len(codes) * len(periods) > _MOST_CELLS:
        return None
    sums = np.bincount(period * len(codes) + unit, lines.sums[live, 0], len(periods) * len(codes))
    block = sums.reshape(len(periods), len(codes)).astype(float)
    found = total_among(block)
    # Units that are fixed shares of one series, as in a budget, add up to each other by chance.
    if found is None or (not keys[codes[found]].label and np.linalg.matrix_rank(block, rtol=1e-3) < 2):
        return None
    return np.asarray(live & (lines.key == codes[found]))
