"""The mean and the range of histories that are often zero, against the process that made them."""

import numpy as np
import pytest
from pytest import approx

import xlfuncs
from xlfuncs.engine.forecasting import seasons
from xlfuncs.engine.forecasting.auto.forecaster import Auto

pytestmark = pytest.mark.filterwarnings("error")

SIZES = {
    "steady": lambda random, shape: random.lognormal(0, 0.1, shape),
    "lognormal": lambda random, shape: random.lognormal(0, 1, shape),
    "exponential": lambda random, shape: random.exponential(1, shape),
    "with refunds": lambda random, shape: random.lognormal(0, 0.5, shape) * random.choice([1, 1, 1, 1, -0.5], shape),
}


@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.parametrize(("length", "season", "rate"), [(36, 12, 0.25), (104, 1, 0.2), (24, 12, 0.6)])
def test_the_mean_is_near_the_historys_and_the_range_holds_the_total(kind, length, season, rate):
    random, ratios, inside = np.random.default_rng(7), [], []
    for _ in range(15):
        values = SIZES[kind](random, (200, length)) * (random.random((200, length)) < rate)
        totals = Auto(values[0], season).paths(12, 400).sum(axis=0)
        ratios.append(totals.mean() / 12 / values[0].mean())
        low, high = np.quantile(totals, [0.05, 0.95])
        futures = values[1:, :12].sum(axis=1)
        inside.append((low <= futures) & (futures <= high))
    assert np.median(ratios) == approx(1, abs=0.1)
    assert max(ratios) < 2
    assert np.mean(inside) > 0.75


def test_a_budget_from_two_uneven_amounts_is_their_average():
    history = [0, 0, 0, 100, 0, 0, 0, 0, 0, 0, 0, 0, 2000, 0, 0, 0, 0]
    total = xlfuncs.call("FORECAST_DIST", history, 1, len(history), None, 1)
    assert xlfuncs.call("EXPECTED_VALUE", total) == approx(2100, rel=0.15)


def test_an_amount_in_a_month_that_never_had_one_is_like_the_others():
    history = np.zeros(48)
    history[[1, 4, 9, 13, 16, 25, 33, 40, 45]] = [98, 103, 100, 95, 104, 99, 102, 97, 101]
    paths = Auto(history, 12).paths(12)
    assert np.quantile(paths[paths > 0], [0.01, 0.99]) == approx(100, rel=0.4)


def test_equal_amounts_stay_equal_after_a_long_pause():
    paths = Auto(np.array([50.0, 0, 50, 50, 0, 0] * 4 + [0] * 20), 1).paths(12)
    assert paths[paths > 0] == approx(50)


def test_the_time_before_the_first_order_does_not_lower_the_rate():
    history = np.array([0.0] * 80 + [10, 0, 0, 10, 0, 10, 0, 0, 0] * 3)
    assert Auto(history, 1).paths(12).mean() == approx(10 / 3, rel=0.15)


def test_a_history_with_no_recent_amount_forecasts_next_to_nothing():
    assert 0 <= Auto(np.array([5.0, 0, 0, 9] + [0] * 200), 1).paths(12).mean() < 0.05


def test_chance_amounts_seldom_show_a_season_and_uneven_quarterly_ones_do():
    random = np.random.default_rng(3)
    assert sum(seasons.detect(random.lognormal(0, 1, 104) * (random.random(104) < 0.15)) > 1 for _ in range(40)) <= 4
    assert all(seasons.detect(random.lognormal(0, 1, 24) * (np.arange(24) % 3 == 2)) % 3 == 0 for _ in range(10))
