"""A date such as 1/7/2026 is read only where the workbook's other formulas show which comes first."""

import pytest


@pytest.mark.parametrize(
    ("others", "month"),
    [(["26/8/2026"], 7), (["8/26/2026"], 1), (["26/8/2026", "8/26/2026"], "#NAME?"), (["2/3/2026"], "#NAME?")],
)
def test_other_dates_in_quotes_settle_the_order(make, shows, others, month):
    cells = {
        "A1": ['=MONTH("1/7/2026")', '=MONTH(DATEVALUE("1/7/2026"))'],
        "B1": [f'=DAY("{each}")' for each in others],
    }
    assert shows(make(cells), "A1:A2") == [[month], [month]]


def test_the_order_in_one_workbook_does_not_reach_the_next(make, shows):
    """1 July 2026 is day 46204, and 7 January is day 46029."""
    for other, day in ("26/8/2026", 46204), ("8/26/2026", 46029):
        formulas = {"A1": ['{=MIN(ROW($C$1:$C$100)+"1/7/2026")-1}'] * 3, "B1": f'=DAY("{other}")'}
        assert shows(make(formulas), "A1:A3") == [[day]] * 3


def test_the_date_system_of_one_workbook_does_not_reach_the_next(make, shows):
    """Day 45000 is 15 March 2023, or 16 March 2027 if days count from 1904."""
    cells = {"A1": ["=SUMPRODUCT(YEAR(ROW($C$45000:$C$45099)))/100"] * 3}
    assert shows(make(cells), "A1:A3") == [[2023]] * 3
    assert shows(make(cells, date_1904=True), "A1:A3") == [[2027]] * 3
