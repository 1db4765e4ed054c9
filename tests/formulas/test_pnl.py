"""The rolling forecast's formulas: the laws of a P&L, and cases that can be worked by hand."""

from datetime import date

import numpy as np
import pytest
from scipy import stats

from xlfuncs.errors import FormulaError
from xlfuncs.formulas.library.pnl import pnl_months, pnl_shares, pnl_statement, pnl_summary, pnl_units
from xlfuncs.formulas.library.pnl_analysis import pnl_adjustments, pnl_covenant, pnl_outlook, pnl_variances
from xlfuncs.formulas.library.pnl_tracking import pnl_bridge, pnl_carried, pnl_scores

HEADINGS = ["Date", "Unit", "Line", "Kind", "Amount"]
CHANGES = ["From", "To", "Unit", "Line", "Percent", "Amount", "Chance", "Note", "Share"]
KINDS = {"Sales": "income", "Returns": "deduction", "Goods": "cost of sales", "Pay": "expense", "Tax": "other"}
SIZES = {"Sales": 1000, "Returns": 50, "Goods": 400, "Pay": 300, "Tax": 70}


def day(month):
    """Months count from January 2024, so 24 to 35 are 2026."""
    return float((date(2024 + month // 12, month % 12 + 1, 1) - date(1899, 12, 30)).days)


def books(months=range(30), units=(("North", 1),), noise=0.0):
    """At size 1 and with no noise, EBITDA is 250 a month."""
    rng = np.random.default_rng(1)
    rows = [
        [day(month), unit, line, KINDS[line], scale * size * (1 + noise * rng.normal())]
        for month in months
        for unit, scale in units
        for line, size in SIZES.items()
    ]
    return [HEADINGS, *rows]


def changes(*rows):
    return [CHANGES, *([row.get(heading) for heading in CHANGES] for row in rows)]


def by_name(formula, *args):
    header, *rows = formula.call(args)
    return {row[0]: row[1] if len(row) == 2 else dict(zip(header, row, strict=True)) for row in rows}


def ahead(history):
    """Return the next twelve months' forecast of a line, in a unit that has traded throughout."""
    rows = [[day(month), "North", "Odd", "expense", float(amount)] for month, amount in enumerate(history)]
    return np.array([row[2] for row in pnl_months.call([books(range(len(history))) + rows, *[None] * 4, "Odd"])[-12:]])


BUDGET = books(range(24, 36))
GROUP = books(units=(("North", 1), ("South", 3)), noise=0.05)
PLANS = [
    {"From": day(31), "Line": "Sales", "Percent": "Normal(0.05, 0.01)", "Chance": 0.7},
    {"From": day(30), "To": day(32), "Line": "Pay", "Amount": "Uniform(20, 60)"},
    {"From": day(33), "Unit": "South", "Line": "Sales", "Percent": -0.2, "Chance": 0.4},
]


def test_lines_add_up_to_subtotals_and_months_to_the_year():
    rows = {row[0]: np.array(row[2:]) for row in pnl_statement.call([GROUP, None, changes(*PLANS)])[1:]}
    assert list(rows) == ["Sales", "Returns", "Revenue", "Goods", "Gross profit", "Pay", "EBITDA"]
    assert rows["Revenue"] == pytest.approx(rows["Sales"] - rows["Returns"], rel=1e-12)
    assert rows["EBITDA"] == pytest.approx(rows["Revenue"] - rows["Goods"] - rows["Pay"], rel=1e-12)
    assert [row[:12].sum() for row in rows.values()] == pytest.approx([row[12] for row in rows.values()], rel=1e-12)


def test_units_reported_alone_add_up_to_the_group_though_one_has_closed_and_one_is_new():
    ledger = GROUP + books(range(26), [("Shut", 1)], 0.05)[1:] + books(range(27, 30), [("New", 1)], 0.05)[1:]
    shares = {(unit, line): share for unit, line, share in pnl_shares.call([ledger])[1:]}
    units = by_name(pnl_units, ledger, None, changes(*PLANS))
    for unit, row in units.items():
        own = [plan | {"Share": shares[unit, plan["Line"]]} for plan in PLANS if plan.get("Unit", unit) == unit]
        alone = [HEADINGS, *(each for each in ledger if each[1] == unit)]
        summary = by_name(pnl_summary, alone, None, changes(*own), 12, day(29))
        assert summary["EBITDA"] == pytest.approx(row["EBITDA"], rel=1e-12)
    group = by_name(pnl_summary, ledger, None, changes(*PLANS))
    assert sum(row["EBITDA"] for row in units.values()) == pytest.approx(group["EBITDA"], rel=1e-12)
    effects = [row[-1] for row in pnl_adjustments.call([ledger, None, changes(*PLANS)])[1:]]
    assert sum(effects) == pytest.approx(group["EBITDA adjustments"])


def test_a_chance_is_drawn_once_for_all_its_months():
    loss = changes({"From": day(30), "Line": "Sales", "Amount": -100, "Chance": 0.3})
    summary = by_name(pnl_summary, books(), BUDGET, loss)
    found = [summary[name] for name in ("EBITDA", "EBITDA low", "EBITDA high", "Chance of budget")]
    assert found == pytest.approx([3000 - 0.3 * 600, 2400, 3000, 0.7])


def test_uncertain_amounts_give_the_normal_range_and_shares_of_risk():
    plans = changes(
        {"From": day(35), "Line": "Sales", "Amount": "Normal(0, 30)"},
        {"From": day(35), "Line": "Pay", "Amount": "Normal(0, 40)"},
    )
    rows = by_name(pnl_outlook, books(), BUDGET, plans)
    assert rows["EBITDA"]["Low"] == pytest.approx(stats.norm.ppf(0.05, 3000, 50), abs=5)
    assert [rows[line]["Share of risk"] for line in ("Sales", "Pay", "EBITDA")] == pytest.approx([0.36, 0.64, 1], 0.05)


@pytest.mark.parametrize(("year_end", "start", "so_far"), [(12, 24, 6), (3, 27, 3), (6, 30, 0), (7, 19, 11)])
def test_any_fiscal_year(year_end, start, so_far):
    summary = by_name(pnl_summary, books(), None, None, year_end)
    assert [summary["Year starts"], summary["EBITDA so far"], summary["EBITDA"]] == [day(start), 250 * so_far, 3000]


def test_a_closed_year_is_reported_while_the_budget_ends_with_it():
    summary = by_name(pnl_summary, books(range(36)), BUDGET)
    assert [summary[name] for name in ("Months left", "EBITDA", "Chance of budget")] == [0, 3000, 1]


def test_a_cost_over_budget_is_adverse_and_only_a_large_one_is_beyond_noise():
    ledger = books(noise=0.02)
    last = {row[2]: row[4] for row in ledger[-5:]}
    budget = [[*row[:4], last[row[2]] - {"Pay": 100, "Sales": 1}.get(row[2], 0)] for row in BUDGET[1:]]
    rows = by_name(pnl_variances, ledger, [HEADINGS, *budget], None, 12, None, "month")
    found = [[rows[line][column] for column in ("Variance", "Verdict", "Beyond noise")] for line in ("Pay", "Sales")]
    assert found == [[pytest.approx(-100), "Adverse", True], [pytest.approx(1), "Favourable", False]]


@pytest.mark.parametrize(("budgeted", "is_flagged"), [(299.1, False), (290, True)])
def test_a_variance_on_a_fixed_cost_is_flagged_only_if_it_is_material(budgeted, is_flagged):
    budget = [[*row[:4], budgeted] if row[2] == "Pay" else row for row in BUDGET]
    assert by_name(pnl_variances, books(), budget, None, 12, None, "month")["Pay"]["Beyond noise"] is is_flagged


@pytest.mark.parametrize("first", [18, 26, 29])
@pytest.mark.parametrize("size", [{"Percent": 0.1}, {"Amount": 100}])
@pytest.mark.parametrize(("last", "expected"), [(None, [1100] * 6), (31, [1100] * 2 + [1000] * 4)])
def test_an_adjustment_that_has_begun_counts_once(first, size, last, expected):
    ledger = [[*row[:4], 1100] if row[2] == "Sales" and row[0] >= day(first) else row for row in books()]
    rise = changes({"From": day(first), "To": last and day(last), "Line": "Sales"} | size)
    assert pnl_statement.call([ledger, None, rise])[1][8:14] == pytest.approx(expected)


@pytest.mark.parametrize("first", [12, 27, 29])
@pytest.mark.parametrize(("last", "expected"), [(None, [0] * 6), (29, [1000] * 6), (31, [0] * 2 + [1000] * 4)])
def test_sales_resume_when_a_closure_that_has_begun_ends(first, last, expected):
    ledger = [[*row[:4], 0] if row[2] == "Sales" and row[0] >= day(first) else row for row in books()]
    closure = changes({"From": day(first), "To": last and day(last), "Line": "Sales", "Percent": -1})
    assert pnl_statement.call([ledger, None, closure])[1][8:14] == pytest.approx(expected)


@pytest.mark.parametrize("last", [None, day(29)])
def test_an_adjustment_that_has_begun_cannot_have_a_chance(last):
    loss = changes({"From": day(28), "To": last, "Line": "Sales", "Amount": -100, "Chance": 0.4})
    with pytest.raises(FormulaError, match="Chance in row 2, which began in 2026-05"):
        pnl_summary(books(), None, loss)


def test_the_run_rate_so_far_counts_only_the_months_since_the_business_began():
    assert by_name(pnl_outlook, books(range(28, 30)))["EBITDA"]["Run rate so far"] == pytest.approx(250)


def test_the_run_rate_needed_stands_beside_the_forecast_for_the_same_months():
    busy = changes({"From": day(30), "Line": "Sales", "Amount": 100})
    summary = by_name(pnl_summary, books(), books(range(24, 36), [("North", 1.1)]), busy)
    assert [summary["Run rate needed"], summary["Run rate expected"]] == pytest.approx([300, 350])


@pytest.mark.parametrize("months", [8, 14, 30])
def test_a_spike_in_the_last_month_is_a_one_off(months):
    steady = np.random.default_rng(4).normal(100, 4, months)
    assert ahead([*steady, 600]).mean() == pytest.approx(100, rel=0.1)


def test_a_peak_that_comes_each_year_is_no_spike():
    assert ahead([600 if month % 12 == 11 else 100 for month in range(36)])[-1] == pytest.approx(600, rel=0.1)


def test_the_run_rate_needed_closes_the_gap():
    assert by_name(pnl_summary, books(), books(range(24, 36), [("North", 1.1)]))["Run rate needed"] == pytest.approx(
        300
    )


@pytest.mark.parametrize(("limit", "net_debt"), [(2500, None), (3, 7500)])
def test_a_covenant_is_tested_on_twelve_rolling_months(limit, net_debt):
    loss = changes({"From": day(30), "To": day(35), "Line": "Sales", "Amount": -100, "Chance": 0.25})
    rows = by_name(pnl_covenant, books(), None, loss, 12, None, limit, net_debt)
    assert list(rows) == [day(month) for month in (32, 35, 38, 41)]
    assert [row["Chance of breach"] for row in rows.values()] == [0, 0.25, 0.25, 0.25]
    assert rows[day(35)]["Headroom"] == pytest.approx(3000 - 150 - 2500)


def test_the_bridge_names_each_cause():
    earlier = pnl_carried.call([books(range(29)), None, changes({"From": day(29), "Line": "Pay", "Amount": 10})])
    now = books(), None, changes({"From": day(34), "Line": "Pay", "Amount": 10}), 12, None, earlier
    expected = {"Previous": 2930, "Actuals": 10, "Outlook": 0, "Adjustments": 40, "Now": 2980, "Status": ""}
    assert by_name(pnl_bridge, *now) == pytest.approx(expected)
    assert pnl_bridge.call([*now, "line"])[1] == pytest.approx(["Pay", -3670, 10, 0, 40, -3620, 50])


def test_the_bridge_adds_up_after_a_restatement_and_a_renamed_line():
    before = [row for row in GROUP if row[0] != day(29)]
    earlier = pnl_carried.call([before, None, changes(*PLANS[:2])])
    ledger = [[*row[:2], row[2].replace("Returns", "Refunds"), *row[3:]] for row in GROUP]
    ledger.append([day(25), "North", "Pay", "expense", 55.0])
    bridge = by_name(pnl_bridge, ledger, None, changes(*PLANS), 12, None, earlier)
    assert bridge["Previous"] == pytest.approx(by_name(pnl_summary, before, None, changes(*PLANS[:2]))["EBITDA"])
    assert sum(list(bridge.values())[:4]) == pytest.approx(bridge["Now"], rel=1e-12)


def test_a_new_fiscal_year_has_no_bridge():
    earlier = pnl_carried.call([books(range(29)), None, None, 6])
    assert by_name(pnl_bridge, books(), None, None, 6, None, earlier)["Status"] == "New fiscal year"


def test_forecasts_are_carried_forward_and_scored_by_months_ahead():
    earlier = None
    for months in 27, 28, 29, 29:
        hope = changes({"From": day(months), "Line": "Sales", "Amount": 25})
        earlier = pnl_carried.call([books(range(months)), None, hope, 12, None, earlier])
    rows = pnl_scores.call([books(), None, None, 12, None, earlier])
    assert [row[1] for row in rows[1:5]] == [3, 2, 1, 0]
    assert rows[1][2:] == pytest.approx([25, 25, 0.1, 0.1, 0])


@pytest.mark.parametrize("months", [1, 3, 5, 7])
def test_a_new_line_goes_on_at_its_level(months):
    history = [98, 103, 99, 101, 97, 102, 100][:months]
    assert ahead([0] * 27 * (months > 1) + history) == pytest.approx(100, rel=0.1)


@pytest.mark.parametrize("history", [[100, 104, 97] * 9 + [0, 0], [0] * 20 + [500] + [0] * 5, [0] * 25 + [500]])
def test_an_ended_line_and_a_one_off_are_not_forecast(history):
    assert not ahead(history).any()


@pytest.mark.parametrize("months", [12, 18, 24, 30, 42])
def test_a_yearly_bonus_comes_once_in_its_month(months):
    forecast = ahead([1000 + 3 * month if month % 12 == 11 else 0 for month in range(months)])
    assert forecast[11 - months % 12] == pytest.approx(1060, rel=0.15)
    assert forecast.sum() == pytest.approx(1060, rel=0.15)


def test_a_bonus_that_varies_widely_keeps_its_month():
    forecast = ahead([{11: 400, 23: 1500, 35: 800}.get(month, 0) for month in range(40)])
    assert np.flatnonzero(forecast).tolist() == [7]
    assert 400 < forecast[7] < 1500


def test_a_line_that_is_ramping_up_does_not_fall_back_to_its_average():
    assert ahead([0] * 20 + [10, 20, 45, 80, 150, 240, 330]).min() > 250


def test_lumpy_lines_are_forecast_at_their_true_mean():
    rng = np.random.default_rng(3)
    means = [ahead(rng.exponential(200, 42) * (rng.random(42) < 0.5)).mean() for _ in range(25)]
    assert np.mean(means) == pytest.approx(100, rel=0.2)


def test_a_line_of_mixed_signs_stays_within_its_past_and_a_falling_one_stops_at_zero():
    assert np.abs(ahead(np.random.default_rng(2).normal(0, 100, 30))).max() < 100
    falling = ahead(np.linspace(1000, 50, 30) + np.random.default_rng(2).normal(0, 5, 30))
    assert 0 <= falling.min() <= falling.max() < 100


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"Line": "Sale"}, 'line "Sale" in row 2.*Did you mean Sales'),
        ({"Unit": "West"}, 'unit "West" in row 2'),
        ({"To": day(3)}, "backwards"),
        ({"From": None}, "Row 2 of adjustments has no From"),
        ({"From": 2026}, "no date"),
        ({"Percent": 0.1}, "both a Percent and an Amount"),
        ({"Percent": 5, "Amount": None}, "type 5%"),
        ({"Amount": "tbc"}, "Amount in row 2"),
        ({"Chance": 60}, "Chance 60 in row 2"),
    ],
)
def test_a_bad_adjustment_is_refused_by_name(row, message):
    with pytest.raises(FormulaError, match=message):
        pnl_summary(books(), None, changes({"From": day(30), "Line": "Sales", "Amount": 1} | row))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([books(), books(range(12, 24))], "budget runs from 2025-01 to 2025-12"),
        ([books(), books(range(24, 35))], "nothing for 2026-12"),
        ([books(range(27, 30)), BUDGET], "ledger starts in 2026-04"),
        ([books([*range(20), *range(21, 30)])], "no rows for 2025-09"),
        ([[*books(), [day(3), "North", "Pay", "cost", 1]]], 'Kind "cost"'),
        ([[*books(), [day(3), "North", "Pay", "income", 1]]], "both expense and income"),
        ([[*books(), [day(3), "North", "Pay", "expense", "tbc"]]], "tbc"),
        ([[HEADINGS]], "no rows"),
    ],
)
def test_bad_books_are_refused_by_name(args, message):
    with pytest.raises(FormulaError, match=message):
        pnl_summary(*args)


@pytest.mark.parametrize(
    ("other", "message"), [(books(range(31)), "made after 2026-07"), (books(range(29), noise=0.1), "another company")]
)
def test_a_later_or_a_foreign_forecast_is_refused(other, message):
    with pytest.raises(FormulaError, match=message):
        pnl_bridge(books(), None, None, 12, None, pnl_carried.call([other]))


@pytest.mark.parametrize("percent", [0.1, -0.2])
def test_a_percent_moves_the_range_as_it_moves_the_forecast(percent):
    plan = changes({"From": day(30), "Line": "Sales", "Percent": percent})
    header, *_, last = pnl_months.call([books(), None, plan, None, None, "Sales"])
    month = dict(zip(header, last, strict=True))
    assert [month["P5"], month["P95"]] == pytest.approx([1000 * (1 + percent)] * 2)
