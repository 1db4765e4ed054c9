"""When two headings name the same column."""

import re

INVOICE_DATE = "invoicedate"
"""What an invoice export calls its Date, beside a due date."""


def bare(heading: str) -> str:
    """Return a heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def date_headings(heading: str) -> list[str]:
    """Return the other bare headings of a column of dates, such as Due date and Date due for Due."""
    return [f"{bare(heading)}date", f"date{bare(heading)}"]
