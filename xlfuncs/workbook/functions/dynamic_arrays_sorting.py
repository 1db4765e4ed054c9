"""FILTER, SORT and UNIQUE, which choose and order whole rows or columns.

Each works on the rows that an array stores, so that a whole column costs no more than its filled part.
"""

from collections.abc import Hashable, Sequence
from itertools import zip_longest

from xlfuncs.cells.values import CALC, VALUE
from xlfuncs.workbook.functions.coercion import to_integer, to_logical
from xlfuncs.workbook.functions.dynamic_arrays import as_array, chosen_rows, transposed
from xlfuncs.workbook.functions.lookup_index import sort_key
from xlfuncs.workbook.functions.operands import OMITTED, Array, Cells, Operand
from xlfuncs.workbook.functions.registry import ArrayOrValue, function


@function("FILTER")
def filter_(cells: Cells, include: Cells, if_empty: ArrayOrValue = OMITTED) -> Array:
    """Return the rows that a column of tests keeps, or the columns that a row of them keeps."""
    by_column = _runs_across(include, cells)
    tests = include.array().stored
    kept = [at for at, test in enumerate(tests) if test is True or (test is not False and to_logical(test))]
    if not kept:
        if if_empty is OMITTED:
            raise CALC
        return as_array(if_empty)
    if kept[-1] == len(tests) - 1:  # The last stored test stands for all that follow.
        kept += range(len(tests), include.height * include.width)
    return _transposed_if(chosen_rows(_transposed_if(cells.array(), by_column), kept), by_column)


@function("SORT")
def sort(
    cells: Cells, indices: ArrayOrValue = OMITTED, orders: ArrayOrValue = OMITTED, by_column: bool = False
) -> Array:
    """Return the rows in the order of some of their columns. An order is 1 to rise and -1 to fall."""
    array = _transposed_if(cells.array(), by_column)
    numbers, signs = _whole_numbers(indices), _whole_numbers(orders)
    if not all(1 <= number <= array.width for number in numbers):
        raise VALUE
    keys = [array.part(0, number - 1, array.height, 1) for number in numbers]
    return _transposed_if(_sorted_rows(array, keys, signs * len(keys) if len(signs) == 1 else signs), by_column)


@function("SORTBY")
def sort_by(cells: Cells, first_key: Cells, *orders_and_keys: ArrayOrValue) -> Array:
    by_column = _runs_across(first_key, cells)
    keys = [first_key.array(), *map(as_array, orders_and_keys[1::2])]
    if any(key.shape != first_key.shape for key in keys):
        raise VALUE
    orders = [order for _, order in zip_longest(keys, orders_and_keys[::2], fillvalue=OMITTED)]
    signs = [sign for order in orders for sign in _whole_numbers(order)]
    return _transposed_if(_sorted_rows(_transposed_if(cells.array(), by_column), keys, signs), by_column)


def _whole_numbers(operand: Operand) -> list[int]:
    return [1] if operand is OMITTED else [to_integer(cell) for cell in as_array(operand).cells]


def _sorted_rows(array: Array, keys: Sequence[Array], signs: Sequence[int]) -> Array:
    """Sort by each key in turn, the last first. Equal rows keep their order, and blanks go last in either direction."""
    if len(signs) != len(keys) or not {1, -1}.issuperset(signs):
        raise VALUE
    count = max(array.stored_shape[0], *(len(key.stored) for key in keys))
    rows = list(range(count))
    for key, sign in zip(reversed(keys), reversed(signs), strict=True):
        cells = key.stored + key.stored[-1:] * (count - len(key.stored))
        ranks = list(map(sort_key, cells))
        filled = sorted((row for row in rows if cells[row] is not None), key=ranks.__getitem__, reverse=sign < 0)
        rows = filled + [row for row in rows if cells[row] is None]
    if rows[-1] != count - 1:  # The rows that are not stored belong right after the one that stands for them.
        after = rows.index(count - 1) + 1
        rows[after:after] = range(count, array.height)
    return chosen_rows(array, rows, array.height)


@function("UNIQUE")
def unique(source: ArrayOrValue, by_column: bool = False, exactly_once: bool = False) -> Array:
    """Return the first of each set of equal rows. Texts are equal whatever their case."""
    array = _transposed_if(as_array(source), by_column)
    height, width = array.stored_shape
    ranks = list(map(sort_key, array.stored))
    first_rows: dict[Hashable, int] = {}
    repeated = {height - 1} if height < array.height else set()
    for row in range(height):
        if (first := first_rows.setdefault(tuple(ranks[row * width : (row + 1) * width]), row)) != row:
            repeated.add(first)
    rows = [row for row in first_rows.values() if not (exactly_once and row in repeated)]
    return _transposed_if(chosen_rows(array, rows), by_column)


def _runs_across(line: Cells, cells: Cells) -> bool:
    """Tell whether a line has a cell for each column of an array, rather than for each row. Any other is #VALUE!."""
    if line.shape not in ((cells.height, 1), (1, cells.width)):
        raise VALUE
    return line.shape != (cells.height, 1)


def _transposed_if(array: Array, by_column: bool) -> Array:
    return transposed(array) if by_column else array
