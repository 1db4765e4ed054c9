"""A general ledger that is printed in blocks, each under the title of its account."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.parsing.values import is_number
from xlfuncs.ingest.periods.days import is_day
from xlfuncs.ingest.source_table import BLOCK, Chunk, SourceTable

_BALANCE = re.compile(r"(?:\w+ )?(?:balance|\w*saldo\w*|solde)(?: (?:\w+ )?(?:forward|[bc]/[fd]))?\W*|net movement")
_PAGE = re.compile(r"\b(?:page|seite|p[aá]gina)\W*\d")
_WORDS_IN_TITLE = 6
"""Longer rows alone are remarks among the entries, and make no blocks."""
_DATES_REMEMBERED = 5_000


def with_blocks(table: SourceTable, date: int, amounts: Sequence[int]) -> SourceTable:
    """Return the table with a column that gives each dated row the title over it, if it has such titles."""
    first = table.first_rows()
    found = set(map(_Titles(table, date, amounts, "").of, first))
    if folded(BLOCK) in map(folded, table.headings) or not any(0 < len(t.split()) <= _WORDS_IN_TITLE for t in found):
        return table
    # Where the headings come again in each block, the first title stands over them.
    opening = " ".join(filled(table.above[-1])) if table.above else ""
    end = table.headed_width

    def chunks() -> Iterator[Chunk]:
        titles = _Titles(table, date, amounts, opening)
        for numbers, rows in table.chunks():
            yield numbers, [[*row[:end], titles.of(row), *row[end:]] for row in rows]

    headings = [*table.headings[:end], BLOCK, *table.headings[end:]]
    return replace(table, headings=headings, chunks=chunks, supplied=(*table.supplied, BLOCK))


class _Titles:
    """Follows the titles down a table. A total that names a sub-account returns to the account around it."""

    def __init__(self, table: SourceTable, date: int, amounts: Sequence[int], opening: str) -> None:
        self._date, self._amounts, self._heading = date, amounts, folded(table.headings[date])
        self._open = [opening]
        self._page_top = {" ".join(filled(row)) for row in table.above}
        self._parents: dict[str, str] = {}
        """The account around each sub-account whose block has ended."""
        self._is_day = lru_cache(_DATES_REMEMBERED)(is_day)

    def of(self, row: Row) -> str:
        """Return the title over the next row, or nothing if that row is no entry of the ledger."""
        has_amount = any(row[at] != "" for at in self._amounts)
        # An account's code in the column of dates can look like a year or a serial number.
        if (has_amount or not is_number(row[self._date])) and self._is_day(row[self._date]):
            self._page_top.discard(self._open[-1])
            return self._open[-1]
        cells = filled(row)
        if not cells or folded(row[self._date]) == self._heading:
            return ""
        if " ".join(cells) in self._page_top or _PAGE.search(folded(" ".join(cells))):
            return ""  # A block runs on over the top of a new page.
        # A title may have a code before it, and a balance after it.
        words = " ".join([cells[0], *(cell for cell in cells[1:] if not is_number(cell))])
        if mentions_total(words) and len(self._open) > 1 and folded(self._open[-1].split(":")[-1]) in folded(words):
            ended = self._open.pop()
            if len(self._open) > 1:
                self._parents.setdefault(ended, self._open[-1])
        elif any(is_number(row[at]) for at in self._amounts):
            return "" if mentions_total(words) or not text_of(row[self._date]) else self._open[-1]
        elif not _BALANCE.fullmatch(folded(words)):
            # Two accounts may each have a sub-account of one name, and one may be income and the other a cost.
            parent = self._open[-1]
            self._open.append(words if self._parents.get(words, parent) == parent else f"{parent}:{words}")
        return ""
