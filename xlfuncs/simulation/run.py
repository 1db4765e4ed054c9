"""A simulation from start to end: prepare the model, run it, check it, and find what drives each outcome."""

import copy
from collections.abc import Sequence
from functools import cached_property, partial

from xlfuncs.errors import InputError
from xlfuncs.simulation import atrisk_results
from xlfuncs.simulation.choices.combinations import Combinations, ComparingMethod
from xlfuncs.simulation.choices.comparison import compare, failures, minimized, range_notes
from xlfuncs.simulation.choices.ranking import Evidence
from xlfuncs.simulation.chunks import Progress, Trials
from xlfuncs.simulation.descriptions import describe_inputs, forecast_futures
from xlfuncs.simulation.draws import Hypercube
from xlfuncs.simulation.drivers import find_drivers
from xlfuncs.simulation.method import Method
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.simulation.results import Input, Outcome, Simulation, Swing
from xlfuncs.simulation.sensitivity import Tornado
from xlfuncs.simulation.statistics import statistic_values
from xlfuncs.workbook import Book

DEFAULT_TRIALS = 10_000
MAX_TRIALS = 10_000_000
MAX_VALUES = 50_000_000
"""The most trials that are kept, over all outcomes."""


def run(
    book: Book,
    trials: int | None = None,
    seed: int = 1,
    outcomes: Sequence[str] = (),
    cluster: str | None = None,
    progress: Progress | None = None,
    minimize: Sequence[str] = (),
) -> Simulation:
    """Simulate a workbook. `outcomes` names cells to report besides those that it marks.

    Where options are compared, higher is better except for the outcomes that `minimize` names.
    `progress` is called with the trials done and their total. What cannot be simulated raises InputError.
    """
    if trials is None:
        trials = atrisk_results.iterations(book.model) or DEFAULT_TRIALS
    refuse_trials_or_seed(trials, MAX_TRIALS, seed)
    prepared = Prepared(book, outcomes)
    prepared.refuse_certainty()
    combinations, costs = Combinations.of(prepared.choices), minimized(prepared, minimize)
    if trials * (kept := len(prepared.targets) * len(combinations.cases)) > MAX_VALUES:
        under = f" under {len(combinations.listed):,} combinations of options" if combinations.choices else ""
        raise InputError(
            f"{trials:,} trials of {len(prepared.targets):,} outcomes{under} are over the limit of"
            f" {MAX_VALUES:,} values. Ask for {MAX_VALUES // kept:,} trials or fewer"
            f"{', or list fewer options' * bool(under)}."
        )
    described = describe_inputs(prepared)
    prepared.forecast_totals.refuse_separate_draws(described)
    forecasts = forecast_futures(prepared)
    method = ComparingMethod(prepared, combinations) if combinations.choices else Method(prepared)
    draws = Hypercube([draw.key for draw in prepared.found.draws], prepared.found.groups, trials, seed)
    cases, reach = method.trials(draws, cluster, progress), method.reach()
    at_base = slice(combinations.base * len(prepared.targets), (combinations.base + 1) * len(prepared.targets))
    every = Trials(cases.values[at_base], cases.errors[at_base], cases.slow)
    drivers = find_drivers(described, draws, forecasts, every.values, reach, method.rerun)
    swinging = _Swinging(book, outcomes, described)

    stored = atrisk_results.stored_statistics(book.model, prepared.found.statistics)
    reported, rows = [], {target: row for row, target in enumerate(prepared.targets)}
    for name, target in prepared.outcomes:
        row = rows[target]
        figures = method.base_case[row], every.values[row], dict(sorted(every.errors[row].items()))
        marked, theirs = (
            prepared.marked[target],
            {s.name: s.value for s in stored if (s.statistic.source, None) == target},
        )
        address, swings = prepared.model.address(target[0]), partial(swinging.of, row)
        reported.append(Outcome(name, address, *figures, swings, drivers[row], marked.target, marked.series, theirs))
    by_cell = {place: every.values[row] for (place, call), row in rows.items() if call is None}
    statistics = statistic_values(prepared.base, prepared.found.statistics, by_cell)
    notes, warnings = prepared.notes + method.notes(every), atrisk_results.disagreements(book.model, stored, by_cell)
    notes, comparison = notes + range_notes(prepared), None
    if combinations.choices:
        comparison = compare(
            prepared, combinations, cases, partial(Evidence, described, draws, forecasts, reach), costs
        )
        warnings = warnings + failures(comparison)
    problems = prepared.base.problems
    return Simulation(
        trials, seed, described, reported, statistics, notes, problems, warnings, prepared.choices, comparison
    )


def refuse_trials_or_seed(trials: int, most: int, seed: int) -> None:
    if not isinstance(trials, int) or not 2 <= trials <= most:
        raise InputError(f"trials is {trials} but must be a whole number from 2 to {most:,}.")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed is {seed} but must be a whole number, 0 or more.")


class _Swinging:
    """Swings each input when an outcome is first asked for its swings. It keeps the workbook as it was in the run."""

    def __init__(self, book: Book, outcomes: Sequence[str], inputs: list[Input]) -> None:
        self._book, self._outcomes, self._inputs = copy.copy(book), list(outcomes), inputs

    @cached_property
    def _tornadoes(self) -> list[Tornado]:
        return Method(Prepared(self._book, self._outcomes)).tornadoes()

    def of(self, target: int) -> tuple[list[Swing], int]:
        return self._tornadoes[target].swings(self._inputs)
