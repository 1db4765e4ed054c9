"""The process that the add-in starts: xlwings' COM server, with a log, because it has no console."""

import logging
import os
import sys
from base64 import urlsafe_b64decode
from pathlib import Path

from xlfuncs.runtime import home

LONGEST_LOG = 1_000_000


def log_file() -> Path:
    return home.folder() / "excel.log"


def help_file() -> Path:
    return home.folder() / "help.html"


def scratch_folder() -> Path:
    """Return where Excel saves the copy of a workbook that a button works on."""
    return home.folder() / "copies"


def temporary_folder() -> Path:
    """Return the folder that stands in for an unusable TEMP."""
    return home.folder() / "temp"


def main(class_id: str, encoded_folder: str) -> None:
    os.environ["XLFUNCS_HOME"] = urlsafe_b64decode(encoded_folder).decode()
    log = log_file()
    log.parent.mkdir(parents=True, exist_ok=True)
    # Each Excel has its own process, and Windows cannot rotate a file that another holds open.
    mode = "w" if log.exists() and log.stat().st_size > LONGEST_LOG else "a"
    logging.basicConfig(filename=log, filemode=mode, encoding="utf-8", format="%(asctime)s %(name)s: %(message)s")
    # Our matrices are small. More threads gain nothing, and they compete with Excel's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _repair_temporary_folder()
        from xlwings.com_server import serve

        serve(class_id)  # type: ignore[no-untyped-call]
    except Exception:
        logging.getLogger("xlfuncs").exception("The add-in's Python stopped")
        raise


def _repair_temporary_folder() -> None:
    """Point TEMP and TMP at a folder of ours where they name none, since pywin32 cannot start without one.

    xlwings' DLL narrows the environment to the system's code page, which spoils a user name in another script.
    """
    for variable in ("TEMP", "TMP"):
        if not (variable in os.environ and Path(os.environ[variable]).is_dir()):
            ours = temporary_folder()
            ours.mkdir(exist_ok=True)
            os.environ[variable] = str(ours)


if __name__ == "__main__":
    main(*sys.argv[1:])
