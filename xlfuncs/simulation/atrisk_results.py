"""What @RISK left in a workbook from its last run: how many trials it made, and the statistics that it found."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.simulation.statistics import MEASURES, Wanted
from xlfuncs.workbook.addresses import Place
from xlfuncs.workbook.model import Model, same

_FEWEST_ITERATIONS = 100
"""The least that @RISK offers. It is assumed where the file gives no number."""
_STANDARD_ERRORS = 5
"""Two runs of one model differ by more than this about once in a million comparisons."""
_PERCENTILES, _SHARES = ("PERCENTILE", "PTOX", "PERCENTILED", "QTOX"), ("TARGET", "XTOP", "TARGETD", "XTOQ")


class Stored(NamedTuple):
    statistic: Wanted
    value: float

    @property
    def name(self) -> str:
        """Such as RiskMean, or RiskPercentile(0.95)."""
        measure = self.statistic.call.measure
        return f"Risk{measure.title()}" + f"({self.statistic.argument:.12g})" * (measure in _PERCENTILES + _SHARES)


def iterations(model: Model) -> int | None:
    """Return the number of trials that the workbook is set to. @RISK's "Auto" is no number."""
    text = model.definition("RiskNumIterations", None) or ""
    return int(text) if text.isdecimal() and int(text) > 1 else None


def stored_statistics(model: Model, wanted: Sequence[Wanted]) -> list[Stored]:
    """Return the stored value of each cell that is one statistic, unless inputs were changed or no run was made."""
    edits = ((sheet.values.get(at), old) for sheet in model.sheets for at, old in sheet.edited.items())
    if not model.trusts_stored or not all(same(*edit) for edit in edits):
        return []
    found = [
        Stored(each, value)
        for each in wanted
        if each.tree is each.call
        and isinstance(each.argument, float)
        and isinstance(value := model.sheets[each.place[0]].stored.get(each.place[1:]), float)
    ]
    simulated = {each.statistic.source for each in found if not _is_placeholder(model, each)}
    return [each for each in found if each.statistic.source in simulated]


@np.errstate(all="ignore")
def _is_placeholder(model: Model, stored: Stored) -> bool:
    """Say whether a statistic is that of the cell's static value alone, which is what @RISK shows before a run."""
    source = stored.statistic.source
    static = model.sheets[source[0]].stored.get(source[1:])
    return stored.value == 0 or (
        isinstance(static, float) and same(_measured(stored, np.full(2, static)), stored.value)
    )


def _measured(stored: Stored, trials: Array) -> float:
    return float(MEASURES[stored.statistic.call.measure](trials, _argument(stored)))


@np.errstate(all="ignore")
def measured(name: str, trials: Array) -> float:
    """Return what some trials give for the statistic that `Stored.name` calls `name`."""
    measure, _, argument = name.removeprefix("Risk").removesuffix(")").partition("(")
    return float(MEASURES[measure.upper()](trials, float(argument or "nan")))


def _argument(stored: Stored) -> float:
    return argument if isinstance(argument := stored.statistic.argument, float) else math.nan


def disagreements(model: Model, stored: Sequence[Stored], trials: Mapping[Place, Array]) -> list[str]:
    """Return a warning for each cell whose stored statistics differ from ours beyond the chance of both runs."""
    warnings: dict[Place, str] = {}
    for each in stored:
        source = each.statistic.source
        values = trials[source]
        if source not in warnings and not np.isnan(values).any() and _differs(each, values, iterations(model)):
            warnings[source] = (
                f"{model.address(source)} differs from @RISK's last run by more than chance: {each.name} in"
                f" {model.address(each.statistic.place)} is stored as {each.value:,.6g}, and these trials give"
                f" {_measured(each, values):,.6g}. The model may have changed since, or @RISK may have had a filter"
                " on this output, which no formula shows. Run it again in @RISK with no filter, and save it."
            )
    return list(warnings.values())


def _differs(stored: Stored, trials: Array, their_trials: int | None) -> bool:
    """Say whether a statistic differs beyond chance. Extremes, skewness and kurtosis vary too much to compare."""
    measure, ours = stored.statistic.call.measure, _measured(stored, trials)
    noise = _STANDARD_ERRORS * math.sqrt(1 / len(trials) + 1 / (their_trials or _FEWEST_ITERATIONS))
    if not math.isfinite(ours) or math.isclose(ours, stored.value, rel_tol=1e-9):
        return False
    if measure == "MEAN":
        return bool(abs(ours - stored.value) > noise * trials.std())
    if measure in ("STDDEV", "VARIANCE"):
        squares = (trials - trials.mean()) ** 2
        return bool(abs(squares.mean() - stored.value ** (2 if measure == "STDDEV" else 1)) > noise * squares.std())
    if measure in _SHARES:
        return _share_gap(ours, stored.value) > noise
    if measure in _PERCENTILES:
        p = _argument(stored) if measure in _PERCENTILES[:2] else 1 - _argument(stored)
        rounding = 1e-9 * abs(stored.value)
        below, at_most = np.mean(trials < stored.value - rounding), np.mean(trials <= stored.value + rounding)
        return _share_gap(p, float(np.clip(p, below, at_most))) > noise
    return False


def _share_gap(first: float, second: float) -> float:
    """Return the distance between two shares on the arcsine scale, where one trial has an sd of 1 at any share."""
    return float(abs(np.diff(2 * np.arcsin(np.sqrt(np.clip([first, second], 0, 1))))[0]))
