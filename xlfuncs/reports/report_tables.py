"""The part of `report` that reads files: from them to the tables of one report, or of each report of a batch."""

from collections.abc import Mapping
from dataclasses import replace

from xlfuncs.errors import InputError
from xlfuncs.ingest import Dataset, Origin, shape_of
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.table_set.reading import Datasets, read_apart, read_tables
from xlfuncs.ingest.table_set.scopes import Given
from xlfuncs.reports.group import with_group
from xlfuncs.reports.previous import last_month, stored_text
from xlfuncs.reports.reporting import Job
from xlfuncs.workbook import Book
from xlfuncs.workbook import report_names as names
from xlfuncs.workbook.report_names import TABLE, UNIT_COLUMN


def read_reports(
    book: Book, job: Job, origins: Mapping[str, Origin], given: Given, by: str | None
) -> tuple[Job, dict[str, Datasets], list[str]]:
    """Return the job as the data completes it, each report's tables, and notes. Without `by`, the one report is ""."""
    shapes = {name: shape_of(book, name) for name in origins}
    if by is None or not names.has(book, names.GROUP):
        reports, notes = read_tables(origins, shapes, given, by)
        return job if by else replace(job, unit=_only_unit(reports[""])), reports, notes

    if UNIT_COLUMN not in [column.heading for column in shapes[TABLE].columns]:
        raise InputError(f"{book.name} has the name {names.GROUP}, so its table {TABLE} needs a column {UNIT_COLUMN}.")
    if folded(by) != folded(UNIT_COLUMN):  # The group's units are the batch's, or they would not add up to it.
        column = {name: to for name, to in given.common.column.items() if folded(name) != folded(UNIT_COLUMN)}
        given = replace(given, common=replace(given.common, column=column | {UNIT_COLUMN: by}))
    units, sides = read_apart(origins, shapes, given, UNIT_COLUMN)
    settings = {target.strip().casefold(): value for target, value in job.settings.items()}
    group = str(settings.get(names.GROUP.casefold()) or stored_text(book, names.GROUP) or "Group")

    def whole_ledger() -> Dataset:
        return read_apart(origins, shapes, given, None)[0][""]

    reports, notes = with_group(group, units, sides, whole_ledger, complete=bool(given.common.complete))
    last = last_month(reports[group][TABLE].rows)
    if (
        last
        and names.has(book, names.THROUGH)
        and not (names.THROUGH.casefold() in settings or stored_text(book, names.THROUGH))
    ):
        job = replace(job, settings={**job.settings, names.THROUGH: last})
    return job, reports, notes


def emptied_samples(book: Book, filled: Mapping[str, object]) -> Datasets:
    """Return no rows for each table of a template that no file fills, so that its invented rows do not remain."""
    said, taken = ["No file was given, so it is empty."], set(map(str.casefold, filled))
    return {
        name: Dataset("", "", "", [each.heading for each in shape_of(book, name).columns], [], [], "", "", said)
        for name in (table.name for table in book.model.tables.values())
        if name.casefold() not in taken
        and names.has(book, names.of_table(names.COLUMNS, name))
        and any(cell is not None for row in book.table(name).rows for cell in row)
    }


def _only_unit(datasets: Datasets) -> str:
    """Return the unit that all of Data's rows name, if there is one."""
    data = datasets.get(TABLE)
    if data is None or UNIT_COLUMN not in data.headings:
        return ""
    at = data.headings.index(UNIT_COLUMN)
    unit, *others = {row[at] for row in data.rows} or {None}
    return unit if isinstance(unit, str) and not others else ""
