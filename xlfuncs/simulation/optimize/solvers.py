"""Pick a solver for a problem, and run it. Every plan that it tries goes into the problem's archive."""

import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, NonlinearConstraint, differential_evolution, minimize
from scipy.spatial.distance import cdist

from xlfuncs.engine.checks import Array
from xlfuncs.errors import InputError
from xlfuncs.simulation.optimize import linear
from xlfuncs.simulation.optimize.neighbours import FIRST_STEP, climb, exchange, neighbours
from xlfuncs.simulation.optimize.problem import Problem, Space, spread

MAX_NONLINEAR = 500
"""The most choices, unless the model is linear. Each step of the polish tries twice as many plans."""

_MEMBERS_A_CHOICE, _FEWEST_MEMBERS, _MOST_MEMBERS = 8, 24, 160
_MOST_GENERATIONS = 400
_EVOLUTIONS_SHARE = 0.7  # of the archive. The rest is kept for the polish.
_PATIENCE = 12  # generations with no gain, besides one for each choice, before evolution stops
_GAIN = 1e-4  # of the loss's range over the first generation. Less than this is left to the polish.
_NOISE = 0.1  # of the goal's standard error. A smaller gain only fits the draws.
_MOST_NOISE = 3e-3  # of the loss's range, since common draws cancel most of an error that no choice moves
_FEW_CHOICES = 4  # Up to here a simplex follows a ridge in far fewer plans than evolution. Past it, it can stall.
_BAND = 0.01  # of an equation's usual excess. Evolution cannot hit an equation, so it aims for this band.
_DIFFERENCE = 1e-6  # of a choice's range, for a slope
_MOST_HILLS, _MOST_COMPARED = 8, 2_500  # Plans are compared in pairs, so memory grows as their square.
_LEADERS, _FEW_LEADERS = 12, 3  # in a search by exchanges


class Solved(NamedTuple):
    point: Array  # the best plan, or the nearest if none is feasible
    method: str
    proved: bool
    exchanged: bool = False  # whether exchanges were tried, which can go on from the plans so far with no evolution


class TooManyChoices(InputError):
    def __init__(self, count: int) -> None:
        super().__init__(
            f"The model has {count:,} choices, and the limit is {MAX_NONLINEAR} where the goal or a limit is not"
            " linear. Fix some of the choices, or use sums and means in place of percentiles and chances."
        )


class _ArchiveFull(Exception):
    """Ends SLSQP, whose plans so far are in the archive."""


def solve(problem: Problem, most_listed: int) -> Solved:
    """Try every plan if there are at most `most_listed`, use HiGHS on a linear problem, and otherwise search."""
    space = problem.space
    if space.size <= most_listed:
        ranges = (np.arange(low, high + 0.5) for low, high in zip(space.low, space.high, strict=True))
        problem.archive(space.snap(np.array(list(product(*ranges)))))
        return Solved(problem.ranked()[0], "enumeration", True)
    planes = linear.probe(problem)
    relaxed = linear.solve(problem, planes) if planes.fits[0] and problem.has_highs_time else None
    if relaxed is not None and relaxed.proved:
        # The neighbours are the runners-up, and they test the planes where it matters most.
        problem.archive(neighbours(problem, problem.ranked()[0], FIRST_STEP))
        if linear.still_fit(problem, planes):
            return Solved(problem.ranked()[0], "linear programming", True)
        planes = linear.probe(problem)
    if len(space.low) > MAX_NONLINEAR:
        if not planes.fits[np.r_[True, problem.active]].all():
            raise TooManyChoices(len(space.low))
        return Solved(problem.ranked()[0], "linear programming", False)  # HiGHS ran out of time.
    problem = replace(problem, space=linear.bounded(problem, planes))
    first = _latin_hypercube(problem, int(np.clip(_MEMBERS_A_CHOICE * len(space.low), _FEWEST_MEMBERS, _MOST_MEMBERS)))
    losses = problem.archive(space.snap(first)).loss
    known = losses[np.isfinite(losses)]
    loss_range = float(np.subtract(*np.percentile(known, [75, 25]))) if len(known) else 0.0
    if problem.thorough and problem.spare_plans > len(first):  # Only a dense sample shows a narrow peak.
        problem.archive(space.snap(_latin_hypercube(problem, problem.spare_plans)))
    if noise := _noise(problem, loss_range):
        _climb_each_hill(problem, noise)
        climb(problem, noise)
        return Solved(problem.ranked()[0], "Nelder-Mead search", False)
    _slsqp(problem, _evolve(problem, first, _GAIN * loss_range) if problem.thorough else problem.ranked()[0])
    exchanged = bool(space.whole.sum() > 1)
    if relaxed is not None and (problem.active & planes.fits[1:]).any():
        exchange(problem, planes, problem.space.snap(relaxed.point[None]), _FEW_LEADERS)
        exchanged = True
    if exchanged:
        exchange(problem, planes, problem.ranked(), _LEADERS if problem.thorough else _FEW_LEADERS)
    climb(problem, 0.0)
    return Solved(problem.ranked()[0], "differential evolution", False, exchanged)


def _edges(space: Space) -> tuple[Array, Array]:
    """Return the box to search, in which each whole number has an equal share."""
    return space.low - space.whole / 2, space.high + space.whole / 2


def _latin_hypercube(problem: Problem, members: int) -> Array:
    """Return plans from all over the space."""
    random, (low, high) = np.random.default_rng([problem.seed, len(problem.archive)]), _edges(problem.space)
    return np.asarray(low + (high - low) * (random.random((members, len(low))).argsort(axis=0) + 0.5) / members)


def _noise(problem: Problem, loss_range: float) -> float:
    """Return the gain that is lost in simulation error. Limits, whole numbers or many choices make it 0."""
    whole = problem.space.whole
    if problem.goal_error is None or problem.active.any() or whole.any() or len(whole) > _FEW_CHOICES:
        return 0.0
    return float(min(np.nan_to_num(_NOISE * problem.goal_error(problem.ranked()[0])), _MOST_NOISE * loss_range))


def _evolve(problem: Problem, first: Array, gain: float) -> Array:
    """Run differential evolution (Storn and Price, 1997), a generation to a batch, until it gains less than `gain`."""
    space, archive = problem.space, problem.archive
    random = np.random.default_rng([problem.seed, len(archive)])
    low, high = _edges(space)
    scores = archive(space.snap(first))
    band = _BAND * spread(scores.excess) * problem.equal * (not space.whole.all())
    ranked = problem.ranked(band)
    best = ranked[space.distinct(ranked, len(first) // 4)]
    first[: len(best)] = best
    scale, history = spread(scores.excess), list[tuple[float, float]]()

    def loss(columns: Array) -> Array:
        return np.nan_to_num(archive(space.snap(columns.T.reshape(-1, len(low)))).loss, nan=np.inf)

    def outside(columns: Array) -> Array:
        scores = archive(space.snap(columns.T.reshape(-1, len(low))))
        total = (problem.violations(scores, band) / scale).sum(axis=1)
        total = np.nan_to_num(np.where(np.isnan(scores.loss), np.inf, total))
        return total[None] if columns.ndim > 1 else total

    def has_stalled(intermediate_result: Any) -> bool:
        point = intermediate_result.x
        history.append((float(outside(point)[0]), float(loss(point)[0])))
        if archive.share_used > _EVOLUTIONS_SHARE:
            return True
        if len(history) <= (patience := _PATIENCE + len(low)):
            return False
        (was_outside, was_loss), (is_outside, is_loss) = history[-patience - 1], history[-1]
        return is_outside >= was_outside * (1 - _GAIN) and not is_loss < was_loss - gain

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # An infeasible plan's loss is infinite.
        found = differential_evolution(
            loss,
            Bounds(low, high),
            strategy="randtobest1bin",
            maxiter=_MOST_GENERATIONS,
            tol=0,
            atol=gain,
            recombination=0.9,
            seed=random,
            callback=has_stalled,
            polish=False,
            init=first,
            updating="deferred",
            constraints=NonlinearConstraint(outside, -np.inf, 0),
            vectorized=True,
        )
    return space.snap(found.x)


def _climb_each_hill(problem: Problem, noise: float) -> None:
    """Climb from the best plan so far, and then from the best that a valley parts from every peak found.

    A valley shows as a worse plan half way (the hill-valley test of Ursem, 1999).
    """
    starts = _farthest_from_better(problem.ranked(), problem.space)
    for _ in range(_MOST_HILLS):
        peak, starts = _nelder_mead(problem, starts[0], noise), starts[1:]
        if len(starts):
            half_way = problem.archive(problem.space.snap((starts + peak) / 2)).loss
            starts = starts[~(half_way <= problem.archive(starts).loss + noise)]
        if not len(starts):
            return


def _farthest_from_better(ranked: Array, space: Space) -> Array:
    """Return, best first, the plans likeliest to top a hill of their own (nearest-better clustering; Preuss, 2010)."""
    ranked = ranked[:: 1 + len(ranked) // _MOST_COMPARED]
    shares = ranked / np.where(space.high > space.low, space.high - space.low, 1)
    gaps = np.where(np.tri(len(shares), k=-1, dtype=bool), cdist(shares, shares), np.inf).min(axis=1)
    return np.asarray(ranked[np.sort(np.argsort(-gaps)[:_FEWEST_MEMBERS])])


def _nelder_mead(problem: Problem, start: Array, noise: float) -> Array:
    """Polish by the simplex method (Nelder and Mead, 1965), which needs no slopes, until only noise is left."""
    space = problem.space
    steps = 2 * FIRST_STEP * (space.high - space.low) * np.where(start < (space.low + space.high) / 2, 1, -1)

    def loss(point: Array) -> float:
        return float(np.nan_to_num(problem.archive(space.snap(point[None])).loss[0], nan=np.finfo(float).max / 4))

    options = {"initial_simplex": np.vstack([start, start + np.diag(steps)]), "xatol": np.inf, "fatol": noise}
    found = minimize(loss, start, method="Nelder-Mead", bounds=Bounds(space.low, space.high), options=options)
    return space.snap(found.x)


def _slsqp(problem: Problem, start: Array) -> None:
    """Polish the continuous choices by SLSQP (Kraft, 1988), which follows a limit and meets an equation."""
    space, archive = problem.space, problem.archive
    if not (free := ~space.whole & (space.high > space.low)).any():
        return
    low, width = space.low[free], (space.high - space.low)[free]
    scale = np.ones(1 + len(problem.shift))

    def values(shares: Array) -> Array:
        points = np.tile(start, (len(shares), 1))
        points[:, free] = low + shares * width
        scores = archive(space.snap(points))
        return np.asarray(np.column_stack([scores.loss, -scores.excess - problem.shift]) / scale)

    def slopes(at: Array) -> Array:
        if archive.is_full:
            raise _ArchiveFull
        steps = _DIFFERENCE * np.eye(len(at))
        above, below = np.minimum(at + steps, 1), np.maximum(at - steps, 0)
        up, down = np.split(values(np.vstack([above, below])), 2)
        return np.asarray((up - down).T / np.diag(above - below))

    def part(columns: Any) -> dict[str, Any]:
        return {
            "fun": lambda at: values(at[None])[0, columns] if np.isfinite(at).all() else np.nan * scale[columns],
            "jac": lambda at: np.ascontiguousarray(np.nan_to_num(slopes(np.nan_to_num(at))[columns])),
        }

    at = (start[free] - low) / width
    kinds = {"eq": problem.active & problem.equal, "ineq": problem.active & ~problem.equal}
    limits = [{"type": kind, **part(1 + np.flatnonzero(used))} for kind, used in kinds.items() if used.any()]
    # SLSQP warns when it clips to a bound.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning), suppress(_ArchiveFull):
        scale = spread(slopes(at).T)  # so that the goal and the limits weigh alike, whatever their units
        options = {"maxiter": 20 + 2 * len(low), "ftol": 1e-13}
        minimize(x0=at, method="SLSQP", bounds=Bounds(0, 1), constraints=limits, options=options, **part(0))
