"""Score batches of plans: here, on every core, or on a cluster. The blocks are the same wherever they run."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import lru_cache
from time import perf_counter

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.runtime.executors import executor
from xlfuncs.simulation import verify
from xlfuncs.simulation.choices.candidates import Candidate, Candidates, Shared
from xlfuncs.simulation.choices.choice import Choice, chosen
from xlfuncs.simulation.chunks import Runner, most_processes, numbers
from xlfuncs.simulation.draws import Hypercube
from xlfuncs.simulation.optimize.axes import values_at
from xlfuncs.simulation.optimize.measures import Measures
from xlfuncs.simulation.optimize.problem import Scores
from xlfuncs.simulation.recalculate import Recalculation, ScalarModel

_SECONDS_A_BLOCK = 0.02  # by the model's own low guess
_VALUES_A_BLOCK = 4_000_000
_VALUES_KEPT = 25_000_000  # of what no choice moves. Past this it is worked out again for each block.
_SECONDS_ALONE = 1.0  # A shorter search gains nothing from other processes.
_SECONDS_TO_SHARE = 0.02  # A shorter batch is done sooner than it is sent.


class Scorer:
    """A model on one set of draws. It can be sent to another process."""

    def __init__(
        self, model: Candidates | ScalarModel, choices: Sequence[Choice], measures: Measures, draws: Hypercube
    ) -> None:
        self.model, self.choices, self.measures, self.draws = model, choices, measures, draws
        self.runner = model.program if isinstance(model, Candidates) else model
        self.seconds_a_plan = max(self.runner.seconds_a_trial * draws.trials, 1e-6)
        by_time = int(_SECONDS_A_BLOCK / self.seconds_a_plan)
        if isinstance(model, Candidates):  # A step costs nearly as much for one plan as for a chunk full of them.
            by_time = max(by_time, model.program.chunk(draws.trials) // draws.trials)
        self.block = max(1, min(by_time, _VALUES_A_BLOCK // (draws.trials * len(self.runner.targets))))
        self._shared: dict[int, Shared] = {}
        self._last: tuple[str, Array] | None = None  # The winner is asked for several times in a row.

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_shared": {}, "_last": None}

    def alone(self, candidate: Candidate) -> Runner:
        """Return the model with its choices fixed."""
        if isinstance(self.model, Candidates):
            return self.model.alone(candidate)
        return self.model._replace(cases=[chosen(self.choices, candidate)])

    def values(self, candidates: Sequence[Candidate]) -> Array:
        """Return the targets, with NaN for an error. Axes: plan, target, trial."""
        if len(candidates) > 1:
            return self._values(candidates)
        if self._last is None or self._last[0] != repr(candidates):
            self._last = repr(candidates), self._values(candidates)
        return self._last[1]

    def _values(self, candidates: Sequence[Candidate]) -> Array:
        model, trials = self.model, self.draws.trials
        if not isinstance(model, Candidates):
            cases = [chosen(self.choices, candidate) for candidate in candidates]
            outputs = model._replace(cases=cases).run(self.draws.chunk(0, trials), trials).values
            return np.array([numbers(each, trials)[0] for each in outputs]).reshape(len(cases), -1, trials)
        parts, size = [], model.program.chunk(trials)
        for start in range(0, trials, size):
            count = min(size, trials - start)
            shared = self._shared.get(start) or model.shared(self.draws.chunk(start, start + count), count)
            if model.program.arrays_of_caller * trials <= _VALUES_KEPT:
                self._shared[start] = shared
            parts.append(model.run(candidates, shared, count))
        return np.concatenate(parts, axis=2)

    def check(self, recalculation: Recalculation, candidates: Sequence[Candidate], trials: set[int]) -> int:
        """Recalculate some trials of some plans, and the first plan's extremes. Return how many that was."""
        if not isinstance(model := self.model, Candidates):
            return 0
        checked = 0
        for candidate, values in zip(candidates, self.values(candidates), strict=True):
            sample = trials if checked else trials | verify.extremes(values)
            recalculation.choose(chosen(self.choices, candidate))
            verify.check(model.alone(candidate), self.draws, values, sample, recalculation)
            checked += len(sample)
        return checked

    def scores(self, points: Array) -> Scores:
        return self.measures.scores(self.values([values_at(self.choices, point) for point in points]))


_unpickled: Callable[[bytes], Scorer] = lru_cache(2)(pickle.loads)  # A search has two sets of draws in use.


def _score_block(work: bytes, points: Array) -> Scores:
    return _unpickled(work).scores(points)


class Workers:
    """Scores here until a search proves long, and from then on shares each long batch among one set of workers."""

    def __init__(self, stack: ExitStack, cluster: str | None) -> None:
        self._stack, self._seconds = stack, 0.0
        self._pool: Executor | None = None if cluster is None else stack.enter_context(executor(cluster))
        self._pickled: dict[Scorer, bytes] = {}
        self._is_broken = False

    def score(self, scorer: Scorer, points: Array, done: Callable[[int], None]) -> Scores:
        """Score some plans. `done` is told how many each block held."""
        blocks = [points[at : at + scorer.block] for at in range(0, len(points), scorer.block)]
        found: list[Scores] = []
        while len(found) < len(blocks):
            began = perf_counter()
            found.append(scorer.scores(blocks[len(found)]))
            done(len(found[-1].loss))
            self._seconds += (seconds := perf_counter() - began)
            left = blocks[len(found) :]
            is_long = self._pool is not None or self._seconds + seconds * len(left) > _SECONDS_ALONE
            if is_long and len(left) > 1 and seconds * len(left) > _SECONDS_TO_SHARE and not self._is_broken:
                self._share(scorer, left, found, done)
        return Scores(*map(np.concatenate, zip(*found, strict=True)))

    def _share(self, scorer: Scorer, blocks: list[Array], found: list[Scores], done: Callable[[int], None]) -> None:
        if self._pool is None:
            self._pool = self._stack.enter_context(executor(None, most_processes(scorer.runner)))
        if scorer not in self._pickled:
            self._pickled[scorer] = pickle.dumps(scorer)
        try:
            for scores in self._pool.map(_score_block, [self._pickled[scorer]] * len(blocks), blocks):
                found.append(scores)
                done(len(scores.loss))
        except BrokenProcessPool:  # A process was ended, perhaps for lack of memory. This one does the rest.
            self._is_broken = True
