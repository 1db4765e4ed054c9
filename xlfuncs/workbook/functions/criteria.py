"""The tests that lookups put to a cell, and Excel's rules for a criterion such as ">5" or "north*"."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from xlfuncs.cells.values import ERRORS, Value
from xlfuncs.workbook.functions.coercion import TRUTHS, parse_number
from xlfuncs.workbook.functions.lookup_index import NUMBER, CellTest, Index, sort_key
from xlfuncs.workbook.functions.wildcards import has_wildcards, longest_literal, wildcard

_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGNS = "<>", *_ORDERS, "="  # A sign stands before any that it starts with.


class Equal(CellTest):
    """The same value of the same kind, in any case. Numbers must agree in every bit, unlike those that = compares."""

    def __init__(self, target: Value) -> None:
        self.target = target
        self.identity = self.key = sort_key(target)

    def passes(self, cell: Value) -> bool:
        return type(cell) is type(self.target) and sort_key(cell) == self.key

    def groups(self, index: Index) -> Iterable[list[int]]:
        return [index.places.get(self.key, [])]

    def scan(self, cells: list[Value]) -> int | None:
        if not isinstance(self.target, float | bool):
            return super().scan(cells)
        with suppress(ValueError):
            at = cells.index(self.target)
            while not self.passes(cells[at]):  # To Python, TRUE is 1.
                at = cells.index(self.target, at + 1)
            return at
        return None


class Unequal(CellTest):
    """Any other value. It finds the end of a run of equal ones."""

    is_indexed = False

    def __init__(self, target: Value) -> None:
        self.identity = self.key = sort_key(target)

    def passes(self, cell: Value) -> bool:
        return sort_key(cell) != self.key

    def first_in(self, index: Index, start: int) -> int | None:
        places = index.places.get(self.key, [])
        first = bisect_left(places, start)
        # Along a run without gaps, a position and its place in the list rise together.
        end = bisect_right(range(len(places)), start - first, first, key=lambda at: places[at] - at)
        after = start + end - first
        return after if after < len(index.cells) else None


class OfKind(CellTest):
    """Any number, any text or any logical, as the example is."""

    def __init__(self, example: Value) -> None:
        self.identity = type(example)

    def passes(self, cell: Value) -> bool:
        return type(cell) is self.identity

    def scan(self, cells: list[Value]) -> int | None:
        with suppress(ValueError):
            return operator.indexOf(map(type, cells), self.identity)
        return None


class Pattern(CellTest):
    """A text that fits a pattern with wildcards."""

    def __init__(self, pattern: str) -> None:
        self.identity = self.pattern = pattern
        self._fits = wildcard(pattern).fullmatch

    def passes(self, cell: Value) -> bool:
        return type(cell) is str and self._fits(cell) is not None

    def groups(self, index: Index) -> Iterable[list[int]]:
        candidates = (index.places[key] for key in index.texts_containing(longest_literal(self.pattern)))
        return (places for places in candidates if self.passes(index.cells[places[0]]))


class Amount(CellTest):
    """A number, or a text that reads as it."""

    def __init__(self, number: float) -> None:
        self.identity = self.number = number

    def passes(self, cell: Value) -> bool:
        if type(cell) is str:
            return parse_number(cell) == self.number
        return type(cell) is float and cell == self.number

    def groups(self, index: Index) -> Iterable[list[int]]:
        keys = (NUMBER, self.number), *index.numeric_texts.get(self.number, ())
        return [index.places[key] for key in keys if key in index.places]


class Empty(CellTest):
    """A blank, or a text of no characters."""

    identity = None

    def passes(self, cell: Value) -> bool:
        return cell is None or cell == ""


class Ordered(CellTest):
    """A value of the target's own kind that is above or below it."""

    is_indexed = False

    def __init__(self, sign: str, target: Value) -> None:
        self.compare, self.bound = _ORDERS[sign], sort_key(target)[1]
        self.kind = type(target) if isinstance(target, float | str | bool) else None  # Blanks and errors have no order.
        self.identity = sign, self.kind, self.bound

    def passes(self, cell: Value) -> bool:
        return type(cell) is self.kind and self.compare(cell.lower() if type(cell) is str else cell, self.bound)


class Not(CellTest):
    """Whatever fails another test."""

    is_indexed = False

    def __init__(self, test: CellTest) -> None:
        self.test, self.identity = test, (type(test), test.identity)

    def passes(self, cell: Value) -> bool:
        return not self.test.passes(cell)


def equal_or_pattern(target: Value) -> CellTest:
    """Return the test for a value that is sought, in which a text may have wildcards."""
    return Pattern(target) if type(target) is str and has_wildcards(target) else Equal(target)


def parse_criterion(criterion: Value) -> CellTest:
    """Return the test that a criterion of COUNTIFS and the like puts to each cell. A blank criterion means 0."""
    if criterion == "":
        return Empty()
    sign, target = (
        sign_and_target(criterion) if type(criterion) is str else ("", 0.0 if criterion is None else criterion)
    )
    if sign in _ORDERS:
        return Ordered(sign, target)
    if sign == "<>":
        return Not(equal_or_pattern(target))  # "=5" counts the text "5", and so does "<>5".
    return Amount(target) if type(target) is float else equal_or_pattern(target)


def criterion_test(criterion: Value) -> Callable[[Value], bool]:
    """Return a criterion as a function of a cell."""
    return parse_criterion(criterion).passes


def sign_and_target(criterion: str) -> tuple[str, Value]:
    """Split a criterion into its comparison, which may be "", and the value that follows."""
    sign = next(filter(criterion.startswith, _SIGNS), "")
    written = criterion[len(sign) :]
    if (number := parse_number(written)) is not None:
        return sign, number
    return sign, ERRORS.get(written.upper()) or TRUTHS.get(written.lower(), written or None)
