"""Which column of a file fills which column of the table."""

from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import heading_given, matches
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded, in_words, text_of
from xlfuncs.ingest.parsing.values import is_gap, is_number, rough_value
from xlfuncs.ingest.periods.days import is_day
from xlfuncs.ingest.questions import OpenQuestions, Question
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.shape import NUMERIC, Shape, TargetColumn
from xlfuncs.ingest.source_table import ROWS_SEARCHED, SourceTable

_MOST_CANDIDATES = 6
_SAMPLED = 2000
_FEWEST_ROWS_OF_A_UNIT = 3
_FEWEST_IN_A_SERIES = 6
"""Fewer amounts than this are too often in order by chance."""
_LEAST_SPREAD = 1.1
"""Amounts differ by more than a tenth from the first decile to the last. Years and serial numbers seldom do."""


@dataclass(frozen=True)
class ColumnMap:
    """Which column of the file fills each of the workbook's table. Columns are given by their places in a row."""

    columns: list[tuple[TargetColumn, int | None]]
    date: int | None
    figures: list[int]
    by: int | None
    units: list[int]
    """The columns that tell one unit from another, whether or not the table takes them."""
    adds_up: bool
    joins_units: bool = False
    """Whether the table's one text column takes the names in all of `units`."""
    compares: bool = False

    @property
    def amounts(self) -> list[int]:
        return [at for column, at in self.columns if column.kind == "amount" and at is not None]


def map_columns(
    table: SourceTable, shape: Shape, options: Options, row_filter: RowFilter, by: str | None, notes: Notes
) -> ColumnMap:
    """Map the file's columns to the table's, by their headings and then by what the first rows hold."""
    _refuse_two_headings(options)
    sample = list(islice((row for chunk in table.chunks() for row in row_filter.named(chunk)[0][1]), _SAMPLED))
    columns = _matched(_wanted(shape, options), table, options, sample, notes)
    split = _find(TargetColumn(by, "text"), table, options, notes, "--by HEADING") if by else None
    taken = {at for _, at in columns} | {split}
    rest = [at for at in range(len(table.headings)) if at not in taken and any(text_of(row[at]) for row in sample)]
    date = next((at for column, at in columns if column.kind == "date"), None)
    if date is None and (options.through or shape.others == "number"):
        date = next((at for at in rest if _holds_dates(table.headings[at], _cells(sample, at))), None)
    if date is None and options.through:
        raise InputError(f"--through needs a column of dates, and {table.name} has none. Leave the option out.")
    if shape.others:
        columns = [(column, at) for column, at in columns if at is not None]
        if shape.others == "any":  # The table is the file's own, so its columns keep their order.
            others = _others(table, [at for at in range(len(table.headings)) if at not in taken], sample, "any")
            columns = sorted(columns + others, key=lambda pair: pair[1] or 0)
        else:
            columns += _others(table, [at for at in rest if at != date], sample, shape.others)
    idle = [at for at in rest if at not in row_filter.charted]
    joined = [table.headings.index(heading) for heading in shape.unit_headings]
    if joined:
        notes.add(f"Rows are kept apart by {listed(shape.unit_headings)}.")
    if unused := [table.headings[at] for at in idle if at not in {date, *joined, *(place for _, place in columns)}]:
        headings = listed([heading or "(no heading)" for heading in unused])
        notes.add(f"Columns not used: {headings}.", redacted="Some columns were not used.")

    present = [(column.kind, at) for column, at in columns if at is not None]
    kinds = [kind for kind, _ in present if kind != "text"]
    adds_up = kinds.count("date") == 1 and set(kinds) == {"date", "amount"}
    units = [at for kind, at in present if kind == "text"] + joined if adds_up else []
    if date is not None and adds_up and not units:
        samples = [sample, list(compress(sample, ~row_filter.excluded(sample)))]
        units = [at for at in rest if any(_names_units(rows, date, split, at) for rows in samples)][:1]
    figures = [at for kind, at in present if kind in NUMERIC]
    return ColumnMap(columns, date, figures, split, units, adds_up, bool(joined), shape.compares)


def _wanted(shape: Shape, options: Options) -> list[TargetColumn]:
    known = {folded(column.heading) for column in shape.columns}
    renamed = [name for name in options.column if folded(name) not in known]
    if renamed and not shape.others:
        headings = listed([column.heading for column in shape.columns])
        raise InputError(f'--column names "{renamed[0]}", but the columns to fill are {headings}. Put theirs first.')
    return [*shape.columns, *(TargetColumn(name, shape.others or "any") for name in renamed)]


def _refuse_two_headings(options: Options) -> None:
    """Refuse two --column options for one column, such as Sales and SALES, that name different headings."""
    headings: dict[str, str] = {}
    for name, heading in options.column.items():
        if folded(first := headings.setdefault(folded(name), heading)) != folded(heading):
            raise InputError(f'--column gives {name} both "{first}" and "{heading}". Leave one out.')


def _matched(
    wanted: list[TargetColumn], table: SourceTable, options: Options, sample: list[Row], notes: Notes
) -> list[tuple[TargetColumn, int | None]]:
    """Return each column's place. Ask about all that are missing, and go on only if each has a single candidate."""
    taken = {at for column in wanted for at in matches(column, table.headings, options)}
    named = set(map(folded, options.column))
    found: list[tuple[TargetColumn, int | None]] = []
    missing: list[Question] = []
    for column in wanted:
        try:
            found.append((column, _find(column, table, options, notes)))
        except InputError as error:
            if folded(column.heading) in named or matches(column, table.headings, options):
                raise
            places = [at for at in _candidates(column, table, sample) if at not in taken]
            answers = [["--column", f"{column.heading}={table.headings[at]}"] for at in places[:_MOST_CANDIDATES]]
            missing.append(Question(str(error), answers=answers))
            if len(places) == 1:
                found.append((column, places[0]))
                taken.add(places[0])
    if len(found) < len(wanted):
        raise OpenQuestions(missing)
    for question in missing:
        notes.questions.ask(question)
    return found


def _candidates(column: TargetColumn, table: SourceTable, sample: list[Row]) -> list[int]:
    """Return the columns whose cells are of the wanted kind. The likeliest come first.

    Any column could be text, so one is offered only if its heading has the wanted name, as customerID has Customer.
    """
    cells = {at: _cells(sample, at) for at, heading in enumerate(table.headings) if heading}
    if column.kind == "date":
        return [at for at in cells if _holds_dates(table.headings[at], cells[at])]
    if column.kind == "text":
        return [at for at in cells if folded(column.heading) in folded(table.headings[at])]
    numbers = {at: list(filter(is_number, cells[at])) for at in cells if column.kind in NUMERIC}
    places = [at for at in numbers if 2 * len(numbers[at]) > len(cells[at])]
    # Fees, rates and counts are short or often empty, beside the main amount. Of equals, the later is likelier.
    return sorted(places, key=lambda at: (not _ends_in_name(column, table.headings[at]), -_digits(numbers[at]), -at))


def _ends_in_name(column: TargetColumn, heading: str) -> bool:
    """Tell whether a heading ends in the wanted name, as NetSales does and SalesOrderID does not."""
    return folded(column.heading) in in_words(heading).replace("_", " ").split()[-1:]


def _digits(cells: list[object]) -> float:
    """Return how many digits a column's figures have in all, counting cents. Zeros and codes have none.

    Whole numbers are taken for codes, years or dates if they stay close together, or rise from row to row.
    """
    values = np.abs([rough_value(cell) for cell in cells])
    has_cents, (low, high) = values % 1 > 0, np.quantile(values, [0.1, 0.9])
    rises = len(values) >= _FEWEST_IN_A_SERIES and (np.diff(values) >= 0).all()
    is_code = not has_cents.any() and (rises or high < _LEAST_SPREAD * low)
    return 0.0 if is_code else float(np.log10(1 + np.where(has_cents, 100, 1) * values).sum())


def _find(column: TargetColumn, table: SourceTable, options: Options, notes: Notes, option: str = "") -> int | None:
    found = matches(column, table.headings, options)
    option = option or f"--column {column.heading}=HEADING"
    if len(found) > 1:
        rivals = listed([table.headings[at] for at in found])
        raise InputError(f"{table.name} has the columns {rivals}. Delete one, or name one alone with {option}.")
    mapped = heading_given(column.heading, options)
    if not found and (column.required or mapped):
        lone = len(filled(table.headings)) == 1
        raise InputError(
            f'{table.name} has no column "{mapped or column.heading}". The headings in row {table.header_row} are '
            f"{listed(list(filter(None, table.headings)))}. Name the right one with {option}."
            + f" Headings are looked for in the first {ROWS_SEARCHED} rows."
            * lone
        )
    if found and folded(table.headings[found[0]]) != folded(column.heading):
        notes.add(f'{column.heading} is the column "{table.headings[found[0]]}".')
    return found[0] if found else None


def _cells(sample: list[Row], at: int) -> list[object]:
    return [row[at] for row in sample if not is_gap(row[at])]


def _holds_dates(heading: str, cells: list[object]) -> bool:
    named = folded(heading) in ("date", "month", "period", "year")
    dates = [cell for cell in cells if (named or not is_number(cell)) and is_day(cell)]
    return 2 * len(dates) > len(cells)


def _others(table: SourceTable, rest: list[int], sample: list[Row], kind: str) -> list[tuple[TargetColumn, int | None]]:
    """Return the file's other columns of a kind.

    One with no heading is a row number from pandas or R, and is skipped.
    """
    others: list[tuple[TargetColumn, int | None]] = []
    for at in rest:
        heading, cells = table.headings[at], _cells(sample, at)
        if heading and (kind != "number" or 2 * sum(map(is_number, cells)) > len(cells)):
            if list(map(folded, table.headings)).count(folded(heading)) > 1:
                raise InputError(f'{table.name} has more than one column "{heading}". Give each its own heading.')
            others.append((TargetColumn(heading, kind), at))
    return others


def _names_units(sample: list[Row], date: int, split: int | None, at: int) -> bool:
    """Tell whether a column has one row for each date and name. One of its names may then be the others' total."""
    names = {folded(row[at]) for row in sample}
    pairs = {(row[date], split is not None and row[split], folded(row[at])) for row in sample}
    several = (
        2 < len(names) <= len(sample) / _FEWEST_ROWS_OF_A_UNIT and len({pair[:2] for pair in pairs}) < len(pairs) / 2
    )
    return several and len(pairs) > 0.9 * len(sample) and not all(map(is_number, names - {""}))
