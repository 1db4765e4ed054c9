"""The comparison of a model's listed options, put together from the trials of every combination."""

from collections.abc import Callable, Sequence
from functools import partial

from xlfuncs.errors import InputError
from xlfuncs.simulation.choices.combinations import Combinations
from xlfuncs.simulation.choices.ranking import Evidence, rank
from xlfuncs.simulation.choices.results import Compared, Comparison
from xlfuncs.simulation.chunks import Trials
from xlfuncs.simulation.preparation import Prepared

_MOST_NAMED = 8


def minimized(prepared: Prepared, names: Sequence[str]) -> set[str]:
    """Return the outcomes for which lower is better. The name of an outcome over time stands for all its periods."""
    found: set[str] = set()
    for name in [names] if isinstance(names, str) else names:
        named = {
            each.name
            for each in prepared.marked.values()
            if name.strip().casefold() in (each.name.casefold(), (each.series or each).name.casefold())
        }
        if not named:
            known = [*dict.fromkeys((each.series or each).name for each in prepared.marked.values())]
            raise InputError(f"minimize is {name} but must name an outcome, such as {', '.join(known[:_MOST_NAMED])}.")
        found |= named
    return found


def compare(
    prepared: Prepared, combinations: Combinations, trials: Trials, evidence: Callable[[int], Evidence], costs: set[str]
) -> Comparison:
    """Return each outcome under every combination. `evidence` gives a target's inputs."""
    count, width = len(combinations.listed), len(prepared.targets)
    outcomes, rows = [], {target: row for row, target in enumerate(prepared.targets)}
    for name, target in prepared.outcomes:
        every = slice(rows[target], count * width, width)
        values, errors = trials.values[every], [dict(sorted(each.items())) for each in trials.errors[every]]
        ranking = partial(rank, values, evidence(rows[target]).learning)
        outcomes.append(Compared(name, values, errors, name in costs, ranking))
    base = combinations.base if combinations.base < count else None
    return Comparison([choice.label for choice in combinations.choices], combinations.listed, base, outcomes)


def failures(comparison: Comparison) -> list[str]:
    """Return a warning for each outcome that fails under a combination other than the base, which reports its own."""
    found = []
    for outcome in comparison.outcomes:
        if failed := [at for at, errors in enumerate(outcome.errors) if errors and at != comparison.base]:
            pairs = zip(comparison.choices, comparison.combinations[failed[0]], strict=True)
            case = ", ".join(
                f"{name} = {f'{value:.15g}' if isinstance(value, float) else value}" for name, value in pairs
            )
            errors = outcome.errors[failed[0]]
            more = f", and fails with {len(failed) - 1:,} more of the combinations" if len(failed) > 1 else ""
            found.append(
                f"{outcome.name} ends in {' or '.join(errors)} in {sum(errors.values()):,} trials with {case}{more}."
                " The comparison leaves out what fails, so guard the formula in the model."
            )
    return found


def range_notes(prepared: Prepared) -> list[str]:
    """Return a note on the choices that are ranges, which a simulation does not vary."""
    ranges = [choice.label for choice in prepared.choices if not choice.options]
    named = ", ".join(ranges[:_MOST_NAMED]) + " and others" * (len(ranges) > _MOST_NAMED)
    return [f"A range of options stays at its base: {named}. Search it with xlfuncs optimize."] if ranges else []
