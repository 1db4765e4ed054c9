"""Amounts whose sign is in another column, or is the opposite of a report's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar.calendars import month_of
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.questions import Question, Questions
from xlfuncs.ingest.rows.filters import Condition, any_found
from xlfuncs.ingest.scan.tally import Lines
from xlfuncs.ingest.source_table import SourceTable

_REVERSAL = re.compile(r"[\d\W]*(?:(?:sales )?credit ?(?:note|memo)|refund|sales return|gutschrift)s?")
_PAIRS = [
    ("dr", "cr"), ("db", "cr"), ("debit", "credit"), ("soll", "haben"), ("invoice", "credit"), ("inv", "crn"),
    ("inv", "cn"), ("sale", "return"), ("sales", "returns"), ("receipt", "payment"), ("in", "out"),
]  # fmt: skip
_LETTERS = [("d", "c"), ("s", "h")]
"""These are sides only under a heading that says so."""
_SIDES = re.compile(r"\b(?:dr?\W?cr?|cr?\W?dr?|s\W?h|shkzg|sign|side|ind\w*|type)\b|debit|soll")
_MEANS_OF_PAYMENT = re.compile(r"card|tender|method|payment|paid")
_WORDS = frozenset(word for pair in _PAIRS + _LETTERS for word in pair)


class Signs:
    """Applies --subtract and --sign to the amounts, and looks for a column of sides that they have left unsettled."""

    def __init__(self, table: SourceTable, mapping: ColumnMap, options: Options, account: int | None) -> None:
        # With --accounts, the signs are settled Kind by Kind, in accounts/conventions.py.
        self._table, self._sign = table, "keep" if options.accounts else options.sign
        self._subtracted = [Condition("subtract", text, table, options) for text in options.subtract]
        self._turns_accounts = all(each.at == account for each in self._subtracted)
        """Whether --subtract names only charted accounts. One of gains is turned even if it has made a loss."""
        self._amounts = np.array([at in mapping.amounts for at in mapping.figures], bool)
        if (options.sign or options.subtract) and not mapping.amounts:
            raise InputError("--sign and --subtract change amounts, and this table has none. Leave them out.")
        self._as_written = np.zeros(2)
        """The sums of the rows that are added, and of those that are subtracted."""
        self._total = 0.0
        self._sums: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def applied(self, rows: Sequence[Row], figures: Array) -> Array:
        if not self._subtracted and self._sign != "flip":
            return figures
        subtracted, amounts = any_found(self._subtracted, rows), np.isfinite(figures) & self._amounts
        self._as_written += np.bincount(subtracted, np.where(amounts, figures, 0).sum(axis=1), 2)
        return np.where(amounts & (subtracted != (self._sign == "flip"))[:, None], 0 - figures, figures)

    def add(self, words: dict[int, tuple[Sequence[Any], set[Any]]], amounts: Array) -> None:
        """Add up the amounts beside each word for a side. `words` has each column's cells, and its distinct ones."""
        self._total += amounts.sum()
        for at, (cells, distinct) in words.items():
            sides = [c for c in distinct if isinstance(c, str) and may_be_side(c)]
            column = np.array(cells if sides else (), object)
            for side in sides:
                self._sums[at][side.strip()] += amounts[column == side].sum()

    def check(self, questions: Questions) -> None:
        """Ask about a column of sides that --subtract and --sign have left unsettled."""
        for condition in self._subtracted:
            condition.require_met()
        if self._as_written.prod() < 0 and not self._turns_accounts:
            raise InputError(
                f"In {self._table.name}, the rows of {self._subtracted[0]} have the opposite sign to the others "
                "already. Leave that option out."
            )
        for at, sums in self._sums.items() if self._sign != "keep" else ():
            if side := unsigned_side(folded(self._table.headings[at]), sums, self._total):
                questions.ask(side_question(self._table, at, side, sums))


def unsigned_side(heading: str, sums: dict[str, float], whole: float) -> str | None:
    """Return a side whose amounts go the same way as those that it should offset. Of a pair, it is the smaller."""
    sides: dict[str, float] = defaultdict(float)
    for side, total in sums.items():
        sides[folded(side)] += total
    pairs = [] if _MEANS_OF_PAYMENT.search(heading) else _PAIRS + _LETTERS * bool(_SIDES.search(heading))
    found = [min(pair, key=lambda side: abs(sides[side])) for pair in pairs if sides[pair[0]] * sides[pair[1]] > 0]
    for side, total in sides.items():
        if _REVERSAL.fullmatch(side) and total and (whole - total) / total > 1e-6:
            found.append(side)
    return next((side for side in sorted(sums) if folded(side) in found), None)


def side_question(table: SourceTable, at: int, side: str, sums: dict[str, float]) -> Question:
    heading = table.headings[at]
    text = (
        f'{table.name} has "{side}" under {heading}, but those rows have the same sign as the others. '
        "Take them off, or add them."
    )
    return Question(text, list(sums.items()), [["--subtract", f"{heading}={side}"], ["--sign", "keep"]])


def are_sides(heading: str, names: Sequence[str]) -> bool:
    """Tell whether a column holds only the two sides of an entry, or one kind of entry and its reversals."""
    rest = {folded(name) for name in names if not _REVERSAL.fullmatch(folded(name))}
    pairs = _PAIRS + _LETTERS * bool(_SIDES.search(folded(heading)))
    return len(rest) < 2 or any(rest == set(pair) for pair in pairs)


@lru_cache(10_000)
def may_be_side(cell: str) -> bool:
    word = cell.strip().lower().removesuffix(".")
    return word in _WORDS or bool(_REVERSAL.fullmatch(word))


def check_negative(
    lines: Lines, table: SourceTable, mapping: ColumnMap, options: Options, questions: Questions
) -> None:
    """Ask about amounts that are below zero month after month: a ledger keeps income as negative credits."""
    sums = lines.merged(month_of(lines.day), lines.key * 0).sums
    totals = [(table.headings[at], total) for at, total in zip(mapping.figures, sums.sum(axis=0).tolist(), strict=True)]
    below, above = (sums < 0).sum(axis=0), (sums > 0).sum(axis=0)
    negative, positive = (
        listed([table.headings[at] for at, has in zip(mapping.figures, which, strict=True) if has])
        for which in (below > 3 * above, above > 3 * below)
    )
    keep, flip = ["--sign", "keep"], ["--sign", "flip"]
    if negative and positive and options.sign != "keep":
        text = (
            f"In {table.name}, {negative} and {positive} have opposite signs in most months. "
            "Change the sign of one in the file or, if that is right, keep them."
        )
        questions.ask(Question(text, totals, [keep]))
    elif negative and not options.sign:
        text = f"{table.name} has negative totals under {negative} in most months."
        if options.accounts:
            text += " Check the accounts' Kinds. If the totals are truly negative, keep them."
        else:
            text += " If it shows income as negative credits, flip them. If they are truly negative, keep them."
        questions.ask(Question(text, totals, [keep] if options.accounts else [flip, keep]))
