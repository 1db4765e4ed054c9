"""Extreme trials run again with one input held and the others drawn anew, to see how much is that input's doing.

This is the pick-and-freeze design (Sobol, 1993), for just the few trials that are too far apart to share a bin.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.draws import Hypercube, Uniforms
from xlfuncs.simulation.forecasts import FUTURE_KEY

REPEATS = 16
"""How often each trial is run again."""


class Tail(NamedTuple):
    """The trials at one end of a draw's probabilities, from the furthest."""

    draw: int
    trials: NDArray[np.intp]
    neighbours: NDArray[np.intp]  # the next REPEATS trials


Rerun = Callable[[Sequence[Tail]], Array]
"""Gives the targets in the trials of `Reruns`. Axes: target, trial."""


class Reruns(NamedTuple):
    """A source of REPEATS trials for each trial of each tail, in order."""

    draws: Hypercube
    among: int  # how many of the run's first trials the tails were found in
    tails: Sequence[Tail]

    @property
    def trials(self) -> int:
        return REPEATS * sum(len(tail.trials) for tail in self.tails)

    def chunk(self, start: int, stop: int) -> Uniforms:
        held = np.concatenate([np.full(REPEATS * len(tail.trials), tail.draw) for tail in self.tails])[start:stop]
        own = np.concatenate([tail.trials.repeat(REPEATS) for tail in self.tails])[start:stop]
        near = np.concatenate([np.tile(tail.neighbours, len(tail.trials)) for tail in self.tails])[start:stop]
        fresh = np.arange(start, stop) % self.among
        every, first = self.draws.chunk(0, self.among), self.draws.chunk(0, min(stop, self.among))
        groups = [[draw for draw, key in enumerate(self.draws.keys) if key == FUTURE_KEY]]
        groups += [list(group.draws) for group in self.draws.groups]
        tied = {draw: group for group in groups for draw in group}

        def uniforms(draw: int) -> Array:
            is_tied = np.isin(held, tied.get(draw, draw))
            if not is_tied.any():
                return first(draw)[fresh]
            # A draw that moves with the held one comes from trials in which that is nearly as far out.
            return every(draw)[np.where(held == draw, own, np.where(is_tied, near, fresh))]

        return uniforms


def tail_of(draw: int, probabilities: Array, size: int, is_high: bool) -> Tail:
    order = np.argsort(-probabilities if is_high else probabilities)
    return Tail(draw, order[:size], np.resize(order[size:], REPEATS))
