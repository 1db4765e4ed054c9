"""Credit losses: the expected loss by segment under weighted scenarios, the tail, and who contributes most."""

from xlfuncs.reports.parts import Figure, Input, Template, charts, credit_book, rules, styles
from xlfuncs.reports.parts.charts import Plot, Scale
from xlfuncs.reports.parts.credit_book import SCENARIOS
from xlfuncs.reports.parts.grids import Field, cells_of, grid, spill
from xlfuncs.reports.parts.ranges import UNITS, start_wording
from xlfuncs.reports.parts.styles import AMOUNT, GENERAL, PERCENT
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.parts.workings import Workings, scale_words, thousands_in

_SHOWN = 8
_BARS = 30
_ASSUMED_CORRELATION = 0.15
_TABLE = "_xlpm.book"
_NOT_SHOWN = ';;;"a distribution"'

# fmt: off
INPUTS = {
    "The model": [
        Input("Correlation", "Asset correlation", None, "percent",
              rules.number("from 0% to 99%. For 20%, type 20% or 0.2", "AND({0}>=0,{0}<=0.99)").or_blank(),
              f"Between borrowers' normal scores, and not between their defaults. If it is empty, "
              f"{_ASSUMED_CORRELATION:.0%} is assumed and the Summary says so. It moves only the tail.", PERCENT),
        Input("Level", "Level of the tail", 0.99, "percent",
              rules.number("from 50% to 99.99%", "AND({0}>=0.5,{0}<=0.9999)"),
              "At 99%, the tail is the worst outcome in a hundred.", "0.00%"),
        UNITS,
    ],
}
# fmt: on

RESULTS = {
    "TotalExposure": "The sum of the exposures, without credit balances.",
    "ExpectedLoss": "The mean loss, weighted over the scenarios.",
    "TailLoss": "The loss at the percentile Level: the value at risk, with the expected loss in it.",
    "TailAverage": "The mean loss in the tail beyond Level: the expected shortfall.",
    "UsedCorrelation": "The asset correlation that was used.",
}

NOTES = {
    "The figures": "The loans and the scenarios that the template starts with are invented. The tabs Data, Scenarios "
    "and Past have the ones used here.",
    "The method": "A row's expected loss is exposure times PD times LGD, over whatever period the PDs cover. Within "
    "each scenario, one common factor moves all borrowers (Vasicek's model). The scenarios are then mixed by weight.",
    "The correlation": "It is the asset correlation, between borrowers' normal scores. That between defaults is far "
    "lower: at a PD of 2%, an asset correlation of 30% is a default correlation of 6.5%.",
    "Receivables": "A row with no PD loses its segment's past write-off rate, on average. A segment with next to no "
    "write-offs is given the least rate: half a typical loss. A short history widens the tail. A customer's rows "
    "default together, with the one chance that keeps their expected loss.",
    "When it misleads": "A PD or LGD that you give is taken as known, though recoveries fall in a downturn. Scenarios "
    "and the common factor both stand for the economy, so wide scenarios want a lower correlation.",
    "No standard": "It claims no compliance with any accounting or capital standard. It has no staging or discounting.",
}


def build() -> bytes:
    """Return the template."""
    template = Template(
        "What could we lose on credit?",
        "Gives the expected loss on loans or receivables, its tail, and the segments and names that hold it.",
        INPUTS,
        credit_book.DATA,
        credit_book.TABLES,
    )
    tab = template.workings
    credit_book.read(tab)
    _weigh(tab)
    _rank(tab, "Segment", "Segments")
    _rank(tab, "Borrower", "Borrowers")
    _word(tab)
    _summarise(template.summary, tab)
    headline = (
        '="Expect to lose "&ExpectedLossText&" of "&TotalExposureText&InUnits&". In the worst "&TailText&'
        '" of outcomes, the loss is "&TailLossText&" or more."'
    )
    return template.finish(headline, RESULTS, NOTES)


def _weigh(tab: Workings) -> None:
    tab.section("The scenarios")
    tab.step("ScenarioCount", "Scenarios given", "=COUNT(Scenarios[Weight])", GENERAL)
    tab.step("AssumedCorrelation", "Asset correlation, if none is given", _ASSUMED_CORRELATION, PERCENT)
    used = "=IF(ISNUMBER(Correlation),Correlation,AssumedCorrelation)"
    tab.step("UsedCorrelation", "Asset correlation used", used, PERCENT)
    widened = "=(UsedCorrelation+RateDoubt)/(1+RateDoubt)"
    tab.step("TailCorrelation", "That, with the doubt about past rates", widened, PERCENT)
    fields = [
        Field("ScenarioNames", "Scenario"),
        Field("Weights", "Weight", number_format=PERCENT),
        Field("Factors", "Factor on PD"),
        Field("ScenarioMeans", "Expected loss"),
        Field("ScenarioLosses", "Distribution", number_format=_NOT_SHOWN),
        Field("ScenarioTails", "Loss at the level", "=IF({Weights}=0,0,DIST_PERCENTILE({ScenarioLosses},Level))"),
    ]
    grid(tab, fields, [_scenario(number) for number in SCENARIOS])

    tab.section("The loss")
    tab.step("TotalExposure", "Exposure", "{" + tab.when_valid("SUM(Exposures)") + "}")
    tab.step("ExpectedLoss", "Expected loss", "=SUMPRODUCT(Weights,ScenarioMeans)")
    tab.step("Loss", "Its distribution", "=DIST_MIX(ScenarioLosses,Weights)", _NOT_SHOWN)
    tab.step("TailLoss", "Loss at the level", "=DIST_PERCENTILE(Loss,Level)")
    tab.step("TailAverage", "Mean loss in the tail", "=TAIL_MEAN(Loss,Level)")
    for name, label, formula in [
        ("NoPD", "Rows that use the history", "=SUMPRODUCT((Data[Exposure]>0)*(1-ISNUMBER(Data[PD])))"),
        ("NoLGD", "Rows with no LGD", "=SUMPRODUCT((Data[Exposure]>0)*(1-ISNUMBER(Data[LGD])))"),
        ("NoName", "Rows with no name", '=SUMPRODUCT((Data[Exposure]>0)*(TRIM(Data[Name])=""))'),
        ("Credits", "Credit balances", '=COUNTIF(Data[Exposure],"<0")'),
    ]:
        tab.step(f"{name}Count", label, formula, "#,##0")


def _scenario(number: int) -> dict[str, Content]:
    """Return a scenario's row of formulas. With no scenarios, the first uses the PDs as they are given."""

    def given(column: str, otherwise: str) -> str:
        rows = f"_xlfn._xlws.FILTER({column},ISNUMBER(Scenarios[Weight]))"
        return f"{{=IF({number}>ScenarioCount,{otherwise},INDEX({rows},{number}))}}"

    def weighted(expression: str) -> str:
        return "{" + Workings.when_valid(expression) + "}"

    total = f"DIST_PORTFOLIO(INDEX({_TABLE},0,3),INDEX({_TABLE},0,2),TailCorrelation)"
    by_name = f"_xlfn.LET({_TABLE},EXPECTED_BY(Borrowers,Chances{number},Losses),{total})"
    return {
        "ScenarioNames": given('Scenarios[Scenario]&""', '""'),
        "Weights": given("Scenarios[Weight]", "1" if number == 1 else "0"),
        "Factors": given("Scenarios[PDFactor]", "1"),
        "ScenarioMeans": weighted(f"IF({{Weights}}=0,0,SUMPRODUCT(Chances{number},Losses))"),
        "ScenarioLosses": weighted(f"IF({{Weights}}=0,0,{by_name})"),
    }


def _rank(tab: Workings, name: str, labels: str) -> None:
    """Spill the largest by expected loss. The heading's text counts as above 0, so the filter keeps it."""
    tab.section(f"{labels}, by expected loss")
    used = f"_xlfn._xlws.FILTER({_TABLE},INDEX({_TABLE},0,2)>0)"
    top = f"INDEX(_xlpm.used,_xlfn.SEQUENCE(MIN(ROWS(_xlpm.used),{_SHOWN + 1})),{{1,2,3,4}})"
    formula = f"_xlfn.LET({_TABLE},EXPECTED_BY({labels},LossRates,Exposures),_xlpm.used,{used},{top})"
    columns = {"Labels": GENERAL, "Exposures": AMOUNT, "Rates": PERCENT, "Means": AMOUNT}
    formats = {f"Top{name}{column}": number_format for column, number_format in columns.items()}
    spill(tab, f"Top{name}s", tab.when_valid(formula), formats, _SHOWN)
    for column, total in ("Exposure", "TotalExposure"), ("Mean", "ExpectedLoss"):
        rest = f"=ROUND({total}-SUM(Top{name}{column}s),6)"
        tab.step(f"Other{name}{column}", f"{column} of all others", rest)


def _word(tab: Workings) -> None:
    start_wording(tab)
    tab.step("LevelText", "Level", '=ROUND(100*N(Level),4)&"%"')
    tab.step("TailText", "Chance of the tail", '=ROUND(100*(1-N(Level)),4)&"%"')
    tab.amount_headings()
    for name, label in [
        ("TotalExposure", "Exposure"),
        ("ExpectedLoss", "Expected loss"),
        ("TailLoss", "Loss at the level"),
        ("TailAverage", "Mean loss in the tail"),
    ]:
        tab.amount_text(f"{name}Text", label, name)
    tab.step("Size", "Amount that sets the scale", "=IF(ExpectedLoss>0,ExpectedLoss,TotalExposure)")
    tab.step("ScalePower", "Power of 1,000 in the tables", f"={thousands_in('Size/10', '10^3')}", GENERAL)
    tab.step("Decimals", "Their decimals", "=MAX(0,2-INT(LOG10(Size/1000^ScalePower)))", GENERAL)
    tab.step("ScaleText", "That in words", f"=InUnits&{scale_words('ScalePower')}")


def _amount(expression: str) -> str:
    return f"FIXED({expression}/1000^ScalePower,Decimals)"


def _figures(exposure: str, loss: str) -> list[str]:
    share = f'IF(ExpectedLoss>0,FIXED(100*{loss}/ExpectedLoss,0)&"%","")'
    return [_amount(exposure), _amount(loss), f'FIXED(100*{loss}/{exposure},2)&"%"', share]


def _summarise(page: Summary, tab: Workings) -> None:
    page.figures(
        Figure("Expected loss", "=ExpectedLossText", '=FIXED(100*ExpectedLoss/TotalExposure,2)&"% of the exposure"'),
        Figure('="Loss at "&LevelText', "=TailLossText", "value at risk"),
        Figure('="Mean of the worst "&TailText', "=TailAverageText", "expected shortfall"),
    )
    _chart(page, tab)
    _ranking(page, "Segment", "Expected loss by segment", "Segment")
    _ranking(page, "Borrower", "The largest contributors", "Name")
    rows = [
        [
            f'=IF({number}>ScenarioCount,"",{figure})'
            for figure in [
                f"INDEX(ScenarioNames,{number})",
                f'ROUND(100*INDEX(Weights,{number}),1)&"%"',
                f"FIXED(INDEX(Factors,{number}),2)",
                *(
                    f'IF(INDEX(Weights,{number})=0,"",{_amount(f"INDEX({column},{number})")})'
                    for column in ("ScenarioMeans", "ScenarioTails")
                ),
            ]
        ]
        for number in SCENARIOS
    ]
    headings = ["Scenario", "Weight", "Factor on PD", "Expected loss", '="Loss at "&LevelText']
    page.optional_table("ScenarioCount>0", '="The scenarios"&ScaleText', [4, 2, 2, 2, 2], [headings, *rows])
    assumed = 'IF(ISNUMBER(Correlation),"",", assumed since none was given")'
    page.sentence(
        f'="The tail rests on an asset correlation of "&ROUND(100*UsedCorrelation,2)&"%"&{assumed}&"."'
        '&IF(ScenarioCount=0," No scenarios were given.","")'
    )
    page.sentence(
        '=IF(NoPDCount=0,"","Rows at past write-off rates: "&FIXED(NoPDCount,0)&". ")'
        '&IF(NoLGDCount=0,"","Rows with no LGD, taken as 100%: "&FIXED(NoLGDCount,0)&". ")'
    )
    page.sentence(
        '=IF(TailCorrelation-UsedCorrelation<0.5%,"","Doubt about those rates lifts the correlation to "'
        '&ROUND(100*TailCorrelation,0)&"%. ")'
        '&IF(RaisedCount=0,"","Rows raised to the least rate: "&FIXED(RaisedCount,0)&".")'
    )
    page.sentence(
        '=IF(NoNameCount=0,"","Rows with no Name, taken as separate borrowers: "&FIXED(NoNameCount,0)&". ")'
        '&IF(CreditsCount=0,"","Credit balances left out: "&FIXED(CreditsCount,0)&".")'
    )


def _ranking(page: Summary, name: str, title: str, heading: str) -> None:
    """Add the largest, then all the others, then the total. A short list closes up."""
    page.section(f'="{title}"&IF(InputsValid,ScaleText,"")')
    spans = [4, 2, 2, 2, 2]
    page.table(spans, [heading, "Exposure", "Expected loss", "Loss rate", "Share of loss"])
    count, has_others = f"COUNT(Top{name}Means)", f"(Other{name}Exposure>TotalExposure/10^9)"
    others = ['"All others"', *_figures(f"Other{name}Exposure", f"Other{name}Mean")]
    total = ['"Total"', *_figures("TotalExposure", "ExpectedLoss")]
    for row in range(1, _SHOWN + 3):
        own = [f"INDEX(Top{name}Labels,{row})"]
        own += _figures(f"INDEX(Top{name}Exposures,{row})", f"INDEX(Top{name}Means,{row})")
        is_total = f"{row}={count}+{has_others}+1"
        page.highlight(page.address(0, sum(spans)), is_total, styles.CHOSEN)
        for column, span in enumerate(spans):
            cell = f'IF({is_total},{total[column]},"")'
            if row <= _SHOWN:
                cell = f"IF({row}<={count},{own[column]},{cell})"
            elif row == _SHOWN + 1:
                cell = f"IF({has_others},{others[column]},{cell})"
            page.listed(sum(spans[:column]), cell, span, styles.NUMBER if column else styles.LABEL)
        page.next_row(15)


def _chart(page: Summary, tab: Workings) -> None:
    tab.section("The chart")
    tab.step("RoughWidth", "Least width of a bar", f"=MAX(TailAverage,Size)*1.1/{_BARS}")
    tab.step("BarUnit", "Its power of ten", "=10^INT(LOG10(RoughWidth))")
    tab.step("BarWidth", "Width of a bar", "=CEILING(RoughWidth/BarUnit,IF(RoughWidth<3*BarUnit,0.5,1))*BarUnit")
    title = '="Chance of each loss: the worst "&TailText&" of outcomes start at "&TailLossText'
    heading, axis = tab.caption("Title", title, "Chance of each loss"), tab.caption("Axis", '="Loss"&ScaleText', "Loss")

    def within(low: str, high: str) -> str:
        return f"=MAX(0,PROB_BELOW(Loss,{high})-PROB_BELOW(Loss,{low}))"

    end = "{BarStarts}+BarWidth"
    fields = [
        Field("BarLabels", "Label", f"={_amount('{BarStarts}')}"),
        Field("BarStarts", "From"),
        Field("BarBodies", "Before the tail", within("{BarStarts}", f"MIN({end},TailLoss)"), PERCENT),
        Field("BarTails", "In the tail", within("MAX({BarStarts},TailLoss)", end), PERCENT),
    ]
    grid(tab, fields, [{"BarStarts": f"={bar}*BarWidth"} for bar in range(_BARS)])
    plots = [Plot("", cells_of(tab, "BarBodies"), styles.MID_GREEN), Plot("", cells_of(tab, "BarTails"), styles.ORANGE)]
    chart = charts.bars(
        heading,
        cells_of(tab, "BarLabels"),
        plots,
        Scale("0%", least=0),
        overlaid=True,
        gap=10,
        axis_title=axis,
        every=5,
    )
    chart.grouping = "stacked"
    page.charts(chart, rows=12)
