"""Variance, skewness, PRODUCT and the other summaries that read all their numbers at once, unsorted."""

import math
from collections.abc import Callable

from xlfuncs.cells.values import DIV0, NA, NUM
from xlfuncs.workbook.functions.aggregate_inputs import (
    numbers_of,
    of_numbers,
    values_of,
)
from xlfuncs.workbook.functions.aggregates import added, mean
from xlfuncs.workbook.functions.registry import RangeOrValue, function

Statistic = Callable[[list[float]], float]


def _squared_deviations(numbers: list[float]) -> float:
    """Return the sum of squares about the mean, in two passes so that a large mean costs no digits."""
    if not numbers:
        raise NUM
    centre = mean(numbers)
    return 0.0 if min(numbers) == max(numbers) else math.fsum([(each - centre) ** 2 for each in numbers])


def _sample_variance(numbers: list[float]) -> float:
    if not numbers:
        raise DIV0
    return _squared_deviations(numbers) / (len(numbers) - 1)


def _population_variance(numbers: list[float]) -> float:
    if not numbers:
        raise DIV0
    return _squared_deviations(numbers) / len(numbers)


def _mean_deviation(numbers: list[float]) -> float:
    if not numbers:
        raise NUM
    centre = mean(numbers)
    return mean([abs(each - centre) for each in numbers])


def _geometric_mean(numbers: list[float]) -> float:
    if min(numbers, default=0) <= 0:
        raise NUM
    return math.exp(math.fsum(map(math.log, numbers)) / len(numbers))


def _harmonic_mean(numbers: list[float]) -> float:
    if not numbers:
        raise NA
    if min(numbers) <= 0:
        raise NUM
    return 1 / mean([1 / each for each in numbers])


def _standard_powers(numbers: list[float], power: int, variance: Statistic) -> float:
    """Return the sum of a power of the standard scores. It takes at least as many numbers as the power."""
    if len(numbers) < power:
        raise DIV0
    centre, spread = mean(numbers), math.sqrt(variance(numbers))
    return math.fsum([((each - centre) / spread) ** power for each in numbers])


def _skewness(numbers: list[float]) -> float:
    """Return the adjusted Fisher-Pearson coefficient, G1 in Joanes and Gill (1998)."""
    n = len(numbers)
    return _standard_powers(numbers, 3, _sample_variance) * n / ((n - 1) * (n - 2))


def _kurtosis(numbers: list[float]) -> float:
    """Return a sample's excess kurtosis, G2 in Joanes and Gill (1998)."""
    n, powers = len(numbers), _standard_powers(numbers, 4, _sample_variance)
    return (powers * n * (n + 1) / (n - 1) - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))


def _declare(names: str, statistic: Statistic, read: Callable[..., list[float]] = numbers_of) -> None:
    """Enter a statistic of any number of arguments into the registry, under each of some names."""

    @function(*names.split())
    def summary(first: RangeOrValue, *others: RangeOrValue) -> float:
        return of_numbers(statistic, (first, *others), read)


def _root(variance: Statistic) -> Statistic:
    return lambda numbers: math.sqrt(variance(numbers))


_declare("PRODUCT", lambda numbers: math.prod(numbers or [0.0]))
_declare("SUMSQ", lambda numbers: added([each * each for each in numbers]))
_declare("VAR VAR.S", _sample_variance)
_declare("VARP VAR.P", _population_variance)
_declare("STDEV STDEV.S", _root(_sample_variance))
_declare("STDEVP STDEV.P", _root(_population_variance))
_declare("DEVSQ", _squared_deviations)
_declare("AVEDEV", _mean_deviation)
_declare("GEOMEAN", _geometric_mean)
_declare("HARMEAN", _harmonic_mean)
_declare("SKEW", _skewness)
_declare("SKEW.P", lambda numbers: _standard_powers(numbers, 3, _population_variance) / len(numbers))
_declare("KURT", _kurtosis)
_declare("AVERAGEA", mean, values_of)
_declare("MINA", lambda numbers: min(numbers, default=0.0), values_of)
_declare("MAXA", lambda numbers: max(numbers, default=0.0), values_of)
_declare("VARA", _sample_variance, values_of)
_declare("VARPA", _population_variance, values_of)
_declare("STDEVA", _root(_sample_variance), values_of)
_declare("STDEVPA", _root(_population_variance), values_of)
