"""A file as people export it gives the clean file's rows, or a message that names the cause."""

import pickle
from datetime import date, datetime, timedelta
from operator import itemgetter

import pandas as pd
import pytest
from openpyxl import Workbook

from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read, read_by
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape(
    (TargetColumn("Date", "date"), TargetColumn("Sales", "amount"), TargetColumn("Unit", "text", required=False))
)
REVIEW = Shape((TargetColumn("Date", "date"), TargetColumn("Actual", "amount"), TargetColumn("Forecast", "amount")))
SURVEY = Shape((), "any")
DRIVERS = Shape((TargetColumn("Date", "date", required=False), TargetColumn("Revenue", "number")), "number")

MONTHS = [date(2025, month, 1) for month in range(1, 7)]
NORTH = [1200.5, 980.0, -1234.0, 1500.25, 1710.0, 1333.0]
SOUTH = [400.0, 512.5, 433.0, 390.0, 605.0, 588.0]
BOTH = [north + south for north, south in zip(NORTH, SOUTH, strict=True)]
ONE = [[month, sales, None] for month, sales in zip(MONTHS, NORTH, strict=True)]
TWO = [
    row for month, n, s in zip(MONTHS, NORTH, SOUTH, strict=True) for row in ([month, n, "North"], [month, s, "South"])
]


@pytest.fixture
def load(tmp_path):
    def load(text, shape=SALES, encoding="utf-8", by=None, **options):
        path = tmp_path / "export.csv"
        path.write_bytes(text.encode(encoding))
        return read_by(path, shape, Options(**options), by) if by else read(path, shape, Options(**options))

    return load


def lines(*rows, separator=","):
    return "".join(separator.join("" if cell is None else str(cell) for cell in row) + "\r\n" for row in rows)


def one(number=str, day=str, separator=",", header=("Date", "Sales")):
    return lines(header, *((day(month), number(sales)) for month, sales, _ in ONE), separator=separator)


def two(*extra, unit="Unit"):
    return lines(("Date", "Sales", unit), *TWO, *extra)


def totals(name, off=0):
    return [(month, total + off, name) for month, total in zip(MONTHS, BOTH, strict=True)]


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


SAME_AS_ONE = {
    "tabs": one(separator="\t"),
    "bars": one(separator="|"),
    "sep line": "sep=;\r\n" + one(german, separator=";"),
    "decimal commas under a title with commas": "Sales, monthly\r\nAcme, Inc.\r\n" + one(german, separator=";"),
    "spaces and euros": one(lambda x: german(x).replace(".", "\xa0") + " €", separator=";"),
    "brackets": one(lambda x: f'"${x:,.2f}"' if x > 0 else f'"(${-x:,.2f})"'),
    "full-width digits": one().replace("980", "\uff19\uff18\uff10"),
    "minus last": one(lambda x: x if x > 0 else f"{-x}-"),
    "headings": one(header=(" MONTH ", "sales (EUR)")),
    "month names": one(day="{:%b-%y}".format),
    "long dates": one(day='"{:%B %d, %Y}"'.format),
    "weekdays": one(day='"{:%A, %B %d, %Y}"'.format),
    "times": one(day="{:%Y-%m-%d} 00:00:00".format),
    "digits": one(day="{:%Y%m}".format),
    "serial numbers": one(day=lambda day: (day - date(1899, 12, 30)).days),
    "dots and semicolons": one(german, "{:%d.%m.%Y}".format, ";"),
    "newest first": lines(("Sales", "Note", "Date"), *((sales, "ok", month) for month, sales, _ in ONE[::-1])),
    "page break": one().replace("2025-04", "\n,\nDate,Sales\n2025-04"),
    "title and footer": f"Sales\n\n{one()}Total,5489.75\nSource: ERP, draft\nRows,6",
    "total with no label": one() + ",5489.75\n",
    "total first": one().replace("Sales\r\n", "Sales\r\nGrand Total,5489.75\r\n"),
    "subtotals": one().replace("2025-04", "Q1 total,946.5\n2025-04") + "Spring,4543.25\n",
    "quarters among months": one().replace("2025-04", "Q1 2025,946.5\n2025-04") + "Q2 2025,4543.25\n2025,5489.75\n",
    "on its side": lines(("Date", *MONTHS), ("Sales", *NORTH), ("Costs", *SOUTH)),
    "year and month": lines(("Year", "Month", "Sales"), *((2025, f"{month:%b}", sales) for month, sales, _ in ONE)),
}  # fmt: skip
SAME_AS_TWO = {
    "case and spaces": two().replace("400.0,South", "400.0,south ").replace("433.0,South", "433.0,SOUTH"),
    "a full stop and a NUL": two().replace("433.0,South", "433.0,South.").replace("390.0,South", "390.0,South\0"),
    "a unit called Total": two(*totals("Total")),
    "a total by another name": two(*totals("Group")),
    "a total with no name": two(*totals("")),
    "a total after each month": lines(("Date", "Sales", "Unit"), *sorted([*TWO, *totals("Total")], key=itemgetter(0))),
    "months across": lines(
        ("Sales by unit",),
        ("", *(f"{month:%b %Y}" for month in MONTHS), "H1 2025", "Total"),
        ("North", *NORTH, sum(NORTH), sum(NORTH)),
        ("South", *SOUTH, sum(SOUTH), sum(SOUTH)),
        ("Total", *BOTH, sum(BOTH), sum(BOTH)),
        ("Unaudited",),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_AS_ONE)
def test_an_export_gives_the_clean_rows(load, name):
    assert load(SAME_AS_ONE[name]).rows == ONE


@pytest.mark.parametrize("name", SAME_AS_TWO)
def test_units_are_counted_once(load, name):
    assert load(SAME_AS_TWO[name]).rows == TWO


@pytest.mark.parametrize("name", ["Total", "Group"])
def test_a_total_is_found_in_a_column_that_the_table_does_not_take(load, name):
    assert [row[1] for row in load(two(*totals(name), unit="Region")).rows] == BOTH


@pytest.mark.parametrize("name", ["Total", "Total Energies"])
def test_a_unit_that_is_merely_called_total_stays(load, name):
    rows = load(two(*((month, 70 + month.month, name) for month in MONTHS))).rows
    assert [sales for _, sales, unit in rows if unit == name] == [71, 72, 73, 74, 75, 76]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("utf-8", "Süd"), ("utf-8-sig", "Süd"), ("utf-16", "Süd"), ("cp1252", "Süd"), ("cp1251", "Южный регион")],
)
def test_encodings(load, encoding, name):
    assert load(two().replace("South", name), encoding=encoding).rows[1][2] == name


def test_an_accent_late_in_a_long_file_is_read(load):
    text = two().replace("\r\n", ",\r\n").replace("North,", "North," + "x" * 60_000) + "2025-06-01,5,Süd\n"
    assert load(text.replace("Unit,", "Unit,Note")).rows[-1][2] == "Süd"


@pytest.mark.parametrize(
    ("text", "message", "option", "second"),
    [
        (one(day="{:%d/%m/%Y}".format), 'row 3: "01/02/2025".*--dates day-first', {"dates": "day-first"}, 980),
        (one().replace("980.0", "-"), "row 3: .*dash.*--dash zero", {"dash": "zero"}, 0),
        (one().replace("980.0", " $-  "), "row 3: .*--dash missing", {"dash": "missing"}, None),
        ("Date\tSales\n2025-01\t5,100\n2025-02\t1,234\n", 'row 2: .*"5,100".*--decimal', {"decimal": "point"}, 1234),
        ("Date;Sales\n2025-01;5.100\n2025-02;1.234\n", "5.1 or 5100", {"decimal": "comma"}, 1234),
        (one(header=("Date", "Net")), '"Net".*--column Sales=', {"column": {"sales": "NET"}}, 980),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(load, text, message, option, second):
    with pytest.raises(InputError, match=message):
        load(text)
    assert load(text, **option).rows[1][1] == second


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('Date,Sales\n2025-01,"1,234"\n2025-02,"2,000"\n', 1234),
        ("Date,Sales\n2025-01,1.234\n2025-02,2.000\n", 1.234),
        ("Date;Sales\n2025-01;1.234\n2025-02;2,5\n", 1234),
        ("Date;Sales\n2025-01;1.234\n2025-02;2.5\n", 1.234),
        ("Date;Sales\n2025-01;1.234\n2025-02;950\n", 1234),
    ],
)
def test_the_rest_of_the_column_or_the_separator_settles_the_decimal_mark(load, text, first):
    assert load(text).rows[0][1] == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (one().replace("980.0", "tbc"), 'row 3: Sales has the text "tbc"'),
        (one().replace("2025-02-01", "2025-02-30"), 'row 3: Date has the text "2025-02-30"'),
        (one().replace("2025-02-01", ""), "row 3: Date has nothing"),
        (one().replace("1200.5", "1,200.5"), "row 2: there are more cells than headings"),
        (one().replace("980.0", '"980'), "quotation mark"),
        (one().replace("980.0", '"980,5"'), "row 3: .*decimal point"),
        (one("${}".format).replace("$980", "€980"), "row 3: .*one currency"),
        (one() + "\nDate,Budget\n2025-01-01,5\n", "row 9: a second table"),
        (one() + "2025-06-01,1333\n", "row 7: a later row has the same date"),
        (one() + "2022,9000\n", "row 8: this period is 12 months long"),
        (one(header=("Date", "Sales", "sales")), "Delete one"),
        (two(*totals("Total", off=-30)), "not the sum of the others"),
        (two(*totals("Total", off=5000)), "not the sum of the others"),
        (lines(("Unit", *MONTHS[:3], *MONTHS[:3]), ("North", *NORTH)), "heads several columns"),
        ("Date,Sales\n13/01/2025,1\n01/14/2025,2\n", "row 3: .*read day first"),
        (two(unit="Version").replace("North", "Actual").replace("South", "Budget"), "cannot be added up"),
        (two(unit="Currency").replace("North", "USD").replace("South", "EUR"), "cannot be added up"),
        ("Date,Sales\n", "no rows of data"),
        ("", "is empty"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_row(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_measures_down_the_side_fill_their_own_columns(load):
    text = lines(("", *MONTHS), ("Budget", *SOUTH), ("Actual", *NORTH), ("Variance", *BOTH))
    rows = load(text, REVIEW, column={"Forecast": "Budget"}).rows
    assert rows == [list(row) for row in zip(MONTHS, NORTH, SOUTH, strict=True)]


def ledger(last, first=date(2025, 1, 1)):
    """Each day has one to three lines of 10, by its day of the month."""
    days = [first + timedelta(n) for n in range((last - first).days + 1)]
    rows = [(day, 10, "Total fuel" if day.day == 9 else "Shop") for day in days for _ in range(1 + day.day % 3)]
    return lines(("Date", "Sales", "Customer"), *rows)


LEDGER = [620, 560, 620, 600, 620, 600]


def test_a_ledger_is_totalled_by_month_without_its_part_months(load):
    data = load(ledger(date(2025, 7, 10), first=date(2024, 12, 20)))
    assert data.rows == [[month, total, None] for month, total in zip(MONTHS, LEDGER, strict=True)]
    assert "Left out 20 rows" in data.notes[-1]
    assert "only part of 2025-07" in data.notes[-1]


def test_a_ledger_of_many_chunks_adds_up_to_the_same(load):
    header, body = ledger(date(2025, 6, 30)).split("\n", 1)
    assert [row[1] for row in load(f"{header}\n{body * 400}", keep_repeats=True).rows] == [
        400 * total for total in LEDGER
    ]


@pytest.mark.parametrize("through", ["2025-04", "Apr 2025", "2025-04-30", date(2025, 4, 30)])
@pytest.mark.parametrize("text", [one() + "2025-07-01,-\n", ledger(date(2025, 7, 10))], ids=["months", "ledger"])
def test_through_leaves_out_later_rows_and_says_so(load, text, through):
    data = load(text, through=through)
    assert [row[0] for row in data.rows] == MONTHS[:4]
    assert "after --through 2025-04-30" in data.notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (one(), "nothing for 2025-07. It runs from 2025-01-01 to 2025-06-01"),
        (one() + "2025-07-01,\n", "nothing for 2025-07"),
        (ledger(date(2025, 6, 30)), "nothing for 2025-07"),
        (ledger(date(2025, 7, 20)), "stops at 2025-07-20, so it has only part of 2025-07"),
        (lines(("Date", "Sales"), *((date(2025, 6, 1) + timedelta(n), n) for n in range(40))), "only part of 2025-07"),
    ],
    ids=["stale", "blank", "stale ledger", "part ledger", "part daily"],
)
def test_through_refuses_a_stale_export_or_a_part_month(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, through="2025-07")


def test_through_refuses_a_month_that_one_unit_has_not_reported(load):
    text = two(("2025-07-01", 900, "North"))
    assert load(text, through="2025-06").rows == TWO
    with pytest.raises(InputError, match='only part of 2025-07: "South"'):
        load(text, through="2025-07")


def test_a_named_quarter_counts_for_its_last_month(load):
    text = "Date,Sales\nQ1 2025,1\nQ2 2025,2\nQ3 2025,4\n"
    assert [row[1] for row in load(text, through="Q2 2025").rows] == [1, 2]
    with pytest.raises(InputError, match="nothing for 2025-04"):
        load(text, through="2025-04")


def test_last_month_is_recorded_as_its_date(load):
    end = date.today().replace(day=1) - timedelta(1)
    data = load(lines(("Date", "Sales"), (end, 1), (date.today(), 2)), through="last-month")
    assert (data.rows, data.options) == ([[end, 1, None]], f"--through {end}")


def test_one_bad_unit_leaves_the_others_whole(load):
    units = load(
        two(*totals("Total"), ("2025-01-01", "tbc", "East"), ("2025-05-01", 5, "West")), by="unit", through="2025-06"
    )
    assert list(units) == ["East", "North", "South", "West"]
    assert pickle.loads(pickle.dumps(units["South"])).rows == TWO[1::2]
    assert 'row 20: Sales has the text "tbc"' in units["East"].problem
    assert "nothing for 2025-06" in units["West"].problem


ANSWERS = [["Total", "007", 5.0], ["Some", "=1+1", 3.0], ["None", "n/a", 4.0], ["Total", "1,2", None]]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", ""),
        ("Survey 2025\n\n", "\nExported by the survey tool\n"),
        ("", "Total,,12\n"),
        ("", ",,12\n"),
        ("", ",-,-\n"),
    ],
)
def test_a_survey_keeps_its_answers_and_loses_its_furniture(load, above, below):
    data = load(f'{above}Trust,Code,Score\nTotal,007,5\nSome,=1+1,3\nNone,n/a,4\nTOTAL,"1,2",\n{below}', SURVEY)
    assert (data.headings, data.rows) == (["Trust", "Code", "Score"], ANSWERS)


def test_drivers_are_the_numeric_columns_oldest_first(load):
    data = load("Revenue\nPrice;Note;Revenue;Month\n4,5;late;18;Feb 2025\n5;ok;5;Jan 2025\n", DRIVERS)
    assert (data.headings, data.rows) == (["Date", "Revenue", "Price"], [[MONTHS[0], 5, 5], [MONTHS[1], 18, 4.5]])


def test_a_workbook_is_read_from_the_one_sheet_that_has_the_table(tmp_path):
    book, path = Workbook(), tmp_path / "export.xlsx"
    book.active.append(["Read me"])
    sheet = book.create_sheet("2025")
    for row in [
        [None, "Sales"],
        [],
        [None, "Date", "Sales"],
        *([None, *row[:2]] for row in ONE),
        [None, "Total", "=SUM(C4:C9)"],
    ]:
        sheet.append(row)
    book.save(path)
    assert read(path, SALES, Options()).rows == ONE

    book.copy_worksheet(sheet)["C5"] = "#REF!"
    book.save(path)
    with pytest.raises(InputError, match=r'"2025", "2025 Copy"\. Choose one with --sheet'):
        read(path, SALES, Options())
    with pytest.raises(InputError, match='row 5: Sales has the text "#REF!"'):
        read(path, SALES, Options(sheet="2025 copy"))


@pytest.mark.parametrize("index", [pd.to_datetime(MONTHS), pd.period_range(datetime(2025, 1, 1), periods=6, freq="M")])
def test_a_data_frame_may_keep_its_dates_in_the_index(index):
    frame = pd.DataFrame({"sales": NORTH}, index)
    assert read(frame, SALES, Options()).rows == ONE
    assert read(frame, SALES, Options()).fingerprint != read(frame + 1, SALES, Options()).fingerprint
