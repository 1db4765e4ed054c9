"""Find by probing which of a goal and its limits are linear, and solve those with HiGHS."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.errors import InputError
from xlfuncs.simulation.optimize.problem import HIGHS_SECONDS, Problem, Space

_PROBES = 48
_TOLERANCE = 1e-9  # of the terms of a sum. Rounding stays far below it.
_REACH = 1e6  # how far a choice with no bound is probed, in units of its size today
_OPTIMAL, _INFEASIBLE = 0, 2


class UnboundedChoice(InputError):
    def __init__(self, name: str, side: str) -> None:
        super().__init__(
            f"The choice {name} has no {side} bound, so no plan can be called the best. Give it a range, such as"
            ' CHOICE("100 to 300"), or a limit in Solver.'
        )


class Planes(NamedTuple):
    """The loss and then each limit's excess, as constants + slopes @ point."""

    constants: Array
    slopes: Array
    fits: Mask  # which of them matched at every plan tried


class Relaxed(NamedTuple):
    """The answer with the limits that are not linear left out."""

    point: Array
    proved: bool  # that it meets those too, and so is the best, or that no plan is feasible


def probe(problem: Problem) -> Planes:
    """Fit planes along each axis, and test them at corners, at points inside, and at every other plan tried."""
    space, random = problem.space, np.random.default_rng(problem.seed)
    origin = space.snap(space.start)
    unit = np.maximum(np.abs(origin), 1)
    low = np.where(np.isfinite(space.low), space.low, origin - _REACH * unit)
    high = np.where(np.isfinite(space.high), space.high, origin + _REACH * unit)
    steps = np.where(high - origin >= origin - low, high, low) - origin
    axes = space.snap(np.vstack([origin, origin + np.diag(steps)]))
    shares = random.random((_PROBES, len(origin)))
    shares[::3] = shares[::3].round()
    inside = low + shares * (high - low)
    inside[1::3] = origin + (inside[1::3] - origin) * np.geomspace(1 / _REACH, 1, _PROBES // 3)[:, None]
    problem.archive(np.vstack([axes, space.snap(np.vstack([low, high, inside]))]))

    on_axes = np.column_stack(problem.archive(axes)[:2])
    slopes = (on_axes[1:] - on_axes[0]).T / np.where(steps == 0, 1, steps)
    constants = on_axes[0] - slopes @ origin
    points, scores = problem.archive.points, problem.archive.scores
    terms = np.abs(constants) + (np.abs(points) + np.abs(origin)) @ np.abs(slopes).T
    misses = np.abs(np.column_stack(scores[:2]) - constants - points @ slopes.T)
    return Planes(constants, slopes, (misses <= _TOLERANCE * terms).all(axis=0))


def still_fit(problem: Problem, planes: Planes) -> bool:
    """Say whether the goal and the active limits that seemed linear have stayed so in the plans tried since."""
    return bool((probe(problem).fits | ~planes.fits)[np.r_[True, problem.active]].all())


def solve(problem: Problem, planes: Planes) -> Relaxed | None:
    """Add to the archive the best plan under the linear limits alone, or else the nearest. The goal must be linear."""
    space, limits = problem.space, _limits(problem, planes)
    began = perf_counter()
    found = _highs(planes.slopes[0], limits, space)
    problem.highs_times.append(perf_counter() - began)
    if found.x is None and _highs(0 * space.start, limits, space).x is not None:
        bounded(problem, planes)  # The goal improves without end, and this names the choice.
    if (point := _nearest(limits, space) if found.x is None else found.x) is None:
        return None
    is_feasible = problem.is_feasible(space.snap(point[None]))[0]
    return Relaxed(point, bool(found.status == _INFEASIBLE or (found.status == _OPTIMAL and is_feasible)))


def bounded(problem: Problem, planes: Planes) -> Space:
    """Return the space with each missing bound taken from the linear limits, or refuse the choice that has none."""
    space, limits = problem.space, _limits(problem, planes)
    low, high = space.low.copy(), space.high.copy()
    for ends, sign, side in (high, -1, "upper"), (low, 1, "lower"):
        for at in np.flatnonzero(np.isinf(ends)).tolist():
            if (point := _highs(sign * (np.arange(len(ends)) == at), limits, space).x) is None:
                if _highs(0 * space.start, limits, space).x is not None:
                    raise UnboundedChoice(space.names[at], side)
                point = _nearest(limits, space)  # No plan is feasible, and the search will say which limit fails.
            ends[at] = space.snap(point)[at]
    return space._replace(low=np.minimum(low, high), high=high)


def _limits(problem: Problem, planes: Planes) -> LinearConstraint:
    used = problem.active & planes.fits[1:]
    upper = -(planes.constants[1:] + problem.shift)[used]
    return LinearConstraint(planes.slopes[1:][used], np.where(problem.equal[used], upper, -np.inf), upper)


def _highs(costs: Array, limits: LinearConstraint, space: Space) -> Any:
    # HiGHS's tolerances are absolute, so the costs are brought near 1.
    return milp(
        costs / (np.abs(costs).max() or 1),
        constraints=limits,
        integrality=space.whole,
        bounds=Bounds(space.low, space.high),
        options={"mip_rel_gap": 0, "time_limit": HIGHS_SECONDS},
    )


def _nearest(limits: LinearConstraint, space: Space) -> Array | None:
    """Return the point that passes the limits by least in all (the elastic program of Brown and Graves, 1975)."""
    count, choices = limits.A.shape
    slack = np.zeros(2 * count)
    elastic = LinearConstraint(np.hstack([limits.A, np.eye(count), -np.eye(count)]), limits.lb, limits.ub)
    wider = space._replace(
        low=np.r_[space.low, slack], high=np.r_[space.high, slack + np.inf], whole=np.r_[space.whole, slack > 0]
    )
    point = _highs(np.r_[np.zeros(choices), slack + 1], elastic, wider).x
    return None if point is None else np.asarray(point[:choices])
