"""The mean of amounts that vary widely, with and without drivers, against that of the process that made them."""

import numpy as np
import pytest
from pytest import approx

from xlfuncs.engine.forecasting.auto.forecaster import Auto
from xlfuncs.engine.forecasting.paths import Drivers

pytestmark = pytest.mark.filterwarnings("error")

PAST, AHEAD = 48, 12
WIDE = {
    "lognormal": lambda random: random.lognormal(-0.18, 0.6, PAST),
    "gamma": lambda random: random.gamma(3.5, 1 / 3.5, PAST),
}
LUMPS = {
    "gamma": lambda random: random.gamma(0.5, 2, PAST),
    "spikes": lambda random: np.where(random.random(PAST) < 0.15, 20, 1) * random.lognormal(-0.02, 0.2, PAST) / 3.85,
}
"""Each of both has a mean of 1."""


def planned(history, driver):
    return Auto(history, 12, Drivers(["driver"], driver[:, None])).paths(AHEAD, 200)


@pytest.mark.parametrize("amounts", WIDE)
def test_amounts_that_vary_widely_get_their_own_mean(amounts):
    random = np.random.default_rng(3)
    histories = [WIDE[amounts](random) for _ in range(150)]
    assert np.mean([Auto(each, 12).paths(AHEAD, 400).mean() / each.mean() for each in histories]) == approx(1, abs=0.05)


@pytest.mark.parametrize(("lumps", "plan"), [("gamma", -1), ("spikes", 1)])
def test_the_mean_of_lumpy_amounts_follows_a_driver(lumps, plan):
    random, means = np.random.default_rng(4), []
    for _ in range(80):
        driver = np.append(random.normal(size=PAST), [plan] * AHEAD)
        means.append(planned(np.exp(0.4 * driver[:PAST]) * LUMPS[lumps](random), driver).mean())
    assert np.mean(means) == approx(np.exp(0.4 * plan), rel=0.2)


def test_jumps_that_a_driver_explains_are_forecast_closely():
    random = np.random.default_rng(5)
    promotion = (np.arange(PAST + AHEAD) % 5 == 0) * 1.0
    means = 100 + 900 * promotion
    paths = planned(means[:PAST] * random.lognormal(0, 0.05, PAST), promotion)
    assert paths.mean(axis=1) == approx(means[PAST:], rel=0.05)


def test_a_plan_far_beyond_the_past_does_not_compound():
    random = np.random.default_rng(6)
    driver = np.append(random.normal(size=PAST), [30] * AHEAD)
    history = np.exp(0.4 * driver[:PAST]) * LUMPS["gamma"](random)
    assert history.mean() < planned(history, driver).mean() < 100 * history.mean()
