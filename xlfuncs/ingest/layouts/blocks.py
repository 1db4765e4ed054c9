"""Budgets as people lay them out, with dates across the top, made into rows that each carry all their labels."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain

from xlfuncs.errors import InputError
from xlfuncs.ingest.checks.measures.words import is_version
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.parsing.values import has_number, is_number
from xlfuncs.ingest.periods.labels import is_period
from xlfuncs.ingest.rows.subtotals import HEADINGS, NOTE
from xlfuncs.ingest.source_table import MAX_CELLS, Chunk, SourceTable

SUBHEADING = "Subheading"
"""The heading of the column that is made of a second row of headings."""


def with_one_header(table: SourceTable, notes: Notes) -> SourceTable:
    """Where each date has several columns, such as Actual and Budget, return a table with a row for each of them."""
    numbers, rows = next(table.chunks(), ((), []))
    first = next(at for at, cell in enumerate(table.across) if is_period(cell))
    width, dates = len(table.across), filled_forward(table.across)
    under = bool(rows) and not has_number(rows[0][first:]) and len(filled(rows[0][first:])) > 2
    names = rows[0] if under else filled_forward([*(table.above[-1] if table.above else ()), *[""] * width])
    named = [at for at in range(first, width) if text_of(names[at]) and (under or text_of(table.across[at]))]
    dated = [at for at in named if is_period(dates[at])]
    if sum(count > 1 for count in Counter(dates[at] for at in dated).values()) < 2:
        return table
    places = {(dates[at], folded(names[at])): at for at in dated}
    if len(places) < len(dated) or (under and any(folded(names[at]) in map(folded, names[:first]) for at in dated)):
        raise InputError(
            f"{table.place(table.header_row)}: the two rows of headings do not give each column a date and a name of "
            "its own. Write both over every column."
        )
    uses = Counter(name for _, name in places)
    kinds = {folded(names[at]): text_of(names[at]) for at in dated if uses[folded(names[at])] > 1}
    if rest := [at for at in named if at not in dated or folded(names[at]) not in kinds]:
        spelled = [text_of(names[at]) if at in dated else f"{dates[at]} {names[at]}" for at in rest]
        note_other_columns(spelled, notes)
    days = list(dict.fromkeys(dates[at] for at in dated))

    def split(row: Row) -> list[Row]:
        if row[first:width] == table.across[first:]:
            return [[*row[:first], "", *days]]
        if not has_number(row[first:]):
            if any(map(is_period, row[first:])) or (under and _reordered(row, names, dated)):
                raise InputError(f"{table.name} has a second table, with other headings. Keep one table in the file.")
            return [[*row[:first], *[""] * (1 + len(days))]]
        return [
            [*row[:first], kind, *(row[places[day, key]] if (day, key) in places else "" for day in days)]
            for key, kind in kinds.items()
        ]

    def chunks() -> Iterator[Chunk]:
        for chunk in table.chunks():
            pairs = (pair for pair in zip(*chunk, strict=True) if not under or pair[0] != numbers[0])
            lines = [(number, line) for number, row in pairs for line in split(row)]
            yield [number for number, _ in lines], [line for _, line in lines]

    corner = [text_of(names[at] if under else "") or table.headings[at] for at in range(first)]
    headings = [*corner, SUBHEADING, *map(text_of, days)]
    return replace(table, headings=headings, chunks=chunks, across=[*corner, SUBHEADING, *days])


def _reordered(row: Row, names: Row, places: list[int]) -> bool:
    """Tell whether a row has the same names as the second row of headings, but in other places."""
    ours, theirs = ([folded(cells[at]) for at in places] for cells in (row, names))
    return ours != theirs and set(ours) == set(theirs)


def filled_forward(cells: Row) -> list[object]:
    """Return some cells with each blank filled from the cell before it, as if they were merged."""
    return list(accumulate(cells, lambda before, cell: cell if text_of(cell) else before))


def note_other_columns(headings: list[str], notes: Notes) -> None:
    why = "which are not among its periods"
    notes.add(f"Left out the columns {listed(headings)}, {why}.", redacted=f"Left out some columns, {why}.")


def labelled_rows(table: SourceTable, periods: list[int], notes: Notes) -> list[tuple[int, Row]]:
    """Return the rows that have figures. Each gains a last cell, with the title of its block."""
    kept: list[tuple[int, Row]] = []
    header, block = [table.across[at] for at in periods], ""
    titles, corner = [filled(row)[0] for row in table.above if len(filled(row)) == 1], table.headings[0]
    for number, row in chain.from_iterable(zip(*chunk, strict=True) for chunk in table.chunks()):
        cells = [row[at] for at in periods]
        if cells == header:
            notes.leave_out(HEADINGS, [number])
            corner = text_of(row[0])
        elif has_number(cells):
            block = next(filter(is_version, [corner, *titles[::-1]]), titles[-1] if titles else block)
            titles, corner = [], ""
            kept.append((number, [*row[: len(table.headings)], block]))
        elif sum(is_period(cell) and not is_number(cell) for cell in cells) > 1:
            raise InputError(f"{table.place(number)}: a second table starts here, with other dates. Keep one table.")
        elif words := filled(row):
            notes.leave_out(NOTE, [number])
            titles += words if len(words) == 1 else []
        if len(kept) * len(periods) > MAX_CELLS:
            raise InputError(f"{table.name} has over {MAX_CELLS:,} cells, with dates across. Put the dates in rows.")
    return kept


def filled_down(rows: list[tuple[int, Row]], labels: list[int]) -> list[tuple[int, Row]]:
    """Give each row the outer label that is written once for its group, or in a merged cell."""
    for place, at in enumerate(labels[:-1]):
        cells = [row[at] for _, row in rows]
        inner = [tuple(folded(row[other]) for other in labels[place + 1 :]) for _, row in rows]
        # A few blanks beside distinct names are codes that are lacking, and belong to no group.
        grouped = len(set(inner)) < len(inner) or 2 * len(filled(cells)) <= len(cells)
        complete: list[tuple[int, Row]] = [
            (number, [*row[:at], cell, *row[at + 1 :]])
            for (number, row), cell in zip(rows, filled_forward(cells), strict=True)
        ]
        if grouped and text_of(cells[0]) and all_differ(complete, [*labels, -1]):
            rows = complete
    return rows


def all_differ(rows: list[tuple[int, Row]], places: list[int]) -> bool:
    return len({tuple(folded(row[at]) for at in places) for _, row in rows}) == len(rows)
