"""What the cash forecast takes: its inputs, and its tables of invoices, known payments and past cash movements."""

from xlfuncs.reports.parts import rules, styles
from xlfuncs.reports.parts.data import Column, Data
from xlfuncs.reports.parts.grids import DAY
from xlfuncs.reports.parts.inputs import Input
from xlfuncs.reports.parts.ranges import UNIT, UNITS
from xlfuncs.reports.parts.samples import sample
from xlfuncs.workbook import report_names as names

_SAMPLE_OPENING = 187_340

# fmt: off
INPUTS = {
    "Cash": [
        Input("Opening", "Opening balance", _SAMPLE_OPENING, UNIT, rules.number(), "All accounts together."),
        Input("AsOf", "Date of that balance", None, "date", rules.DATE.or_blank(),
              "Week 1 starts on the next day. Left blank, it is the last date of the invoices and the history.", DAY),
        Input("Minimum", "Least balance allowed", 0, UNIT, rules.number(), "Negative if you have an overdraft."),
        Input("Cover", "Futures that a facility must cover", 0.95, "percent", rules.LEVEL,
              "At 95%, it is too small in one future in twenty.", styles.PERCENT),
        Input("Receipts", "Category of receipts from invoices", "Customer receipts", "text", rules.words(60),
              "This category of the History is left out, since the invoices forecast it.", styles.GENERAL),
        UNITS,
    ],
}
# fmt: on

_INVOICES = sample("cash-forecast")
_OPENING_GIVEN = (
    f'OR({names.DATA_SOURCE}="none",N(Opening)<>{_SAMPLE_OPENING},ISNUMBER(SEARCH("Opening",{names.SETTINGS})))'
)
INVOICES = Data(
    "Paste in a year or two of sales invoices, paid and open. Paid is the date of payment, and blank until then.",
    [
        Column("Customer", None, styles.GENERAL, _INVOICES["Customer"], kind="text"),
        Column("Date", rules.DATE, DAY, _INVOICES["Date"], kind="date"),
        Column("Due", rules.DATE, DAY, _INVOICES["Due"], kind="date"),
        Column("Amount", rules.number(), sample=_INVOICES["Amount"]),
        Column("Paid", rules.DATE.or_blank(), DAY, _INVOICES["Paid"], kind="date"),
    ],
    [
        (_OPENING_GIVEN, "Opening is still the sample's balance. Give your own, as in --set Opening=250000."),
        ("COUNT(AsOf,Data[Date],History[Date])>0", "AsOf is blank, and no table says it. Give the balance's date."),
    ],
)


def _movements(file: str) -> list[Column]:
    """Return the columns of a table of cash movements. Amount is a "number", so that rows are not added up."""
    rows = sample(file)
    return [
        Column("Date", rules.DATE, DAY, rows["Date"], kind="date"),
        Column("Category", None, styles.GENERAL, rows["Category"], kind="text"),
        Column("Amount", rules.number(), sample=rows["Amount"]),
    ]


_PAYS_OUT = "OR(COUNT(Known[Amount],History[Amount])=0,MIN(Known[Amount],History[Amount])<0)"
TABLES = {
    "Known": Data(
        "Payments and receipts to come, other than sales invoices. Money out is negative. It may be empty.",
        _movements("cash-forecast-known"),
        [(_PAYS_OUT, "Known and History have no negative amount. Give money out a minus sign.")],
    ),
    "History": Data(
        "Past cash movements, by category. Money out is negative. Leave out one-offs. It may be empty.",
        _movements("cash-forecast-history"),
    ),
}
