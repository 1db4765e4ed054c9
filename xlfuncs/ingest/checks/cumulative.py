"""Amounts that hold the periods before them: year-to-date figures and running balances."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_of
from xlfuncs.errors import InputError
from xlfuncs.ingest.checks.evidence import Evidence, places_by_key
from xlfuncs.ingest.periods.days import format_month
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.scan.tally import Lines

_NEVER = -1
"""In place of the month in which a sum starts again, counted from 0 for January."""
_FEWEST_STEPS = 5
_RISING = 0.88
"""The share of a sum's steps that do not fall. It allows about one month of net refunds a year."""
_AFTER_RESET = 0.5
"""A year's first figure is under this share of the last one before it. It is a quarter at most, but for seasons."""
_OPENING_STEPS = 2.5
"""A sum from zero opens at about one step. A business that grows by a third each period opens at three."""
_ENDLESS_RISE = 100
"""Sales do not rise on this many days or weeks in a row, so such a run is a balance, whatever it opened at."""
_EVEN_ODDS = 0.02
"""A series that always rises by this share of its level is as likely sales as a balance. Slower, it is a balance."""
_ERRATIC = 0.6
"""Steps that stray by more than this share of their mean are the seasons of fast growth, and not each month's sales."""
_UNEVEN = 0.02
"""Steps that stray less than this share from their trend come from a formula, as in a plan, and show nothing."""
_SUM_HEADING = re.compile(r"balance|cumul|running|\bytd\b|to.date|saldo|solde", re.IGNORECASE)
_LEAST_SHARE = 0.05
_FALLING = 0.3
"""A series of one sign that falls in more than this share of its steps holds each period's own amount."""
_SHOWN = 6


def ask_if_cumulative(evidence: Evidence) -> None:
    """Ask if much of the amount, by unit or by the values of any other column, is in series that only build up."""
    named = bool(_SUM_HEADING.search(evidence.heading))
    for series in _views(evidence):
        found = [(reset, *each) for each in series if (reset := _reset_of(*each, named_as_sum=named)) is not None]
        size = sum(np.abs(values).sum() for _, _, values in found)
        if found:
            reset, days, values = max(found, key=lambda each: np.abs(each[2]).sum())
            # Among many units, one may well have grown from nothing. Few build up and fall back each year.
            if size >= (0.5 if reset == _NEVER else _LEAST_SHARE) * sum(np.abs(each).sum() for _, each in series):
                _ask(evidence, reset, days, values)
                return


def _views(evidence: Evidence) -> Iterator[list[tuple[Ints, Array]]]:
    """Yield each way to cut the file into series. Where a date has several rows, its figure is their mean."""
    lines = evidence.lines
    yield [(lines.day[at], lines.sums[at, 0] / lines.known[at, 0]) for at in places_by_key(lines.key)]
    days = np.unique(lines.day)
    for column in evidence.columns:
        if column.at not in evidence.mapping.units and len(days) == len(column.months) and column.counts.max() == 1:
            yield [(days[rows > 0], sums[rows > 0]) for sums, rows in zip(column.sums, column.counts, strict=True)]


def _reset_of(days: Ints, values: Array, named_as_sum: bool = False) -> int | None:
    """Return the month in which a cumulative series starts again, or _NEVER. Return None for any other series."""
    values = np.trim_zeros(values if values.sum() >= 0 else -values, "b")
    steps, months = np.diff(values), month_of(days[: len(values)])
    if len(steps) < _FEWEST_STEPS or 2 * np.count_nonzero(steps >= 0) < len(steps):
        return None
    reset = _month_of_falls(months, values)
    within = np.ones(len(steps), bool) if reset == _NEVER else np.diff((months - reset) // 12) == 0
    # Steps from zero show nothing: a seasonal business has many.
    telling = steps[within & (values[:-1] != 0)]
    rises = telling[telling > 0]
    if len(telling) < max(_FEWEST_STEPS, 0.6 * within.sum()) or np.mean(telling >= 0) < _RISING:
        return None
    if reset != _NEVER:
        fell = values[1:][~within] < _AFTER_RESET * values[:-1][~within]
        return reset if fell.mean() >= 0.5 and 4 * len(rises) >= len(telling) else None
    if 2 * len(rises) <= len(telling):
        return None
    from_zero = values[0] <= _OPENING_STEPS * np.median(rises[:_FEWEST_STEPS])
    endless = len(rises) >= _ENDLESS_RISE and len(values) > 2 * np.ptp(months)
    return _NEVER if from_zero or endless or named_as_sum or _opens_high(values) else None


def _opens_high(values: Array) -> bool:
    """Tell whether a series that keeps rising is a sum, whatever it opened at.

    In growing sales a good month makes one step large and the next small: the noise is in the level. A sum keeps each
    good month: the noise is in the steps. The two are compared by their restricted likelihoods (Patterson and Thompson,
    1971), about one trend that mixes linear and exponential growth.
    """
    values = np.trim_zeros(values, "f")
    if len(values) <= _FEWEST_STEPS or (values <= 0).any() or values[-1] <= values[0] or _is_formula(np.diff(values)):
        return False
    steps = np.diff(np.log(values))
    linear = np.diff(np.log(np.linspace(values[0], values[-1], len(values))))
    trend = np.column_stack([np.ones(len(steps)), linear])
    summed = np.column_stack([np.ones(len(values)), np.vstack([np.zeros(2), trend.cumsum(axis=0)])])
    (in_steps, spread), (in_level, _) = _restricted_fit(trend, steps), _restricted_fit(summed, np.log(values))
    growth = steps.mean()
    if growth > _EVEN_ODDS and spread > _ERRATIC * growth:
        return False
    return bool(in_steps - in_level + np.log(_EVEN_ODDS / growth) > 0)


def _is_formula(steps: Array) -> bool:
    """Tell whether steps are even, or change evenly, to within the rounding of the figures."""
    rounding = np.gcd.reduce(np.minimum(np.abs(steps) * 100, 2**53).round().astype(np.int64)) / 100
    changes = np.diff(steps)
    uneven = np.abs(changes - np.median(changes))
    return bool(uneven.max() <= 2 * rounding or np.mean(uneven) < _UNEVEN * np.mean(steps))


def _restricted_fit(design: Array, values: Array) -> tuple[float, float]:
    """Return a least-squares fit's restricted log likelihood, less a constant, and the spread of its residuals."""
    basis, triangle = np.linalg.qr(design)
    residuals, dof = values - basis @ (basis.T @ values), len(values) - design.shape[1]
    spread = max(float(np.sqrt(residuals @ residuals / dof)), np.finfo(float).eps)
    return float(-dof * np.log(spread) - np.log(np.abs(np.diag(triangle))).sum()), spread


def _month_of_falls(months: Ints, values: Array) -> int:
    """Return the month of the year in which a series most often falls back, or _NEVER."""
    sizes = np.abs(values)
    falls = months[1:][(sizes[1:] < _AFTER_RESET * sizes[:-1]) & (np.diff(months) > 0)]
    return int(np.bincount(falls % 12).argmax()) if len(falls) else _NEVER


def _ask(evidence: Evidence, reset: int, days: Ints, values: Array) -> None:
    if reset == _NEVER:
        readings = ["year-to-date", "running"] if np.ptp(month_of(days)) < 12 else ["running"]
        shape, start = "keeps building up, as a running total does", 0
    else:
        readings = ["year-to-date"]
        start = int(np.flatnonzero(np.diff((month_of(days) - reset) // 12))[0]) + 1
        shape = f"builds up and falls back in {format_month(month_of(days)[start])}, as year-to-date figures do"
    text = f"{evidence.heading} in {evidence.table.name} {shape}. Does each figure include the periods before it?"
    if not _has_steady_rows(evidence.lines):
        text += " If so, name the column of each row's own amount with --column."
        readings = []
    elif _is_mixed(evidence):
        text += " Other rows do not build up. If these do, export them all on one basis."
        readings = []
    first = max(start - _SHOWN // 2, 0)
    shown = list(zip(map(format_date, days[first : first + _SHOWN]), values[first:].tolist(), strict=False))
    evidence.notes.questions.ask(Question(text, shown, [["--amounts", each] for each in [*readings, "per-period"]]))


def _is_mixed(evidence: Evidence) -> bool:
    """Tell whether some series is clearly no running total."""
    return any(
        len(values) > 12 and (values > 0).all() and np.mean(np.diff(values) < 0) > _FALLING
        for series in _views(evidence)
        for _, values in series
    )


def _has_steady_rows(lines: Lines) -> bool:
    """Tell whether each unit has the same rows on each date. Only then is the change in their sum a period's amount."""
    changes = np.concatenate([np.zeros(0), *(np.diff(lines.known[at, 0]) for at in places_by_key(lines.key))])
    return not (changes < 0).any()


def per_period(evidence: Evidence) -> Ints:
    """Replace the scan's cumulative amounts with each period's own, and return the places of the lines to keep."""
    lines, kept, options = evidence.scan.lines, evidence.kept, evidence.options
    if not _has_steady_rows(evidence.lines):
        raise InputError(
            f"--amounts {options.amounts} needs the same rows on each date, but some dates in {evidence.table.name} "
            "have fewer than the date before. Export a row for each account and period, or each period's own amounts."
        )
    if _is_mixed(evidence):
        raise InputError(
            f"--amounts is {options.amounts}, but some amounts in {evidence.table.name} rise and fall within a year. "
            "Leave the option out, or export all rows on one basis."
        )
    days = np.unique(evidence.lines.day)
    if not len(days):
        return kept
    monthly = len(np.unique(month_of(days))) == len(days)
    groups = [kept[at] for at in places_by_key(lines.key[kept])]
    resets = [_NEVER] * len(groups) if options.amounts == "running" else _resets(evidence, groups)
    sums, known, unopened = lines.sums.copy(), lines.known.copy(), []
    for group, reset in zip(groups, resets, strict=True):
        for column in range(sums.shape[1]):
            at = group[lines.known[group, column] > 0]
            at = at[: len(np.trim_zeros(lines.sums[at, column], "b"))]  # Zeros at the end were never posted.
            if not len(at):
                continue
            values, months = lines.sums[at, column], month_of(lines.day[at])
            year = months * 0 if reset == _NEVER else (months - reset) // 12
            sums[at[1:], column] -= np.where(np.diff(year) == 0, values[:-1], 0)
            opens_year = (months % 12 == reset) if reset != _NEVER else np.zeros(len(at), bool)
            if monthly:  # After a gap, the change is that of several periods.
                skipped = np.diff(np.searchsorted(days, lines.day[at])) > 1
                unknown = at[1:][skipped & ~opens_year[1:]]
                sums[unknown, column], known[unknown, column] = 0, 0
            if lines.day[at[0]] == days[0] and not (opens_year[0] and (monthly or _is_one_step(values))):
                unopened.append(at[0])
    evidence.scan.lines = replace(lines, sums=np.round(sums, 8), known=known)
    evidence.notes.add(f"The amounts are {options.amounts} totals, and each period's own amount was worked out.")
    # The first date goes for all units or none, so that its total is never a part of one.
    first = kept[lines.day[kept] == days[0]] if unopened else kept[:0]
    why = "the first running total includes periods that are not in the file"
    evidence.notes.leave_out(why, lines.row[first].tolist(), int(lines.count[first].sum()))
    return np.setdiff1d(kept, first)


def _is_one_step(values: Array) -> bool:
    return len(values) > 1 and bool(abs(values[0]) <= _OPENING_STEPS * np.abs(np.diff(values[:_SHOWN])).max())


def _resets(evidence: Evidence, groups: list[Ints]) -> list[int]:
    """Return the month in which each unit's year starts: by its own figures, by the others', or by YearEnd."""
    lines = evidence.scan.lines
    groups = [at[(lines.known[at, 0] > 0) & (lines.day[at] <= evidence.last)] for at in groups]
    own = [_reset_of(lines.day[at], lines.sums[at, 0]) for at in groups]
    shown = Counter(reset for reset in own if reset not in (None, _NEVER))
    usual = shown.most_common(1)[0][0] if shown else None
    if usual is None:
        total = evidence.lines.merged(evidence.lines.day, evidence.lines.key * 0)
        values = np.trim_zeros(total.sums[:, 0], "b")
        months, year_end = month_of(total.day[: len(values)]), evidence.options.year_end
        usual = year_end % 12 if year_end else _month_of_falls(months, values)
        if usual == _NEVER and len(months) and months[0] % 12 == 0 and np.ptp(months) < 12:
            usual = 0
    return [usual if reset is None or reset == _NEVER else reset for reset in own]
