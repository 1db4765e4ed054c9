"""Many trials, a chunk at a time: here, on every core, or on a cluster. The chunks are the same wherever they run."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from time import perf_counter
from typing import NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.draws import Chunked, Uniforms
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.vectorized.kernels import Mixed, numbers_of
from xlfuncs.workbook.vectorized.kernels.values import Batch, is_numbers
from xlfuncs.workbook.vectorized.program import Outputs

Progress = Callable[[int, int], None]

_SECONDS_ALONE = 0.3  # A shorter run gains nothing from starting other processes.
_SECONDS_A_JOB = 0.25
_MOST_JOBS = 2000
_BYTES_OF_ALL_PROCESSES = 1_000_000_000  # Cores stand idle rather than go past this, but two always work.


class Runner(Protocol):
    @property
    def seconds_a_trial(self) -> float:
        """A rough guess, on the low side."""

    @property
    def memory(self) -> int:
        """Roughly the bytes that it takes in each process."""

    def chunk(self, trials: int) -> int:
        """Return how many of a run's trials to take at a time."""

    def run(self, parameters: Uniforms, count: int) -> Outputs:
        """Return the targets in a chunk of trials."""


class Trials(NamedTuple):
    values: Array  # for each target and trial, with NaN where there is no number
    errors: list[Counter[str]]  # for each target
    slow: dict[Place, str]  # the cells where a function ran one trial at a time


class _Job(NamedTuple):
    work: bytes  # the runner and the source, pickled once for all jobs
    starts: Sequence[int]


def numbers(value: Batch, count: int) -> tuple[Array, Counter[str]]:
    """Return a target's trials as a total would count them: TRUE is 1, and text is #VALUE!."""
    if is_numbers(value):
        return np.broadcast_to(cast(Array, value), count), Counter()
    found, errors = numbers_of(value, count)
    for truth in (False, True):
        found[np.broadcast_to(where_is(value, truth), count)] = truth
    counts = Counter(errors)
    return found, counts + Counter({"#VALUE!": int(np.isnan(found).sum()) - counts.total()})


def where_is(value: Batch, truth: bool) -> NDArray[np.bool_] | bool:
    if isinstance(value, np.ndarray):
        return np.equal(value, truth)
    return value.where(lambda cell: cell is truth) if isinstance(value, Mixed) else value is truth


def most_processes(runner: Runner) -> int:
    """Return how many processes may hold a model at once."""
    return max(2, _BYTES_OF_ALL_PROCESSES // max(runner.memory, 1))


def _run_chunk(runner: Runner, source: Chunked, start: int) -> tuple[int, Trials]:
    stop = min(start + runner.chunk(source.trials), source.trials)
    targets, slow = runner.run(source.chunk(start, stop), stop - start)
    values, errors = zip(*(numbers(target, stop - start) for target in targets), strict=True)
    return start, Trials(np.array(values), list(errors), slow)


def _run_job(job: _Job) -> list[tuple[int, Trials]]:
    runner, source = pickle.loads(job.work)
    return [_run_chunk(runner, source, start) for start in job.starts]


def _chunks(runner: Runner, source: Chunked, cluster: str | None) -> Iterator[tuple[int, Trials]]:
    """Yield each chunk's start and its trials, in any order. Unless the run is plainly long, the first is timed."""
    starts = range(0, source.trials, runner.chunk(source.trials))
    seconds = runner.seconds_a_trial * starts.step
    if seconds * len(starts) <= _SECONDS_ALONE:
        began = perf_counter()
        yield _run_chunk(runner, source, 0)
        seconds, starts = perf_counter() - began, starts[1:]
    if cluster is None and (len(starts) < 2 or seconds * len(starts) <= _SECONDS_ALONE):
        yield from (_run_chunk(runner, source, start) for start in starts)
        return
    from xlfuncs.runtime.executors import run_each, share

    size = max(min(int(_SECONDS_A_JOB / seconds), len(starts) // 8), len(starts) // _MOST_JOBS, 1)
    work = pickle.dumps((runner, source))
    jobs = [_Job(work, starts[at : at + size]) for at in range(0, len(starts), size)]
    if cluster is None:
        yield from chain.from_iterable(share(_run_job, jobs, most_processes(runner)))
        return
    for _, chunks in run_each(_run_job, dict(enumerate(jobs)), cluster):
        if isinstance(chunks, BaseException):
            raise chunks
        yield from chunks


def run_all(runner: Runner, source: Chunked, cluster: str | None = None, progress: Progress | None = None) -> Trials:
    every, done = Trials(np.empty(0), [], {}), 0
    for start, trials in _chunks(runner, source, cluster):
        targets, count = trials.values.shape
        if not done:
            every = Trials(np.empty((targets, source.trials)), [Counter() for _ in range(targets)], {})
        every.values[:, start : start + count] = trials.values
        every.slow.update(trials.slow)
        for total, errors in zip(every.errors, trials.errors, strict=True):
            total.update(errors)
        done += count
        if progress:
            progress(done, source.trials)
    return every
