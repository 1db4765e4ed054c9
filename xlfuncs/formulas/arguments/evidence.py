"""What is known about a network's nodes: `evidence` for one case, and `cases` for many."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from xlfuncs.errors import FormulaError
from xlfuncs.formulas.arguments.cells import Grid, as_grid, is_blank, passed_on
from xlfuncs.formulas.arguments.identifiers import ID_HEADING
from xlfuncs.formulas.arguments.labelled_network import LabelledNetwork, Labels, listed
from xlfuncs.formulas.arguments.labels import BLANK, Codes, coded, key, text

_FORMS = 'Use two columns, node and state, or text such as "Economy=Recession; Leverage=High".'
_CELLS_AT_A_TIME = 12_000
_UNREADABLE = -2
_TITLE_ROWS = 20
_BATCH_CELLS = 8_000_000
_VALUES_COMPARED = 50
"""So many different values of a column are enough to tell whether it holds a node's states."""


def read_evidence(network: LabelledNetwork, cells: Any) -> dict[int, int]:
    """Return the state of each node that is known."""
    evidence: dict[int, int] = {}
    for name, cell in _pairs(network, cells):
        node = network.node(name, "In evidence")
        labels = network.labels[node]
        state = labels.finding(cell)
        if state is None:
            raise labels.unknown(cell, "In evidence")
        if state != BLANK and evidence.setdefault(node, state) != state:
            both = f"{text(labels.states[evidence[node]])} and {text(labels.states[state])}"
            raise FormulaError(f"The evidence is impossible: it gives {text(labels.name)} as both {both}. Keep one.")
    return evidence


def _pairs(network: LabelledNetwork, cells: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(cells, dict):
        return cells.items()
    if not isinstance(cells, Grid):
        return _written(cells)
    used = cells.cells[: cells.used_rows() * cells.columns]
    if cells.columns == 1:
        return (pair for cell in used for pair in _written(cell))
    if not all(is_blank(cell) for column in range(2, cells.columns) for cell in used[column :: cells.columns]):
        raise FormulaError(f"evidence has {cells.columns} columns. {_FORMS}")
    return _in_columns(network, used[:: cells.columns], used[1 :: cells.columns])


def _written(cell: Any) -> Iterator[tuple[str, str]]:
    for part in text(cell).replace("\n", ";").split(";"):
        name, equals, state = part.partition("=")
        if equals:
            yield name, state
        elif part.strip():
            raise FormulaError(f'evidence has "{part.strip()}", which names no node and state. {_FORMS}')


def _in_columns(network: LabelledNetwork, names: list[Any], states: list[Any]) -> Iterator[tuple[Any, Any]]:
    for row, (name, state) in enumerate(zip(names, states, strict=True), 1):
        label = key(name)
        if label is None:
            if key(state):
                raise FormulaError(f'evidence has "{text(state)}" in row {row}, beside no node. {_FORMS}')
        elif label != "node" or label in network.by_key:  # The heading, as BAYESNET_EXPLAIN spills it.
            yield name, state


class Cases(NamedTuple):
    states: dict[int, Codes]
    """The state in each case, for the nodes that have a column."""
    length: int
    faults: dict[int, FormulaError]
    """The error of each case that could not be read."""

    def batches(self, nodes: int) -> Iterator[Codes]:
        """Yield states with the axes (node, case), in parts, as a large network may have few columns and many cases."""
        step = max(_BATCH_CELLS // nodes, 1)
        for start in range(0, self.length, step):
            batch = np.full((nodes, min(step, self.length - start)), BLANK, np.intp)
            for node, states in self.states.items():
                batch[node] = states[start : start + step]
            yield batch


def read_cases(network: LabelledNetwork, target: int, cells: Any) -> Cases:
    """Read a table under node names, without the target's own column."""
    grid = as_grid(cells)
    top = 0 if grid.headings else _heading_row(network, grid) + 1
    headings = grid.headings or grid.between(top - 1, top).cells
    columns = _columns(network, target, headings)
    if top == grid.rows:
        raise FormulaError("cases has only its headings. Include a row for each case.")
    count = max(grid.used_rows() - top, 1)
    absent = [labels for node, labels in enumerate(network.labels) if node not in columns and node != target]
    for column, heading in enumerate(headings if absent else ()):
        if key(heading) not in network.by_key and not ID_HEADING.search(text(heading)):
            below = grid.cells[top * grid.columns + column : (top + count) * grid.columns : grid.columns]
            _refuse_unused_evidence(text(heading), below, absent)
    states = _states(network, grid, range(top, top + count), columns)
    faults: dict[int, FormulaError] = {}
    for node, column in columns.items():
        for case in np.flatnonzero(states[node] == _UNREADABLE).tolist():
            states[node][case], cell = BLANK, grid.cells[(top + case) * grid.columns + column]
            if isinstance(cell, FormulaError):
                faults[case] = passed_on(cell)
            elif case not in faults:
                faults[case] = network.labels[node].unknown(cell, f"In row {top + case + 1} of cases")
    return Cases(states, count, faults)


def _states(network: LabelledNetwork, grid: Grid, rows: range, columns: dict[int, int]) -> dict[int, Codes]:
    """Return each node's codes. A few rows go at a time, so that their cells stay in the processor's cache."""

    @lru_cache(None, typed=True)
    def code_of(node: int, cell: Any) -> int:
        state = None if isinstance(cell, FormulaError) else network.labels[node].finding(cell)
        return _UNREADABLE if state is None else state

    states = {node: np.empty(len(rows), np.intp) for node in columns}
    step = max(_CELLS_AT_A_TIME // grid.columns, 256)
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        cells = grid.cells[some.start * grid.columns : some.stop * grid.columns]
        for node, column in columns.items():
            states[node][start : start + step] = coded(cells[column :: grid.columns], partial(code_of, node))
    return states


def _heading_row(network: LabelledNetwork, grid: Grid) -> int:
    """Return the first row that names a node, unless it is a lone title above a row that names more."""
    best, most = 0, 0
    for row in range(min(grid.rows, _TITLE_ROWS)):
        words = {key(cell) for cell in grid.between(row, row + 1).cells if not isinstance(cell, FormulaError)} - {None}
        if (named := len(words & network.by_key.keys())) > most:
            best, most = row, named
        if most and len(words) > 1:
            break
    return best


def _columns(network: LabelledNetwork, target: int, headings: Sequence[Any]) -> dict[int, int]:
    """Return the column of each node that has one."""
    columns: dict[int, int] = {}
    strays = []
    for column, heading in enumerate(headings):
        node = network.by_key.get(key(heading))
        if node is None:
            strays.append(text(heading))
        elif node != target and columns.setdefault(node, column) != column:
            raise FormulaError(f"cases has two columns for {text(heading)}. Keep one.")
    absent = [node.name for index, node in enumerate(network.nodes) if index not in columns and index != target]
    _refuse_misspelt(strays, absent)
    if not columns:
        such = f", such as {listed(absent[:3])}" if absent else ""
        raise FormulaError(f"No heading in cases names another node of the network{such}. Include the row of headings.")
    return columns


def _refuse_misspelt(headings: list[str], nodes: list[str]) -> None:
    """Ignoring a misspelt heading would quietly leave out what its column says."""
    by_letters = {"".join(_words(name)): name for name in nodes} if headings else {}
    for heading in filter(None, headings):
        words = _words(heading)
        near = get_close_matches("".join(words), by_letters, 1, 0.75)
        near += [word for word in words if len(word) > 2 and word in by_letters]
        if near:
            raise FormulaError(
                f'cases has the heading "{heading}", which is no node but resembles {by_letters[near[0]]}. '
                "Correct it, or leave that column out."
            )


def _refuse_unused_evidence(heading: str, cells: Sequence[Any], absent: list[Labels]) -> None:
    """Refuse a column that is no node's, if it could be the evidence for a node that has no column.

    It could if most of its values are that node's states, or if it repeats so few that they may be codes for them.
    """
    filled = (cell for cell in dict.fromkeys(cells) if not isinstance(cell, FormulaError) and key(cell) is not None)
    values = list(islice(filled, _VALUES_COMPARED))
    alike = [node for node in absent if 2 * sum(node.finding(value) is not None for value in values) > len(values)]
    few = [node for node in absent if 0 < len(values) <= len(node.states)]
    if not alike and few and any(cells.count(value) > 1 for value in values):
        alike = few
    if alike:
        column = f'the heading "{heading}"' if heading else "a column with no heading"
        raise FormulaError(
            f"cases has {column}, which is no node, while {listed([node.name for node in alike[:3]])} has no column. "
            "Head it with its node's name, or leave it out. If it only names the rows, head it ID."
        )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold()) or [name]
