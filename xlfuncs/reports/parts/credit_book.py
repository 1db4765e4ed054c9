"""A book of loans or receivables: its three tables, their checks, and each row's chance of default and loss."""

from xlfuncs.reports.parts import rules
from xlfuncs.reports.parts.data import Column, Data
from xlfuncs.reports.parts.samples import sample
from xlfuncs.reports.parts.styles import AMOUNT, GENERAL, PERCENT
from xlfuncs.reports.parts.workings import Workings

SCENARIOS = range(1, 6)
_MOST_HISTORY = 1000
"""Each row of the history is compared with every other."""
_NOT_NEGATIVE = rules.number("a number, 0 or more", "{0}>=0")
_LOANS, _VIEWS = sample("credit-loss"), sample("credit-loss-scenarios")


def _none(condition: str) -> str:
    return f"SUMPRODUCT(--({condition}))=0"


def _shares(column: str) -> str:
    """Return a test that each cell of a column is empty or from 0 to 1. Text counts as above any number."""
    return _none(f'({column}<>"")*(({column}<0)+({column}>1))>0')


def _numbers(column: str, others: str) -> str:
    """Return a test that a column has a number in each row that has anything."""
    return _none(f'({column}&{others}<>"")*(1-ISNUMBER({column}))>0')


DATA = Data(
    "Paste in loans with their PD and LGD. For receivables, give the age band as Segment, leave PD empty and fill "
    "the Past tab. Rows with one Name default together.",
    [
        Column("Name", None, GENERAL, _LOANS["Name"], "text", required=False),
        Column("Segment", None, GENERAL, _LOANS["Segment"], "text", required=False),
        Column("Exposure", rules.number(), sample=_LOANS["Exposure"]),
        Column("PD", rules.PROBABILITY.or_blank(), "0.00%", _LOANS["PD"], required=False),
        Column("LGD", rules.PROBABILITY.or_blank(), PERCENT, _LOANS["LGD"], required=False),
    ],
    [
        ('COUNTIF(Data[Exposure],">0")>0', "The Data tab needs a row with an Exposure above 0."),
        (_numbers("Data[Exposure]", "Data[Name]&Data[PD]"), "Each row of the Data tab needs a number as Exposure."),
        (_shares("Data[PD]"), "Each PD must be from 0% to 100%. For 2%, give 2% or 0.02."),
        (_shares("Data[LGD]"), "Each LGD must be from 0% to 100%. For 45%, give 45% or 0.45."),
        (
            _none("(Exposures>0)*ISNUMBER(Data[PD])*(1-ISNUMBER(Data[LGD]))>0"),
            "A row has a PD but no LGD. Give one: 100% if nothing is recovered.",
        ),
        (
            _none("(Exposures>0)*(1-ISNUMBER(Data[PD]))*(PastRates<0)>0"),
            "A row has no PD, and the Past tab has no balance for its Segment. Give one or the other.",
        ),
    ],
)

TABLES = {
    "Scenarios": Data(
        "Optional. A scenario multiplies every PD by its PDFactor. The weights add up to 100%.",
        [
            Column("Scenario", None, GENERAL, _VIEWS["Scenario"], "text"),
            Column("Weight", rules.PROBABILITY, PERCENT, _VIEWS["Weight"]),
            Column("PDFactor", _NOT_NEGATIVE, GENERAL, _VIEWS["PDFactor"]),
        ],
        [
            (
                f"AND({_numbers('Scenarios[Weight]', 'Scenarios[Scenario]&Scenarios[PDFactor]')},"
                f"{_numbers('Scenarios[PDFactor]', 'Scenarios[Weight]')},"
                "MIN(Scenarios[Weight],Scenarios[PDFactor])>=0)",
                "Each scenario needs a Weight and a PDFactor, 0 or more.",
            ),
            (
                "OR(COUNT(Scenarios[Weight])=0,ROUND(SUM(Scenarios[Weight]),6)=1)",
                "The weights on the Scenarios tab must add up to 100%.",
            ),
            (f"COUNT(Scenarios[Weight])<={len(SCENARIOS)}", f"Give at most {len(SCENARIOS)} scenarios."),
        ],
    ),
    "History": Data(
        "For rows with no PD. Give past balances in each segment, and how much of those balances was written off in "
        "the end. A segment's rows are added up.",
        [
            Column("Segment", None, GENERAL, kind="text"),
            Column("Balance", _NOT_NEGATIVE),
            Column("WrittenOff", _NOT_NEGATIVE),
        ],
        [
            (
                f"AND({_numbers('History[Balance]', 'History[WrittenOff]')},"
                f"{_numbers('History[WrittenOff]', 'History[Balance]')})",
                "Each row of the Past tab needs a Balance and a WrittenOff. Give 0 where nothing was written off.",
            ),
            (
                _none("(History[WrittenOff]<0)+(History[WrittenOff]>History[Balance])>0"),
                "On the Past tab, WrittenOff must be from 0 to its Balance.",
            ),
            (f"ROWS(History[Balance])<={_MOST_HISTORY}", f"The Past tab takes {_MOST_HISTORY:,} rows."),
        ],
    ),
}


def read(tab: Workings) -> None:
    """Name the lists that have an entry for each row of the Data tab. ChancesN are those under scenario N."""
    tab.section("Each row of the book")

    def named(column: str, otherwise: str) -> str:
        return f'IF(TRIM({column})="",{otherwise},TRIM({column}))'

    def summed(column: str) -> str:
        # SUMIFS would read a band such as >90 as a condition.
        return f"MMULT(--(PastSegments=TRANSPOSE(PastSegments)),IF(ISNUMBER(History[{column}]),History[{column}],0))"

    # A segment's history is worth as many trials as its balances hold typical losses. With none written off, the
    # mean of Jeffreys' Beta is half a loss in one trial more, and no segment is given less than that.
    least = "TypicalLoss/2/(PastBalances+TypicalLoss)"
    rates = f"IF(PastBalances>0,IF(SeenRates<{least},{least},SeenRates),-1)"
    found = "_xlfn.XLOOKUP(Segments,PastSegments,SegmentRates,-1)"
    severity = "IF(ISNUMBER(Data[PD])+(PastRates<GivenLGDs),GivenLGDs,PastRates)"
    chance = "IF(ISNUMBER(Data[PD]),Data[PD],IF(PastRates>0,PastRates/Severities,0))"
    for name, label, expression in [
        ("Borrowers", "Name, or else the row", named("Data[Name]", '"Data tab, row "&ROW(Data[Name])')),
        ("Segments", "Segment", named("Data[Segment]", '"No segment"')),
        ("Exposures", "Exposure, without credit balances", "IF(Data[Exposure]>0,Data[Exposure],0)"),
        ("PastSegments", "Segments of the history", named("History[Segment]", '"No segment"')),
        ("PastBalances", "Their balances", summed("Balance")),
        ("SeenRates", "Their write-off rates", f"IF(PastBalances>0,{summed('WrittenOff')}/PastBalances,-1)"),
        ("SegmentRates", "Those rates, at least half a typical loss", rates),
        ("Unrated", "Exposure that has no PD", "IF(ISNUMBER(Data[PD]),0,Exposures)"),
        ("PastRates", "Each row's write-off rate, or -1", found),
        ("GivenLGDs", "LGD, or else 100%", "IF(ISNUMBER(Data[LGD]),Data[LGD],1)"),
        ("Severities", "LGD, at least the write-off rate", severity),
        ("Chances", "PD, or else the write-off rate over LGD", chance),
        ("Losses", "Loss on default", "Exposures*Severities"),
    ]:
        tab.named_list(name, label, expression)
    for number in SCENARIOS:
        raised = f"Chances*INDEX(Factors,{number})"
        tab.named_list(f"Chances{number}", f"PD in scenario {number}", f"IF((Chances=1)+({raised}>1),1,{raised})")
    weighted = "+".join(f"INDEX(Weights,{number})*Chances{number}" for number in SCENARIOS)
    tab.named_list("LossRates", "Weighted loss per unit of exposure", f"ROUND(Severities*({weighted}),12)")
    _rate_uncertainty(tab)


def _rate_uncertainty(tab: Workings) -> None:
    """Add the uncertainty of the past write-off rates, as a variance of the borrowers' normal scores.

    Each segment's rate has a Beta's variance. RateDoubt is the variance of one common shift in the scores that would
    leave the expected loss as uncertain as the segments' rates together do (the delta method).
    """
    tab.section("How well the history tells its rates")

    def step(name: str, label: str, expression: str, number_format: str = AMOUNT) -> None:
        tab.step(name, label, "{=IF(SUM(Unrated)=0,0," + expression + ")}", number_format)

    # Large rows count for more (Kish, 1965). A row may be a whole band's total, so past write-offs cap the size.
    step("RowLoss", "Typical loss on a row with no PD", "SUMPRODUCT(Unrated,Unrated*GivenLGDs)/SUM(Unrated)")
    written_off = 'IF(SUM(History[WrittenOff])>0,SUM(History[WrittenOff])/COUNTIF(History[WrittenOff],">0"),RowLoss)'
    step("TypicalLoss", "That, at most the mean past write-off", f"MIN(RowLoss,{written_off})")
    raised = "_xlfn.XLOOKUP(Segments,PastSegments,SegmentRates-SeenRates,0)>0"
    step("RaisedCount", "Rows whose rate was raised", f"SUMPRODUCT((Unrated>0)*({raised}))", "#,##0")
    tab.named_list("Bands", "Exposure with no PD, by segment", "EXPECTED_BY(Segments,1,Unrated)")
    held = "_xlfn.XLOOKUP(Segments,INDEX(Bands,0,1),INDEX(Bands,0,2),0)"
    trials = "_xlfn.XLOOKUP(Segments,PastSegments,PastBalances,0)/TypicalLoss"
    variance = f"IF(TypicalLoss=0,0,SUMPRODUCT(Unrated*(Chances<1)*{held}*PastRates*(1-PastRates)/({trials}+2)))"
    tab.step(
        "RateVariance", "Variance of the expected loss", "{" + tab.when_valid(f"IF(SUM(Unrated)=0,0,{variance})") + "}"
    )
    density = "IF(Chances*(1-Chances)>0,_xlfn.NORM.S.DIST(_xlfn.NORM.S.INV(Chances),FALSE),0)"
    slope = f"IF(RateVariance=0,0,SUMPRODUCT(Losses*{density}))"
    tab.step("ScoreSlope", "Its rise for a shift of 1 in the scores", "{" + tab.when_valid(slope) + "}")
    tab.step("RateDoubt", "Variance of that shift", "=IF(ScoreSlope=0,0,RateVariance/ScoreSlope^2)", "0.0000")
