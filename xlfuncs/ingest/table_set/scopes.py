"""Which options hold for which table, where a report reads several files.

A value that starts with a table's name and a colon, as in --sheet Budget:2027, is for that table alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xlfuncs.errors import InputError
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.parsing.text import folded

SINGLE = (
    "dates",
    "dash",
    "decimal",
    "sheet",
    "sign",
    "fiscal_year",
    "amounts",
    "closing_entries",
    "once_per",
    "percents",
)
"""The options that take one value for each table."""
REPEATED = ("where", "subtract")
_OF_ONE_FILE = ("sheet", "sign", "subtract", "amounts", "closing_entries", "once_per")
"""What is right for a ledger, such as reversing its signs, would spoil its budget. So these are Data's."""


@dataclass(frozen=True)
class Given:
    """The options as they were typed. `texts` holds those of SINGLE and REPEATED, and `common` the rest."""

    common: Options = field(default_factory=Options)
    texts: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scoped:
    """A table's own options, and those for every table, which hold for it as far as its file has their columns."""

    options: Options
    where: Sequence[str] = ()
    column: Mapping[str, str] = field(default_factory=dict)


def scoped(given: Given, table: str, tables: Sequence[str], *, main: bool) -> Scoped:
    """Return the options of one of the tables. The `main` one takes all that name no table."""
    values: dict[str, Any] = {}
    shared: dict[str, list[str]] = {}
    for option in (*SINGLE, *REPEATED):
        own, shared[option] = _split(given.texts.get(option, ()), table, tables)
        inherited = shared[option] if main or option not in (*_OF_ONE_FILE, "where") else []
        values[option] = [*inherited, *own] if option in REPEATED else _one(option, own or inherited)
    parts = [(*scope_of(name, tables), heading) for name, heading in given.common.column.items()]
    for_all = {name: heading for scope, name, heading in parts if scope is None}
    column = {name: heading for scope, name, heading in parts if scope == table}
    if main:
        inherited_columns = {name: for_all[name] for name in for_all if folded(name) not in map(folded, column)}
        return Scoped(replace(given.common, column=inherited_columns | column, **values))
    return Scoped(replace(given.common, column=column, **values), shared["where"], for_all)


def for_table(answer: Sequence[str], table: str) -> list[str]:
    """Return the options that answer a question, so that they hold for one table alone."""
    flags = {f"--{option.replace('_', '-')}" for option in (*SINGLE, *REPEATED, "column")}
    return [f"{table}:{word}" if before in flags else word for before, word in zip(["", *answer], answer, strict=False)]


def _split(texts: Sequence[str], table: str, tables: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the values for one table, and those for all."""
    parts = [scope_of(text, tables) for text in texts]
    return [text for scope, text in parts if scope == table], [text for scope, text in parts if scope is None]


def scope_of(text: str, tables: Sequence[str]) -> tuple[str | None, str]:
    """Return the table that a value names, if any, and the rest of the value."""
    name, colon, rest = str(text).partition(":")
    scope = next((table for table in tables if colon and folded(table) == folded(name)), None)
    return (scope, rest.lstrip()) if scope else (None, text)


def _one(option: str, values: Sequence[str]) -> str | None:
    if len(set(values)) > 1:
        raise InputError(f'--{option.replace("_", "-")} is both "{values[0]}" and "{values[-1]}". Leave one out.')
    return values[0] if values else None
