"""The tables of a rolling forecast: a ledger or a budget, the adjustments, and the earlier forecasts."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import numpy as np

from xlfuncs.cells.values import Rows
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting.calendar.calendars import month_of
from xlfuncs.engine.pnl.adjustments import Adjustment
from xlfuncs.engine.pnl.ledgers import KINDS, TOTAL, Ledger, Line, month_name
from xlfuncs.engine.pnl.tracking import Record
from xlfuncs.formulas.arguments import dates, labels, numbers
from xlfuncs.formulas.arguments.cells import is_blank
from xlfuncs.formulas.arguments.headed_tables import HeadedTable
from xlfuncs.formulas.arguments.kinds import BeliefOrNumber, Whole
from xlfuncs.formulas.arguments.range_cache import Places, Remembered

T = TypeVar("T")

MOST_LINES = 500
"""A line's paths take 1 MB. A P&L has tens of lines, so more than this are accounts that were never grouped."""
MOST_AMOUNTS = 20_000_000
"""The limit on units times lines times months."""
_DAYS = 10_000, 110_000
"""The serial numbers of 1927 to 2201. A number outside them is a year, a period number or a slip."""
_LARGEST_PERCENT = 1.0
"""A percent beyond 100% is far more often 5 typed for 5% than meant."""


def _table(rows: Rows, name: str, required: Sequence[str]) -> HeadedTable:
    """Return the table under the first row, whose headings must include those that are `required`."""
    headings = [labels.key(cell) for cell in rows[0]] if rows else []
    for heading in required:
        message = "{} has no heading {}. Select the whole table with its headings, which must include {}."
        refuse(heading.casefold() not in headings, message, name, heading, ", ".join(required))
    return HeadedTable(name, headings, rows[1:])


def _months(table: HeadedTable, heading: str, optional: bool = False) -> Array:
    """Return the month of each date in a column, with NaN for a blank."""
    days = table.days(heading, *_DAYS, optional)
    return np.where(np.isnan(days), np.nan, month_of(np.nan_to_num(days).astype(np.int64)))


def _lines(table: HeadedTable, kinds: Sequence[str]) -> list[Line]:
    names, own = table.texts("Line"), [kind.casefold() for kind in table.texts("Kind")]
    table.require("Line", [not name for name in names])
    message = '{} has the Kind "{}" in row {}. Use one of {}.'
    refuse(~np.isin(own, kinds), message, table.name, np.array(own), table.row_numbers, ", ".join(kinds))
    return list(map(Line, names, own))


def _ledger(rows: Rows, name: str) -> Ledger | None:
    table = _table(rows, name, ["Date", "Line", "Kind", "Amount"])
    if not table.rows:
        return None
    months, amounts = _months(table, "Date").astype(int), np.nan_to_num(table.numbers("Amount", optional=True))
    kinds: dict[str, Line] = {}
    lines = _lines(table, KINDS)
    for line in dict.fromkeys(lines):
        known = kinds.setdefault(line.name.casefold(), line)
        message = '{} has the line "{}" as both {} and {}. Give each line one Kind.'
        refuse(known.kind != line.kind, message, name, line.name, known.kind, line.kind)
    units = [unit or "(no unit)" for unit in texts] if any(texts := table.texts("Unit")) else texts
    (unit_codes, unit_names), (line_codes, _) = _coded(units), _coded([line.name for line in lines])
    first, last = int(months.min()), int(months.max())
    shape = len(unit_names), len(kinds), last - first + 1
    refuse_too_large(name, *shape)
    totals = np.zeros(shape)
    np.add.at(totals, (unit_codes, line_codes, months - first), amounts)
    sizes = np.zeros(shape)
    np.add.at(sizes, (unit_codes, line_codes, months - first), np.abs(amounts))
    totals[np.abs(totals) < 1e-13 * sizes] = 0  # An entry and its reversal leave nothing, and not rounding error.
    return Ledger(unit_names, tuple(kinds.values()), first, totals, frozenset(months.tolist()))


def refuse_too_large(name: str, units: int, lines: int, months: int) -> None:
    message = "{} has {} lines, and the limit is {}. Group the accounts into fewer lines."
    refuse(lines > MOST_LINES, message, name, lines, MOST_LINES)
    message = "{} has {} units, {} lines and {} months, which make more than the limit of {} amounts. Use fewer."
    refuse(units * lines * months > MOST_AMOUNTS, message, name, units, lines, months, MOST_AMOUNTS)


def _coded(names: Sequence[str]) -> tuple[list[int], tuple[str, ...]]:
    """Return each name's place among the different names, in any letter case, and their first spellings."""
    found: dict[str, tuple[int, str]] = {}
    codes = [found.setdefault(name.casefold(), (len(found), name))[0] for name in names]
    return codes, tuple(name for _, name in found.values())


def _adjustments(rows: Rows, name: str) -> tuple[Adjustment, ...]:
    table = _table(rows, name, ["From", "Line"])
    firsts, lasts = _months(table, "From"), _months(table, "To", optional=True)
    units, lines, notes = (table.texts(heading) for heading in ("Unit", "Line", "Note"))
    table.require("Line", [not line for line in lines])
    chances = np.nan_to_num(table.numbers("Chance", optional=True), nan=1.0)
    shares = table.numbers("Share", optional=True)
    for heading, values in ("Chance", chances), ("Share", shares):
        message = "{} has the {} {} in row {}, but it must be between 0 and 1. For 60%, type 60% or 0.6."
        refuse((values < 0) | (values > 1), message, name, heading, values, table.row_numbers)
    found, seen = [], Counter[str]()
    for place, (percent, amount) in enumerate(zip(table.cells("Percent"), table.cells("Amount"), strict=True)):
        row, first, is_percent = int(table.row_numbers[place]), int(firsts[place]), not is_blank(percent)
        last = None if np.isnan(lasts[place]) else int(lasts[place])
        if last is not None:
            message = "{} runs from {} to {} in row {}, which is backwards. Swap From and To."
            refuse(last < first, message, name, month_name(first), month_name(last), row)
        message = "{} has {} in row {}. Give one of them, and use a second row for the other."
        refuse(is_percent and not is_blank(amount), message, name, "both a Percent and an Amount", row)
        refuse(not is_percent and is_blank(amount), "{} has no Percent or Amount in row {}. Give one.", name, row)
        where = f"the {'Percent' if is_percent else 'Amount'} in row {row} of {name}"
        size = BeliefOrNumber(takes_sample=False).read(percent if is_percent else amount, where)
        mean = float(size.mean())
        refuse(not math.isfinite(mean), "{} has {} in row {}, which has no mean. Use another.", name, str(size), row)
        message = (
            "{} has the Percent {} in row {}, which is beyond 100%. For 5%, type 5% or 0.05, or else give an Amount."
        )
        refuse(is_percent and abs(mean) > _LARGEST_PERCENT, message, name, mean, row)
        unit, line, note = units[place], lines[place], notes[place]
        share = None if unit or np.isnan(shares[place]) else float(shares[place])
        stream = f"adjustment {first} {last} {unit} {line} {note}".casefold()
        seen[stream] += 1
        terms = size, is_percent, float(chances[place]), share, note, f"{stream} {seen[stream]}"
        found.append(Adjustment(row, first, last, unit, line, *terms))
    return tuple(found)


def _earlier(rows: Rows, name: str) -> tuple[Record, ...]:
    table = _table(rows, name, ["Made", "Month", "Line", "Kind", "Amount"])
    if not table.rows:
        return ()
    made, months = (_months(table, heading).astype(int).tolist() for heading in ("Made", "Month"))
    amounts = table.numbers("Amount")
    adjusted, low, high = (table.numbers(heading, optional=True) for heading in ("Adjustments", "Low", "High"))
    figures = np.array([amounts, np.nan_to_num(adjusted), low, high]).tolist()
    records = tuple(map(Record, made, months, _lines(table, (*KINDS, TOTAL)), *figures))
    (first_made, month, (line, _)), count = Counter((*each[:2], each.line.key) for each in records).most_common(1)[0]
    message = '{} has "{}" for {} {} times in its forecast of {}. Keep one forecast for each month.'
    refuse(count > 1, message, name, line, month_name(month), count, month_name(first_made))
    return records


def _month(cell: Any, name: str) -> int | None:
    """Read one date as its month. A formula that refers to an empty cell gives 0, which counts as blank."""
    if numbers.number(cell) == 0:
        return None
    return int(month_of(np.array([dates.read_day(cell, name, *_DAYS)]))[0])


def _remembered(read: Callable[[Rows, str], T]) -> Whole:
    """Return a kind of argument that reads equal tables into one object, by which their forecast is then found."""

    def with_places(rows: Rows, name: str) -> tuple[T, Places]:
        places = [(row, column) for row, cells in enumerate(rows) for column, cell in enumerate(cells) if cell == 1]
        return read(rows, name), places

    return Whole(Remembered(with_places), raw=True)


LedgerTable = Annotated[Ledger | None, _remembered(_ledger)]
AdjustmentTable = Annotated[tuple[Adjustment, ...], _remembered(_adjustments)]
EarlierTable = Annotated[tuple[Record, ...], _remembered(_earlier)]
LastMonth = Annotated[int | None, Whole(_month)]
