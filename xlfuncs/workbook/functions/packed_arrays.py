"""Arrays held in NumPy: numbers as they are, and every other cell as a code into a table (dictionary encoding)."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.values import Value, caught
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import checked
from xlfuncs.workbook.functions.operands import Array

Plane: TypeAlias = NDArray[Any]
"""One entry for each stored cell, by row and column. A single row or column stands for all of them."""
Shape: TypeAlias = tuple[int, int]


class Packed(NamedTuple):
    """A cell is `table[code]` where its code is not 0, and its entry in `values` elsewhere."""

    values: Plane  # floats, or truth values. It is finite even where a code overrides it.
    codes: Plane | None = None
    table: tuple[Value, ...] = (None,)  # Its first entry is not used, and none is a number.

    def fitted(self, shape: Shape) -> "Packed":
        codes = None if self.codes is None else fitted(self.codes, shape)
        return Packed(fitted(self.values, shape), codes, self.table)

    def raise_first_error(self) -> None:
        is_error = [isinstance(cell, FormulaError) for cell in self.table]
        if self.codes is not None and any(is_error) and (errors := self.codes[np.array(is_error)[self.codes]]).size:
            checked(self.table[errors[0]])

    def with_truths_coded(self) -> "Packed":
        """Return the same cells with floats as `values`."""
        if self.values.dtype != bool:
            return self
        codes = self.values + np.int32(len(self.table))
        if self.codes is not None:
            codes = np.where(self.codes, self.codes, codes)
        return Packed(np.zeros(self.values.shape), codes, (*self.table, False, True))

    def under(self, other: "Packed") -> "Packed":
        """Return these cells, but with the other's coded cells wherever it has some."""
        if other.codes is None:
            return self
        if self.codes is None:
            return Packed(self.values, other.codes, other.table)
        codes = np.where(other.codes, other.codes + (len(self.table) - 1), self.codes)
        return Packed(self.values, codes, self.table + other.table[1:])


class PackedArray(Array):
    """An array that NumPy has calculated. Its list of cells is made only if something asks for it."""

    def __init__(self, packed: Packed, shape: Shape, stored_shape: Shape) -> None:
        values, codes, table = packed
        codes = _spread(codes, stored_shape) if codes is not None and codes.any() else None
        self.packed = Packed(_spread(values, stored_shape), codes, table if codes is not None else (None,))
        (self.height, self.width), self.stored_shape, self._memo = shape, stored_shape, {}
        if codes is None and values.dtype != bool:
            self.numbers = self.packed.values.ravel()

    @cached_property
    def stored(self) -> list[Value]:  # type: ignore[override]
        values, codes, table = self.packed
        cells = values if codes is None else np.where(codes, np.array(table, object)[codes], values.astype(object))
        listed: list[Value] = cells.ravel().tolist()
        return listed

    def stored_numbers(self) -> Plane:
        values, codes, _ = self.packed
        self.packed.raise_first_error()
        if values.dtype == bool:
            return np.empty(0)
        return values.ravel() if codes is None else values[codes == 0]

    def cell(self, row: int, column: int) -> Value:
        values, codes, table = self.packed
        at = min(row, self.stored_shape[0] - 1), min(column, self.stored_shape[1] - 1)
        found: Value = table[codes[at]] if codes is not None and codes[at] else values[at].item()
        return found


def _spread(plane: Plane, shape: Shape) -> Plane:
    return plane if plane.shape == shape else np.broadcast_to(plane, shape)


def fitted(plane: Plane, shape: Shape) -> Plane:
    """Return a plane with its last row and column repeated up to a shape. A single one is left to broadcasting."""
    for axis, (length, wanted) in enumerate(zip(plane.shape, shape, strict=True)):
        if length not in (1, wanted):
            plane = np.concatenate([plane, plane.take([-1], axis).repeat(wanted - length, axis)], axis)
    return plane


def packed(array: Array) -> Packed:
    """Return an array's stored cells in NumPy. Those of a range are packed once for all formulas."""
    return array.packed if isinstance(array, PackedArray) else array.remembered(_pack)


def _pack(array: Array) -> Packed:
    cells, shape = array.stored, array.stored_shape
    kinds = set(map(type, cells))
    if kinds in ({float}, {bool}):
        return Packed(np.array(cells).reshape(shape))
    found: dict[Value, int] = {}
    codes = np.array([0 if type(cell) is float else found.setdefault(cell, len(found) + 1) for cell in cells], np.int32)
    values = np.array([cell if type(cell) is float else 0.0 for cell in cells])
    return Packed(values.reshape(shape), codes.reshape(shape), (None, *found))


def converted(array: Array, convert: Callable[[Any], Value]) -> Packed:
    """Return an array with each cell that is no number converted. An error that is raised becomes the cell."""
    if convert not in array.memo:
        array.memo[convert] = _converted(packed(array), convert)
    found: Packed = array.memo[convert]
    return found


def _converted(cells: Packed, convert: Callable[[Any], Value]) -> Packed:
    if cells.values.dtype == bool and (convert(False), convert(True)) == (0, 1) and type(convert(True)) is float:
        cells = cells._replace(values=cells.values.astype(float))
    values, codes, table = cells.with_truths_coded()
    if codes is None:
        return Packed(values)
    answers = [0.0, *(_value_or_error(convert, cell) for cell in table[1:])]
    numbers = np.array([answer if type(answer) is float else 0.0 for answer in answers])
    values = np.where(codes, numbers[codes], values)
    kept: dict[Value, int] = {}
    new_codes = [0 if type(answer) is float else kept.setdefault(answer, len(kept) + 1) for answer in answers]
    return Packed(values, np.array(new_codes, np.int32)[codes], (None, *kept)) if kept else Packed(values)


def _value_or_error(convert: Callable[[Any], Value], cell: Value) -> Value:
    try:
        return convert(cell)
    except FormulaError as error:
        return caught(error)
