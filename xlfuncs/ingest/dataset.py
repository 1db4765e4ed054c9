"""The rows read from a data file, and the notes on how they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from xlfuncs.cells.values import Value
from xlfuncs.ingest.questions import Questions

_LISTED = 12


@dataclass(frozen=True)
class Dataset:
    """Rows for a Data table, oldest first. It is plain, so that it can be sent to a worker."""

    name: str
    fingerprint: str
    options: str
    headings: list[str]
    rows: list[list[Value | date]]
    notes: list[str]
    """For whoever makes the report, and for a batch's index. Like `options`, they may name any unit of the file."""
    problem: str = ""
    """Why one unit of a file has no rows, where the other units have theirs."""
    stamped_options: str = ""
    stamped_notes: list[str] = field(default_factory=list)
    """What the report itself says. After --by or --where, these two tell nothing of the rows that are not its own."""
    closed_units: list[str] = field(default_factory=list)
    """The units of the file that have no dataset, since they closed well before --through."""


class Notes:
    """Collects the sentences on how a file was read, and a bounded list of the rows that were left out.

    A sentence that quotes the file has a `redacted` form, for a reader who may see only some of its rows.
    """

    def __init__(self, counted: str = "rows", questions: Questions | None = None) -> None:
        self.questions = questions or Questions()
        self.counted = counted
        """What is counted: figures, where dates run across the top and one row holds many."""
        self._sentences: dict[str, str] = {}  # each with its redacted form
        self._redacted_reasons: dict[str, None] = {}
        self._left_out: dict[str, tuple[int, list[int]]] = {}

    def add(self, sentence: str, redacted: str | None = None) -> None:
        self._sentences[sentence] = sentence if redacted is None else redacted

    def leave_out(self, why: str, rows: Sequence[int], count: int | None = None, redacted: str | None = None) -> None:
        """Record some rows, or the first of `count` rows."""
        if len(rows):
            self._redacted_reasons[redacted or why] = None
            before, listed = self._left_out.get(why, (0, []))
            self._left_out[why] = before + (count or len(rows)), sorted({*listed, *rows})[:_LISTED]

    def sentences(self) -> list[str]:
        lines = list(self._sentences)
        for why, (count, rows) in self._left_out.items():
            which = f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows))}"
            if count > len(rows) or self.counted != "rows":
                which = f"{count:,} {self.counted}, among them {'those in ' * (self.counted != 'rows')}{which}"
            lines.append(f"Left out {which}: {why}.")
        return lines

    def redacted_sentences(self) -> list[str]:
        """Return the sentences with no names, and with no numbers of rows, which would tell another unit's size."""
        left_out = (f"Left out rows: {why}." for why in self._redacted_reasons)
        return [*dict.fromkeys(filter(None, self._sentences.values())), *left_out]


def listed(texts: Sequence[str]) -> str:
    """Return the first few of some names, for a sentence."""
    more = f" and {len(texts) - _LISTED:,} more" if len(texts) > _LISTED else ""
    return ", ".join(f'"{text[:40]}"' for text in texts[:_LISTED]) + more
