"""The cells of other workbooks that a link keeps, cut down to those that a formula still reads."""

import re

from xlfuncs.workbook.addresses import WHOLE_SHEET, Area, unquoted
from xlfuncs.workbook.parser.parser import TOKEN
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.elements import element, without_empty
from xlfuncs.workbook.xlsx.external_links import external_links
from xlfuncs.workbook.xlsx.links import without_link
from xlfuncs.workbook.xlsx.markup import attributes
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.reader import main_part
from xlfuncs.workbook.xlsx.table_resize.change import span_area

_PARTS_WITH_FORMULAS = re.compile(r".*/(?:\w*sheets|tables|charts|drawings|ctrlProps)/[^/]*\.xml")
_LINKED_TEXT = re.compile(r'>([^<>]*\[\d+\][^<>]*)<|="([^"<>]*\[\d+\][^"<>]*)"')
_LINKED_SHEET = re.compile(r"'?\[(\d+)\](.*?)'?!")


def without_unread_link_caches(package: Package) -> Package:
    """Drop the cached cells that nothing reads. An unread link goes too, unless that would renumber later ones."""
    main = main_part(package)
    keys = [link.key for link in external_links(package, main)]  # A formula names a link by its place, as in [1].
    if not keys:
        return package
    parts = package.related(main, "externalLink")
    holders = [main, *filter(_PARTS_WITH_FORMULAS.fullmatch, package.parts)]
    texts = {"".join(each) for holder in holders for each in _LINKED_TEXT.findall(package.text(holder))}
    formulas = [markup.unescaped(text) for text in texts]
    while keys and keys[-1] in parts and not any(f"[{len(keys)}]" in formula for formula in formulas):
        package = without_link(package, keys.pop())
    reads = [
        (int(found[1]), found[2].replace("''", "'").upper(), token)
        for formula in formulas
        for token in TOKEN.finditer(formula)
        if (found := _LINKED_SHEET.fullmatch(token["sheet"] or ""))
    ]
    for number, key in enumerate(keys, 1):
        if key in parts:
            own = [(sheet, token) for link, sheet, token in reads if link == number]
            package = package.changed({parts[key]: _trimmed(package.text(parts[key]), own)})
    return package


def _trimmed(xml: str, reads: list[tuple[str, re.Match[str]]]) -> str:
    names = {token["name"].upper() for _, token in reads if token["name"]}
    spans = [(sheet, token["span"]) for sheet, token in reads if token["span"]]
    for name in element("definedName").finditer(xml):
        found = {key: markup.unescaped(value) for key, value in attributes(name["attributes"]).items()}
        if found.get("name", "").upper() in names:
            tokens = (token for token in TOKEN.finditer(found.get("refersTo", "")) if token["span"])
            spans += [(unquoted((each["sheet"] or "")[:-1]).upper(), each["span"]) for each in tokens]
    sheets = [
        markup.unescaped(attributes(each["attributes"]).get("val", "")) for each in element("sheetName").finditer(xml)
    ]

    def sheet_data(data: re.Match[str]) -> str:
        name = dict(enumerate(sheets)).get(int(attributes(data["attributes"])["sheetId"]), "").upper()
        # A reference across sheets, First:Last!A1, is taken to read all of them.
        areas = {span_area(span) for sheet, span in spans if sheet == name or ":" in sheet}
        blocks = [area for area in areas if area.size > 1]

        def cell(found: re.Match[str]) -> str:
            address = attributes(found["attributes"]).get("r")
            place = Area.parse(address) if address else WHOLE_SHEET
            return found[0] if place in areas or any(map(place.overlap, blocks)) else ""

        return without_empty(element("cell").sub(cell, data[0]), "row")

    return element("sheetData").sub(sheet_data, xml)
