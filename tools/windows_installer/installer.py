"""Install, upgrade or remove xlfuncs for one user of Windows. Install.cmd and Uninstall.cmd run it.

Everything goes in %LOCALAPPDATA%\\Programs\\xlfuncs. Each install makes a new folder there, python-1, python-2 and so
on, and removes the earlier ones only when the add-in runs the new one. So a failed upgrade leaves a working add-in.
It imports the standard library alone, because it runs before any package is installed.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import winreg
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).absolute().parent
APPS_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\xlfuncs"
AGAIN = "then run this again."

# From the Windows headers.
ERROR_ALREADY_EXISTS = 183
HWND_BROADCAST, WM_SETTINGCHANGE, SMTO_ABORTIFHUNG = 0xFFFF, 0x1A, 0x2
MILLISECONDS_FOR_EACH_WINDOW = 1000


def install(options: list[str]) -> None:
    """Install from the extracted zip. The options are those of `xlfuncs install`."""
    root = Path(os.environ["LOCALAPPDATA"], "Programs", "xlfuncs")
    earlier = pythons(root)
    # The Office.js server may be running, since `xlfuncs install` replaces it.
    refuse_if_in_use(entry_points(root))
    python = root / f"python-{max(map(number, earlier), default=0) + 1}"
    print(f"Installing xlfuncs in {root}. This can take a few minutes.", flush=True)
    try:
        version = unpack(python)
    except BaseException:
        shutil.rmtree(python, ignore_errors=True)
        with suppress(OSError):
            root.rmdir()
        raise
    register(python, version)
    host = ask(python, "-c", "from xlfuncs.runtime import home; print(home.installed_host())")
    if host == "office-js":
        options = ["--office-js", *options]
    if subprocess.run([python / "python.exe", "-m", "xlfuncs", "install", *options], check=False).returncode:
        raise SystemExit(f"Excel's add-in was not set up. Do as the message above says, {AGAIN}")
    for folder in earlier:
        if any(map(in_use, libraries(folder))):
            print(f"{folder} is still in use. The next upgrade or uninstall will remove it.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
    print(f"xlfuncs {version} is installed. The xlfuncs command works in any new Command Prompt.")


def uninstall() -> None:
    """Remove all but the Python that runs this, which Uninstall.cmd then deletes. Files of the user's stay."""
    root = HERE.parent
    refuse_if_in_use(entry_points(root))
    if subprocess.run([HERE / "python.exe", "-m", "xlfuncs", "uninstall"], check=False).returncode:
        raise SystemExit(f"xlfuncs was not removed. Do as the message above says, {AGAIN}")
    refuse_if_in_use(library for folder in pythons(root) for library in libraries(folder))
    for folder in [*pythons(root), root / "bin", root / "licences"]:
        if folder != HERE and folder.exists():
            shutil.rmtree(folder)
    (root / "README.txt").unlink(missing_ok=True)
    set_on_path(root / "bin", present=False)
    with suppress(FileNotFoundError):
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, APPS_KEY)


def pythons(root: Path) -> list[Path]:
    return [folder for folder in root.glob("python-*") if folder.name.removeprefix("python-").isdecimal()]


def number(python: Path) -> int:
    return int(python.name.removeprefix("python-"))


def unpack(python: Path) -> str:
    """Copy Python to a new folder, install the wheels in it, and return xlfuncs' version once it has calculated."""
    copy_folder(HERE / "python", python)
    shutil.copyfile(HERE / "installer.py", python / "installer.py")
    wheels = HERE / "wheels"
    pip = next(wheels.glob("pip-*.whl"), None)
    if pip is None:
        raise SystemExit(f"{wheels} is incomplete. Extract the whole zip, {AGAIN}")
    # pip runs from its own wheel. Python compiles each module when it is first used, and most never are.
    ask(
        *(python, pip / "pip", "install", "xlfuncs", "--isolated", "--no-index", "--find-links", wheels.as_uri()),
        *("--quiet", "--no-compile", "--no-cache-dir", "--no-warn-script-location", "--disable-pip-version-check"),
    )
    # This Python runs no .pth file, so pywin32 cannot add its own folder to the search for DLLs.
    for library in python.glob("Lib/site-packages/pywin32_system32/*.dll"):
        shutil.copyfile(library, python / library.name)
    # Without this folder, pywin32 keeps its cache in TEMP, where it would outlast an uninstall.
    (python / "Lib/site-packages/win32com/gen_py").mkdir(exist_ok=True)
    ask(python, "-m", "xlfuncs", "eval", "=CREDIBLE_INTERVAL(DIST_PERT(900, 1000, 1400))")
    return ask(python, "-c", "from xlfuncs.version import __version__; print(__version__)")


def copy_folder(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)


def ask(python: Path, *arguments: str | Path) -> str:
    """Run the Python in a folder, and return what it prints. Its errors go to the window."""
    settings = os.environ | {"PIP_CONFIG_FILE": os.devnull}  # --isolated still reads the whole computer's pip.ini.
    command = [python / "python.exe", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", env=settings, check=False)
    if done.returncode:
        raise SystemExit(
            f"{done.stdout}The install stopped with status {done.returncode}. Check that the whole zip was extracted,"
            f" that the disk has 1 GB free, and that IT allows programs in {python.parent}, {AGAIN}"
        )
    return done.stdout.strip()


def register(python: Path, version: str) -> None:
    """Point the xlfuncs command, the uninstaller and the entry in Settings > Apps at a Python."""
    root = python.parent
    # Only this command goes on PATH, so `python` stays whatever it was. pip wrote its Python's full path into it.
    (root / "bin").mkdir(exist_ok=True)
    shutil.copyfile(python / "Scripts/xlfuncs.exe", root / "bin/xlfuncs.exe")
    set_on_path(root / "bin", present=True)
    shutil.rmtree(root / "licences", ignore_errors=True)
    copy_folder(HERE / "licences", root / "licences")
    shutil.copyfile(HERE / "README.txt", root / "README.txt")
    uninstaller = root / "Uninstall.cmd"
    uninstaller.write_bytes((python / "Uninstall.template").read_bytes().replace(b"{python}", python.name.encode()))
    texts = {
        "DisplayName": "xlfuncs",
        "DisplayVersion": version,
        "InstallLocation": str(root),
        "UninstallString": f'"{os.environ["COMSPEC"]}" /d /s /c ""{uninstaller}""',
    }
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, APPS_KEY) as key:
        for name, text in texts.items():
            winreg.SetValueEx(key, name, 0, winreg.REG_SZ, text)
        for name in ("NoModify", "NoRepair"):
            winreg.SetValueEx(key, name, 0, winreg.REG_DWORD, 1)


def set_on_path(folder: Path, present: bool) -> None:
    """Add a folder to the user's PATH or take it off, and leave the other entries exactly as they are."""
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        others = [entry for entry in path.split(";") if Path(entry) != folder] if path else []
        if entries := ([str(folder)] if present else []) + others:
            winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
        elif path:
            winreg.DeleteValue(key, "Path")
    # Explorer reads PATH again only when it is told to.
    ctypes.windll.user32.SendMessageTimeoutW(
        HWND_BROADCAST, WM_SETTINGCHANGE, 0, "Environment", SMTO_ABORTIFHUNG, MILLISECONDS_FOR_EACH_WINDOW, None
    )


def entry_points(root: Path) -> list[Path]:
    """Return the xlfuncs command, and the DLLs that Excel loads."""
    return [*root.glob("bin/*.exe"), *root.glob("python-*/xlwings*.dll")]


def libraries(python: Path) -> Iterable[Path]:
    """Return the packages' compiled modules. Any calculation loads some of them, and this script loads none."""
    return (python / "Lib/site-packages").rglob("*.pyd")


def in_use(program: Path) -> bool:
    """Return whether a program or library is loaded. Windows then refuses to open it for writing."""
    try:
        program.open("r+b").close()
    except PermissionError:
        return True
    return False


def refuse_if_in_use(programs: Iterable[Path]) -> None:
    if busy := next(filter(in_use, programs), None):
        raise SystemExit(f"{busy} is in use. Close Excel and any window that runs xlfuncs, {AGAIN}")


def refuse_if_already_running() -> None:
    """Hold a named mutex until this process ends. Two installs at once would remove each other's Python."""
    ctypes.WinDLL("kernel32", use_last_error=True).CreateMutexW(None, False, "xlfuncs-installer")
    if ctypes.get_last_error() == ERROR_ALREADY_EXISTS:
        raise SystemExit("xlfuncs is being installed or removed in another window. Let that finish.")


def main(action: str, *options: str) -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # A log file's code page may lack letters of the user's name.
    refuse_if_already_running()
    try:
        if action == "install":
            install(list(options))
        else:
            uninstall()
    except OSError as error:
        raise SystemExit(
            f"The {action} stopped: {error}\nClose Excel, check that the disk has 1 GB free and that IT allows"
            f" programs in %LOCALAPPDATA%\\Programs, {AGAIN}"
        ) from None


if __name__ == "__main__":
    main(*sys.argv[1:])
