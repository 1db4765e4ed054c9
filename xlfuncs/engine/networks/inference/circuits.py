"""Compute every variable's marginal with an arithmetic circuit: one pass up a plan, and one pass down.

Each variable has an indicator: a table with 1 for each state that the evidence allows. The product of all tables sums
to the probability of the evidence, and its derivative with respect to a state's indicator is the joint probability of
that state and the other evidence (Darwiche, 2003). So one plan serves any evidence.

A call to NumPy costs more than a small step's arithmetic. Small tables therefore share one flat array, and all the
small steps whose tables are ready make one round of a few calls.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.inference.contraction import ContractionPlan, Step
from xlfuncs.engine.networks.inference.products import (
    TRUSTED,
    align,
    arrange,
    backward,
    forward,
    log_sum_product,
    logarithms,
    sum_product,
)

_SMALL_STEP = 1500  # Multiplications, at which a step costs the same in a round as by itself.


class _Round(NamedTuple):
    """Small steps that run together, as positions in the flat array."""

    factors: NDArray[np.intp]
    """The two factors of each term. Axes: side, term."""
    partners: NDArray[np.intp]
    """For each factor, the other factor of its term, whose derivative it adds to."""
    sums: NDArray[np.intp]
    """The sum that each term goes to."""


class Circuit:
    """A compiled plan that gives all marginals. Its first tables are indicators, and the rest are `tables`."""

    def __init__(self, plan: ContractionPlan, sizes: Sequence[int], tables: Sequence[Array]) -> None:
        self.cost, self._steps = plan.cost, plan.steps
        self._shapes = [tuple(sizes[variable] for variable in scope) for scope in plan.scopes]
        self._total = len(plan.scopes) - 1
        given = len(plan.scopes) - len(plan.steps)
        self._indicators = range(given - len(tables))
        self._tables = dict(enumerate(tables, len(self._indicators)))
        rounds, self._large = _schedule(plan.steps, given)

        small = [step for steps in rounds for step in steps]
        flat = {table for step in small for table in (step.left.table, step.right.table, step.result)}
        self._places: dict[int, slice] = {}
        end = 0
        for table in sorted(flat.union(self._indicators)):
            self._places[table] = slice(end, end := end + prod(self._shapes[table]))
        self._initial_values = np.zeros(end)
        for table in flat & self._tables.keys():
            self._initial_values[self._places[table]] = self._tables[table].ravel()
        self._rounds = [self._round(steps) for steps in rounds]

        used = {table for step in small for table in (step.left.table, step.right.table)}
        self._outputs = [table for table in self._places if table not in used]
        self._large_tables = {number: table for number, table in self._tables.items() if number not in flat}

    def marginals(self, allowed: Array) -> Array | None:
        """Return each state's probability given the indicators, end to end, or None if the evidence is too unlikely."""
        values = self._initial_values.copy()
        values[: len(allowed)] = allowed
        gathered = []
        for factors, _, sums in self._rounds:
            pairs = values.take(factors)
            np.add.at(values, sums, pairs[0] * pairs[1])
            gathered.append(pairs)
        tables = {table: self._view(values, table) for table in self._outputs}
        tables |= self._large_tables
        tape: list[Array] = []
        forward(self._large, tables, sum_product, tape)
        total = float(tables[self._total])
        if total < TRUSTED:
            return None

        derivatives = {self._total: np.ones(())}
        backward(self._large, derivatives, sum_product, tape, self._shapes, self._tables)
        flat = np.zeros(len(values))
        for table in self._outputs:
            flat[self._places[table]] = derivatives[table].ravel()
        for _, partners, sums in reversed(self._rounds):
            pairs = gathered.pop()
            pairs *= flat.take(sums)
            np.add.at(flat, partners, pairs.ravel())
        return flat[: len(allowed)] * allowed / total

    def marginals_by_logarithms(self, allowed: Array) -> Array:
        """Return the marginals by way of logarithms, which is slower but serves any possible evidence."""
        indicators = logarithms({table: self._view(allowed, table) for table in self._indicators})
        tables = indicators | logarithms(self._tables)
        tape: list[Array] = []
        forward(self._steps, tables, log_sum_product, tape)
        derivatives = {self._total: -tables[self._total]}
        backward(self._steps, derivatives, log_sum_product, tape, self._shapes, self._tables)
        logs: Array = np.concatenate([derivatives[table] + indicators[table] for table in self._indicators], axis=None)
        return np.exp(logs)

    def _view(self, flat: Array, table: int) -> Array:
        """Return one table's part of a flat array, in the table's own shape."""
        return flat[self._places[table]].reshape(self._shapes[table])

    def _round(self, steps: list[Step]) -> _Round:
        """Return steps that do not depend on each other as one round."""
        terms = np.concatenate([self._terms(step) for step in steps], axis=1)
        return _Round(terms[:2], terms[1::-1].ravel(), terms[2])

    def _terms(self, step: Step) -> NDArray[np.intp]:
        """Return the positions of the left factor, the right factor and the sum, for each term of a step."""

        def positions(table: int) -> NDArray[np.intp]:
            place = self._places[table]
            return np.arange(place.start, place.stop).reshape(self._shapes[table])

        left, right = (arrange(positions(operand.table), operand) for operand in (step.left, step.right))
        left, right = align(left, right, step.stack_last)
        terms = np.empty((3, *np.broadcast(left, right).shape), np.intp)
        terms[0], terms[1], terms[2] = left, right, positions(step.result).reshape(terms.shape[2:])
        return terms.reshape(3, -1)


def _schedule(steps: list[Step], given: int) -> tuple[list[list[Step]], list[Step]]:
    """Return the small steps in rounds, and the steps that are large or wait on a large one."""
    ready = dict.fromkeys(range(given), 0)
    rounds = defaultdict(list)
    large = []
    for step in steps:
        if step.work <= _SMALL_STEP and step.left.table in ready and step.right.table in ready:
            ready[step.result] = max(ready[step.left.table], ready[step.right.table]) + 1
            rounds[ready[step.result]].append(step)
        else:
            large.append(step)
    return [rounds[number] for number in sorted(rounds)], large
