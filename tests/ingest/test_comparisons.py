"""Files of actuals and forecasts with several rows for a date. No verdict rests on rows that are dropped or cancel."""

import pytest

from xlfuncs import report
from xlfuncs.errors import InputError
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.scenarios.reading import read_units
from xlfuncs.ingest.shape import Shape, TargetColumn
from xlfuncs.workbook import Book

MONTHS = {f"2026-0{number}-01": size for number, size in enumerate([1000, 1200, 900, 1100], 1)}
AMOUNTS = TargetColumn("Actual", "amount"), TargetColumn("Forecast", "amount")
SHAPE = Shape((TargetColumn("Date", "date"), *AMOUNTS, TargetColumn("Unit", "text", required=False)))


@pytest.fixture
def saved(tmp_path):
    def save(headings, rows):
        (tmp_path / "in.csv").write_text("\n".join([headings, *(",".join(map(str, row)) for row in rows)]))
        return tmp_path / "in.csv"

    return save


def reviewed(path):
    return Book.open(report("forecast-review", path.with_suffix(".xlsx"), data=path).path)


def rows_of(path, **options):
    return [row[1:] for row in read_units(path, SHAPE, Options(**options), None)[""].rows]


def first_answer(path, **options):
    with pytest.raises(OpenQuestions) as raised:
        rows_of(path, **options)
    (question,) = raised.value.questions
    return question.answers[0]


def test_a_blank_budget_cell_hides_none_of_its_month(saved):
    rows = [[day, unit, size, size] for day, size in MONTHS.items() for unit in ("IT", "Legal")]
    rows[-2:] = [["2026-04-01", "IT", 3300, 1100], ["2026-04-01", "Legal", 1100, ""]]
    book = reviewed(saved("Date,Department,Actual,Forecast", rows))
    assert (book.get("RowsUsed"), book.get("RowsMissing"), book.get("MissingText")) == (7, 1, "2026-04-01, Legal")
    assert book.get("JudgedMiss") == pytest.approx(2200 / 9500)
    assert book.get("ReportHeadline").startswith("Too loose to act on: 1 row lacks a figure")


def test_one_units_shortfall_does_not_cancel_anothers_excess(saved):
    shares = {"North": 0.7, "South": 1.3}
    rows = [[day, unit, size * share, size] for day, size in MONTHS.items() for unit, share in shares.items()]
    book = reviewed(saved("Date,Unit,Actual,Forecast", rows))
    assert book.get("ReportHeadline") == "Too loose to act on: it misses by 30.0% on average, unit by unit."


def test_every_column_that_splits_a_date_names_the_unit_and_a_variance_does_not(saved):
    parts = [("North", "Ink", 30), ("North", "Pens", -30), ("South", "Ink", -30), ("South", "Pens", 30)]
    rows = [[day, gap, *names, size + gap, size] for day, size in MONTHS.items() for *names, gap in parts]
    found = rows_of(saved("Date,Variance,Region,Product,Actual,Forecast", rows))
    assert found[:4] == [[1000 + gap, 1000, f"{region} / {product}"] for region, product, gap in parts]


def test_units_stay_apart_where_actual_and_budget_are_rows(saved):
    parts = [("Actual", "North", -300), ("Actual", "South", 300), ("Budget", "North", 0), ("Budget", "South", 10)]
    rows = [[day, *names, size + gap] for day, size in MONTHS.items() for *names, gap in parts]
    assert rows_of(saved("Date,Scenario,Region,Amount", rows))[:2] == [[700, 1000, "North"], [1300, 1010, "South"]]


@pytest.mark.parametrize("rounds", [("R1", "R2", "R3"), ("2025-10-01", "2025-11-01", "2025-12-01")])
def test_rounds_of_a_forecast_are_asked_about_and_never_added(saved, rounds):
    rows = [[day, name, size, size + 10 * n] for day, size in MONTHS.items() for n, name in enumerate(rounds, 1)]
    path = saved("Date,Made,Actual,Forecast", rows)
    assert rows_of(path, where=first_answer(path)[1::2])[0][:2] == [1000, 1010]
    assert [row[0] for row in rows_of(path, where=["Made=*"])[:3]] == [1000] * 3


def test_rounds_are_asked_about_where_actual_and_forecast_are_rows(saved):
    parts = [("Actual", "", 0), ("Forecast", "2025-11-01", 10), ("Forecast", "2025-12-01", 20)]
    rows = [[day, *names, size + gap] for day, size in MONTHS.items() for *names, gap in parts]
    path = saved("Date,Scenario,Made,Amount", rows)
    assert rows_of(path, where=first_answer(path)[1::2])[0][:2] == [1000, 1010]


@pytest.mark.parametrize("heading", ["Forecast month", "Plan quarter", "ForecastWeek"])
def test_rounds_under_the_name_of_a_period_are_no_units(saved, heading):
    rows = [[day, f"R{n}", size, size + 10 * n] for day, size in MONTHS.items() for n in (1, 2, 3)]
    assert first_answer(saved(f"Date,{heading},Actual,Forecast", rows)) == ["--where", f"{heading}=R1"]


def test_rounds_with_no_names_are_refused(saved):
    path = saved("Date,Actual,Forecast", [[day, size, size + n] for day, size in MONTHS.items() for n in range(3)])
    with pytest.raises(InputError, match="They repeat the actual"):
        rows_of(path, keep_repeats=True)


def test_units_with_no_names_are_added_only_on_request(saved):
    rows = [[day, size + gap, size] for day, size in MONTHS.items() for gap in (-300, 300)]
    path = saved("Date,Actual,Forecast", rows)
    assert first_answer(path) == ["--keep-repeats"]
    assert rows_of(path, keep_repeats=True)[0][:2] == [2000, 2000]


def test_one_of_several_amounts_takes_one_side_of_a_ledger_only_on_request(saved):
    path = saved("Date,Debit,Credit,Forecast", [[day, 50, size, 990] for day, size in MONTHS.items()])
    assert first_answer(path, column={"Actual": "Credit"}) == ["--column", "Actual=Credit less Debit"]
    assert rows_of(path, column={"Actual": "Credit less Debit"})[0][:2] == [950, 990]
    assert rows_of(path, column={"Actual": "Credit"}, sign="keep")[0][:2] == [1000, 990]
