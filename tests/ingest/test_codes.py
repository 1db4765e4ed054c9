"""A code matches itself in another file, however pandas or Excel has written it, or else it is asked about."""

import csv
from itertools import permutations

import pytest

from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn
from xlfuncs.ingest.table_set.reading import read_tables
from xlfuncs.ingest.table_set.scopes import Given

SALES = Shape(
    (TargetColumn("Date", "date"), TargetColumn("Sales", "amount"), TargetColumn("Unit", "text", required=False))
)
MONTHS = [f"2025-0{month}-01" for month in range(1, 5)]
SPELLINGS = {
    "plain": str,
    "pandas": "{}.0".format,
    "two decimals": "{}.00".format,
    "decimal comma": "{},0".format,
    "thousands": "{:,}".format,
    "spaced": lambda code: f" {code // 1000} {code % 1000:03} ",
    "exponent": "{:.3E}".format,
    "padded": "{:010}".format,
}


@pytest.fixture
def write(tmp_path):
    def write(name, *rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def sales(write):
    def sales(amounts, kinds=None, **options):
        """Return a month's sales, from each account's amount and each chart row's Kind."""
        rows = [(month, *each) for month in MONTHS for each in amounts.items()]
        if kinds:
            chart = ((account, kind, kind) for account, kind in kinds.items())
            options["accounts"] = write("accounts.csv", ("Account", "Line", "Kind"), *chart)
        return read(write("ledger.csv", ("Date", "Account", "Sales"), *rows), SALES, Options(**options)).rows[0][1]

    return sales


@pytest.mark.parametrize(("in_ledger", "in_chart"), [pair for pair in permutations(SPELLINGS, 2) if "plain" in pair])
def test_an_account_finds_its_own_row_before_a_pattern(sales, in_ledger, in_chart):
    amounts = {SPELLINGS[in_ledger](code): x for code, x in ((4000, 900), (4900, 50), (6100, 300))}
    assert sales(amounts, {"4*": "income", SPELLINGS[in_chart](4900): "deduction", "*": "expense"}) == 850


def test_sub_accounts_keep_their_digits(sales):
    kinds = {"4000.10": "deduction", "4000.01": "ignore", "4*": "income"}
    assert sales({"4000": 900, "4000.1": 50, "4000.01": 7}, kinds) == 850


def test_a_leading_zero_that_marks_a_class_is_kept(sales):
    assert sales({"0400": 70, "4000": 900}, {"4*": "income", "*": "ignore"}) == 900


def test_a_code_that_lost_its_zero_finds_its_row(sales):
    assert sales({"400": 70, "4000": 900}, {"4*": "income", "0400": "ignore"}) == 900
    assert sales({"650": 70, "4000": 900}, {"4*": "income", "0*": "ignore"}) == 900


@pytest.mark.parametrize(
    ("amounts", "kinds"),
    [
        ({"400": 70, "4000": 900}, {"4*": "income", "0*": "ignore"}),
        ({"400": 900, "0400": 70}, {"400": "income", "0*": "ignore"}),
    ],
)
def test_a_code_with_two_readings_is_asked_about(sales, amounts, kinds):
    with pytest.raises(OpenQuestions, match="leading zeros"):
        sales(amounts, kinds)
    assert sales(amounts, kinds | {min(amounts, key=amounts.get): "ignore"}) == 900


def test_a_condition_finds_a_code_with_a_zero_fraction(sales):
    assert sales({"4000.0": 900, "4000": 20, "5000.0": 300}, where=["Account=4000"]) == 920


@pytest.mark.parametrize("written", ["100", "100.0"])
@pytest.mark.parametrize(("by", "where"), [(None, []), ("Unit", []), (None, ["Unit=0100"]), (None, ["Unit<>0200"])])
def test_a_budget_has_the_units_of_the_actuals(write, written, by, where):
    def table(name, amounts):
        return write(name, ("Date", "Unit", "Sales"), *((month, *each) for month in MONTHS for each in amounts.items()))

    origins = {"Data": table("a.csv", {"0100": 9, "0200": 5}), "Budget": table("b.csv", {written: 8, "200": 4})}
    reports, notes = read_tables(origins, dict.fromkeys(origins, SALES), Given(Options(), {"where": where}), by)
    budget = {row[2]: row[1] for row in reports["0100" if by else ""]["Budget"].rows}
    assert (budget, notes) == ({"0100": 8} if by or where else {"0100": 8, "0200": 4}, [])


def test_names_in_a_list_get_their_usual_spelling_but_keep_their_case(write):
    names = ["Past due", "Past due", "Past due.", "Past\xa0due", "\uff30ast  due", "aB1", "Ab1"]
    path = write("list.csv", ("Name", "Exposure"), *((name, 10 + n * n) for n, name in enumerate(names)))
    rows = read(path, Shape((TargetColumn("Name", "text"), TargetColumn("Exposure", "number"))), Options()).rows
    assert [row[0] for row in rows] == ["Past due"] * 5 + ["aB1", "Ab1"]
