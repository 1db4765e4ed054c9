"""Putting values into a sheet's XML, and leaving the rest of it as it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from html import escape

from xlfuncs.cells.values import Value, fits_a_cell
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import Area, Position, column_letters
from xlfuncs.workbook.model import Slot
from xlfuncs.workbook.xlsx import markup
from xlfuncs.workbook.xlsx.markup import attributes, format_attributes, is_on, number_text
from xlfuncs.workbook.xlsx.package import prefix_of
from xlfuncs.workbook.xlsx.sheet_rows import cells_in, rows

NewFormula = tuple[str, str, str | None]  # its text, its attributes, and the cell's dynamic-array mark


@lru_cache(maxsize=4096)
def _kept(others: str, *dropped: str) -> str:
    return format_attributes({name: value for name, value in attributes(others).items() if name not in dropped})


def with_dimension(xml: str, positions: Iterable[Position]) -> str:
    """Return a sheet whose stated size takes in these cells."""

    def grown(tag: re.Match[str]) -> str:
        old = Area.parse(tag[2])
        down, across = zip(old[:2], old[2:], *positions, strict=True)
        return tag[1] + str(Area(min(down), min(across), max(down), max(across)))

    return re.sub(r'(<(?:\w+:)?dimension\sref=")([A-Z]{1,3}\d+[^"]*)', grown, xml, count=1)


def opened(xml: str) -> str:
    """Return a sheet whose list of cells has an end tag, even if it is empty."""
    return re.sub(r"<((?:\w+:)?sheetData)\s*/>", r"<\1></\1>", xml, count=1) if "sheetData>" not in xml else xml


class SheetWriter:
    """`values` are moved into their cells. A cell keeps its formula unless `formulas` gives it another, or None.

    A workbook that may have been given errors goes through `with_rich_errors` afterwards.
    """

    def __init__(self, xml: str, values: dict[Position, Value], formulas: Mapping[Position, NewFormula | None]):
        self.xml, self.values, self.formulas = xml, values, formulas
        self.p = prefix_of(xml)
        self._cell_at = markup.cell_pattern(self.p).search
        columns = map(attributes, re.findall(rf"<{self.p}col\b([^>]*)", xml[: xml.find(f"<{self.p}sheetData")]))
        styled = (c for c in columns if "style" in c and c.get("min", "").isdecimal() and c.get("max", "").isdecimal())
        self._column_styles = [(range(int(c["min"]), int(c["max"]) + 1), c["style"]) for c in styled]

    def write(self, slots: list[Slot]) -> str:
        """Return the new XML. `slots` are cells that have been found in it already, and each has a value."""
        self.xml = self._in_place(slots)
        return self._by_rows() if self.values else self.xml

    def _in_place(self, slots: list[Slot]) -> str:
        xml, values, formulas, pieces, done = self.xml, self.values, self.formulas, [], 0
        opening, closing = f"<{self.p}v>", f"</{self.p}v></{self.p}c>"
        for position, start, value_start, end in slots:
            value = values.pop(position, None)
            if value_start and type(value) is float and not (formulas and position in formulas):
                pieces.append(f"{xml[done:value_start]}{opening}{number_text(value)}{closing}")
            else:
                cell = self._cell_at(xml, start, end)
                assert cell
                pieces.append(xml[done:start] + self._cell(*position, value, *cell.group(2, 3, 4)))
            done = end
        return "".join([*pieces, xml[done:]])

    def _by_rows(self) -> str:
        """Write cells that have to be looked for, and may not be there."""
        p = self.p
        xml = self.xml = opened(self.xml)
        wanted: dict[int, set[int]] = defaultdict(set)
        for row, column in self.values:
            wanted[row].add(column)
        waiting, pieces, done = sorted(wanted, reverse=True), [], 0
        for row, tag, end in rows(xml):
            if not waiting:
                break
            if waiting[-1] > row:
                continue
            pieces.append(xml[done : tag.start()])
            done = tag.start()
            while waiting and waiting[-1] < row:
                pieces.append(self._new_row(waiting[-1], wanted[waiting.pop()]))
            if waiting and waiting[-1] == row:
                cells, done = self._row(row, wanted[waiting.pop()], tag[1], tag.end(), end)
                start = re.sub(r'\sspans="[^"]*"', "", tag[1])  # a hint that new cells could make wrong
                pieces.append(f"<{p}row{start}>{cells}{f'</{p}row>' if tag[2] else ''}")
        end = xml.index(f"</{p}sheetData>", done)
        pieces += [xml[done:end], *(self._new_row(row, wanted[row]) for row in reversed(waiting)), xml[end:]]
        return with_dimension("".join(pieces), self.values)

    def _new_row(self, row: int, columns: set[int]) -> str:
        return f'<{self.p}row r="{row}">{self._row(row, columns, "", 0, 0)[0]}</{self.p}row>'

    def _row(self, row: int, columns: set[int], row_attributes: str, start: int, end: int) -> tuple[str, int]:
        cells = {}
        for column, cell in cells_in(self.xml, self.p, start, end):
            start = cell.end()
            if column in columns:
                cells[column] = self._cell(row, column, self.values[row, column], *cell.group(2, 3, 4))
            elif cell[1] or "r" in attributes(cell[2]):
                cells[column] = cell[0]
            else:
                cells[column] = f'<{self.p}c r="{column_letters(column)}{row}"{cell[0][len(self.p) + 2 :]}'
        for column in columns:
            if column not in cells:
                style = self._inherited_style(row_attributes, column)
                cells[column] = self._cell(row, column, self.values[row, column], style, None, None)
        return "".join([cells[column] for column in sorted(cells)]), start

    def _inherited_style(self, row_attributes: str, column: int) -> str:
        """Return the style attribute for a new cell: its row's or its column's, which it showed while empty."""
        found = attributes(row_attributes)
        styles = (style for columns, style in self._column_styles if column in columns)
        style = found.get("s") if is_on(found.get("customFormat")) else next(styles, None)
        return f' s="{style}"' if style else ""

    def _cell(self, row: int, column: int, value: Value, others: str, marks: str | None, text: str | None) -> str:
        start, formula = self._opening(row, column, others, marks, text)
        return self._with_value(start, formula, value)

    def _opening(self, row: int, column: int, others: str, marks: str | None, text: str | None) -> tuple[str, str]:
        """Return a cell's start tag, still open for its type, and its formula."""
        p = self.p
        if (row, column) not in self.formulas:
            others = _kept(others, "r", "t", "vm")
        else:
            others, marks, text = _kept(others, "r", "t", "vm", "cm"), None, None
            if new := self.formulas[row, column]:
                text, marks = escape(new[0], quote=False), new[1]
                others += f' cm="{new[2]}"' if new[2] else ""
        formula = f"<{p}f{marks}>{text}</{p}f>" if text else f"<{p}f{marks}/>" if marks else ""
        return f'<{p}c r="{column_letters(column)}{row}"{others}', formula

    def _with_value(self, start: str, formula: str, value: Value) -> str:
        p = self.p
        if isinstance(value, float):
            return f"{start}>{formula}<{p}v>{number_text(value)}</{p}v></{p}c>"
        if value is None:
            return f"{start}>{formula}</{p}c>"
        if isinstance(value, str) and not fits_a_cell(value):
            value = FormulaError(code="#VALUE!")
        if isinstance(value, str) and not formula:
            return (
                f'{start} t="inlineStr"><{p}is><{p}t xml:space="preserve">{markup.encoded(value)}</{p}t></{p}is></{p}c>'
            )
        if isinstance(value, str):
            kind, raw = "str", markup.encoded(value)
        else:
            kind, raw = ("e", value.code) if isinstance(value, FormulaError) else ("b", str(int(value)))
        return f'{start} t="{kind}">{formula}<{p}v>{raw}</{p}v></{p}c>'
