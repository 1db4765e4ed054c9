"""The Summary tab: one page, with the answer first. It shows no figure while the check fails."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from openpyxl import Workbook
from openpyxl.chart._chart import ChartBase
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.tab import ALL_PASSED, Tab
from xlfuncs.workbook import report_names as names

# Twelve columns divide evenly among two, three, four or six things side by side.
_GRID = 12
_NO_FIGURE = "\N{EN DASH}"

ORIGIN = "ReportOrigin"
"""The cell of the About tab that gives the data's name and hash."""

STAMP = f'="Made with xlfuncs "&{names.VERSION}&". Source: "&{ORIGIN}&". Seed: "&ReportSeed&"."'
"""The formula that says what made a page."""


@dataclass(frozen=True)
class Figure:
    """A key figure, with a label above it and a note below. Each is text or a formula."""

    label: str
    value: str
    note: str


def when_checked(content: str, otherwise: str = _NO_FIGURE) -> str:
    """Return a formula that gives way to `otherwise` while the check fails. Plain text is left alone."""
    return f'=IF({ALL_PASSED},{content[1:]},"{otherwise}")' if content.startswith("=") else content


class Summary(Tab):
    """The page that gets forwarded."""

    def __init__(self, book: Workbook, title: str, name: str = "Summary", answered: bool = True) -> None:
        """Head the page. One that is `answered` keeps two rows for `answer` to fill."""
        super().__init__(book, name, [8.3] * _GRID)
        self.sheet.page_setup.fitToHeight = 1
        self.sheet.print_options.horizontalCentered = True
        self.line(title, replace(styles.KICKER, wrap=True, vertical="bottom"), 32)
        self._answer_row = self.row
        self.row += 2 if answered else 0

    def answer(self, headline: str, check: str, lines: int = 2) -> None:
        """Fill the rows kept at the top for the headline, with room for some `lines` of it, and the check."""
        end, self.row = self.row, self._answer_row
        headline = when_checked(headline, "No answer yet: the check says what to put right.")
        self.line(headline, styles.HEADLINE, 4 + 24 * lines, names.HEADLINE)
        self.check_line(check, names.CHECK)
        self.row = end

    def figures(self, *figures: Figure) -> None:
        """Add a band of key figures."""
        span = _GRID // len(figures)
        self.next_row(6)
        for contents, style, height in [
            ([figure.label for figure in figures], styles.FIGURE_LABEL, 24),
            ([when_checked(figure.value) for figure in figures], styles.FIGURE, 30),
            ([when_checked(figure.note, "") for figure in figures], styles.FIGURE_NOTE, 20),
        ]:
            for index, content in enumerate(contents):
                self.put(index * span, content, style, span)
            self.next_row(height)

    def charts(self, *charts: ChartBase, rows: int = 14) -> None:
        """Add charts side by side."""
        span = _GRID // len(charts)
        self.next_row(10)
        for index, chart in enumerate(charts):
            top_left = AnchorMarker(col=1 + index * span, row=self.row - 1)
            bottom_right = AnchorMarker(col=1 + (index + 1) * span, row=self.row - 1 + rows)
            chart.anchor = TwoCellAnchor(_from=top_left, to=bottom_right)
            self.sheet.add_chart(chart)
        for _ in range(rows):
            self.next_row()

    def table(self, spans: Sequence[int], headings: Sequence[str], *rows: Sequence[str], chosen: str = "") -> None:
        """Add a table whose columns span those of the grid. The row whose label equals `chosen` stands out."""
        self._table_row(spans, headings, styles.HEADING, styles.NUMBER_HEADING)
        for label, *figures in rows:
            if chosen:
                self.highlight(self.address(0, _GRID), f"$B{self.row}={chosen}", styles.CHOSEN)
            self._table_row(spans, [label, *map(when_checked, figures)], styles.LABEL, styles.NUMBER)

    def optional_table(self, condition: str, title: str, spans: Sequence[int], rows: Sequence[Sequence[str]]) -> None:
        """Add a section with a table, headings first, that leaves no trace while the condition is false."""

        def shown(content: str) -> str:
            expression = content[1:] if content.startswith("=") else f'"{content}"'
            return f'IF({condition},{expression},"")'

        self.section(when_checked(f"={shown(title)}", ""))
        for number, row in enumerate(rows):
            label, figure = (styles.LABEL, styles.NUMBER) if number else (styles.HEADING, styles.NUMBER_HEADING)
            for index, content in enumerate(row):
                self.listed(sum(spans[:index]), shown(content), spans[index], figure if index else label)
            self.next_row(15)

    def spare_rows(self, count: int) -> None:
        """Take the rule from under each of the last rows while its label is empty."""
        for row in range(self.row - count, self.row):
            self.highlight(f"B{row}:M{row}", f'$B${row}=""', styles.SPARE)

    def _table_row(
        self, spans: Sequence[int], contents: Sequence[str], label: styles.Style, number: styles.Style
    ) -> None:
        for index, content in enumerate(contents):
            self.put(sum(spans[:index]), content, number if index else label, spans[index])
        self.next_row(19)

    def listed(self, column: int, expression: str, span: int, look: styles.Style) -> None:
        """Write a cell of a list whose length varies. It has no rule under it, so a spare row leaves no trace."""
        plain = replace(look, border=styles.PROSE.border, wrap=False, shrink=True)
        self.put(column, when_checked(f"={expression}", ""), plain, span)

    def sentence(self, formula: str) -> None:
        """Add a finding that fits on one line."""
        self.line(when_checked(formula), styles.PROSE, 19)

    def stamp(self) -> None:
        """End the page with what made it."""
        self.next_row(14)
        self.line(STAMP, styles.STAMP, 28)
        self.end_printing()
