"""Reading a data file, as a line of stages.

Read the cells, find the layout and type the columns. Then, in one pass, place each row in a period and classify it.
Check what that pass has gathered, and add up. Whatever a stage leaves open is asked at the end, all at once.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.classifying import classify, shape_in_file
from xlfuncs.ingest.accounts.lines import in_months, require_every_month, without_lines
from xlfuncs.ingest.checks.measures.words import may_be_measures
from xlfuncs.ingest.checks.sequence import check_sums, refuse_amount_options
from xlfuncs.ingest.checks.total_rows import counted_once
from xlfuncs.ingest.columns.comparisons import side_by_side, unless_asked
from xlfuncs.ingest.columns.mapping import ColumnMap, map_columns
from xlfuncs.ingest.dataset import Dataset, Notes
from xlfuncs.ingest.files.sources import Origin, Source, opened
from xlfuncs.ingest.layouts.ageing import with_segments
from xlfuncs.ingest.layouts.header import find_table
from xlfuncs.ingest.layouts.wide_format import with_dates
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.output.aggregate import Aggregator
from xlfuncs.ingest.periods.window import Window, find_window
from xlfuncs.ingest.questions import Questions
from xlfuncs.ingest.rows.filters import RowFilter
from xlfuncs.ingest.rows.signs import check_negative
from xlfuncs.ingest.scan.scanning import Scan
from xlfuncs.ingest.shape import Shape
from xlfuncs.ingest.source_table import SourceTable

Select = Callable[[SourceTable], SourceTable]
"""Returns the part of a table that is to be read."""


def read(origin: Origin, shape: Shape, options: Options, select: Select | None = None) -> Dataset:
    """Read a file or a DataFrame into the rows of a table with this shape."""
    questions = Questions()
    with opened(origin) as source, questions.raised_at_end():
        return _run_stages(source, shape, options, None, questions, select).whole()


def read_by(
    origin: Origin, shape: Shape, options: Options, by: str, select: Select | None = None
) -> dict[str, Dataset]:
    """Read a dataset for each name in the column `by`. A fault in one unit's rows is that dataset's `problem`."""
    questions = Questions()
    with opened(origin) as source, questions.raised_at_end():
        return _run_stages(source, shape, options, by, questions, select).split()


def preview_table(source: Source, shape: Shape, options: Options) -> SourceTable:
    """Return the table that `read` would scan. Its notes and questions are dropped, since `read` gives them."""
    notes, shape = Notes(), shape_in_file(shape, options)
    table = with_segments(find_table(source, shape, options, notes), shape, options, notes)
    return with_dates(table, shape, options, notes)


def _run_stages(
    source: Source, shape: Shape, options: Options, by: str | None, questions: Questions, select: Select | None
) -> Aggregator:
    """Run the stages that all of a file's units share."""
    notes = Notes(questions=questions)
    table = find_table(source, shape_in_file(shape, options), options, notes)
    table = with_segments(table, shape, options, notes)
    row_notes = Notes("figures" if table.across or table.by_band else "rows", questions)
    table = with_dates(table, shape_in_file(shape, options), options, notes)
    if select:
        table = select(table)

    classified = classify(table, shape, options, notes)
    table = classified.table
    rounds = Questions()
    if shape.compares:
        shape = replace(shape, unit_headings=side_by_side(table, shape, classified.options, by, rounds))
    row_filter = RowFilter(table, options, classified.settled)
    mapping = map_columns(table, shape, classified.options, row_filter, by, notes)

    scan = Scan(classified, mapping, row_filter, row_notes)

    kept, window = _check(scan, table, mapping, options, by, row_notes)
    questions.open += unless_asked(rounds.open, questions.open)
    return Aggregator(source, table, mapping, options, scan, kept, window, (notes, row_notes))


def _check(
    scan: Scan, table: SourceTable, mapping: ColumnMap, options: Options, by: str | None, notes: Notes
) -> tuple[Ints, Window]:
    """Check the scanned lines. Return the places of those that are no totals, and the days that are used."""
    lines = scan.lines
    scan.audit.check()
    needs_figures = any(column.required and at in mapping.figures for column, at in mapping.columns)
    if (needs_figures or (mapping.figures and mapping.adds_up)) and not lines.known.any():
        raise InputError(
            f"{table.name} has no numbers under {table.headings[mapping.figures[0]]}. "
            "If that column holds formulas, open the file in Excel and save it, so that it holds their results."
        )
    kept = np.arange(len(lines))
    if mapping.date is not None:
        # Revenue is the sum of costs and profit, but is no total of units.
        names = {key.by for key in scan.keys}
        whole = names if by and may_be_measures(by, names) else ()
        by_unit = without_lines(lines, scan.keys, mapping) if scan.classified.lines else (lines, scan.keys)
        kept = counted_once(*by_unit, table, notes, whole, scan.leaving_out, options.last_month_end())
    if not mapping.adds_up:
        refuse_amount_options(table, options)
        window = find_window(lines[kept], options.last_date(), mapping.adds_up, table.name, notes.questions)
    else:
        kept, window = check_sums(scan, table, mapping, options, notes, kept)
        lines = scan.lines
        if scan.classified.lines:
            window = in_months(window, lines.day[kept])
            if options.actuals and not notes.questions.open:
                require_every_month(lines[kept], window, table.name)
        check_negative(lines[kept[lines.day[kept] <= window.last]], table, mapping, options, notes.questions)
    return kept, window
