"""Columns of cells as numbers and days. A file has one decimal mark and one order of day and month."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from xlfuncs.cells import numerals
from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.formulas.arguments.cells import MISSING, described
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.amounts import Amount, parse_amount
from xlfuncs.ingest.parsing.text import text_of
from xlfuncs.ingest.periods.days import month_word, months_spanned, read_day
from xlfuncs.ingest.periods.month_names import english_month, language_of, month_named
from xlfuncs.ingest.source_table import SourceTable

UNREADABLE = math.inf
"""What a cell that is neither a number nor a blank is read as. A blank is NaN."""

_MISSING = MISSING | {"#n/a", "n.a.", "nan", "null"}
_DASH = re.compile(r"[$€£¥ ]*[-\u2212\u2013\u2014]{1,3}[$€£¥ ]*")
_NOT_PLAIN = {".": re.compile(r"[^-\d.\n]"), ",": re.compile(r"[^-\d,\n]"), None: re.compile(r"[^-\d\n]")}
TIME_OF_DAY = re.compile(r"(?<=\d)[ T]\d\d?:\d\d.*")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_REMEMBERED = 50_000
_TO_SETTLE = 100
"""So many cells are read ahead of the rest. They mostly settle the decimal mark, and the rest are then read at once."""


def _amount(cell: str) -> Amount:
    return parse_amount(text_of(cell).removeprefix("'").translate(_FULL_WIDTH))


def _digits(cell: str) -> str:
    return _amount(cell).numeral


def is_number(cell: object) -> bool:
    return bool(numerals.readings(_digits(cell))) if isinstance(cell, str) else _figure(cell) < UNREADABLE


def rough_value(cell: Any) -> float:
    """Return a number's larger reading, for a comparison that comes before its column's mark is settled."""
    return max(numerals.readings(_digits(cell)), key=abs) if isinstance(cell, str) else float(cell)


def has_number(cells: Iterable[object]) -> bool:
    return any(map(is_number, cells))


def is_gap(cell: object) -> bool:
    """Tell whether a cell is blank, a word for a missing value, or a dash."""
    return text_of(cell).lower() in _MISSING or bool(_DASH.fullmatch(text_of(cell)))


def _figure(cell: Any) -> float:
    if isinstance(cell, bool | date) or not hasattr(cell, "__float__") or not math.isfinite(cell):
        return UNREADABLE
    return float(cell)


def _each_once(cells: Sequence[Any], known: dict[Any, float], read: Callable[[Any], float]) -> Array:
    if len(known) > _REMEMBERED:
        known.clear()
    known.update({cell: read(cell) for cell in dict.fromkeys(cells) if cell not in known})
    return np.fromiter(map(known.__getitem__, cells), float, len(cells))


def _texts(table: SourceTable, at: int) -> Iterator[tuple[int, str]]:
    """Yield a column's texts from the top, with the first row of each in its chunk."""
    for numbers, rows in table.chunks():
        first: dict[str, int] = {}
        for number, row in zip(numbers, rows, strict=True):
            if isinstance(row[at], str):
                first.setdefault(row[at], number)
        yield from ((number, text) for text, number in first.items())


class NumberReader:
    """Reads one column. It settles the decimal mark when it first meets a number that depends on it."""

    def __init__(self, table: SourceTable, at: int, beside: Sequence[int], options: Options) -> None:
        self._table, self._at, self._beside, self._dash = table, at, beside, options.dash
        self._mark: numerals.Mark | None = None if not options.decimal else "." if options.decimal == "point" else ","
        self._known: dict[Any, float] = {}
        self._currency = ""
        self._credits: bool | None = None
        """Whether the column marks credits with Cr, or has amounts with no side. Beside those, Cr may mean minus."""

    def read(self, cells: Sequence[Any]) -> Array:
        if self._mark is None and len(cells) > _TO_SETTLE:
            return np.concatenate([self._read(cells[:_TO_SETTLE]), self._read(cells[_TO_SETTLE:])])
        return self._read(cells)

    def _read(self, cells: Sequence[Any]) -> Array:
        # Most chunks of a long ledger hold bare digits alone, and those need no look at each cell.
        with suppress(TypeError, ValueError):
            if not self._credits and not _NOT_PLAIN[self._mark].search(joined := "\n".join(cells)):
                plain = joined.replace(",", ".").split("\n")
                if len(plain) == len(cells):
                    numbers = np.array([float(text or "nan") for text in plain])
                    if np.nan_to_num(numbers).any():
                        self._credits = False
                    return numbers
        return _each_once(cells, self._known, self._one)

    def complaint(self, cell: object) -> str:
        """Return what is wrong with a cell that was unreadable, and the way out."""
        has = f"{self._table.headings[self._at]} has {described(cell)}"
        if is_gap(cell):
            return f"{has}, and a dash may mean nothing or not known. Say which, with --dash zero or --dash missing."
        amount = _amount(text_of(cell))
        if numerals.read(amount.numeral, self._mark or ".") is not None:
            if amount.currency in ("", self._currency):
                return f"{has}, but only some amounts have Cr, so its sign is not known. Mark each amount Cr or Dr."
            return (
                f"{has}, but other rows are in {self._currency}. Convert them to one currency, or choose with --where."
            )
        if is_number(cell):
            mark = "point" if self._mark == "." else "comma"
            return f"{has}, but the column has a decimal {mark}. Write its numbers in one way, or check --decimal."
        return f"{has}. Enter a number or leave it blank."

    def _one(self, cell: object) -> float:
        if not isinstance(cell, str):
            return self._on_side(_figure(cell), "")
        text, currency, side = _amount(cell)
        if self._mark is None and numerals.read(text, ".") != numerals.read(text, ","):
            self._mark = self._settle(cell)
        number = numerals.read(text, self._mark or ".")
        if number is None:
            missing = text.lower() in _MISSING or (is_gap(text) and self._dash == "missing")
            return math.nan if missing else 0.0 if is_gap(text) and self._dash else UNREADABLE
        self._currency = self._currency or currency
        return self._on_side(number, side) if currency in ("", self._currency) else UNREADABLE

    def _on_side(self, number: float, side: str) -> float:
        if side == "dr" or number in (0, UNREADABLE):
            return number
        if self._credits is None:
            self._credits = side == "cr"
        return number if self._credits == (side == "cr") else UNREADABLE

    def _settle(self, cell: str) -> numerals.Mark:
        row, hundreds, thousands = 0, False, ""
        for at in dict.fromkeys([self._at, *self._beside]):
            for number, text in _texts(self._table, at):
                point, comma = numerals.read(_digits(text), "."), numerals.read(_digits(text), ",")
                if (point is None) != (comma is None):
                    return "." if comma is None else ","
                if at == self._at and point is not None and comma is not None:
                    row = row or number * (text == cell)
                    hundreds |= point == comma and 200 <= abs(point) < 1000
                    if point != comma and max(abs(point), abs(comma)) < 3000:
                        thousands = "." if abs(point) > abs(comma) else ","
            if self._table.separator == ",":
                return "."
            if hundreds and thousands:  # Beside 950, 1.020 is no fraction.
                return "." if thousands == "." else ","
        raise InputError(
            f'{self._table.place(row)}: {self._table.headings[self._at]} has "{cell.strip()}", which could be '
            f"{' or '.join(f'{number:.12g}' for number in numerals.readings(_digits(cell)))}. "
            "Say which mark is the decimal one, with --decimal point or --decimal comma."
        )


class DateReader:
    """Reads one column. It settles the order of day and month when it first meets a date that depends on it."""

    def __init__(self, table: SourceTable, at: int, options: Options) -> None:
        self._table, self._at = table, at
        self._day_first = options.dates == "day-first" if options.dates else None
        self._known: dict[Any, float] = {}
        self._language: str | None = None
        self._english: set[str] = set()
        """The months' names that were read as English before any other language was met."""
        self.spans: dict[Any, int] = {}
        """The months in each quarter, half or year that has been met, by its cell."""

    def read(self, cells: Sequence[Any]) -> Array:
        """Return each cell's day, or NaN."""
        with suppress(TypeError):  # With a time of day, every line of a ledger would have a text of its own.
            if ":" in (joined := "\n".join(cells)) and joined.count("\n") == len(cells) - 1:
                cells = TIME_OF_DAY.sub("", joined).split("\n")
        return _each_once(cells, self._known, self._one)

    def complaint(self, cell: object) -> str:
        has = f"{self._table.headings[self._at]} has {described(cell) if text_of(cell) else 'nothing'}"
        if read_day(cell, not self._day_first, self._language):
            order = "day" if self._day_first else "month"
            return f"{has}, but the dates are read {order} first. Write them in one way, or check --dates."
        return f"{has}, in a row with figures that is no total. Enter a date such as 2026-01-31, or delete the row."

    def _one(self, cell: object) -> float:
        if self._day_first is None and read_day(cell, True) != read_day(cell, False):
            self._day_first = self._settle()
        if self._language is None and (word := month_word(cell)):
            if english_month(word):
                self._english.add(word)
            elif month_named(word):
                self._language = self._settle_language(word)
        day = read_day(cell, bool(self._day_first), self._language)
        if day and (span := months_spanned(cell)):
            self.spans[cell] = span
        return day or math.nan

    def _settle_language(self, word: str) -> str:
        language = language_of(month_word(text) for _, text in _texts(self._table, self._at))
        misread = [name for name in self._english if month_named(name, language) != english_month(name)]
        if language is None or misread:
            raise InputError(
                f'{self._table.name} has the month "{[*misread, word][0]}", which is not the same month in every '
                "language. Write the dates like 2026-01-31."
            )
        return language

    def _settle(self) -> bool:
        row, example = 0, ""
        for number, text in _texts(self._table, self._at):
            one, other = read_day(text, True), read_day(text, False)
            if (one is None) != (other is None):
                return other is None
            if one != other and not row:
                row, example = number, text.strip()
        if self._table.separator == ";" and example.count(".") == 2:  # Wherever both are usual, the day comes first.
            return True
        raise InputError(
            f'{self._table.place(row)}: "{example}" and every other date could be day first or month first. '
            "Say which, with --dates day-first or --dates month-first."
        )
