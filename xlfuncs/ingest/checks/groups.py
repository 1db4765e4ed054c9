"""A group's row among its own units. After eliminations it is near their sum, and follows it closely."""

import math
import re

import numpy as np

from xlfuncs.cells.total_labels import mentions_total
from xlfuncs.engine.checks import Array
from xlfuncs.ingest.checks.evidence import Evidence
from xlfuncs.ingest.questions import Question
from xlfuncs.ingest.scan.profile import Breakdown

_GROUP = re.compile(r"\b(?:gr(?:ou|u)pp?[eo]?|groep|[ck]on[sc]ol\w*|[ck]on[cz]ern|combined|overall|all)\b", re.I)
"""A unit with such a name need only be near the sum. A group is also found without one."""
_FEWEST_MONTHS = 6
_LEAST_SHARE, _NEAR_SHARE, _MOST_SHARE = 0.6, 0.88, 1.25
"""A group over the sum of its units: after heavy eliminations, after usual ones, and with sales of its own."""
_MANY_UNITS = 8
"""Among so many units, one that outweighs all the others together is as likely their total as one of them."""
_BELOW, _ABOVE = 0.12, 0.04
"""How far a group usually is from the sum of its units, when it is below it and when it is above."""
_PEER_DENSITY = 1.5
"""The density of the largest unit's log share near 0, times the number of the other units."""
_LEAST_NOISE, _MOST_NOISE = 7e-4, 0.04
"""The range of a group's monthly noise against the sum. Units that stray less from each other are fixed shares."""
_NOISE_SPREAD = 0.25
"""How much the noise of one unit differs from that of another, as a standard deviation of logarithms."""
_WEIGHTS_DRIFT = 0.02
"""How far a group's slope on the ratio of its halves is from 0, since they do not have equal eliminations."""
_ODDS = 10
"""We ask where the figures are this many times likelier for a group than for one more unit."""


def ask_if_group(evidence: Evidence) -> None:
    """Ask about any column whose largest value looks like the total of its others."""
    if evidence.notes.questions.draft:  # Until the accounts are known, the sums mix income with costs.
        return
    scan, lines = evidence.scan, evidence.scan.lines
    columns = [(column, column) for column in evidence.columns]
    excluded = np.array([key.excluded for key in scan.keys])[lines.key]
    if excluded.any():  # A group no longer follows the others once --where has left out one of its units.
        excluded[evidence.kept] = True
        every = lines[excluded & (lines.day <= evidence.last)]
        units = (column for column in evidence.columns if column.at in evidence.mapping.units)
        columns += [(whole, used) for used in units if (whole := evidence.by_unit(every, used.at))]
    found = [(column, used, name) for column, used in columns if (name := _group_in(column)) is not None]
    # A code and a name mark the same rows. One question serves both, and it uses the name.
    found.sort(key=lambda each: (not evidence.is_settled(each[0].at), not any(map(str.isalpha, each[2]))))
    asked: set[bytes] = set()
    for column, used, name in found:
        figures = column.sums[list(column.values).index(name)].round(2).tobytes()
        is_open = figures not in asked and not evidence.is_settled(column.at)
        if evidence.is_settled(column.at) or name in used.values:
            asked.add(figures)
        if is_open and name in used.values and len(used.values) > 1 and column.heading:
            evidence.notes.questions.ask(
                Question(
                    f'In {evidence.table.name}, {column.heading} "{name}" is about the sum of the others or more, as a '
                    "group's total is. Is it their total, or one more of them?",
                    used.totals(),
                    [["--where", f"{column.heading}{test}"] for test in (f"<>{name}", f"={name}", "=*")],
                )
            )


def _group_in(column: Breakdown) -> str | None:
    """Return the value that looks like the others' total. Eliminations can put it below its largest unit."""
    if len(column.values) < 3:
        return None
    sums = column.sums * np.sign(column.sums.sum())
    order = np.argsort(-sums.sum(axis=1))
    named = [at for at, name in enumerate(column.values) if _is_named_as_group(name)]
    for at in map(int, order[:2]):
        if (at == order[0] or named == [at]) and _is_group(sums[at], sums[order[order != at]], named == [at]):
            return column.values[at]
    return None


def _is_group(group: Array, parts: Array, named: bool) -> bool:
    """The axes of `parts` are unit, largest first, and month. `named` says that only this one is called a group."""
    traded = (group > 0) & (parts.sum(axis=0) > 0)
    if traded.sum() < max(1 if named else _FEWEST_MONTHS, len(traded) / 2):
        return False
    share, parts = group[traded] / parts.sum(axis=0)[traded], parts[:, traded]
    low, usual = np.quantile(share, [0.1, 0.5], method="nearest").tolist()
    if low < _LEAST_SHARE:
        return False
    # A list of the largest units leaves their total above their sum, by any share.
    if len(parts) >= _MANY_UNITS and usual > 1:
        return True
    if named or usual > _MOST_SHARE:
        return bool(usual <= _MOST_SHARE)
    moves = _log_odds_of_moves(share, parts)
    if moves is None:
        return bool(low >= _NEAR_SHARE and usual < 1)
    return moves + _log_odds_of_level(usual, len(parts)) > math.log(_ODDS)


def _is_named_as_group(name: str) -> bool:
    return bool(_GROUP.search(name)) or mentions_total(name)


def _log_odds_of_level(share: float, units: int) -> float:
    """Return the log Bayes factor for a group, from its usual share of the others' sum.

    A group's log share has an asymmetric Laplace density about 0. That of one more unit is flat, and lower the more
    units it would have to outweigh.
    """
    gap = math.log(share)
    return -abs(gap) / (_BELOW if gap < 0 else _ABOVE) - math.log(_BELOW + _ABOVE) + math.log(units / _PEER_DENSITY)


def _log_odds_of_moves(share: Array, parts: Array) -> float | None:
    """Return the log Bayes factor for a group, from how its share moves beside the ratio of two halves of the units.

    One more unit has noise of its own, so its share strays about as much as the halves do. A group's may be far calmer.
    And a group moves with each half by that half's weight, so the ratio of the halves does not predict its share.
    Return None where the halves are too sparse to show anything, or are fixed shares of one series, as in a budget.
    """
    halves = np.array([parts[0::2].sum(axis=0), parts[1::2].sum(axis=0)])
    both = (halves > 0).all(axis=0)
    if both.sum() < _FEWEST_MONTHS:
        return None
    own, apart = _deviations(share[both]), _deviations(halves[0, both] / halves[1, both])
    noise, peers, count = max(_spread(own), _LEAST_NOISE), _spread(apart), len(own)
    if peers <= _LEAST_NOISE:
        return None
    # With equal noise in each unit, a sum's variance goes by the squares of its weights.
    expected = peers * math.sqrt((1 + _concentration(parts)) / sum(map(_concentration, (parts[0::2], parts[1::2]))))
    # Large units are often the calm ones, so the two largest set a limit.
    if (pair := (parts[:2] > 0).all(axis=0)).sum() >= _FEWEST_MONTHS:
        largest = max(_spread(_deviations(parts[0, pair] / parts[1, pair])), _LEAST_NOISE)
        expected = min(expected, largest * math.sqrt((1 + _concentration(parts)) / 2))
    as_unit = _log_normal(min(math.log(noise / expected), 0), math.sqrt(_NOISE_SPREAD**2 + 1.5 / count))
    as_group = -math.log(math.log(_MOST_NOISE / _LEAST_NOISE)) - 2 * max(math.log(noise / _MOST_NOISE), 0)
    # The slope's standard error is widened by a fifth, since neighbouring months are alike.
    slope, error = float(own @ apart / (apart @ apart)), 1.2 * noise / peers / math.sqrt(count)
    unmoved = _log_normal(slope, math.hypot(error, _WEIGHTS_DRIFT)) - _log_normal(
        slope, math.hypot(error, _NOISE_SPREAD)
    )
    return as_group - as_unit + unmoved


def _deviations(ratios: Array) -> Array:
    """Return how far some ratios are from their steady trend, in logarithms. A year end's outliers are cut short."""
    logs, time = np.log(ratios), np.arange(len(ratios))
    deviations = logs - np.polyval(np.polyfit(time, logs, 1), time)
    deviations -= np.median(deviations)
    limit = max(3 * float(np.median(np.abs(deviations))), _LEAST_NOISE)
    return np.asarray(np.clip(deviations, -limit, limit))


def _spread(deviations: Array) -> float:
    return float(np.sqrt(np.mean(deviations**2)))


def _concentration(parts: Array) -> float:
    """Return the sum of the squares of the units' shares (Herfindahl's index)."""
    sizes = np.abs(parts).sum(axis=1)
    return float(((sizes / sizes.sum()) ** 2).sum())


def _log_normal(value: float, sd: float) -> float:
    """Return the log density of a normal distribution about 0."""
    return -0.5 * (value / sd) ** 2 - math.log(sd * math.sqrt(math.tau))
