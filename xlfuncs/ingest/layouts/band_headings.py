"""The headings of an aged receivables report that name its age bands, such as Current, 31-60 and Over 90."""

import re

from xlfuncs.ingest.columns.headings import heading_given, matches
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.parsing.values import has_number
from xlfuncs.ingest.shape import NUMERIC, Shape, TargetColumn

SEGMENT = TargetColumn("Segment", "text")
"""The column that takes the bands."""

_NOT_DUE = re.compile(r"current|future|not (?:yet )?(?:over)?due")
_AGE = re.compile(
    r"(?<![\d.])\d{1,3} ?(?:(?:[-\u2013]|to) ?(?:\d{1,3}(?!\d)|above)|\+|(?:day|week|month)s?\b|(?:and|or|&) \w)"
    r"|(?:[<>\u2264\u2265]=?|\bover|\babove|\bthan|^period) ?\d{1,3}(?!\d)"
    r"|^(?:30|60|90|120|150|180)$|^older$"
)
_LONGEST_HEADING = 40


def is_not_due(heading: object) -> bool:
    """Tell whether a heading is that of the youngest band, which has no number."""
    return bool(_NOT_DUE.fullmatch(_plain(heading)))


def _plain(heading: object) -> str:
    """Return a heading folded, and without a currency in brackets."""
    return re.sub(r" ?\(\D*\)$", "", folded(heading))


def _is_band(heading: object) -> bool:
    text = _plain(heading)
    return isinstance(heading, str | int | float) and len(text) <= _LONGEST_HEADING and bool(_AGE.search(text))


def balance_column(shape: Shape) -> TargetColumn | None:
    """Return the column that takes the bands' figures, in a table that has no dates, one figure and a Segment."""
    required = [column for column in shape.columns if column.required]
    has_segment = any(folded(column.heading) == folded(SEGMENT.heading) for column in shape.columns)
    fits = has_segment and not shape.is_dated and len(required) == 1 and required[0].kind in NUMERIC
    return required[0] if fits else None


def band_places(row: Row, shape: Shape, options: Options) -> list[int]:
    """Return the places of the bands in a row of headings, or none if the row is not that of an ageing report."""
    balance = balance_column(shape)
    if not balance or heading_given(balance.heading, options) or matches(balance, row, options):
        return []
    aged = [at for at, cell in enumerate(row) if _is_band(cell)]
    places = [at for at, cell in enumerate(row) if at in aged or is_not_due(cell)]
    # An invoice's own row may say Current and 30 days, but it has an amount too.
    bare = sum(folded(row[at]).isdecimal() for at in aged)
    is_data = bare == 1 or has_number(cell for at, cell in enumerate(row) if at not in places)
    return places if aged and len(places) > 1 and not is_data else []
