"""Build a network that predicts one target.

Counting each table on its own would count alike columns twice. So the effects on the target are fitted together, and
the network is the distribution that has exactly those effects and otherwise follows the data:

    P(target, columns) is proportional to exp(effects) times a factor for each column and its one neighbour.

The neighbours form a forest, so this is a tree-augmented naive Bayes network (Friedman, Geiger and Goldszmidt,
1997), and one pass from the leaves gives its tables.
"""

from collections.abc import Sequence

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.classifier import logistic, screening
from xlfuncs.engine.networks.classifier.clusters import of_rows
from xlfuncs.engine.networks.classifier.effects import Effects, learn_effects
from xlfuncs.engine.networks.learning.parameters import counts, normalised, table
from xlfuncs.engine.networks.learning.variables import Codes, Column, Variable, band_count, coded, variable
from xlfuncs.engine.networks.network import Network, Node

MOST_BANDS = 10
"""A column of amounts can afford many bands here, since the effects of neighbouring ones are smoothed."""
MOST_TARGET_BANDS = 4
_LEAST_EFFECT = 1e-12
"""A column whose probabilities differ by less between the classes needs no arrow from the target."""
_MOST_SCALINGS, _SCALING_TOLERANCE = 40, 1e-4
"""Proportional fitting stops after so many rounds, or once every probability is this near the data's."""
_TILT_ROUNDS, _MOST_TILT, _TILT_STEP = 6, 0.5, 0.01
"""The search for a tilt: its most rounds, the bound that keeps it slight, and its finite difference."""


def target_variable(target: Column) -> Variable:
    """Discretise the target."""
    return variable(target, band_count(int(target.known.sum()), MOST_TARGET_BANDS))


def variables_of(columns: Sequence[Column]) -> list[Variable]:
    """Discretise the columns that predict the target."""
    return [variable(column, band_count(len(column.codes), MOST_BANDS)) for column in columns]


def class_shares(outcome: Codes, classes: int) -> Array:
    """Return each class's share of the rows. A class with no row counts as half of one."""
    return normalised(np.maximum(counts(outcome[None], [classes]), 0.5))


def learn_classifier(columns: Sequence[Column], target: Column, clusters: Codes | None = None) -> Network:
    """Return a network whose first node is the target."""
    goal, variables = target_variable(target), variables_of(columns)
    outcome = goal.coded(target)
    return classifier(goal, outcome, variables, coded(variables, columns, len(outcome)), clusters)


def classifier(
    goal: Variable, outcome: Codes, variables: Sequence[Variable], codes: Codes, clusters: Codes | None = None
) -> Network:
    """Return the network for coded rows. A row with no outcome still tells how the columns go together."""
    classes, sizes, known = len(goal.states), [len(each.states) for each in variables], outcome >= 0
    effects = learn_effects(
        variables, codes[:, known], outcome[known], classes, of_rows(clusters, np.flatnonzero(known))
    )
    screened = screening.strongest(codes[:, known], sizes, outcome[known], classes)
    associated = screening.associations(codes[screened], [sizes[column] for column in screened])
    pairs = [(each[0], each[1]) for each in effects if len(each) == 2] + [
        (screened[one], screened[other]) for one, other in associated
    ]
    strength = {
        column: float(effects[column,].std(axis=1).mean()) if (column,) in effects else 0 for column in screened
    }
    parents = _rooted(
        screening.spanning_forest(pairs, len(sizes)), sorted(screened, key=lambda column: -strength[column])
    )

    base_rate = class_shares(outcome, classes)
    tables = _Forest(parents, effects, codes, sizes).fitted(base_rate)
    nodes = [Node(goal.name, goal.states, (), base_rate)]
    for column, each in enumerate(variables):
        chances = tables[column] if column in tables else table(codes[[column]], [sizes[column]])[None, None]
        given = [0]
        if (parent := parents.get(column)) is None:
            chances = chances[:, 0]
        else:
            given.append(parent + 1)
        if np.ptp(chances, axis=0).max() < _LEAST_EFFECT:
            chances, given = chances[0], given[1:]
        nodes.append(Node(each.name, each.states, tuple(given), chances))
    return Network(tuple(nodes))


def _rooted(links: Sequence[tuple[int, int]], roots: Sequence[int]) -> dict[int, int | None]:
    """Return each column's parent, with parents first. Each tree hangs from its earliest column in `roots`."""
    neighbours: dict[int, list[int]] = {column: [] for column in roots}
    for one, other in links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    parents: dict[int, int | None] = {}
    waiting: list[tuple[int, int | None]] = [(root, None) for root in reversed(roots)]
    while waiting:
        column, parent = waiting.pop()
        if column not in parents:
            parents[column] = parent
            waiting += [(child, column) for child in neighbours[column]]
    return parents


class _Forest:
    """Turns fitted effects into the tables of a forest of columns.

    Each column's arrays have the axes class, parent's state, own state. A root's parent has one state.
    """

    def __init__(self, parents: dict[int, int | None], effects: Effects, codes: Codes, sizes: Sequence[int]) -> None:
        self.parents = parents
        self.intercept = effects[()]
        self.wanted: dict[int, Array] = {}
        self.effects: dict[int, Array] = {}
        for column, parent in parents.items():
            family = [column] if parent is None else [parent, column]
            self.wanted[column] = np.atleast_2d(table(codes[family], [sizes[member] for member in family]))
            effect = np.zeros((*self.wanted[column].shape, len(self.intercept))) + effects.get((column,), 0)
            if parent is not None:
                effect += effects.get((parent, column), 0)
                effect += effects[column, parent].swapaxes(0, 1) if (column, parent) in effects else 0
            self.effects[column] = np.moveaxis(effect, -1, 0)

    def fitted(self, base_rate: Array) -> dict[int, Array]:
        """Return tables under which each column follows its neighbour as in the data, and the target its base rate.

        The method is iterative proportional fitting.
        """
        factors = {column: np.log(wanted) for column, wanted in self.wanted.items()}
        for _ in range(_MOST_SCALINGS):
            implied = self._implied(self._tables(factors)[0], base_rate)
            for column, wanted in self.wanted.items():
                factors[column] += np.log(wanted / implied[column])
            if all(
                np.abs(implied[column] - wanted).max() < _SCALING_TOLERANCE for column, wanted in self.wanted.items()
            ):
                break
        return self._tables(self._matched_to_base_rate(factors, base_rate))[0]

    def _matched_to_base_rate(self, factors: dict[int, Array], base_rate: Array) -> dict[int, Array]:
        """Tilt the factors slightly along the effects, until the base rate agrees with the fitted intercept.

        The two differ by as much as a forest misses of how the columns go together. The steps are damped Gauss-Newton
        steps with a fixed Jacobian.
        """
        basis = logistic.contrasts(len(base_rate))

        def tilted(tilt: Array) -> dict[int, Array]:
            return {column: factors[column] + (self.effects[column].T @ (basis @ tilt)).T for column in factors}

        def gap(tilt: Array) -> Array:
            return np.asarray((self._tables(tilted(tilt))[1] + self.intercept - np.log(base_rate)) @ basis)

        tilt = np.zeros(len(base_rate) - 1)
        miss = gap(tilt)
        jacobian = np.array([gap(step) - miss for step in _TILT_STEP * np.eye(len(tilt))]).T / _TILT_STEP
        # The damping leaves alone a direction in which the columns have next to no effect.
        solver = np.linalg.solve(jacobian.T @ jacobian + 1e-3 * np.eye(len(tilt)), jacobian.T)
        for _ in range(_TILT_ROUNDS):
            tried = np.clip(tilt - solver @ miss, -_MOST_TILT, _MOST_TILT)
            if np.linalg.norm(left := gap(tried)) >= np.linalg.norm(miss):
                break
            tilt, miss = tried, left
        return tilted(tilt)

    def _tables(self, factors: dict[int, Array]) -> tuple[dict[int, Array], Array]:
        """Return the tables, and the log of each class's total weight, by summing from the leaves up."""
        below: dict[int | None, Array] = {None: np.zeros((len(self.intercept), 1))}
        tables = {}
        for column, parent in reversed(self.parents.items()):
            logs = factors[column] + self.effects[column] + (below[column][:, None] if column in below else 0)
            total = np.logaddexp.reduce(logs, axis=-1)
            tables[column] = np.exp(logs - total[..., None])
            below[parent] = below.get(parent, 0) + total
        return tables, below[None][:, 0]

    def _implied(self, tables: dict[int, Array], base_rate: Array) -> dict[int, Array]:
        """Return each column's chances given its parent alone, with the target summed out."""
        above: dict[int | None, Array] = {None: base_rate[:, None]}
        implied = {}
        for column, parent in self.parents.items():
            joint = above[parent][..., None] * tables[column]
            above[column], implied[column] = joint.sum(axis=1), normalised(joint.sum(axis=0) + 1e-300)
        return implied
