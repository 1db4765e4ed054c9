"""From a history of sales to a forecast, the year against its targets, and the decision to raise capital or wait."""

from xlfuncs.reports.parts import (
    Column,
    Data,
    Figure,
    Template,
    capital_raise,
    history,
    history_charts,
    period_table,
    rules,
    year,
)
from xlfuncs.reports.parts.grids import DAY, LONG_TEXT, MEASURED, taken_from
from xlfuncs.reports.parts.ranges import LEVEL, UNITS
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import LABEL, PROSE, SIDE_NOTE, TRUTH
from xlfuncs.reports.parts.summary import Summary, when_checked
from xlfuncs.reports.parts.workings import Workings
from xlfuncs.workbook import report_names as names

SALES = history.History("SalesByUnit", "Data[Date]", history.HOLIDAYS.name)

INPUTS = {
    "The forecast": [history.HORIZON, LEVEL, UNITS, history.HOLIDAYS],
    "Optional: set all three to weigh raising capital": capital_raise.INPUTS,
    "The year and the covenant": year.INPUTS,
    "Optional: compare models": [history.COMPARE],
}

_SAMPLE = sample("sales-forecast")
DATA = Data(
    "Paste in your sales, in any order. Rows of the same period are added up, so Unit may be left empty. Leave out a "
    "period that is not over.",
    [
        Column("Date", rules.DATE, DAY, _SAMPLE["Date"], kind="date"),
        Column("Sales", rules.number(), sample=_SAMPLE["Sales"], kind="amount"),
        Column("Unit", sample=_SAMPLE["Unit"], kind="text", required=False),
    ],
    [
        *history.data_checks("Sales"),
        (
            'COUNTIF(Data[Unit],"total")=0',
            "On the Data tab, delete the unit Total, which would count twice.",
        ),
        (
            "OR(ISERROR(PeriodName),NOT(ISERROR(HistoryTable)),NOT(ISTEXT(Holidays)))",
            "On the Inputs tab, Holidays must be a country's code, such as US or DE-BY, or be left empty.",
        ),
    ],
)

RESULTS = {
    "Forecast": "The next period's sales: the middle outcome.",
    "Low": "The low end of its range.",
    "High": "The high end of its range.",
    "ProbabilityShort": "The chance that the next period's sales are under Threshold.",
    **capital_raise.RESULTS,
    **year.RESULTS,
}

NOTES = {
    "Raising capital": "The Summary weighs it only once you have set Threshold and both losses. If one of yours equals "
    "the value that the template starts with, change its last decimal.",
    **history.NOTES,
    "The models": f"They are compared if {history.COMPARE.name} is yes. {history.NOTES['The models']}",
    **year.NOTES,
    **capital_raise.NOTES,
    "When it misleads": "The forecast knows only the history: not a lost customer, a price rise or a part month. A "
    "unit with no row in a period counts as having sold nothing.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "What will sales be?",
        "Forecasts sales from their history, and gives the chance of missing a threshold, a budget and a covenant.",
        INPUTS,
        DATA,
    )
    tab = template.workings
    _next_period(tab)
    capital_raise.decide(tab)
    tab.section("The units")
    tab.named_list(SALES.values, "Sales, with late units apart", "UNIT_BLOCK(Data[Sales],Data[Date],Data[Unit])")
    history.read(tab, SALES)
    history.examine(tab, SALES, compares_on_request=True)
    history.forecast(tab, SALES)
    tab.end_printing()
    year.project(tab, SALES)
    _detect_own_inputs(tab)
    capital_raise.word(tab, {"Forecast": "Forecast"})
    year.word(tab)
    history_charts.word_parts(tab)
    _summarise(template.summary, template.page("Basis", "What lies behind it"), tab)
    period = f'"Actuals to "&{history.period_text("MAX(ListedDates)")}'
    return template.finish(_headline(), RESULTS, NOTES, history.SEED, lines=3, period=period)


def _headline() -> str:
    """Answer what was asked: the budget, the covenant and the threshold. Without a budget, give the next period."""
    forecast = '"Sales for "&IF(MonthsEach=1,NextText,"the next "&PeriodName)&" should be about "&ForecastText&". "'
    total = 'IF(Decides,"","The year should total about "&TheYearMiddleText&". ")'
    alone = 'IF(COUNT(Budget,Covenant),", on the next "&PeriodName&" alone","")'
    chance = '"The chance that the next "&PeriodName&" is under "&ThresholdText&" is "&ChanceText&"."'
    short = f'IF(Decides,Decision&{alone}&{capital_raise.REASON},IF(OwnThreshold,{chance},""))'
    return f"=TRIM({year.MISS}&{year.BREACH}&IF(TestsBudget,{total},{forecast})&{short})"


def _next_period(tab: Workings) -> None:
    tab.section("The next period")
    for name, label in (
        ("Forecast", "Middle outcome"),
        ("Low", "Low end of the range"),
        ("High", "High end of the range"),
    ):
        tab.step(name, label, taken_from("AheadTable", f"INDEX(Ahead{name}s,1)"), MEASURED)
    tab.put(0, "Distribution", LABEL)
    tab.put(1, tab.when_valid(SALES.call("FORECAST_DIST", "1", "1")), LONG_TEXT, span=3, name="Outlook")
    tab.put(4, "Outlook", SIDE_NOTE)
    tab.next_row()
    tab.step("ProbabilityShort", "Chance of falling short", "=PROB_BELOW(Outlook,Threshold)", "0.00%")


def _detect_own_inputs(tab: Workings) -> None:
    """Add the tests of whether the user has replaced the sample's threshold and losses."""
    tab.section("Which of the decision's inputs are set")
    for entry in capital_raise.INPUTS:
        given = f'ISNUMBER(SEARCH("{entry.name} =",{names.SETTINGS}))'
        tab.step(f"Own{entry.name}", f"{entry.name} is set", f"=OR({entry.name}<>{entry.value},{given})", TRUTH)
    tab.step("OwnLosses", "Both losses are", "=AND(OwnLossIfShort,OwnLossIfNeedless)", TRUTH)
    tab.step("Decides", "The Summary gives a decision", "=AND(OwnThreshold,OwnLosses)", TRUTH)
    inputs = "&".join(f'IF(Own{entry.name},""," and {entry.name}")' for entry in capital_raise.INPUTS)
    tab.step("UnsetInputs", "Inputs that are not set", f"=MID({inputs},6,99)")
    results = '=IF(Decides,"","Decision")&IF(OwnThreshold,"",", ProbabilityShort")&IF(OwnLosses,"",", Breakeven")'
    tab.step(names.INVENTED, "Results that rest on them", results)


def _summarise(page: Summary, basis: Summary, tab: Workings) -> None:
    record = history.record(tab)
    tab.step("NextText", "The next period", f"={history.period_text('NextDate')}")
    _show_figures(page)
    outlook = '"The full year should total about "&TheYearMiddleText&InUnits'
    finding = f'=IF(INDEX(SpanKnowns,1),{outlook},"The next "&PeriodName&" should bring about "&ForecastText&InUnits)'
    finding += '&IF(OwnThreshold,". The dashes are at "&ThresholdText,"")'
    fan, trend, season = history_charts.draw(tab, SALES, finding, "Threshold", drawn_if="OwnThreshold")
    page.charts(fan, rows=12)
    period_table.show(page, tab, SALES)
    year.show(page)
    capital_raise.show_reversals(page, shown_if="Decides")
    unset = 'IF(OR(OwnLossIfShort,OwnLossIfNeedless),"To weigh raising capital, also set "&UnsetInputs&".","")'
    page.line(when_checked(f"=IF(Decides,{capital_raise.WORTH},{unset})", ""), PROSE, 19)

    basis.section("The trend and the season")
    basis.charts(trend, rows=13)
    basis.charts(season, rows=13)
    basis.section("How the forecast has done")
    basis.sentence(history.BASIS)
    basis.sentence(record)
    rank = '"Of the "&COUNT(ModelMisses)&" models compared, it ranks "&OwnRank'
    basis.sentence(f'=IF(Compared=0,"",{rank}&" over the last "&Compared&" "&PeriodName&"s.")')


def _show_figures(page: Summary) -> None:
    """Add the key figures. The first is the chance that was asked for, or else the forecast's usual miss."""
    tested = 'IF(Holdout=0,"untested",UsualMissText)'
    choices = [
        ("TestsBudget", '"Chance of missing budget"', "TheYearChanceText", '"the year under "&BudgetText'),
        ("TestsCovenant", '"Chance of a covenant breach"', "BreachText", '"any of four quarters under "&CovenantText'),
        ("OwnThreshold", '"Chance of falling short"', "ChanceText", '"the next "&PeriodName&" under "&ThresholdText'),
    ]
    first = ['"Usual miss"&InUnits', tested, '"forecasting one "&PeriodName&" ahead"']
    for asked, *texts in reversed(choices):
        first = [f"IF({asked},{text},{otherwise})" for text, otherwise in zip(texts, first, strict=True)]
    label, value, note = first
    year_range = 'LevelText&" range "&TheYearLowText&" to "&TheYearHighText'
    page.figures(
        Figure(when_checked(f"={label}", "Chance"), f"={value}", f"={note}"),
        Figure(
            '="The full year"&InUnits',
            '=IF(INDEX(SpanKnowns,1),TheYearMiddleText,"unknown")',
            f'=IF(INDEX(SpanKnowns,1),{year_range},"actuals are missing")',
        ),
        Figure(
            when_checked('=IF(MonthsEach=1,NextText,"The next "&PeriodName)&InUnits', "The next period"),
            "=ForecastText",
            '=LevelText&" range "&LowText&" to "&HighText',
        ),
    )
