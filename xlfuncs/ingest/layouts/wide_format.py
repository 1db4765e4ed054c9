"""Tables with no one column of dates: they run across the top, or are split into a year and a month."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import heading_given, matches
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.layouts.blocks import SUBHEADING, all_differ, filled_down, labelled_rows, with_one_header
from xlfuncs.ingest.layouts.month_columns import period_columns, period_kinds
from xlfuncs.ingest.layouts.yearly_sheets import stacked
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.periods.labels import is_period
from xlfuncs.ingest.periods.placing import with_periods_placed
from xlfuncs.ingest.shape import NUMERIC, Shape, TargetColumn
from xlfuncs.ingest.source_table import BLOCK, Chunk, SourceTable


def with_dates(table: SourceTable, shape: Shape, options: Options, notes: Notes) -> SourceTable:
    """Return a table that has a column of dates, if this one has them in another form."""
    sheets = (table, *table.later_years)
    years = [replace(_with_date_column(each, shape, options, notes), sheet=each.sheet) for each in sheets]
    table = stacked(years, shape, options) if table.later_years else years[0]
    return with_periods_placed(table, shape, options, notes)


def _with_date_column(table: SourceTable, shape: Shape, options: Options, notes: Notes) -> SourceTable:
    return _unpivoted(with_one_header(table, notes), shape, options, notes) if table.across else table


def _unpivoted(table: SourceTable, shape: Shape, options: Options, notes: Notes) -> SourceTable:
    """Return the table with a row for each date and unit. Down its side are units, the wanted columns, or both."""
    periods = period_columns(table, notes)
    kinds = {} if SUBHEADING in table.headings else period_kinds(table, periods, options, notes)
    labels = list(range(min(at for at, cell in enumerate(table.across) if is_period(cell))))
    rows = labelled_rows(table, periods, notes)
    labels = [at for at in labels if any(text_of(row[at]) for _, row in rows)]
    rows = filled_down(rows, labels)
    blocks = [len(table.headings)] if len({folded(row[-1]) for _, row in rows}) > 1 else []
    values = [column for column in shape.columns if column.kind in NUMERIC and column.required]
    side = next((at for at in labels + blocks if _names(values[:1], [row[at] for _, row in rows], options)), None)
    if side is None and len(values) != 1:
        raise InputError(
            f"{table.name} has dates across the top, so it needs rows, blocks of rows or a second row of headings "
            f"named {listed([c.heading for c in values])}. Rename them, or use --column NAME=HEADING."
        )
    if side is not None and (side in blocks or all_differ(rows, labels)):
        blocks = []  # They tell no units apart.
    labels = [at for at in labels if at != side]
    headings = [_spelled(shape.date, options), *_label_headings(table, labels, shape, options), *[BLOCK] * len(blocks)]
    notes.add("The dates ran across the top.")
    if side is None and labels:
        names = dict.fromkeys(filled([row[labels[-1]] for _, row in rows]))
        notes.add(f"Down the side were {listed(list(names))}.", redacted="")

    labels += blocks

    # Each unit has one row of the file for each measure.
    units: dict[object, dict[str, tuple[int, Row]]] = {}
    for index, (number, row) in enumerate(rows):
        measure = _spelled(values[0], options) if side is None else text_of(row[side])
        unit = units.setdefault(index if side is None else tuple(folded(row[at]) for at in labels), {})
        if folded(measure) in unit:
            raise InputError(f'{table.place(number)}: "{measure}" has a row already. Keep one, or name their units.')
        unit[folded(measure)] = number, [*row, measure]
    measures = {key: row[-1] for unit in units.values() for key, (_, row) in unit.items()}

    def lines() -> Iterator[tuple[int, Row]]:
        for unit in units.values():
            number, first = next(iter(unit.values()))
            for at in periods:
                figures = [unit[key][1][at] if key in unit else "" for key in measures]
                kind = [kinds[at]] if kinds else []
                yield number, [table.across[at], *(first[label] for label in labels), *figures, *kind]

    def chunks() -> Iterator[Chunk]:
        remaining = lines()
        while chunk := list(islice(remaining, 20_000)):
            yield [number for number, _ in chunk], [row for _, row in chunk]

    named = [*headings, *measures.values(), *[SUBHEADING] * bool(kinds)]
    supplied = [
        name for name in (named if side is None else headings) if folded(name) not in map(folded, table.headings)
    ]
    return SourceTable(table.name, named, chunks, table.separator, (), table.header_row, table.above, supplied)


def _names(columns: list[TargetColumn], cells: list[object], options: Options) -> bool:
    return bool(columns) and all(matches(column, cells, options) for column in columns)


def _spelled(column: TargetColumn, options: Options) -> str:
    """Return the heading under which a column will be looked for."""
    return heading_given(column.heading, options) or column.heading


def _label_headings(table: SourceTable, labels: list[int], shape: Shape, options: Options) -> list[str]:
    """Return the headings of the columns of labels.

    A single one is renamed if it is blank or names the dates or the figures, as a corner cell often does.
    """
    headings = [table.headings[at] for at in labels]
    texts = [column for column in shape.columns if column.kind == "text"]
    corner = len(labels) == 1 and (not headings[0] or any(matches(c, headings, options) for c in shape.columns))
    return [_spelled(texts[0], options) if texts else "Label"] if corner else headings
