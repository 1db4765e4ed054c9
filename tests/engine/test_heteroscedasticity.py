import numpy as np
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from statsmodels.stats.diagnostic import het_breuschpagan

from xlfuncs.engine.regression import fit

ENDS = np.array([[1.0], [5.0]])


def growing(seed, rows, power, rho=0):
    """Return revenue that grows from 100 to 500, with errors whose sd is 5 times the driver to a power."""
    x = np.geomspace(1, 5, rows)
    errors = lfilter([np.sqrt(1 - rho**2)], [1, -rho], np.random.default_rng(seed).normal(size=50 + rows))[50:]
    return 100 * x + 5 * x**power * errors, ["Customers"], x[:, None]


@pytest.mark.parametrize("rho", [0, 0.5])
@pytest.mark.parametrize("power", [0.5, 1])
def test_a_long_history_has_the_ranges_of_the_process_that_made_it(power, rho):
    value, _, high = fit(*growing(0, 5000, power, rho)).forecasts(ENDS, 0.9)
    assert high - value == pytest.approx(1.645 * 5 * ENDS[:, 0] ** power, rel=0.06)


@pytest.mark.parametrize("rho", [0, 0.5])
def test_an_effects_range_is_that_of_its_true_sampling_variance(rho):
    y, names, x = growing(1, 10_000, 1, rho)
    on_errors = np.linalg.pinv(sm.add_constant(x))[1] * 5 * x[:, 0]
    variance = 2 * on_errors @ lfilter([1], [1, -rho], on_errors) - on_errors @ on_errors
    value, low, _ = fit(y, names, x).effects(0.9)
    assert value == pytest.approx(np.polyfit(x[:, 0], y, 1)[0])
    assert value - low == pytest.approx(1.645 * np.sqrt(variance), rel=0.04)


def test_growth_is_found_where_the_breusch_pagan_test_of_statsmodels_is_clear():
    verdicts = set()
    for seed in range(100):
        y, names, x = growing(seed, 60, 0.5)
        ours, theirs = fit(y, names, x), sm.OLS(y, sm.add_constant(x)).fit()
        one_sided = het_breuschpagan(theirs.resid, sm.add_constant(np.log(theirs.fittedvalues)))[3] / 2
        if ours.autocorrelation is None and not 0.005 < one_sided < 0.02:
            verdicts.add((one_sided < 0.01, ours.growth is not None))
    assert verdicts == {(True, True), (False, False)}


@pytest.mark.parametrize("rho", [0, 0.8])
def test_errors_of_one_size_are_seldom_taken_to_grow(rho):
    assert np.mean([fit(*growing(seed, 60, 0, rho)).growth is not None for seed in range(150)]) < 0.04


@pytest.mark.parametrize("unit", [-1, 1e-200, 1e200])
def test_the_ranges_do_not_depend_on_the_sign_or_the_unit(unit):
    y, names, x = growing(2, 200, 1)
    plain, scaled = (fit(y * each, names, x).forecasts(ENDS, 0.9) for each in (1, unit))
    assert (scaled.high - scaled.low) / abs(unit) == pytest.approx(plain.high - plain.low)
