"""An order's total that is repeated on each of its lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.errors import InputError
from xlfuncs.ingest.checks.samples import DaySample
from xlfuncs.ingest.columns.headings import named_by_option
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import text_of
from xlfuncs.ingest.parsing.values import is_number, rough_value
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.source_table import SourceTable

_FEWEST_ORDERS = 5
_NEARLY_ALL = 0.9
_FEWEST_REPEATS = 0.02
"""The share of rows that repeat an amount. Under it, a few lines with equal prices explain them."""
_SHOWN = 4
_RISING = 0.7
"""The rank correlation with the date above which numbers were issued in turn."""


def ask_if_repeated(sample: DaySample, table: SourceTable, mapping: ColumnMap, notes: Notes) -> None:
    """Ask if some column numbers orders, and the lines of nearly every order have one amount."""
    others = [at for at in range(len(table.headings)) if at not in (mapping.date, mapping.by, *mapping.figures)]
    found = {at: orders for at in others if table.headings[at] and (orders := _repeating(sample, at))}
    if found:
        # Two orders may share a time or a customer, so the column that tells most of them apart is the number.
        at = max(found, key=lambda at: len({row[at] for rows in sample.days.values() for _, row in rows}))
        heading, amount = table.headings[at], table.headings[mapping.figures[0]]
        notes.questions.ask(
            Question(
                f"In {table.name}, rows with one {heading} have the same {amount}. "
                "Is it a total that is repeated on each line, or each line's own amount?",
                [(f"{name}, on {len(amounts)} rows", amounts[0]) for name, amounts in found[at][:_SHOWN]],
                [["--once-per", heading], ["--keep-repeats"]],
            )
        )


def _repeating(sample: DaySample, at: int) -> list[tuple[str, list[float]]]:
    """Return the orders of several lines, if this column numbers orders whose lines repeat one amount."""
    groups: dict[tuple[int, Any], list[float]] = defaultdict(list)
    for day, rows in sample.days.items():
        for amount, row in rows:
            if at < len(row) and row[at] != "":
                groups[day, row[at]].append(amount)
    several = [(text_of(name), amounts) for (_, name), amounts in groups.items() if len(amounts) > 1]
    alike = [(name, amounts) for name, amounts in several if len(set(amounts)) == 1]
    repeats = sum(len(amounts) - 1 for _, amounts in alike)
    if len(alike) < max(_FEWEST_ORDERS, _NEARLY_ALL * len(several)) or repeats < _FEWEST_REPEATS * len(groups):
        return []
    # A product with a fixed price comes back on other days, and a tax that follows the amount has decimals.
    numbers_orders = len({name for _, name in groups}) >= _NEARLY_ALL * len(groups)
    fractional = any(is_number(name) and rough_value(name) % 1 for name, _ in alike)
    # Where all lines have one price, equal amounts show nothing.
    one_price = Counter(amounts[0] for amounts in groups.values()).most_common(1)[0][1] >= _NEARLY_ALL * len(groups)
    return alike if numbers_orders and not (fractional or one_price or _are_figures(groups)) else []


def _are_figures(groups: dict[tuple[int, Any], list[float]]) -> bool:
    """Tell whether a column holds costs or quantities. Orders' numbers are of one length, or rise with the date."""
    numbers = [(day, rough_value(name)) for day, name in groups if is_number(name)]
    if len(numbers) < _NEARLY_ALL * len(groups):
        return False
    one_length = Counter(len(f"{number:.0f}") for _, number in numbers).most_common(1)[0][1]
    ranks = np.array(sorted(numbers))[:, 1].argsort().argsort()
    return one_length < _NEARLY_ALL * len(numbers) and np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] < _RISING


class OncePer:
    """Applies --once-per. It remembers a hash for each order, since the lines of one may stand anywhere."""

    def __init__(self, table: SourceTable, options: Options, notes: Notes) -> None:
        self._table, self._notes, self._heading = table, notes, options.once_per or ""
        self._at = named_by_option("--once-per", self._heading, table, options)
        self._key_of: dict[int, int] = {}

    def repeats(
        self, columns: Sequence[Sequence[Any]], rows: Sequence[int], days: Array, figures: Array, keys: Ints, used: Mask
    ) -> Mask:
        """Return which rows have the order, the date and the amount of an earlier row."""
        repeats = np.zeros(len(used), bool)
        for index in np.flatnonzero(used & np.isfinite(figures[:, 0])).tolist():
            if not (order := text_of(columns[self._at][index])):
                continue
            mark = hash(f"{order} {days[index]} {figures[index, 0]}")
            repeats[index] = mark in self._key_of
            if self._key_of.setdefault(mark, int(keys[index])) != keys[index]:
                raise InputError(
                    f'{self._table.place(rows[index])}: {self._heading} "{order}" has lines in several units, so its '
                    "total belongs to none of them. Name the column of each line's own amount with --column."
                )
        self._notes.leave_out(f"a total that is counted once per {self._heading}", np.asarray(rows)[repeats].tolist())
        return repeats
