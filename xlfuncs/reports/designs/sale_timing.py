"""When to sell: the months whose forecast price clears a minimum, and the chance that each really does."""

from dataclasses import replace

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, history, history_charts, rules
from xlfuncs.reports.parts.grids import DAY, MEASURED, Field, grid
from xlfuncs.reports.parts.ranges import EQUAL_TAILED, LEVEL, UNIT, UNITS, word_range
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, PROSE
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.workings import Workings

PRICES = history.History("MonthlyPrices", "PricedMonths")
_ROWS = range(1, 13)
_YEARS = 20
_EVENTS = ["FirstEvent", "SecondEvent", "ThirdEvent"]

# fmt: off
INPUTS = {
    "The sale": [
        Input("Minimum", "Least price that you need", 460, UNIT, rules.number(), "After fees, if you must pay any."),
        replace(history.HORIZON, rule=rules.whole(1, len(_ROWS)), note="Months, or quarters if prices are quarterly."),
        LEVEL,
        UNITS,
    ],
    "Coming events": [
        Input(name, "An event that you expect", None, "text", rules.words(40).or_blank(),
              "Optional, such as May: a new station opens. It is listed, and moves no figure.", GENERAL)
        for name in _EVENTS
    ],
}
# fmt: on

_SAMPLE = sample("sale-timing")
DATA = Data(
    f"Paste in past prices, in any order. Those of the same month are averaged, and the last {_YEARS} years are used.",
    [
        Column("Date", rules.DATE, DAY, _SAMPLE["Date"], kind="date"),
        Column("Price", rules.number(), sample=_SAMPLE["Price"]),
    ],
    history.data_checks("Price"),
)

RESULTS = {
    "BestMonth": "The month most likely to clear Minimum, as text. A tie, to a percent, goes to the higher forecast.",
    "BestChance": "The chance that it does.",
    "BestPrice": "Its forecast price.",
}

NOTES = {
    "The figures": "The prices and the minimum that the template starts with are invented. The Inputs and Data tabs "
    "have the ones used here.",
    "The rule of thumb": "It adds the usual miss to the minimum, and looks for months forecast above that. A month "
    "that only just passes clears the minimum about four times in five, or less far ahead. Go by the chance.",
    **history.NOTES,
    "When it misleads": "The prices are a month's average, and one sale strays further. No history holds a turn in "
    "the market. Waiting has costs, such as interest and upkeep, that are not counted here.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "When should we sell?",
        "Forecasts a price from its history, and gives each coming month's chance of clearing a minimum.",
        INPUTS,
        DATA,
    )
    tab = template.workings
    _choose(tab)
    history.read(tab, PRICES)
    history.examine(tab, PRICES)
    history.forecast(tab, PRICES, len(_ROWS))
    tab.end_printing()
    _word(tab)
    _summarise(template.summary, tab)
    _average(tab)
    sell = '"Sell in "&BestMonth&": the chance of clearing "&MinimumText&" is "&BestChanceText&"."'
    none = '"No "&PeriodName&" is likely to clear "&MinimumText&". The best is "&BestMonth&", at "&BestChanceText&"."'
    return template.finish(f"=IF(BestChance>50%,{sell},{none})", RESULTS, NOTES, history.SEED)


def _average(tab: Workings) -> None:
    """Add each month's average price, since the forecasting formulas would add up a month's rows."""
    tab.section("Prices by month, newest first")
    tab.step("FirstDate", "Oldest date", "=MIN(Data[Date])", DAY)
    tab.step("LastDate", "Newest date with a price", "=SUMPRODUCT(MAX(ISNUMBER(Data[Price])*Data[Date]))", DAY)
    within = 'Data[Date],">="&{AllMonths},Data[Date],"<"&EDATE({AllMonths},1)'
    priced = f'IF(COUNTIFS({within},Data[Price],"<>"),{{AllMonths}},"")'
    fields = [
        Field("AllMonths", "Month", number_format=DAY),
        Field("PricedMonths", "If it has a price", f'=IF(EDATE({{AllMonths}},1)<=FirstDate,"",{priced})', DAY),
        Field("MonthlyPrices", "Average", f'=IF({{PricedMonths}}="","",AVERAGEIFS(Data[Price],{within}))'),
    ]
    grid(tab, fields, [{"AllMonths": f"=EOMONTH(LastDate,-{back + 1})+1"} for back in range(12 * _YEARS)])


def _choose(tab: Workings) -> None:
    tab.section("The best month")
    tab.step("TopChance", "Highest chance, to the nearest percent", "=ROUND(MAX(Chances),2)", "0%")
    tab.step("BestStep", "Periods ahead", "=MATCH(MAX(Contenders),Contenders,0)", GENERAL)
    tab.step("BestChance", "Its chance of clearing the minimum", "=INDEX(Chances,BestStep)", PERCENT)
    tab.step("BestMonth", "Its month", "=INDEX(MonthTexts,BestStep)")
    for name, label, column in [
        ("BestPrice", "Its forecast", "AheadForecasts"),
        ("BestLow", "Low end of its range", "AheadLows"),
        ("BestHigh", "High end of its range", "AheadHighs"),
    ]:
        tab.step(name, label, f"=INDEX({column},BestStep)", MEASURED)
    tab.step("Target", "Minimum plus the usual miss", tab.when_valid("Minimum+UsualMiss"), MEASURED)
    tab.step("Passing", "Periods forecast above that", "=SUMPRODUCT(ISNUMBER(AheadDates)*(AheadForecasts>Target))", "0")

    tab.section("Each period's chance")
    chance = f"PROB_ABOVE({PRICES.call('FORECAST_DIST', '{Leads}', '{Leads}')},Minimum)"
    contends = 'IF(ROUND({Chances},2)=TopChance,INDEX(AheadForecasts,{Leads}),"")'
    ahead = '=IF({{Leads}}>Horizon,"",{})'
    fields = [
        Field("MonthTexts", "Month", ahead.format(history.month_text("INDEX(AheadDates,{Leads})"))),
        Field("Leads", "Periods ahead", number_format=GENERAL),
        Field("Chances", "Chance", tab.when_valid(ahead.format(chance)[1:]), PERCENT),
        Field("Contenders", "Forecast, if best", ahead.format(contends)),
    ]
    grid(tab, fields, [{"Leads": row} for row in _ROWS])


def _word(tab: Workings) -> None:
    word_range(tab, "BestLow", "BestHigh")
    tab.chance_text("BestChanceText", "Chance in the best month", "BestChance")
    for row in _ROWS:
        tab.chance_text(f"Chance{row}Text", f"Chance, {row} ahead", f"N(INDEX(Chances,{row}))")
    tab.amount_headings()
    for name, label in [
        ("Minimum", "Least price"),
        ("Target", "Minimum plus the usual miss"),
        ("BestPrice", "Forecast for the best month"),
        ("BestLow", "Low end of its range"),
        ("BestHigh", "High end of its range"),
    ]:
        tab.amount_text(f"{name}Text", label, name, "Digits")
    for row in _ROWS:
        for name in "Forecast", "Low", "High":
            tab.amount_text(f"{name}{row}Text", f"{name}, {row} ahead", f"N(INDEX(Ahead{name}s,{row}))", "Digits")
    history_charts.word_parts(tab)


def _summarise(page: Summary, tab: Workings) -> None:
    record = history.record(tab)
    page.figures(
        Figure("Best month", "=BestMonth", '="forecast "&BestPriceText&InUnits'),
        Figure('=LevelText&" range"&InUnits', '=BestLowText&" to "&BestHighText', EQUAL_TAILED),
        Figure("Chance of clearing", "=BestChanceText", '="the minimum of "&MinimumText'),
    )
    passing = '"The forecast is above "&TargetText&" in "&Passing&" of the next "&Horizon&" "&PeriodName&"s"'
    fan, trend, season = history_charts.draw(tab, PRICES, f"={passing}", "Minimum", len(_ROWS))
    page.section("What drove the past")
    page.charts(trend, season, rows=9)
    page.sentence(history.BASIS)
    page.section("What is coming")
    page.charts(fan, rows=13)
    events = "&".join(f'IF({name}="",""," \N{BULLET} "&{name})' for name in _EVENTS)
    none = '"No coming events are listed on the Inputs tab."'
    page.line(f'=IF({"&".join(_EVENTS)}="",{none},"Not in the forecast:"&{events})', replace(PROSE, wrap=True), 32)
    page.section("The range to expect")
    rows = [
        [
            f'=IF(InputsValid,INDEX(MonthTexts,{row}),"")',
            *(
                f'=IF({row}>Horizon,"",{figure})'
                for figure in [
                    f"Forecast{row}Text",
                    f'Low{row}Text&" to "&High{row}Text',
                    f'IF(Holdout=0,"untested",IF(INDEX(AheadForecasts,{row})>Target,"Yes","No"))',
                    f"Chance{row}Text",
                ]
            ),
        ]
        for row in _ROWS
    ]
    rule = '=IF(InputsValid,"Forecast above "&TargetText,"Rule of thumb")'
    headings = ['="Price"&InUnits', "Forecast", '=LevelText&" range"', rule, "Chance of clearing"]
    page.table([2, 2, 3, 3, 2], headings, *rows, chosen="BestMonth")
    page.sentence('=IF(Holdout=0,"","The rule of thumb looks above "&TargetText&": the minimum plus the usual miss.")')
    page.sentence(record)
    page.sentence(
        '="With a minimum above "&BestPriceText&", "&BestMonth&" is more likely to miss it than to clear it."'
    )
