"""One input's effect on one outcome, from the outcome's standard scores in the bins of the input's probability.

A bin takes the effect for flat, and what varies inside it for chance. That loses variance in two places, and both are
mended here: where the outcome steps inside a bin, as at the edge of a rare risk, and among the few furthest trials.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.bins import TAIL

END_TRIALS = 8
"""How many of the furthest trials at each end are run again, if they are wild."""
_WILD_SHARE, _WILD_SQUARES = 0.01, 40.0
"""An end is wild if its bins leave this share of the variance unexplained, and five times what eight trials should."""
_SMALLEST_STEP = 0.002  # of the variance. A step that could hide less is not looked for.
_STANDARD_ERRORS = 1.5  # Two wild trials that fall in one bin by chance explain at most 0.7 of a standard error.


class Effect:
    def __init__(self, sums: Array, floor: float) -> None:
        """The axes of `sums` are bin, and count, sum and sum of squares. Chance alone may explain up to `floor`."""
        self._sums, self._floor, self._trials = sums, floor, float(sums[:, 0].sum())
        self._measured: dict[bool, Array] = {}  # the sums of each end's trials over their reruns, from the furthest
        self.is_real = bool(_explained(sums).sum() > floor) and not self._is_luck()

    def _is_luck(self) -> bool:
        """Tell whether a share rests on one inner bin, and is small beside the spread within the bins.

        A heavy tail's true driver has its wild trials in an end bin, where chance all but never puts them.
        """
        sums, explained = self._sums, _explained(self._sums)
        variances = (sums[:, 2] - explained) / np.maximum(sums[:, 0], 1)
        standard_error = np.sqrt(2 * (variances[sums[:, 0] > 1] ** 2).sum())
        rests_on_one = explained.sum() - explained[1:-1].max(initial=0) <= self._floor
        return bool(rests_on_one and explained.sum() <= _STANDARD_ERRORS * standard_error)

    def fit_steps(
        self, in_bin: NDArray[np.intp], probabilities: Array, scores: NDArray[Any], is_number: NDArray[np.bool_]
    ) -> None:
        """Where the outcome steps inside a bin, share its trials between its neighbours at the best change point."""
        sums = self._sums
        counts, means = sums[:, 0], sums[:, 1] / np.maximum(sums[:, 0], 1)
        # A step from one neighbour's mean to the other's leaves this sum of squares in the bin between them.
        hidden = counts[1:-1] * (means[1:-1] - means[:-2]) * (means[2:] - means[1:-1])
        inner = np.minimum(np.cumsum(counts), np.cumsum(counts[::-1])[::-1])[1:-1] > END_TRIALS
        hidden = np.minimum(hidden, (sums[:, 2] - _explained(sums))[1:-1]) * inner
        done: set[int] = set()
        for at in (np.argsort(-hidden)[: np.count_nonzero(hidden > _SMALLEST_STEP * self._trials)] + 1).tolist():
            if done.isdisjoint((at - 1, at + 1)):
                trials = np.flatnonzero((in_bin == at) & is_number)
                ordered = scores[trials[np.argsort(probabilities[trials])]].astype(float)
                before = np.cumsum(np.column_stack([np.ones(len(ordered)), ordered, ordered**2]), axis=0)
                lower, upper = sums[at - 1] + before, sums[at + 1] + before[-1] - before
                explained = _explained(lower) + _explained(upper)
                if explained[cut := explained.argmax()] > _explained(sums[at - 1 : at + 2]).sum():
                    sums[at - 1 : at + 2] = lower[cut], np.zeros(3), upper[cut]
                    done.add(at)

    @cached_property
    def wild_ends(self) -> dict[bool, float]:
        """The share of the variance that each wild end leaves unexplained, by whether it is the high end."""
        ends = {is_high: self._end(self._side(is_high)) for is_high in (False, True)}
        left = {is_high: float((end[:, 2] - _explained(end)).sum()) for is_high, end in ends.items()}
        least = max(_WILD_SQUARES, _WILD_SHARE * self._trials)
        return {is_high: each / self._trials for is_high, each in left.items() if each > least}

    def measure_end(self, is_high: bool, scores: Array) -> None:
        """Take an end's effect from reruns. The axes of `scores` are trial, from the furthest, and repeat."""
        scores = scores[: int(self._end(self._side(is_high))[:, 0].sum())]
        is_number = np.isfinite(scores)
        scores = np.where(is_number, scores, 0)
        sums = np.column_stack([is_number.sum(axis=1), scores.sum(axis=1), (scores**2).sum(axis=1)])
        if (sums[:, 0] > 1).all():
            self._measured[is_high] = sums
            self.is_real |= self._drives(sums)

    def _drives(self, measured: Array) -> bool:
        """Tell whether an end's trials stay wild when only this input is kept."""
        return _explained_by_each(measured) > max(self._floor, _WILD_SQUARES)

    @property
    def share(self) -> float:
        explained, squares = _explained(self._sums).sum(), self._trials
        for is_high, sums in self._measured.items():
            end = self._end(self._side(is_high))
            explained += _explained_by_each(sums) - _explained(end).sum()
            if self._drives(sums):  # Its reruns then tell the variance there too, better than one trial each does.
                squares += (sums[:, 2] / sums[:, 0]).sum() - end[:, 2].sum()
        return float(np.clip(explained / squares, 0, 1))

    @property
    def tail_means(self) -> tuple[float, float]:
        return self._tail_mean(False), self._tail_mean(True)

    def _tail_mean(self, is_high: bool) -> float:
        """Return the mean in an outer tenth, or in fewer trials where they explain clearly more, as a rare risk's do.

        The tenth is of the trials that gave a number, and ends with the nearest bin.
        """
        sums = self._side(is_high)
        if (measured := self._measured.get(is_high)) is not None:
            means = measured[:, 1] / measured[:, 0]
            sums = np.vstack([np.column_stack([np.ones(len(means)), means, means**2]), sums[len(self._end(sums)) :]])
        tails = np.cumsum(sums, axis=0)
        tails = tails[tails[:, 0] > 0]
        tails = tails[: np.abs(tails[:, 0] - TAIL * self._trials).argmin() + 1]
        explained = _explained(tails)
        if measured is not None:
            explained[0] = tails[0, 2]  # One trial explains nothing alone, but its reruns do.
        count, total, _ = tails[explained.argmax() if explained.max() - explained[-1] > self._floor else -1]
        return float(total / count)

    def _side(self, is_high: bool) -> Array:
        return self._sums[::-1] if is_high else self._sums

    @staticmethod
    def _end(sums: Array) -> Array:
        return sums[: np.count_nonzero(np.cumsum(sums[:, 0]) <= END_TRIALS)]


def _explained_by_each(measured: Array) -> float:
    """Return the sum of some trials' squared means over their reruns."""
    return float((_explained(measured) / measured[:, 0]).sum())


def _explained(sums: Array) -> Array:
    """Return each bin's count times its squared mean, without bias. Axes: bin, and count, sum and sum of squares."""
    counts, totals, squares = sums.T
    return np.asarray((totals**2 - squares) / np.maximum(counts - 1, 1))
