"""Hands single calls of Excel's rarer functions to IronCalc, which is imported when the first one is made."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xlfuncs.cells.values import ERRORS, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.addresses import WHOLE_SHEET
from xlfuncs.workbook.functions.operands import OMITTED, Array, Cells, NotCalculated, Omitted, Refused
from xlfuncs.workbook.functions.registry import Date, Function, Parameter, Signature, form_of, parameter_for, register

if TYPE_CHECKING:
    from ironcalc import Model

MAX_CELLS = 5_000_000
"""The most cells in the arguments of one call. IronCalc visits each, even a blank, and stores each that is filled."""


def call_ironcalc(name: str, *operands: Value | int | Cells | Omitted) -> Value | Array:
    """Return IronCalc's answer to a call of its function `name`, which may be an error value."""
    import ironcalc

    if (size := sum(each.height * each.width for each in operands if isinstance(each, Cells))) > MAX_CELLS:
        raise Refused(f"it gives {name} {size:,} cells, over the limit of {MAX_CELLS:,}. Use smaller ranges")
    model = ironcalc.create("scratch")
    # The arguments stand side by side on a second sheet, so that the formula has room to spill on the first.
    left, written = 1, []
    for operand in operands:
        if operand is OMITTED:
            written.append("")
        elif type(operand) is bool:
            written.append("TRUE" if operand else "FALSE")
        elif isinstance(operand, float | int):
            written.append(repr(operand))
        else:
            array = operand.array() if isinstance(operand, Cells) else Array([operand], 1, 1)
            if left == 1:
                model.add_sheet("Arguments")
            if left + array.width - 1 > WHOLE_SHEET.right or array.height > WHOLE_SHEET.bottom:
                raise Refused(f"the arguments of {name} would not fit on one sheet. Use smaller ranges")
            _write(model, left, array)
            first, last = map(ironcalc.column_name_from_number, (left, left + array.width - 1))
            written.append(f"Arguments!{first}1" + (f":{last}{array.height}" if isinstance(operand, Cells) else ""))
            left += array.width
    model.update_cell_with_formula(0, 1, 1, f"={name}({','.join(written)})")
    _evaluate(model, name)
    _, height, _, width = model.get_sheet_dimensions(0)
    cells = [_read(model, name, row + 1, column + 1) for row in range(height) for column in range(width)]
    return cells[0] if len(cells) == 1 else Array(cells, height, width)


def _write(model: "Model", left: int, array: Array) -> None:
    for position, cell in enumerate(array.cells):
        if cell is None:
            continue
        row, column = position // array.width + 1, position % array.width + left
        if isinstance(cell, bool):
            model.update_cell_with_bool(1, row, column, cell)
        elif isinstance(cell, str):
            model.update_cell_with_text(1, row, column, cell)
        elif isinstance(cell, FormulaError):
            model.set_user_input(1, row, column, cell.code if cell.code in ERRORS else "#N/A")
        else:
            model.update_cell_with_number(1, row, column, cell)


def _evaluate(model: "Model", name: str) -> None:
    try:
        model.evaluate()
    except BaseException as failure:
        # A panic in Rust arrives as a BaseException, of a class that cannot be imported.
        if type(failure).__name__ != "PanicException":
            raise
        raise NotCalculated(f"{name} cannot be worked out for these arguments") from None


def _read(model: "Model", name: str, row: int, column: int) -> Value:
    import ironcalc

    value = model.get_cell_value(0, row, column)
    if model.get_cell_type(0, row, column) != ironcalc.CellType.ErrorValue:
        return float(value) if type(value) is int else value
    # IronCalc has errors of its own for what it cannot calculate, and #NAME? for a function that it lacks.
    if value not in ERRORS or value == "#NAME?":
        raise NotCalculated(f"{name} cannot be worked out for these arguments")
    return ERRORS[str(value)]


class IronCalcFunction(Function):
    """A function whose arguments we convert, and IronCalc then calculates."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[Any],
        *,
        required: int | None = None,
        skipped: Mapping[int, Value | Omitted] | None = None,
        repeats: Sequence[Any] = (),
        returns: Any = float,
        check: Callable[..., None] | None = None,
    ) -> None:
        """`parameters`, `repeats` and `returns` are annotations, as a Python function would have them.

        All parameters are `required` unless a count is given. An argument that is left out between commas is a blank,
        unless `skipped` has a value for its position, or OMITTED for a last one that then counts as not given. `check`
        sees the converted arguments first, and raises for any that IronCalc would get wrong or never finish.
        """

        def calculate(*arguments: Any) -> Value | Array:
            if check:
                check(*arguments)
            return call_ironcalc(name, *(arguments[:-1] if arguments[-1] is OMITTED else arguments))

        super().__init__(name, calculate, repeats=repeats)
        self._parameters, self._skipped, self._returns = parameters, skipped or {}, returns
        self._required = len(parameters) if required is None else required

    @cached_property
    def signature(self) -> Signature:
        first = [parameter_for(annotation) for annotation in self._parameters]
        for position, meaning in self._skipped.items():
            first[position] = _skipped_as(first[position], meaning)
        repeating = tuple(map(parameter_for, self._repeats))
        return Signature(tuple(first), repeating, self._required, False, form_of(self._returns), self._returns == Date)


def _skipped_as(parameter: Parameter, meaning: Value | Omitted) -> Parameter:
    return parameter._replace(convert=lambda operand: meaning if operand is OMITTED else parameter.convert(operand))


def in_ironcalc(names: str, *parameters: Any, **options: Any) -> None:
    """Declare the functions in a space-separated list of names, with the options of `IronCalcFunction`.

    For example: `in_ironcalc("BETADIST", *[float] * 5, required=3, skipped={4: 1.0})`.
    """
    for name in names.split():
        register(IronCalcFunction(name, parameters, **options))
