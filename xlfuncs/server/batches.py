"""One request's calls, from waiting to answered."""

import asyncio

from msgspec import Raw

from xlfuncs.server.messages import MOST_REPLY_BYTES, SMALL_RESULT_BYTES, TOO_LARGE

# The most that one turn sends to a worker. What it does not reach in the turn must be sent again.
_TURN_CALLS = 500
_TURN_BYTES = 250_000


class Batch:
    """The calls and results of one request. A call is known by its index, since workers answer in any order."""

    def __init__(self, calls: list[Raw]) -> None:
        self.waiting = list(range(len(calls)))
        self.slow = False
        """Whether one of its calls has been slow. The reply waits for that call, so the others are in no hurry."""
        self.done = asyncio.Event()
        self._calls = calls
        self._results = [b""] * len(calls)
        self._unanswered = len(calls)
        self._bytes_left = MOST_REPLY_BYTES

    def take(self) -> tuple[list[int], list[bytes]]:
        """Return the next calls for one worker, and their indexes."""
        calls, size = [], 0
        for index in self.waiting[:_TURN_CALLS]:
            calls.append(call := bytes(self._calls[index]))
            size += len(call)
            if size > _TURN_BYTES:
                break
        indexes = self.waiting[: len(calls)]
        del self.waiting[: len(calls)]
        return indexes, calls

    def put_back(self, indexes: list[int]) -> None:
        self.waiting[:0] = indexes

    def record(self, indexes: list[int], results: list[bytes]) -> None:
        """Store the results of the first of these calls, and requeue the rest."""
        for index, result in zip(indexes, results, strict=False):
            if len(result) > SMALL_RESULT_BYTES:
                if len(result) > self._bytes_left:
                    result = TOO_LARGE
                else:
                    self._bytes_left -= len(result)
            self._results[index] = result
        self._unanswered -= min(len(indexes), len(results))
        self.put_back(indexes[len(results) :])
        if not self._unanswered:
            self.done.set()

    def reply(self, otherwise: bytes) -> bytes:
        """Return the reply's JSON, with `otherwise` for each call that has no result."""
        return b'{"results":[%b]}' % b",".join([result or otherwise for result in self._results])
