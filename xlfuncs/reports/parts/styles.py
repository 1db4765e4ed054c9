"""The one palette, and the styles of cells. Blue on pale yellow means "type here", and nothing else is blue."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle

INK = "22272B"
GREY = "666D70"
LINE = "D5D9D7"
PANEL = "F3F5F2"
WHITE = "FFFFFF"
GREEN = "1E5F46"
MID_GREEN = "7FB397"
PALE_GREEN = "B5D3C2"
FAINT_GREEN = "DCEBE2"
ORANGE = "DD7B2A"
RED = "B3261E"
INPUT_BLUE = "0000FF"
INPUT_YELLOW = "FFF9DB"

TYPEFACE = "Calibri"

GENERAL = "General"
PERCENT = "0.0%"
# Excel needs no format for TRUE and FALSE, but LibreOffice shows them as 1 and 0.
TRUTH = '"TRUE";"TRUE";"FALSE"'
# Large amounts drop their decimals. Every negative needs the middle section, or LibreOffice leaves out its sign.
AMOUNT = "[>=1000]#,##0;[<0]-#,##0.00####;0.00####"
TYPED_AMOUNT = "[>=10000]#,##0;[<0]-General;General"
AXIS_AMOUNT = "[>=1000]#,##0;[<0]-General;General"

_THIN = Side("thin", color=LINE)
_GAP = Side("thick", color=WHITE)


def fill(colour: str) -> PatternFill:
    """Return a plain background. Cells read its start colour, and conditional formats its end colour."""
    return PatternFill("solid", start_color=colour, end_color=colour)


@dataclass(frozen=True)
class Style:
    """How a cell looks."""

    size: float = 11
    colour: str = INK
    bold: bool = False
    background: str | None = None
    align: str = "left"
    vertical: str = "center"
    wrap: bool = False
    shrink: bool = False
    indent: int = 0
    border: Border = field(default_factory=Border)
    number_format: str = GENERAL
    underline: bool = False

    @property
    def font(self) -> Font:
        return Font(TYPEFACE, sz=self.size, b=self.bold, color=self.colour, u="single" if self.underline else None)

    @property
    def alignment(self) -> Alignment:
        return Alignment(self.align, self.vertical, wrap_text=self.wrap, shrink_to_fit=self.shrink, indent=self.indent)

    def showing(self, number_format: str) -> "Style":
        """Return this style with another number format."""
        if number_format not in self._variants:
            self._variants[number_format] = replace(self, number_format=number_format)
        return self._variants[number_format]

    @cached_property
    def _variants(self) -> "dict[str, Style]":
        """Cache this style's variants by number format, since a tab applies a style that it has met before faster."""
        return {}


TITLE = Style(16, GREEN, bold=True)
KICKER = Style(11, GREY, bold=True, border=Border(bottom=Side("medium", color=GREEN)))
HEADLINE = Style(18, GREEN, bold=True, wrap=True)
SECTION = Style(12, GREEN, bold=True, vertical="bottom")
PROSE = Style(shrink=True)
NOTE = Style(10, GREY, wrap=True, vertical="top")
STAMP = Style(9, GREY, wrap=True, border=Border(top=_THIN))
CHECK = Style(10, GREEN, wrap=True)

HEADING = Style(10, GREY, bold=True, border=Border(bottom=Side("thin", color=INK)))
NUMBER_HEADING = replace(HEADING, align="right")
SIDE_HEADING = replace(HEADING, indent=1)
LABEL = Style(wrap=True, border=Border(bottom=_THIN))
TERM = replace(LABEL, bold=True)
NUMBER = Style(align="right", shrink=True, border=Border(bottom=_THIN))
SIDE_NOTE = replace(LABEL, size=10, colour=GREY, indent=1)
INPUT = replace(NUMBER, colour=INPUT_BLUE, background=INPUT_YELLOW, border=Border(_THIN, _THIN, _THIN, _THIN))

FIGURE_LABEL = Style(10, GREY, background=PANEL, align="center", shrink=True, border=Border(left=_GAP, right=_GAP))
FIGURE = replace(FIGURE_LABEL, size=20, colour=INK, bold=True)
FIGURE_NOTE = replace(FIGURE_LABEL, size=9, vertical="top")

ALARM = DifferentialStyle(font=Font(b=True, color=WHITE), fill=fill(RED))
SPARE = DifferentialStyle(border=Border(bottom=Side("thin", color=WHITE)))
CHOSEN = DifferentialStyle(font=Font(b=True, color=GREEN), fill=fill(PANEL))
