"""The rolling forecast's Workings: its PNL formulas, and names for what they give."""

from collections.abc import Sequence
from itertools import pairwise

from openpyxl.worksheet.formula import ArrayFormula

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.grids import MEASURED, Field, grid, spill, taken_from
from xlfuncs.reports.parts.rolling.looks import or_empty
from xlfuncs.reports.parts.rolling.tables import MONTH, MOST_ROWS
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.workings import Workings

EARLIER = "Forecasts[#All]"
TABLE = "_xlpm.table"
"""The name that `reshaped` gives to a formula's result."""
BODY = f"_xlfn.SEQUENCE(ROWS({TABLE})-1)+1"
"""The numbers of its rows, without the headings."""
PERIODS = {"Latest": "month", "ToDate": "year to date", "Whole": "year"}
"""The start of each period's names, and what PNL_VARIANCES calls it."""
LAYERS = ["Base", "ToTenth", "ToQuarter", "Middle", "ToNinetieth", "Top"]
MONTHS_AHEAD = 12
RISKS_SHOWN = 3
MOVES_SHOWN = 8

_BOOKS = "Data[#All],Budget[#All],Adjustments[#All],YearEnd,Through"
_FIGURES = {
    "YearStarts": "Year starts",
    "YearEnds": "Year ends",
    "LastActual": "Last actual",
    "MonthsSoFar": "Months so far",
    "MonthsLeft": "Months left",
    "Revenue": "Revenue",
    "GrossProfit": "Gross profit",
    "EBITDA": "EBITDA",
    "EBITDALow": "EBITDA low",
    "EBITDAHigh": "EBITDA high",
    "EBITDASoFar": "EBITDA so far",
    "EBITDABudget": "EBITDA budget",
    "ChanceOfBudget": "Chance of budget",
    "EBITDABaseline": "EBITDA baseline",
    "EBITDAAdjustments": "EBITDA adjustments",
    "EBITDALastYear": "EBITDA last year",
    "RunRateNeeded": "Run rate needed, a month",
    "RunRateExpected": "Run rate expected, a month",
}
_FORMATS = {"YearStarts": MONTH, "YearEnds": MONTH, "LastActual": MONTH, "ChanceOfBudget": PERCENT}
_FORMATS |= {"MonthsSoFar": GENERAL, "MonthsLeft": GENERAL}
_BRIDGE = {
    "EBITDAPrevious": "EBITDA in the previous forecast",
    "MovedByActuals": "Moved by the new actuals",
    "MovedByOutlook": "Moved by the outlook",
    "MovedByAdjustments": "Moved by adjustments",
    "EBITDANow": "EBITDA now",
    "BridgeStatus": "Why there is no bridge",
}


def call(formula: str, *arguments: str) -> str:
    """Return a call of a PNL formula on the workbook's tables."""
    return f"PNL_{formula}({','.join([_BOOKS, *arguments])})"


def reshaped(table: str, expression: str) -> str:
    """Return an expression in which TABLE stands for a table that is calculated once."""
    return f"_xlfn.LET({TABLE},{table},{expression})"


def once_read(expression: str) -> str:
    """Return a formula that waits for the year's figures, so that a table that is refused is reported once."""
    return taken_from("YearStarts", expression)


def calculate(tab: Workings) -> None:
    """Write every figure that the Summary and the Bridge show."""
    _year(tab)
    _variances(tab)
    _covenant(tab)
    _bridge(tab)
    _risks(tab)
    _units(tab)
    _fans(tab)


def _year(tab: Workings) -> None:
    tab.section("The fiscal year")
    figures = tab.when_valid(f"INDEX({call('SUMMARY', 'Level')},_xlfn.SEQUENCE({len(_FIGURES)})+1,2)")
    for name, label in _FIGURES.items():
        tab.step(name, label, figures if name == "YearStarts" else None, _FORMATS.get(name, MEASURED))
    tab.step("HasBudget", "There is a budget", once_read("ISNUMBER(EBITDABudget)"), TRUTH)
    tab.step("AdjustmentCount", "Adjustments", '=COUNTIF(Adjustments[Line],"?*")', GENERAL)


def _columns(start: str, names: str, **formats: str) -> dict[str, str]:
    return {f"{start}{name}": formats.get(name, MEASURED) for name in names.split()}


def _variances(tab: Workings) -> None:
    names = "Lines Kinds Amounts Budgets Variances Shares Verdicts Unusual LastYears Changes Growths ChangeVerdicts"
    subtotals = f'_xlfn._xlws.FILTER({TABLE},(INDEX({TABLE},0,2)="total")+(_xlfn.SEQUENCE(ROWS({TABLE}))=1))'
    for start, period in PERIODS.items():
        tab.section(f"The subtotals for the {period}")
        formula = once_read(reshaped(call("VARIANCES", f'"{period}"', "Level"), subtotals))
        spill(tab, f"{start}Table", formula, _columns(start, names, Shares=PERCENT, Growths=PERCENT, Unusual=TRUTH), 3)
    tab.section("Lines whose variance is beyond the usual noise")
    variances = f"INDEX({TABLE},0,5)"
    shows = f"IF(ISNUMBER({variances}),ABS({variances})>=LeastShown)"
    unusual = f'(INDEX({TABLE},0,8)=TRUE)*(INDEX({TABLE},0,2)<>"total")*{shows}'
    for verdict in "Adverse", "Favourable":
        lines = f'_xlfn.TEXTJOIN(", ",TRUE,IF({unusual}*(INDEX({TABLE},0,7)="{verdict}"),INDEX({TABLE},0,1),""))'
        formula = once_read(reshaped(call("VARIANCES", '"year to date"', "Level"), lines))
        tab.step(f"{verdict}Lines", f"{verdict}, for the year to date", formula, GENERAL)


def _covenant(tab: Workings) -> None:
    tab.section("The covenant, on twelve months' EBITDA")
    names = "Months Amounts Lows Highs Needs Headrooms Ratios Chances ChancesByThen"
    formula = once_read(call("COVENANT", "Covenant", "NetDebt", "TestEvery", "Level"))
    columns = _columns("Test", names, Months=MONTH, Chances=PERCENT, ChancesByThen=PERCENT)
    spill(tab, "TestTable", formula, columns, MONTHS_AHEAD)
    tab.step("TestCount", "Tests that can be made", taken_from("TestTable", "COUNT(TestHeadrooms)"), GENERAL)
    tab.step("ChanceOfBreach", "Chance of a breach at any", '=IF(TestCount=0,"",MAX(TestChancesByThen))', PERCENT)
    tightest = "=IF(TestCount=0,1,MATCH(MIN(TestHeadrooms),TestHeadrooms,0))"
    tab.step("Tightest", "The test with the least headroom", tightest, GENERAL)


def _bridge(tab: Workings) -> None:
    tab.section("The bridge from the previous forecast")
    causes = once_read(f"INDEX({call('BRIDGE', EARLIER)},_xlfn.SEQUENCE({len(_BRIDGE)})+1,2)")
    for name, label in _BRIDGE.items():
        tab.step(name, label, causes if name == "EBITDAPrevious" else None, MEASURED)
    tab.step("HasBridge", "There is a bridge", taken_from("EBITDAPrevious", "ISNUMBER(EBITDAPrevious)"), TRUTH)
    tab.section("The lines that moved most")
    largest = f"INDEX({TABLE},_xlfn.SEQUENCE(MIN(ROWS({TABLE}),{MOVES_SHOWN + 1})),_xlfn.SEQUENCE(1,COLUMNS({TABLE})))"
    formula = taken_from("EBITDAPrevious", reshaped(call("BRIDGE", EARLIER, '"line"'), largest))
    columns = _columns("Move", "Lines Befores Actuals Outlooks Adjustments Nows Changes")
    spill(tab, "MoveTable", formula, columns, MOVES_SHOWN)
    tab.section("The track record of monthly EBITDA")
    shares = dict.fromkeys(["BiasShares", "MissShares", "Held"], PERCENT) | {"Aheads": GENERAL, "Counts": GENERAL}
    columns = _columns("Score", "Aheads Counts Biases Misses BiasShares MissShares Held", **shares)
    spill(tab, "ScoreTable", taken_from("EBITDAPrevious", call("SCORES", EARLIER)), columns, MONTHS_AHEAD)
    tab.step("ScoredCount", "Forecasts scored", taken_from("ScoreTable", "SUM(ScoreCounts)"), GENERAL)


def _risks(tab: Workings) -> None:
    tab.section("The lines that hold the risk")
    shares = f"INDEX({TABLE},0,14)"
    rank = f'IF(ISNUMBER({shares})*(INDEX({TABLE},0,2)<>"total"),{shares},-{MOST_ROWS})'
    first = f"INDEX(_xlfn.SORTBY({TABLE},{rank},-1),_xlfn.SEQUENCE({RISKS_SHOWN}),{{1,2,6,7,8,14}})"
    headings = {"Lines": "Line", "Kinds": "Kind", "Amounts": "Forecast", "Lows": "Low", "Highs": "High"}
    fields = [Field(f"Risk{name}", heading) for name, heading in headings.items()]
    rows = [{"RiskLines": once_read(reshaped(call("OUTLOOK", "Level"), first))}, *[{}] * (RISKS_SHOWN - 1)]
    grid(tab, [*fields, Field("RiskShares", "Share of risk", number_format=PERCENT)], rows)


def _units(tab: Workings) -> None:
    tab.section("The units")
    units, amounts, variances = (f"INDEX({TABLE},0,{place})" for place in (1, 4, 7))
    largest = f"INDEX({units},MATCH(MAX({amounts}),{amounts},0))"
    tab.step("LargestUnit", "With the most EBITDA", once_read(reshaped(call("UNITS"), largest)), GENERAL)
    shortest = f'IF(MIN({variances})>-LeastShown,"",INDEX({units},MATCH(MIN({variances}),{variances},0)))'
    tab.step("ShortestUnit", "Furthest short of its budget", once_read(reshaped(call("UNITS"), shortest)), GENERAL)


def _fans(tab: Workings) -> None:
    tab.section("The year to date, month by month")
    # Beside a year's total the range is too thin to see, so the chart shows the lead over the budget or last year.
    compared = "IF(COUNT(ClimbBudgets)=12,ClimbBudgets,IF(COUNT(ClimbLastYears)=12,ClimbLastYears,0))"
    _fan(tab, "Climb", call("MONTHS", '"EBITDA"', "TRUE"), BODY, 12, compared)
    tab.section("Each month's EBITDA")
    # Months before the ledger repeat its first, which a date axis draws in the same place.
    first = f"14-COUNT(INDEX({TABLE},0,2))"
    _fan(tab, "Monthly", call("MONTHS"), f"IF({BODY}<{first},{first},{BODY})", 12 + MONTHS_AHEAD)


def _fan(tab: Workings, start: str, table: str, rows: str, count: int, compared: str = "0") -> None:
    """Add a table from PNL_MONTHS, and beside it the layers of its fan, less what it is `compared` with."""
    given = ["Dates", "Actuals", "Forecasts", "Budgets", "LastYears"]
    edges = [f"Edge{percent}th" for percent in (5, 10, 25, 75, 90, 95)]
    headings = ["Month", "Actual", "Forecast", "Budget", "Last year", "P5", "P10", "P25", "P75", "P90", "P95"]
    headings += ["On the axis", "Line drawn", "Compared with"]
    headings += ["Foot of the fan", "To P10", "To P25", "To P75", "To P90", "To P95"]
    names = [f"{start}{name}" for name in (*given, *edges, "Axis", "Drawn", "Compared", *LAYERS)]
    fields = [Field(name, heading) for name, heading in zip(names, headings, strict=True)]
    fields[0] = Field(names[0], headings[0], number_format=MONTH)
    formula = once_read(reshaped(table, f"INDEX({TABLE},{rows},_xlfn.SEQUENCE(1,COLUMNS({TABLE})))"))
    grid(tab, [*fields, Field(f"{start}Zeros", "Zero", 0)], [{names[0]: formula}, *[{}] * (count - 1)])

    def ahead(amount: str, otherwise: str) -> str:
        return f"IF(ISNUMBER({start}Forecasts),({amount})/Divisor,{otherwise})"

    less = f"-{start}Compared"
    drawn = ahead(f"{start}Forecasts{less}", f"IF(ISNUMBER({start}Actuals),({start}Actuals{less})/Divisor,0)")
    foot = ahead(f"{start}{edges[0]}{less}", f"{start}Drawn")
    rises = [ahead(f"{start}{upper}-{start}{lower}", "0") for lower, upper in pairwise(edges)]
    axis = or_empty(f"{start}Dates")  # A chart would print a refusal's error as a label.
    _fill(tab, names[len(given) + len(edges) :], [axis, drawn, compared, foot, *rises])


def _fill(tab: Workings, names: Sequence[str], expressions: Sequence[str]) -> None:
    """Give each named column one array formula."""
    for name, expression in zip(names, expressions, strict=True):
        [(_, cells)] = tab.book.defined_names[name].destinations
        cells = cells.replace("$", "")
        tab.sheet[cells.partition(":")[0]] = ArrayFormula(cells, f"={expression}")


def scale(tab: Workings) -> None:
    """Choose what the pages' amounts are divided by, so that the largest month's subtotal has three to five digits."""
    tab.section("The scale of the pages")
    amounts = "WholeAmounts"
    tab.step("MonthSize", "A month's largest subtotal", once_read(f"MAX(MAX({amounts}),-MIN({amounts}))/12"), MEASURED)
    tab.step("DivisorPower", "Power of 1,000", "=MIN(3,INT(LOG10(MAX(MonthSize/100,1))/3))", GENERAL)
    tab.step("Divisor", "What amounts are divided by", "=1000^DivisorPower", styles.TYPED_AMOUNT)
    decimals = "=(MonthSize/Divisor<1000)+(MonthSize/Divisor<10)"
    tab.step("DecimalsShown", "Decimals shown", decimals, GENERAL)
    tab.step("LeastShown", "A smaller amount shows as none", "=Divisor/10^DecimalsShown/2", GENERAL)
    words = 'CHOOSE(DivisorPower+1,"","thousands","millions","billions")'
    joined = f'=_xlfn.TEXTJOIN(", in ",TRUE,IF(ISTEXT(Units),Units,IF(Divisor>1,"Amounts","")),{words})'
    tab.step("ScaleText", "That in words", joined, GENERAL)
