"""Which of the values in --where and --subtract a report may repeat. Its reader may not be meant to know the others."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

from xlfuncs.engine.checks import Mask
from xlfuncs.ingest.files.sources import Row
from xlfuncs.ingest.options import Options, parts_of
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.rows.filters import Condition
from xlfuncs.ingest.source_table import SourceTable


class Disclosure:
    """Records which units' rows have each value, so that a report repeats a value only if its own rows have it."""

    def __init__(self, table: SourceTable, options: Options, by: int | None) -> None:
        self._by = by
        self._conditions = {
            text: Condition(option, text, table, options)
            for option, texts in (("where", options.where), ("subtract", options.subtract))
            for text in texts
        }
        self._units_with: dict[str, set[str]] = defaultdict(set)

    def add(self, rows: Sequence[Row], used: Mask) -> None:
        """Take in a chunk, and note the units whose rows have each value."""
        for text, condition in self._conditions.items():
            if condition.equal:
                found = compress(rows, (condition.found_in(rows) & used).tolist())
                cells = {"" if self._by is None else row[self._by] for row in found}
                self._units_with[text].update(map(folded, cells))

    def shown(self, text: str, unit: str) -> str:
        """Return a condition as a unit's report gives it. Without --by, the one report's unit is ""."""
        if folded(unit) in self._units_with[text]:
            return text
        column, equal, _ = parts_of("where", text)
        return f"{column}{'=' if equal else '<>'}(withheld)"
