"""The cash forecast. Expected figures are worked by hand, or are those of the process that made the data."""

from datetime import date, timedelta

import numpy as np
import pytest

import xlfuncs
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.reports.library import FOLDER, find_template
from xlfuncs.reports.reporting import problems_in
from xlfuncs.workbook import Book

TODAY = date(2026, 12, 31)


def day(offset):
    return TODAY + timedelta(int(offset))


def invoices(*rows):
    """Each row is a customer, the day it was raised, and the days it took to pay. It is for 100, due in 30 days."""
    body = [[who, day(at), day(at + 30), 100, None if wait is None else day(at + wait)] for who, at, wait in rows]
    return [["Customer", "Date", "Due", "Amount", "Paid"], *body]


def movements(*rows):
    return [["Date", "Category", "Amount"], *map(list, rows)]


STEADY = invoices(*(("A", at, 42) for at in range(-700, 1, 7)))
PAYROLL = [(date(2026, month, 25), "Payroll", -500) for month in range(1, 13)]


def test_open_and_new_invoices_join_up_with_no_gap_and_no_overlap():
    table = xlfuncs.cash_table(TODAY, STEADY)
    assert table["Open invoices"].tolist() == pytest.approx([100] * 6 + [0] * 7, abs=2)
    assert table["New invoices"].tolist() == pytest.approx([0] * 6 + [100] * 7, abs=2)


def test_the_wait_so_far_counts_and_unpaid_invoices_are_censored():
    # Half are paid at once, a quarter after 60 days, and a quarter never. So at 20 days old, the chance is even.
    past = [("A", -200 - n, [5, 5, 60, None][n % 4]) for n in range(400)]
    assert xlfuncs.invoice_forecast(invoices(*past, ("A", -20, None)), TODAY).Expected[0] == pytest.approx(50, abs=1)


def test_a_customer_keeps_its_own_habit_and_a_new_one_takes_everyones():
    past = [(who, -200 - n, wait + n % 5) for n in range(50) for who, wait in [("Quick", 10), ("Slow", 80)]]
    ledger = invoices(*past, *((who, 0, None) for who in ("Quick", "Slow", "New")))
    expected = xlfuncs.invoice_forecast(ledger, TODAY, 4).set_index("Customer").Expected
    assert expected[["Quick", "Slow", "New"]].tolist() == pytest.approx([100, 0, 50], abs=3)


@pytest.mark.parametrize("typed", ["2026-12-31", "31/12/2026", "12/31/2026", "31 Dec 2026", "2026-12-31 17:30"])
def test_the_opening_day_may_be_text(typed):
    history = movements(*PAYROLL)
    assert xlfuncs.cash_table(typed, history=history).equals(xlfuncs.cash_table(TODAY, history=history))
    assert xlfuncs.cash_paths(600, typed, history=history, weeks=4, draws=1).tolist() == [[600, 600, 600, 100]]
    assert xlfuncs.invoice_forecast(STEADY, typed).equals(xlfuncs.invoice_forecast(STEADY, TODAY))


@pytest.mark.parametrize(
    ("typed", "message"),
    [("01/02/2027", "day first or month first"), ("soon", "Enter a date"), (2026, "as_of is 2026. Enter a date")],
)
def test_an_opening_day_that_is_no_clear_date_is_refused(typed, message):
    with pytest.raises(FormulaError, match=message):
        xlfuncs.invoice_forecast(STEADY, typed)


def test_nothing_after_the_opening_day_is_seen():
    then = invoices(*(("A", at, 42 if at + 42 <= 0 else None) for at in range(-700, 1, 7)))
    later = STEADY + invoices(("B", 3, 1))[1:]
    assert xlfuncs.cash_table(TODAY, later).equals(xlfuncs.cash_table(TODAY, then))


def test_a_known_payment_replaces_its_own_month_only():
    table = xlfuncs.cash_table(TODAY, None, movements((date(2027, 1, 22), "payroll", -450)), movements(*PAYROLL))
    assert table.Net.tolist() == [0, 0, 0, -450, 0, 0, 0, -500, 0, 0, 0, -500, 0]


def test_known_lumps_are_not_forecast_again_in_the_weeks_between():
    history = movements(*((day(at + at % 3 * 4), "Payroll", -500) for at in range(-714, -13, 28)))
    known = movements(*((day(at), "Payroll", -500) for at in (14, 42, 70)))
    assert xlfuncs.cash_table(TODAY, None, known, history, 12).Net.sum() == pytest.approx(-1500, rel=0.05)


def test_a_known_bill_counts_towards_its_weeks_forecast():
    history = movements(*((day(at), "Suppliers", -100) for at in range(-140, 1, 7)))
    known = movements((day(1), "Suppliers", -130), (day(8), "Suppliers", -30))
    assert xlfuncs.cash_table(TODAY, None, known, history, 3).Net.tolist() == pytest.approx([-130, -100, -100])


def test_receipts_in_the_history_are_counted_once_or_refused():
    banked = movements(*((day(at), "Debtors", 100) for at in range(-350, 1, 7)))
    assert xlfuncs.cash_table(TODAY, STEADY, None, banked, receipts="Debtors").Other.sum() == 0
    assert xlfuncs.cash_table(TODAY, None, None, banked, receipts="Debtors").Other.sum() == pytest.approx(1300)
    with pytest.raises(FormulaError, match="counted twice"):
        xlfuncs.cash_table(TODAY, STEADY, None, banked)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([invoices(("A", -5, None))], "none that was paid"),
        ([invoices(("A", -200, 30), ("A", -150, 30))], "ends 120 days before"),
        ([[row[:4] for row in STEADY]], "headed Paid"),
        ([None, movements((TODAY, "Tax", -1))], "on or before as_of"),
        ([None, movements((day(1), "Tax", None))], "Row 2 of known has no Amount"),
        ([None, movements((day(25), "Payroll", 500)), movements(*PAYROLL)], "Make payments negative"),
    ],
)
def test_bad_tables_are_refused(tables, message):
    with pytest.raises(FormulaError, match=message):
        xlfuncs.cash_table(TODAY, *tables)


def test_a_range_of_minimums_gives_a_facility_for_each():
    assert np.ravel(xlfuncs.facility_needed([[5, 20], [-30, 10]], [0, 10], 0.9)).tolist() == [30, 40]


def test_the_summary_agrees_with_its_paths():
    book = Book.open(find_template("cash-forecast"))
    book.set("Minimum", 100_000)
    assert problems_in(book) == []
    tables = [[list(table.headings), *table.rows] for table in map(book.table, ["Data", "Known", "History"])]
    paths = np.asarray(xlfuncs.cash_paths(book.get("Opening"), TODAY, *tables))
    lowest = paths.min(axis=1)
    assert book.get("ChanceUnder") == pytest.approx((lowest < 100_000).mean())
    assert (lowest + book.get("Facility") >= 100_000 - 1e-6).mean() == pytest.approx(0.95, abs=0.001)
    assert book.get("Closing") == pytest.approx(paths[:, -1].mean())


def test_the_facility_is_shown_no_finer_than_its_sampling_error():
    book = Book.open(find_template("cash-forecast"))
    book.set("Minimum", 50_000)
    tables = [[list(table.headings), *table.rows] for table in map(book.table, ["Data", "Known", "History"])]
    lowest = np.asarray(xlfuncs.cash_paths(book.get("Opening"), TODAY, *tables)).min(axis=1)
    error = np.quantile(np.random.default_rng(0).choice(lowest, (200, len(lowest))), 0.05, axis=1).std()
    shown, step = float(book.get("FacilityText").replace(",", "")), book.get("FacilityStep")
    assert error / 2 < step < 4 * error
    assert shown % step == 0 and 0 <= shown - book.get("Facility") < step


def test_tables_that_were_not_given_leave_no_sample_rows(tmp_path):
    known = tmp_path / "known.csv"
    known.write_text("Date,Category,Amount\n2027-01-20,Tax,-60\n2027-02-20,Grant,25\n")
    settings = {"Opening": 20, "AsOf": TODAY}
    made = xlfuncs.report("cash-forecast", tmp_path / "out.xlsx", table={"Known": known}, set=settings)
    assert made.problems == []
    assert [made.results[name] for name in ("ChanceUnder", "LikelyWeek", "Facility", "Closing")] == [1, 3, 40, -15]


def test_the_samples_opening_balance_is_never_used_with_other_data(tmp_path):
    made = xlfuncs.report("cash-forecast", tmp_path / "out.xlsx", data=FOLDER / "cash-forecast.csv")
    assert "Opening is still the sample's" in made.problems[0]


@pytest.mark.parametrize("spelling", ["Staff\N{NO-BREAK SPACE}pay", "staff  pay "])
def test_a_known_payment_counts_once_however_its_category_is_spaced(spelling):
    history = movements(*((when, "Staff pay", amount) for when, _, amount in PAYROLL))
    table = xlfuncs.cash_table(TODAY, None, movements((date(2027, 1, 25), spelling, -600)), history)
    assert table["Net"].sum() == pytest.approx(-600 - 2 * 500, abs=5)


def test_four_weeks_of_history_count_from_their_first_day_to_their_last():
    history = movements(*((day(at), "Takings", 100) for at in range(-27, 1)))
    assert xlfuncs.cash_table(TODAY, None, None, history).Net.tolist() == pytest.approx([700] * 13, abs=1)


def test_recent_invoices_count_for_more():
    # Half a year is one half-life, so the quick invoices count twice as much as the slow ones.
    past = [("A", at, wait) for at, wait in [(-100, 10), (-280, 60)] for _ in range(300)]
    expected = xlfuncs.invoice_forecast(invoices(*past, ("A", 0, None)), TODAY, 4).Expected[0]
    assert expected == pytest.approx(100 * 2 / 3, abs=1)


@pytest.mark.parametrize(
    "headings",
    ["Customer,InvoiceDate,DueDate,Amount,PaidDate", "customer,invoice_date,due_date,AMOUNT,Date paid"],
)
def test_an_exports_own_headings_need_no_option(tmp_path, headings):
    rows = [headings.split(","), *STEADY[1:]]
    assert xlfuncs.cash_table(TODAY, rows).equals(xlfuncs.cash_table(TODAY, STEADY))
    export = tmp_path / "export.csv"
    export.write_text("\n".join(",".join(map(str, row)) for row in rows))
    made = xlfuncs.report("cash-forecast", tmp_path / "out.xlsx", data=export, set={"Opening": 0, "AsOf": TODAY})
    assert made.results["Closing"] == pytest.approx(1300, rel=0.02)


def test_a_known_bills_invoice_date_is_not_taken_for_its_payment_date(tmp_path):
    known = tmp_path / "known.csv"
    known.write_text("InvoiceDate,DueDate,Category,Amount\n2027-01-05,2027-02-20,Tax,-60\n")
    with pytest.raises(InputError, match="Date=DueDate"):
        xlfuncs.report("cash-forecast", tmp_path / "out.xlsx", table={"Known": known}, set={"Opening": 20})
