"""`install` and `uninstall`. Each step can be repeated, so running either again finishes what a failure left."""

import hashlib
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import metadata
from pathlib import Path

from xlfuncs.errors import InputError
from xlfuncs.excel.installing import steps
from xlfuncs.excel.installing.health import server_problem
from xlfuncs.excel.installing.macos import MacOS
from xlfuncs.excel.installing.service import LOG
from xlfuncs.excel.installing.system import System
from xlfuncs.excel.installing.windows import XLAM, Windows
from xlfuncs.excel.process import help_file, log_file, scratch_folder, temporary_folder
from xlfuncs.runtime import home
from xlfuncs.server import certificates
from xlfuncs.server.addin import manifest
from xlfuncs.version import __version__

SECONDS_TO_START = 60
Say = Callable[[str], None]


def this_system() -> System:
    systems: dict[str, Callable[[], System]] = {"win32": Windows, "darwin": MacOS}
    if sys.platform not in systems:
        raise InputError(
            "Excel runs on Windows and macOS, and this is neither."
            " To write the add-ins' files all the same, run: xlfuncs install --out FOLDER"
        )
    return systems[sys.platform]()


def local_url(port: int) -> str:
    return f"https://localhost:{port}"


def release(host: home.Host) -> str:
    """Return what an add-in is built from. The .xlam holds xlwings' VBA, which works with one release of xlwings."""
    return f"xlfuncs {__version__}" + (f" with xlwings {_xlwings_version()}" if host == "xlwings" else "")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_files(folder: Path, url: str, with_xlam: bool) -> list[Path]:
    """Write the manifest and, if asked, the .xlam for this Python. Nothing else changes."""
    files = {folder / home.manifest_path().name: manifest(url)}
    if with_xlam:
        files[folder / XLAM] = _built_xlam()
    for path, content in files.items():
        steps.put(path, content)
    return list(files)


def install(system: System, office_js: bool, port: int, say: Say) -> None:
    """Set up one add-in, and take the other away once this one is ready."""
    system.refuse_unsupported()
    if system.xlam and not office_js:
        content = _built_xlam()
        _clear_stale_lock(system)
        steps.put(system.xlam, content)
        say(f"Wrote {system.xlam}")
        _record("xlwings", port, content)
        if problems := _attempt(_office_js_removal(system)) + system.xlam_obstacles():
            raise steps.StepFailed(" ".join(problems))
        return
    certificate = _trusted_certificate(system, say)
    system.stop_server()
    system.start_server(Path(sys.executable), port)
    _await_server(system, port, certificate)
    say(f"Started the server at {local_url(port)}. It starts again at each login.")
    if system.xlam:
        steps.delete(system.xlam)
    content = manifest(local_url(port))
    steps.put(home.manifest_path(), content)
    _record("office-js", port, content)
    system.sideload(home.manifest_path())
    say(f"Sideloaded {home.manifest_path()}")


def uninstall(system: System) -> list[str]:
    """Undo whatever `install` may have done, and return a line for each step that failed."""
    _clear_stale_lock(system)
    copies = scratch_folder()
    left_by_xlam = [log_file(), help_file(), *copies.glob("[0-9a-f]" * 32 + ".xls*")]
    files = filter(None, [system.xlam, home.record_path(), *left_by_xlam])
    problems = _attempt([*_office_js_removal(system), *(partial(steps.delete, path) for path in files)])
    temporary = temporary_folder()
    shutil.rmtree(temporary / "gen_py", ignore_errors=True)  # pywin32's cache
    for folder in (copies, temporary, home.folder()):
        with suppress(OSError):  # A folder stays if it holds anything of the user's.
            folder.rmdir()
    return problems


def _clear_stale_lock(system: System) -> None:
    """Remove the lock file that a crashed Excel left. Windows itself protects an add-in that is really open."""
    if system.xlam:
        with suppress(OSError):
            steps.lock_file(system.xlam).unlink()


def _xlwings_version() -> str:
    return next((found.version for found in metadata.distributions(name="xlwings")), "absent")


def _built_xlam() -> bytes:
    from xlfuncs.excel import xlam  # Only this needs the libraries that write VBA.

    return xlam.build(sys.executable)


def _record(host: home.Host, port: int, content: bytes) -> None:
    steps.put(home.record_path(), home.Record(host, release(host), sys.executable, port, digest(content)).to_bytes())


def _trusted_copy() -> Path:
    """Return the path of a copy of the certificate that the system trusts. The server renews its own by itself."""
    return home.folder() / "trusted.crt"


def _trusted_certificate(system: System, say: Say) -> Path:
    certificate, key = certificates.ensure(home.folder())
    system.keep_private(key)
    if steps.content_of(_trusted_copy()) != certificate.read_bytes():
        _withdraw_trust(system)
        steps.put(_trusted_copy(), certificate.read_bytes())
    if not system.trusts(certificate):
        say("Asking the system to trust a certificate that can vouch for localhost and nothing else.")
        system.trust(certificate)
    return certificate


def _withdraw_trust(system: System) -> None:
    if _trusted_copy().is_file():
        with suppress(ValueError):  # A damaged copy names no certificate.
            system.distrust(_trusted_copy())
        steps.delete(_trusted_copy())


def _await_server(system: System, port: int, certificate: Path) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    while problem := server_problem(port, certificate):
        if time.monotonic() > deadline:
            system.stop_server()
            raise steps.StepFailed(
                f"{problem} Read why in {home.folder() / LOG}, or choose another port with --port, {steps.AGAIN}"
            )
        time.sleep(0.2)


def _office_js_removal(system: System) -> list[Callable[[], None]]:
    files = [home.manifest_path(), home.folder() / LOG, *certificates.paths(home.folder())]
    deletions = (partial(steps.delete, path) for path in files)
    return [system.remove_sideloaded, system.stop_server, partial(_withdraw_trust, system), *deletions]


def _attempt(actions: list[Callable[[], None]]) -> list[str]:
    problems = []
    for action in actions:
        try:
            action()
        except steps.StepFailed as failure:
            problems.append(str(failure))
    return problems
