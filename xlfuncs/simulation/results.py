"""What a simulation gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.cells.values import Value
from xlfuncs.simulation.choices.choice import Choice
from xlfuncs.simulation.choices.results import Comparison
from xlfuncs.workbook.model import Problem


class Input(NamedTuple):
    """A draw, with its distribution as it stands at rest."""

    label: str
    address: str
    distribution: str
    low: float  # its 10th percentile
    high: float  # its 90th
    tied_by: str  # the address of the cell that correlates it with others, if any


class Swing(NamedTuple):
    """An outcome with one input at its 10th and at its 90th percentile and the others at rest. NaN is no number."""

    input: Input
    low: float
    high: float


class Driver(NamedTuple):
    """An input that explains a part of an outcome's variance over the trials."""

    input: Input
    share: float  # of the variance, from 0 to 1. Correlated inputs each count what they have in common.
    low: float  # the outcome's mean over the trials in which the input is lowest
    high: float  # and over those in which it is highest


class Series(NamedTuple):
    """Marks an outcome as one period of an outcome over time."""

    name: str
    index: int  # type: ignore[assignment]  # from 0. It hides tuple.index.
    period: Value


@dataclass(frozen=True)
class Outcome:
    name: str
    address: str
    at_rest: Value
    values: NDArray[np.float64]  # for each trial, and NaN where it ended in an error
    errors: dict[str, int]  # how many trials ended in each error
    _swing: Callable[[], tuple[list[Swing], int]] = field(repr=False, compare=False)
    drivers: list[Driver] = field(default_factory=list)  # from the largest share
    target: float | None = None
    series: Series | None = None
    stored: dict[str, float] = field(default_factory=dict)  # the statistics that @RISK stored for it

    @property
    def swings(self) -> list[Swing]:
        """Those of the inputs that move it most, from the widest. One that breaks it leads them. Found on first use."""
        return self._swing()[0]

    @property
    def moved_by(self) -> int:
        """How many inputs move it at all when each is swung alone."""
        return self._swing()[1]


class Statistic(NamedTuple):
    """The value of an @RISK statistic, such as RiskMean."""

    address: str
    value: Value


@dataclass(frozen=True)
class Simulation:
    trials: int
    seed: int
    inputs: list[Input]
    outcomes: list[Outcome]
    statistics: list[Statistic]
    notes: list[str]  # such as which cell slowed the run, and how many trials were checked
    problems: list[Problem]  # of the workbook at rest
    warnings: list[str] = field(default_factory=list)  # problems that fail the run
    choices: list[Choice] = field(default_factory=list)  # `outcomes` has each of them at its base
    comparison: Comparison | None = None  # if any choice lists two options or more
