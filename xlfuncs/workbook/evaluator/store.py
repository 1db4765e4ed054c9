"""The cells of a workbook while it is calculated. Reading a formula's cell calculates it, if it is out of date.

So cells are calculated in the order of what they really read, and a branch that is not taken makes no cycle.
"""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

from xlfuncs.cells.values import Value
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.keys import COLUMN, SHEET, key_of, keys_in, keys_of
from xlfuncs.workbook.evaluator.range_cache import RangeCache
from xlfuncs.workbook.functions.broadcast import shown
from xlfuncs.workbook.functions.operands import Array, refuse_large
from xlfuncs.workbook.model import Model

Scope: TypeAlias = tuple[Any, ...]
"""The values of the variables from LET and LAMBDA, by slot."""
Code: TypeAlias = Callable[[int, Scope], Any]
"""A compiled formula, or a part of one. It takes its cell's key and its scope, and returns an operand."""

MAX_DEPTH = 100
"""How many cells may wait for one another on Python's stack. A longer chain goes on from a list."""

# An array this tall or wide leaves out its last blank lines. A smaller one is simpler to hold whole.
_TALL, _WIDE = 20_000, 1_000
_FEW = 64  # cells. So few are listed more quickly than an array of them is made and cached.
_ARRAY, _PENDING_CELL = "array", "a pending cell"  # keys of a range's memo


def constant_code(value: Any) -> Code:
    """Return code that gives the same value in every cell."""
    return lambda at, scope: value


class Pending:
    """What a cell holds while it has no value: its formula's code, or one of the three states below."""

    __slots__ = ("code", "scope")

    def __init__(self, code: Code | None = None, scope: Scope = ()) -> None:
        self.code, self.scope = code, scope


RUNNING = Pending()
"""The cell is being calculated, so whatever reads it closes a cycle."""
SPILLED = Pending()
"""The cell gets its value when the array that fills it is calculated."""
LOST = Pending()
"""The cell cannot be calculated, and neither can any that reads it."""


class Lost(Exception):
    """Ends the calculation of a cell that has read a lost one."""


class Postponed(BaseException):
    """Unwinds Python's stack when a chain of cells is too deep. It is no Exception, since nothing may catch it."""


class Owner(Protocol):
    """The calculation that a store belongs to. It handles cycles, spilled cells and failures."""

    def read_pending(self, key: int, state: Pending) -> Value: ...

    def recover(self, key: int, failure: Exception) -> Value: ...

    def note_read(self, reader: int, sheet: int, area: Area) -> None: ...


class Store:
    def __init__(self, model: Model, owner: Owner) -> None:
        self._owner = owner
        self.values: dict[int, Any] = {}  # a Value or a Pending. Compiled code holds on to this very dict.
        self.active: list[int] = []  # the running cells, each of which waits for the next
        self.started: list[int] = []  # the cells in the order in which their calculation began
        self.version = 0  # It changes whenever a cell that had a value may get another.
        self.start(model)

    def start(self, model: Model) -> None:
        """Forget every cell, and hold the values that are typed into a workbook."""
        self.model = model
        self.values.clear()
        self.active.clear()
        self.started.clear()
        self.version += 1
        self._ceiling = MAX_DEPTH
        self._ranges = RangeCache()
        self._last_rows: dict[int, dict[int, int]] = {}  # by sheet and column; found when first needed
        for number, sheet in enumerate(model.sheets):
            self.values.update(zip(keys_of(number, sheet.values), sheet.values.values(), strict=True))

    def calculate(self, key: int, pending: Pending) -> Any:
        """Calculate a cell from within another, and return its value."""
        code, active = pending.code, self.active
        if code is None:
            return self._owner.read_pending(key, pending)
        if len(active) > self._ceiling:
            raise Postponed
        values = self.values
        active.append(key)
        self.started.append(key)
        values[key] = RUNNING
        try:
            value = code(key, pending.scope)
            if type(value) is not float:
                value = shown(value)
        except Exception as failure:
            active.pop()
            return self._owner.recover(key, failure)
        values[key] = value
        active.pop()
        return value

    def demand(self, keys: Iterable[int], formula_at: Callable[[int], Pending]) -> None:
        """Calculate those of some cells that are out of date, from outside any formula."""
        get, calculate, active = self.values.get, self.calculate, self.active
        for key in keys:
            if type(state := get(key)) is not Pending:
                continue
            try:
                calculate(key, state)
            except Lost:
                continue
            except Postponed:
                # The waiting cells are still active. Each starts again on a fresh stack, the deepest first.
                while active:
                    deepest = active.pop()
                    self._ceiling = len(active) + MAX_DEPTH
                    with suppress(Postponed, Lost):
                        calculate(deepest, formula_at(deepest))

    def changed(self, keys: Iterable[int]) -> None:
        """Forget what was worked out from these cells."""
        self.version += 1
        self._ranges.forget(keys)

    def extend(self, sheet: int, area: Area) -> None:
        """Note that the cells of an area may now be filled."""
        if (last_rows := self._last_rows.get(sheet)) is not None:
            for column in area.columns:
                last_rows[column] = max(area.bottom, last_rows.get(column, 0))

    def value_at(self, sheet: int, row: int, column: int) -> Any:
        value = self.values.get(key := sheet * SHEET + column * COLUMN + row)
        return self.calculate(key, value) if type(value) is Pending else value

    def memo(self, sheet: int, area: Area) -> dict[Hashable, Any]:
        return self._ranges.memo(sheet, area)

    def note_read(self, sheet: int, area: Area) -> None:
        self._owner.note_read(self.active[-1], sheet, area)

    def array(self, sheet: int, area: Area) -> Array:
        memo = self._ranges.memo(sheet, area)
        if (found := memo.get(_ARRAY)) is None:
            while True:  # Calculating a cell may spill into the area, or beyond the part of it that was in use.
                version, used = self.version, self.used_part(sheet, area)
                refuse_large(len(used.rows), len(used.columns))
                cells = self._read(lambda: keys_in(sheet, used))  # noqa: B023
                if version == self.version:
                    break
            found = Array(cells, len(area.rows), len(area.columns), (len(used.rows), len(used.columns)))
            self._ranges.memo(sheet, area)[_ARRAY] = found
            self._ranges.count(sheet, area, len(cells))
        return found

    def is_ready(self, sheet: int, area: Area) -> bool:
        """Tell whether every cell of an area has its value."""
        memo, get = self._ranges.memo(sheet, area), self.values.get
        if _ARRAY in memo:
            return True
        if type(get(memo.get(_PENDING_CELL, 0))) is Pending:
            return False
        keys = self._keys_in_use(sheet, area)
        # Remember the last pending cell. It stays pending longest, so later calls need only look at it.
        memo[_PENDING_CELL] = next((key for key in sorted(keys, reverse=True) if type(get(key)) is Pending), 0)
        return not memo[_PENDING_CELL]

    def filled(self, sheet: int, area: Area) -> list[Value]:
        if area.size < _FEW:
            version, cells = self.version, self._read(lambda: keys_in(sheet, area))
            if version == self.version:
                return [cell for cell in cells if cell is not None]
        if area.bottom - area.top < _TALL or area.left == area.right:
            return self.array(sheet, area).filled()
        while True:  # One stray cell far down makes the array of several columns too large to hold.
            version = self.version
            keys = sorted(self._keys_in_use(sheet, area), key=lambda key: (key % COLUMN, key))
            cells = self._read(lambda: keys)  # noqa: B023
            if version == self.version:
                return [cell for cell in cells if cell is not None]

    def used_part(self, sheet: int, area: Area) -> Area:
        """Return a large area down to one blank row below its last filled cell, and likewise across."""
        top, left, bottom, right = area
        if bottom - top < _TALL and right - left < _WIDE:
            return area
        used = {column: last for column, last in self._extent(sheet).items() if left <= column <= right and last >= top}
        if bottom - top >= _TALL:
            bottom = min(bottom, max(used.values(), default=top - 1) + 1)
        if right - left >= _WIDE:
            right = min(right, max(used, default=left - 1) + 1)
        return Area(top, left, bottom, right)

    def _read(self, keys: Callable[[], Iterable[int]]) -> list[Any]:
        get = self.values.get
        cells = list(map(get, keys()))
        if Pending in map(type, cells):
            cells = [self.calculate(key, cell) if type(cell := get(key)) is Pending else cell for key in keys()]
        return cells

    def _keys_in_use(self, sheet: int, area: Area) -> list[int]:
        keys: list[int] = []
        for column, last in self._extent(sheet).items():
            if area.left <= column <= area.right:
                first = key_of(sheet, 0, column)
                keys += filter(self.values.__contains__, range(first + area.top, first + min(last, area.bottom) + 1))
        return keys

    def _extent(self, sheet: int) -> dict[int, int]:
        if sheet not in self._last_rows:
            start = sheet * SHEET
            keys = sorted(key - start for key in self.values if start <= key < start + SHEET)
            self._last_rows[sheet] = {key // COLUMN: key % COLUMN for key in keys}
        return self._last_rows[sheet]
