"""A history's charts: the fan of its forecast, and its decomposition. Spare rows repeat the nearest period."""

from itertools import pairwise

from openpyxl.chart import AreaChart, LineChart

from xlfuncs.reports.parts import charts, styles
from xlfuncs.reports.parts.charts import Plot
from xlfuncs.reports.parts.grids import DAY, Field, cells_of, grid
from xlfuncs.reports.parts.history import MOST_AHEAD, History
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.parts.workings import Workings

_PAST = 48
# An axis has one number format. The calendar repeats after 400 years, so days are drawn then, and shown with no year.
_FOUR_CENTURIES = 146_097
_DATES = charts.Scale(f'[>{_FOUR_CENTURIES}]d mmm"  ";mmm yy"  "')  # The spaces keep labels apart.


def word_parts(tab: Workings) -> None:
    """Add the wording of the trend and the season. It belongs under the heading of the amounts."""
    tab.amount_text("TrendNowText", "Trend in the last period", "TrendNow", negligible="Noise")
    tab.amount_text("TrendThenText", "Trend in the first period drawn", "TrendThen", negligible="Noise")
    tab.amount_text("SwingText", "Season, from low to peak", "Swing", "2", negligible="Noise")


def draw(
    tab: Workings, history: History, title: str, line: str, ahead: int = MOST_AHEAD, drawn_if: str = ""
) -> tuple[AreaChart, LineChart, LineChart]:
    """Write the points, and return the fan, the trend and the season.

    `line` names an input to draw across the fan. With the condition `drawn_if`, the title must say what the line is,
    since a legend cannot drop an entry while it runs.
    """
    tab.section("The charts")
    trend = '="The trend went from "&TrendThenText&" to "&TrendNowText'
    season = '=IF(Swing>Noise,"The season swings by "&SwingText,"No season was found")'
    titles = [tab.caption(label, formula) for label, formula in [("Fan", title), ("Trend", trend), ("Season", season)]]
    unit = tab.caption("Season's scale", '="Amount"&SeasonUnitText', " ")
    shift = f"=IF(DaysInFirst=1,{_FOUR_CENTURIES},0)"
    tab.step("AxisShift", "Added to days, so that the axis shows them", shift, styles.GENERAL)
    _decompose(tab, history)
    _bands(tab, history, ahead)
    _layers(tab, line, ahead, drawn_if)

    def plot(label: str, name: str, colour: str) -> Plot:
        return Plot(label, cells_of(tab, name), colour)

    actual, past = plot("Actual", "PastActuals", styles.INK), cells_of(tab, "PastDates")
    over = [
        Plot("" if drawn_if else line, cells_of(tab, "FanLine"), styles.ORANGE, "dashes"),
        actual,
        plot("Forecast", "FanForecasts", styles.GREEN),
    ]
    layers = [cells_of(tab, name) for name in charts.FAN_LAYERS]
    smooth = [plot("Actual", "PastActuals", styles.PALE_GREEN), plot("Trend", "PastTrends", styles.GREEN)]
    rest = [plot("Unexplained", "PastRests", styles.PALE_GREEN), plot("Season", "PastSwings", styles.GREEN)]
    return (
        charts.fan(titles[0], cells_of(tab, "FanDates"), layers, over, across=_DATES),
        charts.lines(titles[1], past, smooth, dates=_DATES),
        charts.lines(titles[2], past, rest, charts.scaled(unit), dates=_DATES),
    )


def _decompose(tab: Workings, history: History) -> None:
    tab.section("The decomposition of the latest periods")
    parts = history.call("DECOMPOSE")
    tab.step("TrendThen", "Trend in the first period drawn", "=INDEX(PastTrends,1)")
    tab.step("TrendNow", "Trend in the last period", "=INDEX(PastTrends,ROWS(PastTrends))")
    tab.step("Swing", "Season, from low to peak", "=MAX(PastSeasons)-MIN(PastSeasons)")
    tab.chart_unit("SeasonUnit", "MAX(Swing/2,MAX(PastResiduals),-MIN(PastResiduals))")
    tab.step("Noise", "Size of a rounding error", "=MAX(MAX(PastActuals),-MIN(PastActuals))/10^9")
    fields = [
        Field("PastDates", "Date on the axis", number_format=DAY),
        Field("PastSteps", "Periods before the next", number_format=styles.GENERAL),
        Field("PastTrends", "Trend"),
        Field("PastSeasons", "Season"),
        Field("PastResiduals", "Residual"),
        Field("PastRests", "Residual as drawn", "=N({PastResiduals})/SeasonUnit"),
        Field("PastSwings", "Season as drawn", "={PastSeasons}/SeasonUnit"),
        Field("PastActuals", "Actual", "={PastTrends}+{PastSeasons}+N({PastResiduals})"),
    ]
    rows: list[dict[str, Content]] = [{"PastSteps": f"=MIN({back},PeriodCount)"} for back in range(_PAST, 0, -1)]
    dates = f"INDEX({history.call('FORECAST_PERIODS')},PeriodCount+2-PastSteps,1)"
    rows[0]["PastDates"] = tab.when_valid(f"AxisShift+{dates}")
    latest = "INDEX(_xlpm.parts,ROWS(_xlpm.parts)+1-PastSteps,{1,2,3})"
    rows[0]["PastTrends"] = tab.when_valid(f"_xlfn.LET(_xlpm.parts,{parts},{latest})")
    grid(tab, fields, rows)


def _bands(tab: Workings, history: History, ahead: int) -> None:
    tab.section("Percentiles of each period ahead")
    fields = [Field("BandSteps", "Periods ahead", number_format=styles.GENERAL)]
    rows: list[dict[str, Content]] = [{"BandSteps": f"=MIN({step + 1},Horizon)"} for step in range(ahead)]
    for level in 90, 80, 50:
        fields += [Field(f"BandLow{level}", f"{level}% low"), Field(f"BandHigh{level}", f"{level}% high")]
        table = history.call("FORECAST_TABLE", "Horizon", f"{level}%")
        rows[0][f"BandLow{level}"] = tab.when_valid(f"INDEX({table},BandSteps+1,{{3,4}})")
    grid(tab, fields, rows)


def _layers(tab: Workings, line: str, ahead: int, drawn_if: str) -> None:
    tab.section("The fan, as layers that stack")
    # A formula cannot leave a point out. So a line that is not wanted hides under the history and the forecast.
    beneath = "IF(ISNUMBER({FanForecasts}),{FanForecasts},{FanBase})"
    fields = [
        Field("FanDates", "Date on the axis", number_format=DAY),
        Field("FanForecasts", "Forecast"),
        Field("FanLine", line, f"=IF({drawn_if},{line},{beneath})" if drawn_if else f"={line}"),
        *(Field(name, heading, 0) for name, heading in charts.FAN_LAYERS.items()),
    ]
    rows: list[dict[str, Content]] = [
        {"FanDates": f"=INDEX(PastDates,{row})", "FanBase": f"=INDEX(PastActuals,{row})"} for row in range(1, _PAST + 1)
    ]
    rows[-1]["FanForecasts"] = "={FanBase}"
    for row in range(1, ahead + 1):
        step = f"INDEX(BandSteps,{row})"
        edges = [f"INDEX(Band{edge},{row})" for edge in ("Low90", "Low80", "Low50", "High50", "High80", "High90")]
        rises = [f"={edges[0]}", *(f"={upper}-{lower}" for lower, upper in pairwise(edges))]
        period = {"FanDates": f"=AxisShift+INDEX(AheadDates,{step})", "FanForecasts": f"=INDEX(AheadForecasts,{step})"}
        rows.append({**period, **dict(zip(charts.FAN_LAYERS, rises, strict=True))})
    grid(tab, fields, rows)
