"""`--previous`, a group's report and a report's simulation, each in a workbook that a user could have made."""

from copy import copy
from datetime import date
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from xlfuncs import InputError, report
from xlfuncs.reports import jobs, library
from xlfuncs.workbook import Book

DAY = date(2020, 1, 1)
TABLES = {
    "Data": {"Date": DAY, "Unit": "Sample", "Amount": 999},
    "Budget": {"Date": DAY, "Unit": "Sample", "Amount": 999},
    "Forecasts": {"Made": DAY, "Total": 0},
}
CELLS = {
    "Actual": "=SUM(Data[Amount])",
    "Planned": "=SUM(Budget[Amount])",
    "Before": "=SUM(Forecasts[Total])",
    "Company": None,
    "ReportUnit": None,
    "ReportCheck": '=IF(Actual<0,"It is negative.","OK")',
}


def workbook(path, tables=TABLES, **more):
    book = Workbook()
    about = book.active
    about.title = "About"
    for name, columns in tables.items():
        sheet = book.create_sheet(name)
        sheet.append(list(columns))
        sheet.append(list(columns.values()))
        sheet.add_table(Table(displayName=name, ref=sheet.dimensions))
    for row in [("Date", "date"), ("Unit", "text, optional"), ("Amount", "amount"), ("=MAX(Data[Date])", "=Actual")]:
        about.append(row)
    about.append(('=""', '=""'))
    ranges = {"ReportColumns": "$A$1:$B$3", "ReportColumnsBudget": "$A$1:$B$3", "CarriedForward": "$A$4:$B$5"}
    ranges["ReportResults"] = "$A$6:$A$8"
    for name, content in (CELLS | more).items():
        about.append([name, content])
        ranges[name] = f"$B${about.max_row}"
    for name, cells in ranges.items():
        book.defined_names[name] = DefinedName(name, attr_text=f"About!{cells}")
    book.save(path)
    return path


def ledger(months, name="", heading="Unit", **units):
    units = units or {"North": 10, "South": 200}
    rows = [
        f"2026-{month:02}-01,{unit},{amount + month}"
        for month in range(1, months + 1)
        for unit, amount in units.items()
        if month <= 2 or unit != "Shut"
    ]
    path = Path(name or f"ledger{months}.csv")
    path.write_text("\n".join([f"Date,{heading},Amount", *rows]))
    return path


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbook("mine.xlsx")
    workbook("group.xlsx", ReportGroup="Group")


@pytest.mark.parametrize("live", [False, True])
def test_the_earlier_reports_range_fills_the_table(live):
    earlier = report("mine.xlsx", "feb.xlsx", data=ledger(2), live=live)
    made = report("mine.xlsx", data=ledger(3), previous=earlier.path)
    assert made.results["Before"] == 11 + 12 + 201 + 202
    assert Book.open(made.path).table("Forecasts").rows == [[46054, 426]]  # 1 February 2026, and no blank row


@pytest.mark.parametrize(
    ("then", "now", "message"),
    [
        ({"set": {"Company": "Acme"}}, {"set": {"company": "Zenith"}}, '"Acme", but this one is of "Zenith"'),
        ({"where": "Unit=North"}, {"where": "Unit=South"}, '"North", but this one is of the unit "South"'),
        ({"where": "Unit=North"}, {}, "all units together"),
        ({}, {"through": "2026-02"}, "March 2026, which is later than this data's February 2026"),
        ({"sign": "flip"}, {}, "did not pass its check"),
        ({}, {"by": "Unit"}, "must be the folder"),
        ({}, {"output": "old.xlsx"}, "which it is made from"),
    ],
)
def test_a_report_that_is_not_the_one_before_is_refused(then, now, message):
    earlier = report("mine.xlsx", "old.xlsx", data=ledger(3), **then)
    with pytest.raises(InputError, match=message):
        report("mine.xlsx", data=ledger(3), previous=earlier.path, **now)


@pytest.mark.parametrize(("months", "is_said"), [(2, False), (3, True)])
def test_an_earlier_report_of_the_same_month_is_pointed_out(months, is_said):
    earlier = report("mine.xlsx", "old.xlsx", data=ledger(months))
    made = report("mine.xlsx", data=ledger(3), previous=earlier.path)
    assert any("also runs to" in note for note in made.notes) == is_said


def test_a_report_of_another_workbook_is_refused_by_name():
    other = workbook("other.xlsx", TABLES | {"Forecasts": {"When": DAY, "Total": 0}}, ReportSource=None)
    with pytest.raises(InputError, match=r"was made from other\.xlsx"):
        report("mine.xlsx", data=ledger(3), previous=report(other, data=ledger(2)).path)


def test_a_batch_reads_the_folder_that_it_replaces_and_a_new_unit_starts_afresh():
    report("group.xlsx", "pack", data=ledger(2), by="Unit")
    made = report("group.xlsx", "pack", data=ledger(3, North=10, South=200, West=47), by="Unit", previous="pack")
    assert {unit: each["Before"] for unit, each in made.results.items()} == {
        "Group": 426,
        "North": 23,
        "South": 403,
        "West": 0,
    }
    assert any('"West"' in note and "nothing is carried" in note for note in made.notes)


def test_the_group_is_the_sum_of_its_units_and_alone_has_the_rows_with_no_unit():
    data = ledger(3, heading="Store")
    budget = ledger(3, "budget.csv", **{"North": 20, "South": 300, "": 7000})
    made = report("group.xlsx", data=data, table={"Budget": budget}, by="Store")
    assert {unit: (each["Actual"], each["Planned"]) for unit, each in made.results.items()} == {
        "Group": (642, 66 + 906 + 21006),
        "North": (36, 66),
        "South": (606, 906),
    }
    cells = {str(cell) for sheet in load_workbook(made.units["North"].path) for row in sheet.values for cell in row}
    assert "North" in cells
    assert not [cell for cell in cells if "South" in cell or cell in ("201", "301", "7001")]


def test_the_group_keeps_a_unit_that_has_closed():
    data = ledger(8, North=100, South=200, Shut=5)
    made = report("group.xlsx", data=data, by="Unit", through="2026-08")
    assert {unit: each["Actual"] for unit, each in made.results.items()} == {
        "Group": 836 + 1636 + 13,
        "North": 836,
        "South": 1636,
    }


def test_a_unit_that_stops_early_is_not_taken_for_nothing_unasked():
    data = ledger(3, North=100, South=200, Shut=5)
    with pytest.raises(InputError, match="Shut"):
        report("group.xlsx", data=data, by="Unit")
    assert report("group.xlsx", data=data, by="Unit", complete="2026-03").results["Group"]["Actual"] == 925


def test_only_a_templates_other_tables_are_emptied(tmp_path, monkeypatch):
    assert report("mine.xlsx", data=ledger(2)).results["Planned"] == 999
    (folder := tmp_path / "templates").mkdir()
    workbook(folder / "sample.xlsx")
    for module in (jobs, library):
        monkeypatch.setattr(module, "FOLDER", folder)
    assert report("sample", data=ledger(2)).results["Planned"] == 0


def test_a_workbook_that_asks_for_a_simulation_gets_its_findings():
    cells = {"Profit": '=OUTCOME(Actual+UNCERTAIN("Normal(0, 10)","Noise"),"Profit")', "ReportSimulation": None}
    book = load_workbook(workbook("risk.xlsx", **cells))
    for row, key in enumerate(["Profit mean", "Profit p95", "Profit driver 1", "Profit driver 2"], 1):
        book["About"][f"D{row}"] = key
    book.defined_names["ReportFindings"] = DefinedName("ReportFindings", attr_text="About!$D$1:$E$4")
    book.save("risk.xlsx")
    made = Book.open(report("risk.xlsx", data=ledger(2)).path)
    found = [value for _, value in made.get("ReportFindings")]
    assert found == [pytest.approx(426, abs=0.1), pytest.approx(426 + 16.449, abs=0.1), "Noise", None]
    assert made.get("ReportSimulation").startswith("Profit ")
    assert Book.open(report("risk.xlsx", data=ledger(2), live=True).path).get("ReportSimulation") is None


def test_filling_a_copy_again_leaves_the_original_and_no_old_cell():
    first = Book.open("mine.xlsx")
    first.fill("Data", [[DAY, "a", 1], [DAY, "b", 2]])
    second, third = copy(first), copy(first)
    second.fill("Data", [[DAY, "c", 10], [DAY, None, None]])
    third.fill("Data", [[DAY, "d", 100]] * 3)
    assert [book.get("Actual") for book in (first, second, third)] == [3, 10, 300]
