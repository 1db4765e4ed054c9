"""A process that calculates, and that can be killed, since nothing else stops a call that is deep in NumPy."""

import gc
import multiprocessing
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

from xlfuncs.runtime.executors import start_process

TURN_SECONDS = 0.02
"""A worker starts no further call of its turn after this long, so that batches take turns."""

# Forking a process that has threads is unsafe, and Windows cannot fork at all.
_CONTEXT = multiprocessing.get_context("spawn")


class Worker:
    """The server's end of one process. `wait_until_ready`, `answer` and `close` block."""

    def __init__(self) -> None:
        self._position = _CONTEXT.RawValue("i", -1)
        self._pipe, theirs = _CONTEXT.Pipe()
        self._process = _CONTEXT.Process(target=_work, args=(theirs, self._position), daemon=True)
        with theirs, _interrupts_blocked():
            self._process.start()

    @property
    def position(self) -> int:
        """Which call of its turn it has reached, or -1 before the first."""
        return int(self._position.value)

    def wait_until_ready(self) -> bool:
        return self.answer([]) is not None

    def answer(self, calls: list[bytes]) -> list[bytes] | None:
        """Return the results of as many calls as fit in a turn, or None if the process has ended."""
        self._position.value = -1
        try:
            self._pipe.send(calls)
            results: list[bytes] = self._pipe.recv()
        except (EOFError, OSError):
            return None
        return results

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self._pipe.close()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Block SIGINT. A new process inherits the mask, so Ctrl+C cannot interrupt its imports. Windows has no mask."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(pipe: Any, position: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches every process, and the server stops its workers.
    warnings.simplefilter("ignore")  # A library's warning may quote a cell.
    start_process()
    from xlfuncs.server.answers import answer

    gc.freeze()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_turn(answer, pipe.recv(), position))


def _turn(answer: Callable[[bytes], bytes], calls: list[bytes], position: Any) -> list[bytes]:
    results = []
    end = time.perf_counter() + TURN_SECONDS
    for position.value, call in enumerate(calls):
        results.append(answer(call))
        if time.perf_counter() > end:
            break
    return results
