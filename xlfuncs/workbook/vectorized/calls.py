"""A call of one of Excel's functions, compiled: its answer if no input moves what it reads, and else a step."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, cast

from xlfuncs.cells.values import NA, Value
from xlfuncs.workbook.addresses import WHOLE_SHEET, Area
from xlfuncs.workbook.evaluator.keys import key_of, keys_in
from xlfuncs.workbook.functions.operands import Array, Lambda, Operand, Range, RangeArray, Union
from xlfuncs.workbook.functions.registry import Form, Function, Takes
from xlfuncs.workbook.functions.subtotals import OF_AGGREGATE, OF_REFERENCES
from xlfuncs.workbook.vectorized.lambda_helpers import LAMBDA_HELPERS, unrolled
from xlfuncs.workbook.vectorized.operations import Call, Gather, NeedsRecalculation, WithoutErrors
from xlfuncs.workbook.vectorized.ranges import DependsOnInput, Ranges
from xlfuncs.workbook.vectorized.steps import Step, Term
from xlfuncs.workbook.vectorized.symbols import VARYING_SYMBOLS, Chosen, Lowering, Picked, Symbol, as_symbol

_TOTALS = frozenset(
    """SUM AVERAGE AVERAGEA COUNT COUNTA MAX MAXA MIN MINA PRODUCT MEDIAN SUMSQ AND OR XOR STDEV STDEVA STDEVP STDEVPA
    STDEV.S STDEV.P VAR VARA VARP VARPA VAR.S VAR.P GEOMEAN HARMEAN AVEDEV DEVSQ SKEW KURT NPV""".split()  # noqa: SIM905
)
"""These read any number of ranges as one list, whatever their shapes."""
_AMOUNTS_AT = {"SUMIF": 2, "AVERAGEIF": 2, "SUMIFS": 0, "AVERAGEIFS": 0, "MAXIFS": 0, "MINIFS": 0}
"""The conditional totals, each with the position of the range that it totals."""
_ABOUT_REFERENCES = frozenset(["AREAS", "ISREF"])
_LARGEST_NARROWED = 1000  # cells. Totals over a longer range share one step for it, which spares time and memory.
_call = cache(Call)


class Calls:
    """Compiles the calls of one cell's formula. It is also the `Context` of the functions that take one."""

    def __init__(self, lowering: Lowering) -> None:
        self._lowering, self._ranges, self._compiler = lowering, lowering.ranges, lowering.compiler
        self.model, self.place = lowering.ranges.model, lowering.place

    def reference(self, text: str) -> Operand:
        calculation = self._compiler.calculation
        calculation.store.active.append(self._lowering.key)
        try:
            return self.adopted(calculation.reference(text))
        finally:
            calculation.store.active.pop()

    def adopted(self, operand: Symbol) -> Operand:
        """Return a range of the scalar evaluator's as one that the compiler watches."""
        return Range(self._ranges, operand.sheet, operand.area) if type(operand) is Range else cast(Operand, operand)

    def call(self, function: Function, given: Sequence[Symbol]) -> Symbol:
        name, first = function.name, given[0] if given else None
        if function.random:
            raise NeedsRecalculation(f"uses {name}")
        if (
            name == "SUM"
            and len(given) == 1
            and type(first) is Range
            and self._ranges.may_vary(first.sheet, first.area)
        ):
            return as_symbol(self._ranges.total(first.sheet, first.area, self.place))
        if name in _AMOUNTS_AT:
            return self._conditional_total(function, list(given))
        if VARYING_SYMBOLS.isdisjoint(map(type, given)):
            try:
                return self._scalar(function, given)
            except DependsOnInput:
                pass
        if name in ("SUBTOTAL", "AGGREGATE"):
            return self._subtotal(function, given)
        if name in LAMBDA_HELPERS:
            return unrolled(self._lowering, function, given)
        if name == "ISOMITTED":
            return False
        if name in ("IF", "CHOOSE") and any(map(_is_reference, given[1:])):
            return Chosen(name, first, given[1:])
        if name == "IFS" and len(given) % 2 == 0 and any(map(_is_reference, given[1::2])):
            otherwise: Symbol = NA
            for test, result in zip(given[-2::-2], given[::-2], strict=True):
                otherwise = Chosen("IF", test, [result, otherwise])
            return otherwise
        return self._step(function, given)

    def _scalar(self, function: Function, given: Sequence[Symbol]) -> Operand:
        context = [self] if function.signature.takes_context else []
        return function.caller(len(given))(*context, *given)

    def _step(self, function: Function, given: Sequence[Symbol]) -> Symbol:
        name, signature, lowering = function.name, function.signature, self._lowering
        needs_addresses = signature.takes_context or function.locates or name in _ABOUT_REFERENCES
        if needs_addresses or any(isinstance(each, Lambda | RangeArray) for each in given):
            raise NeedsRecalculation(f"uses {name}")
        terms: list[Term] = []
        picks = False
        for position, symbol in enumerate(given):
            takes = signature.parameter(position).takes
            if takes is Takes.VALUE:
                terms.append(lowering.value(symbol))
                continue
            picks |= _is_reference(symbol) and signature.form is Form.ANY
            if name in _TOTALS:
                terms += [lowering.cells(each, True) for each in (symbol.ranges if type(symbol) is Union else [symbol])]
            else:
                terms.append(lowering.cells(symbol))
        step = lowering.step(_call(name, picks), *terms)
        return Picked(step, name == "INDEX") if picks else as_symbol(step)

    def _conditional_total(self, function: Function, given: list[Symbol]) -> Symbol:
        """Compile a conditional total. It reads only the amounts that meet its criteria, so others close no cycle."""
        at, tested = _AMOUNTS_AT[function.name], given[0]
        amounts = given[at] if at < len(given) else None
        if at and type(amounts) is Range and type(tested) is Range:
            # Excel reads on from the first of SUMIF's amounts, in the shape of the tested range.
            area = WHOLE_SHEET.overlap(Area.sized(*amounts.area[:2], *tested.shape)) or amounts.area
            amounts = given[at] = Range(self._ranges, amounts.sheet, area)
        if not VARYING_SYMBOLS.isdisjoint(map(type, given)):
            return self._step(function, given)
        try:
            if type(amounts) is Range and self._may_close_cycle(amounts):
                read = self._keys_read(function, given, at)
                cells = self._cells_among(amounts, read)
                terms = [cells if n == at else self._argument(function, n, each) for n, each in enumerate(given)]
                return as_symbol(self._lowering.step(_call(function.name), *terms))
            return self._scalar(function, given)
        except DependsOnInput:
            return self._step(function, given)

    def _argument(self, function: Function, position: int, symbol: Symbol) -> Term:
        is_value = function.signature.parameter(position).takes is Takes.VALUE
        return self._lowering.value(symbol) if is_value else self._lowering.cells(symbol)

    def _may_close_cycle(self, cells: Range) -> bool:
        if cells.area.size > _LARGEST_NARROWED:
            return False
        return any(map(self._compiler.is_uncompiled, keys_in(cells.sheet, cells.area)))

    def _subtotal(self, function: Function, given: Sequence[Symbol]) -> Symbol:
        """Compile SUBTOTAL or AGGREGATE as a plain total, over the cells that the scalar function takes."""
        first = 1 if function.name == "SUBTOTAL" else 2
        numbers = [int(each) for each in given[:first] if type(each) is float]
        if len(numbers) < first or not 1 <= numbers[0] % 100 <= len(OF_AGGREGATE):
            raise NeedsRecalculation(f"uses a kind of {function.name} that is calculated")
        name, skips_errors = OF_AGGREGATE[numbers[0] % 100 - 1], first == 2 and bool(numbers[1] & 2)
        data = given[first:] if name in OF_REFERENCES else given[first : first + 1]
        terms = []
        for symbol in data:
            if type(symbol) is Range:
                probe = [*given[:first], symbol] if name in OF_REFERENCES else [*given[:first], symbol, 1.0]
                term = self._cells_among(symbol, self._keys_read(function, probe, first))
            elif name not in OF_REFERENCES and type(symbol) in (Step, Array):
                term = self._lowering.value(symbol)
            else:
                raise NeedsRecalculation(f"uses {function.name} over a calculated range")
            terms.append(self._lowering.step(WithoutErrors(), term) if skips_errors else term)
        rest = map(self._lowering.value, given[first + len(data) :])
        return as_symbol(self._lowering.step(_call(name), *terms, *rest))

    def _keys_read(self, function: Function, given: Sequence[Symbol], position: int) -> set[int]:
        """Return the cells that a scalar function reads from the range in one position. None of them is compiled."""
        probe, arguments, cells = _Probe(self._ranges), list(given), cast(Range, given[position])
        arguments[position] = Range(probe, cells.sheet, cells.area)
        self._scalar(function, arguments)
        return probe.keys

    def _cells_among(self, cells: Range, kept: set[int]) -> Term:
        """Return a range with a blank in place of each cell that is not kept."""
        area = self._lowering.used_part(cells)
        keys = list(keys_in(cells.sheet, area))
        wanted = [key for key in keys if key in kept]
        terms = dict(zip(wanted, self._compiler.cells(wanted), strict=True))
        return self._lowering.step(Gather(len(area.columns), True), *map(terms.get, keys))


class _Probe:
    """Sheets that note which cells are asked for, one by one. Every cell holds a number."""

    def __init__(self, ranges: Ranges) -> None:
        self.model, self.used_part, self.keys = ranges.model, ranges.used_part, set[int]()

    def value_at(self, sheet: int, row: int, column: int) -> Value:
        self.keys.add(key_of(sheet, row, column))
        return 1.0

    def array(self, sheet: int, area: Area) -> Array:
        self.keys.update(keys_in(sheet, area))
        return Array([1.0], len(area.rows), len(area.columns), (1, 1))

    def filled(self, sheet: int, area: Area) -> list[Value]:
        return self.array(sheet, area).filled()

    def is_ready(self, sheet: int, area: Area) -> bool:
        return False

    def memo(self, sheet: int, area: Area) -> dict[Hashable, Any]:
        return {}

    def note_read(self, sheet: int, area: Area) -> None:
        """Do nothing, since only the cells that are read matter."""


def _is_reference(symbol: Symbol) -> bool:
    return type(symbol) in (Range, Union, Picked, Chosen)
