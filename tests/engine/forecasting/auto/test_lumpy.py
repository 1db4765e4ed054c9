"""The mean of lumpy amounts, against the true mean of the process that made them."""

import numpy as np
import pytest
from pytest import approx

from xlfuncs.engine.forecasting.auto.forecaster import Auto
from xlfuncs.engine.forecasting.auto.lumpy import Lumpy

pytestmark = pytest.mark.filterwarnings("error")

PAST, AHEAD = 60, 12
MONTH = np.arange(PAST + AHEAD)
WAVE = 1.2 * np.sin(2 * np.pi * MONTH / 12)
COURSES = {"flat": 0 * MONTH, "rising": 0.04 * MONTH, "falling": -0.04 * MONTH, "seasonal": 0.04 * MONTH + WAVE}
LUMPS = {
    "exponential": lambda random: random.exponential(1, PAST),
    "spikes": lambda random: np.where(random.random(PAST) < 0.15, 20, 1) * random.lognormal(-0.02, 0.2, PAST) / 3.85,
}
"""Each has a mean of 1."""


@pytest.mark.parametrize("lumps", LUMPS)
@pytest.mark.parametrize("course", COURSES)
def test_each_half_years_mean_follows_the_trend_and_the_season(course, lumps):
    random, means = np.random.default_rng(1), np.exp(COURSES[course])
    paths = np.hstack([Auto(means[:PAST] * LUMPS[lumps](random), 12).paths(AHEAD, 200) for _ in range(20)])
    ratios = paths.reshape(2, -1).mean(axis=1) / means[PAST:].reshape(2, -1).mean(axis=1)
    # A trend is followed only as far as it is clear, and fades, so the forecast lags one of over 60% a year.
    assert np.abs(np.log(ratios)).max() < np.log(5 / 3)


@pytest.mark.parametrize(("size", "earlier"), [(20, [20]), (20, [5]), (20, [10, 25, 41]), (3, [17, 38])])
def test_a_last_spike_like_earlier_ones_is_not_expected_to_last(size, earlier):
    history = 100 * np.random.default_rng(0).lognormal(0, 0.1, 48)
    history[[*earlier, -1]] *= size
    assert Auto(history, 12).paths(AHEAD).mean() == approx(history.mean(), rel=0.5)


def test_a_launch_and_a_deep_slump_are_not_lumps():
    noise = np.random.default_rng(0).lognormal(0, 0.05, 36)
    for start in [1, 8, 60, 400], [1000] * 20 + [100, 10, 10, 10, 10, 100]:
        fitted = Auto(np.append(start, [1000] * (36 - len(start))) * noise, 12)
        assert not isinstance(fitted.model, Lumpy)


def test_a_period_does_not_depend_on_the_horizon_or_the_unit():
    amounts = np.random.default_rng(0).gamma(0.3, 1000, 40)
    assert Lumpy(amounts, 12, 12).paths(30)[:5] == approx(Lumpy(1e6 * amounts, 12, 12).paths(5) / 1e6, rel=1e-6)


@pytest.mark.parametrize("season", [1, 7, 12])
def test_a_chance_trend_does_not_compound_without_end(season):
    random = np.random.default_rng(2)
    for _ in range(10):
        amounts = random.lognormal(0, 2, 24)
        assert Lumpy(amounts, season, 12).paths(240, 200).mean() < 10 * amounts.mean()


def test_a_clear_trend_is_followed_at_first_and_then_levels_off():
    amounts = np.exp(COURSES["rising"][:PAST]) * np.random.default_rng(0).gamma(4, 1, PAST)
    years = Lumpy(amounts, 12, 12).means(240).reshape(-1, 12).sum(axis=1)
    assert years[1] > 1.1 * years[0]
    assert years[-1] == approx(years[-2], rel=0.01)
