from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from xlfuncs.engine.autocorrelation import HORIZON, durbin_watson_p
from xlfuncs.engine.regression import fit

NAMES = ["Trending", "Independent"]


def months(seed, rows, rho):
    """Return an outcome with AR(1) errors, and drivers whose effects are 2 and -1."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2)) + np.outer(np.linspace(0, 10, rows), [1, 0])
    return x @ [2, -1] + lfilter([1], [1, -rho], random.normal(size=100 + rows))[100:], x


def test_the_p_value_is_the_share_of_independent_errors_with_a_lower_statistic():
    random = np.random.default_rng(0)
    basis = np.linalg.qr(sm.add_constant(months(0, 24, 0)[1])).Q
    errors = random.normal(size=(24, 40_000))
    residuals = errors - basis @ (basis.T @ errors)
    order = np.argsort(sm.stats.durbin_watson(residuals))
    found = [durbin_watson_p(basis, residuals[:, order[rank]]) for rank in (2_000, 4_000, 20_000)]
    assert found == pytest.approx([0.05, 0.1, 0.5], abs=0.008)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_long_history_has_the_newey_west_ranges_of_statsmodels(intercept):
    y, x = months(1, 20_000, 0.6)
    theirs = sm.OLS(y, sm.add_constant(x, prepend=False) if intercept else x).fit(
        cov_type="HAC", cov_kwds={"maxlags": 50}
    )
    value, low, _ = fit(y, NAMES, x, intercept).effects(0.9)
    assert value == pytest.approx(theirs.params[:2])
    assert value - low == pytest.approx((theirs.params - theirs.conf_int(0.1)[:, 0])[:2], rel=0.08)


def test_a_forecasts_range_is_that_of_the_gls_fits_of_statsmodels_averaged_over_rho():
    rows, case = 40, np.array([1, 12, 0.5])
    y, x = months(2, rows, 0.7)
    design, random = sm.add_constant(x), np.random.default_rng(0)
    on_errors = np.r_[-case @ np.linalg.pinv(design), np.zeros(HORIZON)] + np.eye(rows + HORIZON)[rows:]
    logs, variances = [], []
    for rho in np.arange(0.005, 0.995, 0.01):
        covariance = toeplitz(rho ** np.arange(rows + HORIZON)) / (1 - rho**2)
        past = covariance[:rows, :rows]
        gls = sm.GLS(y, design, past).fit()
        determinants = np.linalg.slogdet(gls.normalized_cov_params)[1] - np.linalg.slogdet(past)[1]
        logs.append((determinants - gls.df_resid * np.log(gls.ssr)) / 2)
        variances.append(gls.scale * np.diag(on_errors @ covariance @ on_errors.T))
    chances = np.exp(logs - np.max(logs))
    drawn = random.choice(variances, 20_000, p=chances / chances.sum())
    misses = np.sqrt(drawn) * random.standard_t(rows - 3, drawn.shape)
    value, _, high = fit(y, NAMES, x).forecasts(case[None, 1:], 0.9)
    assert high - value == pytest.approx(np.quantile(np.abs(misses), 0.9), rel=0.04)


@pytest.mark.parametrize(("rows", "rho"), [(24, 0), (24, 0.8)])
def test_nine_ranges_in_ten_hold(rows, rho):
    held = []
    for seed in range(250):
        y, x = months(seed, rows + HORIZON, rho)
        line = fit(y[:rows], NAMES, x[:rows])
        effects, forecasts = line.effects(0.9), line.forecasts(x[rows:], 0.9)
        inside = (forecasts.low < y[rows:]) & (y[rows:] < forecasts.high)
        held.append([*(np.abs(effects.value - [2, -1]) < effects.high - effects.value), inside.mean()])
    assert np.mean(held, axis=0) == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("order", ["shuffled", "by the outcome"])
def test_rows_out_of_time_order_seldom_show_runs(order, intercept):
    seen = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        x = random.normal(size=(60, 2))
        y = 5 + x @ [2, -1] + lfilter([1], [1, -0.8], random.normal(size=60))
        rows = random.permutation(60) if order == "shuffled" else np.argsort(-y)
        seen.append(fit(y[rows], NAMES, x[rows], intercept).autocorrelation is not None)
    assert np.mean(seen) < 0.2


def test_revenue_that_rises_every_month_still_shows_its_runs():
    month = np.arange(36.0)
    assert fit(100 * 1.03**month, ["Month"], month[:, None]).autocorrelation is not None


def test_newest_first_gives_the_same_effects_and_an_origin_is_certain():
    y, x = months(3, 36, 0.8)
    line = fit(y, NAMES, x, intercept=False)
    assert np.array(fit(y[::-1], NAMES, x[::-1], False).effects(0.9)) == pytest.approx(np.array(line.effects(0.9)))
    assert line.effects(0.9).high[0] > replace(line, autocorrelation=None).effects(0.9).high[0]
    assert np.ravel(line.intercept(0.9)) == pytest.approx([0, 0, 0])
