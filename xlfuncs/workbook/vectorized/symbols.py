"""What a part of a formula comes to while it is compiled, and how that becomes the argument of a step."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias, cast

from xlfuncs.cells.values import VALUE, Rows
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.functions.operands import OMITTED, Array, Lambda, Operand, Range, RangeArray, Union
from xlfuncs.workbook.parser.bound import BoundFormula
from xlfuncs.workbook.vectorized.kernels import Block
from xlfuncs.workbook.vectorized.operations import AsRange, Call, ChosenCells, NeedsRecalculation, Operation, Values
from xlfuncs.workbook.vectorized.ranges import LARGEST_RANGE, CompilationWithRanges
from xlfuncs.workbook.vectorized.steps import Step, Term


class Picked(NamedTuple):
    """A reference that differs from trial to trial, as INDEX gives one. Its step has the cells but no address."""

    step: Term
    is_always_cell: bool


class Chosen(NamedTuple):
    """What IF or CHOOSE gives where an input moves its test, and an option is a reference."""

    function: str
    test: "Symbol"
    options: "Sequence[Symbol]"


class Inlined(Lambda):
    """A LAMBDA of the workbook's own, which takes symbols. A function that is passed as a value takes only operands."""

    __slots__ = ()


Symbol: TypeAlias = Operand | Step | Picked | Chosen
"""An operand that is the same in every trial, or what stands for one that is not. A Range's cells may still move."""
VARYING_SYMBOLS = frozenset([Step, Picked, Chosen])


class Lowering:
    """Turns the symbols of one cell's formula into terms."""

    def __init__(self, compiler: CompilationWithRanges, key: int, formula: BoundFormula) -> None:
        self.compiler, self.ranges, self.formula = compiler, compiler.ranges, formula
        self.key, self.place = key, place_of(key)

    def step(self, operation: Operation, *arguments: Term) -> Term:
        return self.compiler.graph.step(operation, arguments, self.place)

    def read(self, symbol: Symbol) -> Symbol:
        """Return a reference's value or array. Any other symbol stays as it is."""
        if type(symbol) is Range:
            if symbol.height == symbol.width == 1:
                return cast(Symbol, self.compiler.cell(key_of(symbol.sheet, *symbol.area[:2])))
            if not self.ranges.may_vary(symbol.sheet, symbol.area):
                return symbol.array()
            return as_symbol(self.ranges.gathered(symbol.sheet, self.used_part(symbol), False, self.place))
        if type(symbol) is Picked:
            return as_symbol(self.step(Values(), symbol.step))
        if type(symbol) is Chosen:
            return as_symbol(self.step(Call(symbol.function), *map(self.value, (symbol.test, *symbol.options))))
        if type(symbol) is RangeArray:
            raise NeedsRecalculation("uses an array of references")
        return VALUE if type(symbol) is Union else symbol

    def value(self, symbol: Symbol) -> Term:
        """Return a symbol as an argument that takes values."""
        if type(symbol) is float or type(symbol) is Step:
            return symbol
        symbol = self.read(symbol)
        if isinstance(symbol, Lambda):
            raise NeedsRecalculation("passes on a LAMBDA that an input moves")
        return self._block(symbol) if type(symbol) is Array else cast(Term, symbol)

    def cells(self, symbol: Symbol, is_totalled: bool = False) -> Term:
        """Return a symbol as an argument that takes a range.

        A total passes over a text, a truth value or a blank in a cell, but not one that a formula has worked out.
        IF and CHOOSE give it whichever their branch does, which may differ between trials.
        """
        if type(symbol) is Range:
            return self.ranges.gathered(symbol.sheet, self.used_part(symbol), True, self.place)
        if type(symbol) is Picked:
            return self.step(AsRange(symbol.is_always_cell), symbol.step)
        if type(symbol) is Chosen:
            options = [0.0 if each is OMITTED else self.cells(each, is_totalled) for each in symbol.options]
            operation = ChosenCells(symbol.function) if is_totalled else Call(symbol.function, True)
            return self.step(operation, self.value(symbol.test), *options)
        if type(symbol) is Union:
            raise NeedsRecalculation("uses a union of ranges")
        return self.value(symbol)

    def used_part(self, cells: Range) -> Area:
        """Cut whole columns or rows to the part that is in use, so that all those of one formula end together."""
        used = self.ranges.used_part(cells.sheet, cells.area)
        if used == cells.area:
            return used
        return Area.sized(used.top, used.left, *self._cut(cells.shape, (len(used.rows), len(used.columns))))

    def _block(self, array: Array) -> Block:
        height, width = shape = (
            array.shape if array.shape == array.stored_shape else self._cut(array.shape, array.stored_shape)
        )
        if height * width > LARGEST_RANGE:
            raise NeedsRecalculation(f"reads a range of {height * width:,} cells")
        block: Block | None = array.memo.get((Block, shape))
        if block is None:
            block = array.memo[Block, shape] = Block(array.part(0, 0, height, width).rows, False)
        return block

    def _cut(self, shape: tuple[int, int], used: tuple[int, int]) -> tuple[int, int]:
        height, width = (min(*each) for each in zip(shape, map(max, used, self._most_used), strict=True))
        return height, width

    @cached_property
    def _most_used(self) -> tuple[int, int]:
        """The most rows and the most columns in use, among the formula's references that are cut."""
        height = width = 1
        for reference in self.formula.summary.references:
            used = self.ranges.used_part(reference.sheet, area := reference.span.at(*self.place[1:]))
            height = max(height, len(used.rows) * (used.bottom < area.bottom))
            width = max(width, len(used.columns) * (used.right < area.right))
        return height, width


def as_symbol(term: Term) -> Symbol:
    """Return a step as it is, and a constant as the scalar functions take it."""
    return Array.from_rows(cast(Rows, term.rows)) if type(term) is Block else cast(Symbol, term)
