"""The rolling forecast's four tables. Only the ledger starts with invented rows, so no other can outlast it."""

from collections.abc import Mapping, Sequence
from typing import Any

from xlfuncs.ingest import Options
from xlfuncs.ingest.accounts.chart import KINDS
from xlfuncs.ingest.scenarios.reading import read_units
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.reports.library import FOLDER
from xlfuncs.reports.parts import rules, styles
from xlfuncs.reports.parts.data import Column, Data

MOST_LINES = 60
"""The pages are laid out for this many lines, which fill two printed pages."""
MOST_ROWS = MOST_LINES + 3
"""The lines, with Revenue, Gross profit and EBITDA."""
MONTH = "mmm yyyy"

_KIND = rules.one_of(*KINDS)


def _line_columns(sample: Mapping[str, Sequence[Any]]) -> list[Column]:
    return [
        Column("Date", rules.DATE, MONTH, sample.get("Date", ()), kind="date"),
        Column("Unit", sample=sample.get("Unit", ()), kind="text", required=False),
        Column("Line", sample=sample.get("Line", ()), kind="text"),
        Column("Kind", _KIND, sample=sample.get("Kind", ()), kind="text"),
        Column("Amount", rules.number(), sample=sample.get("Amount", ()), kind="amount"),
    ]


def ledger() -> Data:
    """Return the table Data, with the invented ledger as `report` reads it."""
    shape = Shape(tuple(TargetColumn(column.heading, column.kind, column.required) for column in _line_columns({})))
    options = Options(accounts=FOLDER / "rolling-forecast-accounts.csv", actuals=False)
    read = read_units(FOLDER / "rolling-forecast.csv", shape, options, None)[""]
    too_many = f"The Data tab has over {MOST_LINES} lines. Give several accounts the same Line."
    return Data(
        "Paste in your actuals, for whole months only. Income and costs are both positive. Unit may be left empty.",
        _line_columns(dict(zip(read.headings, zip(*read.rows, strict=True), strict=True))),
        [
            ("COUNT(Data[Amount])>0", "On the Data tab, paste in your actuals."),
            (f"ROWS(_xlfn.UNIQUE(Data[Line]))<={MOST_LINES}", too_many),
        ],
    )


CARRIED_COLUMNS = [
    Column("Made", rules.DATE, MONTH, kind="date"),
    Column("Month", rules.DATE, MONTH, kind="date"),
    Column("Line", kind="text"),
    Column("Kind", kind="text"),
    Column("Amount"),
    Column("Adjustments"),
    Column("Low", required=False),
    Column("High", required=False),
]

OTHERS = {
    "Budget": Data("Optional. Paste in the budget for each month of the year, laid out as Data is.", _line_columns({})),
    "Adjustments": Data(
        "Optional: what the history cannot know. Each row changes a line by a Percent or an Amount in every month from "
        "From to To. Either may be a distribution. A blank To is for good, a blank Unit is every unit, and a blank "
        "Chance is certain. Leave Share empty: in a batch, it is the unit's part of an amount for every unit.",
        [
            Column("From", rules.DATE, MONTH, kind="date"),
            Column("To", rules.DATE.or_blank(), MONTH, kind="date", required=False),
            Column("Unit", kind="text", required=False),
            Column("Line", kind="text"),
            Column("Percent", number_format=styles.PERCENT, kind="any", required=False),
            Column("Amount", kind="any", required=False),
            Column("Chance", rules.PROBABILITY.or_blank(), styles.PERCENT, required=False),
            Column("Note", kind="text", required=False),
            Column("Share", number_format=styles.PERCENT, required=False),
        ],
    ),
    "Forecasts": Data(
        "Optional: earlier forecasts, for the bridge and the track record. --previous fills it. In Excel, paste in the "
        "values from the Carried tab of last month's workbook.",
        CARRIED_COLUMNS,
    ),
}
