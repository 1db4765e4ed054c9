"""The About tab: how to read the workbook, which names hold its results, and what made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from openpyxl import Workbook

from xlfuncs.reports.parts import heading, styles
from xlfuncs.reports.parts.data import Data
from xlfuncs.reports.parts.summary import ORIGIN
from xlfuncs.reports.parts.tab import ALL_PASSED, Tab
from xlfuncs.version import __version__
from xlfuncs.workbook import report_names as names

_HASH_DIGITS, _HASH_SHOWN = 64, 12
"""The length of a SHA-256, and how much of it a page shows."""


@dataclass(frozen=True)
class About:
    """What a template says of itself. `period` is a formula."""

    purpose: str
    notes: Mapping[str, str]
    results: Mapping[str, str]
    seed: str
    period: str
    working_tabs: Sequence[str]
    empty_when: Mapping[str, str]


def write_about(book: Workbook, about: About, tables: Mapping[str, Data]) -> None:
    """Add the About tab."""
    tab = Tab(book, "About", [24, 78])
    tab.sheet.page_setup.fitToHeight = 1
    tab.title("About", about.purpose)
    tab.section("How to read it")
    for topic, note in about.notes.items():
        _entry(tab, topic, note)
    tab.section("Named results")
    tab.define(names.RESULTS, tab.address(0, rows=len(about.results)))
    for name, meaning in about.results.items():
        _entry(tab, name, meaning)
    for table, data in tables.items():
        _columns(tab, table, data)
    tab.section("The pages")
    _entry(tab, "Unit", None, names.UNIT)
    tab.put(0, "Period", styles.TERM)
    tab.put(1, about.period, styles.LABEL, name=heading.PERIOD)
    tab.next_row()
    unprinted = ", ".join(about.working_tabs)
    empty = "".join(f'&IF(IF({ALL_PASSED},{test},FALSE),", {page}","")' for page, test in about.empty_when.items())
    _entry(tab, "Printed only on request", f'="{unprinted}"{empty}' if empty else unprinted, names.WORKINGS)
    tab.section("What made it")
    _entry(tab, "xlfuncs version", __version__, names.VERSION)
    _entry(tab, "Source", "figures typed into this workbook", names.SOURCE)
    _entry(tab, "SHA-256 of the source", None, names.FINGERPRINT)
    _entry(tab, "Seed", about.seed, "ReportSeed")
    _entry(tab, "Set for this report", None, names.SETTINGS, lines=3)
    # Each table has a line in these cells. Any but the first starts with its name, and so may wrap.
    lines = 2 * len(tables) - 1
    _entry(tab, "Data file", "none", names.DATA_SOURCE, lines)
    _entry(tab, "SHA-256 of the data", None, names.DATA_FINGERPRINT, lines)
    _entry(tab, "Options for the data", None, names.DATA_OPTIONS, lines + 1)
    _entry(tab, "How the data was read", None, names.DATA_NOTES, lines=21)  # Excel allows a row no more.
    _entry(tab, "Why it failed, if it did", None, names.REFUSAL, lines=3)
    tab.put(0, "Source on each page", styles.TERM)
    tab.put(1, _origin(), styles.LABEL, name=ORIGIN)
    tab.next_row(tab.height_of("", 1) * 2)


def _origin() -> str:
    """Return the formula that names the figures' source: the first data file, or else the workbook that holds them."""
    files, hashes = names.DATA_SOURCE, names.DATA_FINGERPRINT
    name = f"LEFT({files},FIND(CHAR(10),{files}&CHAR(10))-1)"
    digits = f"MID({hashes},FIND(CHAR(10),{hashes}&CHAR(10))-{_HASH_DIGITS},{_HASH_SHOWN})"
    others = f'LEN({files})-LEN(SUBSTITUTE({files},CHAR(10),""))'
    more = f'IF({others}=0,"",", and "&({others})&" more "&IF({others}=1,"file","files")&" named in About")'
    data = f'{name}&", SHA-256 "&{digits}&{more}'
    own = f'{names.SOURCE}&IF({names.FINGERPRINT}="","",", SHA-256 "&LEFT({names.FINGERPRINT},{_HASH_SHOWN}))'
    return f'=IF({hashes}="",{own},{data})'


def _columns(tab: Tab, table: str, data: Data) -> None:
    tab.section("Columns that a data file fills" + ("" if table == names.TABLE else f" in the table {table}"))
    taken = [column for column in data.columns if column.required or column.kind == "date" or not data.others]
    if taken:
        tab.define(names.of_table(names.COLUMNS, table), tab.address(0, 2, rows=len(taken)))
    for column in taken:
        marks = [names.RATE] * ("%" in column.number_format) + [names.OPTIONAL] * (not column.required)
        _entry(tab, column.heading, ", ".join([column.kind, *marks]))
    if data.others:
        _entry(tab, "Every other column", data.others, names.of_table(names.OTHER_COLUMNS, table))


def _entry(tab: Tab, label: str, text: str | None, name: str = "", lines: int = 1) -> None:
    vertical = "top" if lines > 1 else "center"
    tab.put(0, label, replace(styles.TERM, vertical=vertical))
    tab.put(1, text, replace(styles.LABEL, vertical=vertical), name=name)
    tab.next_row(lines * tab.height_of(text or "", 1))
