"""Dates, against Python's calendar, NumPy's business days and the examples in Microsoft's function reference."""

import calendar
import random
from datetime import date, timedelta

import numpy as np
import pytest

from xlfuncs.workbook.functions import FUNCTIONS

ZERO = date(1899, 12, 30)


def serial(year, month, day):
    return (date(year, month, day) - ZERO).days


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("DATE(2024,14,0)", serial(2025, 1, 31)),
        ("DATE(24,1,1)", serial(1924, 1, 1)),
        ("DATE(1900,2,29)", 60),
        ("DATE(9999,12,32)", "#NUM!"),
        ("EDATE(DATE(2024,3,31),-1)", serial(2024, 2, 29)),
        ("EDATE(10,-1)", "#NUM!"),
        ("EOMONTH(10,-1)", "#NUM!"),
        ('MONTH("2026-11-05")', 11),
        ("YEAR(-1)", "#NUM!"),
        ("TIME(27,0,0)", 0.125),
        ("HOUR(0.75)", 18),
        ('MINUTE("10:45")', 45),
        ('SECOND("4:48:18 PM")', 18),
        ('TIMEVALUE("22-Aug-2011 6:00 AM")', 0.25),
        ('DATEVALUE("7-Mar-2025")', serial(2025, 3, 7)),
        ('ISNUMBER(DATEVALUE("soon"))', False),
        ("WEEKDAY(DATE(2008,2,14),{1,2,3,14,4})", [[5, 4, 3, 1, "#NUM!"]]),
        ("WEEKNUM(DATE(2012,3,9),{1,2,21})", [[10, 11, 10]]),
        ('DAYS("2021-12-31","2021-01-01")', 364),
        ('DATEDIF("2001-06-01","2002-08-15",{"Y","M","D","YM","YD","MD"})', [[1, 14, 440, 2, 75, 14]]),
        ('DATEDIF("2023-11-20","2025-01-05",{"YM","YD","MD"})', [[1, 46, 16]]),
        ('DATEDIF(2,1,"D")', "#NUM!"),
        ('DAYS360("2011-01-01","2011-12-31",{FALSE,TRUE})', [[360, 359]]),
        # By 30E/360 only a 31st becomes the 30th. The American rule moves the end of February too.
        ('DAYS360("2011-02-28","2011-03-31",{FALSE,TRUE})', [[30, 32]]),
        ('YEARFRAC("2012-01-01","2012-07-30",{0,1,2,3,4})', [[209 / 360, 211 / 366, 211 / 360, 211 / 365, 209 / 360]]),
        ("YEARFRAC(DATE(2023,7,2),DATE(2023,1,1),1)", 182 / 365),
        ('YEARFRAC("2023-02-28","2024-02-29",)', 1),
        ('NETWORKDAYS("2012-10-01","2013-03-01",{"2012-11-22","2012-12-04","2013-01-21"})', 107),
        ('NETWORKDAYS.INTL("2006-02-28","2006-01-31")', -21),
        ('NETWORKDAYS.INTL("2006-01-01","2006-02-01",7,{"2006-01-02","2006-01-16"})', 22),
        ('WORKDAY("2008-10-01",151)', serial(2009, 4, 30)),
        ('WORKDAY.INTL("2012-01-01",90,11)', serial(2012, 4, 14)),
        ('WORKDAY.INTL("2012-01-01",1,"1111111")', "#VALUE!"),
        ("WORKDAY(1,1E+15)", "#NUM!"),
        ("WORKDAY(45000,-1.5)", "#NAME?"),
    ],
)
def test_examples(gives, formula, expected):
    assert gives(formula) == expected


def test_month_ends_follow_the_calendar(gives):
    ends = [[serial(y, m, calendar.monthrange(y, m)[1])] for y in range(1996, 2104) for m in range(1, 13)]
    assert gives(f"EOMONTH(DATE(1996,1,15),SEQUENCE({len(ends)},1,0))") == ends


def test_the_parts_of_a_date_follow_the_calendar(gives):
    days = [ZERO + timedelta(day) for day in range(61, 80_000, 37)]
    found = gives(f"LET(d,SEQUENCE({len(days)},1,61,37),HSTACK(YEAR(d),MONTH(d),DAY(d),ISOWEEKNUM(d),WEEKDAY(d,2)))")
    assert found == [[day.year, day.month, day.day, *day.isocalendar()[1:]] for day in days]


def test_working_days_agree_with_numpy(gives):
    rng, zero = random.Random(1), np.datetime64(ZERO)
    for _ in range(200):
        weekend = f"{rng.randrange(127):07b}"
        holidays = [rng.randrange(45_000, 45_060) for _ in range(9)]
        week = np.busdaycalendar([mark == "0" for mark in weekend], zero + np.array(holidays))
        start, count = rng.randrange(45_000, 45_060), rng.choice([-1, 1]) * rng.randrange(1, 30)
        rest = f'"{weekend}",{{{",".join(map(str, holidays))}}}'
        moved = np.busday_offset(zero + start, count, "backward" if count > 0 else "forward", busdaycal=week)
        assert gives(f"WORKDAY.INTL({start},{count},{rest})") == (moved - zero).astype(int)
        assert gives(f"NETWORKDAYS.INTL({start},45070,{rest})") == np.busday_count(
            zero + start, zero + 45_071, busdaycal=week
        )


def test_today_and_now_read_the_clock(gives):
    before, found, after = date.today(), (gives("TODAY()"), gives("NOW()")), date.today()
    assert (before - ZERO).days <= found[0] <= found[1] < (after - ZERO).days + 1
    assert FUNCTIONS["TODAY"].volatile
    assert FUNCTIONS["NOW"].volatile


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("DATE(1904,1,2)", 1),
        ("DATE(1903,12,31)", "#NUM!"),
        ("YEAR(0)", 1904),
        ("YEAR(-1)", "#NUM!"),
        ("WEEKDAY(0,2)", date(1904, 1, 1).isoweekday()),
        ("EOMONTH(0,1)", 59),
        ("WORKDAY(0,1,3)", 4),
        ('DATEVALUE("1904-02-01")', 31),
        ('MONTH("2024-03-01")', 3),
        ('VALUE("12:00")', 0.5),
        ('TEXT(31,"ddd d mmm yyyy")', "Mon 1 Feb 1904"),
        ('TEXT("2024-03-01","d mmm yyyy")', "1 Mar 2024"),
        ('TEXT(-1.5,"[h]:mm")', "-36:00"),
    ],
)
def test_a_workbook_may_count_from_1904(make, shows, formula, expected):
    assert shows(make({"A1": f"={formula}"}, date_1904=True), "S!A1") == expected


def test_holidays_in_a_short_range(make):
    cells = {"A1": [46024, 46027], "B1": "=NETWORKDAYS(46023,46031,A1:A2)"}  # 1 to 9 January 2026, less two days
    assert make(cells).get("B1") == 5
