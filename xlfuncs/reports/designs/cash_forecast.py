"""Thirteen weeks of cash: the fan of the balance, the chance of going under a minimum, and the facility to cover it."""

from dataclasses import replace
from itertools import pairwise

from xlfuncs.reports.parts import Figure, Template, cash_inputs, charts, styles
from xlfuncs.reports.parts.charts import Plot
from xlfuncs.reports.parts.grids import DAY, Field, cells_of, grid
from xlfuncs.reports.parts.heading import month_name
from xlfuncs.reports.parts.ranges import start_wording
from xlfuncs.reports.parts.summary import Summary, when_checked
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.parts.workings import Workings
from xlfuncs.workbook import report_names as names

_WEEKS = range(1, 14)
_LISTED = range(1, 6)
_SOURCES = {"FromOpen": "Open invoices", "FromNew": "New invoices", "FromKnown": "Known", "FromOther": "Other"}
_EDGES = [f"Percentile{percent}" for percent in (5, 10, 25, 75, 90, 95)]
_OWED = {"Owed": "Open", "OwedLate": "Overdue", "OwedSoon": "Expected in 13 weeks", "OwedInDoubt": "Later or never"}

RESULTS = {
    "ChanceUnder": "The chance that some week ends under Minimum.",
    "LikelyWeek": "The week that is most likely to be the first to do so, from 1 to 13, or 0 if none does.",
    "Facility": "The credit that keeps the opening and each week's end at Minimum, in a share Cover of futures.",
    "Closing": "The expected balance after 13 weeks.",
    "ClosingLow": "Its 5th percentile.",
    "ClosingHigh": "Its 95th percentile.",
}

NOTES = {
    "Open invoices": "Each is paid as that customer's earlier ones were, once they had waited as long. Recent ones "
    "count for more. A short record is pulled towards that of all customers, and some invoices are never paid.",
    "New invoices": "Billing is forecast from past invoices, and paid in the same way. Receipts from invoices are "
    "therefore left out of the History.",
    "Known and other": "Each category of the History is forecast: on its usual day if it is monthly, quarterly or "
    "yearly, and otherwise by week. A known payment replaces the nearest one of a category paid in lumps, or counts "
    "towards a steady one's week. Other is what the forecast adds to the known payments.",
    "When it misleads": "Balances are those at each week's end, and a day within the week can be lower. Customers "
    "slow down together only as much as they have before. A payment that the History is too short to show belongs "
    "on the Known tab.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "Will we have enough cash?",
        "Forecasts 13 weeks of cash from invoices, known payments and past cash movements.",
        cash_inputs.INPUTS,
        cash_inputs.INVOICES,
        cash_inputs.TABLES,
    )
    tab = template.workings
    tab.define_formula(names.DATA_OPTIONAL, "TRUE")
    _forecast(tab)
    _word(tab)
    tab.end_printing()
    _summarise(template.summary, tab)
    _list_flows(template.page("Weeks", "Cash flow by week"), tab)
    risk = '"The chance that cash falls under "&MinimumText&" is "&ChanceText&", most likely in week "&LikelyWeek&". "'
    safe = '"Cash should stay above "&MinimumText&": the chance of falling under is <1%. "'
    need = 'IF(Facility>0,"A facility of "&FacilityText&" covers ","No facility is needed in ")'
    under = '"Cash is already under "&MinimumText&", at "&OpeningText&". "'
    headline = f'=IF(Opening<Minimum,{under},IF(ChanceUnder<1%,{safe},{risk}))&{need}&CoverText&" of futures."'
    period = f'"13 weeks to "&{_day_text("OpeningDay+7*ROWS(Weeks)")}&" "&YEAR(OpeningDay+7*ROWS(Weeks))'
    return template.finish(headline, RESULTS, NOTES, "fixed, 2,000 futures", period=period)


def _day_text(day: str) -> str:
    """Return an expression for a day and its month, such as 4 Jan."""
    return f'DAY({day})&" "&{month_name(day)}'


def _forecast(tab: Workings) -> None:
    tab.section("The futures")
    start = 'IF(AsOf="",MAX(Data[Date],Data[Paid],History[Date]),AsOf)'
    tab.step("OpeningDay", "Last day in the opening balance", tab.when_valid(start), DAY)
    sources = "OpeningDay,Data[#All],Known[#All],History[#All],ROWS(Weeks),Receipts"
    tab.named_list("Balances", "Each future's balance by week", f"CASH_PATHS(Opening,{sources})")
    needed = "MAX(FACILITY_NEEDED(Balances,Minimum,Cover),Minimum-Opening)"
    tab.step("Facility", "Facility needed", tab.when_valid(needed))
    tab.step("ChanceUnder", "Chance of going under the minimum", tab.when_valid("SUM(FirstUnder)"), styles.PERCENT)
    tab.step("LikelyWeek", "Likeliest first week", "=IF(ChanceUnder=0,0,MATCH(MAX(FirstUnder),FirstUnder,0))", "0")
    for name, label, column in [
        ("Closing", "Expected closing balance", "ExpectedBalances"),
        ("ClosingLow", "Its 5th percentile", "Percentile5"),
        ("ClosingHigh", "Its 95th percentile", "Percentile95"),
    ]:
        tab.step(name, label, tab.when_valid(f"INDEX({column},ROWS(Weeks))"))

    tab.section("Expected cash flow")
    rows: list[dict[str, Content]] = [{"Weeks": week} for week in _WEEKS]
    rows[0]["WeekEnds"] = tab.when_valid(f"INDEX(CASH_TABLE({sources}),Weeks+1,{{1,2,3,4,5,6}})")
    fields = [
        Field("Weeks", "Week", number_format="0"),
        Field("WeekEnds", "Ending", number_format=DAY),
        *(Field(name, heading) for name, heading in _SOURCES.items()),
        Field("NetFlows", "Net"),
        Field("ExpectedBalances", "Balance", "=N(Opening)+SUMPRODUCT((Weeks<={Weeks})*NetFlows)"),
    ]
    grid(tab, fields, rows)

    tab.section("The balance's range")
    fields = [Field(name, name.replace("Percentile", "Percentile ")) for name in _EDGES]
    table = tab.when_valid("INDEX(BALANCE_TABLE(Balances,Minimum),Weeks+1,{2,3,4,6,7,8,9})")
    fields.append(Field("FirstUnder", "First under", number_format=styles.PERCENT))
    grid(tab, fields, [{_EDGES[0]: table}, *[{}] * (len(_WEEKS) - 1)])

    tab.section("The customers with most in doubt")
    tab.named_list("Debtors", "Each customer who owes", "INVOICE_FORECAST(Data[#All],OpeningDay,ROWS(Weeks))")
    tab.step("DebtorCount", "How many owe", tab.when_valid("ROWS(Debtors)-1"), "0")
    tab.step("OwedInAll", "What they owe", tab.when_valid("IF(DebtorCount=0,0,SUM(INDEX(Debtors,0,2)))"))
    rows = [{"DebtorRows": f"=1+MIN({row},DebtorCount)"} for row in _LISTED]
    rows[0]["DebtorNames"] = tab.when_valid("INDEX(Debtors,DebtorRows,{1,2,3,4,5})")
    fields = [Field("DebtorRows", "Row", number_format="0"), Field("DebtorNames", "Customer")]
    grid(tab, [*fields, *(Field(name, heading) for name, heading in _OWED.items())], rows)


def _word(tab: Workings) -> None:
    start_wording(tab)
    tab.chance_text("ChanceText", "Chance of going under", "ChanceUnder")
    tab.step("CoverText", "Share of futures covered", '=ROUND(100*N(Cover),4)&"%"')
    tab.step("LikelyDayText", "End of the likeliest week", f"={_day_text('INDEX(WeekEnds,MAX(1,LikelyWeek))')}")
    tab.step("Largest", "Largest balance", "=MAX(ABS(N(Opening)),MAX(Percentile95),-MIN(Percentile5))")
    tab.chart_unit("Scale", "Largest")
    flows = ",".join(_SOURCES)
    tab.step("LargestFlow", "Largest flow of a week", f"=MAX(MAX({flows}),-MIN({flows}))")
    tab.chart_unit("TableScale", "LargestFlow/10")
    tab.step("Decimals", "Decimals in the tables", "=IF(LargestFlow<100,2,0)", "0")
    tab.amount_headings()
    tab.amount_text("MinimumText", "Minimum", "N(Minimum)", typed=True)
    _round_to_precision(tab)
    for name, label, amount in [
        ("FacilityText", "Facility", "FacilityUp"),
        ("OpeningText", "Opening balance", "N(Opening)"),
        ("ClosingText", "Closing balance", "Closing"),
        ("ClosingLowText", "Its 5th percentile", "ROUND(ClosingLow,RangePlaces)"),
        ("ClosingHighText", "Its 95th percentile", "ROUND(ClosingHigh,RangePlaces)"),
        ("OwedText", "Open invoices", "OwedInAll"),
        ("CollectedText", "Expected from them", "SUM(FromOpen)"),
    ]:
        tab.amount_text(name, label, amount)


def _round_to_precision(tab: Workings) -> None:
    """Keep only the digits of the tail figures that other random futures would also give.

    The facility's standard error is half the way to the percentile that is two binomial standard errors higher.
    """
    tab.step("Futures", "Futures that CASH_PATHS draws", 2000, "0")
    higher = "MIN(Cover+2*SQRT(Cover*(1-Cover)/Futures),(1+Cover)/2)"
    error = f"MAX(FACILITY_NEEDED(Balances,Minimum,{higher})-Facility,0)/2"
    tab.step("FacilityError", "Facility's sampling error", tab.when_valid(error))
    tab.step("FacilityPower", "Its leading digit's place", "=IF(Facility>0,10^INT(LOG10(Facility)),1)", styles.GENERAL)
    finer = "SUMPRODUCT(--(FacilityPower/{100,50,20,10,5,2}<FacilityError))"
    step = f"=FacilityPower/CHOOSE(1+{finer},100,50,20,10,5,2,1)"
    tab.step("FacilityStep", "A round step no finer than that error", step, styles.GENERAL)
    rounded_up = "=ROUNDUP(ROUND(Facility/FacilityStep,9),0)*FacilityStep"
    tab.step("FacilityUp", "Facility, rounded up so that it still covers", rounded_up)
    places = "=IF(ClosingHigh>ClosingLow,1-INT(LOG10(ClosingHigh-ClosingLow)),15)"
    tab.step("RangePlaces", "Decimals that give the closing range's width two digits", places, "0")


def _shown(amount: str) -> str:
    return f"FIXED({amount}/TableScale,Decimals)"


def _in_units(heading: str) -> str:
    return when_checked(f'="{heading}"&InUnits&TableScaleText', heading)


def _summarise(page: Summary, tab: Workings) -> None:
    week = '=IF(ChanceUnder<1%,"none","Week "&LikelyWeek)'
    page.figures(
        Figure("Chance of going under", "=ChanceText", '="at a week\'s end, minimum "&MinimumText'),
        Figure("Likeliest first week", week, '=IF(ChanceUnder<1%,"","ending "&LikelyDayText)'),
        Figure('="Facility"&InUnits', "=FacilityText", '="covers "&CoverText&" of futures"'),
        Figure("Expected in week 13", "=ClosingText", '="90% range: "&ClosingLowText&" to "&ClosingHighText'),
    )
    tab.section("The fan, as layers that stack")
    finding = '="Cash is expected to go from "&OpeningText&" to "&ClosingText'
    title = tab.caption("Title", finding)
    scale = charts.scaled(tab.caption("Scale", '="Balance"&InUnits&ScaleText', " "))
    fields = [
        Field("FanDays", "Week ending"),
        Field("FanExpected", "Expected"),
        Field("FanLine", "Minimum", "=N(Minimum)/Scale"),
        *(Field(name, heading, 0) for name, heading in charts.FAN_LAYERS.items()),
    ]
    rows: list[dict[str, Content]] = [
        {"FanDays": f"={_day_text('OpeningDay')}", "FanExpected": "=N(Opening)/Scale", "FanBase": "={FanExpected}"}
    ]
    for row in _WEEKS:
        edges = [f"INDEX({edge},{row})" for edge in _EDGES]
        rises = [f"={edges[0]}/Scale", *(f"=({upper}-{lower})/Scale" for lower, upper in pairwise(edges))]
        day, expected = _day_text(f"OpeningDay+7*{row}"), f"=INDEX(ExpectedBalances,{row})/Scale"
        rows.append({"FanDays": f"={day}", "FanExpected": expected, **dict(zip(charts.FAN_LAYERS, rises, strict=True))})
    grid(tab, fields, rows)
    plots = [
        Plot("Expected", cells_of(tab, "FanExpected")),
        Plot("Minimum", cells_of(tab, "FanLine"), styles.ORANGE, "dashes"),
    ]
    layers = [cells_of(tab, name) for name in charts.FAN_LAYERS]
    page.charts(charts.fan(title, cells_of(tab, "FanDays"), layers, plots, scale, every=2), rows=16)

    page.section("Where the cash comes from and goes")
    labels = ["Invoices that are open", "Invoices not yet raised", "Known payments and receipts", "Other, from history"]
    lines = [("Opening balance", "Opening"), *zip(labels, (f"SUM({name})" for name in _SOURCES), strict=True)]
    lines.append(("Closing balance", "Closing"))
    table = [[label, f"={_shown(amount)}"] for label, amount in lines]
    page.table(
        [9, 3],
        [_in_units("Expected"), "13 weeks"],
        *table,
        chosen='"Closing balance"',
    )
    gap = '=IF(COUNT(History[Amount])=0,"No history was given, so nothing is paid out but the known payments.","")'
    page.sentence(gap)
    debtors = [
        [
            f'=IF({row}>DebtorCount,"",{figure})'
            for figure in [f"INDEX(DebtorNames,{row})", *(_shown(f"INDEX({name},{row})") for name in _OWED)]
        ]
        for row in _LISTED
    ]
    owed = '="Of "&OwedText&" in open invoices, expect "&CollectedText&" within 13 weeks"'
    top = ['="Most in doubt"&TableScaleText', "Open", "Overdue", "Expected", "Later or never"]
    page.optional_table("DebtorCount>0", owed, [4, 2, 2, 2, 2], [top, *debtors])


def _list_flows(page: Summary, tab: Workings) -> None:
    page.section(_in_units("Expected cash flow and balance"))
    columns = [*_SOURCES, "ExpectedBalances"]
    rows = [
        [
            f'=IF(InputsValid,"{week}: "&{_day_text(f"OpeningDay+7*{week}")},"{week}")',
            *(f"={_shown(f'INDEX({name},{week})')}" for name in columns),
        ]
        for week in _WEEKS
    ]
    total = ["Total", *(f"={_shown(f'SUM({name})')}" for name in _SOURCES), ""]
    page.table([2] * 6, ["Week ending", *_SOURCES.values(), "Balance"], *rows, total, chosen='"Total"')
    page.section(_in_units("The balance at each week's end"))
    tab.section("The chance of having gone under, by week")
    ranges = []
    for week, (label, *_) in zip(_WEEKS, rows, strict=True):
        tab.chance_text(f"UnderBy{week}Text", f"By week {week}", f"SUMPRODUCT((Weeks<={week})*FirstUnder)")
        ends = (f"={_shown(f'INDEX({name},{week})')}" for name in ("Percentile5", "Percentile95"))
        ranges.append([label, *ends, f"=UnderBy{week}Text"])
    headings = ["Week ending", "Low (1 in 20 is lower)", "High (1 in 20 is higher)", "Under the minimum by then"]
    page.table([2, 3, 3, 4], headings, *ranges)
    page.line("Figures are rounded, so their last digits may not add up.", replace(styles.NOTE, vertical="bottom"))
