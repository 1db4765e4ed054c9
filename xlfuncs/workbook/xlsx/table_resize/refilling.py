"""Filling a table: first its shape changes in the file, and then its values are typed in."""

from collections.abc import Container, Sequence
from itertools import zip_longest
from typing import NamedTuple

from xlfuncs.cells.values import Rows, Value
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.workbook.addresses import Position
from xlfuncs.workbook.model import MAX_CELLS, Model, Sheet, Table
from xlfuncs.workbook.xlsx import reader
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.table_resize.annotations import without_annotations
from xlfuncs.workbook.xlsx.table_resize.change import plan
from xlfuncs.workbook.xlsx.table_resize.contents import patterns
from xlfuncs.workbook.xlsx.table_resize.layout import kept_cells, laid_out, table_formulas
from xlfuncs.workbook.xlsx.table_resize.queries import refuse_query_copies, without_query
from xlfuncs.workbook.xlsx.table_resize.reference_updates import followed_parts
from xlfuncs.workbook.xlsx.table_resize.stored_results import forget_stale_results
from xlfuncs.workbook.xlsx.writer import without_chain

_ALWAYS_CHANGED = FormulaError(code="#FILLED!")
"""The old value recorded for a filled cell. It equals no other, so the cell's readers keep no stored result."""


class TypedCells(NamedTuple):
    """The cells of a table that take typed values."""

    rows: range
    columns: list[int]
    headings: list[str] | None
    """Those that were asked for, if any were."""

    def fits(self, rows: Rows, headings: Sequence[str] | None) -> bool:
        return (
            self.headings == (None if headings is None else list(headings))
            and len(self.rows) == max(len(rows), 1)
            and all(len(row) == len(self.columns) for row in rows)
        )

    def type_in(self, sheet: Sheet, rows: Rows) -> None:
        blank: Rows = [[None] * len(self.columns)]
        for row, cells in zip(self.rows, rows or blank, strict=True):
            for column, value in zip_longest(self.columns, cells):
                if value is None:
                    sheet.values.pop((row, column), None)
                else:
                    sheet.values[row, column] = value


def _unused_last_columns(sheet: Sheet, table: Table, calculated: Container[int]) -> int:
    """Count the empty columns after the last that has values. Rows may all leave them out, as optional."""
    typed = [column for column in reversed(table.area.columns) if column not in calculated]
    used = (any(sheet.values.get((row, column)) is not None for row in table.body.rows) for column in typed)
    return next((count for count, has_values in enumerate(used) if has_values), 0)


def with_table_resized(
    package: Package, model: Model, table: Table, rows: Rows, headings: Sequence[str] | None
) -> tuple[Package, Model, TypedCells]:
    """Return the workbook with a table emptied and sized for some rows. The given one stays as it is."""
    asked = None if headings is None else list(headings)
    sheet, calculated = model.sheets[table.sheet], patterns(package, model, table)
    assert sheet.part
    if headings is None:
        headings = [name for at, name in zip(table.area.columns, table.columns, strict=True) if at not in calculated]
    unused = _unused_last_columns(sheet, table, calculated) if asked is None else 0
    for number, row in enumerate(rows, 1):
        if len(row) != len(headings) and not len(headings) - unused <= len(row) == len(rows[0]) < len(headings):
            raise InputError(
                f"Row {number:,} has {len(row)} cells, but the table {table.name} takes {len(headings)}:"
                f" {', '.join(headings)}."
            )
    if len(rows) * (len(headings) + len(calculated)) > MAX_CELLS:
        raise InputError(f"The table {table.name} would be over the limit of {MAX_CELLS:,} cells. Give it fewer rows.")
    change = plan(model, table, calculated, max(len(rows), 1), headings)
    new, formulas = change.new, table_formulas(sheet, change, calculated)

    refuse_query_copies(package, model, table)
    package = without_annotations(without_query(package, table), model, change)
    parts = followed_parts(package, model, change)
    parts[sheet.part] = laid_out(parts.get(sheet.part) or package.text(sheet.part), change, formulas)
    package = without_chain(package.changed(parts))
    filled = reader.read(package)
    forget_stale_results(model, filled, change)

    for before, after in zip(model.sheets, filled.sheets, strict=True):
        for at, original in before.edited.items():
            if not (before is sheet and (table.area.holds(*at) or new.area.holds(*at))):
                after.edited[at] = original
                after.type_in(at, before.values.get(at))
    typed = sorted(set(new.area.columns) - {change.moves[column] for column in calculated})
    values: dict[Position, Value] = {(row, column): None for row in new.body.rows for column in typed}
    values |= {to: sheet.values[at] for at, to in kept_cells(change, calculated).items() if at in sheet.values}
    if new.header_rows:
        values |= {(new.area.top, column): name for column, name in zip(new.area.columns, new.columns, strict=True)}
    target = filled.sheets[table.sheet]
    target.edited |= dict.fromkeys(values, _ALWAYS_CHANGED)
    target.values |= {at: value for at, value in values.items() if value is not None}
    return package, filled, TypedCells(new.body.rows, typed, asked)
