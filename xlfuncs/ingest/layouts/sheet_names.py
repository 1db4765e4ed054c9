"""Sheets that are named for a year, such as "2024" or "Sales FY24"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from xlfuncs.ingest.files.sources import Row, Sheet
from xlfuncs.ingest.periods.labels import read_year
from xlfuncs.ingest.periods.month_names import month_named

_YEAR = re.compile(r"(?:FY ?(?:20)?\d\d|(?<!\d)(?:19|20)\d\d)(?:-\d\d(?:\d\d)?)?(?!\d)", re.IGNORECASE)
_FEWEST_MONTHS = 3
"""One or two names of months may be those of people or products."""


def _year_in(name: str) -> str:
    found = _YEAR.search(name)
    return found[0] if found and read_year(found[0]) else ""


def are_years(names: Sequence[str]) -> bool:
    """Tell whether some names differ in their year, and in nothing else."""
    years = list(map(_year_in, names))
    rest = {name.replace(year, "").strip().casefold() for name, year in zip(names, years, strict=True)}
    return all(years) and len(set(years)) == len(names) and len(rest) == 1


def with_year(sheet: Sheet, top: list[Row]) -> Sheet:
    """Give the bare month names in a row or a column the year of their sheet. `top` is its first rows."""
    year = _year_in(sheet.name)
    if not year or any(str(cell).strip().lower().endswith("year") for row in top for cell in row):
        return sheet
    months = [(row, at, cell) for row, cells in enumerate(top) for at, cell in enumerate(cells) if _is_month(cell)]
    across = {row for row, _, _ in months if len({cell for r, _, cell in months if r == row}) >= _FEWEST_MONTHS}
    down = {at for _, at, _ in months if len({cell for _, a, cell in months if a == at}) >= _FEWEST_MONTHS}
    down |= {at for row in top for at, cell in enumerate(row) if str(cell).strip().lower() == "month"}
    prefix = year if year.lower().startswith("fy") else f"Year {year}"

    def rows() -> Iterator[Row]:
        for index, row in enumerate(sheet.rows()):
            yield [
                f"{prefix} {cell}" if (index in across or at in down) and _is_month(cell) else cell
                for at, cell in enumerate(row)
            ]

    return replace(sheet, rows=rows) if across or down else sheet


def _is_month(cell: object) -> bool:
    return isinstance(cell, str) and bool(month_named(cell.strip()))
