"""A distribution drawn as a curve, with its lower tail shaded."""

from openpyxl.chart import AreaChart
from openpyxl.utils import absolute_coordinate

from xlfuncs.reports.parts import charts, styles
from xlfuncs.reports.parts.workings import Workings, suffix, thousands_in

_TICKS = 10
_POINTS_PER_TICK = 20
_SMALL_CHANCE = "0.000%"


def density_chart(tab: Workings, distribution: str, shaded: str, title: str, axis_title: str) -> AreaChart:
    """Write the points at the foot of the Workings, and return their chart.

    `distribution` and `shaded`, the chance to shade, are defined names. The titles are formulas.
    """
    tab.section("The chart")
    captions = tab.caption("Title", title), tab.caption("Axis", axis_title, " ")
    _choose_ticks(tab, distribution)

    count = _TICKS * _POINTS_PER_TICK + 1
    heading = absolute_coordinate(tab.address(1))
    tab.headings("Label", "Value", "Chance before", "Shaded", "The rest")
    labels, tail, rest = (tab.reference(tab.address(column, rows=count)) for column in (0, 3, 4))
    tab.define("Points", tab.address(1, rows=count + 1))
    # Each height is the chance of landing nearest that point, which stays finite where a density does not.
    for point in range(count + 1):
        value, before, after = tab.address(1), tab.address(2), tab.address(2, rows=2).partition(":")[2]
        label = f'=IF(InputsValid,FIXED({value}/1000^TickPower,TickDecimals)&{suffix("TickPower")},"")'
        contents = [
            f"=PointSpace*(FirstPoint+ROW()-ROW({heading})-1)",
            None if point else f"=PROB_BELOW({distribution},Points-PointSpace/2)",
            f"=IF(AVERAGE({before},{after})<{shaded},{after}-{before},0)" if point < count else None,
            f"={after}-{before}-{tab.address(3)}" if point < count else None,
        ]
        tab.table_row(None if point % _POINTS_PER_TICK else label, contents, [styles.AMOUNT, *[_SMALL_CHANCE] * 3])
    layers = [("Shaded", tail, styles.ORANGE), ("The rest", rest, styles.PALE_GREEN)]
    return charts.areas(*captions, labels, layers, _POINTS_PER_TICK)


def _choose_ticks(tab: Workings, distribution: str) -> None:
    """Add the steps that pick round ticks, since an area chart has no numeric axis to do so."""
    tab.step("Tail", "Share left out at each end", 0.002, styles.PERCENT)
    tab.step("ChartFrom", "Lowest value to show", f"=DIST_PERCENTILE({distribution},Tail)")
    tab.step("ChartTo", "Highest value to show", f"=DIST_PERCENTILE({distribution},1-Tail)")
    tab.step("TickCount", "Spaces between ticks", _TICKS, styles.GENERAL)
    tab.step("TickLeast", "Least space that covers them", "=(ChartTo-ChartFrom)/(TickCount-1)")
    tab.step("TickOrder", "Its power of 10", "=INT(LOG10(TickLeast))", styles.GENERAL)
    tab.step(
        "TickHalves", "Halves of that power in a round space", "=ROUNDUP(2*TickLeast/10^TickOrder,0)", styles.GENERAL
    )
    tab.step("TickPower", "Power of 1,000 on the axis", f"={thousands_in('MAX(-ChartFrom,ChartTo)')}", styles.GENERAL)
    tab.step("TickDecimals", "Decimals on the axis", "=MAX(0,3*TickPower-TickOrder+MOD(TickHalves,2))", styles.GENERAL)
    tab.step("TickPoints", "Points for each tick", _POINTS_PER_TICK, styles.GENERAL)
    tab.step("PointSpace", "Space between points", "=TickHalves/2*10^TickOrder/TickPoints")
    first = "=TickPoints*INT(ChartFrom/PointSpace/TickPoints)"
    tab.step("FirstPoint", "First point, in spaces from zero", first, styles.GENERAL)
