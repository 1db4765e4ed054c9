"""Find the calendar that dates follow: which period each falls in, and each period's date.

Dates are Excel's serial numbers.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.dates import UNIX_EPOCH

Ints: TypeAlias = NDArray[np.int64]

_MONTH_NAMES = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}
_WEEK_SEASONS = {7: 52, 14: 26, 28: 13}
"""The periods in a year, by the days in a period."""
_SHORTEST_MONTH = 21
"""Dates that are mostly closer than three weeks are not monthly, even in books kept in whole weeks."""
FURTHEST_CLOSE = 10
"""The most days by which books kept in whole weeks may close before or after a month's end."""
_OPENING_DAYS = 4
"""A month's first working day is among its first so many, even after a weekend and a holiday."""
_FEWEST_CLOSES = 4
"""So many monthly dates do not fall on one weekday by chance: the books are kept in whole weeks."""
_QUARTER_WEEKS = ((4, 4, 5), (4, 5, 4), (5, 4, 4))
_YEAR_ENDS = (11, 0, 5, 2, 8, 1, 3, 4, 6, 7, 9, 10)
"""The months in which a fiscal year may end, from 0 for January, with the commonest first."""
_REGULAR_SHARE = 0.8
"""The share of steps that must be one period long, for dates to count as one to a period."""
_WEEKDAYS = "1111100"
"""Monday to Friday, as NumPy's business-day functions take them."""
_USUAL_DAY_SHARE = 0.75
"""The share of dates that must fall on one day of a fortnight or four weeks. Months nearly fit these spans too."""
_DAILY_SHARE, _DAILY_SHARE_IF_FEW, _FEW_DAYS = 0.75, 0.6, 20
"""The share of daily dates that must follow the day before. Among few, one holiday weighs more, so it is lower."""


@dataclass(frozen=True)
class Calendar:
    """A regular run of periods, such as months or working days."""

    unit: str
    """One period, in words, such as "quarter"."""
    season: int | None
    """The periods in a cycle, or None where the calendar does not say."""
    labels: Callable[[Ints], Ints]
    """The date of each period, counted from 0. It serves the periods ahead too."""
    dated: bool = True
    """Whether the labels are dates, as against years or period numbers."""
    starts: Callable[[Ints], Ints] | None = None
    """The first day of each period, where periods are longer than a day."""

    def format_label(self, label: float) -> str:
        """Return a label as a message shows it."""
        return format_date(label) if self.dated else f"{label:.0f}"


class Placed(NamedTuple):
    """A calendar, and the period of each of the distinct, ascending dates that it was found from."""

    calendar: Calendar
    periods: Ints


def format_date(day: float) -> str:
    """Return a serial number as text, such as 2026-01-31."""
    return str(np.datetime64(int(day) - UNIX_EPOCH, "D"))


def as_numpy(days: Ints) -> NDArray[np.datetime64]:
    """Return serial numbers as NumPy dates."""
    return (days - UNIX_EPOCH).astype("datetime64[D]")


def as_serial(days: Any) -> Ints:
    """Return NumPy dates as serial numbers."""
    return np.asarray(days.astype("datetime64[D]").astype(np.int64) + UNIX_EPOCH)


def month_of(days: Ints) -> Ints:
    """Return each date's month, counted from January 1970."""
    return as_numpy(days).astype("datetime64[M]").astype(np.int64)


def month_start(months: Ints) -> Ints:
    """Return the first day of each month, where months are counted as `month_of` counts them."""
    return as_serial(months.astype("datetime64[M]"))


def month_end(months: Ints) -> Ints:
    """Return the last day of each month."""
    return month_start(months + 1) - 1


def weekday(days: Ints) -> Ints:
    """Return 0 for a Monday, up to 6 for a Sunday."""
    return (days - 2) % 7


def numbered(numbers: Ints, unit: str, season: int | None) -> Placed:
    """Place plain years or period numbers."""
    step = int(np.gcd.reduce(np.diff(numbers))) or 1
    calendar = Calendar(unit, season, lambda periods: numbers[0] + step * periods, dated=False)
    return Placed(calendar, (numbers - numbers[0]) // step)


def by_months(days: Ints) -> Placed | None:
    """Place dates that fall one to a month, a quarter, a half-year or a year, on any day of it."""
    apart = np.diff(days)
    if 2 * np.count_nonzero(apart < _SHORTEST_MONTH) > len(apart) or (len(apart) > 1 and not (apart % 28).any()):
        return None
    months = _booked_months(days)
    steps = np.diff(months)
    if not steps.all():
        return None
    step = int(np.gcd.reduce(steps)) or 1
    if step != steps.min(initial=step) or 2 * np.count_nonzero(steps == step) <= len(steps):
        for length in (12, 6, 3):
            if (starts := _one_in_each(months, length, range(length))) is not None:
                return _monthly(starts + length - 1, length, month_end)
    if 12 % step and step % 12:
        step = 1
    rule = _day_rule(days, months)
    if len(days) < _FEWEST_CLOSES or (apart % 7).any():
        return _monthly(months, step, rule)
    return _in_whole_weeks(days, months, step, rule)


def whole_months(days: Ints) -> Placed:
    """Place dates in their calendar months, labelled with the first day unless most of them are month ends."""
    months = month_of(days)
    return _monthly(months, 1, month_end if np.mean(days == month_end(months)) > 0.5 else month_start)


def by_weeks(days: Ints) -> Placed | None:
    """Place dates that fall one to a week, on any day of it, or one to a fortnight or four weeks."""
    step = int(np.gcd.reduce(np.diff(days)))
    if step and step % 7 == 0:
        return _weekly(days, step if step in _WEEK_SEASONS else 7)
    for length in (28, 14, 7):
        usual = int(np.bincount(days % length).argmax())
        if length > 7 and np.mean(days % length == usual) < _USUAL_DAY_SHARE:
            continue
        # Weeks that are centred on the usual day come first: a holiday moves a date by a day or two, either way.
        offsets = [usual - length // 2, *range(2, length + 2)]
        if (starts := _one_in_each(days, length, offsets)) is not None:
            return _weekly(starts + (usual - starts[0]) % length, length)
    return None


def by_days(days: Ints) -> Placed | None:
    """Place dates that follow each other day by day, or working day by working day. A holiday is a gap."""
    week = working_week(days)
    if week.sum() < 4:
        return None
    first = np.busday_offset(as_numpy(days[:1]), 0, "backward", week.tolist())
    # A stray date on a day off joins the working day before it.
    periods = np.busday_count(first, as_numpy(days + 1), week.tolist()) - 1
    if np.mean(np.diff(periods) <= 1) < (_DAILY_SHARE if len(days) > _FEW_DAYS else _DAILY_SHARE_IF_FEW):
        return None

    def labels(periods: Ints) -> Ints:
        return as_serial(np.busday_offset(first, periods, weekmask=week.tolist()))

    return Placed(Calendar("day" if week.all() else "working day", int(week.sum()), labels), periods)


def working_week(days: Ints) -> NDArray[np.bool_]:
    """Return which days of the week are in use, Monday first."""
    seen = np.bincount(weekday(days), minlength=7)
    passed = np.bincount(weekday(np.arange(days[0], days[-1] + 1)), minlength=7)
    # One weekend without dates is evidence enough. Any other day must have been passed over three times.
    return np.asarray((4 * seen > seen.max()) | (passed < [3, 3, 3, 3, 3, 1, 1]))


def _booked_months(days: Ints) -> Ints:
    """Return the month that each date stands for. Books kept in whole weeks close a few days either side of its end."""
    months = month_of(days)
    steps = np.diff(months)
    if len(steps) < 2 or (steps == steps[0]).all():
        return months
    nearest = month_of(days + 15)
    offsets = days - month_start(nearest)
    if np.abs(offsets).max() > FURTHEST_CLOSE or not np.diff(nearest).all():
        return months
    if np.count_nonzero(np.diff(nearest, 2)) >= np.count_nonzero(np.diff(steps)):
        return months
    return nearest if 2 * np.count_nonzero(offsets == 0) > len(days) else nearest - 1


def _one_in_each(points: Ints, length: int, offsets: Any) -> Ints | None:
    """Return the start of each point's span of `length`, if few spans are empty and none holds two."""
    if len(points) < 3 or points[-1] - points[0] < _REGULAR_SHARE * length * (len(points) - 1):
        return None
    for offset in offsets:
        starts = points - (points - offset) % length
        steps = np.diff(starts)
        if steps.all() and np.mean(steps == length) >= _REGULAR_SHARE:
            return np.asarray(starts)
    return None


def _monthly(months: Ints, step: int, rule: Callable[[Ints], Ints]) -> Placed:
    """Place months in periods of `step` months, each labelled with the day that `rule` gives."""
    first, unit = int(months[0]), _MONTH_NAMES.get(step, f"{step} months")
    # A quarter that is dated 1 January opens in that month. One that is dated 1 March or 31 January closes in it.
    is_early = (rule(months[:1]) - month_start(months[:1]))[0] in range(_OPENING_DAYS)
    opens = first if is_early and (first + 1) % step else first - step + 1
    calendar = Calendar(
        unit,
        max(12 // step, 1),
        lambda periods: rule(first + step * periods),
        starts=lambda periods: month_start(opens + step * periods),
    )
    return Placed(calendar, (months - first) // step)


def _in_whole_weeks(days: Ints, months: Ints, step: int, rule: Callable[[Ints], Ints]) -> Placed:
    """Place the periods of books that are kept in whole weeks: by a 4-4-5 pattern, if that fits better than `rule`."""
    week, followed = _weekday_mask(days[-1]), np.count_nonzero(rule(months) == days)
    for year_end, overrun, pattern in product(_YEAR_ENDS, (3, 0, 4, 1), _QUARTER_WEEKS):
        if followed == len(days):
            break
        fiscal = partial(_fiscal_closes, year_end, overrun, np.cumsum(pattern * 4), week)
        if (count := np.count_nonzero(fiscal(months) == days)) > followed:
            rule, followed = fiscal, count
    calendar, periods = _monthly(months, step, rule)
    labels = calendar.labels
    if weekday(days[-1]) == 0:  # A Monday opens its period. Other days close theirs.
        return Placed(replace(calendar, starts=labels), periods)
    return Placed(replace(calendar, starts=lambda periods: labels(periods - 1) + 1), periods)


def _fiscal_closes(year_end: int, overrun: int, weeks: Ints, week: str, months: Ints) -> Ints:
    """Return the day on which each month closes, `weeks` into its fiscal year. The last takes any 53rd week.

    A year closes on the last day in `week` that is at most `overrun` days after the month `year_end`.
    """
    since = (months - year_end) % 12
    closed = _rolled(lambda months: month_end(months) + overrun, "backward", week, months - since)
    return np.asarray(closed + 7 * np.append(0, weeks)[since])


def _weekly(days: Ints, step: int) -> Placed:
    """Place days in periods of `step` days."""
    first, unit = int(days[0]), "week" if step == 7 else f"{step // 7} weeks"
    opens = first if weekday(days[0]) == 0 else first - step + 1  # A Monday starts its week. Other days end theirs.
    calendar = Calendar(
        unit, _WEEK_SEASONS[step], lambda periods: first + step * periods, starts=lambda periods: opens + step * periods
    )
    return Placed(calendar, (days - first) // step)


def _day_rule(days: Ints, months: Ints) -> Callable[[Ints], Ints]:
    """Return the rule for the day of the month that most of the dates follow."""
    into = days - month_start(months)
    if not into.any():
        return month_start
    usual = int(np.bincount(into.clip(0)).argmax())
    same_weekday = _weekday_mask(days[-1])
    rules: list[Callable[[Ints], Ints]] = [
        month_end,
        lambda months: np.minimum(month_start(months) + usual, month_end(months)),
        partial(_rolled, month_end, "backward", _WEEKDAYS),
        partial(_rolled, month_start, "forward", _WEEKDAYS),
        partial(_rolled, month_end, "backward", same_weekday),
        partial(_rolled, lambda months: month_end(months) + 3, "backward", same_weekday),
        partial(_rolled, month_start, "forward", same_weekday),
    ]
    followed = []
    for rule in rules:
        followed.append(np.count_nonzero(rule(months) == days))
        if followed[-1] == len(days):
            break
    return rules[int(np.argmax(followed))]


def _weekday_mask(day: Ints) -> str:
    """Return a NumPy week mask in which only this date's weekday counts."""
    return f"{64 >> int(weekday(day)):07b}"


def _rolled(rule: Callable[[Ints], Ints], roll: Any, week: str, months: Ints) -> Ints:
    """Return the day that `rule` gives in each month, rolled forward or backward to a day that is in `week`."""
    return as_serial(np.busday_offset(as_numpy(rule(months)), 0, roll, week))
