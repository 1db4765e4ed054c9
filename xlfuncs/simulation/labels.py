"""What a cell is called, from the words around it, which stay with it when rows are added."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from xlfuncs.cells import dates
from xlfuncs.cells.values import Value
from xlfuncs.engine.distributions import looks_like_distribution
from xlfuncs.simulation.base_case import BaseCase
from xlfuncs.simulation.marks import Marks
from xlfuncs.simulation.other_add_ins import CRYSTAL_BALL_NAME
from xlfuncs.workbook.addresses import Place, Position
from xlfuncs.workbook.parser.targets import find_area

Named = tuple[Place, str]
"""A cell, and the name that its formula gives, if any."""

_YEARS, _DATES = range(1990, 2200), range(20_000, 80_000)
_DATE_STEPS = frozenset((7, *range(28, 32), *range(89, 93), 365, 366))

_ADD_IN_NAME = re.compile(rf"{CRYSTAL_BALL_NAME.pattern}|(?i:solver_(?:adj|opt|[lr]hs\d+))", CRYSTAL_BALL_NAME.flags)
"""The names in which Crystal Ball and Solver keep their models. They mean nothing to a reader."""


def as_label(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return " ".join(value.split()) if isinstance(value, str) else ""


def _joined(*parts: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, parts)))


class _Around(NamedTuple):
    """The words around a cell."""

    left: str
    first_heading: str
    nearest_heading: str
    sheet: str


class _Words:
    """One sheet's labels and headings."""

    def __init__(self, cells: dict[Position, Value], day_zero: date) -> None:
        self.cells, self.day_zero = cells, day_zero
        self.texts: dict[int, list[int]] = {}  # the columns of each row's
        self.headings: dict[int, list[int]] = {}  # the rows of each column's
        self.times: dict[int, int] = {}  # the row of each column's first year or date
        for row, column in sorted(cells):
            value = cells[row, column]
            if is_text := isinstance(value, str) and bool(value.strip()) and not looks_like_distribution(value):
                self.texts.setdefault(row, []).append(column)
            if is_text or self._is_period(row, column):
                self.headings.setdefault(column, []).append(row)
                if isinstance(value, float) and (int(value) in _YEARS or int(value) in _DATES):
                    self.times.setdefault(column, row)

    def _is_period(self, row: int, column: int) -> bool:
        """Say whether a number is one of a row of years, periods or dates."""
        value = self.cells[row, column]
        if type(value) is not float or value % 1:
            return False
        for side in (-1, 1):
            if type(beside := self.cells.get((row, column + side))) is float:
                step = (beside - value) * side
                if step == 1 or (int(value) in _DATES and step in _DATE_STEPS):
                    return True
        return False

    def left_of(self, row: int, column: int) -> str:
        """Return the nearest text to the left, or the first of several side by side, which come before a unit."""
        columns = self.texts.get(row, [])
        last = first = bisect_left(columns, column)
        while first and (first == last or columns[first - 1] == columns[first] - 1):
            first -= 1
        return _joined(*(as_label(self.cells[row, each]) for each in columns[first:last][:3]))

    def above(self, row: int, column: int) -> tuple[str, str]:
        """Return the first heading above a cell, and the nearest one."""
        rows = self.headings.get(column, [])
        if not (count := bisect_left(rows, row)):
            return "", ""
        return self._heading(rows[0], column), self._heading(rows[count - 1], column)

    def time_of(self, row: int, column: int) -> str:
        """Return the year or the date that a cell stands under, if any."""
        return self._heading(self.times[column], column) if self.times.get(column, row) < row else ""

    def periods(self, line: Sequence[Position]) -> list[Value]:
        """Return the periods of a row or a column: its nearest dates or years, or else words, or else counts."""
        (row, column), across = line[0], line[0][0] == line[-1][0]
        found: dict[str, list[Value]] = {}
        for before in reversed(range(1, row if across else column)):
            if self.cells.get((before, column) if across else (row, before)) is None:
                continue
            cells = [(before, each[1]) if across else (each[0], before) for each in line]
            values = [self.cells.get(cell) for cell in cells]
            texts = {as_label(each) for each in values if isinstance(each, str) and not looks_like_distribution(each)}
            whole = [int(each) for each in values if type(each) is float and not each % 1]
            steps = {later - earlier for earlier, later in pairwise(whole)} if len(whole) == len(line) else {0}
            if len(texts - {""}) == len(line):
                found.setdefault("words", [*map(as_label, values)])
            elif steps <= {1, *_DATE_STEPS} and whole[0] in _DATES:
                return [self._heading(*cell) for cell in cells]
            elif steps == {1}:
                found.setdefault("years" if whole[0] in _YEARS else "counts", values)
        counted: list[Value] = [float(count) for count in range(1, len(line) + 1)]
        return found.get("years") or found.get("words") or found.get("counts") or counted

    def _heading(self, row: int, column: int) -> str:
        value = self.cells[row, column]
        if isinstance(value, float) and int(value) in _DATES:
            return str(self.day_zero + timedelta(value))
        return as_label(value)


class Labels:
    def __init__(self, base: BaseCase, marks: Marks, ignored: Collection[Place] = ()) -> None:
        """The words in `ignored` cells label nothing."""
        self.base, self.model, self.marks, self._ignored = base, base.model, marks, ignored
        self._sheets: dict[int, _Words] = {}

    @cached_property
    def _defined(self) -> dict[Place, str]:
        """The name that keys each cell's stream. Crystal Ball's names are included, so that a seed keeps its draws."""
        return self._first_names(skipped=None)

    @cached_property
    def _readable(self) -> dict[Place, str]:
        return self._first_names(skipped=_ADD_IN_NAME)

    def _first_names(self, skipped: re.Pattern[str] | None) -> dict[Place, str]:
        found: dict[Place, str] = {}
        for (scope, _), (name, text) in sorted(self.model.names.items(), key=lambda item: item[0][1]):
            if skipped and skipped.fullmatch(name):
                continue
            if not name.startswith("_xl") and (named := find_area(self.model, text, scope)) and named[1].size == 1:
                found.setdefault((named[0], *named[1][:2]), name)
        return found

    def _words(self, sheet: int) -> _Words:
        if sheet not in self._sheets:
            cells = {place[1:]: value for place, value in self.base.results.items() if place[0] == sheet}
            cells |= {place[1:]: None for place in self.marks.trees if place[0] == sheet}  # a draw heads nothing
            cells |= {place[1:]: None for place in self._ignored if place[0] == sheet}
            self._sheets[sheet] = _Words(
                cells | self.model.sheets[sheet].values, dates.day_zero(self.model.date1904).date()
            )
        return self._sheets[sheet]

    def _around(self, place: Place) -> _Around:
        words = self._words(place[0])
        return _Around(words.left_of(*place[1:]), *words.above(*place[1:]), self.model.sheets[place[0]].name)

    def of_row(self, place: Place) -> str:
        return self._words(place[0]).left_of(*place[1:])

    def of_line(self, line: Sequence[Place]) -> str:
        """Return what a row or a column of cells is called."""
        around = self._around(line[0])
        return (around.left if line[0][1] == line[-1][1] else around.nearest_heading) or self.model.address(line[0])

    def periods(self, line: Sequence[Place]) -> list[Value]:
        return self._words(line[0][0]).periods([place[1:] for place in line])

    def keys(self, cells: Sequence[Named]) -> list[str]:
        """Return a key for each, all different. Each takes the plainest that is free, and given names choose first."""
        keys = [""] * len(cells)
        taken: Counter[str] = Counter()
        for index in sorted(range(len(cells)), key=lambda index: not cells[index][1]):
            for parts in self._key_candidates(*cells[index]):
                # A stream ignores case and outer spaces, so a key has none. No label has a line break or a tab.
                if not taken[key := "\n".join(filter(None, parts)).strip().casefold()]:
                    break
            taken[key] += 1
            keys[index] = key if taken[key] == 1 else f"{key}\t{taken[key]}"
        return keys

    def _key_candidates(self, place: Place, name: str) -> Iterator[list[str]]:
        """Yield the parts of a key, plainest first: the less it rests on, the fewer edits can change it."""
        if name := name or self._defined.get(place, ""):
            yield [name]
        left, first, nearest, sheet = self._around(place)
        plain = [name, left, self._words(place[0]).time_of(*place[1:])] if name or left else [self.model.address(place)]
        yield from (plain, [*plain, first], [*plain, first, nearest], [*plain, first, nearest, sheet])

    def distinct(self, cells: Sequence[Named]) -> list[str]:
        """Return a label for each, with no more added than tells it from the others."""
        labels = [
            name or self._readable.get(place) or self._around(place).left or self.model.address(place)
            for place, name in cells
        ]
        for detail in attrgetter("nearest_heading"), attrgetter("left"), attrgetter("sheet"):
            for alike in _repeated(labels):
                details = [detail(self._around(cells[index][0])) for index in alike]
                for index, more in zip(alike, details, strict=True) if len(set(details)) > 1 else ():
                    labels[index] = _joined(labels[index], more)
        for alike in _repeated(labels):
            addresses = [self.model.address(cells[index][0]) for index in alike]
            for index, address in zip(alike, addresses, strict=True) if len(set(addresses)) > 1 else ():
                labels[index] = _joined(labels[index], address)
        for alike in _repeated(labels):
            for count, index in enumerate(alike, 1):
                labels[index] += f" ({count})"
        return labels


def _repeated(labels: list[str]) -> list[list[int]]:
    places: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        places.setdefault(label.casefold(), []).append(index)
    return [alike for alike in places.values() if len(alike) > 1]
