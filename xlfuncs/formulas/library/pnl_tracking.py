"""The formulas that follow a rolling forecast from one month's report to the next."""

from typing import Literal

from xlfuncs.engine.pnl import tracking
from xlfuncs.formulas.arguments.kinds import Level
from xlfuncs.formulas.arguments.pnl_tables import AdjustmentTable, EarlierTable, LastMonth, LedgerTable
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.fiscal import Month
from xlfuncs.formulas.library.pnl import GROUP as GROUP
from xlfuncs.formulas.library.pnl import days, read_statement, table_of
from xlfuncs.formulas.results import ResultTable

_STEPS = ["Previous", "Actuals", "Outlook", "Adjustments", "Now"]


@formula
def pnl_carried(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    earlier: EarlierTable = (),
    level: Level = 0.9,
    line: str | None = None,
) -> ResultTable:
    """The rows to keep for next month: the earlier forecasts, and then this one by line and month, with its range.

    Paste them as values, and give them to next month's formulas as earlier. Made is a forecast's last month of
    actuals. This forecast comes with its last twelve actuals, and replaces an earlier one of the same month. The
    latest 24 earlier forecasts are kept.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        earlier: The table that PNL_CARRIED gave in the previous report.
        level: The chance that a range holds. 90% by default.
        line: One row of the P&L, to read its forecasts alone. Leave it blank for the rows to keep.

    Examples:
        =PNL_CARRIED({"Date", "Line", "Kind", "Amount";
            "2026-01", "Fees", "income", 90; "2026-02", "Fees", "income", 110;
            "2026-03", "Fees", "income", 100}, ,
            {"From", "Line", "Percent"; "2026-07", "Fees", 0.1}, 12, , , 0.9, "Fees")
        Made | Month | Line | Kind | Amount | Adjustments | Low | High
        2026-03-01 | 2026-01-01 | Fees | income | 90 | 0 | "" | ""
        2026-03-01 | 2026-02-01 | Fees | income | 110 | 0 | "" | ""
        2026-03-01 | 2026-03-01 | Fees | income | 100 | 0 | "" | ""
        2026-03-01 | 2026-04-01 | Fees | income | 100 | 0 | 78.9 | 121.1
        2026-03-01 | 2026-05-01 | Fees | income | 100 | 0 | 77.0 | 123.0
        2026-03-01 | 2026-06-01 | Fees | income | 100 | 0 | 74.4 | 125.6
        2026-03-01 | 2026-07-01 | Fees | income | 110 | 10 | 80.5 | 139.5
        2026-03-01 | 2026-08-01 | Fees | income | 110 | 10 | 78.1 | 141.9
        2026-03-01 | 2026-09-01 | Fees | income | 110 | 10 | 78.1 | 141.9
        2026-03-01 | 2026-10-01 | Fees | income | 110 | 10 | 75.7 | 144.3
        2026-03-01 | 2026-11-01 | Fees | income | 110 | 10 | 73.8 | 146.2
        2026-03-01 | 2026-12-01 | Fees | income | 110 | 10 | 72.0 | 148.0
        2026-03-01 | 2027-01-01 | Fees | income | 110 | 10 | 70.3 | 149.7
        2026-03-01 | 2027-02-01 | Fees | income | 110 | 10 | 67.1 | 152.9
        2026-03-01 | 2027-03-01 | Fees | income | 110 | 10 | 69.9 | 150.1

    Keywords:
        roll forward, forecast versions, snapshot
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    tracking.refuse_foreign(pnl, earlier)
    records = tracking.carried(pnl, earlier, level)
    if line is not None:
        wanted = pnl.rows[pnl.find(line)].key
        records = [each for each in records if each.line.key == wanted]
    made, months, lines, *figures = zip(*records, strict=True)
    header = ["Made", "Month", "Line", "Kind", "Amount", "Adjustments", "Low", "High"]
    return table_of(header, [days(made), days(months), *zip(*lines, strict=True), *figures])._replace(dates=True)


@formula
def pnl_bridge(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    earlier: EarlierTable = (),
    by: Literal["cause", "line"] = "cause",
) -> ResultTable:
    """Why the fiscal year's EBITDA has moved since the previous forecast, by cause or by line.

    Actuals is what the closed months brought against the previous figures. Outlook is the change in the baseline of
    the months ahead, and Adjustments the change in their adjustments. The three add up to the move. Status says why
    there is no bridge: there is no earlier forecast, or a new fiscal year has begun.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        earlier: The table that PNL_CARRIED gave in the previous report.
        by: "cause" (default), or "line" for each line's effect on EBITDA, largest move first.

    Examples:
        =PNL_BRIDGE({"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 100; "2026-10", "Fees", "income", 120}, ,
            {"From", "Line", "Percent"; "2026-12", "Fees", 0.1}, 12, ,
            {"Made", "Month", "Line", "Kind", "Amount";
            "2026-09", "2026-09", "Fees", "income", 100; "2026-09", "2026-10", "Fees", "income", 100;
            "2026-09", "2026-11", "Fees", "income", 100; "2026-09", "2026-12", "Fees", "income", 100})
        Step | Amount
        Previous | 400
        Actuals | 20
        Outlook | 20
        Adjustments | 11
        Now | 451
        Status | ""

    Keywords:
        EBITDA bridge, waterfall, walk, forecast change
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    tracking.refuse_foreign(pnl, earlier)
    status = "No earlier forecast" if not earlier else "" if tracking.is_same_year(pnl, earlier) else "New fiscal year"
    moves = {} if status else tracking.bridge(pnl, earlier)
    if by == "line":
        rows = [(name, *move, move.now - move.previous) for name, move in moves.items()]
        return table_of(["Line", *_STEPS, "Change"], zip(*sorted(rows, key=lambda row: -abs(row[-1])), strict=True))
    steps = [sum(step) for step in zip(*moves.values(), strict=True)][:-1] or [""] * (len(_STEPS) - 1)
    return table_of(["Step", "Amount"], [[*_STEPS, "Status"], [*steps, pnl.total(pnl.forecast, pnl.year)[-1], status]])


@formula
def pnl_scores(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    earlier: EarlierTable = (),
    line: str = "EBITDA",
) -> ResultTable:
    """How the earlier forecasts did, by months ahead: their bias, their miss, and how often their range held.

    Bias is the mean of forecast less actual, and Miss the mean size of that error. The percentages are of the mean
    size of the actuals. A handful of forecasts says little: read Forecasts first.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        earlier: The table that PNL_CARRIED gave in the previous report.
        line: A line, or "Revenue", "Gross profit" or "EBITDA" (default).

    Examples:
        =PNL_SCORES({"Date", "Line", "Kind", "Amount";
            "2026-01", "Fees", "income", 90; "2026-02", "Fees", "income", 110;
            "2026-03", "Fees", "income", 100}, , , 12, ,
            {"Made", "Month", "Line", "Kind", "Amount", "Low", "High";
            "2026-01", "2026-02", "Fees", "income", 100, 85, 115;
            "2026-01", "2026-03", "Fees", "income", 125, 105, 145;
            "2026-02", "2026-03", "Fees", "income", 104, 90, 118}, "Fees")
        Months ahead | Forecasts | Bias | Miss | Bias % | Miss % | Range held
        1 | 2 | -3 | 7 | -2.9% | 6.7% | 100%
        2 | 1 | 25 | 25 | 25% | 25% | 0%
        3 | 0 | "" | "" | "" | "" | ""
        4 | 0 | "" | "" | "" | "" | ""
        5 | 0 | "" | "" | "" | "" | ""
        6 | 0 | "" | "" | "" | "" | ""
        7 | 0 | "" | "" | "" | "" | ""
        8 | 0 | "" | "" | "" | "" | ""
        9 | 0 | "" | "" | "" | "" | ""
        10 | 0 | "" | "" | "" | "" | ""
        11 | 0 | "" | "" | "" | "" | ""
        12 | 0 | "" | "" | "" | "" | ""

    Keywords:
        track record, forecast accuracy
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    tracking.refuse_foreign(pnl, earlier)
    header = ["Months ahead", "Forecasts", "Bias", "Miss", "Bias %", "Miss %", "Range held"]
    return table_of(header, zip(*tracking.scores(pnl, earlier, pnl.find(line)), strict=True))
