"""Simulate a workbook, and write its results as another."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.reports.library import find_source
from xlfuncs.reports.reporting import failed_check, open_source, settings_text
from xlfuncs.runtime.blas import ONE_BLAS_THREAD
from xlfuncs.runtime.checksums import sealed
from xlfuncs.runtime.files import read_whole, refuse_locked, refuse_output, write_whole
from xlfuncs.workbook.settings import apply_settings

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
    from xlfuncs.reports.simulation.findings import findings, percent_inputs
    from xlfuncs.reports.simulation.options import base_text, compared_outcomes
    from xlfuncs.reports.simulation.over_time import grouped
    from xlfuncs.reports.simulation.sheets import clipped
    from xlfuncs.reports.simulation.tabs import MOST_COMPARISONS, results_workbook
    from xlfuncs.simulation import run

    source = find_source(book)
    path = Path(output or Path(book).with_name(f"{source.stem}-simulation.xlsx"))
    content = read_whole(source)
    refuse_unwritable(path, source, named=bool(output))
    model = open_source(content, name or source.name)
    apply_settings(model, set or {})
    if failure := failed_check(model):
        raise InputError(failure[0])

    cells = (outcome,) if isinstance(outcome, str) else tuple(outcome)
    costs = (minimize,) if isinstance(minimize, str) else tuple(minimize)
    simulation = run(model, trials, seed, cells, cluster, progress, costs)
    found = findings(simulation, model)
    compared = compared_outcomes(simulation, found)
    problems = [
        *simulation.warnings,
        *filter(None, (each.problem for each in grouped(found))),
        *filter(None, (each.problem for each in compared)),
        *map(str, simulation.problems),
    ]
    origin = model.name, hashlib.sha256(content).hexdigest(), settings_text(set or {})
    written = results_workbook(simulation, found, compared, percent_inputs(simulation, model), problems, *origin)
    refuse_unwritable(path, source, named=bool(output))  # the user may have saved the earlier results meanwhile
    write_whole(path, sealed(written))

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
    return Simulated(path, headlines, results, problems, simulation.notes, simulation)


def refuse_unwritable(path: Path, source: Path, *, named: bool) -> None:
    """A long run should not end in a refusal that was plain at its start."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"The output is {path} but must end in .xlsx, or Excel will not open it.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: the folder {path.parent} does not exist.")
    refuse_output(path, [source], named=named)
    refuse_locked(path)
