"""Search on one set of draws, and pick among the finalists on a larger one.

The winner's score is biased by the draws that picked it, and it tends to break a limit that it seems to meet. So
each limit is moved by what the larger set shows, and by a margin for that set's own error, and the search goes on.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array, Mask
from xlfuncs.simulation.optimize.linear import UnboundedChoice
from xlfuncs.simulation.optimize.problem import Archive, Problem, Scores
from xlfuncs.simulation.optimize.solvers import Solved, TooManyChoices, solve

MARGIN = 2.5
"""Standard errors. A plan that truly just misses a limit passes it with this margin under 1 time in 100."""

_MOST_ROUNDS, _MOST_PRICINGS = 5, 3
_WORTH_MORE_TRIALS, _WORTH_PRICING_AGAIN = 0.005, 1e-4  # gains, as shares of the goal
_FEW_LIMITS = 4  # Up to here, each is priced by a new search. One of many moves the plan less, so a polish does.
_SLACK = 1e-5  # of a limit's sides, which is well above HiGHS's tolerance
_FINALISTS, _NEAR_MISSES = 6, 4
_OVERSHOOT = 0.2  # of a margin, which the next round aims past, so that it does not fall just short again


class Found(NamedTuple):
    problem: Problem  # with its limits as they were last moved
    solved: Solved
    judged: Problem  # whose archive holds the finalists' scores on the larger set, with margins

    @property
    def best(self) -> Array:
        return np.asarray(self.judged.ranked()[0])


def with_margins(scores: Scores, equal: Mask) -> Scores:
    """Add each limit's margin to its excess. An equation has no inside, so it holds if it is within its margin."""
    margin = MARGIN * scores.error
    beyond = np.sign(scores.excess) * np.maximum(np.abs(scores.excess) - margin, 0)
    return scores._replace(excess=np.where(equal, beyond, scores.excess + margin))


def search(problem: Problem, larger: Archive, most_listed: int) -> Found:
    """Find the best plan that holds its limits on `larger`, which in a model with no draws is the search's own."""
    space = problem.space
    cautious = Archive(lambda points: with_margins(larger(points), problem.equal), len(space.low))
    judged = replace(problem, archive=cautious, shift=0 * problem.shift)
    for _ in range(_MOST_ROUNDS):
        solved = solve(problem, most_listed)
        winner = solved.point[None]
        seen = problem.archive(winner)
        judged.archive(_finalists(problem, np.nan_to_num(seen.error[0])))
        on_larger = larger(winner)
        margin = np.nan_to_num(MARGIN * on_larger.error[0])
        shift = np.nan_to_num(on_larger.excess - seen.excess)[0] + (1 + _OVERSHOOT) * margin * ~problem.equal
        shift = np.where((margin > 0) | (seen.error[0] > 0), shift, 0.0)
        was_tight = (problem.shift - shift > margin / 2) & problem.active
        if judged.is_feasible(winner)[0] and not was_tight.any():
            break
        if np.array_equal(shift, problem.shift):
            break
        problem = replace(problem, shift=shift, thorough=not solved.exchanged)
    return Found(problem, solved, judged)


def _finalists(problem: Problem, errors: Array) -> Array:
    """Return the best plans, and the best if each limit were looser or tighter by its simulation error."""
    groups = []
    for moved in (0, -1, 1, 2, -2, -3) if errors.any() else (0,):
        ranked = replace(problem, shift=problem.shift + moved * errors).ranked()
        groups.append(ranked[problem.space.distinct(ranked, _NEAR_MISSES if moved else _FINALISTS)])
    return np.vstack(groups)


def is_close_call(found: Found, larger: Archive) -> bool:
    """Say whether a finalist that may well meet the limits is much better than the best that surely does."""
    scores = larger(found.judged.archive.points)
    may_hold = found.judged.violations(scores, MARGIN * np.nan_to_num(scores.error))
    contenders = scores.loss[~may_hold.any(axis=1) & ~np.isnan(scores.loss)]
    if not found.judged.is_feasible(found.best[None])[0]:
        return bool(len(contenders))
    best = larger(found.best[None]).loss[0]
    return bool((contenders < best - _WORTH_MORE_TRIALS * abs(best)).any())


def drop_each_limit(found: Found, larger: Archive, most_listed: int) -> tuple[Found, list[Array | None]]:
    """Find the best plan without each limit in turn, or None where nothing then bounds the search, or it is cut short.

    Those searches may come upon a better plan that meets every limit. The search then goes on from there.
    """
    for rounds_left in reversed(range(_MOST_PRICINGS)):
        relaxed = [_without_limit(found, at, larger, most_listed) for at in range(len(found.problem.active))]
        before = found.best
        found.judged.archive(found.problem.ranked()[:1])
        old, new = larger(np.array([before, found.best])).loss
        if not rounds_left or not new < old - _WORTH_PRICING_AGAIN * abs(old):
            break
        again = search(replace(found.problem, thorough=False), larger, most_listed)
        again.judged.archive(found.judged.archive.points)
        found = again
    return found, relaxed


def _without_limit(found: Found, limit: int, larger: Archive, most_listed: int) -> Array | None:
    """Return the best plan if one limit is dropped, which is the best so far if that limit does not bind."""
    winner, others = found.best, np.arange(len(found.problem.active)) != limit
    thorough = not found.solved.exchanged and len(others) <= _FEW_LIMITS
    problem = replace(found.problem, active=others, thorough=thorough)
    if _has_room_to_spare(found, limit):
        return winner
    if problem.is_cut_short and problem.space.size > most_listed:
        return None
    best, tried = problem.archive(winner[None]).loss[0], problem.archive.scores
    blocks_better = (found.problem.violations(tried)[:, limit] > 0) & (tried.loss < best)
    # Exchanges keep within the linear limits, and so cannot show that one binds.
    if not (found.solved.proved or found.solved.exchanged or blocks_better.any()):
        return winner
    try:
        relaxed = search(problem, larger, most_listed)
    except (UnboundedChoice, TooManyChoices):
        return None
    if problem.is_cut_short and not relaxed.solved.proved:
        return None
    relaxed.judged.archive(winner[None])
    return relaxed.best


def _has_room_to_spare(found: Found, limit: int) -> bool:
    """Say whether a limit is slack at the answer to a linear program with no whole numbers.

    Dropping it then gains nothing (complementary slackness).
    """
    problem = found.problem
    if not found.solved.proved or problem.space.whole.any() or problem.equal[limit]:
        return False
    scores = problem.archive(found.solved.point[None])
    return bool(scores.excess[0, limit] + problem.shift[limit] < -_SLACK * max(scores.size[0, limit], 1))
