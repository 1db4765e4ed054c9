"""The command that searches a workbook's choices for the best plan: `optimize`."""

from typing import Annotated

import typer

from xlfuncs.cli.options import Json, Output, Settings, read_settings
from xlfuncs.cli.output import finish, print_json, warn
from xlfuncs.cli.simulate import Cluster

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
    book: Annotated[str, typer.Argument(metavar="BOOK", help="An .xlsx or .xlsm file, or a template's name.")],
    maximize: Maximize = None,
    minimize: Minimize = None,
    require: Require = None,
    output: Output = None,
    trials: Annotated[int | None, typer.Option(metavar="N", help="How many trials score each plan.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same digits.")] = 1,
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
            progress=lambda state: show(_news(*state)),
        )
    if as_json:
        print_json(made.results)
        for note in made.notes:
            warn(note)
    else:
        print(*made.headlines, *made.notes, f"Wrote {made.path}", sep="\n")
    finish(made.problems)


def _news(stage: str, plans: int, best: float | None) -> str:
    tried = f"{stage}: {plans:,} plans tried"
    return tried if best is None else f"{tried}, and the best so far gives {best:,.{0 if abs(best) >= 1000 else 4}f}"
