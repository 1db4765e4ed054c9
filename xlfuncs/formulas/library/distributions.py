"""The formulas that make a distribution."""

from typing import Annotated, Literal

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions import (
    PERT,
    Beta,
    Binomial,
    Discrete,
    Distribution,
    Gamma,
    Lognormal,
    Normal,
    Percentiles,
    Poisson,
    StudentT,
    Triangular,
    Uniform,
    fitting,
    totals,
)
from xlfuncs.formulas.arguments.kinds import Amounts, Level, Number, Probabilities, Probability
from xlfuncs.formulas.arguments.lists import Listed
from xlfuncs.formulas.arguments.sum_parts import Correlation, Parts
from xlfuncs.formulas.catalogue import formula

GROUP = "Distributions"

Values = Annotated[Array, Listed(missing="refuse")]


@formula
def dist_normal(mean: Number, sd: Number) -> Normal:
    """A bell curve, for an amount that is as likely to miss high as low.

    Args:
        mean: The expected value.
        sd: The standard deviation. About two outcomes in three fall within one sd of the mean.

    Examples:
        =DIST_NORMAL(120, 15)
        Normal(120, 15)

    Keywords:
        Gaussian, normal distribution, RiskNormal
    """
    return Normal(mean, sd)


@formula
def dist_lognormal(mean: Number, sd: Number) -> Lognormal:
    """A positive amount with a long upper tail, such as a price or a claim.

    Args:
        mean: The expected value of the amount itself, not of its logarithm.
        sd: The standard deviation of the amount itself, not of its logarithm.

    Examples:
        =DIST_LOGNORMAL(80, 25)
        Lognormal(80, 25)

    Keywords:
        log-normal, skewed, share price, RiskLognorm
    """
    return Lognormal(mean, sd)


@formula
def dist_gamma(shape: Number, scale: Number) -> Gamma:
    """A positive amount that can miss further high than low, such as sales or a rate of events.

    Args:
        shape: The larger it is, the closer the curve is to a bell.
        scale: The size of the amount: the expected value is shape times scale.

    Examples:
        =DIST_GAMMA(9, 2.5)
        Gamma(9, 2.5)

    Keywords:
        skewed, waiting time, exponential, RiskGamma
    """
    return Gamma(shape, scale)


@formula
def dist_beta(alpha: Number, beta: Number, minimum: Number = 0.0, maximum: Number = 1.0) -> Beta:
    """An uncertain rate or share, such as a default rate.

    Args:
        alpha: The weight of evidence for a high rate, like a count of successes.
        beta: The weight of evidence for a low rate, like a count of failures.
        minimum: The least that it can be. 0 if left out.
        maximum: The most that it can be. 1 if left out.

    Examples:
        =DIST_BETA(3, 17)
        Beta(3, 17)

        =DIST_BETA(2, 2, 10, 30)
        Beta(2, 2, 10, 30)

    Keywords:
        proportion, percentage, recovery rate, RiskBeta
    """
    return Beta(alpha, beta, minimum, maximum)


@formula
def dist_pert(minimum: Number, likely: Number, maximum: Number) -> PERT:
    """A smooth curve from a three-point estimate, such as a project's cost.

    Its expected value is (minimum + 4 x likely + maximum) / 6. Nothing outside the ends can happen, so where the ends
    are only unlikely, use DIST_FROM_PERCENTILES.

    Args:
        minimum: The least that it can be.
        likely: The most likely value. It may equal either end.
        maximum: The most that it can be.

    Examples:
        =DIST_PERT(40, 50, 90)
        PERT(40, 50, 90)

    Keywords:
        three-point estimate, best case, worst case, most likely, RiskPert
    """
    return PERT(minimum, likely, maximum)


@formula
def dist_triangular(minimum: Number, likely: Number, maximum: Number) -> Triangular:
    """A triangle from a three-point estimate. It gives the ends more weight than DIST_PERT does.

    Args:
        minimum: The least that it can be.
        likely: The most likely value. It may equal either end.
        maximum: The most that it can be.

    Examples:
        =DIST_TRIANGULAR(40, 50, 90)
        Triangular(40, 50, 90)

    Keywords:
        three-point estimate, best case, worst case, most likely, RiskTriang
    """
    return Triangular(minimum, likely, maximum)


@formula
def dist_uniform(minimum: Number, maximum: Number) -> Uniform:
    """A range in which every value is equally likely.

    Args:
        minimum: The least that it can be.
        maximum: The most that it can be.

    Examples:
        =DIST_UNIFORM(2%, 5%)
        Uniform(0.02, 0.05)

    Keywords:
        flat, minimum and maximum, RiskUniform
    """
    return Uniform(minimum, maximum)


@formula
def dist_t(center: Number, scale: Number, df: Number) -> StudentT:
    """A bell curve with heavy tails, for an amount that sometimes misses by a lot.

    Args:
        center: The middle value.
        scale: The width. The sd is somewhat larger than this.
        df: The degrees of freedom. Fewer give heavier tails. It needs more than 1 to have a mean, and 2 to have an sd.

    Examples:
        =DIST_T(100, 8, 4)
        StudentT(100, 8, 4)

    Keywords:
        Student's t, fat tails, market returns, RiskStudent
    """
    return StudentT(center, scale, df)


@formula
def dist_binomial(trials: Number, probability: Probability) -> Binomial:
    """How many of several independent tries succeed, such as bids won.

    Args:
        trials: The number of tries.
        probability: The chance that each one succeeds.

    Examples:
        =DIST_BINOMIAL(20, 35%)
        Binomial(20, 0.35)

    Keywords:
        Bernoulli, yes or no, risk event, number of defaults, RiskBinomial
    """
    return Binomial(trials, probability)


@formula
def dist_poisson(mean: Number) -> Poisson:
    """How many independent events happen in a period, such as claims in a month.

    Args:
        mean: The number of events in an average period.

    Examples:
        =DIST_POISSON(4.5)
        Poisson(4.5)

    Keywords:
        frequency, arrivals, number of claims, RiskPoisson
    """
    return Poisson(mean)


@formula
def dist_discrete(values: Values, probabilities: Probabilities) -> Discrete:
    """A few separate outcomes, each with its own chance.

    Args:
        values: What may happen.
        probabilities: The chance of each value. They add up to 1.

    Examples:
        =DIST_DISCRETE({0; 200; 900}, {0.7; 0.25; 0.05})
        Discrete(0: 0.7, 200: 0.25, 900: 0.05)

    Keywords:
        scenarios, scenario weights, probability table, RiskDiscrete
    """
    return Discrete(values, probabilities)


@formula
def dist_from_interval(
    low: Number, high: Number, level: Level = 0.9, family: Literal["normal", "lognormal", "gamma", "beta"] = "normal"
) -> Distribution:
    """The distribution behind a quoted range, such as "90% sure that it is between 80 and 120".

    Args:
        low: The range's lower end. At a level of 90% it is the 5th percentile.
        high: The range's upper end. At a level of 90% it is the 95th percentile.
        level: The chance of falling inside the range. 90% if left out.
        family: "normal" (the default), "lognormal" or "gamma" for a positive amount, or "beta" for a rate.

    Examples:
        =DIST_FROM_INTERVAL(80, 120)
        Normal(100, 12.1591366382)

        =DIST_FROM_INTERVAL(2%, 8%, 90%, "beta")
        Beta(5.80...

    Keywords:
        expert estimate, low and high, from a confidence interval
    """
    return fitting.from_interval(low, high, level, family)


@formula
def dist_from_percentiles(probabilities: Probabilities, values: Values) -> Percentiles:
    """A smooth distribution through the percentiles that you quote.

    Its tails are open, so that outcomes beyond your values can happen, unless you give 0% or 100%.

    Args:
        probabilities: Two or more chances of falling below the value, such as 10%, 50% and 90%.
        values: The value at each probability. They rise as the probabilities do.

    Examples:
        =DIST_FROM_PERCENTILES({0.1, 0.5, 0.9}, {35, 50, 95})
        Percentiles(10%: 35, 50%: 50, 90%: 95)

    Keywords:
        P10, P50, P90, quantiles, expert estimate
    """
    return Percentiles(probabilities, values)


@formula
def dist_from_data(
    data: Amounts, family: Literal["auto", "normal", "lognormal", "gamma", "beta", "t", "uniform", "poisson"] = "auto"
) -> Distribution:
    """The distribution that fits your data best, such as past order sizes or repair costs.

    It describes the variability of what you have seen, and treats the fit as certain. With few data, DIST_NEXT gives
    a more honest range for the next value.

    Args:
        data: The values that you observed.
        family: "normal", "lognormal", "gamma", "beta", "t", "uniform" or "poisson". If left out, the best of the first
            five that the data do not reject, allowing for nils and refunds, or else the data themselves.

    Examples:
        =DIST_FROM_DATA({2, 4, 4, 4, 5, 5, 7, 9}, "normal")
        Normal(5, 2)

    Keywords:
        distribution fitting, best fit, historical data, empirical, histogram
    """
    return fitting.from_data(data, family)


@formula
def dist_from_errors(forecast: Number, past_actual: Amounts, past_forecast: Amounts) -> StudentT:
    """What may happen, given anyone's point forecast and its record of misses.

    It corrects the forecast by its average miss, and is wider when the record is short.

    Args:
        forecast: The new forecast.
        past_actual: What happened on earlier occasions.
        past_forecast: What had been forecast for each, as far ahead as the new forecast is.

    Examples:
        =DIST_FROM_ERRORS(200, {102, 155, 188}, {100, 150, 180})
        StudentT(205, 3.46410161514, 2)

    Keywords:
        error bars, range around a forecast, past errors
    """
    return fitting.from_errors(forecast, past_actual, past_forecast)


@formula
def dist_next(data: Amounts) -> StudentT:
    """The uncertainty about the next value, given those seen so far.

    It is wider than the data's own spread, because their mean and sd are uncertain too. It allows for no trend or
    season.

    Args:
        data: Two or more values that you observed.

    Examples:
        =DIST_NEXT({10, 12, 14})
        StudentT(12, 2.30940107676, 2)

    Keywords:
        predictive distribution, prediction interval, small sample
    """
    return fitting.next_observation(data)


@formula
def dist_sum(parts: Parts, correlation: Correlation) -> Distribution:
    """The total of several uncertain parts, such as a budget's lines.

    Never add the parts' percentiles. The total is exact for normal parts, and parts with separate outcomes give a
    total with separate outcomes.

    Args:
        parts: The cells to add. Each holds a distribution, or a number for an amount that is certain.
        correlation: How far the parts move together: one number for every pair, or a matrix, of which a triangle will
            do. It is required, because assuming 0 hides most of the risk.

    Examples:
        =DIST_SUM({"Normal(100, 30)"; "Normal(200, 50)"; 40}, 0.5)
        Normal(340, 70)

        =DIST_SUM({"Discrete(0: 0.8, 10: 0.2)"; "Discrete(0: 0.5, 10: 0.5)"}, 0)
        Discrete(0: 0.4, 10: 0.5, 20: 0.1)

    Keywords:
        add distributions, aggregate risk, roll up, contingency, total cost, correlated total
    """
    return totals.total(parts, correlation)
