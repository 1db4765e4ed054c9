"""Present values of cash flows, and the rates of return that make them zero."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import mul

from xlfuncs.cells.dates import LAST_DAY
from xlfuncs.cells.values import DIV0, NUM, VALUE, Value
from xlfuncs.errors import FormulaError
from xlfuncs.workbook.functions.aggregate_inputs import numbers_of
from xlfuncs.workbook.functions.coercion import to_number
from xlfuncs.workbook.functions.financial import annuity, future_value, growth
from xlfuncs.workbook.functions.operands import Array, Cells
from xlfuncs.workbook.functions.registry import ArrayOrValue, RangeOrValue, function
from xlfuncs.workbook.functions.strict import StrictNumber

USUAL_GUESS = 0.1
DAYS_IN_YEAR = 365
_STEPS = 200  # From 10%, Newton's method needs about one step for every ten periods of a loan.
_TOLERANCE = 1e-11  # After a step this small, the next would be lost in rounding.
_SLOPE_STEP = 1e-7  # The half-width of the difference that stands for a slope.
_LOWEST_RATE = -1 + 1e-9  # Closer to -100%, a rate has too few digits left to discount with.
_FIRST_REACH, _WIDENING, _FURTHEST_REACH = 0.01, 1.25, 700.0  # Of log(1 + rate). exp() overflows soon after 700.

Balance = Callable[[float], float]


def _newton(balance: Balance, rate: float) -> float | None:
    """Return the root that Newton's method reaches. Where there are several, that is the one Excel gives."""
    with suppress(OverflowError, ZeroDivisionError):
        for _ in range(_STEPS):
            if not rate > _LOWEST_RATE:
                break
            half_width = _SLOPE_STEP * (1 + rate)
            step = balance(rate) * 2 * half_width / (balance(rate + half_width) - balance(rate - half_width))
            if abs(step) <= _TOLERANCE * (1 + rate):
                return rate - step
            rate -= step
    return None


def _bisection(balance: Balance, guess: float) -> float:
    """Return a root near the guess, by looking ever further to both sides for a change of sign."""

    def is_positive(logarithm: float) -> bool:
        if not math.isfinite(left_over := balance(math.expm1(logarithm))):
            raise OverflowError
        return left_over > 0

    start, reach = math.log1p(guess), _FIRST_REACH
    while reach < _FURTHEST_REACH:
        for far in start + reach, max(start - reach, math.log1p(_LOWEST_RATE)):
            with suppress(OverflowError, ZeroDivisionError):
                near, sign = start, is_positive(start)
                if is_positive(far) == sign:
                    continue
                for _ in range(_STEPS):
                    if (middle := (near + far) / 2) in (near, far):
                        break
                    near, far = (middle, far) if is_positive(middle) == sign else (near, middle)
                return math.expm1(near)
        reach *= _WIDENING
    raise NUM


def _root(balance: Balance, guess: float) -> float:
    found = _newton(balance, guess)
    return _bisection(balance, guess) if found is None else found


@function("RATE")
def annuity_rate(
    periods: float,
    payment: float,
    present: float,
    future: float = 0.0,
    in_advance: float = 0.0,
    guess: float | None = None,
) -> float:
    """Return the rate at which an annuity balances. Excel solves for the future value, which decides between roots."""
    guess = USUAL_GUESS if guess is None else guess
    if periods <= 0 or guess <= -1:
        raise NUM
    found = _newton(lambda rate: future_value(rate, periods, payment, present, in_advance) - future, guess)
    if found is not None:
        return found
    # For each period, the same balance is nearly a straight line, and has no false root at -100%.
    return _root(
        lambda rate: (present * growth(rate, periods) + future) / annuity(rate, periods, in_advance) + payment, guess
    )


def _discounted(rate: float, flows: Sequence[float]) -> float:
    """Return what flows are worth on the day of the first, by Horner's rule."""
    discount, worth = 1 / (1 + rate), 0.0
    for flow in reversed(flows):
        worth = worth * discount + flow
    return worth


def _changes_sign(flows: Sequence[float]) -> bool:
    return min(flows, default=0) < 0 < max(flows)


@function("NPV")
def net_present_value(rate: float, first: RangeOrValue, *others: RangeOrValue) -> float:
    return _discounted(rate, numbers_of([first, *others])) / (1 + rate)


@function("IRR")
def internal_rate(values: ArrayOrValue, guess: float | None = None) -> float:
    flows, guess = numbers_of([values]), USUAL_GUESS if guess is None else guess
    if guess <= -1:
        raise VALUE
    if not _changes_sign(flows):
        raise NUM
    return _root(lambda rate: _discounted(rate, flows), guess)


@function("MIRR")
def modified_internal_rate(values: ArrayOrValue, finance_rate: float, reinvestment_rate: float) -> float:
    flows = numbers_of([values])
    if min(flows, default=0) >= 0:
        raise DIV0
    last = len(flows) - 1
    gains = sum(flow * growth(reinvestment_rate, last - period) for period, flow in enumerate(flows) if flow > 0)
    costs = sum(-flow / growth(finance_rate, period) for period, flow in enumerate(flows) if flow < 0)
    if (multiple := gains / costs) < 0:
        raise NUM
    return math.pow(multiple, 1 / last) - 1


def _schedule(values: Cells, dates: Cells, read: Callable[[Value], float]) -> tuple[list[float], list[float]]:
    """Return dated cash flows, and the years from the first date to each."""
    if values.height * values.width != dates.height * dates.width or min(values.shape) > 1 or min(dates.shape) > 1:
        raise NUM
    flows, days = list(map(read, values.array().cells)), [read(cell) // 1 for cell in dates.array().cells]
    if days[0] < 0 or min(days) < days[0] or max(days) > LAST_DAY:
        raise NUM
    return flows, [(day - days[0]) / DAYS_IN_YEAR for day in days]


def _without_empty_end(values: Array, dates: Array) -> tuple[Array, Array]:
    """Leave out the last entries if they have neither an amount nor a date, as in a range with room to grow."""
    if values.shape != dates.shape or min(values.shape) > 1:
        return values, dates
    used = max(len(values.stored), len(dates.stored))
    if values.stored[-1] is not None or dates.stored[-1] is not None:
        return values, dates
    while used > 1 and all(each.stored[min(used, len(each.stored)) - 1] is None for each in (values, dates)):
        used -= 1
    part = 0, 0, min(used, values.height), min(used, values.width)
    return values.part(*part), dates.part(*part)


def _dated_present_value(rate: float, flows: Sequence[float], years: Sequence[float]) -> float:
    discount = 1 / (1 + rate)
    return float(sum(map(mul, flows, [discount**year for year in years])))


def _only_number(cell: Value) -> float:
    if type(cell) is not float:
        raise cell if isinstance(cell, FormulaError) else NUM
    return cell


def _number_or_blank(cell: Value) -> float:
    if isinstance(cell, str | bool):
        raise VALUE
    return to_number(cell)


@function("XNPV")
def dated_present_value(rate: StrictNumber, values: Cells, dates: Cells) -> float:
    flows, years = _schedule(values, dates, _only_number)
    if rate <= 0:
        raise NUM
    return _dated_present_value(rate, flows, years)


@function("XIRR")
def dated_internal_rate(values: Cells, dates: Cells, guess: StrictNumber | None = None) -> float:
    flows, years = _schedule(*_without_empty_end(values.array(), dates.array()), _number_or_blank)
    guess = USUAL_GUESS if guess is None else guess
    if guess <= -1 or not _changes_sign(flows):
        raise NUM
    return _root(lambda rate: _dated_present_value(rate, flows, years), guess)
