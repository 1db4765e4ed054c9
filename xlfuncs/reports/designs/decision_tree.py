"""Which option to take first, when choices and chances follow one another."""

from xlfuncs.formulas.library.trees import MOST_EXAMINED
from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, charts, rules, styles
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, TYPED_AMOUNT
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.tree_chart import tree_chart
from xlfuncs.reports.parts.workings import Workings, shortened

_OPTIONS = 4
_REVERSALS = 8
_PROFILE_STEPS = 400
_TREE = "Tree,Tolerance"

# fmt: off
INPUTS = {
    "Your attitude to risk": [
        Input("RiskTolerance", "Risk tolerance", None, "money", rules.POSITIVE.or_blank(),
              "Optional. About the largest sum that you would toss a coin to win, if you could lose half of it."),
    ],
}
# fmt: on

CHECKS = [
    (
        "OptionCount>0",
        "The tree on the Data tab cannot be read. Start with a decision, make each node's chances add up to 100%, and "
        "name each later node under Next, with no loop. If the Workings show #NAME?, install the xlfuncs add-in.",
    ),
]

RESULTS = {
    "FirstChoice": "The best branch of the first decision.",
    "TreeValue": "Its expected cash or, with a risk tolerance, its certainty equivalent.",
    "Lead": "How much more that is than the next best option's.",
    "LossChance": "The chance that the best plan ends with less than nothing.",
    "Reversal": "The nearest change in one chance or amount that would reverse the first choice.",
}

NOTES = {
    "The figures": "The pilot and the plant that the template starts with are invented. Cash is not discounted, so "
    "enter present values.",
    "The method": "The tree is rolled back from its ends. A chance node is worth the mean of its branches, and a "
    "decision its best branch. With a risk tolerance, a certainty equivalent replaces the mean.",
    "The picture": "Above a branch are its name, chance and cash. Below it are the next node and that node's value. "
    "Three dots mark a node whose branches are drawn elsewhere, or do not fit.",
    "A large tree": f"The template solves {MOST_EXAMINED} branches, draws 30, and lists {_OPTIONS} options. "
    "DECISION_TREE itself solves more.",
    "When it misleads": "Reversals move one cell at a time. A cost that is typed on several branches, or chances that "
    "come from one belief, would really move together.",
}


def build() -> bytes:
    """Return the template."""
    note = (
        "An invented tree, to edit or replace, with a row for each branch. The first node is the first decision. A "
        "decision's branches have no Chance. Cash is received on taking the branch, and a blank Next ends the path."
    )
    formats = {"Chance": PERCENT, "Cash": TYPED_AMOUNT}
    columns = [
        Column(name, None, formats.get(name, GENERAL), cells, "any") for name, cells in sample("decision-tree").items()
    ]
    template = Template(
        "Which option should we take first?",
        "Solves a decision tree, and shows its best path, its risk, and what would reverse the first choice.",
        INPUTS,
        Data(note, columns, CHECKS),
    )
    tab, page = template.workings, template.summary
    risk = template.page("Risk", "The risk, and what would reverse the choice")
    _solve(tab)
    _word_options(tab)
    _word_reversals(tab)
    tab.end_printing()
    _summarise(page, tab)
    _show_risk(risk, tab)
    _spill(tab)
    against = 'IF(OptionCount=1,"",IF(LeadText="0",", level with ",", or "&LeadText&" more than ")&SecondText)'
    return template.finish(f'=FirstText&": it is worth "&ValueText1&{against}&"."', RESULTS, NOTES)


def _solve(tab: Workings) -> None:
    tab.section("The first decision")
    tab.named_list("Tree", "The tree", "Data[#All]")
    tab.step("Tolerance", "Risk tolerance, if any", '=IF(N(RiskTolerance)>0,RiskTolerance,"")', GENERAL)
    tab.step("OptionCount", "Options", "=COUNT(Options)", GENERAL)
    tab.step("FirstChoice", "The best", tab.when_valid("INDEX(Options,1,1)"), GENERAL)
    tab.step("TreeValue", "Its value", tab.when_valid("INDEX(Options,1,2)"))
    tab.step("SecondPlace", "Place of the next best", "=MIN(2,OptionCount)", GENERAL)
    tab.step("Lead", "The lead over it", "=TreeValue-INDEX(Options,SecondPlace,2)")
    tab.step("LossChance", "Chance of a loss", "=OptionLoss1", PERCENT)
    tab.step("NameEnd", "Characters kept at each end of a long name", 12, GENERAL)
    tab.step("FirstText", "The best, in words", f"={shortened('FirstChoice', 'NameEnd')}", GENERAL)
    tab.step(
        "SecondText", "The next best, in words", f"={shortened('INDEX(Options,SecondPlace,1)', 'NameEnd')}", GENERAL
    )
    tab.amount_text("LeadText", "The lead, in words", "Lead", negligible="ABS(TreeValue)/10^9")
    tab.step("Measure", "What a value is", '=IF(Tolerance="","Expected cash","Certainty equivalent")', GENERAL)


def _outcomes(place: str) -> str:
    """Return the call that gives an option's outcomes. The Windows add-in cannot put a long text in their table."""
    return f'DECISION_OUTCOMES({_TREE},"",INDEX(Options,{place},1))'


def _word_options(tab: Workings) -> None:
    for rank in range(1, _OPTIONS + 1):
        tab.section(f"Option {rank}, or the last if there are fewer")
        place = f"MIN({rank},OptionCount)"
        outcomes = _outcomes(place)
        for name, label, figure in [
            ("Value", "Value", f"INDEX(Options,{place},2)"),
            ("Worst", "Worst outcome", f"DIST_PERCENTILE({outcomes},0)"),
            ("Best", "Best outcome", f"DIST_PERCENTILE({outcomes},1)"),
        ]:
            tab.step(f"Option{name}{rank}", label, tab.when_valid(figure))
            tab.amount_text(f"{name}Text{rank}", "In words", f"Option{name}{rank}")
        tab.step(f"OptionLoss{rank}", "Chance of a loss", tab.when_valid(f"PROB_BELOW({outcomes},0)"), PERCENT)
        tab.chance_text(f"LossText{rank}", "In words", f"OptionLoss{rank}")


def _word_reversals(tab: Workings) -> None:
    tab.section("What would reverse it")
    tab.step("ReversalCount", "Figures listed", "=COUNT(INDEX(Reversals,0,5))", GENERAL)
    for rank in range(1, _REVERSALS + 1):
        for name, label, column in ("Now", "now", 4), ("At", "at the reversal", 5):
            figure = f"{name}Figure{rank}"
            tab.step(figure, f"Figure {rank}, {label}", f"=N(INDEX(Reversals,{rank},{column}))")
            tab.amount_text(f"{name}Amount{rank}", "As an amount", figure, "4", typed=True)
            words = f'=IF(INDEX(Reversals,{rank},3)="Chance",ROUND(100*{figure},1)&"%",{name}Amount{rank})'
            tab.step(f"{name}Text{rank}", "In words", words, GENERAL)
    node, branch, kind, choice = (f"INDEX(Reversals,1,{column})" for column in (1, 2, 3, 6))
    moves = 'IF(AtFigure1<NowFigure1," falls below "," rises above ")&AtText1&", from "&NowText1&"."'
    nearest = f'{choice}&" wins if the "&LOWER({kind})&" of "&{branch}&", at "&{node}&","&{moves}'
    none = '"No one chance or amount would reverse the choice."'
    tab.step("Reversal", "The nearest", tab.when_valid(f"IF(ReversalCount=0,{none},{nearest})"), GENERAL)


def _loss(rank: int) -> str:
    return f'IF(OptionLoss{rank}=0,"None",IF(OptionLoss{rank}=1,"Certain",LossText{rank}))'


def _summarise(page: Summary, tab: Workings) -> None:
    page.figures(
        Figure("=Measure", "=ValueText1", "=FirstText"),
        Figure("Chance of a loss", f"={_loss(1)}", "on the best path"),
        Figure("Worst outcome", "=WorstText1", '="and at best "&BestText1'),
    )
    title = '="The best path starts with "&FirstText'
    page.charts(tree_chart(tab, f"DECISION_GRAPH({_TREE})", title), rows=30)
    page.line("Above a branch: its chance and cash. Below it: the next node, and its value from there on.", styles.NOTE)
    page.section("What would reverse the choice")
    page.sentence("=Reversal")


def _show_risk(page: Summary, tab: Workings) -> None:
    tab.section("The risk profile")
    tab.chart_unit("ChartUnit", "MAX(-OptionWorst1,-OptionWorst2,OptionBest1,OptionBest2)")
    finding = f'=FirstText&IF(LossChance=0," cannot lose money",": the chance of a loss is "&LOWER({_loss(1)}))'
    title = tab.caption("Title", finding, "No risk profile until the check passes")
    across = charts.scaled(tab.caption("Across", '="Total cash"&ChartUnitText', " "))
    up = charts.Scale("0%", tab.caption("Up", '="Chance of this or less"', " "), 0, 1)
    names = [tab.caption("Series", f"={name}", " ") for name in ("FirstText", "SecondText")]
    levels, first, second = (tab.reference(tab.address(column, rows=_PROFILE_STEPS + 1)) for column in range(3))
    tab.define("Levels", tab.address(0, rows=_PROFILE_STEPS + 1))
    for column, place in (1, "1"), (2, "SecondPlace"):
        outcomes = f"DIST_SCALE({_outcomes(place)},1/ChartUnit)"
        tab.put(column, tab.when_valid(f"DIST_PERCENTILE({outcomes},Levels)"), styles.PROSE)
    for step in range(_PROFILE_STEPS + 1):
        tab.put(0, step / _PROFILE_STEPS, styles.PROSE)
        tab.next_row()
    plots = [
        charts.Plot(names[0], levels, across=first),
        charts.Plot(names[1], levels, styles.ORANGE, "dashes", second),
    ]
    page.charts(charts.scatter(title, "", plots, across, up), rows=16)

    rows = [["Option", "=Measure", "Chance of a loss", "Worst", "Best"]]
    for rank in range(1, _OPTIONS + 1):
        cells = [f"INDEX(Options,{rank},1)", f"ValueText{rank}", _loss(rank), f"WorstText{rank}", f"BestText{rank}"]
        rows.append([f'=IF(OptionCount<{rank},"",{cell})' for cell in cells])
    heading = f'="The options"&IF(OptionCount>{_OPTIONS},": the best {_OPTIONS} of "&OptionCount,"")'
    page.optional_table("OptionCount>0", heading, [3, 3, 2, 2, 2], rows)

    rows = [["Node and branch", "Figure", "Now", "Reverses at", "In favour of"]]
    for rank in range(1, _REVERSALS + 1):
        node, branch, kind, choice = (f"INDEX(Reversals,{rank},{column})" for column in (1, 2, 3, 6))
        cells = [f'{node}&": "&{branch}', kind, f"NowText{rank}", f"AtText{rank}", choice]
        rows.append([f'=IF(ReversalCount<{rank},"",{cell})' for cell in cells])
    page.optional_table("ReversalCount>0", "What would reverse the choice, the nearest first", [4, 1, 2, 2, 3], rows)


def _spill(tab: Workings) -> None:
    """Write the spills side by side at the foot, where they have all the room that they need."""
    tab.section("The options, the reversals and every node")
    tab.put(0, f"=DECISION_OPTIONS({_TREE})", styles.HEADING)
    tab.put(4, tab.when_valid(f"DECISION_REVERSALS({_TREE})"), styles.HEADING)
    tab.put(11, tab.when_valid(f"DECISION_TREE({_TREE})"), styles.HEADING)
    tab.next_row()
    tab.define("Options", tab.address(0, span=3, rows=MOST_EXAMINED))
    tab.define("Reversals", tab.address(4, span=6, rows=_REVERSALS))
