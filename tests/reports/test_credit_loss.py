"""Credit losses. Expected figures come from pandas, from a plain simulation, or by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import xlfuncs
from xlfuncs.reports.library import FOLDER, find_template
from xlfuncs.reports.reporting import failed_check, problems_in
from xlfuncs.workbook import Book

LOANS = pd.read_csv(FOLDER / "credit-loss.csv")
SCENARIOS = pd.read_csv(FOLDER / "credit-loss-scenarios.csv")


def filled(data, scenarios=(), history=()):
    book = Book.open(find_template("credit-loss"))
    for table, rows in ("Data", data), ("Scenarios", scenarios), ("History", history):
        book.fill(table, rows)
    return book


def ranking(book, name):
    pairs = zip(book.get(f"Top{name}Labels"), book.get(f"Top{name}Means"), strict=True)
    return {label: mean for (label,), (mean,) in pairs if label is not None}


def summary(book):
    return " ".join(str(cell) for row in book.get("Summary!B1:M70") for cell in row if cell)


def test_the_sample_agrees_with_pandas_and_a_simulation():
    book = Book.open(find_template("credit-loss"))
    losses = LOANS.Exposure * LOANS.LGD
    expected = losses * LOANS.PD * (SCENARIOS.Weight @ SCENARIOS.PDFactor)
    assert book.get("ExpectedLoss") == pytest.approx(expected.sum())
    assert ranking(book, "Segment") == pytest.approx(expected.groupby(LOANS.Segment).sum().to_dict())
    assert list(ranking(book, "Borrower")) == LOANS.Name[expected.nlargest(8).index].tolist()

    random, trials = np.random.default_rng(0), 100_000
    scores = 0.15**0.5 * random.normal(size=(trials, 1)) + 0.85**0.5 * random.normal(size=(trials, len(LOANS)))
    limits = stats.norm.ppf(np.outer(SCENARIOS.PDFactor, LOANS.PD))[random.choice(3, trials, p=SCENARIOS.Weight)]
    draws = np.sort((scores < limits) @ losses.to_numpy())
    assert book.get("TailLoss") == pytest.approx(draws[-1000], rel=0.03)
    assert book.get("TailAverage") == pytest.approx(draws[-1000:].mean(), rel=0.03)


def test_a_users_loans_meet_no_invented_scenario(tmp_path):
    loans = pd.DataFrame({"Exposure": [100, 200], "PD": [0.1, 0.02], "LGD": [0.5, 0.4]})
    report = xlfuncs.report("credit-loss", data=loans, output=tmp_path / "mine.xlsx")
    assert report.problems == []
    assert report.results["ExpectedLoss"] == pytest.approx(6.6)
    page = summary(Book.open(report.path))
    assert "No scenarios were given" in page and "assumed" in page and "Invented" not in page


def test_receivables_take_their_bands_rate_and_a_customer_defaults_as_one():
    rows = [["Ash", ">90", 100, None, None], ["ash ", "1-30", 300, None, 0.5], ["Elm", "1-30", -40, None, None]]
    book = filled(rows, history=[[">90", 500, 100], ["1-30", 1000, 10], ["1-30", 1000, 30]])
    assert problems_in(book) == []
    assert ranking(book, "Segment") == pytest.approx({">90": 20, "1-30": 6})
    assert (book.get("TotalExposure"), book.get("TailLoss")) == (400, 250)
    assert "Credit balances left out: 1" in summary(book)


def test_a_scenario_neither_cures_a_default_nor_lifts_a_pd_over_one():
    book = filled([["A", "S", 100, 1, 1], ["B", "S", 10, 0.6, 1]], [["Up", 0.5, 0.5], ["Down", 0.5, 3]])
    assert problems_in(book) == []
    assert book.get("ExpectedLoss") == pytest.approx(100 + (3 + 10) / 2)


def test_a_book_with_no_risk_loses_nothing():
    book = filled([["A", "S", 100, 0, 0.5]])
    assert problems_in(book) == []
    assert (book.get("ExpectedLoss"), book.get("TailAverage")) == (0, 0)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"data": []}, "Exposure above 0"),
        ({"data": [["A", "S", 100, 2, 0.5]]}, "Each PD"),
        ({"data": [["A", "S", 100, 0.1, "high"]]}, "Each LGD"),
        ({"data": [["A", "S", 100, 0.1, None]]}, "no LGD"),
        ({"data": [["A", "S", 100, None, None]]}, "no PD"),
        ({"data": [["A", "S", 100, 0.1, 1], ["B", "S", None, 0.1, 1]]}, "number as Exposure"),
        ({"scenarios": [["Up", 0.5, 1]]}, "add up to 100%"),
        ({"scenarios": [["Up", 1, None]]}, "needs a Weight and a PDFactor"),
        ({"history": [["S", 10, 20]]}, "WrittenOff must be"),
    ],
)
def test_the_check_names_what_is_wrong(tables, message):
    assert message in failed_check(filled(**{"data": [["A", "S", 100, 0.1, 0.5]], **tables}))[0]


INVOICES = [[f"Customer {number}", "Current", 100, None, None] for number in range(200)]


@pytest.mark.parametrize("written_off", [0, 0.5])
def test_a_band_with_next_to_no_write_offs_takes_the_mean_of_jeffreys_beta(written_off):
    book = filled(INVOICES, history=[["Current", 5000, written_off], ["Old", 1000, 300]])
    assert problems_in(book) == []
    assert book.get("ExpectedLoss") == pytest.approx(20_000 * stats.beta(0.5, 50.5).mean())
    assert "raised to the least rate: 200" in summary(book)


def test_a_row_that_is_a_whole_bands_total_is_not_taken_for_a_typical_loss():
    book = filled([["All", "Current", 20_000, None, None]], history=[["Current", 5000, 0], ["Old", 1000, 100]])
    assert book.get("ExpectedLoss") == pytest.approx(20_000 * stats.beta(0.5, 50.5).mean())


@pytest.mark.parametrize(("invoices", "lost"), [(40, 2), (40_000, 2000)])
def test_the_tail_allows_for_how_short_the_history_is(invoices, lost):
    book = filled(INVOICES, history=[["Current", 100 * invoices, 100 * lost]])
    random, trials = np.random.default_rng(0), 200_000
    limits = stats.norm.ppf(random.beta(lost, invoices - lost, trials))
    chances = stats.norm.cdf((limits - 0.15**0.5 * random.normal(size=trials)) / 0.85**0.5)
    assert book.get("ExpectedLoss") == pytest.approx(1000)
    assert book.get("TailLoss") == pytest.approx(np.quantile(100 * random.binomial(200, chances), 0.99), rel=0.07)
