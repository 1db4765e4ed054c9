"""The forecast P&L: every unit's lines on joint paths, gathered into a statement's rows.

The figures are expected values, since only those add up. Ranges and chances come from the paths.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from xlfuncs.engine.checks import Array, first_few, refuse
from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.pnl import adjustments as adjusting
from xlfuncs.engine.pnl.adjustments import Adjustment
from xlfuncs.engine.pnl.ledgers import SUBTOTALS, TOTAL, YEAR, Ledger, Line, month_name
from xlfuncs.engine.pnl.lines import HORIZON, futures

_PAST = 2 * YEAR
"""The months of actuals that a statement keeps: twelve, and the twelve that they are compared with."""
_MONTHS_NAMED = 3
"""A message lists no more, so that it fits in a report's check."""


@dataclass(frozen=True, eq=False)
class Statement:
    """A P&L. Its monthly figures have the axes row and month, in the order of `rows` and `months`."""

    ledger: Ledger
    """It includes the units and lines that only the budget has."""
    through: int
    """The last month of actuals."""
    year_start: int
    rows: tuple[Line, ...]
    weights: Array
    """How the ledger's lines add up to the rows. Axes: row, line."""
    baseline: Array
    """The actuals, and then the expected amounts before adjustments. NaN before the ledger starts."""
    forecast: Array
    budget: Array
    """NaN in a month with no budget."""
    baseline_paths: Array
    """Axes: row, month ahead, draw."""
    paths: Array
    """The same futures, with the adjustments."""
    unit_forecast: Array
    """Axes: unit, line, month ahead."""
    effects: Array
    """Each adjustment's effect on EBITDA, if it happens. Axes: adjustment, month ahead."""

    @property
    def months(self) -> Ints:
        return _months(self.through)

    @property
    def year(self) -> range:
        """The fiscal year's months."""
        return range(self.year_start, self.year_start + YEAR)

    @property
    def so_far(self) -> range:
        return range(self.year_start, self.through + 1)

    @property
    def rest(self) -> range:
        return range(self.through + 1, self.year.stop)

    @property
    def signs(self) -> Array:
        return np.array([row.sign for row in self.rows], float)

    def pick(self, figures: Array, months: Sequence[int], years_back: int = 0) -> Array:
        """Return some months of monthly figures, with NaN for a month outside them. Axes: row, month."""
        places = np.array(months, int) - YEAR * years_back - self.months[0]
        inside = (places >= 0) & (places < figures.shape[1])
        return np.where(inside, figures[:, np.where(inside, places, 0)], np.nan)

    def total(self, figures: Array, months: range, years_back: int = 0) -> Array:
        """Return each row's total over some months. A business that began among them had nothing before."""
        if not years_back and figures is not self.budget:
            months = range(max(months.start, self.ledger.first), months.stop)
        return np.asarray(self.pick(figures, months, years_back).sum(axis=1))

    def total_paths(self, months: range) -> Array:
        """Return each row's possible totals over some months: the actuals plus each path. Axes: row, draw."""
        actual = self.total(self.forecast, range(months.start, min(months.stop, self.through + 1)))
        ahead = slice(max(months.start - self.through - 1, 0), max(months.stop - self.through - 1, 0))
        return np.asarray(actual[:, None] + self.paths[:, ahead].sum(axis=1))

    def find(self, name: str) -> int:
        """Return a row's place. A subtotal goes before a line of the same name."""
        places = {row.key: place for place, row in enumerate(self.rows)}
        place = places.get((name.casefold(), True), places.get((name.casefold(), False), -1))
        message = 'line is "{}", which is no row of the P&L. Use a line of the ledger, or one of {}.'
        refuse(place < 0, message, name, ", ".join(SUBTOTALS))
        return place


@lru_cache(2)
def statement(
    ledger: Ledger, budget: Ledger | None, adjustments: tuple[Adjustment, ...], year_end: int, through: int
) -> Statement:
    """Forecast a ledger. The result is cached, since a report asks many questions of one."""
    if budget:
        _refuse_other_kinds(ledger, budget)
        ledger = ledger.widened(budget)
    adjusting.refuse_unknown(adjustments, ledger)
    start = _year_start(budget, year_end, through)
    unit_baseline, paths = _draw(ledger, adjustments, through)
    unit_forecast, effects = adjusting.expected(unit_baseline, adjustments, ledger, through)
    months = _months(through)
    actual = ledger.between(through + 1 - _PAST, through).sum(axis=0)
    rows, weights = _layout(ledger.lines, np.abs(actual[:, -YEAR:].sum(axis=1)))
    baseline, forecast = (
        np.where(months < ledger.first, np.nan, weights @ np.hstack([actual, ahead.sum(axis=0)]))
        for ahead in (unit_baseline, unit_forecast)
    )
    planned = np.full(forecast.shape, np.nan)
    if budget:
        in_year = (months >= start) & (months < start + YEAR)
        entered = np.isin(months, list(budget.entered))
        _refuse_unbudgeted(budget, months[in_year & ~entered & np.nan_to_num(baseline).any(axis=0)], start)
        amounts = budget_weights(weights, ledger, budget) @ budget.between(months[0], months[-1]).sum(axis=0)
        planned = np.where(entered | in_year, amounts, np.nan)
    before, after = (np.tensordot(weights, each, 1) for each in paths)
    return Statement(
        ledger, through, start, rows, weights, baseline, forecast, planned, before, after, unit_forecast, effects
    )


def budget_weights(weights: Array, ledger: Ledger, budget: Ledger) -> Array:
    """Return how the budget's lines add up to the rows. Axes: row, line of the budget."""
    return weights[:, [ledger.line_places[line.name.casefold()] for line in budget.lines]]


def _months(through: int) -> Ints:
    return np.arange(through + 1 - _PAST, through + 1 + HORIZON)


def _draw(ledger: Ledger, adjustments: Sequence[Adjustment], through: int) -> tuple[Array, Array]:
    """Return the expected baseline, with the axes unit, line and month ahead, and the lines' paths.

    The paths' axes are before or after the adjustments, line, month ahead and draw. Each unit's paths are added to
    the line's as they are drawn, so memory does not hold them all.
    """
    history = adjusting.unadjusted_history(ledger, adjustments, through)
    counted = [place for place, line in enumerate(ledger.lines) if line.sign]
    opened = ledger.between(ledger.first, through)[:, counted].any(axis=1).argmax(axis=1)
    baseline, paths = np.zeros((*history.shape[:2], HORIZON)), np.zeros((2, len(ledger.lines), HORIZON, DRAWS))
    before, after = paths
    for line in counted:
        name = ledger.lines[line].name.casefold()
        own = [(each, each.draws()) for each in adjustments if each.line.casefold() == name]
        for unit in np.flatnonzero(history[:, line].any(axis=1)):
            drawn = futures(history[unit, line, opened[unit] :], through)
            baseline[unit, line] = drawn.mean(axis=1)
            before[line] += drawn
            after[line] += adjusting.adjusted_paths(drawn, ledger.units[unit], own, through)
        for each, draws in own:
            if not each.is_percent:
                after[line] += each.months(through)[:, None] * draws
    return baseline, paths


def _layout(lines: Sequence[Line], sizes: Array) -> tuple[tuple[Line, ...], Array]:
    """Return the statement's rows, with the largest line of each kind first, and their weights on the lines."""
    rows: dict[Line, Array] = {}
    order = sorted(range(len(lines)), key=lambda place: (-sizes[place], lines[place].name))
    for subtotal, signs in SUBTOTALS.items():
        for kind in signs:
            rows |= {lines[place]: np.eye(1, len(lines), place)[0] for place in order if lines[place].kind == kind}
        rows[Line(subtotal, TOTAL)] = np.array([signs.get(line.kind, 0.0) for line in lines])
    return tuple(rows), np.array(list(rows.values()))


def _year_start(budget: Ledger | None, year_end: int, through: int) -> int:
    """Return the first month of the year that holds the next month, or of one just closed if the budget ends there."""
    start = through + 1 - (through + 1 - year_end) % YEAR
    return start - YEAR if budget and start == through + 1 == budget.last + 1 else start


def _refuse_other_kinds(ledger: Ledger, budget: Ledger) -> None:
    for line in budget.lines:
        if (place := ledger.line_places.get(line.name.casefold())) is not None:
            kind = ledger.lines[place].kind
            message = 'The line "{}" is {} in ledger but {} in budget. Give it one Kind in both.'
            refuse(kind != line.kind, message, line.name, kind, line.kind)


def _refuse_unbudgeted(budget: Ledger, missing: Ints, start: int) -> None:
    """Refuse a budget that lacks months of the fiscal year in which the business trades."""
    message = (
        "budget runs from {} to {} and has nothing for {}, but the fiscal year is {} to {}. "
        "Give a budget for each of its months, or check year_end."
    )
    lacking = "this fiscal year" if len(missing) == YEAR else first_few(list(map(month_name, missing)), _MONTHS_NAMED)
    ends = [month_name(month) for month in (budget.first, budget.last, start, start + YEAR - 1)]
    refuse(len(missing) > 0, message, *ends[:2], lacking, *ends[2:])
