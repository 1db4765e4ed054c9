"""A search from start to end: prepare the model, search, check the winner, and score it on fresh draws."""

from collections.abc import Sequence
from contextlib import ExitStack

from xlfuncs.errors import InputError
from xlfuncs.simulation.choices.candidates import Candidates
from xlfuncs.simulation.choices.choice import Choice
from xlfuncs.simulation.descriptions import describe_inputs
from xlfuncs.simulation.method import Method
from xlfuncs.simulation.optimize.goals import Goal, Limit, parse_goal, parse_limit
from xlfuncs.simulation.optimize.measures import calculated_cells, measures
from xlfuncs.simulation.optimize.results import OnProgress, Optimization
from xlfuncs.simulation.optimize.scoring import Workers
from xlfuncs.simulation.optimize.study import Specification, Study, fresh_trials
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.simulation.run import MAX_VALUES, refuse_trials_or_seed
from xlfuncs.workbook import Book

DEFAULT_TRIALS = 2_000
MAX_TRIALS = 1_000_000
MAX_CHOICES, MAX_LIMITS = 2_000, 1_000
"""Finding a linear model's slopes takes a plan for each choice, so memory grows as their square."""


def optimize(
    book: Book,
    goal: str | Goal,
    maximize: bool,
    require: Sequence[str | Limit] = (),
    *,
    changing: Sequence[Choice] = (),
    equal_to: float | None = None,
    trials: int | None = None,
    seed: int = 1,
    cluster: str | None = None,
    progress: OnProgress | None = None,
) -> Optimization:
    """Find the best plan. What cannot be searched, or has no feasible plan, raises InputError.

    `changing` makes choices of plain cells. `equal_to` is Solver's "Value Of": it becomes the last limit, and any
    plan that meets the limits will do. `trials` is for each plan in the search.
    """
    trials = DEFAULT_TRIALS if trials is None else trials
    refuse_trials_or_seed(trials, MAX_TRIALS, seed)
    aim, limits = _read(goal, require, equal_to, ())
    if len(limits) > MAX_LIMITS:
        raise InputError(f"The search has {len(limits):,} limits, and it takes {MAX_LIMITS:,}. Drop or combine some.")
    goals = [aim, *(side for limit in limits for side in (limit.goal, limit.bound) if isinstance(side, Goal))]
    cells = calculated_cells(book, goals, {choice.place for choice in changing})
    prepared = Prepared(book, cells, changing)
    if not prepared.choices:
        raise InputError(f'{book.name} has no choice. Replace a number that you decide with =CHOICE("100 to 300").')
    if len(prepared.choices) > MAX_CHOICES:
        raise InputError(
            f"{book.name} has {len(prepared.choices):,} choices, and the limit is {MAX_CHOICES:,}. Fix some as numbers."
        )
    if prepared.found.draws and fresh_trials(trials) * len(prepared.targets) > MAX_VALUES:
        raise InputError(
            f"{fresh_trials(trials):,} fresh trials of {len(prepared.targets):,} outcomes are over the limit of"
            f" {MAX_VALUES:,} values. Ask for fewer trials, or mark fewer outcomes."
        )
    aim, limits = _read(goal, require, equal_to, [name for name, _ in prepared.outcomes])
    sign = 0 if equal_to is not None else -1 if maximize else 1
    spec = Specification(aim, maximize, limits, measures(prepared, aim, sign, limits, cells), trials, seed)
    with ExitStack() as stack:
        return _by_fastest_method(prepared, spec, Workers(stack, cluster), progress)


def _read(
    goal: str | Goal, require: Sequence[str | Limit], equal_to: float | None, outcomes: Sequence[str]
) -> tuple[Goal, list[Limit]]:
    aim = parse_goal(goal, outcomes) if isinstance(goal, str) else goal
    limits = [parse_limit(each, outcomes) if isinstance(each, str) else each for each in require]
    return aim, limits if equal_to is None else [*limits, Limit(aim, "=", equal_to)]


def _by_fastest_method(
    prepared: Prepared, spec: Specification, workers: Workers, progress: OnProgress | None
) -> Optimization:
    """Search with the compiled model until its checks agree, or else by whole recalculations."""
    inputs = describe_inputs(prepared)
    prepared.forecast_totals.refuse_separate_draws(inputs)
    method, draws = Method(prepared, prepared.choices), len(prepared.found.draws)
    study = Study(prepared, spec, inputs, method.recalculation, progress)
    found = method.as_arrays(lambda program: study.run(Candidates(program, draws), workers, []))
    return found or study.run(prepared.scalar_model, workers, [method.recalculation_note])
