"""--accounts gives the same P&L however a system writes its ledger. The expected figures are those that were posted."""

import csv
import io
import random
from datetime import date, timedelta

import pytest
from openpyxl import Workbook

from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read, read_by
from xlfuncs.ingest.accounts.chart import read_chart
from xlfuncs.ingest.accounts.drafts import draft
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

DATE, UNIT = TargetColumn("Date", "date"), TargetColumn("Unit", "text", required=False)
SALES = Shape((DATE, TargetColumn("Sales", "amount"), UNIT))
P_AND_L = Shape(
    (DATE, UNIT, TargetColumn("Line", "text"), TargetColumn("Kind", "text"), TargetColumn("Amount", "amount"))
)
MONTHS = [date(2025, month, 1) for month in range(1, 7)]
CHART = [
    ("Account", "Line", "Kind"),
    ("8*", "Sales", "income"),
    ("87*", "Returns", "deduction"),
    ("3400", "Goods", "cost of sales"),
    ("4*", "Overheads", "Expense"),
    ("2100", "Interest", "other"),
    ("1*", "", "ignore"),
]
POSTED = {
    "4100": [310, 205, 420, 333, 280, 377],
    "8400": [2900, 2840, 3010, 2950, 3200, 2990],
    "8736": [70, 95, 40, 66, 81, 53],
    "3400": [1111, 987, 1203, 1045, 1330, 1008],
    "2100": [12, 14, 11, 19, 13, 17],
    "1200": [505, 4040, 909, 707, 6060, 101],
}
LINES = [("Sales", "income", "8400"), ("Returns", "deduction", "8736"), ("Goods", "cost of sales", "3400")]
LINES += [("Overheads", "expense", "4100"), ("Interest", "other", "2100")]
EXPECTED = [[day, None, line, kind, POSTED[code][at]] for at, day in enumerate(MONTHS) for line, kind, code in LINES]
NET_SALES = [gross - back for gross, back in zip(POSTED["8400"], POSTED["8736"], strict=True)]
ENTRIES = [(day, code, amounts[at]) for at, day in enumerate(MONTHS) for code, amounts in POSTED.items()]


def signed(negative):
    return [("Date", "Account", "Amount"), *((d, code, -x if code in negative else x) for d, code, x in ENTRIES)]


def two_sides(debit="Debit", credit="Credit", sign=1, blank=""):
    rows = [(d, code, *((blank, sign * x) if code == "8400" else (x, blank))) for d, code, x in ENTRIES]
    return [("Date", "Konto", debit, credit), *rows]


def in_blocks():
    rows = [("General ledger",), (), ("", "Date", "Amount", "Balance")]
    for code, amounts in POSTED.items():
        rows += [(code,), ("Beginning Balance", "", "", 5)]
        rows += [("", day, amount, 7 * amount) for day, amount in zip(MONTHS, amounts, strict=True)]
        rows += [(f"Total for {code}", "", sum(amounts))]
    return rows


LEDGERS = {
    "credits negative": signed({"8400"}),
    "debits negative": signed(set(POSTED) - {"8400"}),
    "all positive": signed(()),
    "only deductions negative": signed({"8736"}),
    "with a grand total": [*signed(()), ("Total", "", sum(x for *_, x in ENTRIES))],
    "two sides": two_sides(),
    "two sides in German, with dashes": two_sides("Soll (EUR)", "Haben (EUR)", blank="-"),
    "two sides, credits with a minus": two_sides(sign=-1, blank=0),
    "blocks": in_blocks(),
    "blocks over two pages": [*in_blocks()[:16], ("Page 2 of 2",), *in_blocks()[:3], *in_blocks()[16:]],
    "months across": [("Account", *MONTHS), *((code, *amounts) for code, amounts in POSTED.items())],
}


@pytest.fixture
def save(tmp_path):
    def save(name, rows, encoding="utf-8", **dialect):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    def load(rows, shape=SALES, chart=CHART, **options):
        if shape is SALES and any("Amount" in row for row in rows[:3]):
            options.setdefault("column", {"Sales": "Amount"})
        return read(save("ledger.csv", rows), shape, Options(accounts=chart and save("chart.csv", chart), **options))

    return load


def sales(data):
    return [row[1] for row in data.rows]


@pytest.mark.parametrize("name", LEDGERS)
def test_every_way_of_writing_a_ledger_gives_one_p_and_l(load, name):
    data = load(LEDGERS[name], P_AND_L)
    assert data.rows == EXPECTED
    assert list(dict.fromkeys(row[data.headings.index("Line")] for row in data.rows)) == [line for line, *_ in LINES]
    assert sales(load(LEDGERS[name])) == NET_SALES


def test_an_account_with_no_row_is_named_and_added_to_the_draft(load):
    rows = [*signed(()), (MONTHS[2], "6815 Stationery", 44), (MONTHS[2], "6999 Unused", 0)]
    with pytest.raises(OpenQuestions, match='no row for "6815 Stationery" in') as asked:
        load(rows)
    drafted = list(csv.reader(io.StringIO(asked.value.draft)))
    assert drafted[-1][:4] == ["6815 Stationery", "Stationery", "expense", "44.0"]
    assert sales(load(rows, chart=drafted)) == NET_SALES


def test_a_pattern_does_not_take_in_a_total(load):
    with pytest.raises(InputError, match='no row for "8999 Total income"'):
        load([*signed(()), (MONTHS[0], "8999 Total income", 2830)])


@pytest.mark.parametrize(
    ("row", "message"),
    [(("*00", "Fees", "income"), "equally well"), (("9", "Fees", "asset"), 'row 9: the Kind of "9" is "asset"')],
)
def test_a_faulty_accounts_file_is_refused(load, row, message):
    with pytest.raises(InputError, match=message):
        load(signed(()), chart=[*CHART, ("84*", "Sales", "income"), row])


def test_an_accounts_file_is_read_as_users_save_it(save, tmp_path):
    rows = [("Our accounts",), (), ("kind", "Note", "ACCOUNT ", "Line"), (" Income", "", 400, "Erlöse")]
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "chart.xlsx")
    for path in (
        tmp_path / "chart.xlsx",
        save("a.csv", rows, "utf-16", delimiter="\t"),
        save("b.csv", rows, delimiter=";"),
    ):
        entry = read_chart(path).entry_for("0400")
        assert (entry.line, entry.kind) == ("Erlöse", "income")


def test_the_draft_keeps_names_as_text_and_reads_back(tmp_path):
    names = ["=1+1", "+Fees", "-x", "@SUM(A1)", "0400", "1-10", "4000.10", "1E5", "TRUE", "Mar 24", "1234567890123456"]
    text = draft(dict.fromkeys(names, -1.0))
    assert all(row[0][0] == row[1][0] == "'" for row in list(csv.reader(io.StringIO(text)))[1:] if row[1])
    (tmp_path / "draft.csv").write_text(text.replace('"",-1.0', '"income",-1.0'))
    assert sorted(entry.account for entry in read_chart(tmp_path / "draft.csv").entries) == sorted(names)


def test_an_unsure_kind_is_left_blank_and_must_be_filled(tmp_path):
    names = {f"{6100 + at}": f"Travel {name}" for at, name in enumerate("ABCDEFGH")}
    names |= {"4000": "Sales", "6850": "Other Assets", "8000": "Interest", "8020": "Gain on sales", "8500": "Taxes"}
    text = draft(dict.fromkeys(names, 1.0), names)
    unsure = {row[0]: row[2] for row in csv.reader(io.StringIO(text)) if row[4].startswith("unsure")}
    assert unsure == {"6850": "", "8020": "", "8500": ""}
    (tmp_path / "draft.csv").write_text(text)
    with pytest.raises(InputError, match='no Kind for "6850", "8020", "8500"'):
        read_chart(tmp_path / "draft.csv")


def test_the_draft_guesses_from_words_before_codes():
    kinds = {"4000 Sales": "income", "4100 Sales returns": "deduction", "4500 Cost of sales": "cost of sales"}
    kinds |= {"6420": "expense", "Interest paid": "other", "Sales tax payable": "ignore"}
    assert {row[0]: row[2] for row in list(csv.reader(io.StringIO(draft(dict.fromkeys(kinds, 1)))))[1:]} == kinds


@pytest.mark.parametrize(("debit", "credit"), [("Debit", "Credit"), ("Wn", "Ma")])
def test_one_side_is_never_used_silently(load, debit, credit):
    rows = [(day, *sides) for day, code, *sides in two_sides(debit, credit) if code in ("Konto", "8400", "8736")]
    with pytest.raises(OpenQuestions) as asked:
        load(rows, chart=None, column={"Sales": credit})
    assert asked.value.questions[0].answers == [["--column", f"Sales={credit} less {debit}"], ["--sign", "keep"]]
    assert sales(load(rows, chart=None, column={"Sales": f"{credit} less {debit}"})) == NET_SALES
    assert sales(load(rows, chart=None, column={"Sales": credit}, sign="keep", where=[f"{credit}<>"])) == POSTED["8400"]


def test_two_sides_with_accounts_ask_for_the_accounts(load):
    with pytest.raises(OpenQuestions, match="--accounts") as asked:
        load(two_sides(), chart=None, column={"Sales": "Credit"})
    assert '"8400"' in asked.value.draft
    assert sales(load(two_sides(), column={"Sales": "Credit"})) == NET_SALES


def test_words_on_one_side_are_refused(load):
    with pytest.raises(InputError, match="tbc"):
        load([*two_sides(), (MONTHS[0], "8400", "tbc", 5)])


def test_signs_that_the_figures_do_not_tell_are_asked(load):
    rows = signed(set(POSTED))
    with pytest.raises(OpenQuestions, match="--sign flip"):
        load(rows)
    with pytest.raises(InputError, match="both income and costs negative"):
        load(signed({"8400"}), sign="keep")


def test_a_column_of_sides_is_asked_about(load):
    rows = [(*row, "Dr/Cr" if row[1] == "Account" else "Cr" if row[1] == "8400" else "Dr") for row in signed(())]
    rows.append((MONTHS[0], "8400", 100, "Dr"))
    with pytest.raises(OpenQuestions, match="--subtract Dr/Cr=Dr"):
        load(rows)
    assert sales(load(rows, subtract=["Dr/Cr=Dr"])) == [NET_SALES[0] - 100, *NET_SALES[1:]]


def test_other_income_is_a_negative_cost(load):
    chart, earned = [*CHART, ("Interest received", "Interest", "other")], "Interest received"
    assert load([*signed({"8400"}), (MONTHS[0], earned, -30)], P_AND_L, chart).rows[4][-1] == 12 - 30
    rows = [*signed(()), (MONTHS[0], earned, 30)]
    with pytest.raises(OpenQuestions, match=f'--subtract "Account={earned}"'):
        load(rows, P_AND_L, chart)
    assert load(rows, P_AND_L, chart, subtract=[f"Account={earned}"]).rows[4][-1] == 12 - 30


@pytest.mark.parametrize("daily", [True, False])
def test_entries_are_totalled_by_whole_month_unit_and_line(save, daily):
    draw = random.Random(3)
    days = [MONTHS[0] + timedelta(n) for n in range(190) for _ in range(1 if daily else draw.randint(0, 4))]
    posted = [(d, unit, code, draw.randint(1, 999)) for d in days for unit in "AB" for code in ("8400", "4100")]
    posted.append((date(2025, 3, 9), "B", "2100", 55))
    path = save("ledger.csv", [("Date", "Unit", "Account", "Amount"), *posted])
    options = Options(accounts=save("chart.csv", CHART))
    expected = [
        (month, unit, line, sum(x for d, *key, x in posted if d.month == month and key == [unit, code]))
        for month in range(1, 7)
        for unit in "AB"
        for line, code in (("Sales", "8400"), ("Overheads", "4100"), ("Interest", "2100"))
    ]
    assert [(d.month, unit, line, x) for d, unit, line, _, x in read(path, P_AND_L, options).rows] == expected
    of_b = read_by(path, P_AND_L, options, "Unit")["B"].rows
    assert [row[-1] for row in of_b] == [row[-1] for row in expected if row[1] == "B"]


def test_a_group_is_not_added_to_its_units(load):
    draw = random.Random(5)
    rows = [("Date", "Unit", "Account", "Amount")]
    for day, code, amount in ENTRIES:
        other = draw.randint(1, 999)
        rows += [(day, "North", code, amount), (day, "South", code, other), (day, "Group", code, amount + other)]
    assert {row[1] for row in load(rows, P_AND_L).rows} == {"North", "South"}


def test_sub_accounts_of_one_name_stay_apart(load):
    rows = [("", "Date", "Amount")]
    for parent, code in ("Grants", "8400"), ("Projects", "3400"):
        rows += [(parent,), ("Bridge",), *(("", day, x) for day, x in zip(MONTHS, POSTED[code], strict=True))]
        rows += [(f"Total for {name}", "", sum(POSTED[code])) for name in ("Bridge", parent)]
    chart = [CHART[0], ("Bridge", "Grants", "income"), ("Projects:*", "Projects", "expense")]
    assert sales(load(rows, chart=chart)) == POSTED["8400"]


def test_a_table_of_lines_asks_for_the_accounts(load):
    with pytest.raises(OpenQuestions, match="need a Line and a Kind") as asked:
        load(signed(()), P_AND_L, None)
    assert asked.value.draft.count("\n") == 1 + len(POSTED)


def test_a_ledger_with_another_heading_is_not_asked_for_line_or_kind(load):
    with pytest.raises(OpenQuestions, match="--column Amount=Value") as asked:
        load([("Date", "Account", "Value"), *ENTRIES], P_AND_L)
    assert len(asked.value.questions) == 1


@pytest.mark.parametrize(("heading", "labels"), [("Scenario", ("Ist", "Soll")), ("Book", ("Actual", "Budget"))])
@pytest.mark.parametrize("chosen", [0, 1])
def test_actuals_and_a_budget_in_one_file_each_have_their_own_signs(load, heading, labels, chosen):
    actual, budget = signed({"8400"}), signed(())
    rows = [(*actual[0], heading), *((*row, labels[0]) for row in actual[1:])]
    rows += [(*row, labels[1]) for row in budget[1:]]
    assert load(rows, P_AND_L, where=[f"{heading}={labels[chosen]}"]).rows == EXPECTED


def test_the_answer_about_other_income_turns_a_loss_too_and_is_not_asked_again(load):
    chart = [*CHART, ("Interest received", "Received", "other"), ("Gain on disposals", "Disposals", "other")]
    rows = [*signed(()), (MONTHS[0], "Interest received", 9), (MONTHS[0], "Gain on disposals", -25)]
    with pytest.raises(OpenQuestions, match="other income") as asked:
        load(rows, P_AND_L, chart)
    data = load(rows, P_AND_L, chart, subtract=asked.value.questions[0].answers[0][1::2])
    assert {row[2]: row[4] for row in data.rows[5:7]} == {"Received": -9, "Disposals": 25}


@pytest.mark.parametrize("heading", ["Line", "Account", "Category"])
@pytest.mark.parametrize("chart", [CHART, [*CHART, ("*", "Overheads", "expense")]])
def test_a_file_kept_by_line_takes_its_kinds_from_the_chart(load, heading, chart):
    down = [("Date", heading, "Amount"), *((day, line.upper(), amount) for day, _, line, _, amount in EXPECTED)]
    across = [(heading, *MONTHS), *((line, *POSTED[code]) for line, _, code in LINES)]
    assert load(down, P_AND_L, chart).rows == load(across, P_AND_L, chart).rows == EXPECTED


@pytest.mark.parametrize(("added", "doubted"), [("4100", "Overheads"), ("Contribution", "Contribution")])
def test_what_may_be_a_subtotal_among_lines_is_asked_about(load, added, doubted):
    rows = [("Account", *MONTHS), *((line, *POSTED[code]) for line, _, code in LINES), (added, *POSTED["4100"])]
    with pytest.raises(OpenQuestions, match=f'no row for "{doubted}" in'):
        load(rows, P_AND_L, [*CHART, ("*", "Overheads", "expense")])


def test_a_budget_by_line_may_have_a_total_under_each_line(load):
    rows = [(name, *POSTED[code]) for line, _, code in LINES for name in (line, f"Total {line}")]
    assert load([("", *MONTHS), *rows], P_AND_L, [*CHART, ("Total*", "", "ignore")]).rows == EXPECTED


def postings(days, lines):
    amounts = random.Random(3)
    rows = [(day, code, amounts.randrange(50, 900)) for day in days for code in ("8400", "3400") * lines]
    return [("Date", "Account", "Amount"), *rows]


YEAR = [date(2025, 1, 1) + timedelta(days) for days in range(365)]
SCATTERED = [date(2025, month, day) for month in range(1, 10) for day in (1 + month * 5 % 13, 28 - month * 3 % 11)]


@pytest.mark.parametrize(
    ("days", "lines"), [(sorted(random.Random(1).sample(YEAR, 200)), 1), (SCATTERED, 20), (MONTHS, 1)]
)
def test_a_month_left_out_of_the_export_is_not_taken_for_0(load, days, lines):
    days = [day for day in days if day.month != 4]
    with pytest.raises(InputError, match='no income or costs in "2025-04"'):
        load(postings(days, lines), P_AND_L, actuals=True)
    data = load([*postings(days, lines), (date(2025, 4, 1), "8400", 0)], P_AND_L, actuals=True)
    assert [row[4] for row in data.rows if row[0].month == 4] == [0, 0]


def test_a_thin_ledger_may_have_an_idle_month(load):
    data = load(postings([day for day in SCATTERED if day.month != 4], 1), P_AND_L, actuals=True)
    assert [row[4] for row in data.rows if row[0].month == 4] == [0, 0]


def test_a_draft_keeps_accruals_and_stock_out_of_the_p_and_l_and_names_them():
    names = {f"{1100 + at}": f"Receivables {name}" for at, name in enumerate("ABCDEFGH")}
    names |= {f"{6100 + at}": f"Travel {name}" for at, name in enumerate("ABCDEFGH")}
    names |= {"1162": "Raw materials", "2320": "Insurance"}
    rows = {row[0]: row for row in csv.reader(io.StringIO(draft(dict.fromkeys(names, 1.0), names)))}
    assert [(rows[code][2], rows[code][-1]) for code in ("1162", "2320")] == [
        ("ignore", "Raw materials"),
        ("ignore", "Insurance"),
    ]
    german = {"3400": "Wareneingang", "2100": "Zinsaufwand", "4100": "Löhne", "1200": "Bank"}
    assert '"3400","Wareneingang","cost of sales"' in draft(dict.fromkeys(german, 1.0), german)


def test_an_adjustment_may_have_thousands_beside_a_distribution(save):
    rows = [("Note", "Amount"), ("Temps", "15,000"), ("Refund", "(2,500.50)"), ("Claim", "PERT(1, 2, 4)")]
    shape = Shape((TargetColumn("Note", "text"), TargetColumn("Amount", "any")))
    assert [row[1] for row in read(save("changes.csv", rows), shape, Options()).rows] == [15000, -2500.5, rows[3][1]]


def test_a_text_column_is_offered_if_its_heading_has_the_wanted_name(save):
    rows = [("invoice", "customerID", "Amount"), ("A1", "Alder", 5), ("A2", "Birch", 7)]
    with pytest.raises(OpenQuestions) as asked:
        read(
            save("invoices.csv", rows),
            Shape((TargetColumn("Customer", "text"), TargetColumn("Amount", "number"))),
            Options(),
        )
    assert asked.value.questions[0].answers == [["--column", "Customer=customerID"]]
