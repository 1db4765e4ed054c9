"""Which cells differ from what the file showed, for the parts that keep a copy of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from xlfuncs.cells.values import Value
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.model import Model, same
from xlfuncs.workbook.parser.parser import TOKEN
from xlfuncs.workbook.parser.targets import find_area

SheetArea = tuple[int, Area]

MAX_COPIED_CELLS = 100_000
"""A copy of more cells is emptied instead of refreshed. Only previews use it, and a whole column has a million."""


def is_in_other_workbook(source: str) -> bool:
    """Tell whether a reference, or a union of them, starts with another file in brackets. [0] is this workbook."""
    return re.match(r"\(?'?\[(?!0\])", source) is not None


@dataclass(frozen=True)
class CellChanges:
    model: Model
    value_at: Callable[[Place], Value]
    replaced: Sequence[SheetArea] = ()  # where each table stood before it was filled

    def areas(self, source: str, sheet: int | None = None) -> list[SheetArea] | None:
        """Return the cells of a range, a name or a union of them. None means too many, or a formula such as OFFSET."""
        pieces = [source]
        if source.startswith("(") and source.endswith(")"):
            pieces = [token[0] for token in TOKEN.finditer(source[1:-1]) if token["operator"] != ","]
        found = [area for piece in pieces if (area := find_area(self.model, piece, sheet))]
        complete = found and len(found) == len(pieces)
        return found if complete and sum(area.size for _, area in found) <= MAX_COPIED_CELLS else None

    def values(self, areas: Sequence[SheetArea]) -> list[Value]:
        return [self.value_at((sheet, row, column)) for sheet, area in areas for row, column in area.positions()]

    def differ(self, areas: Sequence[SheetArea] | None) -> bool:
        """Return whether any of these cells has changed. For unknown cells, that is whether any at all has."""
        if areas is None:
            return self._any_differs
        if any(sheet == other and area.overlap(old) for sheet, area in areas for other, old in self.replaced):
            return True
        return any(self._differs((sheet, *at)) for sheet, area in areas for at in area.positions())

    def _differs(self, place: Place) -> bool:
        sheet, at = self.model.sheets[place[0]], place[1:]
        return not same(self.value_at(place), sheet.edited.get(at, sheet.stored.get(at, sheet.values.get(at))))

    @cached_property
    def _any_differs(self) -> bool:
        return any(
            self._differs((number, *at))
            for number, sheet in enumerate(self.model.sheets)
            for at in (*sheet.edited, *sheet.formulas, *sheet.stored)
        )
