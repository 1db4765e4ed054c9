"""The uncertainty of a least-squares fit whose errors are autocorrelated, as those of monthly figures usually are.

The errors are taken as AR(1): each is rho times the one before, plus an innovation. A few dozen rows say little about
rho, so every value of it counts, by its posterior probability (Zellner and Tiao, 1964).

Throughout, `basis` is an orthonormal basis of the drivers and any intercept, with the axes row, direction.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # It loads scipy.linalg on first use, which a fit with independent errors never needs.
from scipy.special import betainc

from xlfuncs.engine.checks import Array

HORIZON = 12
"""A new row has no date, so its range is for a period taken at random from this many after the last row."""

_SIGNIFICANCE = 0.1
"""Looser than the usual 5%, since missing autocorrelation costs more than widening a range for nothing."""
_LEAST_DOF = 4
"""With fewer rows to spare, the pattern of the residuals is set by the drivers more than by the errors."""
_SPANNED = 1e-7
"""A column of size 1 lies in the span of a basis if its residuals are under this."""
_RHOS = np.sin(np.linspace(0, np.arcsin(0.995), 100))
"""Even steps in the arcsine, on which scale the data tell every rho equally well. The prior is uniform in rho."""
_NEGLIGIBLE = 1e-3
"""A value of rho is dropped if its posterior probability is under this share of the highest."""


def durbin_watson_p(basis: Array, residuals: Array) -> float:
    """Return the chance that independent errors would leave residuals as autocorrelated as these.

    The statistic is referred to the beta distribution that has its exact mean and variance (Durbin and Watson, 1971).
    """
    rows, dof = len(basis), len(basis) - basis.shape[1]
    steps = np.diff(basis, axis=0)
    gram, second_steps = steps.T @ steps, np.diff(steps, axis=0, prepend=0, append=0)
    trace = 2 * (rows - 1) - np.trace(gram)
    trace_of_square = 2 * (3 * rows - 4) - 2 * np.square(second_steps).sum() + np.square(gram).sum()
    # The statistic lies from 0 to 4, so these are the moments of a quarter of it.
    mean, variance = trace / dof / 4, (trace_of_square - trace**2 / dof) / (dof * (dof + 2)) / 8
    size = mean * (1 - mean) / variance - 1
    statistic = np.square(np.diff(residuals)).sum() / np.square(residuals).sum()
    return float(betainc(mean * size, (1 - mean) * size, statistic / 4))


def is_autocorrelated(basis: Array, y: Array, residuals: Array) -> bool:
    """Test for positive autocorrelation. The residuals are scaled to a size of about 1."""
    # With no intercept, the residuals may share a mean. It makes neighbours alike in any order, so it is removed.
    constant = 1 - basis @ basis.sum(axis=0)
    if np.abs(constant).max() > _SPANNED:
        constant /= np.linalg.norm(constant)
        basis, residuals = np.column_stack([basis, constant]), residuals - constant * (constant @ residuals)
    if np.abs(residuals).max() < _SPANNED:
        return False
    if len(basis) - basis.shape[1] < _LEAST_DOF or durbin_watson_p(basis, residuals) > _SIGNIFICANCE:
        return False
    steps = np.diff(y)
    if steps.min() < 0 < steps.max() or not steps.any():
        return True
    # Sorting independent rows by the outcome also makes neighbours alike, but not once the outcome is regressed out.
    reverse = np.linalg.qr(np.column_stack([np.ones(len(y)), y])).Q
    return durbin_watson_p(reverse, residuals - reverse @ (reverse.T @ residuals)) <= _SIGNIFICANCE


@dataclass(frozen=True)
class Autocorrelation:
    """The errors' covariances under each likely value of rho. The first axis of every array is rho."""

    probabilities: Array
    covariances: Array
    """Of the fit's coordinates in the basis."""
    new_variances: Array
    """Of a new row's error."""
    new_covariances: Array
    """Between a new row's error and each coordinate."""
    dof: int
    rho: float
    """Its posterior mean."""

    @classmethod
    def of(cls, basis: Array, residuals: Array, loadings: Array) -> "Autocorrelation":
        """Learn rho from residuals. Variances come in the square of their units.

        `loadings` is what each row's error adds to each coordinate of the fit. For errors of one size, it is `basis`.
        """
        probabilities, innovation_variances = _posterior(basis, residuals)
        kept = probabilities > _NEGLIGIBLE * probabilities.max()
        rhos = _RHOS[kept]
        variances = innovation_variances[kept] / (1 - rhos**2)
        correlated = (_times_correlations(loadings, rho) for rho in rhos)
        covariances, with_last = map(
            np.array, zip(*((loadings.T @ each, each[-1].copy()) for each in correlated), strict=True)
        )
        decay = (rhos[:, None] ** np.arange(1, HORIZON + 1)).mean(axis=1)
        return cls(
            probabilities[kept] / probabilities[kept].sum(),
            variances[:, None, None] * covariances,
            variances,
            (variances * decay)[:, None] * with_last,
            len(basis) - basis.shape[1],
            float(np.average(_RHOS, weights=probabilities)),
        )

    def standard_errors(self, weights: Array, new_scales: Array) -> tuple[Array, Array]:
        """Return the scale and the degrees of freedom of a Student t for the error of each weighted sum of coordinates.

        `weights` has the axes sum, direction. `new_scales` is the size of a forecast row's own error, and else 0.
        Uncertainty in rho lowers the degrees of freedom, as in Satterthwaite (1946), by the moments of the logarithm.
        """
        variances = np.array([((weights @ covariance) * weights).sum(axis=1) for covariance in self.covariances])
        variances += new_scales * (new_scales * self.new_variances[:, None] - 2 * self.new_covariances @ weights.T)
        logs = np.log(np.maximum(variances, np.finfo(float).tiny))  # A line through the origin is certain there.
        mean = self.probabilities @ logs
        spread = self.probabilities @ np.square(logs - mean)
        # The log of a variance with n degrees of freedom has a variance of about 2/n, and a bias of about 1/n.
        return np.exp((mean - spread / 2) / 2), 1 / (1 / self.dof + spread / 2)


def _posterior(basis: Array, residuals: Array) -> tuple[Array, Array]:
    """Return each rho's relative probability, by the restricted likelihood, and its variance of the innovations."""
    columns, dof = np.column_stack([basis, residuals]), len(basis) - basis.shape[1]
    whole, lagged, inner = columns.T @ columns, columns[1:].T @ columns[:-1], columns[1:-1].T @ columns[1:-1]
    # Each matrix is the cross-products of the columns after the Prais-Winsten transformation.
    roots = np.array(
        [np.linalg.cholesky(whole - rho * (lagged + lagged.T) + rho**2 * inner).diagonal() for rho in _RHOS]
    )
    # One root of 1 - rho^2 is the first row's Jacobian, and the other is the width of each step in rho.
    logs = np.log1p(-(_RHOS**2)) - np.log(roots[:, :-1]).sum(axis=1) - dof * np.log(roots[:, -1])
    return np.exp(logs - logs.max()), roots[:, -1] ** 2 / dof


def _times_correlations(columns: Array, rho: float) -> Array:
    """Multiply by the errors' correlation matrix, in linear time, since its inverse is tridiagonal."""
    bands = np.repeat([[-rho], [1 + rho**2]], len(columns), axis=1)
    bands[1, [0, -1]] = 1
    return np.asarray(scipy.linalg.solveh_banded(bands / (1 - rho**2), columns))
