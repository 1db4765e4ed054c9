"""Circular calculations over arrays: the steps of each cycle go round until every trial has settled."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import cast

import numpy as np
from numpy.typing import NDArray

from xlfuncs.workbook.evaluator.iteration import CONVERGED
from xlfuncs.workbook.vectorized.kernels.values import Batch, is_numbers, parts
from xlfuncs.workbook.vectorized.operations import (
    NeedsRecalculation,
    Operation,
    Parameter,
    Part,
    Result,
    Settled,
    as_cells,
)
from xlfuncs.workbook.vectorized.program import Program
from xlfuncs.workbook.vectorized.steps import Step, Term

_SETTLED = 1e-10
"""The last move of a cell, as a share of its size or of 1, that is accepted when the rounds run out."""
_ROUNDING = 1e-14
"""A balance that nets large amounts to nothing never stops moving, by up to this share of the cycle's largest cell."""


@dataclass(frozen=True)
class Guess(Operation):
    """Stands for a cell that is read while it is being compiled. Its argument is the value to start from."""

    name = ""


@dataclass(frozen=True)
class Member(Operation):
    """One of the values that a cycle has settled on."""

    number: int
    name = ""

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        return cast(Settled, arguments[0]).members[self.number]


class Cycle(Operation):
    """Improves the guesses at some cells until they stop moving (Gauss-Seidel iteration).

    Its arguments are what the cycle reads from outside.
    """

    name = ""

    def __init__(
        self,
        members: Sequence[Step],
        outside: Sequence[Step],
        wanted: Sequence[Step],
        answers: Mapping[Step, Term],
        rounds: int,
    ) -> None:
        """`members` are its steps in order, `wanted` those that it gives, and `answers` what each guess stands for."""
        guesses = [step for step in members if step in answers]
        copies = {step: Step(Parameter(at), (), step.place) for at, step in enumerate([*guesses, *outside])}

        def copied(terms: Iterable[Term]) -> list[Term]:
            return [copies[term] if type(term) is Step else term for term in terms]

        for step in members:
            if step not in answers:
                copies[step] = Step(step.operation, copied(step.arguments), step.place)
        self._program = Program([*copies.values()], copied([*map(answers.__getitem__, guesses), *wanted]))
        self.guessed = [guess.place for guess in guesses]
        self._first = [cast(Batch, guess.arguments[0]) for guess in guesses]
        self._rounds, self.arrays = rounds, self._program.most_arrays + len(guesses)

    @property
    def has_kernel(self) -> bool:
        return self._program.has_kernels

    def over_batch(self, arguments: Sequence[Result], count: int) -> Result:
        guesses, last = self._first, np.inf
        for _ in range(self._rounds):
            given: list[Result] = [*guesses, *arguments]
            results, slow = self._program.results(given.__getitem__, count)
            before, guesses = guesses, [*map(as_cells, results[: len(guesses)])]
            move, is_rounding = _largest_move(before, guesses)
            if move <= CONVERGED or (is_rounding and move >= last):
                break
            last = move
        if move > _SETTLED and not is_rounding:
            raise NeedsRecalculation("is part of a circular calculation that does not settle")
        return Settled(results[len(guesses) :], slow)


def _largest_move(before: Sequence[Batch], after: Sequence[Batch]) -> tuple[float, bool]:
    """Return the largest move of a guess as a share of its size, and whether rounding explains every move."""
    pairs = [*map(_move_and_size, before, after)]
    share = max(float(np.max(move / size)) for move, size in pairs)
    moves, sizes = (reduce(np.maximum, each) for each in zip(*pairs, strict=True))
    return share, bool(np.all(moves <= _ROUNDING * sizes))


def _move_and_size(before: Batch, after: Batch) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return how far a guess has moved in each trial, and its size or 1. A change of kind is an endless move."""
    texts: dict[str, int] = {}
    (old, old_tags), (new, tags) = parts(before, texts), parts(after, texts)
    if is_numbers(before) and is_numbers(after):
        return np.abs(new - old), np.maximum(np.abs(new), 1.0)
    old, new = old * (tags == 0), new * (tags == 0)
    return np.where(tags == old_tags, np.abs(new - old), np.inf), np.maximum(np.abs(new), 1.0)


def with_cycles_closed(
    steps: Sequence[Step], answers: Mapping[Step, Term], outputs: Iterable[Term], rounds: int
) -> list[Step]:
    """Return a graph in which each cycle is one step. The members that others read become steps that read from it."""
    components = _components(steps, answers)
    wanted = {term for term in outputs if type(term) is Step}
    outsides = []
    for members in components:
        inside = set(members)
        read = dict.fromkeys(term for step in members for term in _needs(step, answers))
        outsides.append([term for term in read if term not in inside])
        wanted.update(outsides[-1])
    closed: list[Step] = []
    for members, outside in zip(components, outsides, strict=True):
        first = members[0]
        if len(members) > 1:
            given = [member for member in members if member in wanted]
            whole = Step(Cycle(members, outside, given, answers, rounds), outside, first.place)
            for at, member in enumerate(given):
                member.operation, member.arguments = Member(at), [whole]
            closed += whole, *given
            continue
        if first in answers:  # The cell names itself, but never uses that.
            first.operation, first.arguments = Part(), [answers[first]]
        closed.append(first)
    return closed


def _needs(step: Step, answers: Mapping[Step, Term]) -> list[Step]:
    return [term for term in ([answers[step]] if step in answers else step.arguments) if type(term) is Step]


def _components(steps: Sequence[Step], answers: Mapping[Step, Term]) -> list[list[Step]]:
    """Return the strongly connected components, each after those that it needs: cycles, and other steps alone."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers = {step: number for number, step in enumerate(steps)}
    edges = [(number, numbers[term]) for step, number in numbers.items() for term in _needs(step, answers)]
    ends = np.array(edges, int).reshape(-1, 2)
    matrix = coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(steps), len(steps)))
    labels: list[int] = connected_components(matrix, connection="strong")[1].tolist()
    members: dict[int, list[Step]] = defaultdict(list)
    needed: dict[int, list[int]] = defaultdict(list)
    for step, label in zip(steps, labels, strict=True):
        members[label].append(step)
    for reader, read in edges:
        if labels[reader] != labels[read]:
            needed[labels[reader]].append(labels[read])
    # Depth first, which keeps the order of the graph where it can, and so keeps few arrays alive.
    order: dict[int, None] = {}
    waiting = [*reversed(members)]
    while waiting:
        if missing := [label for label in needed.pop(waiting[-1], ()) if label not in order]:
            waiting += reversed(missing)
        else:
            order[waiting.pop()] = None
    return [members[label] for label in order]
