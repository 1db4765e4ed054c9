"""The tables of a cash forecast, read by their headings. A table may be left out, or have no rows."""

from typing import Any

import numpy as np

from xlfuncs.cells.dates import LAST_DAY
from xlfuncs.cells.headings import INVOICE_DATE, bare, date_headings
from xlfuncs.engine.cash.flows import Movements
from xlfuncs.engine.cash.receivables import Days, Invoices
from xlfuncs.engine.checks import Array
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import dates, labels, numbers
from xlfuncs.formulas.arguments.cells import as_grid, is_blank

MOST_CATEGORIES = 200
"""Each category is a forecast of its own. More than this are a bank's descriptions, and not categories."""
_OTHER_HEADINGS = {"Date": [INVOICE_DATE], "Due": date_headings("Due"), "Paid": date_headings("Paid")}
"""What an export may call the dates of its invoices."""


class _Table:
    """The filled rows of a range under its headings."""

    def __init__(self, cells: Any, name: str, headings: list[str], others: dict[str, list[str]]) -> None:
        grid = as_grid(cells)
        rows = [grid.cells[row * grid.columns : (row + 1) * grid.columns] for row in range(grid.used_rows())]
        top = 1 if grid.headings else 2
        found = [bare(labels.key(cell) or "") for cell in grid.headings or (rows.pop(0) if rows else headings)]
        places = {}
        for heading in headings:
            used = next((each for each in (bare(heading), *others.get(heading, [])) if each in found), None)
            if used is None or found.count(used) > 1:
                raise FormulaError(f"{name} needs one column headed {heading}. Its headings: {', '.join(headings)}.")
            places[heading] = found.index(used)
        filled = {top + index: row for index, row in enumerate(rows) if not all(map(is_blank, row))}
        self.name, self.row_numbers = name, list(filled)
        self.columns = {heading: [row[place] for row in filled.values()] for heading, place in places.items()}

    def refuse(self, bad: Any, fault: str) -> None:
        if bad.any():
            raise FormulaError(f"Row {self.row_numbers[bad.argmax()]} of {self.name} {fault}")

    def numbers(self, heading: str, is_date: bool = False, optional: bool = False) -> Array:
        cells = self.columns[heading]
        texts = dates.read_all((cell for cell in cells if isinstance(cell, str)), self.name) if is_date else {}
        read = [texts[cell] if cell in texts else numbers.number(cell) for cell in cells]
        if None in read:
            at = f" in row {self.row_numbers[read.index(None)]} of {heading}"
            raise numbers.not_a_number(self.name, cells[read.index(None)], at, "a date" if is_date else "a number")
        values = np.array(read, float)
        self.refuse(np.isnan(values) & (not optional), f"has no {heading}. Fill it in, or remove the row.")
        if is_date:
            outside = (values < dates.FIRST_DAY) | (values > LAST_DAY)
            self.refuse(outside, f"has a {heading} that is no date. Enter a date.")
        return np.floor(values) if is_date else values

    def names(self, heading: str) -> tuple[list[str], Days]:
        """Return a column's different names, and each row's place among them. Letter case and spacing do not count."""
        cells = [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in self.columns[heading]]
        codes, names = labels.factorized(["(none)" if is_blank(cell) else cell for cell in cells])
        return [labels.text(name) for name in names], codes


def read_invoices(cells: Any, name: str) -> Invoices:
    """Read Customer, Date, Due, Amount and Paid. Paid is blank while an invoice is open."""
    table = _Table(cells, name, ["Customer", "Date", "Due", "Amount", "Paid"], _OTHER_HEADINGS)
    raised, due = table.numbers("Date", is_date=True), table.numbers("Due", is_date=True)
    table.refuse(due < raised, "is due before its Date. Are the columns swapped?")
    paid = np.nan_to_num(table.numbers("Paid", is_date=True, optional=True), nan=np.inf)
    return Invoices(*table.names("Customer"), raised, due, table.numbers("Amount"), paid)


def read_movements(cells: Any, name: str) -> Movements:
    """Read Date, Category and Amount."""
    table = _Table(cells, name, ["Date", "Category", "Amount"], {})
    categories, codes = table.names("Category")
    if name == "history" and len(categories) > MOST_CATEGORIES:
        raise FormulaError(f"{name} has {len(categories)} categories, and the limit is {MOST_CATEGORIES}. Group them.")
    return Movements(categories, codes, table.numbers("Date", is_date=True), table.numbers("Amount"))
