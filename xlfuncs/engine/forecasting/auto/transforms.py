"""Box-Cox transforms to the raw, square-root and log scales. On the last, growth and seasons multiply."""

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array, Floats

POWERS = np.array([1.0, 0.5, 0.0])
"""Each scale's Box-Cox power."""
_RAW, _SQUARE_ROOT = 0, 1
"""Positions in POWERS."""
_ERRATIC = 0.7
"""A history is erratic when one sd of its noise, in logarithms, is this large: enough to double or halve a value."""
_EXCESS = 0.45
"""The multiple of the noise's variance by which the first upward shock is too large. It was set so that simulated
lognormal, gamma and mixed amounts get their true mean."""


def scaled(values: Array) -> Array:
    """Return a series on each scale that can hold it. Axes: scale, period."""
    if values.min() <= 0:
        return values[None] - 1
    return np.array([values - 1, 2 * (np.sqrt(values) - 1), np.log(values)])


def damping(log_noise: Array, scale: NDArray[np.intp]) -> Array:
    """Return the share of a move above the highest level seen that counts, given the sd of the noise in logarithms.

    It is near 1 for an ordinary history. An erratic one owes its large ratios to its small values: that 1 was followed
    by 7,000 is no reason to think that 7,000 will be followed by millions. The more a scale curves, the less counts.
    """
    return np.asarray(np.hypot(1, (log_noise / _ERRATIC) ** 3) ** (POWERS[scale] - 1))


def upward_share(log_noise: Array, scale: NDArray[np.intp], ahead: Array) -> Array:
    """Return the share of an upward shock that counts. Axes: member, period ahead.

    `log_noise` is the sd, in logarithms, of the noise that does not last. Shocks are wider than that noise, the more
    so the further ahead, since they also hold doubt about the level and the noise's size. A curved scale would turn
    that doubt into a higher mean. Beyond erratic noise, `damping` takes over.
    """
    excess = _EXCESS * (1 - POWERS[scale]) * np.minimum(log_noise, _ERRATIC) ** 2
    return np.asarray(1 / (1 + np.outer(excess, np.sqrt(ahead))))


def unscaled(levels: Array, scale: int, knee: Array, slope: Floats = 1.0) -> Array:
    """Return levels as values. Above `knee` the curve goes on along `slope` times its tangent, so it cannot explode."""
    if scale == _RAW:
        return levels + 1
    curved = np.minimum(levels, knee)
    straight = levels - curved
    straight *= slope
    # These arrays hold every path, so each step reuses one.
    if scale == _SQUARE_ROOT:
        curved *= 0.5
        curved += 1
        straight += np.maximum(curved, 0, out=curved)
    else:
        straight += 1
        np.exp(curved, out=curved)
    straight *= curved
    return np.asarray(straight)
