"""Detect a history that is heading for zero, and let a model's paths go on through it."""

from typing import NamedTuple

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.paths import DRAWS, Fitted

_STRETCHES = 6, 12, 24, 60, 180
"""How many of the latest periods are tested for a fall. Cash may have been falling only since it was last raised."""
_RECENT = 24
"""A longer stretch may owe its slope to a fall that is over, so it counts only if its end is falling too."""
_FEWEST_VALUES = 5
"""Fewer values cannot show a clear fall."""
_BY_CHANCE = 0.001
"""A fall is clear if noise would give it this rarely. It is strict, since several stretches are tested."""


class Shifted(NamedTuple):
    """A model that was fitted to a history less `origin`."""

    model: Fitted
    origin: float

    def paths(self, horizon: int, draws: int = DRAWS, next_period: int = 0) -> Array:
        """Return possible futures in the history's own terms. Axes: period ahead, draw."""
        return self.model.paths(horizon, draws, next_period) + self.origin


def inner_origin(series: Array) -> float:
    """Return a level that has values on both sides and equals none: the middle of the widest gap between them.

    Measured from there, a history has no log or square-root scale, either of which would keep its paths off zero.
    """
    levels = np.unique(series[~np.isnan(series)])
    widest = int(np.diff(levels).argmax())
    return float(levels[widest] / 2 + levels[widest + 1] / 2)


def is_clearly_falling(series: Array, season: int) -> bool:
    """Tell whether a recent stretch falls by more than noise or the season explains.

    A history that has rested on zero more than once in that stretch has shown that it stops there.
    """
    yearly = series[season:] - series[:-season]
    for length in _STRETCHES:
        recent, changes = series[-length:], yearly[-length:]
        if np.count_nonzero(recent == 0) > 1:
            return False
        if len(recent) > _RECENT and not _is_still_falling(recent, season):
            break
        if season == 1 or np.count_nonzero(~np.isnan(changes)) < _FEWEST_VALUES:
            if _slopes_down(recent):
                return True
        elif _slopes_down(recent):
            if _is_negative(changes) or _slopes_down(changes):
                return True
        elif season <= length <= 2 * season and _is_negative(changes):  # The season's swings hide the slope.
            return True
        if length >= len(series):
            break
    return False


def _is_still_falling(values: Array, season: int) -> bool:
    """Tell whether the last fifth is below the fifth before it, in whole seasons where the values hold two."""
    block = len(values) // 5
    if len(values) >= 2 * season:
        block = max(block // season, 1) * season
    return bool(np.nansum(values[-block:] - values[-2 * block : -block]) < 0)


def _slopes_down(values: Array) -> bool:
    """Test the least-squares slope, by a one-sided t test."""
    times = np.flatnonzero(~np.isnan(values))
    if len(times) < _FEWEST_VALUES:
        return False
    values, centred = values[times] - values[times].mean(), times - times.mean()
    direction = centred / np.linalg.norm(centred)
    fall = direction @ values
    return _is_clear(fall, values - fall * direction, len(times) - 2)


def _is_negative(values: Array) -> bool:
    """Test the mean, by a one-sided t test."""
    values = values[~np.isnan(values)]
    return _is_clear(values.mean() * np.sqrt(len(values)), values - values.mean(), len(values) - 1)


def _is_clear(effect: float, residuals: Array, dof: int) -> bool:
    return bool(effect < special.stdtrit(dof, _BY_CHANCE) * np.linalg.norm(residuals) / np.sqrt(dof))
