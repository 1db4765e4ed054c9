"""The formulas for a book of loans or deals: its total, its scenarios, its tail and its pooled rates."""

from typing import Annotated, Any, Literal

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.distributions import Distribution
from xlfuncs.engine.distributions.highest import chances_of_highest
from xlfuncs.engine.distributions.mixtures import mixture
from xlfuncs.engine.distributions.portfolio import portfolio
from xlfuncs.engine.distributions.scaling import scaled
from xlfuncs.engine.distributions.tails import tail_mean as mean_of_tail
from xlfuncs.engine.pooling import pooled
from xlfuncs.formulas.arguments import labels, numbers
from xlfuncs.formulas.arguments.kinds import BeliefOrNumber, Labels, Numeric, Single, Whole
from xlfuncs.formulas.arguments.lists import Listed, read_list
from xlfuncs.formulas.arguments.sum_parts import Parts, Rivals
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import ResultTable, RowForRow, Spill

GROUP = "Portfolios and tails"


class _OneAtATime(Single):
    """One number that never reaches the formula as an array. A range of them is answered cell by cell."""

    python = "float"

    def __init__(self, check: numbers.Check = numbers.any_number) -> None:
        self.numeric = Numeric(check)

    def read(self, cell: Any, name: str) -> Any:
        return self.numeric.read(cell, name)

    def is_heading(self, cell: Any) -> bool:
        return self.numeric.is_heading(cell)


Uncertain = Annotated[Distribution, BeliefOrNumber(takes_sample=True)]
Chances = Annotated[Array, Listed(numbers.fraction, missing="refuse", single_serves=True)]
Sizes = Annotated[Array, Listed(missing="refuse", amounts=True, single_serves=True)]
Counts = Annotated[Array, Listed(numbers.count, missing="refuse", amounts=True)]
Weights = Annotated[Array, Whole(lambda cells, name: read_list(cells, name, Listed(numbers.not_negative, "refuse")))]


@formula
def dist_portfolio(
    probabilities: Chances, amounts: Sizes, correlation: Annotated[float, _OneAtATime(numbers.fraction)]
) -> Distribution:
    """The total of the amounts that come about, such as loans that default or deals that are won.

    One common factor, such as the economy, moves every chance. Give one row for each borrower or customer.

    Args:
        probabilities: The chance of each, or one chance for all.
        amounts: What each adds if it comes about, such as exposure times loss given default.
        correlation: That of the normal scores, from 0 to 1: the asset correlation. The defaults' own is far lower.

    Examples:
        =DIST_PORTFOLIO({0.1; 0.2}, {100; 40}, 0)
        Discrete(0: 0.72, 40: 0.18, 100: 0.08, 140: 0.02)

        =DIST_PORTFOLIO({0.1; 0.2}, {100; 40}, 1)
        Discrete(0: 0.8, 40: 0.1, 140: 0.1)

    Keywords:
        credit loss, loan book, credit VaR, default correlation, sales pipeline, risk register
    """
    return portfolio(probabilities, amounts, correlation)


@formula
def expected_by(names: Labels, probabilities: Chances, amounts: Sizes) -> ResultTable:
    """Each name's total amount and expected amount, with the largest expected amount first.

    Probability is the one over the other. Give it and Amount to DIST_PORTFOLIO, so that a customer's rows come
    about together.

    Args:
        names: The customer or the segment of each row, with no heading. Letter case and spaces do not matter.
        probabilities: The chance of each row, or one chance for all.
        amounts: What each row adds if it comes about, 0 or more.

    Examples:
        =EXPECTED_BY({"Ash"; "Birch"; "Ash"}, {0.1; 0.5; 0.3}, {100; 20; 100})
        Name  | Amount | Probability | Expected
        Ash   | 200    | 0.2         | 40
        Birch | 20     | 0.5         | 10

    Keywords:
        expected credit loss, ECL, IFRS 9, CECL, bad debt provision, weighted pipeline, concentration
    """
    message = "names has {} entries but amounts has {}. Give one for each, with no headings and no empty rows."
    refuse(len(names) != len(amounts), message, len(names), len(amounts))
    refuse(amounts < 0, "amounts is {}{at} but must be 0 or more.", amounts)
    keys = [" ".join(labels.text(name).casefold().split()) for name in names]
    _, first, member = np.unique(np.array(keys, object), return_index=True, return_inverse=True)
    totals, expected = np.bincount(member, amounts), np.bincount(member, amounts * probabilities)
    order = np.lexsort([first, -expected])
    chances = expected / np.where(totals > 0, totals, 1)
    columns = [[names[row] for row in first[order]], totals[order], chances[order], expected[order]]
    return ResultTable(["Name", "Amount", "Probability", "Expected"], columns)


@formula
def dist_mix(distributions: Parts, weights: Weights | None = None) -> Distribution:
    """One of several distributions, picked by weight, such as experts' views or scenarios.

    It keeps their disagreement, which an average of them would hide.

    Args:
        distributions: The cells to mix. Each holds a distribution, or a number for an amount that is certain.
        weights: One for each. They count in proportion, and are equal by default.

    Examples:
        =DIST_MIX({"Discrete(0: 0.5, 10: 0.5)"; 40}, {0.8; 0.2})
        Discrete(0: 0.4, 10: 0.4, 40: 0.2)

    Keywords:
        mixture, blend, scenario weighting, combine opinions
    """
    return mixture(distributions, np.ones(len(distributions)) if weights is None else weights)


@formula
def prob_best(distributions: Rivals) -> Spill:
    """For each distribution, the chance that it turns out the highest, if they are independent.

    A tie is shared equally, so the chances add up to 1. For the lowest, give each to DIST_SCALE with -1 first.

    Args:
        distributions: Up to 200 cells. Each holds a distribution, or a number for an amount that is certain.

    Examples:
        =PROB_BEST({"Beta(30, 70)"; "Beta(38, 62)"})
        0.115
        0.885

        =PROB_BEST({"Uniform(0, 10)"; 8})
        0.2
        0.8

    Keywords:
        A/B test, chance to win, compare options
    """
    parts, columns, headed, across = distributions
    chances = chances_of_highest(parts).reshape(-1, columns)
    heading = ["Chance of being best"] * columns * headed
    return Spill(chances[:, 0] if columns == 1 else chances, heading=heading, across=across)


@formula
def dist_scale(distribution: Uncertain, factor: Annotated[float, _OneAtATime()]) -> Distribution:
    """A distribution with every outcome multiplied by a number, such as an exchange rate.

    Args:
        distribution: The distribution to scale.
        factor: The number to multiply by. It may be negative, to turn a cost into a cash flow.

    Examples:
        =DIST_SCALE("Normal(100, 10)", 1.5)
        Normal(150, 15)

        =DIST_SCALE("Gamma(3, 2)", -1)
        Scaled(Gamma(3, 2), -1)

    Keywords:
        multiply, currency conversion, FX, inflation
    """
    return scaled(distribution, factor)


@formula
def tail_mean(
    distribution: Uncertain,
    level: Annotated[float, _OneAtATime(numbers.inner_fraction)],
    side: Literal["high", "low"] = "high",
) -> float:
    """The average of the worst or the best outcomes, such as the largest 1% of losses (expected shortfall).

    A lump at the edge of the tail counts in part.

    Args:
        distribution: A distribution, or a sample of outcomes.
        level: The share of outcomes outside the tail. At 99%, the tail is the last 1%.
        side: "high" for the highest outcomes, which is the default, or "low" for the lowest.

    Examples:
        =TAIL_MEAN("Discrete(0: 0.97, 100: 0.025, 1000: 0.005)", 0.99)
        550

        =TAIL_MEAN("Uniform(0, 100)", 0.9, "low")
        5

    Keywords:
        expected shortfall, conditional value at risk, CVaR, TVaR, tail risk
    """
    return mean_of_tail(distribution, level, high=side == "high")


@formula
def bayes_pool(successes: Counts, trials: Counts) -> RowForRow:
    """Fairer rates for units with few cases, such as new sellers: a Beta for each, pulled towards the others.

    A unit with few trials moves most, and EXPECTED_VALUE gives its rate. Pool only units that you could not have ranked
    beforehand.

    Args:
        successes: Each unit's count of wins, defaults or the like.
        trials: Each unit's count of attempts. A unit with none gets what the others suggest.

    Examples:
        =BAYES_POOL({9; 11; 2}, {100; 100; 3})
        Beta(11.03...
        Beta(13.08...
        Beta(1.11...

    Keywords:
        shrinkage, credibility, empirical Bayes, hierarchical, league table
    """
    return RowForRow(np.array(pooled(successes, trials).texts(), object))
