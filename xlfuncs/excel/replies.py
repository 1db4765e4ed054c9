"""What COM brings from Excel, as cells, and a formula's answer, as the reply that bridge.bas reads.

COM cannot carry an error value from Python to Excel. So a reply lists its errors beside its cells, where no text of
the user's can be taken for one, and the bridge writes them in.
"""

import logging
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from xlfuncs.errors import NO_MEMORY, FormulaError, bug_message
from xlfuncs.formulas import CATALOGUE

logger = logging.getLogger(__name__)

# The numbers that VBA's CVErr takes.
ERROR_NUMBERS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
}
_ERROR_CODES = {number: code for code, number in ERROR_NUMBERS.items()}

# An error arrives as the integer 0x800A0000 + its number, signed. A number in a cell always arrives as a float.
_COM_ERRORS = range(-0x7FF60000, -0x7FF50000)

# xlwings' users found that Excel rejects a whole array of Variants with a longer text. It takes an array of Strings.
LONGEST_TEXT_IN_MIXED_ARRAY = 255


class Reply(NamedTuple):
    """A formula's answer, in the order in which the bridge reads it."""

    as_strings: bool
    """Whether the cells must reach Excel as an array of Strings."""
    cells: list[list[float | str | bool | None]]
    """Always rows, with None where an error belongs."""
    errors: list[tuple[int, int, int, str]]
    """Row and column from 0, the number for CVErr, and the message, which is empty if the error only passes through."""


def answer(name: str, arguments: Sequence[object]) -> Reply:
    """Calculate one formula from the raw values that COM brought."""
    try:
        result = CATALOGUE[name].call([_argument(value) for value in arguments])
        return _reply(name, result if isinstance(result, list) else [[result]])
    except FormulaError as refusal:
        return _reply(name, [[refusal]])
    except MemoryError:
        return _reply(name, [[FormulaError(NO_MEMORY)]])
    except Exception as bug:
        logger.exception("%s failed", name)
        return _reply(name, [[FormulaError(bug_message(bug))]])


def _argument(value: Any) -> Any:
    if not isinstance(value, tuple):
        return _cell(value)
    # VBA holds one row, such as {1,2,3}, in an array of one dimension.
    rows = value if value and isinstance(value[0], tuple) else (value,)
    if int not in map(type, chain.from_iterable(rows)):
        return rows
    return [[_cell(cell) for cell in row] for row in rows]


def _cell(value: object) -> object:
    if isinstance(value, int) and value in _COM_ERRORS:
        return FormulaError(code=_ERROR_CODES.get(value - _COM_ERRORS.start, "#VALUE!"))
    return value


def _reply(name: str, rows: list[list[Any]]) -> Reply:
    """Return the reply for these rows. They are changed in place: a copy would cost more than most formulas do."""
    types = set(map(type, chain.from_iterable(rows)))
    if types == {float}:
        return Reply(False, rows, [])
    all_text = types <= {str, type(None)}
    errors = []
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            if type(cell) is float:
                continue
            if isinstance(cell, str) and not all_text and (length := _length(cell)) > LONGEST_TEXT_IN_MIXED_ARRAY:
                cell = FormulaError(
                    f"this answer has {length:,} characters, and Excel takes {LONGEST_TEXT_IN_MIXED_ARRAY} at most "
                    "from an add-in beside numbers or errors. Mend the other errors, or calculate it in its own cell."
                )
            if isinstance(cell, FormulaError):
                number = ERROR_NUMBERS.get(cell.code, ERROR_NUMBERS["#VALUE!"])
                errors.append((r, c, number, cell.message and f"{name}: {cell.message}"))
                row[c] = None
            elif cell is None:
                row[c] = ""  # Excel would show an empty value as 0
            elif type(cell) is int:
                row[c] = float(cell)  # 32-bit VBA has no type for a large integer
    return Reply(all_text, rows, errors)


def _length(text: str) -> int:
    """Return a text's length as Excel counts it, in which an emoji is two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
