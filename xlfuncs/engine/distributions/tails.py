"""Expected shortfall, as the percentile plus the mean excess over it (Rockafellar and Uryasev's form)."""

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Floats, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.continuous import PERT, Beta, Gamma, Lognormal, Normal, StudentT, Uniform
from xlfuncs.engine.distributions.derived import Truncated
from xlfuncs.engine.distributions.special import gamma_above, gamma_below
from xlfuncs.engine.distributions.tables import Discrete
from xlfuncs.engine.distributions.truncated_t import t_moment

_MOST_OUTCOMES = 2_000_000
"""More than a column of cells holds, so that a sample is always listed."""
_HIGHEST_LEVEL = 0.99999
"""The tail is a truncation, which must keep well over one outcome in a million."""


def tail_mean(distribution: Distribution, level: float, *, high: bool) -> float:
    """Return the mean of the highest, or else the lowest, 1 - level of outcomes. A lump at the edge counts in part."""
    refuse(level > _HIGHEST_LEVEL, "level is {} but must be at most {}.", level, _HIGHEST_LEVEL)
    share = 1 - level
    if outcomes := distribution.outcomes(_MOST_OUTCOMES):
        values, chances = outcomes
        edge = Discrete.of_any_length(values, chances).quantile(level if high else share)
        return float(edge + chances @ (np.maximum if high else np.minimum)(values - edge, 0) / share)
    edge = distribution.quantile(level if high else share)
    if not (beyond := distribution.above(edge) if high else distribution.below(edge)):
        return float(edge)
    if (excess := _excess(distribution, edge, beyond, 1 if high else -1)) is not None:
        return float(edge + excess / share)
    tail = Truncated(distribution, minimum=edge) if high else Truncated(distribution, maximum=edge)
    return float(edge + distribution.between(tail.minimum, tail.maximum) * (tail.mean() - edge) / share)


def _excess(family: Distribution, edge: Floats, beyond: Floats, side: int) -> Floats | None:
    """Return the mean of X - edge, counted as 0 outside the tail, or None if the family has no closed form for it.

    `beyond` is the tail's probability, and `side` is 1 for the upper tail and -1 for the lower. Weighting a gamma, a
    beta or a lognormal by its value gives another of its family.
    """
    match family:
        case Uniform():
            return beyond * ((family.maximum if side > 0 else family.minimum) - edge) / 2
        case Normal():
            return (family.mu - edge) * beyond + side * family.sigma * (family.sigma * family.density(edge))
        case StudentT():
            low, high = sorted([float(edge), side * np.inf])
            return beyond * t_moment(family, low, high, float(edge), 1)
        case Gamma():
            weighted = (gamma_above if side > 0 else gamma_below)(family.shape + 1, edge / family.scale)
            return float(family.mean() * weighted - edge * beyond)
        case Lognormal():
            weighted = special.ndtr(special.ndtri(beyond) + side * family.log_sd)
            return float(family.mean() * weighted - edge * beyond)
        case Beta() | PERT():
            (end, near), (other, far) = [(family.maximum, family.beta), (family.minimum, family.alpha)][::side]
            weighted = family.end_area(near + 1, far, (edge - end) / (other - end), (other - edge) / (other - end))
            return float((family.mean() - end) * weighted - (edge - end) * beyond)
    return None
