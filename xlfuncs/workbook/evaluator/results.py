"""A whole calculation, and all that a file or a user needs to know of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from xlfuncs.cells.values import NAME, Value
from xlfuncs.workbook.addresses import Area, Place, Position
from xlfuncs.workbook.evaluator import diagnostics
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.data_tables import fill_data_tables
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.store import LOST, Pending
from xlfuncs.workbook.evaluator.stored_values import StalePivots, discard_stale
from xlfuncs.workbook.evaluator.table_batches import RunAsBatch
from xlfuncs.workbook.model import Problem


@dataclass
class Results:
    sheets: list[dict[Position, Value]]  # the values of formulas, and of the cells that their arrays fill
    arrays: dict[Place, Area]  # the formulas that must be stored as spills
    udf_cells: set[Place]  # the formulas that need the add-in
    problems: list[Problem]
    kept_values: str | None  # a line on the cells that kept Excel's stored values
    complete: bool  # every formula was calculated
    stale: StalePivots

    @cached_property
    def values(self) -> dict[Place, Value]:
        """The same values, in one mapping for the whole workbook."""
        return {(number, *at): value for number, sheet in enumerate(self.sheets) for at, value in sheet.items()}


def calculate_all(
    calculation: Calculation, with_data_tables: bool = True, run_as_batch: RunAsBatch | None = None
) -> Results:
    """Calculate every formula that is out of date, and then the data tables. A large one is given to `run_as_batch`."""
    with calculation.running():
        calculation.settle()
        stale = discard_stale(calculation)
        if with_data_tables and calculation.data_tables:
            fill_data_tables(calculation, run_as_batch=run_as_batch)
            calculation.settle()
            stale = discard_stale(calculation)
        return Results(
            _values(calculation),
            _arrays(calculation),
            set(map(place_of, _udf_cells(calculation))),
            diagnostics.problems(calculation),
            diagnostics.kept_values(calculation),
            not calculation.failures.causes,
            stale,
        )


def _values(calculation: Calculation) -> list[dict[Position, Value]]:
    def shown(positions: Iterable[Position], keys: Iterable[int]) -> dict[Position, Value]:
        cells = list(map(calculation.store.values.get, keys))
        if Pending in map(type, cells):
            cells = [NAME if cell is LOST else cell for cell in cells]
        return dict(zip(positions, cells, strict=True))

    sheets = zip(calculation.model.sheets, calculation.formula_keys, strict=True)
    found = [shown(sheet.formulas, keys) for sheet, keys in sheets]
    for anchor, area in calculation.spills.areas.items():
        found[place_of(anchor)[0]] |= shown(islice(area.positions(), 1, None), calculation.spills.others(anchor))
    return found


def _arrays(calculation: Calculation) -> dict[Place, Area]:
    model = calculation.model

    def is_spill(key: int, area: Area) -> bool:
        sheet, row, column = place_of(key)
        if (kind := model.sheets[sheet].formulas[row, column].kind) != "plain":
            return kind == "dynamic"
        if any(table.sheet == sheet and table.area.overlap(area) for table in model.tables.values()):
            return False  # Excel allows no dynamic array in a table.
        return area.size > 1 or key in calculation.spills.blocked or calculation.formulas[key].bound.needs_array_mark

    return {place_of(key): area for key, area in calculation.spills.areas.items() if is_spill(key, area)}


def _udf_cells(calculation: Calculation) -> set[int]:
    """Return the formulas that call a UDF, and those that name its spill with #, which freezing would break."""
    found = {key for key, formula in calculation.formulas.items() if formula.outline.calls_udf}
    spill_readers: dict[int, set[int]] = {}
    for key, formula in calculation.formulas.items() if found else ():
        if formula.outline.summary.names_spills and (anchors := formula.bound.summary.spill_anchors):
            spill_readers[key] = {key_of(each.sheet, *each.span.at(*place_of(key)[1:])[:2]) for each in anchors}
    while more := {key for key, anchors in spill_readers.items() if not found.isdisjoint(anchors)} - found:
        found |= more
    return found
