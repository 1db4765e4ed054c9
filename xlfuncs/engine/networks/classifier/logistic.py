"""Fit multinomial logistic regression, with a normal prior on each weight."""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.linalg on first use, which most formulas never need.

from xlfuncs.engine.checks import Array
from xlfuncs.engine.networks.learning.variables import Codes

FLAT = 1e6
"""The prior variance of a weight that is not to be shrunk."""
_LEAST_CHANCE = 1e-15
"""The floor that keeps a log loss finite."""
_LEAST_CURVATURE = 0.01
"""The floor that keeps the preconditioner useful when nearly every row is predicted with certainty."""
_MOST_ITERATIONS = 200
"""The search stops here even if it has not converged."""
_LONGEST_STEP = 3
"""The most that one step may move any row's log odds. The quadratic approximation holds no further."""


class Fit(NamedTuple):
    """The weights at the posterior's mode, and what they predict for the rows that they were fitted to."""

    weights: Array
    """Axes: feature, contrast between classes."""
    chances: Array
    """Axes: class, row."""
    posterior_variances: Array
    """Each feature's, approximated from the preconditioner."""


@cache
def contrasts(classes: int) -> Array:
    """Return orthonormal directions that add up to 0 over the classes, so that no class is the reference."""
    return np.asarray(scipy.linalg.helmert(classes).T)


def scores(features: Array, weights: Array) -> Array:
    """Return the log odds, with the axes class, row. `features` has the axes feature, row."""
    return contrasts(weights.shape[1] + 1) @ (weights.T @ features)


def chances(scores: Array) -> Array:
    """Return each class's probability from its log odds, by the softmax. Axes: class, row."""
    odds = np.exp(scores - scores.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def losses(chances: Array, outcome: Codes) -> Array:
    """Return each row's log loss."""
    return np.asarray(-np.log(np.maximum(chances[outcome, np.arange(len(outcome))], _LEAST_CHANCE)))


class Problem:
    """Features and outcomes, to be fitted under one prior after another. Each row counts as `weight` of a case."""

    def __init__(
        self, features: Array, outcome: Codes, classes: int, weight: float = 1.0, gram: Array | None = None
    ) -> None:
        self.features = features
        self.outcome = outcome
        self.classes = classes
        self.weight = weight
        self.gram = features @ features.T if gram is None else gram
        self.seen = (outcome == np.arange(classes)[:, None]).astype(float)

    def only(self, kept: Codes) -> "Problem":
        """Return the same problem with only these features."""
        return Problem(self.features[kept], self.outcome, self.classes, self.weight, self.gram[np.ix_(kept, kept)])

    def fit(self, variances: Array, start: Array | None = None, tolerance: float = 0.01) -> Fit:
        """Return the weights at the posterior's mode, to about `tolerance` in log likelihood.

        The search is by nonlinear conjugate gradients (Polak and Ribière, 1969). Its preconditioner is the Hessian that
        rows of equal curvature would have, which needs no pass over the rows and is the same for every class.
        """
        # Weighting the rows down has the same mode as weighting the prior up.
        basis, precision = contrasts(self.classes), 1 / (self.weight * variances[:, None])
        weights = np.zeros((len(variances), self.classes - 1)) if start is None else start
        score = scores(self.features, weights)
        fitted = chances(score)
        curvature = max((fitted * (1 - fitted)).sum(axis=0).mean() / (self.classes - 1), _LEAST_CURVATURE)
        root = scipy.linalg.cholesky(curvature * self.gram + np.diagflat(precision), lower=True, check_finite=False)
        whiten = scipy.linalg.lapack.dtrtri(root, lower=True)[0]
        direction, last_gradient, last_gain = np.zeros_like(weights), np.zeros_like(weights), 1.0
        for _ in range(_MOST_ITERATIONS):
            gradient = self.features @ ((self.seen - fitted).T @ basis) - precision * weights
            preconditioned = whiten.T @ (whiten @ gradient)
            gain = float(np.vdot(gradient, preconditioned))
            if gain < tolerance:
                break
            momentum = max(0.0, gain - float(np.vdot(last_gradient, preconditioned))) / last_gain
            direction = preconditioned + momentum * direction
            change = scores(self.features, direction)
            centred = change - (fitted * change).sum(axis=0)
            second_derivative = (fitted * centred**2).sum() + (precision * direction**2).sum()
            limit = _LONGEST_STEP / max(np.abs(change).max(), 1e-12)
            step = np.clip(np.vdot(gradient, direction) / second_derivative, -limit, limit)
            weights, score = weights + step * direction, score + step * change
            fitted, last_gradient, last_gain = chances(score), gradient, gain
        return Fit(weights, fitted, np.einsum("ij,ij->j", whiten, whiten) / self.weight)
