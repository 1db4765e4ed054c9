"""The server's event loop on Windows.

Python's own closes the listening socket when a caller drops its connection just before it is accepted, and the server
then runs on but answers no one (CPython's gh-93821). Its other loop, on select(), fails past 512 connections.
"""

import asyncio
import socket
import sys
from typing import Any

assert sys.platform == "win32"

_SECONDS_BEFORE_RETRY = 0.01  # An error that lasts, such as a lack of sockets, must not take a whole core.


class _Proactor(asyncio.IocpProactor):
    def accept(self, listener: socket.socket) -> "asyncio.Future[Any]":
        return asyncio.ensure_future(self._next_connection(listener))

    async def _next_connection(self, listener: socket.socket) -> Any:
        while True:
            try:
                return await super().accept(listener)
            except OSError:
                if listener.fileno() == -1:  # The server has closed it.
                    raise
            await asyncio.sleep(_SECONDS_BEFORE_RETRY)


def new_loop() -> asyncio.AbstractEventLoop:
    """Return a loop that goes on listening after a connection fails to be accepted."""
    return asyncio.ProactorEventLoop(_Proactor())
