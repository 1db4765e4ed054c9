"""From a bound tree to Python closures, once for all the cells that share the formula (Feeley and Lapalme, 1987).

Each closure has a short path for plain numbers, and leaves every other case to `functions/`.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from xlfuncs.cells.values import NAME
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import Area, Place
from xlfuncs.workbook.evaluator import branches, lambdas, references
from xlfuncs.workbook.evaluator.keys import place_of
from xlfuncs.workbook.evaluator.store import Code, Scope, Store, constant_code
from xlfuncs.workbook.evaluator.udf_calls import UdfCalls
from xlfuncs.workbook.functions.broadcast import dereferenced
from xlfuncs.workbook.functions.comparison import COMPARISONS, NEAR
from xlfuncs.workbook.functions.operands import Context, Operand
from xlfuncs.workbook.functions.operators import BINARY, CANCELLED, UNARY
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser import bound
from xlfuncs.workbook.parser.bound import Bound

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Host(Context, Protocol):
    """The calculation that compiled code runs in."""

    store: Store
    udf_calls: UdfCalls

    def spill_area(self, anchor: Place) -> Area | None: ...


class Interpreter:
    def __init__(self, host: Host) -> None:
        self.host, self.store = host, host.store
        self._lambdas = lambdas.Lambdas(host.store)
        self._compilers: dict[type, Callable[[Any], Code]] = {
            bound.Literal: lambda node: constant_code(node.value),
            bound.Ref: lambda node: references.reference(self.store, node),
            bound.Read: self._read,
            bound.Intersect: lambda node: references.intersect(self.compile(node.operand), node.explicit),
            bound.SpillRange: lambda node: references.spill_range(self.compile(node.operand), host.spill_area),
            bound.RangeOperation: lambda node: references.combined(node.sign, self._each(node)),
            bound.Unary: self._unary,
            bound.Binary: self._binary,
            bound.FunctionCall: self._function_call,
            bound.UdfCall: self._udf_call,
            bound.Variable: lambda node: lambdas.variable(node.slot),
            bound.Let: lambda node: lambdas.let(self._each(node)),
            bound.LambdaDefinition: lambda node: self._lambdas.definition(node, self.compile(node.operand)),
            bound.LambdaCall: lambda node: lambdas.call(self._each(node)),
            bound.NamedFormula: lambda node: self._lambdas.named(node, self.compile),
            bound.UnknownName: self._unknown_name,
            bound.Unsupported: self._unsupported,
        }

    def compile(self, node: Bound) -> Code:
        return self._compilers[type(node)](node)

    def _each(self, node: Bound) -> list[Code]:
        return [self._compilers[type(part)](part) for part in node.parts]

    def _read(self, node: bound.Read) -> Code:
        inner = node.operand
        if type(inner) is bound.Ref and inner.form is Form.CELL and not inner.wraps:
            return references.cell_value(self.store, inner)
        if type(inner) is bound.Variable and inner.form is Form.CELL:
            return references.variable_cell_value(self.store, inner.slot)
        operand = self.compile(inner)
        return lambda at, scope: value if type(value := operand(at, scope)) is float else dereferenced(value)

    def _unary(self, node: bound.Unary) -> Code:
        operand, general = self.compile(node.operand), UNARY[node.sign]
        if node.sign == "-":
            return lambda at, scope: 0.0 - value if type(value := operand(at, scope)) is float else general(value)
        return lambda at, scope: general(operand(at, scope))

    def _binary(self, node: bound.Binary) -> Code:
        left, right, general = self.compile(node.left), self.compile(node.right), BINARY[node.sign]
        if node.sign in COMPARISONS:
            return _comparison(COMPARISONS[node.sign], left, right, general)
        number = node.right.value if type(node.right) is bound.Literal else None
        if node.sign in _ARITHMETIC and type(number) is float and number and not node.snaps:
            return _arithmetic_with(_ARITHMETIC[node.sign], left, number, general)
        if node.sign in _ARITHMETIC:
            return (_last_sum if node.snaps else _arithmetic)(_ARITHMETIC[node.sign], left, right, general)
        if node.sign == "^":
            return _power(left, right, general)
        return lambda at, scope: general(left(at, scope), right(at, scope))

    def _function_call(self, node: bound.FunctionCall) -> Code:
        arguments, call = self._each(node), node.function.caller(len(node.arguments))
        if short_circuit := branches.SHORT_CIRCUITS.get(node.function.name):
            return short_circuit(node, arguments, call)
        if node.function.name == "INDEX" and len(arguments) == 2:
            return references.index(arguments[0], arguments[1], call)
        if node.function.of_numbers and all(map(_is_one_value, node.arguments)):
            return self._short_path(node, arguments, call)
        if node.function.signature.takes_context:
            host = self.host
            if not arguments:
                return lambda at, scope: call(host)
            return lambda at, scope: call(host, *[argument(at, scope) for argument in arguments])
        if len(arguments) == 1:
            [only] = arguments
            return lambda at, scope: call(only(at, scope))
        if len(arguments) == 2:
            first, second = arguments
            return lambda at, scope: call(first(at, scope), second(at, scope))
        return lambda at, scope: call(*[argument(at, scope) for argument in arguments])

    def _short_path(self, node: bound.FunctionCall, arguments: list[Code], call: Callable[..., Operand]) -> Code:
        """Compile a call such as MAX(A1, 0), which needs no reference to be made where its cells hold numbers."""
        pairs = zip(node.arguments, arguments, strict=True)
        values = [
            code if part.form is Form.VALUE else self.compile(bound.Read(part, Form.VALUE)) for part, code in pairs
        ]
        cells = [code if part.form is Form.CELL else None for part, code in zip(node.arguments, arguments, strict=True)]
        of_numbers = node.function.of_numbers
        assert of_numbers

        def short_path(at: int, scope: Scope) -> Operand:
            given = [value(at, scope) for value in values]
            for each in given:
                if type(each) is not float:
                    break
            else:
                if (result := of_numbers(given)) - result == 0:
                    return result
            return call(*[cell(at, scope) if cell else each for cell, each in zip(cells, given, strict=True)])

        return short_path

    def _udf_call(self, node: bound.UdfCall) -> Code:
        arguments, answer = self._each(node), self.host.udf_calls.answer
        return lambda at, scope: answer(node, place_of(at), [argument(at, scope) for argument in arguments])

    def _unknown_name(self, node: bound.UnknownName) -> Code:
        note = self.host.udf_calls.note
        cause = FormulaError(f"{node.name} is not a defined name or a table. Correct it, or define it.", NAME.code)

        def unknown(at: int, scope: Scope) -> Operand:
            note(place_of(at), cause)
            return NAME

        return unknown

    def _unsupported(self, node: bound.Unsupported) -> Code:
        def fail(at: int, scope: Scope) -> Operand:
            raise node.failure(node.reason)

        return fail


def _is_one_value(node: Bound) -> bool:
    """Tell whether an argument is one value, or a reference to one cell that takes no calculation to find."""
    return node.form is Form.VALUE or (node.form is Form.CELL and isinstance(node, bound.Ref | bound.Variable))


_Operator = Callable[[Any, Any], Any]


def _arithmetic(quick: _Operator, left: Code, right: Code, general: _Operator) -> Code:
    def arithmetic(at: int, scope: Scope) -> Any:
        x, y = left(at, scope), right(at, scope)
        if type(x) is float is type(y) and (y or quick is not operator.truediv):
            result = quick(x, y)
            if result - result == 0:  # It is finite.
                return result
        return general(x, y)

    return arithmetic


def _arithmetic_with(quick: _Operator, left: Code, number: float, general: _Operator) -> Code:
    """Compile arithmetic whose right side is a typed number other than 0."""

    def arithmetic_with(at: int, scope: Scope) -> Any:
        if type(x := left(at, scope)) is float and (result := quick(x, number)) - result == 0:
            return result
        return general(x, number)

    return arithmetic_with


def _last_sum(quick: _Operator, left: Code, right: Code, general: _Operator) -> Code:
    """Compile a formula's last + or -, which gives 0 where its terms cancel but for their last few bits."""

    def last_sum(at: int, scope: Scope) -> Any:
        x, y = left(at, scope), right(at, scope)
        if type(x) is float is type(y):
            result = quick(x, y)
            if result - result == 0:
                return 0.0 if abs(result) < abs(y) * CANCELLED else result
        return general(x, y)

    return last_sum


def _power(left: Code, right: Code, general: _Operator) -> Code:
    def power(at: int, scope: Scope) -> Any:
        x, y = left(at, scope), right(at, scope)
        if type(x) is float is type(y) and x > 0:
            try:
                return x**y
            except OverflowError:
                pass
        return general(x, y)

    return power


def _comparison(test: _Operator, left: Code, right: Code, general: _Operator) -> Code:
    def comparison(at: int, scope: Scope) -> Any:
        x, y = left(at, scope), right(at, scope)
        if type(x) is float is type(y) and (x == y or abs(x - y) >= NEAR * abs(x)):
            return test(x, y)
        return general(x, y)

    return comparison
