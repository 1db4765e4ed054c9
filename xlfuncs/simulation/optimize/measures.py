"""What a search measures in each plan: the goal and both sides of each limit, with their standard errors."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.simulation.optimize.goals import Goal, Limit
from xlfuncs.simulation.optimize.problem import Scores
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.workbook import Book
from xlfuncs.workbook.addresses import Place

_RANKS = 2  # standard deviations of a percentile's rank, on each side, over which its error is averaged


class Measure(NamedTuple):
    """The mean or a percentile of one of the model's targets, or else a constant."""

    target: int | None
    percentile: float | None = None
    constant: float = 0.0
    chance_of: str = ""  # the target's name, if its mean was asked for as a chance

    def estimate(self, values: Array) -> tuple[Array, Array]:
        """Return each plan's value and its standard error. The axes of `values` are plan, target and trial.

        A percentile's error comes from the order statistics around it (Woodruff, 1952).
        """
        if self.target is None:
            return np.full(len(values), self.constant), np.zeros(len(values))
        trials, count = values[:, self.target], values.shape[2]
        if self.chance_of and ((trials < 0) | (trials > 1)).any():
            raise InputError(
                f'{self.chance_of} is an amount, so it has no chance. Put a test such as =OUTCOME(B9>0, "Gain") in a'
                " cell, and ask for the chance of that."
            )
        if self.percentile is None:
            offsets = trials - trials[:, :1]  # so that a figure which no draw moves is exact, and has no error
            return trials[:, 0] + offsets.mean(axis=1), offsets.std(axis=1) / np.sqrt(max(count - 1, 1))
        share = self.percentile / 100
        reach = _RANKS * np.sqrt(share * (1 - share) / count)
        low, middle, high = np.quantile(trials, np.clip([share - reach, share, share + reach], 0, 1), axis=1)
        return middle, (high - low) / (2 * _RANKS)


class Measures(NamedTuple):
    goal: Measure
    sign: float  # that makes the goal a loss
    sides: Sequence[tuple[Measure, Measure]]  # of each limit
    signs: Array  # that make each limit's left side less its right an excess

    def scores(self, values: Array) -> Scores:
        # Axes: limit, side, value or error, plan.
        found = np.array([[side.estimate(values) for side in sides] for sides in self.sides])
        (left, left_error), (right, right_error) = found.reshape(-1, 2, 2, len(values)).transpose(1, 2, 3, 0)
        size = np.maximum(np.abs(left), np.abs(right))
        # The sum of two errors is at least the error of their difference, however the sides are correlated.
        loss = self.sign * self.goal.estimate(values)[0]
        return Scores(loss, self.signs * (left - right), size, left_error + right_error)


def calculated_cells(book: Book, goals: Collection[Goal], changing: Collection[Place]) -> list[str]:
    """Return those of some goals' names that lead to a calculated cell. The rest may be outcomes or constants."""
    names = []
    for name in dict.fromkeys(goal.name for goal in goals):
        try:
            place = _place(book, name)
        except InputError:
            continue
        formulas = book.model.sheets[place[0]].formulas
        spills = (formula.area for formula in formulas.values() if formula.area)
        if place in changing or place[1:] in formulas or any(area.holds(*place[1:]) for area in spills):
            names.append(name)
    return names


def measure(prepared: Prepared, goal: Goal | float, cells: Collection[str]) -> Measure:
    """Find a goal among the outcomes, and then among the cells. `cells` are the names of further outcomes."""
    if not isinstance(goal, Goal):
        return Measure(None, constant=goal)
    chance_of = goal.name if goal.is_chance else ""
    for name, target in prepared.outcomes:
        if name.casefold() == goal.name.casefold():
            return Measure(prepared.targets.index(target), goal.percentile, chance_of=chance_of)
    try:
        place = _place(prepared.book, goal.name)
    except InputError as error:
        raise InputError(f"{error} The outcomes are {', '.join(name for name, _ in prepared.outcomes[:10])}.") from None
    if goal.name in cells:
        return Measure(prepared.targets.index((place, None)), goal.percentile, chance_of=chance_of)
    if not isinstance(value := prepared.model.sheets[place[0]].values.get(place[1:]), int | float):
        holds = "is empty" if value is None else f'holds "{value}"'
        raise InputError(f"{goal.name} {holds}, but a goal or a limit needs a number. Type one there.")
    return Measure(None, constant=float(value))


def measures(prepared: Prepared, goal: Goal, sign: float, limits: Sequence[Limit], cells: Collection[str]) -> Measures:
    if (aim := measure(prepared, goal, cells)).target is None:
        raise InputError(f"The goal {goal.name} holds no formula, so no choice can move it. Name a result.")
    sides = [(measure(prepared, limit.goal, cells), measure(prepared, limit.bound, cells)) for limit in limits]
    return Measures(aim, sign, sides, np.array([-1.0 if limit.relation == ">=" else 1.0 for limit in limits]))


def _place(book: Book, name: str) -> Place:
    sheet, area = book.locate(name)
    if area.size > 1 and area not in book.model.sheets[sheet].merged:
        raise InputError(f"{name} is {area.size:,} cells ({area}). Name one cell in each goal and limit.")
    return sheet, area.top, area.left
