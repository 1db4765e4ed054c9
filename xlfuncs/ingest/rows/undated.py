"""Finding the rows of data in a table that has no dates to tell them from totals, notes and repeated headings."""

from collections.abc import Collection, Sequence
from statistics import median_high

import numpy as np

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.parsing.values import has_number, is_gap, is_number, rough_value
from xlfuncs.ingest.rows.subtotals import HEADINGS, NOTE, TOTAL, is_sum_of, mentions_of_totals, says_total
from xlfuncs.ingest.source_table import Chunk, SourceTable

_MOST_SUBTOTALS = 200


def data_rows(chunk: Chunk, table: SourceTable, notes: Notes) -> Chunk:
    """Return the rows of data of a whole table that has no dates to tell them by."""
    headings = list(map(folded, table.headings))
    kept = []
    for number, row in zip(*chunk, strict=True):
        if folded(row[0]) == headings[0] and list(map(folded, row[: len(headings)])) == headings:
            notes.leave_out(HEADINGS, [number])
        elif not all(map(is_gap, row)):
            kept.append((number, row))
    if len(kept) > 2 and _gives_units(kept[0][1], [row for _, row in kept[1:200]]):
        notes.leave_out(NOTE, [kept.pop(0)[0]])
    while len(kept) > 1 and _is_footer(kept[-1][1], [row for _, row in kept[-200:-1]]):
        notes.leave_out("a note under the table", [kept.pop()[0]])
    rows = [row for _, row in kept]
    mentions = mentions_of_totals(list(zip(*rows, strict=False))[:2])
    # A word that many rows have is an answer.
    suspects = {*(mentions if len(mentions) <= _MOST_SUBTOTALS else ()), len(rows) - 1} if len(rows) > 2 else set()
    totals = {index for index in suspects if _is_total(rows[index], rows[:index] if index else rows[1:])}
    # "Total Energies" may well be the largest customer, so a label with other words needs figures that agree.
    names = [index for index in suspects & mentions.keys() if _may_be_name(rows[index], rows[index - 1])]
    # Under a filtered export stands the total of more rows than it shows. It lacks the details that a customer has.
    sparse = {index for index in totals & {len(rows) - 1} if len(filled(rows[-1])) < len(filled(rows[-2]))}
    totals = (totals - set(names)) | sparse | _sum_to_neighbours(rows, names, totals | set(names))
    notes.leave_out(TOTAL, [kept[index][0] for index in totals])
    kept = [pair for index, pair in enumerate(kept) if index not in totals]
    return [number for number, _ in kept], [row for _, row in kept]


def _may_be_name(row: Row, neighbour: Row) -> bool:
    """Tell whether a row's label says more than Total, and stands where its neighbour has no number."""
    at = next(at for at, cell in enumerate(row) if text_of(cell))
    return not says_total(row[at]) and not is_number(neighbour[at])


def _gives_units(row: Row, below: list[Row]) -> bool:
    """Tell whether a row is a second row of headings, such as units of measure.

    It has no numbers, and has words over most of the columns that hold only numbers.
    """
    columns = enumerate(zip(*below, strict=False))
    numeric = [at for at, cells in columns if has_number(cells) and all(is_gap(c) or is_number(c) for c in set(cells))]
    return not has_number(row) and 2 * sum(not is_gap(row[at]) for at in numeric) > max(len(numeric), 2)


def _is_footer(row: Row, above: list[Row]) -> bool:
    """Tell whether a row is a footer.

    A footer leaves most columns empty, and starts with words that no row above has in that column.
    """
    at = next(at for at, cell in enumerate(row) if text_of(cell))
    cells = [other[at] for other in above if at < len(other) and not is_gap(other[at])]
    numeric = 2 * sum(map(is_number, cells)) > len(cells)
    usual = median_high(len(filled(other)) for other in above)
    sparse = len(filled(row)) <= min(2, usual / 2) or (numeric and not has_number(row))
    return sparse and not is_number(row[at]) and not is_gap(row[at]) and row[at] not in cells


def _is_total(row: Row, others: list[Row]) -> bool:
    """Tell whether a row is a total of the others.

    A total has a label or a blank where the other rows have numbers or words, and is no less than any of them.
    """
    first = next(cell for cell in row if text_of(cell))
    labelled = mentions_total(folded(first))
    near, larger, smaller, odd = others[-100:], 0, 0, 0
    for at, cell in enumerate(row[: min(map(len, near))]):
        cells = [other[at] for other in near if not is_gap(other[at])]
        sizes = [abs(rough_value(each)) for each in cells if is_number(each)]
        if 2 * len(sizes) <= len(cells):
            odd += not text_of(cell) and len(cells) > len(near) / 2
        elif is_number(cell):
            outsized = abs(rough_value(cell)) > 1.5 * float(np.quantile(sizes, 0.9))
            larger, smaller = larger + outsized, smaller + (not outsized)
        elif cell is first and labelled:
            return True
    if labelled:
        return larger > smaller or (says_total(first) and odd > len(row) / 2)
    return bool(odd and larger and not smaller) and _adds_up(row, others)


def _sum_to_neighbours(rows: list[Row], suspects: Sequence[int], labelled: Collection[int]) -> set[int]:
    """Return the suspects whose numbers add up the rows between them and a `labelled` row, or an end of the table."""
    if not suspects:
        return set()
    width = min(map(len, rows))
    figures = np.array([[rough_value(cell) if is_number(cell) else 0.0 for cell in row[:width]] for row in rows])
    details = figures.copy()
    details[list(labelled)] = 0
    ends = np.array(sorted({0, *labelled, len(rows)}))
    found = set()
    for summed in (details, figures):  # Another labelled row may be a subtotal, or a name.
        running = np.cumsum(np.vstack([np.zeros(width), summed]), axis=0)
        for index in suspects:
            # Axes: end, column.
            sums = np.where(
                (ends <= index)[:, None], running[index] - running[ends], running[ends] - running[index + 1]
            )
            counts, own = np.where(ends <= index, index - ends, ends - index - 1)[:, None], figures[index]
            met = is_sum_of(own, sums, counts) & (own != 0) & (counts > 1)
            # Beside its sums, a total may hold averages and ratios.
            if own.any() and 3 * met.sum(axis=1).max() >= np.count_nonzero(own):
                found.add(index)
    return found


def _adds_up(row: Row, others: list[Row]) -> bool:
    at = next(at for at, cell in enumerate(row) if is_number(cell))
    parts = [rough_value(other[at]) for other in others if is_number(other[at])]
    return bool(is_sum_of(rough_value(row[at]), sum(parts), len(parts)))
