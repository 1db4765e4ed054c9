"""What systems write beside an amount: its currency, and Cr or Dr for its side."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

_SIDE = re.compile(r"(?<![a-z])(cr|dr)\.?$|^(cr|dr)\.?(?![a-z])", re.IGNORECASE)
_CURRENCY = re.compile(r"(?<![A-Za-z])(?:[A-Z]{0,2}\$|[A-Z]{3}|kr\.?|zł)(?![A-Za-z])|[^\w\s\x00-\x7f]")
_SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "kr.": "kr"}
_SIGNED = re.compile(r"[-+(\u2212\u2013]")


class Amount(NamedTuple):
    numeral: str
    """The number alone. A debit has a minus sign, since reports count income as positive."""
    currency: str = ""
    side: str = ""


def parse_amount(text: str) -> Amount:
    """Take the currency and the side off a text such as "NGN 1,200.50 Cr". Any other words stay in the numeral."""
    side = currency = ""
    if not any(map(str.isdigit, text)):
        return Amount(text)
    if (found := _SIDE.search(text)) and not _SIGNED.search(text):
        side, text = (found[1] or found[2]).lower(), _SIDE.sub("", text, count=1).strip()
    for found in _CURRENCY.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        inside = any(map(str.isdigit, before)) and any(map(str.isdigit, after))
        if not inside and _is_currency(found[0]):
            currency, text = _SYMBOLS.get(found[0], found[0]), (before + after).strip()
            break
    return Amount(f"-{text}" if side == "dr" else text, currency, side)


def _is_currency(mark: str) -> bool:
    if mark.isalpha() and mark.isupper():
        return mark in _SYMBOLS or mark in _iso_codes()
    return len(mark) > 1 or unicodedata.category(mark) == "Sc"


@cache
def _iso_codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()
