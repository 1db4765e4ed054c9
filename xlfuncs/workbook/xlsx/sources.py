"""The cells that a query or a pivot cache reads, and the tables that queries load from them."""

from collections.abc import Iterator, Set

from xlfuncs.workbook.addresses import WHOLE_SHEET, Area
from xlfuncs.workbook.model import LoadedTable, Model
from xlfuncs.workbook.parser.ast import Call, Constant, Name, Node, Reference, children
from xlfuncs.workbook.parser.parser import Unreadable, parse
from xlfuncs.workbook.parser.targets import find_area
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.queries import ANY, Queries


def read_loaded_tables(package: Package, queries: Queries, model: Model) -> list[LoadedTable]:
    return [
        LoadedTable(table.name, table.sheet, table.area, sources)
        for table in (model.tables.values() if queries.stores else ())
        for part in package.related(table.part, "queryTable").values()
        if part in package.parts
        if (sources := queried_cells(model, queries.read_through(package.tree(part).get("connectionId"))))
    ]


def queried_cells(model: Model, names: Set[str]) -> tuple[tuple[int, Area], ...]:
    """Return the cells of the tables and names that a query reads. It cannot see Excel's own names."""
    if ANY in names:
        names = {*model.tables, *(name for _, name in model.names if not name.startswith("_XL"))}
    known = {*model.tables, *(name for _, name in model.names)}
    parts = (name.rpartition("!") for name in sorted(names))  # A sheet's own name is read as Sheet!Name.
    scoped = ((name, model.sheet_numbers.get(sheet.strip("'"))) for sheet, _, name in parts if name in known)
    return tuple(cells for name, sheet in scoped for cells in named_cells(model, name, sheet))


def named_cells(model: Model, name: str, sheet: int | None) -> list[tuple[int, Area]]:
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
