"""Finding a column by its heading, or by the one that --column gives it."""

import re
from collections.abc import Sequence

from xlfuncs.cells.headings import INVOICE_DATE, bare, date_headings
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.shape import Wanted

_UNIT_OF_MEASURE = re.compile(r"\s*[(\[].*[)\]]\s*$")


def matches(column: Wanted, headings: Sequence[object], options: Options) -> list[int]:
    """Return the places of the headings that name a column best. "Sales (EUR)" will do where there is no "Sales"."""
    mapped = {folded(name): heading for name, heading in options.column.items()}.get(folded(column.heading))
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
