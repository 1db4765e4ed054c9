from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

from xlfuncs import FormulaError
from xlfuncs.engine.regression import MOST_DRIVERS, fit, refuse_collinear


def problem(seed):
    """Return an outcome, the names and values of correlated drivers, and three new rows."""
    random = np.random.default_rng(seed)
    drivers = random.integers(1, 7)
    rows = drivers + random.integers(2, 60)
    x = random.normal(size=(rows + 3, drivers)) + random.normal(0, 3, (rows + 3, 1)) + random.normal(0, 5, drivers)
    y = x[:rows] @ random.normal(size=drivers) + random.normal(4, 2, rows)
    return y, list("abcdef"[:drivers]), x[:rows], x[rows:]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_effects_and_forecasts_agree_with_statsmodels(seed, intercept):
    y, names, x, new = problem(seed)
    level = [0.5, 0.9, 0.999][seed % 3]
    design, new_design = (np.c_[each, np.ones((len(each), int(intercept)))] for each in (x, new))
    theirs, ours = sm.OLS(y, design).fit(), fit(y, names, x, intercept)
    if ours.autocorrelation is not None:
        # One set of independent errors in ten looks like runs. It must be one whose neighbours do go together.
        errors = np.c_[y, np.random.default_rng(0).normal(size=(len(y), 5000))]
        statistics = sm.stats.durbin_watson(sm.OLS(errors, sm.add_constant(x)).fit().resid)
        assert np.mean(statistics < statistics[0]) < 0.11
        ours = replace(ours, autocorrelation=None)

    effects = np.hstack([ours.effects(level), ours.intercept(level)])[:, : design.shape[1]]
    assert np.transpose(effects) == pytest.approx(np.c_[theirs.params, theirs.conf_int(1 - level)], rel=1e-8)
    forecasts = theirs.get_prediction(new_design).summary_frame(1 - level)[["mean", "obs_ci_lower", "obs_ci_upper"]]
    assert np.transpose(ours.forecasts(new, level)) == pytest.approx(forecasts.to_numpy(), rel=1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_a_drivers_units_and_origin_change_no_forecast(seed):
    y, names, x, new = problem(seed)
    units = 10.0 ** np.random.default_rng(seed).choice([-200, -9, 0, 12, 200], len(names))
    plain, moved = fit(y, names, x), fit(y, names, (x + 46_000) * units)
    assert np.array(moved.effects(0.9)) * units == pytest.approx(np.array(plain.effects(0.9)), rel=1e-7)
    assert np.array(moved.forecasts((new + 46_000) * units, 0.9)) == pytest.approx(np.array(plain.forecasts(new, 0.9)))


def test_a_date_its_square_and_billions_give_back_the_effects_that_made_the_data():
    days = range(46_000, 46_720, 30)
    x = [[day, day**2, 10**12 + day**3 % 977 * 10**8] for day in days]
    effects = [Fraction(-90), Fraction(1, 1000), Fraction(3, 10**9)]
    y = [float(7 + np.dot(effects, row)) for row in x]
    found = fit(np.array(y), ["Date", "Square", "Market"], np.array(x, float)).effects(0.9).value
    assert found == pytest.approx([float(effect) for effect in effects], rel=1e-8, abs=0)


A, B, C = np.random.default_rng(0).normal(size=(3, 12))
FLAG = 1.0 * (A > 0)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([A, B, 1e9 * B], "c follows exactly from b,"),
        ([A, B, C, A / 3 - C + 5], "d follows exactly from a and c,"),
        ([FLAG, B, 1 - FLAG], "c follows exactly from a,"),
        ([A + 1e11, B, A], "c follows exactly from a,"),
        ([A, np.full(12, 0.1)], "b is 0.1 in every row"),
        ([np.where(FLAG, 0.1 + 0.2, 0.3)], "a is 0.3 in every row"),
        ([A[:2], B[:2]], "3 effects, counting the intercept, need as many complete rows, and the data has 2"),
        ([A] * (MOST_DRIVERS + 1), "the limit is 200"),
    ],
)
def test_drivers_that_cannot_be_told_apart_are_named(columns, message):
    with pytest.raises(FormulaError, match=message):
        refuse_collinear(list("abcd"[: len(columns)]), np.column_stack(columns))


def test_without_an_intercept_a_constant_stands_in_for_one_unless_it_is_zero():
    own = fit(B, ["a", "One"], np.c_[A, np.ones(12)], intercept=False).effects(0.9).value
    assert own == pytest.approx(np.polyfit(A, B, 1))
    with pytest.raises(FormulaError, match="b is 0 in every row"):
        refuse_collinear(["a", "b"], np.c_[A, np.zeros(12)], intercept=False)
