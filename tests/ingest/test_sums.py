"""Rows are added up only where their sum means something. Each refusal's way out gives the right figures."""

import random
import re
from collections import Counter
from datetime import date, timedelta

import pytest

from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read, read_by
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape(
    (TargetColumn("Date", "date"), TargetColumn("Sales", "amount"), TargetColumn("Unit", "text", required=False))
)
REVIEW = Shape((TargetColumn("Date", "date"), TargetColumn("Actual", "amount"), TargetColumn("Forecast", "amount")))
MONTHS = [date(2025, month, 1) for month in range(1, 7)]
HIGH, LOW, THIRD = [900, 840, 1010, 950, 1200, 990], [70, 95, 40, 66, 81, 53], [310, 205, 420, 333, 280, 377]
BOTH = [high + low for high, low in zip(HIGH, LOW, strict=True)]
NET = [high - low for high, low in zip(HIGH, LOW, strict=True)]


@pytest.fixture
def load(tmp_path):
    def load(rows, shape=SALES, by=None, **options):
        path = tmp_path / "export.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return read_by(path, shape, Options(**options), by) if by else read(path, shape, Options(**options))

    return load


def monthly(data, column=1):
    sums = Counter()
    for row in data.rows:
        sums[row[0]] += row[column]
    return list(sums.values())


def table(heading, *series):
    rows = [(month, figure, name) for name, figures in series for month, figure in zip(MONTHS, figures, strict=False)]
    return [("Date", "Sales", heading), *rows]


def negated(figures):
    return [-figure for figure in figures]


def ledger(prices=range(1, 5000), numbered=True):
    draw = random.Random(1)
    days = [MONTHS[0] + timedelta(n) for n in range(181) for _ in range(draw.randint(1, 8))]
    return [(day, draw.choice(prices), f"INV{n}" if numbered else "") for n, day in enumerate(days)]


HEADER = ("Date", "Sales", "Reference")
JUNE = [row for row in ledger() if row[0].month == 6]


@pytest.mark.parametrize(
    ("heading", "plus", "minus"),
    [("Dr/Cr", "Cr", "Dr"), ("D/C", "D", "C"), ("Entry", "CREDIT", "DEBIT"), ("Type", "Invoice", "Credit note")],
)
def test_a_column_of_sides_is_asked_about_unless_the_amounts_have_signs(load, heading, plus, minus):
    unsigned, signed = (table(heading, (plus, HIGH), (minus, low)) for low in (LOW, negated(LOW)))
    with pytest.raises(InputError, match=f'--subtract "?{heading}={minus}'):
        load(unsigned)
    assert monthly(load(unsigned, subtract=[f"{heading}={minus}"])) == NET
    assert monthly(load(unsigned, sign="keep")) == BOTH
    assert monthly(load(signed)) == NET
    with pytest.raises(InputError, match="opposite sign to the others already"):
        load(signed, subtract=[f"{heading}={minus}"])


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("Card type", "Credit", "Debit"),
        ("Zone", "C", "D"),
        ("Ticket", "Single", "Return"),
        ("Account", "4000 Product sales", "4100 Service revenue"),
        ("Account", "4000 Sales", "4900 Recharged expenses"),
        ("Account", "4000 Sales", "7000 Interest income"),
        ("Account", "5000 Cost of sales", "6000 Rent"),
        ("Range", "Premium sales", "Low-cost"),
        ("Department", "Sales", "Payroll"),
        ("Customer", "Sales Ltd", "Cost Cutters"),
    ],
)
def test_rows_that_do_add_up_are_not_refused(load, heading, first, second):
    assert monthly(load(table(heading, (first, HIGH), (second, LOW)))) == BOTH


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("Account", "4000 Revenue", "5000 Cost of sales"),
        ("GL account", "4000", "5000"),
        ("Account", "4010 Consulting", "6100 Rent"),
        ("Line", "Turnover", "Sales costs"),
        ("Unit", "Revenue", "Gross profit"),
        ("Version", "Actual", "Budget 2025"),
        ("Currency", "EUR", "USD"),
    ],
)
def test_unlike_rows_are_refused_and_each_way_out_works(load, heading, first, second):
    rows = table(heading, (first, HIGH), (second, LOW))
    with pytest.raises(InputError, match=f'(?s)cannot be added up.*--where "?{heading}={first}'):
        load(rows)
    assert monthly(load(rows, where=[f"{heading}={first}"])) == HIGH
    assert monthly(load(rows, where=[f"{heading}<>{first.lower()}"])) == LOW
    assert monthly(load(rows, where=[f"{heading}=*"])) == BOTH
    assert monthly(load(rows, by=heading)[second]) == LOW


def test_costs_are_seen_however_late_in_the_file_and_whatever_a_pattern_lets_in(load):
    rows = [("Date", "Sales", "Line"), *((MONTHS[n % 6], n, "Sales") for n in range(30_000))]
    with pytest.raises(InputError, match="cannot be added up"):
        load([*rows, (MONTHS[0], 5, "Cost of sales")], where=["Line=*sales"])


def test_revenue_is_no_total_of_costs_and_profit(load):
    rows = table("Line", ("Revenue", BOTH), ("Cost of sales", HIGH), ("Gross profit", LOW))
    assert monthly(load(rows, by="Line")["Revenue"]) == BOTH
    assert monthly(load(rows, where=["Line<>Cost of sales", "Line<>Gross profit"])) == BOTH


def test_where_takes_any_value_of_one_column_and_is_recorded(load):
    rows = table("Account", ("4000", HIGH), ("4100", LOW), ("5000", ["tbc"] * 6))
    for where in (["Account=4000", "account = 4100"], ["Account=*", "Account<>5000"]):
        data = load(rows, where=where)
        assert monthly(data) == BOTH
        assert "Left out rows 14, 15, 16, 17, 18, 19: not chosen by --where." in data.notes
    assert data.options == '--where "Account=*" --where "Account<>5000"'


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (["Unit=North", "Unit=Suoth"], '"Unit=Suoth" matches no row.*"North", "South"'),
        (["Unit<>Suoth"], "matches no row"),
        (["Shop=North"], 'needs one column "Shop"'),
        (["Unit!=North"], "must be COLUMN=VALUE"),
        (["Sales>=70"], "must be COLUMN=VALUE"),
        (["Unit=North", "Sales=70"], "meets every --where"),
    ],
)
def test_a_mistaken_where_is_refused(load, where, message):
    with pytest.raises(InputError, match=message):
        load(table("Unit", ("North", HIGH), ("South", LOW)), where=where)


@pytest.mark.parametrize("heading", ["Unit", "Region"])
def test_leaving_out_a_unit_does_not_let_its_total_in(load, heading):
    units = [("North", HIGH), ("South", LOW), ("East", THIRD)]
    total = [both + third for both, third in zip(BOTH, THIRD, strict=True)]
    where = [f"{heading}<>East"]
    assert monthly(load(table(heading, *units, ("Total", total)), where=where)) == BOTH
    assert monthly(load([*table(heading, *units), ("", sum(total), "")], where=where)) == BOTH
    with pytest.raises(InputError, match='"group" adds up other units'):
        load(table(heading, *units, ("Group", total)), where=where)
    assert monthly(load(table(heading, *units, ("Group", total)), where=[*where, f"{heading}<>Group"])) == BOTH


def test_where_chooses_among_rows_that_are_not_added_up(load):
    rows = [("Plan", "Score"), ("Plus", 4), ("Basic", 2), ("Plus", 5), ("Trial", 1)]
    assert load(rows, Shape((), "any"), where=["Plan=Plus"]).rows == [["Plus", 4], ["Plus", 5]]
    assert load(rows, Shape((), "any"), where=["Plan<>Plus"]).rows == [["Basic", 2], ["Trial", 1]]


@pytest.mark.parametrize(
    "rows",
    [ledger() + JUNE, sorted(ledger() + JUNE), ledger() + JUNE[::5], sorted(ledger() * 2), ledger() + JUNE * 2],
    ids=["a month", "sorted", "some of a month", "the whole file", "three times"],
)
def test_lines_pasted_twice_are_refused(load, rows):
    with pytest.raises(InputError, match=r"(?s)pasted twice.*--keep-repeats"):
        load([HEADER, *rows])
    assert sum(monthly(load([HEADER, *rows], keep_repeats=True))) == sum(row[1] for row in rows)


@pytest.mark.parametrize(
    "rows",
    [sorted(ledger() + ledger()[::60]), ledger([5], False), ledger([3, 5, 8], False), ledger(range(1, 30), False)],
    ids=["a few", "one price", "three prices", "many prices"],
)
def test_a_cash_ledger_may_have_identical_lines(load, rows):
    assert sum(monthly(load([HEADER, *rows]))) == sum(row[1] for row in rows)


def test_negative_months_are_asked_about(load):
    rows = table("Unit", ("North", negated(HIGH)), ("South", LOW))
    with pytest.raises(InputError, match=r"(?s)--sign flip.*--sign keep"):
        load(rows)
    assert monthly(load(rows, sign="flip")) == NET
    assert monthly(load(rows, sign="keep")) == negated(NET)
    assert monthly(load(table("Unit", ("North", HIGH), ("Back", negated(LOW))), by="Unit")["Back"]) == negated(LOW)


@pytest.mark.parametrize("sign", [None, "flip"])
def test_no_flip_suits_columns_of_opposite_signs(load, sign):
    with pytest.raises(InputError, match="opposite signs"):
        load([("Date", "Actual", "Forecast"), *zip(MONTHS, negated(HIGH), BOTH, strict=True)], REVIEW, sign=sign)


def test_a_pack_leaves_out_a_closed_unit_and_fails_one_that_is_late(load):
    rows = [*table("Unit", ("North", HIGH), ("Shut", LOW[:3]), ("Late", THIRD[:4])), (date(2025, 7, 1), 5, "New")]
    units = load(rows, by="Unit", through="2025-06")
    assert list(units) == ["Late", "North"]
    assert {'No report for "Shut"', 'No report for "New"'} < {note.split(":")[0] for note in units["North"].notes}
    where = re.findall(r'--where "(.*)"', units["Late"].problem)
    assert list(load(rows, by="Unit", through="2025-06", where=where)) == ["North"]


DATES = [f"{month:%b-%y}" for month in MONTHS]
FIGURES = {"North": (HIGH, BOTH), "South": (LOW, THIRD)}
BUDGET = [both + third for both, third in zip(BOTH, THIRD, strict=True)]


def interleaved(*rows):
    return [cell for cells in zip(*rows, strict=True) for cell in cells]


def block(which):
    return [(unit, *figures[which]) for unit, figures in FIGURES.items()]


PAIRS = [(unit, *interleaved(*figures)) for unit, figures in FIGURES.items()]
LAYOUTS = {
    "unit named once": ("Version", [
        ("Unit", "Version", *DATES),
        ("North", "Actual", *HIGH), ("", "Budget", *BOTH), (),
        ("South", "Actual", *LOW), ("", "Budget", *THIRD),
        ("Total", "Actual", *BOTH), ("", "Budget", *BUDGET),
    ]),
    "version named once": ("Version", [
        ("Version", "Unit", *DATES),
        ("Actual", "North", *HIGH), ("", "South", *LOW), ("Budget", "North", *BOTH), ("", "South", *THIRD),
    ]),
    "months over pairs": ("Subheading", [
        ("", *interleaved(DATES, [""] * 6), "Total"), ("Unit", *["Actual", "Budget"] * 7),
        *((*row, 9999, 9999) for row in PAIRS),
    ]),
    "months over both of a pair": ("Subheading", [
        ("Unit", *interleaved(DATES, DATES)), ("", *["Actual", "Budget"] * 6), *PAIRS,
    ]),
    "versions over months": ("Subheading", [
        ("", "Actual", *[""] * 5, "Budget"), ("Unit", *DATES, *DATES),
        *((unit, *actual, *budget) for unit, (actual, budget) in FIGURES.items()),
    ]),
    "blocks": ("Block", [
        ("Acme",), ("BUDGET",), ("Unit", *DATES), *block(1), (), ("ACTUAL",), ("EUR",), ("Unit", *DATES), *block(0),
    ]),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_budget_is_read_as_it_is_laid_out(load, name):
    heading, rows = LAYOUTS[name]
    data = load(rows, REVIEW, column={"Forecast": "Budget"})
    assert (monthly(data), monthly(data, 2)) == (BOTH, BUDGET)
    assert monthly(load(rows, REVIEW, by="Unit", column={"Forecast": "Budget"})["South"], 2) == THIRD
    with pytest.raises(InputError, match=f"under {heading}, which cannot be added up"):
        load(rows)
    assert monthly(load(rows, where=[f"{heading}=Actual"])) == BOTH


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("", *interleaved([""] * 6, DATES)), ("Unit", *["Actual", "Budget"] * 6), *PAIRS], "two rows of headings"),
        ([("Unit", *DATES), *block(0), ("Unit", *(d.replace("25", "26") for d in DATES)), *block(1)], "other dates"),
    ],
)
def test_a_layout_that_leaves_a_figures_month_open_is_refused(load, rows, message):
    with pytest.raises(InputError, match=message):
        load(rows)


def test_a_ledger_in_blocks_of_income_and_costs_is_refused_but_a_footnote_is_no_block(load):
    header, *rows = table("Account", ("Fees", HIGH), ("Rent", LOW))
    blocks = [header, ("Income",), *rows[:6], ("Expenses",), *rows[6:]]
    with pytest.raises(InputError, match="under Account"):
        load(blocks)
    assert monthly(load(blocks, where=["Account=Fees"])) == HIGH
    assert monthly(load([("Sales",), ("Date", "Sales", "Shop"), *rows, ("Before costs",)])) == BOTH


def test_where_refuses_a_column_that_names_each_group_once(load):
    header, *rows = table("Shop", ("North", HIGH), ("South", LOW))
    rows = [(month, sales, shop * (month == MONTHS[0])) for month, sales, shop in rows]
    with pytest.raises(InputError, match="once for each group"):
        load([header, *rows], where=["Shop<>South"])
