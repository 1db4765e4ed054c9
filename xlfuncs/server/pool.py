"""Schedules batches on the worker processes, so that a slow call holds up no quick one.

A turn is one time slice of one batch on one worker. Slow batches may fill `count` workers, and two spare workers are
kept for the others.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from msgspec import Raw

from xlfuncs.errors import InputError
from xlfuncs.server.batches import Batch
from xlfuncs.server.bugs import logger
from xlfuncs.server.messages import refusal
from xlfuncs.server.worker import TURN_SECONDS, Worker

SPARE_WORKERS = 2
SLOW_SECONDS = 0.1
SPARE_SECONDS = 1.0
"""How long a slow call may keep a spare worker. Replacing a worker costs about as much."""

_STOPPING = refusal("The server stopped before it had answered. Start it, and calculate again.", "#N/A")
_CRASHED = refusal("This call's process was ended, perhaps for lack of memory. Use smaller ranges.")


@dataclass(eq=False)
class _Turn:
    batch: Batch
    indexes: list[int]
    worker: Worker
    began: float
    killed: bool = False
    failure: bytes | None = _CRASHED
    """The result of the call that is running if its process ends, or None to run it again."""


class Pool:
    """Warm worker processes. Every method runs on the event loop, and a thread for each worker waits on its pipe."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count = count
        self._seconds = seconds
        self._too_slow = refusal(
            f"This call was stopped at the server's time limit of {seconds:g} s. "
            "Use smaller ranges, or start the server with a higher --time-limit."
        )
        self._threads = ThreadPoolExecutor(count + SPARE_WORKERS)
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._batches: deque[Batch] = deque()
        self._turns: list[_Turn] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._newest_first = False
        self._closed = False

    async def start(self) -> None:
        if not all(await asyncio.gather(*(self._add_worker() for _ in range(self._count + SPARE_WORKERS)))):
            raise InputError("A worker process could not start. Free some memory, or give fewer --workers.")

    def close(self) -> None:
        """End every worker, and answer the calls that are left."""
        self._closed = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        while self._workers:
            self._workers.pop().close()
        for batch in self._batches:
            batch.done.set()

    async def answer(self, calls: list[Raw], abandoned: Callable[[], Awaitable[bool]]) -> bytes:
        """Return the reply to a batch. The work stops once `abandoned` says that no one is waiting for it."""
        batch = Batch(calls)
        self._batches.append(batch)
        try:
            self._dispatch()
            while calls and not self._closed and not batch.done.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.5):
                        await batch.done.wait()
                if not batch.done.is_set() and await abandoned():
                    break
        finally:
            self._batches.remove(batch)
        return batch.reply(_STOPPING)

    async def _add_worker(self) -> bool:
        try:
            worker = Worker()
        except OSError:
            return False
        self._workers.add(worker)
        if not await asyncio.wrap_future(self._threads.submit(worker.wait_until_ready)):
            self._discard(worker)
            return False
        self._idle.append(worker)
        self._dispatch()
        return True

    def _discard(self, worker: Worker) -> None:
        self._workers.discard(worker)
        worker.close()

    def _dispatch(self) -> None:
        """Start a turn on each idle worker, while any batch may run."""
        while self._idle and not self._closed and (batch := self._next_batch()):
            self._batches.remove(batch)
            self._batches.append(batch)
            indexes, calls = batch.take()
            # The worker that was used last has the warmest caches.
            turn = _Turn(batch, indexes, self._idle.pop(), asyncio.get_running_loop().time())
            self._turns.append(turn)
            results = asyncio.wrap_future(self._threads.submit(turn.worker.answer, calls))
            task = asyncio.create_task(self._supervise(turn, results))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def _next_batch(self) -> Batch | None:
        """Return the oldest and the newest batch alternately, so that none starves or waits for a whole queue."""
        order = reversed(self._batches) if self._newest_first else self._batches
        batch = next(filter(self._may_run, order), None)
        self._newest_first ^= batch is not None
        return batch

    def _may_run(self, batch: Batch) -> bool:
        if not batch.waiting:
            return False
        if not batch.slow and all(turn.batch is not batch for turn in self._turns):
            return True
        return sum(turn.batch.slow or turn.batch is batch for turn in self._turns) < self._count

    async def _supervise(self, turn: _Turn, answered: "asyncio.Future[list[bytes] | None]") -> None:
        """Wait for a turn to end and record its results. Then free its worker, or replace one that has died."""
        while not answered.done():
            await asyncio.wait([answered], timeout=SLOW_SECONDS)
            if not answered.done() and not turn.killed:
                self._handle_overrun(turn)
        self._turns.remove(turn)
        if self._closed:
            return
        results, position = answered.result(), turn.worker.position
        if results is None and turn.failure and 0 <= position < len(turn.indexes):
            turn.batch.record([turn.indexes.pop(position)], [turn.failure])
        turn.batch.record(turn.indexes, results or [])
        if results is None or turn.killed:
            self._discard(turn.worker)
            self._dispatch()
            while not self._closed and not await self._add_worker() and not self._closed:
                logger.error("A worker process could not start. Trying again.")
                await asyncio.sleep(1)
        else:
            self._idle.append(turn.worker)
            self._dispatch()

    def _handle_overrun(self, turn: _Turn) -> None:
        """Mark an overrunning turn's batch as slow, requeue its unstarted calls, and kill a worker past its limit."""
        seconds = asyncio.get_running_loop().time() - turn.began
        turn.batch.slow = True
        if started := turn.worker.position + 1:
            turn.batch.put_back(turn.indexes[started:])
            del turn.indexes[started:]
        older = self._turns[: self._turns.index(turn)]
        on_spare = sum(other.batch.slow and not other.killed for other in older) >= self._count
        if seconds > self._seconds + TURN_SECONDS:
            turn.killed, turn.failure = True, self._too_slow
        elif seconds > SPARE_SECONDS and (on_spare or turn.batch not in self._batches):
            turn.killed, turn.failure = True, None
        if turn.killed:
            turn.worker.kill()
        self._dispatch()
