"""A last period that is dated part of the way through is left out, and named."""

import numpy as np
import pytest

import xlfuncs
from xlfuncs.errors import FormulaError

MONTHS = np.arange("2023-01", "2025-06", dtype="datetime64[M]")
STARTS, ENDS = MONTHS.astype("datetime64[D]"), (MONTHS + 1).astype("datetime64[D]") - 1
WEEK_CLOSES = np.datetime64("2022-12-31") + 7 * np.cumsum([4, 4, 5] * 8)
QUARTER_ENDS = ENDS[2::3]


def texts(days, *more):
    return [*map(str, days), *more]


def sales(count):
    return (100 + np.random.default_rng(0).normal(size=count)).tolist()


def left_out(dates):
    return dict(xlfuncs.call("FORECAST_INFO", sales(len(dates)), dates))["Left out"]


@pytest.mark.parametrize(
    ("whole", "last", "named"),
    [
        (ENDS, "2025-06-15", "2025-06"),
        (ENDS, "2025-06-02", "2025-06"),
        (ENDS, "2025-06-26", "2025-06"),
        (ENDS, "2025-07-15", "2025-07"),
        (ENDS[-3:], "2025-06-15", "2025-06"),
        (np.busday_offset(ENDS, 0, "backward"), "2025-06-13", "2025-06"),
        (STARTS, "2025-06-15", "2025-06"),
        (QUARTER_ENDS, "2025-05-31", "2025-06"),
        (WEEK_CLOSES, "2025-01-11", "2025-01"),
    ],
)
def test_a_part_period_does_not_move_the_forecast(whole, last, named):
    history, dates = sales(len(whole)), texts(whole, last)
    without = xlfuncs.call("FORECAST_TABLE", history, 3, 0.9, dates[:-1])
    assert xlfuncs.call("FORECAST_TABLE", [*history, 40], 3, 0.9, dates) == without
    assert xlfuncs.call("FORECAST_TABLE", [40, *history[::-1]], 3, 0.9, dates[::-1]) == without
    assert left_out(dates) == f"{named} (incomplete)"


@pytest.mark.parametrize(
    "dates",
    [
        texts(ENDS[:-1], "2025-05-30"),
        texts(ENDS[:13], "2024-02-28"),
        texts(ENDS[:14], "2024-03-28"),
        texts(ENDS, "2025-07-02"),
        texts(STARTS, "2025-06-30"),
        texts(STARTS, "2025-06-03"),
        texts(STARTS + 14),
        texts(ENDS[:11], "2023-12-22", *texts(ENDS[12:23]), "2024-12-23"),
    ],
    ids=["Friday", "leap year", "Easter", "entered late", "end", "holiday", "all mid-month", "early each December"],
)
def test_a_whole_period_is_kept(dates):
    assert left_out(dates) == "none"


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("count", [4, 5, 6, 13])
def test_books_in_whole_weeks_keep_a_last_period_of_four(first, count):
    assert left_out(texts(WEEK_CLOSES[first : first + count])) == "none"


def test_a_part_months_drivers_are_not_taken_for_a_plan():
    prices = np.random.default_rng(1).normal(size=30).tolist()
    with pytest.raises(FormulaError, match="2025-06-15, before its month is over"):
        xlfuncs.call("FORECAST_TABLE", sales(30), 1, 0.9, texts(ENDS, "2025-06-15"), None, None, prices)
