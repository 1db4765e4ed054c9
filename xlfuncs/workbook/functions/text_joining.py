"""Functions that join many values into one text, or split a text at its delimiters."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, cycle
from typing import Annotated, TypeAlias

from xlfuncs.cells.values import CALC, MAX_TEXT, NA, VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import to_integer, to_text, to_value
from xlfuncs.workbook.functions.operands import OMITTED, Array, Cells, Operand, refuse_large
from xlfuncs.workbook.functions.registry import ArrayOrValue, Parameter, Takes, function
from xlfuncs.workbook.functions.text import lower, refuse_long


def _to_flag(operand: Operand) -> bool:
    if (number := to_integer(operand)) not in (0, 1):
        raise VALUE
    return number == 1


def _to_fallback(operand: Operand) -> Value:
    value = NA if operand is OMITTED else to_value(operand)
    return "" if value is None else value


Flag: TypeAlias = Annotated[bool, Parameter(Takes.VALUE, _to_flag, bool)]
"""An option that is 0 or 1, and no other number."""
Fallback: TypeAlias = Annotated[Value, Parameter(Takes.VALUE, _to_fallback, str)]
"""What stands where there is no piece of text. Left out, it is #N/A."""


def _joined(pieces: Iterable[str]) -> str:
    kept, length = [], 0
    for piece in pieces:
        refuse_long(length := length + len(piece))
        kept.append(piece)
    return "".join(kept)


@function("CONCATENATE")
def concatenate(first: str, *others: str) -> str:
    return first + "".join(others)


@function("CONCAT")
def concat(first: Cells, *others: Cells) -> str:
    return _joined(to_text(cell) for cells in (first, *others) for cell in cells.filled())


@function("TEXTJOIN")
def text_join(delimiters: Cells, skip_empty: bool | None = None, *values: Cells) -> str:
    """Join texts, taking the delimiters in turn."""
    if not values:
        raise VALUE
    gaps = [to_text(cell) for cell in delimiters.array().cells]
    if skip_empty is False and any(gaps):
        # Each round of the delimiters adds a character at least.
        refuse_long((sum(cells.height * cells.width for cells in values) - 1) // len(gaps))
        pieces = [to_text(cell) for cells in values for cell in cells.array().cells]
    else:
        pieces = [text for cells in values for cell in cells.filled() if (text := to_text(cell))]
    return _joined(chain.from_iterable(zip(chain([""], cycle(gaps)), pieces, strict=False)))


@function("VALUETOTEXT")
def value_to_text(value: Value, strict: Flag = False) -> str:
    """Write any value as text. The strict form puts quotes around a text, as a formula would."""
    if isinstance(value, FormulaError):
        return value.code
    return '"' + value.replace('"', '""') + '"' if strict and isinstance(value, str) else to_text(value)


@function("ARRAYTOTEXT")
def array_to_text(array: ArrayOrValue, strict: Flag = False) -> str:
    if isinstance(array, Cells) and array.height * array.width > MAX_TEXT:
        raise VALUE
    values = array.array().rows if isinstance(array, Cells) else [[to_value(array)]]
    rows = [[value_to_text(cell, strict) for cell in row] for row in values]
    refuse_long(sum(map(len, chain.from_iterable(rows))))
    return "{" + ";".join(map(",".join, rows)) + "}" if strict else ", ".join(chain.from_iterable(rows))


def _delimiter_spans(text: str, delimiters: Cells, any_case: bool, from_end: bool = False) -> list[tuple[int, int]]:
    """Return where each delimiter starts and ends, in the order in which a search from either end meets them."""
    marks = [to_text(cell) for cell in delimiters.array().cells]
    if any_case:
        text, marks = lower(text), [lower(mark) for mark in marks]
    step = -1 if from_end else 1
    spans = [found.span() for found in re.finditer("|".join(re.escape(mark[::step]) for mark in marks), text[::step])]
    return [(len(text) - end, len(text) - start) for start, end in spans] if from_end else spans


def _delimiter_span(
    text: str, delimiters: Cells, instance: float | None, any_case: bool, match_end: bool
) -> tuple[int, int] | None:
    """Return where one delimiter is. A negative instance counts from the end."""
    which = 1 if instance is None else int(instance // 1)
    shortest = min(len(to_text(cell)) for cell in delimiters.array().stored)
    if not which or (instance is not None and max(abs(which), shortest) > len(text)):
        raise VALUE
    spans = _delimiter_spans(text, delimiters, any_case, which < 0)
    if spans and spans[0][0] == spans[0][1]:
        return spans[0]  # An empty delimiter matches at once, however often it is asked for.
    if match_end:
        spans.append((0, 0) if which < 0 else (len(text), len(text)))
    return spans[abs(which) - 1] if abs(which) <= len(spans) else None


def _declare_side(name: str, side: Callable[[str, int, int], str]) -> None:
    """Declare TEXTBEFORE or TEXTAFTER. `side` takes the text, and where the delimiter starts and ends in it."""

    @function(name)
    def text_beside(
        text: str,
        delimiters: Cells,
        instance: float | None = None,
        any_case: Flag = False,
        match_end: Flag = False,
        if_not_found: Fallback = NA,
    ) -> Value:
        span = _delimiter_span(text, delimiters, instance, any_case, match_end)
        return side(text, *span) if span else if_not_found


_declare_side("TEXTBEFORE", lambda text, start, _: text[:start])
_declare_side("TEXTAFTER", lambda text, _, end: text[end:])


def _split(text: str, delimiters: Cells | None, skip_empty: bool, any_case: bool) -> list[str]:
    spans = []
    if delimiters is not None:
        if not all(map(to_text, delimiters.array().stored)):
            raise VALUE
        spans = _delimiter_spans(text, delimiters, any_case)
    edges = [0, *chain.from_iterable(spans), len(text)]
    pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [piece for piece in pieces if piece or not skip_empty]


@function("TEXTSPLIT")
def text_split(
    text: str,
    across: Cells | None = None,
    down: Cells | None = None,
    skip_empty: bool = False,
    any_case: Flag = False,
    padding: Fallback = NA,
) -> Array:
    if not text or (across is None and down is None):
        raise VALUE
    lines = _split(text, down, skip_empty, any_case)
    rows = [row for line in lines if (row := _split(line, across, skip_empty, any_case))]
    if not rows:
        raise CALC
    width = max(map(len, rows))
    refuse_large(len(rows), width)
    return Array.from_rows([[*row, *[padding] * (width - len(row))] for row in rows])
