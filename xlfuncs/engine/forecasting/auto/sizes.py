"""Prepare the non-zero amounts of an intermittent history for their model. NaN is a period without an amount.

The Bayesian average suits only steady amounts. On a few uneven ones it fits the log scale with a wide, heavy tail,
whose mean can be many times the history's. Those are resampled.
"""

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.auto.filters import window
from xlfuncs.engine.forecasting.auto.lumpy import YEAR, Lumpy

_UNEVEN = 0.15
"""Amounts are uneven if they usually change by this share of their size. Below it, mean and median hardly differ."""
_LONGEST_PAUSE = 13
"""The average goes by the latest periods, so one of so many must have an amount. It is a quarter, in weeks."""
_LEAST_REPEATED = 0.5
"""This share of the amounts must follow one a season before. The average would fit fewer exactly, as a season."""


def supported_season(amounts: Array, season: int) -> int:
    """Return the season if amounts keep coming in the same periods of it, and otherwise 1."""
    seen = ~np.isnan(amounts[-window(season) :])
    return season if (seen[season:] & seen[:-season]).sum() >= _LEAST_REPEATED * seen.sum() else 1


def are_steady(amounts: Array, season: int) -> bool:
    """Tell whether amounts change little from one to the next, or from a season before, and are still coming."""
    if np.isnan(amounts[-max(season, _LONGEST_PAUSE) :]).all():
        return False
    recent = amounts[-window(season) :] / np.nanmax(np.abs(amounts))
    values, seasonal = recent[~np.isnan(recent)], recent[season:] - recent[:-season]
    changes = [np.diff(values)] + ([seasonal[~np.isnan(seasonal)]] if season > 1 else [])
    return any(len(each) and np.abs(each).mean() <= _UNEVEN * np.abs(values).mean() for each in changes)


def with_whole_season(amounts: Array, season: int) -> Array:
    """Return the amounts, with one interpolated in each period of the season that has had none.

    The average would know nothing of such a period, and the odd amount that falls in it could have any size.
    """
    seen = np.flatnonzero(~np.isnan(amounts))
    seen = seen[seen >= len(amounts) - window(season)]
    latest = np.arange(max(seen[-1] - season, 0), seen[-1])
    unseen = latest[~np.isin(latest % season, seen % season)]
    filled = amounts.copy()
    filled[unseen] = np.interp(unseen, seen, amounts[seen])
    return filled


def resampled(amounts: Array, season: int) -> Lumpy:
    """Resample the recent amounts, or all of them if none is recent.

    Time is counted in amounts, as in Croston's method: the rarer they are, the more slowly their course may change.
    """
    if not np.isnan(recent := amounts[-window(season) :]).all():
        amounts = recent
    wait = len(amounts) / np.count_nonzero(~np.isnan(amounts))
    return Lumpy(amounts, season, max(season, round(YEAR * wait)))
