"""How the commands print. Users' text goes out as it is, and is never read as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer

from xlfuncs.errors import FormulaError


def warn(problem: object) -> None:
    """Put one line on standard error."""
    print(" ".join(str(problem).splitlines()), file=sys.stderr)


def finish(problems: Sequence[object]) -> None:
    """List the problems, and exit with status 1 if there are any."""
    for problem in problems:
        warn(problem)
    if problems:
        raise typer.Exit(1)


def shown(cell: object) -> str:
    """Return a cell's value as a spreadsheet would show it."""
    match cell:
        case None:
            return ""
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case FormulaError():
            return cell.code
    return str(cell)


def print_json(value: object) -> None:
    """Print cells, in any nesting of lists and objects, as JSON."""
    print(json.dumps(value, default=_error_object))


def print_results(
    results: object, headlines: Sequence[str], notes: Sequence[str], paths: Sequence[Path | None], *, as_json: bool
) -> None:
    """Print the headlines, notes and files written. As JSON, print the results, and the notes on standard error."""
    if as_json:
        print_json(results)
        for note in notes:
            warn(note)
    else:
        print(*filter(None, [*headlines, *notes]), *(f"Wrote {path}" for path in paths if path), sep="\n")


def _error_object(error: FormulaError) -> dict[str, str]:
    return {"error": error.code, "message": error.message}


def print_cells(value: object) -> None:
    """Print a cell or a range: aligned on a terminal, and otherwise with tabs, ready to paste into a sheet."""
    rows = [[shown(cell) for cell in row] for row in (value if isinstance(value, list) else [[value]])]
    if sys.stdout.isatty():
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    else:
        lines = ("\t".join(row) for row in rows)
    print("\n".join(lines))


def print_terms(heading: str, terms: Iterable[tuple[str, str]]) -> None:
    """Print a heading, then names beside their explanations, wrapped to the terminal."""
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Column, Table

    table = Table.grid(Column(style="cyan", no_wrap=True), Column(), padding=(0, 2))
    for term in terms:
        table.add_row(*term)
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(heading, style="bold")
    console.print(Padding.indent(table, 2))
    console.print()
