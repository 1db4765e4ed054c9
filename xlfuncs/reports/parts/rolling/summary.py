"""The rolling forecast's two pages of fixed layout: the Summary and the Bridge."""

from collections.abc import Sequence
from dataclasses import replace

from openpyxl.chart import AreaChart
from openpyxl.chart.axis import DateAxis

from xlfuncs.reports.parts import charts, styles
from xlfuncs.reports.parts.charts import Plot
from xlfuncs.reports.parts.grids import cells_of
from xlfuncs.reports.parts.heading import month_and_year
from xlfuncs.reports.parts.ranges import word_range
from xlfuncs.reports.parts.rolling import looks
from xlfuncs.reports.parts.rolling.looks import AMOUNT, CHANGE, SHARE, or_empty, remark, scaled
from xlfuncs.reports.parts.rolling.workings import LAYERS, MONTHS_AHEAD, MOVES_SHOWN, PERIODS, RISKS_SHOWN
from xlfuncs.reports.parts.styles import GENERAL
from xlfuncs.reports.parts.summary import Figure, Summary, when_checked
from xlfuncs.reports.parts.workings import Workings

_LONGEST_LIST = 90
"""Characters of line names that fit on one line of the Summary."""

HEADLINE = (
    '=IF(HasBudget,BudgetAnswer&": ","")&"EBITDA for the year to "&YearText'
    '&IF(MonthsLeft=0," was "," should be ")&ResultWords&IF(HasBudget,", "&GapWords&"."'
    '&IF(MonthsLeft=0,""," The chance of making it is "&ChanceText&"."),". No budget was given.")'
    '&IF(N(ChanceOfBreach)>=WorthWarning," The chance of a covenant breach is "&BreachText&".","")'
)


def word(tab: Workings) -> None:
    """Add the wording that the pages share."""
    word_range(tab, "N(EBITDALow)", "N(EBITDAHigh)")
    tab.step("YearText", "The year's last month", f"={month_and_year('YearEnds')}")
    tab.step("LastText", "The last month of actuals", f"={month_and_year('LastActual')}")
    for name, label, amount, digits in [
        ("EBITDAText", "EBITDA", "EBITDA", "Digits"),
        ("LowText", "Low end of its range", "EBITDALow", "Digits"),
        ("HighText", "High end of its range", "EBITDAHigh", "Digits"),
        ("BudgetText", "Its budget", "EBITDABudget", "Digits"),
        ("GapText", "Its distance from the budget", "ABS(EBITDA-N(EBITDABudget))", "2"),
        ("NeededText", "Run rate needed", "RunRateNeeded", "3"),
        ("RateText", "Run rate expected", "RunRateExpected", "3"),
        ("BaselineText", "Baseline", "EBITDABaseline", "Digits"),
        ("AdjustedText", "Adjustments", "ABS(EBITDAAdjustments)", "3"),
        ("MovedText", "Move since the previous forecast", "ABS(EBITDA-N(EBITDAPrevious))", "3"),
        ("TestedText", "EBITDA at the tightest test", "INDEX(TestAmounts,Tightest)", "3"),
        ("TestNeedText", "What that test needs", "INDEX(TestNeeds,Tightest)", "3"),
    ]:
        tab.amount_text(name, label, f"N({amount})", digits, negligible="MonthSize/10^9")
    tab.amount_text("DebtText", "Net debt", "N(NetDebt)", "4", typed=True)
    tab.chance_text("ChanceText", "Chance of making the budget", "N(ChanceOfBudget)")
    tab.chance_text("BreachText", "Chance of a breach", "N(ChanceOfBreach)")
    tab.step("WorthWarning", "Least chance of a breach in the headline", 0.05, styles.PERCENT)
    tab.step("TooClose", "Chances this near to even are too close to call", 0.1, styles.PERCENT)
    likely = 'IF(N(ChanceOfBudget)>50%,"We should make the budget","We are likely to miss the budget")'
    ahead = f'IF(ABS(N(ChanceOfBudget)-50%)<TooClose,"The budget could go either way",{likely})'
    closed = 'IF(EBITDA>=N(EBITDABudget),"We made the budget","We missed the budget")'
    tab.step("BudgetAnswer", "Will we make the budget?", f"=IF(MonthsLeft=0,{closed},{ahead})")
    # A lopsided year can be over the budget on average and yet likely to miss it, or the reverse.
    over = '" over"&IF(N(ChanceOfBudget)<=50%-TooClose," only because of a possible windfall","")'
    short = '" short"&IF(N(ChanceOfBudget)>=50%+TooClose," only because of a possible setback","")'
    gap = f'=IF(GapText="0","level with it","which is "&GapText&IF(EBITDA>N(EBITDABudget),{over},{short}))'
    # A line may break after a minus sign, which would then read as a profit.
    result = '=IF(EBITDA<0,"a loss of ","")&IF(MonthsLeft=0,"","about ")&SUBSTITUTE(EBITDAText,"-","")'
    tab.step("ResultWords", "The year's result", result)
    tab.step("GapWords", "By how much", gap)


def summarise(page: Summary, tab: Workings) -> None:
    """Write the Summary."""
    no_budget = '"no budget was given"'
    # The months so far are no yardstick, since they may be the slow season or the busy one.
    rate = '"against a forecast of "&RateText'
    spread = 'LevelText&" range: "&LowText&" to "&HighText'
    page.figures(
        Figure('="Full-year EBITDA"&InUnits', "=EBITDAText", f'=IF(MonthsLeft=0,"the year is over",{spread})'),
        Figure(
            "Chance of making the budget",
            '=IF(HasBudget,IF(MonthsLeft>0,ChanceText,IF(ChanceOfBudget>0,"Made","Missed")),"n/a")',
            f'=IF(HasBudget,"of "&BudgetText,{no_budget})',
        ),
        Figure(
            "Monthly EBITDA still needed",
            '=IF(ISNUMBER(RunRateNeeded),NeededText,"n/a")',
            f'=IF(HasBudget,IF(MonthsLeft=0,"the year is over",{rate}),{no_budget})',
        ),
    )
    _against_budget(page)
    page.charts(*_fans(tab), rows=13)
    page.section("The lines that hold the risk")
    _headings(page, [4, 2, 2, 2, 2], ["=ScaleText", "Full year", "Low", "High", "Share of the risk"])
    for row in range(1, RISKS_SHOWN + 1):
        line, share = f"INDEX(RiskLines,{row})", f"INDEX(RiskShares,{row})"
        cells = [
            (line, GENERAL),
            *((scaled(f"INDEX(Risk{name},{row})"), AMOUNT) for name in ("Amounts", "Lows", "Highs")),
        ]
        holds = f'AND(INDEX(RiskKinds,{row})<>"total",ROUND(N({share}),2)>0)'
        _row(page, [4, 2, 2, 2, 2], [(f'IF({holds},{cell},"")', shown) for cell, shown in [*cells, (share, SHARE)]])
    looks.show_decimals(page, f"F{page.row - RISKS_SHOWN}:K{page.row - 1}")
    over = 'IF(SUM(RiskShares)>1.005,"These shares pass 100% because other lines move with them and offset them.","")'
    page.line(when_checked(f'=IF(MonthsLeft=0,"None: the year is over.",{over})', ""), styles.NOTE, 15)
    page.section("The covenant")
    page.line(when_checked(_covenant()), looks.PARAGRAPH, 44)


def _against_budget(page: Summary) -> None:
    spans = [3, 1, 1, 1, 2, 1, 1, 2]
    titles = ["=LastText", '=IF(MonthsSoFar=0,"Year to date: not begun","Year to date")', '="Full year to "&YearText']
    page.line(when_checked("=ScaleText", ""), replace(styles.NOTE, align="right", vertical="bottom"), 18)
    top = page.row
    for start, title in zip(PERIODS, titles, strict=True):
        amount = looks.YEAR_HEADING if start == "Whole" else "Actual"
        _headings(page, spans, [title, amount, "Budget", "Variance", "", "Last year", "Change", ""])
        for row in 1, 2, 3:
            at = {name: f"INDEX({start}{name},{row})" for name in ("Lines", "Amounts", "Budgets", "Variances")}
            verdict = f'INDEX({start}Verdicts,{row})&IF(INDEX({start}Unusual,{row})=TRUE," *","")'
            verdict = remark(verdict, at["Variances"])
            cells = [(at["Lines"], GENERAL), *((scaled(at[name]), AMOUNT) for name in list(at)[1:]), (verdict, "@")]
            cells += [(scaled(f"INDEX({start}{name},{row})"), AMOUNT) for name in ("LastYears", "Changes")]
            change = remark(f'INDEX({start}ChangeVerdicts,{row})&""', f"INDEX({start}Changes,{row})")
            _row(page, spans, [*cells, (change, "@")], bold=row == 3)
    for first, last in ("E", "G"), ("J", "K"):
        looks.show_decimals(page, f"{first}{top}:{last}{page.row - 1}")
    for column in "HL":
        looks.colour_verdicts(page, f"{column}{top}:{column}{page.row - 1}")
    lists = ",".join(
        f'IF({verdict}Lines="","","{verdict}: "&LEFT({verdict}Lines,{_LONGEST_LIST})'
        f'&IF(LEN({verdict}Lines)>{_LONGEST_LIST},"\N{HORIZONTAL ELLIPSIS}","."))'
        for verdict in ("Adverse", "Favourable")
    )
    found = f'"These lines are unusually far from budget for the year to date. "&_xlfn.TEXTJOIN(" ",TRUE,{lists})'
    found = f'IF(AdverseLines&FavourableLines="","No line is unusually far from budget for the year to date.",{found})'
    starred = f'SUMPRODUCT(--(RIGHT(H{top}:H{page.row - 1},1)="*"))>0'
    noise = f'IF({starred},"* Beyond the usual noise. ","")&{found}'
    page.next_row(4)
    page.line(
        when_checked(f'=IF(HasBudget,{noise},"No budget was given, so there are no variances.")'), styles.NOTE, 36
    )


def _covenant() -> str:
    rule = (
        'IF(ISNUMBER(NetDebt),"Net debt may be at most "&Covenant&" times twelve months\' EBITDA, '
        'and is taken to be "&DebtText&" at every test. ",'
        '"Twelve months\' EBITDA must stay above a floor. ")'
    )
    tightest = (
        f'"The tightest test is in "&{month_and_year("INDEX(TestMonths,Tightest)")}&", when we expect "&TestedText'
        '&" and need "&TestNeedText&". The chance of a breach at any test in the next twelve months is "&BreachText&"."'
    )
    unbroken = f'SUBSTITUTE({tightest},"-","\N{MINUS SIGN}")'
    untested = '"The ledger is too short to test the covenant."'
    return f'=IF(ISNUMBER(Covenant),IF(TestCount=0,{untested},{rule}&{unbroken}),"No covenant was given.")'


def _fans(tab: Workings) -> list[AreaChart]:
    tab.section("The charts")
    scale = charts.scaled(tab.caption("Scale", '=ScaleText&" "', " "))
    other = 'IF(COUNT(ClimbBudgets)=12,"budget",IF(COUNT(ClimbLastYears)=12,"last year","zero"))'
    lead = "(EBITDA-INDEX(ClimbCompared,12))"
    tab.amount_text("LeadText", "Where the year to date ends", f"ABS({lead})", "2", negligible="MonthSize/10^9")
    ends = f'IF(LeadText="0","level with ",LeadText&IF({lead}>0," above "," below "))&{other}'
    # The forecasts start from the last actual, which is the twelfth row.
    average = f"(SUM(MonthlyForecasts)-N(INDEX(MonthlyForecasts,12)))/{MONTHS_AHEAD}"
    tab.amount_text("AheadText", "The average month ahead", average, "2", negligible="MonthSize/10^9")
    level = {"Climb": [Plot("", cells_of(tab, "ClimbZeros"), styles.ORANGE, "dashes")]}
    verb = 'IF(MonthsLeft=0,"ended","should end")'
    monthly = '="EBITDA should average "&AheadText&" a month for the next 12 months"'
    titles = {
        "Climb": tab.caption("Year to date", f'="EBITDA "&{verb}&" the year "&{ends}'),
        "Monthly": tab.caption("By month", monthly),
    }
    fans = [
        charts.fan(
            title,
            cells_of(tab, f"{start}Axis"),
            [cells_of(tab, start + layer) for layer in LAYERS],
            [*level.get(start, []), Plot("", cells_of(tab, f"{start}Drawn"))],
            scale,
        )
        for start, title in titles.items()
    ]
    for fan, months_between_labels in zip(fans, (3, 6), strict=True):
        assert isinstance(fan.x_axis, DateAxis)
        fan.x_axis.majorUnit = months_between_labels
    return fans


def bridge(page: Summary) -> None:
    """Write the page on why the forecast moved, and how earlier ones fared."""
    way = 'IF(EBITDA>EBITDAPrevious,"risen","fallen")'
    moved = (
        f'"Full-year EBITDA has "&IF(MovedText="0","not moved",{way}&" by "&MovedText)&" since the previous forecast."'
    )
    none = 'IF(BridgeStatus="New fiscal year","A new fiscal year has begun","No previous report was given")'
    page.line(when_checked(f'=IF(HasBridge,{moved},{none}&", so there is no bridge.")'), looks.FINDING, 40)
    top = page.row
    _section(page, "By cause", "HasBridge")
    _headings(page, [10, 2], ["=ScaleText", "EBITDA"], "HasBridge")
    for label, name in [
        ("Previous forecast", "EBITDAPrevious"),
        ("Actuals: the months now closed, against what was forecast for them", "MovedByActuals"),
        ("Outlook: the change in the baseline for the months ahead", "MovedByOutlook"),
        ("Adjustments: the change in those for the months ahead", "MovedByAdjustments"),
        ("This forecast", "EBITDA"),
    ]:
        cells = [(f'IF(HasBridge,"{label}","")', GENERAL), (f'IF(HasBridge,{scaled(name)},"")', AMOUNT)]
        _row(page, [10, 2], cells, bold=name.startswith("EBITDA"))
    _section(page, "By line, as effects on EBITDA", "HasBridge")
    spans, causes = [4, 2, 2, 2, 2], ["Actuals", "Outlooks", "Adjustments", "Changes"]
    _headings(page, spans, ["=ScaleText", "Actuals", "Outlook", "Adjustments", "Total"], "HasBridge")
    for row in range(1, MOVES_SHOWN + 1):
        amounts = [(scaled(f"INDEX(Move{cause},{row})"), AMOUNT) for cause in causes]
        _row(page, spans, [(f'INDEX(MoveLines,{row})&""', GENERAL), *amounts])
    totals = ["MovedByActuals", "MovedByOutlook", "MovedByAdjustments", "EBITDA-EBITDAPrevious"]
    more = f"AND(HasBridge,COUNT(MoveChanges)={MOVES_SHOWN})"
    rest = [scaled(f"{total}-SUM(Move{cause})") for total, cause in zip(totals, causes, strict=True)]
    _row(page, spans, [(f'IF({more},{cell},"")', AMOUNT) for cell in ['"All other lines"', *rest]])
    looks.show_decimals(page, f"F{top}:M{page.row - 1}")
    _track_record(page)


def _track_record(page: Summary) -> None:
    page.section("The track record")
    scored = (
        '"Earlier forecasts of a month\'s EBITDA, against its actual. A positive bias means that they were too high."'
    )
    page.sentence(f'=IF(ScoredCount>0,{scored},"No earlier forecast can be scored yet.")')
    spans, top = [2] * 6, page.row
    headings = ["Months ahead", "Forecasts", "Bias", "Average miss", "Miss, as a share", "Range held"]
    _headings(page, spans, headings, "ScoredCount>0")
    for row in range(1, MONTHS_AHEAD + 1):
        count = f"INDEX(ScoreCounts,{row})"
        cells = [(f'IF({count}>0,{row},"")', GENERAL), (f'IF({count}>0,{count},"")', "0_)")]
        cells += [(scaled(f"INDEX(Score{name},{row})"), AMOUNT) for name in ("Biases", "Misses")]
        cells += [(or_empty(f"INDEX(ScoreMissShares,{row})"), CHANGE), (or_empty(f"INDEX(ScoreHeld,{row})"), "0%_)")]
        _row(page, spans, cells)
    looks.show_decimals(page, f"F{top}:I{page.row - 1}")


def _section(page: Summary, heading: str, shown: str) -> None:
    page.line(when_checked(f'=IF({shown},"{heading}","")', ""), styles.SECTION, 30)


def _headings(page: Summary, spans: Sequence[int], headings: Sequence[str], shown: str = "") -> None:
    """Head a table. With `shown`, the headings and their rule appear only while it holds."""
    for index, heading in enumerate(headings):
        expression = heading[1:] if heading.startswith("=") else f'"{heading}"'
        content = f'=IF({shown},{expression},"")' if shown else heading
        look = replace(styles.NUMBER_HEADING if index else styles.HEADING, vertical="bottom")
        page.put(sum(spans[:index]), when_checked(content, "") or None, look, spans[index])
    if shown:
        page.highlight(page.address(0, sum(spans)), f"NOT({shown})", styles.SPARE)
    page.next_row(22)


def _row(page: Summary, spans: Sequence[int], cells: Sequence[tuple[str, str]], bold: bool = False) -> None:
    """Add a row of expressions, each with its number format. One whose format is @ is a remark on the cell before."""
    for index, (expression, shown) in enumerate(cells):
        number = replace(styles.NUMBER if index else styles.LABEL, bold=bold).showing(shown)
        page.listed(sum(spans[:index]), expression, spans[index], styles.SIDE_NOTE if shown == "@" else number)
    page.next_row(16)
