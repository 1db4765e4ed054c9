"""The rolling forecast's pages, against sums taken from the sample files and the laws of a P&L."""

import csv
import hashlib
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from xlfuncs import report
from xlfuncs.reports.library import FOLDER
from xlfuncs.workbook import Book

LEDGER, ACCOUNTS, BUDGET, ADJUSTMENTS = (
    FOLDER / f"rolling-forecast{part}.csv" for part in ("", "-accounts", "-budget", "-adjustments")
)
TABLES = {"Budget": BUDGET, "Adjustments": ADJUSTMENTS}


def ebitda_in(path, start="2026"):
    """Credits are negative in these files, and 7100 is interest."""
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    return -sum(float(row["Amount"]) for row in rows if row["Date"].startswith(start) and row["Account"] != "7100")


def made(path, **options):
    done = report("rolling-forecast", path, data=LEDGER, accounts=ACCOUNTS, **options)
    assert done.problems == []
    return done, load_workbook(done.path, data_only=True)


def words(sheet):
    return " ".join(cell for row in sheet.values for cell in row if isinstance(cell, str))


def rows_of(sheet):
    return {row[1]: row[3:] for row in sheet.values if row[2] and row[2] != "Kind"}


@pytest.fixture(scope="module")
def may(tmp_path_factory):
    return made(tmp_path_factory.mktemp("may") / "may.xlsx", through="2026-05")


@pytest.fixture(scope="module")
def june(tmp_path_factory, may):
    path = tmp_path_factory.mktemp("june") / "june.xlsx"
    return made(path, table=TABLES, previous=may[0].path, set={"Covenant": 1, "NetDebt": 9e6})


def test_the_actuals_and_the_budget_are_those_of_the_files(june):
    results = june[0].results
    assert results["EBITDASoFar"] == pytest.approx(ebitda_in(LEDGER))
    assert results["EBITDABudget"] == pytest.approx(ebitda_in(BUDGET))
    assert results["EBITDALow"] < results["EBITDA"] < results["EBITDAHigh"]


def test_the_months_add_up_to_the_year_and_forecasts_are_marked(june):
    done, book = june
    rows = rows_of(book["Months"])
    for *months, year in rows.values():
        assert sum(months) == pytest.approx(year)
    assert "thousands" in words(book["Months"])
    assert rows["EBITDA"][5] * 1000 == pytest.approx(ebitda_in(LEDGER, "2026-06"))
    assert rows["EBITDA"][12] * 1000 == pytest.approx(done.results["EBITDA"])
    assert "Actual " * 6 + "Forecast " * 6 in words(book["Months"])


def test_the_baseline_and_the_adjustments_add_up_to_the_forecast(june):
    rows = rows_of(june[1]["Outlook"])
    for _, baseline, adjustments, forecast, *_ in rows.values():
        assert baseline + adjustments == pytest.approx(forecast)
    assert rows["Service sales"][2] == pytest.approx(-25 * 3 * 0.4)


def test_the_units_end_in_their_total(june):
    *units, total = [row[1:8] for row in june[1]["Units"].values if isinstance(row[2], int | float)]
    assert total[0] == "Total"
    assert list(total[1:]) == pytest.approx([sum(column) for column in list(zip(*units, strict=True))[1:]])
    assert total[5] * 1000 == pytest.approx(ebitda_in(BUDGET))


def test_the_bridge_adds_up_to_the_change(may, june):
    results = june[0].results
    moved = sum(results[f"MovedBy{cause}"] for cause in ("Actuals", "Outlook", "Adjustments"))
    assert moved == pytest.approx(results["EBITDA"] - may[0].results["EBITDA"])


def test_the_headline_gives_the_budget_and_a_likely_breach(june):
    assert "The chance of making it is" in june[0].headline
    assert june[0].headline.endswith("covenant breach is >99%.")


def named(book, name):
    [(tab, cell)] = book.defined_names[name].destinations
    return book[tab][cell.replace("$", "")]


def test_what_is_kept_apart_is_not_said_to_be_added_up(june):
    assert not [note for note in june[0].notes if "Added up over" in note]


def test_about_has_room_for_each_tables_file_and_hash(june):
    for name in "ReportData", "ReportDataFingerprint":
        cell = named(june[1], name)
        assert cell.parent.row_dimensions[cell.row].height >= 15 * len(cell.value.splitlines()) >= 45


def test_only_pages_with_something_to_show_are_printed(may, june):
    unprinted = [set(named(book, "ReportWorkings").value.split(", ")) for _, book in (may, june)]
    assert [tabs & {"Changes", "Units", "Bridge"} for tabs in unprinted] == [{"Changes", "Bridge"}, set()]


def test_every_page_is_stamped_and_the_charts_state_findings(june):
    done, book = june
    for tab in "Months", "Variances", "Outlook", "Changes", "Units":
        assert "Made with xlfuncs" in words(book[tab])
    side = "above" if done.results["EBITDA"] > done.results["EBITDABudget"] else "below"
    assert f"{side} budget" in words(book["Workings"])
    assert "EBITDA should average" in words(book["Workings"])


def test_the_stamp_names_the_ledger_and_its_hash(may, june):
    source = f"Source: rolling-forecast.csv, SHA-256 {hashlib.sha256(LEDGER.read_bytes()).hexdigest()[:12]}"
    assert f"{source}. Seed" in words(may[1]["Summary"])
    assert f"{source}, and 3 more files" in words(june[1]["Months"])


def test_the_stamp_counts_no_file_for_a_table_that_was_emptied(tmp_path):
    invoices = FOLDER / "cash-forecast.csv"
    done = report("cash-forecast", tmp_path / "cash.xlsx", data=invoices, set={"Opening": 1000})
    stamp = f"Source: cash-forecast.csv, SHA-256 {hashlib.sha256(invoices.read_bytes()).hexdigest()[:12]}. Seed"
    assert stamp in words(load_workbook(done.path, data_only=True)["Summary"])


@pytest.mark.parametrize(
    ("amount", "budget", "said"),
    [(1000, 1300, "200 over only because of a possible windfall"), (-1000, 1100, "200 short only because of a")],
)
def test_the_headline_says_why_the_average_and_the_chance_disagree(tmp_path, amount, budget, said):
    """Twelve months of 100, and a 30% chance of the amount in December, average 1,500 or 900."""
    files = {
        "ledger": ["Date,Line,Kind,Amount", *(f"2025-{month:02},Fees,income,100" for month in range(1, 10))],
        "Budget": ["Date,Line,Kind,Amount", *(f"2025-{m:02},Fees,income,{budget / 12}" for m in range(1, 13))],
        "Adjustments": ["From,Line,Amount,Chance", f"2025-12-01,Fees,{amount},30%"],
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(rows))
    tables = {name: tmp_path / f"{name}.csv" for name in ("Budget", "Adjustments")}
    done = report("rolling-forecast", tmp_path / "year.xlsx", data=tmp_path / "ledger.csv", table=tables)
    assert said in words(load_workbook(done.path, data_only=True)["Summary"])


def test_a_variance_that_rounds_to_nothing_is_none(june):
    variance = ebitda_in(LEDGER, "2026-06") - ebitda_in(BUDGET, "2026-06")
    assert -500 < variance < 0  # The pages are in whole thousands.
    assert rows_of(june[1]["Variances"])["EBITDA"][2:4] in [(0, None), (0, "")]
    month = next(row for row in june[1]["Summary"].values if row[1] == "EBITDA")
    assert month[6:8] in [(0, None), (0, "")]


def test_the_summary_gives_the_run_rate_forecast_and_the_net_debt_assumed(june):
    done, book = june
    ahead = (done.results["EBITDA"] - ebitda_in(LEDGER)) / 6
    assert f"against a forecast of {round(ahead, -3):,.0f}" in words(book["Summary"])
    assert "taken to be 9m at every test" in words(book["Summary"])


def test_a_live_report_that_fails_says_why_and_titles_its_charts(tmp_path):
    options = {"accounts": ACCOUNTS, "table": {"Budget": BUDGET}, "set": {"YearEnd": 3}, "live": True}
    done = report("rolling-forecast", tmp_path / "out.xlsx", data=LEDGER, **options)
    book = Book.open(done.path)
    assert "has nothing for 2027-01, 2027-02, 2027-03" in book.get("ReportCheck")
    with ZipFile(done.path) as package:
        charts = [package.read(name) for name in package.namelist() if "charts/chart" in name]
    assert [b"No chart until the check passes" in chart for chart in charts] == [True, True]
    book.set("YearEnd", 12)
    assert book.get("ReportCheck") == "OK"


def test_a_closed_year_with_a_loss_is_worded_as_one(tmp_path):
    ledger, accounts, budget = (tmp_path / f"{name}.csv" for name in ("ledger", "accounts", "budget"))
    accounts.write_text("Account,Line,Kind\nSales,Sales,income\nPay,Pay,expense\n")
    for path, pay in (ledger, 5), (budget, 4):
        months = [f"2025-{month:02}-01,Sales,3\n2025-{month:02}-01,Pay,{pay}\n" for month in range(1, 13)]
        path.write_text("Date,Account,Amount\n" + "".join(months))
    done = report("rolling-forecast", tmp_path / "year.xlsx", data=ledger, accounts=accounts, table={"Budget": budget})
    assert done.headline == "We missed the budget: EBITDA for the year to Dec 2025 was a loss of 24, which is 12 short."
    assert "not split by unit" in words(load_workbook(done.path, data_only=True)["Units"])


def test_a_ledger_alone_leaves_nothing_invented_and_says_what_is_missing(may):
    done, book = may
    assert done.headline.endswith("No budget was given.")
    assert not any(done.results[name] for name in ("EBITDABudget", "ChanceOfBudget", "MovedByActuals"))
    assert "No adjustments were given" in words(book["Outlook"])
    assert "No previous report was given" in words(book["Bridge"])
    assert "No covenant was given" in words(book["Summary"])
