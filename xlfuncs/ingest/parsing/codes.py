"""Codes of accounts and units, which change their spelling when a program takes them for numbers.

pandas writes 4000 as 4000.0. Excel saves 0400 as 400 and 4000.10 as 4000.1, and may show 4000 as 4,000.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from xlfuncs.ingest.parsing.text import folded

_ZERO_FRACTION = re.compile(r"(\d+)[.,]00?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,']\d{3})+(?:\.\d+)?")
_NUMBER = re.compile(r"0*(\d+)(?:[.,](\d*?)0*)?")
_EXPONENT = re.compile(r"(\d)\.(\d+)e\+(\d\d)")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")


def without_zero_fraction(name: str) -> str:
    """Return 4000 for 4000.0, and any other name as it is."""
    match = _ZERO_FRACTION.fullmatch(name)
    return match[1] if match else name


def canonical_code(name: str) -> str:
    """Return a name without its spaces and, if it is a number, without its separators and padding zeros."""
    text = folded(name).replace(" ", "")
    # Excel shows a long code as 1.23E+11, which has lost digits. Only an exponent that has them all is read.
    if (power := _EXPONENT.fullmatch(text)) and len(power[2]) >= int(power[3]):
        text = f"{power[1]}{power[2][: int(power[3])]}.{power[2][int(power[3]) :]}"
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[,']", "", text)
    # 4.000 may be 4 or 4000, so it stays as it is.
    number = None if _DOTTED_THOUSANDS.fullmatch(text) else _NUMBER.fullmatch(text)
    return ".".join(filter(None, number.groups())) if number else text


def by_canonical_code(names: Iterable[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for name in names:
        found[canonical_code(name)].add(name)
    return dict(found)


def respellings(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Return the known spelling of each name that has another one.

    A list that has both 010 and 10 tells them apart, so then neither is respelled.
    """
    ours, theirs = by_canonical_code(names), by_canonical_code(known)
    pairs = (
        (*ours[form], *theirs[form])
        for form in ours.keys() & theirs.keys()
        if len(ours[form]) == len(theirs[form]) == 1
    )
    return {name: other for name, other in pairs if name != other}
