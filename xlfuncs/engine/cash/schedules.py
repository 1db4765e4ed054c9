"""Payments that come every so many months, and the days on which the next ones fall."""

from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints, month_of, month_start

MONTH = 365.25 / 12
QUARTER = 3 * MONTH
YEAR = 12 * MONTH
SLACK = 15
"""A payment that is within half a month of its usual day keeps its schedule."""
GRACE = 5
"""A payment may slip by this many days, as over a holiday weekend, and still be on time."""
_STEPS = 1, 3, 12
"""The months between payments that are a schedule whatever the amounts."""
_STEPS_IF_ALIKE = 2, 4, 6
"""These count as a schedule only if the amounts are alike, since different yearly bills may happen to fall so."""
_ALIKE = 2
"""Amounts are alike if none is more than this many times another."""


class Window(NamedTuple):
    """The days that a table covers, and the weeks to forecast, which start on the day after `as_of`."""

    name: str
    first: float
    last: float
    as_of: float
    weeks: int


class Payments(NamedTuple):
    """The days on which money moved, in order, and each day's total."""

    days: Array
    totals: Array

    @classmethod
    def by_day(cls, dates: Array, amounts: Array) -> "Payments":
        days, places = np.unique(dates, return_inverse=True)
        return cls(days, np.bincount(places, amounts, len(days)).astype(float))

    def only(self, chosen: Mask) -> "Payments":
        return Payments(self.days[chosen], self.totals[chosen])


class Schedule(NamedTuple):
    """Payments that are `step` months apart."""

    step: int
    last_month: Ints
    """The month of the latest payment, as `month_of` counts it."""
    usual_day: float
    """Counted from the month's first day. It is negative for payments that often slip to the month before."""

    @property
    def cycle(self) -> float:
        return self.step * MONTH

    def has_ended(self, window: Window) -> bool:
        """Tell whether two payments have been missed."""
        waited = window.last - (month_start(self.last_month) + self.usual_day)
        return bool(waited > 2 * self.cycle + GRACE)

    def due_days(self, window: Window) -> Array:
        """Return the usual days of the payments after the latest, to the window's end or beyond."""
        count = int((window.as_of + 7 * window.weeks - month_start(self.last_month) + SLACK) / self.cycle) + 1
        months = self.last_month + self.step * np.arange(1, count + 1)
        return np.asarray(np.minimum(month_start(months) + self.usual_day, month_start(months + 1) - 1))

    def coming(self, window: Window) -> tuple[Array, Mask]:
        """Return the days of the next payments, where 0 is the day after as_of, and which are due in the window.

        One that is a little late is due at once.
        """
        days = self.due_days(window)
        ahead = days - window.as_of - 1
        return np.maximum(ahead, 0), ~_is_past(days, window) & (ahead < 7 * window.weeks) & (not self.has_ended(window))

    def overdue(self, window: Window) -> Array:
        """Return the days of payments that are too late to count as coming, and that the table does not show as paid.

        A monthly one that fell due after the table's end is taken as paid, or no table could end before as_of.
        """
        days = self.due_days(window)
        missing = (days <= window.last) | (self.step > 1)
        return days[_is_past(days, window) & missing & (not self.has_ended(window))]


def _is_past(days: Array, window: Window) -> Mask:
    """Return which due days are too long ago to count as coming. One that the table shows as unpaid has longer."""
    return np.asarray(window.as_of + 1 - days > np.where(days <= window.last, SLACK, GRACE))


def are_alike(amounts: Array) -> bool:
    """Tell whether amounts are near enough in size, and of one sign, to be the same bill."""
    sizes = np.abs(amounts)
    return bool(sizes.max() <= _ALIKE * sizes.min() and np.ptp(np.sign(amounts)) == 0)


def schedule_of(payments: Payments) -> Schedule | None:
    """Return the schedule that all the payments keep, if there is one."""
    found = None
    for shift in 0, SLACK:  # With months that start in the middle, the 31st and the 1st belong together.
        months = month_of(payments.days.astype(np.int64) + shift)
        steps, offsets = np.diff(months), payments.days - month_start(months)
        if not len(steps) or (steps != steps[0]).any():
            continue
        if steps[0] in _STEPS or (steps[0] in _STEPS_IF_ALIKE and are_alike(np.abs(payments.totals))):
            schedule = Schedule(int(steps[0]), months[-1], np.ceil(np.median(offsets)))
            if np.ptp(offsets) <= SLACK:
                return schedule
            if not shift:
                found = schedule
    return found


def schedule_from(day: float, step: int) -> Schedule:
    """Return the schedule that carries on from one payment."""
    month = month_of(np.array(day, np.int64))
    return Schedule(step, month, float(day - month_start(month)))


def schedule_or_yearly(series: Payments) -> Schedule:
    """Return the schedule of a rare series, which is yearly unless it shows another."""
    return schedule_of(series) or schedule_from(series.days[-1], 12)


def off_cycle(days: Array, anchor: float | Array, cycle: float | Array) -> Array:
    """Return how far days are from the nearest one that is a whole number of cycles from `anchor`."""
    return np.asarray(np.abs((days - anchor + cycle / 2) % cycle - cycle / 2))
