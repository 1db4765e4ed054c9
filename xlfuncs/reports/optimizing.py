"""Search a workbook for its best plan, and write the results as another."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.reports.model_run import ModelRun
from xlfuncs.reports.optimization.tabs import results_workbook
from xlfuncs.reports.optimization.wording import Wording
from xlfuncs.reports.simulation.findings import findings
from xlfuncs.runtime.blas import ONE_BLAS_THREAD
from xlfuncs.simulation import Simulation
from xlfuncs.simulation.optimize import run
from xlfuncs.simulation.optimize.excel_solver import read_request
from xlfuncs.simulation.optimize.results import OnProgress, Optimization, ScoredPlan


@dataclass(frozen=True)
class Optimized:
    """What `optimize` wrote and found."""

    path: Path
    headlines: list[str]
    """The best plan, what each limit costs, and whether it is proved best, in words."""
    results: dict[str, Any]
    """What `--json` prints."""
    problems: list[str]
    notes: list[str]
    optimization: Optimization
    """The plans, and every trial of every outcome at the best."""


@ONE_BLAS_THREAD
def optimize(
    book: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    maximize: str | None = None,
    minimize: str | None = None,
    require: str | Sequence[str] = (),
    trials: int | None = None,
    seed: int = 1,
    set: Mapping[str, Value | date] | None = None,
    cluster: str | None = None,
    progress: OnProgress | None = None,
    name: str | None = None,
) -> Optimized:
    """Find a workbook's best plan, and write the results, by default as NAME-optimization.xlsx beside it.

    Give one goal, such as "NPV" or "P10 of NPV", or none to run the workbook's Solver model. `require` has tests such
    as "Fits>=95%". `progress` is called with the stage, the plans tried and the best goal so far. `name` is
    what the results call the workbook, if not by its file's name.
    """
    if maximize is not None and minimize is not None:
        raise InputError(f"The goal is both to maximize {maximize} and to minimize {minimize}. Make one a --require.")
    job = ModelRun(book, output, set or {}, name, kind="optimization")
    asked = read_request(job.model, minimize if maximize is None else maximize, minimize is None)
    search = run.optimize(
        job.model,
        asked.goal,
        asked.maximize,
        [*asked.limits, *([require] if isinstance(require, str) else require)],
        changing=asked.changing,
        equal_to=asked.equal_to,
        trials=trials,
        seed=seed,
        cluster=cluster,
        progress=progress,
    )
    search = replace(search, notes=[*asked.notes, *search.notes])
    found = findings(Simulation(search.fresh_trials, seed, [], search.outcomes, [], [], []), job.model)
    words = Wording(search, found, asked.labels)
    problems = [*filter(None, (each.problem for each in found)), *map(str, search.problems)]
    job.write(results_workbook(job, words, problems))
    return Optimized(job.path, words.sentences, _results(words), problems, search.notes, search)


def _results(words: Wording) -> dict[str, Any]:
    search = words.search
    return {
        "choices": search.best.choices,
        "outcomes": {each.name: each.statistics for each in words.found},
        "goal": {"name": str(search.goal), **search.best.goal._asdict()},
        "proved": search.proved,
        "method": search.method,
        "trials": search.trials,
        "limits": [
            {"test": str(each.limit), **each.value._asdict(), "margin": each.margin, "cost": each.cost}
            for each in search.limits
        ],
        "today": _plan(search.today),
        "runners_up": [_plan(plan) for plan in search.runners_up],
    }


def _plan(plan: ScoredPlan) -> dict[str, Any]:
    goal = None if math.isnan(plan.goal.value) else plan.goal.value
    return {"choices": plan.choices, "goal": goal, "feasible": plan.feasible}
