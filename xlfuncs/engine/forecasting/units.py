"""Total several business units. Forecasting that total directly keeps their errors as correlated as they have been."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting import seasons

_OVERLAP = 12
"""How many of a new unit's first periods set its size beside the older units."""
_TAKEN_OVER = 0.5
"""If the other units gained this share of a closed one's business, the total has the smaller step with it left in."""
_SHORTEST_RECORD = 3
"""Fewer values cannot tell a unit's noise from its growth."""
_NOISE_MEMORY = 23
"""The periods over which old errors fade from a forecast's spread, as in the default model for months."""
_MATERIAL = 0.7
"""Independent noise of this share of a forecast's sd widens it by a fifth. Less is within its own error."""
_ROUNDED_TOLERANCE, _EXACT_TOLERANCE = 1e-3, 1e-9
"""The share by which a total may miss its parts: if a near match can be no coincidence, and otherwise."""
_TELLING_PERIODS, _TELLING_RANGE = 6, 0.01
"""A near match is no coincidence over this many periods, in figures that vary by this share of their size."""


def actual(units: Array) -> Array:
    """Return each period's total of the units that have started: NaN where one of them has a gap.

    The axes of `units` are period and unit.
    """
    if units.shape[1] == 1:
        return units[:, 0]
    started = np.logical_or.accumulate(~np.isnan(units))
    return np.where(started.any(axis=1), np.where(started, units, 0).sum(axis=1), np.nan)


def like_for_like(units: Array) -> Array:
    """Return the total, restated as if today's units had been there all along, and no others.

    A model would read the jump at a unit's start or end as a trend, as noise or as a step that may come again.
    """
    if units.shape[1] == 1:
        return actual(units)
    lost = _lost(units)
    total = _chained(units[:, ~lost])
    if lost.any():
        # Where all of today's units started late, the closed ones are the only record of the time before.
        start, closed = int(np.isnan(total).argmin()), _chained(units[:, lost])
        older = np.where(closed == 0, np.nan, closed)[start:]
        overlaps = not np.isnan(older + total[start:]).all()
        total[:start] = _backcast(closed[:start], older, total[start:]) if overlaps else closed[:start]
    return np.where(np.isnan(actual(units)), np.nan, total)


def _chained(units: Array) -> Array:
    """Return the total, with each late unit chained on to earlier periods, as a price index takes in a product."""
    total = actual(units).copy()
    for start, older, newer in _late_starts(units):
        total[:start] += _backcast(total[:start], older, newer)
    return total


def _backcast(earlier: Array, older: Array, newer: Array) -> Array:
    """Return what `newer` would have been beside the `earlier` totals, from its first periods beside `older`."""
    both = np.flatnonzero(~np.isnan(older + newer))[:_OVERLAP]
    older, newer = older[both], newer[both]
    if not len(both):
        return np.full(len(earlier), np.nan)
    if _one_sign(np.concatenate([earlier, older, newer])) and older.all():
        return np.asarray(earlier * (newer.sum() / older.sum()))
    return np.full(
        len(earlier), newer.mean()
    )  # A ratio means nothing for amounts that touch or cross zero, as profits do.


def _lost(units: Array) -> NDArray[np.bool_]:
    """Mark the units that have closed, unless the others took over their business, or none is left."""
    ends = np.array([closed_from(amounts) for amounts in units.T])
    lost = ends < len(units)
    if lost.all() or not lost.any():
        return np.zeros(len(ends), bool)
    rest = _chained(units[:, ~lost])
    # Changes over whole seasons leave out the season that the units share, and long ones take in a gradual move.
    season = seasons.detect(rest)
    lag = season * -(-_OVERLAP // season)
    lag = lag if 2 * lag <= len(units) else 1
    for end in np.unique(ends[lost]):
        closed = np.nansum(units[:, ends == end], axis=1)
        lost[ends == end] = _share_taken_over(closed, rest, lag) < _TAKEN_OVER
    return lost


def closed_from(amounts: Array) -> int:
    """Return the period from which a unit or a line is closed, or the history's length if it is not.

    It must have missed two turns running, a turn being its longest wait. One may be a late posting.
    """
    active, idle = np.flatnonzero(np.nan_to_num(amounts)), np.flatnonzero(amounts == 0)
    if not len(active) or np.count_nonzero(idle > active[-1]) < 2 * np.diff(active).max(initial=1):
        return len(amounts)
    return int(active[-1]) + 1


def _share_taken_over(closed: Array, rest: Array, lag: int) -> float:
    """Return how much the other units rose for each 1 by which the closed ones fell, by a regression of changes."""
    changes = np.column_stack([closed[:-lag] - closed[lag:], rest[lag:] - rest[:-lag]]) / np.abs(closed).max(
        initial=1e-300
    )
    falls, rises = changes[~np.isnan(changes).any(axis=1)].T
    return float(np.linalg.lstsq(np.column_stack([falls, np.ones(len(falls))]), rises, rcond=None)[0][0])


def young_units_noise(units: Array, spread: float) -> Iterator[tuple[Array, float]]:
    """Yield each erratic young unit's own noise, and the share of it that a forecast of the total leaves out.

    The restated totals vary only as the older units did, so a model sees the young unit's noise in just part of
    its errors. `spread` is the sd of that forecast's first period. Noise that is small beside it does not count.
    """
    for _, older, newer in _late_starts(units[:, ~_lost(units)]):
        both = ~np.isnan(older + newer)
        if both.sum() < _SHORTEST_RECORD:
            continue
        in_proportion = _one_sign(np.append(older[both], newer[both])) and older[both].all()
        noise = newer - older * (newer[both].sum() / older[both].sum() if in_proportion else 0)
        seen = np.expm1(-len(noise) / _NOISE_MEMORY) / np.expm1(-len(units) / _NOISE_MEMORY)
        if np.diff(noise[both]).std(ddof=1) / np.sqrt(2) > _MATERIAL * spread:
            yield noise, 1 - seen


def _late_starts(units: Array) -> Iterator[tuple[int, Array, Array]]:
    """Yield each period in which units start late, and from then on the totals of the older units and of those."""
    present = ~np.isnan(units)
    starts = np.where(present.any(axis=0), present.argmax(axis=0), len(units))
    for start in np.unique(starts[starts < len(units)])[1:]:
        yield start, units[start:, starts < start].sum(axis=1), units[start:, starts == start].sum(axis=1)


def _one_sign(values: Array) -> bool:
    """Tell whether the values never cross zero."""
    return not ((values < 0).any() and (values > 0).any())


def total_among(units: Array) -> int | None:
    """Return a unit that adds up two or more others in every period: all the rest, or a run of its neighbours."""
    values = np.nan_to_num(units)
    sums, count = values.sum(axis=0), units.shape[1]
    running, places = np.append(0, np.cumsum(sums)), np.arange(count)
    # Each figure may have been rounded. Only where they vary, for long enough, is a near match no coincidence.
    varies = np.ptp(values, axis=0) > _TELLING_RANGE * np.abs(values).max(axis=0)
    slack = np.where((len(values) >= _TELLING_PERIODS) & varies, _ROUNDED_TOLERANCE, _EXACT_TOLERANCE)
    for unit in np.flatnonzero(values.any(axis=0)).tolist():
        column = values[:, unit]
        near = slack[unit] * np.abs(column).sum()
        firsts = np.flatnonzero(np.abs(running[unit] - running[:unit] - sums[unit]) <= near)
        ends = np.flatnonzero(np.abs(running[unit + 1 :] - running[unit + 1] - sums[unit]) <= near)
        runs = [*(places[first:unit] for first in firsts), *(places[unit + 1 : unit + 1 + end] for end in ends)]
        if abs(running[-1] - 2 * sums[unit]) <= near:
            runs.append(np.delete(places, unit))
        for run in runs:
            parts = values[:, run]
            enough = np.count_nonzero(np.abs(parts).sum(axis=0) > near) >= 2
            if enough and (np.abs(parts.sum(axis=1) - column) <= near / len(values)).all():
                return int(unit)
    return None
