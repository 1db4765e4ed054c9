"""BIF, the Bayesian Interchange Format of JavaBayes, bnlearn and pgmpy."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.network import Network
from xlfuncs.errors import InputError
from xlfuncs.formats import drafts
from xlfuncs.formats.drafts import Definition, Draft, Family, Variable
from xlfuncs.formats.scanner import C_COMMENT, Scanner, items


class _Entries(NamedTuple):
    """What a probability block holds, as text."""

    tables: list[str]
    defaults: list[str]
    rows: list[tuple[str, str]]  # the parents' states, and the probabilities


def read(text: str) -> Draft:
    scanner = Scanner(text, C_COMMENT)
    draft = Draft()
    while scanner.peek():
        match (word := scanner.take()).lower():
            case "network":
                scanner.until("{")
                scanner.skip_block()
            case "variable":
                draft.variables.append(_variable(scanner, draft.unsupported))
            case "probability":
                draft.definitions.append(_definition(scanner))
            case ";":
                pass
            case _:
                scanner.unexpected(word, '"variable" or "probability"')
    return draft


def write(network: Network, title: str) -> str:
    """Return a network whose names are identifiers. Each row is labelled, so no reader can mistake the order."""
    lines = [f"network {title} {{", "}"]
    for name, states, _, _ in network.nodes:
        lines += [f"variable {name} {{", f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};", "}"]
    for node in network.nodes:
        parents = [network.nodes[parent] for parent in node.parents]
        given = " | " + ", ".join(parent.name for parent in parents) if parents else ""
        lines.append(f"probability ( {node.name}{given} ) {{")
        rows = node.table.reshape(-1, len(node.states)).tolist()
        for combination, row in zip(product(*(parent.states for parent in parents)), rows, strict=True):
            label = f"({', '.join(combination)})" if parents else "table"
            lines.append(f"  {label} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _statements(scanner: Scanner) -> Iterator[str]:
    """Yield the first word of each statement in a block, passing over the properties."""
    while (word := scanner.take().lower()) != "}":
        if word == "property":
            scanner.until(";")
        elif word != ";":
            yield word


def _names(text: str, count: int | None = None) -> list[str]:
    """Split a list of names. Where commas part them, or there is only one, a name may hold spaces."""
    words = items(text)
    if '"' in text or len(words) == count or not ("," in text or count == 1):
        return words
    return [name.strip() for name in text.split(",")]


def _variable(scanner: Scanner, unsupported: dict[str, str]) -> Variable:
    name = " ".join(_names(scanner.until("{"), 1))
    states: list[str] = []
    for word in _statements(scanner):
        if word != "type":
            scanner.unexpected(word, '"type"')
        if not (kind := scanner.peek().lower()).startswith("discrete"):
            unsupported[name] = kind
            scanner.until(";")
            continue
        declared = scanner.until("{")
        if not (count := re.fullmatch(r"discrete\s*\[\s*(\d{1,9})\s*\]", declared, re.IGNORECASE)):
            scanner.unexpected(declared, '"discrete [ count ]"')
        states = _names(scanner.until("}"), int(count[1]))
        if len(states) != int(count[1]):
            raise InputError(f"{name} declares {count[1]} states but lists {len(states)}. Correct one or the other.")
    return Variable(name, states)


def _definition(scanner: Scanner) -> Definition:
    scanner.expect("(")
    heading = scanner.until(")")
    if "|" in heading and '"' not in heading:
        child, _, others = heading.partition("|")
        names = [child.strip(), *_names(others)]
    else:
        names = [name for name in _names(re.sub(r'("[^"]*")|\|', r"\1 ", heading)) if name]
    if not names:
        scanner.unexpected(")", "a node's name")
    scanner.expect("{")
    entries = _Entries([], [], [])
    for word in _statements(scanner):
        match word:
            case "(":
                entries.rows.append((scanner.until(")"), scanner.until(";")))
            case "table":
                entries.tables.append(scanner.until(";"))
            case "default":
                entries.defaults.append(scanner.until(";"))
            case _:
                scanner.unexpected(word, '"table", "default" or a row')
    return Definition(names[0], names[1:], partial(_table, entries))


def _table(entries: _Entries, family: Family) -> Array:
    """Return a node's table. A row for stated parents' states overrides `table` or `default`, wherever it stands."""
    name = family[-1].name
    *others, size = shape = drafts.shape(family)
    if len(entries.tables) + len(entries.defaults) > 1:
        raise InputError(f'{name} has more than one "table" or "default". Keep one.')
    table = np.full((prod(others), size), np.nan)
    for text in entries.defaults:
        table[:] = drafts.numbers(items(text), size, name)
    for text in entries.tables:
        # Unlike the other formats, BIF lists a whole table with the node's own state changing slowest.
        table[:] = drafts.numbers(items(text), table.size, name).reshape(size, -1).T

    rows: dict[int, list[str]] = {}
    places = [{state: place for place, state in enumerate(states)} for _, states in family[:-1]]
    for label, text in entries.rows:
        row = _row(label, places, family)
        if row in rows:
            raise InputError(f"{name} has two rows for ({label}). Keep one.")
        rows[row] = items(text)
        if len(rows[row]) != size:
            drafts.numbers(rows[row], size, name)
    words = [word for row_words in rows.values() for word in row_words]
    table[list(rows)] = drafts.numbers(words, len(words), name).reshape(-1, size)

    table = table.reshape(shape)
    if (gaps := np.isnan(table[..., 0])).any():
        raise InputError(f"{name} has no probabilities{drafts.given(family, np.argwhere(gaps)[0])}. Add them.")
    return table


def _row(label: str, places: list[dict[str, int]], family: Family) -> int:
    states = _names(label, len(places))
    if len(states) != len(places) or not all(map(dict.__contains__, places, states)):
        parents = drafts.listed(parent.name for parent in family[:-1]) or "none"
        raise InputError(
            f"{family[-1].name} has a row for ({label[:80]}), which is not one state for each of its parents: "
            f"{parents}. Check the spelling and the order."
        )
    row = 0
    for place, state in zip(places, states, strict=True):
        row = row * len(place) + place[state]
    return row
