"""Yearly and other rare payments in a cash forecast's history. Expected figures are worked by hand."""

from datetime import date, timedelta

import numpy as np
import pytest

import xlfuncs
from xlfuncs.errors import FormulaError

TODAY = date(2026, 12, 31)
SUPPLIERS = [(TODAY - timedelta(days), "Suppliers", -100) for days in range(0, 730, 7)]
PAYROLL = [(date(year, month, 25), "Payroll", -500) for year in (2025, 2026) for month in range(1, 13)]


def paid(category, amount, *days):
    return [(date.fromisoformat(day), category, amount) for day in days]


def beyond_suppliers(history, known=(), suppliers=SUPPLIERS):
    """Return each week that pays out more than the suppliers' 100, with how much more."""
    tables = ([["Date", "Category", "Amount"], *map(list, rows)] for rows in (known, [*suppliers, *history]))
    net = xlfuncs.cash_table(TODAY, None, *tables).Net
    return {week: -100 - flow for week, flow in enumerate(net, 1) if abs(flow + 100) > 25}


@pytest.mark.parametrize(
    ("days", "weeks"),
    [
        (["2025-02-10", "2026-02-10"], [6]),
        (["2025-08-10", "2026-08-10"], []),
        (["2025-01-31", "2026-02-02"], [5]),
        (["2025-02-10", "2025-08-10", "2026-02-10", "2026-08-10"], [6]),
        (["2025-11-10", "2026-05-10", "2026-11-10"], []),
        (["2026-01-30", "2026-05-01", "2026-07-31", "2026-11-02"], [5]),
        (["2026-07-10", "2026-09-10", "2026-11-10"], [2, 10]),
        ([f"{year}-{month}-16" for year in (2025, 2026) for month in ("01", "04", "06", "09")], [3]),
        (["2026-08-10"], []),
        (["2025-02-10"], []),
    ],
)
def test_a_rare_payment_falls_in_its_week_or_not_at_all(days, weeks):
    assert beyond_suppliers(paid("Tax", -5000, *days)) == pytest.approx(dict.fromkeys(weeks, 5000))


def test_two_yearly_bills_of_one_category_keep_their_own_amounts():
    history = paid("Cover", -5000, "2025-02-10", "2026-02-10") + paid("Cover", -400, "2025-08-10", "2026-08-10")
    assert beyond_suppliers(history) == pytest.approx({6: 5000})


def test_a_bill_that_is_paid_over_two_days_is_one_payment():
    history = paid("Cover", -2500, "2025-02-09", "2025-02-11", "2026-02-09", "2026-02-10")
    assert beyond_suppliers(history) == pytest.approx({6: 5000})


@pytest.mark.parametrize(("month", "extra"), [("02", {6: 5000}), ("08", {})])
def test_a_yearly_bill_among_weekly_ones_is_found(month, extra):
    history = paid("Suppliers", -5000, f"2025-{month}-10", f"2026-{month}-10")
    assert beyond_suppliers(history) == pytest.approx(extra, rel=0.03)


@pytest.mark.parametrize(("day", "weeks"), [(10, {6: 900, 8: 500}), (25, {8: 1400})])
def test_a_bonus_leaves_the_monthly_payroll_on_its_day(day, weeks):
    history = PAYROLL + paid("Payroll", -900, f"2025-02-{day}", f"2026-02-{day}")
    assert beyond_suppliers(history) == pytest.approx({4: 500, 12: 500, **weeks})


@pytest.mark.parametrize(
    ("day", "amount", "february"), [(25, -520, {8: 1420}), (25, -1450, {8: 1450}), (18, -950, {7: 950, 8: 500})]
)
def test_a_known_payroll_replaces_the_pay_or_the_bonus_or_both(day, amount, february):
    history = PAYROLL + paid("Payroll", -900, "2025-02-25", "2026-02-25")
    found = beyond_suppliers(history, paid("Payroll", amount, f"2027-02-{day}"))
    assert found == pytest.approx({4: 500, 12: 500, **february})


@pytest.mark.parametrize("seen", [["2026-02-10"], ["2025-02-10", "2026-02-10"]])
@pytest.mark.parametrize(("day", "weeks"), [("2027-03-01", {9: 5500}), ("2027-05-01", {})])
def test_a_known_yearly_payment_counts_once_even_if_it_has_moved(seen, day, weeks):
    assert beyond_suppliers(paid("Cover", -5000, *seen), paid("Cover", -5500, day)) == pytest.approx(weeks)


def test_the_same_payment_under_another_name_is_refused_and_another_one_is_not():
    history, known = paid("Cover", -5000, "2025-02-10", "2026-02-10"), paid("Renewal", -5500, "2027-02-09")
    with pytest.raises(FormulaError, match="count twice"):
        beyond_suppliers(history, known)
    assert beyond_suppliers(history, known + paid("Cover", -5000, "2027-02-10")) == pytest.approx({6: 10_500})


@pytest.mark.parametrize("category", ["Cover", "Suppliers"])
def test_a_payment_seen_once_is_asked_about_if_its_anniversary_is_due(category):
    with pytest.raises(FormulaError, match=r"seen only once.*2026-02-10"):
        beyond_suppliers(paid(category, -5000, "2026-02-10"))


def test_a_payment_seen_once_in_a_short_history_may_be_quarterly():
    with pytest.raises(FormulaError, match="seen only once"):
        beyond_suppliers(paid("Tax", -5000, "2026-11-07"), suppliers=SUPPLIERS[:13])


def test_a_small_payment_seen_once_is_taken_to_be_yearly():
    history = [["Date", "Category", "Amount"], *map(list, SUPPLIERS + paid("Licence", -5, "2026-01-10"))]
    assert xlfuncs.cash_table(TODAY, None, None, history, 3).Net.tolist() == pytest.approx([-100, -105, -100])


def test_payments_that_never_come_round_again_are_spread():
    days = "2025-01-20", "2025-03-28", "2025-07-02", "2025-10-19", "2026-02-25", "2026-05-14", "2026-09-01"
    found = beyond_suppliers(paid("Repairs", -1500, *days))
    assert len(found) == 13 and max(found.values()) < 500


def test_a_rise_in_the_latest_payments_is_no_lump():
    history = [(day, name, amount * (2 if day > date(2026, 11, 1) else 1)) for day, name, amount in PAYROLL]
    assert np.mean(list(beyond_suppliers(history).values())) == pytest.approx(1000, rel=0.2)


def test_two_uneven_monthly_payments_show_no_trend():
    history = paid("Legal", -100, "2026-11-10") + paid("Legal", -900, "2026-12-10")
    found = beyond_suppliers(history, paid("Legal", -500, "2027-01-10"))
    assert found == pytest.approx(dict.fromkeys([2, 6, 10], 500), rel=0.05)


@pytest.mark.parametrize("unit", [1e-199, 1e80])
def test_the_forecast_does_not_depend_on_the_unit(unit):
    history = [["Date", "Category", "Amount"], *([day, name, amount * unit] for day, name, amount in SUPPLIERS)]
    assert (xlfuncs.cash_table(TODAY, None, None, history, 2).Net / unit).tolist() == pytest.approx([-100, -100])


@pytest.mark.parametrize("seed", range(3))
def test_occasional_uneven_payments_keep_their_mean(seed):
    random = np.random.default_rng(seed)
    days, amounts = [0, 727, *random.integers(728, size=22)], -random.lognormal(5, 1, 24)
    rows = [[TODAY - timedelta(int(day)), "Repairs", amount] for day, amount in zip(days, amounts, strict=True)]
    net = xlfuncs.cash_table(TODAY, None, None, [["Date", "Category", "Amount"], *rows]).Net
    assert net.sum() == pytest.approx(amounts.sum() / 8, rel=0.06)
