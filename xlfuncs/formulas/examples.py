"""A formula's worked examples: the reference page shows them, and the tests run them on every host."""

import json
import re
from dataclasses import dataclass
from typing import Any

from xlfuncs.cells.values import Rows, Value
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.cells import plain, typed_value

_TOKEN = re.compile(r'"(?:[^"]|"")*"|[{},;]|[^\s{},;"]+')

_TABLE = re.compile(r' ?(\{"[^;}]*,[^}]*\})')
_LONGEST_LINE = 100


@dataclass(frozen=True)
class Example:
    text: str
    """As typed in a cell, with literal arguments only."""
    shown: str
    """A line for each row, with ` | ` between cells. Numbers may be rounded, and a text cut short with `...`.

    A date, such as 2026-01-31, stands for its serial number.
    """

    @property
    def wrapped(self) -> str:
        """The text for a page. In a long one, each row of a table with headings has a line of its own."""
        if len(self.text) <= _LONGEST_LINE:
            return self.text
        return _TABLE.sub(lambda table: "\n    " + table[1].replace("; ", ";\n     "), self.text)

    @property
    def args(self) -> list[Value | Rows]:
        pieces, depth = ["["], 0
        for token in _TOKEN.findall(self.text[self.text.index("(") + 1 : -1]):
            if token == "," and not depth and pieces[-1] in ("[", ","):
                pieces.append("null")
            depth += (token == "{") - (token == "}")
            value = token[1:-1].replace('""', '"') if token[0] == '"' else typed_value(token)
            pieces.append({"{": "[[", "}": "]]", ";": "],[", ",": ","}.get(token) or json.dumps(value))
        args: list[Value | Rows] = json.loads("".join(pieces) + "]")
        return args

    @property
    def rows(self) -> list[list[str]]:
        return [[cell.strip() for cell in line.split("|")] for line in self.shown.splitlines()]

    def matches(self, result: Any) -> bool:
        """Tell whether a host's result, one cell or a list of rows, is the one shown."""
        rows = result if isinstance(result, list | tuple) else [[result]]
        if list(map(len, rows)) != list(map(len, self.rows)):
            return False
        return all(
            shows(*pair) for got, shown in zip(rows, self.rows, strict=True) for pair in zip(got, shown, strict=True)
        )


def shows(cell: Any, text: str) -> bool:
    """Tell whether a cell reads as `text`, to the digits that `text` has."""
    if isinstance(cell, FormulaError):
        return cell.code == text
    number = plain(typed_value(text))
    if isinstance(cell, str):
        same = text.strip('"') == cell or (text.endswith("...") and cell.startswith(text[:-3]))
        return same and isinstance(number, str) and not text.startswith("#")
    if isinstance(cell, bool) or not isinstance(number, float) or not isinstance(cell, int | float):
        return cell is number
    digits, _, exponent = text.lower().removesuffix("%").partition("e")
    places = len(digits.partition(".")[2]) + 2 * text.endswith("%") - int(exponent or 0)
    # A whole number is exact, or "0" would stand for any small probability.
    return bool(abs(cell - number) <= (0.5000001 * 10.0**-places if places else 1e-9 * max(abs(number), 1)))
