"""Errors of a least-squares fit that grow with the outcome, as those of a growing firm's revenue do.

Their sd is taken as a power of the fitted value's size: the power-of-the-mean model (Carroll and Ruppert, 1988).

Throughout, `basis` is an orthonormal basis of the drivers and any intercept, with the axes row, direction.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from xlfuncs.engine.checks import Array

_SIGNIFICANCE = 0.01
"""Strict, so that errors of one size nearly always keep the textbook's ranges."""
_LEAST_DOF = 8
"""With fewer rows to spare, one or two residuals would set the power."""
_FLOOR = 0.1
"""A fitted value counts as at least this share of the average one, since a forecast of 0 can still miss."""
_POWERS = np.linspace(0, 1.5, 16)
"""0 is errors of one size, and 1 is errors in proportion. Far higher powers would explode beyond the data."""
_ROUNDING = 1e-9
"""Logarithms of sizes, and leverages, that differ by less than this are the same."""


class VarianceFunction(NamedTuple):
    """How the errors' sd depends on the fitted value."""

    typical: float
    """The average size of the fitted values."""
    power: float

    @classmethod
    def of(cls, basis: Array, fitted: Array, residuals: Array) -> "VarianceFunction":
        """Choose the power with the highest restricted likelihood."""
        candidates = [cls(float(np.abs(fitted).mean()), power) for power in _POWERS]
        return max(candidates, key=lambda each: _log_likelihood(basis, residuals, each.scales(fitted)))

    def scales(self, fitted: Array) -> Array:
        """Return the errors' sd at each fitted value, as a multiple of that at the typical one."""
        return np.asarray(np.maximum(np.abs(fitted) / self.typical, _FLOOR) ** self.power)


def grows_with_level(basis: Array, fitted: Array, residuals: Array, rho: float) -> bool:
    """Test whether squared residuals rise with the log of the fitted value (Breusch and Pagan, 1979; Koenker, 1981).

    The test is one-sided. Each residual first loses `rho` times the one before, or a long run would pass for growth.
    """
    if len(basis) - basis.shape[1] < _LEAST_DOF or not fitted.any():
        return False
    levels = np.log(VarianceFunction(float(np.abs(fitted).mean()), 1).scales(fitted))
    unexplained = 1 - np.square(basis).sum(axis=1)
    usable = unexplained > _ROUNDING  # A row with a driver of its own is fitted exactly.
    levels, studentized = levels[usable], residuals[usable] / np.sqrt(unexplained[usable])
    if rho:
        levels, studentized = levels[1:], studentized[1:] - rho * studentized[:-1]
    squares = np.square(studentized)
    if min(np.ptp(levels), np.ptp(squares)) < _ROUNDING:
        return False
    correlation, dof = np.corrcoef(levels, squares)[0, 1], len(levels) - 2
    statistic = correlation * np.sqrt(dof / max(1 - correlation**2, _ROUNDING))
    return bool(stdtr(dof, -statistic) <= _SIGNIFICANCE)


def weighted(basis: Array, residuals: Array, scales: Array) -> tuple[Array, Array]:
    """Return the basis and the residuals of weighted least squares, whose errors are of one size."""
    basis, residuals = np.linalg.qr(basis / scales[:, None]).Q, residuals / scales
    return basis, residuals - basis @ (basis.T @ residuals)


def _log_likelihood(basis: Array, residuals: Array, scales: Array) -> float:
    """Return the restricted log-likelihood of independent errors with these sds, up to a constant."""
    columns = np.column_stack([basis, residuals]) / scales[:, None]
    logs = np.log(np.linalg.cholesky(columns.T @ columns).diagonal())
    return float(-np.log(scales).sum() - logs[:-1].sum() - (len(basis) - basis.shape[1]) * logs[-1])
