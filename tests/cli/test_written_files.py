"""No command loses a file of the user's, and none leaves an earlier report that passes for its result."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from xlfuncs.reports import batch, reporting

LOAN = Path(__file__).parents[1] / "formats" / "samples" / "loan.bif"
BATCH = ("report", "model.xlsx", "--data", "ledger.csv", "--by", "Unit", "-o", "pack")
SINGLE = ("report", "model.xlsx", "-o", "r.xlsx")
FAILING = ("--set", "Total=-1")
DEFAULT_NAMES = [
    (("calc", "model.xlsx"), "model-calculated.xlsx"),
    (("report", "model.xlsx"), "model-report.xlsx"),
    (("simulate", "model.xlsx", "--trials", "100"), "model-simulation.xlsx"),
]
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker inherits the stand-in printer")
CHOSEN_NAMES = [
    *DEFAULT_NAMES,
    ((*SINGLE, *FAILING), "r-FAILED.xlsx"),
    ((*SINGLE, "--pdf"), "r.pdf"),
    (BATCH, "pack/North.xlsx"),
    (BATCH, "pack/index.xlsx"),
    pytest.param((*BATCH, "--pdf"), "pack/North.pdf", marks=needs_fork),
]

needs_symlinks = pytest.mark.skipif(os.name == "nt", reason="only a privileged Windows user can make a symlink")


@pytest.fixture(autouse=True)
def model(run, monkeypatch):
    """A workbook that totals sales, a ledger of two units, and a printer that needs no LibreOffice."""
    with xlsxwriter.Workbook("model.xlsx") as book:
        sheet = book.add_worksheet("S")
        sheet.add_table("A1:A2", {"name": "Data", "columns": [{"header": "Sales"}], "data": [[1]]})
        sheet.write_column("E1", ["=SUM(Data[Sales])", '=IF(Total>0,"OK","Sales are negative.")'])
        sheet.write("E3", '=OUTCOME(UNCERTAIN("Normal(5, 1)"),"Profit")')
        book.define_name("Total", "=S!$E$1")
        book.define_name("ReportCheck", "=S!$E$2")
    write_ledger(North=10, South=20)
    monkeypatch.setattr("xlfuncs.runtime.executors._cores", lambda: 1)
    monkeypatch.setattr("xlfuncs.reports.jobs.find_libreoffice", lambda: "soffice")
    monkeypatch.setattr(reporting, "to_pdf", lambda _: b"%PDF-1.7\nstartxref\n0\n%%EOF\n")


def write_ledger(**sales):
    Path("ledger.csv").write_text("Unit,Sales\n" + "".join(f"{unit},{amount}\n" for unit, amount in sales.items()))


def contents(folder="."):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def listing(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def edit(path, cell="H9", value="my note"):
    if Path(path).suffix == ".pdf":  # A PDF reader adds its changes at the end.
        Path(path).write_bytes(Path(path).read_bytes() + b"startxref\n9\n%%EOF\n")
        return
    book = openpyxl.load_workbook(path)
    book.worksheets[0][cell] = value
    book.save(path)


@pytest.fixture
def refused(run):
    """Check that a command is refused with these words, and changes no file."""

    def check(command, words):
        before = contents()
        status, _, errors = run(*command)
        assert (status, contents()) == (2, before)
        assert words in errors[0]

    return check


@pytest.mark.parametrize("output", ["model.xlsx", "./model.xlsx", "no/../model.xlsx", "hard.xlsx"])
def test_calc_never_replaces_its_input(refused, output):
    os.link("model.xlsx", "hard.xlsx")
    refused(("calc", "model.xlsx", "--freeze-all", "-o", output), "would replace model.xlsx")


@needs_symlinks
def test_calc_never_replaces_its_input_by_way_of_a_symlink(refused):
    Path("soft.xlsx").symlink_to("model.xlsx")
    refused(("calc", "model.xlsx", "--freeze-all", "-o", "soft.xlsx"), "would replace model.xlsx")


def test_a_report_never_replaces_its_input_by_way_of_a_missing_folder(refused):
    refused(("report", "model.xlsx", "-o", "no/../model.xlsx"), "would replace model.xlsx")


@needs_symlinks
@pytest.mark.parametrize("target", ["model.xlsx", "ledger.csv"])
@pytest.mark.parametrize(("command", "name"), CHOSEN_NAMES)
def test_a_link_at_a_name_that_we_chose_is_not_followed(refused, command, name, target):
    Path("pack").mkdir()
    Path(name).symlink_to(Path(target).absolute())
    refused(command, Path(name).name)


@needs_symlinks
def test_a_link_to_nothing_at_a_name_that_we_chose_makes_no_file(refused):
    Path("model-calculated.xlsx").symlink_to("elsewhere.xlsx")
    refused(("calc", "model.xlsx"), "model-calculated.xlsx already exists")


@needs_symlinks
def test_a_network_is_never_written_over_its_input(run, refused):
    shutil.copy(LOAN, "loan.bif")
    assert run("network", "import", "loan.bif")[0] == 0
    Path("link.xlsx").symlink_to("loan.bif")
    Path("link.bif").symlink_to("loan.xlsx")
    refused(("network", "import", "loan.bif", "-o", "link.xlsx"), "would replace loan.bif")
    refused(("network", "export", "loan.xlsx", "-o", "link.bif"), "would replace loan.xlsx")


@pytest.mark.parametrize(("command", "name"), CHOSEN_NAMES)
def test_a_name_that_we_chose_never_replaces_the_users_file(refused, command, name):
    Path("pack").mkdir()
    shutil.copy("model.xlsx", name)
    refused(command, "may hold your work")


@pytest.mark.parametrize(("command", "name"), CHOSEN_NAMES)
def test_our_own_file_is_replaced_until_the_user_edits_it(run, refused, command, name):
    assert run(*command)[0] == run(*command)[0] != 2
    edit(name)
    refused(command, "may hold your work")


def test_an_edit_that_keeps_the_zips_comment_is_seen(run, refused):
    run("calc", "model.xlsx")
    with zipfile.ZipFile("model-calculated.xlsx", "a") as archive:
        archive.writestr("customXml/item1.xml", "<mine/>")
    refused(("calc", "model.xlsx"), "may hold your work")


@pytest.mark.parametrize(("command", "name"), DEFAULT_NAMES)
def test_a_name_that_the_user_gave_is_replaced(run, command, name):
    Path(name).write_text("last year's")
    assert run(*command, "-o", name)[0] == 0
    assert zipfile.is_zipfile(name)


def test_a_unit_never_replaces_a_workbook_of_its_name(refused):
    write_ledger(North=1, plan=2)
    shutil.copy("model.xlsx", "plan.xlsx")
    refused((*BATCH[:-1], "."), "plan.xlsx already exists")
    write_ledger(North=1, model=2)
    refused((*BATCH[:-1], "."), "would replace model.xlsx")


def test_a_failed_unit_never_replaces_the_users_file(run):
    write_ledger(North=-1, South=2)
    Path("pack").mkdir()
    Path("pack/North-FAILED.xlsx").write_text("mine")
    status, _, errors = run(*BATCH)
    assert (status, Path("pack/North-FAILED.xlsx").read_text()) == (1, "mine")
    assert "may hold your work" in errors[-1]


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        (("--pdf",), ("--set", "Total=5"), ["r.xlsx"]),
        (("--pdf", *FAILING), ("--pdf",), ["r.pdf", "r.xlsx"]),
        (("--pdf",), FAILING, ["r-FAILED.xlsx"]),
    ],
)
def test_a_second_report_sets_aside_what_it_does_not_replace(run, first, second, left):
    run(*SINGLE, *first)
    stale = {Path(path.name): path.read_bytes() for path in Path().glob("r[.-]*") if path.name not in left}
    errors = run(*SINGLE, *second)[2]
    assert sorted(path.name for path in Path().glob("r[.-]*")) == left
    (kept,) = Path("earlier").iterdir()
    assert contents(kept) == stale
    assert str(kept) in errors[0]


def test_the_users_own_pdf_stays_and_is_named(run):
    Path("r.pdf").write_text("mine")
    status, _, errors = run(*SINGLE)
    assert (status, errors, Path("r.pdf").read_text()) == (0, ["Not from this run, and left in place: r.pdf"], "mine")


def test_an_earlier_report_that_cannot_move_stops_the_run(run, refused):
    run(*SINGLE, "--pdf")
    Path("earlier").write_text("mine")
    refused((*SINGLE, "--set", "Total=5"), "cannot be moved")


@needs_fork
def test_a_second_batch_moves_the_first_out_whole(run):
    write_ledger(North=10, South=-1, West=30)
    run(*BATCH, "--pdf")
    first = contents("pack")
    write_ledger(North=11, South=21)
    status, _, errors = run(*BATCH)
    assert (status, listing("pack")) == (0, ["North.xlsx", "South.xlsx", "earlier", "index.xlsx"])
    (kept,) = Path("pack/earlier").iterdir()
    assert contents(kept) == first
    assert str(kept) in errors[0]


def test_batches_in_quick_succession_lose_no_report(run):
    for sales in (1, 2, 3, 4):
        write_ledger(North=sales)
        run(*BATCH)
    totals = [openpyxl.load_workbook(path)["S"]["E1"].value for path in Path("pack").rglob("North.xlsx")]
    assert sorted(totals) == [1, 2, 3, 4]


def test_a_batch_leaves_and_names_what_the_user_has_edited_or_renamed(run):
    run(*BATCH)
    edit("pack/South.xlsx")
    shutil.copy("pack/North.xlsx", "pack/North in March.xlsx")
    write_ledger(North=11)
    assert run(*BATCH)[2][-1] == "Not from this run, and left in place: North in March.xlsx, South.xlsx"
    assert listing("pack") == ["North in March.xlsx", "North.xlsx", "South.xlsx", "earlier", "index.xlsx"]


def test_a_vanished_units_report_that_is_open_fails_the_batch(run):
    run(*BATCH)
    Path("pack/~$South.xlsx").touch()
    write_ledger(North=11)
    status, _, errors = run(*BATCH)
    assert status == 1
    assert "South.xlsx is open" in errors[-1]


def test_a_folder_takes_one_batch_at_a_time(run, monkeypatch):
    Path("other.csv").write_text("Unit,Sales\nNorth,99\nEast,98\n")
    command = [sys.executable, "-m", "xlfuncs", *(word.replace("ledger", "other") for word in BATCH)]
    run_each, others = batch.run_each, []

    def with_another_batch_meanwhile(*arguments):
        for outcome in run_each(*arguments):
            yield outcome
            others.append(subprocess.run(command, capture_output=True, text=True))

    monkeypatch.setattr(batch, "run_each", with_another_batch_meanwhile)
    write_ledger(North=10)
    assert run(*BATCH)[0] == 0
    assert [(other.returncode, "Another batch" in other.stderr) for other in others] == [(2, True)]
    assert listing("pack") == ["North.xlsx", "index.xlsx"]
    assert openpyxl.load_workbook("pack/North.xlsx")["S"]["E1"].value == 10


@pytest.mark.parametrize(
    ("command", "name"), [(("report",), "capital-decision"), (("simulate", "--trials", "100"), "project-npv")]
)
def test_a_template_beside_its_edited_copy_must_be_told_apart(run, refused, command, name):
    run("new", name)
    assert run(*command, name)[0] == 0
    edit(f"{name}.xlsx", "Z99")
    refused((*command, name.upper()), f"Give {name}.xlsx for your file, or template:{name} for the template.")
    status, printed, _ = run(*command, f"template:{name}")
    assert status == 0
    assert f"Wrote {name}-" in printed


def test_a_report_or_a_data_file_of_the_templates_name_is_no_copy_of_it(run):
    command = ("report", "capital-decision", "-o", "capital-decision.xlsx")
    assert [run(*command)[0], run(*command)[0]] == [0, 0]
    ledger = openpyxl.Workbook()
    for line in (Path(__file__).parents[2] / "workbooks" / "sales-forecast.csv").read_text().splitlines():
        ledger.active.append(line.split(","))
    ledger.save("sales-forecast.xlsx")
    assert run("report", "sales-forecast", "--data", "sales-forecast.xlsx")[0] == 0
