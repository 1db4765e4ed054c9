"""Turn many outcomes into an Empirical that is short enough for a cell."""

from numpy.typing import ArrayLike

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.piecewise import ANCHORS, corners
from xlfuncs.engine.distributions.tables import Empirical, Sample


def compress(values: ArrayLike, weights: ArrayLike | None = None, anchors: Array = ANCHORS) -> Empirical:
    """Return an Empirical with the mean, the sd, the tails, the point masses and the gaps of these outcomes.

    Without weights, its usual interval ends are those of PERCENTILE.INC. With them, it follows their cumulative
    probability closely throughout. Either way, it keeps their percentiles at `anchors`.
    """
    sample = Sample(values)  # It also refuses outcomes that are missing or too large.
    if weights is None:
        return Empirical(*corners(values, None, sample.quantile(anchors), anchors=anchors))
    return Empirical(*corners(values, weights, refine=True, anchors=anchors))
