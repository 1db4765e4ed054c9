"""A text file, a workbook or a DataFrame, as rows of cells that can be read more than once."""

import csv
import hashlib
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from xlfuncs.errors import InputError
from xlfuncs.ingest.files.hidden_rows import hidden_rows

if TYPE_CHECKING:
    from pandas import DataFrame

Origin: TypeAlias = "str | PathLike[str] | DataFrame"
Row: TypeAlias = Sequence[Any]
"""Text, numbers and dates. An empty cell is empty text."""

_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp932", "gb18030", *(f"cp{n}" for n in range(1250, 1258))]
_SAVE_AS = "Save it as .xlsx, or as CSV UTF-8."


@dataclass(frozen=True)
class Sheet:
    """A place where the table may be: a sheet of a workbook, or a text file as one separator splits it."""

    rows: Callable[[], Iterator[Row]]
    name: str = ""
    separator: str = ""
    first_row: int = 1
    hidden: Callable[[], list[int]] = list
    """Returns the numbers of the rows that are hidden."""


@dataclass(frozen=True)
class Source:
    name: str
    fingerprint: str
    sheets: list[Sheet]


@contextmanager
def opened(origin: Origin) -> Iterator[Source]:
    """Open some data for as long as it is being read."""
    if not isinstance(origin, str | PathLike):
        yield _frame(origin)
        return
    path = Path(origin)
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers", ".pdf"):
        raise InputError(f"{path} is a kind of file that cannot be read. {_SAVE_AS}")
    try:
        with path.open("rb") as file:
            fingerprint = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        raise InputError(f"The data file {path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"The data file {path} cannot be read: {error.strerror}. If it is open, close it.") from None
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        with _workbook(path) as sheets:
            yield Source(path.name, fingerprint, sheets)
    else:
        yield Source(path.name, fingerprint, _splits(path))


def _splits(path: Path) -> list[Sheet]:
    import chardet

    with path.open("rb") as file:
        blocks = iter(lambda: file.read(65_536), b"")
        # Plain ASCII says nothing of the encoding, and the first accent may come late in a long ledger.
        telling = b"".join(islice((block for block in blocks if not block.isascii()), 3))
    encoding = chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"]

    def rows(separator: str) -> Iterator[Row]:
        with path.open(encoding=encoding, newline="") as text:
            reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                yield from reader
            except UnicodeError:
                raise InputError(f"{path.name} is not text in any one encoding. {_SAVE_AS}") from None
            except csv.Error as error:
                raise InputError(
                    f"{path.name} cannot be split into cells at line {reader.line_num}: {error}. "
                    "Look there, or above it, for a quotation mark with no partner."
                ) from None

    with path.open(encoding=encoding, errors="replace") as text:
        first = text.readline(1000).rstrip("\n")
    if "\0" in first:
        raise InputError(f"{path.name} is not a text file. {_SAVE_AS}")
    declared = _DECLARED.fullmatch(first)
    return [Sheet(partial(rows, mark), separator=mark) for mark in (declared[1] if declared else _SEPARATORS)]


@contextmanager
def _workbook(path: Path) -> Iterator[list[Sheet]]:
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.workbook.defined_name import DefinedNameList

    class CellReader(ExcelReader):
        """Skips the defined names. They are not needed, and openpyxl fails on some, such as print titles of #N/A."""

        def read_workbook(self) -> None:
            super().read_workbook()
            self.parser.defined_names = DefinedNameList()  # type: ignore[attr-defined]

    damaged = InputError(f"{path.name} is damaged, has a password or is no workbook. {_SAVE_AS}")

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # Some exporters state too small a size, which would cut the rows short.
        try:
            for row in sheet.values:
                yield ["" if cell is None else _truth_as_text(cell) for cell in row]
        except Exception as error:
            raise damaged from error

    def hidden(sheet: Any) -> list[int]:
        try:
            with sheet._get_source() as xml:
                return hidden_rows(xml)
        except Exception as error:
            raise damaged from error

    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions, which are not read.
        try:
            reader = CellReader(path, read_only=True, data_only=True)
            reader.read()
            book = reader.wb
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise damaged from error
        with closing(book):
            yield [
                Sheet(partial(rows, each), each.title, hidden=partial(hidden, each))
                for each in book.worksheets
                if each.sheet_state == "visible"
            ]


def _frame(frame: "DataFrame") -> Source:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"data is a {type(frame).__name__} but must be the path of a file, or a DataFrame.")
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        frame = frame.reset_index(names=frame.index.name or "Date", allow_duplicates=True)
    elif any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    mixed = [at for at, (_, cells) in enumerate(frame.items()) if pd.api.types.infer_dtype(cells).startswith("mixed")]

    def rows() -> Iterator[Row]:
        yield list(frame.columns)
        for start in range(0, len(frame), 10_000):
            part = frame.iloc[start : start + 10_000].astype(object)
            for row in part.where(part.notna(), "").to_numpy().tolist():
                for at in mixed:
                    row[at] = _truth_as_text(row[at])
                yield row

    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
    return Source("the DataFrame", digest.hexdigest(), [Sheet(rows, first_row=0)])


def _truth_as_text(cell: object) -> object:
    """Return TRUE or FALSE as text. Cells are cached by value, and in Python True equals 1 and False equals 0."""
    return "TRUE" if cell is True else "FALSE" if cell is False else cell
