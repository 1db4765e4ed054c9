"""How often the 90% ranges of a regression hold, on seeded data whose errors are AR(1), beside textbook ranges."""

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
    for each in replace(ours, autocorrelation=None), ours:
        effects, forecasts = each.effects(LEVEL), each.forecasts(x[rows:], LEVEL)
        held = (forecasts.low < y[rows:]) & (y[rows:] < forecasts.high)
        figures += [*((effects.low < EFFECTS) & (effects.high > EFFECTS)), held[0], held.mean(), held[-1]]
    return figures
