"""How often the 90% ranges of a regression hold, beside textbook ranges, on seeded errors that run or grow."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.signal import lfilter

from xlfuncs.engine.autocorrelation import HORIZON
from xlfuncs.engine.regression import fit

SAMPLES = 1_000
LEVEL = 0.9
EFFECTS = np.array([2.0, -1.0])
WARM_UP = 200


def run() -> None:
    _autocorrelated()
    _growing()


def _autocorrelated() -> None:
    print("Coverage in percent, textbook then ours. One driver trends, and one is independent from row to row.")
    headings = ["Trending", "Independent", "Next row", "Next 12", "12th row"]
    print(f"{'Rows':>5}{'Rho':>6}{'Detected':>11}" + "".join(f"{heading:>13}" for heading in headings))
    for rows, rho in product((24, 60, 200), (0, 0.5, 0.8, 0.95)):
        random = np.random.default_rng([rows, round(100 * rho)])
        detected, *held = 100 * np.mean([_sample(random, rows, rho) for _ in range(SAMPLES)], axis=0)
        pairs = np.reshape(held, (2, -1)).T
        print(f"{rows:5}{rho:6}{detected:11.0f}" + "".join(f"{textbook:9.0f}{ours:4.0f}" for textbook, ours in pairs))


def _sample(random: np.random.Generator, rows: int, rho: float) -> list[float]:
    """Return whether autocorrelation was detected, and then which ranges held: the textbook's first."""
    length = rows + HORIZON
    x = random.normal(size=(length, 2)) + np.outer(np.arange(length), [10 / rows, 0])
    y = 50 + x @ EFFECTS + lfilter([1], [1, -rho], random.normal(size=WARM_UP + length))[WARM_UP:]
    ours = fit(y[:rows], ["Trending", "Independent"], x[:rows])
    figures = [float(ours.autocorrelation is not None)]
    for each in replace(ours, autocorrelation=None, growth=None), ours:
        effects, forecasts = each.effects(LEVEL), each.forecasts(x[rows:], LEVEL)
        held = (forecasts.low < y[rows:]) & (y[rows:] < forecasts.high)
        figures += [*((effects.low < EFFECTS) & (effects.high > EFFECTS)), held[0], held.mean(), held[-1]]
    return figures


def _growing() -> None:
    print("\nRevenue grows, and the errors' sd is a power of it. Coverage in percent: textbook, runs alone, then ours.")
    headings = ["Smallest", "Largest", "Effect"]
    print(f"{'Rows':>5}{'Growth':>7}{'Power':>6}{'Rho':>5}{'Detected':>9}" + "".join(f"{h:>15}" for h in headings))
    cases = [(5, 0, 0), (5, 0, 0.8), (5, 0.5, 0), (2, 1, 0), (3, 1, 0), (5, 1, 0), (5, 1, 0.6)]
    for rows, (growth, power, rho) in product((24, 60, 200), cases):
        random = np.random.default_rng([rows, growth, round(10 * power), round(10 * rho)])
        samples = [_growing_sample(random, rows, growth, power, rho) for _ in range(SAMPLES)]
        detected, *held = 100 * np.mean(samples, axis=0)
        columns = "".join(f"{a:7.0f}{b:4.0f}{c:4.0f}" for a, b, c in np.reshape(held, (3, -1)).T)
        print(f"{rows:5}{growth:7}{power:6}{rho:5}{detected:9.1f}{columns}")


def _growing_sample(random: np.random.Generator, rows: int, growth: float, power: float, rho: float) -> list[float]:
    """Return whether growth was detected, then how often ranges held at each end of the data and for the effect."""
    x = np.r_[np.geomspace(1, growth, rows), np.ones(HORIZON), np.full(HORIZON, growth)][:, None]
    errors = lfilter([np.sqrt(1 - rho**2)], [1, -rho], random.normal(size=WARM_UP + rows + HORIZON))[WARM_UP:]
    y = 100 * x[:, 0] + 5 * x[:, 0] ** power * np.r_[errors, errors[rows:]]
    ours = fit(y[:rows], ["Customers"], x[:rows])
    # Far from 0 the fitted values hardly differ in proportion, so their errors are taken to be of one size.
    runs = replace(ours, autocorrelation=fit(y[:rows] + 1e7, ["Customers"], x[:rows]).autocorrelation, growth=None)
    figures = [float(ours.growth is not None)]
    for each in replace(runs, autocorrelation=None), runs, ours:
        effect, forecasts = each.effects(LEVEL), each.forecasts(x[rows:], LEVEL)
        held = (forecasts.low < y[rows:]) & (y[rows:] < forecasts.high)
        figures += [*held.reshape(2, HORIZON).mean(axis=1), effect.low[0] < 100 < effect.high[0]]
    return figures
