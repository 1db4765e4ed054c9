"""Storing a calculation's results in a package."""

import re
from collections.abc import Container
from typing import TYPE_CHECKING

from xlfuncs.cells.values import Value
from xlfuncs.workbook.addresses import Place, Position
from xlfuncs.workbook.evaluator.results import Results
from xlfuncs.workbook.model import Model, Sheet
from xlfuncs.workbook.parser.parser import moved
from xlfuncs.workbook.xlsx import metadata
from xlfuncs.workbook.xlsx.package import Package
from xlfuncs.workbook.xlsx.reader import main_part
from xlfuncs.workbook.xlsx.rich_errors import with_rich_errors
from xlfuncs.workbook.xlsx.sheet_forms import written
from xlfuncs.workbook.xlsx.sheet_writer import NewFormula

if TYPE_CHECKING:
    from xlfuncs.workbook.xlsx.pivots.emptying import Emptied


def with_results(package: Package, model: Model, calculated: Results, frozen: Container[Place]) -> Package:
    main = main_part(package)
    changes: dict[str, str] = {}
    mark = None
    if any(place not in frozen for place in calculated.arrays):
        mark, parts = metadata.ensure_mark(package, main)
        changes |= parts
    results: list[dict[Position, Value]] = [
        dict.fromkeys(sheet.stored) | {at: sheet.values.get(at) for at in sheet.edited} | values
        for sheet, values in zip(model.sheets, calculated.sheets, strict=True)
    ]
    for number, row, column in calculated.stale.cells:
        if (row, column) in model.sheets[number].values:
            results[number][row, column] = None
    lost_formulas = False
    for number, (sheet, values) in enumerate(zip(model.sheets, results, strict=True)):
        if sheet.part and values:
            formulas = _new_formulas(number, sheet, calculated, frozen, mark)
            lost_formulas = lost_formulas or None in formulas.values()
            changes[sheet.part] = written(package.text(sheet.part), values, formulas, sheet.slots)
    if calculated.complete and not model.trusts_stored:
        # The values are real now, and a reader with no add-in would lose those of our UDFs by recalculating.
        changes[main] = re.sub(r'\sfullCalcOnLoad="\w+"', "", package.text(main))
    package = with_rich_errors(package.changed(changes), main)
    if calculated.stale.caches:
        package = with_pivots_emptied(package, model, calculated).package
    return without_chain(package) if lost_formulas else package


def with_pivots_emptied(package: Package, model: Model, calculated: Results) -> "Emptied":
    from xlfuncs.workbook.xlsx.pivots.emptying import emptied

    return emptied(package, main_part(package), model, calculated.stale.caches, calculated.sheets)


def without_chain(package: Package) -> Package:
    """Drop the calculation chain, which Excel rebuilds. A chain that lists a cell with no formula is corrupt."""
    main = main_part(package)
    for key, chain in package.related(main, "calcChain").items():
        package = package.without(main, key, chain)
    return package


def _new_formulas(
    number: int, sheet: Sheet, calculated: Results, frozen: Container[Place], mark: str | None
) -> dict[Position, NewFormula | None]:
    formulas: dict[Position, NewFormula | None] = dict.fromkeys(sheet.edited)
    for position, formula in sheet.formulas.items() if frozen or calculated.arrays else ():
        place = (number, *position)
        if place in frozen:
            formulas[position] = None
            if formula.area:
                formulas |= dict.fromkeys(formula.area.positions())
        elif area := calculated.arrays.get(place):
            formulas[position] = moved(formula.text, formula.origin, position), f' t="array" ref="{area}"', mark
    # The other cells of a shared formula need their own text once its first cell is rewritten.
    for position, formula in sheet.formulas.items() if formulas else ():
        if position not in formulas and formula.origin in formulas:
            formulas[position] = moved(formula.text, formula.origin, position), "", None
    return formulas
