"""Forecast demand that is often zero. As in Croston's method, whether it occurs is forecast apart from its size."""

from itertools import product
from typing import Protocol

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.auto.filters import window
from xlfuncs.engine.forecasting.paths import DRAWS
from xlfuncs.engine.forecasting.shocks import Shocks

_LEAST_ZERO_SHARE = 0.2
"""With fewer zeros than this, the ordinary model serves."""
_LAUNCH_CHANCE = 0.01
"""The significance level at which the zeros before the first amount are left out."""
_DISCOUNTS = (1.0, 0.95, 0.85, 0.6)
"""The factors by which a rule may discount its counts each period. The first forgets nothing."""
_STEADY_ODDS = 10.0
"""The prior odds of a rule that forgets nothing against each other one, so that a chance run is no change of rate."""
_POOLINGS = (1e9, 2.0, 0.1)
"""How many cycles' worth of the overall rate a period of the season starts with. The first means no season."""


def is_intermittent(history: Array, season: int) -> bool:
    """Tell whether a history is, of late, often zero."""
    recent = history[-window(season) :]
    zeros = np.count_nonzero(recent == 0)
    return bool(zeros >= max(_LEAST_ZERO_SHARE * np.count_nonzero(~np.isnan(recent)), 2))


def _start(history: Array, season: int) -> int:
    """Return the first period that counts. A first wait that is too long to be chance is the time before a launch."""
    first, *later = np.flatnonzero(np.abs(history) > 0).tolist()
    if not later or first < season:
        return 0
    wait = (len(history) - first) / len(later)
    # This is the chance of so long a wait if the rate is as uncertain as the later amounts leave it.
    chance = (1 + first / (len(history) - first)) ** -len(later)
    return max(int(first + 1 - wait), 0) if chance < _LAUNCH_CHANCE else 0


class Amounts(Protocol):
    """A model of the non-zero amounts."""

    @property
    def errors(self) -> Array:
        """Its one-step errors up to the last period, which are 0 where there was no amount."""

    def draw(self, horizon: int, shocks: Shocks) -> Array:
        """Return possible amounts. Axes: period ahead, draw."""


class Intermittent:
    """An average of simple rules for the chance of a non-zero period, times a model of the non-zero amounts."""

    def __init__(self, history: Array, season: int, amounts: Amounts) -> None:
        self.amounts, self.season = amounts, season
        history = history[_start(history, season) :][-window(season) :]
        memory, pooling = np.array(list(product(_DISCOUNTS, _POOLINGS))).T
        # Axes: period of the season, rule. The counts start from Jeffreys' prior.
        hits, tries = np.full(len(memory), 0.5), np.ones(len(memory))
        own_hits, own_tries = np.zeros((2, season, len(memory)))
        evidence, surprises = np.zeros(len(memory)), np.zeros((len(history), len(memory)))
        for period, value in enumerate(history, -len(history)):
            if not np.isnan(value):
                phase = period % season
                chance = (own_hits[phase] + pooling * hits / tries) / (own_tries[phase] + pooling)
                evidence += np.log(np.maximum(chance if value else 1 - chance, 1e-9))
                surprises[period] = (value != 0) - chance
                hits, tries = memory * hits + (value != 0), memory * tries + 1
                own_hits[phase] = memory * own_hits[phase] + (value != 0)
                own_tries[phase] = memory * own_tries[phase] + 1
        self.weights = special.softmax(evidence + np.log(_STEADY_ODDS) * (memory == 1))
        self.errors = surprises @ self.weights
        """Whether each period had demand, less the chance that was forecast for it."""
        # What is left of the prior is taken out again, since its half a hit would raise a rare rate by up to half.
        prior = memory ** np.count_nonzero(~np.isnan(history))
        self.hits, self.tries = hits - prior / 2 + 0.01, tries - prior + 0.02
        self.own_hits, self.own_tries, self.pooling = own_hits, own_tries, pooling

    def paths(self, horizon: int, draws: int = DRAWS, next_period: int = 0) -> Array:
        """Return possible futures. Axes: period ahead, draw."""
        shocks = Shocks(self.errors, draws, next_period)
        rule = np.searchsorted(self.weights.cumsum(), (shocks.ranks("rule") + 0.5) / shocks.pairs)
        rule = shocks.for_both(rule)
        # Each path has its own rate, so that uncertainty in the rate does not average out of a year's total.
        hits, misses = self.hits[rule], (self.tries - self.hits)[rule]
        rate = special.betaincinv(hits, misses, special.ndtr(shocks.normal("rate", 1)[0]))
        phase, pooling = np.arange(horizon)[:, None] % self.season, self.pooling[rule]
        chance = (self.own_hits[phase, rule] + pooling * rate) / (self.own_tries[phase, rule] + pooling)
        happens = special.ndtr(-shocks.ahead(horizon)) < chance
        # Both whether demand occurs and its size may move with other histories, but not with each other.
        sizes = self.amounts.draw(horizon, Shocks(self.amounts.errors, draws, next_period, apart_from=[shocks]))
        return np.asarray(happens * sizes)
