"""How a workbook shows its numbers."""

import re

from xlfuncs.workbook.model import Sheet
from xlfuncs.workbook.xlsx.markup import attributes
from xlfuncs.workbook.xlsx.package import Package, prefix_of
from xlfuncs.workbook.xlsx.reader import main_part
from xlfuncs.workbook.xlsx.sheet_rows import cells_in, rows

NumberFormat = str | int  # a code, or the number of one of Excel's own

_BUILT_IN_DATES = {*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General', re.IGNORECASE)


def formats_in_row(package: Package, sheet: Sheet, row: int) -> dict[int, NumberFormat]:
    """Return the format of each cell that has one, by its column."""
    part, xml = package.first_related(main_part(package), "styles"), package.text(sheet.part or "")
    if part is None:
        return {}
    root = package.tree(part)
    codes = {int(tag.attrib["numFmtId"]): tag.attrib["formatCode"] for tag in root.iterfind("{*}numFmts/*")}
    numbers = (int(tag.get("numFmtId", 0)) for tag in root.iterfind("{*}cellXfs/*"))
    formats = {str(style): codes.get(number, number) for style, number in enumerate(numbers)}
    start, end = next(((tag.end(), end) for number, tag, end in rows(xml) if number == row), (0, 0))
    styles = {column: attributes(cell[2]).get("s") for column, cell in cells_in(xml, prefix_of(xml), start, end)}
    return {column: formats[style] for column, style in styles.items() if style in formats}


def is_date(shown: NumberFormat) -> bool:
    if isinstance(shown, int):
        return shown in _BUILT_IN_DATES
    return bool(re.search("[dy]|mmm", _LITERAL.sub("", shown), re.IGNORECASE))
