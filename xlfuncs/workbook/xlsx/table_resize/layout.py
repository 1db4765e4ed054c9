"""A table's cells in their new places, with their formats and formulas but no values yet."""

import re
from collections.abc import Callable
from html import escape

from xlfuncs.workbook.addresses import Position, cell_name
from xlfuncs.workbook.model import Formula, Sheet
from xlfuncs.workbook.parser.parser import Unreadable, parse
from xlfuncs.workbook.xlsx.markup import attributes, format_attributes
from xlfuncs.workbook.xlsx.package import prefix_of
from xlfuncs.workbook.xlsx.sheet_rows import cells_in, rows
from xlfuncs.workbook.xlsx.sheet_writer import opened, with_dimension
from xlfuncs.workbook.xlsx.table_resize.change import Change
from xlfuncs.workbook.xlsx.table_resize.contents import Pattern
from xlfuncs.workbook.xlsx.table_resize.reference_updates import text_at

NewFormulas = dict[Position, tuple[str, bool]]  # each one's text, and whether it is an array formula


def table_formulas(sheet: Sheet, change: Change, patterns: dict[int, Pattern]) -> NewFormulas:
    """Return the formulas of the calculated columns and of the totals row."""
    body = change.new.body
    formulas: NewFormulas = {}
    for column, (formula, start) in patterns.items():
        target = change.moves[column]
        text_in = _filled_down(formula, column, change)
        formulas |= {(row, target): (text_in(row), formula.kind != "plain") for row in body.rows if row >= start}
    for old, new in kept_cells(change, patterns).items():
        if text := text_at(sheet, old):
            followed = change.formula(text, local=True, filled=old[0] <= change.old.body.bottom)
            formulas[new] = followed, sheet.formulas[old].kind != "plain"
    return formulas


def kept_cells(change: Change, patterns: dict[int, Pattern]) -> dict[Position, Position]:
    """Return where the cells go that keep their content: the totals, and the first rows of a balance."""
    old, new = change.old, change.new
    cells: dict[Position, Position] = {}
    for column, pattern in patterns.items():
        cells |= {(row, column): (row, change.moves[column]) for row in new.body.rows if row < pattern.start}
    for column in filter(change.keeps, new.area.columns if new.total_rows else ()):
        cells[old.area.bottom, change.format_sources[column]] = new.area.bottom, column
    return cells


def _filled_down(formula: Formula, column: int, change: Change) -> Callable[[int], str]:
    try:
        row = max(formula.origin[0], change.old.body.top)
        text = change.formula(parse(formula.text, formula.origin)[1].at(row, column), local=True, filled=True)
        source = parse(text, (row, column))[1]
    except (Unreadable, RecursionError):
        return lambda _: formula.text
    return lambda row: source.at(row, column)


def laid_out(xml: str, change: Change, formulas: NewFormulas) -> str:
    """Return the table's sheet. Rows that the table had keep their format, and added ones take that of the first."""
    p, old, new = prefix_of(xml), change.old, change.new
    xml = opened(xml)
    reach = range(old.area.top, max(old.area.bottom, new.area.bottom) + 1)
    start = end = xml.index(f"</{p}sheetData>")
    settings: dict[int, dict[str, str]] = {}
    styles: dict[Position, str] = {}
    others: dict[int, dict[int, str]] = {}
    for row, tag, cells_end in rows(xml):
        if row >= reach.start:
            start = min(start, tag.start())
        if row >= reach.stop:
            end = tag.start()
            break
        if row in reach:
            settings[row] = {key: value for key, value in attributes(tag[1]).items() if key not in ("r", "spans")}
            for column, cell in cells_in(xml, p, tag.end(), cells_end):
                found = attributes(cell[2])
                if old.area.holds(row, column):
                    styles[row, column] = f' s="{found["s"]}"' if "s" in found else ""
                elif not new.area.holds(row, column):
                    address = "" if cell[1] or "r" in found else f' r="{cell_name(row, column)}"'
                    others.setdefault(row, {})[column] = f"<{p}c{address}{cell[0][len(p) + 2 :]}"

    pieces = []
    for row in reach:
        like = old.area.bottom if row > new.body.bottom else row if row <= old.body.bottom else old.body.top
        cells = others.get(row, {})
        for column in new.area.columns if row <= new.area.bottom else ():
            style, formula = styles.get((like, change.format_sources[column])), formulas.get((row, column))
            if style or formula:
                cells[column] = _cell(p, cell_name(row, column), style or "", formula)
        if row > new.area.bottom and not cells:
            continue
        # A hidden row would keep new data out of sight, and out of SUBTOTAL.
        kept = {key: value for key, value in settings.get(row, settings.get(like, {})).items() if key != "hidden"}
        pieces.append(
            f'<{p}row r="{row}"{format_attributes(kept)}>{"".join(cells[at] for at in sorted(cells))}</{p}row>'
        )
    return _widened(with_dimension(xml[:start], [new.area[2:]]), p, change) + "".join(pieces) + xml[end:]


def _cell(p: str, address: str, style: str, formula: tuple[str, bool] | None) -> str:
    if formula is None:
        return f'<{p}c r="{address}"{style}/>'
    marks = f' t="array" ref="{address}"' if formula[1] else ""
    return f'<{p}c r="{address}"{style}><{p}f{marks}>{escape(formula[0], quote=False)}</{p}f></{p}c>'


def _widened(head: str, p: str, change: Change) -> str:
    """Give an added column that has no width of its own that of the column whose format it takes."""
    block = re.search(rf"<{p}cols>(.*?)</{p}cols>", head, re.DOTALL)
    if block is None:
        return head
    columns = [attributes(tag) for tag in re.findall(rf"<{p}col\b([^>]*)", block[1])]

    def setting(column: int) -> dict[str, str] | None:
        return next((each for each in columns if int(each["min"]) <= column <= int(each["max"])), None)

    added = [
        like | {"min": str(column), "max": str(column)}
        for column, source in change.format_sources.items()
        if not setting(column) and (like := setting(source))
    ]
    tags = (
        f"<{p}col{format_attributes(each)}/>" for each in sorted(columns + added, key=lambda each: int(each["min"]))
    )
    return head[: block.start(1)] + "".join(tags) + head[block.end(1) :] if added else head
