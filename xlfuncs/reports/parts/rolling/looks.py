"""How the rolling forecast's pages show amounts and verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl.styles import Border, Font, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.tab import Tab

_FIRST_FORMAT_ID = 300
"""Above the numbers that openpyxl gives to the formats of cells."""


def _accounting(decimals: int) -> str:
    digits = f"#,##0.{'0' * decimals}".rstrip(".")
    return f'{digits}_);({digits});"\N{EN DASH}"_);@_)'


AMOUNT = _accounting(0)
CHANCE = '[<0.01]"<1%"_);[>0.99]">99%"_);0%_)'
SHARE = '0%_);(0%);"\N{EN DASH}"_);@_)'
CHANGE = '0.0%_);(0.0%);"\N{EN DASH}"_);@_)'
YEAR_HEADING = '=IF(MonthsLeft=0,"Actual","Forecast")'
FINDING = replace(styles.HEADLINE, size=14)
PARAGRAPH = styles.Style(wrap=True, vertical="top")
SUBTOTAL = DifferentialStyle(
    font=Font(b=True), fill=styles.fill(styles.PANEL), border=Border(top=Side("thin", color=styles.GREY))
)
AHEAD = DifferentialStyle(fill=styles.fill(styles.FAINT_GREEN))
AHEAD_SUBTOTAL = DifferentialStyle(font=SUBTOTAL.font, fill=styles.fill(styles.PALE_GREEN), border=SUBTOTAL.border)


def show_decimals(tab: Tab, cells: str, marks: Sequence[tuple[str, DifferentialStyle]] = ()) -> None:
    """Give amounts the decimals that a small business needs, and the look of the first of the `marks` that holds.

    LibreOffice applies only one rule to a cell, so each mark has a rule for each number of decimals.
    """
    for condition, look in [*marks, ("TRUE", DifferentialStyle())]:
        for decimals in 1, 2:
            shown = NumberFormat(_FIRST_FORMAT_ID + decimals, _accounting(decimals))
            both = DifferentialStyle(font=look.font, numFmt=shown, fill=look.fill, border=look.border)
            tab.highlight(cells, f"AND({condition},DecimalsShown={decimals})", both)
        if condition != "TRUE":
            tab.highlight(cells, condition, look)


def colour_verdicts(tab: Tab, cells: str) -> None:
    """Show Adverse in red and Favourable in green."""
    for verdict, colour in ("Adverse", styles.RED), ("Favourable", styles.GREEN):
        starts = f'LEFT({cells.partition(":")[0]},{len(verdict)})="{verdict}"'
        tab.highlight(cells, starts, DifferentialStyle(font=Font(color=colour)))


def scaled(amount: str) -> str:
    """Return an expression for an amount on the pages' scale. It is 0 if it rounds to that, and empty if missing."""
    return f'IF(ISNUMBER({amount}),IF(ABS({amount})<LeastShown,0,({amount})/Divisor),"")'


def remark(text: str, amount: str) -> str:
    """Return an expression for a remark on an amount, which is empty if the amount rounds to nothing."""
    return f'IF(ABS(N({amount}))<LeastShown,"",{text})'


def or_empty(number: str) -> str:
    """Return an expression for a number, which is empty where there is none."""
    return f'IF(ISNUMBER({number}),{number},"")'
