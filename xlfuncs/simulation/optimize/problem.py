"""A search as the solvers see it: a box of points, and a function that scores a batch of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array, Mask

MOST_KEPT = 50_000_000
"""A search stops once its archive holds so many numbers: each plan's choices and scores. They take 400 MB."""
HIGHS_SECONDS = 300.0
"""HiGHS then gives its best, unproved. Once it has had so long in all, a search goes on without it."""

_ROUNDING = 1e-9  # of a limit's sides, by which it may be passed
_PRECISION = 1e-6  # by which the sides of an equation may differ, as in Excel's Solver
_DISTINCT = 0.02  # of a choice's range. Plans that are closer in every choice count as one.
_BLOCK = 256  # plans compared at once. The first block nearly always holds enough distinct ones.


class Space(NamedTuple):
    """Each field has an entry for each choice. A listed or stepped choice is searched as a whole number."""

    names: Sequence[str]
    low: Array
    high: Array
    whole: Mask
    start: Array

    @property
    def size(self) -> float:
        """How many plans there are."""
        ranges = zip(self.low.tolist(), self.high.tolist(), self.whole, strict=True)
        return float(math.prod(high - low + 1 if whole or high == low else math.inf for low, high, whole in ranges))

    def snap(self, points: Array) -> Array:
        """Return the nearest points that are allowed. Adding 0 turns -0 into 0."""
        return np.asarray(np.clip(np.where(self.whole, np.round(points), points), self.low, self.high) + 0.0)

    def distinct(self, points: Array, most: int) -> list[int]:
        """Return the first of some points, and those after it that differ from all that were kept before them."""
        width = np.where(np.isfinite(self.high - self.low), self.high - self.low, np.abs(points[:1]).max(0, initial=0))
        apart = np.where(self.whole & (width < 1 / _DISTINCT**2), 0, _DISTINCT * width)
        kept: list[int] = []
        for start in range(0, len(points), _BLOCK):
            left, compared = np.arange(start, min(start + _BLOCK, len(points))), 0
            while len(left) and len(kept) < most:
                if compared == len(kept):
                    kept.append(int(left[0]))
                left = left[(np.abs(points[left] - points[kept[compared]]) > apart).any(axis=1)]
                compared += 1
        return kept


class Scores(NamedTuple):
    """A row for each plan."""

    loss: Array  # the goal, signed so that less is better. NaN where a trial ended in an error.
    excess: Array  # for each limit, how far it is passed, and negative where it has room
    size: Array  # for each limit, its larger side
    error: Array  # for each limit, the standard error of its excess

    def take(self, rows: Sequence[int] | NDArray[np.intp]) -> "Scores":
        return Scores(*(each[rows] for each in self))


class Archive:
    """Scores plans, each only once, and remembers them all."""

    def __init__(self, score: Callable[[Array], Scores], choices: int) -> None:
        self._score, self._rows = score, dict[bytes, int]()
        self._fields: list[Array] = [np.empty((0, choices))]  # the points and then their scores, with room to grow

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def points(self) -> Array:
        return self._fields[0][: len(self)]

    @property
    def scores(self) -> Scores:
        return Scores(*(each[: len(self)] for each in self._fields[1:]))

    @property
    def share_used(self) -> float:
        return sum(each[: len(self)].size for each in self._fields) / MOST_KEPT

    @property
    def is_full(self) -> bool:
        """Whether the search must end with the best plan so far."""
        return self.share_used >= 1

    def __call__(self, points: Array) -> Scores:
        keys = [blake2b(point.tobytes(), digest_size=16).digest() for point in points]
        if new := {key: at for at, key in enumerate(keys) if key not in self._rows}:
            unseen, count = points[list(new.values())], len(self)
            added = [unseen, *self._score(unseen)]
            if count + len(new) > len(self._fields[0]):
                old = self._fields if count else added
                self._fields = [_with_room(each[:count], 2 * (count + len(new))) for each in old]
            for each, rows in zip(self._fields, added, strict=True):
                each[count : count + len(new)] = rows
            self._rows.update(zip(new, range(count, count + len(new)), strict=True))
        return self.scores.take([self._rows[key] for key in keys])


def _with_room(kept: Array, rows: int) -> Array:
    """Return a longer copy. The system gives the added rows no memory until they are filled."""
    grown = np.empty((rows, *kept.shape[1:]))
    grown[: len(kept)] = kept
    return grown


@dataclass(frozen=True)
class Problem:
    """Minimize the loss, with each active limit's excess plus its shift at most 0, or for an equation at 0."""

    space: Space
    archive: Archive
    equal: Mask
    active: Mask
    shift: Array
    seed: int
    goal_error: Callable[[Array], float] | None = None  # the goal's standard error at a point, if the model has draws
    spare_plans: int = 0  # as many as the model scores in a moment
    thorough: bool = True  # Otherwise the search only goes on from the best plans in the archive.
    highs_times: list[float] = field(default_factory=list)  # each solve's seconds, shared by all copies of a problem

    @property
    def has_highs_time(self) -> bool:
        return sum(self.highs_times) < HIGHS_SECONDS

    @property
    def is_cut_short(self) -> bool:
        return self.archive.is_full or not self.has_highs_time

    def violations(self, scores: Scores, leeway: Array | float = 0.0) -> Array:
        """Return how far each plan is outside each limit: 0 if it is inside, and infinity for an error."""
        excess = scores.excess + self.shift
        allowed = _ROUNDING * scores.size + np.where(self.equal, _PRECISION, _ROUNDING) + leeway
        outside = np.maximum(np.where(self.equal, np.abs(excess), excess) - allowed, 0)
        return np.where(self.active, np.where(np.isnan(outside), np.inf, outside), 0.0)

    def ranked(self, leeway: Array | float = 0.0, among: Array | None = None) -> Array:
        """Return the plans tried, or some: the feasible by loss, then the rest by how near they come (Deb, 2000)."""
        points, scores = (self.archive.points, self.archive.scores) if among is None else (among, self.archive(among))
        outside = (self.violations(scores, leeway) / spread(scores.excess)).sum(axis=1)
        order = np.lexsort((scores.loss, np.where(np.isnan(scores.loss), np.inf, outside)))
        is_inside = np.asarray(((points >= self.space.low) & (points <= self.space.high)).all(axis=1))
        return np.asarray(points[order[is_inside[order]]])

    def is_feasible(self, points: Array, leeway: Array | float = 0.0) -> Mask:
        scores = self.archive(points)
        return np.asarray(~self.violations(scores, leeway).any(axis=1) & ~np.isnan(scores.loss))


def spread(values: Array) -> Array:
    """Return a scale for each column: its mean size over the plans, or 1 if it has none."""
    known = np.isfinite(values)
    sizes = np.where(known, np.abs(values), 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(sizes > 0, sizes, 1.0)
