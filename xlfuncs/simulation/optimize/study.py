"""One search of one model, on three sets of draws: to search, to pick among the finalists, and to report."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.simulation import verify
from xlfuncs.simulation.choices.candidates import Candidate, Candidates
from xlfuncs.simulation.choices.choice import Choice, chosen
from xlfuncs.simulation.chunks import run_all
from xlfuncs.simulation.draws import Hypercube
from xlfuncs.simulation.optimize.axes import space_of, values_at
from xlfuncs.simulation.optimize.bends import possible_bend
from xlfuncs.simulation.optimize.goals import Goal, Limit
from xlfuncs.simulation.optimize.infeasible import no_plan
from xlfuncs.simulation.optimize.measures import Measure, Measures
from xlfuncs.simulation.optimize.problem import HIGHS_SECONDS, Archive, Problem, Scores
from xlfuncs.simulation.optimize.results import (
    Estimate,
    LimitResult,
    OnProgress,
    Optimization,
    ScoredPlan,
    SearchProgress,
)
from xlfuncs.simulation.optimize.scoring import Scorer, Workers
from xlfuncs.simulation.optimize.search import MARGIN, Found, drop_each_limit, is_close_call, search, with_margins
from xlfuncs.simulation.preparation import Prepared
from xlfuncs.simulation.recalculate import Recalculation, ScalarModel
from xlfuncs.simulation.results import Input, Outcome, Swing
from xlfuncs.simulation.sensitivity import swing_inputs

_FRESH_TIMES, _FEWEST_FRESH, _MOST_FRESH = 10, 20_000, 1_000_000  # 20,000 put a 95% limit's margin at 0.4 points.
# Seconds are the model's own low guess, never the clock's, so that a search ends alike on every machine.
_SECONDS_A_CLOSE_CALL, _VALUES_A_CLOSE_CALL = 1.0, 25_000_000  # for each plan
_SECONDS_SPARE, _MOST_SPARE = 0.1, 2_048
_MOST_LISTED, _MOST_LISTED_TRIALS = 2**14, 2**23  # plans, and trials of them all, that are tried one by one
_RUNNERS_UP = 4
_PLANS_CHECKED = 4  # besides the winner, from all over the search
_SEEDS_APART = 2**32  # so that no seed that a person would type searches on another's fresh draws
_BATCHES = 20  # of trials, whose spread gives the error of a difference between percentiles


def fresh_trials(trials: int) -> int:
    return min(max(_FRESH_TIMES * trials, _FEWEST_FRESH), _MOST_FRESH)


class Specification(NamedTuple):
    """A search's goal and limits, with the targets that measure them."""

    goal: Goal
    maximize: bool
    limits: list[Limit]
    measures: Measures
    trials: int
    seed: int


class _Searched(NamedTuple):
    problem: Problem  # as it was asked
    found: Found
    without_each: list[Array | None]  # the best plan without each limit
    larger: Archive  # of the finalists, on the draws that pick among them
    searching: Scorer
    picking: Scorer
    fresh: Scorer


class Study:
    def __init__(
        self,
        prepared: Prepared,
        spec: Specification,
        inputs: list[Input],
        recalculation: Recalculation,
        progress: OnProgress | None,
    ) -> None:
        self._prepared, self._spec, self._inputs, self._recalculation = prepared, spec, inputs, recalculation
        self._progress, self._status = progress, SearchProgress("Searching", 0, None)

    def _search(self, model: Candidates | ScalarModel, workers: Workers) -> _Searched:
        prepared, spec, space = self._prepared, self._spec, space_of(self._prepared.choices)
        keys = [draw.key for draw in prepared.found.draws]

        def scorer(which: int, trials: int) -> Scorer:
            draws = Hypercube(keys, prepared.found.groups, trials if keys else 1, spec.seed + which * _SEEDS_APART)
            return Scorer(model, prepared.choices, spec.measures, draws)

        def score(points: Array) -> Scores:
            self._note_best(problem, scores := workers.score(searching, points, self._count))
            return scores

        searching, archive = scorer(0, spec.trials), Archive(score, len(space.low))
        equal = np.array([limit.relation == "=" for limit in spec.limits], bool)
        problem = to_search = Problem(
            space,
            archive,
            equal,
            active=np.ones_like(equal),
            shift=np.zeros(len(equal)),
            seed=spec.seed,
            goal_error=partial(_goal_error, searching) if keys else None,
            spare_plans=min(int(_SECONDS_SPARE / searching.seconds_a_plan), _MOST_SPARE),
        )
        most_listed = min(_MOST_LISTED, _MOST_LISTED_TRIALS // searching.draws.trials)
        for trials in self._fresh_sizes(searching):
            picking, fresh, larger = scorer(1, trials), scorer(2, trials), archive
            if keys:
                larger = Archive(partial(workers.score, picking, done=lambda _: self._count(0)), len(space.low))
            found = search(to_search, larger, most_listed)
            has_passed = len(equal) and found.judged.is_feasible(best := found.best[None])[0]
            sets_disagree = has_passed and not _holds(problem, fresh.scores(best))
            if not sets_disagree and not is_close_call(found, larger):
                break
            to_search = replace(found.problem, thorough=False)
        self._stage("Pricing the limits")
        return _Searched(problem, *drop_each_limit(found, larger, most_listed), larger, searching, picking, fresh)

    def run(self, model: Candidates | ScalarModel, workers: Workers, notes: list[str]) -> Optimization:
        problem, found, without_each, larger, searching, picking, fresh = self._search(model, workers)
        prepared, spec = self._prepared, self._spec
        space, archive, equal = problem.space, problem.archive, problem.equal
        self._stage("Checking")
        some = archive.points[np.linspace(0, len(archive) - 1, _PLANS_CHECKED).astype(int)]
        checked = searching.check(self._recalculation, [values_at(prepared.choices, each) for each in some], {0})
        ranked = found.judged.ranked()
        # Now and then the leader misses a limit on the fresh draws, and gives way to the next.
        passed = ranked[found.judged.is_feasible(ranked)]
        first = next((at for at, each in enumerate(passed) if _holds(problem, fresh.scores(each[None]))), None)
        best = values_at(prepared.choices, point := ranked[first or 0])
        sample = verify.evenly(fresh.draws.trials, len(prepared.varying), len(prepared.found.draws))
        checked += fresh.check(self._recalculation, [best], sample)
        if first is None:
            raise no_plan(spec.goal, spec.limits, found, fresh if len(passed) else picking)

        best_values = fresh.values([best])
        scored = partial(self._scored, fresh, problem, best_values)
        others = passed[first:][space.distinct(passed[first:], 1 + _RUNNERS_UP)[1:]]
        winner, runners_up = scored(best), [scored(values_at(prepared.choices, each)) for each in others]
        limits, margins = [], MARGIN * larger(point[None]).error[0] * ~equal
        for at, (limit, (_, right)) in enumerate(zip(spec.limits, spec.measures.sides, strict=True)):
            cost = None
            if (relaxed := without_each[at]) is not None:
                # A plan that meets the limit anyway is no gain from dropping it.
                binds = found.judged.violations(with_margins(larger(relaxed[None]), equal))[0, at] > 0
                cost = max(0.0, -scored(values_at(prepared.choices, relaxed)).behind.value) if binds else 0.0
            bound = _estimate(right, best_values).value
            limits.append(LimitResult(limit, winner.limits[at], bound, float(margins[at]), cost))
        is_linear = found.solved.proved and found.solved.method == "linear programming"
        if is_linear and (bend := possible_bend(model, spec.measures, found.problem, bool(self._inputs))):
            notes = [*notes, f"The model was linear in every plan tried, but {bend}, so it may bend between them."]
            found = found._replace(solved=found.solved._replace(proved=False))
        return Optimization(
            spec.goal,
            spec.maximize,
            winner,
            scored([choice.base for choice in prepared.choices]),
            sorted((each for each in runners_up if each.feasible), key=lambda each: each.behind.value),
            limits,
            self._outcomes(fresh, best),
            {choice.label: choice.address for choice in prepared.choices},
            found.solved.proved,
            found.solved.method,
            len(archive),
            searching.draws.trials,
            fresh.draws.trials,
            spec.seed,
            [*prepared.notes, *notes, *self._notes(found, checked)],
            prepared.base.problems,
        )

    def _fresh_sizes(self, scorer: Scorer) -> list[int]:
        """Return the trials to pick the winner on, and the larger numbers that a quick model has for a close call."""
        sizes, runner = [fresh_trials(self._spec.trials)], scorer.runner
        arrays = len(runner.targets) + len(self._inputs)
        most = min(
            _MOST_FRESH, _SECONDS_A_CLOSE_CALL / max(runner.seconds_a_trial, 1e-9), _VALUES_A_CLOSE_CALL / arrays
        )
        while self._inputs and 2 * sizes[-1] <= most:
            sizes.append(min(_FRESH_TIMES * sizes[-1], int(most) // _FEWEST_FRESH * _FEWEST_FRESH))
        return sizes

    def _stage(self, stage: str) -> None:
        self._status = self._status._replace(stage=stage)
        self._count(0)

    def _count(self, plans: int) -> None:
        self._status = self._status._replace(plans=self._status.plans + plans)
        if self._progress:
            self._progress(self._status)

    def _note_best(self, problem: Problem, scores: Scores) -> None:
        losses = scores.loss[~problem.violations(scores).any(axis=1) & ~np.isnan(scores.loss)]
        if len(losses) and (sign := self._spec.measures.sign):
            so_far = np.inf if self._status.best is None else sign * self._status.best
            self._status = self._status._replace(best=sign * min(float(losses.min()), so_far))

    def _scored(self, fresh: Scorer, problem: Problem, best: Array, candidate: Candidate) -> ScoredPlan:
        measures, values = fresh.measures, fresh.values([candidate])
        goal = _estimate(measures.goal, values)
        behind = measures.sign * (goal.value - _estimate(measures.goal, best).value) + 0.0
        allowed = all(map(Choice.allows, fresh.choices, candidate))
        return ScoredPlan(
            {choice.label: value for choice, value in zip(fresh.choices, candidate, strict=True)},
            goal,
            [_estimate(left, values) for left, _ in measures.sides],
            allowed,
            allowed and _holds(problem, measures.scores(values)),
            Estimate(behind, _error_of_gap(measures.goal, values, best)),
        )

    def _outcomes(self, fresh: Scorer, best: Candidate) -> list[Outcome]:
        prepared, runner, inputs = self._prepared, fresh.alone(best), self._inputs
        every = run_all(runner, fresh.draws)
        self._recalculation.choose(chosen(prepared.choices, best))
        at_rest = self._recalculation.trial({})
        tornadoes = cache(partial(swing_inputs, runner, len(inputs), at_rest))

        def swings(row: int) -> tuple[list[Swing], int]:
            return tornadoes()[row].swings(inputs)

        outcomes, rows = [], {target: row for row, target in enumerate(prepared.targets)}
        for name, target in prepared.outcomes:
            row, marked, address = rows[target], prepared.marked[target], prepared.model.address(target[0])
            figures = at_rest[row], every.values[row], dict(sorted(every.errors[row].items())), partial(swings, row)
            outcomes.append(Outcome(name, address, *figures, target=marked.target, series=marked.series))
        return outcomes

    def _notes(self, found: Found, checked: int) -> list[str]:
        notes = [f"{checked} trials were checked against whole recalculations, and agree."] if checked else []
        if failed := int(np.isnan(found.problem.archive.scores.loss).sum()):
            notes.append(f"{failed:,} of the plans tried were passed over, since the goal was an error or text.")
        if found.problem.archive.is_full:
            plans = len(found.problem.archive)
            notes.append(f"The search stopped at {plans:,} plans, which is its limit for so many choices and limits.")
        if not found.problem.has_highs_time:
            notes.append(f"Linear programming stopped at its limit of {HIGHS_SECONDS:g} seconds.")
        if found.solved.proved and self._inputs:
            notes.append("The proof holds for the draws that were searched. A plan within simulation error may tie.")
        return notes


def _holds(problem: Problem, scores: Scores) -> bool:
    """Say whether a plan meets the limits on the fresh draws. An equation has the error of two sets of draws."""
    return not (problem.violations(scores, 2 * MARGIN * scores.error * problem.equal).any() or np.isnan(scores.loss[0]))


def _estimate(measure: Measure, values: Array) -> Estimate:
    return Estimate(*(float(each[0]) for each in measure.estimate(values)))


def _goal_error(scorer: Scorer, point: Array) -> float:
    return _estimate(scorer.measures.goal, scorer.values([values_at(scorer.choices, point)])).error


def _error_of_gap(goal: Measure, values: Array, best: Array) -> float:
    """Return the standard error of the gap between two plans' goals on common draws, by batch means."""
    if values.shape[2] < _BATCHES:
        return 0.0
    parts = np.array_split(np.concatenate([values, best]), _BATCHES, axis=2)
    gaps = [np.subtract(*goal.estimate(part)[0]) for part in parts]
    return float(np.std(gaps, ddof=1) / np.sqrt(_BATCHES))
