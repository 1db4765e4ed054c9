"""The line that heads each page for readers: the company, the unit, the title and the period."""

from xlfuncs.reports.parts import rules
from xlfuncs.reports.parts.data import Data
from xlfuncs.reports.parts.inputs import Input
from xlfuncs.reports.parts.styles import GENERAL
from xlfuncs.workbook import report_names as names

PERIOD = "ReportPeriod"
"""The period that the pages show: the input Period, or else the design's own."""

_BETWEEN = "  \N{MIDDLE DOT}  "
MONTH_NAMES = "JanFebMarAprMayJunJulAugSepOctNovDec"


def inputs(title: str) -> list[Input]:
    """Return the inputs that every template has. Together they fit on the heading's two lines."""
    period = "Optional, such as Q1 2027. If it is empty, the period comes from the data's dates, where there are any."
    return [
        Input("Company", "Company", None, "text", rules.words(60).or_blank(), "Optional. It heads each page.", GENERAL),
        Input("Title", "Title", title, "text", rules.words(80).or_blank(), "It follows the company.", GENERAL),
        Input("Period", "Period", None, "text", rules.words(40).or_blank(), period, GENERAL),
    ]


def heading(page: str = "") -> str:
    """Return the formula of the heading, which leaves out the parts that are empty. `page` follows the title."""
    parts = ["Company", names.UNIT, "Title", *([f'"{page}"'] if page else []), PERIOD]
    return f'=_xlfn.TEXTJOIN("{_BETWEEN}",TRUE,{",".join(parts)})'


def period_formula(data: Data, own: str = "") -> str:
    """Return the formula of the period. Without a design's `own` expression, it is the months that the data covers."""
    dates = next((f"{names.TABLE}[{column.heading}]" for column in data.columns if column.kind == "date"), None)
    if dates and not own:
        own = months_of(dates)
    found = f'IF({names.CHECK}="{names.PASSED}",{own},"")' if own else '""'
    return f"=IF(ISTEXT(Period),Period,{found})"


def months_of(dates: str) -> str:
    """Return an expression that words the months that some dates cover. Years and period numbers give nothing."""
    first, last = (month_and_year(f"{end}({dates})") for end in ("MIN", "MAX"))
    return f'IF(MIN({dates})<DATE(1910,1,1),"","Data from "&{first}&" to "&{last})'


def month_name(date: str, names: str = f'"{MONTH_NAMES}"') -> str:
    """Return an expression for a date's month, such as Jun. The codes of TEXT work in only some languages."""
    return f"MID({names},3*MONTH({date})-2,3)"


def month_and_year(date: str) -> str:
    """Return an expression for a date's month and year, such as Jun 2026."""
    return f'{month_name(date)}&" "&YEAR({date})'
