"""A continuous distribution as many thin slices, each with its value and its probability."""

import numpy as np
from scipy import special

from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.derived import tabulated
from xlfuncs.engine.distributions.tables import Empirical
from xlfuncs.engine.distributions.totals import Outcomes, score_to_value

_SCORE_EDGES = np.linspace(-8, 8, 2**15 + 1)
"""A curve is cut at these normal scores."""
_MOST_FINE, _COARSEST = 8, 8
"""Of more curves than the first, each is cut at fewer scores, down to one in the second."""
_THICKEST, _FEWEST = 1e-4, 128
"""A straight piece is cut into slices of at most this probability, and into at least this many."""


def slices(distribution: Distribution, among: int = 1) -> Outcomes:
    """Return the slices in order. A point mass is several slices with one value, which add up to its probability.

    `among` is how many distributions' slices will be pooled.
    """
    if isinstance(line := tabulated(distribution), Empirical):
        widths = np.diff(line.probabilities)
        counts = np.where(widths > 0, np.maximum(np.ceil(widths / _THICKEST), _FEWEST), 0).astype(int)
        pieces = np.repeat(np.arange(len(counts)), counts)
        shares = (np.arange(len(pieces)) - (counts.cumsum() - counts)[pieces] + 0.5) / counts[pieces]
        return line.values[pieces] + shares * np.diff(line.values)[pieces], widths[pieces] / counts[pieces]
    edges = _SCORE_EDGES[:: min(2 ** ((among - 1) // _MOST_FINE).bit_length(), _COARSEST)]
    middles = (edges[1:] + edges[:-1]) / 2
    weights = np.diff(special.ndtr(edges[: len(middles) // 2 + 1]))  # The lower half keeps its digits.
    return score_to_value(distribution)(middles), np.append(weights, weights[::-1]) / (2 * weights.sum())
