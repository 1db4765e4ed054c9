"""Dates written as text, such as 2026-01-31, 31/01/2026, Jan 2026 or Q1 2026."""

import math
import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from xlfuncs.cells.dates import LAST_DAY, day_number
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import numbers
from xlfuncs.formulas.arguments.cells import Grid

FIRST_DAY = 3654
"""1 January 1910. A smaller number is a year or a count of days, and no date."""

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: number for number, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_TIME = re.compile(r"[ t]\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|[+-]\d\d:?\d\d)?$")
_SPELLINGS = [
    re.compile(spelling.replace("_", r"[-/., ]+").replace("~", r"[-/., ']*"), re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})(?:_|m)(?P<month>\d\d?)(?:_(?P<day>\d\d?))?",
        r"(?P<year>\d{4})_(?P<name>[a-z]+)(?:_(?P<day>\d\d?))?",
        r"(?P<month>\d\d?)_(?P<year>\d{4})",
        r"(?P<either>\d\d?)_(?P<other>\d\d?)_(?P<year>\d{4}|\d\d)",
        r"(?:(?P<day>\d\d?)(?:st|nd|rd|th)?~)?(?P<name>[a-z]+)~(?P<year>\d{4}|\d\d)",
        r"(?P<name>[a-z]+)_(?P<day>\d\d?)(?:st|nd|rd|th)?_(?P<year>\d{4}|\d\d)",
        r"(?P<span>[qh])(?P<nth>[1-4])~(?P<year>\d{4}|\d\d)",
        r"(?P<year>\d{4})~(?P<span>[qh])(?P<nth>[1-4])",
    )
]
_FISCAL_YEAR = re.compile(r"fy ?(\d{4}|\d\d)", re.ASCII)


def read(text: str, day_first: bool) -> float | None:
    """Return the serial number that a text spells. A month or a quarter is its first day, and FY2026 is 2026."""
    bare = _TIME.sub("", text.strip().lower()) if len(text) < 64 else ""
    if fiscal := _FISCAL_YEAR.fullmatch(bare):
        return float(_year(fiscal[1]))
    found = next(filter(None, (spelling.fullmatch(bare) for spelling in _SPELLINGS)), None)
    if not found:
        return None
    parts = found.groupdict()
    day, month = parts.get("day") or 1, parts.get("month") or _MONTH_NUMBERS.get(parts.get("name", ""), 0)
    if "either" in parts:
        day, month = found.group("either", "other") if day_first else found.group("other", "either")
    if "span" in parts:
        month = (int(parts["nth"]) - 1) * (3 if parts["span"] == "q" else 6) + 1
    try:
        return day_number(date(_year(parts["year"]), int(month), int(day)))
    except ValueError:
        return None


def read_all(texts: Iterable[str], name: str) -> dict[str, float]:
    """Return the serial number of each text that is a date, reading them all day first or all month first."""
    distinct = list(dict.fromkeys(texts))
    one, other = ({text: day for text in distinct if (day := read(text, first)) is not None} for first in (True, False))
    if len(one) == len(other) and one != other:
        text = next(text for text in one if one[text] != other.get(text))
        raise FormulaError(
            f'{name} has the text "{text}", and its dates could be day first or month first. '
            "Enter them as dates, or as text such as 2026-01-31."
        )
    return max(one, other, key=len)


def read_day(cell: Any, name: str, first: int = FIRST_DAY, last: int = LAST_DAY) -> int:
    """Return the serial number of an argument that is one date, as a number or as text, without its time of day."""
    if isinstance(cell, Grid):
        raise FormulaError(f"{name} has {len(cell)} cells but must be one date.")
    written = read_all([cell], name) if isinstance(cell, str) else {}
    day = written[cell] if written else numbers.number(cell)
    if day is None or not first <= day <= last:
        raise numbers.not_a_number(name, cell, wanted="a date, such as 2026-01-31")
    return math.floor(day)


def month_number(name: str) -> int | None:
    """Return the number of a month's English name or abbreviation, in lower case."""
    return _MONTH_NUMBERS.get(name)


def _year(digits: str) -> int:
    """Two digits are read as Python reads them: 69 to 99 are in the last century."""
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)
