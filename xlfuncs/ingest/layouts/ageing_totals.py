"""Checking an aged receivables report against its own totals, across and down."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from xlfuncs.cells.total_labels import is_total, mentions_total
from xlfuncs.engine.checks import Array, Mask
from xlfuncs.errors import InputError
from xlfuncs.ingest.dataset import Notes, listed
from xlfuncs.ingest.layouts.band_headings import is_not_due
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.rows.subtotals import TOTAL, is_sum_of
from xlfuncs.ingest.source_table import SourceTable

_GROUP_TOTAL = re.compile(r"(?:sub-?)?totals?:? (?:for )?(.+)|(.+?)[ :-]+(?:sub-?)?totals?:?")
_SHARE_ROUNDING = 0.006
"""A share that is shown as a whole percent is off by up to half of one."""


class Line(NamedTuple):
    """A row of the report, with its first words as its label."""

    number: int
    label: str


def debtor_rows(lines: list[Line], figures: Array, table: SourceTable, notes: Notes) -> dict[int, str]:
    """Return the places of the lines that hold balances, each with the name of the group that totals it, if any.

    `figures` has a row for each line and a column for each band. A total must add up the balances above it: all of
    them, those since the last total or, for "Total for Alder", those since the line "Alder".
    """
    kept: list[int] = []
    groups: dict[int, str] = {}
    sums = [np.zeros(figures.shape[1])]  # of the first 0, 1, 2 ... lines kept
    starts: dict[str, tuple[int, str]] = {}
    since, last = 0, int(np.flatnonzero(figures.any(axis=1)).max(initial=0))

    def adds_up(row: Array, start: int, fewest: int) -> bool:
        count = len(kept) - start
        return count >= fewest and bool(is_sum_of(row, sums[-1] - sums[start], count).all())

    for index, ((number, label), row) in enumerate(zip(lines, figures, strict=True)):
        named = _GROUP_TOTAL.fullmatch(folded(label))
        group = starts.get(named[1] or named[2]) if named else None
        certain = bool(group) or is_total(folded(label))
        hinted = not label or mentions_total(label)
        # One balance may equal another by chance, and the last may equal the sum of two.
        fewest = 1 if certain else 2 if hinted or np.count_nonzero(row) > 1 else 3
        places = [group[0]] if group else [0, since] if hinted else [0] if index == last else []
        if not row.any() and not certain:
            starts[folded(label)] = len(kept), label
        elif not row.any() or any(adds_up(row, start, fewest) for start in places):
            # A total of zeros is a formula that was saved without its result.
            groups |= dict.fromkeys(kept[group[0] :], group[1]) if group else {}
            since = len(kept)
            notes.leave_out(TOTAL, [number])
        elif since == len(kept) and _are_shares(row, sums[-1]) and (hinted or index == last):
            notes.leave_out("the bands' shares of the total", [number])
        elif certain or (hinted and index == last and len(kept) > 1 and (row >= figures[kept].max(axis=0)).all()):
            above = sums[-1] - sums[group[0] if group else 0]
            band = int(np.abs(row - above).argmax())
            raise InputError(
                f'{table.place(number)}: the total "{label}" has {row[band]:,.2f} in a band whose rows add up to '
                f"{above[band]:,.2f}. Export the whole report again or, if you took rows out, delete the total."
            )
        else:
            starts[folded(label)] = len(kept), label
            kept.append(index)
            sums.append(sums[-1] + row)
    return {index: groups.get(index, "") for index in kept}


def _are_shares(row: Array, totals: Array) -> bool:
    whole = totals.sum()
    return bool(whole) and any(np.allclose(row / scale, totals / whole, 0, _SHARE_ROUNDING) for scale in (1, 100))


def checked_bands(
    named: list[int], columns: Mapping[int, Array], numbers: list[int], table: SourceTable
) -> tuple[list[int], int | None]:
    """Return the places of the bands, and of the column that they add up to in every row, if there is one.

    `columns` are all that hold figures, by their places. One that stands beside the bands that are `named` as such
    is a band too if the total needs it, as a band in another language is.
    """
    order = sorted(columns)
    beside = [at for at in (named[0] - 1, named[-1] + 1) if at in columns]
    beside += [at for at in order if named[0] < at < named[-1] and at not in named]
    beside = [at for at in beside if not mentions_total(table.headings[at])]

    def agreement(bands: list[int]) -> dict[int, Mask]:
        parts = sum(columns[at] for at in bands)
        return {at: is_sum_of(columns[at], parts, len(bands)) for at in order if at not in bands}

    plain = agreement(named)
    beside = [at for at in beside if not plain[at].all()]
    choices = dict.fromkeys([(), *((at,) for at in beside), tuple(beside)])
    readings = [
        (sorted([*named, *more]), total)
        for more in choices
        for total in [at for at, agrees in agreement([*named, *more]).items() if agrees.all()][:1]
    ]
    is_whole = any(is_not_due(table.headings[at]) for at in named)
    if len(readings) == 1 or (readings and readings[0][0] == named and is_whole):
        return readings[0]
    totals = [at for at in plain if is_total(table.headings[at]) or plain[at].mean() > 0.5]
    totals = totals or [at for at in plain if mentions_total(table.headings[at])]
    if totals and not readings:
        total = max(totals, key=lambda at: plain[at].sum())
        index = int(plain[total].argmin())
        raise InputError(
            f"{table.place(numbers[index])}: the bands {listed([table.headings[at] for at in named])} add up to "
            f'{sum(columns[at][index] for at in named):,.2f}, but "{table.headings[total]}" is '
            f"{columns[total][index]:,.2f}. Correct the row, or export the report again with every band."
        )
    if beside:
        raise InputError(
            f"{table.name} has figures under {listed([table.headings[at] for at in beside])}, and no total shows "
            'whether they are an age band. Give a band a heading like "Current" or "31-60", and delete any other.'
        )
    return named, None
