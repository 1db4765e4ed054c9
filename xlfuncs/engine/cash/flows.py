"""A cash forecast's four sources, joined so that nothing is counted twice."""

from typing import NamedTuple

import numpy as np
from scipy import special

from xlfuncs.engine import streams
from xlfuncs.engine.cash import categories, recurring
from xlfuncs.engine.cash.receivables import Days, Habits, Invoices
from xlfuncs.engine.cash.recurring import by_week
from xlfuncs.engine.cash.schedules import Payments, Window
from xlfuncs.engine.checks import Array, Floats, refuse

_STALE = 45
"""A table with no entry for more days than a long month has is taken to be out of date."""
_RECENT = 182
"""New invoices go to the customers of the last half year, on the same terms."""
_MOST_PARTS = 100
"""A week's billing is collected in at most so many parts. More would hardly narrow the range."""
_COMPARED_WEEKS = 26
_SAME_MONEY = 0.5
"""Receipts are the invoices' own if the invoices' weekly totals miss them by this share of what their average does."""
_SAME_TOTAL = 0.05
"""They are also if the totals agree to this share, since a few days' lag in banking moves money between weeks."""


class Movements(NamedTuple):
    """Cash in, which is positive, and cash out."""

    categories: list[str]
    category: Days
    """Each row's place in `categories`."""
    date: Array
    amount: Array

    def by_category(self) -> dict[str, Payments]:
        """Return each category's daily totals, by its name in lower case."""
        order = np.argsort(self.category, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(self.category[order])) + 1) if len(order) else []
        return {
            self.categories[self.category[rows[0]]].casefold(): Payments.by_day(self.date[rows], self.amount[rows])
            for rows in groups
        }

    def until(self, day: float) -> "Movements":
        rows = self.date <= day
        return Movements(self.categories, self.category[rows], self.date[rows], self.amount[rows])


class Flows(NamedTuple):
    """Possible cash flows from each source. Axes: week, draw."""

    open_invoices: Array
    new_invoices: Array
    known: Array
    other: Array


def forecast(
    invoices: Invoices, known: Movements, history: Movements, receipts: str, as_of: float, weeks: int, draws: int
) -> Flows:
    """Return the flows of the weeks after `as_of`. The invoices take the place of the category `receipts`."""
    message = "known has a payment dated on or before as_of. Remove it if it is in opening, or else move its date."
    refuse(known.date <= as_of, message)
    for name, dates in ("invoices", invoices.raised), ("history", history.date):
        refuse(len(dates) > 0 and dates.min() > as_of, "{} starts after as_of. Check that date.", name)
    ledger, history = invoices.known_on(as_of), history.until(as_of)
    past, planned = history.by_category(), known.by_category()
    collected = billed = other = np.zeros((weeks, draws))
    if len(ledger.amount):
        message = 'known has the category "{}", which the invoices forecast already. Remove those rows.'
        refuse(receipts.casefold() in planned, message, receipts)
        past.pop(receipts.casefold(), None)
        _refuse_repeated_receipts(ledger, past, history)
        habits = Habits(ledger, as_of)
        collected, billed = habits.receipts(weeks, draws), _from_new_invoices(habits, weeks, draws)
    if past:
        window = _window("history", history.date.min(), history.date.max(), as_of, weeks)
        other = categories.forecast(past, planned, window, draws)
    fixed = by_week(known.date - as_of - 1, known.amount, weeks)
    return Flows(collected, billed, np.repeat(fixed[:, None], draws, axis=1), other)


def _window(name: str, first: float, last: float, as_of: float, weeks: int) -> Window:
    message = "{} ends {} days before as_of, and the limit is {}. Bring it up to date."
    refuse(as_of - last > _STALE, message, name, as_of - last, _STALE)
    return Window(name, first, last, as_of, weeks)


def _from_new_invoices(habits: Habits, weeks: int, draws: int) -> Array:
    """Forecast the billing, and collect it in parts of an invoice's size, each after its own wait."""
    ledger = habits.ledger
    settled = ~ledger.is_open
    # Older open invoices are stragglers from before the export's start, and not all that was billed then.
    first = ledger.raised[settled].min()
    window = _window("invoices", first, max(ledger.raised.max(), ledger.paid[settled].max()), habits.as_of, weeks)
    rows = ledger.raised >= first
    billing = recurring.forecast(Payments.by_day(ledger.raised[rows], ledger.amount[rows]), window, draws, floor=0)
    recent = (ledger.amount > 0) & (ledger.raised > ledger.raised[ledger.amount > 0].max() - _RECENT)
    lags, sizes = habits.lags(recent, 7 * weeks), ledger.amount[recent]
    periods = max(np.ptp(ledger.raised[recent]) / (billing.cycle or 7), 1)
    parts = int(np.clip(round(recurring.effective_count(sizes) / periods), 1, _MOST_PARTS))
    flows = np.zeros((weeks + 1, draws))  # The last row takes what comes later, or never.
    for day, amounts in zip(billing.days, billing.amounts, strict=True):
        waits = special.ndtr(habits.with_common_pace(streams.normal(f"waits from {day}", (parts, draws))))
        weekdays = streams.uniform(f"weekdays from {day}", (parts, draws))
        paid = day + np.searchsorted(lags, waits) + (0 if billing.cycle else np.floor(7 * weekdays))
        np.add.at(flows, (np.minimum(paid // 7, weeks).astype(int), np.arange(draws)), amounts / parts)
    return flows[:weeks]


def _refuse_repeated_receipts(ledger: Invoices, past: dict[str, Payments], history: Movements) -> None:
    """Refuse a category of the history whose receipts are the invoices' own."""
    for name, (dates, amounts) in past.items():
        start = max(history.date.min(), history.date.max() - 7 * _COMPARED_WEEKS + 1)
        weeks = int(history.date.max() - start) // 7 + 1
        invoiced = by_week(ledger.paid - start, ledger.amount, weeks)
        banked = by_week(dates - start, np.maximum(amounts, 0), weeks)
        message = (
            'history has receipts under "{}" that follow the invoices\' payments, and would be counted twice. '
            "Give them a category of their own and name it in receipts. If they are other money, split the category."
        )
        # Unrelated steady receipts of the same size are as near to the invoices' average as to their weeks.
        apart = np.abs(invoiced - banked).sum()
        follows = apart <= _SAME_MONEY * np.abs(invoiced.mean() - banked).sum()
        agrees = abs(invoiced.sum() - banked.sum()) <= _SAME_TOTAL * invoiced.sum()
        refuse(invoiced.any() and (follows or agrees), message, name)


def facility(balances: Array, minimum: Floats, level: Floats) -> Floats:
    """Return the least credit that keeps a share `level` of the paths at the minimum. Axes: path, period."""
    return np.maximum(minimum + np.quantile(-balances.min(axis=1), level, method="inverted_cdf"), 0)


def first_under(balances: Array, minimum: float) -> Array:
    """Return the chance that each period is the first to end under the minimum. Axes of `balances`: path, period."""
    gone_under = np.logical_or.accumulate(balances < minimum, axis=1).sum(axis=0)
    return np.asarray(np.diff(gone_under, prepend=0) / len(balances))
