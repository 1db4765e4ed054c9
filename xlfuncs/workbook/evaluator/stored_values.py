"""When a value that Excel stored stops standing in for a cell that we cannot calculate."""

from collections.abc import Collection
from dataclasses import dataclass, field

from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of, keys_of, place_of
from xlfuncs.workbook.functions.operands import MacroCall, Refused
from xlfuncs.workbook.model import LoadedTable, Pivot, PivotCache, same

STALE_PIVOT = "must be refreshed since its source changed. Refresh and save it in Excel, or use SUMIFS on the source"


@dataclass
class StalePivots:
    caches: list[PivotCache] = field(default_factory=list)  # those whose sources have changed
    tables: list[LoadedTable] = field(default_factory=list)  # likewise
    cells: set[Place] = field(default_factory=set)  # of the pivot tables and loaded tables whose figures do not hold
    readers: dict[int, str] = field(default_factory=dict)  # the formulas that read those cells, each with its reason


def discard_stale(calculation: Calculation) -> StalePivots:
    """Lose each cell whose stored value rests on something that has changed, and settle what depends on it."""
    failures, pivots = calculation.failures, StalePivots()
    has_copies = calculation.model.pivot_caches or calculation.model.loaded_tables
    while True:
        standing = {key for key in failures.causes if not calculation.is_lost(key)}
        if not (standing or has_copies):
            return pivots
        edited = _edited_inputs(calculation)
        changed = edited | _changed_results(calculation)
        pivots = stale_pivots(calculation, changed - _paths(calculation, edited) if has_copies else (), STALE_PIVOT)
        stale = {key for key in pivots.readers if not calculation.is_lost(key)}
        failures.causes.update((key, Refused(reason)) for key, reason in pivots.readers.items())
        if standing:
            stale |= standing & calculation.graph.reach(changed)
            stale |= {key for key in standing if edited and isinstance(failures.causes[key], MacroCall)}
        if not stale:
            return pivots
        calculation.lose(stale)
        calculation.settle()


def _paths(calculation: Calculation, edited: set[int]) -> set[int]:
    """Return the cells that differ from the file's only since our CELL("filename") has no folder.

    Queries often find their files by such a cell, and it is no reason to load them again.
    """
    sheets = zip(calculation.model.sheets, calculation.formula_keys, strict=True)
    formulas = (pair for sheet, keys in sheets for pair in zip(keys, sheet.formulas.values(), strict=True))
    found = {key for key, formula in formulas if 'CELL("FILENAME"' in formula.text.upper()}
    return (found | calculation.graph.reach(found)) - calculation.graph.reach(edited) if found else found


def _edited_inputs(calculation: Calculation) -> set[int]:
    """Return the cells that have been set to other values than the file's."""
    return {
        key_of(number, *position)
        for number, sheet in enumerate(calculation.model.sheets)
        for position, old in sheet.edited.items()
        if not same(sheet.values.get(position), old)
    }


def _changed_results(calculation: Calculation) -> set[int]:
    """Return the formulas and spilled cells whose values differ from the file's."""
    changed: set[int] = set()
    for number, sheet in enumerate(calculation.model.sheets):
        positions = (sheet.stored.keys() | sheet.formulas.keys()) - sheet.edited.keys()
        pairs = zip(keys_of(number, positions), map(sheet.stored.get, positions), strict=True)
        changed.update(key for key, stored in pairs if not same(calculation.value(key), stored))
    sheets = calculation.model.sheets
    spilled = ((key, place_of(key)) for key in calculation.spills.anchors)
    return changed.union(key for key, place in spilled if place[1:] not in sheets[place[0]].stored)


def stale_pivots(calculation: Calculation, changed: Collection[int], why: str) -> StalePivots:
    """Follow changed cells to the pivot tables and loaded tables over them, and on to those that depend on these.

    `why` ends the reason of each reader, after the table's name.
    """
    model, stale = calculation.model, StalePivots()

    def follow(keys: Collection[int]) -> None:
        stale.caches += [each for each in model.pivot_caches if each not in stale.caches and _reads(each, keys)]
        stale.tables += [each for each in model.loaded_tables if each not in stale.tables and _reads(each, keys)]

    def waiting() -> list[Pivot | LoadedTable]:
        pivots = [pivot for pivot in model.pivots if pivot.awaits_refresh or pivot.cache in stale.caches]
        every: list[Pivot | LoadedTable] = [*pivots, *stale.tables]
        return [each for each in every if each not in done]

    follow(changed)
    done: list[Pivot | LoadedTable] = []
    while tables := waiting():
        done += tables
        for table in tables:
            keys, search = [key_of(*cell) for cell in table.cells()], calculation.graph.search()
            corner = model.address((table.sheet, *table.area[:2]))
            kind = "pivot table" if isinstance(table, Pivot) else "query's table"
            reason = f"it reads the {kind} {table.name} at {corner}, which {why}"
            stale.readers = {reader: reason for key in keys for reader in search.readers(key)} | stale.readers
            stale.cells.update(table.cells())
            follow(calculation.graph.reach(keys).union(keys))
    return stale


def _reads(copy: PivotCache | LoadedTable, keys: Collection[int]) -> bool:
    places = list(map(place_of, keys)) if copy.sources else []
    return any(place[0] == sheet and area.holds(*place[1:]) for sheet, area in copy.sources for place in places)
