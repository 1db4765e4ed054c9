"""Refuse a forgotten UNCERTAIN: a distribution's text where a number belongs, at rest or in any trial.

A total skips text, and IFERROR hides the error that arithmetic makes of it, so the amount would silently count as 0.
`find_suspects` lists the formulas that such a text could reach by any route. Their amounts are then looked at in every
trial, so no rule has to foresee what a lookup will return.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.distributions import looks_like_distribution, parse
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formulas import CATALOGUE
from xlfuncs.simulation.amounts import Amount, amounts_in, uses_numbers
from xlfuncs.simulation.chunks import where_is
from xlfuncs.simulation.parts import Parts, among, function_name
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import place_of
from xlfuncs.workbook.evaluator.store import Lost
from xlfuncs.workbook.functions.operands import Array, NotCalculated, Operand
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser.ast import Span
from xlfuncs.workbook.parser.binder import read
from xlfuncs.workbook.parser.bound import Bound, Literal, RangeOperation, Ref, UdfCall, walk
from xlfuncs.workbook.vectorized.kernels import Mixed
from xlfuncs.workbook.vectorized.kernels.values import as_block
from xlfuncs.workbook.vectorized.operations import Operation, Result, as_cells

_TYPED_TEXT = re.compile(r'(?<!UNCERTAIN\()"\s*[A-Z]+\s*\(', re.IGNORECASE)  # such as "Normal(, with no draw around it
_MOST_NAMED = 3  # of the cells that hold the same text


@dataclass(frozen=True, eq=False)
class RefuseDistribution(Operation):
    """Takes whether a formula uses an amount, and that amount, in one trial or in a batch of them."""

    address: str
    use: str  # the function that takes the amount
    holders: dict[str, list[str]]  # the addresses of each distribution's text at rest
    name = ""

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        is_taken, amount = arguments
        if type(amount) is np.ndarray:
            return None
        for test, cell in zip(cycle(as_block(as_cells(is_taken)).cells), as_block(as_cells(amount)).cells):
            if isinstance(cell, str) and np.any(where_is(test, True)):
                self._refuse(cell)
            elif type(cell) is Mixed and cell.texts:
                values, tags = cell.cells, cell.tags[np.broadcast_to(where_is(test, True), count)]
                for tag in np.flatnonzero(np.bincount(tags)):
                    self._refuse(values[tag])
        return None

    def over_operands(self, is_taken: Operand, amount: Operand) -> None:
        for test, cell in zip(cycle(_cells(is_taken)), _cells(amount)):
            if test is True:
                self._refuse(cell)

    def _refuse(self, value: object) -> None:
        if not _holds_one(value):
            return
        if not (holders := [each for each in self.holders.get(str(value), []) if each != self.address]):
            raise InputError(f"{self.address} gives a distribution, {value}, to {self.use}. Put UNCERTAIN() around it.")
        raise InputError(
            f"{' or '.join(holders[:_MOST_NAMED])}{' or another cell' * (len(holders) > _MOST_NAMED)} holds a"
            f" distribution, {value}, but does not draw from it, so {self.use} in {self.address} would leave it out of"
            " an outcome. Put UNCERTAIN() around it, or leave the cell out of that formula."
        )


Check = tuple[Bound, Bound, RefuseDistribution]  # whether an amount is taken, and its values
Checks = dict[int, list[Check]]
"""The checks of each suspect formula."""


class Suspects(NamedTuple):
    """Where a distribution's text could go. It can be sent to another process."""

    carriers: set[int]  # the cells that may hold one in some trial
    formulas: set[int]  # those that may take one for a number
    drawing: Collection[int]
    holders: dict[str, list[str]]

    def checks(self, parts: Parts) -> Checks:
        return {
            key: [
                (amount.is_taken, read(part), RefuseDistribution(parts.address(key), amount.use, self.holders))
                for amount in self._suspect_amounts(parts, key)
                for part in self._without_drawn(parts, amount.part, key)
            ]
            for key in sorted(self.formulas, key=place_of)
        }

    def _suspect_amounts(self, parts: Parts, key: int) -> list[Amount]:
        return amounts_in(parts, key, lambda part: self._may_give(parts, part, key, set()))

    def _may_give(self, parts: Parts, node: Bound, key: int, seen: set[Bound]) -> bool:
        """Say whether a part could come to a distribution's text. Any function but a numeric one may pass it on."""
        if node in seen or uses_numbers(node):
            return False
        seen.add(node)
        if type(node) is UdfCall and node.name not in ("OUTCOME", "CHOICE"):
            value = None if node.name.startswith("UNCERTAIN") else parts.base.evaluate(node, key, read=True)
            return any(map(_holds_one, _cells(value)))
        if type(node) is Literal:
            return any(isinstance(cell, str) and "(" in cell for cell in _cells(node.value))
        if _computes_reference(node) and self.holders and parts.moves(node, key):
            return True
        return any(next(among(self.carriers, *cells), None) for cells in parts.cells(node, key)) or any(
            self._may_give(parts, part, key, seen) for part in parts.live(node, key)
        )

    def _without_drawn(self, parts: Parts, node: Bound, key: int) -> list[Bound]:
        """Return a part, or only its other suspect cells if it spans both a distribution and the draw from it."""
        others, spans_both = [], False
        for sheet, area in parts.cells(node, key) if node.form is Form.ANY else ():
            for cell in among(self.carriers, sheet, area):
                readers = parts.readers(cell) if area.size > 1 else ()
                draws = (place_of(reader) for reader in readers if reader in self.drawing)
                if any(place[0] == sheet and area.holds(*place[1:]) for place in draws):
                    spans_both = True
                else:
                    others.append(cell)
        return [*map(_reference, others)] if spans_both else [node]


class Watch:
    """Makes the checks on a calculation, as it stands at rest or after a trial."""

    def __init__(self, calculation: Calculation, checks: Checks, wanted: Set[int]) -> None:
        self._calculation, self._wanted = calculation, wanted
        with calculation.running():
            self._checks = [
                (key, calculation.compiled(is_taken, key), calculation.compiled(amount, key), check)
                for key, each in checks.items()
                for is_taken, amount, check in each
            ]

    def refuse_undrawn(self, keys: Container[int]) -> None:
        """Check some formulas. One that no wanted cell depends on is let pass."""
        with self._calculation.running():
            for key, is_taken, amount, check in self._checks:
                try:
                    if key in keys and True in _cells(taken := is_taken()) and type(value := amount()) is not float:
                        check.over_operands(taken, value)
                except (NotCalculated, Lost):
                    continue
                except InputError:
                    if not self._wanted.isdisjoint({key, *self._calculation.graph.reach([key])}):
                        raise


def find_suspects(parts: Parts, drawing: Collection[int]) -> Suspects:
    """Follow the texts of distributions from the cells that hold or make them, through all that may pass them on."""
    calculation, holders = parts.calculation, defaultdict(list)
    found = Suspects(set(), set(), drawing, {})
    for key, value in parts.values():
        if _holds_one(value):
            found.carriers.add(key)
            holders[str(value)].append(parts.address(key))
    found.holders.update(holders)
    search = calculation.graph.search()
    waiting = {reader for key in found.carriers for reader in search.readers(key)} & calculation.formulas.keys()
    waiting.update(parts.calling([name for name in CATALOGUE if name.startswith("DIST_")]), _with_typed_text(parts))
    waiting.update(_with_moving_references(parts) if holders else ())
    while waiting:
        key = waiting.pop()
        if found._suspect_amounts(parts, key):
            found.formulas.add(key)
        if key in parts.varying:
            cells = {key, *calculation.spills.others(key)} - found.carriers
            if cells and found._may_give(parts, parts.tree(key), key, set()):
                found.carriers.update(cells)
                waiting.update(*map(parts.readers, cells))
    return found


def _with_typed_text(parts: Parts) -> Iterator[int]:
    """Yield the varying formulas in which a distribution's text seems to be typed, or that use a name with one."""
    model = parts.base.model
    names = [re.escape(name) for name, text in model.names.values() if _TYPED_TEXT.search(text)]
    pattern = re.compile("|".join([_TYPED_TEXT.pattern, *names]), re.IGNORECASE)
    for sheet, keys in zip(model.sheets, parts.calculation.formula_keys, strict=True):
        for key, formula in zip(keys, sheet.formulas.values(), strict=True):
            if key in parts.varying and formula.kind != "table" and pattern.search(formula.text):
                yield key


def _with_moving_references(parts: Parts) -> list[int]:
    """Return the varying formulas that may read cells in a trial which they do not read at rest."""
    formulas = parts.calculation.formulas
    outlines = {formulas[key].outline for key in parts.varying & formulas.keys()}
    locating = {outline for outline in outlines if any(map(_computes_reference, walk(outline.tree)))}
    return [key for key in parts.varying & formulas.keys() if formulas[key].outline in locating] if locating else []


def _computes_reference(node: Bound) -> bool:
    return function_name(node) in ("OFFSET", "INDIRECT") or (type(node) is RangeOperation and node.sign == ":")


def _reference(cell: int) -> Bound:
    sheet, row, column = place_of(cell)
    return Ref(sheet, Span.fixed(Area.sized(row, column)), Form.CELL)


def _cells(operand: Operand) -> Sequence[object]:
    return operand.stored if isinstance(operand, Array) else [operand]


def _holds_one(value: object) -> bool:
    return isinstance(value, str) and "(" in value and _is_distribution(value)


@lru_cache(maxsize=1024)
def _is_distribution(text: str) -> bool:
    try:
        return looks_like_distribution(text) and parse(text) is not None
    except FormulaError:
        return False
