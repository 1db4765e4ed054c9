"""A workbook to set, calculate, read and save."""

import math
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from datetime import date
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from xlfuncs.cells.dates import serial
from xlfuncs.cells.values import MAX_TEXT, Rows, Value
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.runtime.files import read_whole
from xlfuncs.workbook.addresses import Area, Place, quoted
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of
from xlfuncs.workbook.evaluator.results import Results, calculate_all
from xlfuncs.workbook.model import MAX_CELLS, Problem, Table
from xlfuncs.workbook.parser.binder import Bindings
from xlfuncs.workbook.parser.targets import find_area
from xlfuncs.workbook.vectorized.data_tables import run_as_batch
from xlfuncs.workbook.xlsx import reader
from xlfuncs.workbook.xlsx.cell_changes import CellChanges, SheetArea
from xlfuncs.workbook.xlsx.chart_cache import refreshed_charts
from xlfuncs.workbook.xlsx.linked_text import refreshed_texts
from xlfuncs.workbook.xlsx.links import without_add_in_link, without_folder
from xlfuncs.workbook.xlsx.number_formats import NumberFormat, formats_in_row
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.writer import with_pivots_emptied, with_results

if TYPE_CHECKING:
    from xlfuncs.workbook.xlsx.table_resize.contents import Contents
    from xlfuncs.workbook.xlsx.table_resize.refilling import TypedCells

Freeze = Literal["none", "ours", "all"]


class Book:
    """An .xlsx or .xlsm file. A target is a defined name, or an address such as Inputs!B2."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.package = Package(data, name)
        self.model = reader.read(self.package)
        self._calculation: Calculation | None = None
        self._results: Results | None = None
        self._replaced: tuple[SheetArea, ...] = ()
        self._typed_cells: dict[tuple[str, Area], TypedCells] = {}  # of the tables filled since the last `set`
        self._bindings: Bindings | None = None  # shared with copies, until a table changes its size
        self._spare: list[Calculation] = []  # those that copies have finished with; shared as the bindings are

    @classmethod
    def open(cls, path: str | Path) -> "Book":
        return cls(read_whole(Path(path)), Path(path).name)

    @property
    def names(self) -> list[str]:
        """The defined names, less Excel's own. One that belongs to a sheet reads Sheet!Name."""
        sheets = self.model.sheets
        return [
            name if sheet is None else f"{sheets[sheet].name}!{name}"
            for (sheet, _), (name, _) in self.model.names.items()
            if not name.startswith("_xl") and (sheet or 0) < len(sheets)
        ]

    def __copy__(self) -> "Book":
        """Return a book that later changes to this one leave alone. It is calculated afresh."""
        book = object.__new__(type(self))
        if self._bindings is None:
            self._bindings, self._spare = {}, []
        sheets = [
            replace(sheet, values=sheet.values.copy(), formulas=sheet.formulas.copy(), edited=sheet.edited.copy())
            for sheet in self.model.sheets
        ]
        vars(book).update(vars(self), model=replace(self.model, sheets=sheets), _calculation=None, _results=None)
        return book

    def release(self) -> None:
        """Let the next copy of the same book that is calculated reuse this one's compiled formulas."""
        if self._calculation and self._bindings is not None:
            self._spare.append(self._calculation)
        self._calculation = None

    def set(self, target: str, value: Value | date) -> None:
        """Type a value into one cell, in place of whatever it holds. Text stays text, even if it starts with =."""
        number, area = self.locate(target)
        sheet, position = self.model.sheets[number], area[:2]
        if area.size > 1 and area not in sheet.merged:
            raise InputError(f"{target} is {area.size:,} cells ({area}). Set one cell at a time.")
        self._refuse_fixed(target, (number, *position))
        sheet.type_in(position, self._typed(target, value))
        if self._calculation and not self._calculation.follow_input(key_of(number, *position)):
            self._calculation = None
        self._results, self._typed_cells = None, {}

    def table(self, name: str) -> "Contents":
        """Return a table's headings and rows, and which of its columns are calculated or formatted as dates."""
        from xlfuncs.workbook.xlsx.table_resize.contents import contents

        return contents(self.package, self.model, self._table(name))

    def fill(self, name: str, rows: Iterable[Iterable[Value | date]], headings: Sequence[str] | None = None) -> None:
        """Put rows in place of a table's own, with a cell for each column that is not calculated.

        The rows may all leave out the last columns, if those are empty now.
        `headings` replaces those columns. The table grows or shrinks, and what spans its columns follows it.
        The saved file keeps no copy of the old rows. Filling it again with as many rows is far quicker.
        """
        from xlfuncs.workbook.xlsx.table_resize.refilling import with_table_resized

        table = self._table(name)
        cells = [
            [cell if cell is None else self._typed(target, cell) for cell in row]
            for number, row in enumerate(rows, 1)
            for target in [f"row {number} of {name}"]
        ]
        typed_cells = self._typed_cells.get((table.name, table.area))
        if typed_cells is None or not typed_cells.fits(cells, headings):
            self.package, self.model, typed_cells = with_table_resized(self.package, self.model, table, cells, headings)
            self._replaced += ((table.sheet, table.area),)
            others = {key: each for key, each in self._typed_cells.items() if key[0] != table.name}
            self._typed_cells, self._bindings = others | {(table.name, self._table(name).area): typed_cells}, None
        typed_cells.type_in(self.model.sheets[table.sheet], cells)
        self._calculation = self._results = None

    def calculate(self) -> list[Problem]:
        """Calculate every formula, and return the root causes of the errors."""
        return list(self.results().problems)

    def get(self, target: str) -> Value | Rows:
        """Return a cell's value, or a range's rows."""
        number, area = self.locate(target)
        if area.size > MAX_CELLS:
            raise InputError(f"{target} is over the limit of {MAX_CELLS:,} cells. Ask for a smaller range.")
        rows = [[self._value_at((number, row, column)) for column in area.columns] for row in area.rows]
        return rows[0][0] if area.size == 1 else rows

    def number_format(self, target: str) -> NumberFormat:
        """Return a cell's format: its code, or the number of one of Excel's own."""
        number, area = self.locate(target)
        return formats_in_row(self.package, self.model.sheets[number], area.top).get(area.left, 0)

    def to_bytes(self, freeze: Freeze = "none") -> bytes:
        """Return the file with its results stored, and with values in place of our formulas or of all, if asked."""
        done = self.results()
        frozen: Container[Place] = (
            self._formula_places() if freeze == "all" else done.udf_cells if freeze == "ours" else ()
        )
        package = with_results(self.package, self.model, done, frozen)
        if freeze != "none":
            package = without_add_in_link(package)
        cells = CellChanges(self.model, self._value_at, self._replaced)
        package = package.changed(refreshed_charts(package, self.model, self._value_at, self._replaced))
        package = without_folder(package.changed(refreshed_texts(package, cells)))
        if self._replaced or done.stale.caches:
            from xlfuncs.workbook.xlsx.table_resize.traces import without_traces, without_unused_strings

            package = without_traces(package, cells) if self._replaced else without_unused_strings(package)
        return package.to_bytes({})

    def results(self) -> Results:
        """Return the whole calculation, which is done when it is first needed after a change."""
        if self._results is None:
            # The calculation is stored again only once it has finished, since an interrupt leaves it half done.
            calculation, self._calculation = self._calculation or self._new_calculation(), None
            done = calculate_all(calculation, run_as_batch=run_as_batch)
            if tables := ", ".join(table.name for table in done.stale.tables):
                raise InputError(
                    f"Power Query loads the table {tables} of {self.name} from cells that have changed, and only Excel"
                    " can load it again. Make the change in Excel and use Refresh All, or use formulas for the query."
                )
            if done.stale.caches:
                done.problems += with_pivots_emptied(self.package, self.model, done).problems
            self._calculation, self._results = calculation, done
        return self._results

    def _formula_places(self) -> Container[Place]:
        return {(number, *at) for number, sheet in enumerate(self.model.sheets) for at in sheet.formulas}

    def _new_calculation(self) -> Calculation:
        try:
            spare = None if self._bindings is None else self._spare.pop()
        except IndexError:
            spare = None
        return spare if spare and spare.move_to(self.model) else Calculation(self.model, self._bindings)

    def _value_at(self, place: Place) -> Value:
        """Return a cell's value. A typed one needs no calculation, unless it is a pivot table's or a query's."""
        pivots, loaded = self.model.pivots, self.model.loaded_tables
        if loaded and any(each.sheet == place[0] and each.area.holds(*place[1:]) for each in loaded):
            self.results()  # which refuses one that is out of date
        if pivots and any(pivot.holds(place) for pivot in pivots) and place in self.results().stale.cells:
            return FormulaError(code="#NAME?")
        typed = self.model.sheets[place[0]].values.get(place[1:])
        return self.results().sheets[place[0]].get(place[1:]) if typed is None else typed

    def _table(self, name: str) -> Table:
        if name.upper() not in self.model.tables:
            raise InputError(
                f"{self.name} has no table named {name}. In Excel, select the data, choose Insert > Table,"
                f" and name it {name}."
            )
        return self.model.tables[name.upper()]

    def locate(self, target: str) -> tuple[int, Area]:
        """Return the sheet and the area that a target names."""
        model, (sheet, _, cell) = self.model, target.strip().rpartition("!")
        text = f"{quoted(sheet)}!{cell}" if sheet.upper() in model.sheet_numbers else target
        # With no sheet given, a name or an address counts where it can mean only one thing.
        name = cell.upper()
        scopes = [scope for scope, other in model.names if other == name] or range(len(model.sheets))
        found = find_area(model, text, scopes[0] if len(scopes) == 1 else None)
        if found and model.sheets[found[0]].part:
            return found
        if model.definition(cell, None):
            raise InputError(f"{target} is defined as ={model.definition(cell, None)}, not as a cell. Name a cell.")
        from difflib import get_close_matches

        near = get_close_matches(target, [*self.names, *(f"{each.name}!{cell}" for each in model.sheets)], 1, 0.7)
        hint = f"Did you mean {near[0]}?" if near else "Give a defined name, or an address such as Inputs!B2."
        raise InputError(f"{self.name} has no cell named {target}. {hint}")

    def _refuse_fixed(self, target: str, place: Place) -> None:
        for formula in self.model.sheets[place[0]].formulas.values():
            area = formula.area
            if area and formula.kind != "dynamic" and area.size > 1 and area.holds(*place[1:]):
                raise InputError(f"{target} is part of the array {area}, which is one formula. Set its inputs instead.")
        for table in self.model.tables.values():
            if (
                table.sheet == place[0]
                and table.header_rows
                and table.area._replace(bottom=table.area.top).holds(*place[1:])
            ):
                raise InputError(f"{target} is a heading of the table {table.name}. Rename it in Excel.")

    def _typed(self, target: str, value: object) -> Value:
        if type(value) is float and math.isfinite(value):
            return value
        if isinstance(value, date):
            return serial(value, self.model.date1904)
        if isinstance(value, str) and len(value) > MAX_TEXT:
            raise InputError(f"The text for {target} has {len(value):,} characters. A cell holds {MAX_TEXT:,}.")
        if value is None or isinstance(value, (str, bool, FormulaError)):
            return value
        if isinstance(value, Real) and math.isfinite(value):
            return float(value)
        raise InputError(f"{target} cannot hold {value!r}. Give a finite number, a date, text, TRUE or FALSE.")
