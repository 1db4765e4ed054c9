"""Integer codes for the keys by which rows are grouped: their unit, and any sign that they are totals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from xlfuncs.engine.checks import Mask
from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.ingest.columns.mapping import ColumnMap
from xlfuncs.ingest.parsing.text import folded, spelling_of
from xlfuncs.ingest.rows.subtotals import says_total
from xlfuncs.ingest.scan.tally import Key

MAX_UNITS = 100_000


class KeyEncoder:
    """Gives each distinct Key a code, in the order in which they are met."""

    def __init__(self, mapping: ColumnMap) -> None:
        self._mapping = mapping
        self._codes_of_cells: dict[tuple[Any, ...], int] = {}
        self.codes: dict[Key, int] = {}
        self.spellings: dict[tuple[int | None, str], str] = {}
        """How each name is usually spelled, by its column and its folded form."""

    def encode(
        self,
        columns: Sequence[Sequence[Any]],
        labels: Mapping[int, str],
        spans: Mapping[Any, int],
        kept: Mask,
        excluded: Mask,
    ) -> Ints:
        """Return each kept row's code. `labels` are words for a total, by row, and `spans` are months, by date cell."""
        mapping, count = self._mapping, len(kept)
        if count > 1 and mapping.by is None and not (mapping.units or labels or excluded.any() or any(spans.values())):
            # Nothing keeps these rows apart, as in most ledgers, so one of them stands for all.
            first = [cells[:1] for cells in columns]
            return np.repeat(self.encode(first, {}, {}, np.array([kept.any()]), excluded[:1]), count)
        raw = list(
            zip(
                kept.tolist(),
                excluded.tolist(),
                map(labels.get, range(count), repeat("")),
                map(spans.get, columns[mapping.date or 0], repeat(0)),
                repeat("") if mapping.by is None else columns[mapping.by],
                *(columns[at] for at in mapping.units),
                strict=False,
            )
        )
        new = {cells: rows for cells, rows in Counter(raw).items() if cells[0] and cells not in self._codes_of_cells}
        for cells in new:
            _, left_out, label, span, by, *units = cells
            # Free text, such as "Total for invoice 17", must not give each row a key of its own.
            named = label in map(folded, [by, *units]) or says_total(label)
            key = Key(
                folded(by), tuple(map(folded, units)), label if named or not label else "total ...", span, left_out
            )
            self._codes_of_cells[cells] = self.codes.setdefault(key, len(self.codes))
        for cells in sorted(new, key=lambda cells: -new[cells]):
            for at, cell in zip([mapping.by, *mapping.units], cells[4:], strict=True):
                self.spellings.setdefault((at, folded(cell)), spelling_of(cell))
        codes = np.fromiter(map(self._codes_of_cells.get, raw, repeat(0)), np.int64, count)
        if len(self._codes_of_cells) > MAX_UNITS:
            self._codes_of_cells.clear()
        return codes
