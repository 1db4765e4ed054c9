"""Plan a tensor contraction: multiply tables in pairs, and sum a variable out as soon as no other table has it.

Tables are numbered: first those that are given, then each step's result. Each is used once, so the steps form a tree.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple, TypeAlias

from xlfuncs.engine.networks.inference.elimination import RULES, elimination_order, rules

Scope: TypeAlias = tuple[int, ...]
"""The variable on each axis of a table."""

CASE = -1
"""The variable that counts through cases. It is never summed out, and a plan serves any number of them."""

MEMORY_LIMIT = 2 * 2**30
_BYTES_FOR_EACH_ENTRY = 16  # A table, and either its rearranged copy or its derivative.
COST_OF_PLANNING = 100_000
"""The time that planning takes for each table, in the units of a plan's cost."""
_REUSE = 6
"""BLAS repays moving the cases' axis only above this many multiplications for each entry read or written."""
_SMALL_MATRICES = 256  # Multiplications, below which a call to BLAS for each matrix costs more than it saves.
_FEW_MATRICES = 16
"""A stack no taller than this goes to BLAS however small its matrices are."""
_MOST_PAIRED = 8
"""Seeking the cheapest pair takes quadratic time, so it is done only among this many tables."""


class Operand(NamedTuple):
    """A table, and how to rearrange it as a stack of matrices."""

    table: int
    axes: tuple[int, ...]
    shape: tuple[int, ...]


class Step(NamedTuple):
    """A product of two stacks of matrices. The stack is the first axis, or the last if the matrices are small."""

    left: Operand
    right: Operand
    result: int
    shape: tuple[int, ...]
    stack_last: bool
    work: int
    """The number of multiplications."""


class ContractionPlan(NamedTuple):
    """The steps that reduce some tables to one, and what they cost for one case."""

    steps: list[Step]
    scopes: list[Scope]
    """The variables of each table: the given ones, and then each step's result."""
    memory: int
    """In bytes."""
    largest: int
    """The entries of the largest table."""
    cost: int
    """The time, in rough nanoseconds."""

    def costs_by_variable(self) -> Counter[int]:
        """Return the cost of the steps in which each variable takes part."""
        costs: Counter[int] = Counter()
        for step in self.steps:
            cost = _cost(step.work, abs(prod(step.shape)))
            costs.update(dict.fromkeys(self.scopes[step.left.table] + self.scopes[step.right.table], cost))
        return costs


def _cost(multiplications: int, entries: int) -> int:
    """Estimate the nanoseconds that so many multiplications and written entries take."""
    return multiplications // 4 + 3 * entries


def plan(scopes: Sequence[Scope], sizes: Sequence[int], uses: int, kept: int | None = None) -> ContractionPlan | None:
    """Plan to sum every variable but `kept` out of the tables' product. None means that it would not fit in memory.

    Each variable that is summed must be in two tables or more. The more `uses` are expected, the longer the search.
    """
    variables = [[variable for variable in scope if variable != CASE] for scope in scopes]
    best = None
    for tries, rule in enumerate(rules(len(sizes)), 1):
        order = elimination_order(variables, sizes, kept, rule)
        found = None if order is None else _Planner(scopes, sizes, order).finish()
        if found and found.memory <= MEMORY_LIMIT and (best is None or found.cost < best.cost):
            best = found
        # Each further try is less likely to gain, so it needs more at stake.
        good_enough = best and uses * best.cost < COST_OF_PLANNING * len(scopes) * tries**2
        if good_enough or (best is None and tries == len(RULES)):
            break
    return best


class _Planner:
    """Turns an order of elimination into steps."""

    def __init__(self, scopes: Sequence[Scope], sizes: Sequence[int], order: list[int]) -> None:
        self.scopes = list(scopes)
        self.sizes = [*sizes, 1]  # CASE, being -1, finds the last.
        self.order = order
        self.elimination_rank = defaultdict(lambda: len(order), {variable: rank for rank, variable in enumerate(order)})
        self.elimination_rank[CASE] = len(order) + 1
        self.depths = [0] * len(scopes)
        self.steps: list[Step] = []
        self.unused = set(range(len(scopes)))
        self.holders: dict[int, set[int]] = defaultdict(set)
        for table, scope in enumerate(scopes):
            for variable in scope:
                self.holders[variable].add(table)

    def finish(self) -> ContractionPlan:
        """Eliminate each variable in turn, multiply what is left, and return the plan."""
        for variable in self.order:
            self._multiply_all(self.holders[variable])
        self._multiply_all(self.unused)
        entries = list(map(self._size, self.scopes))
        cost = _cost(sum(step.work for step in self.steps), sum(entries))
        return ContractionPlan(self.steps, self.scopes, _BYTES_FOR_EACH_ENTRY * sum(entries), max(entries), cost)

    def _size(self, variables: Sequence[int] | set[int]) -> int:
        """Return the entries of a table over these variables."""
        return prod(map(self.sizes.__getitem__, variables))

    def _shape(self, *groups: Sequence[int]) -> tuple[int, ...]:
        """Return a shape with one axis for each group of variables. The axis that holds the cases is -1."""
        return tuple([-1 if CASE in group else self._size(group) for group in groups])

    def _multiply_all(self, tables: set[int]) -> None:
        """Multiply tables into one: the smallest first while there are many, and then the cheapest pair."""
        if len(tables) > _MOST_PAIRED:
            queue = sorted(map(self._rank, tables))
            while len(queue) > _MOST_PAIRED:
                table = self._multiply(heapq.heappop(queue)[-1], heapq.heappop(queue)[-1])
                heapq.heappush(queue, self._rank(table))
        # The set is live: each product takes the place of its two tables.
        while len(tables) > 2:
            self._multiply(*min(combinations(sorted(tables), 2), key=self._pair_rank))
        if len(tables) == 2:
            self._multiply(*sorted(tables))

    def _rank(self, table: int) -> tuple[int, int, int]:
        """Order tables by their size, and then by how many steps they wait on."""
        return self._size(self.scopes[table]), self.depths[table], table

    def _pair_rank(self, pair: tuple[int, int]) -> tuple[int, int]:
        """Order pairs by the size of their product, and then by how many steps they wait on."""
        left, right = pair
        return self._size({*self.scopes[left], *self.scopes[right]}), max(self.depths[left], self.depths[right])

    def _multiply(self, left: int, right: int) -> int:
        """Add the step that multiplies two tables, and return the number of its result."""
        if CASE in self.scopes[left]:
            left, right = right, left  # Cases stay on the last axis, where loops are long.
        result = len(self.scopes)
        stack, rows, summed, columns = self._sort_variables(left, right)
        matrices, height, depth, width = map(self._size, (stack, rows, summed, columns))
        each = height * depth * width
        if CASE in stack:  # BLAS needs the cases moved to the front and back again, which only dense work repays.
            stack_last = each < _REUSE * (height * depth + depth * width + height * width)
        else:
            stack_last = each < _SMALL_MATRICES and matrices > _FEW_MATRICES and CASE not in columns

        def operand(table: int, down: list[int], across: list[int]) -> Operand:
            groups = (down, across, stack) if stack_last else (stack, down, across)
            axes = map(self.scopes[table].index, groups[0] + groups[1] + groups[2])
            return Operand(table, tuple(axes), self._shape(*groups))

        scope = tuple(rows + columns + stack if stack_last else stack + rows + columns)
        shape = tuple([-1 if variable == CASE else self.sizes[variable] for variable in scope])
        operands = operand(left, rows, summed), operand(right, summed, columns)
        self.steps.append(Step(*operands, result, shape, stack_last, matrices * each))
        self.scopes.append(scope)
        self.depths.append(max(self.depths[left], self.depths[right]) + 1)
        for variable in summed:
            self.holders[variable].clear()
        for holders in (self.unused, *map(self.holders.__getitem__, scope)):
            holders -= {left, right}
            holders.add(result)
        return result

    def _sort_variables(self, left: int, right: int) -> tuple[list[int], list[int], list[int], list[int]]:
        """Return the variables that both tables keep, the left's own, those to sum out, and the right's own."""
        stack, rows, summed, columns = [], [], [], []
        on_left, on_right = self.scopes[left], self.scopes[right]
        # One order of axes throughout leaves long runs in place when a table is rearranged.
        for variable in sorted({*on_left, *on_right}, key=self.elimination_rank.__getitem__):
            if variable not in on_right:
                rows.append(variable)
            elif variable not in on_left:
                columns.append(variable)
            elif len(self.holders[variable]) == 2 and self.elimination_rank[variable] < len(self.order):
                summed.append(variable)
            else:
                stack.append(variable)
        return stack, rows, summed, columns
