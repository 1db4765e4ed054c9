"""Which columns only rename or group another, as an account's name does its number."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

from xlfuncs.ingest.parsing.text import folded, spelling_of
from xlfuncs.ingest.scan.profile import MOST_VALUES

_FIRST_LOOK = 64
"""Most pairs of columns are seen to be unrelated within this many rows."""
_MOST_COLUMNS = 60
"""Pairs grow with the square of the columns. Later columns are taken to be unrelated."""


class Dependencies:
    """The functional dependencies between columns of few values, found a chunk at a time."""

    def __init__(self, places: Sequence[int]) -> None:
        self._pairs: dict[tuple[int, int], set[tuple[Any, Any]]] = {
            pair: set() for pair in permutations(places[:_MOST_COLUMNS], 2)
        }

    def add(self, columns: Sequence[Sequence[Any]]) -> None:
        distinct = {at: set(columns[at]) for at in {at for pair in self._pairs for at in pair}}
        for (source, target), seen in list(self._pairs.items()):
            known = len(seen)
            if len(distinct[source]) > MOST_VALUES:
                del self._pairs[source, target]
                continue
            if len(distinct[target]) == 1:
                seen.update((cell, columns[target][0]) for cell in distinct[source])
            else:
                seen.update(zip(columns[source][:_FIRST_LOOK], columns[target], strict=False))
                if len(seen) == known or _is_function(seen):
                    seen.update(zip(columns[source], columns[target], strict=True))
            if len(seen) > MOST_VALUES or (len(seen) > known and not _is_function(seen)):
                del self._pairs[source, target]

    def depends_on(self, target: int, source: int) -> bool:
        """Tell whether each value of the source column always has the same value of the target beside it."""
        return (source, target) in self._pairs

    def other_names(self, at: int) -> dict[str, str]:
        """Return what each value is called in the first column that only renames this one, if there is one."""
        renamed = (
            seen for (source, target), seen in self._pairs.items() if source == at and self.depends_on(at, target)
        )
        return {spelling_of(value): spelling_of(name) for value, name in next(renamed, ())}


def _is_function(pairs: set[tuple[Any, Any]]) -> bool:
    targets: dict[Any, Any] = {}
    for source, target in pairs:
        if (other := targets.setdefault(source, target)) != target and folded(other) != folded(target):
            return False
    return True
