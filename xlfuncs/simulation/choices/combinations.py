"""Every combination of a model's listed options, run on the same draws from one compilation."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.simulation import verify
from xlfuncs.simulation.choices.candidates import Candidate, Candidates
from xlfuncs.simulation.choices.choice import Choice, chosen
from xlfuncs.simulation.chunks import Progress, Trials, run_all
from xlfuncs.simulation.draws import Hypercube, Uniforms
from xlfuncs.simulation.method import Method
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.workbook.vectorized.program import Outputs, Program

MAX_COMBINATIONS = 1000
"""Nobody reads a longer table, and a search finds the best of more far sooner."""
_FEWEST_EXTREMES = 2  # checked in each combination


class Combinations(NamedTuple):
    choices: list[Choice]  # those with a list
    listed: list[tuple[Value, ...]]
    at_rest: tuple[Value, ...]

    @classmethod
    def of(cls, choices: Sequence[Choice]) -> "Combinations":
        listing = [choice for choice in choices if len(choice.options) > 1]
        factors = _factors(listing)
        if (count := math.prod(map(len, factors))) > MAX_COMBINATIONS:
            named = ", ".join(f"{each.label} ({len(each.options):,}, in {each.address})" for each in listing[:5])
            raise InputError(
                f"The options of {named}{' and others' * (len(listing) > 5)} make {count:,} combinations, and a"
                f" simulation compares up to {MAX_COMBINATIONS:,}. List fewer, or search them with xlfuncs optimize."
            )
        merged = (
            {at: value for setting in settings for at, value in setting.items()} for settings in product(*factors)
        )
        listed = [tuple(case[at] for at in range(len(listing))) for case in merged]
        return cls(listing, listed, tuple(each.base for each in listing))

    @property
    def base(self) -> int:
        """Which of `cases` the model shows at rest."""
        typed = [[(type(value), value) for value in case] for case in (*self.listed, self.at_rest)]  # TRUE is not 1.
        return typed.index(typed[-1])

    @property
    def cases(self) -> list[tuple[Value, ...]]:
        """The combinations, and then the base if it is none of them."""
        return self.listed if self.base < len(self.listed) else [*self.listed, self.at_rest]


def _factors(choices: Sequence[Choice]) -> list[list[dict[int, Value]]]:
    """Return the lists of settings to combine. A setting has the values of some choices, by their positions.

    Each CHOICE is a list of its own. All the RiskSimtables are one, since @RISK takes their values in step.
    """
    tables = {at: choice for at, choice in enumerate(choices) if choice.scenarios}
    factors = {at: [{at: each} for each in choice.options] for at, choice in enumerate(choices) if at not in tables}
    if len({len(choice.scenarios) for choice in tables.values()}) > 1:
        sizes = ", ".join(f"{len(choice.scenarios):,} in {choice.address}" for choice in tables.values())
        raise InputError(
            f"The lists of RiskSimtable are taken in step, but differ in length: {sizes}. Give each one value for"
            " every simulation, or use CHOICE to compare every combination."
        )
    if tables:
        rows = zip(*(choice.scenarios for choice in tables.values()), strict=True)
        distinct = {(row, *map(type, row)): row for row in rows}  # TRUE is not 1.
        factors[min(tables)] = [dict(zip(tables, row, strict=True)) for row in distinct.values()]
    return [factors[at] for at in sorted(factors)]


class _Sweep(NamedTuple):
    """Runs a chunk of trials for every case. What no choice moves is worked out once."""

    model: Candidates
    cases: Sequence[Candidate]

    @property
    def seconds_a_trial(self) -> float:
        return self.model.seconds_a_trial(len(self.cases))

    @property
    def memory(self) -> int:
        return self.model.program.memory

    def chunk(self, trials: int) -> int:
        return self.model.program.chunk(trials)

    def run(self, parameters: Uniforms, count: int) -> Outputs:
        shared, every = self.model.shared(parameters, count), Outputs([], {})
        for case in self.cases:
            values, slow = self.model.one(case, shared, count)
            every.values.extend(values)
            every.slow.update(slow)
        return every


class ComparingMethod(Method):
    """Its trials have a row for each target of the first case, then of the second, and so on."""

    def __init__(self, prepared: Prepared, combinations: Combinations) -> None:
        super().__init__(prepared, combinations.choices)
        self._combinations = combinations

    def _at_base(self, program: Program) -> Program:
        return Candidates(program, len(self._prepared.found.draws)).alone(self._combinations.at_rest)

    def trials(self, draws: Hypercube, cluster: str | None, progress: Progress | None) -> Trials:
        prepared, cases = self._prepared, self._combinations.cases

        def checked(program: Program) -> Trials:
            model = Candidates(program, len(draws.keys))
            trials = run_all(_Sweep(model, cases), draws, cluster, progress)
            # The cases share one run's allowance of checks, but each has a trial of it and its own extremes.
            spread = sorted(verify.evenly(draws.trials, len(prepared.varying), len(draws.keys)))
            extremes, self._checked = max(_FEWEST_EXTREMES, verify.MOST_EXTREMES // len(cases)), 0
            for number, values in enumerate(trials.values.reshape(len(cases), -1, draws.trials)):
                sample = {*spread[number % len(spread) :: len(cases)], *verify.extremes(values, extremes)}
                self.recalculation.choose(chosen(self._choices, cases[number]))
                verify.check(model.alone(cases[number]), draws, values, sample, self.recalculation)
                self._checked += len(sample)
            return trials

        scalar = prepared.scalar_model._replace(cases=[chosen(self._choices, case) for case in cases])
        trials = self.as_arrays(checked) or run_all(scalar, draws, cluster, progress)
        self.recalculation.choose({})
        self.recalculation.trial({})  # What is read after the run finds the workbook at rest.
        return trials
