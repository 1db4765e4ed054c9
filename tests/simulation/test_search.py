"""The search for a best plan, against answers from textbooks, closed forms and plain enumeration."""

import math

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.stats import norm

from tests.simulation.models import model
from xlfuncs.errors import InputError
from xlfuncs.simulation.choices.candidates import Candidates
from xlfuncs.simulation.choices.choice import Choice
from xlfuncs.simulation.optimize import scoring
from xlfuncs.simulation.optimize.goals import Goal, Limit, parse_limit
from xlfuncs.simulation.optimize.problem import Archive, Problem, Scores, Space
from xlfuncs.simulation.optimize.run import optimize
from xlfuncs.simulation.optimize.search import search


def farmer():
    """Birge and Louveaux, Introduction to Stochastic Programming, section 1.1."""
    return model(
        A1=[f'=CHOICE("0 to 500", "{crop}", 100)' for crop in ("Wheat", "Corn", "Beet")],
        B1='=UNCERTAIN(DIST_DISCRETE({0.8,1,1.2},{1,1,1}/3), "Weather")',
        C1=["=2.5*A1*B1-200", "=3*A2*B1-240", "=20*A3*B1"],
        D1=["=C1*IF(C1>0,170,238)", "=C2*IF(C2>0,150,210)", "=36*MIN(C3,6000)+10*MAX(C3-6000,0)"],
        E1=['=OUTCOME(SUM(D1:D3)-150*A1-230*A2-260*A3, "Profit")', '=OUTCOME(SUM(A1:A3), "Acres")'],
    )


def farmers_profit(wheat, corn, beet):
    weather = np.array([0.8, 1, 1.2])
    w, c, b = 2.5 * wheat * weather - 200, 3 * corn * weather - 240, 20 * beet * weather
    sales = np.minimum(170 * w, 238 * w) + np.minimum(150 * c, 210 * c) + np.minimum(36 * b, 156_000 + 10 * b)
    return sales.mean() - 150 * wheat - 230 * corn - 260 * beet


def newsvendor(order='"0 to 300"'):
    return model(
        A1=f'=CHOICE({order}, "Order", 100)',
        A2='=UNCERTAIN(DIST_NORMAL(100, 20), "Demand")',
        A3=['=OUTCOME(10*MIN(A1,A2)-3*A1, "Profit")', '=OUTCOME(A2<=A1, "Served")'],
    )


def newsvendors_profit(order):
    z = (order - 100) / 20
    return 10 * (100 - 20 * (norm.pdf(z) - z * norm.sf(z))) - 3 * order


def projects(count, seed=0):
    """Return a portfolio with normal costs, a function for a pick's true value and chance, and the best value."""
    random = np.random.default_rng(seed)
    cost = random.uniform(20, 100, count).round()
    spread, value = (cost * random.uniform(0.1, 0.4, count)).round(), (cost * random.uniform(0.6, 1.4, count)).round()
    budget = round(0.5 * cost.sum())
    book = model(
        A1=[f'=CHOICE({{0,1}}, "Project {n}")' for n in range(count)],
        B1=[f'=UNCERTAIN(DIST_NORMAL({cost[n]}, {spread[n]}), "Cost {n}")' for n in range(count)],
        C1=value.tolist(),
        D1=f'=OUTCOME(SUMPRODUCT(A1:A{count},C1:C{count}), "Value")',
        D2=f'=OUTCOME(SUMPRODUCT(A1:A{count},B1:B{count})<={budget}, "Fits")',
    )

    def truth(picks):
        return picks @ value, norm.cdf((budget - picks @ cost) / np.sqrt(picks @ spread**2))

    values, chances = truth((np.arange(1, 2**count)[:, None] >> np.arange(count) & 1).astype(np.int8))
    return book, truth, values[chances >= 0.95].max()


def wyndor(options='"0 to 100"'):
    """Hillier and Lieberman, Introduction to Operations Research, section 3.1."""
    return model(
        A1=[f'=CHOICE({options}, "Doors")', f'=CHOICE({options}, "Windows")'],
        B1=["=3*A1+5*A2", "=2*A2", "=3*A1+2*A2", 18],
    )


def test_the_farmer_plants_as_birge_and_louveaux_say():
    found = optimize(farmer(), "Profit", True, ["Acres<=500"], trials=300)
    assert farmers_profit(*found.best.choices.values()) == pytest.approx(108_390, rel=0.005)
    assert sum(found.best.choices.values()) <= 500 + 1e-6
    assert found.today.goal.value == pytest.approx(farmers_profit(100, 100, 100), rel=1e-3)
    assert not found.proved
    assert found.limits[0].cost > 0


def test_a_newsvendor_orders_the_critical_fractile_and_reports_progress():
    seen = []
    found = optimize(newsvendor(), "Profit", True, trials=500, progress=seen.append)
    best = newsvendors_profit(norm.ppf(0.7, 100, 20))
    assert newsvendors_profit(found.best.choices["Order"]) == pytest.approx(best, rel=0.005)
    assert found.best.goal.value == pytest.approx(np.mean(found.outcomes[0].values))
    assert seen[-1].plans == found.plans_tried
    assert seen[-1].best == pytest.approx(best, rel=0.01)


def test_a_chance_limit_truly_holds_and_its_cost_is_the_profit_given_up():
    found = optimize(newsvendor(), "Profit", True, ["Served>=95%"], trials=500)
    order = found.best.choices["Order"]
    assert 0.95 <= norm.cdf(order, 100, 20) < 0.96
    given_up = newsvendors_profit(norm.ppf(0.7, 100, 20)) - newsvendors_profit(order)
    assert found.limits[0].cost == pytest.approx(given_up, rel=0.03)


def test_a_percentile_is_best_when_the_order_is_that_percentile_of_demand():
    found = optimize(newsvendor('"0 to 300 step 2"'), "P10 of Profit", True, trials=500)
    assert found.best.choices == {"Order": 74}  # Demand's is 74.4.
    assert (found.proved, found.method) == (True, "enumeration")


@pytest.mark.parametrize("count", [8, 14])
def test_a_portfolio_is_near_the_best_and_truly_fits(count):
    book, truth, best = projects(count)
    found = optimize(book, "Value", True, ["Fits>=95%"], trials=1000)
    value, chance = truth(np.array([*found.best.choices.values()]))
    assert value >= 0.98 * best
    assert chance >= 0.95
    assert found.proved == (count == 8)
    assert all(each.behind.value >= 0 for each in found.runners_up)


def test_a_linear_model_is_proved_and_each_limit_is_priced():
    found = optimize(wyndor(), "B1", True, ["A1<=4", "B2<=12", "B3<=B4"])
    assert found.best.choices == pytest.approx({"Doors": 2, "Windows": 6})
    assert (found.proved, found.method, found.best.goal) == (True, "linear programming", pytest.approx((36, 0)))
    assert [each.cost for each in found.limits] == pytest.approx([0, 45 - 36, 42 - 36])


@pytest.mark.parametrize(
    ("profit", "proved"),
    [
        ("=A1+IF(AND(A1>37,A1<37.001),999,0)", False),
        ("=A1+SUM(IF(ABS(A1-37)<0.001,C1:C2,0))", False),
        ("=MIN(A1,500)", False),
        ('=SUMIF(C1:C2,">0",A1:A2)-A2', True),
        ("=IF(UNCERTAIN(DIST_NORMAL(0,1))>0,A1,2*A1)+MAX(C1:C2)", True),
        ("=NPV(0.1,A1:A2)/C1", True),
    ],
)
def test_a_linear_answer_is_proved_only_if_no_formula_could_bend_it(profit, proved):
    found = optimize(model(A1=['=CHOICE("0 to 100")'] * 2, B1=profit, C1=[5, -1]), "B1", True, trials=100)
    assert next(iter(found.best.choices.values())) == 100
    assert found.proved == proved
    assert any("may bend" in note for note in found.notes) != proved


def test_an_equation_is_met_in_a_curved_model():
    book = model(A1=['=CHOICE("0 to 1", "a")', '=CHOICE("0 to 1", "b")'], B1=["=A1^2+4*A2^2", "=A1+A2"])
    found = optimize(book, "B1", False, ["B2=1"])
    assert found.best.choices == pytest.approx({"a": 0.8, "b": 0.2}, abs=1e-4)


def test_listed_whole_and_continuous_choices_mix():
    book = model(
        A1=['=CHOICE({"Lease","Buy"}, "How")', '=CHOICE("0 to 1 step 0.1", "Share")', '=CHOICE("-5 to 5", "x")'],
        B1='=IF(A1="Buy",1,0)+IF(A2=0.3,1,0)-(A3-2)^2',
    )
    assert optimize(book, "B1", True).best.choices == {"How": "Buy", "Share": 0.3, "x": pytest.approx(2, abs=1e-4)}


def test_a_plain_cell_is_bounded_by_a_limit_or_refused():
    book, cell = model(A1=1, B1=["=A1^2", "=2*A1"]), [Choice("Bid", (0, 1, 1), 1.0, low=0)]
    found = optimize(book, "B1", True, ["B2<=10"], changing=cell)
    assert found.best.choices["Bid"] == pytest.approx(5)
    assert found.limits[0].cost is None
    assert optimize(book, "B1", True, ["B2<=10"], changing=cell, equal_to=2).best.choices["Bid"] == pytest.approx(
        math.sqrt(2), abs=1e-5
    )
    for goal in "B1", "B2":
        with pytest.raises(InputError, match="Bid has no upper bound"):
            optimize(book, goal, True, changing=cell)


@pytest.mark.parametrize("options", ['"0 to 4"', '"0 to 4 step 1"'])
def test_no_feasible_plan_names_the_limit_and_how_near_it_came(options):
    with pytest.raises(InputError, match=r"No plan is feasible. The nearest misses B3 >= 25 with 20\."):
        optimize(wyndor(options), "B1", True, ["B3>=25"])


def test_a_chance_is_refused_of_an_amount_and_taken_of_a_truth_or_a_probability():
    book = newsvendor("{100,140}")
    with pytest.raises(InputError, match="Profit is an amount"):
        optimize(book, "Profit", True, ["Chance of Profit>=95%"], trials=200)
    assert optimize(book, "Chance of Served", True, trials=200).best.choices == {"Order": 140}
    assert optimize(model(A1='=CHOICE({1,2}, "n")', B1="=A1/4"), "Chance of B1", True).best.goal.value == 0.5


@pytest.mark.parametrize(
    ("options", "allowed", "not_allowed"),
    [('"0 to 10"', 10, 50), ('"1 to 10"', 2.5, 0), ('"0 to 1 step 0.1"', 0.3, 0.35), ("{1,2}", 2, 50)],
)
def test_todays_plan_is_feasible_only_if_the_choices_allow_it(options, allowed, not_allowed):
    for base in allowed, not_allowed:
        book = model(A1=f'=CHOICE({options}, "x", {base})', B1="=3*A1")
        assert optimize(book, "B1", True).today.feasible == (base == allowed)


def test_scenarios_that_move_in_step_are_not_mixed():
    book = model(A1=["=RiskSimtable({10,12})", "=RiskSimtable({100,70})"], B1="=A1*A2")
    with pytest.raises(InputError, match="S!A1 and S!A2 move in step"):
        optimize(book, "B1", True)


def test_a_plan_that_ends_in_an_error_never_wins():
    assert optimize(model(A1='=CHOICE({0,1,2}, "n")', B1="=1/A1"), "B1", True).best.choices == {"n": 1}
    with pytest.raises(InputError, match="B1 is an error"):
        optimize(model(A1='=CHOICE("0 to 1", "n")', B1="=A1/0"), "B1", True)


def test_arrays_that_disagree_give_way_to_whole_recalculation(monkeypatch):
    right = Candidates.run
    monkeypatch.setattr(Candidates, "run", lambda *given: -right(*given))
    found = optimize(wyndor('"0 to 3 step 1"'), "B1", True)
    assert found.best.goal.value == 24
    assert "disagreed" in found.notes[0]


def test_the_answer_is_the_same_here_on_every_core_and_on_a_cluster(monkeypatch):
    def found(**where):
        done = optimize(newsvendor('"80 to 140 step 5"'), "Profit", True, ["Served>=90%"], trials=200, **where)
        return done.best, done.runners_up, done.limits

    monkeypatch.setattr(scoring, "_SECONDS_A_BLOCK", 0)
    here = found()
    monkeypatch.setattr(scoring, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(scoring, "_SECONDS_TO_SHARE", 0)
    assert found() == here
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "processes": False, "dashboard_address": None, "host": "127.0.0.1", "protocol": "tcp"}
    with distributed.LocalCluster(**options) as cluster:
        assert found(cluster=cluster.scheduler_address) == here


def test_a_limit_is_read_as_it_is_typed():
    assert parse_limit(" P90 of Cost <= 1,200.5 ") == Limit(Goal("Cost", 90), "<=", 1200.5)
    assert parse_limit("Fits>=95%") == Limit(Goal("Fits"), ">=", 0.95)
    assert parse_limit("P10 of x=Cap", ["p10 of X"]) == Limit(Goal("P10 of x"), "=", Goal("Cap"))
    for text in "Fits", "Fits>95%", "Fits=>1", "Fits>=":
        with pytest.raises(InputError, match="must be an outcome"):
            parse_limit(text)


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_higher_hill_is_climbed_though_the_best_first_plans_lie_on_a_lower_one(seed):
    hills = "MAX(90-((A1-25)^2+(A2-25)^2)/40, 100-2*ABS(A1-80)-2*ABS(A2-80))"
    book = model(
        A1=['=CHOICE("0 to 100", "X", 25)', '=CHOICE("0 to 100", "Y", 25)'],
        B1='=UNCERTAIN(DIST_NORMAL(1, 0.1), "Market")',
        C1=f'=OUTCOME(B1*{hills}, "Profit")',
    )
    found = optimize(book, "Profit", True, trials=200, seed=seed)
    assert list(found.best.choices.values()) == pytest.approx([80, 80], abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_peak_is_found_in_a_quick_model(seed):
    hills = "MAX(90-((A1-20)^2+(A2-30)^2)/100, 100-3*ABS(A1-71)-3*ABS(A2-64))"
    book = model(
        A1=['=CHOICE("0 to 100", "X", 25)', '=CHOICE("0 to 100", "Y", 25)'],
        C1=f'=OUTCOME(UNCERTAIN(DIST_NORMAL(1, 0.1), "Market")*{hills}, "Profit")',
    )
    assert list(optimize(book, "Profit", True, seed=seed).best.choices.values()) == pytest.approx([71, 64], abs=1)


def test_a_close_call_gets_more_trials():
    """The large project fits 95.2% of the time, which 20,000 trials cannot tell from 95%."""
    book = model(
        A1='=CHOICE({60,100}, "Size")',
        B1=[f'=UNCERTAIN(DIST_NORMAL(0, 1), "Overrun {n}")' for n in range(4)],
        C1=['=OUTCOME(A1, "Value")', f'=OUTCOME(A1+SUM(B1:B4)<={100 + 2 * norm.ppf(0.952)}, "Fits")'],
    )
    found = optimize(book, "Value", True, ["Fits>=95%"])
    assert found.best.choices == {"Size": 100}
    assert found.fresh_trials > 20_000
    assert optimize(book, "Value", True, ["Fits>=90%"]).fresh_trials == 20_000


def cheapest_orders(prices, demands, capacities, lot, dropped=None):
    """Solve by HiGHS, with a yes-or-no variable for each of the first supplier's orders."""
    eye, none = np.eye(3), np.zeros((3, 3))
    rows = np.block([[eye, eye, eye, none], [np.kron(eye, np.ones(3)), none], [eye, none, none, -lot * eye]])
    rows = np.vstack([rows, np.hstack([eye, none, none, -99 * eye])])
    low = np.r_[demands, np.zeros(6), np.full(3, -np.inf)]
    high = np.r_[demands, capacities, np.full(3, np.inf), np.zeros(3)]
    kept = np.arange(12) != dropped
    limits, bounds = LinearConstraint(rows[kept], low[kept], high[kept]), Bounds(0, [60] * 9 + [1] * 3)
    return milp(np.r_[prices, 0, 0, 0], constraints=limits, bounds=bounds, integrality=1).fun


@pytest.mark.parametrize("options", ['"0 to 60 step 1"', '"0 to 60"'])
@pytest.mark.parametrize("seed", range(3))
def test_orders_with_a_smallest_lot_match_an_exact_integer_program(seed, options):
    random = np.random.default_rng(seed)
    prices, demands, capacities = random.integers(50, 100, 9), random.integers(20, 40, 3), [45, 38, 36]
    book = model(
        A1=[f'=CHOICE({options}, "Order {n}")' for n in range(9)],
        B1=prices.tolist(),
        C1=[f"=A{n}+A{n + 3}+A{n + 6}" for n in (1, 2, 3)] + [f"=SUM(A{n}:A{n + 2})" for n in (1, 4, 7)],
        D1=[f"=IF(OR(A{n}=0,A{n}>=18),1,0)" for n in (1, 2, 3)],
        E1="=SUMPRODUCT(A1:A9,B1:B9)",
    )
    limits = [f"C{n}={each}" for n, each in enumerate(demands, 1)]
    limits += [f"C{n}<={each}" for n, each in enumerate(capacities, 4)] + [f"D{n}=1" for n in (1, 2, 3)]
    found, best = optimize(book, "E1", False, limits), cheapest_orders(prices, demands, capacities, 18)
    assert found.best.goal.value == pytest.approx(best)
    costs = [best - cheapest_orders(prices, demands, capacities, 18, dropped) for dropped in range(9)]
    assert [each.cost for each in found.limits] == pytest.approx(costs, abs=1e-2)


def best_of_one_choice(high, whole, seen, larger):
    space = Space(["Order"], np.zeros(1), np.array([high]), np.array([whole]), np.ones(1))
    problem = Problem(space, Archive(seen, 1), np.array([False]), np.array([True]), np.zeros(1), seed=0)
    return search(problem, Archive(larger, 1), most_listed=200).best[0]


def test_a_linear_choice_needs_no_bound_on_the_side_that_costs_more():
    def at_least_30(orders):
        return Scores(4 * orders[:, 0], 30 - orders, np.maximum(orders, 30), 0 * orders)

    assert best_of_one_choice(np.inf, False, at_least_30, at_least_30) == pytest.approx(30)


def test_a_limit_is_moved_though_only_the_larger_set_shows_its_error():
    def at_most(cap, error):
        return lambda orders: Scores(-orders[:, 0], orders - cap, np.maximum(orders, cap), np.full_like(orders, error))

    # 37 is the last whole number that is 2.5 standard errors inside 40.
    assert best_of_one_choice(100.0, True, at_most(60, 0), at_most(40, 1)) == 37
