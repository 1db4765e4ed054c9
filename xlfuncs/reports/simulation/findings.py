"""What an outcome's trials come to. Each figure is of the trials that gave a number, and says so if some did not."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from xlfuncs.reports.simulation import estimates
from xlfuncs.reports.simulation.amounts import Amounts, Shown, chance_text, order
from xlfuncs.reports.simulation.estimates import Estimate, Ranked
from xlfuncs.simulation import Input, Outcome, Simulation
from xlfuncs.workbook import Book

TAIL = 0.05
"""The share of the trials that `tail_mean` averages: those beyond one end of the 90% range."""
UNSETTLED = "not settled"

_RARE = 0.25
"""With no more than this share of the trials off one value, percentiles mostly repeat that value."""
_BUILT_IN_PERCENTS = (9, 10)
_MOST_FORMATS = 1000  # Each takes a search of its sheet. Later cells show as plain numbers.


class Shape(Enum):
    """The kind of an outcome's distribution, which decides its key figures. The first that fits is taken."""

    NO_NUMBER = auto()
    FIXED = auto()
    YES_OR_NO = auto()
    RARE = auto()  # one value in most trials, as a rare loss has 0
    HEAVY_TAIL = auto()
    NEVER_NEGATIVE = auto()  # as a cost is
    MAY_BE_NEGATIVE = auto()  # or has a floor to stay above


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    name: str
    ranked: Ranked
    mean: float
    sd: float
    percent: bool  # the model shows it as a percentage

    def percentile(self, share: float) -> float:
        """As PERCENTILE.INC gives it."""
        return estimates.percentile(self.ranked, share)

    @property
    def failed(self) -> int:
        return self.outcome.values.size - self.ranked.size

    @cached_property
    def _unseen(self) -> float:
        return estimates.unseen_tail(self.ranked)

    @property
    def error(self) -> float:
        """The standard error of the mean, from the trials' own spread. It understates a heavy tail's."""
        return self.sd / math.sqrt(self.ranked.size)

    @property
    def under_zero(self) -> float:
        return int(np.searchsorted(self.ranked, 0)) / self.ranked.size

    @property
    def target(self) -> float | None:
        return self.outcome.target

    @property
    def above_target(self) -> float | None:
        """The chance of passing the target. A trial that only meets it does not count."""
        if self.target is None or not self.ranked.size:
            return None
        return int(np.count_nonzero(self.ranked > self.target)) / self.ranked.size

    @property
    def target_is_floor(self) -> bool:
        """Whether the target lies under both the value at rest and the median, as a covenant's minimum does."""
        at_rest = self.outcome.at_rest
        if self.target is None or not self.ranked.size or not isinstance(at_rest, float):
            return False
        return self.target < min(at_rest, self.percentile(0.5))

    @property
    def under_target(self) -> float:
        return int(np.searchsorted(self.ranked, self.target or 0)) / self.ranked.size

    @property
    def yes_or_no(self) -> bool:
        return self.shape is Shape.YES_OR_NO

    @property
    def unusual(self) -> float:
        """The share of the trials that differ from the median."""
        return 1 - estimates.count_of(self.ranked, self.percentile(0.5)) / self.ranked.size

    @cached_property
    def shape(self) -> Shape:
        if not self.ranked.size:
            return Shape.NO_NUMBER
        if not self.sd:
            return Shape.FIXED
        if np.isin(self.ranked, (0, 1)).all():
            return Shape.YES_OR_NO
        if self.unusual <= _RARE:
            return Shape.RARE
        if self._unseen:
            return Shape.HEAVY_TAIL
        return Shape.NEVER_NEGATIVE if self.ranked[0] >= 0 and not self.target_is_floor else Shape.MAY_BE_NEGATIVE

    @property
    def tail_is_high(self) -> bool:
        """Whether the tail to watch is the high one, as a cost's is, or the low one, as a profit's is."""
        if self.shape in (Shape.RARE, Shape.HEAVY_TAIL):
            return self.mean >= self.percentile(0.5)
        return bool(self.ranked[0] >= 0) and not self.target_is_floor

    @cached_property
    def _tail(self) -> Estimate:
        if self.tail_is_high:
            return estimates.upper_tail_mean(self.ranked, TAIL, self._unseen)
        mirrored = estimates.upper_tail_mean(-self.ranked[::-1], TAIL, self._unseen)
        return Estimate(-mirrored.value, mirrored.error)

    @property
    def tail_mean(self) -> float:
        return self._tail.value

    @property
    def tail_label(self) -> str:
        return f"Mean of the {'highest' if self.tail_is_high else 'lowest'} {TAIL:.0%}"

    def amounts(self, amount: float) -> Amounts:
        """Show three digits of the spread. Where all have one sign, a small amount keeps three of its own."""
        least, most = (self.ranked[0], self.ranked[-1]) if self.ranked.size else (0, 0)
        spread = most - least and (self.percentile(0.95) - self.percentile(0.05) or most - least)
        last = order(spread or amount) - 2
        if least >= 0 or most <= 0:
            last = min(last, order(amount or spread) - 2)
        whole = amount == round(amount) and least == round(least) and most == round(most)
        return Amounts(max(last, 0 if whole else order(amount) - 12), self.percent)

    def text(self, amount: float) -> str:
        """Word an amount that has no simulation error, such as the value at rest."""
        return self.amounts(amount).text(amount)

    def shown(self, estimate: Estimate) -> Shown:
        """Round a figure to the digits that its error supports. Where all have one sign, it keeps its first."""
        last = self.amounts(estimate.value).last
        if estimate.last_digit is None:
            return self.amounts(estimate.value).shown(estimate.value, rounded=False)
        last = max(last, estimate.last_digit)
        if self.ranked[0] >= 0 or self.ranked[-1] <= 0:
            last = min(last, order(estimate.value))
        return Amounts(last, self.percent).shown(estimate.value)

    def _shown_mean(self, estimate: Estimate) -> Shown:
        return Shown(None, UNSETTLED, "General") if self._unseen and not estimate.has_a_digit else self.shown(estimate)

    @cached_property
    def shown_mean(self) -> Shown:
        return self._shown_mean(Estimate(self.mean, self.error + self._unseen))

    @property
    def shown_tail_mean(self) -> Shown:
        return self._shown_mean(self._tail)

    @property
    def shown_unusual_mean(self) -> Shown:
        """The mean of the trials that differ from the median: the size of a rare loss, when there is one."""
        others = self.ranked[self.ranked != self.percentile(0.5)]
        estimate = estimates.mean(others, self._unseen / self.unusual)
        return self._shown_mean(estimate if others.size > 1 else Estimate(estimate.value, abs(estimate.value)))

    def shown_percentile(self, share: float) -> Shown:
        return self.shown(estimates.quantile(self.ranked, share))

    def chance_text(self, share: float) -> str:
        """Word a share of the trials, in tens of percent where they are too few for more."""
        last = estimates.chance(share, self.ranked.size).last_digit
        rounded = round(share, 1)
        return f"about {rounded:.0%}" if last is not None and last >= -1 and 0 < rounded < 1 else chance_text(share)

    @property
    def target_text(self) -> str:
        """The target, with every digit that was typed."""
        return Amounts.exact(self.target or 0, self.percent).text(self.target or 0)

    @property
    def error_text(self) -> str:
        if math.isinf(error := self.error + self._unseen):
            return "unknown"
        last = order(error) - 1 if error else 0
        return Amounts(last, self.percent).shown(error).text

    @property
    def range_text(self) -> str:
        return f"{self.shown_percentile(0.05).text} to {self.shown_percentile(0.95).text}"

    @property
    def headline(self) -> str:
        if not self.ranked.size:
            return f"{self.name} ended in an error in every trial."
        return f"{f'Errors aside ({self.failed:,} trials), ' if self.failed else ''}{self.name} {self._answer()}."

    def _answer(self) -> str:
        mean, median = self.shown_mean, self.shown_percentile(0.5).text
        averages = f"averages {mean.text}, with a 90% range of {self.range_text}"
        passing = ""
        if self.target_is_floor:
            passing = f". The chance of falling under its target of {self.target_text} is "
            passing += self.chance_text(self.under_target)
        elif self.above_target is not None:
            passing = (
                f". The chance of passing its target of {self.target_text} is {self.chance_text(self.above_target)}"
            )
        if 0 < self.under_zero < 1 and self.target != 0:
            passing += f". The chance that it is under zero is {self.chance_text(self.under_zero)}"
        match self.shape:
            case Shape.FIXED:
                return f"is {self.text(self.mean)} in every trial{passing}"
            case Shape.YES_OR_NO:
                return f"is true (1) in {self.chance_text(self.mean)} of trials"
            case Shape.RARE:
                usually = f"is {median} in {self.chance_text(1 - self.unusual)} of trials"
                if mean.value is None or (size := self.shown_unusual_mean).value is None:
                    return f"{usually}. The rest have too heavy a tail for these trials to settle a mean{passing}"
                return f"{usually}. It averages {size.text} in the rest, and {mean.text} over all{passing}"
            case Shape.HEAVY_TAIL:
                rough = (
                    "these trials do not settle its mean" if mean.value is None else f"its mean is roughly {mean.text}"
                )
                spread = f"has a median of {median}, with a 90% range of {self.range_text}"
                return f"{spread}{passing}. Its tail is heavy: {rough}"
            case Shape.NEVER_NEGATIVE:
                p80 = self.shown_percentile(0.8).text
                return f"has an 80% chance of being {p80} or less (P80){passing}. It {averages}"
        return averages + passing

    @property
    def problem(self) -> str:
        if not self.failed:
            return ""
        counts = ", ".join(f"{code} in {count:,}" for code, count in self.outcome.errors.items())
        ending = "Its figures leave them out, and may be biased." if self.ranked.size else "It has no figures."
        trials = f"{self.failed:,} of {self.outcome.values.size:,} trials"
        return f"{self.outcome.address}: {self.name} ended in an error in {trials} ({counts}). {ending}"

    @property
    def figures(self) -> dict[str, Any]:
        """What `--json` prints, with every digit."""
        return self.statistics | {"drivers": {driver.input.label: driver.share for driver in self.outcome.drivers}}

    @property
    def statistics(self) -> dict[str, Any]:
        percentiles = {f"p{n}": self.percentile(n / 100) if self.ranked.size else None for n in (5, 10, 50, 80, 90, 95)}
        return {
            **({"mean": self.mean, "sd": self.sd} if self.ranked.size else {"mean": None, "sd": None}),
            **percentiles,
            "above_target": self.above_target,
            "errors": self.failed,
        }


def findings(simulation: Simulation, book: Book) -> list[Finding]:
    """Return a finding for each outcome, under a name of its own."""
    found: dict[str, Finding] = {}
    for outcome in simulation.outcomes:
        name = outcome.name
        while name in found:
            name += f" ({outcome.address})"
        ranked = np.sort(outcome.values[~np.isnan(outcome.values)])
        percent = len(found) < _MOST_FORMATS and _is_percent(book, outcome.address)
        found[name] = Finding(outcome, name, ranked, *estimates.moments(ranked), percent)
    return list(found.values())


def percent_inputs(simulation: Simulation, book: Book) -> set[Input]:
    """Return the inputs that the model shows as percentages. A large draw is only a part of such a cell."""
    small = (each for each in simulation.inputs[:_MOST_FORMATS] if max(abs(each.low), abs(each.high)) < 2)
    return {each for each in small if _is_percent(book, each.address)}


def _is_percent(book: Book, address: str) -> bool:
    code = book.number_format(address)
    return code in _BUILT_IN_PERCENTS or "0%" in str(code)
