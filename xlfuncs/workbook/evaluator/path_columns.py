"""Find arithmetic that pairs two blocks of forecast paths column by column, though they start in different periods.

Only plain arithmetic is followed, through working cells too. Ranges that are offset pass, since a lag may be meant.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from xlfuncs.errors import FormulaError
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.udf_calls import PATH_FORMULAS
from xlfuncs.workbook.parser.bound import (
    Binary,
    Bound,
    Intersect,
    NamedFormula,
    Read,
    Ref,
    SpillRange,
    UdfCall,
    Unary,
    walk,
)


class Start(NamedTuple):
    """The period of a block's first column."""

    unit: str
    number: int

    def periods_after(self, other: "Start") -> int:
        """Return how much later this block starts, or 0 if their columns are of different lengths."""
        return self.number - other.number if self.unit == other.unit else 0


class _Column(NamedTuple):
    """The column of paths that a value, or the first column of an array, comes from."""

    source: int
    start: Start
    offset: int


def shifted_columns(
    calculation: Calculation, starts: Mapping[int, Sequence[Start | None]], readers: Collection[int]
) -> dict[int, FormulaError]:
    """Return the first cell in which each two blocks are wrongly paired, with its refusal.

    `starts` has each cell's calls from the left, with None for one without dates. `readers` are the formulas to search.
    """
    columns: dict[int, _Column | None] = {}
    found: dict[frozenset[int], tuple[int, FormulaError]] = {}
    for key in _precedents_first(calculation, readers):
        nodes = list(walk(calculation.formulas[key].bound.tree))
        of_node = _columns_read(calculation, key, nodes, columns)
        calls = [node for node in nodes if type(node) is UdfCall and node.name in PATH_FORMULAS]
        if len(calls) == len(made := starts.get(key, ())):  # Otherwise a branch was skipped, and which is unknown.
            of_node |= {call: _Column(key, start, 0) for call, start in zip(calls, made, strict=True) if start}
        for one, other in _follow_arithmetic(nodes, of_node):
            found.setdefault(frozenset({one.source, other.source}), (key, _refusal(calculation, one, other)))
        columns[key] = of_node.get(nodes[0])
    return dict(found.values())


def _precedents_first(calculation: Calculation, keys: Collection[int]) -> Iterator[int]:
    """Yield these formulas, each after those of them that its references start in (a depth-first search)."""
    waiting, entered = [(key, False) for key in sorted(keys, key=place_of, reverse=True)], set()
    while waiting:
        key, is_ready = waiting.pop()
        if is_ready:
            yield key
        elif key in keys and key not in entered:
            entered.add(key)
            waiting.append((key, True))
            references = calculation.formulas[key].bound.summary.references
            waiting += [(_anchor(calculation, key, each)[0], False) for each in references]


def _anchor(calculation: Calculation, reader: int, reference: Ref) -> tuple[int, int]:
    """Return the formula that fills a reference's first cell, and how many columns to its right that cell is."""
    area = reference.span.at(*place_of(reader)[1:])
    cell = key_of(reference.sheet, area.top, area.left)
    anchor = calculation.spills.anchors.get(cell, cell)
    return anchor, area.left - place_of(anchor)[2]


def _columns_read(
    calculation: Calculation, key: int, nodes: Sequence[Bound], columns: Mapping[int, _Column | None]
) -> dict[Bound, _Column]:
    """Return the column of paths that each of a formula's references starts in."""
    anchors = {node: _anchor(calculation, key, node) for node in nodes if type(node) is Ref}
    return {
        node: column._replace(offset=column.offset + right)
        for node, (anchor, right) in anchors.items()
        if (column := columns.get(anchor))
    }


def _follow_arithmetic(nodes: Sequence[Bound], of_node: dict[Bound, _Column]) -> Iterator[tuple[_Column, _Column]]:
    """Enter the column of each result in `of_node`, and yield the operands that are wrongly paired.

    A formula that reads several columns of one block passes: it adds periods up, as a balance does.
    """
    read = set(of_node.values())
    adds_periods = len(read) > len({(each.source, each.start) for each in read})
    for node in reversed(nodes):
        if not isinstance(node, Binary | Unary | Read | Intersect | SpillRange | NamedFormula):
            continue
        if operands := [of_node[part] for part in node.parts if part in of_node]:
            one, other = operands[0], operands[-1]
            if one.offset == other.offset and one.start == other.start:
                of_node[node] = one
            elif one.offset == other.offset and one.start.periods_after(other.start) and not adds_periods:
                yield one, other


def _refusal(calculation: Calculation, one: _Column, other: _Column) -> FormulaError:
    early, late = sorted((one, other), key=lambda each: each.start.number)
    cells = dict.fromkeys(calculation.model.address(place_of(each.source)) for each in (early, late))
    apart = late.start.periods_after(early.start)
    plural = "s" * (apart > 1)
    return FormulaError(
        f"The paths in {' and '.join(cells)} are combined column by column, but they start {apart} period{plural}"
        f" apart. Skip {apart} column{plural} of those that start earlier, in {next(iter(cells))}, or end both"
        " histories in the same period."
    )
