"""Simulate a workbook, and write its results as another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlfuncs.cells.values import Value
from xlfuncs.reports.model_run import ModelRun
from xlfuncs.runtime.blas import ONE_BLAS_THREAD

if TYPE_CHECKING:
    from xlfuncs.simulation import Simulation


@dataclass(frozen=True)
class Simulated:
    """What `simulate` wrote and found."""

    path: Path
    headlines: list[str]
    """What each outcome comes to, in words. An outcome over time has one for all its periods. Where the model
    lists options, the sentences that compare them come first."""
    results: dict[str, Any]
    """What `--json` prints."""
    problems: list[str]
    notes: list[str]
    simulation: "Simulation"
    """Every trial of every outcome."""


@ONE_BLAS_THREAD
def simulate(
    book: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    trials: int | None = None,
    seed: int = 1,
    outcome: str | Sequence[str] = (),
    set: Mapping[str, Value | date] | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    name: str | None = None,
    minimize: str | Sequence[str] = (),
) -> Simulated:
    """Simulate a workbook or a template, and write the results, by default as NAME-simulation.xlsx beside it.

    `outcome` names cells or ranges to report besides those that call OUTCOME. `progress` is called with the trials
    done and their total. `name` is what the results call the workbook, if not by its file's name. Options are
    ranked by the highest mean, except on the outcomes that `minimize` names.
    """
    from xlfuncs.reports.simulation.findings import findings
    from xlfuncs.reports.simulation.options import base_text, compared_outcomes
    from xlfuncs.reports.simulation.over_time import grouped
    from xlfuncs.reports.simulation.sheets import clipped
    from xlfuncs.reports.simulation.tabs import MOST_COMPARISONS, results_workbook
    from xlfuncs.simulation import run

    job = ModelRun(book, output, set or {}, name, kind="simulation")
    cells = (outcome,) if isinstance(outcome, str) else tuple(outcome)
    costs = (minimize,) if isinstance(minimize, str) else tuple(minimize)
    simulation = run(job.model, trials, seed, cells, cluster, progress, costs)
    found = findings(simulation, job.model)
    compared = compared_outcomes(simulation, found)
    problems = [
        *simulation.warnings,
        *filter(None, (each.problem for each in grouped(found))),
        *map(str, simulation.problems),
    ]
    job.write(results_workbook(job, simulation, found, compared, problems))

    results: dict[str, Any] = {"trials": simulation.trials, "outcomes": {each.name: each.figures for each in found}}
    if simulation.statistics:
        results["statistics"] = dict(simulation.statistics)
    headlines = [each.headline for each in grouped(found)]
    if simulation.choices:
        results["choices"] = {choice.label: choice.base for choice in simulation.choices}
        headlines = [f"With {clipped(base_text(simulation), 60)}: {headline}" for headline in headlines]
    if simulation.comparison:
        results["comparison"] = {each.name: each.figures for each in compared}
        verdicts = [f"{each.headline} {each.learning_sentence}".strip() for each in compared[:MOST_COMPARISONS]]
        headlines[:0] = verdicts or ["Every option gives the same outcomes. Check that they depend on the CHOICE."]
    return Simulated(job.path, headlines, results, problems, simulation.notes, simulation)
