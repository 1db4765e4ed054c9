"""The nodes and tables that each format's reader returns, and the checks that turn them into a network."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.network import Network, Node
from xlfuncs.errors import InputError
from xlfuncs.formulas.arguments.network_layout import MOST_PARENTS
from xlfuncs.formulas.arguments.node_tables import ROUNDING

MAX_PROBABILITIES = 5_000_000
STORED_TABLE = "Imported as the table stored in the file, without the equation behind it"


class Variable(NamedTuple):
    name: str
    states: Sequence[str]


Family = Sequence[Variable]  # a node's parents in order, then the node: the axes of its table


class Definition(NamedTuple):
    """How a node depends on its parents. The table is built only once its size is known to be within the limit."""

    name: str
    parents: Sequence[str]
    table: Callable[[Family], Array]


@dataclass
class Draft:
    variables: list[Variable] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    unsupported: dict[str, str] = field(default_factory=dict)  # the kind of each node that cannot be imported
    notes: dict[str, list[str]] = field(default_factory=dict)  # what the user should know, and of which nodes

    def note(self, remark: str, name: str) -> None:
        self.notes.setdefault(remark, []).append(name)


def assemble(draft: Draft) -> Network:
    """Return the network, with its nodes in the file's order and every row rescaled to add up to exactly 1."""
    _refuse_unsupported(draft.unsupported)
    variables, definitions = draft.variables, draft.definitions
    if not variables:
        raise InputError("The file has no nodes. Check that it is the right one.")
    _refuse_repeats((variable.name for variable in variables), "The file declares the node {} twice.")
    _refuse_repeats((definition.name for definition in definitions), "The file has two tables for {}.")
    places = {variable.name: place for place, variable in enumerate(variables)}
    defined = {definition.name: definition for definition in definitions}
    if unknown := [name for each in definitions for name in (each.name, *each.parents) if name not in places]:
        raise InputError(f"The file uses {listed(unknown)} without declaring it. Check the spelling.")
    if bare := [name for name in places if name not in defined]:
        raise InputError(f"The file has no probabilities for {listed(bare)}. Add them, or copy the whole file again.")

    families = [[*(variables[places[parent]] for parent in defined[node.name].parents), node] for node in variables]
    for family in families:
        _check_family(family)
    sizes = [prod(shape(family)) for family in families]
    if sum(sizes) > MAX_PROBABILITIES:
        largest = variables[sizes.index(max(sizes))].name
        raise InputError(
            f"The tables hold more than the limit of {MAX_PROBABILITIES:,} probabilities. "
            f"The largest is {largest}'s: give it fewer parents."
        )
    nodes = []
    for family in families:
        *parents, (name, states) = family
        table = rescaled(defined[name].table(family), family)
        nodes.append(Node(name, tuple(states), tuple(places[parent.name] for parent in parents), table))
    return Network(tuple(nodes))


def shape(family: Family) -> tuple[int, ...]:
    return tuple(len(variable.states) for variable in family)


def numbers(words: Sequence[str], count: int, name: str) -> Array:
    """Return `count` numbers from the table of the node `name`."""
    try:
        values = np.array(words, dtype=float)
    except ValueError as error:
        word = str(error).partition(": ")[2][:40]
        raise InputError(f"{name}'s table has {word} where a number belongs. Correct it.") from None
    if len(values) != count:
        raise InputError(
            f"{name}'s table has {len(values):,} numbers where {count:,} belong. "
            "Check its states and parents, and that decimals are written with a point."
        )
    if (wrong := ~(np.isfinite(values) & (values >= 0))).any():
        raise InputError(f"{name}'s table has {values[wrong][0]:g}, which is no probability. Correct it.")
    return values


def by_rows(words: Sequence[str], family: Family) -> Array:
    """Return a table that is listed with the node's own state changing fastest, and its first parent slowest."""
    return numbers(words, prod(shape(family)), family[-1].name).reshape(shape(family))


def listed_by_rows(name: str, parents: Sequence[str], words: Sequence[str]) -> Definition:
    return Definition(name, parents, partial(by_rows, words))


def deterministic(results: Sequence[str], family: Family) -> Array:
    """Return the table of a node that takes one stated state for each combination of its parents' states."""
    name, states = family[-1]
    rows = prod(shape(family[:-1]))
    if len(results) != rows:
        raise InputError(f"{name}'s table has {len(results):,} results where {rows:,} belong. Check its parents.")
    places = {state: place for place, state in enumerate(states)}
    if unknown := [result for result in results if result not in places]:
        raise InputError(f"{name}'s table gives {listed(unknown)}, but its states are {listed(states)}. Correct it.")
    table = np.zeros((rows, len(states)))
    table[np.arange(rows), [places[result] for result in results]] = 1
    return table.reshape(shape(family))


def _refuse_unsupported(kinds: dict[str, str]) -> None:
    if kinds:
        names = listed((f"{name} ({kind})" for name, kind in kinds.items()), most=30)
        raise InputError(
            f"These nodes cannot be imported: {names}. A network holds only chance nodes with states and a table. "
            "Convert or remove them in the program that made the file."
        )


def given(family: Family, row: Iterable[int]) -> str:
    """Name a row of a table, as in " for Price = High"."""
    parts = [f"{name} = {states[state]}" for (name, states), state in zip(family[:-1], row, strict=True)]
    return " for " + ", ".join(parts) if parts else ""


def listed(names: Iterable[str], most: int = 10) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(name[:80] for name in distinct[:most]) + more


def _refuse_repeats(names: Iterable[str], message: str) -> None:
    if repeats := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{message.replace('{}', listed(repeats), 1)} Rename or remove one.")


def _check_family(family: Family) -> None:
    *parents, (name, states) = family
    if not name.strip():
        raise InputError("A node has no name. Give it one.")
    if not states or not all(state.strip() for state in states):
        raise InputError(f"{name} has no states, or one with no name. Name each state.")
    if garbled := [label for label in (name, *states) if "\N{REPLACEMENT CHARACTER}" in label]:
        raise InputError(f"The name {listed(garbled)} is not in UTF-8. Save the file as UTF-8.")
    if len(parents) > MOST_PARENTS:
        raise InputError(f"{name} has {len(parents):,} parents, over the limit of {MOST_PARENTS}. Give it fewer.")
    _refuse_repeats(states, f"The state {{}} stands twice in {name}.")
    _refuse_repeats((parent.name for parent in parents), f"The parent {{}} stands twice in {name}.")


def rescaled(table: Array, family: Family) -> Array:
    with np.errstate(over="ignore"):
        totals = table.sum(axis=-1, keepdims=True)
    if (wrong := ~(np.abs(totals - 1) <= ROUNDING + 1e-12)).any():
        row = np.argwhere(wrong)[0]
        raise InputError(
            f"{family[-1].name}'s probabilities{given(family, row[:-1])} add up to {totals[tuple(row)]:.6g}. "
            "They must add up to 1."
        )
    return np.ascontiguousarray(table / totals)
