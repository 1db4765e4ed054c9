"""SUMIFS, COUNTIFS and the like, where the values, the tested cells or the criteria may vary between trials."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from xlfuncs.cells.values import Value
from xlfuncs.workbook.functions.coercion import parse_number
from xlfuncs.workbook.functions.comparison import COMPARISONS
from xlfuncs.workbook.functions.criteria import criterion_test, sign_and_target
from xlfuncs.workbook.functions.operands import OMITTED, NotCalculated
from xlfuncs.workbook.vectorized.kernels.aggregates import added, largest, mean, smallest
from xlfuncs.workbook.vectorized.kernels.broadcast import by_kind
from xlfuncs.workbook.vectorized.kernels.terms import Summary, Terms, summarised
from xlfuncs.workbook.vectorized.kernels.values import (
    Argument,
    Block,
    Kernel,
    Mask,
    Mixed,
    NoKernel,
    Numbers,
    Trials,
    Vector,
)


def _meets(cell: Value | Vector, criterion: Value | Vector) -> bool | Vector:
    """Test a value or a vector of numbers, by a criterion or a vector of numbers."""
    if isinstance(criterion, np.ndarray):
        number = parse_number(cell) if type(cell) is str else cell
        return np.asarray(criterion == number) if type(number) is float or type(number) is np.ndarray else False
    if not isinstance(cell, np.ndarray):
        return criterion_test(criterion)(cell)
    sign, target = sign_and_target(criterion) if type(criterion) is str else ("", criterion)
    if type(target) is float or criterion is None:
        return COMPARISONS[sign or "="](cell, target or 0.0)
    return criterion_test(criterion)(0.0)  # Such a criterion gives the same answer for every number.


def _met(cell: Trials, criterion: Trials) -> Mask:
    return cast(Mask, by_kind(_meets, cell, criterion))


def _chosen(like: Block, pairs: Sequence[Argument]) -> dict[int, Mask]:
    """Return the places that may meet every criterion, each with True or the trials in which it does."""
    if len(pairs) % 2:
        raise NoKernel
    chosen: dict[int, Mask] = dict.fromkeys(range(len(like.cells)), True)
    try:
        for tested, given in zip(pairs[::2], pairs[1::2], strict=True):
            if type(tested) is not Block or tested.shape != like.shape or isinstance(given, Block):
                raise NoKernel
            criterion = None if given is OMITTED else given
            if tested.is_plain and not isinstance(criterion, (np.ndarray, Mixed)):
                passes, cells = criterion_test(criterion), tested.array.stored
                chosen = {at: trials for at, trials in chosen.items() if passes(cells[at])}
            else:
                found = {at: trials & _met(tested.cells[at], criterion) for at, trials in chosen.items()}
                chosen = {at: trials for at, trials in found.items() if trials is not False}
    except NotCalculated:  # a date that can be read two ways
        raise NoKernel from None
    return chosen


def _count(*pairs: Argument) -> Trials:
    if type(pairs[0]) is not Block:
        raise NoKernel
    count: Numbers = 0.0
    for trials in _chosen(pairs[0], pairs).values():
        count = count + trials
    return count


def _of_many(summary: Summary, values: Argument, *pairs: Argument) -> Trials:
    if type(values) is not Block:
        raise NoKernel
    terms = Terms([], {}, [])
    for at, trials in _chosen(values, pairs).items():
        terms.add(values.cells[at], trials)
    return summarised(summary, terms)


def _of_one(summary: Summary, tested: Argument, criterion: Argument, values: Argument = OMITTED) -> Trials:
    return _of_many(summary, tested if values is OMITTED else values, tested, criterion)


FUNCTIONS: dict[str, Kernel] = {
    "AVERAGEIF": partial(_of_one, mean),
    "AVERAGEIFS": partial(_of_many, mean),
    "COUNTIF": _count,
    "COUNTIFS": _count,
    "MAXIFS": partial(_of_many, largest),
    "MINIFS": partial(_of_many, smallest),
    "SUMIF": partial(_of_one, added),
    "SUMIFS": partial(_of_many, added),
}
