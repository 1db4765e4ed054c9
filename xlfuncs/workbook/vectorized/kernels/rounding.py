"""Rounding. NumPy rounds the numbers that lie clear of a step, and the scalar function the few that lie near one."""

import numpy as np

from xlfuncs.workbook.functions.comparison import NEAR
from xlfuncs.workbook.vectorized.kernels.numeric import OfNumbers, numeric, patched, without_truths
from xlfuncs.workbook.vectorized.kernels.scalar import scalar_number
from xlfuncs.workbook.vectorized.kernels.values import Kernel, NoKernel, Numbers

_MOST_PLACES = 15
_EXACT_BELOW = 1e12  # Such a whole number, or one with a half, has digits to spare among Excel's 15.
_ON_STEP = 2.5e-16  # Within this share of a step, a bit or two, a number is written as that step.
_NEAR_STEP, _NEAR_SHARE = 1e-9, 1e-13  # A quotient further than both from a step stays on its side at 15 digits.


def _to_digits(name: str, to_whole: OfNumbers, boundary: float, counts: tuple[int, ...] = (1, 2)) -> Kernel:
    """Return a kernel that rounds to some digits. `to_whole` rounds to none, and steps at the fraction `boundary`."""
    exact = scalar_number(name)

    def rounded(value: Numbers, *digits: Numbers) -> Numbers:
        if digits and (np.ndim(digits[0]) or np.abs(digits[0]) > _MOST_PLACES):
            raise NoKernel
        places = int(digits[0]) if digits else 0
        up, down = 10.0 ** max(places, 0), 10.0 ** max(-places, 0)
        scaled = value * up / down if places else value
        nearest = np.floor(scaled) + 0.5 if boundary else np.rint(scaled)
        gap, size = np.abs(scaled - nearest), np.abs(scaled)
        borderline = ~(gap > size * NEAR) | (size >= _EXACT_BELOW)
        if borderline.any():
            on_step = (gap <= size * _ON_STEP) & (size < _EXACT_BELOW)
            scaled, borderline = np.where(on_step, nearest, scaled), borderline & ~on_step
        result = to_whole(scaled) * down / up if places else to_whole(scaled)
        return patched(result + 0.0, borderline, exact, value, *digits)

    return numeric(rounded, counts)


def _to_multiple(name: str, to_whole: OfNumbers, boundary: float, counts: tuple[int, ...] = (2,)) -> Kernel:
    """Return a kernel that rounds to a multiple of a positive step, with arguments as for `_to_digits`."""
    exact = scalar_number(name)

    def rounded(value: Numbers, step: Numbers = 1.0) -> Numbers:
        if np.any(step <= 0) or (boundary and np.any(value < 0)):
            raise NoKernel
        steps = value / step
        gap = np.abs(steps - boundary - np.rint(steps - boundary))
        is_exact = (gap == 0) & (step == np.rint(step)) & (np.abs(value) < _EXACT_BELOW)
        borderline = ~(gap > _NEAR_STEP + np.abs(steps) * _NEAR_SHARE) & ~is_exact
        return patched(to_whole(steps) * step + 0.0, borderline, exact, value, step)

    return numeric(rounded, counts)


def _half_away_from_zero(value: Numbers) -> Numbers:
    return np.trunc(value + np.copysign(0.5, value))


def _away_from_zero(value: Numbers) -> Numbers:
    return np.copysign(np.ceil(np.abs(value)), value)


FUNCTIONS: dict[str, Kernel] = {
    "CEILING": _to_multiple("CEILING", np.ceil, 0.0),
    "CEILING.MATH": _to_multiple("CEILING.MATH", np.ceil, 0.0, (1, 2)),
    "FLOOR": _to_multiple("FLOOR", np.floor, 0.0),
    "FLOOR.MATH": _to_multiple("FLOOR.MATH", np.floor, 0.0, (1, 2)),
    "INT": _to_digits("INT", np.floor, 0.0, (1,)),
    "MROUND": without_truths(_to_multiple("MROUND", _half_away_from_zero, 0.5)),
    "ROUND": _to_digits("ROUND", _half_away_from_zero, 0.5),
    "ROUNDDOWN": _to_digits("ROUNDDOWN", np.trunc, 0.0),
    "ROUNDUP": _to_digits("ROUNDUP", _away_from_zero, 0.0),
    "TRUNC": _to_digits("TRUNC", np.trunc, 0.0),
}
