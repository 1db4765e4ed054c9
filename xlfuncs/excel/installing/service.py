"""The server in the background on Windows, which has no launchd: `pythonw -m ...service PORT FOLDER`.

It is asked to stop through a file. A stored process number could, after a restart, belong to another program.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from xlfuncs.excel.installing import steps

LOG = "server.log"
_RUNNING, _STOP = "server.running", "server.stop"
_SECONDS_TO_STOP = 10
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def serve_command(python: Path, port: int) -> list[str]:
    """Return the server's command. -P keeps the current folder's modules from being imported."""
    return [str(python), "-P", "-m", "xlfuncs", "serve", "--port", str(port)]


def start(command: list[str]) -> None:
    """Start a program that outlives this one, and holds neither its terminal nor its folder."""
    nowhere = subprocess.DEVNULL
    try:
        subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd=Path.home(), creationflags=_NO_WINDOW
        )
    except OSError as error:
        raise steps.StepFailed(f"{command[0]} cannot be run: {error.strerror}. Repair Python, {steps.AGAIN}") from None


def stop(folder: Path) -> None:
    """Ask the service to stop, and wait. One that was killed leaves its marker file, and so costs the whole wait."""
    if (folder / _RUNNING).exists():
        steps.put(folder / _STOP, b"")
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while (folder / _RUNNING).exists() and time.monotonic() < deadline:
            time.sleep(0.1)
    for mark in (_RUNNING, _STOP):
        steps.delete(folder / mark)


def supervise(command: list[str], folder: Path) -> None:
    """Run the server, with its output in the log, until it ends or `stop` is called.

    The process that we start may be a venv's launcher, which ends before the server has let go of its port.
    The pipe closes only when every process that writes to it has ended, so we wait for that.
    """
    (folder / _STOP).unlink(missing_ok=True)
    (folder / _RUNNING).touch()
    try:
        with (
            (folder / LOG).open("wb", buffering=0) as log,
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | {"XLFUNCS_HOME": str(folder)},
                creationflags=_NO_WINDOW,
            ) as server,
        ):
            log_writer = threading.Thread(target=_copy_lines, args=(server.stdout, log))
            log_writer.start()
            while server.poll() is None:
                if (folder / _STOP).exists():
                    _end(server)
                with suppress(subprocess.TimeoutExpired):
                    server.wait(0.5)
            log_writer.join()
    finally:
        (folder / _RUNNING).unlink(missing_ok=True)


def _copy_lines(output: Iterable[bytes], log: BinaryIO) -> None:
    for line in output:
        with suppress(OSError):  # On a full disk, a pipe that no one read would stop the server.
            log.write(line)


def _end(server: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        # Workers notice that their server has gone, but not while they load. IT may have blocked taskkill.
        with suppress(steps.StepFailed):
            steps.run(steps.windows_tool("taskkill"), "/pid", str(server.pid), "/t", "/f")
    server.terminate()


if __name__ == "__main__":
    supervise(serve_command(Path(sys.executable).with_name("python.exe"), int(sys.argv[1])), Path(sys.argv[2]))
