"""Calendars, against the dates that pandas' own offsets give."""

import numpy as np
import pandas as pd
import pytest
from pandas.tseries.holiday import USFederalHolidayCalendar
from pandas.tseries.offsets import FY5253, CustomBusinessDay, DateOffset, LastWeekOfMonth

from xlfuncs.engine.forecasting.calendar.calendars import by_months
from xlfuncs.engine.forecasting.calendar.periods import of_dates
from xlfuncs.errors import FormulaError


def serials(dates):
    return np.asarray((pd.DatetimeIndex(dates) - pd.Timestamp("1899-12-30")).days, float)


def ledger(start, end, lines, seed=0, freq="B"):
    return np.random.default_rng(seed).choice(serials(pd.date_range(start, end, freq=freq)), lines)


CALENDARS = [
    *[(freq, 1) for freq in ("YS", "YE", "YE-JUN", "YS-APR", "BYE", "YE-FEB")],
    *[(freq, 2) for freq in ("6MS", "6ME")],
    *[(freq, 4) for freq in ("QS", "QE", "QE-JAN", "QS-FEB", "BQE", "BQS")],
    *[(freq, 12) for freq in ("MS", "ME", "BME", "BMS", DateOffset(months=1), LastWeekOfMonth(weekday=4))],
    ("WOM-1MON", 12),
    (FY5253(weekday=5, startingMonth=1, variation="nearest"), 1),
    ("4W", 13),
    ("2W-FRI", 26),
    ("W-MON", 52),
    ("D", 7),
    ("B", 5),
    (CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu"), 5),
    (CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat"), 6),
]


@pytest.mark.parametrize(("freq", "season"), CALENDARS, ids=str)
@pytest.mark.parametrize("start", ["1995-01-15", "2000-02-17", "2003-11-28"])
def test_a_calendar_is_found_and_goes_on_in_any_order_with_gaps_and_repeats(freq, season, start):
    days = serials(pd.date_range(start, periods=54, freq=freq))
    for kept in np.arange(40), np.delete(np.arange(40), [1, 17, 18]), np.repeat(np.arange(40), 3):
        rows = np.random.default_rng(1).permutation(kept)
        found = of_dates(days[rows])
        assert (found.calendar.season, found.count, found.ledger) == (season, 40, False)
        assert found.of_row.tolist() == rows.tolist()
        assert [*found.labels(), *found.ahead(14)] == days.tolist()


@pytest.mark.parametrize(("freq", "season"), [("Y", 1), ("Q", 4), ("Q-JAN", 4), ("M", 12), ("W", 52)])
@pytest.mark.parametrize("seed", range(5))
def test_a_period_may_be_dated_on_any_of_its_days(freq, season, seed):
    spans = pd.period_range("2001-01-01", periods=24, freq=freq)
    days = np.random.default_rng(seed).integers(serials(spans.start_time), serials(spans.end_time) + 1)
    found = of_dates(days.astype(float))
    assert (found.calendar.season, found.of_row.tolist()) == (season, list(range(24)))


def test_books_kept_in_whole_weeks_are_monthly():
    closes = serials(["2022-12-31"]) + 7 * np.cumsum([4, 4, 5] * 8)
    found = of_dates(closes)
    assert (found.calendar.season, found.of_row.tolist()) == (12, list(range(24)))


def test_a_holiday_is_a_gap_that_keeps_the_weekdays_in_place():
    open_days = pd.date_range("2024-01-02", "2025-06-27", freq=CustomBusinessDay(calendar=USFederalHolidayCalendar()))
    found = of_dates(serials(open_days))
    assert found.calendar.unit == "working day"
    assert ((found.of_row + 1) % 5 == open_days.day_of_week).all()
    assert found.ahead(1) == serials(["2025-06-30"])


@pytest.mark.parametrize(
    ("dates", "following"),
    [
        ([*pd.date_range("2023", periods=24, freq="MS"), "2023-06-15"], "2025-01-01"),
        ([*pd.date_range("2023", periods=24, freq="ME"), "2024-12-10"], "2025-01-31"),
        (pd.date_range("2023", periods=48, freq="SME"), "2025-01-01"),
        (pd.date_range("1901", periods=24, freq="MS"), "1903-01-01"),
    ],
)
def test_adjustments_half_months_and_very_old_dates_are_still_months(dates, following):
    found = of_dates(serials(dates))
    assert (found.count, found.ahead(1)) == (24, serials([following]))


def test_a_time_of_day_is_dropped():
    assert of_dates(45000 + np.arange(20) + 0.75).ahead(1) == 45020


@pytest.mark.parametrize(
    ("given", "season", "ahead"),
    [
        ([2019, 2020, 2022], 1, [2023, 2024]),
        ([3, 1, 2, 5], None, [6, 7]),
        (range(1, 3601), None, [3601, 3602]),
        ([202410, 202411, 202412], 12, serials(["2025-01-01", "2025-02-01"])),
        ([20241031, 20241130, 20241231], 12, serials(["2025-01-31", "2025-02-28"])),
    ],
)
def test_numbers_that_are_no_serial_dates_are_read_as_meant(given, season, ahead):
    found = of_dates(np.array(given, float))
    assert (found.calendar.season, found.ahead(2).tolist()) == (season, list(ahead))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([*range(1, 13)] * 2, "starts again"),
        ([2019, 2019.25, 2019.5], "2019.25"),
        ([45000, 45001, 9e9], "no date"),
        ([0, *serials(pd.date_range("2024", periods=12, freq="MS"))], "jumps from 1899"),
        (serials([*pd.date_range("2022", periods=36, freq="MS"), "2026-01-01"]), "to 2026-01-01"),
        (serials([*pd.date_range("2020", periods=16, freq="QE"), "2021-06-20"]), "mixes periods"),
        (serials([*pd.date_range("2015", "2021", freq="YE"), *pd.date_range("2021", "2024", freq="QE")]), "mixes"),
        (ledger("2024-01-10", "2024-02-20", 500), "complete months"),
    ],
)
def test_dates_that_cannot_be_meant_are_refused(given, words):
    with pytest.raises(FormulaError, match=words):
        of_dates(np.array(given, float))


@pytest.mark.parametrize("freq", ["B", "D"])
@pytest.mark.parametrize(
    ("start", "end", "incomplete"),
    [
        ("2023-01-02", "2024-08-31", []),
        ("2023-01-16", "2024-08-31", ["2023-01"]),
        ("2023-04-01", "2024-10-30", ["2024-10"]),
        ("2023-02-07", "2024-08-05", ["2023-02", "2024-08"]),
    ],
)
def test_a_ledger_is_totalled_by_month_without_its_incomplete_ends(freq, start, end, incomplete):
    days = ledger(start, end, 20_000, freq=freq)
    amounts = np.random.default_rng(2).gamma(2, 50, len(days))
    months = pd.to_datetime(days, unit="D", origin="1899-12-30").strftime("%Y-%m")
    expected = pd.Series(amounts).groupby(months).sum().drop(incomplete)
    found = of_dates(days)
    assert found.ledger
    assert found.incomplete == incomplete
    assert found.left_out.tolist() == months.isin(incomplete).tolist()
    assert found.labels().tolist() == serials(expected.index).tolist()
    assert found.totals(amounts[:, None])[:, 0] == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("lines", [40, 100, 400, 1000, 5000])
@pytest.mark.parametrize("freq", ["B", "D"])
def test_random_lines_are_a_ledger_however_dense(lines, freq):
    assert all(of_dates(ledger("2023-01-01", "2024-12-31", lines, seed, freq)).ledger for seed in range(10))


def test_days_with_a_row_for_each_shop_are_no_ledger():
    days = 45000 + np.concatenate([np.arange(200), np.arange(200), np.arange(90, 200), [17, 60]])
    assert of_dates(days.astype(float)).calendar.unit == "day"


@pytest.mark.parametrize(("lines", "empty"), [(60, 0), (3000, np.nan)])
def test_a_month_without_lines_is_zero_only_where_lines_are_rare(lines, empty):
    days = ledger("2023-01-01", "2024-12-31", lines)
    may, june = serials(["2024-05-01", "2024-06-01"])
    days = days[(days < may) | (days >= june)]
    found = of_dates(days)
    np.testing.assert_equal(found.totals(np.ones((len(days), 1)))[found.labels() == may], [[empty]])


@pytest.mark.parametrize(("dated", "opening"), [("BQS", "QS"), ("BYS", "YS"), ("BQS-FEB", "QS-FEB")])
def test_a_period_dated_on_its_first_working_day_opens_in_that_month(dated, opening):
    calendar, periods = by_months(serials(pd.date_range("2016-01-01", periods=9, freq=dated)).astype(int))
    assert calendar.starts(periods).tolist() == serials(pd.date_range("2016-01-01", periods=9, freq=opening)).tolist()
