"""Forecasts as the inputs of a simulation."""

import pickle

import numpy as np
import pytest

import xlfuncs
from tests.simulation.models import X, model, ran_as_arrays
from xlfuncs.errors import InputError
from xlfuncs.simulation import run
from xlfuncs.simulation.chunks import run_all
from xlfuncs.simulation.draws import Hypercube
from xlfuncs.simulation.preparation import Prepared

_NOISE = np.random.default_rng(3).normal(size=(3, 48))
SALES = (1000 + 25 * _NOISE[0].cumsum() + 10 * _NOISE[1]).round().tolist()
COSTS = (1500 - 0.6 * np.array(SALES) + 8 * _NOISE[2]).round().tolist()  # They rise when sales fall.
FORECAST = '=UNCERTAIN_FORECAST(A1:A48, 12,, "Sales")'


def simulated(trials=1000, seed=1, outcomes=("F1",), **cells):
    return run(model(A1=SALES, B1=COSTS, **cells), trials, seed, outcomes)


def total(call):
    return f"=SUM({call.removeprefix('=')})"


def test_a_simulated_year_has_the_range_of_the_forecasts_total():
    done = simulated(F1=total(FORECAST))
    year = xlfuncs.forecast_dist(SALES, 1, 12)
    low, high = xlfuncs.dist_percentile(year, [0.1, 0.9])
    (outcome,), (listed,) = done.outcomes, done.inputs
    assert ran_as_arrays(" ".join(done.notes))
    assert outcome.at_rest == pytest.approx(xlfuncs.expected_value(year), rel=1e-3)
    assert (listed.label, listed.address) == ("Sales", "S!F1")
    for ends in np.quantile(outcome.values, [0.1, 0.9]), outcome.swings[0][1:], (listed.low, listed.high):
        assert list(ends) == pytest.approx([low, high], abs=0.08 * (high - low))


def test_the_seed_picks_the_futures_and_another_input_leaves_them_alone():
    first = simulated(300, F1=total(FORECAST)).outcomes[0].values
    assert (simulated(300, F1=total(FORECAST), E1=X).outcomes[0].values == first).all()
    assert set(simulated(300, 2, F1=total(FORECAST)).outcomes[0].values) != set(first)


def test_calls_share_one_future_whatever_their_names_and_horizons():
    done = simulated(300, F1=f'=INDEX({FORECAST[1:]}, 1) - UNCERTAIN_FORECAST(A1:A48, 1,, "Next") + {X[1:]}')
    assert [each.label for each in done.inputs] == ["x", "Sales", "Next"]
    assert ((done.outcomes[0].values > 1) & (done.outcomes[0].values < 3)).all()


def test_a_blocks_total_a_sum_of_paths_and_a_simulated_model_agree():
    years = list(range(1975, 2023))
    block = xlfuncs.forecast_dist(np.column_stack([SALES, COSTS]), 1, 3, years)
    summed = sum(np.asarray(xlfuncs.forecast_paths(each, 3, 2000, years)).sum(axis=1) for each in (SALES, COSTS))
    trials = simulated(
        2000, C1=years, F1="=SUM(UNCERTAIN_FORECAST(A1:A48,3,C1:C48), UNCERTAIN_FORECAST(B1:B48,3,C1:C48))"
    )
    low, high = xlfuncs.dist_percentile(block, [0.1, 0.9])
    for values in summed, trials.outcomes[0].values:  # Independent paths would give over twice the width.
        assert list(np.quantile(values, [0.1, 0.9])) == pytest.approx([low, high], abs=0.2 * (high - low))


def test_whole_recalculation_gives_the_same_trials_as_arrays():
    fast = simulated(60, F1=total(FORECAST), E1=X)
    slow = simulated(60, F1=total(FORECAST) + "+0*OFFSET(A1,E1,0)", E1=X)
    assert "recalculated the whole workbook" in slow.notes[0]
    assert slow.outcomes[0].values == pytest.approx(fast.outcomes[0].values)
    assert slow.outcomes[0].swings[0][1:] == pytest.approx(fast.outcomes[0].swings[0][1:])


def test_a_forecast_in_a_branch_that_is_not_taken_at_rest_is_drawn_and_listed():
    done = simulated(300, E1=X, F1=f"=IF(E1>2.5, SUM({FORECAST[1:]}), 0)")
    assert (done.outcomes[0].values > 0).mean() == pytest.approx(0.25, abs=0.01)
    assert 0 < done.inputs[1].low < done.inputs[1].high


def test_it_spills_in_the_direction_of_the_history():
    done = simulated(
        50,
        outcomes=["F1", "F2"],
        F1="=ROWS(UNCERTAIN_FORECAST(A1:A48,5))",
        F2="=COLUMNS(UNCERTAIN_FORECAST(TRANSPOSE(A1:A48),5))",
    )
    assert [set(each.values) for each in done.outcomes] == [{5}, {5}]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"A49": X, "F1": "=SUM(UNCERTAIN_FORECAST(A1:A49, 3))"}, "a draw moves the history"),
        ({"F1": "=LAMBDA(h, SUM(UNCERTAIN_FORECAST(h, 3)))(A1:A48)"}, "inside a LAMBDA"),
        ({"E1": "=UNCERTAIN_FORECAST(A1:A48, 1)", "E2": X, "E3": "=CORRELATE(E1:E2, 0.5)", "F1": "=E1"}, "no draws"),
    ],
)
def test_what_cannot_be_drawn_is_refused(cells, words):
    with pytest.raises(InputError, match=words):
        simulated(50, **cells)


def month(k, history="A1:A48"):
    return f"FORECAST_DIST({history}, {k}, {k})"


MONTHS = [f"=UNCERTAIN({month(k)})" for k in (1, 2)]


@pytest.mark.parametrize(
    "cells",
    [
        {"E1": MONTHS},
        {
            "C1": [f"={month(1)}", f"={month(2)}"],
            "D1": ["=C1", "=INDEX(C1:C2,2)"],
            "E1": ["=UNCERTAIN(D1)", "=UNCERTAIN(D2)"],
        },
        {"E1": f"=SUM(UNCERTAIN({month('{1;2;3}')}))"},
        {"D1": X, "E1": [MONTHS[0], f"=IF(D1>2.5, {MONTHS[1][1:]}, 0)"]},
        {"E1": ["=UNCERTAIN(FORECAST_DIST(A1:A48, 1, 3))", "=UNCERTAIN(FORECAST_DIST(A1:A48, 4, 6))"]},
    ],
    ids=["directly", "through cells", "as an array", "in a branch", "by quarter"],
)
def test_separate_draws_of_one_forecasts_periods_are_refused(cells):
    with pytest.raises(InputError, match=r"S!E1.*UNCERTAIN_FORECAST"):
        simulated(50, F1="=SUM(E1:E2)", **cells)


@pytest.mark.parametrize(
    "cells",
    [
        {"E1": [MONTHS[0], f"=UNCERTAIN({month(2, 'B1:B48')})"]},
        {"E1": [MONTHS[0], f"=EXPECTED_VALUE({month(2)})"]},
        {"E1": MONTHS, "E3": "=CORRELATE(E1:E2, 0.7)"},
    ],
    ids=["two histories", "one draw", "correlated"],
)
def test_other_draws_from_a_forecast_run(cells):
    assert simulated(50, F1="=SUM(E1:E2)", **cells).outcomes[0].values.std() > 0


def test_a_named_model_is_drawn_as_a_row_of_its_paths():
    rows = np.asarray(xlfuncs.forecast_paths(SALES, 3, model="holt")).sum(axis=1)
    done = simulated(E1="=RANDBETWEEN(1,1000)", F1='=SUM(INDEX(FORECAST_PATHS(A1:A48,3,,,,"holt"),E1,0))')
    assert np.sort(done.outcomes[0].values) == pytest.approx(np.sort(rows))


def test_a_compiled_forecast_gives_the_same_trials_once_pickled_for_a_worker():
    prepared = Prepared(model(A1=SALES, F1=total(FORECAST)), ["F1"])
    work = prepared.program(), Hypercube([draw.key for draw in prepared.found.draws], [], 300, 1)
    assert (run_all(*pickle.loads(pickle.dumps(work))).values == run_all(*work).values).all()


DATES = (np.arange("2021-01", "2025-01", dtype="datetime64[M]").astype("datetime64[D]").astype(int) + 25569).tolist()


def test_dated_forecasts_that_end_in_different_months_move_together():
    sales, costs = total("=UNCERTAIN_FORECAST(A1:A48, 6, C1:C48)"), total("=UNCERTAIN_FORECAST(B1:B47, 7, C1:C47)")
    done = simulated(500, outcomes=("F1", "F2"), C1=DATES, F1=sales, F2=costs)
    assert np.corrcoef([each.values for each in done.outcomes])[0, 1] < -0.5


def test_forecasts_of_different_calendars_are_refused():
    sales, costs = total("=UNCERTAIN_FORECAST(A1:A48, 3, C1:C48)"), total("=UNCERTAIN_FORECAST(B1:B48, 3, D1:D48)")
    with pytest.raises(InputError, match="by month and the other by week"):
        simulated(50, C1=DATES, D1=list(range(45000, 45336, 7)), E1=sales, E2=costs, F1="=E1-E2")


def test_a_row_picked_from_dated_and_undated_paths_is_a_problem():
    picked = "=INDEX(FORECAST_PATHS({0}1:{0}48, 1, 20, {1}), D1, 1)"
    cells = {"D1": "=RANDBETWEEN(1, 20)", "E1": picked.format("A", "C1:C48"), "E2": picked.format("B", "")}
    (problem,) = simulated(20, C1=DATES, F1="=E1-E2", **cells).problems
    assert "Give dates to both" in problem.message
