"""Tables with named columns on the Workings tab, filled either by one spill or by a formula in each cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from openpyxl.styles import Border
from openpyxl.utils import get_column_letter

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.tab import Content, Tab

DAY = "d mmm yyyy"
MEASURED = "[>=1000]#,##0;[<0]-#,##0.00;0.00"
_EXTRA_WIDTH = 15
# A distribution's text runs to thousands of characters, and is cut at the edge of its cell.
LONG_TEXT = replace(styles.SIDE_NOTE, wrap=False, align="fill", indent=0)


@dataclass(frozen=True)
class Field:
    """A column, whose name covers the cells under its heading. In `content`, {Name} is a cell of the same row."""

    name: str
    heading: Content = None
    content: Content = None
    number_format: str = MEASURED


def grid(tab: Tab, fields: Sequence[Field], rows: Sequence[Mapping[str, Content]], ruled: bool = True) -> None:
    """Add a table. Each row gives, by name, the cells that differ from their field's content."""
    for column, field in enumerate(fields):
        tab.put(column, field.heading, styles.NUMBER_HEADING if column else styles.HEADING)
        if column >= len(tab.widths):
            tab.sheet.column_dimensions[get_column_letter(column + 2)].width = _EXTRA_WIDTH
    tab.next_row()
    looks = []
    for column, field in enumerate(fields):
        tab.define(field.name, tab.address(column, rows=len(rows)))
        look = LONG_TEXT if field.number_format == "@" else styles.NUMBER.showing(field.number_format)
        looks.append(replace(look, align=look.align if column else "left", border=look.border if ruled else Border()))
    for row in rows:
        cells = {field.name: tab.address(column) for column, field in enumerate(fields)}
        for column, field in enumerate(fields):
            content = row.get(field.name, field.content)
            if isinstance(content, str):
                for name, address in cells.items():
                    content = content.replace(f"{{{name}}}", address)
            tab.put(column, content, looks[column])
        tab.next_row(16)


def spill(tab: Tab, name: str, formula: str, formats: Mapping[str, str], room: int) -> None:
    """Add a formula that spills its headings and up to `room` rows. `name` is its cell, `formats` its columns."""
    tab.define(name, tab.address(0))
    fields = [Field(column, number_format=number_format) for column, number_format in formats.items()]
    grid(tab, [replace(fields[0], heading=formula), *fields[1:]], [{}] * room, ruled=False)


def taken_from(name: str, expression: str) -> str:
    """Return a formula that reads a spill. A failed one leaves blanks, so its error is passed on."""
    return f"=IF(ISERROR({name}),{name},{expression})"


def cells_of(tab: Tab, name: str) -> str:
    """Return the reference behind a name, as a chart needs it."""
    return str(tab.book.defined_names[name].attr_text)
