"""Overdue payments, and payments seen only twice, in a cash forecast. Expected weeks are counted on a calendar."""

from datetime import timedelta

import pytest

from tests.reports.test_cash_rare_payments import PAYROLL, SUPPLIERS, TODAY, beyond_suppliers, paid
from xlfuncs.errors import FormulaError

QUARTERLY = paid("Tax", -5000, "2025-08-10", "2025-11-10", "2026-02-10", "2026-05-10", "2026-08-10")
"""November's is missing, and February's falls in week 6."""


@pytest.mark.parametrize(
    ("history", "due"),
    [
        (QUARTERLY, "2026-11-10"),
        (paid("Tax", -5000, "2025-12-10"), "2026-12-10"),
        (paid("Tax", -5000, "2025-10-10"), "2026-10-10"),
        (paid("Tax", -5000, "2024-06-10", "2025-06-10"), "2026-06-10"),
        (paid("Tax", -5000, "2025-05-10", "2025-11-10", "2026-05-10"), "2026-11-10"),
        (paid("Tax", -5000, "2026-09-10", "2026-10-10", "2026-11-10"), "2026-12-10"),
        (paid("Suppliers", -5000, "2025-11-10"), "2026-11-10"),
        (PAYROLL + paid("Payroll", -900, "2025-11-10"), "2026-11-10"),
    ],
)
def test_an_overdue_payment_is_refused_by_name_and_counts_once_when_it_is_known(history, due):
    _, name, amount = history[-1]
    with pytest.raises(FormulaError, match=rf'was due: "{name.lower()}" \(.* on {due}\)'):
        beyond_suppliers(history)
    skipped, owed = (beyond_suppliers(history, paid(name, each, "2027-01-19")) for each in (0, amount))
    assert owed == pytest.approx({**skipped, 3: -amount}, rel=0.03)


@pytest.mark.parametrize(
    ("known", "weeks"),
    [
        (paid("Tax", 0, "2027-01-05"), {6: 5000}),
        (paid("Tax", -5200, "2027-01-28"), {4: 5200, 6: 5000}),
        (paid("Tax", -5000, "2027-02-10", "2027-02-10"), {6: 10_000}),
        (paid("Tax", -5000, "2027-02-08", "2027-02-10"), {6: 10_000}),
        (paid("Tax", -4000, "2027-01-05", "2027-02-10"), {1: 4000, 6: 4000}),
    ],
)
def test_a_late_payment_does_not_take_the_place_of_the_next(known, weeks):
    assert beyond_suppliers(QUARTERLY, known) == pytest.approx(weeks)


def test_the_next_payment_does_not_settle_a_late_one():
    with pytest.raises(FormulaError, match="was due"):
        beyond_suppliers(QUARTERLY, paid("Tax", -5000, "2027-02-10"))


@pytest.mark.parametrize(
    ("history", "weeks"),
    [
        (QUARTERLY + paid("Tax", -5000, "2026-12-20"), {6: 5000}),
        (paid("Tax", -5000, "2025-11-10", "2026-12-20"), {}),
        (paid("Tax", -5000, "2024-11-10", "2025-11-10", "2026-12-20"), {}),
        (paid("Tax", -5000, "2025-08-10", "2025-11-10", "2026-02-10"), {}),
        (paid("Rent", -500, "2026-09-20", "2026-10-20", "2026-11-20"), {1: 500, 3: 500, 8: 500, 12: 500}),
        (paid("Licence", -30, "2024-11-10", "2025-11-10") + paid("Tax", -50_000, "2026-08-10"), {1: 30}),
    ],
    ids=["paid late", "seen once and paid late", "yearly and paid late", "stopped", "a little late", "small"],
)
def test_no_question_is_asked_without_need(history, weeks):
    assert beyond_suppliers(history) == pytest.approx(weeks)


def test_a_rare_payment_that_fell_due_after_the_history_ends_is_not_taken_as_paid():
    history = paid("Tax", -5000, "2024-12-15", "2025-12-15")
    with pytest.raises(FormulaError, match="was due"):
        beyond_suppliers(history, suppliers=SUPPLIERS[4:])


def test_a_payment_seen_once_in_a_short_history_may_be_a_late_quarterly_one():
    with pytest.raises(FormulaError, match="seen only once"):
        beyond_suppliers(paid("Tax", -5000, "2026-08-25"), suppliers=SUPPLIERS[:22])


@pytest.mark.parametrize("gap", [10, 30, 61, 91])
def test_two_payments_are_no_routine_until_the_next_is_known(gap):
    history = [(TODAY - timedelta(days), "Legal", -5000) for days in (11, 11 + gap)]
    with pytest.raises(FormulaError, match=r'seen only twice.*"legal" \(-5,000 on 2026-12-20\)'):
        beyond_suppliers(history)
    assert sum(beyond_suppliers(history, [(TODAY + timedelta(max(gap - 11, 1)), "Legal", -5000)]).values()) >= 5000


def test_two_quarters_are_a_routine_in_half_a_year_of_history():
    history = paid("Tax", -5000, "2026-08-10", "2026-11-10")
    assert beyond_suppliers(history, suppliers=SUPPLIERS[:26]) == pytest.approx({6: 5000})
