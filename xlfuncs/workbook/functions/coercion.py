"""How Excel reads a value where it needs a number, a text or a truth value. What it cannot read raises an error."""

from contextvars import ContextVar
from decimal import Decimal

from xlfuncs.cells.values import VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.date_order import with_month_named
from xlfuncs.workbook.functions.operands import OMITTED, Operand
from xlfuncs.workbook.functions.text_numbers import date_in, number_in, refuse_partial_date

DAYS_SKIPPED: ContextVar[int] = ContextVar("days_skipped", default=0)
"""What to add to a date of the workbook that is being calculated, to count it from 1900."""

TRUTHS = {"true": True, "false": False}
_LONGEST_NUMBER = 20  # Excel writes a number out in full while that takes no more characters than this.


def to_value(operand: Operand) -> Value:
    """Return one value, which may be an error. An omitted argument is a blank."""
    if operand is None or isinstance(operand, float | str | bool | FormulaError):
        return operand
    if operand is OMITTED:
        return None
    raise VALUE


def checked(operand: Operand) -> float | str | bool | None:
    """Return one value, or raise it if it is an error."""
    value = to_value(operand)
    if isinstance(value, FormulaError):
        raise value
    return value


def to_number(operand: Operand) -> float:
    if type(operand) is float:
        return operand
    value = checked(operand)
    if not isinstance(value, str):
        return float(value or 0)
    if (number := parse_number(value)) is None:
        refuse_partial_date(value)
        raise VALUE
    return number


def parse_number(text: str) -> float | None:
    """Return the number, amount, percentage, date or time in a text. A date is in the workbook's system."""
    number = number_in(text := with_month_named(text))
    if number is not None and (skipped := DAYS_SKIPPED.get()) and date_in(text):
        return number - skipped
    return number


def to_integer(operand: Operand) -> int:
    """Return a number without its fraction."""
    return int(to_number(operand))


def to_date(operand: Operand) -> float:
    """Return a date's serial number, counted from 1900 in any workbook."""
    return to_number(operand) + DAYS_SKIPPED.get()


def to_text(operand: Operand) -> str:
    if type(operand) is str:
        return operand
    value = checked(operand)
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    short = f"{value + 0.0:.15G}"
    if "E" not in short:
        return short
    full = format(Decimal(short), "f")
    return full if len(full.lstrip("-")) <= _LONGEST_NUMBER else short


def to_logical(operand: Operand) -> bool:
    value = checked(operand)
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in TRUTHS:
        raise VALUE
    return TRUTHS[value.lower()]


def at_15_digits(number: float) -> float:
    """Return a number at the 15 digits that Excel keeps when it rounds, compares or shows one."""
    return float(f"{number:.15g}")
