"""Each input's share of an outcome's variance: first-order Sobol indices, from the trials that were run.

A share is the variance of the outcome's means over the bins of an input's probability, as a part of its whole variance
(the correlation ratio; Plischke, Borgonovo and Smith, 2013). Each bin's own sampling variance is taken off, so that
neither the number of bins nor one wild trial gives a share to an idle input.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.bins import Bins, sums_by_bin
from xlfuncs.simulation.draws import Uniforms
from xlfuncs.simulation.effects import END_TRIALS, Effect
from xlfuncs.simulation.reruns import REPEATS, Rerun, tail_of

MOST_TRIALS = 100_000
_USUAL_TRIALS, _FEWEST_TRIALS = 10_000, 1_000
_MOST_DRAWN = 10_000_000  # probabilities that are made again, where the run is longer than usual
_MOST_ADDED = 1_500_000_000  # trials, over all pairs of an input and an outcome that it reaches
_FALSE_ALARM = 0.01  # the chance that any idle input is listed for an outcome
_MOST_RERUN, _FEWEST_ENDS = 0.1, 2  # Reruns add at most a tenth to the trials, but two ends are always measured.
_NOISE = 1e-12  # An outcome that varies by less than this part of its size varies only by rounding.
_MANY_OUTCOMES = 4  # From here on, one sparse product is quicker than a pass for each outcome.


class Share(NamedTuple):
    draw: int
    share: float
    low: float  # the outcome's mean where the draw is lowest
    high: float


def trials_to_bin(trials: int, reach: Mapping[int, int]) -> int:
    """Return how many of a run's first trials to use, so that the shares cost little beside the run."""
    pairs = sum(outcomes.bit_count() for outcomes in reach.values())
    by_draws = max(_USUAL_TRIALS, _MOST_DRAWN // max(len(reach), 1))
    return min(trials, MOST_TRIALS, by_draws, max(_FEWEST_TRIALS, _MOST_ADDED // max(pairs, 1)))


def variance_shares(
    probabilities: Uniforms, values: Array, reach: Mapping[int, int], rerun: Rerun | None = None
) -> list[list[Share]]:
    """Return, for each outcome, the draws whose share is beyond chance, from the largest.

    The axes of `values` are outcome and trial. `reach` has, for each draw, a bit set for each outcome that it may move.
    """
    bins, outcomes = Bins(values.shape[1]), [*map(_Standardized, values)]
    alike = defaultdict(list)
    for draw, bits in reach.items():
        alike[bits].append(draw)
    candidates = np.zeros(len(values))
    for bits, draws in alike.items():
        candidates[_set_bits(bits)] += len(draws)
    # An idle input's sum of squares between bins is about chi-squared. The cut allows for the number of inputs tried.
    floors = special.chdtri(bins.count - 1, _FALSE_ALARM / np.maximum(candidates, 1)) - (bins.count - 1)
    effects: list[tuple[int, int, Effect]] = []  # each with its outcome and its draw
    for bits, draws in alike.items():
        if rows := [row for row in _set_bits(bits) if outcomes[row].varies]:
            screen = _Screen([outcomes[row] for row in rows], floors[rows], bins.count)
            for draw in draws:
                in_bin = bins.of(drawn := probabilities(draw))
                for row in (rows[at] for at in screen.passed(in_bin)):
                    effect = Effect(outcomes[row].sums(in_bin, bins.count), floors[row])
                    if effect.is_real:
                        effect.fit_steps(in_bin, drawn, outcomes[row].scores, outcomes[row].is_number)
                    if effect.is_real or effect.wild_ends:
                        effects.append((row, draw, effect))
    if rerun:
        _rerun_wild_ends(effects, outcomes, probabilities, rerun)
    found: list[list[Share]] = [[] for _ in outcomes]
    for row, draw, effect in effects:
        if effect.is_real:
            found[row].append(Share(draw, effect.share, *map(outcomes[row].unscored, effect.tail_means)))
    return [sorted(shares, key=lambda each: (-each.share, each.draw)) for shares in found]


def _rerun_wild_ends(
    effects: list[tuple[int, int, Effect]], outcomes: "list[_Standardized]", probabilities: Uniforms, rerun: Rerun
) -> None:
    """Measure the effects at the ends that hold the wildest trials, as many as are cheap beside the run."""
    widest: dict[tuple[int, bool], float] = {}
    for _, draw, effect in effects:
        for is_high, spread in effect.wild_ends.items():
            widest[draw, is_high] = max(spread, widest.get((draw, is_high), 0))
    if not widest:
        return
    affordable = max(_FEWEST_ENDS, int(_MOST_RERUN * len(outcomes[0].scores)) // (END_TRIALS * REPEATS))
    ends = sorted(widest, key=widest.__getitem__, reverse=True)[:affordable]
    values = rerun([tail_of(draw, probabilities(draw), END_TRIALS, is_high) for draw, is_high in ends])
    values = values.reshape(len(outcomes), len(ends), END_TRIALS, REPEATS)
    for row, draw, effect in effects:
        for is_high in effect.wild_ends:
            if (draw, is_high) in ends:
                effect.measure_end(is_high, outcomes[row].scored(values[row, ends.index((draw, is_high))]))


def _set_bits(bits: int) -> list[int]:
    return [at for at, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]


class _Standardized:
    """An outcome's trials with mean 0 and variance 1. One that ended in an error is 0, and is not counted."""

    def __init__(self, values: Array) -> None:
        self.is_number = np.isfinite(values)
        numbers = values[self.is_number]
        self.count = len(numbers)
        self._size = float(np.abs(numbers).max(initial=0)) or 1.0  # Dividing by it keeps squares from overflowing.
        numbers /= self._size
        self._mean, self._sd = (float(numbers.mean()), float(numbers.std())) if self.count else (0.0, 0.0)
        self.varies = self._sd > _NOISE
        self.scores = np.zeros(len(values), np.float32)
        if self.varies:
            self.scores[self.is_number] = (numbers - self._mean) / self._sd

    def sums(self, in_bin: NDArray[np.intp], bins: int) -> Array:
        """Axes: bin, and count, sum and sum of squares."""
        return sums_by_bin(in_bin, np.array([self.is_number, self.scores, self.scores**2], float).T, bins)

    def scored(self, values: Array) -> Array:
        return (values / self._size - self._mean) / self._sd

    def unscored(self, score: float) -> float:
        return float((self._mean + self._sd * score) * self._size)


class _Screen:
    """A quick analysis of variance of several outcomes at once, which rules out most pairs in a large model."""

    def __init__(self, outcomes: list[_Standardized], floors: Array, bins: int) -> None:
        self._floors, self._bins, trials = floors, bins, len(outcomes[0].scores)
        self._failing = [at for at, outcome in enumerate(outcomes) if outcome.count < trials]
        columns = [*(each.scores for each in outcomes), *(outcomes[at].is_number for at in self._failing)]
        self._matrix = None
        if len(columns) < _MANY_OUTCOMES:
            self._columns = np.array(columns, float).T
        else:
            from scipy import sparse

            self._columns = np.ascontiguousarray(np.array(columns, np.float32).T)
            entries = np.ones(trials, np.float32), np.zeros(trials, np.int32), np.arange(trials + 1, dtype=np.int32)
            self._matrix = sparse.csc_array(entries, (bins, trials))  # A trial's column has a 1 in its bin's row.

    def passed(self, in_bin: NDArray[np.intp]) -> list[int]:
        """Return the outcomes in which the draw explains over half the floor."""
        if self._matrix is None:
            sums = sums_by_bin(in_bin, self._columns, self._bins)
        else:
            self._matrix.indices[:] = in_bin
            sums = self._matrix @ self._columns
        outcomes = len(self._floors)
        counts = np.bincount(in_bin, minlength=self._bins)[:, None].repeat(outcomes, axis=1)
        if self._failing:
            counts[:, self._failing] = sums[:, outcomes:]
        between = (sums[:, :outcomes] ** 2 / np.maximum(counts, 1)).sum(axis=0) - (counts > 0).sum(axis=0) + 1
        return list((between > self._floors / 2).nonzero()[0])
