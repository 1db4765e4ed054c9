"""A search that is too large is refused, and one that would run on and on stops and says so."""

import pytest

from tests.simulation.models import model
from xlfuncs.errors import InputError
from xlfuncs.simulation.optimize import problem
from xlfuncs.simulation.optimize.run import optimize


def amounts(count, goal):
    return model(
        A1=[f'=CHOICE("0 to 10", "Amount {n}")' for n in range(count)],
        B1=[f'=OUTCOME({goal}(A1:A{count}), "Goal")', '=OUTCOME(A1+A2, "Pair")', '=OUTCOME(A2+A3, "Other")'],
    )


@pytest.mark.parametrize(
    ("count", "goal", "limits", "message"),
    [
        (2001, "SUM", 0, "2,001 choices, and the limit is 2,000"),
        (501, "SUMSQ", 0, "501 choices, and the limit is 500 where the goal or a limit is not linear"),
        (3, "SUM", 1001, "1,001 limits, and it takes 1,000"),
    ],
)
def test_too_large_a_search_is_refused(count, goal, limits, message):
    with pytest.raises(InputError, match=message):
        optimize(amounts(count, goal), "Goal", True, ["Pair<=5"] * limits)


def test_a_slack_limit_of_a_linear_program_costs_nothing():
    found = optimize(amounts(3, "SUM"), "Goal", True, ["Pair<=5", "Other<=19"])
    assert found.best.goal.value == pytest.approx(15)
    assert [each.cost for each in found.limits] == pytest.approx([14, 0])


def test_a_slack_limit_on_whole_numbers_still_has_its_cost():
    """One project uses 3 of the budget of 4, and yet the budget is all that keeps out the other."""
    book = model(
        A1=['=CHOICE({0,1}, "Plant")', '=CHOICE({0,1}, "Depot")'],
        B1=['=OUTCOME(50*A1+40*A2, "Value")', '=OUTCOME(3*A1+3*A2, "Spent")'],
    )
    found = optimize(book, "Value", True, ["Spent<=4"])
    assert (found.best.goal.value, found.limits[0].cost) == pytest.approx((50, 40))


def test_a_full_archive_ends_the_search_and_leaves_costs_unknown(monkeypatch):
    monkeypatch.setattr(problem, "MOST_KEPT", 1000)
    found = optimize(amounts(6, "SUMSQ"), "Goal", True, ["Pair<=5"])
    assert found.best.feasible
    assert not found.proved
    assert found.limits[0].cost is None
    assert any("The search stopped at" in note for note in found.notes)


def test_limits_are_not_priced_once_highs_has_had_its_time(monkeypatch):
    monkeypatch.setattr(problem, "HIGHS_SECONDS", 1e-9)
    found = optimize(amounts(3, "SUM"), "Goal", True, ["Pair<=5"])
    assert found.best.goal.value == pytest.approx(15)
    assert found.limits[0].cost is None
    assert any("Linear programming stopped" in note for note in found.notes)
