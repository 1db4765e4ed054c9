"""A formula's syntax tree. Its references move with the cell, so a formula that is filled down is parsed once."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW, Area, column_letters

_EXCELS_PREFIX = re.compile(r"^(?:_XLFN\.|_XLWS\.|_XLPM\.)+")


class Index(NamedTuple):
    """A row or a column: a number, or where it moves, a distance from the formula's own."""

    number: int
    moves: bool = False

    def at(self, own: int, last: int) -> int:
        return (own + self.number - 1) % last + 1 if self.moves else self.number

    def template_text(self, axis: str) -> str:
        """Return text for a Template, where axis is R or C."""
        if self.moves:
            return f"\0{axis}{self.number}\0"
        return f"${self.number if axis == 'R' else column_letters(self.number)}"


class Span(NamedTuple):
    """An area whose edges may move."""

    top: Index
    left: Index
    bottom: Index
    right: Index

    @classmethod
    def fixed(cls, area: Area) -> "Span":
        return cls(*map(Index, area))

    def at(self, row: int, column: int) -> Area:
        top, bottom = sorted((self.top.at(row, LAST_ROW), self.bottom.at(row, LAST_ROW)))
        left, right = sorted((self.left.at(column, LAST_COLUMN), self.right.at(column, LAST_COLUMN)))
        return Area(top, left, bottom, right)

    @property
    def is_cell(self) -> bool:
        return self.top == self.bottom and self.left == self.right


class Constant(NamedTuple):
    text: str  # "" for a skipped argument


class Reference(NamedTuple):
    sheet: str | None  # as written, less quotes: Data, Jan:Dec or [1]Prices
    span: Span


class Name(NamedTuple):
    sheet: str | None
    name: str
    selector: str | None  # what stands in brackets after a table's name


class Call(NamedTuple):
    sheet: str | None
    name: str
    arguments: tuple["Node", ...]


class Operation(NamedTuple):
    operator: str  # also "()" for brackets, "," for a union, " " for an intersection and "call" for f(x)(y)
    operands: tuple["Node", ...]


Node = Constant | Reference | Name | Call | Operation


def plain_name(stored: str) -> str:
    """Return a function's or a variable's name in capitals, less the prefix that Excel stores but does not show."""
    return _EXCELS_PREFIX.sub("", stored.upper()) if stored[:1] == "_" else stored.upper()


def children(node: Node) -> tuple[Node, ...]:
    return node.arguments if isinstance(node, Call) else node.operands if isinstance(node, Operation) else ()


def nodes(tree: Node) -> Iterator[Node]:
    """Yield every part of a formula, each before its own parts and from left to right."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(children(node))
