"""Distributions that are made from another: cut off at limits, or moved along."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array, Floats, refuse
from xlfuncs.engine.distributions.base import Distribution, plain
from xlfuncs.engine.distributions.continuous import StudentT
from xlfuncs.engine.distributions.counts import Counting
from xlfuncs.engine.distributions.parameters import amount, rounded
from xlfuncs.engine.distributions.sketches import Density
from xlfuncs.engine.distributions.tables import Discrete, Empirical, Sample
from xlfuncs.engine.distributions.truncated_t import t_moment

LEAST_KEPT = 1e-6
"""The least probability that a truncation may keep. Less is most likely a mistake in units."""
MOST_NESTED = 4
"""The most shifts and truncations around one distribution, which bounds the work and the recursion."""
_MOST_OUTCOMES = 1_000_000
"""The most outcomes that are listed as a table."""

# Tanh-sinh quadrature (Takahasi and Mori, 1974) on each of a few panels. It crowds its points at the ends, where a
# quantile may run off to infinity.
_PANELS, _STEPS = 12, np.arange(-36, 26) / 8
_PLACES = special.expit(np.pi * np.sinh(_STEPS))
_POINTS = np.add.outer(np.arange(_PANELS), _PLACES).ravel() / _PANELS
_WEIGHTS = np.tile(np.cosh(_STEPS) * _PLACES * (1 - _PLACES), _PANELS)
_WEIGHTS /= _WEIGHTS.sum()
_ALMOST_ONE = 1 - 2**-53
"""The largest float below 1."""
_UPPER_TAIL = np.array([0.5, 0.9, _ALMOST_ONE])
"""The probabilities at which a tail's weight is judged."""
_MOST_ATOMS = 10_000
"""A shifted value is snapped to its source's outcomes only if there are no more than this many."""
_NEGLIGIBLE_TAIL = 1e-8
"""The share of a moment that may lie beyond the last probability below 1 and be left out."""


class Derived(Distribution):
    """A distribution made from another. Its first parameter is that source, and the others are numbers or arrays."""

    source: Distribution

    def __init__(self, source: Distribution, *numbers: Floats) -> None:
        if isinstance(source, Sample):  # Its text would not restore it.
            source = Discrete(*source.outcomes(len(source.values)) or ())
        refuse(
            _depth(source) >= MOST_NESTED,
            "distribution is already shifted or truncated {} times, which is the limit. Combine the steps.",
            MOST_NESTED,
        )
        self.__dict__.update(zip(self.fields, (source, *numbers), strict=True))

    @abstractmethod
    def source_probability(self, p: Floats) -> Floats:
        """Return the probability at which the source has this one's quantile."""

    @abstractmethod
    def from_source(self, x: Floats) -> Floats:
        """Return the value that a quantile of the source stands for."""

    @abstractmethod
    def _applied_to_table(self, source: Empirical | Density) -> Distribution:
        """Return the result of this shift or truncation on a piecewise linear source, as a table of the same kind."""

    @abstractmethod
    def _text(self, source: str, *numbers: float) -> str:
        """Return the text of one case, given its source's text."""

    def quantile(self, p: Floats) -> Floats:
        return plain(self.from_source(self.source.quantile(self.source_probability(p))))

    @property
    def cases(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.source.cases, *map(np.shape, self.parameters[1:]))

    def take(self, index: Any) -> Self:
        if not (cases := self.cases):
            return self
        return type(self)(self.source.take(index), *(np.broadcast_to(n, cases)[index] for n in self.parameters[1:]))

    def texts(self) -> Any:
        columns = np.broadcast_arrays(np.array(self.source.texts(), object), *self.parameters[1:])
        texts = [self._text(*case) for case in zip(*(column.ravel().tolist() for column in columns), strict=True)]
        return texts if self.cases else texts[0]

    def __hash__(self) -> int:
        return hash((type(self), self.source, *(np.asarray(number).tobytes() for number in self.parameters[1:])))


def _depth(distribution: Distribution) -> int:
    """Return how many shifts and truncations lie around a distribution."""
    return 1 + _depth(distribution.source) if isinstance(distribution, Derived) else 0


def root(distribution: Distribution) -> Distribution:
    """Return what a distribution was before any shift or truncation."""
    return root(distribution.source) if isinstance(distribution, Derived) else distribution


def tabulated(distribution: Distribution) -> Distribution:
    """Return one derived distribution as a table, if it has separate outcomes or straight lines. Others stay."""
    if not isinstance(distribution, Derived) or distribution.cases:
        return distribution
    if outcomes := distribution.outcomes(_MOST_OUTCOMES):
        return Discrete.of_any_length(*outcomes)
    source = tabulated(distribution.source)
    return distribution._applied_to_table(source) if isinstance(source, Empirical | Density) else distribution


class Shifted(Derived):
    """A distribution with a fixed amount added to every outcome."""

    fields = ("source", "shift")
    shift: Floats

    def __init__(self, source: Distribution, shift: Floats) -> None:
        super().__init__(source, amount("shift", shift))

    def mean(self) -> Floats:
        return self.source.mean() + self.shift

    def sd(self) -> Floats:
        return self.source.sd() + 0 * self.shift

    def source_probability(self, p: Floats) -> Floats:
        return p

    def from_source(self, x: Floats) -> Floats:
        return x + self.shift

    @cached_property
    def _atoms(self) -> Array | None:
        """The source's values that may have a probability of their own."""
        if not self.source.cases and (outcomes := self.source.outcomes(_MOST_ATOMS)):
            return outcomes[0]
        return line.values if isinstance(line := tabulated(self.source), Empirical) else None

    def _to_source(self, x: Floats) -> Floats:
        """Return `x` less the shift, snapped to the source's outcome where only rounding error sets them apart."""
        back = np.asarray(x - self.shift)
        if (values := self._atoms) is not None:
            nearest = values[np.searchsorted((values[1:] + values[:-1]) / 2, back)]
            return np.where(rounded(nearest + self.shift) == rounded(x), nearest, back)
        return back

    def _below(self, x: Floats) -> Floats:
        return self.source._below(self._to_source(x))

    def _above(self, x: Floats) -> Floats:
        return self.source._above(self._to_source(x))

    def _mass(self, x: Floats) -> Floats:
        return self.source._mass(self._to_source(x))

    def _density(self, x: Floats) -> Floats:
        return self.source._density(self._to_source(x))

    def outcomes(self, most: int) -> tuple[Array, Array] | None:
        outcomes = self.source.outcomes(most)
        return outcomes and (outcomes[0] + self.shift, outcomes[1])

    def _applied_to_table(self, source: Empirical | Density) -> Distribution:
        if isinstance(source, Density):
            return Density(source.values + self.shift, source.heights)
        return Empirical(source.probabilities, source.values + self.shift)

    def _text(self, source: str, *numbers: float) -> str:
        return f"Shifted({source}, {numbers[0]:.12g})"


class Truncated(Derived):
    """The outcomes from a minimum to a maximum, both included, with their probabilities scaled up to 1."""

    fields = ("source", "minimum", "maximum")
    minimum: Floats
    maximum: Floats

    def __init__(self, source: Distribution, minimum: Floats = -np.inf, maximum: Floats = np.inf) -> None:
        low, high = _limit("minimum", minimum, -np.inf), _limit("maximum", maximum, np.inf)
        refuse(np.isinf(low) & np.isinf(high), "minimum and maximum are both blank. Give at least one.")
        refuse(low > high, "minimum ({}) is above maximum ({}). Put the smaller first.", low, high)
        super().__init__(source, low, high)
        refuse(
            self._kept < LEAST_KEPT,
            "minimum and maximum keep a probability of {}, and must keep one in a million. Check their units.",
            self._kept,
        )

    @cached_property
    def _kept(self) -> Floats:
        """The source's probability from the minimum to the maximum."""
        return self.source.between(self.minimum, self.maximum)

    @cached_property
    def _cut_below(self) -> Floats:
        """The source's probability below the minimum."""
        return self.source.below(self.minimum)

    @cached_property
    def _cut_above(self) -> Floats:
        """The source's probability above the maximum."""
        return self.source.above(self.maximum)

    def source_probability(self, p: Floats) -> Floats:
        # Separate outcomes need the nudge: at just the probability that is cut, the quantile is one that is cut too.
        least = self._cut_below * (1 + 1e-11 * (self.source.between(*[self._last_cut] * 2) > 0))
        inside = np.clip(self._cut_below + p * self._kept, least, _ALMOST_ONE)
        return np.where(p < 1, inside, 1 - self._cut_above)

    @cached_property
    def _last_cut(self) -> Floats:
        """The source's quantile at the probability that is cut off below."""
        return self.source.quantile(self._cut_below)

    def from_source(self, x: Floats) -> Floats:
        if isinstance(self.source, Counting):
            return np.clip(x, np.ceil(self.minimum), np.floor(self.maximum))
        return np.clip(x, self.minimum, self.maximum)

    def mean(self) -> Floats:
        return self._moment(0.0, 1)

    def sd(self) -> Floats:
        return plain(np.sqrt(np.maximum(self._moment(self.mean(), 2), 0)))

    @np.errstate(all="ignore")
    def _moment(self, center: Floats, power: int) -> Floats:
        """Return the mean of (X - center) ** power, mostly by integrating the quantile function."""
        if self.cases:
            centers = np.broadcast_to(center, self.cases)
            return np.array([self.take(case)._moment(one, power) for case, one in enumerate(centers)])
        if (table := tabulated(self)) is not self:
            return _moment_about(table, center, power)
        if isinstance(root(self), StudentT):
            return t_moment(*_limited_t(self), center, power)
        open_below, open_above = np.isinf(self.quantile(np.array([0.0, 1.0])))
        if open_below or open_above:
            whole = _moment_about(self.source, center, power)  # It is refused where the open tail is too heavy.
            if np.isinf(self.maximum) and self._has_heavy_tail(power, _UPPER_TAIL):
                # No probability comes near enough to 1 for a heavy tail, so take the cut part from the whole.
                cut = self.source.quantile(_POINTS * self._cut_below) - center if self._cut_below else 0 * _POINTS
                return float(whole - self._cut_below * (_WEIGHTS @ cut**power)) / self._kept
            if open_below and _is_mirrored(self.source) and self._has_heavy_tail(power, 1 - _UPPER_TAIL):
                # A negative factor turns such a tail into the lower one.
                cut = self.source.quantile(1 - _POINTS * self._cut_above) - center
                return float(whole - self._cut_above * (_WEIGHTS @ cut**power)) / self._kept
        return float(_WEIGHTS @ (self.quantile(np.minimum(_POINTS, _ALMOST_ONE)) - center) ** power)

    def _has_heavy_tail(self, power: int, probabilities: Array) -> bool:
        """Say whether the outcomes beyond the last of three probabilities could move a moment."""
        median, high, last = self.quantile(probabilities)
        return bool(2**-53 / self._kept * ((last - median) / (high - median)) ** power > _NEGLIGIBLE_TAIL)

    def _inside(self, x: Floats) -> Floats:
        return (x >= self.minimum) & (x <= self.maximum)

    def between(self, low: Floats, high: Floats) -> Floats:
        # Asking the source once keeps the work from growing fourfold with each truncation of a truncation.
        kept = self.source.between(np.maximum(low, self.minimum), np.minimum(high, self.maximum))
        return plain(np.minimum(kept / self._kept, 1.0))

    def _share(self, low: Floats, high: Floats, but: Floats) -> Floats:
        """Return the probability from `low` to `high`, less any point mass at `but`."""
        return np.clip((self.source.between(low, high) - self.source._mass(but)) / self._kept, 0.0, 1.0)

    def _below(self, x: Floats) -> Floats:
        return np.where(self._inside(x), self._share(self.minimum, x, but=x), x > self.maximum)

    def _above(self, x: Floats) -> Floats:
        return np.where(self._inside(x), self._share(x, self.maximum, but=x), x < self.minimum)

    def _mass(self, x: Floats) -> Floats:
        return np.where(self._inside(x), self.source._mass(x) / self._kept, 0.0)

    def _density(self, x: Floats) -> Floats:
        return np.where(self._inside(x), self.source._density(x) / self._kept, 0.0)

    def outcomes(self, most: int) -> tuple[Array, Array] | None:
        if not (outcomes := self.source.outcomes(most)):
            return None
        kept = self._inside(rounded(outcomes[0]))
        return outcomes[0][kept], outcomes[1][kept] / outcomes[1][kept].sum()

    def _applied_to_table(self, source: Empirical | Density) -> Distribution:
        if isinstance(source, Density):
            corners = np.unique(self.from_source(source.values))
            return Density(corners, np.interp(corners, source.values, source.heights))
        kept = self._inside(source.values)
        x = [max(self.minimum, source.values[0]), *source.values[kept], min(self.maximum, source.values[-1])]
        return Empirical([0, *np.clip((source.probabilities[kept] - self._cut_below) / self._kept, 0, 1), 1], x)

    def _text(self, source: str, *numbers: float) -> str:
        limits = (f"{name}: {x:.12g}" for name, x in zip(self.fields[1:], numbers, strict=True) if np.isfinite(x))
        return f"Truncated({source}, {', '.join(limits)})"


def _limited_t(distribution: Distribution) -> tuple[StudentT, float, float]:
    """Return the one StudentT, and its limits, that shifts, factors and truncations of a StudentT come to."""
    if isinstance(distribution, StudentT):
        return distribution, -np.inf, np.inf
    assert isinstance(distribution, Derived)
    t, *limits = _limited_t(distribution.source)
    if not isinstance(distribution, Truncated):
        scale = t.scale if isinstance(distribution, Shifted) else abs(distribution.from_source(t.scale))
        t = StudentT(distribution.from_source(t.center), scale, t.df)
    low, high = np.sort(distribution.from_source(np.array(limits)))
    return t, low, high


def _is_mirrored(source: Distribution) -> bool:
    """Say whether a source is bounded above, and reads its lower tail from 1 - p, which hides the far end."""
    further, far, top = source.quantile(np.array([2.0**-60, 2.0**-53, 1.0]))
    return bool(further == far and np.isfinite(top))


def _limit(name: str, value: Floats, none: float) -> Floats:
    """Return a checked limit. `none` is the infinity that stands for no limit."""
    amount(name, np.where(value == none, 0.0, value))
    return rounded(value)


def _moment_about(distribution: Distribution, center: float, power: int) -> float:
    """Return the first or second moment about `center`, from the mean and the sd."""
    distance = distribution.mean() - center
    return float(distance if power == 1 else distance**2 + distribution.sd() ** 2)
