"""What a formula may return, and how that becomes cells.

Besides a number, a text or a distribution, that is one of the classes here.
"""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.values import Rows, Value
from xlfuncs.engine.checks import Array, Floats
from xlfuncs.engine.distributions import Distribution
from xlfuncs.errors import FormulaError

TOO_LARGE = "The result is too large or too small to calculate. Use other units, such as thousands."


class Interval(NamedTuple):
    low: Floats
    high: Floats


class Ready(tuple[Any, ...]):
    """A column whose cells are plain already, and need no second look."""


class ResultTable(NamedTuple):
    """Columns under a header row. A column is an array or a list of cells, which may be errors."""

    header: Sequence[Any]
    columns: Sequence[Any]
    dates: bool = False
    """Whether the first column holds dates."""

    @classmethod
    def of_rows(cls, header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> "ResultTable":
        return cls(header, list(zip(*rows, strict=True)) or [() for _ in header])


class RowForRow(NamedTuple):
    """One value for each row of the formula's lists. It is laid out as they were, with their gaps and heading."""

    values: Array


@dataclass(frozen=True)
class Spill:
    """Values with no header: a column if `values` has one axis, and rows if it has two."""

    values: NDArray[Any]
    faults: dict[int, Value] = field(default_factory=dict)
    """The cells, by flat index, that show an error or `""` in place of their value."""
    heading: Sequence[str] = ()
    across: bool = False
    """Whether the cells are turned, so that a column is a row."""


def to_cells(result: Any) -> Value | Rows:
    """Return a formula's result as one plain cell or as a list of rows. One cell's error is raised."""
    kind = type(result)
    if kind is Interval:
        return [[finite(result.low), finite(result.high)]]
    if kind is not ResultTable and kind is not Spill:
        return to_cell(result)
    with no_collection():
        rows = table_rows(result) if kind is ResultTable else _spill_rows(result)
    if len(rows) > 1 or len(rows[0]) > 1:
        return rows
    if isinstance(rows[0][0], FormulaError):
        raise rows[0][0]
    return rows[0][0]


def finite(number: Any) -> float:
    value = float(number)
    if not math.isfinite(value):
        raise FormulaError(TOO_LARGE)
    return value + 0.0  # Excel has no negative zero.


def to_cell(value: Any) -> Value:
    if isinstance(value, float):
        return finite(value)
    if isinstance(value, np.ndarray | np.generic):
        return to_cell(value.item())
    cell: Value = str(value) if isinstance(value, Distribution) else value
    return cell


def with_gaps(values: Array) -> list[Any]:
    """Return the values as cells, with a blank for each gap."""
    return ["" if value != value else value for value in values.tolist()]


def _cell_or_error(value: Any) -> Value:
    try:
        return to_cell(value)
    except FormulaError as error:
        return error


def _listed(values: Any) -> Any:
    """Return an array or a sequence as (nested) lists of plain cells."""
    if type(values) is Ready:
        return values
    if not isinstance(values, np.ndarray):
        return [value if type(value) is str else _cell_or_error(value) for value in values]
    if values.dtype.kind in "iubU" or (values.dtype.kind == "f" and np.isfinite(values).all()):
        return list((values + 0.0 if values.dtype.kind == "f" else values).tolist())
    return [_listed(row) for row in values.tolist()] if values.ndim > 1 else _listed(values.tolist())


def table_rows(table: ResultTable) -> Rows:
    return [list(table.header), *map(list, zip(*map(_listed, table.columns), strict=True))]


def _spill_rows(spill: Spill) -> Rows:
    values = spill.values if spill.values.ndim == 2 else spill.values[:, None]
    rows: Rows = _listed(values)
    for index, fault in spill.faults.items():
        row, column = divmod(index, values.shape[1])
        rows[row][column] = fault
    if spill.heading:
        rows.insert(0, list(spill.heading))
    return list(map(list, zip(*rows, strict=True))) if spill.across else rows


@contextmanager
def no_collection() -> Iterator[None]:
    """Making thousands of rows or distributions, which hold no cycles, would have the collector walk the process."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
