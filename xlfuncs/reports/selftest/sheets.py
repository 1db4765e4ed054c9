"""The self-test's sheets: each formula beside what it should give, and one verdict."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal

from openpyxl.formula import Tokenizer
from openpyxl.worksheet.table import Table

from xlfuncs.cells.values import Value
from xlfuncs.formulas import CATALOGUE
from xlfuncs.formulas.arguments.cells import plain, typed_value
from xlfuncs.formulas.examples import Example
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.books import new_book, saved
from xlfuncs.reports.parts.tab import Tab
from xlfuncs.reports.selftest.by_hand import FAIL, PASS, RESULT, STORED_CALL, STORED_NUMBER, TO_DO, write_by_hand
from xlfuncs.reports.selftest.cases import BLOCKS, HOST_CASES
from xlfuncs.workbook import Book
from xlfuncs.workbook.addresses import Position
from xlfuncs.workbook.parser.targets import find_area
from xlfuncs.workbook.xlsx.sheet_writer import SheetWriter

_TITLE = "Does the xlfuncs add-in work in this Excel?"
_UNCALCULATED = "Not calculated yet. Choose Enable Editing, and give the add-in a moment."
_NEXT_STEP = "Now make the one edit on the Manual tab."
_AFTER_FAILURE = (
    "Look for FAIL here, on Manual and on Spills. The foot of Manual says what to report. "
    "If all fail, the add-in is not loaded: run xlfuncs doctor."
)
_VERDICT = styles.Style(28, styles.WHITE, bold=True, background=styles.GREEN, align="center")
_FORMULA = replace(styles.SIDE_NOTE, indent=0)
_VALUE = replace(styles.NUMBER, align="left")

_MOST_IN_ONE_TEST = 60  # cells. A larger result is tested row by row, since a formula holds 8,192 characters.


def build() -> bytes:
    """Return the workbook. It is calculated only to learn the size of its spills, and stores no pass."""
    examples = [(formula.name, example) for formula in CATALOGUE.values() for example in formula.examples]
    groups = {"What only real Excel can settle": list(HOST_CASES.items()), "The documented examples": examples}
    book = new_book(_TITLE)

    widest = max(len(example.rows[0]) for _, example in examples)
    first = Tab(book, "Checks", [8, 50, 58, 36, 2, 36])
    write_by_hand(Tab(book, "Manual", [8, 84, 10, 10]))
    spills = Tab(book, "Spills", [8, *[11] * widest, 2, *[11] * widest])
    _write_heads(first, spills, len(HOST_CASES) + len(examples))
    _write_cases(first, spills, groups, widest)
    for tab, name in ((first, "SingleResults"), (spills, "SpillResults")):
        tab.define(name, f"B6:B{tab.row}")
        tab.highlight(f"B6:B{tab.row}", f'B6="{FAIL}"', styles.ALARM)
        tab.sheet.page_setup.orientation = "landscape"
    _write_blocks(Tab(book, "Cells", [18, 60, 8, 40, 8]))

    return _uncalculated(Book(saved(book), "self-test.xlsx").to_bytes())


def _write_heads(first: Tab, spills: Tab, count: int) -> None:
    # Passes are counted, so a check that is an error, or is still waiting, or has been deleted, fails.
    first.define_formula("Passes", f'COUNTIF(SingleResults,"{PASS}")+COUNTIF(SpillResults,"{PASS}")')
    first.line(_TITLE, styles.TITLE, 26)
    nothing_fails = f'AND(Passes={count},COUNTIF(ManualResults,"{FAIL}")=0)'
    verdict = first.line(f'=IF({nothing_fails},EditResult,"{FAIL}")', _VERDICT, 46, "Verdict")
    first.highlight(verdict, f'{verdict}<>"{PASS}"', styles.ALARM)
    advice = f'IF(Verdict="{PASS}","",IF(Verdict="{TO_DO}"," {_NEXT_STEP}"," {_AFTER_FAILURE}"))'
    first.line(f'=Passes&" of {count} checks pass."&{advice}', styles.PROSE, 34, "Tally")
    spills.title("Answers that spill", "Each must match cell for cell, and fill no more cells than expected.")
    spills.next_row(4)


def _write_cases(first: Tab, spills: Tab, groups: Mapping[str, list[tuple[str, Example]]], widest: int) -> None:
    for heading, cases in groups.items():
        _write_headings(first, heading, {"Result": 1, "Check": 1, "Formula": 1, "Excel gives": 2, "Expected": 1})
        _write_headings(spills, heading, {"Result": 1, "Excel gives": widest + 1, "Expected": widest})
        for label, example in cases:
            if len(example.rows) == len(example.rows[0]) == 1:
                first.put(1, label, styles.LABEL)
                _put_text(first, 2, re.sub(r"_xl(fn|pm)\.", "", example.text), _FORMULA)
                _write_answer(first, example, 3, 5, first.height_of(example.text, 2, 1))
            else:
                _put_text(spills, 1, f"{label}   {example.text}", _FORMULA, 2 * widest + 1)
                spills.next_row(spills.height_of(label + example.text, 1))
                _write_answer(spills, example, 1, widest + 2, 18)
                spills.next_row(10)


def _write_headings(tab: Tab, section: str, spans: Mapping[str, int]) -> None:
    tab.section(section)
    column = 0
    for heading, span in spans.items():
        tab.put(column, heading, styles.HEADING, span)
        column += span
    tab.next_row()


def _put_text(tab: Tab, column: int, text: str, style: styles.Style, span: int = 1) -> str:
    address = tab.put(column, text, style, span)
    tab.sheet[address].data_type = "s"
    return address


def _write_answer(tab: Tab, example: Example, given: int, expected: int, height: float) -> None:
    """Write the formula from column `given`, the documented cells from column `expected`, and whether they agree."""
    top, result, anchor = tab.row, tab.put(0, None, RESULT), tab.address(given)
    tests = [f"ISBLANK({tab.address(given + len(example.rows[0]))})"]
    for row in example.rows:
        in_row = [_write_pair(tab, given + offset, expected + offset, text) for offset, text in enumerate(row)]
        if len(example.rows) * len(row) > _MOST_IN_ONE_TEST:
            in_row = [tab.put(expected + len(row), f"=AND({','.join(in_row)})", _VALUE.showing(styles.TRUTH))]
        tests += in_row
        tab.next_row(height)
    if tab.row > top + 1 or len(example.rows[0]) > 1:
        tests.append(f"ISBLANK({tab.address(given)})")
    tab.sheet[anchor] = _as_stored(example.text)
    tab.sheet[result] = f'=IF(AND({",".join(tests)}),"{PASS}","{FAIL}")'


def _write_pair(tab: Tab, given: int, expected: int, text: str) -> str:
    """Write one expected cell, and return a test that is TRUE if the given cell reads the same, and never an error."""
    value = plain(typed := typed_value(text))
    if isinstance(typed, date):
        style = _VALUE.showing("yyyy-mm-dd")
        got, wanted = tab.put(given, None, style), tab.put(expected, value, style)
        return f"IF(ISNUMBER({got}),{got}={wanted},FALSE)"
    if isinstance(value, bool):
        style = _VALUE.showing(styles.TRUTH)
        got, wanted = tab.put(given, None, style), tab.put(expected, value, style)
        return f"IF(ISLOGICAL({got}),{got}={wanted},FALSE)"
    if isinstance(value, float):
        digits = max(0, -int(Decimal(text.removesuffix("%")).as_tuple().exponent))
        is_percent = text.endswith("%")
        style = _VALUE.showing(f"{0:.{digits}f}{'%' * is_percent}")
        got, wanted = tab.put(given, None, style), tab.put(expected, value, style)
        # The documented digits are rounded, except that a whole number is exact.
        margin = f"5.000001E-{digits + 2 * is_percent + 1}" if digits or is_percent else f"1E-9*MAX(ABS({wanted}),1)"
        return f"IF(ISNUMBER({got}),ABS({got}-{wanted})<={margin},FALSE)"
    got = tab.put(given, None, _VALUE)
    wanted = _put_text(tab, expected, text.removeprefix('"').removesuffix('"'), _VALUE)
    if text.endswith("..."):
        return f'IF(ISTEXT({got}),EXACT(LEFT({got},LEN({wanted})-3)&"...",{wanted}),FALSE)'
    return f"IF(ISERROR({got}),FALSE,EXACT({got},{wanted}))"


def _as_stored(formula: str) -> str:
    """Return a formula without its spaces, since Excel's files hold none inside an array constant."""
    return "=" + "".join(token.value for token in Tokenizer(formula).items if token.type != "WHITE-SPACE")


def _write_blocks(tab: Tab) -> None:
    tab.title("Cells that the checks read", "Their blanks and errors are meant. Change nothing here.")
    tab.put(0, "MergedCall", styles.TERM)
    tab.put(1, "=MAE(WithZero,Budget)", _VALUE, 2, "MergedCall")
    tab.next_row(28)
    for name, block in BLOCKS.items():
        tab.put(0, name, styles.TERM)
        tab.define(name, tab.address(1, len(block.rows[0]), len(block.rows)))
        if block.table:
            tab.sheet.add_table(Table(displayName=block.table, ref=tab.address(1, len(block.rows[0]), len(block.rows))))
        style = styles.LABEL.showing(block.number_format)
        for row in block.rows:
            for column, cell in enumerate(row, 1):
                tab.sheet[tab.put(column, None, style)] = cell
            tab.next_row(max(tab.height_of(str(cell), column, 1) for column, cell in enumerate(row, 1)))
        tab.next_row(10)


def _uncalculated(content: bytes) -> bytes:
    """Take the results out, and mark their cells to be calculated on opening. Until then the verdict is FAIL.

    StoredResult alone keeps its result and has no mark, as in a template. A full calculation on opening would hide
    the fault that it looks for.
    """
    book = Book(content, "self-test.xlsx")
    kept: dict[str, Value] = {"Verdict": FAIL, "Tally": _UNCALCULATED, "StoredResult": STORED_NUMBER}
    shown = [(find_area(book.model, name), value) for name, value in kept.items()]
    changes = {}
    for number, sheet in enumerate(book.model.sheets):
        values: dict[Position, Value] = dict.fromkeys(sheet.stored)
        values |= {found[1][:2]: text for found, text in shown if found and found[0] == number}
        written = SheetWriter(book.package.text(str(sheet.part)), values, {}).write([])
        changes[str(sheet.part)] = re.sub(rf"<f\b(?![^>]*>{re.escape(STORED_CALL)}<)", '<f ca="1"', written)
    return book.package.to_bytes(changes)
