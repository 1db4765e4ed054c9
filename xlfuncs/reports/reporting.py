"""Fill a workbook, calculate it, and write it as a report. Templates and users' own workbooks go the same way."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlfuncs.cells.values import Rows, Value
from xlfuncs.engine.checks import shown
from xlfuncs.errors import InputError
from xlfuncs.reports.pdf import to_pdf, with_hidden
from xlfuncs.reports.results import errors_in_results, results_of
from xlfuncs.version import __version__
from xlfuncs.workbook import Book
from xlfuncs.workbook import report_names as names
from xlfuncs.workbook.settings import apply_settings

if TYPE_CHECKING:
    from xlfuncs.ingest import Dataset

_LONGEST_NOTES = 8000
_FROZEN = "This report holds values only, so typing here changes nothing. To try other figures, make it again."


@dataclass(frozen=True)
class Job:
    """A workbook's bytes and name, and what is asked of it. It is plain, so that it can be sent to a worker."""

    content: bytes
    name: str
    settings: Mapping[str, Value | date]
    live: bool
    pdf: bool
    unit: str = ""
    """In a batch, whose report this is."""
    pdf_workings: bool = False


@dataclass(frozen=True)
class Report:
    """What `report` wrote. If there are `problems`, the name of each file ends in -FAILED."""

    path: Path
    pdf: Path | None
    headline: str
    results: dict[str, Any]
    problems: list[str]
    notes: list[str]
    """How the data was read, and which rows were left out."""
    units: dict[str, "Report"] = field(default_factory=dict)
    """With `by`, the reports that were written. This one is then their index, and has the results of each unit."""
    file_notes: list[str] = field(default_factory=list)
    """Which earlier reports were moved, and which of the user's files might be taken for this run's."""


@dataclass(frozen=True)
class Rendered:
    """A report that is not yet written. `printed` is its PDF, if one was asked for."""

    content: bytes
    printed: bytes | None
    headline: str
    results: dict[str, Value | Rows]
    problems: list[str]
    kept_values: str | None = None  # a line on the cells that kept Excel's stored values


def open_source(content: bytes, name: str) -> Book:
    """Return the workbook that a report is made from."""
    book = Book(content, name)
    if names.has(book, names.FINGERPRINT) and not any(sheet.formulas for sheet in book.model.sheets):
        raise InputError(f"{name} is a finished report, with no formulas left to calculate. Use its source.")
    return book


def render(book: Book, job: Job, datasets: "Mapping[str, Dataset] | None" = None) -> Rendered:
    """Make a report from the job's workbook, once opened. It reads and writes none of the user's files."""
    for table, dataset in (datasets or {}).items():
        fill(book, table, dataset.rows, dataset.headings)
    apply_settings(book, job.settings)
    if names.has(book, names.NOTICE) and not job.live:
        book.set(names.NOTICE, _FROZEN)
    _stamp(book, job, datasets or {})
    problems = problems_in(book)
    if problems:
        _show_refusal(book, job.live)
    # In a live report the findings would go stale as soon as an input was changed.
    if not (problems or job.live) and (names.has(book, names.SIMULATION) or names.has(book, names.FINDINGS)):
        from xlfuncs.reports.report_simulation import add_simulation

        problems = add_simulation(book) + problems_in(book)
    headline = book.get(names.HEADLINE) if names.has(book, names.HEADLINE) else None
    return Rendered(
        content=book.to_bytes(freeze="none" if job.live else "all"),
        printed=_printed(book, job) if job.pdf else None,
        headline=headline if isinstance(headline, str) else "",
        results=results_of(book),
        problems=problems,
        kept_values=book.results().kept_values,
    )


def fill(book: Book, table: str, rows: Sequence[Sequence[Value | date]], headings: Sequence[str]) -> None:
    """Fill a table. It keeps its own headings, unless the workbook says that it takes a file's other columns."""
    book.fill(table, rows, headings if names.has(book, names.of_table(names.OTHER_COLUMNS, table)) else None)


def _printed(book: Book, job: Job) -> bytes:
    """Return the PDF: the pages for readers, and the workings if they were asked for."""
    content = book.to_bytes(freeze="all")
    if names.has(book, names.WORKINGS) and not job.pdf_workings:
        content = with_hidden(content, str(book.get(names.WORKINGS) or "").split(","))
    return to_pdf(content)


def problems_in(book: Book) -> list[str]:
    """Calculate the workbook, and return a line for each reason not to forward it."""
    check = [] if _refusal(book) else failed_check(book)
    return [*check, *map(str, book.calculate())] or errors_in_results(book)


def _refusal(book: Book) -> str:
    """Return why a formula failed, where the check says only that one did."""
    if not names.has(book, names.CHECK) or book.get(names.CHECK) != names.BROKEN:
        return ""
    return next((problem.message for problem in book.calculate() if problem.message), "")


def _show_refusal(book: Book, live: bool) -> None:
    """Put a failed formula's reason in the check cell. A live check keeps its formula, which quotes the reason."""
    name = names.REFUSAL if live else names.CHECK
    if names.has(book, name) and (reason := _refusal(book)):
        book.set(name, reason)


def failed_check(book: Book) -> list[str]:
    """Return a line if the workbook has a check and it fails."""
    check = book.get(names.CHECK) if names.has(book, names.CHECK) else True
    if check is True or str(check).strip().upper() == names.PASSED:
        return []
    return [f"The check failed: {check if isinstance(check, str) else f'it is {_text(check)}.'}"]


def settings_text(settings: Mapping[str, Value | date]) -> str:
    return "; ".join(f"{target} = {_text(value)}" for target, value in settings.items()) or "nothing"


def lines_of(datasets: "Mapping[str, Dataset]", lines: "Callable[[Dataset], list[str]]") -> list[str]:
    """Return some lines about each table's file. Those of any table but Data start with its name."""
    return [
        line if table == names.TABLE else f"{table}: {line}" for table, each in datasets.items() for line in lines(each)
    ]


def notes_of(datasets: "Mapping[str, Dataset]") -> list[str]:
    return lines_of(datasets, lambda dataset: dataset.notes)


def _text(value: object) -> str:
    return "blank" if value is None else shown(value)


def _stamp(book: Book, job: Job, datasets: "Mapping[str, Dataset]") -> None:
    texts = {
        names.VERSION: __version__,
        names.SOURCE: book.name,
        names.FINGERPRINT: hashlib.sha256(job.content).hexdigest(),
        names.SETTINGS: settings_text(job.settings),
        names.REFUSAL: "",
    }
    if job.unit:
        texts[names.UNIT] = job.unit
    if datasets:
        # Each page counts the files by these lines, so a table that no file filled has a line only among the notes.
        stamps: dict[str, Callable[[Dataset], list[str]]] = {
            names.DATA_SOURCE: lambda dataset: [dataset.name] if dataset.name else [],
            names.DATA_FINGERPRINT: lambda dataset: [dataset.fingerprint] if dataset.name else [],
            names.DATA_OPTIONS: lambda dataset: [dataset.stamped_options or "none"] if dataset.name else [],
            names.DATA_NOTES: lambda dataset: dataset.stamped_notes,
        }
        texts |= {name: "\n".join(lines_of(datasets, stamp))[:_LONGEST_NOTES] for name, stamp in stamps.items()}
    for name, text in texts.items():
        if names.has(book, name):
            book.set(name, text)
