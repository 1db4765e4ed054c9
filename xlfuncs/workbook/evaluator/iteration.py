"""Iterative calculation: the cells of each cycle go round until they stop moving (Gauss-Seidel iteration)."""

import math
from collections.abc import Collection, Iterable
from typing import Protocol

from xlfuncs.cells.values import Value
from xlfuncs.workbook.evaluator.dependency_graph import DependencyGraph
from xlfuncs.workbook.evaluator.keys import place_of
from xlfuncs.workbook.evaluator.spills import Spills
from xlfuncs.workbook.evaluator.store import Pending, Store
from xlfuncs.workbook.model import Model, same

# Iteration stops when a round moves no cell by more than this share of its size, or of 1. That is stricter than the
# workbook's own setting, because Excel goes on from its last answer at each recalculation and so gets as close.
CONVERGED = 1e-14


class Recalculating(Protocol):
    """What iteration needs of the calculation that it is part of."""

    model: Model
    store: Store
    spills: Spills

    @property
    def graph(self) -> DependencyGraph: ...

    def reset(self, keys: Collection[int]) -> None: ...

    def demand(self, keys: Iterable[int]) -> None: ...

    def value(self, key: int) -> Value: ...


class Cycles:
    """A cell that is read while it is being calculated closes a cycle. It gives its last value as a guess."""

    def __init__(self, calculation: Recalculating) -> None:
        self._calculation = calculation
        self.starts: dict[int, Value] = {}  # first guesses, in place of the values that the file holds
        self.members: set[int] = set()  # the cells that have gone round in any calculation so far
        self.unsettled: dict[int, float] = {}  # the guesses that the last round still moved too far, and by how much
        self._guesses: dict[int, Value] = {}  # that the current round has used
        self._last: dict[int, Value] = {}  # the values of the round before

    def guess(self, key: int) -> Value:
        sheet, row, column = place_of(key)
        stored = self._calculation.model.sheets[sheet].stored.get((row, column))
        self._guesses[key] = self._last.get(key, self.starts.get(key, stored))
        return self._guesses[key]

    def iterate(self) -> bool:
        """Go round the cycles that the last pass has met, and tell whether that left other cells out of date."""
        if not self._guesses:
            return False
        calculation, store = self._calculation, self._calculation.store
        values, heads = store.values, set(self._guesses)
        moves, going_round = self._moves(), None
        for _ in range(calculation.model.iterations - 1):
            if all(move <= CONVERGED * _size(values.get(key)) for key, move in moves.items()):
                break
            # The first time, all that rests on a guess is marked. After that, only what a round has calculated.
            cells = calculation.graph.reach(heads) | heads if going_round is None else going_round
            self._last.update((key, value) for key in cells if type(value := values.get(key)) is not Pending)
            calculation.reset(cells)
            start = len(store.started)
            # Start from the last period, so that each balance is calculated after those before it. From the first,
            # each would read a guess at the one before, and a change would pass down one period a round.
            calculation.demand(sorted(heads, key=place_of, reverse=True))
            anchors = store.started[start:]
            going_round = {*anchors, *(cell for anchor in anchors for cell in calculation.spills.others(anchor))}
            heads |= self._guesses.keys()
            moves = self._moves()
        self.members |= heads | (going_round or set())
        for key in heads:
            self.unsettled.pop(key, None)
        self.unsettled |= {key: move for key, move in moves.items() if move > calculation.model.max_change}
        store.changed(heads)
        return going_round is not None

    def _moves(self) -> dict[int, float]:
        """Return how far each guess of the round was from the value that it led to, and start a new round."""
        guesses, self._guesses = self._guesses, {}
        return {key: _distance(guess, self._calculation.store.values.get(key)) for key, guess in guesses.items()}

    def finish(self) -> None:
        self._last.clear()

    def start_from_here(self) -> None:
        """Let every later calculation start from today's values, so that no trial depends on the one before it."""
        self.starts = {key: self._calculation.value(key) for key in self.members}


def _size(value: object) -> float:
    return max(abs(value), 1.0) if type(value) is float else 1.0


def _distance(guess: Value, value: Value | Pending) -> float:
    guess = 0.0 if guess is None else guess
    if type(guess) is float and type(value) is float:
        return abs(value - guess)
    return 0.0 if isinstance(value, Pending) or same(value, guess) else math.inf
