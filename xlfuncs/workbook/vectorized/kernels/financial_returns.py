"""Present values of cash flows, and their rates of return."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from xlfuncs.cells.dates import LAST_DAY
from xlfuncs.cells.values import DIV0, NUM, Value
from xlfuncs.workbook.functions.financial_returns import DAYS_IN_YEAR, USUAL_GUESS
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.kernels.coercion import Faults, failing, fault_where, first_fault, read
from xlfuncs.workbook.vectorized.kernels.financial import growth_factor
from xlfuncs.workbook.vectorized.kernels.numeric import quiet
from xlfuncs.workbook.vectorized.kernels.roots import rates_of_return
from xlfuncs.workbook.vectorized.kernels.scalar import scalar
from xlfuncs.workbook.vectorized.kernels.terms import Terms, summarised, terms_of
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Block,
    Kernel,
    NoKernel,
    Numbers,
    Trials,
    Vector,
    blank_as_zero,
    from_values,
    gathered,
    is_numbers,
    is_numbers_or_errors,
)

_scalar_irr, _scalar_xirr = scalar("IRR"), scalar("XIRR")


def _discounted(rate: Numbers, flows: Sequence[Numbers]) -> Numbers:
    """Return what flows are worth one period before the first, by Horner's rule."""
    discount = 1 / growth_factor(rate)
    worth: Numbers = 0.0
    for flow in reversed(flows):
        worth = worth + flow
        worth *= discount
    return worth


def _npv(rate: Argument, *flows: Argument) -> Trials:
    rates, faults = read(rate)
    terms = terms_of(flows)
    if faults is not None:
        terms.faults.insert(0, faults)
    return summarised(lambda terms: _discounted(rates, terms.unbroken()), terms)


def _modified_rate(finance_rate: Numbers, reinvestment_rate: Numbers, terms: Terms) -> Numbers:
    flows = terms.unbroken()
    gains = _discounted(reinvestment_rate, [np.maximum(flow, 0.0) for flow in flows]) * (1 + reinvestment_rate)
    costs = _discounted(finance_rate, [np.maximum(-flow, 0.0) for flow in flows]) * (1 + finance_rate)
    terms.faults.append(fault_where((costs == 0) | (len(flows) == 1), DIV0))
    return np.float_power(gains / (costs + (costs == 0)), 1 / max(len(flows) - 1, 1)) * (1 + reinvestment_rate) - 1


def _mirr(values: Argument, *rates: Argument) -> Trials:
    numbers, faults = zip(*map(read, rates), strict=True)
    terms = terms_of([values])
    terms.faults[:0] = faults
    return summarised(partial(_modified_rate, *numbers), terms)


def _schedule(values: Argument, dates: Argument) -> tuple[list[Trials], list[Numbers]]:
    """Return the cells of dated flows, and their whole days. Dates that the scalar functions refuse raise NoKernel."""
    if type(values) is not Block or type(dates) is not Block or len(values.cells) != len(dates.cells):
        raise NoKernel
    days: list[Numbers] = [np.floor(date) for date in dates.cells if is_numbers(date)]
    if len(days) < len(dates.cells) or min(values.shape) > 1 or min(dates.shape) > 1:
        raise NoKernel
    if any(np.any((day < days[0]) | (day < 0) | (day > LAST_DAY)) for day in days):
        raise NoKernel
    return values.cells, days


def _dated_terms(cells: Sequence[Trials]) -> Terms:
    """Return flows that each keep their place, so that they stay beside their dates."""
    if not all(map(is_numbers_or_errors, cells)):
        raise NoKernel
    numbers, faults = zip(*map(read, cells), strict=True)
    return Terms([*numbers], {}, [*faults])


def _xnpv(rate: Argument, values: Argument, dates: Argument) -> Trials:
    if not is_numbers_or_errors(rate):
        raise NoKernel
    (rates, faults), (cells, days) = read(rate), _schedule(values, dates)

    def discounted(terms: Terms) -> Numbers:
        terms.faults[:] = faults, *terms.faults, fault_where(rates <= 0, NUM)
        decay = np.log(1 + np.maximum(rates, 0.0)) / -DAYS_IN_YEAR
        return sum(flow * np.exp(decay * (day - days[0])) for flow, day in zip(terms.numbers, days, strict=True))

    return summarised(discounted, _dated_terms(cells))


def _guess(guess: Argument) -> float:
    if guess is OMITTED:
        return USUAL_GUESS
    if type(guess) is not float or guess <= -1:
        raise NoKernel
    return guess


def _trial_count(series: Sequence[Numbers]) -> int:
    """Return the number of trials. Where nothing varies, one call of the scalar function is quicker."""
    if not (count := max(len(each) if isinstance(each, np.ndarray) else 0 for each in series)):
        raise NoKernel
    return count


def _completed(rates: Vector, faults: Faults, solve: Callable[..., Value], *series: Sequence[Numbers]) -> Trials:
    """Return rates with each NaN solved by the scalar function, which is given that trial's row of each series.

    The first series is the flows. Those of one sign have no rate, and need no search.
    """
    count, unsolved = len(rates), np.isnan(rates)
    if not unsolved.any():
        return failing(rates, faults)
    one_sided = (reduce(np.minimum, series[0]) >= 0) | (reduce(np.maximum, series[0]) <= 0)
    faults = first_fault(faults, fault_where(one_sided, NUM))
    rates = np.where(unsolved, 0.0, rates)
    if not len(trials := np.flatnonzero(unsolved if faults is None else unsolved & (faults == 0))):
        return failing(rates, faults)
    tables = [np.column_stack([np.broadcast_to(each, count)[trials] for each in line]).tolist() for line in series]
    answers = from_values([solve(*[Block([row], False) for row in rows]) for rows in zip(*tables, strict=True)])
    solved, refusals = read(gathered(count, [(np.arange(count), rates), (trials, answers)]))
    return failing(solved, faults, refusals)


@quiet
def _irr(values: Argument, guess: Argument = OMITTED) -> Trials:
    terms, start = terms_of([values]), _guess(guess)
    flows = terms.unbroken()
    rates = rates_of_return(flows, None, start, _trial_count(flows))
    return _completed(rates, first_fault(*terms.faults), lambda row: _scalar_irr(row, start), flows)


@quiet
def _xirr(values: Argument, dates: Argument, guess: Argument = OMITTED) -> Trials:
    (cells, days), start = _schedule(values, dates), _guess(guess)
    terms = _dated_terms([*map(blank_as_zero, cells)])
    count = _trial_count([*terms.numbers, *days])
    flows, years = _by_date(terms.numbers, [(day - days[0]) / DAYS_IN_YEAR for day in days], count)
    rates = rates_of_return(flows, years, start, count)
    return _completed(rates, first_fault(*terms.faults), lambda *rows: _scalar_xirr(*rows, start), terms.numbers, days)


def _by_date(flows: list[Numbers], years: list[Numbers], count: int) -> tuple[list[Numbers], list[Numbers]]:
    """Return flows and their years, sorted by date within each trial."""
    if all(np.all(earlier <= later) for earlier, later in pairwise(years)):
        return flows, years
    amounts, times = (np.array([np.broadcast_to(each, count) for each in line]) for line in (flows, years))
    order = np.argsort(times, axis=0, kind="stable")
    return [*np.take_along_axis(amounts, order, 0)], [*np.take_along_axis(times, order, 0)]


FUNCTIONS: dict[str, Kernel] = {"IRR": _irr, "MIRR": _mirr, "NPV": _npv, "XIRR": _xirr, "XNPV": _xnpv}
