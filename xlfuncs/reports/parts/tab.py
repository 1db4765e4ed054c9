"""A sheet that is written from top to bottom, and prints one page wide."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, Literal

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.formatting.rule import DataBarRule, Rule
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import absolute_coordinate, get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from xlfuncs.cells.values import Value
from xlfuncs.errors import FormulaError
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.styles import Style
from xlfuncs.workbook import report_names as names

Content = str | float | None
"""What a cell holds. Text that starts with = is a formula, and {=...} is one that works on whole ranges."""

ALL_PASSED = f'{names.CHECK}="{names.PASSED}"'

_MARGIN_WIDTH = 2
_LINE_HEIGHT = 15


class Tab:
    """A sheet with a cursor, `row`. Column A is a margin, so column 0 here is B."""

    def __init__(self, book: Workbook, name: str, widths: Sequence[float]) -> None:
        self.book = book
        self.sheet: Worksheet = book.create_sheet(name)
        self.widths = widths
        self.row = 1
        self._cached_styles: dict[int, tuple[Style, Any]] = {}
        self.sheet.sheet_view.showGridLines = False
        for column, width in enumerate([_MARGIN_WIDTH, *widths], start=1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width
        self._set_up_printing()
        self.next_row(10)

    def _set_up_printing(self) -> None:
        self.sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        self.sheet.page_setup.fitToHeight = 0
        self.sheet.page_setup.paperSize = self.sheet.PAPERSIZE_A4
        self.sheet.page_margins = PageMargins(left=0.5, right=0.6, top=0.6, bottom=0.8, footer=0.4)
        self.footer("right", "&A, page &P of &N")

    def footer(self, side: Literal["left", "right"], text: str) -> None:
        """Put text at the foot of each printed page."""
        part = getattr(self.sheet.oddFooter, side)
        part.text, part.font, part.size = text, f"{styles.TYPEFACE},Regular", 9

    def address(self, column: int, span: int = 1, rows: int = 1) -> str:
        """Return the address of a cell in the current row, or of a block that starts there."""
        first = f"{get_column_letter(column + 2)}{self.row}"
        last = f"{get_column_letter(column + span + 1)}{self.row + rows - 1}"
        return first if first == last else f"{first}:{last}"

    def reference(self, address: str) -> str:
        """Return an address as other sheets, names and charts refer to it."""
        return f"{self.sheet.title}!{absolute_coordinate(address)}"

    def define(self, name: str, address: str) -> None:
        """Give cells a defined name."""
        self.define_formula(name, self.reference(address))

    def define_formula(self, name: str, expression: str) -> None:
        """Give a defined name to an expression."""
        if name.casefold() in map(str.casefold, self.book.defined_names):
            raise ValueError(f"{name} is defined twice.")
        self.book.defined_names[name] = DefinedName(name, attr_text=expression)

    def put(self, column: int, content: Content, style: Style, span: int = 1, name: str = "") -> str:
        """Write a cell in the current row, merged across `span` columns, and return its address."""
        address = self.address(column)
        cell = self.sheet[address]
        is_array = isinstance(content, str) and content.startswith("{=")
        cell.value = ArrayFormula(address, str(content)[1:-1]) if is_array else content
        self._apply_style(cell, style)
        if span > 1:
            self.sheet.merge_cells(self.address(column, span))
        if name:
            self.define(name, address)
        return address

    def _apply_style(self, cell: Any, style: Style) -> None:
        """Style a cell. openpyxl is slow to look a style up, so a repeated one is copied from its first cell."""
        if id(style) in self._cached_styles and not cell.has_style:
            cell._style = copy(self._cached_styles[id(style)][1])
            return
        bare = not cell.has_style
        cell.font, cell.alignment, cell.border = style.font, style.alignment, style.border
        cell.number_format = style.number_format
        if style.background:
            cell.fill = styles.fill(style.background)
        if bare:
            self._cached_styles[id(style)] = style, copy(cell._style)  # holding the style keeps its id its own

    def highlight(self, address: str, condition: str, look: DifferentialStyle) -> None:
        """Give cells another look while a condition holds."""
        self.sheet.conditional_formatting.add(address, Rule("expression", dxf=look, formula=[condition]))

    def share_bars(self, address: str, full: str = "1") -> None:
        """Draw a bar from zero in each cell, which fills it at the value of the formula `full`."""
        bars = DataBarRule("num", 0, "formula", full, styles.PALE_GREEN, None, 0, 100)  # type: ignore[no-untyped-call]
        self.sheet.conditional_formatting.add(address, bars)

    def next_row(self, height: float = 18) -> None:
        """End the current row, with a height in points."""
        self.sheet.row_dimensions[self.row].height = height
        self.row += 1

    def height_of(self, text: str, column: int = 0, span: int | None = None) -> float:
        """Return the height that wrapped text needs, since merged cells never grow to fit."""
        return 4 + _LINE_HEIGHT * max(1, math.ceil(len(text) / sum(self.widths[column:][:span])))

    def line(self, content: str, style: Style, height: float | None = None, name: str = "") -> str:
        """Write one cell across the whole tab, and return its address."""
        address = self.put(0, content, style, len(self.widths), name)
        self.next_row(height or self.height_of(content))
        return address

    def title(self, title: str, note: str, note_name: str = "") -> None:
        """Head the tab with its title and what it is for."""
        self.line(title, styles.TITLE, 26)
        self.line(note, styles.NOTE, name=note_name)

    def section(self, heading: str) -> None:
        """Start a group of rows."""
        self.line(heading, styles.SECTION, 30)

    def check_line(self, formula: str, name: str = "") -> None:
        """Show the check, which is red unless it says OK."""
        address = self.line(formula, styles.CHECK.showing('"Check: "@'), 40, name)
        self.highlight(address, f'COUNTIF({absolute_coordinate(address)},"{names.PASSED}")=0', styles.ALARM)

    def end_printing(self) -> None:
        """Leave the rows from here down off the printed page."""
        self.sheet.print_area = f"A1:{get_column_letter(len(self.widths) + 1)}{self.row - 1}"


def store(cell: Cell, value: Value) -> None:
    """Put a value in a cell, where text stays text even if it starts with =."""
    content = value.code if isinstance(value, FormulaError) else value
    if isinstance(content, str):
        cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub(" ", content), "s"
    else:
        cell.value = content
