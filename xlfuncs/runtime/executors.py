"""Running many jobs at once, on this machine's cores or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from importlib import metadata
from typing import Any, TypeVar

from xlfuncs.errors import InputError

Key = TypeVar("Key")
Job = TypeVar("Job")
Result = TypeVar("Result")

SECONDS_TO_CONNECT = 10.0
SECONDS_WITHOUT_WORKERS = 60.0


def executor(cluster: str | None = None, jobs: int | None = None) -> AbstractContextManager[Executor]:
    """Return the workers of the Dask scheduler at `cluster`, or else a process for each core that `jobs` can use."""
    return _processes(jobs) if cluster is None else _dask(cluster)


def run_each(
    function: Callable[[Job], Result], jobs: Mapping[Key, Job], cluster: str | None = None
) -> Iterator[tuple[Key, Result | BaseException]]:
    """Yield each job's key as it finishes, with its result or whatever stopped it. No job stops another."""
    lost = []
    with executor(cluster, len(jobs)) as workers:
        waiting = {}
        with suppress(BrokenProcessPool):
            for key, job in jobs.items():
                waiting[workers.submit(function, job)] = key
        lost += list(jobs)[len(waiting) :]
        for future in as_completed(waiting):
            key = waiting.pop(future)
            error = future.exception()
            if isinstance(error, BrokenProcessPool):
                lost.append(key)
            else:
                yield key, future.result() if error is None else error
    if lost and len(jobs) == 1:
        yield lost[0], InputError("Its process was ended, perhaps for lack of memory.")
    else:
        # A process that dies takes its whole pool with it. Halving finds the job that is to blame, if one is.
        for half in filter(None, (lost[::2], lost[1::2])):
            yield from run_each(function, {key: jobs[key] for key in half})


def share(function: Callable[[Job], Result], jobs: Sequence[Job], most: int) -> Iterator[Result]:
    """Yield each job's result, in any order, from at most so many processes.

    This process works from the back, and the other cores from the front.
    """
    others = min(_cores(), len(jobs), most) - 1
    if others < 1:
        yield from map(function, jobs)
        return
    # A pool queues jobs ahead, where they cannot be taken back. So each process has a thread that hands it one job.
    with _processes(others) as pool, ThreadPoolExecutor(others) as threads:
        waiting = deque((job, threads.submit(lambda job: pool.submit(function, job).result(), job)) for job in jobs)
        try:
            while waiting:
                if not waiting[0][1].done() and waiting[-1][1].cancel():
                    yield function(waiting.pop()[0])
                else:
                    job, future = waiting.popleft()
                    yield function(job) if isinstance(future.exception(), BrokenProcessPool) else future.result()
        finally:
            threads.shutdown(cancel_futures=True)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 61) if os.name == "nt" else cores  # Windows can wait for no more than 61 processes.


@contextmanager
def _processes(jobs: int | None) -> Iterator[Executor]:
    pool = ProcessPoolExecutor(min(_cores(), jobs or _cores()), initializer=start_process)
    try:
        if pool.submit(int).exception():
            raise InputError('No worker could start. In a script, put the call under if __name__ == "__main__":')
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def start_process() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C reaches every process, and only the main one reports it
    _use_one_thread()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _use_one_thread() -> None:
    """Hold the numerical libraries, loaded or not, to one thread each, since there is a job on every core already."""
    from threadpoolctl import threadpool_limits

    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    threadpool_limits(1)


def _end_with_parent() -> None:
    """End this process when its parent ends. Otherwise it would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)  # lets a job end its LibreOffice, and remove its files
        time.sleep(2)
        os._exit(1)


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    with closing(_connected(address)) as client:
        _check_workers(client, address)
        with _Cluster(client, address) as cluster:
            yield cluster


def _connected(address: str) -> Any:
    example = "Give the scheduler's address, such as tcp://scheduler:8786."
    if not address.strip():
        raise InputError(f"--cluster is empty. {example}")
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--cluster needs Dask. Run: pip install "xlfuncs[cluster]"') from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # each failure is reported in one line instead
    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError:
        raise InputError(f"No Dask scheduler answers at {address}. Start it, or leave out --cluster.") from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"--cluster {address} cannot be used: {error}. {example}") from None


def _check_workers(client: Any, address: str) -> None:
    """Wait for a worker, and refuse any with another release, whose figures the report's stamp would misdescribe."""
    try:
        client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
    except TimeoutError:
        raise InputError(f"The scheduler at {address} has no workers. Start one: dask worker {address}") from None
    ours = metadata.version("xlfuncs")
    for worker, theirs in client.run(metadata.version, "xlfuncs", on_error="return").items():
        if theirs != ours and not isinstance(theirs, OSError):  # a worker that has just gone does no harm
            has = f"xlfuncs {theirs}" if isinstance(theirs, str) else "no xlfuncs"
            raise InputError(f"The worker at {worker} has {has}. Install xlfuncs {ours} on every worker.")
    client.run(_use_one_thread, on_error="ignore")


class _Cluster(Executor):
    """An executor whose jobs fail once the scheduler or the last worker has gone. Dask's own would wait for ever."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor: Executor = client.get_executor(pure=False)
        self._waiting: dict[Future[Any], Future[Any]] = {}  # our future for each of Dask's
        self._finished = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        theirs = self._executor.submit(function, *arguments, **options)
        ours = self._waiting[theirs] = Future()
        ours.set_running_or_notify_cancel()
        theirs.add_done_callback(self._settle)
        return ours

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._finished.set()

    def _settle(self, theirs: Future[Any]) -> None:
        if ours := self._waiting.pop(theirs, None):
            if theirs.cancelled() or not theirs.done():
                ours.set_exception(InputError(f"Lost the cluster at {self._address}. Check it, and run again."))
            elif error := theirs.exception():
                ours.set_exception(error)
            else:
                ours.set_result(theirs.result())

    def _watch(self) -> None:
        while not self._finished.wait(1):
            try:
                self._client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
            except Exception:  # Dask has many ways to say that its scheduler has gone
                for theirs in list(self._waiting):
                    self._settle(theirs)
