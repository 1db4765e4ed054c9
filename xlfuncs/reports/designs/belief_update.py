"""A belief after each piece of evidence, for two analysts, and a rate before and after counting."""

from xlfuncs.reports.parts import Column, Data, Figure, Input, Template, charts, rules, styles
from xlfuncs.reports.parts.charts import Plot, Scale
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.step_charts import MOST_STEPS, spill_at_foot, step_points
from xlfuncs.reports.parts.styles import GENERAL, PERCENT, TRUTH
from xlfuncs.reports.parts.summary import Summary, when_checked
from xlfuncs.reports.parts.workings import Workings, shortened

_LISTED = 6
_CURVE = 80
_EVIDENCE_WIDTH = 48
_SHARE = "0.00%"
_SAMPLE = sample("belief-update")
_CHANCE = rules.number("above 0% and below 100%. For 7%, type 7% or 0.07", "AND({0}>0,{0}<1)")
_LOANS = rules.number("a whole number, 0 or more", "AND({0}>=0,{0}=INT({0}))")
_DEFAULTS = rules.number("a whole number from 0 up to Loans", "AND({0}>=0,{0}=INT({0}),{0}<=N(Loans))")

# fmt: off
INPUTS = {
    "The belief": [
        Input("Event", "What may happen", "the deal closes", "text", rules.words(40),
              'It follows the words "the chance that".'),
        Input("Prior", "Chance before any evidence", 20 / 30, "percent", _CHANCE,
              "Start from a count: 20 of the last 30 such deals closed.", PERCENT),
        Input("PriorB", "The second analyst's, if it differs", None, "percent", _CHANCE.or_blank(),
              "Optional. Left blank, both start from the same chance.", PERCENT),
        Input("ActAbove", "Chance above which we act", 0.75, "percent", _CHANCE,
              "BREAKEVEN_PROBABILITY finds it from the cost of each mistake.", PERCENT),
        Input("AnalystA", "First analyst", "Sales", "text", rules.words(14), "Fills SeenA on the Data tab."),
        Input("AnalystB", "Second analyst", "Finance", "text", rules.words(14), "Fills SeenB on the Data tab."),
    ],
    "The lesson on the Rate tab": [
        Input("RateName", "What the rate is called", "Default rate", "text", rules.words(20), "Shown in the headings."),
        Input("PriorRate", "Rate expected before the data", 0.02, "percent", _CHANCE,
              "From earlier years, or from books like this one.", PERCENT),
        Input("PriorWeight", "How many loans that is worth", 150, "count", rules.POSITIVE,
              "The more, the more data it takes to move you."),
        Input("Loans", "Loans seen since", 300, "count", _LOANS, "Or deals, invoices or claims."),
        Input("Defaults", "Those that defaulted", 14, "count", _DEFAULTS, "Or were won, paid late or false."),
        Input("Level", "Chance of landing in the range", 0.9, "percent", rules.LEVEL,
              "At 90%, the true rate is under the range one time in twenty, and over it as often.", PERCENT),
    ],
}
# fmt: on

DATA = Data(
    "One row for each piece of evidence. IfTrue is the chance of seeing it if the event is coming, and IfFalse if it "
    "is not. Under SeenA and SeenB, type yes, or no if that analyst looked and it was absent, or leave it blank.",
    [
        Column("Evidence", sample=_SAMPLE["Evidence"], kind="text"),
        *(Column(name, rules.PROBABILITY, PERCENT, _SAMPLE[name]) for name in ("IfTrue", "IfFalse")),
        Column("SeenA", rules.one_of("yes", "no"), sample=_SAMPLE["SeenA"], kind="text"),
        Column("SeenB", rules.one_of("yes", "no"), sample=_SAMPLE["SeenB"], kind="text", required=False),
    ],
    [
        (
            "SUMPRODUCT(--(LEN(Data[Evidence]&Data[IfTrue]&Data[IfFalse]&Data[SeenA]&Data[SeenB])>0))=SUMPRODUCT(Listed)",
            "On the Data tab, each row needs an IfTrue and an IfFalse from 0% to 100%. For 70%, type 70% or 0.7.",
        ),
        *(
            (
                f'SUMPRODUCT(--(TRIM(Data[Seen{who}])<>""))=SUMPRODUCT(Found{who}+Absent{who})',
                f"On the Data tab, Seen{who} must be yes, no or blank in each row.",
            )
            for who in "AB"
        ),
        ("SUMPRODUCT(Listed)>0", "The Data tab lists no evidence. Give it at least one row."),
        (f"ROWS(Data[IfTrue])<={MOST_STEPS}", f"The Data tab is over its limit of {MOST_STEPS:,} rows."),
    ],
)

RESULTS = {
    "Posterior": "The first analyst's chance of the event, after all the evidence.",
    "PosteriorB": "The second analyst's.",
    "RateAfter": "The expected rate, after the data.",
    "RateLow": "The low end of its equal-tailed range.",
    "RateHigh": "The high end of that range.",
}

NOTES = {
    "The figures": "Those that the template starts with are invented. The Inputs and Data tabs have those used here.",
    "Two analysts": "A chance depends on what you know, so both can be right. Pool what they have seen before you act. "
    "Only a record of many forecasts, scored with BRIER_SCORE, shows who is the better judge.",
    "The Rate tab": "It stands apart from the evidence. Its range is the doubt about the underlying rate, and is "
    "equal-tailed. The count in any one year will vary by more.",
    "When it misleads": "Each piece must tell you something of its own: two reports from one source are one piece. "
    "Loans that default together, as in a recession, are worth fewer than their number.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "How far should the evidence move us?",
        "Updates a chance with each piece of evidence, for two analysts, and a rate with a count.",
        INPUTS,
        DATA,
    )
    tab = template.workings
    tab.book["Data"].column_dimensions["B"].width = _EVIDENCE_WIDTH
    _believe(tab)
    _count(tab)
    tab.end_printing()
    _read(tab)
    _word(tab)
    _summarise(template.summary, tab)
    _teach_rate(template.lesson("Rate", "How far should a count move a rate?"), tab)
    spill_at_foot(tab, {f"Beliefs{who}": tab.when_valid(_steps(who)) for who in "AB"})
    headline = '="The chance that "&Event&" is "&AfterTextA&" on what "&AnalystA&" knows, and "&AfterTextB'
    return template.finish(f'{headline}&" on what "&AnalystB&" knows."', RESULTS, NOTES)


def _steps(who: str) -> str:
    seen = f'IF(Found{who},TRUE,IF(Absent{who},FALSE,""))'
    # Multiplying by 1 shows Office.js that a chance of 0 is no blank.
    return f"BAYES_STEPS(Start{who},IF(Listed,Data[IfTrue]*1,1),IF(Listed,Data[IfFalse]*1,1),{seen})"


def _read(tab: Workings) -> None:
    tab.section("Lists with a value for each row of the Data tab")
    chances = (f"ISNUMBER({column})*({column}>=0)*({column}<=1)" for column in ("Data[IfTrue]", "Data[IfFalse]"))
    tab.named_list("Listed", "1 if it has both chances", "*".join(chances))
    tab.named_list("Place", "Its place in the table", 'IF(Listed,ROW(Data[IfTrue])-ROW(Data[[#Headers],[IfTrue]]),"")')
    for who in "AB":
        for name, words in [("Found", ("yes", "true", "1")), ("Absent", ("no", "false", "0"))]:
            matches = "+".join(f'(TRIM(Data[Seen{who}])="{word}")' for word in words)
            tab.named_list(f"{name}{who}", f"1 if Seen{who} says {words[0]}", matches)
    tab.named_list("ActsIfFound", "Finding it would mean acting", "Data[IfTrue]*Backing>Data[IfFalse]*Doubt")
    tab.named_list("ActsIfAbsent", "Its absence would", "(1-Data[IfTrue])*Backing>(1-Data[IfFalse])*Doubt")
    worth = "IF(Listed*(FoundA+AbsentA=0),(ActsIfFound<>ActsIfAbsent)*(Posterior>0)*(Posterior<1),0)"
    tab.named_list("Decisive", "1 if it is unchecked, and could reverse the call", worth)


def _believe(tab: Workings) -> None:
    tab.section("The belief")
    tab.step("Pieces", "Pieces of evidence", tab.when_valid("SUMPRODUCT(Listed)"), GENERAL)
    tab.step("StartA", "First analyst, before", tab.when_valid("Prior"), _SHARE)
    tab.step("StartB", "Second analyst, before", "=IF(ISNUMBER(PriorB),PriorB,StartA)", _SHARE)
    for who, name, label in [("A", "Posterior", "First"), ("B", "PosteriorB", "Second")]:
        after = tab.when_valid(f"INDEX(Beliefs{who},ROWS(Data[IfTrue]))")
        tab.step(name, f"{label} analyst, after", after, _SHARE)
        tab.step(f"Checked{who}", "Pieces checked", f"=SUMPRODUCT(Found{who}+Absent{who})", GENERAL)

    tab.section("What would reverse the first analyst's call")
    tab.step("Backing", "Weight for acting", "=Posterior*(1-ActAbove)")
    tab.step("Doubt", "Weight against", "=(1-Posterior)*ActAbove")
    tab.step("Acting", "The chance is above the line", "=Posterior>ActAbove", TRUTH)
    flip = "=Prior*Doubt/(Prior*Doubt+(1-Prior)*Backing)"
    tab.step("FlipPrior", "Starting chance that ends on the line", flip, _SHARE)
    tab.step("DecisiveCount", "Unchecked pieces that could reverse it", "{=SUM(Decisive)}", GENERAL)


def _count(tab: Workings) -> None:
    tab.section("The rate")
    before = tab.when_valid("DIST_BETA(PriorRate*PriorWeight,(1-PriorRate)*PriorWeight)")
    tab.step("BeliefBefore", "Belief before the data", before)
    tab.step("BeliefAfter", "Belief after the data", "=BAYES_RATE(BeliefBefore,Defaults,Loans)")
    tab.step("RateAfter", "Expected rate, after", "=EXPECTED_VALUE(BeliefAfter)", _SHARE)
    for when, name in [("Before", "Prior"), ("After", "Rate")]:
        for end, sign in [("Low", "-"), ("High", "+")]:
            formula = f"=DIST_PERCENTILE(Belief{when},(1{sign}Level)/2)"
            tab.step(f"{name}{end}", f"{end} end of the range, {when.lower()}", formula, _SHARE)


def _word(tab: Workings) -> None:
    tab.section("Wording for the Summary")
    for who, name in [("A", "Posterior"), ("B", "PosteriorB")]:
        tab.chance_text(f"StartText{who}", f"Analyst {who}, before", f"Start{who}")
        tab.chance_text(f"AfterText{who}", f"Analyst {who}, after", name, f"IF(ABS({name}-ActAbove)<0.01,1,0)")
    tab.chance_text("FlipText", "Starting chance that ends on the line", "FlipPrior")
    for row in range(1, _LISTED + 1):
        # The last row stands for all the remaining pieces.
        piece = f"MIN({row},Pieces)" if row < _LISTED else "Pieces"
        tab.step(f"PiecePlace{row}", f"Place of row {row} in the table", f"{{=SMALL(Place,{piece})}}", GENERAL)
        tab.step(f"PieceName{row}", "Its name", f'=INDEX(Data[Evidence],PiecePlace{row})&""')
        for who in "AB":
            found, absent = (f"SUM({name}{who}*(Place=PiecePlace{row}))>0" for name in ("Found", "Absent"))
            tab.step(
                f"Saw{who}_{row}", f"What analyst {who} saw", f'{{=IF({found},"yes",IF({absent},"no","not checked"))}}'
            )
            tab.chance_text(f"Then{who}_{row}", "The chance after it", f"INDEX(Beliefs{who},PiecePlace{row})")
    first = '{=IF(DecisiveCount=0,"",INDEX(Data[Evidence],MATCH(1,Decisive,0))&"")}'
    tab.step("DecisiveText", "First piece that could reverse the call", first)
    tab.amount_headings("Rate, in percent")
    for name in ("PriorRate", "PriorLow", "PriorHigh", "RateAfter", "RateLow", "RateHigh"):
        tab.amount_text(f"{name}Text", name, f"100*{name}", "IF(RateAfter<0.1,2,3)", negligible="RateAfter/100")


def _draw(page: Summary, tab: Workings) -> None:
    tab.section("The charts")
    apart = '=IF(AfterTextA=AfterTextB,"Both end at "&AfterTextA,"They end at "&AfterTextA&" and "&AfterTextB)'
    title, across = (
        tab.caption("Title", apart, "No chart yet"),
        tab.caption("Axis", '="Rows of evidence. We act above the dashes."', " "),
    )
    first, second = (tab.caption(f"Analyst {who}", f'=Analyst{who}&""', who) for who in "AB")
    figures = {f"Analyst {who}": f"=IF({{0}}=0,Start{who},INDEX(Beliefs{who},{{0}}))" for who in "AB"}
    tab.step("LastPlace", "Last row of evidence", "{=MAX(Place)}", GENERAL)
    steps, one, other, line = step_points(tab, "LastPlace", {**figures, "Line": "=ActAbove"}, _SHARE)
    plots = [
        Plot(first, one, styles.GREEN, "dotted line"),
        Plot(second, other, styles.ORANGE, "dotted line"),
        Plot("", line, styles.GREY, "dashes"),
    ]
    page.charts(charts.scatter(title, steps, plots, Scale(GENERAL, across, least=0), charts.CHANCES), rows=15)


def _teach_rate(page: Summary, tab: Workings) -> None:
    page.figures(
        Figure('=RateName&", before"', '=PriorRateText&"%"', "as expected"),
        Figure('=RateName&", after"', '=RateAfterText&"%"', '="on seeing "&FIXED(Defaults,0)&" of "&FIXED(Loans,0)'),
    )
    moved = tab.caption("Title", '="The rate goes from "&PriorRateText&"% to "&RateAfterText&"%"', "No chart yet")
    across = tab.caption("Axis", '=RateName&""', " ")
    (rates, before), (new_rates, after) = _curve(tab, "Before"), _curve(tab, "After")
    plots = [Plot("Before the data", before, styles.GREY, "dashes"), Plot("After", after, across=new_rates)]
    page.charts(charts.scatter(moved, rates, plots, Scale("0.0%", across), Scale(";;;", least=0)), rows=13)
    page.section("The rate, before and after the data")
    page.table(
        [6, 2, 4],
        ['=RateName&""', "Expected", when_checked('=ROUND(100*Level,4)&"% range, equal-tailed"')],
        ["Before", '=PriorRateText&"%"', '=PriorLowText&"% to "&PriorHighText&"%"'],
        ["After", '=RateAfterText&"%"', '=RateLowText&"% to "&RateHighText&"%"'],
    )
    page.stamp()


def _curve(tab: Workings, when: str) -> list[str]:
    tab.table_row(f"The rate, {when.lower()}", [tab.when_valid(f"DIST_CURVE(Belief{when},{_CURVE})")], [GENERAL])
    references = [tab.reference(tab.address(column, rows=_CURVE)) for column in (1, 2)]
    for _ in range(_CURVE):
        tab.table_row(None, [None] * 3, [_SHARE, styles.AMOUNT, _SHARE])
    return references


def _summarise(page: Summary, workings: Workings) -> None:
    page.figures(
        *(
            Figure(
                f'="Chance, for "&Analyst{who}', f"=AfterText{who}", f'=Checked{who}&" of "&Pieces&" pieces checked"'
            )
            for who in "AB"
        ),
        Figure("We act above", '=ROUND(100*ActAbove,4)&"%"', '=AnalystA&IF(Acting," would act"," would not act")'),
    )
    _draw(page, workings)
    page.section("The belief after each piece of evidence")
    page.table(
        [4, 2, 2, 2, 2],
        ["Evidence", '=AnalystA&" saw"', "Chance", '=AnalystB&" saw"', "Chance"],
        ["Before any", "", "=StartTextA", "", "=StartTextB"],
        *map(_evidence_row, range(1, _LISTED + 1)),
    )
    page.spare_rows(_LISTED)
    page.section("What would reverse the call, and what is worth finding out")
    call = '=AnalystA&IF(Acting," is above"," is not above")&" the "&ROUND(100*ActAbove,4)&"% line for acting. "'
    flip = '"A starting chance "&IF(Acting,"under ","over ")&FlipText&" would reverse that."'
    page.sentence(f'{call}&IF(ABS(FlipPrior-0.5)>0.49,"No likely starting chance would reverse that.",{flip})')
    some = '"It could turn on "&DecisiveCount&" of the unchecked pieces, each alone. The first is: "&' + shortened(
        "DecisiveText", "22"
    )
    page.sentence(f'=IF(DecisiveCount=0,"No single unchecked piece could reverse it.",{some})')


def _evidence_row(row: int) -> list[str]:
    def shown(text: str, for_several: str) -> str:
        text = f"IF(Pieces>{row},{for_several},{text})" if row == _LISTED and for_several else text
        return f'=IF(Pieces<{row},"",{text})'

    cells = [when_checked(shown(shortened(f"PieceName{row}", "17"), f'Pieces-{row - 1}&" more pieces"'))]
    for who in "AB":
        cells += [shown(f"Saw{who}_{row}", '""'), shown(f"Then{who}_{row}", "")]
    return cells
