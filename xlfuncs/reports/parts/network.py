"""A workbook for one Bayesian network: evidence and live beliefs on the Summary, and the tables behind them."""

from dataclasses import replace
from typing import cast

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Font, NamedStyle
from openpyxl.styles.differential import DifferentialStyle

from xlfuncs.engine.networks.network import Network
from xlfuncs.formulas.arguments.network_layout import layout
from xlfuncs.reports.parts import styles
from xlfuncs.reports.parts.books import new_book, saved
from xlfuncs.reports.parts.styles import Style
from xlfuncs.reports.parts.tab import Tab, store
from xlfuncs.version import __version__

_TITLE = "How likely is each state, given what you know?"
_EVIDENCE_ROWS = 20
# Labels are formatted as text, so that 007 and TRUE stay as they are when somebody edits them.
_TEXT = "@"
_HINT = replace(styles.NOTE, wrap=False)
_CHANCE = styles.NUMBER.showing('[=0]0%;[<0.0005]"<0.1%";0.0%')
_BLOCK_STYLES = {
    "Node heading": Style(bold=True, background=styles.PANEL, number_format=_TEXT),
    "State heading": Style(bold=True, background=styles.PANEL, align="right", number_format=_TEXT),
    "Parent state": Style(number_format=_TEXT),
    "Probability": styles.INPUT,
}


def network_workbook(network: Network, name: str, source: str) -> bytes:
    """Return the workbook, not yet calculated, with `name` defined as the tables."""
    book = new_book(_TITLE)
    name_width = _width(max(len(node.name) for node in network.nodes))
    state_width = _width(max(len(state) for node in network.nodes for state in node.states))
    _write_summary(
        Tab(book, "Summary", [name_width, state_width, 4, name_width, state_width, 20]), network, name, source
    )
    _write_tables(book, network, name, name_width, state_width)
    return saved(book)


def _width(characters: int) -> float:
    return min(max(14, 1.25 * characters + 2), 50)


def _write_summary(tab: Tab, network: Network, name: str, source: str) -> None:
    tab.title(
        _TITLE,
        f"Enter a node and its state in the yellow cells, and the beliefs follow. The Network tab holds the "
        f"{len(network.nodes):,} nodes that xlfuncs {__version__} imported from {source}.",
    )
    tab.put(0, "Evidence", styles.SECTION)
    tab.put(3, "Beliefs", styles.SECTION)
    tab.next_row(26)
    count = sum(len(node.states) for node in network.nodes)
    tab.define("Beliefs", tab.address(3, span=3, rows=count + 1))
    headings = ["Node", "State", None, f"=BAYESNET_BELIEFS({name},Evidence)", None]
    for column, heading in enumerate(headings):
        if column != 2:
            tab.put(column, heading, styles.HEADING)
    tab.put(5, None, styles.NUMBER_HEADING)
    tab.next_row()
    tab.sheet.freeze_panes = f"A{tab.row}"

    tab.define("Evidence", tab.address(0, span=2, rows=_EVIDENCE_ROWS))
    tab.share_bars(tab.address(5, rows=count))
    repeated = f"E{tab.row}=E{tab.row - 1}"
    tab.highlight(tab.address(3, rows=count), repeated, DifferentialStyle(font=Font(color=styles.GREY)))
    entry, belief = replace(styles.INPUT, align="left", number_format=_TEXT), replace(styles.LABEL, wrap=False)
    for row in range(max(count, _EVIDENCE_ROWS)):
        if row < _EVIDENCE_ROWS:
            tab.put(0, None, entry)
            tab.put(1, None, entry)
        if row < count:
            tab.put(3, None, belief)
            tab.put(4, None, belief)
            tab.put(5, None, _CHANCE)
        tab.next_row()


def _write_tables(book: Workbook, network: Network, name: str, name_width: float, state_width: float) -> None:
    top, *rows = layout(network)
    outcome = top.index("Outcome")
    given_width = max(name_width, state_width)
    tab = Tab(book, "Network", [name_width, *[given_width] * (outcome - 1), *[state_width] * (len(top) - outcome)])
    tab.put(0, "Network", styles.TITLE)
    tab.next_row(26)
    tab.put(0, "Each block is a node. Each row gives its parents' states, then probabilities that add up to 1.", _HINT)
    tab.next_row()
    tab.define(name, tab.address(0, span=len(top), rows=len(rows) + 1))
    for column, heading in enumerate(top):
        tab.put(column, str(heading) or None, styles.HEADING if column < outcome else styles.NUMBER_HEADING)
    tab.next_row()
    tab.sheet.freeze_panes = f"C{tab.row}"

    # Named styles, because setting each cell's font and fill takes several times as long.
    for label, style in _BLOCK_STYLES.items():
        fill = styles.fill(style.background) if style.background else None
        book.add_named_style(NamedStyle(label, style.font, fill, style.border, style.alignment, style.number_format))
    for number, row in enumerate(rows, tab.row):
        left, right = ("Node heading", "State heading") if row[0] else ("Parent state", "Probability")
        for column, content in enumerate(row):
            if content != "" or (row[0] and column < outcome):
                cell = cast(Cell, tab.sheet.cell(number, column + 2))
                cell.style = left if column < outcome else right
                if content != "":
                    store(cell, content if isinstance(content, float) else str(content))
