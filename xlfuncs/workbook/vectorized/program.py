"""A compiled model: the steps that its outputs need, in a row, to run on any batch of its parameters."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple, Self, TypeAlias

from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.functions.coercion import DAYS_SKIPPED
from xlfuncs.workbook.vectorized.kernels import Block, NoKernel
from xlfuncs.workbook.vectorized.kernels.values import Batch
from xlfuncs.workbook.vectorized.operations import (
    Gather,
    NeedsRecalculation,
    Operation,
    Parameter,
    Result,
    Settled,
    as_cells,
)
from xlfuncs.workbook.vectorized.steps import Step, Term, first_trial, trial_by_trial

# Trials in a chunk. Python's overhead for a step equals some thousands of trials, so long chunks are quicker, even
# though they miss the processor's cache.
_SHORTEST_CHUNK, _UNSPLIT, _LONGEST_CHUNK = 256, 10_000, 62_500
_BYTES = 100_000_000  # for the arrays that are alive at once
_BYTES_A_STEP = 1000
_SECONDS_A_STEP = 2e-9  # in each trial

Parameters: TypeAlias = Callable[[int], Result]
"""Gives the batch of a parameter by its number. It is asked when that is first needed, so few are held at once."""
Watch: TypeAlias = Callable[[Operation, Sequence[Result], Result], None]
"""Is shown each step that is taken as arrays, with its arguments and its result."""
_Line: TypeAlias = tuple[Operation, list[int], int, list[int], Place]
"""A step's operation, the registers that it reads, writes and frees, and its cell. A plain tuple is quick to send."""


class Outputs(NamedTuple):
    values: list[Batch]  # One that no parameter moves is a plain value.
    slow: dict[Place, str]  # the cells where a function ran one trial at a time, with its name


def _is_fixed(result: Result) -> bool:
    return result.is_plain if type(result) is Block else result is None or isinstance(result, float | str | bool)


class Program:
    """A register machine. It is flat, so that it can be sent to another process however long its chains of cells."""

    def __init__(self, steps: Sequence[Step], outputs: Sequence[Term], guards: Sequence[Term] = ()) -> None:
        """`guards` are steps that are taken only because they may find that the model cannot run as arrays.

        The program keeps the date system that is in force now.
        """
        self.distrusted: set[str] = set()  # the functions whose kernels are not to be used
        self.targets: Sequence[int] = range(len(outputs))  # which of the outputs it gives
        self.arrays_of_caller = 0  # that the caller holds throughout a chunk, as it does correlated draws
        self._days_skipped = DAYS_SKIPPED.get()
        self._registers: list[Result] = []
        numbers: dict[int, int] = {}

        def register(term: Term) -> int:
            if id(term) not in numbers:
                numbers[id(term)] = len(self._registers)
                self._registers.append(None if isinstance(term, Step) else term)
            return numbers[id(term)]

        self._outputs: Sequence[int] = [register(term) for term in outputs]
        for guard in guards:
            register(guard)
        self._lines: list[_Line] = []
        # Go backwards, so that a register's last use is met first and frees it. A step with no use is left out.
        for step in reversed(steps):
            if (writes := numbers.get(id(step))) is not None:
                reads, last = [], []
                for argument in step.arguments:
                    if (number := numbers.get(id(argument))) is None:
                        number = register(argument)
                        if type(argument) is Step:
                            last.append(number)
                    reads.append(number)
                self._lines.append((step.operation, reads, writes, last, step.place))
        self._lines.reverse()
        self.has_kernels = all(line[0].has_kernel for line in self._lines)
        self.most_arrays = max(self._arrays_alive(), default=1)

    @property
    def parameters(self) -> list[int]:
        """The numbers of the parameters that it reads."""
        return [operation.number for operation, *_ in self._lines if type(operation) is Parameter]

    def reach(self) -> dict[int, int]:
        """Return, for each parameter, a number with a bit set for each output that depends on it."""
        outputs, found = defaultdict[int, int](int), defaultdict[int, int](int)
        for target, register in enumerate(self._outputs):
            outputs[register] |= 1 << target
        for operation, reads, writes, *_ in reversed(self._lines):
            bits = outputs.pop(writes, 0)
            if type(operation) is Parameter:
                found[operation.number] |= bits
            for register in reads:
                outputs[register] |= bits
        return dict(found)

    def first_on_path(
        self, parameters: Collection[int], test: Callable[[Operation, list[bool]], bool]
    ) -> list[Operation | None]:
        """Return, for each output, an operation on the way to it from some parameters that passes a test, or None.

        The test is also told which of the operation's arguments those parameters move.
        """
        found: dict[int, Operation | None] = {}  # for each register that they move
        for operation, reads, writes, *_ in self._lines:
            if type(operation) is Parameter and operation.number in parameters:
                found[writes] = None
            elif any(moved := [register in found for register in reads]):
                earlier = next(filter(None, map(found.get, reads)), None)
                found[writes] = earlier or (operation if test(operation, moved) else None)
        return [found.get(register) for register in self._outputs]

    @property
    def seconds_a_trial(self) -> float:
        return len(self._lines) * _SECONDS_A_STEP

    @property
    def memory(self) -> int:
        return self._bytes_a_trial * min(self._fitting, _LONGEST_CHUNK) + len(self._lines) * _BYTES_A_STEP

    @property
    def _bytes_a_trial(self) -> int:
        return 8 * (self.most_arrays + self.arrays_of_caller)

    @property
    def _fitting(self) -> int:
        return max(_SHORTEST_CHUNK, _BYTES // self._bytes_a_trial)

    def chunk(self, trials: int) -> int:
        """Return how many trials to take at a time. It depends on no machine, and so neither does any digit."""
        if self.distrusted or not self.has_kernels:
            return min(self._fitting, _SHORTEST_CHUNK * 2)  # so that a slow run shows progress, and is shared
        return min(self._fitting, _LONGEST_CHUNK, max(_UNSPLIT, math.ceil(trials / 4)))

    def _arrays_alive(self) -> Iterator[int]:
        """Count the arrays after each step. A range keeps its cells alive, and a step may broadcast over a range."""
        shapes = {at: value.shape for at, value in enumerate(self._registers) if type(value) is Block}
        weights: dict[int, int] = {}
        alive = 1
        for operation, reads, writes, frees, _ in self._lines:
            if type(operation) is Gather:
                shapes[writes] = len(reads) // operation.width, operation.width
            elif not shapes.keys().isdisjoint(reads):
                spread = [shapes[each] for at, each in enumerate(reads) if each in shapes and operation.broadcasts(at)]
                if spread:
                    heights, widths = zip(*spread, strict=True)
                    shapes[writes] = max(heights), max(widths)
            weights[writes] = operation.arrays * math.prod(shapes.get(writes, ()))
            yield (alive := alive + weights[writes])
            alive -= sum(map(weights.__getitem__, frees))

    def run(self, parameters: Parameters, count: int, watch: Watch | None = None) -> Outputs:
        """Return the outputs in `count` trials, or raise NeedsRecalculation."""
        results, slow = self.results(parameters, count, watch)
        return Outputs([*map(as_cells, results)], slow)

    def results(
        self, parameters: Parameters, count: int, watch: Watch | None = None
    ) -> tuple[list[Result], dict[Place, str]]:
        """Run, and return the outputs as the steps gave them."""
        registers, slow = self._registers.copy(), dict[Place, str]()
        token = DAYS_SKIPPED.set(self._days_skipped)
        try:
            for operation, reads, writes, frees, place in self._lines:
                if type(operation) is Parameter:
                    registers[writes] = parameters(operation.number)
                    continue
                arguments = [registers[register] for register in reads]
                try:
                    if operation.name in self.distrusted:
                        raise NoKernel
                    result = operation.over_batch(arguments, count)
                    if type(result) is Settled:
                        slow |= result.slow
                    elif watch:
                        watch(operation, arguments, result)
                except NoKernel:
                    result = trial_by_trial(operation, arguments, count)
                    if not all(map(_is_fixed, arguments)):  # With fixed arguments, one call served every trial.
                        slow[place] = operation.name
                registers[writes] = result
                for register in frees:
                    registers[register] = None
        except NeedsRecalculation as needs:
            raise needs.at(place) from None
        finally:
            DAYS_SKIPPED.reset(token)
        return [registers[self._outputs[target]] for target in self.targets], slow

    def narrowed(self, groups: Sequence[range], base_case: Parameters) -> Iterator["Program"]:
        """Yield, for each group of parameters, a program of only the steps and outputs that the group moves.

        All the rest stays as it is in `base_case`, which is a batch of one trial.
        """
        if len(groups) == 1:
            yield self
            return
        base_values = self._registers_in(base_case)
        readers, targets, first_lines = defaultdict(list), defaultdict(list), {}
        for number, (operation, reads, *_) in enumerate(self._lines):
            for register in reads:
                readers[register].append(number)
            if type(operation) is Parameter:
                first_lines[operation.number] = number
        for target, register in enumerate(self._outputs):
            targets[register].append(target)
        for group in groups:
            moved: set[int] = set()
            fresh = {first_lines[parameter] for parameter in group if parameter in first_lines}
            while fresh:
                moved |= fresh
                fresh = {reader for number in fresh for reader in readers[self._lines[number][2]]} - moved
            program = self._with([self._lines[number] for number in sorted(moved)], base_values)
            program.targets = [target for line in program._lines for target in targets[line[2]]]
            yield program

    def split(self, parameters: Collection[int], after: "Program | None" = None) -> tuple[Self, Self]:
        """Return the steps that some parameters do not move, and then the rest, which is to be `resumed` from them.

        What an earlier stage, `after`, has worked out counts as moved too.
        """
        moved = set(after._outputs if after else ())
        early: list[_Line] = []
        late: list[_Line] = []
        for line in self._lines:
            operation, reads, writes, *_ = line
            if (type(operation) is Parameter and operation.number in parameters) or not moved.isdisjoint(reads):
                moved.add(writes)
            (late if writes in moved else early).append(line)
        needed = {register for line in late for register in line[1]}.union(self._outputs)
        early = [
            (op, reads, to, [at for at in frees if at not in needed], cell) for op, reads, to, frees, cell in early
        ]
        first = self._with(early, self._registers)
        first._outputs = [line[2] for line in early if line[2] in needed]
        first.targets = range(len(first._outputs))
        return first, self._with(late, self._registers)

    def resumed(self, first: "Program", results: Sequence[Result]) -> Self:
        """Return this later stage of a `split`, with the results that an earlier stage gave."""
        registers = self._registers.copy()
        for register, result in zip(first._outputs, results, strict=True):
            registers[register] = result
        return self._with(self._lines, registers)

    def _registers_in(self, base_case: Parameters) -> list[Result]:
        """Return every register in one trial, as a value that does not vary."""
        lines: list[_Line] = [(operation, reads, writes, [], at) for operation, reads, writes, _, at in self._lines]
        keeping = self._with(lines, self._registers)
        keeping.targets = keeping._outputs = range(len(self._registers))
        return [*map(first_trial, keeping.results(base_case, 1)[0])]

    def _with(self, lines: list[_Line], registers: list[Result]) -> Self:
        program = copy.copy(self)
        program._lines, program._registers = lines, registers
        return program
