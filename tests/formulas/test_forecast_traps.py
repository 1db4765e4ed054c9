"""Histories and options on which a forecast could be wrong with no sign of it."""

import numpy as np
import pandas as pd
import pytest

import xlfuncs
from tests.simulation.models import model
from xlfuncs import FormulaError, call
from xlfuncs.errors import InputError
from xlfuncs.simulation import run

YEARS = [100, 110, 121, 130, 140]
MONTHS = pd.date_range("2022-01-31", periods=36, freq="ME")
SALES = (100 + np.random.default_rng(2).normal(0, 3, 36)).round(1)


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_a_few_years_and_their_total_are_refused(count):
    with pytest.raises(FormulaError, match=f"total of its other values in .* {count + 1}"):
        call("FORECAST_TABLE", [*YEARS[:count], sum(YEARS[:count])], 1)


@pytest.mark.parametrize(
    ("history", "dates"), [([10, 20, 30], None), ([1, 0, 1, 0, 2], None), ([10, 20, 30, 60], [2021, 2022, 2023, 2024])]
)
def test_a_last_value_that_adds_up_by_chance_is_forecast(history, dates):
    assert call("FORECAST_TABLE", history, 1, 0.9, dates)[1][3] > 0


@pytest.mark.parametrize(
    "amounts",
    [
        lambda random: random.lognormal(7, 2, 24),
        lambda random: random.lognormal(7, 2, 24) * (random.random(24) < 0.7),
        lambda random: np.where(random.random(24) < 0.75, random.uniform(90, 110, 24), random.uniform(3e3, 2e4, 24)),
        lambda random: -random.gamma(0.3, 1000, 24),
    ],
)
def test_the_mean_of_patternless_lumps_is_near_their_past_mean(amounts):
    random = np.random.default_rng(5)
    histories = [amounts(random) for _ in range(12)]
    ratios = [
        xlfuncs.expected_value(xlfuncs.forecast_dist(each, 1, 12, season=12)) / (12 * each.mean()) for each in histories
    ]
    assert 0.8 < np.median(ratios) < 1.25
    assert sum(0.5 < ratio < 2 for ratio in ratios) >= 11  # One in twelve may show a season by chance.
    assert np.sum(xlfuncs.uncertain_forecast(histories[0], 12)) == pytest.approx(12 * histories[0].mean(), rel=0.5)


def test_a_ninetyfold_step_is_not_expected_to_compound():
    history = [98, 94, 103, 94, 106, 99, 104, 104, 93, 9000, 9163, 8800]
    assert xlfuncs.expected_value(xlfuncs.forecast_dist(history, 1, 12)) / 12 == pytest.approx(9000, rel=0.3)


def test_a_sharp_season_is_not_taken_for_lumps():
    peaks = np.tile([1, 1, 20], 12)
    table = call("FORECAST_TABLE", SALES * peaks, 3, 0.9, MONTHS)
    assert [row[1] for row in table[1:]] == pytest.approx([100, 100, 2000], rel=0.1)


@pytest.mark.parametrize("options", [{"model": "theta"}, {"drivers": SALES[::-1]}])
def test_a_model_that_cannot_use_holidays_refuses_them(options):
    with pytest.raises(FormulaError, match="cannot use holidays"):
        xlfuncs.forecast_table(SALES, 2, dates=MONTHS, holidays="US", **options)


def test_a_comparison_with_holidays_keeps_every_model():
    plain, with_holidays = (
        call("FORECAST_COMPARE", SALES, 1, 0.9, MONTHS, None, None, None, each) for each in (None, "US")
    )
    assert {row[0] for row in with_holidays} == {row[0] for row in plain}


def test_a_simulation_refuses_forecasts_that_cannot_be_lined_up():
    book = model(
        A1=SALES.tolist(),
        B1=list(range(45000, 45036)),
        D1="=UNCERTAIN_FORECAST(A1:A36, 1, B1:B36)",
        E1="=UNCERTAIN_FORECAST(A1:A36, 1)",
        F1="=D1-E1",
    )
    with pytest.raises(InputError, match=r"S!E1 cannot .* S!D1.*Give dates to both"):
        run(book, 100, 1, ("F1",))
