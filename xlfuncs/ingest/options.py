"""The options that say how to read a data file."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from os import PathLike
from pathlib import Path

from xlfuncs.cells.dates import day_number
from xlfuncs.errors import InputError
from xlfuncs.formulas.arguments import dates
from xlfuncs.ingest.periods.days import as_date, last_day, months_spanned

_CHOICES = {
    "dates": ("day-first", "month-first"),
    "dash": ("zero", "missing"),
    "decimal": ("point", "comma"),
    "sign": ("keep", "flip"),
    "amounts": ("per-period", "year-to-date", "running"),
    "closing_entries": ("drop", "keep"),
    "fiscal_year": ("ends", "starts"),
    "percents": ("points", "fractions"),
}
_CONDITION = re.compile(r"([^=]*?[^\s=!<>])\s*(=|<>)(.*)", re.DOTALL)


def parts_of(option: str, text: str) -> tuple[str, bool, str]:
    """Return a condition's column, whether it says = and not <>, and its value."""
    found = _CONDITION.fullmatch(text) if isinstance(text, str) else None
    if not found or (option == "subtract" and found[2] != "="):
        forms = "COLUMN=VALUE or COLUMN<>VALUE" if option == "where" else "COLUMN=VALUE"
        raise InputError(f'--{option} is "{text}" but must be {forms}, in quotation marks.')
    return found[1], found[2] == "=", found[3]


def _quoted_if_needed(value: str) -> str:
    """Return an option's value in quotation marks, if it has spaces or signs that a shell would act on."""
    return value if re.fullmatch(r"[\w.:=-]+", value) else f'"{value}"'


@dataclass(frozen=True)
class Options:
    """The options of `xlfuncs report` that have these names. `column` maps the table's headings to the file's."""

    column: Mapping[str, str] = field(default_factory=dict)
    dates: str | None = None
    dash: str | None = None
    decimal: str | None = None
    through: str | date | None = None
    sheet: str | None = None
    where: Sequence[str] = ()
    subtract: Sequence[str] = ()
    sign: str | None = None
    keep_repeats: bool = False
    accounts: str | PathLike[str] | None = None
    year_end: int | None = None
    """The last month of the fiscal year, from 1 to 12, or None if it was not given."""
    fiscal_year: str | None = None
    """Whether a fiscal year is named for the year in which it "ends", as by default, or "starts"."""
    amounts: str | None = None
    closing_entries: str | None = None
    once_per: str | None = None
    percents: str | None = None
    """Whether rates of 1 or less under a heading that says percent are "points" or "fractions"."""
    complete: str | None = None
    """The month up to which the user vouches that the figures are whole and actual."""
    actuals: bool = True
    """Whether the table holds what has happened. A budget may well end in zeros, or in the future."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f'--{name.replace("_", "-")} is "{value}" but must be {" or ".join(choices)}.')
        if self.complete is not None and not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])", str(self.complete)):
            raise InputError(f'--complete is "{self.complete}" but must be a month, such as 2026-12.')
        if self.year_end not in (None, *range(1, 13)):
            raise InputError(f"YearEnd is {self.year_end} but must be a month, from 1 to 12. For June, give 6.")

    def __str__(self) -> str:
        """Return the options as they would be typed to make the same report on another day."""
        given = {name: getattr(self, name) for name in _CHOICES}
        given |= {"sheet": self.sheet and _quoted_if_needed(self.sheet), "through": self.last_date()}
        pairs = [("column", _quoted_if_needed(f"{name}={heading}")) for name, heading in sorted(self.column.items())]
        pairs += [(name, f'"{text}"') for name in ("where", "subtract") for text in getattr(self, name)]
        pairs += [("accounts", f'"{Path(self.accounts).name}"')] if self.accounts else []
        pairs += [("once_per", f'"{self.once_per}"')] if self.once_per else []
        pairs += [("complete", self.complete)] if self.complete else []
        typed = [f"--{name.replace('_', '-')} {value}" for name, value in [*pairs, *given.items()] if value]
        return " ".join(typed + ["--keep-repeats"] * self.keep_repeats)

    def last_date(self) -> date | None:
        """Return the date that `through` names. A month, a quarter or a year stands for its last day."""
        if self.through is None:
            return None
        if isinstance(self.through, date):
            return as_date(day_number(self.through))
        text = self.through.strip().lower()
        if text == "last-month":
            return date.today().replace(day=1) - timedelta(days=1)
        orders = [self.dates == "day-first"] if self.dates else [True, False]
        days = {day for first in orders if (day := dates.read(text, first))}
        if len(days) != 1 or text.startswith("fy"):
            raise InputError(f'--through is "{self.through}" but must be like 2026-12 or 2026-12-31, or be last-month.')
        names_a_day = len(re.findall(r"\d+|[a-z]{3,}", text)) > 2
        return as_date(days.pop() if names_a_day else last_day(days.pop(), months_spanned(text) or 1))

    def last_month_end(self) -> float:
        """Return the last day of the month of `through` as a serial number, or infinity without that option."""
        through = self.last_date()
        return last_day(day_number(through)) if through else math.inf
