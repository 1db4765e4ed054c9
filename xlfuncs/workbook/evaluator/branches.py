"""IF and the like, which calculate only the branch that they take. An array of tests goes to the function itself."""

from collections.abc import Callable
from typing import Any

from xlfuncs.cells.values import NA, VALUE, caught
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.evaluator.store import Code, Scope, constant_code
from xlfuncs.workbook.functions.coercion import checked, to_integer, to_logical
from xlfuncs.workbook.functions.comparison import COMPARISONS, compare
from xlfuncs.workbook.functions.operands import OMITTED, Array
from xlfuncs.workbook.parser.bound import FunctionCall, Literal

_Eager = Callable[..., Any]
"""The function, given all its arguments."""


def _results(node: FunctionCall, arguments: list[Code]) -> list[Code]:
    """Return the arguments as results. One that is left out gives 0."""
    is_omitted = [type(each) is Literal and each.value is OMITTED for each in node.arguments]
    return [constant_code(0.0) if omitted else code for omitted, code in zip(is_omitted, arguments, strict=True)]


def _if(node: FunctionCall, arguments: list[Code], eager: _Eager) -> Code:
    test = arguments[0]
    if_true, if_false, *_ = *_results(node, arguments)[1:], constant_code(False)

    def if_(at: int, scope: Scope) -> Any:
        answer = test(at, scope)
        if type(answer) is not bool:
            if isinstance(answer, Array):
                return eager(answer, *[argument(at, scope) for argument in arguments[1:]])
            try:
                answer = to_logical(answer)
            except FormulaError as error:
                return caught(error)
        return if_true(at, scope) if answer else if_false(at, scope)

    return if_


def _choose(node: FunctionCall, arguments: list[Code], eager: _Eager) -> Code:
    results = _results(node, arguments)

    def choose(at: int, scope: Scope) -> Any:
        index = arguments[0](at, scope)
        if isinstance(index, Array):
            return eager(index, *[argument(at, scope) for argument in arguments[1:]])
        try:
            index = to_integer(index)
        except FormulaError as error:
            return caught(error)
        return results[index](at, scope) if 0 < index < len(results) else VALUE

    return choose


def _if_error(node: FunctionCall, arguments: list[Code], eager: _Eager) -> Code:
    (attempt, fallback), any_error = _results(node, arguments), node.function.name == "IFERROR"

    def if_error(at: int, scope: Scope) -> Any:
        value = attempt(at, scope)
        if type(value) is float:
            return value
        if isinstance(value, FormulaError) and (any_error or value.code == NA.code):
            return fallback(at, scope)
        return eager(value, fallback(at, scope)) if isinstance(value, Array) else value

    return if_error


def _ifs(node: FunctionCall, arguments: list[Code], eager: _Eager) -> Code:
    pairs = list(zip(arguments[::2], _results(node, arguments)[1::2], strict=False))

    def ifs(at: int, scope: Scope) -> Any:
        for test, result in pairs:
            answer = test(at, scope)
            if isinstance(answer, Array):
                return eager(*[argument(at, scope) for argument in arguments])
            try:
                if not to_logical(answer):
                    continue
            except FormulaError as error:
                return caught(error)
            return result(at, scope)
        return NA

    return ifs


def _switch(node: FunctionCall, arguments: list[Code], eager: _Eager) -> Code:
    results = _results(node, arguments)
    pairs = list(zip(arguments[1::2], results[2::2], strict=False))

    def switch(at: int, scope: Scope) -> Any:
        value = arguments[0](at, scope)
        for case, result in pairs:
            candidate = case(at, scope)
            if isinstance(value, Array) or isinstance(candidate, Array):
                return eager(value, *[argument(at, scope) for argument in arguments[1:]])
            try:
                if not compare(COMPARISONS["="], checked(value), checked(candidate)):
                    continue
            except FormulaError as error:
                return caught(error)
            return result(at, scope)
        return NA if len(arguments) % 2 else results[-1](at, scope)

    return switch


SHORT_CIRCUITS: dict[str, Callable[[FunctionCall, list[Code], _Eager], Code]] = {
    "IF": _if,
    "CHOOSE": _choose,
    "IFERROR": _if_error,
    "IFNA": _if_error,
    "IFS": _ifs,
    "SWITCH": _switch,
}
