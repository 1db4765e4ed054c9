"""A history period by period: the latest actuals, beside the forecasts that follow them."""

from dataclasses import replace

from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.grids import DAY, Field, grid
from xlfuncs.reports.parts.history import History, period_text
from xlfuncs.reports.parts.summary import Summary
from xlfuncs.reports.parts.tab import Content
from xlfuncs.reports.parts.workings import Workings

# With a year on each side, a month stands beside the same month of last year.
_SHOWN = 12
_INDENT = 3


def show(page: Summary, tab: Workings, history: History) -> None:
    """Add the table to the Summary. Its figures share one scale and one number of decimals."""
    _list_actuals(tab, history)
    tab.step("ListedSize", "Largest figure listed", "=MAX(ListedActuals,AheadHighs,-MIN(ListedActuals,AheadLows))")
    tab.step("ListedScale", "What the figures are divided by", "=IF(ListedSize<10^6,1,IF(ListedSize<10^9,10^3,10^6))")
    decimals = "=IF(ListedSize=0,0,MAX(0,MIN(15,Digits-1-INT(LOG10(ListedSize/ListedScale)))))"
    tab.step("ListedDecimals", "Their decimals", decimals, styles.GENERAL)

    scale = 'IF(ListedScale=1,"",IF(ListedScale=10^3,", in thousands",", in millions"))'
    page.section(f'=IF(InputsValid,"Sales by "&PeriodName&InUnits&{scale},"Sales by period")')
    page.put(0, "Latest", styles.HEADING, 2)
    page.put(2, "Actual", styles.NUMBER_HEADING, 2)
    page.put(4, "To come", replace(styles.HEADING, indent=_INDENT), 3)
    page.put(7, "Forecast", styles.NUMBER_HEADING, 2)
    page.put(9, '=LevelText&" range"', styles.NUMBER_HEADING, 3)
    page.next_row()
    page.next_row(3)
    for row in range(1, _SHOWN + 1):
        past, ahead = f'IF({row}>PeriodCount,"",{{}})', f'IF({row}>Horizon,"",{{}})'
        actual = f'IF(ISNUMBER(INDEX(ListedActuals,{row})),{_figure("ListedActuals", row)},"missing")'
        page.listed(0, past.format(period_text(f"INDEX(ListedDates,{row})")), 2, styles.LABEL)
        page.listed(2, past.format(actual), 2, styles.NUMBER)
        coming = period_text(f"INDEX(AheadDates,{row})")
        page.listed(4, ahead.format(coming), 3, replace(styles.LABEL, indent=_INDENT))
        page.listed(7, ahead.format(_figure("AheadForecasts", row)), 2, styles.NUMBER)
        ends = f'{_figure("AheadLows", row)}&" to "&{_figure("AheadHighs", row)}'
        page.listed(9, ahead.format(ends), 3, styles.NUMBER)
        page.next_row(15)


def _list_actuals(tab: Workings, history: History) -> None:
    tab.section("The latest periods")
    fields = [
        Field("ListedRows", "Row among the periods", number_format=styles.GENERAL),
        Field("ListedDates", "Date", number_format=DAY),
        Field("ListedActuals", "Actual"),
    ]
    rows: list[dict[str, Content]] = [
        {"ListedRows": f"=1+MIN(PeriodCount,{row}+MAX(0,PeriodCount-{_SHOWN}))"} for row in range(1, _SHOWN + 1)
    ]
    rows[0]["ListedDates"] = tab.when_valid(f"INDEX({history.call('FORECAST_PERIODS')},ListedRows,{{1,5}})")
    grid(tab, fields, rows)


def _figure(column: str, row: int) -> str:
    return f"FIXED(INDEX({column},{row})/ListedScale,ListedDecimals)"
