"""A workbook that combines paths whose rows are different futures, or columns different periods, is told so."""

import numpy as np
import pytest

MONTHS = np.arange("2023-01", "2025-01", dtype="datetime64[M]").astype("datetime64[D]").astype(int) + 25569
NOISE = np.random.default_rng(0).normal(size=(2, 24)).cumsum(axis=1)
DATA = {
    "A1": MONTHS.tolist(),
    "B1": (100 + NOISE[0]).tolist(),
    "C1": (70 + NOISE[1]).tolist(),
    "D1": list(range(45000, 45168, 7)),
    "E1": list(range(2001, 2025)),
}
REVENUE = 'FORECAST_PATHS(B1:B24, 2, 10, A1:A24,, "naive")'
LATE_COSTS = 'FORECAST_PATHS(C1:C23, 3, 10, A1:A23,, "naive")'
UNDATED_COSTS = 'FORECAST_PATHS(C1:C24, 2, 10,,, "naive")'


@pytest.fixture
def book(make):
    def book(costs, revenue=REVENUE, **cells):
        def spill(workbook, sheet):
            for address, formula in {"G1": revenue, "J1": costs, **cells}.items():
                sheet.write_dynamic_array_formula(address, f"={formula}")

        return make(DATA, spill)

    return book


@pytest.mark.parametrize(
    ("cells", "at"),
    [
        ({"M1": "G1:H10-J1:K10", "P1": "PROB_ANY_BELOW(M1:N10, 0)"}, "M1"),
        ({"M1": "_xlfn.ANCHORARRAY(G1)-_xlfn.ANCHORARRAY(J1)"}, "M1"),
        ({"M2": "SUM(G2:H2)", "N2": "SUM(J2:K2)", "O2": "M2-N2"}, "O2"),
        ({"M1": "1.1*J1:K10", "P1": "PROB_ANY_BELOW(G1:H10-M1:N10, 0)"}, "P1"),
        ({"M1": "INDEX(G1:H10, 3, 1)", "N1": "INDEX(J1:K10, 3, 1)", "O1": "M1-N1"}, "O1"),
        ({"M1": f"PROB_ANY_BELOW({REVENUE}-{UNDATED_COSTS}, 0)"}, "M1"),
    ],
    ids=["ranges", "spills", "row by row", "through a working", "one row picked", "in one cell"],
)
def test_dated_and_undated_paths_are_refused_where_they_meet(book, cells, at):
    (problem,) = book(UNDATED_COSTS, **cells).calculate()
    assert str(problem).startswith(f"S!{at}")
    assert "Give dates to both, or to neither" in problem.message


@pytest.mark.parametrize(
    ("revenue", "costs", "words"),
    [
        (REVENUE, 'FORECAST_PATHS(C1:C24, 2, 10, D1:D24, 1, "naive")', "by month and the other by week"),
        (REVENUE, 'FORECAST_PATHS(C1:C24, 2, 12, A1:A24,, "naive")', "10 and 12 draws"),
        (UNDATED_COSTS, 'FORECAST_TOTAL_PATHS(C1:C22, A1:A22, 12, "quarter", 2, 10,, "naive")', "Give dates to both"),
        (REVENUE, "FORECAST_PATHS(C1:C24, 2, 10, E1:E24)", "Give dates to both"),
        (
            "FORECAST_PATHS(B1:B24, 2, 10, WORKDAY(45000, E1:E24-2000))",
            'FORECAST_PATHS(C1:C24, 2, 10, WORKDAY.INTL(45000, E1:E24-2000, "0000001"))',
            "(5 a week) and the other by working day (6 a week)",
        ),
        ("FORECAST_PATHS(B1:B24, 2, 10, E1:E24)", "FORECAST_PATHS(C1:C23, 2, 10, E1:E23)", "end in 2024 and 2023"),
    ],
)
def test_the_refusal_names_both_calls_and_the_cause(book, revenue, costs, words):
    (problem,) = book(costs, revenue, M1="G1-J1").calculate()
    assert "S!G1 and S!J1" in problem.message
    assert words in problem.message


@pytest.mark.parametrize("dates", ["A7:A24", "A7:A24+14"])
def test_histories_that_end_together_pass(book, dates):
    assert book(f'FORECAST_PATHS(C7:C24, 2, 10, {dates},, "naive")', M1="G1:H10-J1:K10").calculate() == []


@pytest.mark.parametrize("dates", ["", "Z1", "E7:E24"])
def test_histories_without_calendar_dates_pass(book, dates):
    assert book(f'FORECAST_PATHS(C7:C24, 2, 10, {dates}, 1, "naive")', UNDATED_COSTS, M1="G1-J1").calculate() == []


@pytest.mark.parametrize(
    ("cells", "at"),
    [
        ({"M1": "G1:H10-J1:K10", "P1": "PROB_ANY_BELOW(M1:N10, 0)"}, "M1"),
        ({"M1": "_xlfn.ANCHORARRAY(G1)-_xlfn.ANCHORARRAY(J1)"}, "M1"),
        ({"M2": "H2-K2", "M3": "H3-K3"}, "M2"),
        ({"P1": "-1.1*J1:K10", "M1": "PROB_ANY_BELOW(G1:H10+P1:Q10, 0)"}, "M1"),
        ({"M1": f"PROB_ANY_BELOW({REVENUE}-{LATE_COSTS.replace(' 3,', ' 2,')}, 0)"}, "M1"),
    ],
    ids=["ranges", "spills", "cell by cell", "through a working", "in one cell"],
)
def test_january_set_against_december_is_refused(book, cells, at):
    (problem,) = book(LATE_COSTS, **cells).calculate()
    assert str(problem).startswith(f"S!{at}")
    assert "start 1 period apart. Skip 1 column of those that start earlier" in problem.message


@pytest.mark.parametrize(
    "cells",
    [
        {"M1": "G1:H10-K1:L10"},
        {"P1": "1.1*K1:L10", "M1": "G1:H10-P1:Q10"},
        {"M1": "_xlfn.ANCHORARRAY(G1)-_xlfn.DROP(_xlfn.ANCHORARRAY(J1), 0, 1)"},
        {"M1": "G1-J1-K1"},
        {"M1": "SUM(G1:H1)-SUM(J1:L1)"},
    ],
    ids=["offset", "offset in a working", "first column dropped", "a balance", "totals to the same month"],
)
def test_dated_histories_that_end_apart_pass_where_their_months_are_paired(book, cells):
    assert book(LATE_COSTS, **cells).calculate() == []


@pytest.mark.parametrize(("months", "count"), [(22, 0), (21, 0), (20, 1)])
def test_fiscal_totals_must_start_in_the_same_quarter(book, months, count):
    totals = 'FORECAST_TOTAL_PATHS({0}1:{0}{1}, A1:A{1},, "Quarter", 2, 10,, "naive")'
    assert len(book(totals.format("C", months), totals.format("B", 23), M1="G1:H10-J1:K10").calculate()) == count


@pytest.mark.parametrize(
    "summary", ["AVERAGE({0}1:{0}10)", "({0}1+{0}2+{0}3)/3", "PROB_ANY_BELOW(_xlfn.ANCHORARRAY({0}1), 90)"]
)
def test_summaries_of_any_paths_can_stand_together(book, summary):
    assert book(UNDATED_COSTS, M1=summary.format("G"), N1=summary.format("J"), O1="M1-N1").calculate() == []


def test_the_refusal_follows_a_change_of_input(book):
    made = book('FORECAST_PATHS(C1:C24, 2, 10+Z1, A1:A24,, "naive")', M1="G1-J1")
    for more, count in (0, 0), (2, 1), (0, 0):
        made.set("Z1", more)
        assert len(made.calculate()) == count
