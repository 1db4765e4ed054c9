"""The index of a batch: one line for each unit, failures first."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple
from urllib.parse import quote

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from xlfuncs.cells.values import Rows, Value
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.books import new_book, saved
from xlfuncs.reports.parts.grids import MEASURED
from xlfuncs.reports.parts.tab import Tab, store
from xlfuncs.workbook import Book
from xlfuncs.workbook import report_names as names

_FAILED = replace(styles.TERM, colour=styles.WHITE, background=styles.RED, align="center")
_PASSED = replace(styles.LABEL, colour=styles.GREEN, align="center")
_WORDS = replace(styles.LABEL, indent=1)
_LINK = replace(_WORDS, colour=styles.GREEN, underline=True)
_NO_LINK = replace(_WORDS, colour=styles.GREY)
_TALLEST_ROW = 409
_MOST_DECIMALS = 6


class Line(NamedTuple):
    """A unit. `file` is the name of its report, unless none could be made."""

    unit: str
    file: str | None
    headline: str
    results: Mapping[str, Value | Rows]
    problems: Sequence[str]


def invented_results(book: Book) -> list[str]:
    """Return the names of a calculated report's results that the index leaves out."""
    return re.findall(r"[\w.]+", str(book.get(names.INVENTED))) if names.has(book, names.INVENTED) else []


def index(lines: Sequence[Line], by: str, summary: str, remarks: Sequence[str], source: Book) -> bytes:
    """Return the workbook. Each result is shown as it is in the `source` of the reports."""
    columns = _result_columns(lines, source)
    widths = [_width([by, *(line.unit for line in lines)]), 10, 62]
    widths += [max(15, _width([name, *(line.results.get(name) for line in lines)])) for name in columns]
    widths.append(_width(["Report", *(line.file for line in lines)]))
    book = new_book("Index of reports")
    if source.model.date1904:
        book.epoch = CALENDAR_MAC_1904
    tab = Tab(book, "Index", widths)
    tab.sheet.page_setup.orientation = "landscape"

    failed = any(line.problems for line in lines)
    _put(tab, 0, summary, replace(styles.TITLE, colour=styles.RED) if failed else styles.TITLE, len(widths))
    tab.next_row(26)
    _put(tab, 0, "\n".join(remarks).strip(), styles.NOTE, len(widths))
    tab.next_row(min(sum(map(tab.height_of, remarks)), _TALLEST_ROW))
    headings = [(by, styles.HEADING), ("Check", replace(styles.HEADING, align="center"))]
    headings.append(("Headline, or what is wrong" if failed else "Headline", styles.SIDE_HEADING))
    headings += [
        (_in_words(name), styles.SIDE_HEADING if style is _WORDS else styles.NUMBER_HEADING)
        for name, style in columns.items()
    ]
    for column, (heading, style) in enumerate([*headings, ("Report", styles.SIDE_HEADING)]):
        _put(tab, column, heading, style)
    tab.sheet.print_title_rows = f"{tab.row}:{tab.row}"
    tab.next_row()
    tab.sheet.freeze_panes = f"C{tab.row}"
    for line in sorted(lines, key=lambda line: not line.problems):
        _write_line(tab, line, columns)
    return saved(book)


def _result_columns(lines: Sequence[Line], source: Book) -> dict[str, styles.Style]:
    """Return the style of each result that gets a column. Ranges, and results that no unit has, get none."""
    columns = {}
    for name in dict.fromkeys(name for line in lines for name in line.results):
        values = [line.results.get(name) for line in lines if not line.problems]
        if numbers := [value for value in values if isinstance(value, float)]:
            code = source.number_format(name)
            code = BUILTIN_FORMATS.get(code, styles.GENERAL) if isinstance(code, int) else code
            columns[name] = styles.NUMBER.showing(_even_format(numbers) if code in (styles.AMOUNT, MEASURED) else code)
        elif any(isinstance(value, str | bool) and value != "" for value in values):
            columns[name] = _WORDS
    return columns


def _even_format(amounts: Sequence[float]) -> str:
    """Return one number format for a column, with decimals that suit its median amount."""
    usual = median([abs(amount) for amount in amounts if amount] or [100])
    decimals = min(2 - math.floor(math.log10(usual)), _MOST_DECIMALS)
    return f"#,##0.{'0' * decimals}" if decimals > 0 else "#,##0"


def _write_line(tab: Tab, line: Line, columns: Mapping[str, styles.Style]) -> None:
    # The figures of a report that has failed its check are not to be read.
    results = {} if line.problems else line.results
    cells: list[tuple[Value | Rows, styles.Style]] = [
        (line.unit, styles.TERM),
        ("Failed", _FAILED) if line.problems else (names.PASSED, _PASSED),
        (line.problems[0] if line.problems else line.headline, _WORDS),
        *((results.get(name), _without_certainty(results.get(name), style)) for name, style in columns.items()),
        (line.file or "none", _LINK if line.file else _NO_LINK),
    ]
    for column, (value, style) in enumerate(cells):
        address = _put(tab, column, value, style)
    if line.file:
        tab.sheet[address].hyperlink = quote(line.file)
    needs = (
        len(value) / (width - 3) for (value, _), width in zip(cells, tab.widths, strict=True) if isinstance(value, str)
    )
    tab.next_row(min(8 + 15 * math.ceil(max(needs)), _TALLEST_ROW))


def _without_certainty(value: Value | Rows, style: styles.Style) -> styles.Style:
    """Show a share that would round to 0% or 100% as a far tail. The cell keeps its number."""
    percent = re.fullmatch(r"0\.?(0*)%", style.number_format)
    if percent and isinstance(value, float) and 0 <= min(value, 1 - value) < 0.005 / 10 ** len(percent[1]):
        return style.showing('"<1%"' if value < 0.5 else '">99%"')
    return style


def _put(tab: Tab, column: int, value: Value | Rows, style: styles.Style, span: int = 1) -> str:
    """Write a value, where text stays text even if it starts with =."""
    address = tab.put(column, None, style, span)
    assert not isinstance(value, list)
    store(tab.sheet[address], value)
    return address


def _in_words(name: str) -> str:
    """Return YearForecast as Year forecast, and EBITDALow as EBITDA low."""
    return re.sub("(?<=[A-Za-z])[A-Z](?=[a-z])", lambda letter: f" {letter[0].lower()}", name)


def _width(values: Sequence[Value | Rows]) -> float:
    return min(max(len(value) for value in values if isinstance(value, str)) + 4, 36)
