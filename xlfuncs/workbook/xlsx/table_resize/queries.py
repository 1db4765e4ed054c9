"""Queries and the data model, which hold a table's rows or can fetch them again."""

import re

from xlfuncs.errors import InputError
from xlfuncs.workbook.model import Model, Table
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.queries import ANY, Queries
from xlfuncs.workbook.xlsx.reader import main_part

_QUERY_ATTRIBUTES = re.compile(r'\s(?:tableType|connectionId|queryTableFieldId|uniqueName)="[^"]*"')
_CONNECTION_USE = re.compile(rb"""connectionId=["'][1-9]""", re.IGNORECASE)


def refuse_query_copies(package: Package, model: Model, table: Table) -> None:
    """Refuse a workbook that may hold the table's rows where only Excel can replace them."""
    if package.related(main_part(package), "powerPivotData") or any(
        p.endswith("model/item.data") for p in package.parts
    ):
        raise InputError(
            f"{package.name} has a data model, which may keep the old rows of the table {table.name}."
            " Delete its tables under Data > Manage Data Model, and base the pivot tables on the table itself."
        )
    loaded = [each.name for each in model.tables.values() if each != table and package.related(each.part, "queryTable")]
    if loaded and Queries(package, main_part(package)).read_by_any() & {ANY, table.name.upper()}:
        raise InputError(
            f"A query in {package.name} reads the table {table.name}, so its old rows may stay in what queries have"
            f" loaded: {', '.join(loaded)}. Delete the query and the table that it loads, or use formulas instead."
        )


def without_query(package: Package, table: Table) -> Package:
    """Make a table that a query loaded a plain one, since a refresh would bring the old rows back.

    The queries themselves go too, unless something else is loaded by one: their steps can hold rows.
    """
    queries = package.related(table.part, "queryTable")
    if not queries:
        return package
    package = package.changed({table.part: _QUERY_ATTRIBUTES.sub("", package.text(table.part))})
    package = package.unlinked(table.part, queries).without_orphans()
    if any(_CONNECTION_USE.search(data) for part, data in package.parts.items() if part.endswith(".xml")):
        return package
    main = main_part(package)
    return package.unlinked(main, {*package.related(main, "connections"), *Queries(package, main).stores})
