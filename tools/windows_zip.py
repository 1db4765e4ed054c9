"""Build the Windows download: a zip that holds Python, the wheels, their licences, the manual and an installer.

Run `python tools/windows_zip.py [FOLDER]`. It needs pip, micromamba and the network, but not Windows.
Python is conda-forge's build, which runs from any folder. The installer's source is in `windows_installer`.
"""

import argparse
import json
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from email import message_from_bytes
from pathlib import Path, PurePosixPath, PureWindowsPath
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]
PYTHON_VERSION = "3.12"

# xlfuncs opens no window, and the C runtime is part of Windows 10 and later.
UNUSED_PACKAGES = {"tk", "ucrt"}
# Python's own tests and tools, and Tk's modules. Without _wmi, which Wine cannot load, `platform` reads the registry.
UNUSED_FILES = re.compile(
    r"Lib/(test|idlelib|tkinter|turtledemo|ensurepip|venv|lib2to3)/|DLLs/(_tkinter|_wmi|_test|_ctypes_test)|.*\.pyc$"
)
UNUSED_IN_WHEELS = {
    # xlwings PRO has a commercial licence. xlfuncs does not use it, so we do not pass it on.
    "xlwings": re.compile(r"xlwings/(pro/|xlwingslib\.)"),
    # These libraries' own tests are thousands of files, and an install's time goes with the count.
    "pandas": re.compile(r"pandas/tests/"),
    "scipy": re.compile(r"scipy/[\w/]+/tests/"),
}
LICENCE_NAME = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
PUBLIC_DOMAIN = "blessing"  # SPDX's name for SQLite's terms, which ask for no notice.


@dataclass(frozen=True)
class Part:
    """One package in the zip."""

    name: str
    version: str
    licence: str
    """The licence's name, as the package declares it."""
    texts: dict[str, bytes]
    """The licence files, by their paths in the package."""


def build(folder: Path) -> Path:
    """Write the zip in a folder, and return its path."""
    version = runpy.run_path(str(ROOT / "xlfuncs/version.py"))["__version__"]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        content = scratch / "content"
        parts = add_python(content / "python", scratch) + add_wheels(content / "wheels", scratch)
        add_licences(content / "licences", parts)
        for name in ("docs", "workbooks"):  # The guides' commands read the sample files from the current folder.
            shutil.copytree(ROOT / name, content / name)
        for source in filter(Path.is_file, (ROOT / "tools/windows_installer").iterdir()):
            # cmd misreads a script whose lines end in LF alone.
            (content / source.name).write_text(source.read_text("ascii"), "ascii", newline="\r\n")
        (content / "Uninstall.cmd").rename(content / "python/Uninstall.template")  # It works only once installed.
        archive = shutil.make_archive(str(scratch / f"xlfuncs-{version}-windows"), "zip", content)
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(archive, folder / Path(archive).name))


def add_python(python: Path, scratch: Path) -> list[Part]:
    """Copy Windows' Python and the DLLs that it needs into a folder."""
    environment = scratch / "conda"
    run(
        *("micromamba", "create", "--yes", "--quiet", "--prefix", environment, "--platform", "win-64"),
        *("--override-channels", "--channel", "conda-forge", f"python={PYTHON_VERSION}"),
    )
    parts = []
    for path in sorted(environment.glob("conda-meta/*.json")):
        record = json.loads(path.read_bytes())
        if record["subdir"] != "win-64" or record["name"] in UNUSED_PACKAGES:
            continue
        package = Path(record["extracted_package_dir"])
        places = {name: place for name in record["files"] if (place := place_in_python(name))}
        for name, place in places.items():
            (python / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(package / name, python / place)
        if places:
            licences = package / "info/licenses"
            files = filter(Path.is_file, licences.rglob("*"))
            texts = {file.relative_to(licences).as_posix(): file.read_bytes() for file in files}
            parts.append(Part(record["name"], record["version"], record["license"], texts))
    isolate(python)
    return parts


def place_in_python(name: str) -> str | None:
    """Return where a conda package's file goes, or None if it is not needed at run time."""
    path = PurePosixPath(name)
    if UNUSED_FILES.match(name):
        return None
    if path.parts[0] in ("Lib", "DLLs"):
        return None if path.suffix == ".pdb" else name
    if name in ("python.exe", "pythonw.exe") or (path.suffix == ".dll" and str(path.parent) in (".", "Library/bin")):
        return path.name  # Beside python.exe, Windows finds a DLL with no help from PATH.
    return None


def isolate(python: Path) -> None:
    """Keep the settings and packages of any other Python on the user's computer away from this one."""
    # With a ._pth file, Python ignores PYTHONHOME, PYTHONPATH and the registry. It must not import `site`, which
    # before Python 3.15 would put whatever `pip install --user` has installed ahead of our packages.
    # So it also lists the folders that pywin32's .pth file would add.
    packages = [f"Lib/site-packages/{folder}" for folder in ("", "win32", "win32/lib", "pythonwin")]
    lines = [f"{PureWindowsPath(folder)}\n" for folder in ("DLLs", "Lib", *packages)]
    (python / f"python{PYTHON_VERSION.replace('.', '')}._pth").write_text("".join(lines))


def add_wheels(wheels: Path, scratch: Path) -> list[Part]:
    """Put the wheels of xlfuncs, of all that it needs on Windows, and of pip in a folder."""
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    # uv chooses the releases, because pip reads a marker such as sys_platform for the computer that it runs on.
    run(*pip, "install", "--target", scratch / "uv", "uv")
    pins = scratch / "pins.txt"
    run(
        *(scratch / "uv/bin/uv", "pip", "compile", "--quiet", ROOT / "pyproject.toml", "--output-file", pins),
        *("--python", sys.executable, "--python-version", PYTHON_VERSION),
        *("--python-platform", "x86_64-pc-windows-msvc", "--only-binary", ":all:"),
    )
    run(
        *(*pip, "download", "--no-deps", "--dest", wheels, "--requirement", pins, "pip"),
        *("--python-version", PYTHON_VERSION, "--platform", "win_amd64", "--only-binary", ":all:"),
    )
    run(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    for name, unwanted in UNUSED_IN_WHEELS.items():
        (wheel,) = wheels.glob(f"{name}-*.whl")
        remove_from_wheel(wheel, unwanted)
    return [wheel_part(wheel) for wheel in sorted(wheels.iterdir())]


def remove_from_wheel(path: Path, unwanted: re.Pattern[str]) -> None:
    """Rewrite a wheel, and its list of files, without the files that match."""
    with ZipFile(path) as wheel:
        kept = {name: wheel.read(name) for name in wheel.namelist() if not unwanted.match(name)}
    (record,) = (name for name in kept if name.endswith(".dist-info/RECORD"))
    kept[record] = b"".join(line for line in kept[record].splitlines(True) if not unwanted.match(line.decode()))
    with ZipFile(path, "w") as wheel:  # The zip around it compresses it.
        for name, content in kept.items():
            wheel.writestr(name, content)


def wheel_part(path: Path) -> Part:
    with ZipFile(path) as wheel:
        names = [name for name in wheel.namelist() if not name.endswith(("/", ".py"))]
        (description,) = (name for name in names if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        fields = message_from_bytes(wheel.read(description))
        found = (name for name in names if LICENCE_NAME.search(name))
        texts = {re.sub(r"^[^/]+\.dist-info/(licenses/)?", "", name): wheel.read(name) for name in found}
    classified = [line.split(" :: ")[-1] for line in fields.get_all("Classifier", []) if line.startswith("License ::")]
    licence = fields["License-Expression"] or ", ".join(classified) or str(fields["License"] or "See its folder")
    return Part(fields["Name"], fields["Version"], licence.splitlines()[0], texts)


def add_licences(folder: Path, parts: list[Part]) -> None:
    """Write each part's licence files in a folder of its own, and a list of the parts."""
    if missing := [f"{part.name} {part.version}" for part in parts if not part.texts and part.licence != PUBLIC_DOMAIN]:
        raise SystemExit(f"No licence file came with {', '.join(missing)}. Choose a release that has one.")
    for part in parts:
        for name, text in part.texts.items():
            path = folder / part.name / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
    lines = [f"{part.name} {part.version}: {part.licence}\n" for part in parts]
    (folder / "PARTS.txt").write_text("".join(lines), "utf-8", newline="\r\n")


def run(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode:
        raise SystemExit(f"No zip was built, because this failed: {' '.join(map(str, command))}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the Windows download, which needs no Python.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist", help="where to write it (default: dist)")
    folder = parser.parse_args().folder
    if not shutil.which("micromamba"):
        raise SystemExit("micromamba is not on PATH. Install it: it fetches Windows' Python from conda-forge.")
    archive = build(folder)
    print(f"Wrote {archive} ({archive.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
