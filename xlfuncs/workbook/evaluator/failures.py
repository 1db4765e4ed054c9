"""The cells that cannot be calculated. Each keeps the value that Excel stored while that still holds, or is lost."""

from collections.abc import Collection

from xlfuncs.cells.values import NAME, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.evaluator.keys import place_of
from xlfuncs.workbook.evaluator.spills import Spills
from xlfuncs.workbook.evaluator.store import LOST, Lost, Store
from xlfuncs.workbook.evaluator.udf_calls import UdfCalls
from xlfuncs.workbook.functions.operands import NotCalculated, Refused
from xlfuncs.workbook.model import same

_CIRCULAR = "it depends on itself. Break the circle, or turn on iterative calculation in Excel's options"


class Failures:
    def __init__(self, store: Store, spills: Spills, udf_calls: UdfCalls) -> None:
        self._store, self._spills, self._udf_calls = store, spills, udf_calls
        self.causes: dict[int, NotCalculated] = {}  # of the cells where a failure starts, whether lost or not
        self.allows_stored = True  # False while inputs have other values than the file's, as in a trial

    def recover(self, key: int, failure: Exception) -> Value:
        """Return the stored value of a cell whose calculation failed, or lose the cell and raise Lost."""
        if not isinstance(failure, Lost):
            self.causes[key] = self._cause(key, failure)
            if self.allows_stored and self.has_stored(key) and not isinstance(self.causes[key], Refused):
                self._store.values.update(stored := self.stored_values(key))
                return stored[key]
        self._store.values.update(dict.fromkeys([key, *self._spills.others(key)], LOST))
        raise Lost from None

    def _cause(self, key: int, failure: Exception) -> NotCalculated:
        if isinstance(failure, NotCalculated):
            return type(failure)(failure.reason)  # with no traceback, which would keep its frames alive
        if isinstance(failure, RecursionError):
            return Refused("its names and LAMBDAs nest too deeply. Split it")
        if isinstance(failure, MemoryError):
            return Refused("its arrays need more memory than there is. Use smaller ranges")
        bug = self._udf_calls.bug(place_of(key), "The calculation", failure)
        return Refused(bug.message.rstrip("."))

    def note_cycle(self, key: int) -> None:
        self.causes[key] = Refused(_CIRCULAR)

    def has_stored(self, key: int) -> bool:
        """Tell whether the file holds a value for a cell that Excel calculated."""
        sheet, *position = place_of(key)
        stored = self._store.model.sheets[sheet].stored.get((position[0], position[1]), NAME)
        return self._store.model.trusts_stored and not (isinstance(stored, FormulaError) and same(stored, NAME))

    def stored_values(self, anchor: int) -> dict[int, Value]:
        """Return what the file holds for a cell and the rest of its array."""
        stored = self._store.model.sheets[place_of(anchor)[0]].stored
        return {key: stored.get(place_of(key)[1:]) for key in (anchor, *self._spills.others(anchor))}

    def forget(self, keys: Collection[int]) -> None:
        """Drop the failures and refusals of cells that are to be calculated again."""
        for key in self.causes.keys() & keys if self.causes else ():
            del self.causes[key]
        for key in keys if self._udf_calls.refusals or self._udf_calls.bugs or self._udf_calls.path_calls else ():
            self._udf_calls.forget(place_of(key))
