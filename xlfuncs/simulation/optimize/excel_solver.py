"""Turn the model that Excel's Solver keeps in a workbook into the goal, choices and limits of a search."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from xlfuncs.errors import InputError
from xlfuncs.simulation.base_case import BaseCase, sites_of
from xlfuncs.simulation.choices.choice import CHOICE, PRECISION, Choice
from xlfuncs.simulation.labels import Labels
from xlfuncs.simulation.marks import Marks
from xlfuncs.simulation.optimize.goals import Goal, Limit
from xlfuncs.simulation.rand import with_rand_as_draws
from xlfuncs.workbook import Book
from xlfuncs.workbook.addresses import LAST_COLUMN, Place
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of
from xlfuncs.workbook.model import Formula, Model
from xlfuncs.workbook.solver_names import Aim, Relation, SolverModel, solver_model, solver_sheets

_SIGNS = {Relation.AT_MOST: "<=", Relation.EQUAL: "=", Relation.AT_LEAST: ">="}
_MIRRORED = {"<=": ">=", "=": "=", ">=": "<="}
_RELAXED = (
    "Solver's option Ignore Integer Constraints is ticked, so the plan may hold fractions. Clear it for whole ones."
)
_LEFT_OUT = "The workbook has a CHOICE, so its Solver model was left out. To run that, give no goal."


class Request(NamedTuple):
    """What a search is asked, with its goal and limits still given by name."""

    goal: str | Goal
    maximize: bool
    equal_to: float | None = None
    changing: Sequence[Choice] = ()
    limits: Sequence[Limit] = ()
    labels: Mapping[str, str] = MappingProxyType({})  # what a reader calls each cell that is given by its address
    notes: Sequence[str] = ()


def read_request(book: Book, goal: str | None, maximize: bool) -> Request:
    """Return the search that a goal asks for or, with none, the workbook's Solver model.

    In a workbook with no CHOICE, a goal takes the place of Solver's objective, and the rest of its model holds.
    A constraint whose right side is a formula gets a cell in the book.
    """
    if goal is not None and not solver_sheets(book.model):
        return Request(goal, maximize)
    if goal is not None and sites_of(Marks(book.model), CHOICE):
        return Request(goal, maximize, notes=[_LEFT_OUT])
    if (solver := solver_model(book.model)) is None:
        raise InputError(
            f"No goal is given, and {book.name} has no Solver model with changing cells."
            " Name an outcome to maximize or minimize."
        )
    reader, notes = _Reader(book.model, solver), [_RELAXED] if solver.relaxed else []
    if len(solver_sheets(book.model)) > 1:
        sheet = book.model.sheets[solver.sheet].name
        notes.append(f"Several sheets have a Solver model. This is that of {sheet}, which was showing when saved.")
    if goal is not None:
        return Request(goal, maximize, None, *reader.read(), notes)
    if solver.objective is None:
        raise InputError(f"Solver's model in {book.name} has no objective. Name a cell to maximize or minimize.")
    equal_to = solver.value if solver.aim is Aim.VALUE else None
    return Request(
        Goal(book.model.address(solver.objective)), solver.aim is Aim.MAXIMUM, equal_to, *reader.read(), notes
    )


class _Reader:
    def __init__(self, model: Model, solver: SolverModel) -> None:
        self.model, self.solver = model, solver
        # The last column is the least likely to be in a range that the model reads.
        texts = dict.fromkeys(each.right for each in solver.constraints if isinstance(each.right, str) and each.right)
        self.spare = {text: (solver.sheet, row, LAST_COLUMN) for row, text in enumerate(texts, 1)}
        for text, place in self.spare.items():
            if place[1:] in model.sheets[solver.sheet].values or place[1:] in model.sheets[solver.sheet].formulas:
                raise InputError(f"{model.address(place)} must be empty to run a Solver model. Move what it holds.")
            model.sheets[solver.sheet].formulas[place[1:]] = Formula(text, place[1:])
        self.sides = [
            (each.left, _SIGNS[each.relation], self.spare[each.right] if isinstance(each.right, str) else each.right)
            for each in solver.constraints
            if each.relation in _SIGNS
        ]
        cells = [*filter(None, [solver.objective]), *(side for left, _, right in self.sides for side in (left, right))]
        self.cells = list(dict.fromkeys(cells))
        drawn = with_rand_as_draws(model)
        calculation, self.marks = Calculation(drawn), Marks(drawn)
        self.base = BaseCase(calculation, [*solver.changing, *self.cells])
        sources = {key_of(*place) for place in (*solver.changing, *self.marks.trees)}
        self.moving = sources | calculation.graph.reach(sources)

    def read(self) -> tuple[list[Choice], list[Limit], dict[str, str]]:
        """Return the choices, limits and labels. A constraint between a changing cell and a fixed number is a bound."""
        bounds: dict[Place, list[tuple[str, float]]] = {place: [] for place in self.solver.changing}
        limits = []
        for left, sign, right in self.sides:
            if not self._moves(left):
                left, sign, right = right, _MIRRORED[sign], left
            if not self._moves(left):
                self._refuse_if_broken(left, sign, right)
            elif left in bounds and not self._moves(right):
                bounds[left].append((sign, self._number(right)))
            else:
                bound = Goal(self.model.address(right)) if self._moves(right) else self._number(right)
                limits.append(Limit(Goal(self.model.address(left)), sign, bound))
        named = [place for place in self.cells if self._moves(place)]
        labels = dict(zip(named, Labels(self.base, self.marks).distinct([(at, "") for at in named]), strict=True))
        labels |= {place: text for text, place in self.spare.items()}
        choices = [self._choice(place, given) for place, given in bounds.items()]
        return choices, limits, {self.model.address(place): label for place, label in labels.items()}

    def _choice(self, place: Place, bounds: Sequence[tuple[str, float]]) -> Choice:
        kinds = {each.relation for each in self.solver.constraints if each.left == place}
        lows, highs = ([bound for sign, bound in bounds if sign != other] for other in ("<=", ">="))
        if Relation.BINARY in kinds:
            lows, highs = [*lows, 0.0], [*highs, 1.0]
        low = max(lows, default=0.0 if self.solver.non_negative else -math.inf)
        high = min(highs, default=math.inf)
        if whole := bool(kinds & {Relation.INTEGER, Relation.BINARY}):
            low = float(math.ceil(low - PRECISION)) if math.isfinite(low) else low
            high = float(math.floor(high + PRECISION)) if math.isfinite(high) else high
        if low > high:
            raise InputError(
                f"No plan is feasible: Solver's constraints hold {self.model.address(place)} to at least {low:g} and"
                f" at most {high:g}. Loosen one."
            )
        return Choice("", place, self.base.value_at(place) or 0.0, low=low, high=high, step=1.0 if whole else None)

    def _moves(self, place: Place) -> bool:
        return key_of(*place) in self.moving

    def _name(self, place: Place) -> str:
        return next((text for text, at in self.spare.items() if at == place), self.model.address(place))

    def _number(self, place: Place) -> float:
        if not isinstance(value := self.base.value_at(place), float | int | None):
            shown = getattr(value, "code", None) or f'"{value}"'
            raise InputError(f"A Solver constraint reads {self._name(place)}, which is {shown}. Make it a number.")
        return float(value or 0)

    def _refuse_if_broken(self, left: Place, sign: str, right: Place) -> None:
        excess = self._number(left) - self._number(right)
        if (sign != ">=" and excess > PRECISION) or (sign != "<=" and excess < -PRECISION):
            raise InputError(
                f"No plan is feasible: Solver's constraint {self._name(left)} {sign} {self._name(right)} fails, and no"
                " changing cell moves it. Correct it or delete it."
            )
