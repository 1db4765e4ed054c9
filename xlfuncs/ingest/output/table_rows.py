"""Turning the scanned lines into the columns of a Data table."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any, TypeAlias

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date
from xlfuncs.errors import InputError
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import Notes
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.percents import as_fractions
from xlfuncs.ingest.parsing.text import folded, text_of, tidied
from xlfuncs.ingest.parsing.values import DateReader, NumberReader, is_gap, is_number
from xlfuncs.ingest.periods.days import as_date
from xlfuncs.ingest.periods.window import Window
from xlfuncs.ingest.scan.scanning import Scan
from xlfuncs.ingest.scan.tally import CLOSED_AFTER, Lines
from xlfuncs.ingest.source_table import SourceTable

Cells: TypeAlias = list[Value | date]

BLANK = "(blank)"
_CODE = re.compile(r"0\d+|\d{16,}")
_THOUSANDS = re.compile(r"\d,\d{3}\b")


def totalled(lines: Lines, scan: Scan, mapping: ColumnMap, window: Window, notes: Notes) -> list[Cells]:
    """Return the columns of a table with one row for each period and unit."""
    places = [at for column, at in mapping.columns if column.kind == "text" and at is not None]
    places = mapping.units if mapping.joins_units else places
    codes, key = np.unique(lines.key, return_inverse=True)
    names = [scan.keys[code].units[: len(places)] for code in codes.tolist()]
    units = {name: number for number, name in enumerate(sorted(set(names)))}
    unit = np.array([units[name] for name in names])[key]
    if window.months is None:
        merged = lines.merged(lines.day, unit)
        # A total that lacks one of its parts is not known.
        days, unit, figures = (
            merged.day,
            merged.key,
            np.where(merged.known < merged.count[:, None], np.nan, merged.sums),
        )
        if len(merged) < merged.count.sum():
            notes.add("Rows with the same date were added up.")
        days, unit, figures = _with_absences(days, unit, figures, notes)
    else:
        days, unit, figures = _by_month(lines, unit, window)
        notes.add("The rows are a ledger, and were added up by month.")
        if blanks := int((lines.count - lines.known.max(axis=1)).sum()):
            notes.add(f"{blanks:,} of them had no amount.")

    columns: dict[int | None, Cells] = {mapping.date: list(map(as_date, days.tolist())), None: [None] * len(days)}
    # To 15 digits, as a cell shows it, a sum of cents is the same whatever order they were added in.
    columns |= {at: _figures(column, 15) for at, column in zip(mapping.figures, figures.T, strict=True)}
    for index, at in enumerate(places):
        spellings = [scan.spellings[at, name[index]] or (BLANK if len(units) > 1 else None) for name in units]
        columns[at] = [spellings[number] for number in unit.tolist()]
    if mapping.joins_units:
        joined: Cells = [
            " / ".join(filter(None, (str(name or "") for name in row)))
            for row in zip(*map(columns.__getitem__, places), strict=True)
        ]
        return [joined if column.kind == "text" else columns[at] for column, at in mapping.columns]
    return [columns[at] for _, at in mapping.columns]


def _with_absences(days: Ints, unit: Ints, figures: Array, notes: Notes) -> tuple[Ints, Ints, Array]:
    """Add a blank row for each period that a unit lacks, where nearly every unit has a row in every period."""
    dates, period = np.unique(days, return_inverse=True)
    if not unit.any() or len(dates) * (unit.max() + 1) > 10 * len(days):
        return days, unit, figures
    present = np.zeros((len(dates), unit.max() + 1), bool)
    present[period, unit] = True
    still_open = np.logical_or.accumulate(present[::-1])[::-1] | present[-CLOSED_AFTER:].any(axis=0)
    absent = np.logical_or.accumulate(present) & still_open & ~present
    if not absent.any():
        return days, unit, figures
    if absent.sum() > len(days) / 10:
        notes.add("Many units lack a row for some dates. They count as 0 there.")
        return days, unit, figures
    notes.add(
        f"A unit has no row for {format_date(dates[absent.any(axis=1)][-1])}. Such figures are missing, and not 0."
    )
    filled = np.full((*present.shape, figures.shape[1]), np.nan)
    filled[period, unit] = figures
    period, unit = np.nonzero(present | absent)
    return dates[period], unit, filled[period, unit]


def _by_month(lines: Lines, unit: Ints, window: Window) -> tuple[Ints, Ints, Array]:
    """Add up a ledger by month and unit.

    Once a unit has started, a month without its lines is 0, unless the whole ledger has a gap there.
    """
    assert window.months is not None
    merged = lines.merged(window.month_for(lines.day)[0], unit)
    shape = (int(merged.day.max()) + 1, int(unit.max()) + 1)
    present, figures = np.zeros(shape, bool), np.zeros((*shape, merged.sums.shape[1]))
    present[merged.day, merged.key] = True
    figures[~present.any(axis=1)] = window.empty
    figures[merged.day, merged.key] = np.where(merged.known > 0, merged.sums, np.nan)
    month, unit = np.nonzero(np.logical_or.accumulate(present))
    return window.months[month], unit, figures[month, unit]


def _figures(column: Array, digits: int = 17) -> Cells:
    return [float(f"{figure:.{digits}g}") if math.isfinite(figure) else None for figure in column.tolist()]


def row_for_row(scan: Scan, mapping: ColumnMap, table: SourceTable, options: Options, notes: Notes) -> list[Cells]:
    """Return the columns of a table with a row for each of the scan's lines."""
    lines = scan.lines
    untyped = [at for column, at in mapping.columns if column.kind == "any" and at is not None]
    columns: list[Cells] = []
    for column, at in mapping.columns:
        cells = ["" if at is None else row[at] for row in scan.rows]
        if at is None or column.kind == "text":
            columns.append(_names(cells))
        elif at in mapping.figures:
            columns.append(_figures(lines.first[:, mapping.figures.index(at)]))
        elif at == mapping.date:
            columns.append(list(map(as_date, lines.day.tolist())))
        elif column.kind == "date":
            columns.append(_dates(cells, lines.row, DateReader(table, at, options), table))
        else:
            columns.append(
                _untyped(cells, NumberReader(table, at, [*mapping.figures, *untyped], options), table.separator)
            )
        if column.is_rate and at is not None:
            columns[-1] = as_fractions(columns[-1], cells, table, at, options, notes)
    return columns


def _names(cells: Sequence[Any]) -> Cells:
    """Return a column of text, with each name spelled as most rows spell it, so that formulas can match them.

    Letter case is kept. Excel ignores it anyway, and some references differ in nothing else.
    """
    texts = [cell if isinstance(cell, date) else text_of(cell).replace("\xa0", " ") for cell in cells]
    counts = Counter(text for text in texts if isinstance(text, str))
    usual = {tidied(text): text for text, _ in reversed(counts.most_common())}
    written = {text: usual[tidied(text)] for text in counts}
    return [text if isinstance(text, date) else written[text] or None for text in texts]


def _dates(cells: Sequence[Any], rows: Ints, reader: DateReader, table: SourceTable) -> Cells:
    days = reader.read(cells).tolist()
    for cell, row, day in zip(cells, rows.tolist(), days, strict=True):
        if math.isnan(day) and not is_gap(cell):
            raise InputError(f"{table.place(row)}: {reader.complaint(cell)}")
    return [None if math.isnan(day) else as_date(day) for day in days]


def _untyped(cells: Sequence[Any], reader: NumberReader, separator: str) -> Cells:
    """Read what are numbers as numbers. Among words, n/a and a dash are answers too, and 007 always is one."""
    distinct = {cell for cell in cells if not is_gap(cell)}
    numbers = {cell for cell in distinct if is_number(cell) and not _CODE.fullmatch(text_of(cell))}
    worded = numbers != distinct
    if worded and separator == ",":  # There, 1,2 is two choices, while 15,000 is a number.
        numbers = {cell for cell in numbers if "," not in cell or _THOUSANDS.search(cell)}
    # Yes and YES are one answer, spelled as most rows spell it.
    counts = Counter(cell for cell in cells if isinstance(cell, str))
    usual = {folded(text): text for text, _ in reversed(counts.most_common())}
    written = {text: _as_written(usual[folded(text)]) for text in counts}
    figures = reader.read([cell if cell in numbers or not worded else "" for cell in cells]).tolist()
    return [
        figure if math.isfinite(figure) else None if is_gap(cell) and not worded else written.get(cell, cell)
        for cell, figure in zip(cells, figures, strict=True)
    ]


def _as_written(cell: str) -> Value:
    return {"true": True, "false": False}.get(text_of(cell).lower(), text_of(cell) or None)
