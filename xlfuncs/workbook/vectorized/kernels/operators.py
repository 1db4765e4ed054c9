"""Arithmetic, comparisons and &."""

import numpy as np

from xlfuncs.workbook.functions.comparison import COMPARISONS, NEAR
from xlfuncs.workbook.functions.operators import CANCELLED
from xlfuncs.workbook.vectorized.kernels import mathematics
from xlfuncs.workbook.vectorized.kernels.broadcast import broadcasting, by_kind, case_by_case
from xlfuncs.workbook.vectorized.kernels.numeric import numeric, patched, quiet
from xlfuncs.workbook.vectorized.kernels.scalar import scalar, scalar_number
from xlfuncs.workbook.vectorized.kernels.values import Batch, Kernel, Mixed, Numbers, Trials, Vector, is_numbers

_MAYBE_NEAR = 2 * NEAR  # It takes in every pair that is NEAR, whichever side's size the gap is measured by.
_add = numeric(np.add, [2])


def _plus(*terms: Batch) -> Batch:
    return terms[0] if len(terms) == 1 else _add(*terms)


def _minus(left: Numbers, right: Numbers | None = None) -> Numbers:
    return -left if right is None else left - right


def _comparison(sign: str) -> Kernel:
    """Return a comparison's kernel. Numbers that nearly tie go to the scalar operator, which compares 15 digits."""
    test, of_values, exact = COMPARISONS[sign], scalar(sign), scalar_number(sign)

    @quiet
    def of_numbers(left: Numbers, right: Numbers) -> Numbers:
        fixed, varying = (right, left) if type(right) is float else (left, right)
        if type(fixed) is not float:
            gap = np.subtract(left, right)
            np.abs(gap, out=gap)
            if _clear_of(gap, left, _MAYBE_NEAR):
                return test(left, right)
            borderline = (gap < np.abs(left) * _MAYBE_NEAR) & (gap > 0)
        elif margin := abs(fixed) * _MAYBE_NEAR:
            borderline = (varying > fixed - margin) & (varying < fixed + margin) & (varying != fixed)
        else:
            return test(left, right)
        return patched(test(left, right), borderline, exact, left, right)

    def of_one_kind(left: Trials, right: Trials) -> Trials:
        first, second = (0.0 if side is None else side for side in (left, right))
        if np.ndarray in (type(first), type(second)) and is_numbers(first) and is_numbers(second):
            return of_numbers(first, second)
        # Against another kind of value, every number gives the same answer.
        return of_values(*[0.0 if type(side) is np.ndarray else side for side in (left, right)])

    def kernel(left: Trials, right: Trials) -> Trials:
        if is_numbers(left) and is_numbers(right):
            return exact(left, right) if type(left) is type(right) is float else of_numbers(left, right)
        return by_kind(of_one_kind, left, right)

    return broadcasting(kernel)


def _clear_of(gaps: Vector, sizes: Numbers, share: float) -> bool:
    """Whether the least gap is over a share of the greatest size. It is quick, since it makes no new array."""
    largest = abs(sizes) if isinstance(sizes, float) else max(sizes[sizes.argmax()], -sizes[sizes.argmin()])
    return bool(gaps[gaps.argmin()] > largest * share)


def snapped(total: Numbers, last: Numbers) -> Numbers:
    """Return a sum, with 0 where its last term cancels the others but for their last few bits."""
    if not isinstance(total, np.ndarray) or not total.ndim:
        return 0.0 if abs(float(total)) < abs(float(last)) * CANCELLED else total
    if total[0] > 0 and _clear_of(total, last, CANCELLED):  # Where all are positive, this saves taking their sizes.
        return total
    if _clear_of(sizes := np.abs(total), last, CANCELLED):
        return total
    return np.where(sizes < np.abs(last) * CANCELLED, 0.0, total)


def snap(result: Batch, term: Batch) -> Batch:
    """Return a formula's last sum or difference, whose second operand is `term`, with its numbers `snapped`."""
    if type(term) is Mixed:
        term = term.numbers * (term.tags == 0)
    if not is_numbers(term):
        return result
    if type(result) is Mixed:
        return Mixed(np.asarray(snapped(result.numbers, term)), result.tags, result.texts)
    return snapped(result, term) if is_numbers(result) else result


OPERATORS: dict[str, Kernel] = {sign: _comparison(sign) for sign in COMPARISONS} | {
    "+": _plus,
    "-": numeric(_minus, [1, 2]),
    "*": numeric(np.multiply, [2]),
    "/": numeric(np.divide, [2], lambda _, divisor: divisor == 0),
    "^": mathematics.FUNCTIONS["POWER"],
    "%": numeric(lambda value: value / 100, [1]),
    "&": case_by_case("&"),
}
