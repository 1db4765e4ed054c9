"""Finding a ledger's columns: its accounts and its amounts."""

import re
from dataclasses import replace

from xlfuncs.ingest.accounts.chart import ACCOUNT, KIND, ChartOfAccounts
from xlfuncs.ingest.columns.headings import heading_given, matches
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import filled, folded
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.ingest.source_table import BLOCK, SourceTable

_ACCOUNT_HEADING = re.compile(r"account|\bacct|a/c|\bg/?l\b|nominal|konto|compte|cuenta|rekening")
_OTHER_SIDE = re.compile(r"contra|offset|gegen|split|bank|customer|manager|type")


def account_column(table: SourceTable, chart: ChartOfAccounts | None, options: Options, apart: set[int]) -> int | None:
    """Return the column whose values the chart names most, among those headed as accounts are, or else among all.

    A file with no accounts may have a column of the chart's lines instead.
    """
    named = matches(TargetColumn(ACCOUNT, "text"), table.headings, options)
    if heading_given(ACCOUNT, options):
        return named[0] if len(named) == 1 else None
    headed = [
        at
        for at, heading in enumerate(table.headings)
        if heading == BLOCK or (_ACCOUNT_HEADING.search(folded(heading)) and not _OTHER_SIDE.search(folded(heading)))
    ]
    likely = [*named, *headed]
    if not chart or not chart.entries:
        return likely[0] if likely else None
    rows = table.first_rows()

    def share(at: int, patterns: bool) -> float:
        values = set(filled([row[at] for row in rows]))
        rows_found = filter(None, map(chart.entry_for, values))
        known = sum(each.account != "*" and (patterns or "*" not in each.account) for each in rows_found)
        return known / max(len(values), 1)

    best = max(likely, key=lambda at: share(at, True), default=None)
    if best is not None and share(best, True):
        return best
    # A pattern such as 4* would fit invoice numbers too, so another column must have the accounts' whole names.
    rest = [at for at in range(len(table.headings)) if at not in apart and share(at, False)]
    if best is None and not matches(
        TargetColumn(KIND, "text"), table.headings, options
    ):  # With Kinds, it needs no chart.
        for at in range(len(table.headings)):
            if at not in apart and chart.are_lines(set(filled([row[at] for row in rows]))):
                return at
    return max(rest, key=lambda at: share(at, False), default=best)


def amount_column(shape: Shape) -> TargetColumn | None:
    """Return the one column of amounts of a table that is added up by date."""
    amounts = [column for column in shape.columns if column.kind == "amount"]
    return amounts[0] if shape.adds_up and len(amounts) == 1 else None


def line_columns(shape: Shape) -> list[TargetColumn]:
    found = [each for each in shape.columns if each.kind == "text" and folded(each.heading) in ("line", "kind")]
    return found if len(found) == 2 else []


def with_heading(options: Options, name: str, heading: str | None, shape: Shape | None = None) -> Options:
    """Return the options with another heading for a column, or with none, unless `shape` has that column itself."""
    if shape and any(folded(column.heading) == folded(name) for column in shape.columns):
        return options
    rest = {key: each for key, each in options.column.items() if folded(key) != folded(name)}
    return replace(options, column={**rest, name: heading} if heading else rest)
