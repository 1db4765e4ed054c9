"""Find formulas that combine forecast paths whose rows are not the same futures, or columns not the same periods.

Paths are lined up by date, or without dates by their histories' last periods. A call cannot see another, but a workbook
shows them both.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from xlfuncs.errors import FormulaError
from xlfuncs.formulas import find
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of, keys_in, place_of
from xlfuncs.workbook.evaluator.path_columns import Start, shifted_columns
from xlfuncs.workbook.evaluator.udf_calls import PathCall, as_given
from xlfuncs.workbook.parser.bound import FunctionCall, walk

if TYPE_CHECKING:
    from xlfuncs.engine.forecasting.calendar.timeline import Alignment

_ROW_PICKERS = frozenset({"INDEX", "OFFSET", "CHOOSEROWS", "TAKE", "VLOOKUP", "HLOOKUP", "XLOOKUP"})
"""The functions that take one future out of many."""


class _Futures(NamedTuple):
    """What two calls must agree on, for a row to be the same future in both."""

    alignment: "Alignment"
    draws: int

    def mismatch(self, other: "_Futures") -> str | None:
        """Say why two calls' rows are different futures, and the way out, or return None if they are the same."""
        if self.draws != other.draws:
            return f"They have {self.draws:,} and {other.draws:,} draws. Give both the same number."
        return self.alignment.mismatch(other.alignment)


def mismatched_paths(calculation: Calculation) -> dict[int, FormulaError]:
    """Return the first cell in which each two kinds of paths meet, with its refusal."""
    calls = [(key_of(*place), call) for place, made in calculation.udf_calls.path_calls.items() for call in made]
    if len(calls) < 2:
        return {}
    sources: dict[_Futures, set[int]] = defaultdict(set)
    starts: dict[int, list[Start | None]] = defaultdict(list)
    for key, call in calls:
        futures, start = _read(call)
        sources[futures].add(key)
        starts[key].append(start)
    found = _mismatched_rows(calculation, sources)
    distinct = {start for made in starts.values() for start in made if start}
    if any(one.periods_after(other) for one, other in combinations(distinct, 2)):
        return shifted_columns(calculation, starts, _readers(calculation, starts)) | found
    return found


def _mismatched_rows(calculation: Calculation, sources: dict[_Futures, set[int]]) -> dict[int, FormulaError]:
    pairs = [(one, other, why) for one, other in combinations(sources, 2) if (why := one.mismatch(other))]
    readers = {each: _readers(calculation, sources[each]) for each in {each for pair in pairs for each in pair[:2]}}
    found = {}
    for one, other, why in pairs:
        if both := readers[one].keys() & readers[other].keys():
            key = min(calculation.graph.roots(sorted(both, key=place_of)), key=place_of)
            cells = dict.fromkeys(calculation.model.address(place_of(readers[each][key])) for each in (one, other))
            message = f"The paths in {' and '.join(cells)} are combined, but their rows are not the same futures. {why}"
            found[key] = FormulaError(message)
    return found


def _read(call: PathCall) -> tuple[_Futures, Start | None]:
    """Return which futures a call's rows are and, if it has dates, which period its first column is."""
    import numpy as np  # Only a workbook with paths loads these.

    from xlfuncs.engine.forecasting import fiscal
    from xlfuncs.engine.forecasting.calendar.calendars import month_of
    from xlfuncs.formulas.arguments.histories import read_history

    given = _arguments(call)
    reading = read_history(given["history"], given["dates"], None)
    futures, past = _Futures(reading.alignment, call.draws), reading.history
    if past.timeline is None:
        return futures, None
    if "by" not in given:
        return futures, Start(str(futures.alignment.unit), past.next_period)
    (first,) = fiscal.coming(past.timeline, len(past), given["year_end"], given["by"], 1)
    number, closes_in = divmod(int(month_of(np.array(first.month_end))), fiscal.MONTHS[given["by"]])
    return futures, Start(f"fiscal {given['by']} {closes_in}", number)


def _arguments(call: PathCall) -> dict[str, Any]:
    """Return the arguments that place a call's paths in time, as its formula read them."""
    from xlfuncs.formulas.arguments.cells import argument, is_blank
    from xlfuncs.formulas.arguments.lists import Listed

    found = {}
    for (name, kind, blank), given in zip_longest(find(call.name).slots, as_given(call.operands)):
        if name in ("history", "dates", "year_end", "by") and not isinstance(kind, Listed):
            value = argument(given, name)
            found[name] = blank if is_blank(value) else kind.read(value, name)
    return found


def _readers(calculation: Calculation, sources: Collection[int]) -> dict[int, int]:
    """Return the formulas that call or read some paths, directly or through working cells, each with its source.

    A summary of the rows, such as a chance or an average, ends the trail: it can stand beside any other.
    """
    search, spills = calculation.graph.search(), calculation.spills
    readers = {key: key for key in sources}
    carriers: dict[int, int] = {}
    fresh = {key: key for key in sources if _has_rows(calculation, key) or _picks_a_row(calculation, key)}
    while fresh:
        fresh |= {cell: source for key, source in fresh.items() for cell in spills.others(key)}
        carriers |= fresh
        met = {reader: source for cell, source in fresh.items() for reader in search.readers(cell)}
        met = {key: source for key, source in met.items() if key in calculation.formulas and key not in carriers}
        readers = met | readers
        fresh = {key: source for key, source in met.items() if _keeps_rows_apart(calculation, key, carriers)}
    return readers


def _keeps_rows_apart(calculation: Calculation, key: int, carriers: Collection[int]) -> bool:
    """Tell whether a formula that reads paths still shows single futures."""
    formula, (_, row, column) = calculation.formulas[key], place_of(key)
    anchors = formula.bound.summary.spill_anchors if formula.outline.summary.names_spills else []
    whole_spills = {(each.sheet, each.span.at(row, column)) for each in anchors}
    single_rows = (each for each in set(formula.areas(row, column)) - whole_spills if each[1].top == each[1].bottom)
    rows_read: dict[int, set[int]] = defaultdict(set)  # by block. Several rows of one block make a summary of it.
    for sheet, area in single_rows:
        for cell in filter(carriers.__contains__, keys_in(sheet, area)):
            rows_read[calculation.spills.anchors.get(cell, cell)].add(area.top)
    reads_a_row = any(len(rows) == 1 for rows in rows_read.values())
    return reads_a_row or _has_rows(calculation, key) or _picks_a_row(calculation, key)


def _has_rows(calculation: Calculation, key: int) -> bool:
    area = calculation.spills.areas.get(key)
    return area is not None and area.bottom > area.top


def _picks_a_row(calculation: Calculation, key: int) -> bool:
    nodes = walk(calculation.formulas[key].outline.tree)
    return any(type(node) is FunctionCall and node.function.name in _ROW_PICKERS for node in nodes)
