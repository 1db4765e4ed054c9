"""The forecast of a total in which a unit has closed."""

import numpy as np
import pytest
from pytest import approx

from xlfuncs.engine.forecasting import models, units

pytestmark = pytest.mark.filterwarnings("error")

MONTH = np.arange(48)
SEASON = np.exp(0.15 * np.sin(2 * np.pi * MONTH / 12))


def noisy(*columns):
    return np.column_stack(columns) * SEASON[:, None] * np.random.default_rng(0).lognormal(0, 0.04, (48, len(columns)))


def forecast(block):
    return models.paths(models.History(block, 12), "auto", 12)


@pytest.mark.parametrize("months_to_wind_down", [1, 8])
@pytest.mark.parametrize("closed_for", [2, 6, 20])
def test_a_closed_unit_is_forecast_as_if_its_rows_were_left_out(closed_for, months_to_wind_down):
    block = noisy(1000 + 0 * MONTH, 300 * np.clip((48 - closed_for - MONTH) / months_to_wind_down, 0, 1))
    assert forecast(block) == approx(forecast(block[:, :1]))


@pytest.mark.parametrize("months_to_move", [1, 8])
@pytest.mark.parametrize("closed_for", [2, 6, 20])
def test_business_that_moved_to_another_unit_stays_in_the_history(closed_for, months_to_move):
    moving = 300 * np.clip((48 - closed_for - MONTH) / months_to_move, 0, 1)
    block = noisy(1300 - moving, moving)
    assert units.like_for_like(block) == approx(block.sum(axis=1))


@pytest.mark.parametrize("trades", [MONTH < 47, MONTH % 12 < 5], ids=["a late posting", "its off season"])
def test_a_pause_is_no_closing(trades):
    block = noisy(1000 + 0 * MONTH, 300 * trades)
    assert units.like_for_like(block) == approx(block.sum(axis=1))


@pytest.mark.parametrize(("opens", "earlier"), [(20, 400), (30, 100)])
def test_a_closed_unit_stands_for_the_time_before_todays_units(opens, earlier):
    block = np.column_stack([100 * (MONTH < 30), np.where(opens > MONTH, np.nan, 400)])
    assert units.like_for_like(block) == approx(np.where(opens > MONTH, earlier, 400))


def test_units_that_have_all_closed_keep_their_history():
    block = noisy(100 * (MONTH < 30), 300 * (MONTH < 40))
    assert units.like_for_like(block) == approx(block.sum(axis=1))
