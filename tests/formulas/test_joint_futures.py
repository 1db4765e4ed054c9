"""Separate calls' paths move together as their histories have, so they can be added and subtracted."""

import numpy as np
import pytest
from pytest import approx
from scipy import special

import xlfuncs
from xlfuncs.engine import streams
from xlfuncs.engine.forecasting.shocks import Shocks
from xlfuncs.formulas.arguments.cells import Grid
from xlfuncs.formulas.arguments.histories import read_history

MODELS = ["auto", "naive", "seasonal naive", "ses", "holt", "holt-winters", "theta", "arima", "var"]
MONTHS = [str(day) for day in np.arange("2015-01", "2025-01", dtype="datetime64[M]").astype("datetime64[D]")]


def noise(seed, count=96):
    return np.random.default_rng(seed).normal(size=count)


def walks(correlation, seed=0, lag=1):
    """Two random walks whose steps, from `lag` months before, have this correlation."""
    steps = noise(seed), correlation * noise(seed) + (1 - correlation**2) ** 0.5 * noise(seed + 500)
    return [500 + each.reshape(-1, lag).cumsum(axis=0).ravel() for each in steps]


def paths(history, horizon=12, dates=None, model="auto", draws=1000, season=12):
    drivers = noise(99, len(history))[:, None].tolist() if model == "var" else None
    return np.array(xlfuncs.call("FORECAST_PATHS", history.tolist(), horizon, draws, dates, season, model, drivers))


def correlation(first, second):
    return np.corrcoef(first, second)[0, 1]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("truth", [-0.9, 0, 0.9])
def test_a_month_and_a_years_total_correlate_as_the_histories_do(model, truth):
    found = []
    for seed in range(4):
        first, second = (
            paths(each, model=model) for each in walks(truth, seed, 12 if model == "seasonal naive" else 1)
        )
        found.append([correlation(first[:, 0], second[:, 0]), correlation(first.sum(axis=1), second.sum(axis=1))])
    assert np.mean(found, axis=0) == approx([truth] * 2, abs=0.25)


@pytest.mark.parametrize("model", ["naive", "ses", "holt", "theta", "arima", "var"])
@pytest.mark.parametrize("draws", [102, 1001])
def test_a_row_is_the_same_future_under_any_model(model, draws):
    first, second = walks(0.95)
    assert correlation(paths(first, draws=draws)[:, 0], paths(second, model=model, draws=draws)[:, 0]) > 0.7


def test_a_cost_kept_as_negatives_cancels_itself():
    history = walks(0)[0]
    assert paths(history) + paths(-history) == approx(0, abs=1e-6)


def test_unrelated_histories_do_not_have_their_wild_futures_together():
    first, second = (np.abs(paths(each[:5], 1, model="naive", season=1)[:, 0] - each[4]) for each in walks(0, 3))
    assert abs(correlation(first.argsort().argsort(), second.argsort().argsort())) < 0.15


def test_dates_line_up_histories_that_end_in_different_months():
    first, second = walks(0.95)
    ahead = paths(first, 3, MONTHS[:96], "naive"), paths(second[:-2], 5, MONTHS[:94], "naive")
    steps, same_months, same_columns = np.diff(ahead[0]), np.diff(ahead[1])[:, 2:], np.diff(ahead[1])[:, :2]
    assert correlation(steps[:, 1], same_months[:, 1]) > 0.8
    assert abs(correlation(steps[:, 1], same_columns[:, 1])) < 0.15


@pytest.mark.parametrize("dates", [MONTHS[:96], None], ids=["dated", "undated"])
def test_revenue_less_costs_has_the_risk_of_profit(dates):
    profit = 100 + noise(1).cumsum()
    costs = 1000 + 5 * noise(2).cumsum()
    left = paths(costs + profit, 3, dates, "naive") - paths(costs, 3, dates, "naive")
    assert left[:, 0].std() == approx(1, abs=0.25)


@pytest.mark.parametrize(
    "days",
    [
        np.arange(45000, 45200),
        np.array([day for day in range(45000, 45280) if day % 7 > 1]),
        np.arange(45000, 46400, 7),
        MONTHS,
        MONTHS[::3],
        45290 + 7 * np.cumsum([4, 4, 5] * 14),
    ],
    ids=["days", "working days", "weeks", "months", "quarters", "4-4-5"],
)
def test_a_period_has_one_number_wherever_a_history_starts(days):
    def timeline(dates):
        cells = [float(np.datetime64(day).astype(int) + 25569 if isinstance(day, str) else day) for day in dates]
        return read_history(Grid([1.0] * len(cells), len(cells), 1), Grid(cells, len(cells), 1), None).history.timeline

    whole, late = timeline(days), timeline(days[7:])
    assert [late.number(period) for period in range(30)] == list(whole.number(7) + np.arange(30))


def test_a_late_starter_moves_with_an_old_line():
    first, second = walks(0.95)
    assert correlation(paths(first, model="naive")[:, 0], paths(second[-24:], model="naive")[:, 0]) > 0.55


@pytest.mark.parametrize("model", ["auto", "naive"])
def test_one_error_each_is_no_evidence_of_lockstep(model):
    first, second = (paths(np.array(each), model=model)[:, 0] for each in ([10.0, 12], [70.0, 71]))
    assert abs(correlation(first, second)) < 0.4


def test_orders_that_came_together_go_on_doing_so():
    def demand(occurs, seed):
        return paths((noise(occurs) > 0.3) * np.exp(3 + 0.2 * noise(seed))).sum(axis=1)

    assert correlation(demand(1, 2), demand(1, 3)) > 0.7
    assert abs(np.mean([correlation(demand(1, 2), demand(seed, 3)) for seed in range(4, 8)])) < 0.2


def test_only_events_of_the_same_month_recur_together():
    def jumps(months, seed):
        return paths(100 + noise(seed) + 60 * np.isin(np.arange(96), months), season=1).sum(axis=1)

    assert correlation(jumps([20, 45, 70], 1), jumps([20, 45, 70], 2)) > 0.7
    assert abs(correlation(jumps([20, 45, 70], 1), jumps([13, 52, 81], 2))) < 0.25


@pytest.mark.parametrize("truth", [-0.6, 0, 0.8])
def test_a_blocks_total_agrees_with_the_sum_of_its_columns_paths(truth):
    widths, shifts = [], []
    for seed in range(8):
        block = np.column_stack(walks(truth, seed))
        total = xlfuncs.call("FORECAST_DIST", block.tolist(), 1, 12, MONTHS[:96])
        low, middle, high = xlfuncs.dist_percentile(total, [0.05, 0.5, 0.95])
        summed = np.quantile(sum(paths(each, 12, MONTHS[:96]) for each in block.T).sum(axis=1), [0.05, 0.5, 0.95])
        widths.append((summed[2] - summed[0]) / (high - low))
        shifts.append(abs(summed[1] - middle) / (high - low))
    assert np.mean(widths) == approx(1, abs=0.2)
    assert np.mean(shifts) < 0.1


def test_each_periods_shocks_are_evenly_spread_and_independent():
    shocks = Shocks(noise(0), 2000).ahead(12)
    assert np.sort(shocks) == approx(np.tile(special.ndtri((np.arange(2000) + 0.5) / 2000), (12, 1)))
    assert np.corrcoef(shocks) == approx(np.eye(12), abs=0.12)


def test_the_stream_is_built_from_the_named_random_numbers():
    """This pins the draws: `streams` is pinned by tests/stored, and here the first period is worked out from it."""
    history = 50 + noise(0, 21).cumsum()
    steps = np.diff(history)
    products = (steps * np.exp(np.arange(-19, 1) / 60)) @ streams.normal("multipliers", (144, 4))[-20:]
    ranks = np.abs(products).argsort().argsort()
    scores = np.sign(products) * special.ndtri(0.5 + (ranks + 0.5) / 8)
    signs = np.where(streams.uniform("ahead 0", 4) < 0.5, -1, 1)
    sizes = np.sqrt(20 / special.chdtri(20, (ranks[streams.permutation("noise 0", 4)] + 0.5) / 4))
    moves = signs * scores[streams.permutation("ahead 0", 4)] * sizes * np.sqrt(np.mean(steps**2))
    assert paths(history, 1, model="naive", draws=8, season=1)[:, 0] == approx(
        history[-1] + np.outer(moves, [1, -1]).ravel()
    )
