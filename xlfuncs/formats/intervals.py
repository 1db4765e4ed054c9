"""Names for the states of a node that a file describes only by the ends of its intervals."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from operator import ge, le

from xlfuncs.engine.networks.bands import labels
from xlfuncs.errors import InputError


def read_levels(words: Sequence[str], name: str) -> list[float]:
    try:
        return [float(word) for word in words]
    except ValueError:
        raise InputError(f"{name} has a level or a value that is no number. Correct it.") from None


def interval_names(words: Sequence[str], name: str) -> list[str]:
    """Return the names of the intervals between some ends, written as bands so that evidence may be a number."""
    ends = read_levels(words, name)
    if not any(all(map(ordered, ends, ends[1:])) for ordered in (le, ge)):
        raise InputError(f"{name}'s intervals overlap. List their ends in order.")
    return [_band(*sorted(pair)) for pair in pairwise(ends)]


def _band(low: float, high: float) -> str:
    if low == high:
        return f"{low:.15g}"
    return labels([high])[0] if low == -inf else labels([low])[1] if high == inf else labels([low, high])[1]
