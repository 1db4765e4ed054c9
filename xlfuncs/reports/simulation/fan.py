"""The page of an outcome over time: a fan chart, some of its periods, and what drives the last."""

import math
from collections.abc import Sequence

import numpy as np
from openpyxl.chart import AreaChart

from xlfuncs.reports.parts import Figure, charts, styles
from xlfuncs.reports.parts.charts import Plot, Scale
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.simulation.amounts import Amounts, order
from xlfuncs.reports.simulation.findings import Finding
from xlfuncs.reports.simulation.over_time import OverTime
from xlfuncs.reports.simulation.sheets import NAME, TEXT, Page, Values, chart_table, clipped
from xlfuncs.reports.simulation.tornado import show_drivers

_BAND_EDGES = (5, 10, 25, 75, 90, 95)
_LISTED_PERCENTILES = (5, 10, 50, 90, 95)
_MOST_LABELS = 8
_MOST_ROWS = 6


def describe_over_time(page: Page, workings: Values, series: OverTime, stored_as: str) -> None:
    """Fill the page. A period that always ended in an error is left out."""
    periods = [(clipped(series.period_text(n), 20), each) for n, each in enumerate(series.periods) if each.ranked.size]
    if not periods:
        return
    label, last = periods[-1]
    figures = [
        Figure("Median at the end", last.shown_percentile(0.5).text, f"in {label}"),
        Figure("90% range at the end", last.range_text, "P5 to P95"),
    ]
    if (above := series.ever_above_target) is not None:
        figures.append(Figure("Chance of passing the target", last.chance_text(above), "in any period"))
    if under := series.ever_under_zero:
        figures.append(Figure("Chance of being under zero", last.chance_text(under), "in any period"))
    page.figures(*figures)
    page.charts(_fan(workings, series.name, periods), rows=14)
    _list_periods(page, periods, targets=above is not None)
    show_drivers(page, workings, last, f"What drives it in {label}")
    page.note(stored_as)


def _fan(tab: Values, name: str, periods: Sequence[tuple[str, Finding]]) -> AreaChart:
    labels, found = zip(*periods, strict=True)
    edges = np.array([[each.percentile(edge / 100) for each in found] for edge in _BAND_EDGES])
    headings = ["P5", *(f"Rise to P{edge}" for edge in _BAND_EDGES[1:])]
    columns: dict[str, Sequence[Content]] = {
        "Period": labels,
        **dict(zip(headings, np.diff(edges, axis=0, prepend=0).tolist(), strict=True)),
        "Median": [each.percentile(0.5) for each in found],
    }
    if any(each.target is not None for each in found):
        columns["Target"] = [each.target for each in found]
    largest = float(np.abs(edges).max())
    digits = Amounts(order(float(np.ptp(edges)) or largest) - 1, found[-1].percent).number_format(largest)
    first, last = (each.shown_percentile(0.5).text for each in (found[0], found[-1]))
    finding = f"{clipped(name, 30)}: the median goes from {first} to {last}"
    formats = [styles.GENERAL, *[styles.AMOUNT] * (len(columns) - 1)]
    title, _, places, *cells = chart_table(tab, finding, columns, formats)
    median, *target = cells[len(_BAND_EDGES) :]
    plots = [Plot("Median", median), *(Plot("Target", each, styles.ORANGE, "dashes") for each in target)]
    every = math.ceil(len(labels) / _MOST_LABELS)
    return charts.fan(title, places, cells[: len(_BAND_EDGES)], plots, Scale(digits), every=every)


def _list_periods(page: Page, periods: Sequence[tuple[str, Finding]], *, targets: bool) -> None:
    """List evenly spaced periods, up to the last."""
    step = math.ceil(len(periods) / _MOST_ROWS)
    page.section("Each period" if step == 1 else f"One period in every {step}")
    headings = ["Mean", *(f"P{share}" for share in _LISTED_PERCENTILES)]
    chances = [("Under zero", 2), *[("Over target", 2)] * targets]
    left = 2 if targets else 4
    page.heading_row([("Period", left), *((heading, 1) for heading in headings), *chances], words=1)
    for label, each in periods[(len(periods) - 1) % step :: step]:
        page.put(0, label, NAME, left)
        percentiles = (each.shown_percentile(share / 100) for share in _LISTED_PERCENTILES)
        for column, shown in enumerate([each.shown_mean, *percentiles], left):
            page.estimate(column, shown)
        for index, chance in enumerate([each.under_zero, each.above_target][: len(chances)]):
            text = None if chance is None else each.chance_text(chance)
            page.put(left + len(headings) + 2 * index, text, TEXT, 2)
        page.next_row(19)
