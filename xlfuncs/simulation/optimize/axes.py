"""A model's choices as the axes of a search, and a point of the search as a value for each choice."""

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.simulation.choices.choice import Choice
from xlfuncs.simulation.optimize.problem import Space

_ROUNDING = 1e-9  # of a step, so that "0 to 0.3 step 0.1" reaches its end


def space_of(choices: Sequence[Choice]) -> Space:
    """Return the search space. A listed choice's axis is its index, and a stepped one's its count of steps."""
    if len(tables := [choice.address for choice in choices if choice.scenarios]) > 1:
        raise InputError(
            f"The RiskSimtables in {tables[0]} and {tables[1]} move in step, but a search would mix their values. Put"
            " one CHOICE of the scenario's number in a cell and look each value up with INDEX, or make each a CHOICE."
        )
    low, high, start = np.array([_axis(choice) for choice in choices], float).T
    whole = np.array([bool(choice.options or choice.step) for choice in choices])
    return Space([choice.label for choice in choices], low, high, whole, start)


def values_at(choices: Sequence[Choice], point: Array) -> list[Value]:
    return [_value(choice, at) for choice, at in zip(choices, point.tolist(), strict=True)]


def _axis(choice: Choice) -> tuple[float, float, float]:
    """Return the lowest and highest coordinates, and today's."""
    if choice.options:
        return 0, len(choice.options) - 1, choice.options.index(choice.base) if choice.base in choice.options else 0
    if choice.low > choice.high:
        raise InputError(
            f"No plan is feasible: {choice.label} must be at least {choice.low:g} and at most {choice.high:g}."
            " Loosen one of these."
        )
    ends = np.array([choice.low, choice.high, choice.base if isinstance(choice.base, int | float) else 0.0])
    if choice.step:
        ends = np.floor((ends - choice.origin) / choice.step + _ROUNDING)
    return ends[0], ends[1], ends[2]


def _value(choice: Choice, at: float) -> Value:
    if choice.options:
        return choice.options[int(at)]
    return _stepped(choice.origin, choice.step, at) if choice.step else at


@lru_cache(4096)
def _stepped(origin: float, step: float, count: float) -> float:
    """Add steps in decimals, so that three steps of 0.1 are the 0.3 that a lookup table holds."""
    return float(Decimal(str(origin)) + int(count) * Decimal(str(step)))
