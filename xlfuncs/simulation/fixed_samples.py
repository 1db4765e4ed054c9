"""Refuse an outcome that rests on the draws of a fixed sample, such as DIST_SAMPLE's, which no trial changes."""

from collections.abc import Collection

from xlfuncs.errors import InputError
from xlfuncs.simulation.parts import Parts, among, function_name
from xlfuncs.workbook.evaluator.keys import place_of
from xlfuncs.workbook.functions.operands import Array
from xlfuncs.workbook.parser.bound import Bound, Intersect, UdfCall

_ONE_PATH = "Use UNCERTAIN_FORECAST, or pick a path with INDEX and RANDBETWEEN"
_SAMPLES = {
    "DIST_SAMPLE": "Use UNCERTAIN(distribution) for each draw",
    "FORECAST_PATHS": _ONE_PATH,
    "FORECAST_TOTAL_PATHS": _ONE_PATH,
}
"""Our formulas that give the same random numbers every time, each with what to use instead."""

_LOOKUPS = frozenset({"INDEX", "OFFSET", "CHOOSEROWS", "CHOOSECOLS", "VLOOKUP", "HLOOKUP", "XLOOKUP", "LOOKUP"})
_RANKINGS = frozenset({"SMALL", "LARGE"})
_SIZES = frozenset({"ROWS", "COLUMNS", "ROW", "COLUMN", "COUNT", "COUNTA"})
_STATISTICS = "AVERAGE", "MEDIAN", "PERCENT", "QUARTILE", "STDEV", "VAR", "COUNTIF", "CORREL", "TRIMMEAN", "SKEW"
"""How the names start of Excel's functions that describe a sample."""

_FEWEST_FOR_OURS = 10  # as many outcomes as our formulas take for a distribution
_FEWEST_FOR_A_STATISTIC = 100  # An average of fewer, such as 12 or 60 months, is an amount with a risk of its own.

Origin = tuple[int, str]
"""The cell that makes a sample, and its formula."""


def refuse_fixed_samples(parts: Parts, wanted: Collection[int]) -> None:
    """Refuse a wanted cell that rests on single draws of a sample. Its statistics, and a draw from it, are sound."""
    carriers, waiting = dict[int, Origin](), set(parts.calling(_SAMPLES))
    while waiting:
        fresh = {key: origin for key in waiting if (origin := _origin(parts, carriers, parts.tree(key), key, {}))}
        fresh |= {cell: origin for key, origin in fresh.items() for cell in parts.calculation.spills.others(key)}
        carriers |= fresh
        search = parts.calculation.graph.search()
        waiting = {reader for cell in fresh for reader in search.readers(cell)} - carriers.keys()
        waiting &= parts.calculation.formulas.keys()
    for key in sorted(carriers.keys() & wanted, key=place_of):
        source, name = carriers[key]
        raise InputError(
            f"{name} in {parts.address(source)} gives the same draws in every trial, so {parts.address(key)} would"
            f" show none of their risk. {_SAMPLES[name]}."
        )


def _origin(
    parts: Parts, carriers: dict[int, Origin], node: Bound, key: int, known: dict[Bound, Origin | None]
) -> Origin | None:
    """Return the sample whose single draws a part carries, if any."""
    if node in known:
        return known[node]
    name, found = function_name(node), None
    if type(node) is UdfCall and node.name in _SAMPLES:
        is_renamed = node.name == "DIST_SAMPLE" and any(parts.is_drawn(each, key) for each in node.arguments[2:])
        found = None if is_renamed else (key, node.name)
    elif name not in _SIZES:
        given = {part: _origin(parts, carriers, part, key, known) for part in parts.live(node, key)}
        is_picked = name in _LOOKUPS | _RANKINGS and any(parts.is_drawn(p, key) for p in given if not given[p])
        if not is_picked:
            found = next(
                (each for part, each in given.items() if each and not _is_summary(parts, node, part, key)), None
            )
            # A part that only passes a reference on, such as @, leaves the answer to the part within it.
            ranges = [] if type(node) is Intersect or name in ("IF", "CHOOSE", "IFERROR") else parts.cells(node, key)
            cells = (cell for each in ranges for cell in among(carriers, *each))
            found = found or next(map(carriers.get, cells), None)
    known[node] = found
    return found


def _is_summary(parts: Parts, call: Bound, sample: Bound, key: int) -> bool:
    """Say whether a call describes its argument as a whole."""
    if type(call) is UdfCall and call.name != "OUTCOME":
        fewest = _FEWEST_FOR_OURS
    elif function_name(call).startswith(_STATISTICS):
        fewest = _FEWEST_FOR_A_STATISTIC
    else:
        return False
    value = parts.base.evaluate(sample, key, read=True)
    return isinstance(value, Array) and value.height * value.width >= fewest
