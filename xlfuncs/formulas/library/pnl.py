"""The formulas that forecast a profit and loss statement (P&L) from a ledger."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from xlfuncs.engine.checks import refuse
from xlfuncs.engine.forecasting.calendar.calendars import month_start
from xlfuncs.engine.pnl import analysis
from xlfuncs.engine.pnl.adjustments import Adjustment
from xlfuncs.engine.pnl.ledgers import SUBTOTALS, YEAR, Ledger, month_name
from xlfuncs.engine.pnl.lines import HORIZON
from xlfuncs.engine.pnl.statement import Statement, budget_weights, statement
from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.kinds import Integer, Level
from xlfuncs.formulas.arguments.pnl_tables import AdjustmentTable, LastMonth, LedgerTable, refuse_too_large
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.fiscal import Month
from xlfuncs.formulas.results import ResultTable

GROUP = "The rolling forecast"

Show = Literal["forecast", "baseline", "adjustments", "budget", "last year"]

_FAN = 5, 10, 25, 75, 90, 95


@formula
def pnl_summary(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    level: Level = 0.9,
) -> ResultTable:
    """The fiscal year's revenue, gross profit and EBITDA, with its range and its chance of reaching the budget.

    Every unit's lines are forecast on joint paths, twelve months ahead. The figures are the actuals so far plus the
    expected rest, so they add up. The fiscal year is the one that holds the next month, or the one just closed if the
    budget ends with it. Amounts are positive in their Kind's natural direction. Kind is income, deduction, cost of
    sales or expense, or else other or ignore, which are left out. A figure that does not exist is blank.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        level: The chance that a range holds. 90% by default.

    Examples:
        =PNL_SUMMARY({"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 100; "2026-09", "Pay", "expense", 70;
            "2026-10", "Fees", "income", 120; "2026-10", "Pay", "expense", 74},
            {"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 105; "2026-09", "Pay", "expense", 70;
            "2026-10", "Fees", "income", 110; "2026-10", "Pay", "expense", 70;
            "2026-11", "Fees", "income", 115; "2026-11", "Pay", "expense", 70;
            "2026-12", "Fees", "income", 120; "2026-12", "Pay", "expense", 70})
        Figure | Value
        Year starts | 2026-01-01
        Year ends | 2026-12-01
        Last actual | 2026-10-01
        Months so far | 10
        Months left | 2
        Revenue | 440
        Gross profit | 440
        EBITDA | 152
        EBITDA low | 101.3
        EBITDA high | 202.7
        EBITDA so far | 76
        EBITDA budget | 170
        Chance of budget | 28.2%
        EBITDA baseline | 152
        EBITDA adjustments | 0
        EBITDA last year | ""
        Run rate needed | 47
        Run rate expected | 38

    Keywords:
        rolling forecast, reforecast, latest estimate, hit the budget, KPIs
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    year, baseline = pnl.total(pnl.forecast, pnl.year), pnl.total(pnl.baseline, pnl.year)
    low, high = analysis.interval(pnl.total_paths(pnl.year)[-1], level)
    _, needed, expected = analysis.run_rates(pnl)
    figures = {
        **dict(
            zip(
                ["Year starts", "Year ends", "Last actual"], days([pnl.year[0], pnl.year[-1], pnl.through]), strict=True
            )
        ),
        "Months so far": len(pnl.so_far),
        "Months left": len(pnl.rest),
        **{name: year[pnl.find(name)] for name in SUBTOTALS},
        "EBITDA low": low,
        "EBITDA high": high,
        "EBITDA so far": pnl.total(pnl.forecast, pnl.so_far)[-1],
        "EBITDA budget": pnl.total(pnl.budget, pnl.year)[-1],
        "Chance of budget": analysis.chance_of_budget(pnl)[-1],
        "EBITDA baseline": baseline[-1],
        "EBITDA adjustments": year[-1] - baseline[-1],
        "EBITDA last year": pnl.total(pnl.forecast, pnl.year, years_back=1)[-1],
        "Run rate needed": needed[-1],
        "Run rate expected": expected[-1],
    }
    return table_of(["Figure", "Value"], [figures, figures.values()])


@formula
def pnl_statement(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    show: Show = "forecast",
    months: Annotated[int, Integer(1, 24)] = 12,
) -> ResultTable:
    """A P&L down to EBITDA, with the fiscal year's months across: the actuals, and then the expected values.

    The largest line of each Kind comes first, and the subtotals have the Kind total. Year is always the fiscal year.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        show: "forecast" (default), "baseline", "adjustments", "budget" or "last year".
        months: How many months to show from the year's start, up to 24. 12 by default.

    Examples:
        =PNL_STATEMENT({"Date", "Line", "Kind", "Amount";
            "2026-01", "Fees", "income", 90; "2026-01", "Pay", "expense", 70;
            "2026-02", "Fees", "income", 110; "2026-02", "Pay", "expense", 68;
            "2026-03", "Fees", "income", 100; "2026-03", "Pay", "expense", 72}, ,
            {"From", "Line", "Percent"; "2026-05", "Fees", 0.1}, 12, , "forecast", 5)
        Line | Kind | 2026-01-01 | 2026-02-01 | 2026-03-01 | 2026-04-01 | 2026-05-01 | Year
        Fees | income | 90 | 110 | 100 | 100 | 110 | 1280
        Revenue | total | 90 | 110 | 100 | 100 | 110 | 1280
        Gross profit | total | 90 | 110 | 100 | 100 | 110 | 1280
        Pay | expense | 70 | 68 | 72 | 70 | 70 | 840
        EBITDA | total | 20 | 42 | 28 | 30 | 40 | 440

    Keywords:
        income statement, profit and loss, management accounts, gross margin, opex
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    views = {"baseline": pnl.baseline, "adjustments": pnl.forecast - pnl.baseline, "budget": pnl.budget}
    figures, back = views.get(show, pnl.forecast), int(show == "last year")
    shown = range(pnl.year_start, pnl.year_start + months)
    columns = [*zip(*pnl.rows, strict=True), *pnl.pick(figures, shown, back).T, pnl.total(figures, pnl.year, back)]
    return table_of(["Line", "Kind", *days(shown), "Year"], columns)


@formula
def pnl_months(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    line: str = "EBITDA",
    cumulative: bool = False,
) -> ResultTable:
    """One row of the P&L by month, for a fan chart: twelve months of actuals, and twelve ahead with percentiles.

    The forecast and its percentiles start from the last actual, so that the fan joins the history.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        line: A line, or "Revenue", "Gross profit" or "EBITDA" (default).
        cumulative: TRUE for the fiscal year's months, each as the year to date.

    Examples:
        =PNL_MONTHS({"Date", "Line", "Kind", "Amount";
            "2026-01", "Fees", "income", 90; "2026-02", "Fees", "income", 110;
            "2026-03", "Fees", "income", 95; "2026-04", "Fees", "income", 105;
            "2026-05", "Fees", "income", 100}, , , 12, , "Fees", TRUE)
        Month | Actual | Forecast | Budget | Last year | P5 | P10 | P25 | P75 | P90 | P95
        2026-01-01 | 90 | "" | "" | "" | "" | "" | "" | "" | "" | ""
        2026-02-01 | 200 | "" | "" | "" | "" | "" | "" | "" | "" | ""
        2026-03-01 | 295 | "" | "" | "" | "" | "" | "" | "" | "" | ""
        2026-04-01 | 400 | "" | "" | "" | "" | "" | "" | "" | "" | ""
        2026-05-01 | 500 | 500 | "" | "" | 500 | 500 | 500 | 500 | 500 | 500
        2026-06-01 | "" | 600 | "" | "" | 577.7 | 583.0 | 591.1 | 608.9 | 617.0 | 622.3
        2026-07-01 | "" | 700 | "" | "" | 662.6 | 670.4 | 683.9 | 716.1 | 729.6 | 737.4
        2026-08-01 | "" | 800 | "" | "" | 743.5 | 757.5 | 776.7 | 823.3 | 842.5 | 856.5
        2026-09-01 | "" | 900 | "" | "" | 825.9 | 842.9 | 869.5 | 930.5 | 957.1 | 974.1
        2026-10-01 | "" | 1000 | "" | "" | 907.4 | 925.3 | 960.6 | 1039.4 | 1074.7 | 1092.6
        2026-11-01 | "" | 1100 | "" | "" | 985.0 | 1008.8 | 1051.6 | 1148.4 | 1191.2 | 1215.0
        2026-12-01 | "" | 1200 | "" | "" | 1058.3 | 1091.5 | 1141.6 | 1258.4 | 1308.5 | 1341.7

    Keywords:
        monthly trend, phasing, fan chart
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    row = pnl.find(line)
    rows = []
    for month in pnl.year if cumulative else range(pnl.through + 1 - YEAR, pnl.through + 1 + HORIZON):
        span = range(pnl.year_start if cumulative else month, month + 1)
        amount = pnl.total(pnl.forecast, span)[row] if month >= pnl.ledger.first else np.nan
        compared = pnl.total(pnl.budget, span)[row], pnl.total(pnl.forecast, span, years_back=1)[row]
        joined = month >= pnl.through
        fan = np.percentile(pnl.total_paths(span)[row], _FAN) if joined else [np.nan] * len(_FAN)
        rows.append(
            [*days([month]), amount if month <= pnl.through else np.nan, amount if joined else np.nan, *compared, *fan]
        )
    header = ["Month", "Actual", "Forecast", "Budget", "Last year", *(f"P{percent}" for percent in _FAN)]
    return table_of(header, zip(*rows, strict=True))._replace(dates=True)


@formula
def pnl_units(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
) -> ResultTable:
    """Each unit's fiscal year: its revenue, gross profit and EBITDA, against its budget. They add up to the group's.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.

    Examples:
        =PNL_UNITS({"Date", "Unit", "Line", "Kind", "Amount";
            "2026-10", "North", "Fees", "income", 60; "2026-10", "South", "Fees", "income", 40;
            "2026-11", "North", "Fees", "income", 70; "2026-11", "South", "Fees", "income", 30},
            {"Date", "Unit", "Line", "Kind", "Amount";
            "2026-10", "North", "Fees", "income", 60; "2026-10", "South", "Fees", "income", 40;
            "2026-11", "North", "Fees", "income", 60; "2026-11", "South", "Fees", "income", 40;
            "2026-12", "North", "Fees", "income", 60; "2026-12", "South", "Fees", "income", 40})
        Unit | Revenue | Gross profit | EBITDA | EBITDA so far | EBITDA budget | Variance
        North | 195 | 195 | 195 | 130 | 180 | 15
        South | 105 | 105 | 105 | 70 | 120 | -15

    Keywords:
        business units, divisions, segments, cost centres, consolidation
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    units = pnl.ledger.units
    so_far = pnl.ledger.between(pnl.year_start, pnl.through).sum(axis=2)
    year = (so_far + pnl.unit_forecast[..., : len(pnl.rest)].sum(axis=2)) @ pnl.weights.T
    planned = np.full(len(units), np.nan)
    if budget:
        totals = (
            budget.between(pnl.year[0], pnl.year[-1]).sum(axis=2) @ budget_weights(pnl.weights, pnl.ledger, budget)[-1]
        )
        by_unit = dict(zip(budget.unit_places, totals, strict=True))
        planned[:] = totals.sum() if len(units) == 1 else [by_unit.get(unit.casefold(), np.nan) for unit in units]
    figures = [
        *(year[:, pnl.find(name)] for name in SUBTOTALS),
        so_far @ pnl.weights[-1],
        planned,
        year[:, -1] - planned,
    ]
    order = sorted(range(len(units)), key=lambda place: units[place].casefold())
    columns = [[units[place] or "All" for place in order], *(each[order] for each in figures)]
    return table_of(["Unit", *SUBTOTALS, "EBITDA so far", "EBITDA budget", "Variance"], columns)


@formula
def pnl_shares(ledger: LedgerTable, through: LastMonth = None) -> ResultTable:
    """Each unit's share of each line over the last twelve months, by which an amount for every unit is shared.

    To forecast one unit from its own ledger, put its share in a column Share of the adjustments. The units then add
    up to the group.

    Args:
        ledger: A table with the headings Date, Unit, Line, Kind and Amount.
        through: A date in the last month of actuals. By default the ledger's last.

    Examples:
        =PNL_SHARES({"Date", "Unit", "Line", "Kind", "Amount";
            "2026-01", "North", "Fees", "income", 30; "2026-01", "South", "Fees", "income", 10})
        Unit | Line | Share
        North | Fees | 0.75
        South | Fees | 0.25

    Keywords:
        allocation, apportionment, mix
    """
    ledger = _filled(ledger)
    shares = ledger.shares(ledger.last if through is None else through)
    rows = [(ledger.units[unit], ledger.lines[line].name, share) for (unit, line), share in np.ndenumerate(shares)]
    return ResultTable.of_rows(["Unit", "Line", "Share"], rows)


def read_statement(
    ledger: Ledger | None,
    budget: Ledger | None,
    adjustments: tuple[Adjustment, ...],
    year_end: int,
    through: int | None,
) -> Statement:
    """Return the forecast of the arguments that the PNL formulas share.

    A month with no rows is refused as missing, unless `through` vouches for the ledger: one unit may have idle months.
    """
    ledger = _filled(ledger)
    vouched = through is not None
    if through is None:
        through = ledger.last
        missing = sorted(set(range(ledger.first, through)) - ledger.entered)
        message = (
            "ledger has no rows for {}, between {} and {}. Add that month, with an amount of 0 if nothing happened."
        )
        refuse(bool(missing), message, *map(month_name, [max(missing, default=0), ledger.first, through]))
    message = "through is in {}, but ledger starts in {}. Give a later date, or leave it blank."
    refuse(through < ledger.first, message, month_name(through), month_name(ledger.first))
    message = "ledger has no line of income or cost, only the Kinds other and ignore. Check its Kind column."
    refuse(not any(line.sign for line in ledger.lines), message)
    # The statement has the units and lines of both tables, for every month up to `through`.
    both = budget or ledger
    units = len(ledger.unit_places | both.unit_places) if any(ledger.units) and any(both.units) else len(ledger.units)
    lines, months = len(ledger.line_places | both.line_places), max(through, ledger.last) - ledger.first + 1
    refuse_too_large("The forecast of ledger" + " and budget" * bool(budget), units, lines, months)
    pnl = statement(ledger, budget, adjustments, year_end, through)
    unrecorded = pnl.total(pnl.budget, range(pnl.year_start, ledger.first))
    message = "ledger starts in {}, but the fiscal year and its budget start in {}. Add the actuals of those months."
    refuse(not vouched and np.nan_to_num(unrecorded).any(), message, *map(month_name, [ledger.first, pnl.year_start]))
    return pnl


def days(months: Iterable[int]) -> list[int]:
    """Return each month's first day, as a serial number."""
    return list(month_start(np.array(list(months), np.int64)).tolist())


def table_of(header: Sequence[Any], columns: Iterable[Iterable[Any]]) -> ResultTable:
    """Return a table in which NaN is blank. With no columns it has one blank row, so that a spill keeps its shape."""
    cells = [["" if cell != cell else cell for cell in column] for column in columns]
    return ResultTable(header, cells or [[""]] * len(header))


def _filled(ledger: Ledger | None) -> Ledger:
    if ledger is None:
        raise FormulaError("ledger has headings but no rows. Add the actuals under them.")
    return ledger
