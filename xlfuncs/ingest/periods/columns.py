"""Finding the columns that name a row's period: one of labels, or a year beside a month, period or week."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from xlfuncs.cells.headings import bare
from xlfuncs.ingest.columns.headings import heading_given, matches
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded, text_of
from xlfuncs.ingest.periods.days import is_day
from xlfuncs.ingest.periods.labels import Label, Part, label_of, read_label, read_year
from xlfuncs.ingest.periods.month_names import month_named, part_called
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import ROWS_SEARCHED, SourceTable

_FISCAL = re.compile(r"fisc|financ|^f[yp]$|^fin|accounting")
_YEAR = re.compile(r"year|^(?:fy|yr)$")
_PART = r"(?:fisc\w*?|financial|posting|accounting|calendar|iso|gl)?(?:{})(?:no|nr|num|number|name)?"
_PARTS: dict[Part, re.Pattern[str]] = {
    "month": re.compile(_PART.format("month")),
    "period": re.compile(_PART.format("period[eo]?|per|fp")),
    "week": re.compile(_PART.format("week|wk")),
}


@dataclass(frozen=True)
class PeriodColumns:
    """The column `at` holds labels or, if there is a column `year`, the parts of that year."""

    at: int
    heading: str
    """The heading under which the dates will be looked for."""
    year: int | None = None
    part: Part = "period"
    fiscal: bool = False
    may_count_periods: bool = False
    """Whether month 1 may be a fiscal year's first month and not January, as under "Fiscal Year" and "Month"."""

    def label(self, row: Row) -> Label | None:
        cell, year = text_of(row[self.at]), None if self.year is None else read_year(text_of(row[self.year]))
        label = year and label_of(year._replace(fiscal=year.fiscal or self.fiscal), cell, self.part)
        return label or read_label(cell)

    def spelled(self, row: Row) -> str:
        """Return a row's period as the file has it."""
        return " ".join(text_of(row[at]) for at in (self.year, self.at) if at is not None)


def find_period_columns(table: SourceTable, shape: Shape, options: Options) -> PeriodColumns | None:
    """Return the columns that name the periods, or None if the table has ordinary dates or wants none."""
    if not shape.is_dated:
        return None
    dated = shape.date
    sample = table.first_rows()[:ROWS_SEARCHED]
    names = [bare(folded(heading)) for heading in table.headings]

    def holds(at: int, test: Callable[[object], object]) -> bool:
        cells = [row[at] for row in sample if text_of(row[at])]
        return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)

    found = matches(dated, table.headings, options)
    if len(found) > 1 or (found and holds(found[0], is_day)):
        return None
    mapped = heading_given(dated.heading, options)
    parts = {at: part for part, words in _PARTS.items() for at, name in enumerate(names) if words.fullmatch(name)}
    taken = {at for column in shape.columns for at in matches(column, table.headings, options)}
    free = [at for at in range(len(names)) if at not in taken]
    candidates = found or ([] if mapped else list(parts) or [at for at in free if holds(at, _is_month_or_label)])
    if not candidates:
        return None
    at = candidates[0]
    heading = table.headings[at] if found else dated.heading
    if holds(at, read_label):
        return PeriodColumns(at, heading)
    years = [other for other in free if other != at and holds(other, read_year)]
    years = [other for other in years if _YEAR.search(names[other])] or years
    if len(years) > 1:  # Of "Year" and "Fiscal Year", a month goes with the first and a period with the second.
        by_period = parts.get(at) == "period" or bool(_FISCAL.search(names[at]))
        years = [other for other in years if bool(_FISCAL.search(names[other])) == by_period]
    if len(years) != 1:
        return None
    fiscal_part = bool(_FISCAL.search(names[at]))
    fiscal = fiscal_part or bool(_FISCAL.search(names[years[0]])) or holds(years[0], _is_fiscal_year)
    part = parts.get(at) or part_called(names[at]) or ("month" if holds(at, _is_month_or_label) else None)
    if part is None:  # Bare numbers under another heading may count quarters or days.
        return None
    if fiscal_part and part == "month":
        part = "period"
    return PeriodColumns(at, heading, years[0], part, fiscal, fiscal and part == "month")


def _is_month_or_label(cell: object) -> bool:
    return isinstance(cell, str) and bool(month_named(cell.strip()) or (not cell.isdecimal() and read_label(cell)))


def _is_fiscal_year(cell: object) -> bool:
    year = read_year(cell)
    return year is not None and year.fiscal
