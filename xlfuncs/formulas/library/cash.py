"""The formulas that forecast cash week by week, and size the credit that it needs."""

from typing import Annotated, Any

import numpy as np

from xlfuncs.engine.cash import flows
from xlfuncs.engine.cash.receivables import Habits
from xlfuncs.engine.checks import Floats
from xlfuncs.formulas.arguments.cash_tables import read_invoices, read_movements
from xlfuncs.formulas.arguments.dates import read_day
from xlfuncs.formulas.arguments.kinds import Cells, Integer, Level, Matrix, Number, Numeric, Whole
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.results import ResultTable, Spill

GROUP = "Cash"

Weeks = Annotated[int, Integer(1, 53)]
Draws = Annotated[int, Integer(1, 10_000)]
Amount = Annotated[float, Numeric()]
Day = Annotated[int, Whole(read_day)]

_DRAWS = 2000
_PERCENTILES = 5, 10, 25, 50, 75, 90, 95


@formula
def cash_table(
    as_of: Day,
    invoices: Cells = None,
    known: Cells = None,
    history: Cells = None,
    weeks: Weeks = 13,
    receipts: str = "Customer receipts",
) -> ResultTable:
    """Each coming week's expected cash flow, from open invoices, new invoices, known payments and the rest.

    They are the averages of the futures in CASH_PATHS, so they add up. A known payment replaces the nearest one of a
    category that is paid in lumps, such as payroll. In a steady category it counts towards its week's forecast.

    Args:
        as_of: The last day that is in the opening balance. Week 1 starts on the next.
        invoices: Paid and open invoices, headed Customer, Date, Due, Amount and Paid. Paid is a date, or blank.
        known: Payments to come, headed Date, Category and Amount. Money out is negative.
        history: Past cash movements, headed Date, Category and Amount. Each category is forecast.
        weeks: How many weeks ahead. 13 by default.
        receipts: The category of history that the invoices replace. "Customer receipts" by default.

    Examples:
        =CASH_TABLE("2026-12-31", {"Customer", "Date", "Due", "Amount", "Paid";
            "Ash", "2026-09-01", "2026-10-01", 50, "2026-10-03";
            "Birch", "2026-09-01", "2026-10-01", 40, "2026-11-20";
            "Ash", "2026-12-05", "2027-01-04", 70, "";
            "Birch", "2026-11-20", "2026-12-20", 30, ""},
            {"Date", "Category", "Amount"; "2027-01-08", "Tax", -40},, 3)
        Week ending | Open invoices | New invoices | Known | Other | Net
        2027-01-07 | 45.4 | 0 | 0 | 0 | 45.4
        2027-01-14 | 0 | 0 | -40 | 0 | -40
        2027-01-21 | 0 | 0 | 0 | 0 | 0

    Keywords:
        cash flow forecast, 13-week cash flow, receipts and payments, liquidity, treasury, working capital
    """
    means = [source.mean(axis=1) for source in _flows(as_of, invoices, known, history, weeks, receipts, _DRAWS)]
    columns = [as_of + 7.0 * np.arange(1, weeks + 1), *means, sum(means)]
    return ResultTable(["Week ending", "Open invoices", "New invoices", "Known", "Other", "Net"], columns, dates=True)


@formula
def cash_paths(
    opening: Amount,
    as_of: Day,
    invoices: Cells = None,
    known: Cells = None,
    history: Cells = None,
    weeks: Weeks = 13,
    receipts: str = "Customer receipts",
    draws: Draws = _DRAWS,
) -> Spill:
    """Possible cash balances: equally likely futures, one in each row, with a column for each week's end.

    Open invoices are paid as in INVOICE_FORECAST. New ones are forecast from past billing, and paid in the same way.

    Args:
        opening: The balance at the end of as_of.
        as_of: The last day that is in the opening balance. Week 1 starts on the next.
        invoices: Paid and open invoices, headed Customer, Date, Due, Amount and Paid. Paid is a date, or blank.
        known: Payments to come, headed Date, Category and Amount. Money out is negative.
        history: Past cash movements, headed Date, Category and Amount. Each category is forecast.
        weeks: How many weeks ahead. 13 by default.
        receipts: The category of history that the invoices replace. "Customer receipts" by default.
        draws: How many futures. 2,000 by default, as in CASH_TABLE.

    Examples:
        =CASH_PATHS(100, "2026-12-31", {"Customer", "Date", "Due", "Amount", "Paid";
            "Ash", "2026-09-01", "2026-10-01", 50, "2026-10-03";
            "Birch", "2026-09-01", "2026-10-01", 40, "2026-11-20";
            "Ash", "2026-12-05", "2027-01-04", 70, "";
            "Birch", "2026-11-20", "2026-12-20", 30, ""},
            {"Date", "Category", "Amount"; "2027-01-08", "Tax", -40},, 3,, 5)
        100 | 60 | 60
        170 | 130 | 130
        170 | 130 | 130
        100 | 60 | 60
        100 | 60 | 60

    Keywords:
        cash flow simulation, cash runway, burn, liquidity, Monte Carlo
    """
    net = np.sum(_flows(as_of, invoices, known, history, weeks, receipts, draws), axis=0)
    return Spill(opening + net.cumsum(axis=0).T)


@formula
def invoice_forecast(invoices: Cells, as_of: Day, weeks: Weeks = 13) -> ResultTable:
    """What each customer owes, and how much of it to expect in the coming weeks, the most at risk first.

    An open invoice is paid as that customer's earlier ones were, once they had waited as long. Recent ones count for
    more, and a short record is pulled towards that of all customers. An invoice that is later than any that was ever
    paid is not expected.

    Args:
        invoices: Paid and open invoices, headed Customer, Date, Due, Amount and Paid. Paid is a date, or blank.
        as_of: The day on which the ledger is read. Later invoices and payments are ignored.
        weeks: How many weeks ahead. 13 by default.

    Examples:
        =INVOICE_FORECAST({"Customer", "Date", "Due", "Amount", "Paid";
            "Prompt", "2026-07-01", "2026-07-31", 50, "2026-07-31";
            "Prompt", "2026-09-01", "2026-10-01", 50, "2026-10-01";
            "Slow", "2026-07-01", "2026-07-31", 50, "2026-09-29";
            "Slow", "2026-09-01", "2026-10-01", 50, "2026-11-30";
            "Prompt", "2026-12-15", "2027-01-14", 100, "";
            "Slow", "2026-12-15", "2027-01-14", 100, ""}, "2026-12-31", 4)
        Customer | Open | Overdue | Expected | Later or never
        Slow | 100 | 0 | 12.1 | 87.9
        Prompt | 100 | 0 | 84.8 | 15.2

    Keywords:
        accounts receivable, AR, debtors, collections, aging, ageing, overdue, late payment, DSO,
        days sales outstanding
    """
    ledger = read_invoices(invoices, "invoices").known_on(as_of)
    header = ["Customer", "Open", "Overdue", "Expected", "Later or never"]
    if not ledger.is_open.any():
        return ResultTable.of_rows(header, [])
    chances = Habits(ledger, as_of).chances(7 * weeks)
    shares = ledger.is_open, ledger.is_open & (ledger.due < as_of), chances, ledger.is_open - chances
    totals = [np.bincount(ledger.customer, ledger.amount * share) for share in shares]
    owing = np.unique(ledger.customer[ledger.is_open])
    order = owing[np.argsort(-totals[-1][owing], kind="stable")]
    return ResultTable(header, [[ledger.customers[place] for place in order], *(total[order] for total in totals)])


@formula
def balance_table(paths: Matrix, minimum: Amount = 0) -> ResultTable:
    """Each period's percentiles of a balance, and the chance that it is the first to end under a minimum.

    The chances add up to that of going under at all.

    Args:
        paths: Possible balances, one future in each row, as from CASH_PATHS.
        minimum: The least that the balance may be. 0 by default.

    Examples:
        =BALANCE_TABLE({50, 40, 60; 30, 10, 20; 40, -10, 0; 20, 10, -20; 60, 70, 80})
        Period | P5 | P10 | P25 | P50 | P75 | P90 | P95 | First under
        1 | 22 | 24 | 30 | 40 | 50 | 56 | 58 | 0%
        2 | -6 | -2 | 10 | 10 | 40 | 58 | 64 | 20%
        3 | -16 | -12 | 0 | 20 | 60 | 72 | 76 | 20%

    Keywords:
        cash runway, run out of cash, minimum cash, liquidity risk, cash flow at risk
    """
    columns = [np.arange(1, paths.shape[1] + 1), *np.percentile(paths, _PERCENTILES, axis=0)]
    header = ["Period", *(f"P{percent}" for percent in _PERCENTILES), "First under"]
    return ResultTable(header, [*columns, flows.first_under(paths, minimum)])


@formula
def facility_needed(paths: Matrix, minimum: Number = 0, level: Level = 0.95) -> Floats:
    """The least credit that keeps a balance at its minimum in every period, in a given share of futures.

    Args:
        paths: Possible balances, one future in each row, as from CASH_PATHS.
        minimum: The least that the balance may be. 0 by default.
        level: The share of futures to cover. 95% by default.

    Examples:
        =FACILITY_NEEDED({5, 20; -30, 10; 15, -10; 40, 50}, 0, 75%)
        10

    Keywords:
        overdraft, revolver, credit line, funding gap, borrowing, cash buffer, headroom
    """
    return flows.facility(paths, minimum, level)


def _flows(as_of: int, invoices: Any, known: Any, history: Any, weeks: int, receipts: str, draws: int) -> flows.Flows:
    tables = read_invoices(invoices, "invoices"), read_movements(known, "known"), read_movements(history, "history")
    return flows.forecast(*tables, receipts, as_of, weeks, draws)
