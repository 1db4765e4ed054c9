"""The inputs that move an outcome most. Every input is swung, a batch at a time, and only the widest are kept."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array
from xlfuncs.simulation.chunks import Runner, run_all
from xlfuncs.simulation.draws import Swings
from xlfuncs.simulation.results import Input, Swing

MOST_SWINGS = 100
_LONGEST_BATCH, _SHORTEST_BATCH = 1000, 100  # draws
_MOST_ENDS = 5_000_000  # of one batch, over all targets
_NOISE = 1e-12  # Arrays and the sheet may differ by this share of a value where nothing has moved.


def batches(draws: int, targets: int) -> list[range]:
    size = min(_LONGEST_BATCH, max(_SHORTEST_BATCH, _MOST_ENDS // (2 * targets)))
    return [range(start, min(start + size, draws)) for start in range(0, draws, size)]


class Tornado:
    def __init__(self, base_case: Value) -> None:
        self._base = float(base_case) if isinstance(base_case, float | bool) else None
        self._bars = np.empty((0, 4))  # width, draw, low, high
        self._moved_by = 0

    def swings(self, inputs: Sequence[Input]) -> tuple[list[Swing], int]:
        """Return the widest bars, and how many inputs move the outcome at all."""
        return [Swing(inputs[int(draw)], low, high) for _, draw, low, high in self._bars.tolist()], self._moved_by

    def add(self, draws: range, ends: Array) -> None:
        """Add bars. `ends` has the outcome with each draw low and then high, where NaN makes the widest bar."""
        if self._base is None:
            return
        lows, highs = ends[::2], ends[1::2]
        widths = np.maximum(np.maximum(lows, highs), self._base) - np.minimum(np.minimum(lows, highs), self._base)
        widths[np.isnan(widths)] = np.inf
        at = np.flatnonzero(widths > _NOISE * abs(self._base))
        self._moved_by += len(at)
        bars = np.vstack([self._bars, np.column_stack([widths[at], draws.start + at, lows[at], highs[at]])])
        self._bars = bars[np.argsort(-bars[:, 0], kind="stable")[:MOST_SWINGS]]


def swing_inputs(runner: Runner, draws: int, base_case: Sequence[Value]) -> list[Tornado]:
    """Swing each of a model's draws alone, and return each target's tornado."""
    tornadoes = [*map(Tornado, base_case)]
    for batch in batches(draws, len(base_case)):
        for tornado, ends in zip(tornadoes, run_all(runner, Swings(batch)).values, strict=True):
            tornado.add(batch, ends)
    return tornadoes
