"""Starting and stopping the server."""

import asyncio
import errno
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvicorn

from xlfuncs.errors import InputError
from xlfuncs.runtime import home
from xlfuncs.server.app import application
from xlfuncs.server.pool import Pool
from xlfuncs.server.settings import Settings

SECONDS_TO_FINISH = 2
"""How long running calls get once the server is told to stop."""


def serve(settings: Settings, announce: Callable[[str], None]) -> None:
    """Answer requests until Ctrl+C or SIGTERM. `announce` gets the URL once the workers are warm."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        sockets = _listen(settings, stack)
        url = f"{settings.scheme}://{settings.url_host}:{sockets[0].getsockname()[1]}"
        pool = Pool(settings.worker_count, settings.time_limit)
        stack.callback(pool.close)
        _Server(_configured(settings, pool), pool, lambda: announce(url)).run(sockets)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, pool: Pool, ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._pool = pool
        self._ready = ready

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        if sys.platform == "win32":
            from xlfuncs.server.windows_loop import new_loop

            with asyncio.Runner(loop_factory=new_loop) as runner:
                runner.run(self.serve(sockets))
        else:
            super().run(sockets)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self._pool.start()
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        loop = asyncio.get_running_loop()
        loop.call_later(SECONDS_TO_FINISH, self._pool.close)
        loop.call_later(SECONDS_TO_FINISH + 0.5, self._hang_up)
        await super().shutdown(sockets)
        self._pool.close()

    def _hang_up(self) -> None:
        """Abort every connection, since an idle client may never acknowledge the end of its HTTPS connection."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def _listen(settings: Settings, stack: ExitStack) -> list[socket.socket]:
    """Open the listening sockets. localhost takes both its addresses, or another program could answer on one."""
    hosts = ["127.0.0.1", "::1"] if settings.host.lower() == "localhost" else [settings.host]
    sockets: list[socket.socket] = []
    port = settings.port
    for host in hosts:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise InputError(
                    f"Port {port} is in use, perhaps by another xlfuncs serve. Stop that, or choose another --port."
                ) from None
            if not sockets:  # A machine need not have IPv6.
                raise InputError(f"Cannot listen: {error.strerror}. Check --host and --port.") from None
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sockets.append(stack.enter_context(listener))
            port = listener.getsockname()[1]
    return sockets


def _configured(settings: Settings, pool: Pool) -> uvicorn.Config:
    certificate, key = settings.certificate, settings.key
    if not settings.http and not certificate:
        from xlfuncs.server import certificates

        certificate, key = certificates.ensure(home.folder())
    config = uvicorn.Config(
        application(settings, pool),
        ssl_certfile=certificate,
        ssl_keyfile=key,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=SECONDS_TO_FINISH + 3,
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(
            f"The certificate {certificate} and its key cannot be used: {error.strerror}. "
            "Give --certificate and --key as PEM files that belong together."
        ) from None
    return config
