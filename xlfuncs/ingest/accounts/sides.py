"""Amounts that are split over a column of debits and a column of credits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded, in_words
from xlfuncs.ingest.parsing.values import UNREADABLE, NumberReader, is_gap, is_number, rough_value
from xlfuncs.ingest.source_table import Chunk, SourceTable

_DEBIT = re.compile(r"(?<![^\W_])(?:d[eé]b[ie]t[os]?|dr|soll|debe|dare)(?![^\W_])")
_CREDIT = re.compile(r"(?<![^\W_])(?:[ck]r[eé]dit[os]?|cr|haben|haber|avere)(?![^\W_])")
_MEANS_OF_PAYMENT = re.compile(r"card")
_FEWEST_TURNS = 3
"""Actuals give way to forecasts once. Two sides of a ledger take turns again and again."""
_ROWS_SAMPLED = 500


@dataclass(frozen=True)
class Sides:
    """The places of two columns that offset each other. If they are not `named`, only their figures suggest it."""

    debit: int
    credit: int
    heading: str
    """The heading of the column that nets them."""
    named: bool


def find_sides(table: SourceTable, amount: int | None, wanted: str) -> Sides | None:
    """Return the sides that the column `amount` is one of or, without that column, those that `wanted` names."""
    headings = table.headings
    names = list(map(in_words, headings))
    debits = {_DEBIT.sub("", name): at for at, name in enumerate(names) if _DEBIT.search(name)}
    credits = {_CREDIT.sub("", name): at for at, name in enumerate(names) if _CREDIT.search(name)}
    pairs = [
        Sides(debits[rest], credits[rest], f"{headings[credits[rest]]} less {headings[debits[rest]]}", True)
        for rest in debits
        if rest in credits and not _MEANS_OF_PAYMENT.search(rest)
    ]
    if amount is not None:
        return next((pair for pair in pairs if amount in (pair.debit, pair.credit)), None) or _beside(table, amount)
    if not wanted:
        return pairs[0] if len(pairs) == 1 else None
    pairs += [
        Sides(debit, credit, f"{headings[credit]} less {headings[debit]}", False)
        for left in range(len(headings) - 1)
        for debit, credit in ((left, left + 1), (left + 1, left))
    ]
    return next((pair for pair in pairs if folded(pair.heading) == folded(wanted)), None)


def _beside(table: SourceTable, amount: int) -> Sides | None:
    """Return a column and its neighbour, if their figures take turns and never share a row."""
    rows = table.first_rows()[:_ROWS_SAMPLED]
    ours = [_has_amount(row[amount]) for row in rows]
    for at in {amount - 1, amount + 1} & set(range(len(table.headings))):
        theirs = [_has_amount(row[at]) for row in rows]
        turns = [mine for mine, other in zip(ours, theirs, strict=True) if mine != other]
        # A few rows, the totals, may have both.
        apart = 10 * sum(map(min, ours, theirs)) <= len(turns)
        if table.headings[at] and apart and sum(a != b for a, b in pairwise(turns)) >= _FEWEST_TURNS:
            return Sides(at, amount, f"{table.headings[amount]} less {table.headings[at]}", False)
    return None


def _has_amount(cell: object) -> bool:
    return is_number(cell) and rough_value(cell) != 0


def with_net(table: SourceTable, sides: Sides, options: Options) -> SourceTable:
    """Return the table with one column of credits less debits, in place of the two."""
    places, end = [sides.debit, sides.credit], table.headed_width
    # A dash on one side of an entry says that its amount is on the other.
    readers = [NumberReader(table, at, places, replace(options, dash="zero")) for at in places]
    debit_sign, credit_sign = (_usual_sign(table, at) for at in places)
    if debit_sign == credit_sign:
        debit_sign = credit_sign = 1
    first, last = sorted(places)

    def chunks() -> Iterator[Chunk]:
        for numbers, rows in table.chunks():
            debits, credits = (each.read([row[at] for row in rows]) for each, at in zip(readers, places, strict=True))
            known = np.isfinite(debits) | np.isfinite(credits)
            debit, credit = (np.where(np.isfinite(side), side, 0) for side in (debits, credits))
            cells: list[object] = (credit * credit_sign - debit * debit_sign).tolist()
            for index in np.flatnonzero(~known).tolist():
                cells[index] = ""
            for side, at in zip((debits, credits), places, strict=True):
                for index in np.flatnonzero(side == UNREADABLE).tolist():
                    # Both cells together are no number, so the row is refused later with what it holds.
                    is_heading = rows[index][at] == table.headings[at]
                    cells[index] = sides.heading if is_heading else f"{table.headings[at]}: {rows[index][at]}"
            yield (
                numbers,
                [
                    [*row[:first], *row[first + 1 : last], *row[last + 1 : end], cell, *row[end:]]
                    for row, cell in zip(rows, cells, strict=True)
                ],
            )

    kept = [heading for at, heading in enumerate(table.headings[:end]) if at not in places]
    return replace(table, headings=[*kept, sides.heading, *table.headings[end:]], chunks=chunks)


def _usual_sign(table: SourceTable, at: int) -> int:
    """Return -1 for a side that is written with minus signs, as some systems write their credits."""
    for _, rows in table.chunks():
        cells = [row[at] for row in rows if not is_gap(row[at])][:_ROWS_SAMPLED]
        if signs := [rough_value(cell) < 0 for cell in cells if _has_amount(cell)]:
            return -1 if 2 * sum(signs) > len(signs) else 1
    return 1
