"""Tabs on which nothing is a formula, since much of their text is the user's."""

import re
from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook
from openpyxl.worksheet.cell_range import CellRange

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.styles import Style
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.tab import Content, Tab, store
from xlfuncs.reports.simulation.amounts import Shown
from xlfuncs.reports.simulation.findings import Finding
from xlfuncs.workbook import report_names as names

# How many letters fit on a line of a page, in each style.
_HEADLINE_LETTERS = 62
_CHECK_LETTERS = 105
_NOTE_LETTERS = 115

NAME = replace(styles.TERM, wrap=False, shrink=True)
TEXT = styles.NUMBER.showing(styles.GENERAL)  # for words in a column of numbers


def number(number_format: str) -> Style:
    return styles.NUMBER.showing(number_format)


def clipped(text: str, longest: int) -> str:
    """Leave out the middle of a long label, since labels often start alike."""
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def unbroken(sentence: str) -> str:
    """Give negative amounts a true minus sign. A line may break after a hyphen, and a loss would read as a gain."""
    return re.sub(r"(?<= )-(?=\d)", "\N{MINUS SIGN}", sentence)


class Values(Tab):
    def put(self, column: int, content: Content, style: Style, span: int = 1, name: str = "") -> str:
        address = super().put(column, None, style, name=name)
        store(self.sheet[address], content)
        if span > 1:
            # Not merge_cells, which compares each new range with all the others.
            self.sheet.merged_cells.ranges.add(CellRange(self.address(column, span)))
            if style.border.top or style.border.bottom or style.border.right:
                # A merged range takes all else from its first cell, but each cell draws its own border.
                for covered in range(column + 1, column + span):
                    super().put(covered, None, style)
        return address

    def keep_off_paper(self) -> None:
        """Hide the tab, since Excel has no other way to leave one out of a printed workbook."""
        self.sheet.sheet_state = "hidden"

    def cells(self, *cells: tuple[Content, Style]) -> None:
        """Add a row that is tall enough for its text."""
        heights = [18.0]
        for column, (content, style) in enumerate(cells):
            self.put(column, content, style)
            if style.wrap and isinstance(content, str):
                heights.append(self.height_of(content, column, 1))
        self.next_row(max(heights))

    def headings(self, words: Sequence[str], numbers: Sequence[str] = ()) -> None:
        self.cells(*((text, styles.HEADING) for text in words), *((text, styles.NUMBER_HEADING) for text in numbers))


class Page(Values, Summary):
    def __init__(self, book: Workbook, name: str, title: str, headline: str, problems: Sequence[str]) -> None:
        super().__init__(book, title, name)
        self.row -= 2  # into the rows kept for the answer
        first = name == "Summary"
        height = 10 + 24 * (1 + len(headline) // _HEADLINE_LETTERS)
        self.line(unbroken(headline), styles.HEADLINE, height, names.HEADLINE if first else "")
        check = problems[0] if problems else names.PASSED
        if len(problems) > 1:
            check += f" The About tab lists all {len(problems):,} problems."
        self.check_line(check, names.CHECK if first else "")
        self.sheet.row_dimensions[self.row - 1].height = max(28, 14 * (1 + len(check) // _CHECK_LETTERS))

    def end(self, stamp: str) -> None:
        self.next_row(14)
        self.line(stamp, styles.STAMP, 28)
        self.end_printing()

    def note(self, text: str) -> None:
        self.line(text, styles.NOTE, 4 + 13 * (1 + len(text) // _NOTE_LETTERS))

    def estimate(self, column: int, shown: Shown) -> None:
        self.put(column, shown.text if shown.value is None else shown.value, number(shown.number_format))

    def amount(self, column: int, found: Finding, amount: float, span: int = 1) -> None:
        self.put(column, amount, number(found.amounts(amount).number_format(amount)), span)

    def heading_row(self, headings: Sequence[tuple[str, int]], words: int = 0) -> None:
        column = 0
        for index, (heading, span) in enumerate(headings):
            self.put(column, heading, styles.HEADING if index < words else styles.NUMBER_HEADING, span)
            column += span
        self.next_row(19)


def chart_table(
    tab: Values, title: str, columns: dict[str, Sequence[Content]], formats: Sequence[str], axis_title: str = ""
) -> list[str]:
    """Write a chart's cells. Return the references of its title, its axis' title and each column."""
    found = [tab.reference(tab.line(title, styles.SECTION, 30)), tab.reference(tab.line(axis_title, styles.NOTE))]
    tab.headings([], list(columns))
    found += [tab.reference(tab.address(index, rows=len(cells))) for index, cells in enumerate(columns.values())]
    for row in zip(*columns.values(), strict=True):
        tab.cells(*zip(row, map(number, formats), strict=True))
    return found
