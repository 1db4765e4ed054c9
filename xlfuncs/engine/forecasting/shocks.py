"""Draw a history's future shocks, so that any two histories move together as their past errors have.

The method is the Gaussian multiplier bootstrap (Chernozhukov, Chetverikov and Kato, 2013). A history's one-step errors
are scaled to length 1, and multiplied by fixed standard normals that all histories use. The product is standard normal,
and two histories' products correlate as their errors did, though neither knows of the other.

Dated histories are lined up by date, wherever they end, and undated ones by their last periods. So a dated and an
undated history are about unrelated. No rule can serve both cases, since an undated history would have to line up with
dated ones that end anywhere.

Lines of a business often share their slow swings more than their monthly noise. So the periods after the first use a
second product, of smoothed errors. Every period and purpose reuses one of these two, in a fixed signed permutation of
its own. That makes the periods independent of each other and keeps the correlation between histories.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine import streams
from xlfuncs.engine.checks import Array

Indices: TypeAlias = NDArray[np.intp]
_Number = TypeVar("_Number", bound=np.generic)

_LAGS = 144
"""How many of the latest errors count. Each has the multipliers of its period's number, modulo this."""
_MEMORY = 60
"""An error's weight falls by a factor of e in so many periods, so that a late starter shares most of the weight."""
_WEIGHTS = np.exp(np.arange(1 - _LAGS, 1) / _MEMORY)
_LONG_RUN = 12
"""Long-run covariance is that of sums of so many errors, as in Newey and West (1987)."""
_LONG_RUN_SHARE = 0.5
"""Its share beside one-period covariance. More would let unrelated histories agree too much by chance."""
_ENOUGH_ERRORS = 12
"""Fewer errors than this agree too easily by chance, so part of each shock is then the history's own."""
_NAMING_DIGITS = 5
"""Errors name their own stream to so many decimals, so that rounding error does not change it."""
_ROUNDING = 1e-9
"""Errors that other errors explain to within this share have nothing of their own."""


class Shocks:
    """The random numbers of one history's paths. Paths come in antithetic pairs: each is followed by its mirror image.

    Every row of numbers is evenly spread, and does not depend on how many rows are asked for.
    """

    def __init__(
        self, errors: Array, draws: int, next_period: int = 0, apart_from: Sequence["Shocks"] = (), level: float = 0.0
    ) -> None:
        """`errors` end at the last period, and are 0 where there is none. `next_period` numbers the one after.

        The shocks are independent of those in `apart_from`, which must be independent of each other. `level` is the
        last value, free of units. It tells apart histories that have just one error each.
        """
        self.draws, self.pairs, self.next_period = draws, -(-draws // 2), next_period
        recent = errors[-_LAGS:]
        weighted = np.zeros(_LAGS)
        weighted[np.arange(next_period - len(recent), next_period) % _LAGS] = recent * _WEIGHTS[_LAGS - len(recent) :]
        # Axes: the first period ahead or the later ones, then lag or pair.
        directions = _unit_length(np.array([weighted, _long_run_filter() @ weighted]))
        for other in apart_from:
            directions -= (directions * other.directions).sum(axis=1, keepdims=True) * other.directions
        count = np.count_nonzero(recent) if np.abs(directions[0]).max() > _ROUNDING else 0
        self.directions: Array = _unit_length(directions) * (count > 0)

        self._own: tuple[float, Array] | None = None
        """The share of each shock's variance that is the history's own, and the normals for it."""
        if count < _ENOUGH_ERRORS:
            traits = np.append(level, [other.directions[0] for other in apart_from])
            self._own = (1 - count / _ENOUGH_ERRORS) ** 2, _own_normals(recent, traits, self.pairs)
        self._ranks, self._first = _ranked(self._products(self.directions[0]))

    def _products(self, direction: Array) -> Array:
        """Return a standard normal for each pair. The lags before and after a short history are skipped."""
        filled = direction != 0
        lags = slice(filled.argmax(), _LAGS - filled[::-1].argmax())
        products: Array = direction[lags] @ _multipliers(self.pairs)[lags]
        if self._own:
            share, normals = self._own
            products = (1 - share) ** 0.5 * products + share**0.5 * normals
        return products

    @cached_property
    def _later(self) -> Array:
        """The scores for the periods after the first, which a forecast of one period never needs."""
        return _ranked(self._products(self.directions[1]))[1]

    def of_pairs(self, name: str, rows: int) -> Array:
        """Return standard normals that hold for a whole path, for the first of each pair. Axes: row, pair."""
        return self._first.take(_permutations(name, 0, rows, self.pairs))

    def ahead_of_pairs(self, horizon: int, name: str = "ahead") -> Array:
        """Return a standard normal for each period ahead, for the first path of each pair. Axes: period, pair."""
        orders = _permutations(name, self.next_period, horizon, self.pairs)
        normals = self._later.take(orders) if horizon > 1 else np.empty(orders.shape)
        normals[0] = self._first.take(orders[0])
        return normals

    def normal(self, name: str, rows: int) -> Array:
        """Return standard normals. A positive one must raise the path, or the correlation is lost. Axes: row, draw."""
        return mirrored(self.of_pairs(name, rows))[:, : self.draws]

    def ahead(self, horizon: int, name: str = "ahead") -> Array:
        """Return a standard normal for each period ahead, which goes by the period's number. Axes: period, draw."""
        return mirrored(self.ahead_of_pairs(horizon, name))[:, : self.draws]

    def ranks(self, name: str) -> Indices:
        """Return a rank for each pair, for what has no direction, such as the size of the noise.

        Histories that move together get like ranks, and so do those that move in opposite ways.
        """
        return self._ranks[_permutation(name, 0, self.pairs) % self.pairs]

    def lowest_first(self) -> Indices:
        """Return the pairs in the order in which they take a model's variants, from the lowest forecast up."""
        return np.argsort(self.of_pairs("variant", 1)[0])

    def noise_multipliers(self, dof: int) -> Array:
        """Return each pair's true sd of shock, as a multiple of the estimate.

        They follow the scaled inverse chi distribution, which turns normal shocks into Student's t.
        """
        # Two degrees of freedom at least: with one, the paths would have no mean.
        return _inverse_chi(max(dof, 2), self.pairs)[self.ranks("noise")]

    def for_both(self, of_pairs: NDArray[_Number]) -> NDArray[_Number]:
        """Return each pair's value for both of its draws."""
        return np.repeat(of_pairs, 2)[: self.draws]


def mirrored(values: Array) -> Array:
    """Return the values along the last axis, each followed by its negative."""
    both = np.empty((*values.shape[:-1], 2 * values.shape[-1]))
    both[..., ::2] = values
    np.negative(values, out=both[..., 1::2])
    return both


def _ranked(products: Array) -> tuple[Indices, Array]:
    """Return the ranks of the products' sizes, and their normal scores followed by those scores' negatives.

    The products give only ranks and signs, so that a history's own percentiles are smooth.
    """
    ranks = np.empty(len(products), np.intp)
    ranks[np.argsort(np.abs(products))] = np.arange(len(products))
    scores = np.copysign(_half_normal_scores(len(products))[ranks], products)
    return ranks, np.concatenate([scores, -scores])


def _unit_length(values: Array) -> Array:
    """Return the values scaled to length 1 along the last axis, unless all are 0."""
    values = values / (np.abs(values).max() or 1.0)  # Squares of the values themselves could overflow.
    return np.asarray(values / (np.sqrt(np.square(values).sum(axis=-1, keepdims=True)) + 1e-300))


def _own_normals(errors: Array, traits: Array, pairs: int) -> Array:
    """Return standard normals named after the errors' shape and other traits. Opposite errors get their negatives."""
    shape = _unit_length(np.append(errors, 0))
    sign = np.sign(shape[np.abs(shape).argmax()]) or 1
    name = np.round(np.append(sign * shape, np.abs(traits)), _NAMING_DIGITS) + 0.0
    return np.asarray(sign * streams.normal(f"own {name.tolist()}", pairs))


@lru_cache(1)
def _long_run_filter() -> Array:
    """Return the matrix that smooths errors, so that their products mix one-period and long-run covariance."""
    lags = np.minimum(np.arange(_LAGS), _LAGS - np.arange(_LAGS))
    bartlett = np.maximum(1 - lags / _LONG_RUN, 0)
    spectrum = 1 - _LONG_RUN_SHARE + _LONG_RUN_SHARE * np.fft.rfft(bartlett).real
    return np.fft.irfft(np.sqrt(spectrum))[(np.arange(_LAGS)[:, None] - np.arange(_LAGS)) % _LAGS]


@lru_cache(4)
def _multipliers(pairs: int) -> Array:
    """Return the standard normals that all histories use. Axes: lag, pair.

    They have double precision, since single precision would swap ranks from one machine or unit to the next.
    """
    return streams.normal("multipliers", (_LAGS, pairs))


@lru_cache(8)
def _half_normal_scores(pairs: int) -> Array:
    """Return the positive half of twice so many evenly spread standard normals, in ascending order."""
    return np.asarray(special.ndtri(0.5 + (np.arange(pairs) + 0.5) / (2 * pairs)))


@lru_cache(64)
def _inverse_chi(dof: int, pairs: int) -> Array:
    """Return evenly spread values of the scaled inverse chi distribution, in ascending order."""
    return np.asarray(np.sqrt(dof / special.chdtri(dof, (np.arange(pairs) + 0.5) / pairs)))


@lru_cache(512)
def _permutation(name: str, row: int, pairs: int) -> Indices:
    """Return which product each pair takes. Adding `pairs` stands for its negative."""
    key = f"{name} {row}"
    return streams.permutation(key, pairs) + pairs * (streams.uniform(key, pairs) < 0.5)


def _permutations(name: str, first: int, rows: int, pairs: int) -> Indices:
    """Return the signed permutations of several rows. Axes: row, pair."""
    orders = [_permutation(name, row, pairs) for row in range(first, first + rows)]
    return np.array(orders, np.intp).reshape(rows, pairs)
