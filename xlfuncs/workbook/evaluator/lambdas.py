"""Compiled LET, LAMBDA and defined names, with the limits that stop an endless recursion."""

from collections.abc import Callable
from typing import Any

from xlfuncs.cells.values import VALUE
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.evaluator.store import Code, Scope, Store
from xlfuncs.workbook.functions.operands import OMITTED, Lambda, Operand, Refused
from xlfuncs.workbook.parser.bound import Bound, FunctionCall, LambdaDefinition, NamedFormula, walk

MAX_DEPTH = 8192
"""How deep LAMBDAs may call one another."""
MAX_RECURSIVE_CALLS = 2_000_000
"""How often one formula's LAMBDAs may call themselves. It takes a few seconds, and real uses need thousands."""
_DEPTH_OF_A_FUNCTION = 32  # A call by MAP and the like goes through the C stack, which is far shorter than Python's.


def variable(slot: int) -> Code:
    return lambda at, scope: scope[slot]


def let(parts: list[Code]) -> Code:
    *values, body = parts

    def with_variables(at: int, scope: Scope) -> Any:
        for value in values:
            scope = (*scope, value(at, scope))
        return body(at, scope)

    return with_variables


def call(parts: list[Code]) -> Code:
    callee, *arguments = parts

    def call_lambda(at: int, scope: Scope) -> Operand:
        function = callee(at, scope)
        if not isinstance(function, Lambda):
            return function if isinstance(function, FormulaError) else VALUE
        return function.apply(tuple([argument(at, scope) for argument in arguments]), False)

    return call_lambda


class Lambdas:
    """Compiles the LAMBDAs and defined names of one calculation, and counts how deep they have gone."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names: dict[NamedFormula, Code] = {}
        self._depth = self._recursive_calls = 0
        self._counted = 0, 0  # the cell, and the store's version, that those calls were made in

    def definition(self, node: LambdaDefinition, body: Code) -> Code:
        parameters, running = node.parameters, 0

        def define(at: int, scope: Scope) -> Lambda:
            def apply(arguments: tuple[Operand, ...], by_function: bool) -> Any:
                nonlocal running
                if len(arguments) != parameters:
                    if not node.required <= len(arguments) < parameters:
                        return VALUE
                    arguments += (OMITTED,) * (parameters - len(arguments))
                depth = self._depth
                if running:
                    self._refuse_runaway(at)
                self._depth += _DEPTH_OF_A_FUNCTION if by_function else 1
                running += 1
                try:
                    return body(at, scope + arguments)
                finally:
                    self._depth = depth
                    running -= 1

            return Lambda(parameters, node.required, apply)

        return define

    def _refuse_runaway(self, at: int) -> None:
        if (now := (at, self._store.version)) != self._counted:
            self._counted, self._recursive_calls = now, 0
        self._recursive_calls += 1
        if self._depth > MAX_DEPTH:
            raise Refused(
                f"a LAMBDA calls itself over the limit of {MAX_DEPTH:,} levels deep, where a call through MAP and its"
                f" kin counts as {_DEPTH_OF_A_FUNCTION}. Check when it stops"
            )
        if self._recursive_calls > MAX_RECURSIVE_CALLS:
            raise Refused(f"a LAMBDA calls itself over the limit of {MAX_RECURSIVE_CALLS:,} times. Check when it stops")

    def named(self, node: NamedFormula, compile_part: Callable[[Bound], Code]) -> Code:
        """Compile a defined name. Its value is kept while one cell is calculated, however often that uses it."""
        if node in self._names:
            return self._names[node]
        store, running = self._store, set()
        is_random = any(type(part) is FunctionCall and part.function.random for part in walk(node))
        last: tuple[int, int, Operand] = 0, 0, None

        def value_of_name(at: int, scope: Scope) -> Operand:
            nonlocal last
            if last[0] == at and last[1] == store.version and not is_random:
                return last[2]
            if at in running:
                raise Refused(f"the name {node.name} is defined by itself. Correct it in Excel's Name Manager")
            running.add(at)
            try:
                version = store.version
                last = at, version, body(at, ())
            finally:
                running.discard(at)
            return last[2]

        self._names[node] = value_of_name
        body = compile_part(node.operand)
        return value_of_name
