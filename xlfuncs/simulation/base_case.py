"""A workbook before any trial, and what the parts of its formulas come to there: a draw's name, size or matrix."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from xlfuncs.cells.values import NAME, Rows, Value
from xlfuncs.formulas import CATALOGUE
from xlfuncs.formulas.arguments.kinds import Single
from xlfuncs.simulation.marks import Marks, Scopes
from xlfuncs.workbook.addresses import Area, Place, Position
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.data_tables import fill_data_tables
from xlfuncs.workbook.evaluator.keys import key_of
from xlfuncs.workbook.evaluator.results import calculate_all
from xlfuncs.workbook.evaluator.store import Lost
from xlfuncs.workbook.evaluator.udf_calls import StandIn, as_given
from xlfuncs.workbook.functions.broadcast import dereferenced
from xlfuncs.workbook.functions.operands import NotCalculated, Operand, Range, Union
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser.ast import Call, Node
from xlfuncs.workbook.parser.bound import Bound, BoundFormula, Literal, UdfCall
from xlfuncs.workbook.vectorized.data_tables import run_as_batch


class Site(NamedTuple):
    """A part of a cell's formula."""

    place: Place
    node: Node
    scopes: Scopes = ()

    @property
    def alone(self) -> Node:
        """The part as a formula of its own."""
        node = self.node
        for bindings in reversed(self.scopes):
            node = Call(None, "LET", (*bindings, node))
        return node


def sites_of(marks: Marks, name: str) -> list[tuple[int, Site]]:
    """Return each call of a formula, with its number among its cell's calls of it."""
    return [
        (number, Site(place, call, scopes))
        for place, tree in marks.trees.items()
        for number, (call, scopes) in enumerate(marks.scoped(tree, name))
    ]


class BaseCase:
    """A workbook as it shows with no simulation. Users know it as "at rest"."""

    def __init__(self, calculation: Calculation, wanted: Collection[Place] = ()) -> None:
        """Calculate the workbook. Of its data tables, only those that a wanted cell depends on are filled."""
        self.calculation, self.model, self.wanted = calculation, calculation.model, wanted
        done = calculate_all(calculation, with_data_tables=False)
        keys = {key_of(*place) for place in wanted}
        self.data_tables = [
            anchor
            for anchor in calculation.data_tables
            if not keys.isdisjoint({anchor, *calculation.graph.reach([anchor])})
        ]
        if self.data_tables:
            fill_data_tables(calculation, self.data_tables, run_as_batch)
            done = calculate_all(calculation, with_data_tables=False)
        self.results, self.spills, self.problems = done.values, done.arrays, done.problems
        self.observers: dict[str, StandIn] = {}  # stand-ins that change no answer, and so may answer for a part too
        self._bound: dict[tuple[int, BoundFormula], tuple[Node, Bound]] = {}

    def value_at(self, place: Place) -> Value:
        return self.results.get(place, self.model.sheets[place[0]].values.get(place[1:]))

    def areas(self, site: Site) -> list[tuple[int, Area]]:
        """Return the cells that a part refers to, or none if it is no reference."""
        return ranges_of(self._evaluated(site, read=False))

    def values(self, sites: Sequence[Site]) -> list[Rows]:
        """Return each part's rows."""
        given = (as_given([self._evaluated(site, read=True)])[0] for site in sites)
        return [each if isinstance(each, list) else [[each]] for each in given]

    def sizes(self, sites: Sequence[Site]) -> list[Position]:
        """Return the rows and columns of each part's result."""
        grids = ([[None]] if _is_single(self.bind(site)) else self.values([site])[0] for site in sites)
        return [(len(rows), len(rows[0])) for rows in grids]

    def bind(self, site: Site) -> Bound:
        """Bind a part, once for all the cells that its formula was copied to."""
        formula = self.calculation.formulas.get(key_of(*site.place))
        if formula is None:  # It is a cell of a spill.
            return self.calculation.binder.bind_part(site.alone, site.place)
        key = id(site.node), formula.outline
        if site.scopes or key not in self._bound:
            self._bound[key] = site.node, self.calculation.binder.bind_part(site.alone, site.place, key[1].is_array)
        return self._bound[key][1]

    def _evaluated(self, site: Site, read: bool) -> Operand:
        return self.evaluate(self.bind(site), key_of(*site.place), read)

    def evaluate(self, node: Bound, key: int, read: bool = False) -> Operand:
        """Return what a part comes to in a cell, with no draw. What cannot be calculated is #NAME?."""
        if type(node) is Literal:
            return node.value
        calls = self.calculation.udf_calls
        stand_ins, calls.stand_ins = calls.stand_ins, dict(self.observers)
        try:
            operand = self.calculation.evaluate(node, key)
            return dereferenced(operand) if read else operand
        except (NotCalculated, Lost):
            return NAME
        finally:
            calls.stand_ins = stand_ins


def ranges_of(operand: Operand) -> list[tuple[int, Area]]:
    """Return the sheet and area of each range in a reference. Any other operand has none."""
    ranges = operand.ranges if isinstance(operand, Union) else [operand] if isinstance(operand, Range) else []
    return [(each.sheet, each.area) for each in ranges]


def _is_single(node: Bound) -> bool:
    """Tell whether a part is sure to be one value, which spares calculating most draws a second time."""
    if type(node) is not UdfCall or node.form <= Form.CELL:
        return node.form <= Form.CELL
    ours = CATALOGUE[node.name]
    is_simple = ours.name == "UNCERTAIN" or (ours.name.startswith("DIST_") and ours.group == "Distributions")
    pairs = zip(ours.slots, node.arguments, strict=False)
    return is_simple and all(_is_single(part) for slot, part in pairs if isinstance(slot.kind, Single))
