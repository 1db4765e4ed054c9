"""When invoices are paid: a survival curve for each customer, pulled towards that of all customers.

Time is counted in days from the due date. An invoice is at risk from the day it is raised, and an open one is censored
(Kaplan and Meier, 1958). Each customer's counts are topped up with a few invoices' worth of everyone's, in the manner
of a Dirichlet process prior (Susarla and Van Ryzin, 1976). What the curve leaves over is never paid. Habits
change, so recent invoices count for more.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine import streams
from xlfuncs.engine.checks import Array, Mask, refuse

Days = NDArray[np.intp]

_EARLIEST, _LATEST = -364, 727
"""Days from the due date are clipped to these, a whole number of weeks apart: a year early and two years late."""
_SPAN = _LATEST - _EARLIEST + 1
_NEVER_PAID = 0.5
"""Jeffreys' half an invoice that is never paid, so that a clean record does not make payment certain."""
_PRIOR_SIZES = 2.0 ** np.arange(11)
"""How many invoices' worth of everyone's record a customer may be given. The likeliest is used."""
HALF_LIFE = 180.0
"""An invoice counts half as much as one that is due this many days later. benchmarks/receivables.py compares others."""
_MOST_HALVINGS = 20
"""Smaller weights would be lost in the rounding of a running sum."""
_MONTH = 30
_BLOCK = 500
"""Invoices are drawn so many at a time, which bounds the memory."""


class Invoices(NamedTuple):
    """A sales ledger. Dates are day numbers, and `paid` is infinite while an invoice is open."""

    customers: list[str]
    customer: Days
    """Each invoice's place in `customers`."""
    raised: Array
    due: Array
    amount: Array
    paid: Array

    def known_on(self, day: float) -> "Invoices":
        """Return the ledger as it stood at the end of a day."""
        paid = np.where(self.paid <= day, self.paid, np.inf)
        rows = self.raised <= day
        columns = self.customer[rows], self.raised[rows], self.due[rows], self.amount[rows], paid[rows]
        return Invoices(self.customers, *columns)

    @property
    def is_open(self) -> Mask:
        return np.asarray(np.isinf(self.paid))


class Habits:
    """How each customer pays, learned from a ledger as it stood on the day `as_of`."""

    def __init__(self, ledger: Invoices, as_of: float, half_life: float = HALF_LIFE) -> None:
        self.ledger, self.as_of = ledger, as_of
        self._is_sale = ledger.amount > 0  # A credit note says nothing of how soon a customer pays.
        message = "invoices has none that was paid by as_of. Add the past year's paid invoices, to learn from."
        refuse(not (self._is_sale & ~ledger.is_open).any(), message)
        self._recency = self._is_sale * 0.5 ** np.clip((as_of - ledger.due) / half_life, -1, _MOST_HALVINGS)
        self._entry = _place(ledger.raised - ledger.due)
        self._exit = _place(np.clip(ledger.paid, ledger.raised, as_of) - ledger.due)
        order = np.argsort(ledger.customer, kind="stable")
        self._rows = np.split(order, np.flatnonzero(np.diff(ledger.customer[order])) + 1)
        paid, at_risk = self._recent_tally(order)
        self._all_paid, self._all_at_risk = paid / self._is_sale.sum(), (at_risk + _NEVER_PAID) / self._is_sale.sum()
        self.prior_size = self._likeliest_prior_size()
        self.correlation = self._common_correlation()

    def _tally(self, rows: Days, weights: Array | Mask, step: int = 1) -> tuple[Array, Array]:
        """Return the weight of the invoices that were paid in each period of `step` days, and that could have been."""
        own, size = weights[rows].astype(float), _SPAN // step
        entry, leaving = self._entry[rows] // step, self._exit[rows] // step
        changes = np.bincount(entry, own, size + 1) - np.bincount(leaving + 1, own, size + 1)
        paid = np.bincount(leaving, own * np.isfinite(self.ledger.paid[rows]), size)
        return paid.astype(float), changes.cumsum()[:size].astype(float)

    def _recent_tally(self, rows: Days) -> tuple[Array, Array]:
        """Return how many invoices would have been paid on each day at recent habits, and how many could have been.

        The weights move only the share that is paid. If they shrank the counts too, a small ledger would lose what
        it knows of long waits, which only its old invoices have had.
        """
        at_risk = self._tally(rows, self._is_sale)[1]
        paid, weight = self._tally(rows, self._recency)
        return at_risk * paid / np.where(paid > 0, np.maximum(weight, paid), 1), at_risk

    def _likeliest_prior_size(self) -> float:
        """Maximize the beta-binomial likelihood of the customers' counts. Weeks are used, since days are too sparse."""
        paid, at_risk = self._tally(np.arange(len(self._is_sale)), self._is_sale, 7)
        weeks = paid > 0
        sizes = _PRIOR_SIZES[:, None] / self._is_sale.sum()
        alpha, beta = sizes * paid[weeks], sizes * (at_risk - paid + _NEVER_PAID)[weeks]
        likelihood = -len(self._rows) * special.betaln(alpha, beta).sum(axis=1)
        for rows in self._rows:
            paid, at_risk = self._tally(rows, self._is_sale, 7)
            likelihood += special.betaln(alpha + paid[weeks], beta + (at_risk - paid)[weeks]).sum(axis=1)
        return float(_PRIOR_SIZES[likelihood.argmax()])

    def _hazard(self, record: Days) -> Array:
        """Return the chance that one customer pays an invoice on each day, if it has not yet."""
        paid, at_risk = self._recent_tally(record)
        hazard = (paid + self.prior_size * self._all_paid) / (at_risk + self.prior_size * self._all_at_risk)
        hazard[[0, -1]] = 0  # The ends stand for all the days beyond them.
        return np.asarray(hazard)

    def _common_correlation(self) -> float:
        """Return the correlation of the waits of invoices raised in the same month, as normal scores.

        An open invoice takes the mean score of the waits that are longer than its own.
        """
        scores = np.zeros(len(self._is_sale))
        is_open = self.ledger.is_open
        for rows in self._rows:
            logs = np.append(0, np.log1p(-self._hazard(rows)).cumsum())
            before, after = (np.exp(logs[self._exit[rows] + day] - logs[self._entry[rows]]) for day in (0, 1))
            longer = np.exp(-(special.ndtri(after) ** 2) / 2) / np.sqrt(2 * np.pi) / after
            scores[rows] = np.where(is_open[rows], longer, -special.ndtri((before + after) / 2))
        counted = self._is_sale & np.isfinite(scores)
        scores, months = scores[counted], ((self.as_of - self.ledger.raised[counted]) // _MONTH).astype(int)
        sizes = np.bincount(months)
        products = np.square(np.bincount(months, scores)).sum() - np.square(scores).sum()
        return float(np.clip(products / max(sizes @ (sizes - 1), 1), 0, 1))

    def with_common_pace(self, scores: Array) -> Array:
        """Return normal scores of waits, tied to the pace that all customers share. The last axis is the draw."""
        pace = streams.normal("pace of all customers", scores.shape[-1])
        return np.asarray(self.correlation**0.5 * pace + (1 - self.correlation) ** 0.5 * scores)

    def _curves(self, chosen: Mask, starts: Array, days: int) -> Iterator[tuple[Days, int, Array]]:
        """Yield one customer's chosen invoices, the size of its record, and their chances of having been paid.

        Each invoice is unpaid before its day in `starts`. The chances' axes: invoice, day from that one on.
        """
        for record in self._rows:
            if not len(rows := record[chosen[record]]):
                continue
            hazard = self._hazard(record)
            for block in np.split(rows, range(_BLOCK, len(rows), _BLOCK)):
                ahead = _place((starts - self.ledger.due)[block, None] + np.arange(days))
                yield block, len(record), 1 - np.cumprod(1 - hazard[ahead], axis=1)

    def _open_curves(self, days: int) -> Iterator[tuple[Days, int, Array]]:
        return self._curves(self.ledger.is_open, np.full(len(self._is_sale), self.as_of + 1), days)

    def chances(self, days: int) -> Array:
        """Return each invoice's chance of being paid in the coming days. It is 0 for one that is paid already."""
        chances = np.zeros(len(self._is_sale))
        for rows, _, curves in self._open_curves(days):
            chances[rows] = curves[:, -1]
        return chances

    def lags(self, chosen: Mask, days: int) -> Array:
        """Return the share of new invoices' value that is paid by each day of their age, if they are like `chosen`."""
        chosen = chosen & self._is_sale
        paid = np.zeros(days)
        for rows, _, curves in self._curves(chosen, self.ledger.raised, days):
            paid += self.ledger.amount[rows] @ curves
        return np.asarray(paid / self.ledger.amount[chosen].sum())

    def receipts(self, weeks: int, draws: int) -> Array:
        """Return possible receipts from the open invoices. Axes: week, draw.

        A Gaussian copula ties one customer's invoices together, as far as its curve is uncertain, and all customers'
        as far as they have been early or late together.
        """
        receipts = np.zeros((weeks, draws))
        for rows, record, curves in self._open_curves(7 * weeks):
            name = f"customer {self.ledger.customers[self.ledger.customer[rows[0]]]}"
            shared = 1 / (1 + record + self.prior_size)
            own = streams.normal(f"{name} from row {rows[0]}", (len(rows), draws))
            scores = self.with_common_pace(shared**0.5 * streams.normal(name, draws) + (1 - shared) ** 0.5 * own)
            for week, limits in enumerate(special.ndtri(curves[:, 6::7]).T):
                receipts[week] += self.ledger.amount[rows] @ (scores < limits[:, None])
        return np.diff(receipts, axis=0, prepend=0)


def _place(days_late: Array) -> Days:
    return np.asarray(np.clip(days_late, _EARLIEST, _LATEST) - _EARLIEST, np.intp)
