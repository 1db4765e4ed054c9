"""Dates. NumPy's calendar answers for ordinary days, and the scalar functions for each distinct case of the rest."""

from collections.abc import Callable

import numpy as np

from xlfuncs.cells.dates import FALSE_LEAP_DAY, LAST_DAY, UNIX_EPOCH
from xlfuncs.workbook.functions.coercion import DAYS_SKIPPED
from xlfuncs.workbook.functions.date_serials import SECONDS_A_DAY
from xlfuncs.workbook.vectorized.kernels.broadcast import broadcasting, by_case, case_by_case
from xlfuncs.workbook.vectorized.kernels.scalar import scalar
from xlfuncs.workbook.vectorized.kernels.values import Argument, Kernel, NoKernel, Numbers, Trials, Vector, is_numbers

_EPOCH_YEAR = 1970  # NumPy counts days and months from its start, and so do the helpers here.


def _ordinary(serials: Vector) -> Vector:
    """Return serial numbers that count from 1900, or raise NoKernel unless both calendars have them all."""
    if serials.min() <= max(FALSE_LEAP_DAY, DAYS_SKIPPED.get()) or serials.max() > LAST_DAY:
        raise NoKernel
    return serials


def _day(moment: Numbers) -> Vector:
    """Return the day that a moment is in once it is rounded to the second."""
    return _ordinary(np.floor(moment + DAYS_SKIPPED.get() + 0.5 / SECONDS_A_DAY)).astype(np.int64) - UNIX_EPOCH


def _converted(counts: Vector, unit: str, new_unit: str) -> Vector:
    """Convert between days and months. That is slow, so a short span is converted once and then looked up."""
    least, most = counts.min(), counts.max()
    is_short = most - least < counts.size
    given = np.arange(least, most + 1) if is_short else counts
    found: Vector = given.astype(f"datetime64[{unit}]").astype(f"datetime64[{new_unit}]").astype(np.int64)
    return found.take(counts - least) if is_short else found


def _month(days: Vector) -> Vector:
    return _converted(days, "D", "M")


def _first_day(months: Vector) -> Vector:
    return _converted(months, "M", "D")


def _serial(days: Vector) -> Vector:
    serials: Vector = _ordinary(days + UNIX_EPOCH) - DAYS_SKIPPED.get()
    return serials


def _shifted(months: Vector, count: Numbers) -> Vector:
    """Return later months. A count of more months than the calendar has days is cut short, and still falls outside."""
    later: Vector = months + np.clip(count, -LAST_DAY, LAST_DAY).astype(np.int64)
    return later


def _day_of_month(moment: Numbers) -> Vector:
    days = _day(moment)
    elapsed: Vector = days - _first_day(_month(days))
    return elapsed + 1


def _month_end(start: Numbers, count: Numbers) -> Vector:
    return _serial(_first_day(_shifted(_month(_day(start)), count) + 1) - 1)


def _months_later(start: Numbers, count: Numbers) -> Vector:
    days = _day(start)
    months = _month(days)
    later = _shifted(months, count)
    return _serial(np.minimum(_first_day(later) + (days - _first_day(months)), _first_day(later + 1) - 1))


def _in_calendar(name: str, calculate: Callable[..., Vector]) -> Kernel:
    function = scalar(name)

    def kernel(*args: Argument) -> Trials:
        if np.ndarray in map(type, args) and all(map(is_numbers, args)):
            try:
                return calculate(*args).astype(float)
            except NoKernel:
                pass
        return by_case(function, *args)

    return broadcasting(kernel)


FUNCTIONS: dict[str, Kernel] = {
    "DAY": _in_calendar("DAY", _day_of_month),
    "EDATE": _in_calendar("EDATE", _months_later),
    "EOMONTH": _in_calendar("EOMONTH", _month_end),
    "MONTH": _in_calendar("MONTH", lambda moment: _month(_day(moment)) % 12 + 1),
    "YEAR": _in_calendar("YEAR", lambda moment: _month(_day(moment)) // 12 + _EPOCH_YEAR),
}
FUNCTIONS |= {name: case_by_case(name) for name in ("DATE", "DATEDIF", "DAYS", "DAYS360", "WEEKDAY", "YEARFRAC")}
