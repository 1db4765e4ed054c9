"""What a simulation of one workbook has to calculate, and why it may not be able to."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from xlfuncs.errors import InputError
from xlfuncs.simulation import inputs
from xlfuncs.simulation.base_case import BaseCase, sites_of
from xlfuncs.simulation.choices.choice import CHOICE, Choice, find_choices, with_cells_as_choices
from xlfuncs.simulation.correlations import refuse_moving_correlations
from xlfuncs.simulation.draw_steps import Uncertain
from xlfuncs.simulation.draws import Grids, Target
from xlfuncs.simulation.fixed_samples import refuse_fixed_samples
from xlfuncs.simulation.forecasts import FORECAST, Alignments, UncertainForecast
from xlfuncs.simulation.marks import Marks, calls_of
from xlfuncs.simulation.other_add_ins import foreign_draws, unlocated_assumptions
from xlfuncs.simulation.outcomes import Marked, of_range, refuse_drawn_targets
from xlfuncs.simulation.parts import Parts
from xlfuncs.simulation.rand import with_rand_as_draws
from xlfuncs.simulation.recalculate import ScalarModel, StandIns, refusal
from xlfuncs.simulation.separate_periods import ForecastTotals
from xlfuncs.simulation.undrawn import Watch, find_suspects
from xlfuncs.workbook import Book
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.diagnostics import root_causes
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.stored_values import stale_pivots
from xlfuncs.workbook.functions.operands import MacroCall
from xlfuncs.workbook.parser.bound import BoundFormula, UdfCall, walk
from xlfuncs.workbook.vectorized.compiler import compile_program
from xlfuncs.workbook.vectorized.program import Program
from xlfuncs.workbook.vectorized.steps import CallSite, Graph, Term

MAX_RANGE_CELLS = 10_000
"""The most cells of one range of outcomes. A whole row or column is a slip."""

_DRAWN_PIVOT = "no trial can refresh. Use SUMIFS on its source instead"


class Reported(NamedTuple):
    name: str
    target: Target


def _parameter(number: int, place: Place, graph: Graph, arguments: Sequence[Term]) -> Term:
    return graph.parameter(number, place)


class Prepared:
    """A workbook with its draws, choices and outcomes found and checked, ready to simulate or search."""

    def __init__(self, book: Book, outcomes: Sequence[str], changing: Sequence[Choice] = ()) -> None:
        """`changing` are plain cells to take as choices, besides the calls of CHOICE."""
        self.book, self.model = book, with_cells_as_choices(with_rand_as_draws(book.model), changing)
        self.calculation, self.marks = Calculation(self.model), Marks(self.model)
        self.stand_ins = StandIns(self.calculation)
        self.forecast_totals = ForecastTotals()
        self.calculation.udf_calls.stand_ins["FORECAST_DIST"] = self.forecast_totals
        named = {name: self._located(name) for name in outcomes}
        self.base = BaseCase(self.calculation, [*self.marks.trees, *(at for each in named.values() for at in each)])
        # Trials are not noted, but a part in a branch that is not taken at rest is.
        self.base.observers["FORECAST_DIST"] = self.calculation.udf_calls.stand_ins.pop("FORECAST_DIST")
        choosing = {key_of(*site.place) for _, site in sites_of(self.marks, CHOICE)}
        decided = choosing | self.calculation.graph.reach(choosing)
        self.found = inputs.find(self.base, self.marks, decided)
        foreign = foreign_draws(self.calculation)
        if not self.found.draws and foreign:
            self._refuse_cell(min(foreign, key=place_of), foreign)
        if unlocated := unlocated_assumptions(self.model):
            raise InputError(f"{book.name} {unlocated}")
        if not choosing:
            self.refuse_certainty()
        self._complete: set[tuple[BoundFormula, str]] = set()  # the formulas whose calls are known to be all bound
        self.marked = self._outcomes(named)
        self.outcomes = [Reported(each.name, target) for target, each in self.marked.items()]
        sources: list[Target] = [(each.source, None) for each in self.found.statistics]
        self.targets = list(dict.fromkeys([*(each.target for each in self.outcomes), *sources]))
        if not self.targets:
            raise InputError(f"{book.name} has no outcome. Put OUTCOME() around a result, or name one with --outcome.")
        self._wanted = {key_of(*place) for place, _ in self.targets}
        drawing = {key_of(*draw.place) for draw in self.found.draws}
        drawn = drawing | self.calculation.graph.reach(drawing)
        self.varying = drawn | decided
        self._refuse_cell(self._first_that_matters(foreign), foreign)
        self._refuse_what_cannot_be_calculated()
        parts = Parts(self.base, self.varying, decided - drawn)
        self.choices = find_choices(parts, self.marks, self.found.labels, changing)
        for choice in self.choices:
            self._refuse_unbound(choice.place, CHOICE)
        suspects = find_suspects(parts, drawing)
        self._checks = suspects.checks(parts)
        Watch(self.calculation, self._checks, self._wanted).refuse_undrawn(self._checks)
        suspects.formulas.intersection_update(self.varying)  # No trial changes the others.
        refuse_fixed_samples(parts, self._wanted)
        refuse_moving_correlations(parts, self.marks)
        self.notes = self._kept_values()
        refuse_drawn_targets(parts, self.found.outcome_calls)
        self.grids = self._grids("UNCERTAIN")
        self.forecasts = {target: grid[0][0] for target, grid in self._grids(FORECAST).items()}
        sites = [each.site for each in self.choices]
        self.scalar_model = ScalarModel(
            self.model, self.grids, self.forecasts, self.targets, self.base.wanted, suspects, sites
        )

    def refuse_certainty(self) -> None:
        """Refuse a model with no draw. A search can do without one, but a simulation cannot."""
        if not self.found.draws:
            raise InputError(
                f"{self.book.name} has no uncertain input."
                ' Replace a number with =UNCERTAIN(DIST_NORMAL(100, 10), "Name").'
            )

    def program(self, choices: Sequence[Choice] = ()) -> Program:
        """Compile the model. Its outputs are the targets.

        Its parameters are the probabilities of the draws, and then the values of `choices`. Others stay at their base.
        """
        answers = {
            CallSite(place, "UNCERTAIN", call): Uncertain(place, grid).steps
            for (place, call), grid in self.grids.items()
        }
        first_calls: Alignments = {}
        for (place, call), draw in self.forecasts.items():
            forecast = UncertainForecast(place, self.model.address(place), draw, first_calls)
            answers[CallSite(place, FORECAST, call)] = forecast.steps
        for number, choice in enumerate(choices, len(self.found.draws)):
            answers[CallSite(choice.place, CHOICE, choice.call)] = partial(_parameter, number, choice.place)
        outputs = [place if call is None else CallSite(place, "OUTCOME", call) for place, call in self.targets]
        program = compile_program(self.calculation, [], outputs, answers, self._checks)
        program.arrays_of_caller = sum(len(group.draws) for group in self.found.groups)
        return program

    def _located(self, name: str) -> list[Place]:
        sheet, area = self.book.locate(name)
        if area in self.model.sheets[sheet].merged:
            return [(sheet, area.top, area.left)]
        if area.size > MAX_RANGE_CELLS:
            raise InputError(f"The outcome {name} is {area.size:,} cells ({area}). Name {MAX_RANGE_CELLS:,} or fewer.")
        return [(sheet, *position) for position in area.positions()]

    def _outcomes(self, named: dict[str, list[Place]]) -> dict[Target, Marked]:
        outcomes: dict[Target, Marked] = {}
        for each in self.found.outcomes:
            if each.call is not None:
                self._refuse_unbound(each.place, "OUTCOME")
            outcomes[each.place, each.call] = each
        for name, places in named.items():
            if not (calculated := [place for place in places if place in self.base.results]):
                raise InputError(f"The outcome {name} holds no formula, so no input can move it. Name a result.")
            for each in of_range(name, calculated, self.found.labels):
                known = outcomes.setdefault((each.place, None), each)
                if each.series and not known.series:  # It keeps its name and target, and leaves no gap in the periods.
                    outcomes[each.place, None] = known._replace(series=each.series)
        return outcomes

    def _refuse_unbound(self, place: Place, name: str) -> None:
        """Refuse a cell unless the binder has numbered its calls of a formula as the syntax tree lists them."""
        formula = self.calculation.formulas[key_of(*place)].bound
        if (formula, name) not in self._complete:
            calls = (node for node in walk(formula.tree) if type(node) is UdfCall and node.name == name)
            numbers = {call.number for call in calls} - {None}
            if numbers != set(range(len(calls_of(self.found.trees[place], name, self.model.links)))):
                address = self.model.address(place)
                raise InputError(f"{address} cannot be simulated: give each {name} in it a cell of its own.")
            self._complete.add((formula, name))

    def _grids(self, formula: str) -> Grids:
        grids: Grids = {}
        numbered = ((number, draw) for number, draw in enumerate(self.found.draws) if draw.formula == formula)
        for (place, call), draws in groupby(numbered, lambda each: each[1][:2]):
            if cause := self.calculation.failures.causes.get(key_of(*place)):
                raise InputError(f"{self.model.address(place)} has a draw, but cannot be calculated: {cause.reason}.")
            self._refuse_unbound(place, formula)
            rows = groupby(draws, lambda each: each[1].part[0])
            grids[place, call] = [[number for number, _ in row] for _, row in rows]
        return grids

    def _first_that_matters(self, keys: Iterable[int]) -> int | None:
        """Return the first of some cells that a target depends on."""
        search = self.calculation.graph.search()  # What an earlier cell has reached holds no target.
        for key in sorted(keys, key=place_of):
            if key in self._wanted or not self._wanted.isdisjoint(search.reach([key])):
                return key
        return None

    def _refuse_cell(self, key: int | None, messages: dict[int, str]) -> None:
        if key:
            raise InputError(f"{self.model.address(place_of(key))} {messages[key]}")

    def _kept_values(self) -> list[str]:
        """Return a note for each reason that a target rests on a value that Excel stored, with its first such cell."""
        by_reason: dict[str, list[int]] = {}
        for key, cause in self.calculation.failures.causes.items():
            by_reason.setdefault(cause.reason, []).append(key)
        return [
            f"An outcome rests on {self.model.address(place_of(first))}, which kept the value that Excel stored in"
            f" every trial, since {reason}. If it is uncertain, use UNCERTAIN there."
            for reason, keys in by_reason.items()
            if (first := self._first_that_matters(keys))
        ]

    def _refuse_what_cannot_be_calculated(self) -> None:
        calculation, causes = self.calculation, self.calculation.failures.causes

        def address(key: int) -> str:
            return self.model.address(place_of(key))

        drawn = stale_pivots(calculation, self.varying, _DRAWN_PIVOT).readers
        if key := self._first_that_matters(drawn):
            raise InputError(f"{address(key)} cannot be simulated: {drawn[key]}.")
        # What Excel stored holds for the base case alone, and a macro may read a draw whatever its arguments are.
        stale = (key for key, cause in causes.items() if key in self.varying or isinstance(cause, MacroCall))
        if key := self._first_that_matters(stale):
            raise refusal(address(key), causes[key].reason)
        if key := self._first_that_matters(filter(calculation.is_lost, causes)):
            raise refusal(address(key), root_causes(calculation)[key].message.removeprefix("Not calculated: "))
        random = (key for key, formula in calculation.formulas.items() if formula.outline.summary.is_random)
        if key := self._first_that_matters(random):
            raise InputError(
                f"{address(key)} uses RANDARRAY, or RAND in a defined name or an array formula, which no seed"
                " controls. Give each random number a cell of its own."
            )
