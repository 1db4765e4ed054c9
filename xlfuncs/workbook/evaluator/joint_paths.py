"""Find formulas that combine forecast paths whose rows are not the same futures.

Paths are lined up by their histories' last periods. A call cannot see another, but a workbook shows them both.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from xlfuncs.errors import FormulaError
from xlfuncs.formulas import find
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of, keys_in, place_of
from xlfuncs.workbook.evaluator.udf_calls import PathCall, as_given
from xlfuncs.workbook.parser.bound import FunctionCall, walk

if TYPE_CHECKING:
    from xlfuncs.engine.forecasting.calendar.timeline import Ending

_ROW_PICKERS = frozenset({"INDEX", "OFFSET", "CHOOSEROWS", "TAKE", "VLOOKUP", "HLOOKUP", "XLOOKUP"})
"""The functions that take one future out of many."""


class _Futures(NamedTuple):
    """What two calls must agree on, for a row to be the same future in both."""

    ending: "Ending | None"
    draws: int

    def mismatch(self, other: "_Futures") -> str | None:
        """Say why two calls' rows are different futures, and the way out. A history with no dates may end anywhere."""
        if self.draws != other.draws:
            return f"They have {self.draws:,} and {other.draws:,} draws. Give both the same number."
        return self.ending.mismatch(other.ending) if self.ending and other.ending else None


def mismatched_paths(calculation: Calculation) -> dict[int, FormulaError]:
    """Return the first cell in which each two kinds of paths meet, with its refusal."""
    calls = [(key_of(*place), call) for place, made in calculation.udf_calls.path_calls.items() for call in made]
    if len(calls) < 2:
        return {}
    sources: dict[_Futures, set[int]] = defaultdict(set)
    for key, call in calls:
        sources[_futures(call)].add(key)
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


def _futures(call: PathCall) -> _Futures:
    from xlfuncs.formulas.arguments.cells import argument, is_blank  # Only a workbook with paths loads these.
    from xlfuncs.formulas.arguments.histories import read_history

    given = dict(zip((slot.name for slot in find(call.name).slots), as_given(call.operands), strict=False))
    history, dates = (argument(given.get(name), name) for name in ("history", "dates"))
    return _Futures(read_history(history, None if is_blank(dates) else dates, None).ending, call.draws)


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
    reads_a_row = any(cell in carriers for sheet, area in single_rows for cell in keys_in(sheet, area))
    return reads_a_row or _has_rows(calculation, key) or _picks_a_row(calculation, key)


def _has_rows(calculation: Calculation, key: int) -> bool:
    area = calculation.spills.areas.get(key)
    return area is not None and area.bottom > area.top


def _picks_a_row(calculation: Calculation, key: int) -> bool:
    nodes = walk(calculation.formulas[key].outline.tree)
    return any(type(node) is FunctionCall and node.function.name in _ROW_PICKERS for node in nodes)
