"""The formulas that choose between actions."""

from functools import partial
from typing import Annotated, Any

import numpy as np

from xlfuncs.engine import decisions
from xlfuncs.engine.checks import Array, adding_to_one, refuse
from xlfuncs.formulas.arguments import numbers
from xlfuncs.formulas.arguments.cells import Grid, as_grid
from xlfuncs.formulas.arguments.kinds import Cells, Labels, Matrix, Probabilities, Whole
from xlfuncs.formulas.arguments.lists import Listed, read_table
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.checked import checked
from xlfuncs.formulas.results import Spill

GROUP = "Deciding"

Fractions = Annotated[Array, Listed(numbers.fraction, missing="refuse", single_serves=True)]
Losses = Annotated[Array, Listed(missing="refuse", amounts=True, single_serves=True)]
Likelihoods = Annotated[Array, Whole(partial(read_table, check=numbers.fraction))]


@formula
def expected_loss(probabilities: Cells, losses: Cells, exposures: Cells | None = None) -> Any:
    """What you expect to lose, weighing each loss by its chance.

    A loss table has a row for each action and a column for each state, and gives each action's expected loss. Beside
    a table of two columns, one probability p stands for p and 1 - p.

    Lists of one length give the sum of probability x loss x exposure, as for a risk register or a loan book's
    PD x LGD x EAD. A single value serves the whole list.

    Args:
        probabilities: The chance of each state, or of each risk in a list.
        losses: A loss table, or a list of losses. With exposures, each loss is a fraction of its exposure.
        exposures: The amount at risk in each row of a list.

    Examples:
        =EXPECTED_LOSS(7%, {0, 50; 500, 0})
        46.5
        35

        =EXPECTED_LOSS({0.01; 0.04}, 45%, {200000; 50000})
        1800

    Keywords:
        expected cost, payoff table, probability-weighted, expected monetary value
    """
    table = as_grid(losses)
    if exposures is not None:
        return _of_loans(probabilities, losses, exposures)
    if table.is_block:
        return _of_actions(probabilities, losses)
    refuse(
        not isinstance(probabilities, Grid) and (table.rows, table.columns) == (1, 2),
        "One probability beside one row of two losses could mean p and 1 - p, or p for both. Give both probabilities.",
    )
    return _of_risks(probabilities, losses)


@checked()
def _of_actions(probabilities: Probabilities, losses: Matrix) -> Spill:
    return Spill(losses @ _states(probabilities, losses))


@checked()
def _of_risks(probabilities: Fractions, losses: Losses) -> float:
    return float((probabilities * losses).sum())


@checked()
def _of_loans(probabilities: Fractions, losses: Fractions, exposures: Losses) -> float:
    return float((probabilities * losses * exposures).sum())


@formula
def best_action(probabilities: Probabilities, losses: Matrix, actions: Labels | None = None) -> Any:
    """The action with the least expected loss. The first wins a tie.

    Args:
        probabilities: The chance of each state. With two states, that of the first will do.
        losses: A table with a row for each action and a column for each state.
        actions: The actions' names. Without them the answer is a row number.

    Examples:
        =BEST_ACTION(7%, {0, 50; 500, 0}, {"Raise"; "Wait"})
        Wait

    Keywords:
        decision matrix, payoff table, best option, go or no-go
    """
    best = decisions.best_action(_states(probabilities, losses), losses)
    if actions is None:
        return best + 1
    message = "actions has {} names but losses has {} rows. Give one name for each row."
    refuse(len(actions) != len(losses), message, len(actions), len(losses))
    return actions[best]


@formula
def breakeven_probability(losses: Matrix) -> float:
    """How likely a risk must be before the better of two actions changes. The risk is the first column.

    Args:
        losses: A table of two actions, in rows, by two states, in columns.

    Examples:
        =BREAKEVEN_PROBABILITY({0, 50; 500, 0})
        9.09%

    Keywords:
        break-even, indifference point, tipping point, threshold
    """
    refuse(losses.shape != (2, 2), "losses is {} by {} cells. Select two actions by two states.", *losses.shape)
    return decisions.breakeven(losses)


@formula
def value_of_info(probabilities: Probabilities, losses: Matrix, likelihoods: Likelihoods | None = None) -> float:
    """The most that it is worth paying to learn the state, or a test's result, before you act.

    Args:
        probabilities: The chance of each state. With two states, that of the first will do.
        losses: A table with a row for each action and a column for each state.
        likelihoods: A test: the chance of each result, in rows, given each state, in columns. Certainty if left out.

    Examples:
        =VALUE_OF_INFO(20%, {0, 50; 500, 0})
        40

        =VALUE_OF_INFO(20%, {0, 50; 500, 0}, {0.9, 0.2; 0.1, 0.8})
        22

    Keywords:
        value of information, EVPI, EVSI, market research, due diligence, pilot
    """
    states = _states(probabilities, losses)
    if likelihoods is not None:
        message = "likelihoods has {} columns but losses has {}. Give one column for each state."
        refuse(likelihoods.shape[1] != len(states), message, likelihoods.shape[1], len(states))
        columns = enumerate(likelihoods.T, 1)
        likelihoods = np.column_stack([adding_to_one(column, f"likelihoods in column {n}") for n, column in columns])
    return decisions.value_of_information(states, losses, likelihoods)


def _states(probabilities: Array, losses: Array) -> Array:
    """Return the probability of each column of a loss table."""
    actions, states = losses.shape
    message = "losses is {} by {} cells. Give a row for each of two or more actions, and a column for each state."
    refuse(actions < 2 or states < 2, message, actions, states)
    if (len(probabilities), states) == (1, 2):
        return np.append(probabilities, 1 - probabilities)
    message = "There are {} probabilities but losses has {} columns. Give one probability for each state."
    refuse(len(probabilities) != states, message, len(probabilities), states)
    return adding_to_one(probabilities, "probabilities")
