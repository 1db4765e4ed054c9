"""The draws that move together, from CORRELATE and from RiskCorrmat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.values import Rows
from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions import copula
from xlfuncs.engine.sampling import score_correlation
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formulas.arguments.cells import argument
from xlfuncs.formulas.arguments.sum_parts import read_correlation
from xlfuncs.simulation.base_case import BaseCase, Site
from xlfuncs.simulation.labels import as_label
from xlfuncs.simulation.marks import Marks
from xlfuncs.simulation.parts import Parts
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.parser.ast import Node, children
from xlfuncs.workbook.parser.atrisk import SKIPPED, Correlated


class Group(NamedTuple):
    draws: tuple[int, ...]  # indexes of Inputs.draws
    keys: tuple[str, ...]
    matrix: Array  # the correlation of their normal scores
    place: Place  # the cell that ties them


Tied = tuple[Place, list[int], Array]
"""The cell that asks for a group, its draws, and its matrix."""


def find_groups(
    base: BaseCase, cells: list[Place], keys: list[str], sites: list[Site], ties: dict[int, tuple[Node, ...]]
) -> list[Group]:
    """`cells` and `keys` are the draws', `sites` the calls of CORRELATE, and `ties` each draw's RiskCorrmat."""
    address, groups = base.model.address, []
    tied: dict[int, Place] = {}
    for place, members, matrix in [*_ranked(base, cells, ties), *_correlated(base, cells, sites)]:
        for member in members:
            if member in tied:
                raise InputError(
                    f"{address(cells[member])} is correlated twice, by {address(tied[member])} and by"
                    f" {address(place)}. Put all the inputs that move with it into one matrix."
                )
            tied[member] = place
        groups.append(Group(tuple(members), tuple(keys[member] for member in members), matrix, place))
    return groups


def refuse_moving_correlations(parts: Parts, marks: Marks) -> None:
    """Refuse a correlation that a draw or a choice moves. A Latin hypercube is ordered once, by one matrix."""
    for place, tree in marks.trees.items():
        sites = [("CORRELATE", Site(place, n, s)) for c, s in marks.scoped(tree, "CORRELATE") for n in c.arguments[1:]]
        for call, scopes in marks.scoped(tree, "UNCERTAIN"):
            if isinstance(call, Correlated):
                sites += [("RiskCorrmat", Site(place, node, scopes)) for node in call.tie]
        for name, site in sites:
            if parts.site_moves(site):
                raise InputError(
                    f"{name} in {marks.model.address(place)}: the correlation depends on a draw or a choice, but one"
                    " correlation holds for all trials. Type a fixed one, or correlate a set of inputs for each case"
                    " and pick between them with IF."
                )


def _matrix(rows: Rows, parts: int, where: str) -> Array:
    try:
        return copula.full_correlation(read_correlation(argument(rows, "correlation"), "correlation"), parts)
    except FormulaError as error:
        raise InputError(f"{where}: {error.message or f'correlation has {error.code}.'}") from None


def _correlated(base: BaseCase, cells: list[Place], sites: Sequence[Site]) -> list[Tied]:
    held: dict[Place, list[int]] = {}
    for index, cell in enumerate(cells if sites else ()):
        held.setdefault(cell, []).append(index)
    arguments = [(*children(site.node), SKIPPED, SKIPPED) for site in sites]
    matrices = base.values([site._replace(node=each[1]) for site, each in zip(sites, arguments, strict=True)])
    found = []
    for site, each, rows in zip(sites, arguments, matrices, strict=True):
        where = f"CORRELATE in {base.model.address(site.place)}"
        areas = base.areas(site._replace(node=each[0]))
        if not 2 <= sum(area.size for _, area in areas) <= copula.MOST_MATRIX_PARTS:
            most = copula.MOST_MATRIX_PARTS
            raise InputError(f"{where}: inputs must be a range of 2 to {most} uncertain cells, such as B2:B4.")
        members = []
        for cell in ((sheet, *position) for sheet, area in areas for position in area.positions()):
            if len(draws := held.get(cell, [])) != 1:
                raise InputError(
                    f"{where}: {base.model.address(cell)} holds {len(draws) or 'no'} draws."
                    " Select only cells with one UNCERTAIN in each."
                )
            members += draws
        found.append((site.place, members, _matrix(rows, len(members), where)))
    return found


def _ranked(base: BaseCase, cells: list[Place], ties: dict[int, tuple[Node, ...]]) -> list[Tied]:
    """Return RiskCorrmat's groups. Draws with one matrix and one instance are a group, and each names its row."""
    asked = [Site(cells[draw], node) for draw, tie in ties.items() for node in (*tie, SKIPPED)[1:3]]
    answers = (rows[0][0] for rows in base.values(asked))
    groups: dict[object, list[tuple[int, object]]] = {}
    for draw, tie in ties.items():
        if len(areas := base.areas(Site(cells[draw], tie[0]))) != 1:
            raise InputError(f"RiskCorrmat in {base.model.address(cells[draw])}: its matrix must be a range of cells.")
        position, instance = next(answers), as_label(next(answers)).casefold()
        groups.setdefault((areas[0], instance), []).append((draw, position))
    return [_ranked_group(base, cells, ties, members) for members in groups.values()]


def _ranked_group(
    base: BaseCase, cells: list[Place], ties: dict[int, tuple[Node, ...]], members: list[tuple[int, object]]
) -> Tied:
    first = members[0][0]
    rows = base.values([Site(cells[first], ties[first][0])])[0]
    ranks = _matrix(rows, len(rows), f"RiskCorrmat in {base.model.address(cells[first])}")
    at: dict[int, int] = {}
    for draw, position in members:
        where = f"RiskCorrmat in {base.model.address(cells[draw])}"
        if not isinstance(position, float) or position not in range(1, len(rows) + 1):
            raise InputError(f"{where}: its position must be a whole number from 1 to {len(rows)}.")
        if (other := at.setdefault(int(position) - 1, draw)) != draw:
            raise InputError(
                f"{where}: {base.model.address(cells[other])} has position {position:g} too."
                " Give each its own position, or its own instance."
            )
    return cells[first], list(at.values()), score_correlation(ranks[np.ix_(list(at), list(at))])
