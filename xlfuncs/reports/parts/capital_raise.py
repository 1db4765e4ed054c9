"""Whether to raise capital or wait. A template supplies the names Outlook, ProbabilityShort, Low and High."""

from collections.abc import Mapping

from xlfuncs.reports.parts import rules
from xlfuncs.reports.parts.inputs import Input
from xlfuncs.reports.parts.ranges import EQUAL_TAILED, UNIT, word_range
from xlfuncs.reports.parts.styles import AMOUNT, GENERAL, TRUTH
from xlfuncs.reports.parts.summary import Figure, Summary
from xlfuncs.reports.parts.workings import Workings

# fmt: off
INPUTS = [
    Input("Threshold", "Capital is needed under", 200, UNIT, rules.number(), "Anything lower is falling short."),
    Input("LossIfShort", "Loss if we wait and fall short", 500, UNIT, rules.POSITIVE,
          "How much worse off we are than if we had raised in time."),
    Input("LossIfNeedless", "Loss if we raise needlessly", 50, UNIT, rules.POSITIVE,
          "Fees, interest and dilution that we could have avoided."),
]
# fmt: on

RESULTS = {
    "Decision": "Raise or Wait, whichever has the lower expected loss. A tie is Wait.",
    "Breakeven": "The chance of falling short above which raising pays.",
}
NOTES = {
    "Expected loss": "The loss from a mistake, times the chance of making it. Waiting is a mistake if we fall short, "
    "and raising is one if we do not.",
}

REASON = '": the chance of falling short is "&ChanceText&", and raising pays above "&BreakevenText&"."'
VERDICT = f"Decision&{REASON}"
WORTH = '"Knowing the outcome before we decide would be worth at most "&CertaintyText&InUnits&"."'
RANGE = Figure('=LevelText&" range"&InUnits', '=LowText&" to "&HighText', EQUAL_TAILED)
_SPANS = [6, 3, 3]


def decide(tab: Workings) -> None:
    """Add the decision, and where it flips."""
    tab.section("The decision")
    tab.headings("Loss", "If we fall short", "If we do not")
    tab.define("Actions", tab.address(0, rows=2))
    tab.define("Losses", tab.address(1, span=2, rows=2))
    tab.table_row("Wait", [tab.when_valid("LossIfShort"), 0], [AMOUNT, AMOUNT])
    tab.table_row("Raise", [0, tab.when_valid("LossIfNeedless")], [AMOUNT, AMOUNT])
    tab.step("WaitLoss", "Expected loss of waiting", "=EXPECTED_LOSS(ProbabilityShort,Losses)")
    tab.step("RaiseLoss", "Expected loss of raising", None)
    tab.step("Decision", "Choice with the lower expected loss", "=BEST_ACTION(ProbabilityShort,Losses,Actions)")
    tab.step("Certainty", "Most that certainty is worth", "=VALUE_OF_INFO(ProbabilityShort,Losses)")

    tab.section("Where the decision flips")
    tab.step("Breakeven", "Chance of falling short", "=BREAKEVEN_PROBABILITY(Losses)", "0.00%")
    tab.step("FlipLine", "Line under which capital is needed", "=DIST_PERCENTILE(Outlook,Breakeven)")
    tab.step("Reach", "Most times over that a loss could be wrong", 1000)
    tab.step("InReach", "Such a change could flip it", "=MAX(WaitLoss,RaiseLoss)<=Reach*MIN(WaitLoss,RaiseLoss)", TRUTH)
    tab.step("FlipShort", "Loss if short (0 when out of reach)", "=IF(InReach,LossIfShort*RaiseLoss/WaitLoss,0)")
    tab.step(
        "FlipNeedless", "Loss if needless (0 when out of reach)", "=IF(InReach,LossIfNeedless*WaitLoss/RaiseLoss,0)"
    )


def word(tab: Workings, amounts: Mapping[str, str]) -> None:
    """Word the decision, and other named amounts by their labels, to as many digits as the range."""
    word_range(tab, "Low", "High")
    tab.step("Waiting", "The decision is to wait", '=Decision="Wait"', TRUTH)
    close = "=IF(ROUND(ProbabilityShort,2)=ROUND(Breakeven,2),1,0)"
    tab.step("Decimals", "Decimals that tell the two chances apart", close, GENERAL)
    tab.chance_text("ChanceText", "Chance of falling short, as used", "ProbabilityShort", "Decimals")
    breakeven = '=FIXED(100*Breakeven,MAX(Decimals,-INT(LOG10(20*MIN(Breakeven,1-Breakeven)))))&"%"'
    tab.step("BreakevenText", "Chance at which the decision flips", breakeven)
    tab.amount_headings()
    for name, label in [
        *amounts.items(),
        ("Low", "Low end of the range"),
        ("High", "High end of the range"),
        ("Threshold", "Line under which capital is needed"),
        ("FlipLine", "Line at which the decision flips"),
    ]:
        tab.amount_text(f"{name}Text", label, name, "Digits")
    for name, label in [
        ("LossIfShort", "Loss if we wait and fall short"),
        ("FlipShort", "That loss, where the decision flips"),
        ("LossIfNeedless", "Loss if we raise needlessly"),
        ("FlipNeedless", "That loss, where the decision flips"),
    ]:
        tab.amount_text(f"{name}Text", label, name)
    for name, label in [
        ("WaitLoss", "Expected loss of waiting"),
        ("RaiseLoss", "Expected loss of raising"),
        ("Certainty", "Most that certainty is worth"),
    ]:
        tab.amount_text(f"{name}Text", label, name, negligible="MIN(LossIfShort,LossIfNeedless)/Reach")


def show_reversals(page: Summary, line: str = "{}", shown_if: str = "") -> None:
    """Add what would reverse the decision. `line` wraps the formula that words where the threshold does.

    With the condition `shown_if`, the rows are blank while it is false.
    """
    up, down = 'IF(Waiting,"above ","below ")', 'IF(Waiting,"below ","above ")'
    table = [
        ["Any one of these", "Now", "Reverses it if"],
        ["Chance of falling short", "=ChanceText", f"={up}&BreakevenText"],
        [
            '="Line under which capital is needed"&InUnits',
            "=ThresholdText",
            "=" + line.format(f"{up}&FlipLineText"),
        ],
        [
            '="Loss if we wait and fall short"&InUnits',
            "=LossIfShortText",
            f'=IF(InReach,{up}&FlipShortText,"out of reach")',
        ],
        [
            '="Loss if we raise needlessly"&InUnits',
            "=LossIfNeedlessText",
            f'=IF(InReach,{down}&FlipNeedlessText,"out of reach")',
        ],
    ]
    heading = "What would reverse the decision"
    if shown_if:
        page.optional_table(shown_if, heading, _SPANS, table)
    else:
        page.section(heading)
        page.table(_SPANS, *table)
