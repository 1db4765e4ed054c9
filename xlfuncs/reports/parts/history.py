"""A dated history on the Workings tab: its calendar, its forecast, and how forecasts of its past have done."""

from dataclasses import dataclass

from xlfuncs.formulas import CATALOGUE
from xlfuncs.reports.parts import rules
from xlfuncs.reports.parts.grids import DAY, MEASURED, spill, taken_from
from xlfuncs.reports.parts.heading import MONTH_NAMES, month_name
from xlfuncs.reports.parts.inputs import Input
from xlfuncs.reports.parts.styles import GENERAL
from xlfuncs.reports.parts.workings import Workings

MOST_AHEAD = 36
SEED = "fixed"
_MOST_TESTED = 12
_MODELS = 9
_FINDINGS = len(CATALOGUE["FORECAST_INFO"].examples[0].rows) - 1
_MEASURED_FINDINGS = (3, 4)  # Season strength and Trend; the others are counts or words.
_TOO_SHORT = '"None: it takes "&FewestToTest&" "&PeriodName&"s of history."'

HORIZON = Input(
    "Horizon",
    "How far to look ahead",
    12,
    "periods",
    rules.whole(1, MOST_AHEAD),
    "Months, if the data is monthly.",
    GENERAL,
)
HOLIDAYS = Input(
    "Holidays",
    "Whose public holidays count",
    None,
    "text",
    rules.words(10).or_blank(),
    "Optional. A country such as US, or a region such as DE-BY.",
    GENERAL,
)
COMPARE = Input(
    "CompareModels",
    "Rank the other models too",
    "no",
    "yes or no",
    rules.one_of("yes", "no"),
    "On the Workings tab. It takes longer, and the forecast stays the same.",
    GENERAL,
)

NOTES = {
    "The forecast": "The middle outcome, from an average of several models of level, trend and season. The range is "
    "equal-tailed: an outcome is as likely to be under it as over it. The same data gives the same figures.",
    "The backtest": "Each recent period is forecast from those before it alone. The usual miss is the average size of "
    "those misses, one period ahead. Further ahead, misses are larger.",
    "The models": "The Workings tab ranks them by their usual miss (MAE), and says which take in a trend and a season. "
    'The forecast is always that of "auto": over a few periods, the winner is mostly luck.',
}


def data_checks(heading: str) -> list[tuple[str, str]]:
    """Return the checks of a table of dates and values."""
    values = f"Data[{heading}]"
    return [
        (f"COUNTA({values})=COUNT({values})", f"On the Data tab, {heading} must hold numbers. Retype any text."),
        (
            f"SUMPRODUCT(ISNUMBER({values})*(1-ISNUMBER(Data[Date])))=0",
            "On the Data tab, each figure needs a real date beside it. Retype any text, and delete a total row.",
        ),
        (
            'COUNTIF(Data[Date],"<"&DATE(1910,1,1))=0',
            "On the Data tab, Date must hold full dates, not years.",
        ),
        (f"COUNT({values})>1", "The Data tab needs two or more periods."),
        (
            # Error 5 is #NAME?, for which the check has words of its own.
            "IF(ISERROR(PeriodName),ERROR.TYPE(PeriodName)=5,TRUE)",
            "On the Data tab, the dates make no history. Look for a mistyped year, months mixed with quarters, "
            "an incomplete last period, or fewer than two periods.",
        ),
        (
            "IF(ISERROR(PeriodName),TRUE,OR(MonthsEach<=1,MonthsEach=3))",
            "On the Data tab, the dates must be daily, weekly, monthly or quarterly.",
        ),
    ]


@dataclass(frozen=True)
class History:
    """The references of the values, of their dates, and of the input that names the holidays if there is one."""

    values: str
    dates: str
    holidays: str = ""

    def call(self, formula: str, *arguments: str) -> str:
        """Return a call of a forecasting formula. `arguments` fill the first places that are not the history's own."""
        own = {"history": self.values, "dates": self.dates, "floor": "LeastValue", "holidays": self.holidays}
        others = iter(arguments)
        given = [own[each.name] if each.name in own else next(others, "") for each in CATALOGUE[formula].parameters]
        return f"{formula}({','.join(given).rstrip(',')})"


def read(tab: Workings, history: History) -> None:
    """Add what was found in the history, and the date that follows it."""
    tab.section("The history")
    spill(
        tab,
        "HistoryTable",
        f"={history.call('FORECAST_INFO', '', 'TRUE')}",
        {"Findings": GENERAL, "Found": GENERAL},
        _FINDINGS,
    )
    for row in _MEASURED_FINDINGS:
        tab.sheet[f"C{tab.row - _FINDINGS + row}"].number_format = MEASURED
    tab.section("The calendar")
    for name, label, finding in [
        ("PeriodCount", "Periods of history", "Periods"),
        ("SeasonLength", "Periods in a season", "Season"),
        ("GapCount", "Periods with no figure", "Gaps"),
        ("LeftOut", "Part months left out", "Left out"),
    ]:
        tab.step(name, label, taken_from("HistoryTable", f'INDEX(Found,MATCH("{finding}",Findings,0))'), GENERAL)
    periods = history.call("FORECAST_PERIODS")
    tab.step("PeriodName", "One period", f"=INDEX({periods},2,{{2;3;4}})")
    tab.step("MonthsEach", "Months in it (0 for weeks and days)", None, GENERAL)
    tab.step("DaysInFirst", "Days in the first", None, GENERAL)
    least = f'IF(MIN(INDEX({periods},0,5))<0,"none",0)'
    tab.step("LeastValue", "Floor: 0, unless a period has been under it", "{=" + least + "}", GENERAL)
    tab.step("NextDate", "The next period", taken_from("AheadTable", "INDEX(AheadDates,1)"), DAY)
    tab.step("MonthNames", "Names of the months", MONTH_NAMES)


def month_text(date: str) -> str:
    """Return a formula that words a date as Mar 2027, in a workbook that has the name MonthNames."""
    return f'{month_name(date, "MonthNames")}&" "&YEAR({date})'


def period_text(date: str) -> str:
    """Return a formula that words a period's date, with its day unless periods are months or quarters."""
    return f'IF(MonthsEach,"",DAY({date})&" ")&{month_text(date)}'


def _columns(table: str, numbers: str) -> str:
    """Return a formula for the columns that fit the page. Excel 2021 has no CHOOSECOLS."""
    return f"_xlfn.LET(_xlpm.table,{table},INDEX(_xlpm.table,_xlfn.SEQUENCE(ROWS(_xlpm.table)),{{{numbers}}}))"


def examine(tab: Workings, history: History, *, compares_on_request: bool = False) -> None:
    """Add the backtest and the comparison of models, which may wait for `COMPARE`. A short history has neither."""
    tab.section("The backtest")
    tab.step("FewestToTest", "Fewest periods that allow a test", _MOST_TESTED, GENERAL)
    tab.step("MostTested", "Most periods to test on", _MOST_TESTED, GENERAL)
    enough = "IF(PeriodCount-GapCount<FewestToTest,0,MIN(MostTested,INT((PeriodCount-GapCount)/3)))"
    tab.step("Holdout", "Periods tested, up to a third of them", tab.when_valid(enough), GENERAL)
    tab.step("TestCount", "Those with an actual", "=COUNT(TestActuals)", GENERAL)
    tab.step("UsualMiss", "Usual miss (MAE)", "=IF(Holdout=0,0,MAE(TestActuals,TestForecasts))", MEASURED)
    held = "=IF(Holdout=0,0,ROUND(TestCount*INTERVAL_COVERAGE(TestActuals,TestLows,TestHighs),0))"
    tab.step("TestHeld", "Actuals inside their range", held, GENERAL)
    backtest = _columns(history.call("FORECAST_BACKTEST", "Holdout", "Level"), "1,2,3,4,5")
    columns = dict.fromkeys(["TestActuals", "TestForecasts", "TestLows", "TestHighs"], MEASURED)
    spill(tab, "TestTable", f"=IF(Holdout=0,{_TOO_SHORT},{backtest})", {"TestDates": DAY, **columns}, _MOST_TESTED)

    tab.section("The models compared")
    periods, compare = (
        "ROUNDUP(Holdout/2,0)",
        _columns(history.call("FORECAST_COMPARE", "Compared", "Level"), "1,2,3,5,7"),
    )
    if compares_on_request:
        periods = f'IF(TRIM({COMPARE.name})="yes",{periods},0)'
        compare = f'IF(Compared=0,"None: set {COMPARE.name} to yes.",{compare})'
    tab.step("Compared", "Latest periods on which they are scored", f"={periods}", GENERAL)
    tab.step("OwnRank", "Rank of the one that is used", '=IF(Compared=0,0,MATCH("auto",Models,0))', GENERAL)
    columns = {"Models": GENERAL, "ModelTrends": GENERAL, "ModelSeasons": GENERAL, "ModelMisses": MEASURED}
    spill(tab, "ModelTable", f"=IF(Holdout=0,{_TOO_SHORT},{compare})", {**columns, "ModelCoverage": "0%"}, _MODELS)


def forecast(tab: Workings, history: History, room: int = MOST_AHEAD) -> None:
    """Add the forecast of each period ahead."""
    tab.section("The forecast")
    table = tab.when_valid(history.call("FORECAST_TABLE", "Horizon", "Level"))
    columns = dict.fromkeys(["AheadForecasts", "AheadLows", "AheadHighs"], MEASURED)
    spill(tab, "AheadTable", table, {"AheadDates": DAY, **columns}, room)


def record(tab: Workings) -> str:
    """Word the usual miss, and return a sentence on how the forecast has done."""
    tab.amount_text("UsualMissText", "Usual miss", "UsualMiss")
    tested = (
        '"Over the last "&Holdout&" "&PeriodName&"s, the usual miss was "&UsualMissText&InUnits&", and the "&LevelText'
        '&" range held "&TestHeld&" times in "&TestCount&"."'
    )
    untested = '"The forecast is untested: a backtest takes "&FewestToTest&" "&PeriodName&"s of history."'
    return f"=IF(Holdout=0,{untested},{tested})"


BASIS = (
    '="The forecast rests on "&PeriodCount&" "&PeriodName&"s"'
    '&IF(GapCount," ("&GapCount&" missing, drawn as estimated)","")'
    '&IF(PeriodCount<2*SeasonLength,", too few to be sure of a season","")&"."'
    '&IF(LeftOut="none",""," Left out: "&LeftOut&".")'
)
"""A sentence on how much history there is."""
