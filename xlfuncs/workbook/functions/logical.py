"""Logical functions. The interpreter takes one branch of IF and the like itself, and calls these for arrays."""

from xlfuncs.cells.values import NA, VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import checked, to_logical
from xlfuncs.workbook.functions.comparison import COMPARISONS, compare
from xlfuncs.workbook.functions.operands import Cells, Operand, Union
from xlfuncs.workbook.functions.registry import Branch, RangeOrValue, function


@function("IF")
def if_(test: bool, if_true: Branch, if_false: Branch = False) -> Branch:
    return if_true if test else if_false


@function("CHOOSE")
def choose(index: int, first: Branch, *others: Branch) -> Branch:
    if not 1 <= index <= 1 + len(others):
        raise VALUE
    return (first, *others)[index - 1]


@function("IFERROR")
def if_error(value: Value, fallback: Value) -> Value:
    return fallback if isinstance(value, FormulaError) else value


@function("IFNA")
def if_na(value: Value, fallback: Value) -> Value:
    return fallback if isinstance(value, FormulaError) and value.code == NA.code else value


@function("IFS", repeats=(Value, Branch))
def ifs(test: bool, result: Branch, *more: Operand) -> Branch:
    if test:
        return result
    for later_test, later_result in zip(more[::2], more[1::2], strict=False):
        if to_logical(later_test):
            return later_result
    raise NA


@function("SWITCH")
def switch(value: Value, case: Value, result: Value, *more: Value) -> Value:
    wanted, cases = checked(value), (case, result, *more)
    for candidate, outcome in zip(cases[::2], cases[1::2], strict=False):
        if compare(COMPARISONS["="], wanted, checked(candidate)):
            return outcome
    if len(cases) % 2 == 0:
        raise NA
    return cases[-1]


@function("TRUE")
def true() -> bool:
    return True


@function("FALSE")
def false() -> bool:
    return False


@function("NOT")
def not_(value: bool) -> bool:
    return not value


@function("AND")
def and_(first: RangeOrValue, *others: RangeOrValue) -> bool:
    return all(_truths((first, *others)))


@function("OR")
def or_(first: RangeOrValue, *others: RangeOrValue) -> bool:
    return any(_truths((first, *others)))


@function("XOR")
def xor(first: RangeOrValue, *others: RangeOrValue) -> bool:
    return sum(_truths((first, *others))) % 2 == 1


def _truths(operands: tuple[Operand, ...]) -> list[bool]:
    """Return the truth values given. Text in a cell is passed over, and typed text must be "TRUE" or "FALSE"."""
    truths: list[bool] = []
    for operand in operands:
        if type(operand) is bool:
            truths.append(operand)
        elif isinstance(operand, Cells | Union):
            for cells in operand.ranges if isinstance(operand, Union) else (operand,):
                truths += [to_logical(cell) for cell in cells.filled() if not isinstance(cell, str)]
        elif operand != "":
            truths.append(to_logical(operand))
    if not truths:
        raise VALUE
    return truths
