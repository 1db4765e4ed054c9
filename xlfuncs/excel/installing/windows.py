"""Windows: the user's XLSTART folder, certificate store and registry."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

from xlfuncs.errors import InputError
from xlfuncs.excel.installing import service, steps
from xlfuncs.excel.installing.steps import windows_tool
from xlfuncs.runtime import home
from xlfuncs.server.addin import ADDIN_ID
from xlfuncs.server.certificates import thumbprint

XLAM = "xlfuncs.xlam"

_SIDELOADED = r"HKCU\SOFTWARE\Microsoft\Office\16.0\Wef\Developer", ADDIN_ID
_AT_LOGIN = r"HKCU\SOFTWARE\Microsoft\Windows\CurrentVersion\Run", "xlfuncs"
_LONGEST_AT_LOGIN = 260

# Defender's attack surface reduction rule "Block all Office applications from creating child processes".
# Group Policy stores it as a value of its own, and Intune in a list. 1 blocks, and 6 blocks until the user objects.
_CHILD_PROCESS_RULE = "d4f940ab-401b-4efc-aadc-ad5f3c50688a"
_DEFENDER = r"HKLM\SOFTWARE\Policies\Microsoft\Windows Defender"
_DEFENDER_RULES = [
    (rf"{_DEFENDER}\Windows Defender Exploit Guard\ASR\Rules", _CHILD_PROCESS_RULE),
    (rf"{_DEFENDER}\Policy Manager", "ASRRules"),
]
_BLOCKING = re.compile(rf"{_CHILD_PROCESS_RULE}(\s+REG_\w+\s+|=)(0x)?[16]\b", re.IGNORECASE)
_VBA_OFF = [(rf"{hive}\SOFTWARE\Policies\Microsoft\Office\16.0\Common", "VBAOff") for hive in ("HKCU", "HKLM")]
_OTHER_ADD_IN = "Use the add-in that needs no macros: xlfuncs install --office-js"


class Windows:
    def __init__(self) -> None:
        roaming = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
        self.xlam: Path | None = roaming / "Microsoft/Excel/XLSTART" / XLAM

    def refuse_unsupported(self) -> None:
        if "windowsapps" in sys.base_prefix.lower():
            raise InputError(
                "This Python is the Microsoft Store's, and Windows hides what it installs from Excel."
                " Install Python from python.org, and xlfuncs in that."
            )

    def xlam_obstacles(self) -> list[str]:
        obstacles = []
        if any(_BLOCKING.search(_query(*value)) for value in _DEFENDER_RULES):
            obstacles.append(
                "Microsoft Defender stops Excel from starting the formulas, unless IT has made an exception to its"
                f' rule "Block all Office applications from creating child processes". {_OTHER_ADD_IN}'
            )
        if any(_query(*value).split()[-1:] == ["0x1"] for value in _VBA_OFF):
            obstacles.append(f"Your company has turned off macros (VBA), which this add-in needs. {_OTHER_ADD_IN}")
        return obstacles

    def keep_private(self, key: Path) -> None:
        account = next(
            csv.reader(steps.run(windows_tool("whoami"), "/user", "/fo", "csv", "/nh").stdout.splitlines()), [""]
        )
        for change in (["/reset"], ["/inheritance:r", "/grant:r", f"*{account[-1]}:F"]):
            steps.require(
                windows_tool("icacls"),
                key,
                *change,
                problem="The certificate's key was not made private",
                remedy="Set XLFUNCS_HOME to a folder of yours on an NTFS drive",
            )

    def is_private(self, key: Path) -> bool:
        # icacls lists each account as NAME:(RIGHTS), in the language of Windows.
        return steps.run(windows_tool("icacls"), key).stdout.count(":(") == 1

    def trust(self, certificate: Path) -> None:
        steps.require(
            *(windows_tool("certutil"), "-user", "-addstore", "Root", certificate),
            problem="The certificate for localhost was not trusted",
            remedy="Be ready to answer Yes when Windows asks, or ask IT if a policy forbids it",
        )

    def trusts(self, certificate: Path) -> bool:
        return steps.succeeds(windows_tool("certutil"), "-user", "-store", "Root", thumbprint(certificate))

    def distrust(self, certificate: Path) -> None:
        if self.trusts(certificate):
            steps.require(
                *(windows_tool("certutil"), "-user", "-delstore", "Root", thumbprint(certificate)),
                problem="The certificate for localhost is still trusted",
                remedy="Be ready to answer Yes when Windows asks",
            )

    def sideload(self, manifest: Path) -> None:
        _set(*_SIDELOADED, str(manifest))

    def has_sideloaded(self, manifest: Path) -> bool:
        return _has(*_SIDELOADED)

    def remove_sideloaded(self) -> None:
        _unset(*_SIDELOADED)

    def start_server(self, python: Path, port: int) -> None:
        # pythonw opens no window.
        command = [str(python.with_name("pythonw.exe")), "-P", "-m", service.__name__, str(port), str(home.folder())]
        line = subprocess.list2cmdline(command)
        if len(line) > _LONGEST_AT_LOGIN:
            raise steps.StepFailed(
                f"The command that starts the server has {len(line)} characters, and Windows runs"
                f" {_LONGEST_AT_LOGIN} at most at login. Install Python in a folder with a shorter path, {steps.AGAIN}"
            )
        _set(*_AT_LOGIN, line)
        service.start(command)

    def starts_at_login(self) -> bool:
        return _has(*_AT_LOGIN)

    def stop_server(self) -> None:
        service.stop(home.folder())
        _unset(*_AT_LOGIN)


def _query(key: str, name: str) -> str:
    """Return reg's listing of a value, which ends with its name, type and content if there is one."""
    return steps.run(windows_tool("reg"), "query", key, "/v", name).stdout


def _has(key: str, name: str) -> bool:
    return steps.succeeds(windows_tool("reg"), "query", key, "/v", name)


def _set(key: str, name: str, text: str) -> None:
    _change("add", key, "/v", name, "/t", "REG_SZ", "/d", text)


def _unset(key: str, name: str) -> None:
    if _has(key, name):
        _change("delete", key, "/v", name)


def _change(action: str, key: str, *words: str) -> None:
    steps.require(
        windows_tool("reg"),
        action,
        key,
        *words,
        "/f",
        problem=f"{key} was not changed",
        remedy="Ask IT to allow changes to your own registry",
    )
