"""What evidence does to a belief: the cab problem in counts, and a credit network that the user may edit."""

from dataclasses import replace

from openpyxl.formatting.rule import Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.worksheet import Worksheet

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, rules, styles
from xlfuncs.reports.parts.network_chart import graph_chart
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.summary import Summary, when_checked
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.parts.workings import Workings, shortened

_FINDINGS = [f"Finding{letter}" for letter in "ABCDE"]
_MOST_STATES = 200
_DRAWN = 14
_BAR_ROWS = 10
_CHANCE = '[<0.01]"<1%";[>0.99]">99%";0%'

# While the network cannot be read there is no list, and the check says that instead.
_CHOICE = rules.Rule(
    "IF(StateCount=0,TRUE,IF(ISTEXT({0}),ISNUMBER(MATCH(TRIM({0}),Choices,0)),FALSE))",
    "a node and one of its states from the drop-down list, written as Node=State",
    listed="ChoiceList",
)
_STARTING = ["Payments=Late", "Leverage=High", None, None, None]

# fmt: off
INPUTS = {
    "The lesson on the Cab tab": [
        Input("ShareYellow", "Share of cabs that are yellow", 0.85, "percent", rules.LEVEL, "The rest are white.",
              PERCENT),
        Input("Reliability", "Chance that the witness is right", 0.8, "percent", rules.LEVEL,
              "The same for a cab of either colour.", PERCENT),
        Input("WitnessSays", "Colour that the witness reports", "White", "choice", rules.one_of("White", "Yellow"),
              "Choose from the list."),
    ],
    "The network on the Data tab": [
        Input("Question", "Chance that you want", "Default=Yes", "choice", _CHOICE,
              "Choose a node and a state. The list follows the Data tab."),
        *(Input(name, f"What you know, {name[-1]}", value, "choice", _CHOICE.or_blank(),
                "Optional. Choose, or delete to forget it.")
          for name, value in zip(_FINDINGS, _STARTING, strict=True)),
    ],
}
# fmt: on

CHECKS = [
    (
        "StateCount>0",
        "The network on the Data tab cannot be read. Each row must add up to 100%, each case needs a row, and no "
        "arrows may go round in a circle. If the Workings show #NAME?, install the xlfuncs add-in.",
    ),
    (
        "StateCount<=ROWS(Choices)",
        f"The network on the Data tab has over {_MOST_STATES} states, this template's limit.",
    ),
    ("Possible", "What you know cannot all be true in this network. Delete a finding on the Inputs tab."),
]

RESULTS = {
    "Posterior": "The chance that the cab has the colour that the witness reports.",
    "NetworkPosterior": "The chance asked for in Question, given the findings.",
    "NetworkPrior": "That chance with no findings.",
    "BestToLearn": "The node that would tell most about the one in Question, or nothing if none would.",
}

NOTES = {
    "The figures": "The cabs and the credit network that the template starts with are invented.",
    "The network": "On the Data tab, a row with a name starts a node, and lists its parents and its states. Each row "
    "below gives the parents' states and chances that add up to 100%. A * is any state.",
    "Evidence": "It flows both ways. Late payments are a symptom of weak cash flow, so seeing them raises the chance "
    "of a recession as well as that of a default. Every chance is exact: nothing is sampled.",
    "A large network": f"The Summary draws {_DRAWN} nodes and shows {2 * _BAR_ROWS} states. The Workings list up to "
    f"{_MOST_STATES}. For a larger one, use the formulas themselves or xlfuncs network import.",
    "When it misleads": "A missing arrow is a claim that one thing tells nothing more about another. Seeing is not "
    "doing: a finding says what to expect of such borrowers, and not what changing one of them would achieve.",
}


def build() -> bytes:
    """Return the template."""
    note = (
        "An invented credit network, to edit or replace. A row with a name starts a node, and lists its parents and "
        "its states. Each row below gives the parents' states, or * for any, and chances that add up to 100%."
    )
    columns = [
        Column(name, None, "0.0%" if name.startswith("Outcome") else GENERAL, cells, "any", name in ("Node", "Outcome"))
        for name, cells in sample("bayes-network").items()
    ]
    template = Template(
        "How likely is it, given what we know?",
        "Shows how evidence changes a chance: for one witness, in counts, and for a network of causes and symptoms.",
        INPUTS,
        Data(note, columns, CHECKS, others="any"),
    )
    tab, page = template.workings, template.summary
    _mark_nodes(tab.book["Data"])
    _count_cabs(tab)
    _ask(tab)
    tab.end_printing()
    _teach_cab(template.lesson("Cab", "How far should we believe a witness?"))
    _summarise_network(page, tab)
    _list_states(tab)
    known = 'IF(SUM(KnownPlaces)=0,"With no findings","Given what we know")'
    return template.finish(f'={known}&", the chance of "&QuestionText&" is "&AfterText&"."', RESULTS, NOTES)


def _mark_nodes(sheet: Worksheet) -> None:
    """Set off each row that starts a node, wherever the user adds one. A state such as 1 is no percentage."""
    first = sheet[sheet.tables["Data"].ref][1][0]
    look = DifferentialStyle(Font(b=True), NumberFormat(0, GENERAL), styles.fill(styles.FAINT_GREEN))
    starts = f'AND(${first.coordinate}<>"",{first.column_letter}${first.row - 1}<>"")'
    sheet.conditional_formatting.add(f"{first.coordinate}:AZ9999", Rule("expression", dxf=look, formula=[starts]))


def _count_cabs(tab: Workings) -> None:
    tab.section("The cab, as a network")
    tab.define("Cabs", tab.address(0, span=4, rows=6))
    right, wrong = tab.when_valid("Reliability"), tab.when_valid("1-Reliability")
    tab.headings("Node", "Given", "Outcome")
    rows: list[tuple[Content, list[Content]]] = [
        ("Cab", [None, "Yellow", "White"]),
        (None, [None, tab.when_valid("ShareYellow"), tab.when_valid("1-ShareYellow")]),
        ("Witness", ["Cab", "Yellow", "White"]),
        (None, ["Yellow", right, wrong]),
        (None, ["White", wrong, right]),
    ]
    for name, cells in rows:
        tab.table_row(name, cells, [PERCENT] * 3)
    tab.step("Said", "Colour reported", tab.when_valid("LOWER(TRIM(WitnessSays))"), GENERAL)
    tab.step("CabPrior", "Share of cabs with that colour", '=BAYESNET_QUERY(Cabs,"Cab","",Said)', PERCENT)
    tab.step("Posterior", "Its chance, after the report", '=BAYESNET_QUERY(Cabs,"Cab","Witness="&Said,Said)', PERCENT)
    tab.step("CabCount", "Cabs to count", 100, GENERAL)
    reported = '=CabCount*BAYESNET_QUERY(Cabs,"Witness","",Said)'
    tab.step("Reported", "Those reported as that colour", reported, GENERAL)
    tab.step("Rightly", "Those of them that have it", "=Reported*Posterior", GENERAL)
    tab.chance_text("CabPriorText", "That colour's share, in words", "CabPrior")
    tab.chance_text("PosteriorText", "Its chance, in words", "Posterior")
    tab.step("FlipReliability", "Reliability at which it is an even bet", "=1-CabPrior", PERCENT)
    tab.step("FlipShare", "Share of that colour at which it is", tab.when_valid("1-Reliability"), PERCENT)
    tab.chance_text("FlipReliabilityText", "That reliability, in words", "FlipReliability")
    tab.chance_text("FlipShareText", "That share, in words", "FlipShare")


def _ask(tab: Workings) -> None:
    tab.section("What is asked and known")
    tab.named_list("Network", "The network", "Data[#All]")
    tab.step("StateCount", "States in it", "=COUNT(EveryPrior)", GENERAL)
    tab.named_list("ChoiceList", "The drop-down list", "INDEX(Choices,1):INDEX(Choices,MAX(1,StateCount))")
    tab.headings("Node", "State", "Place in the list")
    for column, name in enumerate(["AskedNode", "AskedState", "AskedPlace"]):
        tab.define(name, tab.address(column))
    tab.define("Supposed", tab.address(0, span=2, rows=1 + len(_FINDINGS)))
    for name in ["Question", *_FINDINGS]:
        if name == _FINDINGS[0]:
            tab.define("Evidence", tab.address(0, span=2, rows=len(_FINDINGS)))
            tab.define("KnownPlaces", tab.address(2, rows=len(_FINDINGS)))
        place, match = tab.address(2), f"MATCH(TRIM({name}),Choices,0)"
        node, state = (f'=IF({place}=0,"",INDEX({cells},{place}))' for cells in ("Nodes", "States"))
        tab.table_row(
            node, [state, f'=IF(ISNUMBER({match}),IF(TRIM({name})="",0,{match}),0)', None, name], [GENERAL] * 4
        )
    tab.step("Possible", "The findings can all be true", "=OR(StateCount=0,COUNT(Beliefs)>0)", TRUTH)

    tab.section("The answer")
    tab.step("NetworkPrior", "Its chance with no findings", tab.when_valid("INDEX(EveryPrior,AskedPlace)"), PERCENT)
    tab.step("NetworkPosterior", "Its chance with them", tab.when_valid("INDEX(Beliefs,AskedPlace)"), PERCENT)
    tab.step("Slight", "Least information worth having, in bits", 0.0001, GENERAL)
    best = tab.when_valid('IF(N(INDEX(Ranking,1,2))<Slight,"nothing",INDEX(Ranking,1,1))')
    tab.step("BestToLearn", "Node that would tell most", best, GENERAL)
    tab.step("BestLow", "Lowest chance once that is known", tab.when_valid("MIN(BestChances)"), PERCENT)
    tab.step("BestHigh", "Highest chance once that is known", tab.when_valid("MAX(BestChances)"), PERCENT)

    tab.section("Wording for the Summary")
    tab.step("NameEnd", "Characters kept at each end of a long name", 12, GENERAL)
    question = f'{shortened("AskedNode", "NameEnd")}&" = "&{shortened("AskedState", "NameEnd")}'
    tab.step("QuestionText", "The question", tab.when_valid(question), GENERAL)
    tab.step("BestText", "Node that would tell most", f"={shortened('BestToLearn', 'NameEnd')}", GENERAL)
    tab.chance_text("BeforeText", "Its chance with no findings", "NetworkPrior")
    tab.chance_text("AfterText", "Its chance with them", "NetworkPosterior")
    tab.chance_text("BestLowText", "Lowest chance once that is known", "BestLow")
    tab.chance_text("BestHighText", "Highest chance once that is known", "BestHigh")


def _teach_cab(page: Summary) -> None:
    answer = '="A cab reported as "&Said&" is "&Said&" "&PosteriorText&" of the time."'
    page.line(when_checked(answer), styles.HEADLINE, 40)
    counts = '=ROUND(Rightly,1)&" of the "&ROUND(Reported,1)&" reported as "&Said'
    page.figures(
        Figure("Before the report", "=CabPriorText", '="of cabs are "&Said'),
        Figure("After the report", "=PosteriorText", counts),
    )
    page.section("The cab problem, in counts")
    yellow, white = "ShareYellow", "(1-ShareYellow)"
    right, wrong = "Reliability", "(1-Reliability)"
    shares = {
        "Yellow cabs": [f"{yellow}*{right}", f"{yellow}*{wrong}", yellow],
        "White cabs": [f"{white}*{wrong}", f"{white}*{right}", white],
        "In all": [f"({yellow}*{right}+{white}*{wrong})", f"({yellow}*{wrong}+{white}*{right})", "1"],
    }
    page.table(
        [3, 3, 3, 3],
        ['="Of "&CabCount&" cabs"', "Reported as yellow", "Reported as white", "In all"],
        *([label, *(f"=ROUND(CabCount*{share},1)" for share in row)] for label, row in shares.items()),
    )
    page.sentence(
        '="The report is more likely right than wrong once reliability passes "&FlipReliabilityText&", or over "'
        '&FlipShareText&" of cabs are "&Said&"."'
    )
    page.end_printing()


def _summarise_network(page: Summary, workings: Workings) -> None:
    page.figures(
        Figure("With no findings", "=BeforeText", "=QuestionText"),
        Figure("Given what we know", "=AfterText", "=QuestionText"),
    )
    workings.section("Nodes to draw")
    workings.define("Drawn", workings.address(0, rows=_DRAWN))
    workings.table_row("=AskedNode", [], [])
    for rank in range(1, _DRAWN):
        workings.table_row(f'=IF(COUNT(RankingBits)<{rank},"",INDEX(Ranking,{rank},1))', [], [])
    moved = '"What we know takes "&QuestionText&" from "&BeforeText&" to "&AfterText'
    title = f'=IF(SUM(KnownPlaces)=0,"With no findings, "&QuestionText&" is at "&BeforeText,{moved})'
    title += '&IF(COUNT(RankingBits)<ROWS(Drawn),""," (top "&ROWS(Drawn)&" nodes)")'
    page.charts(graph_chart(workings, "Drawn", _DRAWN, title), rows=16)

    count = 2 * _BAR_ROWS
    page.section(f'="Beliefs"&IF(StateCount>{count},": the first {count} of "&StateCount&" states","")')
    for side in (0, 6):
        page.put(side, "Node", replace(styles.HEADING, indent=side // 3), 2)
        page.put(side + 2, "State", styles.HEADING, 2)
        page.put(side + 4, "Chance", styles.NUMBER_HEADING, 2)
    page.next_row()
    for side in (0, 6):
        cells, first = page.address(side + 4, rows=_BAR_ROWS), page.address(side + 4)
        page.share_bars(cells)
        page.highlight(cells, f"OR({first}=0,{first}=1)", DifferentialStyle(numFmt=NumberFormat(9, "0%")))
    for row in range(1, _BAR_ROWS + 1):
        for side, place in [(0, row), (6, row + _BAR_ROWS)]:
            node, state, chance = (f"INDEX({name},{place})" for name in ("Nodes", "States", "Beliefs"))
            repeated = f"OR({place}>StateCount,{node}=INDEX(Nodes,{place - 1}))" if row > 1 else f"{place}>StateCount"
            known = f'IF(COUNTIF(KnownPlaces,{place})>0," (known)","")'
            page.listed(
                side, f'IF({repeated},"",{shortened(node, "LabelEnd")})', 2, replace(styles.TERM, indent=side // 3)
            )
            page.listed(side + 2, f'IF({place}>StateCount,"",{shortened(state, "LabelEnd")}&{known})', 2, styles.LABEL)
            sure = f'IF({place}>StateCount,"",{chance})'
            page.listed(side + 4, sure, 2, styles.NUMBER.showing(_CHANCE))
        page.next_row(16)
    page.next_row(6)
    worth = (
        '"Finding out "&BestText&" would tell most: it could move the chance to "&BestLowText&" or to "&BestHighText'
    )
    page.sentence(f'=IF(BestToLearn="nothing","No other finding would tell more, on its own",{worth})&"."')


def _list_states(tab: Workings) -> None:
    """Write the spills side by side at the foot, where they have all the room that they need."""
    tab.section("Every state: with no findings, with them, and supposing the answer. Then the nodes, ranked")
    supposing = 'IF(OR(BestToLearn="nothing",NetworkPosterior=0),"",BAYESNET_BELIEFS(Network,Supposed))'
    for column in range(13):
        tab.put(column, None, styles.HEADING)
    for column, content in {
        0: "=BAYESNET_BELIEFS(Network)",
        3: "Choice",
        4: "=IF(StateCount=0,NA(),BAYESNET_BELIEFS(Network,Evidence))",
        7: tab.when_valid(supposing),
        10: "If known",
        11: tab.when_valid("BAYESNET_DRIVERS(Network,AskedNode,Evidence)"),
    }.items():
        tab.put(column, content, styles.HEADING)
    tab.next_row()
    lists = {"Nodes": 0, "States": 1, "Choices": 3, "Beliefs": 6, "BestChances": 10, "RankingBits": 12}
    for name, column in lists.items():
        tab.define(name, tab.address(column, rows=_MOST_STATES))
    tab.define("EveryPrior", tab.address(2, rows=_MOST_STATES + 1))
    tab.define("Ranking", tab.address(11, span=2, rows=_MOST_STATES))
    for _ in range(_MOST_STATES):
        node, state, belief, supposed = map(tab.address, (0, 1, 6, 9))
        tab.put(3, f'=IF({node}="","",{node}&"="&{state})', styles.PROSE)
        by_bayes = f'=IF({belief}>0,IF({node}=BestToLearn,NetworkPosterior*{supposed}/{belief},""),"")'
        for column, formula in [(2, None), (6, None), (9, None), (10, by_bayes)]:
            tab.put(column, formula, styles.PROSE.showing(PERCENT))
        tab.next_row()
