"""Answers a call for each cell of long arrays: in NumPy where it can, and once for all the formulas that repeat it."""

import sys
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any
from weakref import ref

from xlfuncs.cells.values import MAX_TEXT
from xlfuncs.workbook.functions.broadcast import common_shape, for_each_cell
from xlfuncs.workbook.functions.coercion import DAYS_SKIPPED, to_text, to_value
from xlfuncs.workbook.functions.date_order import with_month_named
from xlfuncs.workbook.functions.operands import Array, Cells, Lambda, RangeArray, Union

LONG = 48
"""Cells. From here NumPy is quicker than a call for each cell."""
WORTH_IMPORTING = 500
"""Cells. Importing NumPy takes as long as 50,000 calls, which a small model with shorter arrays seldom makes."""

_MOST_CALLS = 64  # that one range remembers, with or without their results
_MOST_CELLS = 2_000_000  # in the results that one range keeps
_FEWEST_RESULTS = 3  # that it keeps however long they are, which is enough for A:A&"|"&B:B
_IDENTITY, _OWN_RESULTS, _RESULTS = "identity", "results", "the results of the array that it came from"  # memo keys


def suits_numpy(cells: int) -> bool:
    return cells >= (LONG if "numpy" in sys.modules else WORTH_IMPORTING)


class _Results:
    """The latest calls on one range's array, and on the arrays made from it. They are dropped with that array.

    A result is kept from the second time that it is asked for, so a range that one formula reads costs no memory.
    """

    def __init__(self) -> None:
        self._calls: OrderedDict[Hashable, Array | None] = OrderedDict()

    def get(self, key: Hashable, work: Callable[[], Array], cells: int) -> Array:
        calls = self._calls
        is_repeated = key in calls
        result = calls.setdefault(key, None)
        calls.move_to_end(key)
        if result is None:
            result = work()
            result.memo[_RESULTS] = ref(self)
            if is_repeated:
                calls[key] = result
                self._make_room(cells)
        if len(calls) > _MOST_CALLS:
            calls.popitem(last=False)
        return result

    def _make_room(self, cells: int) -> None:
        kept = [key for key, result in self._calls.items() if result is not None]
        for key in kept[: -max(_FEWEST_RESULTS, _MOST_CELLS // cells)]:
            del self._calls[key]


def _results_of(array: Array) -> _Results:
    memo = array.memo
    results: _Results | None = memo[_RESULTS]() if _RESULTS in memo else None
    if results is None:
        results = memo[_OWN_RESULTS] = _Results()
        memo[_RESULTS] = ref(results)
    return results


def _identity(operand: Any) -> Hashable:
    """Return what tells an operand from all others, without keeping an array alive."""
    if isinstance(operand, Array):
        if operand.height == operand.width == 1:
            return _identity(operand.cell(0, 0))
        token: Hashable = operand.memo.setdefault(_IDENTITY, object())
        return token
    if type(operand) is str:
        return operand, with_month_named(operand)  # 1/7/2026 is another day in another workbook.
    return type(operand) is bool, operand  # Python takes TRUE and 1 as equal.


def for_each_cell_of_pure(
    name: str, call: Callable[..., Any], operands: Sequence[Any], arrays: dict[int, Array]
) -> Array | RangeArray:
    """Do as `for_each_cell` does, for a function whose result depends on its arguments' values alone."""
    height, width = common_shape(list(arrays.values()))[1]
    given = [arrays.get(position, operand) for position, operand in enumerate(operands)]
    if height * width < LONG or not all(map(_is_values, given)) or RangeArray in map(type, operands):
        return for_each_cell(call, operands, arrays)

    def work() -> Any:
        return _at_once(name, call, given, height * width) or for_each_cell(call, operands, arrays)

    longest = max(arrays.values(), key=lambda array: array.height * array.width)
    # Workbooks share the arrays of ROW and COLUMN, and with them these results, so the key holds the date system.
    key = call, DAYS_SKIPPED.get(), *map(_identity, given)
    return _results_of(longest).get(key, work, height * width)


def _is_values(operand: Any) -> bool:
    return isinstance(operand, Array) or not isinstance(operand, Cells | Union | RangeArray | Lambda)


def _at_once(name: str, call: Callable[..., Any], given: Sequence[Any], cells: int) -> Array | None:
    arrays = [each if isinstance(each, Array) else Array([to_value(each)], 1, 1) for each in given]
    if name == "&":
        return _joined(arrays)
    if name == "INDEX" and len(arrays) == 3 and isinstance(given[0], Array):
        return _picked(*arrays)
    if not suits_numpy(cells):
        return None
    from xlfuncs.workbook.functions.array_arithmetic import calculated

    return calculated(name, call, arrays)


def _picked(source: Array, rows: Array, columns: Array) -> Array | None:
    """Return INDEX of an array at many places, or None unless each place is a whole row and column within it."""
    shape, stored_shape = common_shape([rows, columns])
    places = []
    for numbers, count in (rows, source.height), (columns, source.width):
        fits = numbers.height in (1, shape[0]) and numbers.width in (1, shape[1])
        if not (fits and all(type(n) is float and 1 <= n <= count and n.is_integer() for n in numbers.stored)):
            return None
        given: list[Any] = numbers.stretched(*stored_shape)
        places.append([int(number) - 1 for number in given])
    return Array([0.0 if cell is None else cell for cell in map(source.cell, *places)], *shape, stored_shape)


def _texts(array: Array) -> Array | None:
    """Return an array as texts, or None if it has an error, or a text so long that two might not fit in a cell."""
    if any(isinstance(cell, Exception) for cell in array.stored):
        return None
    texts = list(map(to_text, array.stored))
    return Array([*texts], *array.shape, array.stored_shape) if max(map(len, texts)) <= MAX_TEXT // 4 else None


def _joined(arrays: Sequence[Array]) -> Array | None:
    shape, stored_shape = common_shape(arrays)
    sides: list[list[Any]] = []
    for array in arrays:
        texts = array.remembered(_texts)
        if texts is None or texts.height not in (1, shape[0]) or texts.width not in (1, shape[1]):
            return None
        sides.append(texts.stretched(*stored_shape))
    return Array(list(map(str.__add__, *sides)), *shape, stored_shape)
