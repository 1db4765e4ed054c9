"""Apply what the ledger cannot know, such as a price rise or a lost contract, to a baseline forecast.

Percents compound on the baseline, and amounts are then added. Adjustments are independent of each other and of the
baseline, so their expected effects are exact, and are not read from the paths.
"""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from xlfuncs.engine import streams
from xlfuncs.engine.checks import Array, Mask, refuse
from xlfuncs.engine.distributions import Distribution
from xlfuncs.engine.forecasting.calendar.calendars import Ints
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.pnl.ledgers import Ledger, month_name
from xlfuncs.engine.pnl.lines import HORIZON, futures

_NAMES_SHOWN = 8


class Adjustment(NamedTuple):
    """A change to one line, which happens or not once in each path, for all its months."""

    row: int
    first: int
    last: int | None
    """None is for good."""
    unit: str
    """Empty for every unit."""
    line: str
    size: Distribution
    is_percent: bool
    chance: float
    share: float | None
    """The part of an amount that falls on this ledger, where the ledger is one unit of a group."""
    note: str
    stream: str
    """The name of its random numbers, which is the same in a unit's table as in the group's."""

    def months(self, through: int) -> Mask:
        """Return whether it applies in each month ahead. The actuals hold its earlier months already."""
        return self.applies(through + 1 + np.arange(HORIZON))

    def applies(self, months: Ints) -> Mask:
        return np.asarray((months >= self.first) & (months <= (np.inf if self.last is None else self.last)))

    def by_unit(self, ledger: Ledger, shares: Array) -> Array:
        """Return the part of its size that each unit takes, given the units' shares of its line."""
        if self.unit:
            return np.asarray(np.arange(len(ledger.units)) == ledger.unit_places[self.unit.casefold()], float)
        return np.ones(len(ledger.units)) if self.is_percent else shares

    @property
    def scale(self) -> float:
        return 1.0 if self.is_percent or self.share is None else self.share

    def draws(self) -> Array:
        """Return its size in each path, which is 0 where it does not happen."""
        happens = streams.latin_hypercube(f"happens {self.stream}", DRAWS) < self.chance
        return np.asarray(happens * self.scale * self.size.quantile(streams.latin_hypercube(self.stream, DRAWS)))


def refuse_unknown(adjustments: Sequence[Adjustment], ledger: Ledger) -> None:
    """Refuse an adjustment for a line or a unit that neither the ledger nor the budget has."""
    for each in adjustments:
        if each.line.casefold() not in ledger.line_places and each.share is None:
            _refuse_name(each.row, "line", each.line, [line.name for line in ledger.lines])
        if each.unit and each.unit.casefold() not in ledger.unit_places:
            message = 'adjustments names the unit "{}" in row {}, but ledger has no units. Leave Unit blank.'
            refuse(not any(ledger.units), message, each.unit, each.row)
            _refuse_name(each.row, "unit", each.unit, ledger.units)


def _refuse_name(row: int, noun: str, name: str, known: Sequence[str]) -> None:
    near = get_close_matches(name, known, 1)
    listed = ", ".join(known[:_NAMES_SHOWN]) + ", ..." * (len(known) > _NAMES_SHOWN)
    hint = f"Did you mean {near[0]}?" if near else f"Use one of {listed}."
    refuse(True, 'adjustments names the {} "{}" in row {}, which is not in the ledger. {}', noun, name, row, hint)


def unadjusted_history(ledger: Ledger, adjustments: Sequence[Adjustment], through: int) -> Array:
    """Return the actuals as they would have been without the adjustments that have begun. Axes: unit, line, month.

    A baseline would otherwise learn such a change, and the adjustment would count it again.
    """
    history, shares = ledger.between(ledger.first, through), ledger.shares(through)
    months, started = np.arange(ledger.first, through + 1), np.logical_or.accumulate(history != 0, axis=2)
    message = (
        "adjustments has a Chance in row {}, which began in {}, so the actuals show whether it happened. "
        "If it did, clear the Chance. If not, delete the row or give a later From."
    )
    for each in sorted(adjustments, key=lambda each: each.is_percent):  # Amounts were added last, so they go first.
        line = ledger.line_places.get(each.line.casefold())
        if line is None or each.first > through:
            continue
        refuse(0 < each.chance < 1 and each.applies(months).any(), message, each.row, month_name(each.first))
        if each.chance < 1:
            continue
        change = np.outer(each.by_unit(ledger, shares[:, line]), each.applies(months)) * started[:, line]
        change *= each.scale * float(each.size.mean())
        if each.is_percent:
            history[:, line] /= np.where(change > -1, 1 + change, 1)
            for amounts, stopped in zip(history[:, line], change <= -1, strict=True):
                _fill_stoppage(amounts, np.flatnonzero(stopped & (amounts == 0)), ledger.first)
        else:
            history[:, line] -= change
    return history


def _fill_stoppage(amounts: Array, stopped: Ints, first_month: int) -> None:
    """Give the stopped months what was expected of them, since a fall of 100% leaves nothing to scale back."""
    if len(stopped):
        start = int(stopped[0])
        ahead = futures(np.trim_zeros(amounts[:start], "f"), first_month + start - 1).mean(axis=1)
        amounts[stopped] = ahead[(stopped - start) % HORIZON]


def adjusted_paths(baseline: Array, unit: str, adjustments: Sequence[tuple[Adjustment, Array]], through: int) -> Array:
    """Return one unit's line after the percents, each given with its draws. Axes: month ahead, draw."""
    paths = baseline
    for each, draws in adjustments:
        if each.is_percent and (not each.unit or each.unit.casefold() == unit.casefold()):
            paths = paths * (1 + each.months(through)[:, None] * draws)
    return paths


def expected(baseline: Array, adjustments: Sequence[Adjustment], ledger: Ledger, through: int) -> tuple[Array, Array]:
    """Return the expected amounts after the adjustments, and each one's effect on EBITDA if it happens.

    The axes of the amounts are unit, line and month ahead. Those of the effects are adjustment and month ahead. A
    percent's effect includes its compounding on the percents above it.
    """
    amounts, effects = baseline.copy(), np.zeros((len(adjustments), HORIZON))
    shares = ledger.shares(through)
    for place, each in sorted(enumerate(adjustments), key=lambda pair: not pair[1].is_percent):
        if (line := ledger.line_places.get(each.line.casefold())) is None:
            continue
        units = each.by_unit(ledger, shares[:, line])
        change = np.outer(units, each.months(through)) * each.scale * float(each.size.mean())
        if each.is_percent:
            change *= amounts[:, line]
        amounts[:, line] += each.chance * change
        effects[place] = ledger.lines[line].sign * change.sum(axis=0)
    return amounts, effects
