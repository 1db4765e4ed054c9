"""Numbers, dates and times that are written as text, read as English-language Excel reads them.

The patterns are compiled on first use, since most workbooks need none of them.
"""

import re
from datetime import date
from functools import lru_cache

from xlfuncs.workbook.functions.date_serials import (
    FIRST_YEAR,
    LAST_YEAR,
    MONTH_NAMES,
    SECONDS_A_DAY,
    day_before,
    days_in_month,
)
from xlfuncs.workbook.functions.operands import NotCalculated

_AMOUNT = (
    r"(?a)(?P<before>[-+($€£% ]*)"
    r"(?P<digits>(?:\d+(?:,\d{3,})*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?)"
    r"(?P<after>[)€% ]*)"
)
_MARKS = r"(?:[-+]?[$€£]?|[$€£][-+])0|[-+]?(?:0[%€]|%0)|\((?:[$€£]?0|0[%€])\)|[$€£]\(0\)"  # 0 stands for the digits
_MIXED_FRACTION = r"(?a) *(-?)(\d+) (\d{1,4})/([1-9]\d{0,3}) *"
_CLOCK = (
    r"(?ai)(?:(?P<day>.*\S) +)?(?P<hours>\d{1,4})"
    r"(?::(?P<minutes>\d{1,4})(?::(?P<seconds>\d{1,4}))?(?P<fraction>\.\d+)?|:|(?= [AP]))"
    r"(?: ?(?P<half>[AP])M?)?"
)
_DATE = r"(?a)(\d+|[A-Za-z]+)(?: *[-/,] *| *)((?<!\d)\d+|[A-Za-z]+)(?:(?: *[-/,] *| +|(?<!\d))(\d+))?"
_LONGEST = 255  # No number or date is written at more length, and the patterns need not search a long text.
_DIGITS_KEPT = 15  # Excel reads any later digit as 0.
_CENTURY_TURNS_AT = 30  # Excel reads the year 29 as 2029, and 30 as 1930.


@lru_cache(maxsize=65_536)
def number_in(text: str) -> float | None:
    """Return the number, amount, percentage, date or time in a text. Dates count from 1900."""
    if len(text) > _LONGEST or not any(map(str.isdigit, text)):
        return None
    if len(text) <= _DIGITS_KEPT and text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)
    if (amount := _amount_in(text)) is not None:
        return amount
    if mixed := re.fullmatch(_MIXED_FRACTION, text):
        return (int(mixed[2]) + int(mixed[3]) / int(mixed[4])) * (-1 if mixed[1] else 1)
    # Spaces may stand around a number, but Excel reads no date after one.
    return None if text.startswith(" ") and date_in(text) else moment_in(text)


def moment_in(text: str) -> float | None:
    """Return the serial number of a date, a time, or a date and then a time."""
    found = _day_and_time(text)
    return None if found is None else (found[0] or 0) + found[1]


def date_in(text: str) -> float | None:
    """Return the serial number of a text that holds a date, with or without a time."""
    found = _day_and_time(text)
    return None if found is None or found[0] is None else found[0] + found[1]


def refuse_partial_date(text: str) -> None:
    """Refuse to convert a text such as 3/4 or Mar-24, which Excel reads as a different date in each country.

    `number_in` takes these for plain text, since they are mostly labels that criteria match.
    """
    fields = _date_fields(text.strip(" "))
    if len(fields) != 2 or not fields[1].isdigit() or len(fields[1]) > 2:
        return
    first, second = fields
    if _is_month(first) or (first.isdigit() and len(first) <= 2 and 1 <= int(first) <= 31 and _is_month(second)):
        raise _ambiguous(text)


def _ambiguous(text: str) -> NotCalculated:
    return NotCalculated(
        f'the date that "{text}" stands for depends on the country of the computer. Use DATE, or write it as 2025-12-31'
    )


def _amount_in(text: str) -> float | None:
    found = re.fullmatch(_AMOUNT, text)
    if not found or not re.fullmatch(_MARKS, marks := f"{found['before']}0{found['after']}".replace(" ", "")):
        return None
    digits, _, exponent = found["digits"].replace(",", "").lower().partition("e")
    whole, _, fraction = digits.partition(".")
    significant = (whole + fraction).lstrip("0")
    power = int(exponent or 0) - 2 * ("%" in marks) + len(significant) - len(fraction)
    amount = float(f"0.{significant[:_DIGITS_KEPT]}e{power}")
    if amount == float("inf"):
        return None
    return 0.0 - amount if "-" in marks or "(" in marks else amount


@lru_cache(maxsize=16_384)
def _day_and_time(text: str) -> tuple[int | None, float] | None:
    """Return the day, if the text names one, and the time in days."""
    text = text.strip(" ")
    if len(text) > _LONGEST:
        return None
    clock = re.fullmatch(_CLOCK, text)
    day_text, time = (clock["day"], _time_on(clock)) if clock else (text, 0.0)
    if time is None:
        return None
    if day_text is None:
        return None, time
    day = _day_in(day_text)
    return None if day is None else (day, time)


def _time_on(clock: re.Match[str]) -> float | None:
    hours, minutes, seconds = (int(clock[field] or 0) for field in ("hours", "minutes", "seconds"))
    if clock["fraction"] and not clock["seconds"]:
        hours, minutes, seconds = 0, hours, minutes  # 1:15.5 is in minutes and seconds.
    overflowing = (hours > 23) + (minutes > 59) + (seconds > 59)  # One field may, as in 36:00.
    if overflowing > 1 or (clock["half"] and (hours > 12 or overflowing)):
        return None
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"].upper() == "P")
    return (hours * 3600 + minutes * 60 + seconds + float(clock["fraction"] or 0)) / SECONDS_A_DAY


def _date_fields(text: str) -> list[str]:
    """Split a date into its two or three fields. Numbers alone need a dash or a slash between them."""
    found = re.fullmatch(_DATE, text) if len(text) <= _LONGEST else None
    fields = [field for field in found.groups() if field] if found else []
    if all(map(str.isdigit, fields)) and text.count("-") + text.count("/") != len(fields) - 1:
        return []
    return fields


def _day_in(text: str) -> int | None:
    match _date_fields(text):
        case [year, month, day] if year.isdigit() and len(year) == 4:
            return _serial(year, month, day)
        case [first, second, year] if _is_month(first) and _is_month(second) and (first + second).isdigit():
            serial = _serial(year, first, second)
            if serial is not None and int(first) != int(second):
                raise _ambiguous(text)
            return serial
        case [first, second, year]:
            return _serial(year, first, second) or _serial(year, second, first)
        case [month, year] if year.isdigit() and (len(year) == 4 or (month.isalpha() and int(year) > 31)):
            return _serial(year, month, "1")
        case [year, month] if year.isdigit() and len(year) == 4:
            return _serial(year, month, "1")
        case [day, month] if month.isalpha():
            return _serial(str(date.today().year), month, day)
    return None


def _month(field: str) -> int:
    """Return the number of a month, which is in digits or in three or more letters of its name, or else 0."""
    if field.isdigit():
        return int(field) if len(field) <= 2 and int(field) <= 12 else 0
    names = enumerate(MONTH_NAMES, 1)
    return next((number for number, name in names if len(field) >= 3 and name.startswith(field.title())), 0)


def _is_month(field: str) -> bool:
    return _month(field) > 0


def _serial(year_field: str, month_field: str, day_field: str) -> int | None:
    year, month = int(year_field), _month(month_field)
    if len(year_field) <= 2:
        year += 2000 if year < _CENTURY_TURNS_AT else 1900
    if not (month and FIRST_YEAR <= year <= LAST_YEAR and day_field.isdigit() and len(day_field) <= 2):
        return None
    return day_before(year, month) + int(day_field) if 1 <= int(day_field) <= days_in_month(year, month) else None
