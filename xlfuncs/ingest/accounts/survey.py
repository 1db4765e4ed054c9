"""A first look through a ledger, for what must be known of its accounts before any amount can be given a sign."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar.calendars import Ints, month_of
from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.chart import MAX_ACCOUNTS
from xlfuncs.ingest.checks.measures.words import heads_measures
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.parsing.text import folded, spelling_of, text_of
from xlfuncs.ingest.parsing.values import UNREADABLE, DateReader, NumberReader, is_number
from xlfuncs.ingest.rows.filters import Condition, RowFilter, any_found
from xlfuncs.ingest.rows.signs import may_be_side
from xlfuncs.ingest.scenarios.labels import BUDGET_WORDS
from xlfuncs.ingest.source_table import SourceTable

_CURRENCY = re.compile(r"[A-Z]{3}")


def entries(table: SourceTable, date: int, amount: int, options: Options) -> Iterator[tuple[list[Row], Ints, Array]]:
    """Yield the rows that have an amount and are not too late, with their months and their amounts after --subtract."""
    days, numbers = DateReader(table, date, options), NumberReader(table, amount, [amount], options)
    subtracted = [Condition("subtract", text, table, options) for text in options.subtract]
    last = options.last_month_end()
    for _, rows in table.chunks():
        day, amounts = days.read([row[date] for row in rows]), numbers.read([row[amount] for row in rows])
        used = (day <= last) & ~np.isnan(amounts) & (amounts != 0)
        amounts[amounts == UNREADABLE] = 0  # The scan refuses these, once their account is known to count.
        if rows := list(compress(rows, used.tolist())):
            signs = np.where(any_found(subtracted, rows), -1, 1)
            yield rows, month_of(day[used].astype(np.int64)), amounts[used] * signs


def chosen(rows: list[Row], row_filter: RowFilter) -> list[int]:
    """Return the places of the rows that --where keeps."""
    (places, named), _ = row_filter.named((range(len(rows)), rows))
    return list(compress(places, (~row_filter.excluded(named)).tolist()))


def _chooses_scenario(condition: str) -> bool:
    """Tell whether a --where chooses among such as actuals and a budget, which may each have their own signs."""
    heading, _, value = parts_of("where", condition)
    return heads_measures(heading) or folded(value).removesuffix("s") in {"actual", *BUDGET_WORDS}


class Survey:
    """The sums of each account. Its memory grows with the accounts and the months, and not with the rows."""

    def __init__(self, table: SourceTable, date: int, amount: int, account: int, options: Options) -> None:
        self.totals: dict[str, float] = defaultdict(float)
        """Of the rows that --where keeps. The other sums are of the whole scenario, which has one way with signs."""
        self.monthly: dict[tuple[str, int], float] = defaultdict(float)
        self.by_side: dict[tuple[int, str, str], float] = defaultdict(float)
        """By a column's place, a word in it such as Dr or Refund, and the account."""
        scenario = RowFilter(table, replace(options, where=list(filter(_chooses_scenario, options.where))))
        others = [
            at for at in range(len(table.headings)) if at not in (date, amount, account) and not scenario.narrows(at)
        ]
        self._attributes: dict[int, dict[object, object]] = {at: {} for at in others}
        row_filter, seen = RowFilter(table, options), set[str]()
        for every_row, every_month, every_amount in entries(table, date, amount, options):
            if not (places := chosen(every_row, scenario)):
                continue
            rows, months, amounts = [every_row[at] for at in places], every_month[places], every_amount[places]
            columns = list(zip(*rows, strict=False))
            spellings = {cell: spelling_of(cell) for cell in set(columns[account])}
            names, figures = list(map(spellings.__getitem__, columns[account])), amounts.tolist()
            seen.update(spellings.values())
            if len(seen) > MAX_ACCOUNTS:
                raise InputError(
                    f"{table.name} has over {MAX_ACCOUNTS:,} accounts under {table.headings[account]}. "
                    "Name the column of accounts with --column Account=HEADING."
                )
            for name, month, figure in zip(names, months.tolist(), figures, strict=True):
                self.monthly[name, month] += figure
            for index in chosen(rows, row_filter):
                self.totals[names[index]] += figures[index]
            for at in others:
                self._watch(at, columns[at], names, figures)

    def _watch(self, at: int, cells: Sequence[object], names: list[str], figures: list[float]) -> None:
        distinct = set(cells)
        if at in self._attributes:
            known = self._attributes[at]
            if any(known.setdefault(name, cell) != cell for name, cell in set(zip(names, cells, strict=True))):
                del self._attributes[at]
        # A column with a new value in most rows holds references.
        few = distinct if len(distinct) <= max(len(cells) / 2, 100) else ()
        if sides := {cell for cell in few if isinstance(cell, str) and may_be_side(cell)}:
            for cell, name, figure in zip(cells, names, figures, strict=True):
                if cell in sides:
                    self.by_side[at, text_of(cell), name] += figure

    @property
    def attributes(self) -> list[int]:
        """The columns that only describe the account, as its name does. A currency is more than a description."""
        return [
            at
            for at, cells in self._attributes.items()
            if not all(_CURRENCY.fullmatch(text_of(cell)) for cell in cells.values())
        ]

    @property
    def names(self) -> dict[str, str]:
        """Each account's words, from the column that tells the most accounts apart, if it tells most of them apart."""
        columns = [
            {str(account): text_of(cell) for account, cell in cells.items() if not is_number(cell)}
            for cells in self._attributes.values()
        ]
        best = max(columns, key=lambda names: len(set(names.values())), default={})
        return best if 2 * len(set(best.values())) > max(len(best), 2) else {}
