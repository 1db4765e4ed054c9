"""Hold the linear algebra libraries (BLAS) to one thread during a call, and then give the caller's settings back.

Our matrices are small, so more threads only wait for each other, above all on a busy machine.
"""

import sys
import threading
from contextlib import ContextDecorator
from typing import Any

_LOADERS = ("numpy", "scipy.special._ufuncs", "scipy.linalg")
"""The modules that bring a BLAS with them. The search for libraries is slow, so it runs only when one has loaded."""


class _OneThread(ContextDecorator):
    """Limits the threads while any call runs. The setting is the whole process's, so the last to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = self._loaders = 0
        self._libraries: list[Any] = []
        self._settings: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        with self._lock:
            if self._loaders != (loaders := sum(map(sys.modules.__contains__, _LOADERS))):
                from threadpoolctl import ThreadpoolController

                self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
                self._loaders = loaders
            for library in self._libraries:
                if (threads := library.num_threads or 1) > 1:
                    self._settings.append((library, threads))
                    library.set_num_threads(1)
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            while self._settings and not self._calls:
                library, threads = self._settings.pop()
                library.set_num_threads(threads)

    def hold_new_libraries(self) -> None:
        """Hold those that have loaded since a call began, if one is running."""
        if self._calls:
            with self:
                pass


ONE_BLAS_THREAD = _OneThread()
