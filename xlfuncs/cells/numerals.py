"""Numbers written as text, which may use either a point or a comma as the decimal mark."""

import math
import re
from typing import Literal, TypeAlias

Mark: TypeAlias = Literal[".", ","]

_CURRENCY = r"(?:(?:US|[ACRS]|HK|NZ)?\$|[€£¥₹₩₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł)"
_MINUS = r"[-\u2212\u2013]"
_FORMATTED = re.compile(
    rf"(?P<lead>{_CURRENCY})? ?(?P<open>\()? ?(?P<before>{_MINUS}|\+)? ?(?(lead)|{_CURRENCY}?) ?(?P<inside>{_MINUS})?"
    rf"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<exponent>[eE][-+]?\d+)?"
    rf" ?(?:(?P<percent>%)|{_CURRENCY})? ?(?P<after>{_MINUS})? ?(?(open)\)) ?{_CURRENCY}?",
    re.ASCII,
)
# Groups are of three digits, or of two before the last as in India.
_DIGITS = {
    mark: re.compile(rf"(?:[1-9]\d{{0,2}}([{other}' ])(?:(?:\d{{3}}\1)*|(?:\d\d\1)+)\d{{3}}|\d*)(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_LONGEST = 64


def read(text: str, mark: Mark) -> float | None:
    """Return the number that `text` spells with this decimal mark, such as `$1,234.50`, `(12)`, `12-` or `7%`."""
    parts = len(text) <= _LONGEST and _FORMATTED.fullmatch(" ".join(text.replace("\u2019", "'").split()))
    if not parts or parts["digits"] == mark or not _DIGITS[mark].fullmatch(parts["digits"]):
        return None
    signs = [sign for sign in parts.group("open", "before", "inside", "after") if sign]
    if len(signs) > 1:
        return None
    whole, _, fraction = parts["digits"].partition(mark)
    # Moving the exponent keeps 7% equal to 0.07, which dividing by 100 does not always do.
    exponent = int(parts["exponent"][1:] if parts["exponent"] else 0) - (2 if parts["percent"] else 0)
    number = float(f"{''.join(filter(str.isdigit, whole))}.{fraction}0e{exponent}")
    if not math.isfinite(number):
        return None
    return -number if signs and signs != ["+"] else number


def readings(text: str) -> list[float]:
    """Return every number that `text` could spell: none, one, or two as for `1,234`."""
    return sorted({number for number in (read(text, "."), read(text, ",")) if number is not None})
