"""The bound tree: a formula with its names, tables and functions resolved, which both back ends calculate.

A node's `form` is the widest kind of result that it can have. Each step from a reference to its values is a node.
A defined name's formula is shared by all that use it, and a LAMBDA's may contain itself, so walk a tree with `walk`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from xlfuncs.workbook.addresses import WHOLE_SHEET
from xlfuncs.workbook.functions.operands import NotCalculated, Operand
from xlfuncs.workbook.functions.registry import Form, Function
from xlfuncs.workbook.parser.ast import Span


class Bound:
    """A part of a bound formula."""

    __slots__ = ()
    form: Form

    @property
    def parts(self) -> "tuple[Bound, ...]":
        return ()


@dataclass(slots=True, eq=False)
class Literal(Bound):
    """A value, an array constant or an omitted argument."""

    value: Operand
    form: Form = Form.VALUE


@dataclass(slots=True, eq=False)
class Ref(Bound):
    """A reference to a rectangle of one sheet."""

    sheet: int
    span: Span
    form: Form
    wraps: bool = False  # It is in a defined name, so it may move past an edge of the sheet and come back at the other.


@dataclass(slots=True, eq=False)
class _OneOperand(Bound):
    operand: Bound
    form: Form

    @property
    def parts(self) -> tuple[Bound, ...]:
        return (self.operand,)


@dataclass(slots=True, eq=False)
class Read(_OneOperand):
    """The value of a reference, or its array if it has several cells. What is no reference stays as it is."""


@dataclass(slots=True, eq=False)
class Intersect(_OneOperand):
    """Implicit intersection: of a range, the cell in the formula's own row or column."""

    explicit: bool = False  # It is typed as @, which also takes the first cell of an array.


@dataclass(slots=True, eq=False)
class SpillRange(_OneOperand):
    """A1#, the cells that a formula fills."""


@dataclass(slots=True, eq=False)
class Unary(_OneOperand):
    sign: str  # - or %


@dataclass(slots=True, eq=False)
class Binary(Bound):
    sign: str
    left: Bound
    right: Bound
    form: Form
    snaps: bool = False  # It is a formula's last + or -, which gives 0 where its terms nearly cancel.

    @property
    def parts(self) -> tuple[Bound, ...]:
        return self.left, self.right


@dataclass(slots=True, eq=False)
class _WithArguments(Bound):
    arguments: tuple[Bound, ...]
    form: Form

    @property
    def parts(self) -> tuple[Bound, ...]:
        return self.arguments


@dataclass(slots=True, eq=False)
class RangeOperation(_WithArguments):
    sign: str  # ":" for the range between references, " " for their intersection, and "," for their union


@dataclass(slots=True, eq=False)
class FunctionCall(_WithArguments):
    """A call of one of Excel's functions."""

    function: Function


@dataclass(slots=True, eq=False)
class UdfCall(_WithArguments):
    """A call of one of our own formulas. Its arguments are values or arrays."""

    name: str
    number: int | None  # among its formula's calls of this name, from the left; None inside a defined name


@dataclass(slots=True, eq=False)
class Variable(Bound):
    """A name from LET or LAMBDA. `slot` counts the variables that are in scope before it."""

    slot: int
    form: Form


@dataclass(slots=True, eq=False)
class Let(_WithArguments):
    """Its arguments are the variables' values, each of which takes the next slot, and last the body."""


@dataclass(slots=True, eq=False)
class LambdaDefinition(_OneOperand):
    """Its operand is the body, in which the parameters take the next slots."""

    parameters: int
    required: int


@dataclass(slots=True, eq=False)
class LambdaCall(_WithArguments):
    """Its first argument is the LAMBDA."""


@dataclass(slots=True, eq=False)
class NamedFormula(_OneOperand):
    """A defined name that holds a formula. It sees no variable of the formula that uses it."""

    name: str
    calls_udf: bool = False
    calls_through_link: bool = False


@dataclass(slots=True, eq=False)
class UnknownName(Bound):
    """A name that is not defined, which is #NAME? as in Excel."""

    name: str
    form: Form = Form.VALUE


@dataclass(slots=True, eq=False)
class Unsupported(_WithArguments):
    """A part that cannot be calculated. Its arguments are kept to tell what its stored value rests on."""

    failure: type[NotCalculated]
    reason: str


def walk(tree: Bound) -> Iterator[Bound]:
    """Yield every node, each before its parts and from left to right. A defined name is entered once."""
    waiting, entered = [tree], set()
    while waiting:
        node = waiting.pop()
        if type(node) is NamedFormula:
            if node in entered:
                continue
            entered.add(node)
        yield node
        waiting += reversed(node.parts)


class Summary(NamedTuple):
    """What a formula could do in any of its branches."""

    references: list[Ref]
    spill_anchors: list[Ref]  # the cells that it names with #
    names_spills: bool
    is_volatile: bool
    is_random: bool


@dataclass(eq=False)
class BoundFormula:
    """A whole formula, which serves every cell of its sheet that it was copied to."""

    tree: Bound = field(repr=False)
    is_array: bool  # It works on whole arrays, and its result may spill.
    calls_udf: bool = False
    needs_array_mark: bool = False  # Stored as a plain formula, it would mean something else to Excel.
    is_shareable: bool = True
    rows: range = WHOLE_SHEET.rows  # A copy in another row is bound anew, since [#This Row] is an error there.

    @cached_property
    def summary(self) -> Summary:
        nodes = list(walk(self.tree))
        functions = [node.function for node in nodes if type(node) is FunctionCall]
        return Summary(
            [node for node in nodes if type(node) is Ref],
            [node.operand for node in nodes if type(node) is SpillRange and type(node.operand) is Ref],
            any(type(node) is SpillRange for node in nodes),
            any(function.volatile for function in functions),
            any(function.random for function in functions),
        )
