"""Reports that read several files, and files that stack actual and budget as rows."""

import hashlib
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from xlfuncs import InputError, report
from xlfuncs.ingest import OpenQuestions, Options, Question
from xlfuncs.ingest.scenarios.reading import read_units
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.ingest.table_set.reading import read_tables
from xlfuncs.ingest.table_set.scopes import Given
from xlfuncs.reports.drafts import with_draft_written
from xlfuncs.workbook import Book

MONTHS = ["2026-01-01", "2026-02-01", "2026-03-01"]
KINDS = {"Date": "date", "Unit": "text, optional", "Amount": "amount"}
AMOUNTS = Shape((TargetColumn("Date", "date"), TargetColumn("Unit", "text", False), TargetColumn("Amount", "amount")))
REVIEW = Shape((TargetColumn("Date", "date"), TargetColumn("Actual", "amount"), TargetColumn("Forecast", "amount")))
FILES = {"data": "ledger.csv", "table": {"Budget": "budget.csv", "Changes": "changes.csv"}}


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n", "utf-8")
    return name


def monthly(name, **units):
    return write(
        name, "Date,Unit,Amount", *(f"{day},{u},{n + i}" for i, day in enumerate(MONTHS) for u, n in units.items())
    )


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = Workbook()
    about = book.active
    about.title = "About"
    for name in ("Data", "Budget", "Changes"):
        sheet = book.create_sheet(name)
        sheet.append(["From", "To", "Unit", "Amount"] if name == "Changes" else list(KINDS))
        sheet.append([date(2020, 1, 1)] * (1 + (name == "Changes")) + ["Sample", 999])
        sheet.add_table(Table(displayName=name, ref=sheet.dimensions))
    for row in KINDS.items():
        about.append(row)
    cells = {"Actual": "=SUM(Data[Amount])", "Planned": "=SUM(Budget[Amount])", "Changed": "=SUM(Changes[Amount])"}
    for name, content in (cells | {"ReportData": None, "ReportDataFingerprint": None}).items():
        about.append([name, content])
        book.defined_names[name] = DefinedName(name, attr_text=f"About!$B${about.max_row}")
    for name, cells in (("ReportColumns", "$B$3"), ("ReportColumnsBudget", "$B$3")):
        book.defined_names[name] = DefinedName(name, attr_text=f"About!$A$1:{cells}")
    book.defined_names["ReportResults"] = DefinedName("ReportResults", attr_text="About!$A$4:$A$6")
    book.save("mine.xlsx")
    monthly("ledger.csv", North=10, South=200, West=35)
    monthly("budget.csv", north=20, South=300, Gent=77)
    write("changes.csv", "From,To,Unit,Amount", "2026-04-01,,South,5", "2026-05-01,2026-06-01,,1000")


def test_each_unit_gets_its_own_budget_and_the_rows_with_no_unit():
    made = report("mine.xlsx", by="Unit", through="2026-02", **FILES)
    assert made.results == {
        "North": {"Actual": 21, "Planned": 63, "Changed": 1000},
        "South": {"Actual": 401, "Planned": 903, "Changed": 1005},
        "West": {"Actual": 71, "Planned": 0, "Changed": 1000},
    }
    assert any(note.startswith("Budget:") and "Gent" in note for note in made.notes)
    cells = {str(cell) for sheet in load_workbook(made.units["North"].path) for row in sheet.values for cell in row}
    assert not [cell for cell in cells if "South" in cell or "Gent" in cell or cell in ("300", "999")]


@pytest.mark.parametrize(
    ("where", "expected"),
    [("Unit=North", (33, 63, 1000)), ("Unit=West", (108, 0, 1000)), ("Unit<>West", (636, 1200, 1005))],
)
def test_where_holds_for_every_table_that_has_its_column(where, expected):
    assert tuple(report("mine.xlsx", where=where, **FILES).results.values()) == expected


def test_each_file_is_stamped_and_is_never_written_over():
    book = Book.open(report("mine.xlsx", **FILES).path)
    assert book.get("ReportData").splitlines() == ["ledger.csv", "Budget: budget.csv", "Changes: changes.csv"]
    assert hashlib.sha256(Path("budget.csv").read_bytes()).hexdigest() in book.get("ReportDataFingerprint")
    pd.read_csv("budget.csv").to_excel("budget.xlsx", index=False)
    with pytest.raises(InputError, match="which it is made from"):
        report("mine.xlsx", "budget.xlsx", table={"Budget": "budget.xlsx"})


def test_a_frame_fills_a_table_and_a_file_of_headings_empties_one():
    table = {"budget": pd.read_csv("budget.csv"), "Changes": write("none.csv", "From,To,Unit,Amount")}
    assert report("mine.xlsx", table=table).results == {"Actual": 999, "Planned": 1200, "Changed": 0}


def totals(origins, by=None, **texts):
    units, _ = read_tables(origins, dict.fromkeys(origins, AMOUNTS), Given(Options(), texts), by)
    return {unit: [sum(row[-1] for row in each.rows) for each in tables.values()] for unit, tables in units.items()}


def test_the_ledgers_signs_are_not_the_budgets():
    origins = {"Data": monthly("credits.csv", North=-10), "Budget": monthly("plan.csv", North=20)}
    assert totals(origins, sign=["flip"]) == {"": [27, 63]}


def test_a_budget_row_with_no_unit_is_added_to_each_units():
    plan = write("plan.csv", "Date,Unit,Amount", *(f"{day},{unit}" for day in MONTHS for unit in ("North,20", ",7")))
    got = totals({"Data": "ledger.csv", "Budget": plan}, "Unit")
    assert (got["North"], got["West"]) == ([33, 81], [108, 21])


def stacked(actual, plan, heading="Scenario"):
    rows = [f"{day},{actual},{100 + n}" for n, day in enumerate(MONTHS[:2])]
    rows += [f"2026-0{month}-{day},{plan},{month * 70}" for month, day in ((1, 31), (2, 28), (3, 31))]
    return write("stacked.csv", f"Date,{heading},Amount", *rows)


def test_the_questions_of_all_files_come_together_and_each_answer_is_for_its_table():
    file = stacked("Actual", "Budget")
    command = [
        sys.executable,
        "-m",
        "xlfuncs",
        "report",
        "mine.xlsx",
        "--data",
        file,
        "--table",
        f"Budget={file}",
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    questions = json.loads(done.stdout)["questions"]
    assert done.returncode == 2 and {each["text"].partition(":")[0] for each in questions} == {"Data", "Budget"}
    answers = [["--where", "Data:Scenario=Actual"], ["--where", "Budget:Scenario=Budget"]]
    assert all(any(answer in each["answers"] for each in questions) for answer in answers)
    done = subprocess.run([*command, *answers[0], *answers[1]], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == {"Actual": 201, "Planned": 420, "Changed": 999}
    assert "Budget: Left out rows 2, 3" in done.stderr


def test_a_condition_on_a_column_that_only_the_budget_has_must_match_there():
    origins = {"Data": monthly("north.csv", North=10), "Budget": stacked("Draft", "Final", "Version")}
    assert totals(origins, where=["Version=Final"]) == {"": [33, 420]}
    with pytest.raises(InputError, match="matches no row"):
        totals(origins, where=["Version=Fnal"])


SIDE_BY_SIDE = [[date(2026, 1, 1), 100, 70], [date(2026, 2, 1), 101, 140], [date(2026, 3, 31), None, 210]]


@pytest.mark.parametrize("labels", [("Actual", "Forecast"), ("ACTUALS", "Budget", "Ledger")])
def test_stacked_rows_fill_a_column_each(labels):
    assert read_units(stacked(*labels), REVIEW, Options(), None)[""].rows == SIDE_BY_SIDE


def test_labels_that_do_not_say_are_asked_about_and_the_answer_works():
    file = stacked("Ist", "Soll", "Datenart")
    with pytest.raises(OpenQuestions) as asked:
        read_units(file, REVIEW, Options(), None)
    [question] = asked.value.questions
    assert question.values == [("Ist", 201), ("Soll", 420)]
    column = dict(word.split("=") for word in question.answers[0][1::2])
    assert read_units(file, REVIEW, Options(column), None)[""].rows == SIDE_BY_SIDE


def test_where_chooses_among_the_labels_and_a_row_with_none_is_refused():
    lines = Path(stacked("Actual", "Budget")).read_text("utf-8").splitlines()
    file = write("three.csv", *lines, "2026-01-01,Last year,5")
    assert read_units(file, REVIEW, Options(where=["Scenario<>Last year"]), None)[""].rows == SIDE_BY_SIDE
    with pytest.raises(InputError, match="row 7: Scenario is blank"):
        read_units(write("blank.csv", *lines, "2026-01-01,,5"), REVIEW, Options(), None)


def test_the_accounts_hold_for_each_file_that_has_them():
    rows = [f"{day},{account}" for day in MONTHS for account in ("Fees,50", "Rent,8")]
    origins = {"Data": write("gl.csv", "Date,Account,Amount", *rows), "Budget": monthly("plan.csv", North=20)}
    given = Given(Options(accounts=write("chart.csv", "Account,Line,Kind", "Fees,Sales,income", "Rent,Rent,expense")))
    units, _ = read_tables(origins, dict.fromkeys(origins, AMOUNTS), given, None)
    assert [sum(row[-1] for row in each.rows) for each in units[""].values()] == [150, 63]
    with pytest.raises(InputError, match="no column of accounts"):
        read_tables(dict.fromkeys(origins, "plan.csv"), dict.fromkeys(origins, AMOUNTS), given, None)


def test_a_line_that_the_accounts_give_splits_the_budget_too():
    rows = [f"{day},{account}" for day in MONTHS for account in ("Fees,50", "Rent,8")]
    origins = dict.fromkeys(["Data", "Budget"], write("gl.csv", "Date,Account,Amount", *rows))
    shape = Shape(
        (
            TargetColumn("Date", "date"),
            TargetColumn("Line", "text"),
            TargetColumn("Kind", "text"),
            TargetColumn("Amount", "amount"),
        )
    )
    chart = write("chart.csv", "Account,Line,Kind", "Fees,Sales,income", "Rent,Premises,expense")
    units, _ = read_tables(origins, dict.fromkeys(origins, shape), Given(Options(accounts=chart)), "Line")
    assert [[row[1] for row in each.rows] for each in units["Premises"].values()] == [["Premises"] * 3] * 2


def test_the_years_end_places_fiscal_periods_though_the_workbook_has_no_cell_for_it():
    file = write("fiscal.csv", "Period,Amount", *(f"FY24 P{n:02},{n * 7 % 5 + 20}" for n in range(1, 7)))
    made = report("mine.xlsx", data=file, set={"YearEnd": 6})
    assert f"{next(load_workbook(made.path)['Data'].iter_rows(min_row=2, values_only=True))[0]:%Y-%m}" == "2023-07"
    with pytest.raises(InputError, match="from 1 to 12"):
        report("mine.xlsx", data=file, set={"YearEnd": 13})


def test_weekly_actuals_are_not_set_beside_a_monthly_budget():
    weeks = [f"{day:%Y-%m-%d},Actual,{20 + day.day}" for day in pd.date_range("2026-01-01", periods=12, freq="7D")]
    file = write("mixed.csv", "Date,Scenario,Amount", *weeks, *(f"{day},Budget,100" for day in MONTHS))
    with pytest.raises(InputError, match="cannot be compared"):
        read_units(file, REVIEW, Options(), None)


def test_a_draft_never_replaces_a_file_and_its_answer_names_it():
    asked = OpenQuestions([Question("Which?", answers=[["--accounts", "accounts.csv"]])], "Account,Line,Kind\n")
    write("accounts-draft.csv", "mine")
    for _ in range(2):
        assert with_draft_written(asked, Path()).questions[0].answers == [["--accounts", "accounts-draft-2.csv"]]
    assert Path("accounts-draft.csv").read_text("utf-8") == "mine\n"
    assert Path("accounts-draft-2.csv").read_text("utf-8-sig") == "Account,Line,Kind\n"
