"""A workbook's outcomes: their names, their targets, and which of them are the periods of one outcome over time."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.formulas.arguments.numbers import number
from xlfuncs.simulation.base_case import Site
from xlfuncs.simulation.labels import Labels, as_label
from xlfuncs.simulation.parts import Parts
from xlfuncs.simulation.results import Series
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.parser.ast import children

TARGET_SLOT = 2


class Marked(NamedTuple):
    """An outcome. Its value is that of the cell, unless OUTCOME is only a part of the formula."""

    place: Place
    name: str
    call: int | None = None  # then, its index in calls_of(tree, "OUTCOME")
    target: float | None = None
    series: Series | None = None


def read_target(cell: Value, address: str) -> float | None:
    """Return a target's number, or None for a blank."""
    if (amount := number(cell)) is None:
        shown = getattr(cell, "code", None) or f'"{cell}"'
        raise InputError(f"{address} has the target {shown}, which is no number. Enter a number or leave it out.")
    return None if math.isnan(amount) else amount


def _runs(cells: Sequence[Marked], keys: dict[int, object], across: bool) -> Iterator[list[int]]:
    """Yield the indexes of each two or more cells that stand side by side, or one under another, with one key."""

    def line_and_step(index: int) -> tuple[tuple[int, int, int], int]:
        (sheet, row, column), call = cells[index].place, cells[index].call
        line, step = (row, column) if across else (column, row)
        return (sheet, line, -1 if call is None else call), step

    def run_of(counted: tuple[int, int]) -> object:
        line, step = line_and_step(counted[1])
        return line, step - counted[0], keys[counted[1]]

    for _, run in groupby(enumerate(sorted(filter(keys.get, keys), key=line_and_step)), run_of):
        if len(indexes := [index for _, index in run]) > 1:
            yield indexes


def with_names(cells: list[Marked], anchors: Sequence[Place], labels: Labels) -> list[Marked]:
    """Name each outcome, and join neighbours that share a name, a row's label or one call into an outcome over time.

    `anchors` has the cell of each one's formula.
    """
    across: dict[int, object] = {
        index: each.name.casefold() or labels.of_row(each.place) or anchors[index] for index, each in enumerate(cells)
    }
    runs = [*_runs(cells, across, across=True)]
    taken = {index for run in runs for index in run}
    down: dict[int, object] = {i: cells[i].name.casefold() or anchors[i] for i in across if i not in taken}
    runs += _runs(cells, down, across=False)

    named = [
        each._replace(name=name) for each, name in zip(cells, labels.distinct([c[:2] for c in cells]), strict=True)
    ]
    firsts = [
        (cells[run[0]].place, cells[run[0]].name or labels.of_line([cells[i].place for i in run])) for run in runs
    ]
    for run, name in zip(runs, labels.distinct(firsts), strict=True):
        for count, (index, period) in enumerate(zip(run, labels.periods([cells[i].place for i in run]), strict=True)):
            named[index] = named[index]._replace(series=Series(name, count, period))
    return named


def of_range(name: str, places: Sequence[Place], labels: Labels) -> list[Marked]:
    """Return the outcomes of cells that were asked for by one name. A column, or each row, is an outcome over time."""
    if len(places) == 1:
        return [Marked(places[0], name)]
    is_column = len({place[2] for place in places}) == 1
    lines = [list(places)] if is_column else [list(row) for _, row in groupby(places, lambda place: place[1])]
    row_labels = labels.distinct([(line[0], "") for line in lines])
    found: list[Marked] = []
    for line, label in zip(lines, row_labels, strict=True):
        whole = name if len(lines) == 1 else f"{name}, {label}"
        for count, (place, period) in enumerate(zip(line, labels.periods(line), strict=True)):
            found.append(Marked(place, f"{whole}, {as_label(period)}", series=Series(whole, count, period)))
    return found


def refuse_drawn_targets(parts: Parts, calls: Sequence[Site]) -> None:
    """Refuse a target that a draw moves, since it is read once, at rest."""
    for site in calls:
        if any(parts.site_moves(site._replace(node=node)) for node in children(site.node)[TARGET_SLOT:]):
            raise InputError(
                f"{parts.base.model.address(site.place)} has a target that a draw moves, or a choice. Make the outcome"
                " the value less that target, and give it a target of 0."
            )
