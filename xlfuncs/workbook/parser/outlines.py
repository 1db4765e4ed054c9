"""Formulas that differ only in their references and constants, as =A1*2 and =C9*1.5 do.

They share an outline: the formula with a variable in place of each of those. An outline is parsed, bound and compiled
once, like a prepared statement in SQL. Each formula then only has its text split, which is far quicker.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW, Area, Place, column_number
from xlfuncs.workbook.functions.operands import Range, Sheets
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser import ast
from xlfuncs.workbook.parser.binder import Binder
from xlfuncs.workbook.parser.bound import BoundFormula
from xlfuncs.workbook.parser.literals import constant
from xlfuncs.workbook.parser.parser import MAX_LENGTH, Unreadable, parse

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_PIECE = re.compile(
    rf"""(?<![\w.$:!\\?])(
        {_CELL}(?::{_CELL})? | \d+\.?\d*(?:E[+-]?\d+)? | "[^"]*(?:""[^"]*)*"
        | (?:'[^']*'!|\w+!)(?:{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}) | \$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}
    )(?![\w.(:!?"])""",
    re.VERBOSE | re.ASCII,
)
_PLAIN_CELL = re.compile(r"\$?([A-Z]+)\$?(\d+)")
# What is left must hold nothing in which a piece could be mistaken, and no @RISK function, which reads its constants.
_NO_OUTLINE = re.compile(r"""["'\[{!\\]|risk|[^\x00-\x7f]""", re.IGNORECASE)

Piece = tuple[object, Form | None]
"""The value or the range that a piece of text stands for, and its form. None marks a piece that is neither."""


class Outlines:
    """Cuts the plain formulas of one sheet into their outlines and their pieces."""

    def __init__(self, binder: Binder, sheets: Sheets, sheet: int) -> None:
        self._binder, self._sheets, self._sheet = binder, sheets, sheet
        self._pieces: dict[str, Piece] = {}
        self._outlines: dict[tuple[object, ...], BoundFormula | None] = {}

    def cut(self, text: str, place: Place) -> tuple[BoundFormula, tuple[object, ...]] | None:
        """Return a formula's bound outline and the values of its variables, or None if it must be bound by itself."""
        parts, known = _PIECE.split(text), self._pieces
        if len(parts) == 1 or len(text) > MAX_LENGTH:
            return None
        values, forms = zip(*[known.get(each) or self._piece(each) for each in parts[1::2]], strict=True)
        key = *parts[::2], *forms
        if key not in self._outlines:
            self._outlines[key] = None if None in forms else self._bound(parts[::2], forms, place)
        outline = self._outlines[key]
        return (outline, values) if outline else None

    def _piece(self, text: str) -> Piece:
        piece: Piece = None, None
        if cell := _PLAIN_CELL.fullmatch(text):
            row, column = int(cell[2]), column_number(cell[1])
            if 0 < row <= LAST_ROW and column <= LAST_COLUMN:
                piece = Range(self._sheets, self._sheet, Area(row, column, row, column)), Form.CELL
        elif text[0] == '"' or (text[0].isdigit() and "!" not in text):
            piece = constant(text), Form.VALUE
        elif isinstance(node := _parsed(text), ast.Reference):
            sheet = self._binder.model.sheet_numbers.get(node.sheet.upper()) if node.sheet else self._sheet
            if sheet is not None:
                piece = Range(self._sheets, sheet, node.span.at(1, 1)), Form.CELL if node.span.is_cell else Form.ANY
        self._pieces[text] = piece
        return piece

    def _bound(self, between: Sequence[str], forms: Sequence[Form], place: Place) -> BoundFormula | None:
        if _NO_OUTLINE.search("".join(between)):
            return None
        names = [f"\\{slot}" for slot in range(len(forms))]  # Excel allows a name to start with a backslash.
        try:
            tree = _outline_tree("".join(text + name for text, name in zip(between, [*names, ""], strict=True)))
            if tree is None:
                return None
            outline = self._binder.bind(tree, place, False, list(zip(names, forms, strict=True)))
        except (Unreadable, RecursionError):
            return None
        return outline if outline.is_shareable and not outline.is_array else None


@lru_cache(4096)  # a batch loads one workbook many times
def _outline_tree(text: str) -> ast.Node | None:
    """Return an outline's tree, or None if a reference is left in it."""
    tree = parse(text)[0]
    return None if any(isinstance(node, ast.Reference) for node in ast.nodes(tree)) else tree


def _parsed(text: str) -> ast.Node | None:
    try:
        return parse(text)[0]
    except Unreadable:
        return None
