"""Hugin's NET language."""

from functools import partial

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.formats import drafts
from xlfuncs.formats.drafts import Definition, Draft, Family, Variable
from xlfuncs.formats.intervals import interval_names
from xlfuncs.formats.scanner import Scanner, items


def read(text: str) -> Draft:
    scanner, draft = Scanner(text, "%[^\n]*"), Draft()
    in_class = scanner.accept("class")
    if in_class:
        scanner.until("{")
    while not scanner.accept("}") if in_class else scanner.peek():
        word = scanner.take()
        if in_class and scanner.accept("="):
            scanner.until(";")
        else:
            _declaration(word.lower(), scanner, draft)
    if scanner.peek():
        raise InputError("The file has more than one class. Save the model from Hugin as one flat network.")
    return draft


def _declaration(word: str, scanner: Scanner, draft: Draft) -> None:
    if word == "discrete":
        word = scanner.take().lower()
    match word:
        case "net":
            scanner.fields()
        case "node":
            name = scanner.take()
            draft.variables.append(Variable(name, _states(name, scanner.fields())))
        case "potential":
            _potential(scanner, draft)
        case "continuous" | "decision" | "utility" | "function" | "instance" | "temporal":
            scanner.accept("node")
            draft.unsupported[scanner.take().rstrip(":")] = "dynamic" if word == "temporal" else word
            scanner.until("{")
            scanner.skip_block()
        case _:
            scanner.unexpected(word, '"node" or "potential"')


def _states(name: str, fields: dict[str, str]) -> list[str]:
    states, values = items(fields.get("states", "")), items(fields.get("state_values", ""))
    if any(states):
        return states
    match fields.get("subtype", "").lower():
        case "interval":
            return interval_names(values, name)
        case "boolean":
            return ["false", "true"]
    return values


def _potential(scanner: Scanner, draft: Draft) -> None:
    scanner.expect("(")
    name = scanner.take()
    if not scanner.accept("|") and scanner.peek() != ")":
        scanner.unexpected(scanner.take(), '"|"')
    parents = items(scanner.until(")"))
    fields = scanner.fields()
    has_equation = any(items(fields.get("model_data", "")))
    if "data" in fields:
        draft.definitions.append(Definition(name, parents, partial(_normalized, items(fields["data"]))))
        if has_equation:
            draft.note(drafts.STORED_TABLE, name)
    elif has_equation:
        draft.unsupported.setdefault(name, "equation")


def _normalized(words: list[str], family: Family) -> Array:
    """Return Hugin's weights as probabilities. A row of zeros stays as it is, and is refused later."""
    table = drafts.by_rows(words, family)
    with np.errstate(over="ignore"):
        totals = table.sum(axis=-1, keepdims=True)
    return table / np.where(totals > 0, totals, 1)
