import io
import re
import shutil
import subprocess
from types import SimpleNamespace
from xml.etree.ElementTree import canonicalize
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

import xlfuncs
from xlfuncs.formulas import CATALOGUE
from xlfuncs.formulas.arguments.cells import plain
from xlfuncs.reports.library import SELF_TEST, templates
from xlfuncs.reports.selftest import sheets
from xlfuncs.runtime.checksums import is_sealed
from xlfuncs.workbook import Book
from xlfuncs.workbook.evaluator import udf_calls
from xlfuncs.workbook.xlsx.add_in_calls import bind

EXAMPLES = {example.text: (name, example) for name, formula in CATALOGUE.items() for example in formula.examples}


def parts(content):
    with ZipFile(io.BytesIO(content)) as package:
        return {name: canonicalize(package.read(name).decode()) for name in package.namelist()}


def edited(content):
    book = Book(content, "self-test.xlsx")
    book.set("EditMe", 7.0)
    return book


def test_the_committed_file_is_the_one_that_the_code_builds():
    is_fresh = parts(SELF_TEST.read_bytes()) == parts(sheets.build())
    assert is_fresh, "Rebuild it: python -m xlfuncs.reports.build self-test"


def test_new_copies_it_though_it_is_no_template(tmp_path, monkeypatch):
    monkeypatch.setenv("XLFUNCS_HOME", str(tmp_path))
    copy = xlfuncs.new("Self-Test", tmp_path / "a.xlsx")
    assert parts(copy.read_bytes()) == parts(SELF_TEST.read_bytes())
    assert is_sealed(copy)
    assert "self-test" not in templates()


@pytest.mark.parametrize("host", ["xlwings", "office-js"])
def test_it_passes_through_calc_with_the_digits_of_call(tmp_path, host):
    (tmp_path / "a.xlsx").write_bytes(edited(bind(SELF_TEST.read_bytes(), host)).to_bytes())
    done = xlfuncs.calc(tmp_path / "a.xlsx")
    book = load_workbook(done.path, data_only=True)
    assert (book["Checks"]["B3"].value, list(done.problems)) == ("PASS", [])
    anchors = {cell.value: cell.offset(0, 1) for cell in book["Checks"]["D"] if cell.value}
    anchors |= {str(cell.value).partition("   ")[2]: cell.offset(1, 0) for cell in book["Spills"]["C"] if cell.value}
    for text, (name, example) in EXAMPLES.items():
        answer = xlfuncs.call(name, *example.args)
        for down, row in enumerate(answer if isinstance(answer, list) else [[answer]]):
            shown = [plain(anchors[text].offset(down, across).value) for across in range(len(row))]
            assert shown == row, text


def spoil_last(rows):
    return [*rows[:-1], [*rows[-1][:-1], rows[-1][-1] + 1]]


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("PROB_BELOW", lambda number: number + 0.0001),
        ("MSE", lambda number: number + 0.001),
        ("MSE", str),
        ("MSE", lambda _: xlfuncs.FormulaError(code="#N/A")),
        ("DIST_T", str.lower),
        ("DIST_CURVE", spoil_last),
        ("DIST_CURVE", lambda rows: rows[:-1]),
        ("DIST_CURVE", lambda rows: [*rows, rows[-1]]),
        ("DIST_CURVE", lambda rows: [[*row, 0.0] for row in rows]),
    ],
)
def test_one_wrong_answer_fails_it(monkeypatch, name, spoil):
    spoiled = SimpleNamespace(call=lambda arguments: spoil(CATALOGUE[name].call(arguments)), sample_slots=())
    monkeypatch.setattr(udf_calls, "find", lambda called: spoiled if called == name else CATALOGUE[called])
    book = Book.open(SELF_TEST)
    assert book.get("Verdict") == "FAIL"
    passes, _, count = book.get("Tally").split()[:3]
    assert int(count) - int(passes) == 1


def test_its_stored_values_hold_no_pass():
    stored = load_workbook(SELF_TEST, data_only=True)
    assert stored["Checks"]["B3"].value == "FAIL"
    assert not any("PASS" in row for sheet in stored for row in sheet.values)


def test_one_result_is_stored_and_waits_for_an_edit_while_the_rest_are_calculated_on_opening():
    stored = load_workbook(SELF_TEST, data_only=True)
    assert not stored.calculation.fullCalcOnLoad
    assert stored["Manual"]["E5"].value == 1
    assert re.findall(r'<f\b(?![^>]*ca="1")[^>]*>([^<]*)', "".join(parts(SELF_TEST.read_bytes()).values())) == [
        "MAE(EditMe,0)"
    ]


def test_the_verdict_waits_for_the_edit_and_a_no_fails_it():
    book = Book.open(SELF_TEST)
    assert book.get("Verdict") == "TO DO"
    book.set("EditMe", 7.0)
    book.set("Manual!D7", "Yes")
    assert book.get("Verdict") == "PASS"
    book.set("Manual!D8", "No")
    assert book.get("Verdict") == "FAIL"
    assert "what to report" in book.get("Tally")


@pytest.mark.parametrize("result", [1.0, xlfuncs.FormulaError(code="#NAME?")])
def test_a_stored_result_that_does_not_follow_the_edit_fails_it(result):
    book = edited(SELF_TEST.read_bytes())
    book.set("StoredResult", result)
    assert book.get("Verdict") == "FAIL"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_saved_pass_turns_to_fail_in_a_spreadsheet_with_no_add_in(tmp_path):
    passed = tmp_path / "passed.xlsx"
    passed.write_bytes(edited(SELF_TEST.read_bytes()).to_bytes())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "--outdir", tmp_path, passed]
    subprocess.run(command, check=True, capture_output=True)
    assert (tmp_path / "passed.csv").read_text(errors="replace").splitlines()[2].strip(",") == "FAIL"
