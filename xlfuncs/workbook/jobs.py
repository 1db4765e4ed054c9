"""Calculating a file into a new one."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.runtime.blas import ONE_BLAS_THREAD
from xlfuncs.runtime.checksums import sealed
from xlfuncs.runtime.files import copy_path, refuse_output, write_whole
from xlfuncs.workbook.book import Book
from xlfuncs.workbook.model import Problem
from xlfuncs.workbook.settings import apply_settings


class Calculated(NamedTuple):
    path: Path
    problems: list[Problem]
    kept_values: str | None
    """How many cells kept the value that Excel stored, and why, if any did."""


@ONE_BLAS_THREAD
def calc(
    book: str | Path,
    output: str | Path | None = None,
    *,
    set: Mapping[str, Value | date] | None = None,
    freeze: bool = False,
    freeze_all: bool = False,
) -> Calculated:
    """Calculate a workbook and write it with its results, by default as NAME-calculated beside it.

    `set` gives values for defined names or addresses. `freeze` stores values in place of the formulas that call
    ours, and `freeze_all` in place of every formula. A file that cannot be read or written raises InputError.
    The copy never replaces the workbook, and under its default name replaces only an unedited file of ours.
    """
    source = Path(book)
    opened = Book.open(source)
    path = copy_path(source, output or source.with_stem(f"{source.stem}-calculated"))
    apply_settings(opened, set or {})
    problems = opened.calculate()
    content = opened.to_bytes("all" if freeze_all else "ours" if freeze else "none")
    refuse_output(path, [source], named=bool(output))
    write_whole(path, sealed(content))
    return Calculated(path, problems, opened.results().kept_values)
