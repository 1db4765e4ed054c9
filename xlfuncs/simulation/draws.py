"""Each trial's probability for each draw: from the Latin hypercube, or one input at a time for the tornado."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Protocol, cast

import numpy as np

from xlfuncs.cells.values import Rows, Value
from xlfuncs.engine import sampling
from xlfuncs.engine.checks import Array, Floats
from xlfuncs.engine.distributions import Distribution
from xlfuncs.engine.distributions.inverting import quantiles
from xlfuncs.formulas import find
from xlfuncs.formulas.arguments.kinds import Number
from xlfuncs.formulas.checked import checked
from xlfuncs.formulas.results import to_cells
from xlfuncs.simulation.correlations import Group
from xlfuncs.simulation.forecasts import FUTURE_KEY, future_numbers
from xlfuncs.workbook.addresses import Place

Target = tuple[Place, int | None]
"""A cell, or with its number, one call in that cell's formula."""
Grids = dict[Target, list[list[int]]]
"""The draws that each call of UNCERTAIN makes: one, or rows of them."""
Uniforms = Callable[[int], Array]
"""A draw's probability in each trial of a chunk, where NaN leaves it at rest. See also forecasts.py."""
Moved = dict[int, float]
"""The probability of each draw that is not at rest, in one trial."""

LOW, HIGH = 0.1, 0.9


@checked()
def drawn(distribution: Distribution, probability: Number) -> Floats:
    """Return quantiles. They are always found as an array, so that a trial alone has its digits among others."""
    values = quantiles(distribution, np.atleast_1d(probability))
    return values if np.ndim(probability) else np.ravel(values)[0]


def draw_once(probability: float, distribution: Value | Rows, base: Value | Rows = None) -> Value:
    """Return one draw, or what UNCERTAIN shows at rest if the probability is NaN. It may raise FormulaError."""
    if math.isnan(probability):
        return cast(Value, find("UNCERTAIN").call([distribution, None, base]))
    return cast(Value, to_cells(drawn(distribution, probability)))


class Chunked(Protocol):
    """The probabilities of some trials, to be run a chunk at a time."""

    @property
    def trials(self) -> int: ...

    def chunk(self, start: int, stop: int) -> Uniforms: ...


class Source(Chunked, Protocol):
    def each(self, chunks: Sequence[range]) -> Iterator[Moved]:
        """Yield the trials of some chunks, one at a time."""


class Hypercube(NamedTuple):
    """A Latin hypercube (McKay, Beckman and Conover, 1979), with one stream for each key."""

    keys: Sequence[str]
    groups: Sequence[Group]
    trials: int
    seed: int

    def chunk(self, start: int, stop: int) -> Uniforms:
        tied = {draw: (at, row) for at, group in enumerate(self.groups) for row, draw in enumerate(group.draws)}

        @cache
        def together(at: int) -> Array:
            group = self.groups[at]
            return sampling.correlated_uniforms(group.keys, group.matrix, self.trials, self.seed, start, stop)

        def uniforms(draw: int) -> Array:
            if draw in tied:
                return np.asarray(together(tied[draw][0])[tied[draw][1]])
            stream = sampling.uniforms(self.keys[draw], self.trials, self.seed, start, stop)
            return future_numbers(stream) if self.keys[draw] == FUTURE_KEY else stream

        return uniforms

    def each(self, chunks: Sequence[range]) -> Iterator[Moved]:
        # A draw at a time, so that a group is ranked once for all the chunks.
        parts = [self.chunk(trials.start, trials.stop) for trials in chunks]
        wanted = np.concatenate([np.arange(trials.start, trials.stop) for trials in chunks])
        tied = {draw for group in self.groups for draw in group.draws}

        def uniforms(draw: int, key: str) -> Array:
            if draw in tied or key == FUTURE_KEY:
                return np.concatenate([part(draw) for part in parts])
            return sampling.uniforms_at(key, self.trials, self.seed, wanted)

        by_draw = np.array([uniforms(draw, key) for draw, key in enumerate(self.keys)])
        return (dict(enumerate(trial.tolist())) for trial in by_draw.reshape(len(self.keys), len(wanted)).T)


class Swings(NamedTuple):
    """Two trials for each of some draws, in which it is low and then high and every other is at rest."""

    draws: range

    @property
    def trials(self) -> int:
        return 2 * len(self.draws)

    def chunk(self, start: int, stop: int) -> Uniforms:
        moving, is_high = np.divmod(np.arange(start, stop), 2)
        ends = np.where(is_high, HIGH, LOW)
        return lambda draw: np.where(moving == draw - self.draws.start, ends, np.nan)

    def each(self, chunks: Sequence[range]) -> Iterator[Moved]:
        return ({self.draws[trial // 2]: HIGH if trial % 2 else LOW} for trials in chunks for trial in trials)
