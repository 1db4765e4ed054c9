"""The formulas that hold a forecast P&L against its budget, last year and a covenant."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.pnl import analysis
from xlfuncs.engine.pnl.ledgers import YEAR
from xlfuncs.formulas.arguments.kinds import Integer, Level, Number, Series
from xlfuncs.formulas.arguments.pnl_tables import AdjustmentTable, LastMonth, LedgerTable
from xlfuncs.formulas.catalogue import formula
from xlfuncs.formulas.library.fiscal import Month
from xlfuncs.formulas.library.pnl import GROUP as GROUP
from xlfuncs.formulas.library.pnl import days, read_statement, table_of
from xlfuncs.formulas.results import ResultTable


@formula
def pnl_variances(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    period: Literal["month", "year to date", "year"] = "year",
    level: Level = 0.9,
) -> ResultTable:
    """Each row of the P&L against its budget and last year, marked favourable or adverse.

    Variance and Change are positive when they are favourable. A variance is beyond the usual noise if it is more than
    half the width of the baseline's range: for the rest of the year, or for as many months ahead as the period has.
    It must also be more than 1% of the budget.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        period: "month" for the last month of actuals, "year to date", or "year" (default).
        level: The chance that a range holds. 90% by default.

    Examples:
        =PNL_VARIANCES({"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 100; "2026-09", "Pay", "expense", 70;
            "2026-10", "Fees", "income", 120; "2026-10", "Pay", "expense", 74},
            {"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 105; "2026-09", "Pay", "expense", 55;
            "2026-10", "Fees", "income", 110; "2026-10", "Pay", "expense", 55;
            "2026-11", "Fees", "income", 115; "2026-11", "Pay", "expense", 55;
            "2026-12", "Fees", "income", 120; "2026-12", "Pay", "expense", 55}, , 12, , "month")
        Line | Kind | Amount | Budget | Variance | Variance % | Verdict | Beyond noise | Last year | Change | Change % | Change verdict
        Fees | income | 120 | 110 | 10 | 9.1% | Favourable | FALSE | "" | "" | "" | ""
        Revenue | total | 120 | 110 | 10 | 9.1% | Favourable | FALSE | "" | "" | "" | ""
        Gross profit | total | 120 | 110 | 10 | 9.1% | Favourable | FALSE | "" | "" | "" | ""
        Pay | expense | 74 | 55 | -19 | -34.5% | Adverse | TRUE | "" | "" | "" | ""
        EBITDA | total | 46 | 55 | -9 | -16.4% | Adverse | FALSE | "" | "" | "" | ""

    Keywords:
        variance analysis, budget vs actual, actual vs budget, BvA, flux, year over year, YoY, prior year
    """  # noqa: E501
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    months = {"month": range(pnl.through, pnl.through + 1), "year to date": pnl.so_far, "year": pnl.year}[period]
    amount, planned = pnl.total(pnl.forecast, months), pnl.total(pnl.budget, months)
    last_year = pnl.total(pnl.forecast, months, years_back=1)
    variance, change = (pnl.signs * analysis.difference(amount, base) for base in (planned, last_year))
    noise = analysis.usual_noise(pnl, months, level)
    columns: dict[str, Iterable[Any]] = {
        "Amount": amount,
        "Budget": planned,
        "Variance": variance,
        "Variance %": analysis.relative(variance, planned),
        "Verdict": _verdicts(variance),
        "Beyond noise": np.where(np.isnan(variance), np.nan, (np.abs(variance) > noise).astype(object)),
        "Last year": last_year,
        "Change": change,
        "Change %": analysis.relative(change, last_year),
        "Change verdict": _verdicts(change),
    }
    return table_of(["Line", "Kind", *columns], [*zip(*pnl.rows, strict=True), *columns.values()])


@formula
def pnl_outlook(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    level: Level = 0.9,
) -> ResultTable:
    """Each row's fiscal year as baseline + adjustments = forecast, with its range, run rates and share of the risk.

    Run rates are amounts a month. The one needed would just meet the budget. Share of risk is the row's part in the
    variance of EBITDA. The lines' shares add up to 1, and a cost that falls when sales do has a negative one.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        level: The chance that a range holds. 90% by default.

    Examples:
        =PNL_OUTLOOK({"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 100; "2026-09", "Pay", "expense", 70;
            "2026-10", "Fees", "income", 120; "2026-10", "Pay", "expense", 74},
            {"Date", "Line", "Kind", "Amount";
            "2026-09", "Fees", "income", 105; "2026-09", "Pay", "expense", 70;
            "2026-10", "Fees", "income", 110; "2026-10", "Pay", "expense", 70;
            "2026-11", "Fees", "income", 115; "2026-11", "Pay", "expense", 70;
            "2026-12", "Fees", "income", 120; "2026-12", "Pay", "expense", 70},
            {"From", "Line", "Percent"; "2026-12", "Fees", 0.1})
        Line | Kind | So far | Baseline | Adjustments | Forecast | Low | High | Budget | Chance of budget | Run rate so far | Run rate needed | Run rate expected | Share of risk
        Fees | income | 220 | 440 | 11 | 451 | 397.5 | 504.5 | 450 | 51.0% | 110 | 115 | 115.5 | 87.7%
        Revenue | total | 220 | 440 | 11 | 451 | 397.5 | 504.5 | 450 | 51.0% | 110 | 115 | 115.5 | 87.7%
        Gross profit | total | 220 | 440 | 11 | 451 | 397.5 | 504.5 | 450 | 51.0% | 110 | 115 | 115.5 | 87.7%
        Pay | expense | 144 | 288 | 0 | 288 | 261.1 | 314.9 | 280 | 29.9% | 72 | 68 | 72 | 12.3%
        EBITDA | total | 76 | 152 | 11 | 163 | 110.7 | 215.3 | 170 | 42.5% | 38 | 47 | 43.5 | 100%

    Keywords:
        run rate, full-year outlook, reforecast, landing
    """  # noqa: E501
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    baseline, forecast = pnl.total(pnl.baseline, pnl.year), pnl.total(pnl.forecast, pnl.year)
    low, high = analysis.interval(pnl.total_paths(pnl.year), level)
    so_far, needed, expected = analysis.run_rates(pnl)
    columns: dict[str, Iterable[Any]] = {
        "So far": pnl.total(pnl.forecast, pnl.so_far),
        "Baseline": baseline,
        "Adjustments": forecast - baseline,
        "Forecast": forecast,
        "Low": low,
        "High": high,
        "Budget": pnl.total(pnl.budget, pnl.year),
        "Chance of budget": analysis.chance_of_budget(pnl),
        "Run rate so far": so_far,
        "Run rate needed": needed,
        "Run rate expected": expected,
        "Share of risk": analysis.risk_shares(pnl),
    }
    return table_of(["Line", "Kind", *columns], [*zip(*pnl.rows, strict=True), *columns.values()])


@formula
def pnl_adjustments(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
) -> ResultTable:
    """What each adjustment does to the fiscal year's EBITDA: if it happens, and weighted by its chance.

    An adjustment changes its line by the Percent or the Amount in each forecast month from From to To. Either may be
    a distribution. A blank To is for good, a blank Unit is every unit, and a blank Chance is certain. Percents compound
    on the baseline in the table's order, and amounts are then added. No other line follows: if lost sales save costs,
    add a row for the costs. One that began in the actuals is taken out of them before the baseline is forecast.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.

    Examples:
        =PNL_ADJUSTMENTS({"Date", "Line", "Kind", "Amount";
            "2026-01", "Fees", "income", 90; "2026-01", "Pay", "expense", 70;
            "2026-02", "Fees", "income", 110; "2026-02", "Pay", "expense", 68;
            "2026-03", "Fees", "income", 100; "2026-03", "Pay", "expense", 72}, ,
            {"From", "Line", "Amount", "Chance", "Note";
            "2026-10", "Fees", -20, 0.4, "Client may leave";
            "2026-07", "Pay", 5, 1, "New hire"})
        Note | Line | Unit | From | To | Chance | If it happens | Expected
        Client may leave | Fees | "" | 2026-10-01 | "" | 40% | -60 | -24
        New hire | Pay | "" | 2026-07-01 | "" | 100% | -30 | -30

    Keywords:
        risks and opportunities, management overlay, one-offs
    """
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    rows = []
    for each, effect in zip(adjustments, pnl.effects[:, : len(pnl.rest)].sum(axis=1), strict=True):
        span = [*days([each.first]), ""] if each.last is None else days([each.first, each.last])
        rows.append([each.note, each.line, each.unit, *span, each.chance, effect, each.chance * effect])
    header = ["Note", "Line", "Unit", "From", "To", "Chance", "If it happens", "Expected"]
    return table_of(header, zip(*rows, strict=True))


@formula
def pnl_covenant(
    ledger: LedgerTable,
    budget: LedgerTable = None,
    adjustments: AdjustmentTable = (),
    year_end: Month = 12,
    through: LastMonth = None,
    limit: Number | None = None,
    net_debt: Series | None = None,
    every: Annotated[int, Integer(1, 12)] = 3,
    level: Level = 0.9,
) -> ResultTable:
    """The chance of breaching a covenant on the rolling twelve months' EBITDA, at each test in the next twelve months.

    Needed is the least EBITDA that passes. Chance by then is that of a breach at this test or an earlier one. Net debt
    is taken as given, though a weak year would also raise it. A test that reaches back before the ledger is blank.

    Args:
        ledger: A table with the headings Date, Line, Kind, Amount and, if wanted, Unit.
        budget: A table like ledger, for every month of the fiscal year.
        adjustments: A table with the headings From, To, Unit, Line, Percent, Amount, Chance and Note.
        year_end: The fiscal year's last month, such as 3 for March. 12 by default.
        through: A date in the last month of actuals. By default the ledger's last.
        limit: The least EBITDA or, with net_debt, the highest ratio of net debt to EBITDA.
        net_debt: One amount, or one for each of the twelve months ahead.
        every: The months between tests, counted from the year's start: 1, 3 (default), 6 or 12.
        level: The chance that a range holds. 90% by default.

    Examples:
        =PNL_COVENANT({"Date", "Line", "Kind", "Amount";
            "2026-01", "Fees", "income", 90; "2026-01", "Pay", "expense", 70;
            "2026-02", "Fees", "income", 110; "2026-02", "Pay", "expense", 68;
            "2026-03", "Fees", "income", 100; "2026-03", "Pay", "expense", 72}, , , 12, , 3, 900, 12)
        Month | EBITDA | Low | High | Needed | Headroom | Ratio | Chance of breach | Chance by then
        2026-12-01 | 360 | 124.5 | 595.5 | 300 | 60 | 2.5 | 34.8% | 34.8%

    Keywords:
        covenant headroom, covenant breach, leverage, LTM, TTM, trailing twelve months
    """
    refuse(YEAR % every != 0, "every is {}, which does not divide a year. Use 1, 3, 6 or 12.", every)
    pnl = read_statement(ledger, budget, adjustments, year_end, through)
    months, *figures = zip(*analysis.covenant(pnl, limit, net_debt, every, level), strict=True)
    header = ["Month", "EBITDA", "Low", "High", "Needed", "Headroom", "Ratio", "Chance of breach", "Chance by then"]
    return table_of(header, [days(months), *figures])._replace(dates=True)


def _verdicts(variances: Array) -> list[str]:
    return ["Favourable" if variance > 0 else "Adverse" if variance < 0 else "" for variance in variances]
