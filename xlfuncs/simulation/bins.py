"""Trials sorted into bins by one input's probability, and the sums of outcomes in each bin."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array

TAIL = 0.1
"""One bin ends this far from each end of the probabilities."""
_FEWEST_TRIALS = 2  # in a bin, since one trial cannot tell the input's effect from chance
_WIDTH = 12.0
"""A bin's width in log odds, times the root of the trials. At 10,000, the middle bins hold 3% of the trials each."""
_NARROWEST = 0.08  # in log odds


class Bins:
    """Bins of equal width in log odds. They narrow towards both ends, so that a rare risk fills bins of its own."""

    def __init__(self, trials: int) -> None:
        tail_odds = math.log((1 - TAIL) / TAIL)
        width = tail_odds / math.ceil(tail_odds / max(_NARROWEST, _WIDTH / math.sqrt(trials)))
        ends = [0]  # of the bins of the lower half, in trials
        for step in range(math.ceil(math.log(trials) / width), 0, -1):
            end = round(trials / (1 + math.exp(step * width)))
            if ends[-1] + _FEWEST_TRIALS <= end <= trials // 2 - _FEWEST_TRIALS:
                ends.append(end)
        sizes = np.diff([*ends, trials // 2, *(trials - end for end in reversed(ends))])
        self.count = len(sizes)
        self._of_slice = np.repeat(np.arange(self.count), sizes)

    def of(self, probabilities: Array) -> NDArray[np.intp]:
        """Return each trial's bin."""
        return self._of_slice.take((probabilities * len(self._of_slice)).astype(np.intp), mode="clip")


def sums_by_bin(in_bin: NDArray[np.intp], columns: NDArray[Any], count: int) -> Array:
    """Add up each column over the trials of each of `count` bins. Axes: trial, column, and then bin, column."""
    return np.column_stack([np.bincount(in_bin, column, count) for column in columns.T])
