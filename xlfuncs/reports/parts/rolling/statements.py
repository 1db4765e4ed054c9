"""The rolling forecast's pages of varying length. Each is a spill with nothing under it, so only its rows print."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product

from openpyxl import Workbook
from openpyxl.styles import Border, Font, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.heading import heading
from xlfuncs.reports.parts.rolling import looks
from xlfuncs.reports.parts.rolling.looks import AMOUNT, CHANCE, SHARE
from xlfuncs.reports.parts.rolling.tables import CARRIED_COLUMNS, MONTH, MOST_ROWS
from xlfuncs.reports.parts.rolling.workings import BODY, EARLIER, PERIODS, TABLE, call, reshaped
from xlfuncs.reports.parts.summary import STAMP, when_checked
from xlfuncs.reports.parts.tab import Tab

_TEXT = "General"
_MOST_CARRIED = MOST_ROWS * 320
"""Room for 24 earlier forecasts of 12 months each, and the 24 months of this one."""
_LISTED = 100
"""Units and adjustments that are formatted. More are still shown."""
_LEAST_SHARE = 0.005
"""A smaller share rounds to 0%."""


@dataclass(frozen=True)
class Shown:
    """A column of a page: its place in a formula's result, from 1, and its look. With no width it is hidden."""

    place: int
    heading: str
    number_format: str = AMOUNT
    width: float = 11
    remarks_on: int = 0
    """The place of the amount that it judges, if it is a verdict."""


_LINES = [Shown(1, "=ScaleText", _TEXT, 27), Shown(2, "Kind", _TEXT, 0)]


def write_pages(book: Workbook) -> None:
    """Add the P&L by month, the variances, the outlook, the adjustments and the units, after the Summary."""
    for place, write in enumerate([_months, _variances, _outlook, _changes, _units], start=1):
        name = write(book).sheet.title
        book.move_sheet(name, place - book.sheetnames.index(name))


def _months(book: Workbook) -> Tab:
    months = [Shown(3 + month, f"=EDATE(YearStarts,{month})", width=9.5) for month in range(12)]
    columns = [*_LINES, *months, Shown(15, "Full year")]
    finding = '="Actuals to "&LastText&IF(MonthsLeft=0," close the year with"," and the forecast after it give")'
    tab = _page(book, "Months", "P&L by month", columns, f'{finding}&" EBITDA of "&EBITDAText&"."')
    tab.line("Forecast months are shaded. They are expected values, with adjustments, so they add up.", styles.NOTE)
    for month in range(12):
        kind = when_checked(f'=IF({month}<MonthsSoFar,"Actual","Forecast")', "")
        tab.put(len(_LINES) + month, kind, replace(styles.NUMBER_HEADING, bold=False, border=Border()))
    marks = tab.row
    tab.next_row(15)
    top = tab.row + 1
    ahead = [
        (f'AND(D${marks}="Forecast",$C{top}="total")', looks.AHEAD_SUBTOTAL),
        (f'AND(D${marks}="Forecast",$C{top}<>"")', looks.AHEAD),
    ]
    _table(tab, [(call("STATEMENT"), columns)], MOST_ROWS, ahead)
    return tab


def _variances(book: Workbook) -> Tab:
    blocks = []
    for period in PERIODS.values():
        amounts = [(3, looks.YEAR_HEADING if period == "year" else "Actual"), (4, "Budget"), (5, "Variance")]
        columns = [Shown(place, text, width=9) for place, text in amounts]
        columns += [Shown(7, "", _TEXT, 12, remarks_on=5), Shown(8, "Beyond noise", _TEXT, 0)]
        columns += [Shown(9, "Last year", width=9)]
        blocks.append((call("VARIANCES", f'"{period}"', "Level"), columns))
    each = len(columns)
    blocks[0] = (blocks[0][0], [*_LINES, *blocks[0][1]])
    finding = '=IF(HasBudget,"Against the budget, full-year EBITDA is "&SUBSTITUTE(GapWords,"which is ","")&".",'
    finding += '"No budget was given, so the lines are shown against last year alone.")'
    tab = _page(book, "Variances", "Variances", [column for _, shown in blocks for column in shown], finding)
    tab.line("A variance in brackets is adverse. A verdict is shaded where it is beyond the usual noise.", styles.NOTE)
    top = tab.row + 2
    gap = Side("thick", color=styles.WHITE)
    band = replace(styles.TERM, align="center", background=styles.PALE_GREEN, border=Border(left=gap, right=gap))
    for index, title in enumerate(["=LastText", "Year to date", '="Full year to "&YearText']):
        start = len(_LINES) + each * index
        tab.put(start, when_checked(title, ""), band, each)
        verdict, unusual = (get_column_letter(start + 2 + offset) for offset in (3, 4))
        cells = f"{verdict}{top}:{verdict}{top + MOST_ROWS - 1}"
        for word, colour in ("Adverse", styles.RED), ("Favourable", styles.GREEN):
            look = DifferentialStyle(font=Font(b=True, color=styles.WHITE), fill=styles.fill(colour))
            tab.highlight(cells, f'AND({unusual}{top}=TRUE,{verdict}{top}="{word}")', look)
    tab.next_row()
    _table(tab, blocks, MOST_ROWS)
    return tab


def _outlook(book: Workbook) -> Tab:
    amounts = ["So far", "Baseline", "+ Adjustments", "= Forecast", "Low", "High", "Budget"]
    columns = [
        *_LINES,
        *(Shown(place, f" {text}", width=14 if "+" in text else 11) for place, text in enumerate(amounts, start=3)),
    ]
    columns += [Shown(10, "Chance of budget", CHANCE), Shown(13, "Run rate forecast"), Shown(12, "Run rate needed")]
    columns += [Shown(14, "Share of the risk", SHARE)]
    change = '" Adjustments "&IF(EBITDAAdjustments<0,"take off ","add ")&AdjustedText&", which gives "&EBITDAText&"."'
    finding = '="The history alone points to EBITDA of "&BaselineText&"."'
    finding += f'&IF(AdjustmentCount=0," No adjustments were given.",{change})'
    tab = _page(book, "Outlook", "Baseline + adjustments", columns, finding)
    note = '="For the full year. A run rate is the average of the months left. Low and High end each row\'s own "'
    note += '&LevelText&" range, so they do not add up."'
    tab.line(when_checked(note, ""), styles.NOTE)
    _table(tab, [(call("OUTLOOK", "Level"), columns)], MOST_ROWS)
    return tab


def _changes(book: Workbook) -> Tab:
    columns = [Shown(1, "Adjustment", _TEXT, 48), Shown(2, "Line", _TEXT, 26), Shown(3, "Unit", _TEXT, 16)]
    columns += [Shown(4, "From", MONTH), Shown(5, "To", MONTH), Shown(6, "Chance", "0%_)")]
    columns += [Shown(7, "If it happens", width=13), Shown(8, "Expected", width=13)]
    effect = (
        '"Adjustments are expected to "&IF(EBITDAAdjustments<0,"lower","raise")&" full-year EBITDA by "&AdjustedText'
    )
    finding = (
        f'=IF(AdjustmentCount=0,"No adjustments were given, so the forecast rests on the history alone.",{effect}&".")'
    )
    tab = _page(book, "Changes", "Adjustments", columns, finding)
    note = "Effects on EBITDA in the year's months to come. The actuals hold any earlier effect."
    tab.line(when_checked(f'="{note} "&ScaleText', ""), styles.NOTE)
    _table(tab, [(call("ADJUSTMENTS"), columns)], _LISTED)
    return tab


def _units(book: Workbook) -> Tab:
    amounts = ["Revenue", "Gross profit", "EBITDA", "EBITDA so far", "EBITDA budget", "Variance"]
    columns = [Shown(1, "=ScaleText", _TEXT, 40), *(Shown(at, text, width=16) for at, text in enumerate(amounts, 2))]
    total = '"Full-year EBITDA totals "&EBITDAText&", and is highest in "&LargestUnit&"."'
    total += '&IF(ShortestUnit="",""," "&ShortestUnit&" is furthest short of its budget.")'
    finding = f'=IF(COUNTIF(Data[Unit],"?*")=0,"These figures are not split by unit.",{total})'
    tab = _page(book, "Units", "By unit", columns, finding)
    note = '=IF(HasBudget,"The total\'s variance includes the EBITDA of any unit that has no budget.","")'
    tab.line(when_checked(note, ""), styles.NOTE)
    top = tab.row + 1
    _table(tab, [(_with_total(call("UNITS")), columns)], _LISTED, subtotal=f'AND($B{top}="Total",$B{top + 1}="")')
    return tab


def _with_total(table: str) -> str:
    """Return an expression for the table of units, with the group's row under two or more. Excel 2021 has no VSTACK."""
    units, rows, places = "_xlpm.parts", "_xlpm.place", "{1,2,3,4,5,6,7}"
    budget = 'IF(HasBudget,EBITDABudget,""),IF(HasBudget,EBITDA-EBITDABudget,"")'
    group = f'CHOOSE({places},"Total",Revenue,GrossProfit,EBITDA,EBITDASoFar,{budget})'
    numbers, is_group = f"_xlfn.SEQUENCE(ROWS({units})+(ROWS({units})>2))", f"{rows}>ROWS({units})"
    cells = f"IF({is_group},{group},INDEX({units},{rows}-({is_group}),{places}))"
    return f"_xlfn.LET({units},{table},{rows},{numbers},{cells})"


def _page(book: Workbook, name: str, title: str, columns: Sequence[Shown], finding: str) -> Tab:
    tab = Tab(book, name, [column.width or 1 for column in columns])
    tab.sheet.page_setup.orientation = "landscape"
    for index, column in enumerate(columns):
        tab.sheet.column_dimensions[get_column_letter(index + 2)].hidden = not column.width
    # Nothing can stand under a spill, so the stamp is among the rows that head each printed page.
    tab.line(STAMP, replace(styles.STAMP, align="right", border=Border()), 14)
    tab.line(heading(title), styles.KICKER, 22)
    tab.line(when_checked(finding, "No figures yet: the check on the Summary says why."), looks.FINDING, 34)
    return tab


def _table(
    tab: Tab,
    blocks: Sequence[tuple[str, Sequence[Shown]]],
    room: int,
    marks: Sequence[tuple[str, DifferentialStyle]] = (),
    subtotal: str = "",
) -> None:
    """Write the headings, and under them the chosen columns of each formula, side by side.

    `marks` are for amounts. `subtotal` tests whether the first row is one, in a table that has no Kind to tell.
    """
    columns = [column for _, shown in blocks for column in shown]
    for index, column in enumerate(columns):
        look = styles.HEADING if column.number_format == _TEXT else styles.NUMBER_HEADING
        look = replace(look, wrap=True, vertical="bottom", number_format="mmm yy")
        tab.put(index, when_checked(column.heading, "") or None, look)
    tab.sheet.print_title_rows = f"1:{tab.row}"
    wraps = any(len(column.heading) > column.width > 0 for column in columns if not column.heading.startswith("="))
    tab.next_row(28 if wraps else 18)
    tab.sheet.freeze_panes = f"C{tab.row}"
    formulas, start = {}, 0
    for table, shown in blocks:
        formulas[start] = when_checked(f"={_chosen(table, shown)}", "")
        start += len(shown)
    _mark(tab, columns, room, marks, f'$C{tab.row}="total"' if _LINES[1] in columns else subtotal)
    cell = styles.Style(10, align="right", shrink=True)
    text, remark = replace(cell, align="left"), replace(cell, align="left", indent=1, colour=styles.GREY)
    cell_looks = [
        cell.showing(column.number_format) if column.number_format != _TEXT else text if column.heading else remark
        for column in columns
    ]
    for _ in range(room):
        for index, look in enumerate(cell_looks):
            tab.put(index, formulas.pop(index, None), look)
        tab.next_row(18)


def _mark(
    tab: Tab, columns: Sequence[Shown], room: int, marks: Sequence[tuple[str, DifferentialStyle]], subtotal: str
) -> None:
    """Make the subtotals of a P&L stand out, and give each run of amounts its decimals."""
    subtotals = [(subtotal, looks.SUBTOTAL)] if subtotal else []
    for are_amounts, run in groupby(range(len(columns)), lambda index: columns[index].number_format == AMOUNT):
        places = list(run)
        if are_amounts:
            looks.show_decimals(tab, tab.address(places[0], len(places), room), [*marks, *subtotals])
        else:
            for index, (condition, look) in product(places, subtotals):
                tab.highlight(tab.address(index, rows=room), condition, look)


def _chosen(table: str, columns: Sequence[Shown]) -> str:
    """Return an expression for some columns of a table, without its headings, and with its amounts scaled.

    An amount or a share that rounds to nothing is 0, which shows as a dash, and its verdict is empty.
    """
    shown, judged = "_xlpm.shown", "_xlpm.judged"
    places = _constant(column.place for column in columns)
    judged_places = _constant(column.remarks_on or column.place for column in columns)
    is_amount = _constant(int(column.number_format == AMOUNT or column.remarks_on > 0) for column in columns)
    least_share = _constant(_LEAST_SHARE if column.number_format == SHARE else 0 for column in columns)
    is_nothing = f"IF(ISNUMBER({judged}),ABS({judged})<LeastShown*{is_amount}+{least_share})"
    cells = f'IF(ISNUMBER({shown}),IF({is_nothing},0,{shown}/Divisor^{is_amount}),IF({is_nothing},"",{shown}))'
    named = f"{shown},INDEX({TABLE},{BODY},{places}),{judged},INDEX({TABLE},{BODY},{judged_places})"
    return reshaped(table, f"{named},{cells}")


def _constant(numbers: Iterable[float]) -> str:
    return f"{{{','.join(map(str, numbers))}}}"


def write_carried(book: Workbook) -> None:
    """Add the tab whose rows next month's report takes as its earlier forecasts."""
    tab = Tab(book, "Carried", [16] * len(CARRIED_COLUMNS))
    tab.title("Carried", "This forecast and the earlier ones, for next month's report. Dates are serial numbers.")
    tab.put(0, when_checked(f"={call('CARRIED', EARLIER, 'Level')}", ""), styles.PROSE)
    tab.next_row()
    tab.define("CarriedForward", tab.address(0, len(CARRIED_COLUMNS), _MOST_CARRIED))
    tab.row += MOST_ROWS
    tab.end_printing()
