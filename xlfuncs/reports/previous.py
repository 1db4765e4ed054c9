"""`--previous`: what an earlier report carries forward, as rows for this report's table of earlier forecasts."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path

from xlfuncs.cells.dates import day_zero
from xlfuncs.cells.values import Rows, Value
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.ingest import Dataset, shape_of
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.table_set.reading import Datasets
from xlfuncs.reports.file_names import file_stems
from xlfuncs.reports.reporting import Job
from xlfuncs.runtime.files import read_whole
from xlfuncs.workbook import Book
from xlfuncs.workbook import report_names as names
from xlfuncs.workbook.settings import by_cell


def refuse_unusable(previous: Path, source: Book, by: str | None, tables: Iterable[str]) -> None:
    """Refuse a --previous that this workbook or this kind of run has no use for, before any data is read."""
    if not names.has(source, names.CARRIED) or names.FORECASTS.upper() not in source.model.tables:
        raise InputError(
            f"--previous needs a table named {names.FORECASTS} and a range named {names.CARRIED}, "
            f"and {source.name} does not have both. Leave it out."
        )
    if names.FORECASTS.casefold() in map(str.casefold, tables):
        raise InputError(f"--previous and --table both fill the table {names.FORECASTS}. Leave one out.")
    if by is not None and not previous.is_dir():
        raise InputError(f"--previous is {previous}, but with --by it must be the folder of the earlier reports.")
    if by is None and previous.is_dir():
        raise InputError(f"--previous is the folder {previous}. Name one report in it, or add --by.")


def carried_from_folder(folder: Path, source: Book, work: Mapping[str, tuple[Job, Datasets]]) -> dict[str, Dataset]:
    """Return what each unit's earlier report carries. All are read at once, since the batch may replace them."""
    files = {path.name.casefold(): path for path in folder.iterdir()}
    suffix = Path(source.name).suffix
    paths = {unit: files.get(f"{stem}{suffix}".casefold()) for unit, stem in file_stems(work).items()}
    if not any(paths.values()):
        raise InputError(f"--previous {folder} holds no report of any of these units. Name the earlier batch's folder.")
    headings = [column.heading for column in shape_of(source, names.FORECASTS).columns]
    said = ["The earlier folder has no report of this unit that passed its check, so nothing is carried forward."]
    nothing = Dataset("", "", "", headings, [], said, stamped_notes=said)
    return {unit: carried(path, source, *work[unit]) if path else nothing for unit, path in paths.items()}


def carried(path: Path, source: Book, job: Job, datasets: Datasets) -> Dataset:
    """Return the rows that an earlier report carries forward, or refuse one that is not this report's predecessor."""
    content = read_whole(path)
    earlier, label = Book(content, path.name), f"--previous {path}"
    _refuse_other_kind(label, earlier, source)
    _refuse_other_business(label, earlier, source, job)

    columns = shape_of(source, names.FORECASTS).columns
    rows: list[list[Value | date]] = []
    for row in _stored(earlier, names.CARRIED):
        if len(row) != len(columns) or any(isinstance(cell, FormulaError) for cell in row):
            raise InputError(
                f"{label} has an error in {names.CARRIED}, or other columns than {names.FORECASTS}. Make it again."
            )
        if any(cell not in (None, "") for cell in row):
            rows.append([_typed(cell, column.kind, earlier) for cell, column in zip(row, columns, strict=True)])
    if not rows:
        raise InputError(f"{label} carries nothing forward. Give a report that was made by xlfuncs report.")

    notes = [f"Carried forward {len(rows):,} rows from {path.name}."]
    dated = next((at for at, column in enumerate(columns) if column.kind == "date"), None)
    made = None if dated is None else last_month([[row[dated]] for row in rows])
    now = last_month(datasets[names.TABLE].rows) if names.TABLE in datasets else None
    if made and now and made > now:
        raise InputError(
            f"{label} runs to {made:%B %Y}, which is later than this data's {now:%B %Y}. Give an earlier report."
        )
    if made and made == now:
        notes.append(f"The earlier report also runs to {made:%B %Y}, so it is not last month's.")
    headings = [column.heading for column in columns]
    return Dataset(path.name, hashlib.sha256(content).hexdigest(), "", headings, rows, notes, stamped_notes=notes)


def last_month(rows: list[list[Value | date]]) -> date | None:
    """Return the first day of the latest month in some rows."""
    month = max(((cell.year, cell.month) for row in rows for cell in row if isinstance(cell, date)), default=None)
    return date(*month, 1) if month else None


def _refuse_other_kind(label: str, earlier: Book, source: Book) -> None:
    theirs, ours = (book.model.tables.get(names.FORECASTS.upper()) for book in (earlier, source))
    if not (theirs and ours and theirs.columns == ours.columns and names.has(earlier, names.CARRIED)):
        origin = stored_text(earlier, names.SOURCE)
        what = f"was made from {origin}, and" if origin else "is not a report of this kind, and"
        raise InputError(f"{label} {what} carries nothing that {source.name} can use. Give an earlier report of it.")
    check = _stored(earlier, names.CHECK)[0][0] if names.has(earlier, names.CHECK) else True
    if check is not True and str(check).strip().upper() != names.PASSED:
        raise InputError(f"{label} did not pass its check. Give the last report that did.")


def _refuse_other_business(label: str, earlier: Book, source: Book, job: Job) -> None:
    theirs, ours = stored_text(earlier, names.COMPANY), _company(source, job)
    if theirs and ours and folded(theirs) != folded(ours):
        raise InputError(f'{label} is a report of "{theirs}", but this one is of "{ours}". Give one of that company.')
    if names.has(earlier, names.UNIT):
        group = folded(stored_text(source, names.GROUP))
        theirs, ours = ("" if folded(unit) == group else unit for unit in (stored_text(earlier, names.UNIT), job.unit))
        if folded(theirs) != folded(ours):
            theirs, ours = (f'the unit "{unit}"' if unit else "all units together" for unit in (theirs, ours))
            raise InputError(f"{label} is a report of {theirs}, but this one is of {ours}. Give the matching report.")


def _company(source: Book, job: Job) -> str:
    if not names.has(source, names.COMPANY):
        return ""
    sheet, area = source.locate(names.COMPANY)
    setting = by_cell(source, job.settings.items()).get((sheet, area.top, area.left))
    return stored_text(source, names.COMPANY) if setting is None else _as_text(setting[1])


def stored_text(book: Book, name: str) -> str:
    """Return what the file holds in a named cell, or "" if it has no such name. Nothing is calculated."""
    return _as_text(_stored(book, name)[0][0]) if names.has(book, name) else ""


def _as_text(value: Value | date) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _stored(book: Book, name: str) -> Rows:
    """Return a range as the file holds it. A live report is not calculated again, since it is what was said then."""
    number, area = book.locate(name)
    sheet = book.model.sheets[number]
    last = max((row for row, _ in (*sheet.values, *sheet.stored)), default=0) if area.size > 1 else area.top
    return [
        [sheet.values.get((row, column), sheet.stored.get((row, column))) for column in area.columns]
        for row in range(area.top, max(min(area.bottom, last), area.top) + 1)
    ]


def _typed(cell: Value, kind: str, book: Book) -> Value | date:
    if kind == "date" and isinstance(cell, float):
        return day_zero(book.model.date1904) + timedelta(days=cell)
    return None if cell == "" else cell
