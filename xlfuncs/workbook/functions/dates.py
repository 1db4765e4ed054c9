"""Dates and times: making them, taking them apart, and moving them by months."""

import math
from datetime import datetime

from xlfuncs.cells.dates import LAST_DAY, serial
from xlfuncs.cells.values import NUM, VALUE, Value
from xlfuncs.workbook.functions.coercion import DAYS_SKIPPED, checked
from xlfuncs.workbook.functions.date_order import with_month_named
from xlfuncs.workbook.functions.date_serials import (
    FIRST_YEAR,
    LAST_YEAR,
    SECONDS_A_DAY,
    day_before,
    days_since_monday,
    year_month_day,
)
from xlfuncs.workbook.functions.registry import Date, function
from xlfuncs.workbook.functions.strict import StrictDate, StrictNumber
from xlfuncs.workbook.functions.text_numbers import date_in, moment_in, refuse_partial_date

_HALF_SECOND = 0.5 / SECONDS_A_DAY
_LARGEST_TIME_PART = 32_767
_WEEK_STARTS = {1: 6, 2: 0, **{11 + day: day for day in range(7)}}  # by WEEKDAY's code, in days since Monday
_MONDAY_IS_ZERO, _ISO_WEEKS = 3, 21  # codes of WEEKDAY and of WEEKNUM


def whole_day(moment: float) -> int:
    """Return the day that a moment is in. Outside the workbook's calendar it is #NUM!."""
    if not DAYS_SKIPPED.get() <= moment < LAST_DAY + 1:
        raise NUM
    return int(moment)


def shown_day(moment: float) -> int:
    """Return the day that a moment is in once it is rounded to the second, as a cell would show it."""
    day = int(moment + _HALF_SECOND)
    if moment < DAYS_SKIPPED.get() or day > LAST_DAY:
        raise NUM
    return day


@function("DATE")
def date_from(year: float, month: float, day: float) -> Date:
    years = math.floor(year)
    if not 0 <= years <= LAST_YEAR:
        raise NUM
    eve = day_before(years + FIRST_YEAR if years < FIRST_YEAR else years, math.floor(month))
    if eve == LAST_DAY or (found := eve + math.floor(day)) > LAST_DAY:
        raise NUM
    return found


@function("TIME")
def time_from(hours: int, minutes: int, seconds: int) -> float:
    total = hours * 3600 + minutes * 60 + seconds
    if total < 0 or max(hours, minutes, seconds) > _LARGEST_TIME_PART:
        raise NUM
    return total % SECONDS_A_DAY / SECONDS_A_DAY


@function("NOW", volatile=True)
def now() -> Date:
    return serial(datetime.now())


@function("TODAY", volatile=True)
def today() -> Date:
    return now() // 1


@function("YEAR")
def year_of(moment: Date) -> float:
    return year_month_day(shown_day(moment))[0]


@function("MONTH")
def month_of(moment: Date) -> float:
    return year_month_day(shown_day(moment))[1]


@function("DAY")
def day_of(moment: Date) -> float:
    return year_month_day(shown_day(moment))[2]


def _seconds_since_midnight(moment: float) -> int:
    if not 0 <= moment < LAST_DAY + 1:
        raise NUM
    return int(moment % 1 * SECONDS_A_DAY + 0.5) % SECONDS_A_DAY


@function("HOUR")
def hour_of(moment: float) -> float:
    return _seconds_since_midnight(moment) // 3600


@function("MINUTE")
def minute_of(moment: float) -> float:
    return _seconds_since_midnight(moment) // 60 % 60


@function("SECOND")
def second_of(moment: float) -> float:
    return _seconds_since_midnight(moment) % 60


def _parse_moment(value: Value) -> float:
    text = checked(value)
    if not isinstance(text, str):
        raise VALUE
    if (moment := moment_in(with_month_named(text))) is None:
        refuse_partial_date(text)
        raise VALUE
    return moment


@function("DATEVALUE")
def date_value(text: Value) -> float:
    day = _parse_moment(text) // 1
    if date_in(with_month_named(str(text))) is not None:
        day -= DAYS_SKIPPED.get()
    if day < 0:
        raise VALUE
    return day


@function("TIMEVALUE")
def time_value(text: Value) -> float:
    return _parse_moment(text) % 1


@function("EDATE")
def months_later(start: StrictDate, months: StrictNumber) -> Date:
    year, month, day = year_month_day(shown_day(start))
    month += int(months)
    return min(day_before(year, month) + day, day_before(year, month + 1))


@function("EOMONTH")
def month_end(start: StrictDate, months: StrictNumber) -> Date:
    year, month, _ = year_month_day(shown_day(start))
    if year * 12 + month + int(months) <= FIRST_YEAR * 12:
        raise NUM
    return day_before(year, month + int(months) + 1)


def _days_into_week(day: int, code: int) -> int:
    if code not in _WEEK_STARTS:
        raise NUM
    return (days_since_monday(day) - _WEEK_STARTS[code]) % 7


@function("WEEKDAY")
def weekday(moment: Date, code: int = 1) -> float:
    day = shown_day(moment)
    return days_since_monday(day) if code == _MONDAY_IS_ZERO else _days_into_week(day, code) + 1


@function("WEEKNUM")
def week_number(moment: StrictDate, code: StrictNumber | None = None) -> float:
    """Return the week of the year, where week 1 holds 1 January."""
    system = 1 if code is None else int(code)
    if system == _ISO_WEEKS:
        return iso_week_number(moment)
    day = whole_day(moment)
    new_year = day_before(year_month_day(day)[0], 1) + 1
    return (day - new_year + _days_into_week(new_year, system)) // 7 + 1


@function("ISOWEEKNUM")
def iso_week_number(moment: Date) -> float:
    """Return the week by ISO 8601, in which a week belongs to the year of its Thursday."""
    day = whole_day(moment)
    thursday = day - days_since_monday(day) + 3
    if thursday < 1:
        return 52  # the last week of 1899
    return (thursday - day_before(year_month_day(thursday)[0], 1) - 1) // 7 + 1
