"""Emptying the pivot caches whose sources have changed, and every part that holds a copy of them or indexes into them.

The result has the form of a pivot table that is saved without its source data and refreshes on opening.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.dom.minidom import Element

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.workbook.addresses import Position
from xlfuncs.workbook.model import Model, Pivot, PivotCache, Problem
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.markup import is_on
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.pivots.companions import emptied_charts, emptied_slicers
from xlfuncs.workbook.xlsx.pivots.dom import children, dump, find, keep_only, keep_or_remove, load, remove, unset
from xlfuncs.workbook.xlsx.pivots.items import Renumbering, empty_fields

_VALUES_FIELD = "4294967294"  # -2: the list of a pivot table's data fields, which has no items of the source
_NEIGHBOURS = ("1048828", "1048829")  # the base items "previous" and "next"


class Emptied(NamedTuple):
    package: Package
    problems: list[Problem]  # a line for each setting that went with the old rows


def emptied(
    package: Package, main: str, model: Model, caches: Sequence[PivotCache], results: Sequence[Mapping[Position, Value]]
) -> Emptied:
    """Return the workbook with these caches emptied. The cells of their pivot tables are left to the sheets' writer."""
    problems: list[Problem] = []
    for cache in caches:
        try:
            package = _empty_cache(package, main, model, cache, _columns(model, cache, results), problems)
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            raise package.damaged(f"{cache.part} holds something that no pivot table can ({error})") from None
    return Emptied(package, problems)


def _columns(model: Model, cache: PivotCache, results: Sequence[Mapping[Position, Value]]) -> list[set[Value]]:
    """Return the values in each column of a source, with its heading, and with text in lower case."""
    columns: dict[tuple[int, int], set[Value]] = defaultdict(set)
    for sheet, area in cache.sources:
        calculated = results[sheet].items()
        for (row, column), value in (*model.sheets[sheet].values.items(), *calculated):
            if area.holds(row, column):
                columns[sheet, column].add(value.lower() if isinstance(value, str) else value)
    return list(columns.values())


def _empty_cache(
    package: Package, main: str, model: Model, cache: PivotCache, columns: list[set[Value]], problems: list[Problem]
) -> Package:
    root = load(package, cache.part)
    tables = {pivot: load(package, pivot.part) for pivot in model.pivots if pivot.cache == cache}
    if find(root, "cacheHierarchies"):
        raise InputError(
            f"{package.name} has a pivot table on the Data Model, which holds a copy of rows that have changed and"
            " cannot be emptied. In Excel, base the pivot table on the table itself, and remove the Data Model."
        )

    def column(heading: str) -> set[Value]:
        return {value for values in columns if heading.lower() in values for value in values}

    fields = find(root, "cacheField")
    needed = {number for table in tables.values() for number in _fields_with_settings(table)}
    kept = empty_fields(fields, needed, column, model.date1904)
    names = [markup.decoded(field.getAttribute("name")) for field in fields]
    for pivot, table in tables.items():
        lost = ["calculated items"] if find(root, "calculatedItem") else []
        lost += _empty_table(table, kept, names)
        problems += [_loss(model, pivot, setting) for setting in lost]
    remove(find(root, "calculatedItems"))

    unset(root, "recordCount", "enableRefresh", *(key for key in list(root.attributes.keys()) if key.endswith(":id")))
    root.setAttribute("saveData", "0")
    root.setAttribute("refreshOnLoad", "1")
    changes = {cache.part: dump(root)} | {pivot.part: dump(table) for pivot, table in tables.items()}
    ids = set(re.findall(r'\spivotCacheId="(\d+)"', package.text(cache.part)))
    changes |= emptied_slicers(package, main, ids, list(tables), dict(zip(names, kept, strict=True)))
    package = package.changed(changes | emptied_charts(package, model, list(tables)))
    for key, records in package.related(cache.part, "pivotCacheRecords").items():
        package = package.without(cache.part, key, records)
    return package


def _loss(model: Model, pivot: Pivot, setting: str) -> Problem:
    message = (
        f"The pivot table {pivot.name} has lost its {setting}, which went with the old rows."
        " Check it in Excel once it has refreshed."
    )
    return Problem(model.address((pivot.sheet, *pivot.area[:2])), "#REF!", message)


def _choices(table: Element) -> Iterator[tuple[int, Element, str]]:
    """Yield each setting that names one item: its field, its element, and the attribute with the item's position."""
    for page in find(table, "pageField"):
        if page.hasAttribute("item"):
            yield int(page.getAttribute("fld")), page, "item"
    for data in find(table, "dataField"):
        is_relative = data.getAttribute("showDataAs") in ("difference", "percent", "percentDiff")
        if is_relative and data.hasAttribute("baseItem") and data.getAttribute("baseItem") not in _NEIGHBOURS:
            yield int(data.getAttribute("baseField")), data, "baseItem"


def _fields(table: Element) -> list[Element]:
    return [field for listing in find(table, "pivotFields") for field in children(listing)]


def _is_hidden(item: Element) -> bool:
    return is_on(item.getAttribute("h"))


def _fields_with_settings(table: Element) -> set[int]:
    """Return the fields whose items carry an order, a caption, a filter or the base of a comparison."""
    fields = enumerate(_fields(table))
    shown = {n for n, field in fields if field.hasAttribute("axis") or any(map(_is_hidden, find(field, "item")))}
    return shown | {number for number, _, _ in _choices(table)}


def _empty_table(table: Element, kept: list[Renumbering], names: list[str]) -> list[str]:
    """Take a pivot table's items out, and return the settings that could not be kept."""
    lost, positions = [], []
    for field, renumbering, name in zip(_fields(table), kept, names, strict=False):
        items = find(field, "item")
        stay = {
            position: item
            for position, item in enumerate(items)
            if not item.hasAttribute("x") or int(item.getAttribute("x")) in renumbering
        }
        listed = [item for item in stay.values() if item.hasAttribute("x")]
        for item in listed:
            item.setAttribute("x", str(renumbering[int(item.getAttribute("x"))]))
        if any(map(_is_hidden, items)) and all(map(_is_hidden, listed)):  # Excel allows no filter that hides all
            lost.append(f"filter on {name}")
            for item in listed:
                unset(item, "h")
        for listing in find(field, "items"):
            keep_or_remove(listing, list(stay.values()))
        positions.append({old: new for new, old in enumerate(stay)})
    for number, element, attribute in list(_choices(table)):
        position = positions[number].get(int(element.getAttribute(attribute)))
        if position is None:
            unset(element, attribute, "showDataAs")
            lost.append(f"{'filter on' if attribute == 'item' else 'base item in'} {names[number]}")
        else:
            element.setAttribute(attribute, str(position))
    remove(find(table, "rowItems", "colItems"))
    remove([scope for scope in find(table, "autoSortScope") if not _follow_items(scope, positions)])
    for listing in find(table, "formats", "conditionalFormats", "chartFormats"):
        keep_or_remove(listing, [entry for entry in children(listing) if _follow_items(entry, positions)])
    return list(dict.fromkeys(lost))


def _follow_items(setting: Element, positions: list[Renumbering]) -> bool:
    """Point a format or a sort at its items' new positions, and return whether it still applies to any."""
    for reference in find(setting, "reference"):
        if reference.getAttribute("field") != _VALUES_FIELD and children(reference):
            new = positions[int(reference.getAttribute("field"))]
            keep_only(reference, items := [x for x in children(reference) if int(x.getAttribute("v") or 0) in new])
            for item in items:
                item.setAttribute("v", str(new[int(item.getAttribute("v") or 0)]))
            if not items:
                return False
    return True
