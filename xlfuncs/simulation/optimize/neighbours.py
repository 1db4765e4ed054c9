"""Search among the plans near the best ones so far."""

from dataclasses import replace

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.simulation.optimize.linear import Planes
from xlfuncs.simulation.optimize.problem import Problem

FIRST_STEP = 1 / 16
"""Of a choice's range."""

_LAST_STEP, _SHRINK = 1e-6, 4
_MOST_MOVES = 100
_MOST_SCORED = 800  # exchanges from one plan
_MOST_DRAWN = 20_000  # directions of each kind. They are screened by the planes, which costs no run of the model.
_DIGITS = 9  # to which two directions' effects on the equations must cancel


def neighbours(problem: Problem, point: Array, step: float) -> Array:
    """Return the plans that are a step away in one choice. The step is a share of the choice's range."""
    space = problem.space
    sizes = step * np.where(np.isfinite(space.high - space.low), space.high - space.low, np.abs(point) + 1)
    sizes = np.where(space.whole, np.maximum(np.ceil(sizes), 1), sizes)
    return space.snap(point + np.vstack([np.diag(sizes), -np.diag(sizes)]))


def climb(problem: Problem, noise: float) -> None:
    """Move to the best neighbour until none is better, in ever smaller steps (Hooke and Jeeves, 1961)."""
    point, step = problem.ranked()[0], FIRST_STEP
    for _ in range(_MOST_MOVES):
        if problem.archive.is_full or np.ptp(problem.archive(near := neighbours(problem, point, step)).loss) < noise:
            return
        best = problem.ranked(among=np.vstack([point, near]))[0]
        if np.array_equal(best, point) and (step := step / _SHRINK) < _LAST_STEP:
            return
        point = best


def exchange(problem: Problem, planes: Planes, starts: Array, width: int) -> None:
    """Try exchanges between the choices of the `width` leading plans, until the leaders stay the same (a beam search).

    The best plan is often three or four changes away from one that no single exchange improves. Continuous choices
    take part if the goal is linear, since the best plan then lies on a limit.
    """
    random = np.random.default_rng([problem.seed, len(problem.archive)])
    linear = replace(problem, active=problem.active & planes.fits[1:])
    equations = planes.slopes[1:][linear.active & linear.equal]
    directions = _directions(problem.space.whole | planes.fits[0], equations, random)
    ranked, searched = problem.ranked(among=starts), set[bytes]()
    for _ in range(_MOST_MOVES):
        leaders = ranked[problem.space.distinct(ranked, width)]
        if not (new := [each for each in leaders if each.tobytes() not in searched]) or problem.archive.is_full:
            return
        searched.update(each.tobytes() for each in new)
        moved = [_exchanges(linear, planes, each, directions, random) for each in new]
        ranked = problem.ranked(among=np.vstack([leaders, *moved, *(neighbours(problem, each, 0) for each in new)]))


def _directions(moving: Mask, equations: Array, random: np.random.Generator) -> Array:
    """Return ways to change one or two choices by 1, as when projects swap. With linear equations, return those
    that keep them, and sums of two whose effects on them cancel, as when two suppliers swap two customers."""
    ones = np.eye(len(moving), dtype=np.int8)[moving]
    ones = np.vstack([ones, -ones])
    first, second = np.triu_indices(len(ones), 1)
    some = random.permutation(len(first))[:_MOST_DRAWN]
    found = np.vstack([ones, ones[first[some]] + ones[second[some]]])
    if len(equations):
        # A random blend of the equations stands for them all, so that a direction's effect is one number.
        effects = np.round(found @ (random.random(len(equations)) @ equations), _DIGITS)
        found, effects = found[np.argsort(effects)], np.sort(effects)
        picked = random.integers(len(found), size=_MOST_DRAWN)
        start, stop = (np.searchsorted(effects, -effects[picked], side) for side in ("left", "right"))
        partners = start + (random.random(_MOST_DRAWN) * (stop - start)).astype(int)
        found = np.vstack([found[effects == 0], (found[picked] + found[partners % len(found)])[stop > start]])
    found = found[found.any(axis=1)]
    return np.asarray(found[np.unique(found @ random.random(len(moving)), return_index=True)[1]])


def _exchanges(linear: Problem, planes: Planes, point: Array, directions: Array, random: np.random.Generator) -> Array:
    """Return plans within the linear limits, along each direction: the nearest, the farthest, and one between.

    Of too many, some are drawn at random. If the goal is linear, half are the best by it.
    """
    space, used = linear.space, linear.active & ~linear.equal
    slopes = planes.slopes[1:][used]
    room = np.r_[space.high - point, point - space.low, -((planes.constants[1:] + linear.shift)[used] + slopes @ point)]
    rates = np.hstack([directions, -directions, directions @ slopes.T])  # at which a step uses up each kind of room
    reach = np.divide(np.maximum(room, 0), rates, out=np.full(rates.shape, np.inf), where=rates > 0).min(axis=1)
    reach = np.where(directions[:, space.whole].any(axis=1), np.floor(reach + 10.0**-_DIGITS), reach)
    between = np.round(reach ** random.random(len(reach)))
    steps = np.array([np.ones_like(reach), between, reach])
    kind, direction = np.nonzero([reach > 1, (between > 1) & (between < reach), reach > 0])
    steps = steps[kind, direction]
    order = random.permutation(len(steps))
    if planes.fits[0]:
        best = np.argsort(steps * (directions @ planes.slopes[0])[direction])[: _MOST_SCORED // 2]
        order = np.r_[best, order[~np.isin(order, best)]]
    kept = order[:_MOST_SCORED]
    return space.snap(point + steps[kept, None] * directions[direction[kept]])
