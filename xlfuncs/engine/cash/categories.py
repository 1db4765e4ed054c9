"""What each category of past cash movements adds to the known payments."""

import numpy as np

from xlfuncs.engine.cash import late_payments, rare_payments, recurring
from xlfuncs.engine.cash.rare_payments import RARE_GAP, Parts
from xlfuncs.engine.cash.recurring import Outlook, by_week
from xlfuncs.engine.cash.schedules import (
    QUARTER,
    SLACK,
    YEAR,
    Payments,
    Window,
    off_cycle,
    schedule_from,
    schedule_of,
    schedule_or_yearly,
)
from xlfuncs.engine.checks import Array, Mask, first_few, refuse
from xlfuncs.engine.forecasting.calendar.calendars import format_date

_LUMPY = 10.5
"""A category is paid in lumps if they are more days apart than this: nearer to two weeks than to one."""
_MATERIAL = 0.01
"""A doubtful payment is queried if it is this share of a quarter's movements. Less is taken to recur."""
_MOST_NAMED = 8
_SAME_DAY, _SAME_AMOUNT = 7, 0.25
"""A known payment may be a scheduled one under another name if it is within a week, and a quarter of its amount."""
_NONE = Payments(np.zeros(0), np.zeros(0))
_OVERDUE = (
    "history lacks a payment that was due: {}. If it is still owed, put it in known under the same category, with the "
    "category's next payment too if that is near. If it was skipped, put it there as 0. If it was paid, date it in "
    "history on its due day. If it has stopped, take its past payments out of history."
)
_SEEN_ONCE = (
    "history has a payment that was seen only once, and may be due again: {}. If it recurs, put its coming "
    "payments in known, under the same category. If it was a one-off, take it out of history."
)
_SEEN_TWICE = (
    "history has a payment that was seen only twice, which is too few to show a routine: {}. If it recurs, put the "
    "next one in known, under the same category. If they were one-offs, take them out of history."
)


def forecast(past: dict[str, Payments], known: dict[str, Payments], window: Window, draws: int) -> Array:
    """Return the flows that the history adds to the known ones. Both are by category. Axes: week, draw."""
    moved = sum(np.abs(each.totals).sum() for each in past.values())
    material = _MATERIAL * moved * YEAR / 4 / max(window.last - window.first, YEAR / 4)
    without_history = {name: each for name, each in known.items() if name not in past}
    flows = np.zeros((window.weeks, draws))
    queries: dict[str, list[str]] = {_OVERDUE: [], _SEEN_ONCE: [], _SEEN_TWICE: []}
    for name, payments in past.items():
        planned = known.get(name, _NONE)
        message = 'known has only receipts for "{}", and history only payments. Make payments negative in both.'
        refuse(len(planned.days) > 0 and (planned.totals > 0).all() and (payments.totals < 0).all(), message, name)
        parts = late_payments.with_late_ones_joined(rare_payments.split(payments, window), window)
        overdue, planned = late_payments.overdue(parts, planned, window)
        for day, amount in overdue:
            if abs(amount) >= material:
                queries[_OVERDUE].append(_described(name, amount, day))
            elif day <= window.last:
                flows[0] += amount
        of_routine, of_rare = _allocate_known(planned, parts)
        for series, own in zip([parts.routine, *parts.rare], [of_routine, *of_rare], strict=True):
            if _is_doubtful_pair(series, window) and not len(own.days) and np.abs(series.totals).sum() >= material:
                queries[_SEEN_TWICE].append(_described(name, series.totals[-1], series.days[-1]))
        outlooks = [
            (recurring.forecast(series, window, draws), own)
            for series, own in [(parts.routine, of_routine), (parts.irregular, _NONE)]
            if len(series.days)
        ]
        for series, own in zip(parts.rare, of_rare, strict=True):
            (day, *again), amount = series.days, series.totals[0]
            if not again and not len(own.days) and abs(amount) >= material and _may_be_due(day, window):
                queries[_SEEN_ONCE].append(_described(name, amount, day))
            else:
                outlooks.append((recurring.scheduled(series.totals, schedule_or_yearly(series), window, draws), own))
        for outlook, own in outlooks:
            flows += _beyond_known(outlook, own, window)
            if outlook.cycle > RARE_GAP and not len(own.days):
                _refuse_other_names(name, outlook, without_history, window)
    for message, named in queries.items():
        refuse(bool(named), message, first_few(named, _MOST_NAMED))
    return flows


def _described(name: str, amount: float, day: float) -> str:
    return f'"{name}" ({amount:,.0f} on {format_date(day)})'


def _allocate_known(known: Payments, parts: Parts) -> tuple[Payments, list[Payments]]:
    """Return the known payments that belong to a category's routine, and those of each of its rare series.

    A known payment goes to the rare series whose day is nearest. Beside a routine, its size tells whether it is that
    series' payment, a routine one, or both together.
    """
    if not parts.rare:
        return known, []
    lasts, sizes = np.array([(each.days[-1], each.totals[-1]) for each in parts.rare]).T
    distances = off_cycle(known.days[:, None], lasts, np.array([schedule_or_yearly(each).cycle for each in parts.rare]))
    nearest = distances.argmin(axis=1)
    is_rare: Mask = np.ones(len(nearest), bool)
    routine = _NONE
    if len(parts.routine.days):
        usual, size = np.median(parts.routine.totals), sizes[nearest]
        as_routine, as_rare, as_both = (np.abs(known.totals - each) for each in (usual, size, usual + size))
        is_rare = (distances.min(axis=1) <= RARE_GAP) & (np.minimum(as_rare, as_both) < as_routine)
        routine = Payments(known.days, known.totals - size * is_rare).only(~is_rare | (as_both < as_rare))
    return routine, [known.only(is_rare & (nearest == place)) for place in range(len(parts.rare))]


def _is_doubtful_pair(series: Payments, window: Window) -> bool:
    """Tell whether a series is just two payments, which would be forecast again but may be one-offs.

    Two are enough if they are a year apart, or months apart in a table too short to hold an earlier one.
    """
    if len(series.days) != 2:
        return False
    if (schedule := schedule_of(series)) is None:
        return bool(np.ptp(series.days) < YEAR - SLACK)
    is_new = series.days[0] - schedule.cycle - SLACK >= window.first
    return bool((schedule.step == 1 or (schedule.step < 12 and is_new)) and schedule.coming(window)[1].any())


def _may_be_due(day: float, window: Window) -> bool:
    """Tell whether a payment that was seen once would be due, if it is yearly or on a cycle too long for the table."""
    for step in 1, 3, 6, 12:
        schedule = schedule_from(day, step)
        unseen_before = step == 12 or day - schedule.cycle < window.first
        latest = day + schedule.cycle + (QUARTER if step in (3, 6) else SLACK)  # It may be weeks late.
        if unseen_before and latest > window.last and schedule.coming(window)[1].any():
            return True
    return False


def _beyond_known(outlook: Outlook, known: Payments, window: Window) -> Array:
    """Return what a forecast adds to its known payments. Axes: week, draw.

    A known payment replaces the scheduled one that is nearest to it, or the forecast of the days that one lump
    usually covers. In a steady category it is part of its week's forecast, since more bills may yet arrive.
    """
    days, weeks = known.days - window.as_of - 1, window.weeks
    if outlook.spacing > _LUMPY:
        covered = (np.abs(np.arange(7 * weeks)[:, None] - days) <= outlook.spacing / 2).any(axis=1)
        return np.asarray(outlook.amounts * (1 - covered.reshape(weeks, 7).mean(axis=1, keepdims=True)))
    if not outlook.cycle:
        fixed = by_week(days, known.totals, weeks)[:, None]
        rest = outlook.amounts - fixed
        return np.where(rest * fixed < 0, 0.0, rest)
    kept = np.ones(len(outlook.days), bool)
    for distances in np.abs(days[:, None] - outlook.days):
        if distances.min(initial=np.inf) <= outlook.cycle / 2:
            kept[distances.argmin()] = False
    flows = np.zeros((weeks, outlook.amounts.shape[1]))
    np.add.at(flows, (outlook.days[kept] // 7).astype(int), outlook.amounts[kept])
    return flows


def _refuse_other_names(name: str, outlook: Outlook, known: dict[str, Payments], window: Window) -> None:
    """Refuse a known payment, of a category that has no history, which looks like one of this category's."""
    message = (
        'known has "{}" on {}, which may be the payment that history forecasts under "{}", and would count twice. '
        "If it is, give it that category. If it is not, add that category's payment to known too."
    )
    for day, amount in zip(window.as_of + 1 + outlook.days, np.median(outlook.amounts, axis=1), strict=True):
        for other, (days, totals) in known.items():
            alike = (np.abs(days - day) <= _SAME_DAY) & (np.abs(totals - amount) <= _SAME_AMOUNT * abs(amount))
            refuse(bool(alike.any()), message, other, format_date(days[alike.argmax()]), name)
