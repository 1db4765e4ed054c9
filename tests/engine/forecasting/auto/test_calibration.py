"""If forecasts are calibrated, the share of paths below each outcome is uniform between 0 and 1.

That share is the probability integral transform (Diebold, Gunther and Tay, 1998).
"""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from scipy import signal, stats

from xlfuncs.engine.forecasting.auto.forecaster import Auto

SERIES, PAST, AHEAD = 150, 60, 12
MONTH = np.arange(PAST + AHEAD)
SEASON = np.sin(2 * np.pi * MONTH / 12)
PROCESSES = {
    "random walk": lambda first, second: 500 + 5 * first.cumsum(),
    "walk and noise": lambda first, second: 500 + 3 * first.cumsum() + 6 * second,
    "autoregression": lambda first, second: 500 + 8 * signal.lfilter([1], [1, -0.7], first),
    "growing season": lambda first, second: 500 * np.exp(0.015 * first.cumsum() + 0.03 * second + 0.2 * SEASON),
}


@cache
def transforms(process):
    """Axes: (the next month, the twelfth, the year's total), series."""
    random, shares = np.random.default_rng(list(PROCESSES).index(process)), []
    for _ in range(SERIES):
        series = PROCESSES[process](*random.normal(size=(2, len(MONTH))))
        paths, outcome = Auto(series[:PAST], 12).paths(AHEAD, 400), series[PAST:]
        below = [paths[0] < outcome[0], paths[-1] < outcome[-1], paths.sum(axis=0) < outcome.sum()]
        shares.append(np.mean(below, axis=1))
    return np.transpose(shares)


def coverage(shares, level):
    return np.mean(np.abs(shares - 0.5) < level / 2, axis=-1)


def test_outcomes_of_a_mix_of_processes_fall_evenly_among_the_paths():
    for shares in np.hstack([transforms(process) for process in PROCESSES]):
        assert stats.kstest(shares, "uniform").pvalue > 0.001
        for level in 0.5, 0.8, 0.95:
            standard_error = np.sqrt(level * (1 - level) / len(shares))
            assert coverage(shares, level) == approx(level, abs=3 * standard_error)


@pytest.mark.parametrize("process", PROCESSES)
def test_no_one_process_is_far_from_calibrated(process):
    next_month, *later = transforms(process)
    assert stats.kstest(next_month, "uniform").pvalue > 0.001
    # Five years cannot fully tell these processes apart, so a walk's range is a little narrow and a swing's is wide.
    assert coverage(np.array(later), 0.9).min() > 0.78
    assert np.mean(later, axis=1) == approx(0.5, abs=3 * np.sqrt(1 / 12 / SERIES))


def test_a_random_walks_range_holds_a_year_ahead():
    # The true distribution is known, so each history's coverage is exact, and no outcome need be drawn.
    random, held = np.random.default_rng(7), []
    for _ in range(SERIES):
        history = PROCESSES["random walk"](*random.normal(size=(2, PAST)))
        bounds = np.quantile(Auto(history, 12).paths(AHEAD, 400)[-1], [0.025, 0.975])
        held.append(np.diff(stats.norm.cdf(bounds, history[-1], 5 * np.sqrt(AHEAD))))
    assert np.mean(held) > 0.9
