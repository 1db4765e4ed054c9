"""The server's event loop, on a real socket."""

import asyncio
import socket

from xlfuncs.server.windows_loop import new_loop

ERROR_NETNAME_DELETED = 64


async def greeting():
    """Return what a new server says to a caller."""

    def greet(_, writer):
        writer.write(b"Hello")
        writer.close()

    async with await asyncio.start_server(greet, sock=socket.create_server(("127.0.0.1", 0))) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        try:
            return await asyncio.wait_for(reader.read(), 30)
        finally:
            writer.close()


def test_a_caller_that_drops_before_it_is_accepted_does_not_end_the_listening(monkeypatch):
    """Only a race makes Windows give this error, so it is put in place of the first connection."""
    accept = asyncio.IocpProactor.accept

    def dropped(proactor, listener):
        monkeypatch.setattr(asyncio.IocpProactor, "accept", accept)
        failed = asyncio.get_running_loop().create_future()
        failed.set_exception(OSError(0, "The network name is no longer available", None, ERROR_NETNAME_DELETED))
        return failed

    monkeypatch.setattr(asyncio.IocpProactor, "accept", dropped)
    with asyncio.Runner(loop_factory=new_loop) as runner:
        assert runner.run(greeting()) == b"Hello"
