"""The charts of a forecast's review: each date's totals, and its highest and lowest residual."""

from xlfuncs.reports.parts import charts, styles
from xlfuncs.reports.parts.charts import Plot
from xlfuncs.reports.parts.grids import DAY
from xlfuncs.reports.parts.styles import AMOUNT, GENERAL
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.workings import Workings

CHARTED = 120
"""The most dates that the charts show: ten years of months."""


def draw(page: Summary, tab: Workings) -> None:
    """Add both charts to the page, and their points to the Workings."""
    tab.section("The charts")
    _write_dates(tab)
    tab.step("ChartDates", "Dates that they show", '=COUNTIF(DatesBack,">0")', GENERAL)
    earlier = "SUM(Scored*(Data[Date]<INDEX(DatesBack,ChartDates)))>0"
    tab.step("Latest", "Said when that is not all", f'{{=IF({earlier}," (latest "&ChartDates&" dates)","")}}')
    tab.step("Largest", "Largest total of actuals", "=MAX(MAX(ActualsBack),-MIN(ActualsBack))")
    tab.chart_unit("AmountUnit", "Largest")
    tab.chart_unit("ResidualUnit", "WorstGap1")
    up, off = (tab.caption("Scale", f'="{name}"&{name}UnitText', " ") for name in ("Amount", "Residual"))
    high = '="The forecast was too high in "&FIXED(RowsHigh,0)&" of "&FIXED(RowsUsed,0)'
    record = tab.caption("Title", f'{high}&IF(SeveralUnits," rows"," periods")&Latest')
    what = 'IF(SeveralUnits,"The units furthest over and under: ","Actual minus forecast: ")'
    within = 'ROUND(100*Level,4)&IF(SeveralUnits,"% of all","%")&" were within \N{PLUS-MINUS SIGN}"&BadMissText'
    residuals = tab.caption("Title", f"={what}&{within}&InUnits&Latest")

    dates, actual, forecast, highest, lowest = _write_points(tab)
    both = [Plot("Actual", actual, styles.INK), Plot("Forecast", forecast, styles.MID_GREEN)]
    page.charts(charts.lines(record, dates, both, charts.scaled(up), dates=charts.MONTHS), rows=11)
    dots = [Plot("", gaps, styles.ORANGE, "dots") for gaps in (highest, lowest)]
    chart = charts.lines(residuals, dates, dots, charts.scaled(off), dates=charts.MONTHS)
    chart.legend = None
    page.charts(chart, rows=9)


def _write_dates(tab: Workings) -> None:
    """List the dates from the latest back, each with its totals. Past the first date, they are 0."""
    tab.headings("Dates from the latest", "Date", "Actual", "Forecast")
    for column, name in enumerate(("DatesBack", "ActualsBack", "ForecastsBack"), 1):
        tab.define(name, tab.address(column, rows=CHARTED))
    date = "{=IF(InputsValid,MAX(IF(Scored,Data[Date],0)),NA())}"
    for back in range(1, CHARTED + 1):
        day = tab.address(1)
        totals = (
            f"=IF({day}=0,0,SUMPRODUCT(Scored*(Data[Date]={day}),Data[{name}]))" for name in ("Actual", "Forecast")
        )
        tab.table_row(back, [date, *totals], [f"{DAY};;", AMOUNT, AMOUNT])
        date = f"{{=IF({day}=0,0,MAX(IF(Scored*(Data[Date]<{day}),Data[Date],0)))}}"


def _write_points(tab: Workings) -> list[str]:
    """Write the points in order of date, with spare ones repeating the last, and return a reference to each column."""
    tab.headings("Date", "Actual", "Forecast", "Highest residual", "Lowest residual")
    references = [tab.reference(tab.address(column, rows=CHARTED)) for column in range(5)]
    for point in range(CHARTED):
        back, day = f"MAX(1,ChartDates-{point})", tab.address(0)
        totals = (f"=INDEX({name},{back})/AmountUnit" for name in ("ActualsBack", "ForecastsBack"))
        ends = (f'{{={end}(IF(Data[Date]={day},Gaps,""))/ResidualUnit}}' for end in ("MAX", "MIN"))
        tab.table_row(f"=INDEX(DatesBack,{back})", [*totals, *ends], [AMOUNT] * 4)
        tab.sheet[day].number_format = DAY
    return references
