"""A table whose columns are found by their headings, and whose errors name the user's own row."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xlfuncs.cells.values import Rows
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import dates, labels, numbers
from xlfuncs.formulas.arguments.cells import Grid, is_blank


class HeadedTable:
    """The filled rows of a range. `headings` are in lower case, and `first_row` is the number of the first row."""

    def __init__(self, name: str, headings: Sequence[str | None], rows: Rows, first_row: int = 2) -> None:
        filled = [place for place, row in enumerate(rows) if not all(map(is_blank, row))]
        self.name, self.headings = name, headings
        self.rows, self.row_numbers = [rows[place] for place in filled], np.array(filled, int) + first_row

    def cells(self, heading: str) -> list[Any]:
        """Return a column, which is blank if the table lacks it."""
        count = self.headings.count(heading.casefold())
        refuse(count > 1, "{} has the heading {} twice. Keep one.", self.name, heading)
        place = self.headings.index(heading.casefold()) if count else None
        return [None] * len(self.rows) if place is None else [row[place] for row in self.rows]

    def texts(self, heading: str) -> list[str]:
        return list(map(labels.text, self.cells(heading)))

    def refuse_rows(self, bad: Any, fault: str) -> None:
        """Refuse the first row for which `bad` holds."""
        if np.any(bad):
            raise FormulaError(f"Row {self.row_numbers[np.argmax(bad)]} of {self.name} {fault}")

    def require(self, heading: str, blank: Any) -> None:
        self.refuse_rows(blank, f"has no {heading}. Fill it in, or remove the row.")

    def numbers(self, heading: str, optional: bool = False) -> Array:
        """Return a column's numbers, with NaN for a blank if they are optional."""
        return self._read(heading, self.cells(heading), "a number", optional)

    def days(self, heading: str, first: int, last: int, optional: bool = False) -> Array:
        """Return a column's dates, from `first` to `last`, as whole serial numbers."""
        cells = self.cells(heading)
        parsed = dates.read_all((cell for cell in cells if isinstance(cell, str)), self.name)
        cells = [parsed.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
        days = self._read(heading, cells, "a date", optional)
        message = "{} has {} in row {} of {}, which is no date. Enter a date, such as 2026-01-31."
        refuse((days < first) | (days > last), message, self.name, days, self.row_numbers, heading)
        return np.floor(days)

    def _read(self, heading: str, cells: list[Any], wanted: str, optional: bool) -> Array:
        values, unread = numbers.numbers(Grid(cells, len(cells), 1))
        if unread:
            at = f" in row {self.row_numbers[unread[0]]} of {heading}"
            raise numbers.not_a_number(self.name, cells[unread[0]], at, wanted)
        if not optional:
            self.require(heading, np.isnan(values))
        return values
