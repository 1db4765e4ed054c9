"""A Mac: the login keychain, Excel's folder for sideloaded manifests, and a launch agent."""

import os
import plistlib
import sys
import time
from pathlib import Path

from xlfuncs.errors import InputError
from xlfuncs.excel.installing import steps
from xlfuncs.excel.installing.service import LOG, serve_command
from xlfuncs.runtime import home
from xlfuncs.server.addin import ADDIN_ID
from xlfuncs.server.certificates import thumbprint

_SECURITY, _LAUNCHCTL = "/usr/bin/security", "/bin/launchctl"
_LABEL = "xlfuncs.server"
_POLICIES = ("-p", "basic", "-p", "ssl")
_SECONDS_TO_STOP = 25  # launchd allows a job 20 before it kills it.
# macOS guards these folders of a home. The terminal may have been let in, but that does not pass to a launch agent.
_GUARDED = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")


class MacOS:
    xlam: Path | None = None

    def __init__(self) -> None:
        library = Path.home() / "Library"
        self._keychain = library / "Keychains/login.keychain-db"
        self._sideloaded = library / f"Containers/com.microsoft.Excel/Data/Documents/wef/{ADDIN_ID}.manifest.xml"
        self._agent = library / f"LaunchAgents/{_LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"

    def refuse_unsupported(self) -> None:
        if self._domain == "gui/0" and "SUDO_USER" in os.environ:
            raise InputError("This would install for the administrator, and not for you. Run it without sudo.")
        for guarded in ((Path.home() / name).resolve() for name in _GUARDED):
            problem = f"macOS does not let a program that starts at login read {guarded}"
            if any(Path(part).resolve().is_relative_to(guarded) for part in (sys.prefix, sys.base_prefix, __file__)):
                raise InputError(
                    f"{problem}, and xlfuncs or its Python is in there. Move its folder straight into {Path.home()},"
                    " delete the .venv in it if there is one, and set xlfuncs up again from there."
                )
            if home.folder().resolve().is_relative_to(guarded):
                raise InputError(f"{problem}, and XLFUNCS_HOME is {home.folder()}. Unset it, or name another folder.")

    def xlam_obstacles(self) -> list[str]:
        return []

    def keep_private(self, key: Path) -> None:
        key.chmod(0o600)

    def is_private(self, key: Path) -> bool:
        return not key.stat().st_mode & 0o077

    def trust(self, certificate: Path) -> None:
        steps.require(
            *(_SECURITY, "add-trusted-cert", *_POLICIES, "-k", self._keychain, certificate),
            problem="The certificate for localhost was not trusted",
            remedy="Be ready to give your login password when macOS asks",
        )

    def trusts(self, certificate: Path) -> bool:
        return steps.succeeds(_SECURITY, "verify-cert", "-c", certificate, *_POLICIES)

    def distrust(self, certificate: Path) -> None:
        # Other tools also name a certificate localhost, so ours is only ever picked by its hash.
        ours = thumbprint(certificate)
        if ours in steps.run(_SECURITY, "find-certificate", "-a", "-Z", "-c", "localhost", self._keychain).stdout:
            steps.require(
                *(_SECURITY, "delete-certificate", "-t", "-Z", ours, self._keychain),
                problem="The certificate for localhost is still in your keychain",
                remedy="Be ready to give your login password when macOS asks",
            )

    def sideload(self, manifest: Path) -> None:
        try:
            steps.put(self._sideloaded, manifest.read_bytes())
        except steps.StepFailed:
            raise steps.StepFailed(
                f"{self._sideloaded} cannot be written. Open Excel once, let your terminal access data from other apps"
                f" in System Settings > Privacy & Security, {steps.AGAIN}"
            ) from None

    def has_sideloaded(self, manifest: Path) -> bool:
        return steps.content_of(self._sideloaded) == manifest.read_bytes()

    def remove_sideloaded(self) -> None:
        steps.delete(self._sideloaded)

    def start_server(self, python: Path, port: int) -> None:
        log = str(home.folder() / LOG)
        agent = {
            "Label": _LABEL,
            "ProgramArguments": serve_command(python, port),
            "EnvironmentVariables": {"XLFUNCS_HOME": str(home.folder())},
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ProcessType": "Interactive",  # Otherwise launchd throttles it, while a user waits for cells.
            "StandardOutPath": log,
            "StandardErrorPath": log,
        }
        steps.put(self._agent, plistlib.dumps(agent))
        self._agent.chmod(0o644)  # launchd refuses a file that others can write.
        steps.require(
            *(_LAUNCHCTL, "bootstrap", self._domain, self._agent),
            problem="The server was not started",
            remedy="Allow Python in System Settings > General > Login Items",
        )

    def starts_at_login(self) -> bool:
        return self._agent.is_file() and self._is_loaded()

    def stop_server(self) -> None:
        if self._is_loaded():
            steps.run(_LAUNCHCTL, "bootout", f"{self._domain}/{_LABEL}")  # It can return before the job has gone.
        steps.delete(self._agent)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while self._is_loaded():
            if time.monotonic() > deadline:
                raise steps.StepFailed(f"The server did not stop. Log out and in, {steps.AGAIN}")
            time.sleep(0.2)

    def _is_loaded(self) -> bool:
        return steps.succeeds(_LAUNCHCTL, "print", f"{self._domain}/{_LABEL}")
