"""SUMPRODUCT."""

from operator import mul

from xlfuncs.cells.values import VALUE
from xlfuncs.workbook.functions.aggregate_inputs import factor
from xlfuncs.workbook.functions.aggregates import added
from xlfuncs.workbook.functions.broadcast import common_shape
from xlfuncs.workbook.functions.coercion import checked
from xlfuncs.workbook.functions.long_arrays import suits_numpy
from xlfuncs.workbook.functions.operands import Array
from xlfuncs.workbook.functions.registry import ArrayOrValue, function, to_cells


@function("SUMPRODUCT")
def sum_product(first: ArrayOrValue, *others: ArrayOrValue) -> float:
    """Add up products, with texts and truth values as 0. Of whole columns, only the stored rows are multiplied."""
    arrays = [to_cells(operand).array() for operand in (first, *others)]
    if any(array.shape != arrays[0].shape for array in arrays):
        raise VALUE
    (height, width), stored_shape = common_shape(arrays)
    if height == width == 1:  # Excel takes a text as 0 only among other cells.
        for operand, array in zip((first, *others), arrays, strict=True):
            if not isinstance(operand, Array) and isinstance(checked(array.cell(0, 0)), str):
                raise VALUE
    stored_height, stored_width = stored_shape
    if suits_numpy(stored_height * stored_width):
        from xlfuncs.workbook.functions.array_arithmetic import sum_of_products

        return sum_of_products(arrays, stored_shape)
    products = [1.0] * (stored_height * stored_width)
    for array in arrays:
        products = list(map(mul, products, map(factor, array.stretched(*stored_shape))))
    if stored_shape != (height, width):
        last_column = slice(stored_width - 1, None, stored_width)
        products[last_column] = [each * (width - stored_width + 1) for each in products[last_column]]
        products[-stored_width:] = [each * (height - stored_height + 1) for each in products[-stored_width:]]
    return added(products)
