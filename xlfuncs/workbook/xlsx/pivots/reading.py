"""Where a workbook's pivot tables stand, and which cells they come from."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from xlfuncs.workbook.addresses import WHOLE_SHEET, Area, quoted
from xlfuncs.workbook.model import MAX_CELLS, Model, Pivot, PivotCache
from xlfuncs.workbook.parser.targets import find_area
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.markup import is_on
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.queries import Queries
from xlfuncs.workbook.xlsx.sources import named_cells, queried_cells

_DATA_MODEL_LINK = "_XLCN."  # starts the hidden name of each range that the Data Model has loaded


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
        yield from queried_cells(model, queries.read_through(source.get("connectionId")))
    if cache.find("{*}cacheHierarchies") is not None:
        for scope, name in model.names:
            if name.startswith(_DATA_MODEL_LINK):
                yield from named_cells(model, name, scope)
    for source in (*cache.iterfind("{*}cacheSource/{*}worksheetSource"), *cache.iterfind(".//{*}rangeSet")):
        if any(key.endswith("}id") for key in source.attrib):
            continue  # another workbook
        sheet = markup.decoded(source.get("sheet", ""))
        if name := source.get("name", ""):
            yield from named_cells(model, markup.decoded(name), model.sheet_numbers.get(sheet.upper()))
        elif found := find_area(model, f"{quoted(sheet)}!{source.get('ref')}"):
            yield found
