"""Least squares on any number of variables: LINEST, TREND, and their exponential forms LOGEST and GROWTH."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xlfuncs.cells.values import NA, NUM, REF, Rows, Value
from xlfuncs.workbook.functions.matrix import only_numbers
from xlfuncs.workbook.functions.operands import Array, Cells, Refused
from xlfuncs.workbook.functions.paired_statistics import centred, dot
from xlfuncs.workbook.functions.registry import function

_COLLINEAR = 1e-12  # A variable with a smaller share of its length left unexplained has only rounding left.
MAX_WORK = 100_000_000
"""The most that observations times the square of the variables may come to: 24,000 observations of 64 variables."""

Vector = list[float]


class Fit(NamedTuple):
    """A least-squares fit. A variable that was dropped has a slope and a variance factor of 0."""

    slopes: Vector
    intercept: float
    variance_factors: Vector  # of each slope and then the intercept, for a residual variance of 1
    explained: float  # sum of squares
    residual: float  # sum of squares
    rank: int
    dof: int


def _minus(vector: Vector, times: float, other: Vector) -> Vector:
    return [mine - times * theirs for mine, theirs in zip(vector, other, strict=True)]


def _least_squares(y: Vector, variables: Sequence[Vector], has_intercept: bool) -> Fit:
    """Fit by modified Gram-Schmidt, which is as stable as Householder's QR when y is swept too (Björck, 1967).

    As in Excel, a variable that the others explain is dropped and uses no degree of freedom. We drop the later one.
    """
    count = len(variables)
    if len(y) * count * min(count, len(y)) > MAX_WORK or count * count > MAX_WORK:
        raise Refused(
            f"it fits {count:,} variables to {len(y):,} observations, over the limit of {MAX_WORK:,} for observations"
            " times variables squared. Use fewer of either"
        )
    means: Vector = []
    basis: list[tuple[Vector, Vector, float]] = []  # a direction, its weights on the variables, its squared length
    for position, variable in enumerate(variables):
        mean, direction = centred(variable) if has_intercept else (0.0, variable)
        means.append(mean)
        weights = [float(other == position) for other in range(count)]
        for earlier, earlier_weights, square in basis:
            share = dot(direction, earlier) / square
            direction, weights = _minus(direction, share, earlier), _minus(weights, share, earlier_weights)
        square = dot(direction, direction)
        if square > _COLLINEAR**2 * dot(variable, variable) and len(basis) + has_intercept < len(y):
            basis.append((direction, weights, square))
    mean_y, residuals = centred(y) if has_intercept else (0.0, y)
    slopes, explained = [0.0] * count, 0.0
    for direction, weights, square in basis:
        share = dot(residuals, direction) / square
        residuals, slopes = _minus(residuals, share, direction), _minus(slopes, -share, weights)
        explained += share * share * square
    factors = [math.fsum(weights[at] ** 2 / square for _, weights, square in basis) for at in range(count)]
    factors.append(1 / len(y) + sum(dot(weights, means) ** 2 / square for _, weights, square in basis))
    dof = len(y) - len(basis) - has_intercept
    residual = dot(residuals, residuals) if dof else 0.0
    return Fit(slopes, mean_y - dot(slopes, means), factors, explained, residual, len(basis), dof)


def _columns(cells: Cells) -> list[Vector]:
    numbers = only_numbers(cells)
    return [numbers[start :: cells.width] for start in range(cells.width)]


def _rows(cells: Cells) -> list[Vector]:
    numbers = only_numbers(cells)
    return [numbers[start : start + cells.width] for start in range(0, len(numbers), cells.width)]


def _positions(cells: Cells) -> Array:
    """Return 1, 2, 3 and so on in the shape of these cells, which stands for an x that is left out."""
    return Array([position + 1.0 for position in range(len(only_numbers(cells)))], *cells.shape)


def _fit(known_y: Cells, known_x: Cells | None, has_intercept: bool | None, *, exponential: bool) -> Fit:
    """Fit y to x. Beside a column of y each column of x is a variable, and beside a row each row is."""
    y, known_x = only_numbers(known_y), known_x or _positions(known_y)
    if known_x.shape == known_y.shape:
        variables = [only_numbers(known_x)]
    elif known_y.shape == (known_x.height, 1):
        variables = _columns(known_x)
    elif known_y.shape == (1, known_x.width):
        variables = _rows(known_x)
    else:
        raise REF
    if exponential and min(y) <= 0:
        raise NUM
    return _least_squares(list(map(math.log, y)) if exponential else y, variables, has_intercept is not False)


def _table(fit: Fit, has_intercept: bool | None, with_statistics: bool, *, exponential: bool) -> Array:
    """Return LINEST's table, in which the last variable comes first."""
    coefficients = [*reversed(fit.slopes), fit.intercept]
    rows: Rows = [[math.exp(each) if exponential else each for each in coefficients]]
    if with_statistics:
        variance, total = fit.residual / fit.dof if fit.dof else 0.0, fit.explained + fit.residual
        *errors, intercept_error = (math.sqrt(factor * variance) for factor in fit.variance_factors)
        f_ratio = fit.explained / fit.rank / variance if variance and fit.rank else NUM
        unused: list[Value] = [NA] * (len(errors) - 1)
        rows += [
            [*reversed(errors), NA if has_intercept is False else intercept_error],
            [fit.explained / total if total else 1.0, math.sqrt(variance), *unused],
            [f_ratio, float(fit.dof), *unused],
            [fit.explained, fit.residual, *unused],
        ]
    if not all(math.isfinite(cell) for row in rows for cell in row if type(cell) is float):
        raise NUM
    return Array.from_rows(rows)


def _predictions(
    known_y: Cells, known_x: Cells | None, new_x: Cells | None, has_intercept: bool | None, *, exponential: bool
) -> Array:
    fit = _fit(known_y, known_x, has_intercept, exponential=exponential)
    new_x, count = new_x or known_x or _positions(known_y), len(fit.slopes)
    if count == 1:
        points, shape = [[x] for x in only_numbers(new_x)], new_x.shape
    elif known_y.width == 1 and new_x.width == count:
        points, shape = _rows(new_x), (new_x.height, 1)
    elif known_y.height == 1 and new_x.height == count:
        points, shape = _columns(new_x), (1, new_x.width)
    else:
        raise REF
    fitted = (fit.intercept + dot(fit.slopes, point) for point in points)
    return Array([math.exp(each) if exponential else each for each in fitted], *shape)


@function("LINEST")
def linear_fit(y: Cells, x: Cells | None = None, intercept: bool | None = None, statistics: bool = False) -> Array:
    return _table(_fit(y, x, intercept, exponential=False), intercept, statistics, exponential=False)


@function("LOGEST")
def exponential_fit(y: Cells, x: Cells | None = None, intercept: bool | None = None, statistics: bool = False) -> Array:
    return _table(_fit(y, x, intercept, exponential=True), intercept, statistics, exponential=True)


@function("TREND")
def trend(y: Cells, x: Cells | None = None, new_x: Cells | None = None, intercept: bool | None = None) -> Array:
    return _predictions(y, x, new_x, intercept, exponential=False)


@function("GROWTH")
def growth(y: Cells, x: Cells | None = None, new_x: Cells | None = None, intercept: bool | None = None) -> Array:
    return _predictions(y, x, new_x, intercept, exponential=True)
