"""The command that searches a workbook's choices for the best plan: `optimize`."""

from typing import Annotated

import typer

from xlfuncs.cli.options import Cluster, Json, Model, Output, Seed, Settings, read_settings
from xlfuncs.cli.output import finish, print_results

app = typer.Typer()

Maximize = Annotated[
    str | None, typer.Option(metavar="GOAL", help='An outcome, for its mean, or such as "P10 of NPV".')
]
Minimize = Annotated[str | None, typer.Option(metavar="GOAL", help="As --maximize, for a cost or a risk.")]
Require = Annotated[
    list[str] | None, typer.Option(metavar="TEST", help='A goal, <= or >=, and a number: "Fits>=95%". Repeatable.')
]


@app.command()
def optimize(
    book: Model,
    maximize: Maximize = None,
    minimize: Minimize = None,
    require: Require = None,
    output: Output = None,
    trials: Annotated[int | None, typer.Option(metavar="N", help="How many trials score each plan.")] = None,
    seed: Seed = 1,
    settings: Settings = None,
    as_json: Json = False,
    cluster: Cluster = None,
) -> None:
    """Search a workbook's choices, or its Solver model, for the best plan, and write a workbook of results."""
    from xlfuncs import reports
    from xlfuncs.reports.progress import progress_line
    from xlfuncs.runtime.quick_imports import import_openpyxl_without_pillow

    import_openpyxl_without_pillow()
    values = read_settings(settings)
    with progress_line() as show:
        made = reports.optimize(
            book,
            output,
            maximize=maximize,
            minimize=minimize,
            require=require or (),
            trials=trials,
            seed=seed,
            set=values,
            cluster=cluster,
            progress=lambda state: show(_status_line(*state)),
        )
    print_results(made.results, made.headlines, made.notes, [made.path], as_json=as_json)
    finish(made.problems)


def _status_line(stage: str, plans: int, best: float | None) -> str:
    tried = f"{stage}: {plans:,} plans tried"
    return tried if best is None else f"{tried}, and the best so far gives {best:,.{0 if abs(best) >= 1000 else 4}f}"
