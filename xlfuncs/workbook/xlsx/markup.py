"""How cells are written in a sheet's XML. Sheets are read by pattern, because a tree costs too much time and memory."""

import re
from functools import cache, lru_cache
from html import escape, unescape

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
ANY_PREFIX = r"(?:\w+:)?"
"""Matches the namespace prefix of a tag, if it has one."""

_ATTRIBUTE = re.compile(r'([\w:]+)="([^"]*)"')
_ENTITY = re.compile(r"&#?\w+;")
_CODED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_NEEDS_CARE = re.compile(r"[&<>_\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_PHONETIC = re.compile(r"<(?:\w+:)?rPh\b.*?</(?:\w+:)?rPh>", re.DOTALL)
_SIMPLE = re.compile(r"(?:<is>|)<t>([^<&_\r]*+)</t>(?:</is>|)")
_RUN = re.compile(r"<(?:\w+:)?t(?:\s[^>]*)?>([^<]*)</")


@cache
def row_pattern(p: str) -> re.Pattern[str]:
    """Match a row's start tag, with its attributes and the slash of an empty row."""
    return re.compile(rf"<{p}row\b((?:[^>/]++|/(?!>))*+)(/?)>")


@cache
def cell_pattern(p: str) -> re.Pattern[str]:
    """Match a cell: column, other attributes, the formula's attributes, text and end, the value, and the rest."""
    # An empty alternative, (?:x|), is matched faster than (?:x)? is.
    start = rf'<{p}c(?: r="([A-Z]++)[0-9]++"|\b)([^>/]*+)'
    formula = rf"(?:\s*+<{p}f\b([^>/]*+)(?:>([^<]*+)</{p}f>|/>)|)"
    value = rf"()(?:\s*+<{p}v\b[^>/]*+/?>((?<=/>)|[^<]*+)(?:</{p}v>|)|)"  # <v/> is empty text
    return re.compile(rf"{start}(?:>{formula}{value}(?:</{p}c>|(.*?)</{p}c>)|/>)", re.DOTALL)


@lru_cache(maxsize=4096)
def attributes(text: str) -> dict[str, str]:
    """Return a tag's attributes. The result is shared: do not change it."""
    return dict(_ATTRIBUTE.findall(text))


def format_attributes(found: dict[str, str]) -> str:
    return "".join(f' {name}="{value}"' for name, value in found.items())


def is_on(flag: str | None) -> bool:
    return flag in ("1", "true")


def unescaped(xml: str) -> str:
    xml = xml.replace("\r\n", "\n")
    if "&" in xml:
        xml = xml.replace("&gt;", ">").replace("&lt;", "<").replace("&quot;", '"')  # the common ones, quickly
    return _ENTITY.sub(lambda entity: unescape(entity[0]), xml) if "&" in xml else xml


def decoded(text: str) -> str:
    """Undo the _x000A_ escapes of characters that XML cannot hold."""
    return _CODED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def encoded(text: str) -> str:
    if not _NEEDS_CARE.search(text):
        return text
    return _NEEDS_CODE.sub(lambda character: f"_x{ord(character[0]):04X}_", escape(text, quote=False))


def rich_text(xml: str) -> str:
    """Return the text of a shared or inline string."""
    if simple := _SIMPLE.fullmatch(xml):
        return simple[1]
    return decoded(unescaped("".join(_RUN.findall(_PHONETIC.sub("", xml) if "rPh" in xml else xml))))


@lru_cache(maxsize=4096)  # Dates repeat, and a chart copies numbers that its sheet has just written.
def number_text(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")
