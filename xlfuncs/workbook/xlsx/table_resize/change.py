"""A table's change of shape, and where it takes each reference."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from xlfuncs.errors import InputError
from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW, Area, column_letters, column_number, unquoted
from xlfuncs.workbook.model import Model, Table
from xlfuncs.workbook.parser.parser import EDGE, TOKEN
from xlfuncs.workbook.parser.structured_refs import table_span


@dataclass(frozen=True)
class Change:
    """A table before and after it is resized. Columns are identified by their numbers in the sheet."""

    sheet: str
    old: Table
    new: Table
    moves: dict[int, int]  # where each old column goes, unless it is dropped
    format_sources: dict[int, int]  # the old column whose format each new one takes
    beside: frozenset[int]  # the columns that hold something beside the added rows

    def keeps(self, column: int) -> bool:
        """Whether a column of the new table was in the old one, under the same heading."""
        before = self.old.columns[self.format_sources[column] - self.old.area.left]
        return before.upper() == self.new.columns[column - self.new.area.left].upper()

    def area(self, area: Area) -> Area | None:
        """Return where a range goes, or None if its column is dropped."""
        old, new = self.old.area, self.new.area
        if not area.overlap(old):
            return area
        top, bottom = self._rows(area)
        if area.left < old.left or area.right > old.right:
            # It holds other cells too, so it must lose none and take in none.
            if top != area.top or bottom < area.bottom or any(column in area.columns for column in self.beside):
                return area
            right = max(area.right, new.right) if area.left <= old.left and area.right == old.right else area.right
            return area._replace(bottom=bottom, right=right)
        if area.left < area.right and area.columns == old.columns:
            return Area(top, new.left, bottom, new.right)
        columns = [self.moves[column] for column in area.columns if column in self.moves]
        return Area(top, min(columns), bottom, max(columns)) if columns else None

    def _rows(self, area: Area) -> tuple[int, int]:
        body, end = self.old.body, self.old.area.bottom
        added = self.new.area.bottom - end
        if area.top > body.bottom and area.bottom == end:
            return area.top + added, end + added
        if area.top > body.top or area.bottom < body.bottom:
            return area.top, area.bottom
        return area.top, area.bottom + added if area.bottom <= end else max(area.bottom, end + added)

    def covered(self, areas: str) -> str:
        """Return the ranges that a validation or a conditional format now applies to."""
        found: list[Area] = []
        old = self.old.area
        for area in map(span_area, areas.split()):
            if not area.overlap(old):
                found.append(area)
                continue
            top, bottom = self._rows(area)
            columns = {column for column, source in self.format_sources.items() if source in area.columns}
            columns.update(
                column for column in area.columns if column not in old.columns and column not in self.format_sources
            )
            for _, run in groupby(enumerate(sorted(columns)), lambda pair: pair[1] - pair[0]):
                together = [column for _, column in run]
                found.append(Area(top, together[0], bottom, together[-1]))
        return " ".join(map(str, found))

    def formula(self, text: str, *, local: bool, filled: bool = False, series: bool = False) -> str:
        """Return a formula with its references following the table.

        It is `local` on the table's own sheet. Where it is `filled` down a column, a row with no $ belongs to the
        formula's own row and stays. In a chart's `series`, one cell may be a whole column.
        """

        def follow(token: re.Match[str]) -> str:
            if token["selector"] and (token["name"] or "").upper() == self.old.name.upper():
                lost = table_span(self.old, token["selector"]) and not table_span(self.new, token["selector"])
                return f"{token['space']}#REF!" if lost else token[0]
            sheet = unquoted((token["sheet"] or "")[:-1])
            if not token["span"] or not (sheet.upper() == self.sheet.upper() if sheet else local):
                return token[0]
            return token[0].removesuffix(token["span"]) + self._span(token["span"], filled, series)

        return TOKEN.sub(follow, text)

    def _span(self, text: str, filled: bool, series: bool) -> str:
        area = span_area(text)
        if series and ":" not in text and self.old.body.rows == area.rows:
            text = f"{text}:{text}"
        pinned = [bool(edge[1]) for edge in EDGE.finditer(text) if edge[3]] or [True]
        slides = filled and not pinned[0] and pinned[-1] and self.old.body.top < area.top <= self.old.body.bottom
        new = self.area(area._replace(top=self.old.body.top) if slides and ":" in text else area)
        if new is None:
            return "#REF!"
        if (filled and not pinned[-1]) or (":" not in text and area.top <= self.old.body.bottom):
            new = new._replace(top=area.top, bottom=area.bottom)
        elif slides:
            new = new._replace(top=area.top)
        if new == area:
            return text
        rows, columns = iter(new[::2]), map(column_letters, new[1::2])
        return EDGE.sub(lambda edge: f"{edge[1]}{next(rows) if edge[3] else next(columns)}", text)

    def over_neighbours(self) -> "Change":
        """Return this change for a range that may take in the cells beside the table, as a print area may."""
        return replace(self, beside=frozenset())


def span_area(text: str) -> Area:
    """Read a cell, a range, whole columns or whole rows."""
    edges = EDGE.findall(text)
    rows = [int(row) for _, _, row in edges if row] or [1, LAST_ROW]
    columns = [column_number(letters) for _, letters, _ in edges if letters] or [1, LAST_COLUMN]
    return Area(min(rows), min(columns), max(rows), max(columns))


def plan(model: Model, table: Table, calculated: Container[int], height: int, headings: Sequence[str]) -> Change:
    """Return the change that gives a table `height` rows, and `headings` in place of its typed columns."""
    old = dict(zip(table.area.columns, table.columns, strict=True))
    waiting = list(reversed(headings))
    names = [name if at in calculated else waiting.pop() for at, name in old.items() if at in calculated or waiting]
    names += reversed(waiting)
    _refuse_headings(table, names)
    area = Area.sized(*table.area[:2], table.header_rows + height + table.total_rows, len(names))
    new = dict(zip(area.columns, names, strict=True))

    by_name = {name.upper(): column for column, name in new.items()}
    moves = {column: by_name[name.upper()] for column, name in old.items() if name.upper() in by_name}
    # A new heading takes over from one that has gone, as if it had been typed over it.
    gone, fresh = [column for column in old if column not in moves], sorted(new.keys() - moves.values())
    moves.update(zip(gone, fresh, strict=False))
    last = (gone or [column for column in old if column not in calculated] or list(old))[-1]
    format_sources = dict.fromkeys(new, last) | {target: column for column, target in moves.items()}

    _refuse_obstacles(model, table, area)
    sheet = model.sheets[table.sheet]
    filled = (*sheet.values, *sheet.formulas, *sheet.stored)
    beside = frozenset(column for row, column in filled if table.area.bottom < row <= area.bottom)
    return Change(sheet.name, table, replace(table, area=area, columns=names), moves, format_sources, beside)


def _refuse_headings(table: Table, names: list[str]) -> None:
    if not names:
        raise InputError(f"The table {table.name} would have no columns. Give at least one heading.")
    seen = set()
    for name in names:
        if not name.strip() or len(name) > 255:
            raise InputError(f'The heading "{name[:40]}" has {len(name.strip())} characters. Give it 1 to 255.')
        if name.upper() in seen:
            raise InputError(f'The table {table.name} would have two columns headed "{name}". Rename one.')
        seen.add(name.upper())


def _refuse_obstacles(model: Model, table: Table, area: Area) -> None:
    if not area.fits_a_sheet:
        raise InputError(f"The table {table.name} would run off the edge of its sheet. Give it fewer rows or columns.")
    sheet = model.sheets[table.sheet]
    blocks = [(merged, "is a merged cell") for merged in sheet.merged]
    blocks += [
        (each.area, f"is in the table {each.name}") for each in model.tables.values() if each.sheet == table.sheet
    ]
    blocks += [(formula.area, "is filled by a formula") for formula in sheet.formulas.values() if formula.area]
    found = [(shared[:2], what) for block, what in blocks if (shared := block.overlap(area))]
    found += [(at, "is not empty") for at in (*sheet.values, *sheet.formulas) if area.holds(*at)]
    if in_the_way := [(at, what) for at, what in found if not table.area.holds(*at)]:
        at, what = min(in_the_way)
        raise InputError(
            f"The table {table.name} must grow to {area}, but {model.address((table.sheet, *at))} {what}."
            " Move it out of the table's way."
        )
