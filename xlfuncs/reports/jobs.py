"""`report`: from its arguments to one report, or to a batch of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.reports.library import FOLDER, find_source
from xlfuncs.reports.pdf import find_libreoffice
from xlfuncs.reports.reporting import Job, Report, notes_of, open_source, render
from xlfuncs.reports.saving import save
from xlfuncs.reports.year_end import with_year_end
from xlfuncs.runtime.blas import ONE_BLAS_THREAD
from xlfuncs.runtime.files import copy_path, read_whole
from xlfuncs.workbook.report_names import DATA_OPTIONAL, FORECASTS, TABLE, has

if TYPE_CHECKING:
    from xlfuncs.ingest import Origin


@ONE_BLAS_THREAD
def report(
    source: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    data: "Origin | None" = None,
    table: "Mapping[str, Origin] | None" = None,
    set: Mapping[str, Value | date] | None = None,
    live: bool = False,
    pdf: bool = False,
    pdf_workings: bool = False,
    column: Mapping[str, str] | None = None,
    dates: str | Sequence[str] | None = None,
    dash: str | Sequence[str] | None = None,
    decimal: str | Sequence[str] | None = None,
    through: str | date | None = None,
    sheet: str | Sequence[str] | None = None,
    where: str | Sequence[str] | None = None,
    subtract: str | Sequence[str] | None = None,
    sign: str | Sequence[str] | None = None,
    keep_repeats: bool = False,
    amounts: str | Sequence[str] | None = None,
    closing_entries: str | Sequence[str] | None = None,
    percents: str | Sequence[str] | None = None,
    once_per: str | Sequence[str] | None = None,
    complete: str | None = None,
    accounts: str | PathLike[str] | None = None,
    fiscal_year: str | Sequence[str] | None = None,
    previous: str | PathLike[str] | None = None,
    by: str | None = None,
    cluster: str | None = None,
) -> Report:
    """Make a report from a template's name or the path of a workbook.

    `data`, a file or a DataFrame, fills the table named Data, and `table` maps the names of other tables to theirs.
    `set` fills defined names or cells. The report holds values only, unless it is `live`. The other arguments are the
    command's options of the same names. A repeatable one, such as `where`, takes a text or a list of them.
    With `by`, the output is a folder, with a report for each unit and an index, and `set` takes
    "Threshold@North" for one unit alone. `previous` is the earlier report or, with `by`, the earlier folder.
    """
    typed = {"dates": dates, "dash": dash, "decimal": decimal, "sheet": sheet, "where": where, "subtract": subtract}
    typed |= {"amounts": amounts, "closing_entries": closing_entries, "once_per": once_per, "percents": percents}
    texts = {name: _texts(name, value) for name, value in (typed | {"sign": sign, "fiscal_year": fiscal_year}).items()}
    origins = _origins(data, table or {})
    others = {"column": column, "through": through, "keep_repeats": keep_repeats, "accounts": accounts}
    others |= {"complete": complete}
    if not origins and (given := [name for name, value in {**others, **texts}.items() if value]):
        raise InputError(f"--{given[0].replace('_', '-')} needs a file to read. Give one with --data.")
    if through and TABLE not in origins:
        raise InputError("--through applies only to the table Data. Give its file with --data.")
    if by is None and cluster is not None:
        raise InputError("--cluster shares out the units of a batch. Name their column with --by.")
    if by is not None and TABLE not in origins:
        raise InputError(f"--by {by} needs a file to split. Give one with --data.")
    if previous is not None and TABLE not in origins:
        raise InputError("--previous is compared with newer data. Give that with --data.")
    pdf = pdf or pdf_workings
    if pdf and cluster is None:
        find_libreoffice()
    data_files = [Path(file) for file in (*origins.values(), accounts) if isinstance(file, str | PathLike)]
    source_path = find_source(source, data_files)
    default = Path(source).with_name(f"{source_path.stem}-report{source_path.suffix}")
    path = copy_path(source_path, output or default) if by is None else Path(output or f"{default.with_suffix('')}s")
    job = Job(read_whole(source_path), source_path.name, set or {}, live, pdf, pdf_workings=pdf_workings)
    book = open_source(job.content, job.name)
    inputs = [source_path, *data_files]
    if not origins:
        return save(render(book, job), path, inputs, named=bool(output))

    from xlfuncs.ingest import OpenQuestions, Options
    from xlfuncs.ingest.table_set.scopes import Given
    from xlfuncs.reports.drafts import with_draft_written
    from xlfuncs.reports.previous import carried, refuse_unusable
    from xlfuncs.reports.report_tables import emptied_samples, read_reports

    earlier = None if previous is None else Path(previous)
    if earlier:
        refuse_unusable(earlier, book, by, origins)
    job, year_end = with_year_end(job, book)
    common = Options(column or {}, through=through, keep_repeats=keep_repeats, accounts=accounts, year_end=year_end)
    try:
        job, units, notes = read_reports(book, job, origins, Given(replace(common, complete=complete), texts), by)
    except OpenQuestions as asked:
        raise with_draft_written(asked, path.parent) from None
    if source_path.parent == FOLDER and (TABLE in origins or has(book, DATA_OPTIONAL)):
        emptied = emptied_samples(book, origins)
        units = {unit: datasets | emptied for unit, datasets in units.items()}
    if by is None:
        datasets = units[""]
        if earlier:
            datasets[FORECASTS] = carried(earlier, book, job, datasets)
            inputs.append(earlier)
        return save(render(book, job, datasets), path, inputs, notes_of(datasets), named=bool(output))

    from xlfuncs.reports.batch import report_each

    return report_each(
        job, units, notes=notes, by=by, source=book, folder=path, inputs=inputs, cluster=cluster, previous=earlier
    )


def _origins(data: "Origin | None", tables: "Mapping[str, Origin]") -> "dict[str, Origin]":
    """Return what fills each table, Data first. As in Excel, the letter case of a table's name does not matter."""
    if not isinstance(tables, Mapping):
        raise InputError(f'table is a {type(tables).__name__} but must be a mapping, such as {{"Budget": "plan.csv"}}.')
    origins: dict[str, Origin] = {} if data is None else {TABLE: data}
    for name, origin in tables.items():
        if name.casefold() in map(str.casefold, origins):
            raise InputError(f"The table {name} is given two files. Leave one out.")
        origins[TABLE if name.casefold() == TABLE.casefold() else name] = origin
    return dict(sorted(origins.items(), key=lambda pair: pair[0] != TABLE))


def _texts(name: str, given: str | Sequence[str] | None) -> list[str]:
    if isinstance(given, Mapping):
        raise InputError(f'{name} is a mapping but must be a text such as "Account=4000", or a list of them.')
    return (
        [] if not given else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]
    )
