"""What the tab's buttons ask of Python. Paths and names arrive as arguments over COM, and never as code."""

import logging
import shutil
from collections.abc import Callable
from datetime import datetime
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote
from uuid import uuid4

from xlfuncs.errors import NO_MEMORY, InputError, bug_message
from xlfuncs.excel.call_names import for_addin
from xlfuncs.excel.freezing import freeze
from xlfuncs.excel.manual import page
from xlfuncs.excel.optimizing import optimize
from xlfuncs.excel.process import help_file, log_file, scratch_folder
from xlfuncs.excel.simulating import simulate
from xlfuncs.excel.udfs import as_udf
from xlfuncs.reports.library import find_template
from xlfuncs.runtime.files import write_whole

logger = logging.getLogger(__name__)


def _action(function: Callable[..., object]) -> Callable[..., object]:
    """Make a function callable from VBA, which reads a refusal and a result, both as text."""

    def action(*arguments: object) -> object:
        try:
            reply = ["", str(function(*arguments))]
        except InputError as refusal:
            reply = [str(refusal), ""]
        except OSError as error:
            reply = [f"{error.filename} cannot be used: {error.strerror}.", ""]
        except MemoryError:
            reply = [NO_MEMORY, ""]
        except Exception as bug:
            logger.exception("%s failed", function.__name__)
            reply = [bug_message(bug, log_file()), ""]
        return [[reply]]

    action.__name__ = function.__name__
    return as_udf(action)


# Each takes a copy of the open workbook, the file to write, the workbook's name and whatever its button asked the
# user, and returns what to tell the user.
JOBS: dict[str, Callable[..., str]] = {"frozen": freeze, "simulation": simulate, "optimization": optimize}


@_action
def suggested_name(job: str, full_name: str, extension: str) -> str:
    """Return a name beside the workbook, or a bare one if that is on the web or was never saved."""
    book = PureWindowsPath(unquote(full_name) if _is_on_web(full_name) else full_name)
    kind = extension if job == "frozen" else ".xlsx"  # only a copy keeps the macros
    name = f"{book.stem}-{job}-{datetime.now():%Y-%m-%d-%H%M}{kind}"
    return str(book.with_name(name)) if book.is_absolute() else name


@_action
def scratch_file(extension: str) -> Path:
    """Return where Excel is to save the copy that a job reads."""
    scratch_folder().mkdir(parents=True, exist_ok=True)
    return scratch_folder() / f"{uuid4().hex}{extension}"


@_action
def run_on_copy(job: str, scratch: str, target: str, name: str, *answers: str) -> str:
    """Run a job on the copy, and delete the copy. The result is written where `result_file` says."""
    copy, result = _in_scratch_folder(scratch), Path(_result_file(scratch, target))
    try:
        # Excel's dialog does not ask before it offers a file that exists, not even the open workbook.
        if result.exists():
            raise InputError(f"{target} already exists and may hold your work. Choose another name.")
        if _is_on_web(target):
            result.parent.mkdir(exist_ok=True)
        return JOBS[job](copy, result, name, *answers)
    finally:
        copy.unlink(missing_ok=True)


@_action
def result_file(scratch: str, target: str) -> str:
    """Return the file that a job writes. Only Excel can save to OneDrive or SharePoint, so that goes by way of ours."""
    return _result_file(scratch, target)


@_action
def discard_result(scratch: str) -> None:
    """Delete a result that Excel has saved to the web. A virus scanner that still holds it is no reason to fail."""
    shutil.rmtree(_result_folder(scratch), ignore_errors=True)


def _result_file(scratch: str, target: str) -> str:
    return str(_result_folder(scratch) / PureWindowsPath(unquote(target)).name) if _is_on_web(target) else target


def _result_folder(scratch: str) -> Path:
    return scratch_folder() / f"{Path(scratch).stem}-result"


def _is_on_web(path: str) -> bool:
    return path.lower().startswith(("https://", "http://"))


def _in_scratch_folder(scratch: str) -> Path:
    """Return the file of this name in the scratch folder, so that nothing outside it can be deleted."""
    return scratch_folder() / Path(scratch).name


@_action
def template(name: str) -> Path:
    return find_template(name)


@_action
def help_page() -> Path:
    path = help_file()
    write_whole(path, page().encode())
    return path


reconnected = _action(for_addin)
