"""Finding the table in a file: its sheet or separator, and its row of headings under any title."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import matches
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import Row, Sheet, Source
from xlfuncs.ingest.layouts.band_headings import band_places
from xlfuncs.ingest.layouts.sheet_names import are_years, with_year
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.periods.days import read_day
from xlfuncs.ingest.periods.labels import read_label
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import ROWS_SEARCHED, Chunk, SourceTable

_CELLS_IN_CHUNK = 60_000


def find_table(source: Source, shape: Shape, options: Options, notes: Notes) -> SourceTable:
    """Return the table of the one sheet, or under the one separator, that has the most of the columns wanted."""
    sheets = [sheet for sheet in source.sheets if not options.sheet or folded(sheet.name) == folded(options.sheet)]
    if not sheets:
        has = listed([sheet.name for sheet in source.sheets if sheet.name]) or "none"
        raise InputError(f'--sheet is "{options.sheet}", but the sheets of {source.name} are: {has}.')
    found, refusal = [], InputError(f"{source.name} is empty. It needs a row of headings, with the data under it.")
    for sheet in sheets:
        top: list[Row] = []
        try:
            top.extend(islice(sheet.rows(), ROWS_SEARCHED))
            if shape.is_dated and (dated := with_year(sheet, top)) is not sheet:
                sheet, top = dated, list(islice(dated.rows(), ROWS_SEARCHED))
        except InputError as error:  # Under the wrong separator, quotation marks make no sense.
            refusal = error
        if any(map(filled, top)):
            found.append((*_header(top, shape, options), sheet, top))
    if not found:
        raise refusal
    best = max(score for score, *_ in found)
    rivals = [each for each in found if (each[0][:2] == best[:2] if each[2].name else each[0] == best)]
    rivals = [each for each in rivals if folded(each[2].name) == "data"] or rivals
    names = [each[2].name for each in rivals]
    if unread := [
        each[2].name for each in found if best[0] and each not in rivals and are_years([names[0], each[2].name])
    ]:
        raise InputError(
            f"{source.name} has a sheet for each year, but {listed(unread)} has no table like that of "
            f'"{names[0]}". Give it the same headings, or choose one sheet with --sheet.'
        )
    if len(rivals) > 1 and best[0] and shape.is_dated and are_years(names):
        notes.add(f"Read the sheets {listed(names)} as one table. Rows are numbered as on their own sheet.")
        in_order = sorted(rivals, key=lambda each: each[2].name)
        first, *later = (_table(source, *each[1:], shape, options, notes) for each in in_order)
        return replace(first, later_years=later)
    _, at, sheet, top = rivals[0]
    if sheet.name and len(rivals) > 1 and best[0]:
        raise InputError(
            f"{source.name} has such a table on each of the sheets {listed(names)}. Choose one with --sheet."
        )
    if sheet.name and len(source.sheets) > 1:
        notes.add(f'Read the sheet "{sheet.name}".')
    return _table(source, at, sheet, top, shape, options, notes)


def _table(
    source: Source, at: int, sheet: Sheet, top: list[Row], shape: Shape, options: Options, notes: Notes
) -> SourceTable:
    """Return the table whose header is the row `at` of a sheet's `top` rows."""
    if at and _is_under_dates(top[at], top[at - 1], shape, options):
        at -= 1
    notes.leave_out("above the headings", [n for n, row in enumerate(top[:at], sheet.first_row) if filled(row)])
    across = _runs_across(top[at], shape, options)
    width = max(map(len, top[at : at + 1 + across])) if sheet.separator else max(map(len, top))
    header = [*top[at], *[""] * (width - len(top[at]))]
    hidden = frozenset(sheet.hidden())
    return SourceTable(
        source.name,
        [" ".join(text_of(cell).split()) for cell in header],
        lambda: _noting_hidden(_chunks(sheet, at + 1, width), hidden, sheet.name, notes),
        sheet.separator,
        header if across else (),
        at + sheet.first_row,
        list(filter(filled, top[:at])),
        sheet=sheet.name,
    )


def _header(top: list[Row], shape: Shape, options: Options) -> tuple[tuple[bool, bool, int, int], int]:
    """Return how well some rows fit the shape, and which of them is the header."""
    counts = [len(filled(row)) for row in top]
    usual = max(Counter(filter(None, counts)).items(), key=lambda pair: pair[0] * pair[1])[0]
    required = [column for column in shape.columns if column.required]
    best, most = 0, (-1, False)
    for at, row in enumerate(top):
        wide = counts[at] >= max(min(2, usual), 0.7 * usual)
        named = sum(bool(matches(column, row, options)) for column in required) if wide or not shape.others else 0
        first_wide = not most[1] or (at == best + 1 and _repeats_labels(top[best]))
        if wide and named < len(required) and first_wide and _runs_across(row, shape, options):
            named = len(required)
        if wide and band_places(row, shape, options):
            named = len(required)
        if (fit := (named if wide or named > 1 else 0, wide)) > most:
            best, most = at, fit
        if most == (len(required), True):
            break
    alike = sum(len(row) == len(top[best]) for row in top[best:] if len(row) > 1)
    return (most[0] == len(required), counts[best] > 1, most[0], alike), best


def _is_under_dates(row: Row, above: Row, shape: Shape, options: Options) -> bool:
    """Tell whether headings, such as Actual and Budget, come again and again under a row of dates."""
    names = filled(row)
    return 2 * len(set(names)) <= len(names) + 2 and _runs_across(above, shape, options)


def _repeats_labels(row: Row) -> bool:
    """Tell whether a row is mostly repeats, as is one of Actual and Forecast over the months."""
    names = filled(row)
    return 2 * len(set(names)) <= len(names)


def _runs_across(row: Row, shape: Shape, options: Options) -> bool:
    # Amounts look like years and serial numbers too, but only dates come in order, evenly spaced.
    """Tell whether a row holds the dates of a table with periods across the top."""
    days = [(cell, day) for cell in row if (day := read_day(cell, True) or read_day(cell, False))]
    spelled = [cell for cell, _ in days if not text_of(cell).replace(".", "", 1).isdigit()]
    spelled += [cell for cell in row if isinstance(cell, str) and not cell.isdecimal() and read_label(cell)]
    steps = [abs(later[1] - earlier[1]) for earlier, later in pairwise(days)]
    even = len(steps) > 1 and 0 < max(steps) - 4 <= min(steps)
    return shape.is_dated and (even or len(spelled) >= max(3, len(filled(row)) / 2))


def _noting_hidden(chunks: Iterator[Chunk], hidden: frozenset[int], sheet: str, notes: Notes) -> Iterator[Chunk]:
    """Pass some chunks on. Once all are read, say how many of their rows the user may not have seen."""
    count = 0
    for chunk in chunks:
        if hidden:
            count += sum(number in hidden and bool(filled(row)) for number, row in zip(*chunk, strict=True))
        yield chunk
    if count:
        counted = "Hidden rows count like any others."
        rows = f"{count:,} row{'s' * (count > 1)}"
        notes.add(f'The sheet "{sheet}" has {rows} hidden, by a filter or by hand. {counted}', redacted=counted)


def _chunks(sheet: Sheet, skipped: int, width: int) -> Iterator[Chunk]:
    rows, first = islice(sheet.rows(), skipped, None), skipped + sheet.first_row
    while chunk := list(islice(rows, max(ROWS_SEARCHED, _CELLS_IN_CHUNK // width))):
        if min(map(len, chunk)) < width:
            chunk = [[*row, *[""] * (width - len(row))] for row in chunk]
        yield range(first, first + len(chunk)), chunk
        first += len(chunk)
