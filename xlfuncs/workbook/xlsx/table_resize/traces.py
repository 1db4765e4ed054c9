"""Clearing the last copies of replaced rows from a workbook that is about to be saved."""

import re
from collections.abc import Sequence
from functools import lru_cache

from xlfuncs.errors import InputError
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.cell_changes import CellChanges, is_in_other_workbook
from xlfuncs.workbook.xlsx.elements import element, renumbered, with_items, without_empty
from xlfuncs.workbook.xlsx.markup import attributes
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.reader import main_part
from xlfuncs.workbook.xlsx.table_resize.link_caches import without_unread_link_caches
from xlfuncs.workbook.xlsx.table_resize.rich_values import without_unused_rich_values

_P = markup.ANY_PREFIX
_SHEET_KINDS = ("worksheet", "xlMacrosheet", "xlIntlMacrosheet")
_HISTORY_KINDS = ("revisionHeaders", "usernames", "volatileDependencies")
_STRING_CELL = re.compile(
    rf'(<{_P}c\s[^<>]*?\bt="s"[^<>/]*>\s*(?:<{_P}f\b[^<>/]*(?:/>|>[^<]*</{_P}f>)\s*)?<{_P}v\b[^<>/]*>)\s*(\d+)'
)
_VIEW_NAME = re.compile(r'\sname="Z_\w+_\.wvu\.')
_DRAWN_WORDS = (b"cellRange", b"linkedCell", b":Fmla")  # far quicker to look for than the pattern
_DRAWN_COPY = re.compile(rb'\s(?:cellRange|linkedCell)="([^"]+)"|<\w+:Fmla(?:Pict|Txbx)>([^<]+)')


def without_traces(package: Package, cells: CellChanges) -> Package:
    """Return a filled workbook, with its results stored, less whatever only its old rows and old results used."""
    _refuse_drawn_copies(package, cells)
    main = main_part(package)
    sheets = _sheet_parts(package)
    package = _without_views(_without_old_filter_choices(package, cells), sheets)
    package = without_unused_rich_values(without_unused_strings(package), sheets)
    package = without_unread_link_caches(package).unlinked("", package.related("", "thumbnail"))
    history = {key for kind in _HISTORY_KINDS for key in package.related(main, kind)}
    return package.unlinked(main, history).without_orphans()


def _refuse_drawn_copies(package: Package, cells: CellChanges) -> None:
    """Refuse a linked picture or a control that shows changed cells, since only Excel can draw it anew."""
    for number, sheet in enumerate(cells.model.sheets):
        if not sheet.part:
            continue
        drawings = (part for kind in ("drawing", "vmlDrawing") for part in package.related(sheet.part, kind).values())
        data = package.parts[sheet.part]
        for xml in data[data.rfind(b"sheetData") :], *(package.parts.get(part, b"") for part in drawings):
            for found in _DRAWN_COPY.findall(xml) if any(word in xml for word in _DRAWN_WORDS) else ():
                source = markup.unescaped(b"".join(found).decode(errors="replace")).strip()
                if not is_in_other_workbook(source) and cells.differ(cells.areas(source, number)):
                    raise InputError(
                        f"A picture or a control on {sheet.name} in {package.name} is linked to {source}, and would"
                        " still show the old rows. Delete it in Excel, or show those cells with formulas."
                    )


def _sheet_parts(package: Package) -> list[str]:
    return [part for kind in _SHEET_KINDS for part in package.related(main_part(package), kind).values()]


def without_unused_strings(package: Package) -> Package:
    """Return a workbook less the shared strings that no cell shows any more."""
    part = package.first_related(main_part(package), "sharedStrings")
    if part is None:
        return package
    used: dict[int, int] = {}
    changes = {sheet: renumbered(package.text(sheet), _STRING_CELL, used)[0] for sheet in _sheet_parts(package)}
    # The counts are optional, and those of the old rows would be wrong.
    xml = re.sub(
        rf"<{_P}sst\b[^>]*", lambda root: re.sub(r'\s(?:uniqueC|c)ount="\d+"', "", root[0]), package.text(part)
    )
    return package.changed(changes | {part: with_items(xml, "si", used)})


def _without_views(package: Package, sheets: Sequence[str]) -> Package:
    """Drop custom views and sheet views, which keep filters of their own."""
    main = main_part(package)
    for sheet in sheets:
        package = package.unlinked(sheet, package.related(sheet, "namedSheetView"))
    for sheet in (*sheets, *package.related(main, "chartsheet").values()):
        if "customSheetViews" in package.text(sheet):
            package = package.changed({sheet: element("customSheetViews").sub("", package.text(sheet))})
    return package.changed({main: _without_workbook_views(package.text(main))})


@lru_cache(1)  # It is the same for each report of a batch.
def _without_workbook_views(xml: str) -> str:
    xml = element("customWorkbookViews").sub("", xml)
    xml = element("definedName").sub(lambda name: "" if _VIEW_NAME.search(name["attributes"]) else name[0], xml)
    return without_empty(xml, "definedNames")


def _without_old_filter_choices(package: Package, cells: CellChanges) -> Package:
    """In a filter over cells that have changed, drop the ticked values that its column no longer holds."""
    holders = [(number, sheet.part) for number, sheet in enumerate(cells.model.sheets) if sheet.part]
    holders += [(table.sheet, table.part) for table in cells.model.tables.values()]
    changes = {}
    for sheet, part in holders:
        xml = package.text(part)
        for found in element("autoFilter").finditer(xml) if "filterColumn" in xml else ():
            for column in element("filterColumn").finditer(found[0]):
                area = Area.parse(attributes(found["attributes"])["ref"])
                left = area.left + int(attributes(column["attributes"])["colId"])
                areas = [(sheet, area._replace(left=left, right=left))]
                if cells.differ(areas):
                    values = cells.values(areas)
                    shown = {markup.number_text(each) if isinstance(each, float) else str(each) for each in values}
                    xml = changes[part] = xml.replace(column[0], _with_choices(column[0], shown))
    return package.changed(changes)


def _with_choices(column: str, shown: set[str]) -> str:
    def choice(found: re.Match[str]) -> str:
        return found[0] if markup.unescaped(attributes(found["attributes"]).get("val", "")) in shown else ""

    # A list with nothing left ticks the blanks, so that its hidden rows still count as filtered out.
    column = element("filter", "dateGroupItem").sub(choice, column)
    return re.sub(rf"<({_P}filters)\b[^>]*>\s*</\1>", r'<\1 blank="1"/>', column)
