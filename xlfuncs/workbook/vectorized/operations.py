"""What a step of a compiled model does: to a whole batch at once, and where that fails, to one trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from xlfuncs.cells.values import NA, Rows, Value
from xlfuncs.formulas import find
from xlfuncs.workbook import functions
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.udf_calls import UdfCalls
from xlfuncs.workbook.functions.operands import Array, Omitted
from xlfuncs.workbook.functions.registry import Form, Takes
from xlfuncs.workbook.parser.bound import UdfCall
from xlfuncs.workbook.vectorized import fallback
from xlfuncs.workbook.vectorized.kernels import FUNCTIONS, OPERATORS, Block, Mixed, NoKernel, snap
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Batch,
    Mask,
    Trials,
    as_block,
    blank_as_zero,
    either,
    is_numbers,
    may_hold,
)
from xlfuncs.workbook.vectorized.udf_kernels import Distributions, call_udf


class NeedsRecalculation(Exception):
    """The model cannot run as arrays. The reason completes a sentence that starts with the cell's address."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        super().__init__(reason, place)
        self.reason, self.place = reason, place

    def at(self, place: Place) -> "NeedsRecalculation":
        """Return this failure with a cell to blame, unless it names one already."""
        return self if self.place else NeedsRecalculation(self.reason, place)


class Settled(NamedTuple):
    """What a cycle gives: the values of its members, and the cells where a function ran one trial at a time."""

    members: "list[Result]"
    slow: dict[Place, str]


Result: TypeAlias = "Batch | Distributions | Settled | Omitted"
"""What a step gives or takes."""
InOneTrial: TypeAlias = Value | Rows


def as_cells(result: Result) -> Batch:
    """Return a result as a sheet would hold it, with distributions written as their texts."""
    return result.texts() if type(result) is Distributions else cast(Batch, result)


def as_trials(result: Result) -> Trials:
    """Return the same for a result that is known to be one cell."""
    return cast(Trials, as_cells(result))


def shown(result: Result) -> Result:
    """Return what one cell shows: the first of an array, and 0 for a blank."""
    if type(result) is Block:
        return shown(result.rows[0][0])
    return blank_as_zero(result) if result is None or type(result) is Mixed else result


class Operation:
    """Equal operations on the same arguments are one step. An operation is pickled to go to other processes."""

    name: str  # of its function or operator, as users know it; empty if it only arranges values
    arrays = 1  # that it holds for each cell of its result

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        """Return the result in all `count` trials at once, or raise NoKernel."""
        raise NoKernel

    def in_one_trial(self, arguments: Sequence[InOneTrial]) -> InOneTrial:
        """Return the result in one trial, by the scalar evaluator's own functions."""
        raise NeedsRecalculation("gives values that arrays cannot hold")

    @property
    def has_kernel(self) -> bool:
        return True

    def broadcasts(self, position: int) -> bool:
        """Tell whether an array in this position gives a result for each of its cells."""
        return False


@dataclass(frozen=True)
class Parameter(Operation):
    """One of a program's free parameters. The caller gives its batch."""

    number: int
    name = ""


@dataclass(frozen=True)
class Call(Operation):
    """One of Excel's functions, or an operator by its sign."""

    name: str
    gives_reference: bool = False  # Its rows stand in a sheet.

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        kernel = OPERATORS.get(self.name) or FUNCTIONS.get(self.name)
        if kernel is None:
            raise NoKernel
        result: Batch = kernel(*(map(as_cells, arguments) if Distributions in map(type, arguments) else arguments))
        return result

    def in_one_trial(self, arguments: Sequence[InOneTrial]) -> InOneTrial:
        return fallback.answer(self.name, arguments)

    @property
    def has_kernel(self) -> bool:
        return self.name in OPERATORS or self.name in FUNCTIONS

    def broadcasts(self, position: int) -> bool:
        function = functions.FUNCTIONS.get(self.name)
        return function is None or function.signature.parameter(position).takes in (Takes.VALUE, Takes.BRANCH)


@dataclass(frozen=True)
class Udf(Operation):
    """One of our own formulas."""

    name: str

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        if self.name == "OUTCOME" and arguments:
            if type(value := arguments[0]) in (np.ndarray, Mixed):
                return shown(value)
            if type(value) is Block:
                return Block([[as_trials(shown(cell)) for cell in row] for row in value.rows], False)
        return call_udf(find(self.name), cast("Sequence[Argument | Distributions]", arguments), count)

    def in_one_trial(self, arguments: Sequence[InOneTrial]) -> InOneTrial:
        operands = [Array.from_rows(each) if isinstance(each, list) else each for each in arguments]
        answer = UdfCalls().answer(UdfCall((), Form.ARRAY, self.name, None), (0, 1, 1), operands)
        return answer.rows if isinstance(answer, Array) else answer


class _Structural(Operation):
    """An operation that calls no function. It arranges values as a sheet does."""

    name = ""


@dataclass(frozen=True)
class Snap(_Structural):
    """A formula's last sum, and its second term. It is 0 where the terms cancel but for their last few bits."""

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        total, term = map(as_cells, arguments)
        return total if type(total) is Block else snap(total, term)

    def broadcasts(self, position: int) -> bool:
        return True


@dataclass(frozen=True)
class Gather(_Structural):
    """A range or an array, from its cells row by row."""

    width: int
    is_reference: bool

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        cells = (
            [*map(as_trials, arguments)]
            if Distributions in map(type, arguments)
            else cast("Sequence[Trials]", arguments)
        )
        return Block([cells[at : at + self.width] for at in range(0, len(cells), self.width)], self.is_reference)


@dataclass(frozen=True)
class Part(_Structural):
    """One cell of an array, as a sheet shows it. A single row or column repeats, and past the edge lies #N/A."""

    row: int = 0
    column: int = 0
    shape: tuple[int, int] | None = None  # that the array must have, if it spills

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        array = arguments[0]
        height, width = shape = array.shape if type(array) is Block else (1, 1)
        if self.shape not in (None, shape):
            raise NeedsRecalculation("spills over a range whose size varies")
        if type(array) is not Block:
            return shown(array)
        row, column = self.row * (height > 1), self.column * (width > 1)
        return shown(array.rows[row][column]) if row < height and column < width else NA


@dataclass(frozen=True)
class Values(_Structural):
    """The value or the array of a reference that differs from trial to trial."""

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        if type(cells := arguments[0]) is not Block:
            return cells
        return cells.rows[0][0] if cells.shape == (1, 1) else Block(cells.rows, False)

    def broadcasts(self, position: int) -> bool:
        return True


@dataclass(frozen=True)
class OneCell(_Structural):
    """Implicit intersection. The cell in line with a formula is unknown if the range differs from trial to trial."""

    explicit: bool  # It is typed as @, which also takes the first cell of an array.

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        if type(cells := arguments[0]) is not Block:
            return cells
        if cells.is_reference and cells.shape != (1, 1):
            raise NeedsRecalculation("takes one cell of a calculated range")
        return cells.rows[0][0] if self.explicit or cells.shape == (1, 1) else cells


@dataclass(frozen=True)
class AsRange(_Structural):
    """The cell that INDEX or XLOOKUP picks, as a range. A total passes over a text, a truth value or a blank there."""

    is_always_cell: bool  # XLOOKUP, for one, may give a value of its own instead.

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        if type(value := as_cells(arguments[0])) is Block:
            return value
        if not self.is_always_cell and may_hold(value, str, bool):
            raise NeedsRecalculation("totals a text or a truth value that may or may not be in a cell")
        return Block([[value]])


@dataclass(frozen=True)
class WithoutErrors(_Structural):
    """A range or an array with a blank in place of each error, as AGGREGATE may ask for."""

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        is_error, rows = FUNCTIONS["ISERROR"], as_block(as_cells(arguments[0])).rows
        return Block(
            [
                [cell if is_numbers(cell) else either(cast(Mask, is_error(cell)), None, cell) for cell in row]
                for row in rows
            ]
        )

    def broadcasts(self, position: int) -> bool:
        return True


@dataclass(frozen=True)
class ChosenCells(_Structural):
    """What IF or CHOOSE hands to a total, as a range that the total reads alike. Blanks fill out a shorter option."""

    function: str

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        choose, (test, *options) = Call(self.function).over_batch, map(as_cells, arguments)
        if type(test) is Block and test.shape != (1, 1):
            return choose([test, *options], count)
        test = as_block(test).cells[0]
        lines = [each.transposed.cells if type(each) is Block else [_counted(as_trials(each))] for each in options]
        return Block([[as_trials(choose([test, *cells], count))] for cells in zip_longest(*lines)])

    def in_one_trial(self, arguments: Sequence[InOneTrial]) -> InOneTrial:
        raise NeedsRecalculation(f"totals a choice, by {self.function}, that may work out a text")


def _counted(value: Trials) -> Trials:
    """Return a value that is in no cell as a total counts it: TRUE is 1. What a text counts as depends on the total."""
    if may_hold(value, str):
        raise NoKernel
    return either(cast(Mask, FUNCTIONS["ISLOGICAL"](value)), as_trials(OPERATORS["*"](value, 1.0)), value)
