"""An aged receivables report, with its bands across the top, made into a row for each customer and band."""

from dataclasses import replace

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import heading_given, matches
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.layouts.ageing_totals import Line, checked_bands, debtor_rows
from xlfuncs.ingest.layouts.band_headings import SEGMENT, balance_column, band_places
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.parsing.values import NumberReader, has_number, is_gap, is_number
from xlfuncs.ingest.periods.days import is_day
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.rows.subtotals import HEADINGS, is_sum_of
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.ingest.source_table import MAX_CELLS, SourceTable

_NAME = TargetColumn("Name", "text")


def with_segments(table: SourceTable, shape: Shape, options: Options, notes: Notes) -> SourceTable:
    """Return a table with a row for each balance, if this one has a column for each age band."""
    balance, named = balance_column(shape), band_places(table.headings, shape, options)
    if not balance or not named:
        return table
    _refuse_band_saved_as_date(table, named)
    numbers, rows = _rows(table, named, notes)
    body = replace(table, chunks=lambda: iter([(numbers, rows)]))
    options = replace(options, dash=options.dash or "zero")
    figures = np.column_stack([_figures(body, at, named, options) for at in named])
    if not np.isfinite(figures).all():
        index, band = np.argwhere(~np.isfinite(figures))[0]
        found = f'the band "{table.headings[named[band]]}" has "{text_of(rows[index][named[band]])[:40]}"'
        raise InputError(f"{table.place(numbers[index])}: {found}. Enter a number, in the one currency, or a blank.")

    others = [at for at in range(len(table.headings)) if at not in named]
    numeric = [at for at in others if _holds_numbers(rows, at)]
    if 0 in numeric and not is_sum_of(_figures(body, 0, named, options), figures.sum(axis=1), len(named)).all():
        numeric.remove(0)  # It holds the customers' codes.
    labels = [_label([row[at] for at in others if at not in numeric]) for row in rows]
    columns = dict(zip(named, figures.T, strict=True)) | {at: _figures(body, at, named, options) for at in numeric}
    groups = debtor_rows(list(map(Line, numbers, labels)), figures, table, notes)
    # A row whose bands are empty is checked too, since its balance may stand in a column that is not yet known as one.
    used = sorted({*groups, *(index for index in np.flatnonzero(~figures.any(axis=1)).tolist() if labels[index])})
    columns = {at: column[used] for at, column in columns.items() if at in named or column[used].any()}
    bands, total = checked_bands(named, columns, [numbers[index] for index in used], table)
    balances = np.column_stack([columns[at] for at in bands])
    if balances.sum() <= 0:
        raise InputError(
            f"The age bands of {table.name} add up to {balances.sum():,.2f}. "
            "Give what customers owe as positive numbers, with no Dr."
        )
    checked = "It has no total to check them by" if total is None else f'They add up to "{table.headings[total]}"'
    notes.add(f"The age bands ran across the top: {listed([table.headings[at] for at in bands])}. {checked}.")

    owing = np.flatnonzero(balances.any(axis=1)).tolist()
    used, balances = [used[place] for place in owing], balances[owing]
    debtors = [rows[index] for index in used]
    _ask_about_currencies(table, debtors, balances.sum(axis=1), options, notes)
    rest = [at for at in others if at not in (*bands, total) and table.headings[at]]
    titles = [groups.get(index) or labels[index] or f"Row {numbers[index]}" for index in used]
    # A customer may be a title over its invoices or its jobs, in place of a column with a heading.
    titled = not table.headings[0] if any(_is_word(row[0]) for row in debtors) else any(groups.values())
    headings, cells = [table.headings[at] for at in rest], [[row[at] for at in rest] for row in debtors]
    if not heading_given(_NAME.heading, options) and not matches(_NAME, headings, options):
        if titled or (at := _name_column(table, debtors, rest, bands[0], notes)) is None:
            headings, cells = (
                [*headings, _NAME.heading],
                [[*own, name] for own, name in zip(cells, titles, strict=True)],
            )
        else:
            headings[rest.index(at)] = _NAME.heading
    # The file's own Segment, such as Retail, is not the band.
    headings = [f"{each} in the file" if matches(SEGMENT, [each], Options()) else each for each in headings]

    places = np.argwhere(balances).tolist()
    width = len(table.headings)
    chunk: tuple[list[int], list[Row]] = (
        [numbers[used[row]] for row, _ in places],
        [
            [*cells[row], table.headings[bands[band]], float(balances[row, band]), *debtors[row][width:]]
            for row, band in places
        ],
    )
    headings += [SEGMENT.heading, balance.heading]
    return replace(table, headings=headings, chunks=lambda: iter([chunk]), by_band=True)


def _refuse_band_saved_as_date(table: SourceTable, named: list[int]) -> None:
    for at in range(max(named[0] - 1, 0), named[-1]):
        heading = table.headings[at]
        if at and at not in named and any(map(str.isdigit, heading)) and (is_day(heading) or is_day(f"{heading}-2000")):
            raise InputError(
                f'{table.place(table.header_row)}: "{heading}" stands among the age bands. Excel turns a heading '
                'such as 1-30 into a date. Type it as "1-30 days".'
            )


def _rows(table: SourceTable, named: list[int], notes: Notes) -> tuple[list[int], list[Row]]:
    """Return the rows that are not empty, and their numbers. Headings, and remarks under the bands, are left out."""
    numbers: list[int] = []
    rows: list[Row] = []
    header = [folded(table.headings[at]) for at in named]
    for chunk in table.chunks():
        for number, row in zip(*chunk, strict=True):
            bands = [row[at] for at in named]
            is_remark = not all(map(is_gap, bands)) and not has_number(row) and (not rows or len(filled(row)) == 1)
            if is_remark or list(map(folded, bands)) == header:
                notes.leave_out("a note, with no figures" if is_remark else HEADINGS, [number])
            elif filled(row):
                numbers.append(number)
                rows.append(row)
        if len(rows) * len(table.headings) > MAX_CELLS:
            raise InputError(f"{table.name} has over {MAX_CELLS:,} cells. Export fewer rows or columns.")
    if not rows:
        raise InputError(f"{table.name} has no rows of data under the headings in row {table.header_row}.")
    return numbers, rows


def _figures(table: SourceTable, at: int, named: list[int], options: Options) -> Array:
    """Return a column's numbers. A blank is 0, and whatever else is no number is NaN."""
    cells = [row[at] for row in table.first_rows()]
    figures = NumberReader(table, at, named, options).read(cells)
    return np.where([not text_of(cell) for cell in cells], 0, np.where(np.isfinite(figures), figures, np.nan))


def _holds_numbers(rows: list[Row], at: int) -> bool:
    cells = [row[at] for row in rows if not is_gap(row[at])]
    return 2 * sum(map(is_number, cells)) > len(cells)


def _is_word(cell: object) -> bool:
    return not (is_gap(cell) or is_number(cell) or is_day(cell))


def _label(cells: Row) -> str:
    """Return a row's first words, or else its code or date."""
    return [*filled(list(filter(_is_word, cells))), *filled(cells), ""][0]


def _name_column(
    table: SourceTable, debtors: list[Row], places: list[int], first_band: int, notes: Notes
) -> int | None:
    """Return the place of the customers' names: the first words that differ from row to row, or else a code."""
    places = [at for at in places if any(text_of(row[at]) for row in debtors)]
    places = [at for at in places if at < first_band] or places
    names = {at: [folded(row[at]) for row in debtors] for at in places}
    worded = [at for at in places if any(_is_word(row[at]) for row in debtors)]
    varied = [at for at in worded if len(set(names[at])) > 1] or worded[-1:] or [at for at in places if at == 0]
    if len(varied) > 1 and len(set(names[varied[0]])) < len(debtors):
        answers = [["--column", f"{_NAME.heading}={table.headings[at]}"] for at in varied]
        notes.questions.ask(Question(f"Which column of {table.name} names the customer?", answers=answers))
    if varied:
        notes.add(f'{_NAME.heading} is the column "{table.headings[varied[0]]}".')
    return varied[0] if varied else None


def _ask_about_currencies(table: SourceTable, debtors: list[Row], owed: Array, options: Options, notes: Notes) -> None:
    chosen = {folded(parts_of("where", text)[0]) for text in options.where}
    for at, heading in enumerate(table.headings):
        if "currency" in folded(heading) and folded(heading) not in chosen:
            codes = np.array([text_of(row[at]) for row in debtors])
            totals = [(code, float(owed[codes == code].sum())) for code in dict.fromkeys(codes.tolist())]
            if len(totals) > 1 and not has_number(codes.tolist()):
                answers = [["--where", f"{heading}={code}"] for code in (totals[0][0], "*")]
                why = f"{table.name} has several currencies. Choose one, or all if the bands are already in one."
                notes.questions.ask(Question(why, totals, answers))
