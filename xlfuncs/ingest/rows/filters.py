"""The rows that --where and --subtract name."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import compress
from operator import itemgetter
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.headings import named_by_option
from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.parsing.codes import without_zero_fraction
from xlfuncs.ingest.parsing.text import filled, folded, text_of
from xlfuncs.ingest.source_table import Chunk, SourceTable

NOT_CHOSEN = "not chosen by --where"
_NAMES_KEPT = 1000


class Condition:
    """A value to look for in a column. A * in it stands for any letters."""

    def __init__(self, option: str, text: str, table: SourceTable, options: Options) -> None:
        column, self.equal, value = parts_of(option, text)
        self._typed, self._table, self.value = f'--{option} "{text}"', table, folded(value)
        self.at = named_by_option(self._typed, column, table, options)
        self._pattern = re.sub(r"[?\[]", r"[\g<0>]", self.value)
        self._met = False
        self._others: set[str] = set()
        if self.value not in ("", "*") and _names_groups_once(table, self.at):
            raise InputError(
                f"{self._typed} needs a value in each row, but {table.name} seems to give {table.headings[self.at]} "
                "once for each group of rows. Fill its blank cells."
            )

    def __str__(self) -> str:
        return self._typed

    def found_in(self, rows: Sequence[Row]) -> Mask:
        """Return which rows have the value."""
        cells = list(map(itemgetter(self.at), rows))
        answers: dict[Any, bool] = {cell: self._fits(folded(cell)) for cell in set(cells)}
        self._met |= any(answers.values())
        if not self._met and len(self._others) < _NAMES_KEPT:
            self._others.update(map(text_of, answers))
        return np.fromiter(map(answers.__getitem__, cells), bool, len(cells))

    def _fits(self, name: str) -> bool:
        return fnmatchcase(name, self._pattern) or fnmatchcase(*map(without_zero_fraction, (name, self._pattern)))

    def require_met(self) -> None:
        if not self._met:
            has = listed(sorted(self._others - {""})) or "nothing"
            raise InputError(
                f"{self._typed} matches no row of {self._table.name}. {self._table.headings[self.at]} has {has}. "
                "Give a whole value, or put * for any letters."
            )


class RowFilter:
    """Applies --where.

    Rows that fail an = condition are dropped at once. Rows that <> excludes are still read, since a total row may
    include them.
    """

    def __init__(self, table: SourceTable, options: Options, charted: Sequence[int] = ()) -> None:
        self._table = table
        self.charted = set(charted)
        """The columns whose values the accounts file has explained."""
        self._conditions = [Condition("where", text, table, options) for text in options.where]
        self._unequal = [each for each in self._conditions if not each.equal]
        self._equal: dict[int, list[Condition]] = {}
        for each in self._conditions:
            if each.equal:
                self._equal.setdefault(each.at, []).append(each)

    def named(self, chunk: Chunk) -> tuple[Chunk, list[int]]:
        """Return the rows that have one of the values given for each column, and the numbers of the others."""
        numbers, rows = chunk
        if not self._equal:
            return chunk, []
        named = np.ones(len(rows), bool)
        for at, conditions in self._equal.items():
            heading = self._table.headings[at]  # A row of headings stays, as it may start a second table.
            named &= any_found(conditions, rows) | np.array([row[at] == heading for row in rows], bool)
        for condition in self._unequal:
            condition.found_in(rows)
        return (list(compress(numbers, named)), list(compress(rows, named))), list(compress(numbers, ~named))

    def excluded(self, rows: Sequence[Row]) -> Mask:
        return any_found(self._unequal, rows)

    def settles(self, at: int, values: Sequence[str] = ()) -> bool:
        """Tell whether the user has chosen a column's values, by name or with *, so that they may be added up."""
        if at in self.charted:
            return True
        named = {each.value for each in self._equal.get(at, ())}
        if values and named.issuperset(map(folded, values)):
            return True
        return "*" in named or (bool(named) and not any("*" in value for value in named))

    def narrows(self, at: int) -> bool:
        """Tell whether a condition with = is already given for a column."""
        return at in self._equal

    def require_met(self) -> None:
        for condition in self._conditions:
            condition.require_met()


def _names_groups_once(table: SourceTable, at: int) -> bool:
    """Tell whether a column is filled in its first row, is mostly blank, and has no value twice."""
    cells = [row[at] for row in table.first_rows() if any(row)]
    names = filled(cells)
    return bool(filled(cells[:1])) and len(set(names)) == len(names) < len(cells) / 2


def any_found(conditions: Sequence[Condition], rows: Sequence[Row]) -> Mask:
    found = np.zeros(len(rows), bool)
    for condition in conditions:
        found |= condition.found_in(rows)
    return found
