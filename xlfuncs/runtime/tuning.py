"""Python's own settings, as a long calculation needs them."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES = 200_000
"""Room for the deepest LAMBDA that is allowed. A call from Python to Python takes none of the C stack."""

_lock = threading.Lock()
_users: list[tuple[int, bool]] = []  # for each block that is running, the settings that it found


@contextmanager
def deep_and_quick() -> Iterator[None]:
    """Allow deep recursion, and pause the garbage collector, which would search millions of live cells in vain."""
    with _lock:
        _users.append((sys.getrecursionlimit(), gc.isenabled()))
        sys.setrecursionlimit(max(_FRAMES, sys.getrecursionlimit()))
        gc.disable()
    try:
        yield
    finally:
        with _lock:
            limit, was_collecting = _users.pop()  # The last block to end, in any thread, takes the first settings.
            sys.setrecursionlimit(limit)
            if was_collecting:
                gc.enable()
