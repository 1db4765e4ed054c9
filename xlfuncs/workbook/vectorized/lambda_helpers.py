"""MAP and the like, unrolled: their LAMBDA is inlined once for each cell, row or column."""

from collections.abc import Sequence
from typing import cast

from xlfuncs.workbook.functions.operands import Array, Lambda, Operand
from xlfuncs.workbook.functions.registry import Function
from xlfuncs.workbook.vectorized.operations import Gather, NeedsRecalculation, Part
from xlfuncs.workbook.vectorized.steps import Step, Term
from xlfuncs.workbook.vectorized.symbols import VARYING_SYMBOLS, Inlined, Lowering, Symbol, as_symbol

LAMBDA_HELPERS = frozenset(["MAP", "BYROW", "BYCOL", "MAKEARRAY", "SCAN", "REDUCE"])


def unrolled(lowering: Lowering, function: Function, given: Sequence[Symbol]) -> Symbol:
    """Compile a call over cells whose shape no input moves.

    The scalar function still decides what its LAMBDA is called with, and in what order. It is answered with a dummy,
    while the real results are kept here.
    """
    *sources, callee = given
    accumulates, results = function.name in ("SCAN", "REDUCE"), list[Symbol]()
    initial = sources[0] if accumulates and type(sources[0]) in VARYING_SYMBOLS else None
    if initial is not None:
        sources[0] = 0.0
    if type(callee) is not Inlined or not VARYING_SYMBOLS.isdisjoint(map(type, sources)):
        raise NeedsRecalculation(f"uses {function.name}")

    def apply(arguments: Sequence[Symbol], _by_function: bool) -> Operand:
        if accumulates and (results or initial is not None):
            arguments = results[-1] if results else initial, *arguments[1:]
        results.append(callee.apply(cast(tuple[Operand, ...], arguments), False))
        return 0.0

    dummies = function.caller(len(given))(*sources, Lambda(callee.parameters, callee.required, apply))
    if function.name == "REDUCE" and results:
        return results[-1]
    if not isinstance(dummies, Array) or len(results) != dummies.height * dummies.width:
        raise NeedsRecalculation(f"uses {function.name}")
    cells = [_one_cell(lowering, result) for result in results]
    return as_symbol(lowering.step(Gather(dummies.width, False), *cells))


def _one_cell(lowering: Lowering, result: Symbol) -> Term:
    """Return a result as a cell of an array. Several cells would make it #CALC!, which is left to the evaluator."""
    term = lowering.value(result)
    is_one_cell = term is None or (type(term) is Step and type(term.operation) is Part)
    return term if is_one_cell else lowering.step(Part(shape=(1, 1)), term)
