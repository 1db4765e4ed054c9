"""How far one chance or one amount must move, with all else held, before the first choice changes.

Under a fixed plan, an option's expected utility is a straight line in any one chance, and in any one amount's utility.
Its best plan gives the highest of those lines, which is convex. So the rivals pass a fixed plan of today's choice at
most once, and bisection finds that point. The choice holds until there. If another of its plans is still ahead there,
the search goes on with that plan. No reversal is stepped over, however soon it is undone.
"""

from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.engine.trees.tree import TIE, Tree, roll_back

_HALVINGS = 54
"""This many bisections narrow the whole range to the last digit of a float."""
_FARTHEST = 1e3
"""An amount is moved by up to this many times the largest in the tree."""

_Plans: TypeAlias = dict[int, NDArray[np.intp]]
"""For each decision, the place of the branch that is taken under each move."""


class Reversal(NamedTuple):
    node: int
    branch: int
    is_chance: bool
    now: float
    at: float
    choice: int
    """The root's branch that then becomes best."""


class _Move(NamedTuple):
    """One chance or amount, and the farthest value that is tried in one direction."""

    node: int
    branch: int
    is_chance: bool
    now: float
    far: float


def reversals(tree: Tree, risk_tolerance: float | None) -> list[Reversal]:
    """Return the point at which each figure reverses the root's choice, the nearest first.

    A chance's distance is in points, and an amount's is a share of the largest amount. When a chance moves, the others
    of its node keep their proportions.
    """
    largest = max(map(abs, tree.cash)) or 1.0
    moves = _moves(tree, _FARTHEST * largest)
    _, branch, is_chance, now, far = map(np.array, zip(*moves, strict=True))
    today = tree.branches_of[0].index(roll_back(tree, risk_tolerance).best[0])

    at, chosen = now.copy(), np.full(len(moves), today)
    searching = np.arange(len(moves))
    while len(searching):
        batch = _Batch(tree, risk_tolerance, branch[searching], is_chance[searching], today, largest)
        passed = batch.is_behind(far[searching], batch.best_plans(at[searching]))
        if not len(searching := searching[passed]):
            break
        batch = _Batch(tree, risk_tolerance, branch[searching], is_chance[searching], today, largest)
        at[searching] = batch.passing_point(at[searching], far[searching])
        chosen[searching] = batch.choices(at[searching])
        searching = searching[chosen[searching] == today]

    distance = abs(at - now) / np.where(is_chance, 1, largest)
    digits = 9 - int(np.log10(largest))  # The allowance for a tie blurs the digits after these.
    found: dict[tuple[int, bool], Reversal] = {}
    for index in sorted(np.flatnonzero(chosen != today), key=lambda index: round(distance[index], 9)):
        move = moves[index]
        point = round(float(at[index]), 9 if move.is_chance else digits)
        reversal = Reversal(move.node, move.branch, move.is_chance, move.now, point, tree.branches_of[0][chosen[index]])
        found.setdefault((move.branch, move.is_chance), reversal)
    return list(found.values())


def _moves(tree: Tree, reach: float) -> list[_Move]:
    """Return each chance and amount that can move, once for each direction."""
    moves = []
    for node, branches in enumerate(tree.branches_of):
        for branch in branches:
            if (cash := tree.cash[branch]) or node == 0:
                moves += [_Move(node, branch, False, cash, cash + way) for way in (-reach, reach)]
        # A certainty leaves the others no proportions to keep, and the second of two chances only mirrors the first.
        free = [branch for branch in branches if tree.chances[branch] < 1]
        for branch in free[:1] if len(branches) == 2 else free:
            moves += [_Move(node, branch, True, tree.chances[branch], end) for end in (0.0, 1.0)]
    return moves


class _Batch:
    """Copies of a tree, each with one figure that moves. The last axis of every array is the copy."""

    def __init__(
        self,
        tree: Tree,
        tolerance: float | None,
        moved: NDArray[np.intp],
        is_chance: NDArray[np.bool_],
        today: int,
        largest: float,
    ) -> None:
        self._tree, self._tolerance, self._today, self._largest = tree, tolerance, today, largest
        self._moved, self._is_chance, self._copies = moved, is_chance, np.arange(len(moved))
        # The branches are put in the order of their nodes, so that a node's are one slice.
        self._branches = [branch for branches in tree.branches_of for branch in branches]
        counts = [len(branches) for branches in tree.branches_of]
        self._rows = [slice(end - count, end) for count, end in zip(counts, accumulate(counts), strict=True)]
        row_of, owners = np.argsort(self._branches), np.arange(len(counts)).repeat(counts)
        self._is_moved = np.arange(len(owners))[:, None] == row_of[moved]
        self._is_scaled = (owners[:, None] == owners[row_of[moved]]) & is_chance
        self._after = np.take(tree.leads_to, self._branches)

    def best_plans(self, tried: Array) -> _Plans:
        plans: _Plans = {}
        self._roll_back(tried, plans)
        return plans

    def is_behind(self, tried: Array, plans: _Plans) -> NDArray[np.bool_]:
        """Return whether a rival, at its best, beats today's choice under these plans."""
        return np.not_equal(self._rival(tried, plans), self._today)

    def choices(self, tried: Array) -> NDArray[np.intp]:
        return self._rival(tried, {})

    def passing_point(self, near: Array, beyond: Array) -> Array:
        """Return the first point at which the plan that is best at `near` is behind, as it must be at `beyond`."""
        plans = self.best_plans(near)
        for _ in range(_HALVINGS):
            middle = (near + beyond) / 2
            behind = self.is_behind(middle, plans)
            near, beyond = np.where(behind, near, middle), np.where(behind, middle, beyond)
        return beyond

    def _rival(self, tried: Array, plans: _Plans) -> NDArray[np.intp]:
        """Return the place of the best rival, or of today's choice if none beats it by more than rounding."""
        worth = self._roll_back(tried, plans)
        rivals, held = worth[:, 0], worth[self._today, 1]
        rivals[self._today] = -np.inf
        rounding = TIE * np.maximum(self._largest, np.where(self._is_chance, 0, abs(tried)))
        return np.where(rivals.max(axis=0) - held > rounding, rivals.argmax(axis=0), self._today)

    def _roll_back(self, tried: Array, plans: _Plans) -> Array:
        """Return the worth of each of the root's branches. A decision that `plans` lacks is given its best branch.

        Axes: the branch, then whether later decisions adapt (0) or keep to the plans (1), then the copy.
        """
        tree, tolerance = self._tree, self._tolerance
        cash = np.where(self._is_moved & ~self._is_chance, tried, np.take(tree.cash, self._branches)[:, None])[:, None]
        others = (1 - tried) / np.where(self._is_chance, 1 - np.take(tree.chances, self._moved), 1)
        chances = np.take(tree.chances, self._branches)[:, None] * np.where(self._is_scaled, others, 1)
        chances = np.where(self._is_moved & self._is_chance, tried, chances)[:, None]
        values = np.zeros((len(tree.nodes) + 1, 2, len(tried)))
        for node in reversed(tree.order):
            rows = self._rows[node]
            worth = cash[rows] + values[self._after[rows]]
            if tree.is_decision[node]:
                if node not in plans:
                    plans[node] = worth[:, 0].argmax(axis=0)
                values[node, 0], values[node, 1] = worth[:, 0].max(axis=0), worth[plans[node], 1, self._copies]
            elif tolerance:
                values[node] = _certainty_equivalents(worth, chances[rows], tolerance)
            else:
                values[node] = (chances[rows] * worth).sum(axis=0)
        result: Array = cash[self._rows[0]] + values[self._after[self._rows[0]]]
        return result


def _certainty_equivalents(amounts: Array, chances: Array, tolerance: float) -> Array:
    """Return -R log E exp(-X / R) over the first axis, by the same steps as `roll_back` takes for one gamble."""
    worst = np.where(chances > 0, amounts, np.inf).min(axis=0)
    exponents = np.minimum(worst - amounts, 0) / tolerance
    mean, mean_less_one = (chances * np.exp(exponents)).sum(axis=0), (chances * np.expm1(exponents)).sum(axis=0)
    logs = np.log1p(mean_less_one, out=np.log(mean), where=mean > 0.5)
    return np.asarray(worst - tolerance * logs)
