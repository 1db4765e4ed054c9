"""Questions of a forecast P&L: its variances, its risk, and its covenants. NaN is a figure that does not exist."""

from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.pnl.ledgers import TOTAL, YEAR
from xlfuncs.engine.pnl.lines import HORIZON
from xlfuncs.engine.pnl.statement import Statement

ROUNDING = 1e-11
"""Two figures that differ by less than this share of their size are equal, but for the order of adding."""
_MATERIAL = 0.01
"""A variance within this share of its budget is never news, even on a line that has no noise, such as rent."""


class CovenantTest(NamedTuple):
    """A test of the twelve months' EBITDA that end in a month."""

    month: int
    ebitda: float = np.nan
    low: float = np.nan
    high: float = np.nan
    needed: float = np.nan
    headroom: float = np.nan
    ratio: float = np.nan
    chance: float = np.nan
    chance_by_then: float = np.nan


def interval(draws: Array, level: float) -> Array:
    """Return the low and the high end of the equal-tailed range of the draws, which are the last axis."""
    ordered = np.sort(draws)  # NumPy sorts several times as fast as it partitions at more than one place.
    return np.asarray(np.quantile(ordered, [(1 - level) / 2, (1 + level) / 2], axis=-1, overwrite_input=True))


def difference(one: Array, other: Array) -> Array:
    """Return one less the other, and 0 where that is only rounding."""
    return np.where(np.abs(one - other) <= ROUNDING * np.abs(other), 0.0, one - other)


def relative(change: Array, base: Array) -> Array:
    """Return a change as a share of its base's size, so that it keeps its sign when the base is a loss."""
    return np.asarray(change / np.where(base == 0, np.nan, np.abs(base)))


def chance_of_budget(pnl: Statement) -> Array:
    """Return each row's chance of doing at least as well as its budget in the fiscal year."""
    budget = pnl.total(pnl.budget, pnl.year)
    favourable = pnl.signs[:, None] * difference(pnl.total_paths(pnl.year), budget[:, None])
    return np.where(np.isnan(budget), np.nan, (favourable >= 0).mean(axis=1))


def run_rates(pnl: Statement) -> tuple[Array, Array, Array]:
    """Return each row's monthly amount so far, the one still needed to meet the budget, and the one expected."""
    traded = range(max(pnl.year_start, pnl.ledger.first), pnl.through + 1)
    so_far, passed, left = pnl.total(pnl.forecast, traded), len(traded) or np.nan, len(pnl.rest) or np.nan
    return so_far / passed, (pnl.total(pnl.budget, pnl.year) - so_far) / left, pnl.total(pnl.forecast, pnl.rest) / left


def usual_noise(pnl: Statement, months: range, level: float) -> Array:
    """Return how far each row's total over some months may be from a sound budget by chance.

    It is half the width of the forecast's range: for those months if some are ahead, and else for as many months
    ahead as have passed. It leaves out the adjustments, which are events and not noise. It is at least what is
    material for the budget.
    """
    count = len(months) if months.stop <= pnl.through + 1 else months.stop - pnl.through - 1
    low, high = interval(pnl.baseline_paths[:, :count].sum(axis=1), level)
    return np.asarray(np.fmax((high - low) / 2, _MATERIAL * np.abs(pnl.total(pnl.budget, months))))


def risk_shares(pnl: Statement) -> Array:
    """Return each row's share of the variance of the year's EBITDA: its covariance with it (Euler's allocation)."""
    totals = pnl.total_paths(pnl.year)
    swings = difference(totals, totals.mean(axis=1, keepdims=True))
    covariances = pnl.signs * (swings @ swings[-1])
    variance = covariances[[row.kind != TOTAL for row in pnl.rows]].sum()
    return np.asarray(covariances / (variance if swings[-1].any() else np.nan))


def covenant(
    pnl: Statement, limit: float | None, net_debt: Array | None, every: int, level: float
) -> list[CovenantTest]:
    """Test the rolling twelve months' EBITDA in each coming month that ends a fiscal period of `every` months.

    With net debt, `limit` is the highest ratio of it to EBITDA. A loss then breaches, unless there is no net debt.
    """
    if net_debt is not None:
        message = "net_debt has {} values. Give one, or one for each of the {} months ahead, with no blanks."
        refuse(len(net_debt) not in (1, HORIZON) or np.isnan(net_debt).any(), message, len(net_debt), HORIZON)
        message = (
            "limit is {}, but with net_debt it is a ratio above 0, such as 3.5. For a floor, leave net_debt blank."
        )
        refuse(limit is not None and limit <= 0, message, limit)
    tests, breached = [], np.zeros(pnl.paths.shape[2], bool)
    for ahead, month in enumerate(range(pnl.through + 1, pnl.through + 1 + HORIZON)):
        window = range(month + 1 - YEAR, month + 1)
        if (month + 1 - pnl.year_start) % every:
            continue
        if window.start < pnl.ledger.first:
            tests.append(CovenantTest(month))
            continue
        ebitda, draws = pnl.total(pnl.forecast, window)[-1], pnl.total_paths(window)[-1]
        test = CovenantTest(month, ebitda, *interval(draws, level))
        if limit is not None:
            debt = np.nan if net_debt is None else net_debt[ahead % len(net_debt)]
            needed = limit if net_debt is None else debt / limit if debt > 0 else np.nan
            breaches = difference(draws, np.array(needed)) < 0
            breached |= breaches
            test = test._replace(needed=needed, headroom=ebitda - needed, ratio=debt / ebitda if ebitda > 0 else np.nan)
            test = test._replace(chance=breaches.mean(), chance_by_then=breached.mean())
        tests.append(test)
    return tests
