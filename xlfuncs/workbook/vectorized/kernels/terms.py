"""Which numbers SUM and the like take from their arguments, trial by trial."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.errors import FormulaError
from xlfuncs.workbook.vectorized.kernels.coercion import Faults, failing, first_fault, read
from xlfuncs.workbook.vectorized.kernels.numeric import strict
from xlfuncs.workbook.vectorized.kernels.values import (
    BLANK_TAG,
    FLOAT,
    Argument,
    Block,
    Mask,
    Mixed,
    NoKernel,
    Numbers,
    Trials,
    is_numbers,
)


class Terms(NamedTuple):
    """The numbers among some cells, and their faults, both row by row."""

    numbers: list[Numbers]
    present: dict[int, Mask]  # by a term's place, the trials in which it counts, if that is not all of them
    faults: list[Faults]

    def add(self, cell: Trials, chosen: Mask = True) -> None:
        """Take in a cell of a range in the chosen trials. Only its numbers and errors count."""
        if type(cell) is Mixed:
            self.faults.append(cell.tags * (cell.errors & chosen))
            self._append(cell.numbers, (cell.tags == 0) & chosen)
        elif isinstance(cell, FormulaError):
            self.faults.append(np.multiply(read(cell)[1] or 0, chosen))
        elif is_numbers(cell):
            self._append(cell, chosen)

    def add_typed(self, value: Argument) -> None:
        """Take in an argument that is no range. It is converted to a number, unless it is a blank."""
        if value is None:
            return
        numbers, faults = read(value)
        if faults is not None:
            self.faults.append(faults)
        if type(value) is Mixed:
            self._append(numbers, (value.tags != BLANK_TAG) & (faults == 0))
        elif faults is None:
            self.numbers.append(numbers)

    def _append(self, numbers: Numbers, present: Mask) -> None:
        if present is not True:
            self.present[len(self.numbers)] = present
        self.numbers.append(numbers)

    def filled(self, filler: Numbers) -> list[Numbers]:
        """Return the numbers, with a filler in the trials where a term does not count."""
        numbers = self.numbers.copy()
        for at, present in self.present.items():
            numbers[at] = np.where(present, numbers[at], filler)
        return numbers

    def size(self) -> Numbers:
        """Return how many terms count in each trial."""
        size: Numbers = float(len(self.numbers) - len(self.present))
        for present in self.present.values():
            size = size + present
        return size

    def last(self) -> Numbers:
        """Return the last term that counts in each trial, or 0."""
        start = len(self.numbers) - 1
        while start in self.present:
            start -= 1
        last = self.numbers[start] if start >= 0 else 0.0
        for at in range(start + 1, len(self.numbers)):
            last = np.where(self.present[at], self.numbers[at], last)
        return last if np.ndim(last) else float(last)

    def unbroken(self) -> list[Numbers]:
        """Return the numbers for a function in which a term's place matters. A gap in a sound trial raises NoKernel."""
        faults = first_fault(*self.faults)
        failed = faults is not None and faults != 0
        if not self.numbers or not all(np.all(present | failed) for present in self.present.values()):
            raise NoKernel
        return self.numbers


Summary = Callable[[Terms], Numbers]
"""Makes one number of some terms in each trial. It may add to their faults."""


def terms_of(args: Sequence[Argument]) -> Terms:
    terms = Terms([], {}, [])
    for arg in args:
        if type(arg) is not Block:
            terms.add_typed(arg)
            continue
        for cell in arg.cells:
            if type(cell) is float or (type(cell) is np.ndarray and cell.dtype is FLOAT):
                terms.numbers.append(cell)
            else:
                terms.add(cell)
    return terms


@strict
def summarised(summary: Summary, terms: Terms) -> Trials:
    """Return a summary of some terms, or their first fault. An overflow in any trial raises NoKernel."""
    try:
        result = summary(terms)
    except FloatingPointError:
        raise NoKernel from None
    return result if type(result) is np.ndarray and result.ndim and not terms.faults else failing(result, *terms.faults)
