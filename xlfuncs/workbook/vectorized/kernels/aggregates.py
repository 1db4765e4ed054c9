"""SUM, MAX, AVERAGE and the other summaries that need no sorting."""

from collections.abc import Sequence
from functools import partial
from operator import is_
from weakref import ref

import numpy as np

from xlfuncs.cells.values import DIV0
from xlfuncs.workbook.functions.operands import OMITTED
from xlfuncs.workbook.vectorized.kernels.coercion import fault_where
from xlfuncs.workbook.vectorized.kernels.operators import snapped
from xlfuncs.workbook.vectorized.kernels.terms import Summary, Terms, summarised, terms_of
from xlfuncs.workbook.vectorized.kernels.values import (
    BLANK_TAG,
    Argument,
    Block,
    Kernel,
    Mixed,
    NoKernel,
    Numbers,
    Trials,
    as_block,
)

_LONG = 6  # terms. A shorter fold is done again as quickly as it is looked up.
_REMEMBERED = 128  # folds, each of which keeps one vector alive
_NOISE = 1e-12  # A deviation under this share of the mean may be only the rounding of that mean.
_running: dict[tuple[np.ufunc, int], tuple[Sequence[object], Numbers]] = {}


def _folded(step: np.ufunc, terms: Sequence[Numbers]) -> Numbers:
    """Combine terms from left to right, in one fresh array."""
    total, own = terms[0], None
    for term in terms[1:]:
        total = step(total, term, out=own) if own is not None else step(total, term)
        own = total if type(total) is np.ndarray else None
    return total


def _resumed(step: np.ufunc, terms: list[Numbers]) -> Numbers:
    """Fold terms, going on from an earlier fold of the first ones, so that a running total takes linear time."""
    first = next((term for term in terms if type(term) is np.ndarray), None) if len(terms) >= _LONG else None
    if first is None:
        return _folded(step, terms)
    # `ref` returns the same object while an array lives, so these identify arrays without keeping them alive.
    marks = [ref(term) if type(term) is np.ndarray else term for term in terms]
    earlier, total = _running.pop((step, id(first)), ([], 0.0))
    resumes = 0 < len(earlier) <= len(marks) and all(map(is_, earlier, marks))
    total = _folded(step, [total, *terms[len(earlier) :]] if resumes else terms)
    if len(_running) >= _REMEMBERED:
        _running.clear()
    _running[step, id(first)] = marks, total
    return total


def added(terms: Terms) -> Numbers:
    return _resumed(np.add, terms.filled(0.0) or [0.0])


def total(terms: Terms) -> Numbers:
    """Return a sum, which is 0 where its last term cancels the others but for their last few bits."""
    return snapped(added(terms), terms.last()) if len(terms.numbers) > 1 else added(terms)


def _of_some(step: np.ufunc, filler: float, terms: Terms) -> Numbers:
    """Fold the terms, or give 0 where there are none. `filler` is the number that changes no fold."""
    found = _resumed(step, terms.filled(filler) or [0.0])
    return np.where(terms.size() > 0, found, 0.0) if terms.present else found


largest, smallest = partial(_of_some, np.maximum, -np.inf), partial(_of_some, np.minimum, np.inf)


def mean(terms: Terms) -> Numbers:
    size = terms.size()
    terms.faults.append(fault_where(size == 0, DIV0))
    return added(terms) / np.maximum(size, 1.0)


def _sum_of_squares(terms: Terms) -> Numbers:
    return _folded(np.add, [np.square(term) for term in terms.filled(0.0)] or [0.0])


def _variance(lost: int, terms: Terms) -> Numbers:
    """Return the variance in two passes, with `lost` degrees of freedom. That of equal numbers is exactly 0."""
    centre, dof = mean(terms), terms.size() - lost
    terms.faults.append(fault_where(dof <= 0, DIV0))
    squares = _sum_of_squares(terms._replace(numbers=[term - centre for term in terms.numbers]))
    if np.any(squares < np.square(centre * _NOISE)):
        squares = squares * (largest(terms) != smallest(terms))
    return squares / np.maximum(dof, 1.0)


def _deviation(lost: int, terms: Terms) -> Numbers:
    return np.sqrt(_variance(lost, terms))


def summarising(summary: Summary) -> Kernel:
    """Return the kernel of a summary of any number of arguments."""
    return lambda *args: summarised(summary, terms_of(args))


def _count(*args: Argument) -> Numbers:
    return terms_of(args).size()


def _count_filled(*args: Argument) -> Numbers:
    count: Numbers = float(sum(type(arg) is not Block for arg in args))
    for cell in (cell for arg in args if type(arg) is Block for cell in arg.cells):
        count = count + (cell.tags != BLANK_TAG if type(cell) is Mixed else cell is not None)
    return count


def _sum_of_products(blocks: list[Block], terms: Terms) -> Numbers:
    terms.faults.extend(terms_of(blocks).faults)
    products = []
    for cells in zip(*(block.cells for block in blocks), strict=True):
        factors = terms_of([Block([cells])])
        if len(factors.numbers) == len(cells):
            products.append(_folded(np.multiply, factors.filled(0.0)))
    return _folded(np.add, products or [0.0])


def _sum_product(*args: Argument) -> Trials:
    blocks = [as_block(arg) for arg in args if arg is not OMITTED]
    if len(blocks) < len(args) or len({block.shape for block in blocks}) != 1:
        raise NoKernel
    return summarised(partial(_sum_of_products, blocks), Terms([], {}, []))


_SUMMARIES: dict[str, Summary] = {
    "SUM": total,
    "MAX": largest,
    "MIN": smallest,
    "AVERAGE": mean,
    "PRODUCT": partial(_of_some, np.multiply, 1.0),
    "SUMSQ": _sum_of_squares,
    "STDEV STDEV.S": partial(_deviation, 1),
    "STDEVP STDEV.P": partial(_deviation, 0),
    "VAR VAR.S": partial(_variance, 1),
    "VARP VAR.P": partial(_variance, 0),
}
FUNCTIONS: dict[str, Kernel] = {name: summarising(each) for names, each in _SUMMARIES.items() for name in names.split()}
FUNCTIONS |= {"COUNT": _count, "COUNTA": _count_filled, "SUMPRODUCT": _sum_product}
