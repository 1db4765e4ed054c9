"""Set up this clone in its own .venv, then run xlfuncs or its tests. It needs only Python.

python run.py report sales-forecast       any xlfuncs command
python run.py test                        the tests, with any options for pytest
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def runs(*arguments: str) -> bool:
    return PYTHON.exists() and subprocess.run([PYTHON, *arguments], capture_output=True).returncode == 0


def make_environment() -> None:
    """Make .venv, unless it works. Making it again would write over a Python that may be running."""
    if not runs("-c", ""):
        venv.create(HOME, with_pip=True)
    elif not runs("-m", "pip", "--version"):
        subprocess.call([PYTHON, "-m", "ensurepip"], stdout=sys.stderr)


def refuse_unsupported(version: "tuple[int, int]", platform: str) -> None:
    if version < (3, 11):
        sys.exit("xlfuncs needs Python 3.11 or later.")
    if platform == "win32" and version > (3, 14):  # ironcalc has no wheel there, and building it takes Rust.
        sys.exit("On Windows xlfuncs needs Python 3.11 to 3.14. Install 3.14 from python.org, and run: py -3.14 run.py")


def install(extras: str) -> None:
    """Install the project, unless that was done for the pyproject.toml that is here now."""
    stamp, wanted = HOME / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing xlfuncs into {HOME}. This takes a minute, once.", file=sys.stderr)
    make_environment()
    options = ["--quiet", "--disable-pip-version-check", "--prefer-binary"]  # An older wheel needs no compiler.
    command = [PYTHON, "-m", "pip", "install", *options, "--editable", f".{extras}"]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed. See pip's message above.")
    stamp.write_bytes(wanted)


def run_module(*arguments: str) -> int:
    """Run a module in .venv, and let it handle Ctrl+C itself. `subprocess.call` alone would kill it in mid-cleanup."""
    command = [str(PYTHON), "-m", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # It takes this process's place, so a scheduler's SIGTERM reaches it too.
    signal.signal(signal.SIGINT, lambda *_: None)  # A child would inherit SIG_IGN.
    return subprocess.call(command)


def main(args: "list[str]") -> int:
    refuse_unsupported(sys.version_info[:2], sys.platform)
    if args[:1] == ["test"]:
        install("[test]")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The tests already use every core.
        os.chdir(ROOT)
        return run_module("pytest", "--numprocesses=auto", *args[1:])
    install("")
    return run_module("xlfuncs", *args)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
