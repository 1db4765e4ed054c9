"""Kernels of our own formulas, whose functions take arrays already. A refusal spoils only its own trials."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Refusal
from xlfuncs.engine.distributions import Distribution, parse, stack
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.cells import Grid, argument, is_blank
from xlfuncs.formulas.arguments.kinds import Belief, Index, Numeric, Single
from xlfuncs.formulas.checked import Checked, Slot
from xlfuncs.formulas.results import to_cells
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.fallback import values_in_trial
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Block,
    Mixed,
    NoKernel,
    Numbers,
    Trials,
    Vector,
    cell_at,
    from_values,
    is_numbers,
    numbers_of,
)

Converted: TypeAlias = object
"""An argument as a formula's function takes it: numbers, a distribution, or whatever else its kind reads."""


class Distributions(NamedTuple):
    """A distribution in each trial. It is kept as arrays of parameters, since most go straight into a draw."""

    parts: list[tuple[Index, Distribution]]  # some trials, and their distributions as one
    others: dict[int, Value]  # the cell in each trial that has none
    trials: int

    def texts(self) -> Vector | Mixed:
        """Return the text that the cell shows in each trial."""
        cells = np.empty(self.trials, object)
        for index, distribution in self.parts:
            cells[index] = distribution.texts()
        return _completed(cells, self.others)


def call_udf(formula: Checked, given: Sequence[Argument | Distributions], count: int) -> Trials | Distributions:
    """Return a formula's result in every trial. The few trials that its checks refuse are called one by one."""
    if not formula.required <= len(given) <= len(formula.slots):
        raise NoKernel
    read = [_read(slot, value, count) for slot, value in zip(formula.slots, given, strict=False)]
    read += formula.defaults[len(read) :]
    parts = [part for group in _by_family(read, count) for part in _answered(formula, *group)]
    if len(parts) == 1 and type(answers := parts[0][1]) is np.ndarray and answers.shape == (count,):
        return answers.astype(float, copy=False)
    left = np.ones(count, bool)
    for index, _ in parts:
        left[index] = False
    others: dict[int, Value] = {}
    if left.any():
        plain = [value.texts() if isinstance(value, Distributions) else value for value in given]
        others = {trial: _alone(formula, plain, trial) for trial in np.flatnonzero(left).tolist()}
    if parts and isinstance(parts[0][1], Distribution):
        return Distributions(cast(list[tuple[Index, Distribution]], parts), others, count)
    numbers = np.zeros(count)
    for index, result in parts:
        numbers[index] = cast(Numbers, result)
    return _completed(numbers.astype(object), others) if others else numbers


def _completed(cells: Vector, others: dict[int, Value]) -> Vector | Mixed:
    """Return an array of objects as trials, with other values in some of them."""
    for trial, cell in others.items():
        cells[trial] = cell
    return from_values(cells.tolist())


def _alone(formula: Checked, given: Sequence[Argument], trial: int) -> Value:
    """Call a formula in one trial. A result of several cells raises NoKernel."""
    cells = [None if value is OMITTED else values_in_trial(value, trial) for value in given]
    try:
        result = to_cells(formula(*cells))
    except FormulaError as error:
        return FormulaError(code=error.code)
    if isinstance(result, list):
        raise NoKernel
    return result


def _read(slot: Slot, value: Argument | Distributions, count: int) -> Converted:
    """Convert an argument for all trials at once, or raise NoKernel."""
    kind = slot.kind
    if value is None and slot.blank is None:
        return None
    if not isinstance(kind, Single):
        raise NoKernel
    if isinstance(value, Distributions | Mixed) and isinstance(kind, Belief) and kind.family is Distribution:
        return value if isinstance(value, Distributions) else _parsed(value, count)
    if isinstance(value, Distributions) and isinstance(kind, Belief):
        return value._replace(parts=[part for part in value.parts if isinstance(part[1], kind.family)])
    if isinstance(value, np.ndarray | Mixed) and isinstance(kind, Numeric):
        return value if is_numbers(value) else numbers_of(value, count)[0]
    if isinstance(value, np.ndarray | Mixed | Distributions) or (isinstance(value, Block) and not value.is_plain):
        raise NoKernel
    try:
        if isinstance(value, Block):
            grid = argument([list(row) for row in value.rows], slot.name)
            if not isinstance(grid, Grid) or (sample := kind.gathered(grid, slot.name)) is None:
                raise NoKernel
            return sample
        if value is OMITTED or is_blank(cell := argument(value, slot.name)):
            if isinstance(slot.blank, FormulaError):
                raise NoKernel
            return slot.blank
        return kind.read(cell, slot.name)
    except FormulaError:
        raise NoKernel from None


def _parsed(texts: Mixed, count: int) -> Distributions:
    """Parse each trial's text as a distribution. The trials that hold none are in no part."""
    found = {}
    for trial in range(count):
        if isinstance(text := cell_at(texts, trial), str):
            try:
                found[trial] = parse(text)
            except FormulaError:
                continue
    trials = np.array(list(found), np.intp)
    return Distributions([(trials[index], joined) for index, joined in stack(list(found.values()))], {}, count)


def _by_family(read: list[Converted], count: int) -> Iterator[tuple[Index, list[Converted]]]:
    """Yield the trials of each family of distributions among the arguments, with their arguments."""
    beliefs = [value for value in read if isinstance(value, Distributions)]
    if len(beliefs) > 1:
        raise NoKernel
    for index, distribution in beliefs[0].parts if beliefs else [(np.arange(count), None)]:
        arguments = [value[index] if isinstance(value, np.ndarray) else value for value in read]
        yield index, [distribution if isinstance(value, Distributions) else value for value in arguments]


def _answered(formula: Checked, index: Index, arguments: list[Converted]) -> list[tuple[Index, Numbers | Distribution]]:
    """Call a formula's function on arrays, and again without the trials that a check refuses, until it answers."""
    while len(index):
        try:
            for slot, value in zip(formula.slots, arguments, strict=True):
                if isinstance(value, np.ndarray) and isinstance(slot.kind, Numeric):
                    _refuse_gaps(value)
                    slot.kind.check(slot.name, value)
            with np.errstate(all="ignore"):
                result = formula.function(*arguments)
            if not isinstance(result, Distribution):
                if not isinstance(result, float | np.ndarray):
                    raise NoKernel
                _refuse_gaps(np.broadcast_to(result, index.shape))
            return [(index, result)]
        except Refusal as refusal:
            if refusal.bad.shape != index.shape:
                raise NoKernel from None
            good = np.flatnonzero(~refusal.bad)
            index = index[good]
            arguments = [each.take(good) if isinstance(each, np.ndarray | Distribution) else each for each in arguments]
        except (TypeError, ValueError, ArithmeticError):  # this formula takes no arrays after all
            raise NoKernel from None
    return []


def _refuse_gaps(numbers: Vector) -> None:
    """Refuse the trials that have no finite number."""
    if not (finite := np.isfinite(numbers)).all():
        raise Refusal(~finite, "", ())
