"""The statistics of @RISK, such as RiskMean: which cells they ask about, and their values after a run."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.engine.checks import Array, Floats
from xlfuncs.errors import InputError
from xlfuncs.simulation.base_case import BaseCase, Site
from xlfuncs.simulation.results import Statistic
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.data_tables import fill_data_tables
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.results import calculate_all
from xlfuncs.workbook.model import same
from xlfuncs.workbook.parser import atrisk
from xlfuncs.workbook.parser.ast import Call, Constant, Node, Operation


class Wanted(NamedTuple):
    place: Place  # of the formula
    tree: Node  # its whole formula, which may do more with the statistic, or have several
    call: atrisk.Statistic
    source: Place  # the cell whose trials it needs
    argument: Value  # at rest


def _skewness(trials: Array, _: float) -> Floats:
    n, scores = np.float64(len(trials)), (trials - trials.mean()) / trials.std(ddof=1)
    return n / (n - 1) / (n - 2) * np.sum(scores**3)


def _kurtosis(trials: Array, _: float) -> Floats:
    """Excel's KURT, plus the 3 of a normal distribution."""
    n, scores = np.float64(len(trials)), (trials - trials.mean()) / trials.std(ddof=1)
    return (n * (n + 1) / (n - 1) * np.sum(scores**4) - 3 * (n - 1) ** 2) / (n - 2) / (n - 3) + 3


def _percentile(trials: Array, p: float) -> Floats:
    return np.quantile(trials, p) if 0 <= p <= 1 else np.nan


MEASURES: dict[str, Callable[[Array, float], Floats]] = {
    "MEAN": lambda trials, _: trials.mean(),
    "STDDEV": lambda trials, _: trials.std(ddof=1),
    "VARIANCE": lambda trials, _: trials.var(ddof=1),
    "MIN": lambda trials, _: trials.min(),
    "MAX": lambda trials, _: trials.max(),
    "RANGE": lambda trials, _: np.ptp(trials),
    "SKEWNESS": _skewness,
    "KURTOSIS": _kurtosis,
    **dict.fromkeys(["PERCENTILE", "PTOX"], _percentile),
    **dict.fromkeys(["PERCENTILED", "QTOX"], lambda trials, q: _percentile(trials, 1 - q)),
    **dict.fromkeys(["TARGET", "XTOP"], lambda trials, x: np.mean(trials <= x)),
    **dict.fromkeys(["TARGETD", "XTOQ"], lambda trials, x: np.mean(trials > x)),
}


def find_statistics(base: BaseCase, trees: dict[Place, Node]) -> list[Wanted]:
    """Return the statistics that a workbook asks for. One of an empty cell is left out, and so stays #N/A."""
    in_tree = {key: atrisk.statistics(tree) for key, tree in {id(tree): tree for tree in trees.values()}.items()}
    calls = [(place, call) for place, tree in trees.items() for call in in_tree[id(tree)]]
    arguments = base.values([Site(place, call.number) for place, call in calls])
    wanted = []
    for (place, call), rows in zip(calls, arguments, strict=True):
        areas = base.areas(Site(place, call.cell))
        if [area.size for _, area in areas] != [1] or len(rows) * len(rows[0]) > 1:
            raise InputError(
                f"{base.model.address(place)} cannot be simulated: Risk{call.measure.title()} needs a reference"
                " to one cell, such as B9, and at most one number."
            )
        if base.value_at(source := (areas[0][0], *areas[0][1][:2])) is not None:
            wanted.append(Wanted(place, trees[place], call, source, rows[0][0]))
    return wanted


def statistic_values(base: BaseCase, wanted: Sequence[Wanted], trials: Mapping[Place, Array]) -> list[Statistic]:
    """Return what each cell with a statistic shows, and each that those change. In `trials`, NaN is an error."""
    if not wanted:
        return []
    calculation = BaseCase(Calculation(base.model), base.wanted).calculation
    keys = {key_of(*each.place) for each in wanted}
    dependents = calculation.graph.reach(keys)
    _fill_in(calculation, wanted, trials, dependents)
    if tables := [anchor for anchor in calculation.data_tables if anchor in dependents]:
        fill_data_tables(calculation, tables)
    before, after = base.results, calculate_all(calculation, with_data_tables=False).values
    cells = {each.place for each in wanted}
    cells |= {place for place in map(place_of, dependents) if not same(before.get(place), after.get(place))}
    for place in sorted(cells & trials.keys()):
        if not np.isnan(trials[place]).all():  # Something like IFERROR has hidden the #N/A.
            raise InputError(
                f"{base.model.address(place)} cannot be simulated: it depends on a statistic such as RiskMean, which"
                " has no value until the trials are over. Type a number in place of that statistic."
            )
    return [Statistic(base.model.address(place), after.get(place)) for place in sorted(cells)]


def _fill_in(
    calculation: Calculation, wanted: Sequence[Wanted], trials: Mapping[Place, Array], dependents: set[int]
) -> None:
    """Put each statistic's value into its formula. One may need another's, as RiskTarget(B9, RiskMean(B9)) does."""
    values = {(each.place, id(each.call)): _measured(each, trials[each.source]) for each in wanted}

    def put(place: Place, tree: Node) -> None:
        calculation.replace(key_of(*place), _replaced(tree, lambda node: values.get((place, id(node)))))

    for place, tree in {each.place: each.tree for each in wanted}.items():
        put(place, tree)
    waiting = [
        each
        for each in wanted
        if atrisk.statistics(each.call.number)
        or (key_of(*each.place) in dependents and not isinstance(each.call.number, Constant))
    ]
    for _ in waiting:  # No chain is longer.
        before = dict(values)
        for each in waiting:
            put(each.place, each.call.number)
            asked = each._replace(argument=calculation.value(key_of(*each.place)))
            values[each.place, id(each.call)] = _measured(asked, trials[each.source])
            put(each.place, each.tree)
        if values == before:
            break
    calculation.settle()


@np.errstate(all="ignore")
def _measured(wanted: Wanted, trials: Array) -> Node:
    """Return a statistic's value. One error makes it an error, since the trials that worked would hide the others."""
    if not isinstance(wanted.argument, float):
        return Constant("#VALUE!")
    value = np.nan if np.isnan(trials).any() else MEASURES[wanted.call.measure](trials, wanted.argument)
    return Operation("()", (Constant(repr(float(value))),)) if np.isfinite(value) else Constant("#NUM!")


def _replaced(node: Node, new: Callable[[Node], Node | None]) -> Node:
    if replacement := new(node):
        return replacement
    if isinstance(node, Call) and node.arguments:
        return node._replace(arguments=tuple(_replaced(part, new) for part in node.arguments))
    if isinstance(node, Operation):
        return node._replace(operands=tuple(_replaced(part, new) for part in node.operands))
    return node
