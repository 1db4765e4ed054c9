"""A workbook with a sheet for each year, read as one table."""

from collections.abc import Iterator
from dataclasses import replace

from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import matches
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded, text_of
from xlfuncs.ingest.parsing.values import TIME_OF_DAY
from xlfuncs.ingest.periods.labels import is_period
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import Chunk, SourceTable


def stacked(tables: list[SourceTable], shape: Shape, options: Options) -> SourceTable:
    """Return the rows of some sheets, one after another. A date on two sheets is refused, as it would count twice."""
    first = tables[0]
    names = list(map(folded, first.headings))
    orders = []
    for table in tables:
        theirs = list(map(folded, table.headings))
        if sorted(filter(None, theirs)) != sorted(filter(None, names)):
            raise InputError(
                f'The sheets "{first.sheet}" and "{table.sheet}" of {first.name} have different columns. '
                "Give them the same ones, or choose one with --sheet."
            )
        orders.append(None if theirs == names else [theirs.index(name) if name else None for name in names])
    dated = [at for column in shape.columns if column.kind == "date" for at in matches(column, names, options)][:1]

    def chunks() -> Iterator[Chunk]:
        owners: dict[str, str] = {}
        for table, order in zip(tables, orders, strict=True):
            for numbers, rows in table.chunks():
                if order:
                    rows = [["" if at is None else row[at] for at in order] for row in rows]
                for day in {TIME_OF_DAY.sub("", text_of(row[at])) for at in dated for row in rows}:
                    if owners.setdefault(day, table.sheet) != table.sheet and is_period(day):
                        raise InputError(
                            f'{first.name} has {day} on both the sheets "{owners[day]}" and "{table.sheet}". '
                            "Keep it on one, or choose one with --sheet."
                        )
                yield numbers, rows

    return replace(first, chunks=chunks)
