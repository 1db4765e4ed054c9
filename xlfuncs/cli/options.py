"""Options that several commands share."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from xlfuncs.errors import InputError

if TYPE_CHECKING:
    from xlfuncs.cells.values import Value

_Value = TypeVar("_Value")

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="The file to write.", show_default="a new file")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Fill a defined name or Sheet!B2 with a value as typed in a cell, such as 7% or 2027-01-31. Repeatable.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Model = Annotated[str, typer.Argument(metavar="BOOK", help="An .xlsx or .xlsm file, or a template's name.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same digits.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of a Dask scheduler.")]

# A sheet's name, in quotes, may itself hold an equals sign.
_SETTING = re.compile(r"((?:'[^']*'|[^=])+)=(.*)", re.DOTALL)


def read_settings(settings: list[str] | None) -> "dict[str, Value | date]":
    """Return the cell value that each `--set` gives to its target."""
    from xlfuncs.formulas.arguments.cells import typed_value

    pairs = []
    for setting in settings or ():
        parts = _SETTING.fullmatch(setting)
        if not parts:
            raise InputError(f'--set is "{setting}" but must be NAME=VALUE, such as Level=90% or Inputs!B2=250.')
        pairs.append((parts[1].strip(), parts[2]))
    return by_name("--set", pairs, typed_value)


def by_name(option: str, pairs: Iterable[tuple[str, str]], read: Callable[[str], _Value]) -> dict[str, _Value]:
    """Return the values of a repeatable NAME=VALUE option. A name with two different values is refused."""
    texts: dict[str, str] = {}
    for name, text in pairs:
        # To Python, TRUE equals 1, so the values are compared as they are spelled out.
        if repr(read(first := texts.setdefault(name, text))) != repr(read(text)):
            raise InputError(f'{option} gives {name} both "{first}" and "{text}". Leave one out.')
    return {name: read(text) for name, text in texts.items()}
