"""What a simulation gives back about a model's listed options."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array

CLEAR_LEAD = 1.96
"""A lead of more standard errors than this is beyond simulation error, at 95%."""


class Learning(NamedTuple):
    """What it is worth to learn one input before choosing: its expected value of partial perfect information."""

    label: str
    address: str
    value: float  # in the outcome's units, and above 0 whichever direction is best


@dataclass(frozen=True)
class Ranking:
    """The combinations of one outcome, for one direction of "best". Each array has a number for each combination."""

    order: list[int]  # the combinations from the best mean. One with no number in any trial is left out.
    chance_best: Array  # the share of the trials in which it is best. A tie is shared.
    behind: Array  # how far its mean is from the best's, 0 or more
    behind_error: Array  # the standard error of that, from the differences trial by trial
    perfect_information: float  # what it is worth to learn every input before choosing
    _learn: Callable[[], list[Learning]] = field(repr=False, compare=False)

    @property
    def best(self) -> int:
        return self.order[0]

    @property
    def lead(self) -> float:
        """How far the best is ahead of the next."""
        return float(self.behind[self.order[:2][-1]])

    @property
    def lead_error(self) -> float:
        return float(self.behind_error[self.order[:2][-1]])

    @property
    def is_clear(self) -> bool:
        """Whether the best leads every other by more than simulation error."""
        others = self.order[1:]
        return bool(others) and bool((self.behind[others] > CLEAR_LEAD * self.behind_error[others]).all())

    @cached_property
    def learning(self) -> list[Learning]:
        """The inputs whose value is beyond chance, from the most valuable. Found on first use."""
        return self._learn()


@dataclass(frozen=True)
class Compared:
    """One outcome under every combination."""

    name: str
    values: Array  # Axes: combination, trial. NaN where a trial ended in an error.
    errors: list[dict[str, int]]  # for each combination, how many trials ended in each error
    minimize: bool  # whether lower is taken as better
    _rank: Callable[[bool], Ranking | None] = field(repr=False, compare=False)

    @cached_property
    def higher(self) -> Ranking | None:
        """The ranking if higher is better. There is none if under two trials gave a number for every combination."""
        return self._rank(False)

    @cached_property
    def lower(self) -> Ranking | None:
        return self._rank(True)

    @property
    def ranking(self) -> Ranking | None:
        """The ranking in the direction that is taken."""
        return self.lower if self.minimize else self.higher


class Comparison(NamedTuple):
    """Every combination of the listed options, on the same draws."""

    choices: list[str]  # the labels of the choices that have a list
    combinations: list[tuple[Value, ...]]  # each has an option of each of those
    base: int | None  # the combination that the model shows at rest, if it is one of them
    outcomes: list[Compared]  # in the order of the simulation's
