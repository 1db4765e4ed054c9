"""Score how well a set of parents explains a variable. A family is a variable together with its parents.

The score is the quotient normalized maximum likelihood (Silander and others, 2018), less a penalty for each arrow. It
has no prior to choose, and gives equivalent graphs the same score.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array

Codes = NDArray[np.integer]

MOST_PARENTS = 5
"""With MOST_TABLE_ROWS, this keeps a learned table small enough to read in a sheet."""
MOST_TABLE_ROWS = 250
_MOST_BITSET_CELLS = 250
"""Counting by bitsets is quicker than `bincount` for tables of up to this many cells."""


def arrow_penalty(variables: int, rows: int) -> float:
    """Return the log prior odds against an arrow, which grow with the chances of finding one by luck."""
    # The second term rules in a short, wide table, where the regret alone would let many lucky pairs through.
    return max(math.log(variables) / 2, math.log(5 * variables**2 / rows))


def combine(codes: Codes, sizes: Sequence[int], variables: Sequence[int]) -> NDArray[np.intp]:
    """Return each row's joint state of some variables, with the last varying fastest."""
    joint = np.zeros(codes.shape[1], np.intp)
    for variable in variables:
        joint *= sizes[variable]
        joint += codes[variable]
    return joint


def count(codes: Codes, sizes: Sequence[int], child: int, parents: Sequence[int]) -> NDArray[np.intp]:
    """Return a family's counts, with axes (parents' joint state, child's state)."""
    cells = sizes[child] * math.prod(sizes[parent] for parent in parents)
    return np.bincount(combine(codes, sizes, [*parents, child]), minlength=cells).reshape(-1, sizes[child])


def xlogx(most: int) -> Array:
    """Return n log n for each count from 0 to `most`."""
    counts = np.arange(most + 1.0)
    terms: Array = counts * np.log(np.maximum(counts, 1))
    return terms


@lru_cache(maxsize=4096)
def regret(rows: int, cells: int) -> float:
    """Return the log likelihood that a table can gain by fitting noise (Szpankowski and Weinberger, 2012)."""
    ratio = cells / rows
    root = 0.5 + 0.5 * math.sqrt(1 + 4 / ratio)
    gain = rows * (math.log(ratio) + (ratio + 2) * math.log(root) - 1 / root) - math.log(root + 2 / ratio) / 2
    # With more cells than rows that levels off, and noise would pass for a link. So a cell costs at least 1.
    return max(gain, cells - 1)


class Scorer:
    """Scores families on rows without blanks. It holds a bitset for each state, so 64 rows are counted at a time."""

    def __init__(self, codes: Codes, sizes: Sequence[int]) -> None:
        self.codes, self.sizes = codes, sizes
        self._xlogx = xlogx(codes.shape[1])
        self._counter = np.min_scalar_type(codes.shape[1])
        padded = np.pad(codes, ((0, 0), (0, -codes.shape[1] % 64)), constant_values=-1)
        self.bits = [
            np.packbits(column == np.arange(size, dtype=column.dtype)[:, None], axis=1).view(np.uint64)
            for column, size in zip(np.ascontiguousarray(padded), sizes, strict=True)
        ]

    def cross(self, family: Sequence[int], others: Sequence[int]) -> Codes:
        """Return counts with axes (the family's joint state, each state of each other variable in turn)."""
        cells = math.prod(self.sizes[variable] for variable in family)
        if cells * sum(self.sizes[other] for other in others) > _MOST_BITSET_CELLS * len(others):
            # Bits cost by the cell and `bincount` by the row, so it wins on large tables.
            joint = combine(self.codes, self.sizes, family)
            parts = [
                np.bincount(self.codes[other] * np.intp(cells) + joint, minlength=cells * self.sizes[other])
                for other in others
            ]
            return np.concatenate(parts).reshape(-1, cells).T
        rows = self.bits[family[0]]
        for variable in family[1:]:
            rows = (rows[:, None] & self.bits[variable]).reshape(-1, rows.shape[1])
        columns = np.concatenate([self.bits[other] for other in others])
        counts: Codes = np.bitwise_count(rows[:, None] & columns).sum(axis=2, dtype=self._counter)
        return counts

    def extensions(self, child: int, parents: Sequence[int], others: Sequence[int]) -> dict[int, float]:
        """Return the child's score with each of `others` as one more parent, leaving out tables that grow too large."""
        rows = math.prod(self.sizes[parent] for parent in parents)
        others = [other for other in others if rows * self.sizes[other] <= MOST_TABLE_ROWS]
        if not others or len(parents) >= MOST_PARENTS:
            return {}
        widths = [self.sizes[other] for other in others]
        counts = self.cross([*parents, child], others).reshape(rows, self.sizes[child], -1)
        likelihoods = np.add.reduceat(self._log_likelihoods(counts), [0, *accumulate(widths[:-1])]).tolist()
        penalties = {width: self._penalty(child, len(parents) + 1, rows * width) for width in set(widths)}
        return {other: fit - penalties[width] for other, fit, width in zip(others, likelihoods, widths, strict=True)}

    def score(self, child: int, parents: Sequence[int]) -> float:
        """Return the score of one family."""
        counts = count(self.codes, self.sizes, child, parents)
        return float(self._log_likelihoods(counts[:, :, None])[0]) - self._penalty(child, len(parents), len(counts))

    def _log_likelihoods(self, counts: Codes) -> Array:
        """Return each column's log likelihood, from counts with axes (table row, child's state, column)."""
        cells, rows = self._xlogx.take(counts), self._xlogx.take(counts.sum(axis=1))
        likelihoods: Array = cells.sum(axis=(0, 1)) - rows.sum(axis=0)
        return likelihoods

    def _penalty(self, child: int, arrows: int, table_rows: int) -> float:
        """Return what a family's score loses for the size of its table and for its arrows."""
        rows = self.codes.shape[1]
        complexity = regret(rows, table_rows * self.sizes[child]) - regret(rows, table_rows)
        return complexity + arrows * arrow_penalty(len(self.sizes), rows)
