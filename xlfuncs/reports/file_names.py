"""A file's name for each unit of a batch: inside the folder, legal on Windows, and shared with no other."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

INDEX = "index"

_MOST_BYTES = 100
_ILLEGAL = re.compile(r'[<>:"/\\|?*\[\]\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]')  # Excel opens no name with [ or ]
_DEVICE = re.compile(r"(?=(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|$))", re.IGNORECASE)
# The index, a failed report, and a name that has been told apart.
_TAKEN = re.compile(rf"{INDEX}|.*-failed|.* \([0-9a-f]{{12}}\)")


def file_stems(units: Iterable[str]) -> dict[str, str]:
    """Return each unit's file name, less its suffix.

    Names that would collide are told apart by a hash and not a count, so no unit replaces another's report next month.
    """
    stems = {unit: _legal(unit) for unit in units}
    uses = Counter(map(_folded, stems.values()))
    return {
        unit: stem if uses[key] == 1 and not _TAKEN.fullmatch(key) else f"{stem} ({_hash(unit)})"
        for unit, stem in stems.items()
        for key in [_folded(stem)]
    }


def _legal(unit: str) -> str:
    text = _ILLEGAL.sub("_", unicodedata.normalize("NFC", unit))
    text = text.encode(errors="ignore")[:_MOST_BYTES].decode(errors="ignore").lstrip(". ~-").rstrip(". ")
    return f"_{text}" if not text or _DEVICE.match(text) else text


def _folded(stem: str) -> str:
    """Return a name as Windows and macOS compare it, with letter case ignored."""
    return unicodedata.normalize("NFC", stem.upper().casefold())


def _hash(unit: str) -> str:
    return hashlib.sha256(unit.encode(errors="surrogatepass")).hexdigest()[:12]
