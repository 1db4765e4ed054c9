"""The moments of a truncated Student t, whose tails hold variance beyond any probability that a float can name."""

import math

import numpy as np

from xlfuncs.engine.distributions.continuous import StudentT

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_PANEL = 0.125
"""A panel's width in asinh(t). It is narrow enough for a tail that falls as fast as a normal's."""


def t_moment(t: StudentT, low: float, high: float, center: float, power: int) -> float:
    """Return the first or second moment about `center` of the outcomes from `low` to `high`."""
    if math.isfinite(low) and math.isfinite(high):
        return _between_limits(t, low, high, center, power)
    (t.mean if power == 1 else t.sd)()  # They refuse a tail that is too heavy.
    # With one limit, integration by parts gives a closed form.
    limit, side = (low, 1) if math.isfinite(low) else (high, -1)
    z = (limit - t.center) / t.scale
    edge = side * (t.df + z * z) * t.scale * t.density(limit) / t.between(low, high)
    offset, excess = t.center - center, t.scale * edge / (t.df - 1)
    if power == 1:
        return float(offset + excess)
    return float(offset**2 + 2 * offset * excess + t.scale**2 * (t.df + z * edge) / (t.df - 2))


def _between_limits(t: StudentT, low: float, high: float, center: float, power: int) -> float:
    """Integrate over asinh(t), in which a tail is smooth. The closed form fails at 1 and 2 degrees of freedom."""
    first, last = np.arcsinh((np.array([low, high]) - t.center) / t.scale)
    panels = math.ceil((last - first) / _PANEL)
    u = first + (last - first) / panels * np.add.outer(np.arange(panels), (_NODES + 1) / 2)
    weights = _WEIGHTS * np.cosh(u) * StudentT(0.0, 1.0, t.df).density(np.sinh(u))
    return float(np.average((t.center - center + t.scale * np.sinh(u)) ** power, weights=weights))
