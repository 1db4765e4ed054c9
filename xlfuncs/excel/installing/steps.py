"""Running the system's commands and changing its files, with one line for the user when that fails."""

import os
import subprocess
from pathlib import Path

from xlfuncs.errors import InputError
from xlfuncs.runtime.files import write_whole

AGAIN = "then run the command again."


class StepFailed(Exception):
    """One step could not be done. The message says what to do, and the command is safe to repeat."""


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Run a program with no shell, so that a path is never read as a command."""
    words = list(map(str, command))
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise StepFailed(f"{words[0]} cannot be run: {error.strerror}. Ask IT to allow it, {AGAIN}") from None


def windows_tool(name: str) -> Path:
    """Return a system program's full path. With a bare name, Windows would first look in the current folder."""
    return Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", f"{name}.exe")


def succeeds(*command: str | Path) -> bool:
    return run(*command).returncode == 0


def require(*command: str | Path, problem: str, remedy: str) -> None:
    done = run(*command)
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split())[-300:] or f"status {done.returncode}"
        raise StepFailed(f'{problem} ({Path(command[0]).name}: "{said}"). {remedy}, {AGAIN}')


def put(path: Path, content: bytes) -> None:
    """Write a file and its folders. One that is right already is left alone, since Excel may hold it open."""
    try:
        if content_of(path) != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
    except (OSError, InputError):
        mark = lock_file(path)
        check = f"delete the hidden file {mark}" if mark.exists() else "check that you may write there and have space"
        raise StepFailed(f"{path} cannot be written. Close Excel, {check}, {AGAIN}") from None


def lock_file(path: Path) -> Path:
    """Return the hidden file by which Excel marks a file as open. A crash leaves it behind."""
    return path.with_name(f"~${path.name}")


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise StepFailed(f"{path} cannot be removed: {error.strerror}. Close Excel, {AGAIN}") from None


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
