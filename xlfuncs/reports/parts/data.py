"""The Data tab, and any like it: one table, named as its tab, that grows when rows are pasted in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest
from typing import Literal

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.table import Table, TableColumn

from xlfuncs.cells.dates import day_number
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.inputs import validate
from xlfuncs.reports.parts.rules import Rule
from xlfuncs.reports.parts.tab import Content, Tab
from xlfuncs.workbook import report_names as names

_TAB_NAMES = {"History": "Past"}  # Excel keeps the sheet name History for tracking changes.
_FEWEST_ROWS = 12
_PRINTED_ROWS = 60
_PRINTED_COLUMNS = 8


@dataclass(frozen=True)
class Column:
    """A column of the table, and the sample values that it starts with.

    An amount adds up over the rows of one period, and a number, such as a price, does not.
    """

    heading: str
    rule: Rule | None = None
    number_format: str = styles.TYPED_AMOUNT
    sample: Sequence[Content | date] = ()
    kind: Literal["date", "amount", "number", "text", "any"] = "number"
    required: bool = True


@dataclass(frozen=True)
class Data:
    """What the user may paste in. `checks` pairs formulas that are TRUE for good data with what they ask of it.

    With `others`, the table also takes a file's other columns, and its own that are not required give way to them,
    though a date keeps its place.
    """

    note: str
    columns: Sequence[Column]
    checks: Sequence[tuple[str, str]] = ()
    others: Literal["number", "any"] | None = None


def write_data(book: Workbook, data: Data, name: str = names.TABLE) -> None:
    """Add a table's tab."""
    tab = Tab(book, _TAB_NAMES.get(name, name), [22] * len(data.columns))
    tab.title(name, data.note)
    rows = max(_FEWEST_ROWS, *(len(column.sample) for column in data.columns))
    table = Table(displayName=name, ref=tab.address(0, len(data.columns), rows + 1))
    for index, column in enumerate(data.columns):
        table.tableColumns.append(TableColumn(id=index + 1, name=column.heading))
        tab.put(index, column.heading, replace(styles.NUMBER_HEADING, wrap=True, shrink=False))
    tab.sheet.add_table(table)
    _print_one_page(tab, data)
    tab.row += 1  # With no height of its own, the row grows to fit a file's headings.
    tab.sheet.freeze_panes = f"A{tab.row}"
    for index, column in enumerate(data.columns):
        if column.rule:
            validate(tab, tab.address(index, rows=rows), column.heading, column.rule)
    for _, *values in zip_longest(range(rows), *(column.sample for column in data.columns)):
        for index, (column, value) in enumerate(zip(data.columns, values, strict=True)):
            content = day_number(value) if isinstance(value, date) else value
            tab.put(index, content, styles.INPUT.showing(column.number_format))
        tab.next_row()


def _print_one_page(tab: Tab, data: Data) -> None:
    """Limit printing to one page of the table. Call this at the row of the headings."""
    columns = max(len(data.columns), _PRINTED_COLUMNS if data.others else 0)
    tab.sheet.print_area = f"A1:{get_column_letter(columns + 1)}{tab.row + _PRINTED_ROWS}"
    tab.sheet.page_setup.fitToHeight = 1
    size = f"{_PRINTED_ROWS} rows" + (f" and {columns} columns" if data.others else "")
    tab.footer("left", f"At most {size} are printed. The workbook has them all.")
