"""Say which days each period of a dated history covers, in the past and ahead."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from xlfuncs.engine.forecasting.calendar.calendars import Calendar, Ints, as_numpy, month_of, weekday
from xlfuncs.engine.forecasting.calendar.periods import Periods

Holidays: TypeAlias = str | tuple[int, ...] | None
"""A country's code, such as "US" or "GB-SCT", or the days themselves as serial numbers."""

_TELLING_PERIODS = 84
"""Calendars that agree on so many periods are the same. In months it is seven years, which hold a 53rd week."""


@dataclass(frozen=True)
class Timeline:
    """Where a history lies in time. Two timelines that cover the same days with the same holidays are equal."""

    calendar: Calendar = field(compare=False)
    first: int = field(compare=False)
    """The calendar's own number for the history's period 0."""
    holidays: Holidays
    _days: bytes = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_days", np.array(self.span(np.arange(_TELLING_PERIODS))).tobytes())

    def span(self, periods: Ints) -> tuple[Ints, Ints]:
        """Return the first and the last day of each period, counted from the history's first."""
        periods = self.first + periods
        if self.calendar.starts is None:
            days = self.calendar.labels(periods)
            return days, days
        return self.calendar.starts(periods), self.calendar.starts(periods + 1) - 1

    def number(self, period: int) -> int:
        """Return a period's number, which is the same in every history with this kind of calendar."""
        return _number(self, period)


@lru_cache(64)
def _number(timeline: Timeline, period: int) -> int:
    firsts, lasts = timeline.span(period + np.arange(_TELLING_PERIODS))
    if timeline.calendar.starts is None:
        open_days = np.isin(np.arange(7), weekday(firsts)).tolist()
        return int(np.busday_count("1970-01-01", as_numpy(firsts)[0], weekmask=open_days))
    middles, lengths = (firsts + lasts) // 2, lasts - firsts
    places = middles if (lengths == lengths[0]).all() else month_of(middles)  # Weeks are all of one length.
    return int(places[0] // round(np.diff(places).mean()))


class Alignment(NamedTuple):
    """How a history's paths are lined up with others: by date, or without dates by its last period."""

    unit: str | None
    """One period of its calendar, or None if it has no dates."""
    last_year: int | None = None
    """Plain years name no days, so they count as no dates. They do show where a history ends."""

    def mismatch(self, other: "Alignment") -> str | None:
        """Say why the paths of two histories do not line up, and the way out, or return None if they do."""
        if (self.unit is None) != (other.unit is None):
            return "One history has calendar dates and the other has none. Give dates to both, or to neither."
        if self.unit != other.unit:
            return f"One history is by {self.unit} and the other by {other.unit}. Total both to the same periods."
        if self.last_year and other.last_year and self.last_year != other.last_year:
            return (
                f"Their histories end in {self.last_year} and {other.last_year}, and plain years are lined up by the"
                " last. Give both full dates."
            )
        return None


_timeline = lru_cache(8)(Timeline)


def timeline_of(periods: Periods, first: int = 0, holidays: Holidays = None) -> Timeline | None:
    """Return the timeline of a history that skips the `first` of these periods, or None if they have no dates."""
    return _timeline(periods.calendar, periods.first + first, holidays) if periods.calendar.dated else None
