"""Making a kernel out of a NumPy function of numbers, with Excel's conversions and errors around it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from xlfuncs.cells.values import DIV0, NUM
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.kernels.broadcast import CellKernel, broadcast
from xlfuncs.workbook.vectorized.kernels.coercion import failing, fault_where, read
from xlfuncs.workbook.vectorized.kernels.values import (
    FLOAT,
    Argument,
    Batch,
    Block,
    Kernel,
    Mask,
    NoKernel,
    Numbers,
    Trials,
    may_hold,
)

OfNumbers = Callable[..., Numbers]
"""A NumPy function of numbers."""

_F = TypeVar("_F", bound=Callable[..., Any])


def strict(function: _F) -> _F:
    """Make overflow and the like raise FloatingPointError. The processor's flags tell, with no pass over results."""
    return np.errstate(all="raise", under="ignore")(function)


def quiet(function: _F) -> _F:
    """Let overflow and the like give infinities and NaN, with no warning."""
    return np.errstate(all="ignore")(function)


def numeric(function: OfNumbers, counts: Sequence[int], divides_by_zero: Callable[..., Mask] | None = None) -> Kernel:
    """Return the kernel of a function of numbers, which takes any of `counts` arguments.

    A result that is not finite is #NUM!, or #DIV/0! where `divides_by_zero` says so.
    """
    flagged, unflagged = strict(function), quiet(function)

    def kernel(*args: Argument) -> Batch:
        if len(args) not in counts:
            raise NoKernel
        has_vector = False
        for arg in args:
            if type(arg) is np.ndarray and arg.dtype is FLOAT:
                has_vector = True
            elif type(arg) is not float:
                # Given single cells, the kernel gives one.
                return broadcast(cast(CellKernel, kernel), args) if Block in map(type, args) else in_general(args)
        try:
            return flagged(*args) if has_vector else float(flagged(*np.array(args)))
        except (FloatingPointError, ZeroDivisionError):
            return in_general(args)

    def in_general(args: Sequence[Argument]) -> Trials:
        given, faults = zip(*map(read, args), strict=True)
        numbers = [np.float64(each) if type(each) is float else each for each in given]
        result = unflagged(*numbers)
        if (sound := np.isfinite(result)).all():
            return failing(result, *faults)
        by_zero = fault_where(~sound & divides_by_zero(*numbers), DIV0) if divides_by_zero else None
        return failing(np.where(sound, result, 0.0), *faults, by_zero, fault_where(~sound, NUM))

    return kernel


def without_truths(kernel: Kernel) -> Kernel:
    """Return a kernel for the Analysis ToolPak's strict numbers. TRUE, FALSE and an omitted argument raise NoKernel."""

    def guarded(*args: Argument) -> Batch:
        cells = (cell for arg in args for cell in (arg.cells if type(arg) is Block else (arg,)))
        if any(cell is OMITTED or may_hold(cell, bool) for cell in cells):
            raise NoKernel
        return kernel(*args)

    return guarded


def patched(result: Numbers, borderline: Mask, exact: Callable[..., float], *args: Numbers) -> Numbers:
    """Write the scalar function's answer into a fresh result, in the few trials where the last digits decide it."""
    if not isinstance(result, np.ndarray) or not result.ndim:
        return exact(*map(float, args)) if borderline else result
    if np.count_nonzero(borderline):
        columns = [np.broadcast_to(arg, len(result))[borderline].tolist() for arg in args]
        result[borderline] = list(map(exact, *columns))
    return result
