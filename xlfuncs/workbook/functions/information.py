"""Functions that say what kind of value they are given."""

from typing import Annotated, TypeAlias

from xlfuncs.cells.values import NA, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.coercion import checked, to_value
from xlfuncs.workbook.functions.operands import Cells, Lambda, NotCalculated, Operand, Range
from xlfuncs.workbook.functions.registry import ArrayOrValue, Parameter, Takes, function
from xlfuncs.workbook.functions.strict import StrictNumber

_ERROR_TYPES = {
    "#NULL!": 1,
    "#DIV/0!": 2,
    "#VALUE!": 3,
    "#REF!": 4,
    "#NAME?": 5,
    "#NUM!": 6,
    "#N/A": 7,
    "#GETTING_DATA": 8,
    "#SPILL!": 9,
    "#CONNECT!": 10,
    "#BLOCKED!": 11,
    "#UNKNOWN!": 12,
    "#FIELD!": 13,
    "#CALC!": 14,
}
_TYPES = {type(None): 1, float: 1, str: 2, bool: 4, FormulaError: 16, Lambda: 128}
_ARRAY_TYPE = 64


def _first_cell(operand: Operand) -> Value:
    return operand.cell(0, 0) if type(operand) is Range else to_value(operand)


FirstCell: TypeAlias = Annotated[
    Value, Parameter(Takes.RANGE, _first_cell, float, opens_range_arrays=True, opens_arrays=True)
]
"""A value, or the first cell of a reference. An array of values or of references is answered cell by cell."""


@function("ISBLANK")
def is_blank(value: Value) -> bool:
    return value is None


@function("ISNUMBER")
def is_number(value: Value) -> bool:
    return type(value) is float


@function("ISTEXT")
def is_text(value: Value) -> bool:
    return isinstance(value, str)


@function("ISNONTEXT")
def is_not_text(value: Value) -> bool:
    return not isinstance(value, str)


@function("ISLOGICAL")
def is_logical(value: Value) -> bool:
    return type(value) is bool


@function("ISERROR")
def is_error(value: Value) -> bool:
    return isinstance(value, FormulaError)


@function("ISERR")
def is_error_but_na(value: Value) -> bool:
    return isinstance(value, FormulaError) and value.code != NA.code


@function("ISNA")
def is_na(value: Value) -> bool:
    return isinstance(value, FormulaError) and value.code == NA.code


@function("ISEVEN")
def is_even(number: StrictNumber) -> bool:
    return int(number) % 2 == 0


@function("ISODD")
def is_odd(number: StrictNumber) -> bool:
    return int(number) % 2 == 1


@function("N")
def as_number(value: FirstCell) -> float:
    cell = checked(value)
    return 0.0 if isinstance(cell, str) else float(cell or 0)


@function("T")
def as_text(value: FirstCell) -> str:
    cell = checked(value)
    return cell if isinstance(cell, str) else ""


@function("NA")
def not_available() -> Value:
    return NA


@function("ERROR.TYPE")
def error_type(value: Value) -> float:
    if not isinstance(value, FormulaError):
        raise NA
    if value.code not in _ERROR_TYPES:
        raise NotCalculated(f"ERROR.TYPE has no documented number for {value.code}")
    return _ERROR_TYPES[value.code]


@function("TYPE")
def type_of(value: ArrayOrValue) -> float:
    if isinstance(value, Cells):
        if type(value) is not Range or value.shape != (1, 1):
            return _ARRAY_TYPE
        value = value.cell(0, 0)
    return _TYPES[Lambda if isinstance(value, Lambda) else type(to_value(value))]
