"""Putting lines on a calendar: a ledger's months, and the last month that a report may use."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from xlfuncs.cells.dates import day_number
from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar import periods
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_of
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.ingest.periods.days import last_day
from xlfuncs.ingest.questions import Question, Questions
from xlfuncs.ingest.scan.tally import Lines


@dataclass(frozen=True)
class Window:
    """The days of a file that are used."""

    last: float = np.inf
    months: Ints | None = None
    """A ledger's complete months, as the dates that stand for them."""
    empty: float = np.nan
    """What a month of the ledger with no lines at all holds."""

    def uses(self, days: Ints) -> Mask:
        """Return which days are neither too late nor in a ledger's part month."""
        used: Mask = days <= self.last
        return used if self.months is None else used & self.month_for(days)[1]

    def month_for(self, days: Ints) -> tuple[Ints, Mask]:
        """Return the place of each day among a ledger's months, and whether it has one."""
        assert self.months is not None
        places = month_of(days) - month_of(self.months[:1])
        return places, (places >= 0) & (places < len(self.months))


def find_window(lines: Lines, through: date | None, adds_up: bool, name: str, questions: Questions) -> Window:
    """Find the calendar as a formula would find it for the same rows, pasted in."""
    if not adds_up and not through:
        return Window()
    daily = lines[lines.known.any(axis=1)] if lines.known.any() else lines
    daily = daily.merged(daily.day, daily.key * 0)
    end = last_day(day_number(through)) if through else np.inf
    if len(np.unique(month_of(daily.day))) == len(daily):
        return Window(end)
    if through:
        require_month(daily.day, through, name)
        # Lines in the month after show that the last month was exported whole.
        daily = daily[daily.day <= last_day(end + 1)]
    try:
        found = _periods(daily)
    except FormulaError as error:
        if not adds_up:
            return Window(day_number(through) if through else end)
        raise InputError(f"{name}: {error}") from None
    if through and (found.ledger or found.calendar.unit in ("day", "working day", "week", "2 weeks")):
        end = day_number(through)
        _check_whole(found, daily.day, through, name, questions)
    if found.ledger and adds_up:
        return Window(end, found.labels()[found.labels() <= end], found.empty)
    return Window(end)


def require_month(days: Ints, through: date, name: str, way: str = "change --through") -> None:
    """Refuse data that has no figure in the month of `through`."""
    if not (month_of(days) == month_of(np.array([int(day_number(through))]))).any():
        has = f"It runs from {format_date(days.min())} to {format_date(days.max())}. " if len(days) else ""
        raise InputError(f"{name} has nothing for {through:%Y-%m}. {has}Export it again, or {way}.")


def _periods(daily: Lines) -> periods.Periods:
    # The calendar asks only whether the count of rows changes from one day to the next, so one or two rows do for any.
    changes = np.cumsum(np.diff(daily.count, prepend=daily.count[0]) != 0)
    return periods.of_dates(np.repeat(daily.day, 1 + changes % 2).astype(float))


def _check_whole(found: periods.Periods, days: Ints, through: date, name: str, questions: Questions) -> None:
    """Ask for another --through, if the data stops short of this one."""
    day, month = day_number(through), f"{through:%Y-%m}"
    if found.ledger and day < last_day(day):
        text = f"{name} is a ledger, which is totalled by whole months, but --through is {through}."
        whole = _month_before(through) if month in found.incomplete else month
        questions.ask(Question(text, answers=[["--through", whole]]))
    elif month in found.incomplete if found.ledger else found.ahead(1)[0] <= day:
        last = format_date(days[days <= day].max(initial=days[0]))
        text = f"{name} stops at {last}, so it has only part of {month}. Export it again, or stop sooner."
        questions.ask(Question(text, answers=[["--through", _month_before(through) if found.ledger else last]]))


def _month_before(day: date) -> str:
    return f"{day.replace(day=1) - timedelta(days=1):%Y-%m}"
