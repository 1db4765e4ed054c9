"""Tables that are small as typed, but stand for far more."""

import tracemalloc

import pytest

import xlfuncs

HEADINGS = ["Date", "Unit", "Line", "Kind", "Amount"]


def test_a_ledger_and_its_budget_share_one_limit():
    ledger = [HEADINGS, *([month, "North", f"Line {n}", "income", 1] for n in range(400) for month in (42370, 46000))]
    budget = [HEADINGS, *([46000, f"Unit {n}", "Line 0", "income", 1] for n in range(500))]
    with pytest.raises(xlfuncs.FormulaError, match=r"501 units, 400 lines and 120 months.* limit of 20000000 amounts"):
        xlfuncs.call("PNL_SUMMARY", ledger, budget, None, 12, 46000)


def peak_bytes(*call):
    xlfuncs.formulas.find(call[0])
    tracemalloc.start()
    try:
        return xlfuncs.call(*call), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_known_payments_may_each_have_their_own_category():
    known = [["Date", "Category", "Amount"], *([46388, f"Supplier {n}", -2] for n in range(3000))]
    table, peak = peak_bytes("CASH_TABLE", 46387, None, known)
    assert table[1][-1] == -6000
    assert peak < 3000**2 / 2  # A mask of the rows for each category would take twice this.


def test_a_thousand_branches_may_lead_to_one_node():
    firsts, seconds = [n**0.5 for n in range(1000)], [n**0.3 for n in range(1000)]
    tree = [
        ["Node", "Branch", "Chance", "Cash", "Next"],
        ["Start", "Stop", 0.5, 0, None],
        ["Start", "Go", 0.5, 0, "First"],
        *(["First", f"Case {n}", 0.001, cash, "Second"] for n, cash in enumerate(firsts)),
        *(["Second", f"Case {n}", 0.001, cash, None] for n, cash in enumerate(seconds)),
    ]
    outcomes, peak = peak_bytes("DECISION_OUTCOMES", tree)
    assert xlfuncs.call("EXPECTED_VALUE", outcomes) == pytest.approx(0.5 * (sum(firsts) + sum(seconds)) / 1000)
    assert peak < 16 * 1000**2  # as much as every pair's total and chance would take
