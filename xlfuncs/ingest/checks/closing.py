"""Closing entries, which reverse a year's income to carry it to the balance sheet."""

from dataclasses import replace

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_of
from xlfuncs.errors import InputError
from xlfuncs.ingest.checks.evidence import Evidence, places_by_key
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.scan.tally import Lines

_FEWEST_MONTHS = 6
"""A refund may undo all that a rare product sold, but not the sales of this many months."""
_MISMATCH = 0.02
"""The share of a year by which its closing entry may miss it, as after a late posting."""
_MOST_OF_A_YEAR = 8
"""A reversal of more than the file holds is a year's, and no refund, if it is this many usual months."""
_CENT = 0.01


def without_closing_entries(evidence: Evidence) -> Ints:
    """Return the places of the lines to keep. Unless told to drop closing entries, ask, and go on without them."""
    sign = _usual_sign(evidence)
    found = _closing_rows(evidence, sign)
    if found is None:
        return evidence.kept
    label, separable = _label_of(evidence, found), not _closes_contra_account(evidence, found, sign)
    text = f"{evidence.table.name} has rows that reverse a whole year of {evidence.heading}, as closing entries do."
    contra = "negative" if sign > 0 else "positive"
    unclear = f"Some close an account of {contra} amounts, so they cannot be told by sign. Export it without them."
    if evidence.options.closing_entries is None:
        answers = [["--where", label]] if label else []
        answers += [["--closing-entries", "drop"]] * separable + [["--closing-entries", "keep"]]
        rows = zip(found.row.tolist(), found.day, found.sums[:, 0].tolist(), strict=True)
        shown = [(f"row {row}, {format_date(day)}", amount) for row, day, amount in rows]
        ending = "Are they, or are they real refunds?" if separable or label else unclear
        evidence.notes.questions.ask(Question(f"{text} {ending}", shown, answers))
    elif not separable:
        raise InputError(f"{text} {unclear}")
    evidence.notes.leave_out("a closing entry", found.row.tolist())
    lines, width = evidence.scan.lines, len(evidence.scan.keys)
    places = np.searchsorted(lines.day * width + lines.key, found.day * width + found.key)
    rest = replace(lines, count=lines.count.copy(), sums=lines.sums.copy(), known=lines.known.copy())
    for name in ("count", "sums", "known"):
        np.subtract.at(getattr(rest, name), places, getattr(found, name))
    evidence.scan.lines = replace(rest, sums=np.round(rest.sums, 8))
    return evidence.kept[rest.count[evidence.kept] > 0]


def _usual_sign(evidence: Evidence) -> int:
    """Return -1 where income is kept as negative credits, and otherwise 1."""
    if -1 not in evidence.scan.reversals:
        return 1
    lines = evidence.lines
    monthly = lines.merged(month_of(lines.day), lines.key * 0).sums[:, 0]
    return -1 if (monthly < 0).sum() > (monthly > 0).sum() else 1


def _closing_rows(evidence: Evidence, sign: int) -> Lines | None:
    """Return the closing rows as the file has them. They are sought with income turned positive."""
    lines, negative = evidence.lines, evidence.scan.reversals[sign].lines()
    negative = negative[negative.day <= evidence.last]
    if not len(lines) or not len(negative):
        return None
    start = int(month_of(lines.day[:1])[0])
    own = {int(lines.key[at[0]]): at for at in places_by_key(lines.key)}
    found = []
    for at in places_by_key(negative.key):
        rows = negative[at]
        if (places := own.get(int(rows.key[0]))) is not None:
            monthly = np.bincount(month_of(lines.day[places]) - start, sign * lines.sums[places, 0]).astype(float)
            closing = np.isin(rows.day, _closing_days(rows, monthly, start))
            # Refunds fall on the closing day too. Those of other days show how large they get.
            found.append(rows[closing & (rows.sums[:, 0] < 2 * rows.sums[~closing, 0].min(initial=0))])
    rows = Lines.joined([negative[:0], *found])
    return replace(rows, sums=sign * rows.sums)[np.argsort(rows.row)] if len(rows) else None


def _closing_days(negative: Lines, monthly: Array, start: int) -> list[int]:
    """Return the days on which one unit's negative rows undo its last twelve months, or all since the file's start."""
    days, day = np.unique(negative.day, return_inverse=True)
    amounts, months = -np.bincount(day, negative.sums[:, 0]), month_of(days) - start
    rest, closing, usual = monthly.copy(), np.zeros(len(days), bool), np.median(np.abs(monthly))
    for place in np.flatnonzero(amounts > usual).tolist():
        amount, month = amounts[place], int(months[place])
        rest[month] += amount
        # The entry is dated in the year's last month, or in the next year's first.
        closing[place] = any(_undoes(amount, rest[max(end - 12, 0) : end], usual) for end in (month + 1, month))
        rest[month] -= 0 if closing[place] else amount
    # Once one year is seen to be closed, a large reversal in that month of another year closes that year too.
    large = amounts > np.minimum(amounts[closing].min(initial=np.inf), np.cumsum(rest)[months] + amounts) / 2
    return list(days[closing | (np.isin(months % 12, months[closing] % 12) & large)].tolist())


def _undoes(amount: float, year: Array, usual: float) -> bool:
    """Tell whether an amount reverses a year, of which the file may hold only the last months."""
    excess, traded = amount - year.sum(), np.count_nonzero(year > 0)
    if len(year) == 12:
        return bool(abs(excess) <= _MISMATCH * amount and traded >= _FEWEST_MONTHS)
    exact = abs(excess) < _CENT and traded >= min(_FEWEST_MONTHS, max(len(year), 2))
    return bool(exact or (excess > -_MISMATCH * amount and amount > _MOST_OF_A_YEAR * usual > 0))


def _label_of(evidence: Evidence, found: Lines) -> str:
    """Return a --where that leaves out the closing rows, if they have a value that no other month's rows have."""
    total = found.sums[:, 0].sum()
    for column in evidence.columns:
        elsewhere = column.counts[:, ~np.isin(column.months, month_of(found.day))].any(axis=1)
        carries = np.abs(column.sums.sum(axis=1) - total) <= 0.25 * abs(total)
        for value in np.flatnonzero(carries & ~elsewhere).tolist():
            if column.heading and column.values[value]:
                return f"{column.heading}<>{column.values[value]}"
    return ""


def _closes_contra_account(evidence: Evidence, found: Lines, sign: int) -> bool:
    """Tell whether an account that offsets income, such as returns, is closed by a row with income's own sign."""
    for column in evidence.columns:
        closing = np.isin(column.months, month_of(found.day))
        usual, then = sign * column.sums[:, ~closing], sign * column.sums[:, closing]
        negative = ((usual < 0).sum(axis=1) >= _FEWEST_MONTHS) & ~(usual > 0).any(axis=1)
        if (negative & (then > 0).any(axis=1)).any():
            return True
    return False
