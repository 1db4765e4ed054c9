"""Which columns of any table predict one of them, and how well on rows that the model never saw."""

from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.cell_range import CellRange

from xlfuncs.formulas.library.network_learning import MOST_CLASSES
from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, rules, styles
from xlfuncs.reports.parts.network_chart import graph_chart
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.workings import Workings, shortened

_RANKED = 8
_ANSWER_ROWS = 80
_MODELS = {"Net": "Bayesian network", "Logistic": "Logistic regression", "Base": "Base rate: ignores the answers"}

_HEADING = rules.Rule("TargetColumn>0", "one of the headings on the Data tab", listed="Headings")

# fmt: off
INPUTS = {
    "The question": [
        Input("Target", "Column to predict", "Renewed", "heading", _HEADING, "Choose a heading from the Data tab."),
        Input("Folds", "Parts to test on in turn", 5, "count", rules.whole(2, 20),
              "Each part is predicted by models that were learned from the others.", GENERAL),
    ],
}
# fmt: on

CHECKS = [
    ("IF(TargetColumn=0,TRUE,Answered>=4)", "On the Data tab, the Target column must be filled in at least 4 rows."),
    (
        'COUNTIF(NetworkTop,"Node")=1',
        f"Nothing can be learned. Target needs amounts or 2 to {MOST_CLASSES} different answers, and the Data tab must "
        "hold no errors or totals. If the Workings show #NAME?, install the xlfuncs add-in.",
    ),
]

RESULTS = {
    "ValidatedAccuracy": "The share of rows that the network predicts rightly when it has not seen them.",
    "FitAccuracy": "The same share for the rows that it learned from. It flatters.",
    "LogisticAccuracy": "The validated accuracy of logistic regression.",
    "BaseAccuracy": "The validated accuracy of always giving the commonest outcome.",
    "TopDriver": "The column that tells most about the target, or none if the network does not beat the base rate.",
}

NOTES = {
    "The data": "The survey that the template starts with is invented. IDs, free text and columns that never vary are "
    "left out. Amounts are cut into bands. A blank is unknown, and a row with no target is not scored.",
    "Doubt removed": "How much of the uncertainty about the target goes when you learn that one answer: the mutual "
    "information, as a share of the target's entropy. Answers overlap, so the shares do not add up.",
    "The arrows": "They join columns that go together, and their direction says nothing about cause. The picture "
    "shows the top drivers. The whole network and the whole ranking are at the foot of the Workings.",
    "The scores": "Log loss judges the chances given, and lower is better. AUC is how often a case is ranked above a "
    "non-case, and 0.5 is a coin toss. The network beats the base rate if it makes unseen rows 20 times as likely.",
    "When it misleads": "A driver predicts, and need not cause. A column filled in after the outcome, such as a reason "
    "for leaving, scores well and is of no use.",
    "Repeated customers": "Where an ID repeats or rows are copied, a customer's rows are tested together and count for "
    "less. If you have several rows for each customer, keep the column that says whose they are.",
}


def build() -> bytes:
    """Return the template."""
    note = "Paste any table over this invented survey: one row for each case, under headings. Clear what is left over."
    columns = [Column(name, None, GENERAL, cells, "any", False) for name, cells in sample("survey-drivers").items()]
    template = Template(
        "Which answers predict the outcome?",
        "Learns a Bayesian network from a table, ranks what predicts one column, and tests it on unseen rows.",
        INPUTS,
        Data(note, columns, CHECKS, others="any"),
    )
    tab = template.workings
    _validate(tab)
    _rank(tab)
    _word(tab)
    tab.end_printing()
    _summarise(template.summary, tab)
    _learn(tab)
    lead = 'IF(NamesFit,TopText&" tells most about "&TargetText&": the","For “"&TargetText&"”, the")'
    found = f'{lead}&" network gets "&NetText&" of new rows right, where guessing gets "&BaseText'
    nothing = '"On new rows, the network predicts "&TargetText&" no better than luck could explain"'
    return template.finish(f'=IF(Predicts,{found},{nothing})&"."', RESULTS, NOTES, "fixed")


def _validate(tab: Workings) -> None:
    tab.section("The rows")
    # LibreOffice cannot calculate Data[#Headers], so the table's top row is named whole, with its margin.
    top = CellRange(tab.book["Data"].tables["Data"].ref).min_row
    tab.define_formula("TopRow", f"Data!${top}:${top}")
    tab.named_list("Headings", "The drop-down list", "INDEX(TopRow,1,2):INDEX(TopRow,1,1+COUNTA(TopRow))")
    place = "{=IF(ISERROR(Target),0,MAX((TRIM(Headings)=TRIM(Target))*(COLUMN(Headings)-1)))}"
    tab.step("TargetColumn", "Place of the target's column", place, GENERAL)
    answered = '=IF(TargetColumn=0,0,SUMPRODUCT(--(TRIM(INDEX(Data[],0,TargetColumn))<>"")))'
    tab.step("Answered", "Rows in which it is filled", answered, "#,##0")
    tab.step("FoldsUsed", "Parts, of two rows or more", tab.when_valid("MIN(Folds,INT(Answered/2))"), GENERAL)

    tab.section("The test on unseen rows")
    tab.define("Scores", tab.address(0, span=6, rows=len(_MODELS) + 1))
    tab.headings(tab.when_valid("BAYESNET_VALIDATE(Data[#All],Target,FoldsUsed)"))
    for model in _MODELS:
        tab.define(f"{model}Loss", tab.address(3))
        tab.table_row(None, [None] * 4, [PERCENT, PERCENT, "0.000", "0.000"])
    for name, label, row, column in [
        ("FitAccuracy", "Network, on rows that it learned from", 2, 2),
        ("ValidatedAccuracy", "Network, on unseen rows", 2, 3),
        ("LogisticAccuracy", "Logistic regression, on unseen rows", 3, 3),
        ("BaseAccuracy", "Base rate, on unseen rows", 4, 3),
    ]:
        tab.step(name, label, tab.when_valid(f"INDEX(Scores,{row},{column})"), PERCENT)
    effective = "=IF(ISNUMBER(INDEX(Scores,2,6)),INDEX(Scores,2,6),Answered)"
    tab.step("EffectiveRows", "Independent rows that the data is worth", effective, "#,##0")
    tab.step("ClearOdds", "Odds that count as a clear gain", 20, GENERAL)
    tab.step(
        "ClearGap", "Gap in log loss that gives those odds", tab.when_valid("LN(ClearOdds)/EffectiveRows"), "0.000"
    )
    tab.step("Predicts", "The network beats the base rate", "=BaseLoss-NetLoss>ClearGap", TRUTH)
    belief = '=BAYES_RATE("Beta(1, 1)",ROUND(ValidatedAccuracy*EffectiveRows,0),EffectiveRows)'
    tab.step("TrueAccuracy", "Belief about its true accuracy", belief)
    tab.step("RangeLevel", "Level of its range", 0.9, PERCENT)
    tab.step("AccuracyLow", "Low end", "=DIST_PERCENTILE(TrueAccuracy,(1-RangeLevel)/2)", PERCENT)
    tab.step("AccuracyHigh", "High end", "=DIST_PERCENTILE(TrueAccuracy,(1+RangeLevel)/2)", PERCENT)


def _rank(tab: Workings) -> None:
    tab.section("The top drivers")
    tab.step("Slight", "Least share of doubt worth listing", 0.001, PERCENT)
    tab.headings("Column", "Doubt removed")
    tab.define("Drawn", tab.address(0, rows=_RANKED + 1))
    tab.table_row(tab.when_valid("TRIM(INDEX(Headings,1,TargetColumn))"), [], [])
    tab.define("Leaders", tab.address(0, rows=_RANKED))
    tab.define("Shares", tab.address(1, rows=_RANKED))
    for rank in range(1, _RANKED + 1):
        name = f'=IF({tab.address(1)}<Slight,"",INDEX(Ranking,{rank},1))'
        tab.table_row(name, [f"=N(INDEX(Ranking,{rank},2))/Doubt"], [PERCENT])
    tab.step("Listed", "Drivers listed", '=COUNTIF(Shares,">="&Slight)', GENERAL)
    top = '=IF(AND(Predicts,Listed>0),INDEX(Leaders,1),"none")'
    tab.step("TopDriver", "The one that tells most", top, GENERAL)
    tab.step("Doubt", "Doubt about the target, in bits", tab.when_valid("SUM(StateDoubts)"), "0.000")
    focus = tab.when_valid("INDEX(States,COUNT(StateChances))")
    tab.step("Focus", "Outcome whose chance is shown", focus, GENERAL)


def _word(tab: Workings) -> None:
    tab.section("Wording for the Summary")
    tab.step("NameEnd", "Characters kept at each end of a long name", 17, GENERAL)
    tab.step("TargetText", "The target", tab.when_valid(shortened("INDEX(Drawn,1)", "NameEnd")), GENERAL)
    tab.step("TopText", "The top driver", f"={shortened('TopDriver', 'NameEnd')}", GENERAL)
    tab.step("NameRoom", "Characters that the headline has for both", 40, GENERAL)
    tab.step("NamesFit", "It can name the top driver", "=AND(Listed>0,LEN(TopText&TargetText)<=NameRoom)", TRUTH)
    tab.chance_text("NetText", "Accuracy of the network", "ValidatedAccuracy")
    tab.chance_text("LogisticText", "Accuracy of logistic regression", "LogisticAccuracy")
    tab.chance_text("BaseText", "Accuracy of the base rate", "BaseAccuracy")
    ahead = 'IF(NetLoss<LogisticLoss,"the network","logistic regression")&" gives clearly better chances"'
    verdict = f'=IF(ABS(NetLoss-LogisticLoss)>ClearGap,{ahead},"neither model is clearly better")'
    tab.step("Verdict", "Network against regression", verdict, GENERAL)


def _summarise(page: Summary, workings: Workings) -> None:
    interval = '=100*RangeLevel&"% credible range: "&FIXED(100*AccuracyLow,0)&"% to "&FIXED(100*AccuracyHigh,0)&"%"'
    page.figures(
        Figure("Network, right on new rows", "=NetText", interval),
        Figure("Logistic regression", "=LogisticText", "on the same rows"),
        Figure("Base rate", "=BaseText", "guessing the commonest outcome"),
    )
    page.section('=IF(InputsValid,IF(Predicts,"What tells most","What may be only chance")&", and the chance that "'
                 '&TargetText&" is "&Focus,"What tells most")')  # fmt: skip
    spans = [4, 2, 3, 3]
    page.table(spans, ["Column", "Doubt removed", "Lowest chance", "Highest chance"])
    page.share_bars(page.address(4, rows=_RANKED), full="MAX(0.1,Shares)")
    for rank in range(1, _RANKED + 1):
        name, share, lowest, highest = (
            f'IF({rank}>Listed,"",INDEX({cells},{rank}))' for cells in ("LeaderTexts", "Shares", "Lowest", "Highest")
        )
        page.listed(0, name if rank > 1 else f'IF(Listed=0,"None, on its own",{name})', 4, styles.LABEL)
        page.listed(4, share, 2, styles.NUMBER.showing('[<0.01]"<1%";0%'))
        page.listed(6, lowest, 3, styles.NUMBER)
        page.listed(9, highest, 3, styles.NUMBER)
        page.next_row(19)

    links = 'IF(Listed=1,"One column links",IF(Listed=ROWS(Leaders),"The top ","")&Listed&" columns link")'
    title = f'=IF(Listed=0,"No column links",{links})&" to "&TargetText&": arrows show what goes together, not cause"'
    page.charts(graph_chart(workings, "Drawn", _RANKED + 1, title), rows=13)

    page.section("How each model does on rows that it never saw")
    shown = ['=FIXED(100*INDEX(Scores,{0},{1}),0)&"%"'] * 2 + ["=FIXED(INDEX(Scores,{0},{1}),2)"] * 2
    page.table(
        [4, 2, 2, 2, 2],
        ["Model", "Fit accuracy", "Validated accuracy", "Log loss", "AUC"],
        *(
            [label, *(cell.format(row, column) for column, cell in enumerate(shown, start=2))]
            for row, label in enumerate(_MODELS.values(), start=2)
        ),
    )
    page.next_row(6)
    worth = 'IF(EffectiveRows<Answered," (worth "&FIXED(EffectiveRows,0)&", as customers repeat)","")'
    page.sentence(f'="On "&FIXED(Answered,0)&" rows"&{worth}&", tested in "&FoldsUsed&" parts, "&Verdict&"."')
    page.sentence(
        '="Guessing does as well unless the true accuracy is above "&BaseText&". '
        'Four times the rows would halve its range."'
    )


def _learn(tab: Workings) -> None:
    """Write the spills. Those with no limit to their length come last, side by side."""
    tab.section("The target's outcomes")
    tab.put(0, tab.when_valid("BAYESNET_QUERY(Network,Target)"), styles.HEADING)
    tab.put(1, None, styles.NUMBER_HEADING)
    tab.put(2, "Doubt, in bits", styles.NUMBER_HEADING)
    tab.next_row()
    for column, name in enumerate(["States", "StateChances", "StateDoubts"]):
        tab.define(name, tab.address(column, rows=MOST_CLASSES))
    for _ in range(MOST_CLASSES):
        chance = tab.address(1)
        tab.table_row(None, [None, f'=IF({chance}>0,-{chance}*LOG({chance},2),"")'], [PERCENT, "0.000"])
    _answers(tab)
    tab.section("Every column, ranked, and the learned network")
    tab.put(0, tab.when_valid("BAYESNET_DRIVERS(Network,Target)"), styles.HEADING)
    tab.put(1, None, styles.NUMBER_HEADING)
    learn = "=IF(Answered=0,NA(),BAYESNET_LEARN(Data[#All],Target))"
    anchor = tab.put(3, learn, styles.HEADING, name="NetworkTop")
    tab.define_formula("Network", f"_xlfn.ANCHORARRAY({tab.reference(anchor)})")
    tab.next_row()
    tab.define("Ranking", tab.address(0, span=2, rows=_RANKED))


def _answers(tab: Workings) -> None:
    """For each top driver, three columns: its answers, their shares, and the chance of the outcome given each."""
    tab.section("What each top driver's answers say")
    tab.headings("Driver", "Lowest chance", "Highest chance")
    tab.define("LeaderTexts", tab.address(0, rows=_RANKED))
    tab.define("Lowest", tab.address(1, rows=_RANKED))
    tab.define("Highest", tab.address(2, rows=_RANKED))
    first, top = tab.row, tab.row + _RANKED + 1
    # From here down, answers such as 1 to 5 share columns with chances, which alone need their digits cut.
    short = DifferentialStyle(numFmt=NumberFormat(200, "0.0000"))
    tab.highlight(f"B{top}:CZ99999", f"MOD(N(B{top}),1)>0", short)
    for index in range(_RANKED):
        driver, unused = f"INDEX(Leaders,{index + 1})", f'=IF({index + 1}>Listed,"",'
        tab.row = top
        spill = f"_xlfn.ANCHORARRAY({tab.put(3 * index, f'{unused}BAYESNET_QUERY(Network,{driver}))', styles.HEADING)})"
        # The driver's name takes the place of the heading State, which makes its answers a table of cases.
        cases = f"IF(ISTEXT(INDEX({spill},0,2)),{driver},INDEX({spill},0,1))"
        tab.put(3 * index + 2, f"{unused}BAYESNET_PREDICT(Network,Target,{cases},Focus))", styles.NUMBER_HEADING)
        tab.row += 1
        answers, chances = (tab.address(3 * index + part, rows=_ANSWER_ROWS) for part in (0, 2))
        tab.row = first + index
        ends = [
            f'{unused}IF({end}<0.01,"<1",IF({end}>0.99,">99",ROUND(100*{end},0)))&"% if "&'
            f"INDEX({answers},MATCH({end},{chances},0)))"
            for end in (f"MIN({chances})", f"MAX({chances})")
        ]
        tab.table_row(f"={shortened(driver, 'NameEnd')}", ends, [GENERAL] * 2)
    tab.row = top + _ANSWER_ROWS + 1
