"""Ctrl+C and SIGTERM, where a file would otherwise be left half written."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Stopped(BaseException):
    """Raised by a signal. It is not a KeyboardInterrupt, at which `subprocess` would wait for its child."""


@contextmanager
def cleanup_on_signal() -> Iterator[None]:
    """Where a signal would end the process at once, let the block's `finally` clauses run before it does."""
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second signal must not interrupt the cleanup.
            raise _Stopped

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    unhandled = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
