"""Reading, writing and freezing files."""

import errno
import io
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from xlfuncs.errors import InputError
from xlfuncs.workbook import Book, calc
from xlfuncs.workbook.xlsx import package, reader


def loaded(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)["S"]


@pytest.fixture
def source(make, tmp_path):
    path = tmp_path / "plan.xlsx"
    path.write_bytes(make({"A1": [2, "=A1*2"]}, lambda book, _: book.define_name("Units", "=S!$A$1")).to_bytes())
    return path


def test_calc_writes_beside_its_input_and_the_same_bytes_each_time(source):
    before = source.read_bytes()
    first = calc(source, set={"units": 5}).path.read_bytes()
    assert loaded(first, data_only=True)["A2"].value == 10
    assert calc(source, set={"S!A1": 5}).path.read_bytes() == first
    assert source.read_bytes() == before


@pytest.mark.parametrize("text", ["=1+1", " <a> & b ", "_x000A_", "two\r\nlines\x07", "007"])
def test_text_stays_text(make, text):
    book = make({"B1": "=A5"})
    book.set("A5", text)
    assert Book(book.to_bytes(), "again.xlsx").get("A5") == text
    assert Book(book.to_bytes("all"), "again.xlsx").get("B1") == text


def test_freezing_reaches_our_formulas_through_names(make):
    cells = {"A1": ["=MAPE(100,50)", "=Miss", "=A1*2", '=CREDIBLE_INTERVAL("Uniform(0, 100)",0.5)']}
    book = make(cells, lambda workbook, _: workbook.define_name("Miss", "=MAPE(100,75)"))
    assert list(loaded(book.to_bytes("ours")).values) == [(0.5, None), (0.25, None), ("=A1*2", None), (25, 75)]
    assert loaded(book.to_bytes("all"))["A3"].value == 1


def test_setting_the_first_cell_of_a_shared_formula_leaves_the_others_working(make):
    shared = {"<f>A1*2</f>": '<f t="shared" ref="B1:B2" si="0">A1*2</f>', "<f>A2*2</f>": '<f t="shared" si="0"/>'}
    book = make({"A1": [1, 2], "B1": ["=A1*2", "=A2*2"]}, edits=shared)
    book.set("B1", 9)
    assert (book.get("B1:B2"), loaded(book.to_bytes())["B2"].value) == ([[9], [4]], "=A2*2")


def test_a_chart_shows_the_calculated_values(make):
    def chart(workbook, sheet):
        line = workbook.add_chart({"type": "line"})
        line.add_series({"values": "=S!$A$1:$A$2"})
        sheet.insert_chart("D1", line)

    parts = zipfile.ZipFile(io.BytesIO(make({"A1": ["=2+2", "=A1*3"]}, chart).to_bytes()))
    assert re.findall(rb"<c:v>(.*?)<", parts.read("xl/charts/chart1.xml")) == [b"4", b"12"]


def test_prefixes_indents_comments_and_missing_addresses_are_read_and_written(make):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    xml = f"""<x:worksheet xmlns:x='{main}'><x:sheetData><!-- <x:row r="9"/> -->
      <x:row> <x:c><x:v>2</x:v></x:c> <x:c t='n' r='C1'> <x:f><![CDATA[A1*3]]></x:f> </x:c> </x:row>
      <x:row/> </x:sheetData></x:worksheet>"""
    book = Book(make().package.to_bytes({"xl/worksheets/sheet1.xml": xml}), "odd.xlsx")
    book.set("B2", 7)
    book.set("A4", 8)
    rows = [(2, None, 6), (None, 7, None), (None, None, None), (8, None, None)]
    assert list(loaded(book.to_bytes(), data_only=True).values) == rows


@pytest.mark.parametrize(
    ("target", "value", "words"),
    [("Unit", 1, "Did you mean Units"), ("S!A1:A2", 1, "one cell"), ("A1", float("nan"), "finite")],
)
def test_a_wrong_setting_is_refused(source, target, value, words):
    with pytest.raises(InputError, match=words):
        calc(source, set={target: value})


OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda _: b"", "empty"),
        (lambda _: b"a,b\n1,2\n", "not a workbook"),
        (lambda _: OLD_OFFICE, "old .xls"),
        (lambda _: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ],
)
def test_an_unreadable_file_is_one_line(source, spoil, words):
    source.write_bytes(spoil(source.read_bytes()))
    with pytest.raises(InputError, match=words):
        calc(source)
    assert list(source.parent.iterdir()) == [source]


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        calc(tmp_path / "absent.xlsx")


def test_entities_are_refused(make):
    with pytest.raises(InputError, match="document type"):
        make(edits={"<worksheet ": '<!DOCTYPE worksheet [<!ENTITY a "b">]><worksheet '})


@pytest.mark.parametrize(("module", "limit"), [(package, "MAX_BYTES"), (reader, "MAX_CELLS")])
def test_limits(source, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        Book.open(source)


def test_a_file_over_the_limit_is_refused_before_it_is_unpacked(source, monkeypatch):
    monkeypatch.setattr("xlfuncs.runtime.files.MAX_BYTES", source.stat().st_size - 1)
    with pytest.raises(InputError, match="over the limit"):
        Book.open(source)


def test_a_full_disk_leaves_the_old_output_whole(source, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    output = calc(source).path
    before = output.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="disk is full"):
        calc(source, set={"Units": 9})
    assert (output.read_bytes(), len(list(source.parent.iterdir()))) == (before, 2)


def test_an_output_that_is_open_in_excel_is_left_alone(source):
    output = calc(source).path
    output.with_name(f"~${output.name}").touch()
    with pytest.raises(InputError, match="open and locked"):
        calc(source)


def test_a_workbook_with_none_of_our_formulas_loads_no_numerical_library(source):
    code = "import sys; from xlfuncs.workbook import calc; calc(sys.argv[1]); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, source], check=True)


def test_results_agree_with_those_that_excel_stored(shared):
    paths = sorted((shared / "data" / "workbooks").glob("*.xls?"))
    assert paths
    for path in paths:
        book = Book.open(path)
        excels = [dict(sheet.stored) for sheet in book.model.sheets]
        for sheet in book.model.sheets:
            sheet.stored.clear()
        for sheet, stored in zip(Book(book.to_bytes(), path.name).model.sheets, excels, strict=True):
            numbers = {position: value for position, value in stored.items() if isinstance(value, float)}
            assert {position: sheet.stored[position] for position in numbers} == pytest.approx(
                numbers, abs=1e-7, rel=1e-6
            )
