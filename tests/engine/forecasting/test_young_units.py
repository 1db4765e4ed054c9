"""The range of a total in which one unit has a short record."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from xlfuncs.engine.forecasting import models


def block(random, age, sd):
    units = random.normal([1000, 300], [20, sd], (48, 2))
    units[:-age, 1] = np.nan
    return units


@pytest.mark.parametrize("age", [4, 6, 12, 24])
def test_the_range_holds_with_an_erratic_young_unit(age):
    random, outcome = np.random.default_rng(age), stats.norm(1300, np.hypot(20, 90))
    bands = [models.band(models.History(block(random, age, 90), 12), "auto", 1, 0.9) for _ in range(40)]
    assert np.mean([outcome.cdf(band.high) - outcome.cdf(band.low) for band in bands]) == approx(0.9, abs=0.07)


def test_an_erratic_young_unit_leaves_the_mean_as_it_is():
    history = models.History(block(np.random.default_rng(0), 6, 90), 12)
    assert models.paths(history, "auto", 6).mean() == approx(models.paths(history.totalled, "auto", 6).mean(), rel=1e-3)


def test_a_young_unit_as_steady_as_the_others_changes_nothing():
    history = models.History(block(np.random.default_rng(0), 6, 6), 12)
    assert np.array_equal(models.paths(history, "auto", 6), models.paths(history.totalled, "auto", 6))
