"""Saying what was added up: each value of a slicing column with its share of the total, and those that have stopped."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from xlfuncs.ingest.dataset import listed
from xlfuncs.ingest.parsing.text import folded
from xlfuncs.ingest.parsing.values import is_number
from xlfuncs.ingest.periods.days import format_month, is_day, language_to_try
from xlfuncs.ingest.scan.profile import Breakdown
from xlfuncs.ingest.scan.tally import CLOSED_AFTER

_BRIEFLY, _IN_FULL = 3, 40
"""How many columns and values the terminal names, and the most values that the About sheet lists for a column."""
_STEADY = 0.8
"""A value that had amounts in fewer of its months than this comes and goes, so its absence is no news."""
_ROWS_OF_A_SLICE = 2
"""With fewer rows than this to each value, a column holds references."""


def describe(
    columns: Iterable[Breakdown], named: Collection[int], apart: Collection[int], withheld: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """Return the notes for the terminal and for the report, with the columns of fewest values first.

    The columns at the places `named` hold units or accounts. No note gives a value whose folded name is `withheld`.
    The table keeps the values of those at `apart` in rows of their own, so they have no shares.
    """
    sliced = sorted((each for each in columns if _slices(each, each.at in named)), key=lambda each: len(each.values))
    few = {each.at for each in sliced if len(each.values) <= _IN_FULL}
    # Among hundreds of customers or products, some have always just stopped.
    stops = _stops([each for each in sliced if each.at in few or each.at in named], withheld)
    added = [each for each in sliced if each.at not in apart]
    brief = [_shares(each, _BRIEFLY, withheld) for each in added[:_BRIEFLY]]
    full = [_shares(each, _IN_FULL if each.at in few or each.at in named else _BRIEFLY, withheld) for each in added]
    return stops + brief, stops + full


def _slices(column: Breakdown, named: bool) -> bool:
    """Tell whether a column divides the total. Numbers do only where they are `named` things, such as accounts."""
    values = list(filter(None, column.values))
    if len(column.values) < 2 or column.counts.sum() < _ROWS_OF_A_SLICE * len(column.values):
        return False
    language = language_to_try(values)
    return named or 2 * sum(is_number(value) or is_day(value, language) for value in values) <= len(values)


def _shares(column: Breakdown, most: int, withheld: Callable[[str], bool]) -> str:
    """Return a sentence with the `most` largest values. Those whose folded names are `withheld` go with the rest."""
    totals = column.totals()
    whole = sum(total for _, total in totals)
    named = dict([pair for pair in totals if not withheld(folded(pair[0]))][:most])
    parts = [(f'"{name[:40]}"' if name else "(blank)", total) for name, total in named.items()]
    if rest := [total for name, total in totals if name not in named]:
        parts.append((f"{len(rest):,} other{'s' * (len(rest) > 1)}", sum(rest)))
    # Shares of a total that nearly cancels would run to thousands of per cent.
    cancels = abs(whole) <= 0.1 * sum(abs(total) for _, total in totals)
    texts = (f"{name} {f'{total:,.2f}' if cancels else _percent(total / whole)}" for name, total in parts)
    return f"Added up over {column.heading or 'a column with no heading'}: {', '.join(texts)}."


def _stops(columns: list[Breakdown], withheld: Callable[[str], bool]) -> list[str]:
    """Return one sentence on all that has stopped, or none. An account's code and its name are told of once."""
    parts: dict[tuple[float, ...], str] = {}
    for column in columns:
        ends = {at: end for at, end in _ends(column).items() if column.values[at]}
        if places := [at for at in ends if not withheld(folded(column.values[at]))]:
            last, names = format_month(max(ends[at] for at in places)), [column.values[at] for at in places]
            same_rows = tuple(sorted(column.sums[places].sum(axis=1).round(2).tolist()))
            if same_rows not in parts or not any(map(is_number, names)):
                parts[same_rows] = f"under {column.heading}, with nothing after {last}: {listed(names)}"
    return [f"Stopped {'; and '.join(parts.values())}. The earlier amounts are still counted."] if parts else []


def _ends(column: Breakdown) -> dict[int, int]:
    """Return the last month of each value that had amounts month after month and has none lately, by its place."""
    active = column.sums != 0
    months, active = column.months[active.any(axis=0)], active[:, active.any(axis=0)]
    if len(months) <= CLOSED_AFTER:
        return {}
    first, end = active.argmax(axis=1), len(months) - active[:, ::-1].argmax(axis=1)
    steady = active.sum(axis=1) >= np.maximum(_STEADY * (end - first), CLOSED_AFTER)
    ended = np.flatnonzero(steady & (end <= len(months) - CLOSED_AFTER))
    return dict(zip(ended.tolist(), months[end[ended] - 1].tolist(), strict=True))


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
