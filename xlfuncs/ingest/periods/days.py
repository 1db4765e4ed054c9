"""One cell as a day. Days are Excel's serial numbers."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from xlfuncs.cells.dates import DAY_ZERO, day_number
from xlfuncs.engine.forecasting.calendar.calendars import format_date, month_end, month_of, month_start
from xlfuncs.formulas.arguments import dates
from xlfuncs.ingest.periods.month_names import ENGLISH, month_named

_SPANS = {
    3: re.compile(r"q[1-4]\W*\d+|\d{4}\W*q[1-4]"),
    6: re.compile(r"h[12]\W*\d+|\d{4}\W*h[12]"),
    12: re.compile(r"fy ?\d+|(19|20)\d\d(\.0)?"),
}
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b\W*", re.IGNORECASE)
_DIGITS = re.compile(r"((?:19|20)\d\d)(\d\d)?(\d\d)?(?:\.0)?")
_NAMED = re.compile(
    r"(?P<before>\d{1,4}[-/., ]*(?:de )?)?(?P<name>[^\W\d_]{3,})\.?(?: de)?"
    r"(?P<after>[-/., ']*\d[\d/., :-]*)?(?: ?\u0433\.?)?"
)
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?")
_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOST_MONTH_WORDS = 24
"""Twelve months, each in full and cut short."""
_SERIAL = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")


def read_day(cell: object, day_first: bool, language: str | None = None) -> float | None:
    """Return the day of a date, or of text or a number that spells one. A longer period gives its first day."""
    if isinstance(cell, date):
        return (day_number(cell) + 0.5 / 86_400) // 1
    text = _WEEKDAY.sub("", str(cell).strip().removeprefix("'"))
    if digits := _DIGITS.fullmatch(text) or _EAST_ASIAN.fullmatch(text):
        text = "-".join(digits.groups("1"))
    elif number := _SERIAL.fullmatch(text):
        return float(number[1])
    day = dates.read(text, day_first)
    if (language or not day) and (named := _named(text)) and (month := month_named(named["name"], language)):
        day = dates.read(
            f"{(named['before'] or '').removesuffix('de ')}{_ENGLISH[month - 1]}{named['after'] or ''}", day_first
        )
    return day_number(date(int(day), 1, 1)) if day and text.lower().startswith("fy") else day


def _named(text: str) -> re.Match[str] | None:
    found = _NAMED.fullmatch(unicodedata.normalize("NFC", text.strip()))
    return found if found and (found["before"] or found["after"]) else None


def month_word(cell: object) -> str:
    """Return the word that stands where a date has its month's name, or empty text."""
    found = _named(cell) if isinstance(cell, str) else None
    return found["name"] if found else ""


def is_day(cell: object, language: str | None = None) -> bool:
    return bool(read_day(cell, True, language) or read_day(cell, False, language))


def language_to_try(labels: Sequence[str]) -> str | None:
    """Return the language for `is_day` in a column that need not hold dates: None, for any, only if it looks dated.

    Other languages are slow to load, and labels such as "Customer 12" have the form of a month and a year. In a column
    of dates, most labels have that form, and either the word changes with the month or it has a day and a year.
    """
    named = list(filter(None, map(_named, labels)))
    words = {found["name"].casefold() for found in named}
    varies_or_is_whole = len(words) > 1 or all(found["before"] and found["after"] for found in named)
    return None if 2 * len(named) > len(labels) and len(words) <= _MOST_MONTH_WORDS and varies_or_is_whole else ENGLISH


def months_spanned(cell: object) -> int:
    """Return the length of the quarter, half or year that a cell names, or 0 for any other date."""
    text = str(cell).strip().lower()
    return next((months for months, spelling in _SPANS.items() if spelling.fullmatch(text)), 0)


def last_day(day: float, months: int = 1) -> int:
    """Return the last day of some months, the first of which holds `day`."""
    return int(month_end(month_of(np.array([int(day)])) + months - 1)[0])


def as_date(day: float) -> date:
    return DAY_ZERO.date() + timedelta(days=int(day))


def format_month(month: int) -> str:
    """Return a month, numbered as `month_of` does, as 2026-12."""
    return format_date(month_start(np.array([month]))[0])[:7]
