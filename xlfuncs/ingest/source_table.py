"""The table of a data file: its headings, and its rows in chunks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xlfuncs.ingest.files.sources import Row

Chunk: TypeAlias = tuple[Sequence[int], list[Row]]
"""Some rows, each at least as long as the headings, after their numbers in the file."""

MAX_CELLS = 2_000_000
"""The most cells that are kept of a file whose rows do not add up as they are read."""

BLOCK = "Block"
"""The heading of the column that is made of the titles over blocks of rows."""
ROWS_SEARCHED = 200


@dataclass(frozen=True)
class SourceTable:
    """The table found in a data file. Each call of `chunks` reads its rows again from the top."""

    name: str
    headings: list[str]
    chunks: Callable[[], Iterator[Chunk]]
    separator: str = ""
    across: Row = ()
    """The header's own cells, if dates run across it."""
    header_row: int = 1
    above: Sequence[Row] = ()
    """The rows over the header that are not empty."""
    supplied: Sequence[str] = ()
    """The headings that a layout gave to columns which had none of their own."""
    sheet: str = ""
    later_years: Sequence["SourceTable"] = ()
    """The tables of the other sheets, where a workbook has one for each year."""
    by_band: bool = False
    """Whether each row is one figure of an ageing report, whose totals and notes are already left out."""

    @property
    def headed_width(self) -> int:
        """The number of columns up to the last heading. A new column goes here, so that stray cells stay last."""
        return max(at for at, heading in enumerate(self.headings) if heading) + 1

    def first_rows(self) -> list[Row]:
        """Return the rows of the first chunk, as a sample."""
        return next(self.chunks(), ((), []))[1]

    def place(self, row: int) -> str:
        return f"{self.name}, row {row}"
