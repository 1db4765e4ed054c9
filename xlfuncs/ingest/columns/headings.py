"""Finding a column by its heading, or by the one that --column gives it."""

import re
from collections.abc import Sequence

from xlfuncs.cells.headings import INVOICE_DATE, bare, date_headings
from xlfuncs.errors import InputError
from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded
from xlfuncs.ingest.shape import TargetColumn
from xlfuncs.ingest.source_table import SourceTable

_UNIT_OF_MEASURE = re.compile(r"\s*[(\[].*[)\]]\s*$")


def matches(column: TargetColumn, headings: Sequence[object], options: Options) -> list[int]:
    """Return the places of the headings that name a column best. "Sales (EUR)" will do where there is no "Sales"."""
    mapped = heading_given(column.heading, options)
    names = [folded(heading) for heading in headings]
    plain = [bare(_UNIT_OF_MEASURE.sub("", name)) for name in names]
    wanted = folded(mapped or column.heading)
    tries = [(wanted, names), (bare(wanted) or wanted, plain)]
    if column.kind == "date" and not mapped:
        others = ["month", "period"] if wanted == "date" else date_headings(wanted)
        # Beside another date, such as that of the order or the payment, the user must say which one counts.
        if wanted == "date" and (column.dates_invoices or sum("date" in name for name in plain) == 1):
            others.insert(0 if column.dates_invoices else len(others), INVOICE_DATE)
        tries += [(other, plain) for other in others]
    return next(([at for at, name in enumerate(among) if name == one] for one, among in tries if one in among), [])


def place_of(column: TargetColumn, table: SourceTable, options: Options) -> int | None:
    """Return a column's place, or None unless exactly one heading names it."""
    found = matches(column, table.headings, options)
    return found[0] if len(found) == 1 else None


def heading_given(name: str, options: Options) -> str:
    """Return the heading that --column gives for a name, or empty text."""
    return next((heading for key, heading in options.column.items() if folded(key) == folded(name)), "")


def has_column(table: SourceTable, heading: str, options: Options) -> bool:
    return bool(matches(TargetColumn(heading, "text"), table.headings, options))


def named_by_option(option: str, heading: str, table: SourceTable, options: Options) -> int:
    """Return the place of the one column that an option names."""
    at = place_of(TargetColumn(heading, "text"), table, options)
    if at is None:
        raise InputError(
            f'{option} needs one column "{heading}", but {table.name} has {listed(filled(table.headings))}.'
        )
    return at
