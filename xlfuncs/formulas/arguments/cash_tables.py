"""The tables of a cash forecast, read by their headings. A table may be left out, or have no rows."""

from typing import Any

import numpy as np

from xlfuncs.cells.dates import LAST_DAY
from xlfuncs.cells.headings import INVOICE_DATE, bare, date_headings
from xlfuncs.engine.cash.flows import Movements
from xlfuncs.engine.cash.receivables import Days, Invoices
from xlfuncs.engine.checks import Array
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments import dates, labels
from xlfuncs.formulas.arguments.cells import as_grid, is_blank
from xlfuncs.formulas.arguments.headed_tables import HeadedTable

MOST_CATEGORIES = 200
"""Each category is a forecast of its own. More than this are a bank's descriptions, and not categories."""
_OTHER_HEADINGS = {"Date": [INVOICE_DATE], "Due": date_headings("Due"), "Paid": date_headings("Paid")}
"""What an export may call the dates of its invoices."""


def _table(cells: Any, name: str, required: list[str], others: dict[str, list[str]]) -> HeadedTable:
    """Find the required columns, by their own headings or else by `others`. Spaces and punctuation do not count."""
    grid = as_grid(cells)
    rows = [grid.cells[row * grid.columns : (row + 1) * grid.columns] for row in range(grid.used_rows())]
    found = [bare(labels.key(cell) or "") for cell in grid.headings or (rows.pop(0) if rows else required)]
    for heading in required:
        used = next((each for each in (bare(heading), *others.get(heading, [])) if each in found), None)
        if used is None or found.count(used) > 1:
            raise FormulaError(f"{name} needs one column headed {heading}. Its headings: {', '.join(required)}.")
        found[found.index(used)] = heading.casefold()
    return HeadedTable(name, found, rows, first_row=1 if grid.headings else 2)


def _days(table: HeadedTable, heading: str, optional: bool = False) -> Array:
    return table.days(heading, dates.FIRST_DAY, LAST_DAY, optional)


def _names(table: HeadedTable, heading: str) -> tuple[list[str], Days]:
    """Return a column's different names, and each row's place among them. Letter case and spacing do not count."""
    cells = [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in table.cells(heading)]
    codes, names = labels.factorized(["(none)" if is_blank(cell) else cell for cell in cells])
    return [labels.text(name) for name in names], codes


def read_invoices(cells: Any, name: str) -> Invoices:
    """Read Customer, Date, Due, Amount and Paid. Paid is blank while an invoice is open."""
    table = _table(cells, name, ["Customer", "Date", "Due", "Amount", "Paid"], _OTHER_HEADINGS)
    raised, due = _days(table, "Date"), _days(table, "Due")
    table.refuse_rows(due < raised, "is due before its Date. Are the columns swapped?")
    paid = np.nan_to_num(_days(table, "Paid", optional=True), nan=np.inf)
    return Invoices(*_names(table, "Customer"), raised, due, table.numbers("Amount"), paid)


def read_movements(cells: Any, name: str) -> Movements:
    """Read Date, Category and Amount."""
    table = _table(cells, name, ["Date", "Category", "Amount"], {})
    categories, codes = _names(table, "Category")
    if name == "history" and len(categories) > MOST_CATEGORIES:
        raise FormulaError(f"{name} has {len(categories)} categories, and the limit is {MOST_CATEGORIES}. Group them.")
    return Movements(categories, codes, _days(table, "Date"), table.numbers("Amount"))
