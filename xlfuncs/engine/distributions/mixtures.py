"""One of several distributions, picked by weight."""

from collections.abc import Sequence

import numpy as np

from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.distributions.base import Distribution
from xlfuncs.engine.distributions.compression import compress
from xlfuncs.engine.distributions.remote_tails import with_moments
from xlfuncs.engine.distributions.slicing import slices
from xlfuncs.engine.distributions.tables import Empirical
from xlfuncs.engine.distributions.totals import Outcomes, mean_and_sd, summarized

MOST_MIXED = 200
_MOST_OUTCOMES = 50_000


def mixture(parts: Sequence[Distribution], weights: Array) -> Distribution:
    """Return the distribution of a draw from one of the parts. The weights count in proportion."""
    refuse(not parts, "distributions is empty. Give at least one distribution or number.")
    refuse(len(parts) > MOST_MIXED, "distributions has {} entries, and the limit is {}.", len(parts), MOST_MIXED)
    message = "distributions has {} entries but weights has {}. Give one for each."
    refuse(len(parts) != len(weights), message, len(parts), len(weights))
    refuse(not weights.any(), "weights are all 0. Give at least one above 0.")
    used = [(part, weight) for part, weight in zip(parts, weights / weights.sum(), strict=True) if weight]
    if all(part == used[0][0] for part, _ in used):
        return used[0][0]
    separate = [_separate(part) for part, _ in used]
    # A repeated value marks a point mass, so separate outcomes are listed twice.
    listed = [
        (np.tile(outcomes[0], 2), np.tile(outcomes[1], 2) / 2) if outcomes else slices(part, len(used))
        for outcomes, (part, _) in zip(separate, used, strict=True)
    ]
    values = np.concatenate([values for values, _ in listed])
    masses = np.concatenate([masses * weight for (_, masses), (_, weight) in zip(listed, used, strict=True)])
    if all(separate):
        return summarized(values, masses)
    means, sds = np.transpose(
        [
            mean_and_sd(each) if each else (part.mean(), part.sd())
            for each, (part, _) in zip(separate, used, strict=True)
        ]
    )
    shares = np.array([weight for _, weight in used])
    mean, between = mean_and_sd((means, shares))
    return with_moments(compress(values, masses), mean, np.sqrt(between**2 + shares @ sds**2))


def _separate(part: Distribution) -> Outcomes | None:
    if isinstance(part, Empirical) and part.values[0] == part.values[-1]:
        return part.values[:1], np.ones(1)
    return part.outcomes(_MOST_OUTCOMES)
