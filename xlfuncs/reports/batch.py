"""One report for each unit of a data file, and an index. Workers calculate, and only this process touches files."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from xlfuncs.errors import NO_MEMORY, FormulaError, InputError
from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.table_set.reading import Datasets
from xlfuncs.reports.batch_folder import BatchFolder
from xlfuncs.reports.file_names import INDEX, file_stems
from xlfuncs.reports.parts.index import Line, index, invented_results
from xlfuncs.reports.previous import carried_from_folder
from xlfuncs.reports.progress import progress_bar
from xlfuncs.reports.reporting import Job, Rendered, Report, fill, lines_of, notes_of, render
from xlfuncs.runtime.executors import run_each
from xlfuncs.runtime.files import refuse_locked, refuse_output
from xlfuncs.runtime.tuning import deep_and_quick
from xlfuncs.version import __version__
from xlfuncs.workbook import Book
from xlfuncs.workbook.report_names import FORECASTS
from xlfuncs.workbook.settings import Setting, by_cell

_opened = lru_cache(1)(Book)


def report_each(
    job: Job,
    datasets: Mapping[str, Datasets],
    *,
    notes: Sequence[str],
    by: str,
    source: Book,
    folder: Path,
    inputs: Sequence[Path],
    cluster: str | None,
    previous: Path | None = None,
) -> Report:
    """Write the reports into a folder, and return the index."""
    output, index_path = BatchFolder(folder, inputs), folder / f"{INDEX}.xlsx"
    paths = {unit: folder / f"{stem}{Path(job.name).suffix}" for unit, stem in file_stems(datasets).items()}
    pdfs = [path.with_suffix(".pdf") for path in paths.values() if job.pdf]
    for path in (index_path, *paths.values(), *pdfs):
        refuse_output(path, inputs, named=False)
    refuse_locked(index_path)
    jobs = _jobs_by_unit(job, datasets, source)
    if previous:
        earlier = carried_from_folder(previous, source, jobs)
        jobs = {unit: (each, data | {FORECASTS: earlier[unit]}) for unit, (each, data) in jobs.items()}
        if new := [unit for unit, dataset in earlier.items() if not dataset.rows]:
            notes = [*notes, f"{previous} has no good report of {listed(new)}, so nothing is carried forward there."]

    lines: dict[str, Line] = {}
    units: dict[str, Report] = {}
    with output, progress_bar("Reports") as show:
        for unit, outcome in run_each(_render_unit, jobs, cluster):
            output.reserve()
            made, invented = (outcome, []) if isinstance(outcome, BaseException) else outcome
            if isinstance(made, Rendered):
                try:
                    units[unit] = output.save(made, paths[unit], notes_of(jobs[unit][1]))
                except InputError as error:
                    made = error
            lines[unit] = _line(unit, made, units.get(unit), invented)
            show(len(lines), len(jobs))

        ordered, notes = [lines[unit] for unit in datasets], [*_common_notes(datasets), *notes]
        summary, footnotes = _summary(ordered), [_stamp(source, datasets), " ".join(notes)]
        listing = Rendered(index(ordered, by, summary, footnotes, source), None, summary, {}, [])
        written, file_notes = output.save(listing, index_path, notes), output.notes()

    results = {
        line.unit: FormulaError(line.problems[0]) if line.problems else units[line.unit].results for line in ordered
    }
    return replace(
        written,
        results=results,
        problems=[f"{line.unit}: {problem}" for line in ordered for problem in line.problems] + output.problems(),
        units={unit: units[unit] for unit in datasets if unit in units},
        file_notes=file_notes,
    )


def _stamp(source: Book, datasets: Mapping[str, Datasets]) -> str:
    files = next(iter(datasets.values()))
    read = "; ".join(lines_of(files, lambda data: [f"{data.name} ({data.options})" if data.options else data.name]))
    fingerprints = "; ".join(lines_of(files, lambda data: [data.fingerprint]))
    return f"Made from {source.name} and {read} by xlfuncs {__version__}. SHA-256 of the data: {fingerprints}"


def _jobs_by_unit(job: Job, datasets: Mapping[str, Datasets], source: Book) -> dict[str, tuple[Job, Datasets]]:
    """Give each unit the settings for all, and then its own, which read NAME@UNIT."""
    common: list[Setting] = []
    own: dict[str, list[Setting]] = {folded(unit): [] for unit in datasets}
    for setting, value in job.settings.items():
        target, at, unit = map(str.strip, setting.partition("@"))
        source.set(target, value)  # a wrong name is refused once, and not for each unit
        if at and folded(unit) not in own:
            raise InputError(f"--set {setting} names no unit of the data. Choose from: {listed(list(datasets))}.")
        (own[folded(unit)] if at else common).append((target, value))
    for_all = by_cell(source, common)
    settings = {unit: dict((for_all | by_cell(source, each)).values()) for unit, each in own.items()}
    return {unit: (replace(job, settings=settings[folded(unit)], unit=unit), data) for unit, data in datasets.items()}


@lru_cache(4)  # most units have one of a few sizes
def _sized(content: bytes, name: str, sizes: tuple[tuple[str, int, tuple[str, ...]], ...]) -> Book:
    """Return the workbook with so many blank rows in each table, under these headings."""
    book = copy(_opened(content, name))
    for table, count, headings in sizes:
        fill(book, table, [[None] * len(headings)] * count, headings)
    return book


@deep_and_quick()
def _render_unit(work: tuple[Job, Datasets]) -> tuple[Rendered, list[str]]:
    """Return a report, and its results that rest on invented inputs.

    A worker reads the workbook once, and sizes its tables and compiles its formulas once for all units of one size.
    """
    job, datasets = work
    if problems := _problems(datasets):
        raise InputError(" ".join(problems))
    sizes = tuple((table, len(each.rows), tuple(each.headings)) for table, each in datasets.items())
    book = copy(_sized(job.content, job.name, sizes))
    made = render(book, job, datasets), invented_results(book)
    book.release()
    return made


def _problems(datasets: Datasets) -> list[str]:
    return lines_of(datasets, lambda dataset: [dataset.problem] if dataset.problem else [])


def _line(unit: str, made: Rendered | BaseException, written: Report | None, invented: Sequence[str]) -> Line:
    if written:
        shown = {name: None if name in invented else value for name, value in written.results.items()}
        return Line(unit, written.path.name, written.headline, shown, written.problems)
    if isinstance(made, MemoryError):
        made = InputError(NO_MEMORY)
    reason = str(made) if isinstance(made, InputError) else f"It stopped with {type(made).__name__}: {made}"
    return Line(unit, None, "", {}, [reason])


def _common_notes(datasets: Mapping[str, Datasets]) -> list[str]:
    """Return the notes that hold for the whole file. Each report has its own in full."""
    notes = [notes_of(each) for each in datasets.values() if not _problems(each)]
    return [note for note in (notes[0] if notes else ()) if all(note in others for others in notes)]


def _summary(lines: Sequence[Line]) -> str:
    failed = sum(bool(line.problems) for line in lines)
    if len(lines) == 1:
        return f"The one report {'failed' if failed else 'passed its check'}."
    return (
        f"{failed:,} of {len(lines):,} reports failed."
        if failed
        else f"All {len(lines):,} reports passed their checks."
    )
