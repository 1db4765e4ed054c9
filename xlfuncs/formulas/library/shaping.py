"""The formulas that make the less common distributions, and those that reshape another."""

import math
from typing import Annotated

import numpy as np

from xlfuncs.engine.checks import refuse
from xlfuncs.engine.distributions import (
    Density,
    Distribution,
    Empirical,
    Integers,
    Loglogistic,
    Lognormal,
    Shifted,
    Triangular,
    Truncated,
    Weibull,
    sketches,
)
from xlfuncs.engine.distributions.compound import compound
from xlfuncs.formulas.arguments.kinds import BeliefOrNumber, Number, Positive, Probabilities, Probability
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.distributions import GROUP as GROUP
from xlfuncs.formulas.library.distributions import Values


@formula
def dist_integers(minimum: Number, maximum: Number) -> Integers:
    """A whole number in a range, where each is equally likely.

    Args:
        minimum: The least that can occur.
        maximum: The most that can occur.

    Examples:
        =DIST_INTEGERS(1, 6)
        Integers(1, 6)

    Keywords:
        discrete uniform, RANDBETWEEN, RiskIntUniform
    """
    return Integers(minimum, maximum)


@formula
def dist_weibull(shape: Number, scale: Number) -> Weibull:
    """A time to failure, such as the life of a machine.

    Args:
        shape: Above 1, the risk of failing rises with age. Below 1, it falls.
        scale: The time by which 63% have failed.

    Examples:
        =DIST_WEIBULL(2, 10)
        Weibull(2, 10)

    Keywords:
        reliability, useful life, survival, RiskWeibull
    """
    return Weibull(shape, scale)


@formula
def dist_loglogistic(shape: Number, scale: Number) -> Loglogistic:
    """A positive amount with a very long upper tail, such as a delay or a large loss.

    Args:
        shape: The smaller it is, the longer the tail. It must be above 1 for an expected value to exist.
        scale: The median.

    Examples:
        =DIST_LOGLOGISTIC(4, 30)
        Loglogistic(4, 30)

    Keywords:
        fat tails, severity, RiskLoglogistic
    """
    return Loglogistic(shape, scale)


@formula
def dist_from_logs(log_mean: Number, log_sd: Positive) -> Lognormal:
    """A lognormal from the figures that Excel's LOGNORM.DIST takes: the mean and the sd of its logarithm.

    Args:
        log_mean: The mean of the logarithm, as in LOGNORM.DIST.
        log_sd: The standard deviation of the logarithm.

    Examples:
        =DIST_FROM_LOGS(0, 1)
        Lognormal(1.6487212707, 2.1611974159)

    Keywords:
        log returns, mu and sigma, RiskLognorm2
    """
    refuse(
        abs(log_mean) + log_sd * log_sd > 200,
        "log_mean ({}) or log_sd ({}) is too large for a logarithm. For the amount's own, use DIST_LOGNORMAL.",
        *(log_mean, log_sd),
    )
    mean = np.exp(log_mean + log_sd**2 / 2)
    return Lognormal(mean, mean * np.sqrt(np.expm1(log_sd**2)))


@formula
def dist_trigen(
    low: Number, likely: Number, high: Number, low_probability: Probability = 0.1, high_probability: Probability = 0.9
) -> Triangular:
    """A three-point estimate whose low and high are not the extremes: outcomes can fall beyond them.

    Args:
        low: A low estimate.
        likely: The most likely value.
        high: A high estimate.
        low_probability: The chance of a value below the low estimate. The default is 10%.
        high_probability: The chance of a value below the high estimate. The default is 90%.

    Examples:
        =DIST_TRIGEN(90, 100, 110, 0.125, 0.875)
        Triangular(80, 100, 120)

    Keywords:
        three-point estimate, P10, P90, RiskTrigen
    """
    return sketches.trigen(low, likely, high, low_probability, high_probability)


@formula
def dist_from_cumulative(minimum: Number, maximum: Number, values: Values, probabilities: Probabilities) -> Empirical:
    """A distribution from your chances of staying at or below some values, joined by straight lines.

    Args:
        minimum: The least that can occur.
        maximum: The most that can occur.
        values: Values between them, in rising order.
        probabilities: The chance of each value or less.

    Examples:
        =DIST_FROM_CUMULATIVE(0, 10, {2; 5}, {0.3; 0.8})
        Empirical(0: 0, 0.3: 2, 0.8: 5, 1: 10)

    Keywords:
        S-curve, custom distribution, RiskCumul
    """
    _refuse_ranges(minimum, maximum)
    return sketches.from_cumulative(minimum, maximum, values, probabilities)


@formula
def dist_from_density(minimum: Number, maximum: Number, values: Values, heights: Values) -> Density:
    """A distribution that you sketch, by saying how likely some values are beside each other.

    Args:
        minimum: The least that can occur. The density is 0 there, unless it is among the values.
        maximum: The most that can occur, likewise.
        values: Values between them, in rising order.
        heights: How likely each value is beside the others, in any units.

    Examples:
        =DIST_FROM_DENSITY(0, 10, {2; 5}, {3; 1})
        Density(0: 0, 2: 3, 5: 1, 10: 0)

    Keywords:
        custom distribution, sketch, RiskGeneral
    """
    _refuse_ranges(minimum, maximum)
    return sketches.from_density(minimum, maximum, values, heights)


def _refuse_ranges(minimum: Number, maximum: Number) -> None:
    refuse(bool(np.ndim(minimum) or np.ndim(maximum)), "minimum and maximum must each be one number, not a range.")


@formula
def dist_truncate(
    distribution: Distribution, minimum: Number | None = None, maximum: Number | None = None
) -> Truncated:
    """A distribution with the outcomes beyond your limits ruled out.

    The remaining outcomes all become likelier in proportion. None is moved to a limit, as MAX or MIN would do.

    Args:
        distribution: The distribution to cut.
        minimum: The least that can occur. Leave it out for no lower limit.
        maximum: The most that can occur. Leave it out for no upper limit.

    Examples:
        =DIST_TRUNCATE("Normal(100, 40)", 0)
        Truncated(Normal(100, 40), minimum: 0)

    Keywords:
        bounds, minimum and maximum, no negatives, RiskTruncate
    """
    return Truncated(distribution, -math.inf if minimum is None else minimum, math.inf if maximum is None else maximum)


@formula
def dist_shift(distribution: Distribution, shift: Number) -> Shifted:
    """A distribution with a fixed amount added to every outcome.

    Args:
        distribution: The distribution to move.
        shift: The amount to add.

    Examples:
        =DIST_SHIFT("Gamma(2, 3)", 10)
        Shifted(Gamma(2, 3), 10)

    Keywords:
        offset, add a constant, RiskShift
    """
    return Shifted(distribution, shift)


@formula
def dist_compound(
    count: Annotated[Distribution, BeliefOrNumber(takes_sample=False)],
    size: Annotated[Distribution, BeliefOrNumber(takes_sample=True)],
) -> Distribution:
    """The total of an uncertain number of independent sizes, such as a year's claims.

    Each size is drawn afresh. A count times one size has the same mean, but overstates the spread.

    Args:
        count: How many there are: a distribution of whole numbers, or one number. A number from 0 to 1 is the chance
            of one, as in a risk register.
        size: What each one could be.

    Examples:
        =DIST_COMPOUND(2, "Discrete(10: 0.5, 30: 0.5)")
        Discrete(20: 0.25, 40: 0.5, 60: 0.25)

        =DIST_COMPOUND(0.3, "Discrete(100: 0.5, 300: 0.5)")
        Discrete(0: 0.7, 100: 0.15, 300: 0.15)

    Keywords:
        frequency and severity, aggregate loss, operational risk, insurance, RiskCompound
    """
    return compound(count, size)
