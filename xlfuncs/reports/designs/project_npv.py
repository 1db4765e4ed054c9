"""A project's net present value: an ordinary cash-flow model, with uncertain inputs for `xlfuncs simulate`."""

from openpyxl.chart import ScatterChart

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, charts, rules, styles
from xlfuncs.reports.parts.grids import Field, cells_of, grid
from xlfuncs.reports.parts.ranges import UNIT, UNITS, start_wording
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.workings import Workings
from xlfuncs.workbook import report_names as names

MOST_YEARS = 30


def _three_points(name: str, label: str, low: float, likely: float, high: float, unit: str) -> list[Input]:
    between = rules.number(f"a number no less than {name}Low", f"{{0}}>=N({name}Low)")
    above = f"AND({{0}}>N({name}Low),{{0}}>=N({name}Likely))"
    top = rules.number(f"a number above {name}Low, and no less than {name}Likely", above)
    return [
        Input(f"{name}Low", f"{label}, lowest", low, unit, rules.number(), "It cannot be less than this."),
        Input(f"{name}Likely", f"{label}, most likely", likely, unit, between, "The figure in your plan."),
        Input(f"{name}High", f"{label}, highest", high, unit, top, "It cannot be more than this."),
    ]


# fmt: off
INPUTS = {
    "The investment": _three_points("Capex", "Capex", 900, 1000, 1400, UNIT),
    "Each year's trading": [
        Input("VolumeMean", "Volume, expected", 100, "units a year", rules.POSITIVE, "The figure in your plan."),
        Input("VolumeSpread", "Volume, standard deviation", 15, "units a year", rules.POSITIVE,
              "Two times in three, volume is within this of the plan."),
        *_three_points("Price", "Price", 9, 10, 11, "for one unit"),
        *_three_points("UnitCost", "Unit cost", 6.5, 7, 8, "for one unit"),
    ],
    "The valuation": [
        Input("Years", "Years of trading", 5, "years", rules.whole(1, MOST_YEARS), "Alike, and paid at their ends."),
        Input("DiscountRate", "Discount rate", 0.1, "percent", rules.PROBABILITY, "For a year.", styles.PERCENT),
        UNITS,
    ],
}
# fmt: on

_DATED = "SUMPRODUCT(ISNUMBER(Data[Year])*ISNUMBER(Data[Amount])*ISNUMBER(MATCH(Data[Year],YearNumbers,0)))"
DATA = Data(
    "Optional. Other cash flows, such as a scrap value. Money paid out is negative, and year 0 is today.",
    [Column("Year", rules.whole(0, MOST_YEARS)), Column("Amount", rules.number(), kind="amount")],
    [
        (
            f"COUNTA(Data[Amount])={_DATED}",
            f"On the Data tab, each Amount must be a number, beside a whole Year from 0 to {MOST_YEARS}.",
        )
    ],
)

RESULTS = {"NetPresentValue": "The NPV at the most likely inputs. A simulation reports it as NPV."}

NOTES = {
    "The figures": "Those that the template starts with are invented. The Inputs tab has the ones used here.",
    "The simulation": "xlfuncs report runs it, as do xlfuncs simulate and the Simulate button in Excel for Windows.",
    "To extend it": "Add rows or columns on the Workings tab as in any model. Wrap a distribution in UNCERTAIN to draw "
    "from it, and a result in OUTCOME to report it.",
    "When it misleads": "Each input is drawn once and holds for every year, and the four are independent. If price and "
    "volume move together, tie them with CORRELATE. There is no tax, inflation or working capital.",
}

# The name of each draw, its label, its distribution, and its value at rest.
_DRAWS = [
    ("Capex", "Capex", "DIST_PERT(CapexLow,CapexLikely,CapexHigh)", "CapexLikely"),
    ("Volume", "Volume", "DIST_NORMAL(VolumeMean,VolumeSpread)", "VolumeMean"),
    ("UnitPrice", "Price", "DIST_TRIANGULAR(PriceLow,PriceLikely,PriceHigh)", "PriceLikely"),
    ("UnitCost", "Unit cost", "DIST_TRIANGULAR(UnitCostLow,UnitCostLikely,UnitCostHigh)", "UnitCostLikely"),
]
# The name of each cell that `report` fills, and the finding that it asks for.
_FINDINGS = {
    "MeanValue": "mean",
    "LowValue": "p5",
    "HighValue": "p95",
    "ProbabilityLoss": "under_zero",
    "TopDriver": "driver 1",
    "TopShare": "share 1",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "Is this project worth its cost?",
        "Values a project from its cash flows. A simulation gives the range of that value, and the chance of a loss.",
        INPUTS,
        DATA,
    )
    _value(template.workings)
    template.workings.end_printing()
    _summarise(template.summary, template.workings)
    simulated = '"The mean NPV is "&MeanText&", and the chance of a loss is "&LossText&". "'
    headline = f'=IF(Simulated,{simulated},"")&"At the most likely inputs the NPV is "&ValueText&"."'
    return template.finish(headline, RESULTS, NOTES, seed='=IF(Simulated,"fixed","none")')


def _simulated(page: Summary, tab: Workings) -> None:
    """Show the simulation's findings. Their cells are empty until `report` fills them."""
    tab.section("What xlfuncs report finds by simulating")
    tab.step(names.TRIALS, "Trials", None, "#,##0")
    tab.define(names.FINDINGS, tab.address(0, span=2, rows=len(_FINDINGS)))
    for name, finding in _FINDINGS.items():
        tab.step(name, f"NPV {finding}", None)
    tab.step("Simulated", "It has been simulated", "=ISNUMBER(MeanValue)", styles.TRUTH)
    tab.step("SimulatedDigits", "Digits that the trials support", 2, styles.GENERAL)
    for name in ("Mean", "Low", "High"):
        tab.amount_text(f"{name}Text", f"{name}, in words", f"N({name}Value)", "SimulatedDigits")
    tab.chance_text("LossText", "Chance of a loss", "N(ProbabilityLoss)")
    tab.chance_text("TopShareText", "Share of the variance", "N(TopShare)")
    rows = [
        ['="NPV"&InUnits', f'="Over "&FIXED({names.TRIALS},0)&" trials"'],
        ["Mean", "=MeanText"],
        ["90% range, equal-tailed", '=LowText&" to "&HighText'],
        ["Chance of a loss", "=LossText"],
        ["Largest source of risk", '=IF(ISTEXT(TopDriver),TopDriver&", with "&TopShareText&" of the variance","none")'],
    ]
    page.optional_table("Simulated", "What the uncertainty does to the value", [6, 6], rows)


def _value(tab: Workings) -> None:
    tab.section("What is uncertain")
    for name, label, distribution, likely in _DRAWS:
        tab.step(f"{name}Belief", f"{label}, distribution", tab.when_valid(distribution))
        tab.step(name, label, f'=UNCERTAIN({name}Belief,"{label}",{likely})')
    tab.section("The value")
    value = '=OUTCOME(SUMPRODUCT(CashFlows/(1+DiscountRate)^YearNumbers),"NPV")'
    tab.step("NetPresentValue", "Net present value", value, "#,##0.0")
    tab.section("Cash flows")
    other = "=SUMIFS(Data[Amount],Data[Year],{YearNumbers})"
    fields = [
        Field("YearNumbers", "Year", number_format="0"),
        Field("Revenues", "Revenue", "=IF({YearNumbers}<=Years,Volume*UnitPrice,0)"),
        Field("Costs", "Costs", "=IF({YearNumbers}<=Years,-Volume*UnitCost,0)"),
        Field("OtherFlows", "Capex and other", other),
        Field("CashFlows", "Cash flow", "=SUM({Revenues}:{OtherFlows})"),
    ]
    today = {"YearNumbers": 0, "Revenues": None, "Costs": None, "OtherFlows": f"{other}-Capex"}
    grid(tab, fields, [today, *({"YearNumbers": year} for year in range(1, MOST_YEARS + 1))])


def _summarise(page: Summary, tab: Workings) -> None:
    start_wording(tab)
    tab.amount_text("ValueText", "Net present value", "NetPresentValue")
    tab.amount_text("YearlyText", "Cash flow in year 1", "INDEX(CashFlows,2)")
    rows = []
    for name, label, _, _ in _DRAWS:
        amounts = {
            "Plan": name,
            "Average": f"EXPECTED_VALUE({name}Belief)",
            "From": f"INDEX(CREDIBLE_INTERVAL({name}Belief),1,1)",
            "To": f"INDEX(CREDIBLE_INTERVAL({name}Belief),1,2)",
        }
        for part, amount in amounts.items():
            tab.step(f"{name}{part}", f"{label}, {part.lower()}", f"={amount}")
            tab.amount_text(f"{name}{part}Text", "In words", f"{name}{part}")
        rows.append([label, f"={name}PlanText", f"={name}AverageText", f'={name}FromText&" to "&{name}ToText'])
    page.figures(
        Figure('="NPV as planned"&InUnits', "=ValueText", '="at "&ROUND(100*DiscountRate,2)&"% a year"'),
        Figure('="Capex"&InUnits', "=CapexPlanText", "paid today"),
        Figure('="Cash flow in year 1"&InUnits', "=YearlyText", '="trading ends with year "&Years'),
    )
    page.charts(_running_value(tab))
    page.section("What is uncertain")
    page.table([3, 3, 3, 3], ["Input", "Most likely", "Mean", "90% range, equal-tailed"], *rows)
    caution = "Where an input's mean is worse than its most likely value, the NPV above is too hopeful."
    page.sentence(f'=IF(Simulated,"","{caution}")')
    _simulated(page, tab)


def _running_value(tab: Workings) -> ScatterChart:
    tab.section("The chart")
    tab.step("LastYear", "Last year with a cash flow", tab.when_valid("MAX(Years,Data[Year])"), "0")
    tab.step("LastShort", "Last year that ends under zero", "=SUMPRODUCT(MAX((ValuesSoFar<0)*(ChartYears+1)))-1", "0")
    tab.chart_unit("ChartUnit", "MAX(ABS(Capex),ABS(NetPresentValue))")
    finding = (
        '=IF(NetPresentValue<0,"As planned, it never pays back","As planned, it pays back in year "&(LastShort+1))'
    )
    title = tab.caption("Title", finding)
    up = tab.caption("Upright axis", '="Present value so far"&InUnits&ChartUnitText', " ")
    across = tab.caption("Level axis", '="Year"', " ")
    so_far = "=SUMPRODUCT((YearNumbers<={ChartYears})*CashFlows/(1+DiscountRate)^YearNumbers)/ChartUnit"
    fields = [Field("ChartYears", "Year", number_format="0"), Field("ValuesSoFar", "Present value so far", so_far)]
    grid(tab, fields, [{"ChartYears": f"=MIN({year},LastYear)"} for year in range(MOST_YEARS + 1)])
    plot = charts.Plot("", cells_of(tab, "ValuesSoFar"), look="dotted line")
    scales = charts.Scale(styles.GENERAL, across), charts.scaled(up)
    return charts.scatter(title, cells_of(tab, "ChartYears"), [plot], *scales)
