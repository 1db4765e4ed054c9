"""What a search gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.simulation.optimize.goals import Goal, Limit
from xlfuncs.simulation.results import Outcome
from xlfuncs.workbook.model import Problem


class SearchProgress(NamedTuple):
    stage: str  # such as "Searching"
    plans: int  # tried so far
    best: float | None  # the goal of the best plan so far that meets the limits


OnProgress = Callable[[SearchProgress], None]


class Estimate(NamedTuple):
    value: float  # NaN where a trial ended in an error
    error: float  # its standard error, which is 0 in a model with no draws


class ScoredPlan(NamedTuple):
    """A value for each choice, scored on draws that the search did not see."""

    choices: dict[str, Value]
    goal: Estimate
    limits: list[Estimate]  # the left side of each limit
    allowed: bool  # whether each value is one that its choice offers. Today's may not be.
    feasible: bool  # whether it is allowed and meets every limit
    behind: Estimate  # how much worse its goal is than the best plan's, on the same draws


class LimitResult(NamedTuple):
    """A limit at the best plan."""

    limit: Limit
    value: Estimate  # of its left side
    bound: float  # its right side
    margin: float  # how far inside the bound a plan had to be, for simulation error
    cost: float | None  # how much better the goal is without it: 0 if it does not bind, and None if not found


@dataclass(frozen=True)
class Optimization:
    goal: Goal
    maximize: bool
    best: ScoredPlan
    today: ScoredPlan  # with each choice at its base
    runners_up: list[ScoredPlan]  # from the best
    limits: list[LimitResult]
    outcomes: list[Outcome]  # at the best plan, on the fresh draws
    addresses: dict[str, str]  # of each choice
    proved: bool  # Otherwise it is only the best found.
    method: str  # "enumeration", "linear programming", "Nelder-Mead search" or "differential evolution"
    plans_tried: int
    trials: int  # for each plan in the search, and 1 in a model with no draws
    fresh_trials: int
    seed: int
    notes: list[str]
    problems: list[Problem]  # of the workbook at rest
