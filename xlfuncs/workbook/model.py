"""What a workbook holds, and where its file has the formulas."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import Area, Place, Position, cell_name, quoted

Slot = tuple[Position, int, int | None, int]
"""A cell in its sheet's XML: where it starts, where its value does (if it is a cell for a number), and its end."""

MAX_CELLS = 5_000_000


class WhatIf(NamedTuple):
    """The input cells of a data table: one takes the values along its top, and one those down its side."""

    across: Position | None
    down: Position | None


@dataclass(slots=True)
class Formula:
    text: str  # with no equals sign
    origin: Position  # the cell that the text was written for: another one, in a shared formula
    kind: Literal["plain", "fixed", "dynamic", "table"] = "plain"
    area: Area | None = None  # the cells that an array or a data table filled when the file was saved
    inputs: WhatIf | None = None


@dataclass
class Sheet:
    name: str
    part: str | None = None  # None for a chart sheet
    values: dict[Position, Value] = field(default_factory=dict)  # what was typed in
    formulas: dict[Position, Formula] = field(default_factory=dict)
    stored: dict[Position, Value] = field(default_factory=dict)  # the results that the file holds
    edited: dict[Position, Value] = field(default_factory=dict)  # what each cell that was set showed in the file
    slots: list[Slot] = field(default_factory=list)  # of the file's formulas, in its order
    merged: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    filtered: bool = False

    def type_in(self, position: Position, value: Value) -> None:
        self.edited.setdefault(position, self.values.get(position, self.stored.get(position)))
        self.formulas.pop(position, None)
        self.values.pop(position, None)
        if value is not None:
            self.values[position] = value


@dataclass
class Table:
    name: str
    part: str
    sheet: int
    area: Area
    columns: list[str]
    header_rows: int
    total_rows: int

    @property
    def body(self) -> Area:
        return self.area._replace(top=self.area.top + self.header_rows, bottom=self.area.bottom - self.total_rows)


@dataclass(frozen=True)
class PivotCache:
    """The copy of a source's rows that one or more pivot tables summarise."""

    part: str
    sources: tuple[tuple[int, Area], ...]  # each with its sheet; none if the rows come from outside the workbook


@dataclass(frozen=True)
class Pivot:
    """A pivot table. Its cells are stored as if they had been typed."""

    name: str
    part: str
    sheet: int
    area: Area
    filter_area: Area | None  # the report filters above it
    cache: PivotCache
    awaits_refresh: bool  # the file holds none of its figures

    @property
    def areas(self) -> list[Area]:
        return [self.area, self.filter_area] if self.filter_area else [self.area]

    def holds(self, place: Place) -> bool:
        return place[0] == self.sheet and any(area.holds(*place[1:]) for area in self.areas)

    def cells(self) -> list[Place]:
        return [(self.sheet, *position) for area in self.areas for position in area.positions()]


@dataclass(frozen=True)
class LoadedTable:
    """A table that Power Query loads from other cells of the workbook. Its rows are stored as if typed."""

    name: str
    sheet: int
    area: Area
    sources: tuple[tuple[int, Area], ...]  # each with its sheet

    def cells(self) -> list[Place]:
        return [(self.sheet, *position) for position in self.area.positions()]


@dataclass
class Model:
    sheets: list[Sheet]
    names: dict[tuple[int | None, str], tuple[str, str]] = field(default_factory=dict)
    """The spelling and the formula of each defined name, by its sheet (None: all) and its upper-case name."""
    tables: dict[str, Table] = field(default_factory=dict)  # by upper-case name
    links: tuple[str, ...] = ()  # the files that formulas call [1], [2] and so on
    macros: frozenset[str] = frozenset()  # the workbook's own VBA functions, in capitals
    pivots: list[Pivot] = field(default_factory=list)
    pivot_caches: list[PivotCache] = field(default_factory=list)  # with those that no pivot table uses
    loaded_tables: list[LoadedTable] = field(default_factory=list)
    file_name: str = ""  # with no folder
    active_sheet: int = 0  # the one that was showing when the file was saved
    date1904: bool = False
    iterations: int = 0  # 0 where iterative calculation is off
    max_change: float = 0.001
    rounds_as_displayed: bool = False
    trusts_stored: bool = True  # False where the stored results are placeholders, or not Excel's

    def __post_init__(self) -> None:
        self.sheet_numbers = {sheet.name.upper(): number for number, sheet in enumerate(self.sheets)}

    def definition(self, name: str, sheet: int | None) -> str | None:
        """Return the formula of a defined name, as a sheet sees it."""
        found = self.names.get((sheet, name.upper())) or self.names.get((None, name.upper()))
        return found[1] if found else None

    def address(self, place: Place) -> str:
        name = self.sheets[place[0]].name
        return f"{name if name.isidentifier() else quoted(name)}!{cell_name(*place[1:])}"


class Problem(NamedTuple):
    """The root cause of an error in a workbook."""

    address: str
    code: str
    message: str

    def __str__(self) -> str:
        return " ".join(f"{self.address}: {self.code} {self.message}".splitlines())


def same(new: Value, old: Value) -> bool:
    """Whether two values agree, up to the rounding that differs between programs."""
    if isinstance(new, FormulaError):
        return isinstance(old, FormulaError) and new.code == old.code
    if type(new) is float and type(old) is float:
        return abs(new - old) <= 1e-13 * abs(old)
    return type(new) is type(old) and new == old
