"""Whether a formula is really calculated on this computer, by the route that Excel would take."""

import json
import math
import os
import ssl
import subprocess
import sys
from contextlib import closing
from http.client import HTTPException, HTTPSConnection
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryFile

from xlfuncs.excel.installing import com_call
from xlfuncs.excel.process import log_file
from xlfuncs.version import __version__

# The cab problem: 0.15 * 0.8 / (0.15 * 0.8 + 0.85 * 0.2).
_NAME, _ARGUMENTS, _ANSWER = "BAYES_UPDATE", [0.15, 0.8, 0.2], 12 / 29
TEST_FORMULA = f"={_NAME}({', '.join(f'{each:.0%}' for each in _ARGUMENTS)})"
SECONDS_TO_ANSWER = 90  # The DLL waits 60 for Python, and a virus scanner makes the first start slow.
_REINSTALL = "Remove xlfuncs and install it afresh."


def server_problem(port: int, certificate: Path) -> str | None:
    """Return what is wrong with the server on a port of localhost, or None."""
    context = ssl.create_default_context(cafile=certificate)
    try:
        with closing(HTTPSConnection("127.0.0.1", port, timeout=5, context=context)) as connection:
            connection.request("GET", "/health")
            version = json.load(connection.getresponse())["version"]
    except ConnectionRefusedError:
        return f"The server is not running on port {port}."
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return f"Port {port} is held by another program, or by a server that is stuck or has another certificate."
    if version != __version__:
        return f"The server still runs xlfuncs {version}, and this is {__version__}."
    problem = _server_call_problem(port, context)
    return problem and f"The server is running, but cannot calculate. {problem}"


def _server_call_problem(port: int, context: ssl.SSLContext) -> str | None:
    """Return why the test formula fails, or None. /health is answered even when no worker can start."""
    body = json.dumps({"calls": [{"name": _NAME, "args": _ARGUMENTS}]})
    token = os.environ.get("XLFUNCS_TOKEN")  # On Windows the server inherits it.
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        with closing(HTTPSConnection("127.0.0.1", port, timeout=SECONDS_TO_ANSWER, context=context)) as connection:
            connection.request("POST", "/v1/call", body, headers)
            reply = json.load(connection.getresponse())
        [result] = reply.get("results", [reply])  # A refused request is one error, with no results.
        return _wrong_answer(result.get("value", result.get("message")))
    except (OSError, HTTPException, ValueError):
        return f"{TEST_FORMULA} got no answer."


def xlam_problem(python: str) -> str | None:
    """Return why the .xlam of this installation cannot calculate, with the remedy, or None."""
    from xlfuncs.excel import xlam  # Only Windows needs the libraries that write VBA.

    interpreter = PureWindowsPath(python)
    dlls = xlam.dlls(interpreter)
    for dll in dlls.values():  # Excel may be of either width, whatever Python's is.
        if not dll.is_file():
            return (
                f"Excel cannot start the formulas, because the file {dll} is missing. {_REINSTALL}"
                " If the file goes again, a virus scanner is removing it: ask IT to allow it."
            )
    dll = dlls[64 if sys.maxsize > 2**32 else 32]
    words = [str(dll), str(interpreter.parent), xlam.command(interpreter), _NAME, json.dumps(_ARGUMENTS)]
    problem = _program_problem([python, "-P", "-m", com_call.__name__, *words])
    log = f" and the file {log_file()}" if log_file().is_file() else ""
    return problem and (
        f"The formulas will not work in Excel. {problem} {_REINSTALL} If that does not help, send IT this message{log}."
    )


def _program_problem(command: list[str]) -> str | None:
    """Run a program that prints the test formula's answer. It writes to a file: its children could hold a pipe open."""
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        try:
            status = subprocess.call(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                timeout=SECONDS_TO_ANSWER,
            )
        except subprocess.TimeoutExpired:
            return f"{TEST_FORMULA} got no answer in {SECONDS_TO_ANSWER} seconds."
        except OSError as error:
            return f"{command[0]} cannot be run: {error.strerror}."
        output.seek(0)
        last_line = output.read().strip().rpartition("\n")[2]
    if status:
        reason = last_line.rstrip(".") or f"status {status}"
        return f'{TEST_FORMULA} failed, with the reason "{reason}".'
    try:
        return _wrong_answer(json.loads(last_line))
    except ValueError:
        return _wrong_answer(last_line)


def _wrong_answer(answer: object) -> str | None:
    if isinstance(answer, float) and math.isclose(answer, _ANSWER):
        return None
    return f'{TEST_FORMULA} should give {_ANSWER:.0%}, but gave "{answer}".'
