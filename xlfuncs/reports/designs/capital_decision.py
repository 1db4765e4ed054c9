"""Raise capital or wait: a forecast range, a line that must not be crossed, and the cost of each mistake."""

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, capital_raise, rules
from xlfuncs.reports.parts.density_chart import density_chart
from xlfuncs.reports.parts.ranges import LEVEL, UNIT, UNITS
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.workings import Workings

_LOW = rules.number("a number, and above 0 unless Family is normal", 'OR({0}>0,TRIM(Family)="normal")')
_HIGH = rules.number("a number above Low", "{0}>N(Low)")
_FAMILY = rules.one_of("gamma", "lognormal", "normal")
_OWN = rules.PROBABILITY.or_blank()

# fmt: off
INPUTS = {
    "The forecast": [
        Input("Low", "Low end of the range", 191, UNIT, _LOW, "A bad outcome, though not the worst."),
        Input("High", "High end of the range", 320, UNIT, _HIGH, "A good outcome, though not the best."),
        LEVEL,
        Input("Family", "Shape of the forecast", "gamma", "choice", _FAMILY,
              "Gamma suits sales. Choose normal for a figure that can be negative."),
    ],
    "The decision": [
        *capital_raise.INPUTS,
        Input("OwnProbability", "Own chance of falling short", None, "percent", _OWN,
              "Optional. When filled, it replaces the chance from the range.", PERCENT),
    ],
    "The wording": [
        Input("Measure", "What is forecast", "Next month's sales", "text", rules.words(40), "Shown under the chart."),
        UNITS,
    ],
}
# fmt: on

DATA = Data(
    "Optional. List your past ranges, at the same level, beside what happened, and the Summary says how often they "
    "held. Paste in as many rows as you have.",
    [
        Column("Period", number_format="mmm yyyy", kind="any", required=False),
        *(Column(name, rules.number()) for name in ("Low", "High", "Actual")),
    ],
    [
        (
            "COUNTA(Data[Actual])=SUMPRODUCT(ISNUMBER(Data[Low])*ISNUMBER(Data[High])*ISNUMBER(Data[Actual]))",
            "On the Data tab, each row with an Actual must have numbers for Low, High and Actual.",
        )
    ],
)

RESULTS = {
    "Expected": "The mean of the forecast.",
    "ProbabilityShort": "The chance of falling short: your own if you gave one, or else that from the range.",
    **capital_raise.RESULTS,
}

NOTES = {
    "The figures": "Those that the template starts with are invented. The Inputs tab has the ones used here.",
    "The range": "It is equal-tailed: an outcome is as likely to be under it as over it. The forecast is the "
    "distribution of the chosen shape that passes through both ends.",
    **capital_raise.NOTES,
    "When it misleads": "People tend to give ranges that are too narrow, so test yours on the Data tab. Far outside "
    "the range, the chance depends on the shape: try another. If falling short would end the company, count that in "
    "the loss, since an average does not.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "Raise capital now, or wait?",
        "Turns a forecast range and the cost of two mistakes into a decision, and shows what would reverse it.",
        INPUTS,
        DATA,
    )
    _forecast(template.workings)
    capital_raise.decide(template.workings)
    template.workings.end_printing()
    capital_raise.word(template.workings, {"Expected": "Expected value"})
    _summarise(template.summary, template.workings)
    return template.finish(f"={capital_raise.VERDICT}", RESULTS, NOTES)


def _forecast(tab: Workings) -> None:
    tab.section("The forecast")
    tab.step("Outlook", "Distribution through the range", tab.when_valid("DIST_FROM_INTERVAL(Low,High,Level,Family)"))
    tab.step("Expected", "Expected value", "=EXPECTED_VALUE(Outlook)")
    tab.step("RangeChance", "Chance of falling short, from the range", "=PROB_BELOW(Outlook,Threshold)", "0.00%")
    tab.step("UsesOwn", "An own chance replaces it", "=ISNUMBER(OwnProbability)", TRUTH)
    chance = tab.when_valid("IF(UsesOwn,OwnProbability,RangeChance)")
    tab.step("ProbabilityShort", "Chance of falling short, as used", chance, "0.00%")
    tab.step("PastCount", "Past ranges with an outcome", "=COUNT(Data[Actual])", GENERAL)
    held = tab.when_valid("IF(PastCount=0,0,ROUND(PastCount*INTERVAL_COVERAGE(Data[Actual],Data[Low],Data[High]),0))")
    tab.step("PastHeld", "Those that held it", held, GENERAL)


def _summarise(page: Summary, workings: Workings) -> None:
    workings.chance_text("RangeChanceText", "Chance of falling short, from the range", "RangeChance", "Decimals")
    page.figures(
        Figure('="Expected"&InUnits', "=ExpectedText", "=Measure"),
        capital_raise.RANGE,
        Figure("Chance of falling short", "=ChanceText", '=IF(UsesOwn,"your own estimate","under "&ThresholdText)'),
    )
    finding = '=IF(UsesOwn,"From the range alone, ","")&RangeChanceText&" of outcomes fall under "&ThresholdText'
    page.charts(density_chart(workings, "Outlook", "RangeChance", finding, "=Measure&InUnits"))

    page.section("What each choice would cost")
    page.table(
        [3, 3, 3, 3],
        ['="Loss"&InUnits', "If we fall short", "If we do not", "Expected loss"],
        ["Wait", "=LossIfShortText", '="0"', "=WaitLossText"],
        ["Raise", '="0"', "=LossIfNeedlessText", "=RaiseLossText"],
        chosen="Decision",
    )
    capital_raise.show_reversals(page, 'IF(UsesOwn,"not used",{})')
    page.section("What knowing more is worth")
    page.sentence(f"={capital_raise.WORTH}")
    record = '"Past ranges held in "&PastHeld&" of "&PastCount&" periods, against the "&LevelText&" claimed."'
    page.sentence(f'=IF(PastCount=0,"The range is untested: no past ranges are listed on the Data tab.",{record})')
