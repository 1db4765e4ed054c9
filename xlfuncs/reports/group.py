"""A batch whose units add up to a group: the group's own tables, and each unit's part of what concerns them all."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from xlfuncs.cells.dates import serial
from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.ingest.dataset import Dataset, listed
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.table_set.reading import Datasets
from xlfuncs.ingest.table_set.side_tables import SideTable
from xlfuncs.reports.previous import last_month
from xlfuncs.workbook.report_names import TABLE, UNIT_COLUMN

_SHARE, _LINE, _AMOUNT = "Share", "Line", "Amount"

Row = list[Value | date]


def with_group(
    group: str,
    units: Mapping[str, Dataset],
    sides: Mapping[str, SideTable],
    read_whole_ledger: Callable[[], Dataset],
    complete: bool,
) -> tuple[dict[str, Datasets], list[str]]:
    """Return the tables of the group and then of each unit, and notes on where the group is more than their sum.

    `complete` says that the user has vouched for the last month, though some units have no rows in it.
    """
    if clash := [unit for unit in units if folded(unit) == folded(group)]:
        raise InputError(
            f'The data has a unit named "{clash[0]}", which is also the name of the report of all units. '
            "Give that another with --set ReportGroup=Total."
        )
    if not complete:
        _refuse_late_units(units)
    closed = next((each.closed_units for each in units.values() if each.closed_units), [])
    ledger = _joined([*units.values()])
    if unread := [unit for unit, each in units.items() if each.problem]:
        ledger = replace(ledger, problem=f"It would lack {listed(unread)}, whose rows could not be read.")
    elif closed:
        ledger = replace(ledger, rows=ledger.rows + _rows_of(closed, read_whole_ledger()))
    notes = [f"{group} also holds the figures of {listed(closed)}, which closed."] if closed else []

    reports = {group: {TABLE: ledger}} | {unit: {TABLE: each} for unit, each in units.items()}
    known = set(map(folded, [*units, *closed]))
    for name, side in sides.items():
        strays = [unit for unit in side.units if folded(unit) not in known]
        is_shared = {_SHARE, _LINE, _AMOUNT} <= set(side.common.headings)
        if strays and is_shared:
            raise InputError(f"{name} names {listed(strays)}, which the data lacks. Choose from: {listed([*units])}.")
        if strays:
            notes.append(f"{name}: The rows of {listed(strays)} count only for {group}, since the data lacks them.")
        if side.common.rows and not is_shared:
            notes.append(f"{name}: Rows with no unit count only for {group}.")
        reports[group][name] = _joined([side.common, *side.units.values()])
        parts = _shared_out(side.common, ledger, units) if is_shared else {}
        own = {folded(unit): dataset for unit, dataset in side.units.items()}
        for unit in units:
            reports[unit][name] = _of_unit(own.get(folded(unit)), side.common, parts.get(unit, []))
    return reports, notes


def _refuse_late_units(units: Mapping[str, Dataset]) -> None:
    """Refuse units that stop before the others, since a month that is not yet posted would count as nothing."""
    ends = {unit: end for unit, each in units.items() if (end := last_month(each.rows))}
    if late := [unit for unit, end in ends.items() if end < max(ends.values())]:
        last, first = max(ends.values()), min(ends.values())
        raise InputError(
            f"The data runs to {last:%B %Y}, but has no rows in that month for {listed(late)}. If that is right, as "
            f"after a closure, give --complete {last:%Y-%m}. If they are late, give --through {first:%Y-%m}."
        )


def _joined(parts: list[Dataset]) -> Dataset:
    """Return the rows of several units as one table, with the notes that hold for them all."""
    filled = [each for each in parts if each.rows] or parts
    said = Counter(note for each in filled for note in set(each.notes))
    notes = [note for note in filled[0].notes if said[note] == len(filled)]
    return replace(
        filled[0],
        rows=[row for each in parts for row in each.rows],
        problem=" ".join(filter(None, (each.problem for each in parts))),
        notes=notes,
        stamped_notes=notes,
        stamped_options=filled[0].options,
    )


def _rows_of(units: list[str], ledger: Dataset) -> list[Row]:
    at, wanted = ledger.headings.index(UNIT_COLUMN), set(map(folded, units))
    return [row for row in ledger.rows if folded(str(row[at])) in wanted]


def _of_unit(own: Dataset | None, common: Dataset, shared: list[Row]) -> Dataset:
    said = ["Rows with no unit hold this unit's share."] if shared else [] if own else ["It has no rows for this unit."]
    own = own or replace(common, rows=[], notes=[], stamped_notes=[])
    return replace(
        own,
        rows=own.rows + shared,
        problem=own.problem or common.problem,
        notes=own.notes + said,
        stamped_notes=own.stamped_notes + said,
    )


def _shared_out(common: Dataset, ledger: Dataset, units: Mapping[str, Dataset]) -> dict[str, list[Row]]:
    """Return each unit's copy of the rows that are for every unit, with its share of their lines (PNL_SHARES).

    A plain amount is cut down to the unit's part, since a share would tell the reader how large the other units are.
    """
    if not common.rows:
        return {}
    if ledger.problem:
        raise InputError(
            f"{common.name} has rows for every unit, which are shared by size, but a size is unknown. "
            + next(f"{unit}: {each.problem}" for unit, each in units.items() if each.problem)
        )
    shares = _shares(ledger)
    line_at, amount_at, share_at = map(common.headings.index, (_LINE, _AMOUNT, _SHARE))

    def part(row: Row, unit: str) -> Row:
        share, amount, own = shares.get((folded(unit), folded(str(row[line_at])))), row[amount_at], list(row)
        if share is not None:  # An unknown line is left for the workbook to refuse.
            own[share_at] = share if isinstance(amount, str) else 1.0
            own[amount_at] = amount * share if isinstance(amount, float) else amount
        return own

    return {unit: [part(row, unit) for row in common.rows] for unit in units}


def _shares(ledger: Dataset) -> dict[tuple[str, str], float]:
    from xlfuncs.formulas import find

    rows = [[serial(cell) if isinstance(cell, date) else cell for cell in row] for row in ledger.rows]
    shares: Any = find("PNL_SHARES").call([[[*ledger.headings], *rows]])
    return {(folded(str(unit)), folded(str(line))): float(share) for unit, line, share in shares[1:]}
