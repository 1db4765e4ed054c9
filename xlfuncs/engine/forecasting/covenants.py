"""Test possible futures against a covenant's limits."""

import numpy as np

from xlfuncs.engine.checks import Array, refuse


def share_any_below(futures: Array, limits: Array, periods: int) -> float:
    """Return the share of paths in which a total of `periods` periods is below its limit. Axes: path, period."""
    length = futures.shape[1]
    message = "paths has {} periods, which do not divide into tests of {}. Use a horizon that is a multiple of periods."
    refuse(length % periods != 0, message, length, periods)
    tests = length // periods
    message = "limits has {} values for {} tests. Give one limit, or one for each test."
    refuse(len(limits) not in (1, tests), message, len(limits), tests)
    totals = futures.reshape(len(futures), tests, periods)
    # A total that equals its limit but for rounding, as 0.1 + 0.7 does 0.8, meets it.
    return float((totals.sum(axis=2) < limits - 1e-14 * np.abs(totals).sum(axis=2)).any(axis=1).mean())
