"""Shapes that the figures give away are asked about, both answers work, and honest files are not asked."""

from collections import Counter
from datetime import date

import numpy as np
import pytest

from tests.ingest.shape_samples import HONEST, ledger, long_table, months, order_lines, trade
from xlfuncs.errors import InputError
from xlfuncs.ingest import Options, Shape, read, read_by
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape(
    (TargetColumn("Date", "date"), TargetColumn("Sales", "amount"), TargetColumn("Unit", "text", required=False))
)


@pytest.fixture
def draw():
    return np.random.default_rng(5)


@pytest.fixture
def load(tmp_path):
    def load(rows, answer=()):
        """Return each month's total, with an answer pasted."""
        path = tmp_path / "export.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        name, value = [*answer, True][:2] if answer else ("--where", None)
        options = {name[2:].replace("-", "_"): [value] if name == "--where" else value} if answer else {}
        return by_month((row[0], row[1]) for row in read(path, SALES, Options(**options)).rows)

    return load


@pytest.fixture
def readings(load):
    def readings(rows):
        """Return the totals under the one question's first answer, and under its last."""
        with pytest.raises(OpenQuestions) as raised:
            load(rows)
        (question,) = raised.value.questions
        totals = [load(rows, answer) for answer in question.answers]
        return pytest.approx(totals[0], abs=0.005), pytest.approx(totals[-1], abs=0.005)

    return readings


def by_month(pairs):
    sums = Counter()
    for day, amount in pairs:
        sums[f"{day:%Y-%m}"] += amount or 0
    return [sums[month] for month in sorted(sums)]


def totals(sales):
    return sales.sum(axis=0).tolist()


def year_to_date(sales, first):
    years = np.split(sales, range(first or 12, sales.shape[1], 12), axis=1)
    return np.hstack([year.cumsum(axis=1) for year in years]).round(2)


@pytest.mark.parametrize("first", [0, 3, 6, 10])
@pytest.mark.parametrize("column", ["Unit", "Region"])
def test_year_to_date_amounts_of_any_fiscal_year(readings, draw, first, column):
    sales = trade(draw, 2)
    summed = year_to_date(sales, first)
    rows = long_table(summed, headings=("Date", column, "Sales"))
    assert readings(rows) == (totals(sales)[first > 0 :], totals(summed))


def test_a_running_total_loses_its_first_month(readings, draw):
    sales = trade(draw, 2)
    summed = sales.cumsum(axis=1).round(2)
    assert readings(long_table(summed)) == (totals(sales)[1:], totals(summed))


def test_year_to_date_amounts_are_not_differenced_over_an_account_that_drops_out(load, draw):
    rows = long_table(year_to_date(trade(draw, 2), 0), headings=("Date", "Region", "Sales"))
    with pytest.raises(InputError, match="needs the same rows on each date"):
        load(rows[:-1], ["--amounts", "year-to-date"])


@pytest.mark.parametrize("dated", [11, 12])
def test_closing_entries_in_the_last_month_or_the_next(readings, draw, dated):
    sales = trade(draw, 2, 30).round()
    rows = long_table(sales, start=6)
    for year in (0, 12):
        closed = sales[:, year : year + 12].sum(axis=1)
        rows += [(months(1, 6 + year + dated)[0], f"Site {'AB'[n]}", -amount) for n, amount in enumerate(closed)]
    assert readings(rows) == (totals(sales), by_month((row[0], row[2]) for row in rows[1:]))


def test_a_refund_on_the_closing_day_stays(readings, draw):
    lines = order_lines(draw, days=546)
    lines += [(day, "Lille", "R", -40, 0) for day in (date(2021, 5, 3), date(2021, 12, 31))]
    sold = {unit: sum(row[3] for row in lines if row[1] == unit and row[0].year == 2021) for unit in ("Lille", "Porto")}
    closing = [(date(2021, 12, 31), unit, unit, -round(amount, 2), 0) for unit, amount in sold.items()]
    assert readings(ledger(lines + closing))[0] == by_month((row[0], row[3]) for row in lines)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_total_on_each_line_of_its_order(readings, draw, shuffled):
    lines = order_lines(draw)
    if shuffled:
        draw.shuffle(lines)
    assert readings(ledger(lines, 4)) == tuple(by_month((row[0], row[at]) for row in lines) for at in (3, 4))


@pytest.mark.parametrize("eliminated", [0.03, 0.25])
@pytest.mark.parametrize("column", ["Unit", "Region"])
def test_a_group_after_eliminations_under_any_name(readings, draw, eliminated, column):
    sales = trade(draw)
    group = (sales.sum(axis=0) * (1 - eliminated * draw.uniform(0.95, 1.05, 30))).round(2)
    rows = long_table(np.vstack([group, sales]), headings=("Date", column, "Sales"))
    assert readings(rows) == (totals(sales), totals(sales + group / 3))


def test_a_country_above_a_list_of_its_largest_cities(readings, draw):
    cities = draw.uniform(50, 150, (12, 30)).round(2)
    country = (cities.sum(axis=0) * draw.uniform(1.5, 1.7, 30)).round(2)
    rows = long_table(np.vstack([country, cities]), headings=("Date", "Region", "Sales"))
    assert readings(rows) == (totals(cities), totals(cities + country / 12))


@pytest.mark.parametrize("zeros", [1, 6])
def test_months_that_are_not_posted(readings, draw, zeros):
    sales = trade(draw)
    sales[:, -zeros:] = 0
    assert readings(long_table(sales)) == (totals(sales)[:-zeros], totals(sales))


def test_vouching_for_one_month_does_not_cover_the_next(load, draw):
    sales = trade(draw)
    sales[:, -1] = 0
    with pytest.raises(OpenQuestions, match="only zeros from 2023-06"):
        load(long_table(sales), ["--complete", "2023-05"])


def test_months_in_the_future(readings, draw):
    sales, now = trade(draw), (date.today().year - 2021) * 12 + date.today().month - 1
    assert readings(long_table(sales, start=now - 24)) == (totals(sales)[:24], totals(sales))


def test_a_label_that_changes_once(readings, load, draw):
    sales = trade(draw, 1)

    def labelled(old, new):
        return [("Date", "Sales", "Stand"), *zip(months(), sales[0], [old] * 24 + [new] * 6, strict=True)]

    assert readings(labelled("gebucht", "erwartet")) == (totals(sales)[:24], totals(sales))
    assert load(labelled("GJ21", "GJ22")) == totals(sales)


def test_a_unit_with_a_zero_in_its_last_month(readings, draw):
    sales = trade(draw)
    sales[1, -1] = 0
    assert readings(long_table(sales)) == (totals(sales)[:-1], totals(sales))


@pytest.mark.parametrize("stop", [date(2021, 11, 30), date(2021, 12, 3)])
def test_a_unit_that_is_late_in_a_ledger(readings, draw, stop):
    lines = [row for row in order_lines(draw) if row[1] == "Lille" or row[0] <= stop]
    lines.append((date(2021, 12, 31), "Lille", "Z", 5, 5))
    expected = by_month((row[0], row[3]) for row in lines)
    assert readings(ledger(lines)) == (expected[:-1], expected)


def test_in_a_batch_a_late_unit_fails_alone(tmp_path, draw):
    sales, path = trade(draw), tmp_path / "export.csv"
    sales[1, -1] = 0
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in long_table(sales)))
    units = read_by(path, SALES, Options(), "Unit")
    assert [name for name, data in units.items() if data.problem] == ["Site B"]
    assert not any(data.problem for data in read_by(path, SALES, Options(complete="2023-06"), "Unit").values())


def test_one_unit_to_date_among_monthly_ones_is_asked_about_and_not_differenced(load, draw):
    sales = trade(draw, noise=0.2)
    sales[:1] = year_to_date(sales[:1], 0)
    with pytest.raises(OpenQuestions, match="on one basis"):
        load(long_table(sales))
    with pytest.raises(InputError, match="rise and fall"):
        load(long_table(sales), ["--amounts", "year-to-date"])


def test_the_balance_column_of_a_ledger(load, draw):
    lines = order_lines(draw)
    balances = 90_000 + np.cumsum([row[3] for row in lines]).round(2)
    with pytest.raises(OpenQuestions, match="own amount with --column"):
        load([("Date", "Sales"), *zip((row[0] for row in lines), balances, strict=True)])


@pytest.mark.parametrize("first", [2, 5, 8])
def test_a_closed_year_that_began_before_the_file(readings, draw, first):
    sales = trade(draw, 1, 36).round()
    closing = [(months(1, end - 1)[0], "Site A", -sales[0, end - 12 : end].sum()) for end in (12, 24, 36)]
    assert readings(long_table(sales[:, first:], start=first) + closing)[0] == totals(sales)[first:]


@pytest.mark.parametrize("kind", HONEST)
def test_honest_files_are_not_asked(load, kind):
    for seed in range(5):
        headings, *rows = HONEST[kind](np.random.default_rng(seed))
        expected = by_month((row[0], row[headings.index("Sales")]) for row in rows)
        assert load([headings, *rows]) == pytest.approx(expected)
