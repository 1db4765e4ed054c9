"""Total several business units. Forecasting that total directly keeps their errors as correlated as they have been."""

from collections.abc import Iterator

import numpy as np

from xlfuncs.engine.checks import Array

_OVERLAP = 12
"""How many of a new unit's first periods set its size beside the older units."""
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
    """Return the total, with the periods before a unit's start restated as if it had been there all along.

    A model would read the jump at its start as growth or as noise. So the earlier totals are chained on at the size
    that the new unit has beside the older ones, as a price index takes in a new product.
    """
    total = actual(units)
    if units.shape[1] == 1:
        return total
    for start, older, newer in _late_starts(units):
        both = np.flatnonzero(~np.isnan(older + newer))[:_OVERLAP]
        older, newer = older[both], newer[both]
        if not len(both):
            total[:start] = np.nan
        elif _one_sign(np.concatenate([total[:start], older, newer])) and older.all():
            total[:start] *= 1 + newer.sum() / older.sum()
        else:  # A ratio means nothing for amounts that touch or cross zero, such as profits.
            total[:start] += newer.mean()
    return total


def young_units_noise(units: Array, spread: float) -> Iterator[tuple[Array, float]]:
    """Yield each erratic young unit's own noise, and the share of it that a forecast of the total leaves out.

    The restated totals vary only as the older units did, so a model sees the young unit's noise in just part of
    its errors. `spread` is the sd of that forecast's first period. Noise that is small beside it does not count.
    """
    for _, older, newer in _late_starts(units):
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
