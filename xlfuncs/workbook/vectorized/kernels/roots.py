"""The rate at which cash flows are worth nothing, in all trials at once. No trial's steps depend on another's."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.workbook.vectorized.kernels.values import Numbers, Vector

Years = Sequence[Numbers] | None
"""When each flow falls, in order of time. None stands for one flow in each period."""

_FIRST_STEPS, _STEPS = 2, 60
_SETTLED = 1e-10  # After a step of Newton's this small, the next would be lost in rounding.
_USUAL_RATES = -0.5, 10.0  # Outside these, the scalar function may overflow or give up, so it is left to decide.


def rates_of_return(flows: Sequence[Numbers], years: Years, guess: float, count: int) -> Vector:
    """Return the rate that the scalar function finds in each trial, or NaN where only that function can tell."""
    # Read backwards, the flows bound the negative rates.
    has_one_rate = _sign_changes(flows, count) + _sign_changes(flows[::-1], count) == 1
    rates = _only_rate(flows, years, has_one_rate) if has_one_rate.any() else np.full(count, np.nan)
    if len(others := np.flatnonzero(~has_one_rate)):
        their_years = years and _within(years, others)
        rates[others] = _rate_from_guess(_within(flows, others), their_years, np.full(len(others), guess))
    return np.where((rates > _USUAL_RATES[0]) & (rates < _USUAL_RATES[1]), rates, np.nan)


def _within(series: Sequence[Numbers], trials: Vector) -> list[Numbers]:
    return [each[trials] if isinstance(each, np.ndarray) else each for each in series]


def _sign_changes(flows: Sequence[Numbers], count: int) -> Vector:
    """Count the changes of sign in the running total, which bound the number of positive rates (Norstrom, 1972)."""
    so_far, changes = np.zeros(count), np.zeros(count, np.int32)
    above = below = np.zeros(count, bool)
    for flow in flows:
        so_far += flow
        rises, falls = so_far > 0, so_far < 0
        changes += (rises & below) | (falls & above)
        above, below = rises | (above & ~falls), falls | (below & ~rises)
    changes += 2 * (so_far == 0)
    return changes


def _only_rate(flows: Sequence[Numbers], years: Years, wanted: Vector) -> Vector:
    """Return the one rate of each wanted trial by Newton's method, or NaN where it does not settle.

    The first steps solve log(inflows / outflows) = 0 in the logarithm of the discount factor, which is nearly a
    straight line. The others, on the present value itself, cost less than half as much.
    """
    sides = [[np.maximum(sign * flow, 0.0) for flow in flows] for sign in (1.0, -1.0)]
    for side in sides:
        while side and not np.any(side[-1]):
            side.pop()
    discount, moving = np.ones(len(wanted)), wanted.copy()
    for _ in range(_FIRST_STEPS):
        (gains, gains_slope), (costs, costs_slope) = (_value_and_slope(side, years, discount) for side in sides)
        discount *= np.exp(np.log(costs / gains) / (discount * (gains_slope / gains - costs_slope / costs)))
    for _ in range(_STEPS):
        if not moving.any():
            break
        step = np.divide(*_value_and_slope(flows, years, discount))
        discount -= np.where(moving, step, 0.0)
        moving &= np.abs(step) > _SETTLED * discount
    return np.where(wanted & ~moving & (discount > 0), 1 / discount - 1, np.nan)


def _rate_from_guess(flows: Sequence[Numbers], years: Years, rates: Vector) -> Vector:
    """Choose among several rates as the scalar function does: by Newton's method on the rate, from the guess.

    A trial is NaN if its slope changes sign on the way or its rate leaves the usual ones, since rounding could then
    lead the two searches to different roots.
    """
    moving, direction = np.ones(len(rates), bool), None
    for _ in range(_STEPS):
        discount = 1 / (1 + rates)
        worth, slope = _value_and_slope(flows, years, discount)
        direction = np.sign(slope) if direction is None else direction
        step = worth / (slope * discount * discount)
        stays = (slope * direction > 0) & (rates + step > _USUAL_RATES[0]) & (rates + step < _USUAL_RATES[1])
        rates = np.where(moving, np.where(stays, rates + step, np.nan), rates)
        moving &= stays & (np.abs(step) > _SETTLED * (1 + rates))
        if not moving.any():
            break
    return np.where(moving, np.nan, rates)


def _value_and_slope(flows: Sequence[Numbers], years: Years, discount: Vector) -> tuple[Vector, Vector]:
    """Return the flows' present value and its slope in the discount factor. Even periods go by Horner's rule."""
    worth, slope = np.zeros(len(discount)), np.zeros(len(discount))
    if years is None:
        for flow in reversed(flows):
            slope *= discount
            slope += worth
            worth *= discount
            worth += flow
        return worth, slope
    decay = np.log(discount)
    for flow, year in zip(flows, years, strict=False):
        term = np.exp(decay * year)
        term *= flow
        worth += term
        term *= year
        slope += term
    return worth, slope / discount
