"""The checks that run after the scan, in order. Each sees the lines as the one before left them."""

from dataclasses import replace

from xlfuncs.engine.forecasting.calendar.calendars import Ints, month_end, month_of
from xlfuncs.errors import InputError
from xlfuncs.ingest.checks import closing, cumulative, groups, last_months, orders
from xlfuncs.ingest.checks.evidence import Evidence
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.periods.window import Window, find_window
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.scan.scanning import Scan
from xlfuncs.ingest.source_table import SourceTable


def check_sums(
    scan: Scan, table: SourceTable, mapping: ColumnMap, options: Options, notes: Notes, kept: Ints
) -> tuple[Ints, Window]:
    """Apply --amounts and --closing-entries, and ask about what is left. Return the lines to keep, and their window."""
    through, last = options.last_date(), options.last_month_end()
    evidence = Evidence(scan, table, mapping, options, RowFilter(table, options), notes, kept, last)
    if not options.once_per and not options.keep_repeats:
        orders.ask_if_repeated(scan.sample, table, mapping, notes)
    if options.amounts in ("year-to-date", "running"):
        evidence = replace(evidence, kept=cumulative.per_period(evidence))
    else:
        if options.closing_entries != "keep":
            evidence = replace(evidence, kept=closing.without_closing_entries(evidence))
        if options.amounts is None:
            cumulative.ask_if_cumulative(evidence)

    window = find_window(scan.lines[evidence.kept], through, mapping.adds_up, table.name, notes.questions)
    # A ledger's part month is left out anyway, so it is no evidence.
    if window.months is not None and len(window.months):
        evidence = replace(evidence, last=month_end(month_of(window.months[-1:]))[0])
    else:
        evidence = replace(evidence, last=window.last)
    groups.ask_if_group(evidence)
    if options.actuals:
        last_months.ask_if_unfinished(evidence, ledger=window.months is not None)
    return evidence.kept, window


def refuse_amount_options(table: SourceTable, options: Options) -> None:
    """Refuse the options that change amounts, for a table that is filled row for row."""
    if options.amounts not in (None, "per-period") or options.closing_entries == "drop" or options.once_per:
        raise InputError(
            "--amounts, --closing-entries and --once-per are for a table that adds up dated amounts, "
            f"and this one takes {table.name} row for row. Leave the option out."
        )
