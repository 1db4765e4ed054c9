"""Where arrays land: the cells that each one fills, and what stands in its way."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from xlfuncs.cells.values import SPILL, Value
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.evaluator.keys import keys_in, place_of
from xlfuncs.workbook.evaluator.store import SPILLED, Store
from xlfuncs.workbook.functions.broadcast import dereferenced, shown
from xlfuncs.workbook.functions.operands import Array, Cells, Operand
from xlfuncs.workbook.model import MAX_CELLS


class Move(NamedTuple):
    """Cells that an array has taken or given up."""

    anchor: int
    started: int  # how many cells' calculation had begun by then. Only those can have read the old content.
    keys: set[int]


class Spills:
    """An array's first cell, which holds the formula, is its anchor."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.start()

    def start(self) -> None:
        """Forget every array, since the store has started on a workbook."""
        self._model = self._store.model
        self.areas: dict[int, Area] = {}  # by anchor
        self.anchors: dict[int, int] = {}  # of each other cell
        self.blocked: dict[int, str] = {}  # with the reason
        self.moves: list[Move] = []  # since the calculation last looked
        self.has_freed_cells = False  # likewise
        self.last_moved: list[int] = []  # the anchors of the moves before those
        self.version = 0

    def others(self, anchor: int) -> Iterable[int]:
        """Return the cells that an array fills besides its anchor."""
        area = self.areas.get(anchor)
        return islice(keys_in(place_of(anchor)[0], area), 1, None) if area else ()

    def claim(self, anchor: int, area: Area) -> None:
        """Give an array these cells in place of its old ones. The new ones have no values yet."""
        if area == self.areas.get(anchor):
            return
        store, old = self._store, set(self.others(anchor))
        self.areas[anchor] = area
        new = set(self.others(anchor))
        for key in old - new:
            del self.anchors[key], store.values[key]
            self.has_freed_cells = True
        self.anchors.update(dict.fromkeys(new, anchor))
        store.values.update(dict.fromkeys(new - old, SPILLED))
        if moved := old ^ new:
            store.extend(place_of(anchor)[0], area)
            store.changed(moved)
            self.version += 1
            self.moves.append(Move(anchor, len(store.started), moved))

    def spill(self, anchor: int, result: Operand) -> Operand:
        """Put a dynamic array's result into as many cells as it needs, and return what its anchor shows."""
        shape = result.shape if isinstance(result, Cells) else (1, 1)
        area = Area.sized(*place_of(anchor)[1:], *shape)
        self.blocked.pop(anchor, None)
        if area != self.areas.get(anchor) and (reason := self.obstacle(anchor, area)):
            self.blocked[anchor] = reason
            area, result = Area.sized(area.top, area.left), SPILL
        result = dereferenced(result)
        self.claim(anchor, area)
        return self.fill(anchor, result)

    def fill(self, anchor: int, result: Operand) -> Operand:
        """Put a result into an array's own cells, cut or stretched to fit, and return what its anchor shows."""
        area, result = self.areas[anchor], dereferenced(result)
        if area.size > 1:
            height, width = len(area.rows), len(area.columns)
            array = result if isinstance(result, Array) else Array([shown(result)], 1, 1)
            cells = array.part(0, 0, min(height, array.height), min(width, array.width)).stretched(height, width)
            values: list[Value] = [0.0 if cell is None else cell for cell in cells[1:]]
            self._store.values.update(zip(self.others(anchor), values, strict=True))
        return result

    def obstacle(self, anchor: int, area: Area) -> str | None:
        """Return why an array cannot fill an area, if it cannot."""
        if area.size == 1:
            return None
        number = place_of(anchor)[0]
        if not area.fits_a_sheet:
            return "The result would run off the sheet. Move the formula up or left."
        own = self.areas[anchor].size if anchor in self.areas else 0
        if len(self.anchors) - own + area.size > MAX_CELLS:
            return f"The workbook's spills would pass the limit of {MAX_CELLS:,} cells. Ask for less."
        needs = f"The result needs {area}, but"
        for table in self._model.tables.values():
            if table.sheet == number and table.area.overlap(area):
                return f"{needs} cannot spill in the table {table.name}. Move the formula out of it."
        if merged := next((merged for merged in self._model.sheets[number].merged if merged.overlap(area)), None):
            return f"{needs} {merged} is merged. Unmerge it, or move the formula."
        for key in filter(self._store.values.__contains__, keys_in(number, area)):
            if self.anchors.get(key, key) != anchor:
                return f"{needs} {Area.sized(*place_of(key)[1:])} is not empty. Clear it, or move the formula."
        return None
