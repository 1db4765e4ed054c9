"""IF and the like, which choose trial by trial, and AND, OR, XOR and NOT."""

from functools import partial, reduce

import numpy as np

from xlfuncs.cells.values import NA, VALUE
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.operands import OMITTED, Omitted
from xlfuncs.workbook.vectorized.kernels.broadcast import CellKernel, broadcast, broadcasting, cell_by_cell
from xlfuncs.workbook.vectorized.kernels.coercion import failing, fault_where, read, read_truths, unless
from xlfuncs.workbook.vectorized.kernels.information import passes
from xlfuncs.workbook.vectorized.kernels.operators import OPERATORS
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Batch,
    Block,
    Kernel,
    Mixed,
    NoKernel,
    Trials,
    as_block,
    either,
    is_numbers,
    picked,
    varies,
)


def _branch(value: Trials | Omitted) -> Trials:
    return 0.0 if value is OMITTED else value


def _if(test: Argument, yes: Trials | Omitted, no: Trials | Omitted = False) -> Trials:
    holds, faults = read_truths(test)
    return unless(faults, either(holds, _branch(yes), _branch(no)))


def _ifs(*cases: Trials) -> Trials:
    if len(cases) % 2:
        raise NoKernel
    return _if(cases[0], cases[1], _ifs(*cases[2:]) if cases[2:] else NA)


def _if_error(value: Trials, otherwise: Trials) -> Trials:
    if type(value) is not Mixed:
        return _branch(otherwise if isinstance(value, FormulaError) else value)
    return either(value.errors, _branch(otherwise), value.numbers if value.is_numbers_and_errors else value)


def _if_na(value: Trials, otherwise: Trials) -> Trials:
    return value if type(value) is np.ndarray else either(passes("ISNA", value), _branch(otherwise), _branch(value))


def _choose(index: Trials, *options: Trials) -> Trials:
    numbers, faults = read(index)
    places = np.clip(numbers, 0, len(options) + 1).astype(np.intp)
    padded = [VALUE, *map(_branch, options), VALUE]
    return unless(faults, picked(places, padded) if np.ndim(places) else padded[int(places)])


def _switch(value: Trials, case: Trials, result: Trials, *rest: Trials) -> Trials:
    otherwise = _switch(value, *rest) if len(rest) > 1 else rest[0] if rest else NA
    return _if(OPERATORS["="](value, case), result, otherwise)


def _choosing(kernel: CellKernel, test: Argument, *options: Argument) -> Batch:
    """Apply IF or CHOOSE. A test of many cells chooses cell by cell, and one test chooses a whole range."""
    if type(test) is Block:
        return broadcast(kernel, (test, *options))
    if not varies(test) or Block not in map(type, options):
        return kernel(test, *options)
    # Where the options are alike and one is chosen in every trial, choosing cell by cell comes to the same.
    blocks = [as_block(0.0 if option is OMITTED else option) for option in options]
    is_alike = len({block.shape for block in blocks}) == 1
    if not is_alike or (blocks[0].shape != (1, 1) and not is_numbers(kernel(test, *[0.0] * len(options)))):
        raise NoKernel
    return Block(cell_by_cell(kernel, (test, *options)), all(block.is_reference for block in blocks))


def _testing(kernel: CellKernel, tested: int) -> Kernel:
    """Return the kernel of IFERROR, IFS or SWITCH, which answer cell by cell if their first test has many cells.

    That test reads the first `tested` arguments. If they are single cells and another is a Block, the shape of the
    result depends on the branch that a trial takes, so the kernel raises NoKernel.
    """

    def tests(*args: Argument) -> Batch:
        if Block not in map(type, args):
            return kernel(*args)
        if Block not in map(type, args[:tested]):
            raise NoKernel
        return broadcast(kernel, args)

    return tests


def _not(value: Trials) -> Trials:
    holds, faults = read_truths(value)
    return failing(np.logical_not(holds), faults)


def _connective(join: np.ufunc, *args: Argument) -> Trials:
    """Return AND, OR or XOR, where `join` is its NumPy function."""
    neutral, truths, faults, skipped = bool(join.identity), [], [], []
    for arg in args:
        is_skipped = _is_skipped_in_range if type(arg) is Block else _is_skipped_when_typed
        for cell in arg.cells if type(arg) is Block else [_branch(arg)]:
            skipped.append(cell.where(is_skipped) if type(cell) is Mixed else is_skipped(cell))
            truth, fault = read_truths(either(skipped[-1], neutral, cell))
            truths.append(truth)
            faults.append(fault)
    return failing(reduce(join, truths), *faults, fault_where(reduce(np.logical_and, skipped), VALUE))


def _is_skipped_in_range(cell: Trials) -> bool:
    return cell is None or type(cell) is str


def _is_skipped_when_typed(cell: Trials) -> bool:
    return type(cell) is str and not cell


FUNCTIONS: dict[str, Kernel] = {
    "AND": partial(_connective, np.logical_and),
    "CHOOSE": partial(_choosing, _choose),
    "FALSE": lambda: False,
    "IF": partial(_choosing, _if),
    "IFERROR": _testing(_if_error, 1),
    "IFNA": _testing(_if_na, 1),
    "IFS": _testing(_ifs, 1),
    "NOT": broadcasting(_not),
    "OR": partial(_connective, np.logical_or),
    "SWITCH": _testing(_switch, 2),
    "TRUE": lambda: True,
    "XOR": partial(_connective, np.logical_xor),
}
