"""The parts that a formula takes for numbers, each with the branches that lead to it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from xlfuncs.simulation.parts import Parts, function_name
from xlfuncs.workbook.evaluator.branches import SHORT_CIRCUITS
from xlfuncs.workbook.functions import FUNCTIONS
from xlfuncs.workbook.functions.operands import Array
from xlfuncs.workbook.functions.registry import Form
from xlfuncs.workbook.parser.binder import read
from xlfuncs.workbook.parser.bound import Binary, Bound, FunctionCall, Literal, Unary

_TOTALS = frozenset(
    """SUM SUMSQ SUMPRODUCT SUMX2MY2 SUMX2PY2 SUMXMY2 PRODUCT SUBTOTAL AGGREGATE MMULT NPV XNPV IRR XIRR MIRR FVSCHEDULE
    AVERAGE AVERAGEA MEDIAN GEOMEAN HARMEAN TRIMMEAN MIN MINA MAX MAXA LARGE SMALL AVEDEV DEVSQ STDEV STDEV.S STDEV.P
    STDEVP STDEVA STDEVPA VAR VAR.S VAR.P VARP VARA VARPA PERCENTILE PERCENTILE.INC PERCENTILE.EXC QUARTILE QUARTILE.INC
    QUARTILE.EXC N VALUE NUMBERVALUE ABS INT ROUND ROUNDUP ROUNDDOWN EXP LN SQRT POWER PV FV PMT""".split()  # noqa: SIM905
)
"""The functions that take every argument for numbers."""
_TOTALS_IF = "SUMIF", "AVERAGEIF"
_TOTALS_IFS = "SUMIFS", "AVERAGEIFS", "MINIFS", "MAXIFS"
_DATABASE_TOTALS = "DSUM", "DAVERAGE", "DMIN", "DMAX", "DPRODUCT"


class Branch(NamedTuple):
    """A call of IF or its kin, up to one of its results. Its earlier results are FALSE."""

    function: str
    arguments: tuple[Bound, ...]


class Amount(NamedTuple):
    part: Bound
    use: str  # the function that takes it
    branches: tuple[Branch, ...] = ()  # from the innermost

    @property
    def is_taken(self) -> Bound:
        """A formula that is TRUE in the trials in which the amount is used. An array of tests gives an array."""
        formula: Bound = Literal(True)
        for function, arguments in self.branches:
            formula = _call(function, *arguments, formula)
        return formula


def uses_numbers(node: Bound) -> bool:
    if type(node) is Binary:
        return node.sign in ("+", "-", "*", "/", "^")
    name = function_name(node)
    return type(node) is Unary or name in _TOTALS or name in _TOTALS_IF + _TOTALS_IFS + _DATABASE_TOTALS


def amounts_in(parts: Parts, key: int, is_wanted: Callable[[Bound], bool]) -> list[Amount]:
    """Return the wanted amounts of a cell's formula."""

    def shape(node: Bound) -> tuple[int, int]:
        value = parts.base.evaluate(node, key, read=True)
        return value.shape if isinstance(value, Array) else (1, 1)

    @cache
    def within(node: Bound) -> list[Amount]:
        if not node.parts:
            return []
        found = [amount for amount in _own_amounts(node) if is_wanted(amount.part)]
        live = parts.live(node, key)
        for at, part in enumerate(node.parts):
            for amount in within(part) if part in live else ():
                # An array of tests picks cell by cell. Any other range under it is used whatever the tests give.
                if at and function_name(node) in SHORT_CIRCUITS and shape(live[0]) in ((1, 1), shape(amount.part)):
                    amount = amount._replace(branches=(*amount.branches, _branch(node, at)))
                found.append(amount)
        return list(dict.fromkeys(found))

    return within(parts.tree(key))


def _own_amounts(node: Bound) -> Iterator[Amount]:
    """Yield the arguments that a part takes for numbers. Those that pick rows may be any text."""
    name, given = function_name(node), node.parts
    if name in _TOTALS_IF + _TOTALS_IFS:
        amounts, criteria = (given[0], given[1:]) if name in _TOTALS_IFS else ((*given, given[0])[2], given[:2])
        bracketed = _call("SUM", _call("COUNTIFS", amounts, Literal("*(*)*"), *criteria))
        yield Amount(amounts, name, (Branch("IF", (_call("IFERROR", bracketed, Literal(True)),)),))
    elif name in _DATABASE_TOTALS:
        yield Amount(given[0], name)
    elif uses_numbers(node):
        yield from (Amount(part, name or "the arithmetic") for part in given)


def _branch(node: Bound, position: int) -> Branch:
    """Return the way to one of the later arguments of IF or its kin."""
    name, (first, *others) = function_name(node), node.parts[:position]
    if name in ("IFERROR", "IFNA"):
        return Branch("IF", (_call("ISERROR" if name == "IFERROR" else "ISNA", read(first)),))
    tests = {"IFS": range(2, position, 2), "SWITCH": range(1, position, 2)}.get(name, range(0))
    arguments = first, *(part if at in tests else Literal(False) for at, part in enumerate(others, 1))
    return Branch(name, (*arguments, Literal(True)) if name == "IFS" and position % 2 == 0 else arguments)


def _call(name: str, *arguments: Bound) -> Bound:
    return FunctionCall(arguments, Form.ARRAY, FUNCTIONS[name])
