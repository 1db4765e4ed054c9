"""The one registry of Excel's functions. A function is declared once, and its annotations say how it takes arguments.

    @function("LEFT")
    def left(text: str, count: int = 1) -> str: ...

`float`, `int`, `str`, `bool` and `Date` convert one value and pass an error on, and `Value` takes one as it is. Given
an array there, the function answers for each cell. The aliases below take many cells at once. An argument that is left
out between commas is a blank, or None where the default is None. A function gives an error by raising or returning it.
"""

from collections.abc import Callable, Sequence
from enum import Enum, IntEnum
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, get_args

from xlfuncs.cells.values import DIV0, NUM, VALUE, Value, caught, fits_a_cell
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions import coercion
from xlfuncs.workbook.functions.broadcast import dereferenced, for_each_cell
from xlfuncs.workbook.functions.long_arrays import for_each_cell_of_pure
from xlfuncs.workbook.functions.operands import OMITTED, Array, Cells, Context, Lambda, Operand, Range, RangeArray

MAX_ARGUMENTS = 255  # Excel's own limit

Date: TypeAlias = Annotated[float, "date"]
"""A serial number counted from 1900, in any workbook. As a result, it is turned back into the workbook's system."""
RangeCells: TypeAlias = Annotated[Cells, "range"]
"""A range, as COUNTIF takes one. Plain `Cells` is the same, but a formula there always works on whole arrays."""
RangeOrValue: TypeAlias = Annotated[Operand, "range"]
"""A reference, an array or a value, unconverted. SUM takes these, since it reads a typed "5" but not one in a cell."""
ArrayOrValue: TypeAlias = Annotated[Operand, "array"]
"""The same, but a formula there always works on whole arrays."""
Branch: TypeAlias = Annotated[Operand, "branch"]
"""What IF and the like choose between. A reference stays one, unless the choice is made for each cell of an array."""


class Takes(Enum):
    """What a range, or a formula over ranges, means as an argument in a formula that is no array formula."""

    VALUE = "the range's cell in the formula's own row or column"
    RANGE = "the whole range, while a formula there works on single values"
    ARRAY = "the whole range, and a formula there works on whole arrays"
    BRANCH = "whatever the function's own result is taken as"


class Form(IntEnum):
    """The widest kind of result that a part of a formula can have. Each form includes those before it."""

    VALUE = 0
    CELL = 1  # a reference to one cell
    ARRAY = 2  # no reference
    ANY = 3


class Parameter(NamedTuple):
    takes: Takes
    convert: Callable[[Operand], Any]
    ready: type | None = None  # the type of an argument that needs no converting
    opens_range_arrays: bool = False
    opens_arrays: bool = False  # whether it answers for each cell of an array, although it takes a range whole


def to_cells(operand: Operand) -> Cells:
    """Return a range or an array as it is, and one value as an array of one cell. An error is raised."""
    if isinstance(operand, Cells):
        return operand
    return Array([coercion.checked(dereferenced(operand))], 1, 1)


def _unconverted(operand: Operand) -> Operand:
    return dereferenced(operand) if type(operand) is RangeArray else operand


def _only(kind: type) -> Callable[[Operand], Any]:
    def convert(operand: Operand) -> Any:
        if isinstance(operand, kind):
            return operand
        raise operand if isinstance(operand, FormulaError) else VALUE

    return convert


_PARAMETERS: dict[Any, Parameter] = {
    float: Parameter(Takes.VALUE, coercion.to_number, float),
    int: Parameter(Takes.VALUE, coercion.to_integer),
    str: Parameter(Takes.VALUE, coercion.to_text, str),
    bool: Parameter(Takes.VALUE, coercion.to_logical, bool),
    Date: Parameter(Takes.VALUE, coercion.to_date),
    Value: Parameter(Takes.VALUE, coercion.to_value, float),
    Cells: Parameter(Takes.ARRAY, to_cells, Range),
    RangeCells: Parameter(Takes.RANGE, to_cells, Range, opens_range_arrays=True),
    Range: Parameter(Takes.RANGE, _only(Range), Range, opens_range_arrays=True),
    RangeOrValue: Parameter(Takes.RANGE, _unconverted, Range),
    ArrayOrValue: Parameter(Takes.ARRAY, _unconverted, Range),
    Branch: Parameter(Takes.BRANCH, lambda operand: operand, float),
    Lambda: Parameter(Takes.ARRAY, _only(Lambda), Lambda),
}


def parameter_for(annotation: Any, may_be_none: bool = False) -> Parameter:
    """Return how an annotation takes its argument. `Annotated[float, Parameter(...)]` gives a rule of its own."""
    parts = get_args(annotation)
    if parts and isinstance(parts[-1], Parameter):
        found = parts[-1]
    else:
        found = _PARAMETERS.get(annotation) or parameter_for(parts[0])  # the first is what stands before `| None`
    if not may_be_none:
        return found
    return found._replace(convert=lambda operand: None if operand is OMITTED else found.convert(operand))


class Function:
    """One of Excel's functions: how it takes its arguments, what it may give, and how to call it."""

    def __init__(
        self,
        name: str,
        implementation: Callable[..., Any],
        *,
        repeats: Sequence[Any] = (),
        volatile: bool = False,
        random: bool = False,
        locates: bool = False,
        first_unless_array: bool = False,
        of_numbers: Callable[[list[float]], float] | None = None,
    ) -> None:
        """`repeats` are the annotations that `*arguments` cycle through, where they are not all alike.

        A `volatile` function changes with time, and a `random` one at each calculation. One that `locates` cells, as
        OFFSET does, gives an array of references for an array. With `first_unless_array`, as for ROW, a formula that is
        no array formula sees only the first cell of the result. `of_numbers` is a short path, for when each
        argument is a number or a cell that holds one.
        """
        self.name, self.implementation, self._repeats = name, implementation, repeats
        self.volatile, self.random, self.locates = volatile or random, random, locates
        self.first_unless_array, self.of_numbers = first_unless_array, of_numbers
        self._callers: dict[int, Callable[..., Operand]] = {}

    @cached_property
    def signature(self) -> "Signature":
        return Signature.of(self.implementation, self._repeats)

    def caller(self, count: int) -> Callable[..., Operand]:
        """Return this function for `count` operands, after the context if it takes one. It returns errors."""
        if count not in self._callers:
            self._callers[count] = self._caller(count)
        return self._callers[count]

    def as_lambda(self) -> Lambda:
        """Return this function as a value, as in BYROW(A1:C9, SUM)."""
        signature = self.signature

        def apply(arguments: tuple[Operand, ...], _by_function: bool) -> Operand:
            if not signature.accepts(len(arguments)):
                return VALUE
            takes_value = (signature.parameter(at).takes is Takes.VALUE for at in range(len(arguments)))
            pairs = zip(arguments, takes_value, strict=True)
            return self.caller(len(arguments))(*[dereferenced(each) if read else each for each, read in pairs])

        return Lambda(MAX_ARGUMENTS if signature.repeating else len(signature.first), signature.required, apply)

    def _caller(self, count: int) -> Callable[..., Operand]:
        signature, implementation = self.signature, self.implementation
        parameters = [_PARAMETERS[Branch]._replace(takes=Takes.RANGE)] * signature.takes_context
        parameters += [signature.parameter(position) for position in range(count)]
        ready = [parameter.ready for parameter in parameters]
        conversions = [(parameter.ready, parameter.convert) for parameter in parameters]
        gives_date = signature.gives_date

        def call(*operands: Any) -> Operand:
            try:
                if [*map(type, operands)] == ready:
                    result = implementation(*operands)
                else:
                    pairs = zip(conversions, operands, strict=True)
                    result = implementation(*[each if type(each) is kind else to(each) for (kind, to), each in pairs])
            except FormulaError as error:
                # No conversion takes an array where one value belongs, so this is where an array is first noticed.
                result, arrays = caught(error), _arrays_among(operands, parameters)
                if arrays and not (self.volatile or self.locates or signature.takes_context):
                    return for_each_cell_of_pure(self.name, call, operands, arrays)
                return for_each_cell(call, operands, arrays, self.locates) if arrays else result
            except ZeroDivisionError:
                return DIV0
            except OverflowError:
                return NUM
            if type(result) is int:
                result = float(result)
            if type(result) is float:
                if gives_date and (result := result - coercion.DAYS_SKIPPED.get()) < 0:
                    return NUM
                return result if result - result == 0 else NUM
            return VALUE if type(result) is str and not fits_a_cell(result) else result

        return call


def _arrays_among(operands: Sequence[Operand], parameters: Sequence[Parameter]) -> dict[int, Array]:
    """Return, by position, the arrays that a call answers for cell by cell."""
    arrays: dict[int, Array] = {}
    for position, (operand, parameter) in enumerate(zip(operands, parameters, strict=True)):
        if isinstance(operand, Array) and (parameter.takes is Takes.VALUE or parameter.opens_arrays):
            arrays[position] = operand
        elif type(operand) is RangeArray and parameter.opens_range_arrays:
            arrays[position] = operand.ranges
    for position, operand in enumerate(operands if arrays else ()):
        if isinstance(operand, Cells) and parameters[position].takes is Takes.BRANCH:
            arrays[position] = operand.array()
    return arrays


class Signature(NamedTuple):
    first: tuple[Parameter, ...]
    repeating: tuple[Parameter, ...]
    required: int
    takes_context: bool
    form: Form  # of the result, when each argument that takes one value is given one
    gives_date: bool = False

    @classmethod
    def of(cls, implementation: Callable[..., Any], repeats: Sequence[Any]) -> "Signature":
        """Read a function's annotations. `inspect` would do it too, but takes longer to import than a small `calc`."""
        code, annotations = implementation.__code__, dict(implementation.__annotations__)
        returns, names = annotations.pop("return"), code.co_varnames[: code.co_argcount]
        defaults = dict(zip(reversed(names), reversed(implementation.__defaults__ or ()), strict=False))
        takes_context = bool(names) and annotations[names[0]] is Context
        names = names[takes_context:]
        first = tuple(parameter_for(annotations[name], defaults.get(name, ...) is None) for name in names)
        rest = list(annotations.values())[code.co_argcount :]
        repeating = tuple(map(parameter_for, repeats or rest))
        return cls(first, repeating, len(names) - len(defaults), takes_context, form_of(returns), returns == Date)

    def parameter(self, position: int) -> Parameter:
        if position < len(self.first):
            return self.first[position]
        return self.repeating[(position - len(self.first)) % len(self.repeating)]

    def accepts(self, count: int) -> bool:
        return self.required <= count <= (MAX_ARGUMENTS if self.repeating else len(self.first))


def form_of(returns: Any) -> Form:
    if returns == Branch:
        return Form.VALUE  # The binder adds the forms of the branches.
    kinds = {returns, *get_args(returns)}
    return Form.ANY if kinds & {Cells, Range} else Form.ARRAY if Array in kinds else Form.VALUE


DECLARED: dict[str, Function] = {}

_F = TypeVar("_F", bound=Callable[..., Any])


def register(declared: Function) -> None:
    if DECLARED.setdefault(declared.name, declared) is not declared:
        raise ValueError(f"{declared.name} is declared twice")


def function(*names: str, **options: Any) -> Callable[[_F], _F]:
    """Enter a Python function into the registry under each of these names, with the options of `Function`."""

    def declare(implementation: _F) -> _F:
        for name in names:
            register(Function(name, implementation, **options))
        return implementation

    return declare
