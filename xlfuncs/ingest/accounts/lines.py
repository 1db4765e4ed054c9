"""A ledger as a P&L: a row for each month, unit and line."""

from dataclasses import replace
from itertools import product

import numpy as np

from xlfuncs.engine.forecasting.calendar.calendars import Ints, format_date, month_end, month_of, month_start
from xlfuncs.errors import InputError
from xlfuncs.ingest.accounts.chart import KIND, LINE
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.output.table_rows import BLANK, Cells
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.periods.days import as_date
from xlfuncs.ingest.periods.window import Window
from xlfuncs.ingest.scan.scanning import Scan
from xlfuncs.ingest.scan.tally import Key, Lines

_WEEK = 7
_BUSY_MONTH = 10
"""Where the usual month has this many lines, fewer than one month in 20,000 has none by chance."""


def _places(mapping: ColumnMap) -> tuple[list[int], list[int]]:
    """Return where a key has the names of its unit, and where it has its Line and its Kind."""
    headings = [folded(column.heading) for column, at in mapping.columns if column.kind == "text" and at is not None]
    of_line = [headings.index(folded(heading)) for heading in (LINE, KIND)]
    return [index for index in range(len(headings)) if index not in of_line], of_line


def without_lines(lines: Lines, keys: list[Key], mapping: ColumnMap) -> tuple[Lines, list[Key]]:
    """Return the lines keyed by their unit alone, for the checks that compare one unit with another."""
    of_unit = _places(mapping)[0]
    units = [key._replace(units=tuple(key.units[index] for index in of_unit)) for key in keys]
    codes = {key: code for code, key in enumerate(dict.fromkeys(units))}
    return replace(lines, key=np.array([codes[key] for key in units])[lines.key]), list(codes)


def in_months(window: Window, days: Ints) -> Window:
    """Return a window of whole months for daily or weekly rows, which a P&L totals as it does a ledger's."""
    days = np.unique(days[days <= window.last])
    months = np.unique(month_of(days))
    if window.months is not None or len(months) == len(days):
        return window
    # A month is whole if no row is due in it before the first, or after the last.
    step = min(int(np.diff(days).max()), _WEEK)
    first, last = month_of(np.array([days[0] - step, days[-1] + step]))
    return replace(window, months=month_end(np.arange(first, last - 1)) + 1)


def require_every_month(lines: Lines, window: Window, name: str) -> None:
    """Refuse actuals that skip a month, since the year would count it as 0. Only a thin ledger has idle months."""
    lines = lines[window.uses(lines.day) & lines.known.any(axis=1)]
    if not len(lines):
        return
    months = month_of(lines.day)
    counts = np.bincount(months - months.min(), lines.count)
    thin = window.empty == 0 and np.median(counts[counts > 0]) < _BUSY_MONTH
    if not thin and not counts.all():
        skipped = [format_date(day)[:7] for day in month_start(months.min() + np.flatnonzero(counts == 0))]
        raise InputError(
            f"{name} has no income or costs in {listed(skipped)}, unlike the months around. Export it again and "
            "check its dates or, if nothing happened then, add a row with an amount of 0."
        )


def by_line(lines: Lines, scan: Scan, mapping: ColumnMap, window: Window, order: list[str]) -> list[Cells]:
    """Return the table's columns. Once a unit has started, it has every line in every month.

    A line with no entries is 0. In a file of monthly figures, a unit with no rows at all in a month is not known.
    """
    of_unit, of_line = _places(mapping)
    merged = lines.merged(month_of(lines.day), lines.key)
    sums: dict[tuple[int, tuple[str, ...], tuple[str, ...]], float | None] = {}
    for month, code, total, known in zip(
        merged.day.tolist(), merged.key.tolist(), merged.sums[:, 0].tolist(), merged.known[:, 0].tolist(), strict=True
    ):
        names = scan.keys[code].units
        cell = month, tuple(names[index] for index in of_unit), tuple(names[index] for index in of_line)
        sums[cell] = (sums.get(cell) or 0.0) + total if known else sums.get(cell)
    present = {cell[:2] for cell in sums}
    active = {month for month, _ in present}
    starts = {unit: month for month, unit in sorted(present, reverse=True)}
    rank = {folded(line): index for index, line in enumerate(order)}
    every_line = sorted({cell[2] for cell in sums}, key=lambda line: (rank[line[0]], line[1]))
    days = np.unique(lines.day) if window.months is None else window.months
    dates = dict(zip(month_of(days).tolist(), map(as_date, days.tolist()), strict=True))

    columns: dict[int | None, Cells] = {at: [] for _, at in mapping.columns}
    for month, unit, line in product(dates, sorted(starts), every_line):
        if starts[unit] <= month <= max(active):
            posted = (month, unit) in present or (window.months is not None and (month in active or window.empty == 0))
            amount = sums.get((month, unit, line), 0.0 if posted else None)
            columns[mapping.date].append(dates[month])
            columns[mapping.figures[0]].append(None if amount is None else float(f"{amount + 0:.15g}"))
            for index, name in zip([*of_unit, *of_line], [*unit, *line], strict=True):
                at = mapping.units[index]
                columns[at].append(scan.spellings[at, name] or (BLANK if len(starts) > 1 else None))
    columns[None] = [None] * len(columns[mapping.date])
    return [columns[at] for _, at in mapping.columns]
