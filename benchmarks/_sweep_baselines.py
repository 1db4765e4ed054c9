"""What a plain script would spend on a formula's job, with no checks. Each baseline also reads and writes the cells."""

import re
import warnings
from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from benchmarks.measure import best
from xlfuncs.formulas.catalogue import Formula

_NUMBER = re.compile(r"[\d.]+")


class Baseline(NamedTuple):
    name: str
    description: str
    job: Callable[[dict[str, Any]], object]
    """It takes the arguments by name, with ranges as arrays."""


def _percentiles(given: dict[str, Any]) -> object:
    texts = np.ravel(given["distribution"] if "distribution" in given else given["parts"]).tolist()
    shapes = np.array([_NUMBER.findall(text)[0] for text in texts], float)[:, None]
    count = given.get("draws") or given.get("points") or (1000 if "parts" in given else 1)
    return stats.gamma.ppf((np.arange(count) + 0.25) / count, shapes)


def _holt_winters(given: dict[str, Any]) -> object:
    history = given["history"].ravel()
    with warnings.catch_warnings(action="ignore"):
        return ExponentialSmoothing(history, "add", seasonal="add", seasonal_periods=12).fit().forecast(12)


def _cross_tables(given: dict[str, Any]) -> object:
    codes = [np.unique(column, return_inverse=True)[1] for column in given["data"][1:].T]
    return [np.bincount(one * (other.max() + 1) + other) for one, other in combinations(codes, 2)]


CELLS = Baseline(
    "cells", "nothing more. NumPy turns the ranges into arrays, and an array into the rows", lambda _: None
)
_PERCENTILES = Baseline("scipy", "scipy.stats takes a gamma percentile for each text, draw or point", _percentiles)
_BY_ARGUMENTS = {
    ("distribution",): _PERCENTILES,
    ("parts",): _PERCENTILES._replace(
        name="parts", description="scipy.stats takes 1,000 gamma percentiles for each part"
    ),
    ("x", "y"): Baseline(
        "lstsq", "NumPy solves the least squares", lambda given: np.linalg.lstsq(given["x"], given["y"])
    ),
    ("dates", "season"): Baseline(
        "smoothing", "statsmodels fits Holt-Winters once, or once a period held out", _holt_winters
    ),
    ("data", "target"): Baseline("tables", "NumPy cross-tabulates each pair of columns, once a fold", _cross_tables),
}
BASELINES = (CELLS, *_BY_ARGUMENTS.values())


def baseline_of(formula: Formula) -> Baseline:
    names = {slot.name for slot in formula.slots}
    return next((baseline for needs, baseline in _BY_ARGUMENTS.items() if names.issuperset(needs)), CELLS)


def baseline_seconds(formula: Formula, args: list[Any], answer: Any) -> float:
    def read() -> dict[str, Any]:
        return {slot.name: _array(cells) for slot, cells in zip(formula.slots, args, strict=True)}

    given, result = read(), np.zeros(np.shape(np.array(answer, object)))
    repeats = given.get("folds") or (given.get("holdout") if "dates" in given else None) or 1
    return best(lambda: (read(), result.tolist()), 3) + repeats * best(lambda: baseline_of(formula).job(given), 2)


def _array(cells: Any) -> Any:
    return np.array(cells) if isinstance(cells, list) else cells
