"""Rates under a heading such as PD (%), where a plain 2.5 is 2.5% and a plain 0.5 may be 0.5% or 50%."""

import re
from collections.abc import Sequence
from datetime import date

from xlfuncs.cells.values import Value
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.source_table import SourceTable

_SAYS_PERCENT = re.compile(r"%|per ?cent|(?<![a-z])pct|pct$|pro[zc]ent|pour ?cent|por ?c(?:ent|iento)")


def as_fractions(
    read: list[Value | date], written: Sequence[object], table: SourceTable, at: int, options: Options, notes: Notes
) -> list[Value | date]:
    """Return a column of rates as fractions, given its cells as they were `read` and as they are `written`.

    Under a heading that says percent, plain numbers are percentage points. If none is over 1 they may be fractions
    as well, as a spreadsheet stores them, so the user is asked. A cell with its own percent sign is never in doubt.
    """
    heading = table.headings[at]
    if not _SAYS_PERCENT.search(folded(heading)):
        return read
    plain = {
        row: number
        for row, (number, cell) in enumerate(zip(read, written, strict=True))
        if isinstance(number, float) and number and "%" not in folded(cell)
    }
    if not plain:
        return read
    largest = max(plain.values(), key=abs)
    if abs(largest) <= 1 and options.percents != "points":
        if options.percents is None:
            text = f'{table.name} has {largest:g} under "{heading}". Is that {largest:g}% or {100 * largest:g}%?'
            text += " Points gives the first, and fractions the second."
            notes.questions.ask(Question(text, answers=[["--percents", "points"], ["--percents", "fractions"]]))
        return read
    notes.add(f'The plain numbers under "{heading}" are percentage points, so 1 is 1%.')
    return [plain[row] / 100 if row in plain else cell for row, cell in enumerate(read)]
