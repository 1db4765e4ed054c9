"""Forecast by Bayesian model averaging: fit every candidate to a history, and draw paths from the likely ones."""

from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine.checks import Array, Floats
from xlfuncs.engine.forecasting.auto import events
from xlfuncs.engine.forecasting.auto.candidates import prior_for
from xlfuncs.engine.forecasting.auto.events import Event
from xlfuncs.engine.forecasting.auto.extrapolation import Extrapolation, MemberShocks
from xlfuncs.engine.forecasting.auto.filters import STRIDE, filters_for, window
from xlfuncs.engine.forecasting.auto.posterior import weigh
from xlfuncs.engine.forecasting.auto.transforms import POWERS, damping, scaled, unscaled, upward_share
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.forecasting.shocks import Shocks

_MEMBERS = 50
"""How many pairs of a candidate and a scale the paths are drawn from."""
_MOST_EVENTS = 8
"""Each event costs another weighing of all the candidates, so their number is bounded."""
_TAIL_DF = 8
"""The degrees of freedom of the Student t shocks. A very short history gets fewer."""
_VALUES_PER_EVENT = 6
"""A history gets at most one event for so many values, so that events cannot explain all its noise away."""
_PRECEDENT = 9
"""A like outlier that passed counts for this many times the prior, so one cuts the chance of lasting to a tenth."""
_LEAP = np.log(3)
"""On the log scale, a step of over threefold comes again as a doubling. A leap from 100 to 9,000 shows that 8,900 more
may come, but not that the level may grow ninetyfold again."""


class Average:
    """A fitted average. Regressors stand for drivers, for missing periods, and for the events that it finds."""

    def __init__(self, history: Array, season: int, drivers: Array) -> None:
        """`history` has a value in at least two periods of its window. `drivers` has axes period and driver."""
        self.season, self.prior = season, prior_for(season, len(history))
        self.start = max(len(history) - window(season) - 1, 0)
        self.start += int(np.isnan(history[self.start :]).argmin())
        past = drivers[: len(history)]
        self.drivers = (
            ((drivers[self.start :] - past.mean(axis=0)) / (past.std(axis=0) + 1e-300)).T if drivers.size else drivers.T
        )
        history = history[self.start :]
        self.length = len(history)
        self.seen = ~np.isnan(history)

        known = history[self.seen]
        self.unit = np.exp(np.log(known).mean()) if known.min() > 0 else np.abs(known).mean() or 1.0
        self.levels = scaled(np.interp(np.arange(self.length), np.flatnonzero(self.seen), known) / self.unit)
        self.filters = filters_for(self.prior, season, self.length - 1)
        gaps = np.arange(self.length) == np.flatnonzero(~self.seen)[:, None]
        self.regressors = np.vstack([self.drivers[:, : self.length].reshape(-1, self.length), gaps])
        self.events: list[Event] = []
        self._fit()

    def _fit(self) -> None:
        """Weigh the candidates. While the best one's errors hold an event, give it a regressor and weigh again."""
        scales = len(self.levels)
        filtered = self.filters.errors(np.diff(np.vstack([self.levels, self.regressors])))
        used = self.seen[1:] * 1.0
        used *= 1 - len(self.drivers) / max(used.sum(), len(self.drivers) + 1)
        for searches_left in range(min(_MOST_EVENTS, self.seen.sum() // _VALUES_PER_EVENT), -1, -1):
            errors, regressors = filtered[:scales], filtered[scales:]
            self.posterior = weigh(self.prior, self.filters, errors, regressors, self.levels[-1, 1:], used)
            if not searches_left:
                return
            fit_before = partial(self._best_fit_before, regressors, used)
            found = events.find(self._best_fit(regressors, self.posterior.weights), fit_before, self.seen, self.season)
            if not found:
                return
            pattern = np.array([event.pattern(self.length, self.season) for event in found])
            self.events += found
            self.regressors = np.vstack([self.regressors, pattern])
            filtered = np.vstack([filtered, self.filters.errors(np.diff(pattern))])
            used[[max(event.period - 1, 0) for event in found]] = 0

    def _best_fit(self, regressors: Array, weights: Array) -> events.Fit:
        """Return the fit of the candidate and scale with the most weight. `regressors` are filtered already."""
        # A walk stands for several candidates, so it would often outweigh each of many noisy ones that fit better.
        each = weights / np.exp(self.filters.log_prior.clip(0))
        scale, best = np.unravel_index(each.argmax(), each.shape)
        return events.Fit(
            self.filters.inverse[: self.length - 1, best, : self.length - 1],
            self.posterior.errors[scale, :, best],
            regressors[:, :, best].T,
            special.expit(np.asarray(self.filters.parts.walk)[best]),
        )

    def _best_fit_before(self, regressors: Array, used: Array, period: int) -> events.Fit:
        """Return the fit, to the whole history, of the candidate that had forecast it best before a period."""
        known = slice(period - 1)
        if not used[known].any():
            return self._best_fit(regressors, self.posterior.weights)
        errors, logs = self.posterior.errors[:, known], self.levels[-1, 1:period]
        earlier = weigh(self.prior, self.filters, errors, regressors[:0, known], logs, used[known])
        return self._best_fit(regressors, earlier.weights)

    @cached_property
    def errors(self) -> Array:
        """The standardised one-step errors, averaged over the candidates by weight. Gaps and events have none."""
        errors = (self.posterior.errors @ (self.posterior.weights / self.posterior.noise)[:, :, None]).sum(axis=0)
        errors[[max(event.period - 1, 0) for event in self.events]] = 0
        return np.asarray(errors[:, 0] * self.seen[1:])

    def paths(self, horizon: int, draws: int = DRAWS, next_period: int = 0) -> Array:
        """Return possible futures. Axes: period ahead, draw."""
        return self.draw(horizon, Shocks(self.errors, draws, next_period, level=self.levels[0, -1]))

    def draw(self, horizon: int, shocks: Shocks) -> Array:
        """Return the futures that these shocks lead to. Axes: period ahead, draw."""
        # Below, the axes are member (a candidate on a scale, picked by its weight), period, and the member's draw.
        members, weights = min(_MEMBERS, shocks.pairs), self.posterior.weights
        picks = np.searchsorted(weights.cumsum(), (np.arange(members) + 0.5) / members)
        scale, chosen = np.divmod(picks, weights.shape[1])
        strides, known = -(-horizon // STRIDE), self.length - 1
        filters = filters_for(self.prior, self.season, known + (strides - 1) * STRIDE)
        extrapolation = Extrapolation(filters, chosen, known, strides, window(self.season))

        # The filters are linear, so the level and each regressor are run on by themselves, and mixed afterwards.
        past = np.empty((members, self.length, 1 + len(self.regressors)))
        past[:, :, 0], past[:, :, 1:] = self.levels[scale], self.regressors.T
        expected = extrapolation.expected(past)
        expected[:, :, :1] -= self._lost_drift(scale, chosen) * np.arange(1.0, strides * STRIDE + 1)[:, None]
        shared = MemberShocks(shocks, self._outlooks(expected - past[:, -1:], scale, chosen))
        tails = shared.noise_multipliers(min(_TAIL_DF, max(int(self.seen.sum()) - len(self.drivers), 3)))
        spread = self.posterior.noise[scale, chosen, None, None] * tails

        ahead, center = np.arange(1.0, horizon + 1)[:, None], expected[:, :horizon, :1]
        if len(self.regressors):
            effect_shocks = self.posterior.covariance_root[chosen] @ shared.normal("effect", len(self.regressors))
            effects = self.posterior.effects[chosen, :, scale, None] + spread * effect_shocks
            added = self._effects_ahead(effects, horizon, shared, POWERS[scale] == 0)
            center = center - expected[:, :horizon, 1:] @ effects + added
        moves = extrapolation.noise(shared.ahead(horizon))[:, :horizon] * ahead**self.prior.widening
        moves *= spread[..., ::2]  # Both paths of a pair have the same.
        futures = self._skewed_pairs(moves, scale, chosen)
        futures += center
        return shared.in_order(self._values(futures, center, scale, chosen))

    def _skewed_pairs(self, moves: Array, scale: NDArray[np.intp], chosen: NDArray[np.intp]) -> Array:
        """Return each move followed by its mirror image, with the upward one of the two cut to its share."""
        passing = np.sqrt(special.expit(-np.asarray(self.filters.parts.walk)[chosen]))
        ahead = np.arange(1.0, moves.shape[1] + 1).clip(max=self.prior.skew_horizon)
        cut = moves * upward_share(self.posterior.noise[-1, chosen] * passing, scale, ahead)[:, :, None]
        pairs = np.empty((*moves.shape[:-1], 2 * moves.shape[-1]))
        np.minimum(moves, cut, out=pairs[..., ::2])
        np.negative(np.maximum(moves, cut, out=cut), out=pairs[..., 1::2])
        return pairs

    def _outlooks(self, moves: Array, scale: NDArray[np.intp], chosen: NDArray[np.intp]) -> Array:
        """Return about how far each member expects the history to rise in the first stride, on the raw scale."""
        moves = moves[:, :STRIDE].sum(axis=1)
        rise = moves[:, 0] - (moves[:, 1:] * self.posterior.effects[chosen, :, scale]).sum(axis=1)
        return np.asarray(rise * (self.levels[0, -1] + 1) ** (1 - POWERS[scale]))

    def _lost_drift(self, scale: NDArray[np.intp], chosen: NDArray[np.intp]) -> Array:
        """Return the part of each member's drift that is not carried on. A drift that dwarfs the noise loses none."""
        variance = np.exp(np.asarray(self.filters.parts.drift)[chosen])
        response = self.filters.drift_errors[: self.length - 1, chosen].T
        drift = variance * (self.posterior.errors[scale, :, chosen] * response).sum(axis=1)
        strength = variance + (drift / self.posterior.noise[scale, chosen]) ** 2
        return np.asarray((1 - self.prior.carried) / (1 + strength) * drift)[:, None, None]

    def _effects_ahead(self, effects: Array, horizon: int, shared: MemberShocks, in_logs: NDArray[np.bool_]) -> Array:
        """Return what the drivers and the events add to each future. `in_logs` marks the members on the log scale."""
        members, _, each = effects.shape
        total = np.zeros((members, horizon, each))
        if len(self.drivers):
            total += self.drivers[:, self.length : self.length + horizon].T @ effects[:, : len(self.drivers)]
        periods = np.arange(self.length, self.length + horizon)[:, None]
        # One outlier is an accident. With more events, each is likely to happen again at about the rate that it did.
        one_offs = sorted(event.period for event in self.events if event.kind != "spike" and not event.returns)
        episodes = np.count_nonzero(np.diff(one_offs) > 1) + 1
        for row, event in enumerate(self.events, -len(self.events)):
            chances = partial(shared.of_event, period=event.period - self.length)
            lasts, returns = np.split(chances("event", rows=2), 2, axis=1)
            on = (lasts < self._chance_of_lasting(event, effects)) | (returns < event.returns) & (
                (periods - event.period) % self.season == 0
            )
            repeats: Floats = 0.0
            if episodes > 1 and event.period in one_offs:
                repeats = chances("repeat", rows=horizon) < (1 - 1 / episodes) / self.length
                repeats = repeats.cumsum(axis=1) if event.kind == "step" else repeats
            if event.kind == "step" and sum(other.kind == "step" for other in self.events) == 1:
                repeats = _further_steps(1 / self.length, chances("further steps", rows=horizon))
            if event.kind == "step":
                size = np.abs(effects[:, row, None]) * in_logs[:, None, None]
                repeats = repeats / np.where(size > _LEAP, size / np.log(2), 1)
            total += effects[:, row, None] * (on * 1.0 + repeats)
        return total

    def _chance_of_lasting(self, event: Event, effects: Array) -> Floats:
        """Return the chance that an event lasts. A wild last value is less likely to if others like it passed."""
        if event.kind != "outlier" or not event.lasts:
            return event.lasts
        sizes = effects[:, -len(self.events) :].mean(axis=2, keepdims=True)
        own = sizes[:, [self.events.index(event)]]
        passed = sizes[:, [each.kind != "step" and not each.lasts for each in self.events]]
        precedents = (passed * own > own**2 / 2).sum(axis=1, keepdims=True)  # The same way, and over half as far.
        return np.asarray(event.lasts / (1 + _PRECEDENT * precedents))

    def _values(self, futures: Array, center: Array, scale: NDArray[np.intp], chosen: NDArray[np.intp]) -> Array:
        """Transform each member's paths back from its scale.

        Above the highest level seen, growth compounds only as far as the history's length warrants, and is then linear.
        """
        highest = self.levels.max(axis=1)[scale, None, None]
        slope = damping(self.posterior.noise[-1, chosen], scale)[:, None, None]
        trust = slope * self.length**2 / (self.length**2 + 100)
        knee = highest + trust * np.clip(center - highest, 0, 3) + 0.1
        bounds = np.searchsorted(scale, range(len(self.levels) + 1))
        for index, members in enumerate(map(slice, bounds, bounds[1:])):
            futures[members] = unscaled(futures[members], index, knee[members], slope[members])
        return np.asarray(self.unit * futures)


def _further_steps(rate: float, uniform: Array) -> Array:
    """Return how far a level that has stepped once moves again, in units of that step. Axes: member, period, draw.

    One step shows how often steps come and about how large they are, but not which way the next will go.
    """
    chances = uniform / rate
    steps = np.zeros(chances.shape)
    steps[chances < 1] = special.ndtri(chances[chances < 1])
    return steps.cumsum(axis=1)
