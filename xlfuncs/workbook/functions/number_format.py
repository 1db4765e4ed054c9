"""TEXT, FIXED and DOLLAR: a value written in one of Excel's number formats. Each format is compiled once."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from xlfuncs.cells.values import VALUE, Value
from xlfuncs.workbook.functions.coercion import checked, parse_number, to_text
from xlfuncs.workbook.functions.comparison import COMPARISONS
from xlfuncs.workbook.functions.date_format import is_time_code, moment_writer
from xlfuncs.workbook.functions.number_format_tokens import PADDING, Tokens, literal, sections_of
from xlfuncs.workbook.functions.operands import NotCalculated
from xlfuncs.workbook.functions.registry import function
from xlfuncs.workbook.functions.rounding import in_units, round_
from xlfuncs.workbook.functions.text import refuse_long

_Writer = Callable[[float], tuple[str, bool]]
"""Writes a number that is not negative, and says whether it shows as more than zero."""

_GENERAL_WIDTH = 11
_MOST_DECIMALS = 127
_LONGEST_FORMAT = 255  # Excel's own limit
_USUAL_CONDITIONS = {1: [""], 2: ["[>=0]", ""], 3: ["[>0]", "[<0]", ""]}  # by the number of sections


class _Section(NamedTuple):
    applies: Callable[[float], bool] | None
    signed: bool  # whether a negative number still needs its minus sign
    tokens: Tokens


@function("TEXT")
def formatted(value: Value, code: str) -> str:
    cell = checked(value)
    if len(code) > _LONGEST_FORMAT:
        raise VALUE
    if isinstance(cell, str) and (number := parse_number(cell)) is not None:
        cell = number
    if isinstance(cell, str | bool):
        sections = sections_of(code)
        tokens = sections[-1] if len(sections) == 4 or "@" in sections[-1] else ("@",)
        refuse_long(tokens.count("@") * len(text := to_text(cell)))
        return "".join(text if token == "@" else literal(token) for token in tokens)
    return _formatted_number(cell or 0.0, code)


@function("FIXED")
def fixed(number: float, decimals: int | None = None, no_commas: bool = False) -> str:
    return _with_decimals(number, decimals, "0{0}" if no_commas else "#,##0{0}")


@function("DOLLAR")
def dollar(number: float, decimals: int | None = None) -> str:
    return _with_decimals(number, decimals, "$#,##0{0};($#,##0{0})")


def _with_decimals(number: float, decimals: int | None, code: str) -> str:
    places = 2 if decimals is None else decimals
    if places > _MOST_DECIMALS:
        raise VALUE
    return _formatted_number(round_(number, places), code.format("." + "0" * places if places > 0 else ""))


def _formatted_number(number: float, code: str) -> str:
    for applies, signed, tokens in _number_sections(code):
        if applies is None or applies(number):
            write, is_moment = _writer(tokens)
            if is_moment:
                return write(number if signed else abs(number))[0]
            written, shows = write(abs(number))
            return "-" + written if number < 0 and signed and shows and tokens else written
    raise VALUE


@lru_cache(maxsize=1024)
def _number_sections(code: str) -> list[_Section]:
    sections = sections_of(code)
    if len(sections) > 1 and "@" in sections[-1]:
        sections = sections[:-1]
    stated = [next((token for token in tokens if token[:2] in ("[<", "[>", "[=")), "") for tokens in sections]
    found = []
    for tokens, own, usual in zip(sections, stated, _USUAL_CONDITIONS[min(len(sections), 3)], strict=False):
        applies = _condition(own or usual) if own or usual else None
        signed = (applies(0.0) or applies(float("inf"))) if applies else len(sections) == 1 or any(stated)
        found.append(_Section(applies, signed, tokens))
    return found


def _condition(token: str) -> Callable[[float], bool]:
    limit = token[1:-1].lstrip("<>=")
    test, bound = COMPARISONS.get(token[1:-1].removesuffix(limit)), parse_number(limit)
    if test is None or bound is None:
        raise VALUE
    return lambda number: test(number, bound)


@lru_cache(maxsize=1024)
def _writer(tokens: Tokens) -> tuple[_Writer, bool]:
    """Compile one section, and say whether it writes a date or a time."""
    if any(map(is_time_code, tokens)):
        write = moment_writer(tokens)
        return lambda moment: (write(moment), True), True
    if not _places(tokens):
        return partial(_without_placeholders, tokens), False
    if "/" in tokens[1:] and tokens[tokens.index("/", 1) - 1] in PADDING:
        raise NotCalculated("TEXT does not write fractions. Use a format with decimals")
    return _Digits(tokens).write, False


def _without_placeholders(tokens: Tokens, number: float) -> tuple[str, bool]:
    pieces = (_general(number) if token.lower() in ("general", "@") else literal(token) for token in tokens)
    return "".join(pieces), number > 0


class _Digits:
    """A section with digit placeholders, cut into its whole part, its fraction and its exponent."""

    def __init__(self, tokens: Tokens) -> None:
        tokens, thousands, self.grouped = _without_commas(tokens)
        self.shift = 2 * tokens.count("%") - 3 * thousands
        marker = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
        point = tokens.index(".") if "." in tokens[:marker] else marker
        self.whole, self.fraction, self.power = tokens[:point], tokens[point:marker], tokens[marker:]
        self.places = _places(self.fraction)
        # Most formats are a plain number with a text on either side, which Python can write at once.
        outline = "".join(token if token in (*PADDING, ".") else "x" for token in tokens)
        plain = None if self.power else re.fullmatch(r"(x*)#*0(?:\.0+)?(x*)", outline)
        self.around = plain and ["".join(map(literal, tokens[slice(*plain.span(side))])) for side in (1, 2)]

    def write(self, number: float) -> tuple[str, bool]:
        exponent = self._exponent(number) if self.power else 0
        units = in_units(number, self.places + self.shift - exponent)
        whole, rest = divmod(units, 10**self.places)
        decimals = f"{rest:0{self.places}}" if self.places else ""
        if self.around:
            digits = f"{whole:,}" if self.grouped else str(whole)
            return f"{self.around[0]}{digits}{decimals and '.'}{decimals}{self.around[1]}", units > 0
        left = iter(decimals.rstrip("0"))
        written = _whole(str(whole or ""), self.whole, self.grouped)
        written += "".join(next(left, PADDING[each]) if each in PADDING else literal(each) for each in self.fraction)
        if self.power:
            letter, sign = self.power[0][0], self.power[0][1]
            written += letter + ("-" if exponent < 0 else sign.strip("-")) + _whole(str(abs(exponent)), self.power[1:])
        return written, units > 0

    def _exponent(self, number: float) -> int:
        """Return the power of ten, which moves in steps of the number of digits before the point."""
        step = max(_places(self.whole), 1)
        exponent = (_magnitude(number) + self.shift) // step * step if number else 0
        overflows = in_units(number, self.places + self.shift - exponent) >= 10 ** (step + self.places)
        return exponent + step if overflows else exponent


def _magnitude(number: float) -> int:
    return int(f"{number:.14e}".partition("e")[2])


def _places(tokens: Tokens) -> int:
    return sum(token in PADDING for token in tokens)


def _without_commas(tokens: Tokens) -> tuple[Tokens, int, bool]:
    """Take out the commas that follow a digit: between digits they group, and after the last they divide by 1,000."""
    kept: list[str] = []
    thousands, grouped = 0, False
    for at, token in enumerate(tokens):
        if token != "," or not kept or kept[-1] not in (*PADDING, "."):
            kept.append(token)
        elif next((later for later in tokens[at:] if later != ","), "") in PADDING:
            grouped = True
        else:
            thousands += 1
    return tuple(kept), thousands, grouped


def _whole(digits: str, tokens: Tokens, grouped: bool = False) -> str:
    """Fill placeholders from the right. The first takes all the digits that are left."""
    spare = max(len(digits) - _places(tokens), 0)
    first = next((at for at, token in enumerate(tokens) if token in PADDING), len(tokens))
    pieces, place = [], 0
    for token in reversed([*tokens[:first], *"#" * spare, *tokens[first:]]):
        if token not in PADDING:
            pieces.append(literal(token))
            continue
        digit = digits[-place - 1] if place < len(digits) else PADDING[token]
        pieces.append(digit + "," if grouped and place and place % 3 == 0 and digit.isdigit() else digit)
        place += 1
    return "".join(reversed(pieces))


def _general(number: float) -> str:
    """Write a number in eleven characters."""
    if len(full := to_text(number)) <= _GENERAL_WIDTH and "E" not in full:
        return full
    if -5 < (magnitude := _magnitude(number)) < _GENERAL_WIDTH:
        return to_text(round_(number, max(_GENERAL_WIDTH - 2 - max(magnitude, 0), 0)))
    return _formatted_number(number, "0.#####E+00").replace(".E", "E")
