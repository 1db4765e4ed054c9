"""Cells as text, and the forms in which names are compared and shown."""

import re
import unicodedata
from datetime import date

from xlfuncs.ingest.files.sources import Row

_UNSEEN = " \0\x1a\u200b\u200e\u200f\ufeff"


def text_of(cell: object) -> str:
    """Return a cell as text, without the spaces around it."""
    return f"{cell:.15g}" if isinstance(cell, float) else unicodedata.normalize("NFC", str(cell)).strip().strip(_UNSEEN)


def folded(cell: object) -> str:
    """Return the form in which names that differ only in letter case or width, spaces or a full stop are equal."""
    return tidied(cell).casefold()


def tidied(cell: object) -> str:
    """Return the folded form of a name, but with its letter case."""
    return " ".join(unicodedata.normalize("NFKC", text_of(cell)).split()).removesuffix(".")


def spelling_of(cell: object) -> str:
    """Return a name as a report shows it."""
    return f"{cell:%Y-%m-%d}" if isinstance(cell, date) else " ".join(text_of(cell).split())


def filled(row: Row) -> list[str]:
    return list(filter(None, map(text_of, row)))


def in_words(heading: str) -> str:
    """Return a heading folded, with a space before each inner capital: CostCentre gives "cost centre"."""
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))
