"""Criteria on long ranges, in NumPy. This module is imported only when a workbook has enough such work."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.values import NA, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.criteria import Not, OfKind, Ordered
from xlfuncs.workbook.functions.lookup_index import KEPT_PER_CELL, CellTest, Index, Key, count_work, sort_key
from xlfuncs.workbook.functions.operands import Array, Cells

_Positions: TypeAlias = NDArray[np.intp]
_Flags: TypeAlias = NDArray[np.bool_]

_ERRORS = OfKind(NA)
_UNREAD = 0  # the code of a cell that has not been read


class _Vector:
    """A range as arrays: each cell's number, and its code in a list of the distinct values (dictionary encoding).

    A cell is read when it is first asked for, so a range serves while some of its cells are still to be calculated.
    """

    def __init__(self, cells: Cells) -> None:
        size = cells.height * cells.width
        self.numbers = np.full(size, np.nan)  # NaN where a cell is no number
        self.codes = np.full(size, _UNREAD, np.intp)
        self.distinct: list[Value] = [None]  # by code
        self.is_complete = self.has_errors = False
        self._codes: dict[Key, int] = {}
        self._index = Index([])
        self._texts: NDArray[Any] = np.array([])
        self._is_text: _Flags = np.array([], bool)

    def store(self, positions: _Positions, cells: list[Value]) -> None:
        self.numbers[positions] = [cell if type(cell) is float else np.nan for cell in cells]
        self.codes[positions] = list(map(self._code, cells))

    def _code(self, cell: Value) -> int:
        code = self._codes.setdefault(sort_key(cell), len(self.distinct))
        if code == len(self.distinct):
            self.distinct.append(cell)
            self.has_errors |= isinstance(cell, FormulaError)
        return code

    def passing(self, test: CellTest, positions: _Positions) -> _Flags:
        """Tell which of some cells, all read, pass a test."""
        if isinstance(test, Not):
            return ~self.passing(test.test, positions)
        if isinstance(test, Ordered) and test.kind is float:
            flags: _Flags = test.compare(_take(self.numbers, positions), test.bound)
            return flags
        return self._verdicts(test).take(_take(self.codes, positions))

    def _verdicts(self, test: CellTest) -> _Flags:
        """Tell which of the distinct values pass a test."""
        if isinstance(test, Ordered) and test.kind is str:
            if len(self._texts) < len(self.distinct):
                self._texts = np.array([cell.lower() if type(cell) is str else "" for cell in self.distinct], object)
                self._is_text = np.array([type(cell) is str for cell in self.distinct])
            verdicts: _Flags = self._is_text & test.compare(self._texts, np.array(test.bound, object))
            return verdicts
        if len(self._index.cells) < len(self.distinct):
            self._index = Index(self.distinct.copy())
        verdicts = np.zeros(len(self.distinct), bool)
        verdicts[self._index.matching(test)] = True
        return verdicts


def _take(array: NDArray[Any], positions: _Positions) -> NDArray[Any]:
    return array if len(positions) == len(array) else array.take(positions)


def _vector(cells: Cells, positions: _Positions) -> _Vector:
    """Return the vector of a range, with at least these positions read."""
    array = cells.array_if_ready()
    vector = (array or cells).remembered(_Vector)
    if array is None:
        unread = positions[vector.codes[positions] == _UNREAD]
        vector.store(unread, [cells.cell(*divmod(at, cells.width)) for at in unread.tolist()])
    elif not vector.is_complete:
        vector.store(np.arange(len(vector.codes)), array.cells)
        vector.is_complete = True
    return vector


def select(first: Array, candidates: range | list[int], conditions: list[tuple[Cells, CellTest]]) -> _Positions:
    """Return those of some positions in the first tested range, or one of its shape, that meet every condition."""
    positions = np.arange(len(candidates)) if isinstance(candidates, range) else _converted(first, candidates)
    for cells, test in conditions:
        positions = positions.compress(_vector(cells, positions).passing(test, positions))
    return positions


def _converted(first: Array, positions: list[int]) -> _Positions:
    """Return an index's list as an array. The list is kept beside it, so that no other list takes its id."""
    kept: dict[int, tuple[list[int], _Positions]] = first.memo.setdefault(_converted, {})
    if id(positions) not in kept:
        if count_work(first, "positions kept", len(positions)) > KEPT_PER_CELL * first.height * first.width:
            kept.clear()
            first.memo["positions kept"] = len(positions)
        kept[id(positions)] = positions, np.array(positions, np.intp)
    return kept[id(positions)][1]


def numbers_at(cells: Cells, positions: _Positions) -> NDArray[np.float64]:
    """Return a new array of the numbers at some positions, or raise the first error there."""
    vector = _vector(cells, positions)
    numbers = vector.numbers.take(positions)
    others = np.isnan(numbers)
    if not others.any():
        return numbers
    if vector.has_errors:
        places = positions[others]
        if len(errors := places[vector.passing(_ERRORS, places)]):
            error = cells.cell(*divmod(int(errors[0]), cells.width))
            assert isinstance(error, FormulaError)
            raise error
    return numbers.compress(~others)


def added_in_order(total: float, numbers: NDArray[np.float64]) -> float:
    """Add numbers to a total one by one, overwriting them. `sum` would add them in pairs, and round otherwise."""
    with np.errstate(over="ignore", invalid="ignore"):
        numbers[0] += total
        return float(numbers.cumsum(out=numbers)[-1])
