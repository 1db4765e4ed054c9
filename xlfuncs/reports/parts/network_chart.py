"""A picture of a Bayesian network, as a native chart that follows the cells."""

from openpyxl.chart import ScatterChart

from xlfuncs.engine.networks.drawing import HEIGHT, POINTS_PER_ARROW, WIDTH
from xlfuncs.reports.parts import charts, styles
from xlfuncs.reports.parts.workings import Workings, shortened

_LINE_WIDTH = 12_700
_COLUMN_WIDTH = 20


def graph_chart(tab: Workings, nodes: str, most: int, title: str) -> ScatterChart:
    """Write the points that draw the range named Network, and return their chart.

    `nodes` names cells that list up to `most` different nodes to draw. The first stands out.
    """
    tab.sheet.sheet_format.defaultColWidth = _COLUMN_WIDTH
    tab.section("The picture")
    caption = tab.caption("Title", title, "No picture until the check passes")
    tab.step("LabelEnd", "Characters kept at each end of a long label", 9, styles.GENERAL)
    tab.line("Each pair of columns is a node: its label, its name, its place and the arrows into it.", styles.NOTE)
    labels = []
    for column in range(0, 2 * most, 2):
        name = tab.address(column, rows=2).partition(":")[2]
        label = f'=IF(InputsValid," "&{shortened(name, "LabelEnd")}&" ","")'
        labels.append(tab.reference(tab.put(column, label, styles.PROSE)))
    tab.next_row()
    tab.put(0, tab.when_valid(f"BAYESNET_GRAPH(Network,{nodes})"), styles.PROSE)
    tab.next_row()
    # Cells that the points do not reach stay truly empty, and so are not plotted.
    points = 1 + POINTS_PER_ARROW * (most - 1)
    columns = [tab.reference(tab.address(column, rows=points)) for column in range(2 * most)]
    tab.row += points
    plots = [
        charts.Plot(label, up, styles.GREY, across=across)
        for label, across, up in zip(labels, columns[::2], columns[1::2], strict=True)
    ]
    chart = charts.scatter(caption, "", plots, charts.Scale(least=0, most=WIDTH), charts.Scale(least=0, most=HEIGHT))
    chart.legend = chart.y_axis.majorGridlines = None
    chart.x_axis.delete = chart.y_axis.delete = True
    for index, series in enumerate(chart.series):
        series.spPr.ln.w = _LINE_WIDTH
        charts.name_first_point(series, *((styles.PALE_GREEN, styles.INK) if index else (styles.GREEN, styles.WHITE)))
    return chart
