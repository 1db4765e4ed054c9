"""Compile a workbook once for some inputs and outputs, to run it on any batch of those inputs.

    program = compile_program(calculation, inputs=[price, volume], outputs=[profit])
    [profits] = program.run([prices, volumes].__getitem__, len(prices)).values

The method is partial evaluation (Jones, Gomard and Sestoft, 1993): whatever no input moves is worked out now, by the
scalar evaluator, and what is left becomes steps.
"""

from collections.abc import Iterable, Mapping, Sequence

from xlfuncs.cells.values import NA
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.evaluator.calculation import Calculation
from xlfuncs.workbook.evaluator.keys import key_of, place_of
from xlfuncs.workbook.evaluator.store import Lost
from xlfuncs.workbook.functions.operands import NotCalculated
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser.bound import Binary, Bound, Unary
from xlfuncs.workbook.vectorized.compilation import Answer
from xlfuncs.workbook.vectorized.cycles import Cycle, Guess, with_cycles_closed
from xlfuncs.workbook.vectorized.expressions import Expression
from xlfuncs.workbook.vectorized.kernels import Block
from xlfuncs.workbook.vectorized.operations import NeedsRecalculation, Operation, Part
from xlfuncs.workbook.vectorized.program import Program
from xlfuncs.workbook.vectorized.ranges import DependsOnInput, Ranges
from xlfuncs.workbook.vectorized.steps import CallSite, Graph, Step, Term

_DEEPEST = 12  # cells compiled within one another, before the next goes on a list instead
_FEW_GUESSES = 8  # A cycle with no more settles soon in any order, since a change passes at least one guess a round.

Checks = Mapping[int, Sequence[tuple[Bound, Bound, Operation]]]
"""For some cells: a condition and a formula to calculate there too, and an operation that takes both and may raise."""


def compile_program(
    calculation: Calculation,
    inputs: Sequence[Place],
    outputs: Sequence[Place | CallSite],
    answers: Mapping[CallSite, Answer] | None = None,
    checks: Checks | None = None,
) -> Program:
    """Return a program whose parameters are the input cells, numbered from 0, and then those of the answers.

    The calculation gives the base case. What cannot run as arrays raises NeedsRecalculation, here or in a run.
    A call that is an output but is never made gives #N/A.
    """
    sites = [each for each in outputs if isinstance(each, CallSite)]

    def compiled(first: Sequence[int]) -> tuple[Program, list[int]]:
        """Return the program with some cells compiled first, and the cells that its large cycles guess at."""
        compiler = Compiler(calculation, inputs, answers or {}, sites, checks or {})
        for key in first:
            compiler.term(key)
        cells = [compiler.term(key_of(*(each.place if isinstance(each, CallSite) else each))) for each in outputs]
        pairs = zip(outputs, cells, strict=True)
        terms = [compiler.watched[each] if isinstance(each, CallSite) else cell for each, cell in pairs]
        guards = [compiler.term(anchor) for anchor in compiler.spills_that_may_grow()]
        guards += [compiler.graph.step(check, *given) for check, given in compiler.checked.items()]
        steps = compiler.closed_steps([*terms, *guards])
        cycles = [step.operation.guessed for step in steps if type(step.operation) is Cycle]
        guessed = [key_of(*place) for places in cycles if len(places) > _FEW_GUESSES for place in places]
        return Program(steps, terms, guards), guessed

    with calculation.running():
        program, guessed = compiled(())
        # Compile a large cycle again from its last period. Each balance then follows those before it, and settles soon.
        return compiled(sorted(guessed, key=place_of, reverse=True))[0] if guessed else program


class _CompileFirst(BaseException):
    """These cells must be compiled first. It is no Exception, since it passes through functions that catch those."""

    def __init__(self, keys: Sequence[int]) -> None:
        self.keys = keys


class Compiler:
    """Compiles cells, which go by their keys, on demand."""

    def __init__(
        self,
        calculation: Calculation,
        inputs: Sequence[Place],
        answers: Mapping[CallSite, Answer],
        watched: Sequence[CallSite],
        checks: Checks,
    ) -> None:
        self.calculation, self.answers, self.graph = calculation, answers, Graph()
        self.watched: dict[CallSite, Term] = dict.fromkeys(watched, NA)
        self._checks, self.checked = checks, dict[Operation, tuple[list[Term], Place]]()
        self._inputs = {key_of(*place): number for number, place in enumerate(inputs)}
        seeds = {*self._inputs, *(key_of(*site.place) for site in (*answers, *watched))}
        self.varying = seeds | calculation.graph.reach(seeds)  # the cells that an input may move
        self.blanks: set[int] = set()  # the empty cells that are read; of a constant range, its last cell
        self.spills_read: set[int] = set()  # the anchors that a formula names with #
        self.ranges = Ranges(self)
        self._cells: dict[int, Term] = {}
        self._arrays: dict[int, Term] = {}  # by anchor
        self._open: list[int] = []  # the cells that are being compiled, one within another
        self._begun: set[int] = set()  # and those that wait for them
        self._guesses: dict[int, Step] = {}  # for the cells that turned out to need themselves

    def term(self, key: int) -> Term:
        """Return a cell's step, or its value if no input moves it. A chain of cells may be of any length."""
        waiting = [key]
        while waiting:
            try:
                self._begun.discard(waiting[-1])
                self.cell(waiting[-1])
                waiting.pop()
            except _CompileFirst as needed:
                self._begun.update(self._open)
                waiting += *self._open[1:], *reversed(needed.keys)
                self._open.clear()
        return self.cell(key)

    def closed_steps(self, outputs: Sequence[Term]) -> list[Step]:
        """Return the steps, each after those that it needs, with each cycle as one."""
        if not self._guesses:
            return self.graph.steps
        answers = {guess: self._cells[key] for key, guess in self._guesses.items()}
        return with_cycles_closed(self.graph.steps, answers, outputs, self.calculation.model.iterations)

    def spills_that_may_grow(self) -> list[int]:
        """Return the moving spills whose size matters: # names them, or they could fill a blank that is read."""
        calculation, blanks = self.calculation, [*map(place_of, self.blanks)]
        anchors = (calculation.spills.areas.keys() & self.varying & calculation.formulas.keys()) - self._inputs.keys()
        return sorted(self.spills_read & anchors) + [
            key_of(sheet, row, column)
            for sheet, row, column in sorted(map(place_of, anchors - calculation.failures.causes.keys()))
            if calculation.model.sheets[sheet].formulas[row, column].kind != "fixed"
            and any(at[0] == sheet and at[1] >= row and at[2] >= column for at in blanks)
        ]

    def cell(self, key: int) -> Term:
        """Return a cell's term from within another's formula."""
        if key in self._cells:
            return self._cells[key]
        if key not in self.varying:
            return self._constant(key)
        if self._is_under_way(key):
            return self._guess(key)
        if len(self._open) >= _DEEPEST:
            raise _CompileFirst([key])
        self._open.append(key)
        try:
            term = self._cells[key] = self._compiled(key)
        except NeedsRecalculation as needs:
            raise needs.at(place_of(key)) from None
        except (NotCalculated, Lost):
            raise NeedsRecalculation("cannot be calculated in some trials", place_of(key)) from None
        except DependsOnInput:
            raise NeedsRecalculation("passes a function as a value", place_of(key)) from None
        self._open.pop()
        return term

    def cells(self, keys: Iterable[int]) -> list[Term]:
        """Return the terms of many cells. A long list is compiled first, so that it is not read again for each cell."""
        keys = list(keys)
        missing = [key for key in keys if self.is_uncompiled(key) and not self._is_under_way(key)]
        if len(missing) > _DEEPEST:
            raise _CompileFirst(missing)
        return [self.cell(key) for key in keys]

    def is_uncompiled(self, key: int) -> bool:
        return key in self.varying and key not in self._cells

    def _is_under_way(self, key: int) -> bool:
        return key in self._begun or key in self._open

    def _constant(self, key: int) -> Term:
        value = self.calculation.value(key)
        if value is None:
            self.blanks.add(key)
        elif self.calculation.is_lost(key):
            raise NeedsRecalculation("cannot be calculated", place_of(key))
        return value

    def _guess(self, key: int) -> Step:
        """Return the step that stands for a cell while its cycle goes round. It starts where the scalar one would."""
        calculation, place = self.calculation, place_of(key)
        area = calculation.spills.areas.get(calculation.spills.anchors.get(key, key))
        if not calculation.model.iterations or (area and area.size > 1):
            raise NeedsRecalculation("is part of a circular calculation", place)
        if key not in self._guesses:
            start = calculation.cycles.starts.get(key, calculation.model.sheets[place[0]].stored.get(place[1:]))
            self._guesses[key] = Step(Guess(), [start], place)
            self.graph.steps.append(self._guesses[key])
        return self._guesses[key]

    def _compiled(self, key: int) -> Term:
        calculation, place = self.calculation, place_of(key)
        if key in self._inputs:
            return self.graph.parameter(self._inputs[key], place)
        anchor = calculation.spills.anchors.get(key, key)
        if anchor in calculation.data_tables:
            raise NeedsRecalculation("is a data table", place_of(anchor))
        if anchor != key:
            self.cell(anchor)
            return self._part(anchor, place)
        formula = calculation.formulas[key].bound
        expression = Expression(self, key, formula)
        term = expression.result()
        for condition, part, check in self._checks.get(key, ()):
            if (holds := expression.value(expression.symbol(condition, ()))) is True or type(holds) in (Step, Block):
                self.checked[check] = [holds, expression.value(expression.symbol(part, ()))], place
        if formula.is_array:
            self._arrays[key] = term
            return self._part(key, place)
        # An operator on single values gives no blank and no array, so the cell shows it as it is.
        needs_no_conversion = type(formula.tree) in (Binary, Unary) and formula.tree.form is Form.VALUE
        return term if needs_no_conversion else self.graph.step(Part(), [term], place)

    def _part(self, anchor: int, place: Place) -> Term:
        """Return one of the cells that an array formula fills."""
        sheet, row, column = first = place_of(anchor)
        area = self.calculation.spills.areas.get(anchor)
        if area is None or anchor not in self._arrays:
            raise NeedsRecalculation("fills cells that arrays cannot follow", first)
        is_fixed = self.calculation.model.sheets[sheet].formulas[row, column].kind == "fixed"
        shape = None if is_fixed else (len(area.rows), len(area.columns))
        return self.graph.step(Part(place[1] - row, place[2] - column, shape), [self._arrays[anchor]], first)
