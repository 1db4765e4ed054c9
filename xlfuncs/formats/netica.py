"""Netica's DNET text format, in .dne files."""

from bisect import bisect_right
from functools import partial

from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.formats import drafts
from xlfuncs.formats.drafts import Definition, Draft, Family, Variable
from xlfuncs.formats.intervals import interval_names, read_levels
from xlfuncs.formats.scanner import C_COMMENT, Scanner, items

Fields = dict[str, str]

_MAX_UNNAMED_STATES = 10_000
_MAX_INHERITED = 10_000_000  # Classes and numstates let a short file stand for a vast one.


def read(text: str) -> Draft:
    nodes, draft = _nodes(Scanner(text, C_COMMENT)), Draft()
    used = {parent for _, fields in nodes for parent in items(fields.get("parents", ""))}
    states = 0
    for name, fields in nodes:
        kind = fields.get("kind", "nature").lower()
        if kind == "constant" and name not in used and not fields.keys() & {"states", "levels", "value", "equation"}:
            draft.note("Left out, as text on the drawing and no part of the model", name)
        elif reason := _why_unsupported(kind, fields):
            draft.unsupported[name] = reason
        else:
            _add(name, fields, draft)
            states += len(draft.variables[-1].states)
            if states > drafts.MAX_PROBABILITIES:
                raise InputError(f"The nodes have over {drafts.MAX_PROBABILITIES:,} states. Use a smaller network.")
    return draft


def _nodes(scanner: Scanner) -> list[tuple[str, Fields]]:
    """Return each node's fields, with those that it inherits from the classes named in brackets after it."""
    scanner.expect("bnet")
    scanner.until("{")
    nodes = []
    classes: dict[str, Fields] = {}
    inherited = 0
    while (word := scanner.take().lower()) != "}":
        if scanner.accept("="):
            scanner.until(";")
        elif word == "node" or (word == "define" and scanner.accept("node")):
            name = scanner.take()
            fields: Fields = {}
            for base in items(scanner.until(")")) if scanner.accept("(") else ():
                if base not in classes:
                    scanner.unexpected(base, "a class defined above")
                fields |= classes[base]
                inherited += sum(len(field) + len(value) for field, value in classes[base].items())
                if inherited > _MAX_INHERITED:
                    raise InputError(f"The nodes inherit over {_MAX_INHERITED:,} characters. Use a smaller network.")
            fields |= scanner.fields()
            if word == "node":
                nodes.append((name, fields))
            else:
                classes[name] = fields
        elif word in ("visual", "nodeset", "user", "param", "define"):
            scanner.until("{")
            scanner.skip_block()
        elif word != ";":
            scanner.unexpected(word, '"node"')
    scanner.accept(";")
    if scanner.peek():
        scanner.unexpected(scanner.take(), "the end of the one network")
    return nodes


def _why_unsupported(kind: str, fields: Fields) -> str:
    if kind != "nature":
        return kind
    if "persist" in fields or any(delay != "0" for delay in items(fields.get("delays", ""))):
        return "dynamic"
    if "equation" in fields and not fields.keys() & {"probs", "functable"}:
        return "equation"
    return "continuous" if _is_continuous(fields) and "levels" not in fields else ""


def _is_continuous(fields: Fields) -> bool:
    return fields.get("discrete", "").lower() == "false"


def _add(name: str, fields: Fields, draft: Draft) -> None:
    draft.variables.append(Variable(name, _states(name, fields)))
    parents = items(fields.get("parents", ""))
    if "probs" in fields:
        draft.definitions.append(drafts.listed_by_rows(name, parents, items(fields["probs"])))
    elif "functable" in fields:
        draft.definitions.append(Definition(name, parents, partial(_function_table, fields)))
    if "equation" in fields:
        draft.note(drafts.STORED_TABLE, name)
    if fields.keys() & {"evidence", "likelihood", "value"}:
        draft.note("Imported without the finding saved in the file, which you can enter as evidence", name)


def _states(name: str, fields: Fields) -> list[str]:
    for field in ("states", "statetitles"):
        if (states := items(fields.get(field, ""))) and all(states):
            return states
    levels = items(fields.get("levels", ""))
    if levels:
        return interval_names(levels, name) if _is_continuous(fields) else levels
    count = fields.get("numstates", "0")
    if not count.isdecimal() or float(count) > _MAX_UNNAMED_STATES:
        raise InputError(f"{name}'s numstates is {count[:40]} but must be a count up to {_MAX_UNNAMED_STATES:,}.")
    return [f"state{state}" for state in range(int(float(count)))]


def _function_table(fields: Fields, family: Family) -> Array:
    """Return a deterministic node's table. A result is a state's name, its position such as #0, or a level."""
    name, states = family[-1]
    levels = read_levels(items(fields.get("levels", "")), name)
    continuous = _is_continuous(fields)
    if levels and len(levels) != len(states) + continuous:
        raise InputError(f"{name} has {len(levels)} levels for {len(states)} states. Correct one or the other.")
    known = {f"#{place}": state for place, state in enumerate(states)} | {state: state for state in states}
    by_level = dict(zip(levels, states, strict=False))
    ends, rising = sorted(levels), states if levels[:1] <= levels[-1:] else states[::-1]

    def state_of(result: str) -> str:
        if result in known or not levels:
            return known.get(result, result)
        [value] = read_levels([result], name)
        if not continuous:
            return by_level.get(value, result)
        return rising[min(bisect_right(ends, value), len(states)) - 1] if ends[0] <= value <= ends[-1] else result

    return drafts.deterministic([state_of(result) for result in items(fields["functable"])], family)
