"""Where a workbook's pivot tables and the tables that queries load stand, and which cells they come from."""

from collections.abc import Iterator, Set
from xml.etree.ElementTree import Element

from xlfuncs.workbook.addresses import WHOLE_SHEET, Area, quoted
from xlfuncs.workbook.model import MAX_CELLS, LoadedTable, Model, Pivot, PivotCache
from xlfuncs.workbook.parser.ast import Call, Constant, Name, Node, Reference, children
from xlfuncs.workbook.parser.parser import Unreadable, parse
from xlfuncs.workbook.parser.targets import find_area
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.markup import is_on
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.queries import ANY, Queries

_DATA_MODEL_LINK = "_XLCN."  # starts the hidden name of each range that the Data Model has loaded


def read_loaded_tables(package: Package, queries: Queries, model: Model) -> list[LoadedTable]:
    return [
        LoadedTable(table.name, table.sheet, table.area, sources)
        for table in (model.tables.values() if queries.stores else ())
        for part in package.related(table.part, "queryTable").values()
        if part in package.parts
        if (sources := _queried(model, queries.read_through(package.tree(part).get("connectionId"))))
    ]


def _queried(model: Model, names: Set[str]) -> tuple[tuple[int, Area], ...]:
    """Return the cells of the tables and names that a query reads. It cannot see Excel's own names."""
    if ANY in names:
        names = {*model.tables, *(name for _, name in model.names if not name.startswith("_XL"))}
    known = {*model.tables, *(name for _, name in model.names)}
    parts = (name.rpartition("!") for name in sorted(names))  # A sheet's own name is read as Sheet!Name.
    scoped = ((name, model.sheet_numbers.get(sheet.strip("'"))) for sheet, _, name in parts if name in known)
    return tuple(cells for name, sheet in scoped for cells in _named(model, name, sheet))


def read_pivots(package: Package, main: str, queries: Queries, model: Model) -> tuple[list[PivotCache], list[Pivot]]:
    def present(holder: str, kind: str) -> list[str]:
        return [part for part in package.related(holder, kind).values() if part in package.parts]

    tables = [
        (number, part, cache)
        for number, sheet in enumerate(model.sheets)
        for part in (present(sheet.part, "pivotTable") if sheet.part else ())
        for cache in present(part, "pivotCacheDefinition")
    ]
    parts = dict.fromkeys([*present(main, "pivotCacheDefinition"), *(cache for _, _, cache in tables)])
    roots = {part: package.tree(part) for part in parts}
    caches = {part: PivotCache(part, tuple(_sources(root, queries, model))) for part, root in roots.items()}
    pivots = []
    for number, part, cache in tables:
        root = package.tree(part)
        name, (area, filter_area) = markup.decoded(root.get("name", "")), _areas(root)
        is_blank = not any(position in model.sheets[number].values for position in area.positions())
        awaits_refresh = is_blank and is_on(roots[cache].get("refreshOnLoad"))
        pivots.append(Pivot(name, part, number, area, filter_area, caches[cache], awaits_refresh))
    return list(caches.values()), pivots


def _areas(table: Element) -> tuple[Area, Area | None]:
    """Return a pivot table's area, and that of its report filters, which end one blank row above it."""
    location = table.findall("{*}location")[0]
    area = Area.parse(location.attrib["ref"])
    if area.size > MAX_CELLS or not area.fits_a_sheet:
        raise ValueError(f"a pivot table in {area}")
    filters = len(table.findall("{*}pageFields/{*}pageField"))
    if not filters:
        return area, None
    down, across = (min(int(location.get(key, 0)), filters) for key in ("rowPageCount", "colPageCount"))
    down, width = down or filters, 3 * (across or 1) - 1  # each is a label, a choice and a gap
    return area, WHOLE_SHEET.overlap(Area.sized(area.top - 1 - down, area.left, down, width))


def _sources(cache: Element, queries: Queries, model: Model) -> Iterator[tuple[int, Area]]:
    for source in cache.iterfind("{*}cacheSource[@type='external']"):
        yield from _queried(model, queries.read_through(source.get("connectionId")))
    if cache.find("{*}cacheHierarchies") is not None:
        for scope, name in model.names:
            if name.startswith(_DATA_MODEL_LINK):
                yield from _named(model, name, scope)
    for source in (*cache.iterfind("{*}cacheSource/{*}worksheetSource"), *cache.iterfind(".//{*}rangeSet")):
        if any(key.endswith("}id") for key in source.attrib):
            continue  # another workbook
        sheet = markup.decoded(source.get("sheet", ""))
        if name := source.get("name", ""):
            yield from _named(model, markup.decoded(name), model.sheet_numbers.get(sheet.upper()))
        elif found := find_area(model, f"{quoted(sheet)}!{source.get('ref')}"):
            yield found


def _named(model: Model, name: str, sheet: int | None) -> list[tuple[int, Area]]:
    """Return the cells of a table or a name. A name that is calculated may mean any cell of the sheets it mentions."""
    if table := model.tables.get(name.upper()):
        return [(table.sheet, table.area._replace(bottom=table.body.bottom))]
    if sheet is None and model.definition(name, None) is None:
        sheet = next((scope for scope, other in model.names if other == name.upper()), None)
    if found := find_area(model, name, sheet):
        return [found]
    try:
        sheets = set(_sheets_in(model, parse(name)[0], sheet, set()))
    except (Unreadable, RecursionError):
        sheets = set(range(len(model.sheets)))
    return [(number, WHOLE_SHEET) for number in sorted(sheets)]


def _sheets_in(model: Model, node: Node, sheet: int | None, seen: set[str]) -> Iterator[int]:
    every = range(len(model.sheets))
    if isinstance(node, Constant):
        yield from every if "#REF!" in node.text else ()
    elif isinstance(node, Reference):
        number = model.sheet_numbers.get((node.sheet or "").upper())
        yield from every if number is None else [number]
    elif isinstance(node, Name):
        scope = model.sheet_numbers.get((node.sheet or "").upper(), sheet)
        if table := model.tables.get(node.name.upper()):
            yield table.sheet
        elif (text := model.definition(node.name, scope)) and text not in seen:
            seen.add(text)
            yield from _sheets_in(model, parse(text)[0], scope, seen)
    elif isinstance(node, Call) and node.name.upper() == "INDIRECT":
        yield from every
    else:
        for part in children(node):
            yield from _sheets_in(model, part, sheet, seen)
