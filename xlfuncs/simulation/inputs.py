"""What a workbook asks of a simulation: its draws, their correlations, its outcomes and its statistics."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from xlfuncs.cells.values import Rows, Value
from xlfuncs.errors import InputError
from xlfuncs.simulation.base_case import BaseCase, Site, sites_of
from xlfuncs.simulation.correlations import Group, find_groups
from xlfuncs.simulation.forecasts import FORECAST, FUTURE_KEY, NAME_SLOT
from xlfuncs.simulation.labels import Labels, as_label
from xlfuncs.simulation.marks import Marks
from xlfuncs.simulation.outcomes import TARGET_SLOT, Marked, read_target, with_names
from xlfuncs.simulation.parts import Parts
from xlfuncs.simulation.statistics import Wanted, find_statistics
from xlfuncs.workbook.addresses import Place, Position
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.parser.ast import Call, Node, children, nodes
from xlfuncs.workbook.parser.atrisk import SKIPPED, Correlated, Mapped, Refused


class Draw(NamedTuple):
    place: Place  # of the formula
    call: int  # its index in calls_of(tree, formula)
    part: Position  # its row and column, from 0, where the call gives an array
    label: str  # no other draw has it
    key: str  # of its stream
    formula: str = "UNCERTAIN"


@dataclass(frozen=True)
class Inputs:
    draws: list[Draw]  # those of UNCERTAIN, and then one for each call of UNCERTAIN_FORECAST
    groups: list[Group]
    outcomes: list[Marked]
    statistics: list[Wanted]
    trees: dict[Place, Node]  # of the cells that have any of these, with @RISK's functions rewritten
    outcome_calls: list[Site]
    labels: Labels


def find(base: BaseCase, marks: Marks, decided: Set[int] = frozenset()) -> Inputs:
    """Return what a workbook marks, in the order of its cells. What cannot be simulated is refused by address.

    `decided` are the cells that a choice moves.
    """
    model, labels = base.model, Labels(base, marks)
    first_of_each_fill = {id(tree): (place, tree) for place, tree in reversed(marks.trees.items())}
    for place, tree in first_of_each_fill.values():
        if refusal := next((node for node in nodes(tree) if isinstance(node, Refused)), None):
            raise InputError(f"{model.address(place)} cannot be simulated: {refusal.name}.")
    for place, name in marks.hidden():
        raise InputError(
            f"{model.address(place)} has a draw inside {name}, or a CHOICE there. Give it a cell of its own, and"
            " refer to that."
        )
    sites = sites_of(marks, "UNCERTAIN")
    every = _draws(sites, sites_of(marks, FORECAST), base, labels, decided)
    draws = [draw for draw in every if draw.formula != FORECAST]
    calls = {(site.place, number): site.node for number, site in sites}
    ties = {n: call.tie for n, draw in enumerate(draws) if isinstance(call := calls[draw[:2]], Correlated)}
    cells = [(draw.place[0], draw.place[1] + draw.part[0], draw.place[2] + draw.part[1]) for draw in draws]
    groups = find_groups(base, cells, [draw.key for draw in draws], [s for _, s in sites_of(marks, "CORRELATE")], ties)
    marking = sites_of(marks, "OUTCOME")
    outcomes, outcome_calls = _outcomes(marking, marks, base, labels), [site for _, site in marking]
    return Inputs(every, groups, outcomes, find_statistics(base, marks.trees), marks.trees, outcome_calls, labels)


def _names(sites: list[tuple[int, Site]], base: BaseCase, slot: int = 1) -> list[Rows]:
    def name(call: Node) -> Node:
        return call.arguments[slot] if isinstance(call, Call) and len(call.arguments) > slot else SKIPPED

    return base.values([site._replace(node=name(site.node)) for _, site in sites])


def _given_for(given: Rows, size: Position, part: Position) -> Value:
    """Return a part's own name or target if there is one for each, and else the first."""
    has_one_each = len(given) * len(given[0]) == size[0] * size[1]
    row, column = divmod(part[0] * size[1] + part[1], len(given[0])) if has_one_each else (0, 0)
    return given[row][column]


def _draws(
    sites: list[tuple[int, Site]], forecasts: list[tuple[int, Site]], base: BaseCase, labels: Labels, decided: Set[int]
) -> list[Draw]:
    found: list[tuple[Place, int, Position]] = []
    wanted: list[tuple[Place, str]] = []
    for (call, site), names, size in zip(sites, _names(sites, base), base.sizes([s for _, s in sites]), strict=True):
        sheet, row, column = site.place
        spills = site.place in base.spills
        for part in product(range(size[0]), range(size[1])):
            found.append((site.place, call, part))
            cell = (sheet, row + part[0], column + part[1]) if spills else site.place
            wanted.append((cell, as_label(_given_for(names, size, part))))
    keys = _keys_without_choices(sites, found, wanted, labels, decided) if decided else labels.keys(wanted)
    streams = [(key, "UNCERTAIN") for key in keys] + [(FUTURE_KEY, FORECAST)] * len(forecasts)
    for (call, site), names in zip(forecasts, _names(forecasts, base, NAME_SLOT), strict=True):
        found.append((site.place, call, (0, 0)))
        wanted.append((site.place, as_label(names[0][0])))
    named = zip(found, labels.distinct(wanted), streams, strict=True)
    return [Draw(*where, label, *stream) for where, label, stream in named]


def _keys_without_choices(
    sites: list[tuple[int, Site]],
    draws: list[tuple[Place, int, Position]],
    named: list[tuple[Place, str]],
    labels: Labels,
    decided: Set[int],
) -> list[str]:
    """Return keys that rest on no word that a choice moves, so that another base leaves each stream as it was."""
    parts, moving = Parts(labels.base, set(decided)), set()
    for call, site in sites:
        for name in children(site.node)[1:2]:
            if parts.moves(labels.base.bind(site._replace(node=name)), key_of(*site.place)):
                moving.add((site.place, call))
    steady = [(cell, "" if draw[:2] in moving else name) for draw, (cell, name) in zip(draws, named, strict=True)]
    return Labels(labels.base, labels.marks, [*map(place_of, decided)]).keys(steady)


def _outcomes(sites: list[tuple[int, Site]], marks: Marks, base: BaseCase, labels: Labels) -> list[Marked]:
    found: list[Marked] = []
    anchors: list[Place] = []
    for (call, site), names, targets in zip(sites, _names(sites, base), _names(sites, base, TARGET_SLOT), strict=True):
        (sheet, row, column), address = site.place, base.model.address(site.place)
        is_part = site.node is not marks.trees[site.place] and not isinstance(site.node, Mapped)
        area = None if is_part else base.spills.get(site.place)
        size = (len(area.rows), len(area.columns)) if area else (1, 1)
        if (count := len(targets) * len(targets[0])) not in (1, size[0] * size[1]):
            raise InputError(f"{address} has {count:,} targets. Give one, or one for each of its values.")
        for part in product(range(size[0]), range(size[1])):
            name, target = (
                as_label(_given_for(names, size, part)),
                read_target(_given_for(targets, size, part), address),
            )
            found.append(Marked((sheet, row + part[0], column + part[1]), name, call if is_part else None, target))
            anchors.append(site.place)
    return with_names(found, anchors, labels)
