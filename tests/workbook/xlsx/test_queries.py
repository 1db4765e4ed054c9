"""What Power Query loads from the workbook's own cells does not pass on an old figure."""

import base64
import io
import zipfile

import pytest

from tests.workbook.pivot_books import pivot_book
from tests.workbook.xlsx.test_traces import BOOK, MAIN, OFFICE, build, unzipped
from xlfuncs.errors import InputError
from xlfuncs.simulation import run

READS_DATA = 'let Source = Excel.CurrentWorkbook(){[Name="Data"]}[Content] in Source'
MASHUP = '<dbPr connection="Provider=Microsoft.Mashup.OleDb.1;Data Source=$Workbook$;Location=&quot;My query&quot;"/>'
MODEL = (
    '<dbPr connection="Data Model Connection"/><extLst><ext><x:connection xmlns:x="urn:x" model="1"/></ext></extLst>'
)


def with_queries(parts, formula, source=MASHUP):
    """Connection 1 loads "My query". Of the others, Rows reads the table Data."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        code = f'section Section1;\nshared Rows = {READS_DATA};\nshared #"My query" = {formula};\nshared Twice = Rows;'
        archive.writestr("Formulas/Section1.m", code)
    stream = base64.b64encode(bytes(4) + len(buffer.getvalue()).to_bytes(4, "little") + buffer.getvalue()).decode()
    parts.add(BOOK, f"{OFFICE}/customXml", "customXml/item1.xml", f'<DataMashup xmlns="urn:m">{stream}</DataMashup>')
    xml = f'<connections xmlns="{MAIN}"><connection id="1">{source}</connection></connections>'
    parts.add(BOOK, f"{OFFICE}/connections", "xl/connections.xml", xml)
    return parts


def loading(formula, source=MASHUP, rate=("=D1", 2)):
    """The query loads S!A1:A2, which S!C1 totals. The name Rate is a formula, and D!C2 follows S!D2."""

    def more(workbook, data, summary):
        summary.add_table("A1:A2", {"name": "Loaded", "data": [[30]]})
        summary.write_column("D1", [2, 7, 1])
        summary.write_formula("C1", "=SUM(A2)+D3", None, 31)
        summary.write_formula("C2", rate[0], None, rate[1])
        data.write_formula("C2", "=S!D2", None, 7)
        workbook.define_name("Rate", "=S!$C$2")

    parts = with_queries(build(more), formula, source)
    xml = f'<queryTable xmlns="{MAIN}" name="Query" connectionId="1"/>'
    parts.add("xl/tables/table2.xml", f"{OFFICE}/queryTable", "xl/queryTables/queryTable1.xml", xml)
    return parts.book()


@pytest.mark.parametrize(
    ("formula", "source", "cell"),
    [
        (READS_DATA, MASHUP, "D!C3"),
        (READS_DATA, MASHUP, "S!D2"),
        ('Table.Distinct(#"Twice")', MASHUP, "D!C3"),
        (READS_DATA.replace("Data", "Rate"), MASHUP, "S!D1"),
        ('(name) => Excel.CurrentWorkbook(){[Name="Ra" & name]}', MASHUP, "S!D1"),
        ('Record.Field(#shared, "Ro" & "ws")', MASHUP, "D!C3"),
        ("1", MODEL, "D!C3"),
    ],
)
def test_a_change_that_reaches_a_loaded_table_is_refused(formula, source, cell):
    book = loading(formula, source)
    book.set("S!D3", 5)
    assert (book.calculate(), book.get("S!C1")) == ([], 35)
    book.set(cell, 1)
    for use in book.to_bytes, lambda: book.get("S!A2"):
        with pytest.raises(InputError, match=r"Power Query loads the table Loaded.*Refresh All"):
            use()


@pytest.mark.parametrize(
    ("formula", "source"),
    [('Csv.Document("Rows; shared") /* Rows */', MASHUP), (READS_DATA, '<dbPr connection="DSN=Ledger"/>')],
)
def test_a_table_that_is_loaded_from_elsewhere_stays(formula, source):
    book = loading(formula, source)
    book.set("D!C3", 1)
    assert (book.calculate(), book.get("S!C1")) == ([], 31)


def test_the_workbooks_own_path_is_no_change():
    book = loading(READS_DATA.replace("Data", "Rate"), rate=('=CELL("filename",A1)', r"C:\Plans\[book.xlsx]S"))
    assert (book.calculate(), book.get("S!C1")) == ([], 31)


def test_a_table_that_is_loaded_from_a_draw_is_no_constant():
    book = loading(READS_DATA.replace("Data", "Rate"), rate=('=UNCERTAIN("Uniform(1, 3)")', 2))
    with pytest.raises(InputError, match=r"S!C1 cannot be simulated.*query's table Loaded"):
        run(book, 20, outcomes=["S!C1"])


def test_a_pivot_table_on_a_query_is_emptied_when_the_querys_source_changes(shows):
    edits = {'type="worksheet"><worksheetSource name="Data"/>': 'type="external" connectionId="1">'}
    book = with_queries(unzipped(pivot_book(edits=edits)), "Rows").book()
    assert (book.calculate(), book.get("Inputs!B1")) == ([], 91334)
    book.set("Inputs!A1", 1)
    assert shows(book, "Inputs!B1") == "#NAME?"
    assert b'refreshOnLoad="1"' in unzipped(book.to_bytes())["xl/pivotCache/pivotCacheDefinition1.xml"]
