"""Approximate the quantile function of many outcomes by a piecewise linear one with a few hundred corners."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.parameters import rounded

# The median and the ends of the 50%, 80%, 90%, 95%, 98% and 99% intervals are kept exactly.
ANCHORS = np.array([0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99, 0.995])
RISK_ANCHORS = np.concatenate([[0.001], ANCHORS, [0.999]])
"""These add the level at which capital is set, for totals that are calculated so far out."""
_PROBABILITY_GRID = special.ndtr(np.linspace(-6, 6, 97))
"""A corner is kept at each of these. They are even in the normal score, and so dense in the tails."""
_MOST_MASSES = 80
"""With _MOST_GAPS, this bounds the corners that are kept exactly, so that the text fits a cell."""
_MOST_GAPS = 20
_NUDGE = 1e-10
"""A probability too small to matter, which still shows in 12 digits."""
_WIDE_GAP = 30
"""A gap between outcomes is kept as a gap if it is this many times the average one."""
_TOLERABLE, _CLOSE = 2e-3, 5e-4
"""A line that misses a cumulative probability by the first is refined, until its chords are within the second."""
_PROBES = np.linspace(0, 1, 4097)[1:-1]
"""The probabilities at which the miss is measured."""
_MOST_CORNERS = 750
"""So many always fit a cell."""


def corners(
    values: ArrayLike,
    weights: ArrayLike | None,
    at_anchors: Array | None = None,
    refine: bool = False,
    anchors: Array = ANCHORS,
) -> tuple[Array, Array]:
    """Return the probabilities and values of a line with these outcomes' mean, sd, tails, point masses and gaps.

    `at_anchors` are the values that it must take at `anchors`. By default they are the outcomes' own quantiles.
    `refine` adds corners if the line would otherwise miss their cumulative probability.
    """
    x, outcome = np.unique(np.ravel(values).astype(float), return_inverse=True)
    masses = np.bincount(outcome, None if weights is None else np.ravel(weights)).astype(float)
    repeated = np.bincount(outcome) > 1
    x, repeated, masses = x[masses > 0], repeated[masses > 0], masses[masses > 0]
    if len(x) == 1:
        return np.ones(1), x
    cumulative = np.cumsum(masses)
    masses, cumulative = masses / cumulative[-1], cumulative / cumulative[-1]

    # The exact quantile function is a staircase. Outcome i is the flat step from corner 2i to corner 2i + 1.
    p, q = np.repeat(np.append(0, cumulative), 2)[1:-1], np.repeat(x, 2)
    point_masses = _largest(masses, repeated | (masses > 2 * np.median(masses) + 1e-3), _MOST_MASSES)
    gaps = np.diff(x) * np.minimum(cumulative, 1 - cumulative)[:-1]  # Outcomes are always sparse in the tails.
    wide_gaps = _largest(gaps, gaps > _WIDE_GAP * np.mean(gaps), _MOST_GAPS)
    keep = np.zeros(len(p), bool)
    keep[
        np.concatenate(
            [[0, 1, 2, -3, -2, -1], 2 * point_masses, 2 * point_masses + 1, 2 * wide_gaps + 1, 2 * wide_gaps + 2]
        )
    ] = True
    keep[np.searchsorted(p, _PROBABILITY_GRID)] = True
    keep |= len(x) <= _MOST_MASSES

    if at_anchors is None:
        at_anchors = x[np.searchsorted(cumulative, anchors - _NUDGE)]
    p, q, keep = _through_anchors(p, q, keep, anchors, at_anchors)
    line = _simplified(p, q, keep)
    return _simplified(p, q, _refined(p, q, keep)) if refine and _miss(line, p, q) > _TOLERABLE else line


def _miss(line: tuple[Array, Array], p: Array, q: Array) -> float:
    """Return the most by which a line misses the staircase's cumulative probability."""
    values = rounded(q[np.searchsorted(p, _PROBES)])
    # Where the line has a point mass, it covers every probability from the one below it to the one at it.
    below, at_most = (np.interp(np.nextafter(values, way), line[1], line[0]) for way in (-np.inf, np.inf))
    return float(np.maximum(below - _PROBES, _PROBES - at_most).max())


def _refined(p: Array, q: Array, keep: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Keep more corners: in each round, the one furthest from each chord (Douglas and Peucker, 1973)."""
    after = np.searchsorted(p, _PROBES)
    places = np.unique(np.concatenate([after - 1, after, np.flatnonzero(keep)]))
    p, q, chosen = p[places], q[places], keep[places]
    while True:
        kept = np.flatnonzero(chosen)
        chord = np.minimum(chosen.cumsum(), len(kept) - 1) - 1
        left, right = kept[chord], kept[chord + 1]
        rise = q[right] - q[left]
        misses = abs(p - p[left] - (p[right] - p[left]) * (q - q[left]) / np.where(rise > 0, rise, 1)) * (rise > 0)
        worst = np.flatnonzero(misses == np.maximum.reduceat(misses, kept[:-1])[chord])
        # The worst go first, in case room runs out. Each takes two corners at most: itself and a bend.
        room = (_MOST_CORNERS - len(kept) - int(np.sum(np.diff(places[kept]) > 1))) // 2
        added = worst[_largest(misses[worst], misses[worst] > max(_CLOSE, misses.max() / 2), max(room, 0))]
        if not len(added):
            return np.bincount(places[chosen], minlength=len(keep)) > 0
        chosen[added] = True


def _largest(sizes: Array, eligible: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    """Return the positions of the `count` largest sizes that are eligible."""
    places = np.flatnonzero(eligible)
    return places[np.argsort(-sizes[places], kind="stable")[:count]]


def _through_anchors(
    p: Array, q: Array, keep: NDArray[np.bool_], anchors: Array, at: Array
) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Bend the line as little as it takes to pass through the anchors, whose values are `at`, and keep those."""
    for anchor, value in zip(anchors, at, strict=True):
        # A jump at an anchor is slanted slightly, so that the anchor's probability has one value.
        first, last = np.searchsorted(p, [anchor - _NUDGE / 2, anchor + _NUDGE / 2])
        if first < last and q[first] < value:
            p[first:last] = np.where(q[first:last] < value, anchor - _NUDGE, anchor + _NUDGE)
    places = np.searchsorted(p, anchors - _NUDGE / 2)
    floors, ceilings = np.append(-np.inf, at), np.append(at, np.inf)
    stretch = np.repeat(np.arange(len(at) + 1), np.diff(places, prepend=0, append=len(p)))
    q = np.clip(q, floors[stretch], ceilings[stretch])
    return np.insert(p, places, anchors), np.insert(q, places, at), np.insert(keep, places, True)


def _simplified(p: Array, q: Array, keep: NDArray[np.bool_]) -> tuple[Array, Array]:
    """Join each two kept corners by two straight pieces with the line's own area, and so its own mean."""
    kept = np.flatnonzero(keep)
    start = np.repeat(q[kept[:-1]], np.diff(kept))
    area = np.add.reduceat(np.diff(p) * ((q[:-1] - start) + (q[1:] - start)) / 2, kept[:-1])
    p, q = p[kept], q[kept]
    width, height = np.diff(p), np.diff(q)
    box = width * height
    # A line from (0, 0) to (1, 1) that bends at (1 - share, share) has `share` of the box under it.
    share = np.clip(area / np.where(box > 0, box, 1), 0, 1)
    bent = np.flatnonzero((box > 0) & (np.diff(kept) > 1))
    p = np.insert(p, bent + 1, (p[:-1] + (1 - share) * width)[bent])
    q = np.insert(q, bent + 1, (q[:-1] + share * height)[bent])
    p, q = (np.maximum.accumulate(rounded(points)) for points in (p, q))
    p, q = np.unique([p, q], axis=1)
    corner = np.concatenate([[True], (p[:-2] < p[2:]) & (q[:-2] < q[2:]), [True]])
    return p[corner], q[corner]
