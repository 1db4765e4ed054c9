"""Forecast one kind of dated amounts, such as payroll or billing: on its schedule, or else week by week."""

from typing import NamedTuple

import numpy as np

from xlfuncs.engine import streams
from xlfuncs.engine.cash.schedules import Payments, Schedule, Window, schedule_of
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.forecasting import models
from xlfuncs.engine.forecasting.auto import sizes
from xlfuncs.engine.forecasting.auto.lumpy_course import FEWEST_AMOUNTS

_WEEKEND = 2
"""A table may end this many days before a week does, and still hold all of that week."""
_FEWEST_WEEKS = 4
"""Fewer weeks would miss whatever happens once a month."""
_MOST_WEEKS = 156
"""Three years show a season, and older weeks say little of the next quarter."""
_IRREGULAR = 0.4
"""Gaps are irregular if their sd is this share of their mean. It is near 1 for random days, and 0 for even ones."""


class Outlook(NamedTuple):
    """Amounts to come."""

    days: Array
    """The day of each, or the first day of its week. 0 is the day after as_of."""
    amounts: Array
    """Axes: amount, draw."""
    cycle: float = 0
    """The days between scheduled amounts, or 0 if they are weekly totals."""
    spacing: float = 7
    """Of weekly totals, the usual days from one sizeable amount to the next."""


def forecast(payments: Payments, window: Window, draws: int, floor: float = -np.inf) -> Outlook:
    """Return possible futures of dated amounts, on the joint paths that all histories share."""
    days, totals = payments
    if schedule := schedule_of(payments):
        return scheduled(totals, schedule, window, draws, floor)
    skipped = int(window.as_of - window.last + 6 - _WEEKEND) // 7
    end = window.as_of - 7 * skipped
    count = min(int(end - window.first + 1 + _WEEKEND) // 7, _MOST_WEEKS)
    message = "{} covers {} whole weeks up to as_of but needs {}. Give a longer history."
    refuse(count < _FEWEST_WEEKS, message, window.name, max(count, 0), _FEWEST_WEEKS)
    series = by_week(days - (end - 7 * count + 1), totals, count)
    if _is_occasional(series):
        paths = np.maximum(_resampled(series, window.weeks, draws), floor)
    else:
        paths = _paths(series, skipped + window.weeks, draws, floor)[skipped:]
    return Outlook(np.arange(0, 7 * window.weeks, 7, dtype=float), paths, spacing=7 * count / effective_count(series))


def effective_count(amounts: Array) -> float:
    """Return how many equal amounts would be as lumpy as these (Kish, 1965), and at least 1."""
    if not amounts.any():
        return 1.0
    shares = np.abs(amounts) / np.abs(amounts).max()  # Squares of the amounts themselves could underflow.
    return float(shares.sum() ** 2 / np.square(shares).sum())


def by_week(days: Array, amounts: Array, weeks: int) -> Array:
    """Return each week's total, where the first week starts on day 0. Other days are left out."""
    inside = (days >= 0) & (days < 7 * weeks)
    return np.bincount((days[inside] // 7).astype(int), amounts[inside], weeks).astype(float)


def scheduled(totals: Array, schedule: Schedule, window: Window, draws: int, floor: float = -np.inf) -> Outlook:
    """Carry on a schedule, on its usual day. A bill that was always paid out never turns into a receipt."""
    days, due = schedule.coming(window)
    if not due.any():
        return Outlook(np.zeros(0), np.zeros((0, draws)), schedule.cycle)
    paths = _next_amounts(totals, len(days), draws, floor)[due]
    if (totals < 0).all():
        paths = np.minimum(paths, 0)
    return Outlook(days[due], paths, schedule.cycle)


def _next_amounts(totals: Array, count: int, draws: int, floor: float) -> Array:
    """Return the next amounts of a schedule. A few uneven ones show no trend, and are resampled. Axes: amount, draw."""
    if len(totals) == 1:
        return np.tile(totals, (count, draws))
    if len(totals) < FEWEST_AMOUNTS and totals.any() and not sizes.are_steady(totals, 1):
        return np.maximum(sizes.resampled(totals, 1).paths(count, draws), floor)
    return _paths(totals, count, draws, floor)


def _is_occasional(series: Array) -> bool:
    """Tell whether most weeks are empty, and the others come irregularly and have not stopped."""
    weeks = np.flatnonzero(series)
    gaps = np.diff(weeks)
    if len(gaps) < 2 or gaps.mean() <= 2:
        return False
    return bool(gaps.std() > _IRREGULAR * gaps.mean() and len(series) - weeks[-1] <= 2 * gaps.max())


def _resampled(series: Array, horizon: int, draws: int) -> Array:
    """Draw each week from the past ones, by the Bayesian bootstrap (Rubin, 1981). Axes: week, draw.

    It keeps their plain average. The default model would follow a chance run, and be out by a fifth or more at times.
    """
    weeks = np.flatnonzero(series)
    series = series[max(weeks[0] - int(np.diff(weeks).mean()), 0) :]  # Earlier weeks are from before it began.
    name = f"occasional amounts of {series.sum()}"
    shares = -np.log(streams.uniform(f"weights of {name}", (len(series), draws))).cumsum(axis=0)
    picks = streams.uniform(name, (horizon, draws)) * shares[-1]
    return np.array([series[(shares < pick).sum(axis=0)] for pick in picks])


def _paths(series: Array, horizon: int, draws: int, floor: float) -> Array:
    return models.paths(models.History(series[:, None], floor=floor), "auto", horizon, draws)
