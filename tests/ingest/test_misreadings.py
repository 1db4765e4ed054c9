"""Cells and rows that look like others, and must not be taken for them."""

import shlex
from datetime import date

import openpyxl
import pandas as pd
import pytest

from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape((TargetColumn("Date", "date"), TargetColumn("Sales", "amount")))
MONTHS = [date(2025, month, 1) for month in range(1, 7)]
AMOUNTS = [20, 50, 40, 70, 30, 90]
HALF_YEAR = list(zip(MONTHS, AMOUNTS, strict=True))


@pytest.fixture(params=["workbook", "frame"])
def origin(request, tmp_path):
    def origin(headings, rows):
        if request.param == "frame":
            return pd.DataFrame(list(rows), columns=headings)
        book = openpyxl.Workbook()
        book.active.title = "First half"
        for row in [headings, *rows]:
            book.active.append(row)
        book.save(tmp_path / "export.xlsx")
        return tmp_path / "export.xlsx"

    return origin


@pytest.mark.parametrize(("number", "truth"), [(1, True), (0, False)])
def test_true_and_false_are_no_amounts_even_below_a_1_or_a_0(origin, number, truth):
    data = origin(["Date", "Sales"], zip(MONTHS, [number, 5, truth, 7, 3, 9], strict=True))
    with pytest.raises(InputError, match=f"Sales has .*{str(truth).upper()}"):
        read(data, SALES, Options())


def test_answers_keep_true_apart_from_1(origin):
    answers = [1.0, True, 2.0, False, 0.0, 3.0]
    rows = read(origin(["Name", "Answer"], zip("abcdef", answers, strict=True)), Shape((), "any"), Options()).rows
    assert [repr(answer) for _, answer in rows] == list(map(repr, answers))


def test_a_quarter_after_the_last_month_is_not_dropped_as_a_total(origin):
    data = origin(["Date", "Sales"], [*HALF_YEAR, ("Q3 2025", 200)])
    with pytest.raises(InputError, match="this period is 3 months long"):
        read(data, SALES, Options())
    assert [sales for _, sales in read(data, SALES, Options(through="2025-06")).rows] == AMOUNTS


def test_fiscal_quarters_that_add_up_their_months_are_totals(origin):
    """In a year to June, the third quarter is January to March."""
    data = origin(["Date", "Sales"], [*HALF_YEAR, ("Q3 2025", 20 + 50 + 40), ("Q4 2025", 70 + 30 + 90)])
    assert [sales for _, sales in read(data, SALES, Options()).rows] == AMOUNTS


def test_the_recorded_options_can_be_typed_again():
    options = Options(column={"Sales": "Net sales", "Date": "Day"}, sheet="First half")
    assert shlex.split(str(options)) == ["--column", "Date=Day", "--column", "Sales=Net sales", "--sheet", "First half"]
