"""Printing a workbook to PDF, through LibreOffice."""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Collection
from html import unescape
from pathlib import Path
from zipfile import ZipFile

from xlfuncs.errors import InputError
from xlfuncs.runtime.signals import cleanup_on_signal

_SECONDS_ALLOWED = 300
# On Windows and macOS, LibreOffice's installer does not put it on the PATH.
_INSTALLED_IN = (r"C:\Program Files\LibreOffice\program", "/Applications/LibreOffice.app/Contents/MacOS")
_SHEET_TAG = re.compile(rb"<(?:\w+:)?sheet\s[^>]*>")
_SHEET_NAME = re.compile(rb'\sname="([^"]*)"')
_SHEET_STATE = re.compile(rb'\sstate="[^"]*"')
_PRINT_AREA = rb'<(?:\w+:)?definedName(?=[^>]*"_xlnm.Print_Area")(?=[^>]*localSheetId="%d")[^>]*>[^<]*<[^>]*>'


def find_libreoffice() -> str:
    """Return the path of LibreOffice's program."""
    program = shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), *_INSTALLED_IN]))
    if program is None:
        raise InputError("--pdf needs LibreOffice, and soffice was not found. Install it, or leave out --pdf.")
    return program


def with_hidden(workbook: bytes, tabs: Collection[str]) -> bytes:
    """Return a workbook with these tabs hidden. They are not printed, and the charts can still read them."""
    changed = io.BytesIO()
    with ZipFile(io.BytesIO(workbook)) as source, ZipFile(changed, "w") as target:
        for part in source.namelist():
            content = source.read(part)
            target.writestr(part, _hide(content, tabs) if part.endswith("/workbook.xml") else content)
    return changed.getvalue()


def _hide(listing: bytes, tabs: Collection[str]) -> bytes:
    """Hide tabs in the workbook's list of sheets. LibreOffice prints a hidden tab's print area, so that goes too."""
    hidden = {tab.strip().casefold() for tab in tabs}
    for number, tag in enumerate(_SHEET_TAG.findall(listing)):
        name = _SHEET_NAME.search(tag)
        if name and unescape(name[1].decode()).casefold() in hidden:
            listing = listing.replace(tag, _SHEET_STATE.sub(b"", tag).replace(name[0], name[0] + b' state="hidden"'))
            listing = re.sub(_PRINT_AREA % number, b"", listing)
    return listing


@cleanup_on_signal()
def to_pdf(workbook: bytes) -> bytes:
    """Return a workbook's printed pages. It must hold values only, since LibreOffice lacks our formulas."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source, printed = Path(folder, "report.xlsx"), Path(folder, "report.pdf")
        source.write_bytes(workbook)
        # With the user's own profile, the job would be handed to any open window of LibreOffice.
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        command = [find_libreoffice(), profile, "--headless", "--convert-to", "pdf", "--outdir", folder, str(source)]
        try:
            _run(command, folder)
            return printed.read_bytes()
        except (subprocess.SubprocessError, OSError) as error:
            raise InputError("LibreOffice could not print the report. Run again without --pdf.") from error


def _run(command: list[str], folder: str) -> None:
    """Run soffice in a process group that is ended whatever happens, since it only launches the real program."""
    quiet, own_files = subprocess.DEVNULL, {**os.environ, "TMPDIR": folder}
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=own_files, start_new_session=True) as office:
        try:
            if status := office.wait(_SECONDS_ALLOWED):
                raise subprocess.CalledProcessError(status, command)
        finally:
            if office.poll() is None:
                if sys.platform == "win32":
                    office.kill()
                else:
                    os.killpg(office.pid, signal.SIGKILL)
