"""The parts of a cell's formula: what each comes to at rest, whether a draw moves it, and which can be reached."""

from collections.abc import Collection, Iterator, Set
from dataclasses import replace
from operator import is_
from typing import Any

from xlfuncs.simulation.base_case import BaseCase, Site, ranges_of
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.keys import key_of, keys_in, place_of
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser import bound
from xlfuncs.workbook.parser.bound import Bound, BoundFormula, FunctionCall, Ref, UdfCall

Cells = tuple[int, Area]
"""A sheet and an area of it."""

_DRAWS = "UNCERTAIN", "UNCERTAIN_FORECAST"


def function_name(node: Bound) -> str:
    """Return the name of the function of Excel's that a part calls, if any."""
    return node.function.name if type(node) is FunctionCall else ""


def among(keys: Collection[int], sheet: int, area: Area) -> Iterator[int]:
    """Yield those of some cells that lie in an area, by a pass over whichever is smaller."""
    if area.size <= len(keys):
        return (key for key in keys_in(sheet, area) if key in keys)
    return (key for key in keys for place in [place_of(key)] if place[0] == sheet and area.holds(*place[1:]))


class Parts:
    """Each method takes a part, and the key of the cell whose formula it is in."""

    def __init__(self, base: BaseCase, varying: set[int], decided: Set[int] = frozenset()) -> None:
        """`decided` are those of the varying cells that choices alone move."""
        self._drawn = varying - decided
        self.base, self.calculation, self.varying = base, base.calculation, varying
        self._trees: dict[BoundFormula, Bound] = {}

    def address(self, key: int) -> str:
        return self.base.model.address(place_of(key))

    def tree(self, key: int) -> Bound:
        """Return a cell's formula with its variables written out, so that each part can be calculated alone."""
        formula = self.calculation.formulas[key].bound
        if formula not in self._trees:
            self._trees[formula] = _inlined(formula.tree, (), ())
        return self._trees[formula]

    def cells(self, node: Bound, key: int) -> list[Cells]:
        """Return the cells that a part refers to, or none if it is no reference."""
        if type(node) is Ref:
            return [(node.sheet, node.span.at(*place_of(key)[1:]))]
        is_value = node.form in (Form.VALUE, Form.ARRAY)
        return [] if is_value else ranges_of(self.base.evaluate(node, key))

    def moves(self, node: Bound, key: int) -> bool:
        """Say whether a part holds a draw or a choice, or reads a cell that varies."""
        return self._holds(node, key, (*_DRAWS, "CHOICE"), self.varying)

    def site_moves(self, site: Site) -> bool:
        """As `moves`, for a part of a formula's text. Of the LETs around it, only the names that it reads count."""
        return self.moves(_inlined(self.base.bind(site), (), ()), key_of(*site.place))

    def is_drawn(self, node: Bound, key: int) -> bool:
        """Say whether a part changes from trial to trial, which a choice does not."""
        return self._holds(node, key, _DRAWS, self._drawn)

    def _holds(self, node: Bound, key: int, formulas: Collection[str], keys: Collection[int]) -> bool:
        return any(
            (type(part) is UdfCall and part.name in formulas)
            or any(next(among(keys, *cells), None) for cells in self.cells(part, key))
            for part in _distinct(node)
        )

    def live(self, node: Bound, key: int) -> tuple[Bound, ...]:
        """Return a part's own parts, less the branch of an IF that no trial can take."""
        if function_name(node) != "IF" or self.moves(test := node.parts[0], key):
            return node.parts
        answer = self.base.evaluate(test, key, read=True)
        if not isinstance(answer, bool | float):
            return node.parts
        return test, *(node.parts[1:2] if answer else node.parts[2:])

    def readers(self, cell: int) -> set[int]:
        """Return the formulas that read a cell itself."""
        return set(self.calculation.graph.search().readers(cell)) & self.calculation.formulas.keys()

    def calling(self, names: Collection[str]) -> list[int]:
        """Return the cells that call any of these formulas of ours."""
        formulas = self.calculation.formulas
        calling = {
            outline
            for outline in {formula.outline for formula in formulas.values()}
            if outline.calls_udf and any(type(n) is UdfCall and n.name in names for n in bound.walk(outline.tree))
        }
        return [key for key, formula in formulas.items() if formula.outline in calling] if calling else []

    def values(self) -> Iterator[tuple[int, object]]:
        """Yield each cell that is typed in or calculated, with its value at rest."""
        for number, sheet in enumerate(self.base.model.sheets):
            yield from ((key_of(number, *position), value) for position, value in sheet.values.items())
        yield from ((key_of(*place), value) for place, value in self.base.results.items())


def _distinct(tree: Bound) -> Iterator[Bound]:
    """Yield each part once, however many times a variable has put it into the tree."""
    waiting, seen = [tree], set[Bound]()
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            yield node
            waiting += node.parts


def _inlined(node: Bound, scope: tuple[Bound, ...], entered: tuple[Bound, ...]) -> Bound:
    """Put each variable's value in its place. A LAMBDA that MAP or its kin calls is taken to get the whole arrays."""
    unknown = bound.UnknownName("")
    if type(node) is bound.Variable:
        return scope[node.slot] if node.slot < len(scope) else unknown
    if type(node) is bound.NamedFormula:
        return unknown if node in entered else _inlined(node.operand, (), (*entered, node))
    if type(node) is bound.Let:
        for value in node.arguments:
            scope = (*scope, _inlined(value, scope, entered))
        return scope[-1]
    if type(node) is bound.LambdaDefinition:
        return unknown
    at = 0 if type(node) is bound.LambdaCall else len(node.parts) - 1
    if type(node) in (bound.LambdaCall, FunctionCall) and node.parts:
        callee, outer = node.parts[at], scope
        if type(callee) is bound.NamedFormula and callee not in entered:
            callee, outer, entered = callee.operand, (), (*entered, callee)
        if type(callee) is bound.LambdaDefinition:
            given = [_inlined(part, scope, entered) for index, part in enumerate(node.parts) if index != at]
            padded = (*given, *[unknown] * callee.parameters)[: callee.parameters]
            return _inlined(callee.operand, (*outer, *padded), entered)
        entered = entered[:-1] if callee is not node.parts[at] else entered
    parts = tuple(_inlined(part, scope, entered) for part in node.parts)
    fields: dict[str, Any] = {"arguments": parts}
    if all(map(is_, parts, node.parts)):
        return node
    if type(node) is bound.Binary:
        fields = {"left": parts[0], "right": parts[1]}
    elif hasattr(node, "operand"):
        fields = {"operand": parts[0]}
    return replace(node, **fields)  # type: ignore[type-var]
