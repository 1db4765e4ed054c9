"""Which combination is best, how sure that is, and what it is worth to learn an input before choosing."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.bins import Bins, sums_by_bin
from xlfuncs.simulation.choices.results import Learning, Ranking
from xlfuncs.simulation.draws import Hypercube
from xlfuncs.simulation.drivers import probabilities
from xlfuncs.simulation.forecasts import Futures
from xlfuncs.simulation.results import Input
from xlfuncs.simulation.shares import trials_to_bin

_TIE = 1e-12  # of the size of a trial's best. A smaller difference is rounding.
_BEYOND_CHANCE = 3.0  # standard errors. Hundreds of idle inputs may be tried.
_FEWEST_TRIALS = 100  # Fewer fill too few bins to show an input's worth.
_CONTROL_RATIO = 2.0  # An effect is removed only if its bins vary this many times as much as chance gives.
_PASSES = 2  # of backfitting. Independent inputs are nearly orthogonal, so it settles at once.


class Evidence(NamedTuple):
    """The inputs that one outcome could be informed by."""

    inputs: Sequence[Input]
    draws: Hypercube
    forecasts: Mapping[int, Futures]
    reach: Mapping[int, int]  # for each draw, a bit set for each target that reads it
    target: int

    def learning(self, gains: Array, kept: NDArray[np.bool_]) -> list[Learning]:
        """Return the inputs worth learning. `gains` has a column for each trial that is `kept`."""
        trials = trials_to_bin(self.draws.trials, self.reach)
        kept = kept[:trials]
        if (count := int(kept.sum())) < _FEWEST_TRIALS:
            return []
        # An input that the outcome does not read may still tell of one that it does.
        tied = {draw for group in self.draws.groups for draw in group.draws} | self.forecasts.keys()
        read = {draw for draw, bits in self.reach.items() if bits >> self.target & 1}
        bins, drawn = Bins(trials), probabilities(self.draws, self.forecasts, trials)
        in_bin = {draw: bins.of(drawn(draw))[kept] for draw in sorted(read | tied)}
        worth = values_of_learning(gains[:, :count].T, in_bin, bins.count, sorted(read - tied))
        found = [Learning(self.inputs[n].label, self.inputs[n].address, value) for n, value in worth.items() if value]
        return sorted(found, key=lambda each: -each.value)


def rank(
    values: Array, learning: Callable[[Array, NDArray[np.bool_]], list[Learning]], minimize: bool
) -> Ranking | None:
    """Rank the combinations by their means, over the trials in which each gave a number. Axes: combination, trial."""
    is_number = ~np.isnan(values)
    ranked = np.flatnonzero(is_number.any(axis=1))
    kept = np.asarray(is_number[ranked].all(axis=0))
    if not len(ranked) or (count := int(kept.sum())) < 2:
        return None

    def scores() -> Array:  # Made afresh, so that a ranking keeps no copy of the trials.
        return values[np.ix_(ranked, kept)] * (-1 if minimize else 1)

    score = scores()
    order, top = np.argsort(-score.mean(axis=1), kind="stable"), score.max(axis=0)
    is_top = score >= top - _TIE * np.abs(top)
    behind = score[order[0]] - score
    behind[np.abs(behind) <= _TIE * np.abs(score)] = 0

    def for_all(figures: Array, unranked: float) -> Array:
        every = np.full(len(values), unranked)
        every[ranked] = figures
        return every

    def learn() -> list[Learning]:
        score = scores()
        return learning(score - score[order[0]], kept)

    return Ranking(
        ranked[order].tolist(),
        for_all((is_top / is_top.sum(axis=0)).mean(axis=1), 0.0),
        for_all(np.maximum(behind.mean(axis=1), 0), math.nan),
        for_all(behind.std(axis=1, ddof=1) / math.sqrt(count), math.nan),
        perfect := float(-behind.min(axis=0).mean()) + 0.0,
        lambda: [each._replace(value=min(each.value, perfect)) for each in learn()] if perfect else [],
    )


def values_of_learning(
    gains: Array, in_bin: Mapping[int, NDArray[np.intp]], bins: int, independent: Sequence[int]
) -> dict[int, float]:
    """Return each input's expected value of partial perfect information, by bins (Strong and Oakley, 2013).

    `gains` has each combination's lead over the best one. Axes: trial, combination. The effects of the `independent`
    inputs are found by backfitting (Hastie and Tibshirani, 1990), and removed as noise when another input is valued.
    """
    residual, effects = gains.copy(), dict[int, Array]()
    for _ in range(_PASSES):
        for draw in independent:
            if draw in effects:
                residual += effects.pop(draw)[in_bin[draw]]
            if (effect := _effect(residual, in_bin[draw], bins)).any():
                effects[draw] = effect
                residual -= effect[in_bin[draw]]
    return {
        draw: _worth(residual + effects[draw][at] if draw in effects else residual, at, bins)
        for draw, at in in_bin.items()
    }


def _effect(gains: Array, in_bin: NDArray[np.intp], bins: int) -> Array:
    """Return how far each bin's mean is from the overall mean, or 0 where chance explains it."""
    centred, counts = gains - gains.mean(axis=0), np.bincount(in_bin, minlength=bins)
    effect = sums_by_bin(in_bin, centred, bins) / np.maximum(counts, 1)[:, None]
    explained, by_chance = counts @ effect**2, (bins - 1) * centred.var(axis=0)
    return np.where(explained > _CONTROL_RATIO * by_chance, effect, 0.0)


def _worth(gains: Array, in_bin: NDArray[np.intp], bins: int) -> float:
    """Return the mean gain from taking the best combination in each bin, corrected for the bins' noise.

    The in-sample estimate is biased up. The leave-one-out estimate is biased down by as much, to first order, so the
    two are averaged. A gain within chance is 0.
    """
    sums, counts = sums_by_bin(in_bin, gains, bins), np.bincount(in_bin, minlength=bins)
    in_sample = sums.max(axis=1).sum() / len(gains)
    # The sign is tested across halves: picks that leave out one trial at a time are too alike for a standard error.
    half = np.arange(len(gains)) % 2
    picks = sums_by_bin(2 * in_bin + half, gains, 2 * bins).argmax(axis=1)
    held_out = gains[np.arange(len(gains)), picks[2 * in_bin + 1 - half]]
    if held_out.mean() <= _BEYOND_CHANCE * held_out.std() / math.sqrt(len(gains)):
        return 0.0
    leave_one_out = gains[np.arange(len(gains)), (sums[in_bin] - gains).argmax(axis=1)]
    return max(0.0, float(in_sample + leave_one_out[counts[in_bin] > 1].sum() / len(gains)) / 2)
