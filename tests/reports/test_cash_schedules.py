"""Monthly payments at the edges of a cash forecast's weeks. The expected weeks are counted on a calendar."""

from datetime import date, timedelta

import pytest

import xlfuncs

FIRSTS = [date(year, month, 1) for year in (2025, 2026, 2027) for month in range(1, 13)]


def weeks_of_rent(days, as_of):
    """Return each week that pays out, with how much, when the rent was 500 on each of these days so far."""
    headings = ["Date", "Category", "Amount"]
    history = [headings, *([day, "Rent", -500] for day in days if day <= as_of)]
    net = xlfuncs.cash_table(as_of, None, [headings], history).Net
    return {week: -flow for week, flow in enumerate(net, 1) if abs(flow) > 1}


@pytest.mark.parametrize(("day", "weeks"), [(1, [1, 5, 9, 13]), (2, [1, 5, 9])])
def test_the_thirteenth_week_ends_on_its_last_day(day, weeks):
    """From 1 January, that is 1 April."""
    found = weeks_of_rent([first.replace(day=day) for first in FIRSTS], date(2026, 12, 31))
    assert found == pytest.approx(dict.fromkeys(weeks, 500))


def test_a_payment_at_the_months_end_stays_in_february():
    """From 1 February 2027, the fourth week ends with the month."""
    found = weeks_of_rent([first - timedelta(1) for first in FIRSTS], date(2027, 1, 31))
    assert found == pytest.approx({4: 500, 9: 500, 13: 500})
