"""What-if data tables: each cell is a formula's value with other numbers in one or two input cells."""

from collections.abc import Sequence
from typing import NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.table_batches import RunAsBatch, Setting, batched, is_quicker_as_batch
from xlfuncs.workbook.functions.operands import MacroCall


class Case(NamedTuple):
    """One setting of a table's inputs, with the cells of the table that it fills."""

    inputs: dict[int, Value]
    outputs: dict[int, int]  # each cell of the table, and the formula that it shows


def fill_data_tables(
    calculation: Calculation, anchors: Sequence[int] | None = None, run_as_batch: RunAsBatch | None = None
) -> None:
    """Fill the data tables of a settled workbook: these, or all. What reads them is left out of date."""
    anchors = list(calculation.data_tables) if anchors is None else anchors
    for anchor in _in_order(calculation, anchors):
        _fill(calculation, anchor, run_as_batch)


def _in_order(calculation: Calculation, anchors: Sequence[int]) -> list[int]:
    """Return tables with each before those that it feeds, by sorting on how many tables each one reaches."""
    if len(anchors) < 2:
        return list(anchors)
    return sorted(anchors, key=lambda anchor: -len(calculation.graph.reach([anchor]).intersection(anchors) | {anchor}))


def _fill(calculation: Calculation, anchor: int, run_as_batch: RunAsBatch | None) -> None:
    failures = calculation.failures
    failures.forget([anchor])
    try:
        calculation.put(_calculated(calculation, anchor, _cases(calculation, anchor), run_as_batch))
    except MacroCall as failure:
        # As with a macro, its stored values may depend on any input.
        failures.causes[anchor] = MacroCall(failure.reason)
        if not (failures.allows_stored and failures.has_stored(anchor)):
            calculation.lose([anchor])


def _cases(calculation: Calculation, anchor: int) -> list[Case]:
    sheet, area = place_of(anchor)[0], calculation.spills.areas[anchor]
    inputs, top, side = calculation.data_tables[anchor].inputs, area.top - 1, area.left - 1
    if not (inputs and top and side):
        raise MacroCall("its data table has lost an input cell")
    across, down = (key_of(sheet, *cell) if cell else None for cell in inputs)

    def typed(row: int, column: int) -> Value:
        value = calculation.value(key := key_of(sheet, row, column))
        if calculation.is_lost(key):
            raise MacroCall("its data table runs through a cell that cannot be calculated")
        return value

    if across and down:
        corner = key_of(sheet, top, side)
        return [
            Case({across: typed(top, column), down: typed(row, side)}, {key_of(sheet, row, column): corner})
            for row, column in area.positions()
        ]
    if down:
        return [
            Case({down: typed(row, side)}, {key_of(sheet, row, at): key_of(sheet, top, at) for at in area.columns})
            for row in area.rows
        ]
    assert across
    return [
        Case({across: typed(top, column)}, {key_of(sheet, at, column): key_of(sheet, at, side) for at in area.rows})
        for column in area.columns
    ]


def _calculated(
    calculation: Calculation, anchor: int, cases: list[Case], run_as_batch: RunAsBatch | None
) -> dict[int, Value]:
    """Recalculate, for each case, only the cells between the inputs and the table's formulas."""
    failures, inputs, formulas = calculation.failures, list(cases[0].inputs), list(cases[0].outputs.values())
    # Excel draws each random number anew for each case. A macro may read the inputs, whatever its arguments are.
    again = [key for key, formula in calculation.formulas.items() if formula.outline.summary.is_random]
    again += [key for key, cause in failures.causes.items() if isinstance(cause, MacroCall)]
    again = [key for key in again if key not in inputs]
    moved = calculation.graph.reach([*inputs, *again])
    moved_tables = calculation.graph.reach(inputs) if again else moved
    moved_tables = moved_tables.intersection(calculation.data_tables) - {anchor}
    if moved_tables and not calculation.graph.reach(moved_tables).isdisjoint(formulas):
        raise MacroCall("its data table reads another data table, which its inputs would move")

    def recalculated(setting: Setting) -> list[Value]:
        calculation.put(setting, again)
        calculation.settle(formulas)
        if any(map(calculation.is_lost, formulas)):
            raise MacroCall("its data table runs through a cell that cannot be calculated")
        return [_shown(calculation, anchor, formula) for formula in formulas]

    settings, rows = [case.inputs for case in cases], None
    allowed, failures.allows_stored = failures.allows_stored, False
    try:
        if run_as_batch and is_quicker_as_batch(len(cases), len(moved.difference(calculation.spills.others(anchor)))):
            rows = batched(calculation, run_as_batch, settings, formulas, again, recalculated)
        rows = rows or [*map(recalculated, settings)]
    finally:
        failures.allows_stored = allowed
        calculation.release(inputs)
        calculation.touch(again)
    cells = (pair for case, row in zip(cases, rows, strict=True) for pair in zip(case.outputs, row, strict=True))
    return {cell: 0.0 if value is None else value for cell, value in cells}


def _shown(calculation: Calculation, anchor: int, formula: int) -> Value:
    """Return a formula's value for a table. If it is an error, any refusal behind it becomes the table's own."""
    value, calls = calculation.value(formula), calculation.udf_calls
    if isinstance(value, FormulaError):
        for place, refusals in list(calls.refusals.items()):
            if value.code in refusals and isinstance(calculation.store.values.get(key_of(*place)), FormulaError):
                calls.note(place_of(anchor), refusals[value.code])
    return 0.0 if value is None else value
