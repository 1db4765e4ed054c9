"""An outcome's histogram and cumulative curve, each with its points on the Workings tab."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from openpyxl.chart import BarChart, ScatterChart

from xlfuncs.reports.parts import charts, styles
from xlfuncs.reports.parts.charts import Plot, Scale
from xlfuncs.reports.simulation.amounts import Amounts, chance_text, order
from xlfuncs.reports.simulation.findings import Finding, Shape
from xlfuncs.reports.simulation.sheets import Values, chart_table, clipped

Floats = NDArray[np.float64]

_MOST_TICKS = 6
_FEW_VALUES = 12
_CURVE_POINTS = 60
_TAIL = 0.002
_SHARE = "0.0%"


class Axis(NamedTuple):
    """Round ticks from `first` to `last` times `space`, with so many bars between two."""

    first: int
    last: int
    space: float
    bars: int


def _axis(found: Finding) -> Axis:
    """Cover all but the far tails, which would otherwise squeeze the rest into one bar."""
    low, lower, upper, high = map(found.percentile, (_TAIL, 0.1, 0.9, 1 - _TAIL))
    if reach := 1.5 * (upper - lower):
        low, high = max(low, lower - reach), min(high, upper + reach)
    if low == high:
        low, high = found.ranked[0], found.ranked[-1]
    least = (high - low) / _MOST_TICKS
    power = 10.0 ** order(least)
    size, bars = next(pair for pair in ((1, 5), (2, 4), (5, 5), (10, 5)) if pair[0] * power >= least)
    space = size * power
    if space < bars and (found.ranked % 1 == 0).all():
        bars = max(1, int(space))  # Bars narrower than 1 would leave gaps between whole numbers.
    return Axis(math.floor(low / space), math.floor(high / space) + 1, space, bars)


def _sides(found: Finding, starts: Floats, shares: Floats) -> tuple[dict[str, Floats], str]:
    """Split each bar into its trials over the target, or else under zero, and the rest. Return them and a title."""
    if found.target is not None and found.above_target is not None:
        size = found.ranked.size
        before = np.searchsorted(found.ranked, starts) / size
        over = np.clip(before + shares - (1 - found.above_target), 0, shares)
        finding = f"{found.chance_text(found.above_target)} of trials are over {found.target_text}"
        return {"Over the target": over, "The rest": shares - over}, finding
    finding = f"{found.chance_text(found.under_zero)} of trials fall under zero"
    if found.under_zero in (0, 1):
        finding = f"90% fall from {found.range_text}"
    if found.shape is Shape.RARE:
        finding = f"{found.chance_text(1 - found.unusual)} of trials give {found.shown_percentile(0.5).text}"
    return {"Under zero": np.where(starts < 0, shares, 0), "Zero or more": np.where(starts < 0, 0, shares)}, finding


def spread_charts(tab: Values, found: Finding) -> tuple[BarChart, ScatterChart]:
    """Return the histogram and the cumulative curve of an outcome that varies."""
    ranked, name, axis = found.ranked, clipped(found.name, 30), _axis(found)
    amounts = Amounts(order(axis.space), found.percent)
    ends = axis.first * axis.space, axis.last * axis.space
    points = ranked[np.append(True, ranked[1:] != ranked[:-1])]
    if points.size <= _FEW_VALUES:
        shares = np.diff(np.searchsorted(ranked, points, "right"), prepend=0) / ranked.size
        starts, labels, every, under = points, [found.text(point) for point in points], 1, name
        across = np.repeat(points, 2)
        chances = np.repeat(np.append(0, shares.cumsum()), 2)[1:-1]
        ends = min(ends[0], points[0]), max(ends[1], points[-1])
    else:
        edges = np.arange(axis.first * axis.bars, axis.last * axis.bars + 1) * axis.space / axis.bars
        shares = np.diff(np.searchsorted(ranked, edges)) / ranked.size
        starts, every = edges[:-1], axis.bars
        labels = ["" if index % every else amounts.text(start) for index, start in enumerate(starts)]
        beyond = 1 - shares.sum()
        under = "Where each bar starts" + (f"; {chance_text(beyond)} lie off the chart" if beyond > 1e-9 else "")
        across = np.linspace(*ends, _CURVE_POINTS + 1)
        chances = np.searchsorted(ranked, across, "right") / ranked.size

    sides, finding = _sides(found, starts, shares)
    largest = max(map(abs, ends))
    finer = Amounts(amounts.last - 2, found.percent).number_format(largest)
    bars = {"Label": labels, "From": starts.tolist(), **{side: heights.tolist() for side, heights in sides.items()}}
    formats = [styles.GENERAL, finer, _SHARE, _SHARE]
    title, axis_title, places, _, marked, others = chart_table(tab, finding, bars, formats, under)
    # A target may be a ceiling or a floor, so passing it gets no warning colour.
    plots = [
        Plot("", marked, styles.ORANGE if found.target is None else styles.GREEN),
        Plot("", others, styles.MID_GREEN),
    ]
    histogram = charts.bars(
        title, places, plots, Scale("0%", least=0), overlaid=True, gap=8, axis_title=axis_title, every=every
    )
    histogram.grouping = "stacked"

    columns = {"Value": across.tolist(), "Share at or under it": chances.tolist()}
    finding = f"The median is {found.shown_percentile(0.5).text}"
    under = f"Chance of {name} at or under each value"
    title, axis_title, places, heights = chart_table(tab, finding, columns, [finer, _SHARE], under)
    scale = Scale(amounts.number_format(largest), axis_title, *map(float, ends))
    curve = charts.scatter(title, places, [Plot("", heights)], scale, charts.CHANCES)
    curve.x_axis.majorUnit = max(axis.space, (ends[1] - ends[0]) // (_MOST_TICKS + 2))  # type: ignore[union-attr]
    return histogram, curve


def input_amounts(low: float, high: float, percent: bool) -> Amounts:
    """Show an input's ends to three digits, or to as many as tell them apart."""
    last = min(order(max(abs(low), abs(high))) - 2, order(high - low or high) - 1)
    return Amounts(max(last, 0) if low % 1 == high % 1 == 0 else last, percent)
