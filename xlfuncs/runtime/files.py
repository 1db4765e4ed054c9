"""Whole files in and out, with one line for the user when that fails."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from xlfuncs.errors import InputError
from xlfuncs.runtime.checksums import is_sealed
from xlfuncs.runtime.signals import cleanup_on_signal

MAX_BYTES = 1_000_000_000


def copy_path(source: Path, output: str | os.PathLike[str]) -> Path:
    """Return the path for a copy of a workbook, which must be of the same kind."""
    if source.suffix.lower() in (".xlsx", ".xlsm"):
        refuse_other_suffix(output, source.suffix)
    return Path(output)


def refuse_other_suffix(output: str | os.PathLike[str], suffix: str) -> None:
    if Path(output).suffix.lower() != suffix.lower():
        raise InputError(f"The output is {output} but must end in {suffix}, or Excel will not open it.")


def read_whole(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6:,} MB. Split the workbook.")
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except PermissionError:
        raise InputError(f"{path} is locked, or you may not read it. If it is open, close it.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def write_whole(path: str | Path, data: bytes) -> None:
    """Write a file so that a failure leaves the old one as it was."""
    with writing_together({Path(path): data}):
        pass


@contextmanager
def writing_together(files: Mapping[Path, bytes]) -> Iterator[None]:
    """Write files under temporary names, run the block, and then give them their own. A full disk changes none."""
    targets = {path: Path(os.path.realpath(path)) for path in files}
    temporaries = {path: targets[path].with_name(f".xlfuncs-{os.urandom(6).hex()}.tmp") for path in files}
    with cleanup_on_signal():
        try:
            for path, data in files.items():
                refuse_locked(targets[path])
                with _explaining_failure(path), temporaries[path].open("xb") as file:
                    if targets[path].is_file():
                        shutil.copymode(targets[path], temporaries[path])
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            yield
            for path, temporary in temporaries.items():
                with _explaining_failure(path):
                    temporary.replace(targets[path])
        finally:
            for temporary in temporaries.values():
                with suppress(OSError):
                    temporary.unlink()


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} cannot be written: the folder {path.parent} does not exist.") from None
    except PermissionError:
        raise InputError(f"{path} is open and locked, or you may not write there. Close it, or use -o.") from None
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        reason = "the disk is full. Free some space and try again" if full else error.strerror
        raise InputError(f"{path} cannot be written: {reason}.") from None


def refuse_output(path: Path, inputs: Iterable[Path], *, named: bool) -> None:
    """Refuse to write over an input or, unless the user `named` the path, over anything but a file that we sealed."""
    for given in inputs:
        if is_among(path, [given]):
            raise InputError(f"Writing {path} would replace {given}, which it is made from. Give another name with -o.")
    if not named and os.path.lexists(path) and not is_sealed(path):
        raise InputError(
            f"{path} already exists and may hold your work: it is not a file as this release of xlfuncs wrote it. "
            "Move it, or give another name with -o."
        )


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Return whether a path leads to one of the files, by any spelling or link."""
    target = os.path.realpath(path)  # as it is written: the system would find nothing at missing/../a.xlsx
    for file in files:
        with suppress(OSError):
            if file.samefile(target):
                return True
    return False


def refuse_locked(path: Path) -> None:
    """Refuse a file that is read-only or open. Only Windows guards an open file, so the lock files are looked for."""
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
        return
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not an ordinary file. Name a file to write.")
    for mark in (f"~${path.name}", f".~lock.{path.name}#"):
        if (path.parent / mark).exists():
            raise InputError(f"{path} is open and locked. Close it, or delete {mark} if it is closed already.")
    if not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another name with -o.")
