"""Lists of totals with their chances: merging, grouping and adding up many such lists in one NumPy step."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array

MOST_OUTCOMES = 600
"""The most in one text, which then fits a cell."""

MOST_CARRIED = 4 * MOST_OUTCOMES
"""The most totals that are carried on to the next node or stage before they are grouped."""

_MOST_SUMS = 120_000
"""About how many sums of two totals are formed where stages cannot be added up exactly. They take some 10 ms."""
_SMOOTH_TOSSES = 30
"""A sum of stages is smooth if it is as near normal as this many equal coin tosses, so that no stage stands out."""


class Stages(NamedTuple):
    """The totals of several independent stages, end to end, each stage's in rising order."""

    totals: Array
    shares: Array
    sizes: NDArray[np.intp]
    """How many totals each stage has."""

    @property
    def starts(self) -> NDArray[np.intp]:
        ends: NDArray[np.intp] = self.sizes.cumsum()
        return ends - self.sizes

    def taken(self, chosen: NDArray[np.intp]) -> "Stages":
        places = self.starts[chosen].repeat(self.sizes[chosen]) + _places(self.sizes[chosen])
        return Stages(self.totals[places], self.shares[places], self.sizes[chosen])


def merged(totals: Array, shares: Array, sizes: NDArray[np.intp] | None = None) -> Stages:
    """Sort each stage and join its equal totals. Those too unlikely for a float are left out.

    With no sizes, there is one stage.
    """
    if sizes is None:
        sizes, order = np.array([len(totals)]), totals.argsort(kind="stable")  # Quickest on runs that are in order.
    else:
        stage, order = np.arange(len(sizes), dtype=np.min_scalar_type(len(sizes))).repeat(sizes), totals.argsort()
        order = order[stage[order].argsort(kind="stable")]
    totals, firsts = totals[order], sizes.cumsum() - sizes
    is_new = np.empty(len(totals), bool)
    is_new[1:], is_new[firsts[sizes > 0]] = totals[1:] != totals[:-1], True
    starts = is_new.nonzero()[0]
    shares = np.add.reduceat(shares[order], starts)
    possible = shares >= np.finfo(float).tiny
    starts = starts[possible]
    return Stages(totals[starts], shares[possible], starts.searchsorted(firsts + sizes) - starts.searchsorted(firsts))


def grouped(stages: Stages, most: int | NDArray[np.intp] = MOST_OUTCOMES) -> Stages:
    """Cut each stage that has over `most` totals into bands, and replace each band by two totals within it.

    The two keep the band's chance, mean, variance and skew: they are its Gaussian quadrature (Miller and Rice, 1983).
    """
    totals, shares, sizes = stages
    if (sizes <= most).all():
        return stages
    starts = _bands(stages, most)
    counts, chance = np.diff(starts, append=len(totals)), np.add.reduceat(shares, starts)
    weights = shares / chance.repeat(counts)
    mean = np.add.reduceat(weights * totals, starts)
    deviations = totals - mean.repeat(counts)
    squares = weights * deviations * deviations
    variance = np.add.reduceat(squares, starts)
    shift = np.add.reduceat(squares * deviations, starts) / np.where(variance > 0, 2 * variance, 1)
    half_gap = np.sqrt(variance + shift * shift)  # The two totals lie this far to either side of mean + shift.
    upper = np.clip(0.5 - shift / np.where(half_gap > 0, 2 * half_gap, 1), 0, 1)
    # Axes: the band, then its lower and its upper total.
    totals = np.stack([mean + shift - half_gap, mean + shift + half_gap], axis=1)
    shares = np.stack([chance * (1 - upper), chance * upper], axis=1)
    return merged(totals.ravel(), shares.ravel(), 2 * np.diff(starts.searchsorted(stages.starts), append=len(starts)))


def _bands(stages: Stages, most: int | NDArray[np.intp]) -> NDArray[np.intp]:
    """Return where each band starts. A stage is cut into bands of equal width, and again into as many of equal chance.

    A total that fills two bands or half its stage, such as the 0 of a rare loss, has a band to itself and so stays put.
    So has each total of a stage that is small enough.
    """
    (totals, shares, sizes), firsts = stages, stages.starts
    lasts, cuts = firsts + sizes - 1, np.broadcast_to((most - 2) // 4, len(sizes))
    stage = np.arange(len(sizes)).repeat(cuts)
    steps = (_places(cuts) + 1) / (cuts[stage] + 1)
    is_start = shares > np.where(sizes <= most, 0, np.minimum(2 / (cuts + 1), 0.5)).repeat(sizes)
    is_start[1:] |= is_start[:-1].copy()
    is_start[firsts] = True
    for scale in totals, shares.cumsum():
        low = scale[firsts] if scale is totals else scale[firsts] - shares[firsts]
        width = np.where(scale[lasts] > low, scale[lasts] - low, 1)
        # Each stage is scaled to run from its own index to the next, so that one search serves them all.
        position = (scale - low.repeat(sizes)) / width.repeat(sizes) + np.arange(len(sizes)).repeat(sizes)
        is_start[np.minimum(position.searchsorted(stage + steps), lasts[stage])] = True
    return is_start.nonzero()[0]


def added_up(stages: Stages) -> Stages:
    """Return the sum of independent stages, as one.

    Grouping a stage coarsely does no harm where many like it smooth the sum. So as many of the smallest stages as have
    a smooth sum are added up at once. Each other stage, such as a large or a rare loss, is then added in full.
    """
    variance, fourth = _moments(stages, 2), _moments(stages, 4)
    order = (fourth / np.where(variance > 0, variance, 1)).argsort(kind="stable")
    # The fourth moments over the variance squared are Lyapunov's ratio, which is 1 / n for n equal coin tosses.
    is_smooth = variance[order].cumsum() ** 2 >= _SMOOTH_TOSSES * fourth[order].cumsum()
    count = np.flatnonzero(is_smooth).max(initial=0) + 1
    total, others = _added_in_pairs(stages.taken(order[:count])), grouped(stages.taken(order[count:]))
    for start, end in zip(others.starts.tolist(), others.sizes.cumsum().tolist(), strict=True):
        if len(total.totals) > MOST_CARRIED or len(total.totals) * (end - start) > _MOST_SUMS:
            total = grouped(total)
        totals, shares = others.totals[start:end, None], others.shares[start:end, None]
        total = merged((totals + total.totals).ravel(), (shares * total.shares).ravel())
    return total


def _added_in_pairs(stages: Stages) -> Stages:
    """Return the sum of many small stages. Each round adds every pair of neighbours, and so halves their number.

    A sum has at least one total, and one more for each of its stages' after their first. Nothing is grouped until that
    count shows that the sum cannot be exact.
    """
    rounds = (len(stages.sizes) - 1).bit_length()
    for _ in range(rounds):
        if len(stages.sizes) % 2:
            stages = Stages(np.append(stages.totals, 0), np.append(stages.shares, 1), np.append(stages.sizes, 1))
        if (stages.sizes - 1).sum() >= MOST_OUTCOMES:
            stages = grouped(stages, _allowances(stages, _MOST_SUMS / rounds))
        (totals, shares, sizes), starts = stages, stages.starts
        # Each total of a pair's first stage is added to each of its second.
        first = starts[::2].repeat(sizes[::2]) + _places(sizes[::2])
        partners = sizes[1::2].repeat(sizes[::2])
        second = starts[1::2].repeat(sizes[::2]).repeat(partners) + _places(partners)
        first = first.repeat(partners)
        stages = merged(totals[first] + totals[second], shares[first] * shares[second], sizes[::2] * sizes[1::2])
    return stages


def _allowances(stages: Stages, sums: float) -> NDArray[np.intp]:
    """Return how many totals each stage may keep. Pairs share the sums by variance, or evenly if that is more."""
    variance = _moments(stages, 2).reshape(-1, 2).sum(axis=1)
    room = (sums * np.maximum(variance / (variance.sum() or 1), 1 / len(variance))).repeat(2)
    partners = stages.sizes.reshape(-1, 2)[:, ::-1].ravel()
    return np.array(np.maximum(np.sqrt(room), room / partners).clip(2), np.intp)


def _moments(stages: Stages, power: int) -> Array:
    """Return an even central moment of each stage, in units of the farthest total so that nothing overflows."""
    (totals, shares, sizes), starts = stages, stages.starts
    deviations = abs(totals - np.add.reduceat(shares * totals, starts).repeat(sizes))
    return np.add.reduceat(shares * (deviations / (deviations.max() or 1)) ** power, starts)


def _places(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return 0, 1, 2 and so on, starting again for each count."""
    places: NDArray[np.intp] = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    return places
