"""The command that runs a workbook's Monte Carlo trials: `simulate`."""

from typing import Annotated

import typer

from xlfuncs.cli.options import Cluster, Json, Model, Output, Seed, Settings, read_settings
from xlfuncs.cli.output import finish, print_results

app = typer.Typer()

Outcomes = Annotated[
    list[str] | None,
    typer.Option("--outcome", metavar="CELLS", help="Also report a defined name, Sheet!B9 or Sheet!B9:M9. Repeatable."),
]
Minimize = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="In comparing options, take lower as better for this outcome. Repeatable."),
]
Trials = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many times to draw the inputs: by default 10,000, or @RISK's own setting."),
]


@app.command()
def simulate(
    book: Model,
    output: Output = None,
    trials: Trials = None,
    seed: Seed = 1,
    outcomes: Outcomes = None,
    minimize: Minimize = None,
    settings: Settings = None,
    as_json: Json = False,
    cluster: Cluster = None,
) -> None:
    """Simulate a workbook's uncertain inputs, and write a workbook of results."""
    from xlfuncs import reports
    from xlfuncs.reports.progress import progress_bar
    from xlfuncs.runtime.quick_imports import defer_numpy_tools, defer_scipy_special, import_openpyxl_without_pillow

    defer_numpy_tools()
    defer_scipy_special()
    import_openpyxl_without_pillow()
    values = read_settings(settings)
    with progress_bar("Simulating") as bar:
        made = reports.simulate(
            book,
            output,
            trials=trials,
            seed=seed,
            outcome=outcomes or (),
            set=values,
            cluster=cluster,
            progress=bar,
            minimize=minimize or (),
        )
    print_results(made.results, made.headlines, made.notes, [made.path], as_json=as_json)
    finish(made.problems)
