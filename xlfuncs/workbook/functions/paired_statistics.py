"""Statistics of pairs of numbers: correlation, covariance, the straight line through them, and sums of squares."""

import math
from collections.abc import Callable, Iterable, Sequence
from operator import mul
from typing import NamedTuple

from xlfuncs.cells.values import DIV0, NA, NUM
from xlfuncs.workbook.functions.aggregates import added
from xlfuncs.workbook.functions.broadcast import common_shape
from xlfuncs.workbook.functions.coercion import checked
from xlfuncs.workbook.functions.operands import Array, Cells
from xlfuncs.workbook.functions.registry import function


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    total: float = sum(map(mul, left, right))
    if not math.isfinite(total):
        raise NUM
    return total


def centred(numbers: Sequence[float]) -> tuple[float, list[float]]:
    """Return the mean, and each number's distance from it. Equal numbers are at a distance of exactly 0."""
    mean = numbers[0] if min(numbers) == max(numbers) else math.fsum(numbers) / len(numbers)
    return mean, [number - mean for number in numbers]


class Moments(NamedTuple):
    """The means of paired numbers, and the sums of squares and products about them."""

    pairs: int
    mean_x: float
    mean_y: float
    xx: float
    xy: float
    yy: float


def _pairs(first: Array, second: Array) -> list[tuple[float, float]]:
    """Return the pairs in which both cells are numbers. The blank rest of whole columns or rows is not read."""
    if first.height * first.width != second.height * second.width:
        raise NA
    shape = common_shape([first, second])[1] if first.shape == second.shape else None
    if shape is None or _repeats_a_number(first, *shape):
        cells = zip(first.cells, second.cells, strict=True)
    else:
        cells = zip(first.stretched(*shape), second.stretched(*shape), strict=True)
    without_errors = ((checked(one), checked(other)) for one, other in cells)
    return [(one, other) for one, other in without_errors if type(one) is float and type(other) is float]


def _repeats_a_number(array: Array, height: int, width: int) -> bool:
    """Tell whether an array has a number beyond its first rows and columns, which include all that it stores."""
    cells = array.stretched(height, width)
    below = cells[-width:] if height < array.height else []
    beside = cells[width - 1 :: width] if width < array.width else []
    return float in map(type, below + beside)


def _moments(known_y: Cells, known_x: Cells) -> Moments:
    """Return the moments of two ranges. The last are kept, for a FORECAST that is filled down."""
    ys, xs = known_y.array(), known_x.array()
    partner, kept = ys.memo.get(Moments, (None, None))
    if partner is xs and isinstance(kept, Moments):
        return kept
    if not (pairs := _pairs(ys, xs)):
        raise DIV0
    (mean_y, y), (mean_x, x) = map(centred, zip(*pairs, strict=True))
    moments = Moments(len(pairs), mean_x, mean_y, dot(x, x), dot(x, y), dot(y, y))
    ys.memo[Moments] = xs, moments
    return moments


@function("SLOPE")
def slope(known_y: Cells, known_x: Cells) -> float:
    moments = _moments(known_y, known_x)
    return moments.xy / moments.xx


@function("FORECAST", "FORECAST.LINEAR")
def forecast(x: float, known_y: Cells, known_x: Cells) -> float:
    moments = _moments(known_y, known_x)
    return moments.mean_y + moments.xy / moments.xx * (x - moments.mean_x)


@function("INTERCEPT")
def intercept(known_y: Cells, known_x: Cells) -> float:
    return forecast(0.0, known_y, known_x)


@function("CORREL", "PEARSON")
def correlation(first: Cells, second: Cells) -> float:
    moments = _moments(first, second)
    return max(-1.0, min(1.0, moments.xy / math.sqrt(moments.xx) / math.sqrt(moments.yy)))


@function("RSQ")
def r_squared(known_y: Cells, known_x: Cells) -> float:
    return correlation(known_y, known_x) ** 2


@function("STEYX")
def standard_error(known_y: Cells, known_x: Cells) -> float:
    moments = _moments(known_y, known_x)
    return math.sqrt(max(0.0, moments.yy - moments.xy / moments.xx * moments.xy) / (moments.pairs - 2))


@function("COVARIANCE.P", "COVAR")
def population_covariance(first: Cells, second: Cells) -> float:
    moments = _moments(first, second)
    return moments.xy / moments.pairs


@function("COVARIANCE.S")
def sample_covariance(first: Cells, second: Cells) -> float:
    moments = _moments(first, second)
    return moments.xy / (moments.pairs - 1)


def _sum_over_pairs(term: Callable[[float, float], float], xs: Cells, ys: Cells) -> float:
    if not (pairs := _pairs(xs.array(), ys.array())):
        raise DIV0
    return added([term(x, y) for x, y in pairs])


@function("SUMX2MY2")
def sum_of_differences_of_squares(xs: Cells, ys: Cells) -> float:
    return _sum_over_pairs(lambda x, y: x * x - y * y, xs, ys)


@function("SUMX2PY2")
def sum_of_sums_of_squares(xs: Cells, ys: Cells) -> float:
    return _sum_over_pairs(lambda x, y: x * x + y * y, xs, ys)


@function("SUMXMY2")
def sum_of_squared_differences(xs: Cells, ys: Cells) -> float:
    return _sum_over_pairs(lambda x, y: (x - y) ** 2, xs, ys)
