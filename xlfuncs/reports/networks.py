"""Networks from other programs' files into workbooks, and back."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from xlfuncs import formats
from xlfuncs.cells.values import Rows
from xlfuncs.engine.networks.network import Network
from xlfuncs.errors import FormulaError, InputError
from xlfuncs.formulas.arguments.labels import key
from xlfuncs.formulas.arguments.network_layout import read_network
from xlfuncs.runtime.files import refuse_other_suffix, refuse_output, write_whole
from xlfuncs.workbook import Book, Problem
from xlfuncs.workbook.addresses import Area
from xlfuncs.workbook.model import MAX_CELLS
from xlfuncs.workbook.parser.targets import find_area

NAME = "Network"
MAX_ROWS = 500_000
MAX_STATES = 10_000
MAX_LABEL = 1_000

# What no cell can hold, and the code by which a workbook spells such characters.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")
_SPILL = re.compile(r"(?:_xlfn\.)?ANCHORARRAY\((.*)\)|(.*)#")


class Converted(NamedTuple):
    path: Path
    network: Network
    notes: list[str]
    """What was left out or renamed."""
    problems: list[Problem]
    """Why the workbook shows no beliefs."""


def import_network(file: str | Path, output: str | Path | None = None) -> Converted:
    """Write a network's file as a workbook, in which it has the defined name Network."""
    from xlfuncs.reports.parts.network import network_workbook

    source = Path(file)
    network, notes = formats.load(source)
    path = _destination(source, output, formats.plain_path(source).with_suffix(".xlsx"))
    refuse_other_suffix(path, ".xlsx")
    _refuse_size(network, source)
    _refuse_labels((node.name for node in network.nodes), f"{source}: The network has the node")
    for node in network.nodes:
        _refuse_labels(node.states, f"{source}: {node.name} has the state")
    book = Book(network_workbook(network, NAME, _UNWRITABLE.sub("?", source.name)), path.name)
    problems = book.calculate()
    write_whole(path, book.to_bytes())
    return Converted(path, network, notes, problems)


def export_network(book: str | Path, output: str | Path | None = None) -> Converted:
    """Write the range named Network as a BIF or XDSL file."""
    source = Path(book)
    cells, problems = _network_cells(Book.open(source))
    path = _destination(source, output, source.with_suffix(".bif"))
    try:
        network = read_network(cells, NAME)
    except FormulaError as error:
        cause = error.message or f"{NAME} shows {error.code}. {problems[0] if problems else 'Correct that cell.'}"
        raise InputError(f"{source}: {cause}") from None
    data, notes = formats.encode(network, path)
    write_whole(path, data)
    return Converted(path, network, notes, [])


def _destination(source: Path, output: str | Path | None, default: Path) -> Path:
    """Return the path to write. An existing default is refused, since the source may have been made from it."""
    if not output and os.path.lexists(default):
        raise InputError(f"{default} exists already. Name the file to write with -o.")
    path = Path(output or default)
    refuse_output(path, [source], named=True)
    return path


def _refuse_size(network: Network, source: Path) -> None:
    rows = sum(1 + node.table.size // len(node.states) for node in network.nodes) + 1
    states = max(len(node.states) for node in network.nodes)
    columns = 1 + max(1, *(len(node.parents) for node in network.nodes)) + states
    if rows > MAX_ROWS or states > MAX_STATES or rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: The network needs {rows:,} rows of {columns:,} cells. The limits are {MAX_ROWS:,} rows, "
            f"{MAX_STATES:,} states and {MAX_CELLS:,} cells. Give its largest nodes fewer parents or states."
        )


def _refuse_labels(labels: Iterable[str], owner: str) -> None:
    """Refuse names that would mean something else in cells."""
    seen: dict[str | None, str] = {}
    for label in labels:
        if len(label) > MAX_LABEL or _UNWRITABLE.search(label):
            raise InputError(f"{owner} {label[:40]!r}, which is too long or odd for a cell. Rename it.")
        if key(label) == "*":
            raise InputError(f'{owner} "*", which in a workbook means any state. Rename it.')
        if (first := seen.setdefault(key(label), label)) != label:
            raise InputError(f'{owner}s "{first}" and "{label}", which in a workbook are one label. Rename one.')


def _network_cells(book: Book) -> tuple[Rows, list[Problem]]:
    """Return the cells of the name Network, freshly calculated, and the workbook's problems."""
    number, area = _network_area(book)
    sheet, problems = book.model.sheets[number], []
    values = dict(sheet.values)
    if sheet.formulas:
        done = book.results()
        problems = done.problems
        values |= done.sheets[number]
        # A learned network may have grown since it was named, and its last nodes must not be cut off.
        if spill := done.arrays.get((number, area.top, area.left)):
            area = area._replace(bottom=max(area.bottom, spill.bottom), right=max(area.right, spill.right))
    used = [position for position in values if area.holds(*position)] or [area[:2]]
    area = area._replace(bottom=max(row for row, _ in used), right=max(column for _, column in used))
    if area.size > MAX_CELLS:
        raise InputError(f"{NAME} is over the limit of {MAX_CELLS:,} cells. Give that name to the network alone.")
    return [[values.get((row, column)) for column in area.columns] for row in area.rows], problems


def _network_area(book: Book) -> tuple[int, Area]:
    scopes = [scope for scope, name in book.model.names if name == NAME.upper()]
    if None not in scopes and len(scopes) != 1:
        raise InputError(
            f"{book.name} needs one range named {NAME}. Select the network with its top row, "
            f"type {NAME} in Excel's Name Box, and save."
        )
    scope = None if None in scopes else scopes[0]
    definition = book.model.definition(NAME, scope) or ""
    spill = _SPILL.fullmatch(definition)
    if found := find_area(book.model, spill[1] or spill[2] if spill else definition, scope):
        return found
    raise InputError(f"{NAME} is defined as ={definition}, not as a range. Put that in a cell, and name the cell.")
