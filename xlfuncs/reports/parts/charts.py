"""Native charts in the one palette. Their titles are cells, so they say the finding of the day.

Titles, labels and values are references to cells. A chart's ranges are fixed, and Excel plots empty text as zero. So
where the number of points varies, either spill them above empty cells (`scatter`), or let the spare rows repeat the
nearest point, which a date axis draws in the same place (`lines` and `fan`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from openpyxl.chart import AreaChart, BarChart, LineChart, ScatterChart
from openpyxl.chart.axis import ChartLines, DateAxis, NumericAxis, TextAxis, _BaseAxis
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumFmt, NumRef, StrRef
from openpyxl.chart.label import DataLabel, DataLabelList
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.descriptors import Typed
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RichTextProperties

from xlfuncs.reports.parts import styles

_POINT = 12700
_UPRIGHT = -90 * 60000
# LibreOffice slants or breaks crowded labels that are exactly level. Turned very slightly, it thins them out.
_SLIGHT_TURN = 1000
_NAME_ONLY = dict.fromkeys(["showLegendKey", "showVal", "showCatName", "showPercent", "showBubbleSize"], False)


@dataclass(frozen=True)
class Plot:
    """One series. Its name is text or a reference. With no name it stays out of the legend; with no colour, unseen."""

    name: str
    values: str
    colour: str | None = styles.GREEN
    look: Literal["line", "dashes", "dots", "dotted line"] = "line"
    across: str = ""
    """In a scatter, the positions of its points, where they are not the chart's own."""


@dataclass(frozen=True)
class Scale:
    """An axis of numbers or dates. Its ends follow the data unless they are given."""

    number_format: str = styles.AXIS_AMOUNT
    title: str = ""
    least: float | None = None
    most: float | None = None


FAN_LAYERS = {
    "FanBase": "5th percentile", "FanToTenth": "Rise to the 10th", "FanToQuarter": "To the 25th",
    "FanMiddle": "To the 75th", "FanToNinetieth": "To the 90th", "FanTop": "To the 95th",
}  # fmt: skip
"""The defined name and the heading of each of a `fan`'s layers."""
AMOUNTS = Scale()
CHANCES = Scale("0%", least=0, most=1)
MONTHS = Scale("mmm yy")


def scaled(title: str) -> Scale:
    """Return an axis for amounts that are divided by a `chart_unit`, which may be of either sign.

    They need no separator. No one format gives it to both signs and keeps fractions, in Excel and LibreOffice alike.
    """
    return Scale(styles.GENERAL, title)


def areas(title: str, axis_title: str, labels: str, layers: Sequence[tuple[str, str, str]], every: int) -> AreaChart:
    """Return stacked areas, such as a tail and the rest of a density, with no scale for height.

    Each layer, from the bottom up, is its name, its heights and a colour. One label in `every` is shown.
    """
    chart = AreaChart(grouping="stacked")
    chart.series = [_filled(Plot(*layer), index, _words(labels)) for index, layer in enumerate(layers)]
    _label_axis(chart.x_axis, axis_title)
    chart.x_axis.tickLblSkip = chart.x_axis.tickMarkSkip = every
    _frame(chart, title, [], Scale(least=0))
    chart.y_axis.delete, chart.y_axis.majorGridlines, chart.y_axis.crossBetween = True, None, "midCat"
    return chart


def lines(title: str, days: str, plots: Sequence[Plot], scale: Scale = AMOUNTS, *, dates: Scale) -> LineChart:
    """Return lines over an axis of dates, such as MONTHS."""
    chart = LineChart()
    chart.series = [_drawn(plot, index, _numbers(days)) for index, plot in enumerate(plots)]
    chart.x_axis = _date_axis(dates)
    _frame(chart, title, plots, scale)
    return chart


def bars(
    title: str,
    labels: str,
    plots: Sequence[Plot],
    scale: Scale = AMOUNTS,
    *,
    horizontal: bool = False,
    overlaid: bool = False,
    gap: int = 50,
    figures: str = "",
    axis_title: str = "",
    every: int | None = None,
) -> BarChart:
    """Return columns, or `horizontal` bars with the first on top.

    Excel starts bars of like height above zero, so give the scale a `least` of 0 unless a value can be negative.
    `overlaid` series share a place, as a tornado's two sides do, and a histogram has a small `gap`. `figures` is a
    number format in which each bar shows its value, in place of a scale.
    """
    chart = BarChart(barDir="bar" if horizontal else "col", gapWidth=gap, overlap=100 if overlaid else None)
    chart.series = [_filled(plot, index, _words(labels)) for index, plot in enumerate(plots)]
    _label_axis(chart.x_axis, axis_title, 1 if horizontal else every)
    if every and every > 1:
        # LibreOffice hangs a turned label on one side of its bar. On this side, it stands where the bar starts.
        chart.x_axis.txPr = _lettering(10, turn=-_SLIGHT_TURN)
    _frame(chart, title, plots, scale)
    for series in chart.series:
        series.invertIfNegative = False
    if figures:
        chart.y_axis.delete, chart.y_axis.majorGridlines = True, None
        for series in chart.series:
            series.dLbls = _figures(figures)
    if horizontal:
        chart.x_axis.axPos, chart.x_axis.scaling.orientation = "l", "maxMin"
        chart.y_axis.axPos, chart.y_axis.crosses, chart.y_axis.tickLblPos = "t", "autoZero", "high"
        chart.y_axis.title = _axis_title(scale.title)
    return chart


def scatter(
    title: str, positions: str, plots: Sequence[Plot], across: Scale = AMOUNTS, scale: Scale = AMOUNTS
) -> ScatterChart:
    """Return dots or lines on two axes of numbers, such as residuals or a cumulative curve."""
    chart = ScatterChart(scatterStyle="lineMarker")
    for index, plot in enumerate(plots):
        series = _drawn(plot, index, None)
        series.xVal, series.yVal, series.val = _numbers(plot.across or positions), series.val, None
        chart.series.append(series)
    _label_axis(chart.x_axis, across.title)
    _set_scale(chart.x_axis, across)
    chart.x_axis.majorGridlines = None
    _frame(chart, title, plots, scale)
    assert isinstance(chart.x_axis, NumericAxis)
    chart.x_axis.crossBetween = chart.y_axis.crossBetween = "midCat"
    return chart


def fan(
    title: str,
    dates: str,
    layers: Sequence[str],
    plots: Sequence[Plot],
    scale: Scale = AMOUNTS,
    across: Scale = MONTHS,
    *,
    every: int | None = None,
) -> AreaChart:
    """Return bands of 50%, 80% and 90% in one hue, under lines such as the history, the forecast and a threshold.

    The six `layers` are the 5th percentile, then the rises from it to the 10th, 25th, 75th, 90th and 95th. Areas stack
    by plain addition, so the first may be negative. To join the history, give its rows their value and rises of 0.
    With `every`, the `dates` are evenly spaced labels, of which one in so many is shown.
    """
    faint, pale, mid = styles.FAINT_GREEN, styles.PALE_GREEN, styles.MID_GREEN
    looks = [("", None), ("90% range", faint), ("80%", pale), ("50%", mid), ("", pale), ("", faint)]
    bands = [Plot(name, layer, colour) for layer, (name, colour) in zip(layers, looks, strict=True)]
    chart, over = AreaChart(grouping="stacked"), LineChart()
    periods = (_words if every else _numbers)(dates)
    chart.series = [_filled(band, index, periods) for index, band in enumerate(bands)]
    over.series = [_drawn(plot, index, periods) for index, plot in enumerate(plots, start=len(bands))]
    if every:
        _label_axis(chart.x_axis, across.title, every)
    else:
        chart.x_axis = _date_axis(across)
    over.x_axis = chart.x_axis
    _frame(chart, title, [*bands, *plots], scale)
    chart.y_axis.crossBetween = "midCat"
    over.y_axis, over.varyColors = chart.y_axis, False
    chart += over
    return chart


def name_first_point(series: Series, paper: str, ink: str) -> None:
    """Write a series' name in a box over its first point."""
    box = GraphicalProperties(solidFill=paper, ln=LineProperties(solidFill=paper))
    label = DataLabel(0, spPr=box, txPr=_lettering(10, ink), dLblPos="ctr", showSerName=True, **_NAME_ONLY)
    series.dLbls = DataLabelList([label], showSerName=False, **_NAME_ONLY)


def label_on_right(series: Series, cell: str) -> None:
    """Write a cell's text in small letters beside a series of one point."""
    series.tx = SeriesLabel(StrRef(cell))
    lettering = _lettering(8, styles.INK)
    lettering.bodyPr.wrap = "none"
    series.dLbls = DataLabelList(txPr=lettering, dLblPos="r", showSerName=True, **_NAME_ONLY)


def _lettering(size: int, colour: str = styles.GREY, bold: bool = False, turn: int = 0) -> RichText:
    letters = CharacterProperties(sz=100 * size, b=bold, solidFill=colour, latin=Font(typeface=styles.TYPEFACE))
    return RichText(RichTextProperties(rot=turn), p=[Paragraph(ParagraphProperties(defRPr=letters), r=[])])


def _title(cell: str, lettering: RichText) -> Title:
    return Title(Text(StrRef(cell)), overlay=False, txPr=lettering)


def _axis_title(cell: str, turn: int = 0) -> Title | None:
    return _title(cell, _lettering(10, turn=turn)) if cell else None


def _words(cells: str) -> AxDataSource:
    return AxDataSource(strRef=StrRef(cells))


def _numbers(cells: str) -> AxDataSource:
    return AxDataSource(numRef=NumRef(cells))


def _series(plot: Plot, index: int, labels: AxDataSource | None) -> Series:
    name = SeriesLabel(StrRef(plot.name)) if "!$" in plot.name else SeriesLabel(v=plot.name or " ")
    return Series(idx=index, order=index, tx=name, cat=labels, val=NumDataSource(NumRef(plot.values)))


def _paint(colour: str | None) -> GraphicalProperties:
    return GraphicalProperties(solidFill=colour, noFill=colour is None, ln=LineProperties(noFill=True))


def _filled(plot: Plot, index: int, labels: AxDataSource) -> Series:
    series = _series(plot, index, labels)
    series.spPr = _paint(plot.colour)
    return series


def _drawn(plot: Plot, index: int, labels: AxDataSource | None) -> Series:
    series = _series(plot, index, labels)
    dashed, joined = plot.look == "dashes", plot.look != "dots" and plot.colour is not None
    line = LineProperties(w=int((1.25 if dashed else 1.75) * _POINT), prstDash="dash" if dashed else "solid")
    line.solidFill, line.noFill = (plot.colour, False) if joined else (None, True)
    series.spPr, series.smooth = GraphicalProperties(ln=line), False
    series.marker = Marker("circle", 5, _paint(plot.colour)) if plot.look.startswith("dot") else Marker("none")
    return series


class _Figures(DataLabelList):
    """openpyxl's own labels cannot say that their number format replaces that of the cells."""

    numFmt = Typed(expected_type=NumFmt, allow_none=True)  # type: ignore[assignment]
    __elements__ = DataLabelList.__elements__
    __nested__ = tuple(name for name in DataLabelList.__nested__ if name != "numFmt")


def _figures(number_format: str) -> DataLabelList:
    labels = _Figures(txPr=_lettering(10, styles.INK), dLblPos="outEnd", showVal=True)
    labels.numFmt = NumFmt(number_format, sourceLinked=False)
    labels.showLegendKey = labels.showCatName = labels.showSerName = labels.showPercent = labels.showBubbleSize = False
    return labels


def _label_axis(axis: _BaseAxis, title: str, every: int | None = None) -> None:
    axis.delete, axis.axPos, axis.tickLblPos = False, "b", "low"
    axis.title, axis.txPr = _axis_title(title), _lettering(10)
    axis.spPr = GraphicalProperties(ln=LineProperties(solidFill=styles.GREY))
    if isinstance(axis, TextAxis):
        axis.tickLblSkip = axis.tickMarkSkip = every
    if every and every > 1:
        axis.txPr = _lettering(10, turn=_SLIGHT_TURN)


def _date_axis(scale: Scale) -> DateAxis:
    axis = DateAxis(axId=10, crossAx=100, auto=False, baseTimeUnit="days", majorUnit=1, majorTimeUnit="months")
    _label_axis(axis, scale.title)
    _set_scale(axis, scale)
    axis.txPr = _lettering(10, turn=_SLIGHT_TURN)
    return axis


def _set_scale(axis: _BaseAxis, scale: Scale) -> None:
    axis.numFmt = NumFmt(scale.number_format, sourceLinked=False)
    axis.scaling.min, axis.scaling.max = scale.least, scale.most


def _frame(
    chart: AreaChart | BarChart | LineChart | ScatterChart, title: str, plots: Sequence[Plot], scale: Scale
) -> None:
    """Give a chart its title, its scale of values, and a legend if it has several named series."""
    chart.varyColors = chart.roundedCorners = False
    chart.title = _title(title, _lettering(12, styles.INK, bold=True))
    chart.graphical_properties = _paint(styles.WHITE)
    unnamed = [LegendEntry(index, delete=True) for index, plot in enumerate(plots) if not plot.name]
    legend = Legend("b", unnamed, overlay=False, txPr=_lettering(10))
    chart.legend = legend if len(plots) - len(unnamed) > 1 else None

    up = chart.y_axis
    up.delete, up.tickLblPos, up.crossBetween = False, "low", "between"
    up.title, up.txPr = _axis_title(scale.title, _UPRIGHT), _lettering(10)
    up.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    up.majorGridlines = ChartLines(GraphicalProperties(ln=LineProperties(solidFill=styles.LINE, w=_POINT // 2)))
    _set_scale(up, scale)
