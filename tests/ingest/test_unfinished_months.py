"""A last month that the clock or its own date shows to be unfinished is asked about. The clock is set by each test."""

from datetime import date

import numpy as np
import pytest

from xlfuncs.ingest import Options, Shape, read
from xlfuncs.ingest.checks import last_months
from xlfuncs.ingest.questions import OpenQuestions
from xlfuncs.ingest.shape import TargetColumn

SALES = Shape((TargetColumn("Date", "date"), TargetColumn("Sales", "amount")))
MONTHS = np.arange("2023-01", "2025-07", dtype="datetime64[M]")
ENDS = (MONTHS + 1).astype("datetime64[D]") - 1
QUARTERS = [f"Q{quarter} {year}" for year in (2023, 2024, 2025) for quarter in (1, 2, 3, 4)][:10]


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(dates, today, **options):
        class Clock(date):
            @classmethod
            def today(cls):
                return date.fromisoformat(today)

        monkeypatch.setattr(last_months, "date", Clock)
        amounts = np.random.default_rng(0).integers(90, 110, len(dates))
        path = tmp_path / "sales.csv"
        path.write_text("Date,Sales\n" + "".join(f"{a},{b}\n" for a, b in zip(dates, amounts, strict=True)))
        return read(path, SALES, Options(**options)).rows

    return load


@pytest.mark.parametrize(
    ("dates", "today"),
    [
        (MONTHS, "2025-06-01"),
        (MONTHS, "2025-06-30"),
        (ENDS, "2025-06-12"),
        (ENDS, "2025-06-30"),
        (QUARTERS, "2025-05-20"),
    ],
)
def test_a_period_that_is_not_over_is_asked_about_and_both_answers_work(load, dates, today):
    with pytest.raises(OpenQuestions, match="2025-06-30") as raised:
        load(dates, today)
    (question,) = raised.value.questions
    counts = {name: len(load(dates, today, **{name[2:]: month})) for name, month in question.answers}
    assert counts == {"--through": len(dates) - 1, "--complete": len(dates)}


@pytest.mark.parametrize("dates", [MONTHS, ENDS, QUARTERS])
def test_nothing_is_asked_from_the_day_after(load, dates):
    assert len(load(dates, "2025-07-01")) == len(dates)


@pytest.mark.parametrize("step", [1, 7])
def test_days_and_weeks_may_run_into_this_month(load, step):
    days = np.arange("2025-01-05", "2025-06-12", step, dtype="datetime64[D]")
    assert len(load(days, "2025-06-12")) == len(days)


@pytest.mark.parametrize("options", [{}, {"complete": "2025-06"}, {"through": "2025-06"}])
def test_a_last_date_in_mid_month_is_asked_about_however_long_ago(load, options):
    dates = [*ENDS[:-1], "2025-06-12"]
    with pytest.raises(OpenQuestions, match="ends at 2025-06-12") as raised:
        load(dates, "2026-03-01", **options)
    assert [question.answers for question in raised.value.questions] == [[["--through", "2025-05"]]]
    assert len(load(dates, "2026-03-01", through="2025-05")) == len(dates) - 1
