"""Periods and amounts as systems write them give the right months and figures, or a question that can be answered."""

import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape((TargetColumn("Date", "date"), TargetColumn("Sales", "amount")))
FIGURES = [410.0, 385.0, 442.0, 397.0, 463.0, 351.0, 428.0, 376.0, 455.0, 402.0, 389.0, 471.0, 418.0, 393.0]


def months(year, month, count=14):
    return [date(year + (month - 1 + n) // 12, (month - 1 + n) % 12 + 1, 1) for n in range(count)]


def expected(year, month, count=14):
    return [list(pair) for pair in zip(months(year, month, count), FIGURES, strict=False)]


def fiscal(header, spelling, year=2022):
    """Fourteen months from April, in a year that ends in March."""
    cells = (spelling.format(y=year + n // 12, p=n % 12 + 1, d=day, s=(year + n // 12) % 100, b=year - 1 + n // 12)
             for n, day in enumerate(months(2021, 4)))  # fmt: skip
    return [f"{header};Sales", *(f"{cell};{figure}" for cell, figure in zip(cells, FIGURES, strict=True))]


def across(headings, figures=FIGURES):
    return [";".join(["Line", *headings]), ";".join(["Sales", *map(str, figures[: len(headings)])])]


@pytest.fixture
def load(tmp_path):
    def load(lines, **options):
        path = tmp_path / "export.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return read(path, SALES, Options(**options))

    return load


def first_answer(load, lines, **options):
    """Return the options with the likeliest answer to the first question pasted in."""
    with pytest.raises(OpenQuestions) as asked:
        load(lines, **options)
    words = asked.value.questions[0].answers[0]
    for option, value in zip(words[::2], words[1::2], strict=True):
        if option == "--set":
            options["year_end"] = int(value.removeprefix("YearEnd="))
        elif option == "--where":
            options["where"] = [*options.get("where", ()), value]
        else:
            options[option[2:].replace("-", "_")] = value
    return options


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        ("Period", "FY{s} P{p:02}"),
        ("Period", "P{p}-FY{y}"),
        ("Date", "{p:03}.{y}"),
        ("Posting period", "{y}{p:03}"),
        ("Period", "{b}/{s} P{p}"),
        ("Month", "{d:%b} FY{s}"),
        ("Year;Period", "{y};{p}"),
        ("Year;Month", "{y};{d:%B}"),
        ("FY;Fiscal Month", "{y};{p}"),
        ("Financial Year;Month", "{y};{d.month}"),
        ("Fiscal Year;Month", "{y};{p}"),
        ("Year;Month", "{d.year};{d:%b}"),
        ("Year;Month", "{d.year};{d.month}"),
        ("Jahr;Monat", "{y};{d:%b}"),
    ],
)
def test_fiscal_periods_are_placed_by_the_year_end(load, header, spelling):
    found = load(fiscal(header, spelling), year_end=3)
    assert found.rows == expected(2021, 4)
    assert any("April 2021" in note and "May 2022" in note for note in found.stamped_notes)


def test_numbers_are_months_only_under_a_word_for_month(load):
    lines = fiscal("Jahr;Monat", "{d.year};{d.month}")
    assert load(lines, year_end=3, column={"Date": "Monat"}).rows == expected(2021, 4)
    with pytest.raises(InputError):
        load(["Year;Quarter;Sales", *(f"2022;{n};{FIGURES[n]}" for n in range(1, 5))], column={"Date": "Quarter"})


def test_a_year_may_be_named_for_its_start(load):
    assert load(fiscal("Period", "FY{s} P{p}", 2021), year_end=3, fiscal_year="starts").rows == expected(2021, 4)


def test_fiscal_periods_may_run_across(load):
    assert load(across([f"FY22 P{n}" for n in range(1, 13)]), year_end=3).rows == expected(2021, 4, 12)


@pytest.mark.parametrize("options", [{}, {"year_end": 6}, {"year_end": 12}])
@pytest.mark.parametrize("step", [1, -1])
def test_an_order_that_shows_another_year_end_is_asked(load, options, step):
    header, *rows = fiscal("Year;Month", "{y};{d:%b}")
    lines = [header, *rows[::step]]
    assert load(lines, **first_answer(load, lines, **options)).rows == expected(2021, 4)


def test_a_fiscal_year_with_no_year_end_is_asked(load):
    with pytest.raises(OpenQuestions, match="YearEnd=3"):
        load(fiscal("Period", "FY{s} P{p}"))


def test_actuals_in_the_future_are_asked(load):
    year = date.today().year
    lines = fiscal("Period", "FY{s} P{p}", year)[:13]
    lines[1:] = [*(line.replace(f"FY{year % 100}", f"FY{year + 1}") for line in lines[1:])]
    with pytest.raises(OpenQuestions, match="still to come") as asked:
        load(lines, year_end=3, fiscal_year="starts")
    assert asked.value.questions[0].answers[0] == ["--fiscal-year", "ends"]


@pytest.mark.parametrize(
    ("header", "spelling", "special"),
    [("Year;Period", "{y};{p}", "2022;13"), ("Period", "{p:03}.{y}", "000.2022"), ("Period", "FY{s} P{p}", "FY22 P14")],
)
def test_a_special_period_is_no_month(load, header, spelling, special):
    lines = [*fiscal(header, spelling), f"{special};77"]
    assert load(lines, **first_answer(load, lines, year_end=3)).rows == expected(2021, 4)


@pytest.mark.parametrize(("header", "spelling"), [("Year;Week", "2021;{}"), ("Week", "2021-W{:02}")])
def test_weeks_are_iso_weeks(load, header, spelling):
    lines = [f"{header};Sales", *(f"{spelling.format(n)};{FIGURES[n]}" for n in range(1, 5))]
    assert [row[0] for row in load(lines).rows] == [date(2021, 1, day) for day in (4, 11, 18, 25)]


@pytest.mark.parametrize(
    "names",
    [
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "Jän Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez",
        "ene feb mar abr may jun jul ago sep oct nov dic",
        "sty lut mar kwi maj cze lip sie wrz paź lis gru",
        "sij velj ožu tra svi lip srp kol ruj lis stu pro",
        "Январь Февраль Март Апрель Май Июнь Июль Август Сентябрь Октябрь Ноябрь Декабрь",
    ],
)
def test_months_in_other_languages(load, names):
    pairs = list(zip(names.split(), FIGURES, strict=False))
    assert load(across([f"{name} 2022" for name, _ in pairs])).rows == expected(2022, 1, 12)
    assert load(["Date;Sales", *(f"1. {name} 2022;{n}" for name, n in pairs)]).rows == expected(2022, 1, 12)
    assert load(["Year;Month;Sales", *(f"2022;{name};{n}" for name, n in pairs)]).rows == expected(2022, 1, 12)


@pytest.mark.parametrize(
    ("at", "heading"), [(0, "Jna 2022"), (4, "Mya 2022"), (4, ""), (11, "Dce 2022"), (11, "Dec 2022 (prelim)")]
)
def test_a_month_that_cannot_be_read_is_not_skipped(load, at, heading):
    headings = [f"{day:%b %Y}" for day in months(2022, 1, 12)]
    headings[at] = heading
    with pytest.raises(InputError, match=f"column {at + 2}"):
        load(across(headings))


@pytest.mark.parametrize("labels", [["Ist"] * 9 + ["Plan"] * 3, ["Booked", *[""] * 8, "Outlook", "", ""]])
@pytest.mark.parametrize("place", [0, 1])
def test_forecast_months_after_the_actual_ones_are_asked(load, labels, place):
    lines = across([f"{day:%b %Y}" for day in months(2022, 1, 12)])
    lines.insert(place, ";".join(["", *labels]))
    assert load(lines, **first_answer(load, lines)).rows == expected(2022, 1, 9)
    assert load(lines, through="2022-09").rows == expected(2022, 1, 9)


def test_quarters_over_the_months_are_not_asked(load):
    lines = [";Q1;;;Q2;;", *across([f"{day:%b %Y}" for day in months(2022, 1, 6)])]
    assert load(lines).rows == expected(2022, 1, 6)


def amounts(*cells):
    return ["Date;Sales", *(f"{day};{cell}" for day, cell in zip(months(2022, 1), cells, strict=False))]


def test_credits_count_up_and_debits_down(load):
    found = load(amounts("1,200.50 Cr", "30.25Dr", "0", "KES 900 CR"))
    assert [row[1] for row in found.rows] == [1200.5, -30.25, 0, 900]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("ZAR 5", "6 ZAR", "BRL 7"), "one currency"),
        (("A$5", "US$6"), "one currency"),
        (("5 kr", "6 zł"), "one currency"),
        (("5", "6 Cr"), "only some"),
        (("5 Cr", "6"), "only some"),
        (("5 QQQ", "6 QQQ"), "Enter a number"),
    ],
)
def test_amounts_that_may_not_add_up_are_refused(load, cells, cause):
    with pytest.raises(InputError, match=cause):
        load(amounts(*cells))


def workbook(path, sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("spelling", ["{:%Y-%m-%d}", "{:%b}"])
@pytest.mark.parametrize("turned", [False, True])
def test_a_sheet_for_each_year(tmp_path, spelling, turned):
    sheets, rows = {}, expected(2021, 7)
    for year in (2022, 2021):
        table = [["Month", "Sales"], *([spelling.format(day), n] for day, n in rows if day.year == year)]
        sheets[f"Sales {year}"] = list(zip(*table, strict=True)) if turned else table
    assert read(workbook(tmp_path / "years.xlsx", sheets), SALES, Options()).rows == rows


@pytest.mark.parametrize(("names", "cause"), [(("2021", "2022"), "on both"), (("Actual 2021", "Plan 2022"), "--sheet")])
def test_sheets_that_overlap_or_differ_in_kind_are_not_added(tmp_path, names, cause):
    path = workbook(tmp_path / "years.xlsx", {name: [["Date", "Sales"], *expected(2021, 1)] for name in names})
    with pytest.raises(InputError, match=cause):
        read(path, SALES, Options())


def test_broken_print_titles_do_not_matter(tmp_path):
    whole = workbook(tmp_path / "whole.xlsx", {"Data": [["Date", "Sales"], *expected(2021, 1)]})
    titles = b'<definedNames><definedName name="_xlnm.Print_Titles" localSheetId="0">#N/A</definedName></definedNames>'
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(tmp_path / "broken.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(b"<definedNames />", titles).replace(b"<definedNames/>", titles)
            )
        assert titles in target.read("xl/workbook.xml")
    assert read(tmp_path / "broken.xlsx", SALES, Options()).rows == expected(2021, 1)
