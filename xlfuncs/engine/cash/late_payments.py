"""Regular payments that are overdue: those that were paid on another day, and those that `known` settles."""

from typing import NamedTuple

import numpy as np

from xlfuncs.engine.cash.rare_payments import RARE_GAP, Parts
from xlfuncs.engine.cash.schedules import (
    GRACE,
    QUARTER,
    YEAR,
    Payments,
    Window,
    are_alike,
    off_cycle,
    schedule_of,
    schedule_or_yearly,
)


class Overdue(NamedTuple):
    """A payment that is too late to be taken as merely slow."""

    day: float
    amount: float


def with_late_ones_joined(parts: Parts, window: Window) -> Parts:
    """Count a lone payment as the missing one of a schedule, on its due day, if it is of a like size and came since.

    A payment that was seen once has no schedule to keep, so the later one takes its place. With none, it is left out
    as a one-off once its anniversary is a quarter past.
    """
    series = dict(enumerate([parts.routine, *parts.rare]))
    lone = {place: each for place, each in series.items() if place and len(each.days) == 1}
    for place, each in list(series.items()):
        schedule = schedule_or_yearly(each) if place else schedule_of(each)
        if schedule is None or place not in series or (due := schedule.due_days(window)[0]) > window.last:
            continue
        earliest = due - min(schedule.cycle / 2, RARE_GAP)
        matches = [
            other
            for other, (days, totals) in lone.items()
            if other in series and days[0] > earliest and are_alike(np.append(totals, each.totals[-1]))
        ]
        if place in lone:
            if matches or window.last > each.days[0] + YEAR + QUARTER:
                del series[place]
        elif matches:
            series[place] = Payments(np.append(each.days, due), np.append(each.totals, series.pop(matches[-1]).totals))
    routine, *rare = series.values()
    return Parts(routine, rare, parts.irregular)


def overdue(parts: Parts, known: Payments, window: Window) -> tuple[list[Overdue], Payments]:
    """Return a category's overdue payments that `known` leaves open, and the known payments that settle none."""
    schedules = [(each, schedule_or_yearly(each)) for each in parts.rare]
    if schedule := schedule_of(parts.routine):
        schedules.append((parts.routine, schedule))
    unsettled = []
    for series, schedule in schedules:
        for day in schedule.overdue(window):
            late = Overdue(day, series.totals[-1])
            if (rest := _after_settling(late.amount, known, parts)) is None:
                unsettled.append(late)
            else:
                known = rest
    return unsettled, known


def _after_settling(amount: float, known: Payments, parts: Parts) -> Payments | None:
    """Take an overdue amount out of the known payments. Return None if they are all payments that are due anyway."""
    for place, (day, total) in enumerate(zip(*known, strict=True)):
        others = np.arange(len(known.days)) != place
        usual = _usual_on(day, parts)
        is_listed_apart = (others & (np.abs(known.days - day) <= 2 * GRACE) & (known.totals * usual > 0)).any()
        as_usual, as_late, as_both = (abs(total - each) for each in (usual, amount, usual + amount))
        if usual and as_both < min(as_usual, as_late):
            return Payments(known.days, known.totals - amount * ~others)
        if not usual or not total or as_late < as_usual or (is_listed_apart and as_late == as_usual):
            return known.only(others)
    return None


def _usual_on(day: float, parts: Parts) -> float:
    """Return what a category would pay on about this day if nothing were late."""
    usual = sum(
        each.totals[-1] for each in parts.rare if off_cycle(each.days[-1], day, schedule_or_yearly(each).cycle) <= GRACE
    )
    days, totals = parts.routine
    if schedule := schedule_of(parts.routine):
        return float(usual + totals[-1] * (off_cycle(days[-1], day, schedule.cycle) <= GRACE))
    return float(usual + (np.median(totals) if len(days) else 0))
