"""One reading asks everything at once, tells a blank from a gap and a name from a total, and says what it added."""

import pickle
import random
import shlex
from datetime import date, timedelta

import pytest
import xlsxwriter

from xlfuncs.ingest import OpenQuestions, Options, Question, Shape, read, read_by
from xlfuncs.ingest.shape import TargetColumn

TOTAL = Shape((TargetColumn("Date", "date"), TargetColumn("Sales", "amount")))
UNITS = Shape((*TOTAL.columns, TargetColumn("Unit", "text", required=False)))
CUSTOMERS = Shape((TargetColumn("Customer", "text"), TargetColumn("Sales", "number")))
MONTHS = [date(2025, month, 1) for month in range(1, 9)]
MAIN = [900, 840, 1010, 950, 1200, 990, 875, 1105]


@pytest.fixture
def load(tmp_path):
    def load(rows, shape=TOTAL, by=None, **options):
        path = tmp_path / "export.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return read_by(path, shape, Options(**options), by) if by else read(path, shape, Options(**options))

    return load


def sales(data):
    return [row[1] for row in data.rows]


def pasted(questions):
    """Return the options that the first answer to each question gives, as a shell would split what is printed."""
    options = {}
    for line in str(questions).splitlines():
        match shlex.split(line) if line.startswith("   Give ") else None:
            case [_, "--column", pair]:
                options.setdefault("column", {}).update([pair.split("=")])
            case [_, "--keep-repeats"]:
                options["keep_repeats"] = True
            case [_, "--where", condition]:
                options.setdefault("where", []).append(condition)
            case [_, option, value]:
                options[option.removeprefix("--")] = value
    return options


def ledger(first, last):
    draw = random.Random(1)
    days = [first + timedelta(n) for n in range((last - first).days + 1) for _ in range(draw.randint(1, 5))]
    return [(day, draw.randint(1, 5000)) for day in days]


def test_everything_open_is_asked_at_once_and_the_answers_work(load):
    lines = ledger(date(2025, 1, 1), date(2025, 6, 12))
    rows = [("Posted on", "Net value"), *lines, *lines[:40]]
    with pytest.raises(OpenQuestions, match="4 things") as asked:
        load(rows, through="2025-06")
    expected = [sum(amount for day, amount in rows[1:] if day.month == month) for month in range(1, 6)]
    assert sales(load(rows, **pasted(asked.value))) == expected
    assert str(pickle.loads(pickle.dumps(asked.value))) == str(asked.value)


def test_a_missing_column_offers_the_one_with_cents_first(load):
    rows = [("Date", "Net", "Quantity"), *((month, each + 0.25, 3) for month, each in zip(MONTHS, MAIN, strict=True))]
    with pytest.raises(OpenQuestions) as asked:
        load(rows)
    assert asked.value.questions[0].answers == [["--column", "Sales=Net"], ["--column", "Sales=Quantity"]]


@pytest.mark.parametrize("value", ["Unit<>Head office", "Line=4*", 'Size=12" $x `y`', "Name=O'Neil"])
def test_an_answer_survives_the_shell(value):
    assert shlex.split(Question("?", answers=[["--where", value]]).lines()[-1]) == ["Give", "--where", value]


def test_a_total_that_is_not_the_sum_is_asked_about(load):
    parts = {"North": MAIN, "South": [70, 95, 40, 66, 81, 53, 12, 99], "East": [310, 205, 420, 333, 280, 377, 150, 268]}
    sums = list(map(sum, zip(*parts.values(), strict=True)))
    parts["Total"] = [each - 40 for each in sums]
    rows = [(month, each, name) for name in parts for month, each in zip(MONTHS, parts[name], strict=True)]
    rows = [("Date", "Sales", "Unit"), *rows]
    with pytest.raises(OpenQuestions) as asked:
        load(rows)
    assert sales(load(rows, **pasted(asked.value))) == sums


def across(other, heading="Product"):
    return [(heading, *MONTHS), ("Main", *MAIN), ("Other", *other)]


@pytest.mark.parametrize(
    "other",
    [
        [5, 6, "", 7, 5, 8, 6, 9],
        [5, 6, 7, 8, "", "", "", ""],
        ["", "", "", 4, 5, 6, 7, 8],
        [5, "", "", 6, "", "", 7, ""],
    ],
)
def test_a_blank_cell_does_not_wipe_its_month(load, other):
    assert sales(load(across(other))) == [main + (each or 0) for main, each in zip(MAIN, other, strict=True)]


def test_a_unit_starts_with_its_first_figure(load):
    data = load(across(["", "", 4, "", 5, 6, 7, 8], "Unit"), UNITS)
    assert [row[1] for row in data.rows if row[2] == "Other"] == [None, None, 4, 0, 5, 6, 7, 8]


def test_a_stated_gap_and_a_wholly_blank_month_stay_missing(load):
    rows = [("Product", *MONTHS[:5]), ("A", 10, 20, "", 40, 50), ("B", 1, "n/a", "", 4, 5)]
    assert sales(load(rows)) == [11, None, None, 44, 55]


def test_a_steady_row_that_lacks_the_last_month_is_asked_about(load):
    other = [5, 6, 4, 7, 5, 8, 6]
    with pytest.raises(OpenQuestions, match="row 3") as asked:
        load(across([*other, ""]))
    assert sales(load(across([*other, ""]), **pasted(asked.value))) == list(map(sum, zip(MAIN, other, strict=False)))


def test_what_has_stopped_is_told_once_by_its_name(load):
    rows = [(day, 4000, "Product sales", amount) for day, amount in zip(MONTHS, MAIN, strict=True)]
    rows += [(day, 4100, "Service sales", amount) for day, amount in zip(MONTHS, [50, 65, 40, 82], strict=False)]
    notes = load([("Date", "Account", "Account name", "Sales"), *rows], where=["Account=*", "Account name=*"]).notes
    [stopped] = [note for note in notes if "Stopped" in note]
    assert '"Service sales"' in stopped
    assert "4100" not in stopped


def test_the_main_amount_is_offered_before_codes_fees_and_columns_that_are_mostly_empty(load):
    draw = random.Random(1)
    rows = [("Customer", "Loan", "Year", "Income", "Joint", "Open", "Rate", "Fees")]
    for number in range(40):
        income, owed, rate = 1000 * draw.randint(30, 99), draw.uniform(2000, 30_000), draw.uniform(4, 20)
        rare = (income * 2.0001, 15.5) if number % 10 == 0 else ("", 0)
        rows.append(
            (f"C{number}", 10**8 + number, 2020 + number % 3, income, rare[0], f"{owed:.2f}", f"{rate:.2f}", rare[1])
        )
    with pytest.raises(OpenQuestions) as asked:
        load(rows, CUSTOMERS)
    assert [answer[1] for answer in asked.value.questions[0].answers[:2]] == ["Sales=Open", "Sales=Income"]


def test_a_stopped_product_is_named_and_an_occasional_one_is_not(load):
    assert any("Stopped" in note and '2025-04: "Other"' in note for note in load(across([5, 6, 7, 8, *[""] * 4])).notes)
    assert not any("Stopped" in note for note in load(across([5, "", "", 8, *[""] * 4])).notes)


SMALL = [("Acme", 120), ("Bolt", 95), ("Core", 143), ("Dyno", 88)]


@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_large_customer_named_like_a_total_stays(load, place):
    rows = [*SMALL[:place], ("Total Energies", 900), *SMALL[place:]]
    assert load([("Customer", "Sales"), *rows], CUSTOMERS).rows == list(map(list, rows))


@pytest.mark.parametrize(
    "rows",
    [
        [*SMALL, ("Total customers", 446)],
        [("Total customers", 446), *SMALL],
        [*SMALL[:2], ("Total North", 215), *SMALL[2:], ("Total South", 231), ("Total of regions", 446)],
    ],
)
def test_an_undated_row_that_adds_up_others_goes(load, rows):
    assert load([("Customer", "Sales"), *rows], CUSTOMERS).rows == list(map(list, SMALL))


def test_a_quarter_of_payments_is_three_months(load):
    days = {1: [7, 9, 15, 16, 24, 30], 2: [3, 11, 12, 20, 28], 3: [4, 5, 13, 19, 28]}
    rows = [(date(2025, month, day), 100 + day) for month in days for day in days[month]]
    assert sales(load([("Date", "Sales"), *rows])) == [sum(100 + day for day in each) for each in days.values()]


def test_a_first_month_that_starts_no_later_than_another_is_whole(load):
    lines = ledger(date(2024, 1, 1), date(2025, 6, 30))
    rows = [line for line in lines if line[0].day > 8 or line[0].replace(day=1) not in (date(2024, 1, 1), MONTHS[3])]
    assert load([("Date", "Sales"), *rows]).rows[0][0].strftime("%Y-%m") == "2024-01"


def sliced():
    lines = [("North", "Tea", 3), ("North", "South", 1), ("South", "Rice", 5), ("South", "Oil", 11)]
    rows = [(month, size * each, *names) for month, each in zip(MONTHS, MAIN, strict=True) for *names, size in lines]
    return [("Date", "Sales", "Region", "Product"), *rows]


def test_the_shares_are_brief_in_the_terminal_and_full_in_the_report(load):
    data = load(sliced())
    assert 'Added up over Product: "Oil" 55%, "Rice" 25%, "Tea" 15%, 1 other 5%.' in data.notes
    assert 'Added up over Product: "Oil" 55%, "Rice" 25%, "Tea" 15%, "South" 5%.' in data.stamped_notes
    assert 'Added up over Region: "South" 80%, "North" 20%.' in data.stamped_notes


def test_a_units_shares_are_of_its_own_rows_and_name_no_other_unit(load):
    notes = load(sliced(), by="Region")["North"].stamped_notes
    assert 'Added up over Product: "Tea" 75%, 1 other 25%.' in notes
    assert not any(word in " ".join(notes) for word in ("South", "Rice", "Oil"))


def test_hidden_rows_count_and_are_noted(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "export.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("Date", "Sales"), *zip(map(str, MONTHS), MAIN, strict=True)]):
            sheet.write_row(number, 0, row)
        for number in (2, 5, 20):
            sheet.set_row(number, options={"hidden": True})
    data = read(tmp_path / "export.xlsx", TOTAL, Options())
    assert sales(data) == MAIN
    assert any("hidden" in note and "2 rows" in note for note in data.notes)
