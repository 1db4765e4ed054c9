"""Everything that reads a call agrees on whose it is."""

import io

import openpyxl
import pytest

import xlfuncs
from tests.udf_names import CASES, linked_book
from xlfuncs.excel.call_names import for_addin
from xlfuncs.workbook import Book
from xlfuncs.workbook.xlsx.add_in_calls import bind
from xlfuncs.workbook.xlsx.package import Package

each_case = pytest.mark.parametrize("case", CASES, ids=str)
OWN_MAPE = "_xlfn.LAMBDA(_xlpm.a,_xlpm.f,7)"


def first_cell(content):
    value = openpyxl.load_workbook(io.BytesIO(content)).active["A1"].value
    return getattr(value, "text", value)


@each_case
def test_only_our_calls_get_our_answer_and_are_frozen(case):
    formula = f"={case.call}(100,50)"
    book = Book(linked_book([formula], case.links), "book.xlsx")
    assert [problem.code for problem in book.calculate()] == ([] if case.ours else ["#NAME?"])
    assert first_cell(book.to_bytes("ours")) == (0.5 if case.ours else formula)


@each_case
def test_only_our_calls_are_bound(case):
    bound = bind(linked_book([f"={case.call}(100,50)"], case.links), "office-js")
    assert first_cell(bound) == f"={'_xldudf_MAPE' if case.ours else case.call}(100,50)"


@each_case
def test_only_our_calls_are_respelled(case):
    assert for_addin(f"={case.shown}(1,2)", "xlfuncs.xlam", True, False).upper() == ("=MAPE(1,2)" if case.ours else "")


def test_another_add_ins_answer_stays_until_its_inputs_change():
    package = Package(linked_book(["=[1]!MAPE(B1,50)", 100], ["Stats.xlam"]), "book.xlsx")
    sheet, main = "xl/worksheets/sheet1.xml", "xl/workbook.xml"
    as_excel_saves = {
        sheet: package.text(sheet)
        .replace("<v></v>", "<v>50</v>")
        .replace("<v/>", "<v>50</v>")
        .replace("<v />", "<v>50</v>"),
        main: package.text(main).replace('fullCalcOnLoad="1"', ""),
    }
    book = Book(package.to_bytes(as_excel_saves), "book.xlsx")
    assert (book.calculate(), book.get("A1")) == ([], 50)
    book.set("B1", 200)
    assert "this MAPE belongs to another add-in" in book.calculate()[0].message


def test_a_call_that_names_a_file_is_not_the_workbooks_own_lambda():
    formulas = ["=MAPE(100,50)", "=[1]!MAPE(100,50)", "=[2]!MAPE(100,50)"]
    own, ours, theirs = Book(linked_book(formulas, ["xlfuncs.xlam", "Stats.xlam"], MAPE=OWN_MAPE), "b").get("A1:C1")[0]
    assert (own, ours, theirs.code) == (7, 0.5, "#NAME?")


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("=[1]!RESIDUALS({5;7},{1;2})", [4, None]),  # how Excel stores =@RESIDUALS(...)
        ("=[1]!RESIDUALS({5;7},{1;2})*2", [8, None]),
        ("=SUM([1]!RESIDUALS({5;7},{1;2}))", [9, None]),
        ("=RESIDUALS({5;7},{1;2})", [4, 5]),
    ],
)
def test_a_plain_formula_spills_unless_excel_linked_its_call(formula, cells):
    book = Book(linked_book([formula], ["xlfuncs.xlam"]), "book.xlsx")
    assert book.calculate() == []
    for calculated in (book, Book(book.to_bytes(), "saved.xlsx")):
        assert [calculated.get("A1"), calculated.get("A2")] == cells


@pytest.mark.parametrize(("link", "cells"), [("[1]!", [4, None]), ("", [4, 5])])
@pytest.mark.parametrize("formula", ["=Gaps", "=Outer", "=GapsOf({5;7})"])
def test_a_call_in_a_defined_name_spills_as_it_would_in_the_cell(formula, link, cells):
    names = {"Gaps": f"{link}RESIDUALS({{5;7}},{{1;2}})", "Outer": "Gaps*1"}
    names["GapsOf"] = f"_xlfn.LAMBDA(_xlpm.x,{link}RESIDUALS(_xlpm.x,{{1;2}}))"
    book = Book(linked_book([formula], ["xlfuncs.xlam"], **names), "book.xlsx")
    assert (book.calculate(), [book.get("A1"), book.get("A2")]) == ([], cells)


def test_a_simulation_draws_only_for_our_own_uncertain(tmp_path):
    formulas = ['=[1]!UNCERTAIN("Normal(0, 1)")', "=[1]!OUTCOME(A1*2)"]
    for name in ("xlfuncs", "Stats"):
        (tmp_path / f"{name}.xlsx").write_bytes(linked_book(formulas, [f"{name}.xlam"]))
    assert len(xlfuncs.simulate(tmp_path / "xlfuncs.xlsx", trials=200).results["outcomes"]) == 1
    with pytest.raises(xlfuncs.InputError, match="UNCERTAIN"):
        xlfuncs.simulate(tmp_path / "Stats.xlsx", trials=200)
