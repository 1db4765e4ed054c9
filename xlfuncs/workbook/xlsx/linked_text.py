"""The text that text boxes and document properties copy from a cell."""

import re
from datetime import timedelta
from functools import partial

from xlfuncs.cells.dates import DAYS_TO_1904, LAST_DAY, day_zero
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.cell_changes import CellChanges, is_in_other_workbook
from xlfuncs.workbook.xlsx.elements import element, with_text
from xlfuncs.workbook.xlsx.number_formats import formats_in_row, is_date
from xlfuncs.workbook.xlsx.package import Package

_SHAPE = element("sp")
_RUN = re.compile(r"(<(?:\w+:)?t(?:\s[^>/]*)?>)[^<]*")
_PROPERTY = element("property")
_VARIANT = re.compile(r"<(\w+:|)(\w+)>[^<]*</\1\2>")


def refreshed_texts(package: Package, cells: CellChanges) -> dict[str, str]:
    """Return the parts with a linked text whose cell has changed, with the cell's new value."""
    sheets = {
        drawing: number
        for number, sheet in enumerate(cells.model.sheets)
        if sheet.part
        for drawing in package.related(sheet.part, "drawing").values()
    }
    parts = {
        part: _SHAPE.sub(partial(_shape, package, cells, sheets.get(part)), package.text(part))
        for part, data in package.parts.items()
        if part.endswith(".xml") and "drawings/" in part and re.search(rb"""textlink=["'][^"']|textlink="'""", data)
    }
    for part in package.related("", "custom-properties").values():
        if b"linkTarget" in package.parts.get(part, b""):
            parts[part] = _PROPERTY.sub(partial(_property, package, cells), package.text(part))
    return {part: xml for part, xml in parts.items() if xml != package.text(part)}


def _shape(package: Package, cells: CellChanges, sheet: int | None, shape: re.Match[str]) -> str:
    text = _new_text(package, cells, markup.attributes(shape["attributes"]).get("textlink"), sheet)
    return shape[0] if text is None else with_text(shape[0], _RUN, text)


def _property(package: Package, cells: CellChanges, found: re.Match[str]) -> str:
    text = _new_text(package, cells, markup.attributes(found["attributes"]).get("linkTarget"), None)
    if text is None:
        return found[0]
    return _VARIANT.sub(lambda old: f"<{old[1]}lpwstr>{text}</{old[1]}lpwstr>", found[0])


def _new_text(package: Package, cells: CellChanges, source: str | None, sheet: int | None) -> str | None:
    """Return the XML text of a link's first cell, or None if there is no link or the cell is as it was."""
    if not source or is_in_other_workbook(source):
        return None
    areas = cells.areas(markup.unescaped(source).removeprefix("="), sheet)
    if not cells.differ(areas):
        return None
    if areas is None:
        return ""
    number, area = areas[0]
    value = cells.value_at((number, area.top, area.left))
    if isinstance(value, float):
        code = formats_in_row(package, cells.model.sheets[number], area.top).get(area.left, 0)
        if is_date(code) and 1 <= value <= LAST_DAY - DAYS_TO_1904:
            return f"{day_zero(cells.model.date1904) + timedelta(days=value):%Y-%m-%d}"
        return f"{value:.15g}"
    if isinstance(value, FormulaError):
        return value.code
    return str(value).upper() if isinstance(value, bool) else markup.encoded(value or "")
