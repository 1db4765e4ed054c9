"""From one cell's bound tree to steps. LET and LAMBDA are inlined, and what no input moves is worked out."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias, cast

from xlfuncs.cells.values import NAME, VALUE
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import LAST_COLUMN, LAST_ROW
from xlfuncs.workbook.evaluator import references
from xlfuncs.workbook.evaluator.branches import SHORT_CIRCUITS
from xlfuncs.workbook.evaluator.keys import key_of
from xlfuncs.workbook.evaluator.store import Code, constant_code
from xlfuncs.workbook.evaluator.udf_calls import UdfCalls
from xlfuncs.workbook.functions.broadcast import shown
from xlfuncs.workbook.functions.operands import OMITTED, Lambda, Operand, Range
from xlfuncs.workbook.functions.operators import BINARY, UNARY
from xlfuncs.workbook.parser import bound
from xlfuncs.workbook.parser.bound import Bound, BoundFormula
from xlfuncs.workbook.vectorized.calls import Calls
from xlfuncs.workbook.vectorized.operations import Call, NeedsRecalculation, OneCell, Part, Snap, Udf
from xlfuncs.workbook.vectorized.ranges import CompilationWithRanges, DependsOnInput
from xlfuncs.workbook.vectorized.steps import CallSite, Step, Term
from xlfuncs.workbook.vectorized.symbols import VARYING_SYMBOLS, Chosen, Inlined, Lowering, Picked, Symbol, as_symbol

Scope: TypeAlias = tuple[Symbol, ...]
"""The variables from LET and LAMBDA, by slot."""

_DEEPEST_INLINED, _MOST_INLINED = 100, 200_000
"""How deep one formula's LAMBDAs are inlined, and how often. Past that, the scalar evaluator is the quicker."""
_OPERATORS = {sign: Call(sign) for sign in (*BINARY, *UNARY)}
_SNAP = Snap()


class Expression(Lowering):
    """One cell's formula, on its way to steps."""

    def __init__(self, compiler: CompilationWithRanges, key: int, formula: BoundFormula) -> None:
        super().__init__(compiler, key, formula)
        self._names: dict[bound.NamedFormula, Symbol] = {}
        self._open_names: list[bound.NamedFormula] = []
        self._undecided = 0  # how many tests that an input moves stand around the current part
        self._inlining: list[tuple[bound.LambdaDefinition, int]] = []  # each with `_undecided` at its call
        self._inlined = 0

    def result(self) -> Term:
        symbol = self.symbol(self.formula.tree, ())
        return shown(symbol) if symbol is OMITTED or isinstance(symbol, Lambda) else self.value(symbol)

    def symbol(self, node: Bound, scope: Scope) -> Symbol:
        return _COMPILERS[type(node)](self, node, scope)

    @cached_property
    def _calls(self) -> Calls:
        return Calls(self)

    def _reference(self, node: bound.Ref, scope: Scope) -> Symbol:
        return Range(self.ranges, node.sheet, node.span.at(*self.place[1:]))

    def _read(self, node: bound.Read, scope: Scope) -> Symbol:
        operand = node.operand
        if type(operand) is bound.Ref and operand.span.is_cell:  # Most are, and they need no Range.
            _, row, column = self.place
            row, column = operand.span.top.at(row, LAST_ROW), operand.span.left.at(column, LAST_COLUMN)
            return cast(Symbol, self.compiler.cell(key_of(operand.sheet, row, column)))
        return self.read(self.symbol(operand, scope))

    def _intersect(self, node: bound.Intersect, scope: Scope) -> Symbol:
        return self._intersected(self.symbol(node.operand, scope), node.explicit)

    def _intersected(self, symbol: Symbol, explicit: bool) -> Symbol:
        if type(symbol) is Chosen:
            return symbol._replace(options=[self._intersected(option, explicit) for option in symbol.options])
        if type(symbol) is Picked:
            return symbol._replace(step=self.step(OneCell(explicit), symbol.step))
        if type(symbol) is Step:
            return as_symbol(self.step(OneCell(True), symbol)) if explicit else symbol
        return self._run(references.intersect(constant_code(symbol), explicit))

    def _spill_range(self, node: bound.SpillRange, scope: Scope) -> Symbol:
        """Return the spill's cells in the base case. Its own steps stop a run in which its size differs."""
        [anchor] = self._fixed(node, scope)
        if type(anchor) is Range:
            if anchor.shape == (1, 1):
                self.compiler.spills_read.add(key_of(anchor.sheet, *anchor.area[:2]))
            anchor = Range(self.compiler.calculation.store, anchor.sheet, anchor.area)
        return self._calls.adopted(
            self._run(references.spill_range(constant_code(anchor), self.compiler.calculation.spill_area))
        )

    def _range_operation(self, node: bound.RangeOperation, scope: Scope) -> Symbol:
        return self._run(references.combined(node.sign, [*map(constant_code, self._fixed(node, scope))]))

    def _fixed(self, node: Bound, scope: Scope) -> list[Symbol]:
        """Return the operands of an operator on references, which must be the same cells in every trial."""
        symbols = [self.symbol(part, scope) for part in node.parts]
        if not VARYING_SYMBOLS.isdisjoint(map(type, symbols)):
            raise NeedsRecalculation("uses a calculated range")
        return symbols

    def _run(self, code: Code) -> Symbol:
        symbol: Symbol = code(self.key, ())
        return symbol

    def _unary(self, node: bound.Unary, scope: Scope) -> Symbol:
        operand = self.symbol(node.operand, scope)
        if type(operand) is Step:
            return cast(Step, self.step(_OPERATORS[node.sign], operand))
        return UNARY[node.sign](cast(Operand, operand))

    def _binary(self, node: bound.Binary, scope: Scope) -> Symbol:
        left, right = self.symbol(node.left, scope), self.symbol(node.right, scope)
        result: Term
        if type(left) is Step or type(right) is Step:
            result = self.step(_OPERATORS[node.sign], self.value(left), self.value(right))
        elif type(answer := BINARY[node.sign](cast(Operand, left), cast(Operand, right))) is float:
            result = answer
        else:
            return answer
        return cast(Symbol, self.step(_SNAP, result, self.value(right)) if node.snaps else result)

    def _function_call(self, node: bound.FunctionCall, scope: Scope) -> Symbol:
        if node.function.name in SHORT_CIRCUITS:
            return self._branches(node, scope)
        return self._calls.call(node.function, [self.symbol(argument, scope) for argument in node.arguments])

    def _branches(self, node: bound.FunctionCall, scope: Scope) -> Symbol:
        """Compile IF and the like: only the branch that is taken, if no input moves the tests, and else all of them."""
        function, arguments = node.function, node.arguments
        done = {0: self.symbol(arguments[0], scope)}

        def argument(at: int) -> Symbol:
            if at not in done:
                done[at] = self.symbol(arguments[at], scope)
            return done[at]

        def on_demand(at: int) -> Code:
            def code(_key: int, _scope: Scope) -> Symbol:
                if type(symbol := argument(at)) is Step and _is_test(function.name, at, len(arguments)):
                    raise DependsOnInput
                return symbol

            return code

        if type(done[0]) is not Step:
            codes = [*map(on_demand, range(len(arguments)))]
            try:
                return self._run(
                    SHORT_CIRCUITS[function.name](node, codes, lambda *all_: self._calls.call(function, all_))
                )
            except DependsOnInput:
                pass
        self._undecided += 1
        try:
            return self._calls.call(function, [*map(argument, range(len(arguments)))])
        finally:
            self._undecided -= 1

    def _udf_call(self, node: bound.UdfCall, scope: Scope) -> Symbol:
        compiler, site = self.compiler, CallSite(self.place, node.name, node.number)
        given = [self.symbol(argument, scope) for argument in node.arguments]
        result: Symbol
        if site in compiler.answers:
            result = as_symbol(compiler.answers[site](compiler.graph, [*map(self.value, given)]))
        elif Step in map(type, given):
            result = as_symbol(self.step(Udf(node.name), *map(self.value, given)))
        else:
            result = UdfCalls().answer(node, self.place, cast(list[Operand], given))
        if site in compiler.watched:
            compiler.watched[site] = self.step(Part(), self.value(result))
        return result

    def _let(self, node: bound.Let, scope: Scope) -> Symbol:
        for value in node.arguments[:-1]:
            scope = (*scope, self.symbol(value, scope))
        return self.symbol(node.arguments[-1], scope)

    def _lambda(self, node: bound.LambdaDefinition, scope: Scope) -> Symbol:
        def apply(arguments: Sequence[Symbol], by_function: bool) -> Operand:
            if not node.required <= len(arguments) <= node.parameters:
                return VALUE
            result = self._inline(node, (*scope, *arguments, *[OMITTED] * (node.parameters - len(arguments))))
            if by_function and type(result) in VARYING_SYMBOLS:  # MAP and the like take only constants.
                raise DependsOnInput
            return cast(Operand, result)

        return Inlined(node.parameters, node.required, apply)

    def _inline(self, node: bound.LambdaDefinition, scope: Scope) -> Symbol:
        """Compile a LAMBDA's body. One that calls itself is unrolled, as long as no input decides when it stops."""
        if any(outer is node and undecided < self._undecided for outer, undecided in self._inlining):
            raise NeedsRecalculation("uses a LAMBDA that calls itself")
        self._inlined += 1
        if len(self._inlining) >= _DEEPEST_INLINED or self._inlined > _MOST_INLINED:
            raise NeedsRecalculation("calls LAMBDAs too often to write them out")
        self._inlining.append((node, self._undecided))
        try:
            return self.symbol(node.operand, scope)
        finally:
            self._inlining.pop()

    def _lambda_call(self, node: bound.LambdaCall, scope: Scope) -> Symbol:
        callee = self.symbol(node.arguments[0], scope)
        if type(callee) in VARYING_SYMBOLS:
            raise NeedsRecalculation("calls a LAMBDA that an input chooses")
        if not isinstance(callee, Lambda):
            return callee if isinstance(callee, FormulaError) else VALUE
        arguments = tuple([self.symbol(argument, scope) for argument in node.arguments[1:]])
        if type(callee) is not Inlined and not VARYING_SYMBOLS.isdisjoint(map(type, arguments)):
            raise NeedsRecalculation("passes a function as a value")
        return callee.apply(cast(tuple[Operand, ...], arguments), False)

    def _named(self, node: bound.NamedFormula, scope: Scope) -> Symbol:
        if node not in self._names:
            if node in self._open_names:
                raise NeedsRecalculation(f"uses the name {node.name}, which is defined by itself")
            self._open_names.append(node)
            try:
                self._names[node] = self.symbol(node.operand, ())
            finally:
                self._open_names.pop()
        return self._names[node]

    def _unsupported(self, node: bound.Unsupported, scope: Scope) -> Symbol:
        raise node.failure(node.reason)


def _is_test(name: str, position: int, count: int) -> bool:
    """Tell whether an argument after the first decides which branch is taken."""
    if name == "SWITCH":
        return position % 2 == 1 and position < count - 1
    return name == "IFS" and position % 2 == 0


_COMPILERS: dict[type, Callable[[Expression, Any, Scope], Symbol]] = {
    bound.Literal: lambda _, node, scope: node.value,
    bound.Ref: Expression._reference,
    bound.Read: Expression._read,
    bound.Intersect: Expression._intersect,
    bound.SpillRange: Expression._spill_range,
    bound.RangeOperation: Expression._range_operation,
    bound.Unary: Expression._unary,
    bound.Binary: Expression._binary,
    bound.FunctionCall: Expression._function_call,
    bound.UdfCall: Expression._udf_call,
    bound.Variable: lambda _, node, scope: scope[node.slot],
    bound.Let: Expression._let,
    bound.LambdaDefinition: Expression._lambda,
    bound.LambdaCall: Expression._lambda_call,
    bound.NamedFormula: Expression._named,
    bound.UnknownName: lambda _, node, scope: NAME,
    bound.Unsupported: Expression._unsupported,
}
