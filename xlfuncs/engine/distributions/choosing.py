"""Choose a distribution for data: the likeliest fit that they do not reject, or else the data themselves."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.compression import compress
from xlfuncs.engine.distributions.goodness import rejects, rounding_step
from xlfuncs.engine.distributions.likelihood import FITS, fit_t
from xlfuncs.engine.distributions.tables import Discrete, Empirical
from xlfuncs.errors import FormulaError

_FEWEST = 4
"""The fewest values for which AICc can compare families of two parameters."""
_MOST_REFUNDS = 0.1
"""If more than one value, and more than this share, have the rarer sign, the data are not amounts of one sign."""
_MEAN_ERRORS, _MEAN_SHARE = 2.0, 0.15
"""A fit's mean may miss the data's by this many standard errors and, for amounts of one sign, by this share."""
_STRAY_CHANCE = 0.01
"""A fit that gives the rarer sign this much more probability than the data do gives way to a likelier hurdle model."""
_MOST_LISTED = 500
"""The most separate values that are listed as they are. Their text always fits a cell."""
_GRID = np.concatenate([[0], special.ndtr(np.linspace(-4, 6, 126))])
"""Where a fit is tabulated. Even steps in the normal score, to one in a billion, keep a long tail's mean."""


class _Candidate(NamedTuple):
    """A family that is tried."""

    fit: Callable[[Array], Distribution]
    parameters: int


_POSITIVE = tuple(_Candidate(FITS[family], parameters=2) for family in ("lognormal", "gamma", "beta"))
# A uniform would rule out anything beyond the values seen, and a Poisson's likelihood is not a density.
_CANDIDATES = (
    _Candidate(FITS["normal"], parameters=2),
    *_POSITIVE,
    _Candidate(partial(fit_t, least_df=2.1), parameters=3),  # Above 2, so that the fit has an sd.
)


def choose(data: Array) -> Distribution:
    """Return the fit with the least AICc among those that the data accept, or else the data themselves.

    Amounts with nils or refunds among them, or kept as negatives, may get a hurdle model (Cragg, 1971): a family for
    the sizes of those with the usual sign, and the others as they were seen.
    """
    n = len(data)
    message = "data has {} numbers, but choosing a family takes at least {}. Name a family, or use DIST_NEXT."
    refuse(n < _FEWEST, message, n, _FEWEST)
    sign = 1 if np.sum(data > 0) >= np.sum(data < 0) else -1
    usual, refunds = sign * data > 0, np.sum(sign * data < 0)
    allowed_miss = _MEAN_ERRORS * data.std(ddof=1) / np.sqrt(n)
    if one_signed := refunds <= max(1, _MOST_REFUNDS * n):
        allowed_miss = min(allowed_miss, _MEAN_SHARE * np.abs(data).mean())
    whole = _best_accepted(data, _CANDIDATES, allowed_miss)
    if one_signed and data.min() <= 0 and usual.sum() >= _FEWEST:
        strays = whole is None or _chance_of_rarer_sign(whole, sign) > refunds / n + _STRAY_CHANCE
        sizes = _best_accepted(sign * data[usual], _POSITIVE, allowed_miss / usual.mean()) if strays else None
        if sizes is not None and (whole is None or _hurdle_is_likelier(data, sizes, whole)):
            with suppress(FormulaError):  # The table is too long for a cell, or its tail too far out.
                return _hurdle(data, sign, sizes)
    return _as_seen(data) if whole is None else whole


def _best_accepted(data: Array, candidates: tuple[_Candidate, ...], allowed_miss: float) -> Distribution | None:
    """Return the fit with the least AICc that has nearly the data's mean and passes the test of fit."""
    ranked = (fit for _, fit in sorted(_scored(data, candidates), key=lambda scored: scored[0]))
    return next((f for f in ranked if abs(f.mean() - data.mean()) <= allowed_miss and not rejects(data, f)), None)


def _scored(data: Array, candidates: tuple[_Candidate, ...]) -> Iterator[tuple[float, Distribution]]:
    """Yield each fit after its corrected Akaike criterion, AICc (Hurvich and Tsai, 1989)."""
    n = len(data)
    for fitted, k in candidates:
        with suppress(FormulaError):  # The family cannot hold these data.
            if n > k + 1:
                fit = fitted(data)
                aicc = 2 * k * n / (n - k - 1) - 2 * _log_likelihood(fit, data)
                yield np.inf if np.isnan(aicc) else round(aicc, 6), fit


def _log_likelihood(fit: Distribution, data: Array) -> float:
    # The floor stops one wild outlier, whose density underflows, from tying every family at minus infinity.
    return float(np.log(np.maximum(fit.density(data), 1e-320)).sum())


def _chance_of_rarer_sign(fit: Distribution, sign: int) -> float:
    return float(fit.below(0.0) if sign > 0 else fit.above(0.0))


def _hurdle_is_likelier(data: Array, sizes: Distribution, whole: Distribution) -> bool:
    """Compare a hurdle model with one family for all the data, by Akaike's criterion.

    The hurdle has one more parameter for the share of nils and one for that of refunds, whose sizes it scores like the
    other amounts'. A point mass has no density, so the one family scores a nil by the chance of rounding to 0.
    """
    amounts, half_step = data[data != 0], rounding_step(data) / 2
    _, counts = np.unique(np.sign(data), return_counts=True)
    hurdle = _log_likelihood(sizes, np.abs(amounts)) + counts @ np.log(counts / len(data)) - (len(counts) - 1)
    nils = special.xlogy(len(data) - len(amounts), whole.between(-half_step, half_step))
    return bool(hurdle > _log_likelihood(whole, amounts) + nils)


def _hurdle(data: Array, sign: int, sizes: Distribution) -> Empirical:
    """Return the table of a hurdle model: a point mass at each nil or refund, and then the fitted sizes."""
    others, counts = np.unique(sign * data[sign * data <= 0], return_counts=True)
    edges = np.concatenate([[0], np.cumsum(counts)]) / len(data)
    p = np.concatenate([np.repeat(edges, 2)[1:-1], edges[-1] + (1 - edges[-1]) * _GRID / _GRID[-1]])
    x = np.concatenate([np.repeat(others, 2), sizes.quantile(_GRID)])
    return Empirical(p, x) if sign > 0 else Empirical(1 - p[::-1], -x[::-1])


def _as_seen(data: Array) -> Distribution:
    """Return the data as equally likely outcomes, or as a table with their mean, sd and tails if they are many."""
    values, counts = np.unique(data, return_counts=True)
    return Discrete(values, counts / len(data)) if len(values) <= _MOST_LISTED else compress(data)
