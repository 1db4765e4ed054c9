"""Draws from a DIST_DISCRETE whose values or chances differ from trial to trial."""

from itertools import zip_longest

import numpy as np

from xlfuncs.cells.values import NA
from xlfuncs.engine.distributions.nearest import TIE
from xlfuncs.engine.distributions.parameters import rounded
from xlfuncs.formulas.arguments.kinds import NumberOrNearest
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Block,
    NoKernel,
    Vector,
    is_numbers,
)

_CHANCES_SLACK = 1e-9  # Chances that miss 1 by more are left to DIST_DISCRETE itself.
_QUANTILE_SLACK = 2e-12  # the allowance for rounding that Discrete.quantile makes


def draw_discrete(
    count: int, probabilities: Vector, values: Argument, chances: Argument, base: Argument = None
) -> Vector:
    """Draw by inversion from a DIST_DISCRETE whose lists differ from trial to trial. Axes: outcome, trial.

    A trial whose probability is NaN gets its base case: `base`, or else the mean.
    """
    if type(values) is not Block or type(chances) is not Block or min(values.shape) > 1 or min(chances.shape) > 1:
        raise NoKernel
    listed = [row for row in zip_longest(values.cells, chances.cells, fillvalue=NA) if not all(map(_is_empty, row))]
    rows = [(value, chance) for value, chance in listed if is_numbers(value) and is_numbers(chance)]
    is_nearest = NumberOrNearest.is_nearest(base)
    if not rows or len(rows) < len(listed) or not (_is_empty(base) or is_numbers(base) or is_nearest):
        raise NoKernel
    outcomes, weights = (np.array([np.broadcast_to(cell, count) for cell in side]) for side in zip(*rows, strict=True))
    totals = weights.sum(axis=0)
    if (weights < 0).any() or (abs(totals - 1) > _CHANCES_SLACK).any():
        raise NoKernel
    order = np.argsort(outcomes, axis=0, kind="stable")
    outcomes, weights = np.take_along_axis(rounded(outcomes), order, 0), np.take_along_axis(weights / totals, order, 0)
    passed = (weights[:-1].cumsum(axis=0) < probabilities * (1 - _QUANTILE_SLACK)).sum(axis=0)
    base_case = base if is_numbers(base) else (outcomes * weights).sum(axis=0)
    if is_nearest:
        distances = np.where(weights > 0, abs(outcomes - base_case), np.inf)
        base_case = outcomes[np.argmax(distances * (1 - TIE) <= distances.min(axis=0), axis=0), np.arange(count)]
    return np.where(np.isnan(probabilities), base_case, outcomes[passed, np.arange(count)])


def _is_empty(cell: Argument) -> bool:
    return cell is None or (cell is OMITTED or (type(cell) is str and not cell))
