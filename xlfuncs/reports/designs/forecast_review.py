"""Anyone's forecast or budget against what happened: the usual miss, its lean, and the worst periods."""

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, rules
from xlfuncs.reports.parts.grids import DAY
from xlfuncs.reports.parts.heading import month_and_year
from xlfuncs.reports.parts.ranges import UNITS, start_wording
from xlfuncs.reports.parts.review_charts import CHARTED, draw
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import AMOUNT, GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.summary import Summary, when_checked
from xlfuncs.reports.parts.workings import Workings, shortened

_WORST = range(1, 6)
_WORDED: list[int | str] = [*_WORST, "Zero"]
_SAMPLE = sample("forecast-review")
_TOLERANCE = rules.number("above 0% and below 100%. For 10%, type 10% or 0.1", "AND({0}>0,{0}<1)")

# fmt: off
INPUTS = {
    "The test": [
        Input("Tolerance", "Average miss that we can act on", 0.1, "percent", _TOLERANCE,
              "As a share of the actual. A forecast that misses by more fails the review.", PERCENT),
        Input("Level", "How sure we want to be", 0.9, "percent", rules.LEVEL,
              "Used for the size of a bad miss, and to tell a lean from chance.", PERCENT),
    ],
    "The wording": [UNITS],
}
# fmt: on

DATA = Data(
    "One row for each period, or for each period and Unit, in any order. Each needs an Actual and a Forecast.",
    [
        Column("Date", rules.number("a date"), DAY, _SAMPLE["Date"], "date"),
        *(Column(name, rules.number(), sample=_SAMPLE[name], kind="amount") for name in ("Actual", "Forecast")),
        Column("Unit", kind="text", required=False),
    ],
    [
        *(
            (
                f'SUMPRODUCT(--ISERROR(Data[{name}]))+SUMPRODUCT(--ISNUMBER(SEARCH("?",Data[{name}])))=COUNT(Data[{name}])',
                f"On the Data tab, {name} holds text or an error. Enter a number there, or leave it blank.",
            )
            for name in ("Actual", "Forecast")
        ),
        ("SUMPRODUCT(Scored)>0", "On the Data tab, no row has both an Actual and a Forecast."),
        (
            "SUMPRODUCT(Scored*ISNUMBER(Data[Date]))=SUMPRODUCT(Scored)",
            "On the Data tab, each row with an Actual and a Forecast must have a date, and not text, under Date.",
        ),
    ],
)

RESULTS = {
    "AverageMiss": "The mean absolute error (MAE), in the data's own units.",
    "AveragePercentMiss": "The mean absolute percentage error (MAPE), over the rows whose actual is not 0. "
    "It is n/a when there are none.",
    "AverageBias": "The mean of forecast minus actual. Above 0, the forecast ran high.",
    "RowsUsed": "How many rows have both an actual and a forecast.",
    "RowsMissing": "How many lack one of them, not counting forecasts for after the last actual.",
    "JudgedMiss": "The share that the verdict rests on: the MAPE or, with several units, their WAPE.",
}

NOTES = {
    "The figures": "Those that the template starts with are invented. The Data tab has the ones used here.",
    "Residuals": "A residual is the actual minus the forecast, so a dot under the line is a period that fell short. "
    f"The charts show the latest {CHARTED} dates, and every figure uses them all.",
    "A lean": "The forecast is said to run high or low when its bias is too large to be chance, by a t test at the "
    "chosen level. The test takes the misses to be independent, so it is too quick when they come in runs.",
    "Several units": "Each unit's miss counts, high or low, so that none cancels another. The verdict rests on all "
    "the misses as a share of all the actuals (WAPE), so a large unit counts for more than a small one.",
    "A missing figure": "No forecast passes while a row lacks a figure, unless that row is after the last actual. It "
    "fails only if it would even with no miss in those rows.",
    "An actual of 0": "A miss has no percentage when its actual is 0, so the average leaves it out. With one unit, "
    "such a miss fails the review, and the headline names the largest.",
    "When it misleads": "Actuals near zero inflate the percentage miss: go by the amount instead. A forecast that was "
    "revised after the event flatters itself. The record of one month ahead says little about a year ahead.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "Can we trust this forecast?",
        "Sets a forecast or a budget against what happened, and shows how far, which way and when it missed.",
        INPUTS,
        DATA,
    )
    _score(template.workings)
    _judge(template.workings)
    _find_worst(template.workings)
    template.workings.end_printing()
    _word(template.workings)
    _summarise(template.summary, template.workings)
    verdict = 'IF(Trusted,"Good enough to act on","Too loose to act on")&": it misses by "&PercentText&" on average"'
    verdict += '&IF(SeveralUnits,", unit by unit","")'
    usual = f'IF(HasPercent,{verdict},"It misses by "&MissText&" on average")&LeanText&"."'
    zero = (
        '"Too loose to act on: "&WorstPeriodZero&" came to 0 against "&WorstForecastTextZero'
        '&IF(ZeroMisses>1,", the worst of "&ZeroMisses&" such misses","")'
        '&IF(HasPercent,". Elsewhere it misses by "&PercentText,". It misses by "&MissText)&" on average."'
    )
    missing = (
        'IF(FailsAnyway,"Too loose to act on: ","No verdict yet: ")&RowsMissing'
        '&IF(RowsMissing=1," row lacks"," rows lack")&" a figure, and the rest miss by "'
        '&IF(HasPercent,PercentText,MissText)&" on average."'
    )
    return template.finish(f"=IF(ZeroMisses>0,{zero},IF(RowsMissing>0,{missing},{usual}))", RESULTS, NOTES)


def _score(tab: Workings) -> None:
    tab.section("Lists with a value for each row of the Data tab")
    tab.named_list("Scored", "1 if it has an actual and a forecast", "ISNUMBER(Data[Actual])*ISNUMBER(Data[Forecast])")
    tab.named_list("Place", "Its place in the table", "ROW(Data[Date])-ROW(Data[[#Headers],[Date]])")
    tab.named_list("Gaps", "Actual minus forecast", 'IF(Scored,Data[Actual]-Data[Forecast],"")')
    tab.named_list("Misses", "The size of that gap", 'IF(Scored,ABS(Gaps),"")')
    tab.named_list("Unmet", "That size if the actual is 0", "IF(Scored,(Data[Actual]=0)*ABS(Data[Forecast]),0)")

    tab.section("The record")
    tab.step("RowsUsed", "Rows with an actual and a forecast", tab.when_valid("SUMPRODUCT(Scored)"), GENERAL)
    either = "=SUMPRODUCT(ISNUMBER(Data[Actual])+ISNUMBER(Data[Forecast]))-2*RowsUsed"
    tab.step("RowsLeft", "Rows with only one of them", either, GENERAL)
    other = '{=SUM(Scored*(Data[Unit]&""<>INDEX(Data[Unit],MATCH(1,Scored,0))&""))>0}'
    tab.step("SeveralUnits", "They are of several units", other, TRUTH)
    tab.step("ZeroRows", "Rows used whose actual is 0", "=SUMPRODUCT(Scored*(Data[Actual]=0))", GENERAL)
    tab.step("ZeroMisses", "Misses there that no share counts", "{=IF(SeveralUnits,0,SUM(--(Unmet>0)))}", GENERAL)
    tab.step("HasPercent", "Some actual is not 0", "=ZeroRows<RowsUsed", TRUTH)
    tab.step("AverageMiss", "Average miss", tab.when_valid("MAE(Data[Actual],Data[Forecast])"))
    percent = '=IF(HasPercent,MAPE(Data[Actual],Data[Forecast],"skip"),"n/a")'
    tab.step("AveragePercentMiss", "Average miss, as a share of the actual", percent, "0.00%")
    tab.step("BadMiss", "Miss that the level's share stayed within", "{=SMALL(Misses,ROUNDUP(Level*RowsUsed,0))}")

    tab.section("The lean")
    tab.step("AverageBias", "Average of forecast minus actual", tab.when_valid("BIAS(Data[Actual],Data[Forecast])"))
    tab.step("RowsHigh", "Rows where the forecast was too high", "{=SUM(IF(Scored,--(Gaps<0),0))}", GENERAL)
    chance = "{=IF(RowsUsed>1,TINV(1-Level,RowsUsed-1)*STDEV(Gaps)/SQRT(RowsUsed),AverageMiss)}"
    tab.step("ChanceBias", "Largest bias that could be chance", chance)
    tab.step("Leans", "The bias is larger", "=ABS(AverageBias)>ChanceBias", TRUTH)
    mended = '{=AVERAGE(IF(Scored,ABS(Gaps+AverageBias),""))}'
    tab.step("MendedMiss", "Average miss, with the bias taken out", mended)


def _judge(tab: Workings) -> None:
    tab.section("Rows that lack a figure")
    tab.step("LastActual", "Date of the last actual", "{=MAX(IF(ISNUMBER(Data[Actual]),Data[Date],0))}", DAY)
    due = "IF(ISNUMBER(Data[Date]),Data[Date]<=LastActual,ISNUMBER(Data[Actual])+ISNUMBER(Data[Forecast]))"
    tab.named_list("Lacking", "1 if it is due, and lacks a figure", f"(1-Scored)*{due}")
    sizes = "+".join(f"IF(ISNUMBER(Data[{name}]),ABS(Data[{name}]),0)" for name in ("Actual", "Forecast"))
    tab.named_list("Unjudged", "The size of the figure that it has", f"Lacking*({sizes})")
    tab.step("RowsMissing", "How many there are", "{=SUM(Lacking)}", GENERAL)
    largest = "{=IF(RowsMissing>0,MATCH(MAX(Unjudged+Lacking),Unjudged+Lacking,0),1)}"
    tab.step("MissingPlace", "Place of the largest", largest, GENERAL)

    tab.section("The verdict")
    judged = "=IF(AND(SeveralUnits,HasPercent),WAPE(Data[Actual],Data[Forecast]),AveragePercentMiss)"
    tab.step("JudgedMiss", "Miss that it rests on", judged, "0.00%")
    tab.step("Trusted", "That is within the tolerance", "=ROUND(N(JudgedMiss)-Tolerance,12)<=0", TRUTH)
    tab.step(
        "Covered",
        "Weight of the rows used",
        "{=IF(SeveralUnits,SUM(IF(Scored,ABS(Data[Actual]),0)),RowsUsed-ZeroRows)}",
    )
    tab.step("Uncovered", "Weight of those that lack a figure", "{=IF(SeveralUnits,SUM(Unjudged),RowsMissing)}")
    fails = "=ROUND(N(JudgedMiss)*Covered-Tolerance*(Covered+Uncovered),12)>0"
    tab.step("FailsAnyway", "It fails even if they have no miss", fails, TRUTH)


def _find_worst(tab: Workings) -> None:
    tab.section("The worst misses")
    tab.headings("Rank", "Miss", "Ties so far", "Place")
    first = tab.address(1)
    for rank in _WORST:
        miss, ties = tab.address(1), tab.address(2)
        tab.define(f"WorstPlace{rank}", tab.address(3))
        contents = [
            f"{{=LARGE(Misses,MIN({tab.address(0)},RowsUsed))}}",
            f"=IF({tab.address(0)}>RowsUsed,1,SUMPRODUCT(--({first}:{miss}={miss})))",
            f'{{=SMALL(IF(Misses={miss},Place,""),{ties})}}',
        ]
        tab.table_row(rank, contents, [AMOUNT, GENERAL, GENERAL])
    largest = "{=IF(ZeroMisses>0,MATCH(MAX(Unmet),Unmet,0),WorstPlace1)}"
    tab.step("WorstPlaceZero", "Place of the worst on an actual of 0, if any", largest, GENERAL)


def _word(tab: Workings) -> None:
    start_wording(tab)
    tab.step("PercentText", "Average miss, as a share", f'=IF(HasPercent,{_percent("JudgedMiss")},"n/a")')
    tab.step("LeanText", "The lean", '=IF(Leans,IF(AverageBias>0,", and runs high",", and runs low"),"")')
    tab.step("Monthly", "Every date is a 1st or a month's end", "{=AND(IF(Scored,DAY(Data[Date]+1)<=2,TRUE))}", TRUTH)
    for rank in _WORDED:
        day = f"INDEX(Data[Date],WorstPlace{rank})"
        tab.step(f"WorstDate{rank}", f"Date of miss {rank}", f"={day}", DAY)
        month = month_and_year(f"WorstDate{rank}")
        tab.step(f"WorstPeriod{rank}", "In words", f'=IF(Monthly,"",DAY(WorstDate{rank})&" ")&{month}')
        tab.step(f"WorstUnit{rank}", "Its unit", f'=INDEX(Data[Unit],WorstPlace{rank})&""')
        for name in ("Actual", "Forecast"):
            tab.step(f"Worst{name}{rank}", name, f"=INDEX(Data[{name}],WorstPlace{rank})")
        tab.step(f"WorstGap{rank}", "Actual minus forecast", f"=WorstActual{rank}-WorstForecast{rank}")
    day, unit = (f"INDEX(Data[{name}],MissingPlace)" for name in ("Date", "Unit"))
    iso = f'YEAR({day})&"-"&RIGHT(100+MONTH({day}),2)&"-"&RIGHT(100+DAY({day}),2)'
    where = f'=IF(ISNUMBER({day}),{iso},"row "&MissingPlace)&IF({unit}="","",", "&{shortened(unit, "12")})'
    tab.step("MissingText", "Largest row that lacks a figure", where)
    tab.amount_headings()
    tab.amount_text("MissText", "Average miss", "AverageMiss")
    tab.amount_text("BadMissText", "A bad miss", "BadMiss")
    tab.amount_text("BiasText", "Size of the bias", "ABS(AverageBias)", negligible="AverageMiss/10^6")
    tab.amount_text("MendedText", "Average miss, with the bias taken out", "MendedMiss", negligible="AverageMiss/10^6")
    for rank in _WORDED:
        for name, digits in [("Actual", "4"), ("Forecast", "4"), ("Gap", "3")]:
            tab.amount_text(f"Worst{name}Text{rank}", f"{name} of miss {rank}", f"Worst{name}{rank}", digits)


def _percent(share: str) -> str:
    return f'FIXED(100*{share},IF({share}<1,1,0))&"%"'


def _summarise(page: Summary, workings: Workings) -> None:
    zeros = 'IF(ZeroRows=0,"of the actual","without "&ZeroRows&IF(ZeroRows=1," actual"," actuals")&" of 0")'
    zeros = f'=IF(SeveralUnits,"weighted by size",{zeros})'
    left = '=IF(RowsMissing>0,RowsMissing&" lacking a figure",IF(RowsLeft=0,"none left out",RowsLeft&" still to come"))'
    side = '=IF(BiasText="0","no lean","too "&IF(AverageBias>0,"high","low")&IF(Leans,"",", maybe by chance"))'
    page.figures(
        Figure('="Average miss"&InUnits', "=MissText", "high or low"),
        Figure("Average percent miss", "=PercentText", zeros),
        Figure('="Average bias"&InUnits', "=BiasText", side),
        Figure("Rows used", "=FIXED(RowsUsed,0)", left),
    )
    draw(page, workings)
    page.section("The worst misses")
    headings = ['="Period"&InUnits', "Actual", "Forecast", "Residual", "Of the actual"]
    page.table([4, 2, 2, 2, 2], headings, *map(_worst_row, _WORST))
    page.spare_rows(len(_WORST))
    page.section("What would reverse the verdict, and what a fix is worth")
    need = 'IF(Trusted,"fail if we needed a miss under ","pass if we could live with a miss over ")'
    reverse = f'"It would "&{need}&PercentText&". We allow "&ROUND(100*Tolerance,4)&"%."'
    unmet = '"No tolerance passes a miss on an actual of 0. If that actual is only missing, enter it."'
    no_percent = '"Every actual is 0, so there is no percentage to judge it by."'
    fill = '"Fill in each missing figure, with 0 if there was none. The largest such row is "&MissingText&"."'
    page.sentence(f"=IF(RowsMissing>0,{fill},IF(HasPercent,IF(ZeroMisses>0,{unmet},{reverse}),{no_percent}))")
    worth = '"Taking out the bias would have cut the average miss from "&MissText&" to "&MendedText&InUnits&"."'
    helps = "AND(MendedMiss<AverageMiss,MendedText<>MissText)"
    page.sentence(f'=IF({helps},{worth},"Taking out the bias would not have cut the average miss.")')


def _worst_row(rank: int) -> list[str]:
    share = _percent(f"ABS(WorstGap{rank}/WorstActual{rank})")
    shown = [
        f'WorstPeriod{rank}&IF(SeveralUnits,", "&{shortened(f"WorstUnit{rank}", "11")},"")',
        *(f"Worst{name}Text{rank}" for name in ("Actual", "Forecast", "Gap")),
        f'IF(WorstActual{rank}=0,"n/a",{share})',
    ]
    period, *figures = (f'=IF(RowsUsed<{rank},"",{text})' for text in shown)
    return [when_checked(period), *figures]
