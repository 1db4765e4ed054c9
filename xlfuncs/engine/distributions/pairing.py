"""The body of a compound total, off any grid, by pairing evenly spread outcomes.

Two sorted lists are added in the order of a lattice, which spreads the pairs evenly (Array-RQMC: L'Ecuyer, Lecot and
Tuffin, 2008). Every total is a true sum of sizes, so point masses stay in place and no scale is too fine.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.totals import Outcomes

_POINTS, _STRIDE = 46_368, 28_657
"""Neighboring Fibonacci numbers, which give the most even lattice in two dimensions."""
CROWDED = 1e-3
"""A grid's cell with more probability is too coarse: it may hide a point mass or a steep rise."""
_SHORTEST_TAIL, _LONGEST_TAIL = 1e-3, 0.05
"""The probability at each end that comes from the grid, which draws tails better. It ends at the first crowded cell."""
_BITS = 44
"""Totals are rounded to so many binary digits, so that the same sizes in another order give the same total."""
_CANCELLED = 1e-13
"""A sum under this share of its terms is rounding error around 0."""


def paired_totals(count: Outcomes, size: Outcomes) -> Outcomes:
    """Return the totals of one size or more, in order. Those of one size are the sizes themselves."""
    (counts, chances), (sizes, weights) = count, size
    several = counts > 1
    middles = (np.arange(_POINTS) + 0.5) / _POINTS
    left = _quantiles((counts[several], chances[several] / chances[several].sum()), middles).astype(np.int64)
    block, totals = _quantiles(size, middles), np.zeros(_POINTS)
    # Each binary digit of a count adds a block of 1, 2, 4 or more sizes.
    while left[-1]:
        odd = np.flatnonzero(left & 1)
        totals[odd] = _sums(totals[odd], block[_lattice()[: len(odd)]])
        left >>= 1
        for equal in np.split(totals, np.flatnonzero(np.diff(left)) + 1):
            equal.sort()
        block = np.sort(_sums(block, block[_lattice()]))
    mantissas, exponents = np.frexp(np.append(sizes, totals))
    values = np.ldexp(np.rint(np.ldexp(mantissas, _BITS)), exponents - _BITS)
    masses = np.append(weights * chances[counts == 1].sum(), np.full(_POINTS, chances[several].sum() / _POINTS))
    order = np.argsort(values, kind="stable")
    return values[order], masses[order]


def with_tails(body: Outcomes, grid: Outcomes, blur: float) -> Outcomes:
    """Return the body with the far tails of a grid, wherever the two differ by more than the grid's blur."""
    order = np.argsort(grid[0], kind="stable")
    values, masses = grid[0][order], grid[1][order]
    lower, upper = _tail(masses), _tail(masses[::-1])
    low, high = _first(masses, lower), _first(masses[::-1], upper)[::-1]
    ranks = np.append(low.cumsum() - low / 2, masses.sum() - upper + high.cumsum() - high / 2)
    values, at_same_rank = np.tile(values, 2), _quantiles(body, ranks)
    values = np.where(abs(values - at_same_rank) <= blur, at_same_rank, values)
    kept = body[1] - _first(body[1], lower) - _first(body[1][::-1], upper)[::-1]
    return np.append(body[0], values), np.concatenate([kept.clip(0), low, high])


def _tail(masses: Array) -> float:
    """Return the probability that is taken from the start of a grid."""
    sparse = masses[: np.argmax(masses > CROWDED)].sum()
    return float(min(max(sparse, _SHORTEST_TAIL), _LONGEST_TAIL, masses.sum() / 2))


def _first(masses: Array, total: float) -> Array:
    """Return the part of each probability that lies within the first `total` of them."""
    return np.asarray(np.diff(np.minimum(masses.cumsum(), total), prepend=0))


def _quantiles(outcomes: Outcomes, probabilities: Array) -> Array:
    values, masses = outcomes
    return values[np.searchsorted(masses.cumsum()[:-1], probabilities)]


def _sums(first: Array, second: Array) -> Array:
    sums = first + second
    return np.where(abs(sums) < _CANCELLED * abs(first), 0.0, sums)


@cache
def _lattice() -> NDArray[np.int64]:
    """Return each point's partner. The offset keeps the least outcome from being paired with itself."""
    return (np.arange(_POINTS, dtype=np.int64) * _STRIDE + _POINTS // 2) % _POINTS
