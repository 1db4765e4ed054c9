"""Tell a category's rare payments, such as a yearly premium or bonus, from its routine ones."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlfuncs.engine.cash.schedules import GRACE, MONTH, QUARTER, SLACK, YEAR, Payments, Window, off_cycle, schedule_of
from xlfuncs.engine.checks import Array, Mask

_MOST_A_YEAR = 4
"""Payments are rare if they come no more often than quarterly."""
RARE_GAP = 45
"""Rare payments are more days apart than monthly ones ever are."""
_FEWEST_ROUTINE = 4
"""The fewest payments on one cycle that count as a routine."""
_NEIGHBOURS = 2
"""A payment is compared with so many on each side, so that growth or a season does not make it stand out."""
_FAR_OUT = 7
"""In median absolute deviations of the sizes' logs. For normal logs this is Tukey's (1977) "far out" fence."""
_LEAST_RATIO = 1.5
"""A payment must also be this many times its neighbours, since a fixed one has no deviation."""
_FEWEST_IRREGULAR = 3
"""So many payments that do not come round again are a kind of spending with no dates, such as repairs."""


class Parts(NamedTuple):
    """A category's payments, each counted in one part."""

    routine: Payments
    rare: list[Payments]
    """Each keeps a schedule, or was seen only once."""
    irregular: Payments
    """Occasional payments beside a routine, which keep no schedule."""


def split(payments: Payments, window: Window) -> Parts:
    """Return a category's routine payments, and its rare ones."""
    most_rare = _MOST_A_YEAR * (window.last - window.first) / YEAR + 1
    payments = _instalments_joined(payments.only(payments.totals != 0), most_rare)
    is_routine = _routine(payments, window, most_rare)
    routine, others = payments.only(is_routine), payments.only(~is_routine)
    excess = _excess(routine)
    rare = Payments.by_day(
        np.append(others.days, routine.days[excess != 0]), np.append(others.totals, excess[excess != 0])
    )
    nothing = payments.only(np.zeros(len(payments.days), bool))
    if (series := _as_series(rare, window)) is not None:
        return Parts(Payments(routine.days, routine.totals - excess), series, nothing)
    return Parts(routine, [], others) if is_routine.any() else Parts(others, [], nothing)


def _instalments_joined(payments: Payments, most_rare: float) -> Payments:
    """Take a rare bill that was paid over a few days as one payment."""
    starts = np.diff(payments.days, prepend=-np.inf) > GRACE
    days = payments.days[starts][starts.cumsum() - 1]
    is_rare = starts.sum() <= most_rare and (payments.days - days <= GRACE).all()
    return Payments.by_day(days, payments.totals) if is_rare else payments


def _keeps_schedule(payments: Payments, window: Window) -> bool:
    """Tell whether payments keep a schedule. Two that then stopped do not: they may be a yearly bill in two parts."""
    schedule = schedule_of(payments)
    return schedule is not None and (len(payments.days) > 2 or not schedule.has_ended(window))


def _routine(payments: Payments, window: Window, most_rare: float) -> Mask:
    """Return which payments are routine: all, those that are monthly or quarterly among a few others, or none."""
    days = payments.days
    if _keeps_schedule(payments, window):
        return np.ones(len(days), bool)
    for cycle in MONTH, QUARTER:
        for anchor in days[-_MOST_A_YEAR - 1 :]:
            in_step = off_cycle(days, anchor, cycle) <= GRACE
            others = np.count_nonzero(~in_step)
            if (
                others <= most_rare
                and in_step.sum() >= max(_FEWEST_ROUTINE, 2 * others)
                and schedule_of(payments.only(in_step))
            ):
                return in_step
    has_just_begun = len(days) > 1 and window.last - days[0] < RARE_GAP
    return np.full(len(days), len(days) > most_rare or has_just_begun)


def _excess(routine: Payments) -> Array:
    """Return how far each lone outsized payment is above its neighbours (a Hampel filter), and 0 for the rest."""
    days, totals = routine
    if len(days) <= _FEWEST_ROUTINE:
        return np.zeros(len(days))
    around = sliding_window_view(np.pad(totals, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)
    logs = np.log(np.abs(totals))
    fence = max(_FAR_OUT * np.median(np.abs(logs - np.median(logs))), np.log(_LEAST_RATIO))
    outsized = logs - np.log(np.median(np.abs(around), axis=1)) > fence
    gaps = np.diff(days[outsized], prepend=-np.inf, append=np.inf)
    outsized[outsized.copy()] = np.minimum(gaps[:-1], gaps[1:]) > RARE_GAP
    # The latest may be a new level, unless one like it came a whole number of quarters before.
    outsized[-1] &= (off_cycle(days[:-1][outsized[:-1]], days[-1], QUARTER) <= SLACK).any()
    return np.where(outsized, totals - np.median(around, axis=1), 0.0)


def _as_series(rare: Payments, window: Window) -> list[Payments] | None:
    """Group rare payments by their schedules, or else by their anniversaries. Return None if most have neither."""
    if _keeps_schedule(rare, window):
        return [rare]
    series, left = [], np.ones(len(rare.days), bool)
    while left.any():
        chosen = np.zeros(len(left), bool)
        place = int(np.flatnonzero(left)[-1])
        while True:
            chosen[place], left[place] = True, False
            misses = np.where(left, np.abs(rare.days[place] - YEAR - rare.days), np.inf)
            if misses[place := int(misses.argmin())] > SLACK:
                break
        series.append(rare.only(chosen))
    lone = np.array([each.days[0] for each in series if len(each.days) == 1])
    failed = np.count_nonzero((lone - YEAR - SLACK >= window.first) | (lone + YEAR + SLACK <= window.last))
    return None if failed >= max(_FEWEST_IRREGULAR, len(rare.days) / 2) else series
