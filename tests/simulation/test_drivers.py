import numpy as np
import pytest
from scipy import stats

from tests.simulation.models import X, model
from xlfuncs.engine.sampling import uniforms
from xlfuncs.simulation import run
from xlfuncs.simulation.shares import variance_shares


def draws(distribution, names):
    return [f'=UNCERTAIN("{distribution}","{name}")' for name in names]


def shares(outcome):
    return {driver.input.label: driver.share for driver in outcome.drivers}


@pytest.mark.parametrize(("trials", "seed"), [(10_000, 1), (10_000, 2), (150_000, 3)])
def test_shares_match_ishigamis_indices(trials, seed):
    """Ishigami and Homma (1990), with a = 7 and b = 0.1. The third input acts only together with the first."""
    inputs = draws(f"Uniform({-np.pi}, {np.pi})", "abcd")
    done = run(model(A1=inputs, B1="=OUTCOME(SIN(A1)+7*SIN(A2)^2+0.1*A3^4*SIN(A1)+0*A4)"), trials, seed)
    first, second, *idle = shares(done.outcomes[0]).items()
    assert (first, second) == (("b", pytest.approx(0.4424, abs=0.02)), ("a", pytest.approx(0.3139, abs=0.02)))
    assert all(share < 0.01 for _, share in idle)


@pytest.mark.parametrize("chance", [0.08, 0.013, 0.005, 0.001, 0.0003, 0.0001])
def test_a_rare_risk_has_its_share_and_its_bar_reaches_its_cost(chance):
    sd = 10_000 * np.sqrt(chance * (1 - chance)) / 3  # a ninth of the risk's variance
    inputs = [f'=UNCERTAIN("Discrete(0: {1 - chance}, 10000: {chance})","risk",0)', *draws(f"Normal(0, {sd})", "n")]
    (outcome,) = run(model(A1=inputs, B1="=OUTCOME(A1+A2)")).outcomes
    assert shares(outcome) == pytest.approx({"risk": 0.9, "n": 0.1}, abs=0.01)
    assert outcome.drivers[0][2:] == pytest.approx((0, 10_000), abs=800)


def test_a_bars_ends_are_the_means_in_the_inputs_outer_tenths():
    (outcome,) = run(model(A1=draws("Normal(0, 1)", "z"), B1="=OUTCOME(1E9-A1)")).outcomes
    tail = stats.norm.pdf(stats.norm.ppf(0.9)) / 0.1
    assert outcome.drivers[0][1:] == pytest.approx((1, 1e9 + tail, 1e9 - tail), abs=0.01)


@pytest.mark.parametrize(("more", "trials", "within"), [("", 10_000, 0.02), ("+0*OFFSET(C1,A1,0)", 600, 0.1)])
def test_an_input_behind_an_if_counts(more, trials, within):
    # The variance is 0.3. The mean given the switch is always 0, and given the size it is 0.3 times the size.
    inputs = [*draws("Uniform(0, 1)", ["switch"]), *draws("Normal(0, 1)", ["size"])]
    (outcome,) = run(model(A1=inputs, B1=f"=OUTCOME(IF(A1>0.7,A2,0){more})"), trials).outcomes
    assert shares(outcome)["size"] == pytest.approx(0.3, abs=within)


def test_correlated_inputs_count_what_they_share_and_one_that_is_not_read_has_none():
    book = model(A1=draws("Normal(0, 1)", "ab"), B1=["=OUTCOME(A1+A2)", "=OUTCOME(A1)"], C1="=CORRELATE(A1:A2,0.6)")
    both, one = run(book).outcomes
    assert shares(both) == pytest.approx({"a": 0.8, "b": 0.8}, abs=0.02)  # (1 + 0.6) / 2
    assert shares(one) == pytest.approx({"a": 1}, abs=0.01)


@pytest.mark.parametrize("copies", [1, 4])
def test_trials_that_end_in_an_error_are_left_out(copies):
    # What is left of a is Uniform(0.5, 1), with a quarter of b's variance.
    formulas = ["=OUTCOME(100+A1+A2+0*SQRT(A1-0.5))"] * copies + ["=OUTCOME(SQRT(-1-A1))", "=OUTCOME(A1/3*3-A1+1)"]
    *partly, failed, still = run(model(A1=draws("Uniform(0, 1)", "ab"), B1=formulas)).outcomes
    assert shares(partly[-1]) == pytest.approx({"b": 0.8, "a": 0.2}, abs=0.02)
    assert partly[-1].drivers[1][2:] == pytest.approx((101.025, 101.475), abs=0.04)
    assert failed.drivers == still.drivers == []


def test_each_forecast_is_binned_by_its_own_total():
    sales, costs = (100 + np.random.default_rng(5).normal(0, 5, (2, 48))).tolist()
    totals = [
        f'=SUM(UNCERTAIN_FORECAST({cells},3,,"{name}"))' for cells, name in [("A1:A48", "Sales"), ("B1:B48", "Costs")]
    ]
    book = model(A1=sales, B1=costs, C1=[*totals, X], D1=["=OUTCOME(C1+0*C2+0*C3)", "=OUTCOME(C2)"])
    first, second = run(book, 30_000).outcomes
    assert shares(first)["Sales"] > 0.95 > 0.1 > shares(first).get("Costs", 0)
    assert shares(second) == pytest.approx({"Costs": 1}, abs=0.05)
    assert (
        first.drivers[0].low < np.quantile(first.values, 0.1) < np.quantile(first.values, 0.9) < first.drivers[0].high
    )


def test_wild_trials_give_no_share_to_idle_inputs():
    streams = [uniforms(str(draw), 10_000, 1, 0, 10_000) for draw in range(300)]
    values = np.array([streams[0] > 0.999, (1 - streams[0]) ** -0.7], float)
    for found in variance_shares(streams.__getitem__, values, dict.fromkeys(range(300), 0b11)):
        assert [each.draw for each in found if each.share >= 0.01] == [0]


@pytest.mark.parametrize(
    "more",
    [{}, {"C1": "=CORRELATE(A1:A2,0.6)"}, {"B2": "=CHOICE({0; 1})"}, {"B2": "=0*OFFSET(C1,ABS(A2),0)"}],
    ids=["arrays", "correlated", "choice", "recalculated"],
)
def test_an_input_that_makes_the_extreme_trials_has_all_their_variance(more):
    book = model(A1=draws("Normal(0, 1)", "ab"), B1="=OUTCOME(EXP(3*A1)+A2+B2*A2^9)", **more)
    (outcome,) = run(book, 1000).outcomes
    assert np.sort((outcome.values - outcome.values.mean()) ** 2)[-2:].sum() > 0.5 * 1000 * outcome.values.var()
    assert shares(outcome)["a"] == pytest.approx(1, abs=0.01)


def test_extreme_trials_that_two_inputs_make_together_go_to_neither():
    """For exp(a + b), each share is (e - 1) / (e^2 - 1)."""
    book = model(A1=draws("Normal(0, 1)", "ab"), B1="=OUTCOME(EXP(A1+A2))")
    found = [shares(run(book, seed=seed).outcomes[0])["a"] for seed in range(10)]
    assert np.mean(found) == pytest.approx(1 / (np.e + 1), abs=0.03)
