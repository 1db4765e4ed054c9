"""Functions that cut, search and change one text. The registry refuses any result that is too long for a cell.

LENB and the like count bytes only on a computer set to Chinese, Japanese or Korean. Elsewhere, and here, they do not.
"""

import re

from xlfuncs.cells.values import MAX_TEXT, NA, VALUE, Value
from xlfuncs.workbook.functions.coercion import to_number
from xlfuncs.workbook.functions.operands import NotCalculated
from xlfuncs.workbook.functions.registry import function
from xlfuncs.workbook.functions.wildcards import has_wildcards

_CONTROL_CHARACTERS = dict.fromkeys(range(32))
_SURROGATES = range(0xD800, 0xE000)
_LAST_CODE_POINT = 0x10FFFF
_FIRST_FULL_WIDTH = "\u3000"


def refuse_long(length: int) -> None:
    """Give #VALUE! for a text that no cell could hold, before any memory is taken for it."""
    if length > MAX_TEXT:
        raise VALUE


def _at_least(least: int, number: float) -> int:
    if number < least:
        raise VALUE
    return int(number)


@function("LEN", "LENB")
def length(text: str) -> float:
    return len(text)


@function("LEFT", "LEFTB")
def left(text: str, count: float = 1.0) -> str:
    return text[: _at_least(0, count)]


@function("RIGHT", "RIGHTB")
def right(text: str, count: float = 1.0) -> str:
    return text[max(len(text) - _at_least(0, count), 0) :]


@function("MID", "MIDB")
def middle(text: str, start: float, count: float) -> str:
    first = _at_least(1, start) - 1
    return text[first : first + _at_least(0, count)]


@function("REPLACE", "REPLACEB")
def replace(text: str, start: float, count: float, new: str) -> str:
    first = _at_least(1, start) - 1
    return text[:first] + new + text[first + _at_least(0, count) :]


@function("SUBSTITUTE")
def substitute(text: str, old: str, new: str, instance: float | None = None) -> str:
    which = None if instance is None else _at_least(1, instance)
    if not old:
        return text
    if which is None:
        refuse_long(len(text) + text.count(old) * (len(new) - len(old)))
        return text.replace(old, new)
    pieces = text.split(old)
    return old.join(pieces[:which]) + new + old.join(pieces[which:]) if which < len(pieces) else text


@function("REPT")
def repeat(text: str, times: float) -> str:
    count = _at_least(0, times)
    refuse_long(len(text) * count)
    return text * count if text else ""


@function("FIND", "FINDB")
def find(wanted: str, text: str, start: float = 1.0) -> float:
    if (at := text.find(wanted, _at_least(1, start) - 1)) < 0:
        raise VALUE
    return at + 1.0


@function("SEARCH", "SEARCHB")
def search(pattern: str, text: str, start: float = 1.0) -> float:
    """Find a text in any case, where ? is any character, * is any run of them, and ~ escapes the next."""
    if not has_wildcards(pattern):
        return find(lower(pattern), lower(text), start)
    if (at := _at_least(1, start) - 1) > len(text):
        raise VALUE
    runs = [""]
    for token in re.findall(r"(?s)~.?|.", lower(pattern)):
        if token == "*":
            runs.append("")
        else:
            runs[-1] += "." if token == "?" else re.escape(token.removeprefix("~"))
    # The first place of each run leaves the most room for the others, so no other place need be tried.
    starts, text = [], lower(text)
    for run in runs:
        if not (found := re.compile(run, re.DOTALL).search(text, at)):
            raise VALUE
        starts.append(found.start())
        at = found.end()
    return starts[0] + 1


@function("EXACT")
def exact(one: str, other: str) -> bool:
    return one == other


@function("LOWER")
def lower(text: str) -> str:
    """Change each character for one other, so that positions stay as they are."""
    changed = text.lower()
    return changed if len(changed) == len(text) else "".join(each.lower()[0] for each in text)


@function("UPPER")
def upper(text: str) -> str:
    """Change each character for one other. Excel leaves ß, where Python would write SS."""
    changed = text.upper()
    if len(changed) == len(text):
        return changed
    return "".join(each.upper() if len(each.upper()) == 1 else each for each in text)


@function("PROPER")
def proper(text: str) -> str:
    return re.sub(r"[^\W\d_]+", lambda word: upper(word[0][0]) + lower(word[0])[1:], text)


@function("TRIM")
def trim(text: str) -> str:
    return " ".join(filter(None, text.split(" ")))


@function("CLEAN")
def clean(text: str) -> str:
    return text.translate(_CONTROL_CHARACTERS)


@function("ASC")
def half_width(text: str) -> str:
    if max(text, default="") >= _FIRST_FULL_WIDTH:
        raise NotCalculated("what ASC does to full-width characters depends on the language of the computer")
    return text


@function("CHAR")
def character(code: int) -> str:
    """Return a character of Windows-1252. Its five unused codes stand for themselves."""
    if not 1 <= code <= 255:
        raise VALUE
    return bytes([code]).decode("cp1252", "ignore") or chr(code)


@function("CODE")
def code_of(text: str) -> float:
    point = code_point(text)
    if point <= 255 and character(int(point) or 1) == text[0]:
        return point
    if encoded := text[0].encode("cp1252", "ignore"):
        return encoded[0]
    raise NotCalculated(f'the CODE of "{text[0]}" depends on the language of the computer. Use UNICODE')


@function("UNICHAR")
def unicode_character(point: int) -> str:
    if not 1 <= point <= _LAST_CODE_POINT:
        raise VALUE
    if point in _SURROGATES:
        raise NA
    return chr(point)


@function("UNICODE")
def code_point(text: str) -> float:
    if not text:
        raise VALUE
    return ord(text[0])


@function("VALUE")
def value_of(value: Value) -> float:
    if isinstance(value, bool):
        raise VALUE
    return to_number(value)


@function("NUMBERVALUE")
def number_value(text: str, decimal_mark: str | None = None, group_mark: str | None = None) -> float:
    """Read a number with the given marks. Spaces count for nothing, and each % at the end divides by 100."""
    point = "." if decimal_mark is None else decimal_mark[:1]
    group = ("," if point != "," else " ") if group_mark is None else group_mark[:1]
    if not point or not group or point == group:
        raise VALUE
    written = "".join(text.split())
    whole, mark, fraction = written.rstrip("%").partition(point)
    if not written:
        return 0.0
    if group in fraction or {".", ","} & set(whole.replace(group, "") + fraction):
        raise VALUE
    number = to_number(whole.replace(group, "") + "." * len(mark) + fraction)
    return number / 100.0 ** (len(written) - len(written.rstrip("%")))
