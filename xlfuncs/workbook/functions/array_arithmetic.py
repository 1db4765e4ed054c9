"""Operators and the commonest functions on long arrays, in NumPy. Each gives just what it gives cell by cell."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from xlfuncs.cells.values import DIV0, NA, NUM, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.aggregate_inputs import factor
from xlfuncs.workbook.functions.broadcast import common_shape, shown
from xlfuncs.workbook.functions.coercion import at_15_digits, to_logical, to_number
from xlfuncs.workbook.functions.comparison import COMPARISONS, NEAR
from xlfuncs.workbook.functions.operands import Array, NotCalculated
from xlfuncs.workbook.functions.packed_arrays import Packed, PackedArray, Plane, Shape, converted, fitted, packed

_NUMBER, _TEXT, _LOGICAL, _BLANK = range(4)  # The first three are in the order in which Excel compares them.
_RANKS: dict[type, int] = {str: _TEXT, bool: _LOGICAL, type(None): _BLANK}
_TESTS_OF_TYPE = {"ISNUMBER", "ISTEXT", "ISNONTEXT", "ISLOGICAL", "ISBLANK", "ISERROR", "ISERR", "ISNA"}


def calculated(name: str, call: Callable[..., Any], arrays: Sequence[Array]) -> Array | None:
    """Return an operator's or a function's answer for each cell, or None if it must be called cell by cell."""
    kernel = partial(_test_of_type, call) if name in _TESTS_OF_TYPE else _KERNELS.get((name, len(arrays)))
    shape, stored_shape = common_shape(arrays)
    if kernel is None or any(each.height not in (1, shape[0]) or each.width not in (1, shape[1]) for each in arrays):
        return None
    try:
        with np.errstate(all="ignore"):
            return PackedArray(kernel(stored_shape, *arrays), shape, stored_shape)
    except NotCalculated:  # A table's text cannot be read, and perhaps no cell needs it.
        return None


def _arithmetic(operation: Callable[..., Plane], shape: Shape, *arrays: Array) -> Packed:
    operands = [converted(array, to_number).fitted(shape) for array in arrays]
    values = operation(*[operand.values for operand in operands])
    result = Packed(values)
    if not (finite := np.isfinite(values)).all():
        by_zero = operands[-1].values == 0 if operation is np.divide else False
        result = Packed(np.where(finite, values, 0.0), np.where(finite, 0, np.where(by_zero, 1, 2)), (None, DIV0, NUM))
    for operand in reversed(operands):  # The leftmost error wins.
        result = result.under(operand)
    return result


class _Sortable(NamedTuple):
    """Cells as they compare: by the rank of their type, and then by a key. A blank's key is that of 0, "" and FALSE."""

    ranks: Plane
    keys: Plane  # a number itself, 0 or 1 for a truth value, and a text's position in `texts`
    texts: list[str]  # in lower case and in order, with "" first
    errors: Packed
    has_blanks: bool


def _sortable(array: Array) -> _Sortable:
    values, codes, table = packed(array)
    rank = _LOGICAL if values.dtype == bool else _NUMBER
    if codes is None:
        return _Sortable(np.full((1, 1), rank, np.int8), values.astype(float, copy=False), [""], Packed(values), False)
    texts = sorted({"", *(cell.lower() for cell in table if isinstance(cell, str))})
    positions = dict(zip(texts, range(len(texts)), strict=True))
    keys = np.array([positions[cell.lower()] if isinstance(cell, str) else cell is True for cell in table], float)
    ranks = np.array([rank, *(_RANKS.get(type(cell), _NUMBER) for cell in table[1:])], np.int8)[codes]
    is_error = np.array([isinstance(cell, FormulaError) for cell in table])
    errors = Packed(values, np.where(is_error[codes], codes, 0), table) if is_error.any() else Packed(values)
    return _Sortable(ranks, np.where(codes, keys[codes], values), texts, errors, None in table[1:])


def _keys_among(cells: _Sortable, texts: list[str]) -> Plane:
    """Return keys that compare with positions in other texts. A text that is not among them falls between two."""
    if len(cells.texts) == 1:
        return cells.keys
    places = ((bisect_left(texts, text), text) for text in cells.texts)
    positions = np.array([at if texts[at : at + 1] == [text] else at - 0.5 for at, text in places], float)
    is_text = cells.ranks == _TEXT
    return np.where(is_text, positions[np.where(is_text, cells.keys, 0).astype(np.intp)], cells.keys)


def _comparison(test: Callable[[Any, Any], Any], shape: Shape, first: Array, second: Array) -> Packed:
    left, right = first.remembered(_sortable), second.remembered(_sortable)
    if len(left.texts) < len(right.texts):
        x, y = fitted(_keys_among(left, right.texts), shape), fitted(right.keys, shape)
    else:
        x, y = fitted(left.keys, shape), fitted(_keys_among(right, left.texts), shape)
    answers = test(x, y)
    gap = np.abs(x - y)
    if (near := (gap < NEAR * np.abs(x)) & (gap > 0)).any():
        pairs = zip(*(np.broadcast_to(keys, near.shape)[near].tolist() for keys in (x, y)), strict=True)
        answers[near] = [test(at_15_digits(one), at_15_digits(other)) for one, other in pairs]
    left_ranks, right_ranks = fitted(left.ranks, shape), fitted(right.ranks, shape)
    types_differ = left_ranks != right_ranks
    if left.has_blanks or right.has_blanks:
        types_differ &= (left_ranks != _BLANK) & (right_ranks != _BLANK)
    if types_differ.any():
        answers = np.where(types_differ, test(left_ranks, right_ranks), answers)
    return Packed(answers).under(right.errors.fitted(shape)).under(left.errors.fitted(shape))


def _truth(cell: Value) -> float:
    return float(to_logical(cell))


def _not(shape: Shape, array: Array) -> Packed:
    truths = converted(array, _truth)
    return truths._replace(values=truths.values == 0)


def _chosen(takes_first: Plane, shape: Shape, *arrays: Array) -> Packed:
    first, second = (converted(array, shown).fitted(shape) for array in arrays)
    if first.codes is not None:
        first = first._replace(codes=np.where(takes_first, first.codes, 0))
    if second.codes is not None:
        second = second._replace(codes=np.where(takes_first, 0, second.codes))
    return Packed(np.where(takes_first, first.values, second.values)).under(first).under(second)


def _if(shape: Shape, test: Array, if_true: Array, if_false: Array | None = None) -> Packed:
    truths = converted(test, _truth).fitted(shape)
    return _chosen(truths.values != 0, shape, if_true, if_false or Array([False], 1, 1)).under(truths)


def _test_of_type(test: Callable[[Value], Any], shape: Shape, array: Array) -> Packed:
    """Apply a test whose answer is the same for all numbers."""
    _, codes, table = packed(array).with_truths_coded()
    answers = np.array([test(0.0), *map(test, table[1:])], bool)
    return Packed(answers.reshape(1, 1) if codes is None else fitted(answers[codes], shape))


def _if_error(code: str | None, shape: Shape, attempt: Array, fallback: Array) -> Packed:
    def stands(cell: Value) -> bool:
        return not (isinstance(cell, FormulaError) and code in (None, cell.code))

    return _chosen(_test_of_type(stands, shape, attempt).values, shape, attempt, fallback)


_KERNELS: dict[tuple[str, int], Callable[..., Packed]] = {
    ("+", 2): partial(_arithmetic, np.add),
    ("-", 2): partial(_arithmetic, np.subtract),
    ("*", 2): partial(_arithmetic, np.multiply),
    ("/", 2): partial(_arithmetic, np.divide),
    ("-", 1): partial(_arithmetic, np.negative),
    ("%", 1): partial(_arithmetic, lambda values: values / 100),
    ("ABS", 1): partial(_arithmetic, np.abs),
    **{(sign, 2): partial(_comparison, test) for sign, test in COMPARISONS.items()},
    ("NOT", 1): _not,
    ("IF", 2): _if,
    ("IF", 3): _if,
    ("IFERROR", 2): partial(_if_error, None),
    ("IFNA", 2): partial(_if_error, NA.code),
}
"""By name and count of arguments. Powers are missing because NumPy's may differ from Python's in the last digit."""


def sum_of_products(arrays: Sequence[Array], stored_shape: Shape) -> float:
    """Return SUMPRODUCT of arrays of one shape. A stored last row or column counts once for each that it stands for."""
    products = np.ones(stored_shape)
    with np.errstate(all="ignore"):
        for array in arrays:
            factors = converted(array, factor)
            factors.raise_first_error()
            products *= fitted(factors.values, stored_shape)
        products[:, -1] *= arrays[0].width - stored_shape[1] + 1
        products[-1] *= arrays[0].height - stored_shape[0] + 1
        return float(products.cumsum()[-1]) + 0.0  # Unlike `sum`, it adds one by one, as Excel does.
