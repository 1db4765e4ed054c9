"""Gather dated rows into periods. They may be in any order, with gaps and repeats, or be the lines of a ledger."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from xlfuncs.engine.checks import Array, Mask, refuse
from xlfuncs.engine.forecasting.calendar import calendars
from xlfuncs.engine.forecasting.calendar.calendars import Calendar, Ints, Placed, month_end, month_of, month_start
from xlfuncs.errors import FormulaError

_EARLIEST_DAY, _LATEST_DAY = -73_000, 146_000
"""Roughly the years 1700 and 2300."""
_LARGEST_NUMBER = 3000
"""Smaller values are years or period numbers: as dates they would fall before 1909."""
_EARLIEST_YEAR, _LATEST_YEAR = 1700, 2300
"""Plain numbers in this range are years."""
_EARLIEST_DIGITS, _LATEST_DIGITS = 190_001, 22_991_231
"""The range of dates that are written as digits, from January 1900 as yyyymm to the end of 2299 as yyyymmdd."""
_MOST_WEEKS = 53
"""Numbers up to this that start again are weeks, months or quarters of unknown years."""
_MONTHS_TO_RANK = 10
"""With fewer months than this, the 90th percentile of their idle days means little."""
_LONGEST_PAUSE = 6
"""A short ledger's first or last month is never taken as whole merely because it pauses for a week elsewhere."""
_BUSY_DAYS = 8
"""A ledger with more dates a month than this shows which days of the week are worked."""
_FEWEST_WHOLE = 3
"""So many periods, all dated at their starts or all at their ends, make a last one that is dated midway stand out."""
_SHORTEST_PERIOD = 28
_DAYS_FORGIVEN = 1
"""A date this many working days from its period's start or end counts as that: a holiday moves it, or 30 is for 31."""


@dataclass(frozen=True)
class Periods:
    """The periods that some rows cover, oldest first, with none skipped."""

    calendar: Calendar
    count: int
    of_row: Ints
    """Each row's period, counted from 0. A row outside 0 to count - 1 is left out."""
    ledger: bool = False
    """Whether the dates were irregular, and so are totalled by month."""
    empty: float = np.nan
    """What a period with no row holds: a gap, or 0 in a ledger so thin that months without a line are usual."""
    first: int = 0
    """The calendar's own number for period 0."""
    counted: bool = False
    """Whether the rows came with no dates, years or period numbers."""

    def labels(self, periods: Ints | None = None) -> Ints:
        """Return the date of these periods, or of them all."""
        return self.calendar.labels(self.first + (np.arange(self.count) if periods is None else periods))

    def ahead(self, horizon: int) -> Ints:
        """Return the dates of the periods that come next."""
        return self.labels(np.arange(self.count, self.count + horizon))

    def format_period(self, period: int) -> str:
        """Return a period as a message names it."""
        label = self.calendar.format_label(self.labels(np.array([period]))[0])
        return label[:7] if self.ledger else label

    @property
    def left_out(self) -> Mask:
        """Which rows lie in an incomplete first or last period."""
        return (self.of_row < 0) | (self.of_row >= self.count)

    @property
    def incomplete(self) -> list[str]:
        """The periods that are left out, each by its month, such as "2026-03"."""
        return [self.format_period(period)[:7] for period in np.unique(self.of_row[self.left_out]).tolist()]

    def totals(self, values: Array) -> Array:
        """Add up the rows of each period. Axes in: row, unit. Axes out: period, unit."""
        if len(values) == self.count and (self.of_row == np.arange(self.count)).all():
            return values
        used = ~self.left_out
        periods, values = self.of_row[used], values[used]
        rows = np.bincount(periods, minlength=self.count)
        # Where each period has the same rows, they are units, and a total that lacks one of them is unknown.
        units = not self.ledger and _steady(rows[rows > 0])
        if units and self.count > 3 and rows[-1] < rows[-4:-1].min():
            raise FormulaError(
                f"history has {rows[-1]} of its usual {rows[-2]} rows for {self.format_period(self.count - 1)}. "
                "Complete that period, with 0 for what has closed, or leave it out."
            )
        totals = np.empty((self.count, values.shape[1]))
        for total, column in zip(totals.T, values.T, strict=True):
            present = ~np.isnan(column)
            total[:] = np.bincount(periods[present], column[present], self.count)
            known = np.bincount(periods[present], minlength=self.count)
            total[known < rows if units else known == 0] = np.nan
            total[rows == 0] = self.empty
        return totals


def counted(count: int) -> Periods:
    """Return the periods of rows that have no dates. The first period ahead is labelled 1."""
    calendar = Calendar("period", None, lambda periods: periods - count + 1, dated=False)
    return Periods(calendar, count, np.arange(count), counted=True)


def of_dates(dates: Array) -> Periods:
    """Find the calendar that one or more dates follow. They are serial numbers, plain years or period numbers."""
    return _of_dates(np.asarray(dates, float).tobytes())


@lru_cache(2)  # The formulas of a sheet, and the reports of a batch, mostly share their dates.
def _of_dates(content: bytes) -> Periods:
    dates = np.frombuffer(content)
    days = _whole_days(dates)
    distinct, of_row, lines = _distinct(days)
    part = None
    small = 0 <= distinct[0] < _LARGEST_NUMBER and distinct[-1] < _LARGEST_NUMBER + 2 * len(distinct)
    if small and (len(distinct) == 1 or np.diff(distinct).min() < 28):
        placed: Placed | None = _numbers(dates, distinct)
    else:
        part = _ending_in_part_period(distinct)
        placed = part or calendars.by_months(distinct) or calendars.by_weeks(distinct)
        if not placed and _steady(lines):
            placed = calendars.by_days(distinct)
    calendar, periods = placed or calendars.whole_months(distinct)
    if (np.diff(periods) > 1).any():
        _refuse_strays(calendar, distinct, periods)
        _refuse_mixed(calendar, distinct, periods)
    if placed:
        return Periods(calendar, int(periods[-2 if part else -1]) + 1, periods[of_row])
    return _ledger(calendar, distinct, periods, of_row)


def _ending_in_part_period(days: Ints) -> Placed | None:
    """Place months, quarters or years whose last alone is dated part of the way through it. Otherwise return None."""
    apart = np.diff(days)
    # Books in whole weeks may close after four, whatever pattern their few dates suggest.
    if len(days) <= _FEWEST_WHOLE or (not (apart % 7).any() and apart[-1] >= _SHORTEST_PERIOD):
        return None
    whole = calendars.by_months(days[:-1])
    if whole is None or (starts := whole.calendar.starts) is None:
        return None
    later = starts(whole.periods[-1] + 1 + np.arange(apart[-1] // _SHORTEST_PERIOD + 2))
    step = int(np.searchsorted(later, days[-1], "right"))
    # After a period with no row, a date just past its end is that period's, entered late.
    if step == 0 or (step > 1 and days[-1] - later[step - 1] < calendars.FURTHEST_CLOSE):
        return None
    periods = np.append(whole.periods, whole.periods[-1] + step)
    first, day, following = (calendars.as_numpy(each)[::-1] for each in (starts(periods), days, starts(periods + 1)))
    # Working days from each period's start to its date, and from there to its end. The last period comes first.
    since, until = np.abs(np.busday_count(first, day)), np.abs(np.busday_count(day + 1, following))
    months = month_of(starts(periods + 1) - 15)[::-1]
    same_month = (months[1:] - months[0]) % 12 == 0

    def stands_out(off: Ints) -> bool:
        """Tell whether only the last date is far from its period's edge, given each one's distance."""
        # Books may close early each December, on about the same day.
        yearly = 2 * off[1:][same_month].max(initial=0)
        return bool(_percentile_90(off[1:]) <= _DAYS_FORGIVEN and off[0] > max(_DAYS_FORGIVEN, yearly))

    stops_short = until[0] > _DAYS_FORGIVEN and (stands_out(since) or stands_out(until))
    return Placed(whole.calendar, periods) if stops_short else None


def _whole_days(dates: Array) -> Ints:
    """Drop the time of day, and read 202401 and 20240131 as the dates that they stand for."""
    low, high = dates.min(), dates.max()
    if low >= _EARLIEST_DIGITS and high <= _LATEST_DIGITS and not (dates % 1).any():
        digits = dates.astype(np.int64) if low > 1e7 else dates.astype(np.int64) * 100 + 1
        year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
        months = (year - 1970) * 12 + month - 1
        days = month_start(months) + day - 1
        if ((year < _LATEST_YEAR) & (month >= 1) & (month <= 12) & (month_of(days) == months)).all():
            return days
    if low < _EARLIEST_DAY or high > _LATEST_DAY:
        refuse(
            (dates < _EARLIEST_DAY) | (dates > _LATEST_DAY), "dates has {}, which is no date. Check the range.", dates
        )
    return np.floor(dates + 0.5 / 86_400).astype(np.int64)


def _distinct(days: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the distinct days in order, each row's place among them, and their rows. Counting beats sorting."""
    if (days[1:] > days[:-1]).all():
        return days, np.arange(len(days)), np.ones(len(days), np.int64)
    offsets = days - days.min()
    lines = np.bincount(offsets)
    used = np.flatnonzero(lines)
    return used + days.min(), (np.cumsum(lines > 0) - 1)[offsets], lines[used]


def _steady(lines: Ints) -> bool:
    """Tell whether date after date has the same number of rows, as units have and a ledger has not."""
    return bool(np.count_nonzero(np.diff(lines)) <= max(len(lines) / 4, min(2, len(lines) - 3)))


def _numbers(dates: Array, distinct: Ints) -> Placed:
    """Place values that are too small to be dates, as years or as period numbers."""
    refuse(dates % 1 > 0, "dates has {}, which is no date, year or period number. Enter dates.", dates)
    if distinct[0] >= _EARLIEST_YEAR and distinct[-1] <= _LATEST_YEAR:
        return calendars.numbered(distinct, "year", 1)
    steps = np.diff(dates)
    refuse(
        distinct[-1] <= _MOST_WEEKS and len(distinct) < len(dates) and (steps < 0).any() and (steps > 0).any(),
        "dates counts to {} and starts again, so each row's year is unknown. Enter full dates, or leave dates out.",
        distinct[-1],
    )
    return calendars.numbered(distinct, "period", None)


def _refuse_strays(calendar: Calendar, days: Ints, periods: Ints) -> None:
    """Refuse a gap that is longer than all the rest, or a year before the last month: a year is mistyped."""
    at = int(np.diff(periods).argmax())
    gap = periods[at + 1] - periods[at]
    refuse(
        gap > max(12, periods[-1] - gap) or (gap > 11 and 6 < len(days) == at + 2 and calendar.unit == "month"),
        "dates jumps from {} to {}. Correct the date if it is mistyped, or leave out the rows on one side.",
        calendar.format_label(days[at]),
        calendar.format_label(days[at + 1]),
    )


def _refuse_mixed(calendar: Calendar, days: Ints, periods: Ints) -> None:
    """Refuse quarters or years among months: their amounts would be read as single months with gaps between."""
    steps = np.diff(periods)
    lengths = {"month": [3, 6, 12], "quarter": [4]}.get(calendar.unit, [])
    longer = np.flatnonzero((steps[:-1] == steps[1:]) & np.isin(steps[1:], lengths))
    if len(longer) >= 3 and not _scattered(days):
        raise FormulaError(
            f"dates mixes periods of different lengths: from {calendar.format_label(days[longer[0]])} they are "
            f"{steps[longer[0]]} {calendar.unit}s apart, and elsewhere closer. Total the rows to one length."
        )


def _scattered(days: Ints) -> bool:
    """Tell whether dates fall all over the month, as transactions do."""
    return len(np.unique(days - month_start(month_of(days)))) > max(min(len(days), 28) / 2, 4)


def _ledger(calendar: Calendar, days: Ints, periods: Ints, of_row: Ints) -> Periods:
    """Total by month, without a first month that starts later, or a last that stops sooner, than the others do."""
    starts = np.flatnonzero(np.diff(periods, prepend=-1))
    firsts, lasts = days[starts], days[np.append(starts[1:], len(days)) - 1]
    months = month_of(firsts)
    week = calendars.working_week(days) if len(days) > _BUSY_DAYS * len(months) else np.ones(7, bool)

    def idle(since: Ints, until: Ints) -> Ints:
        return np.busday_count(calendars.as_numpy(since), calendars.as_numpy(until), week.tolist())

    new_year = months % 12 == 0
    before = idle(np.minimum(month_start(months) + new_year, firsts), firsts)
    after = idle(lasts + 1, month_end(months) + 1)[::-1]
    # A few months show little of how months start and end, so a pause such as the ledger has elsewhere is no sign.
    pause = min(idle(days[:-1] + 1, days[1:]).max(initial=0), _LONGEST_PAUSE) if len(months) < _MONTHS_TO_RANK else 0
    late = _unusual(before, months, max(pause, before[1:].max(initial=0)))
    early = _unusual(after, months[::-1], max(pause, _percentile_90(after[1:])))
    count = int(periods[-1]) + 1 - late - early
    refuse(
        count < 2,
        "dates are irregular, so history is totalled by month, but {} to {} holds fewer than 2 complete months. "
        "Give a longer history, or one row for each day.",
        calendars.format_date(days[0]),
        calendars.format_date(days[-1]),
    )
    thin = _scattered(days) and len(days) < 4 * len(months)
    return Periods(calendar, count, periods[of_row] - late, True, 0.0 if thin else np.nan, int(late))


def _percentile_90(idle: Ints) -> int:
    return int(np.quantile(idle, 0.9, method="lower")) if len(idle) else 0


def _unusual(idle: Ints, months: Ints, usual: int) -> bool:
    """Tell whether the first of these months has more idle days than is `usual`, and than it has each year."""
    same = idle[1:][(months[1:] - months[0]) % 12 == 0]
    return bool(idle[0] > max(usual, same.min() if len(same) else 0))
