"""Least squares, with intervals that allow for autocorrelation and for errors that grow with the outcome.

Drivers may be of any size, from rates to billions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from xlfuncs.engine.autocorrelation import Autocorrelation, is_autocorrelated
from xlfuncs.engine.checks import Array, refuse
from xlfuncs.engine.heteroscedasticity import VarianceFunction, grows_with_level, weighted

MOST_DRIVERS = 200

_ROUNDING = 16 * float(np.finfo(float).eps)
"""The relative error that a driver may carry from the arithmetic that made it."""
_EXACT_FIT = 1e-12
"""Residuals under this share of the outcome are rounding, whose pattern means nothing."""
_COLLINEARITY_TOLERANCE = 1e-7
"""The share of a driver's length that the others must leave unexplained, as in R's `lm`."""


class Estimates(NamedTuple):
    """Values and their intervals. The ends are NaN where the fit had no rows to spare."""

    value: Array
    low: Array
    high: Array


class Scaling(NamedTuple):
    """What gives each column a length of 1 and, beside an intercept, a mean of 0."""

    center: Array
    length: Array

    @classmethod
    def of(cls, columns: Array, intercept: bool) -> "Scaling":
        """Measure the scaling of these columns."""
        center = columns.mean(axis=0) if intercept else np.zeros(columns.shape[1:])
        length = np.hypot.reduce(columns - center, axis=0, initial=0.0)  # Squares could overflow.
        refuse(~np.isfinite(length), "The data is too large to calculate with. Use other units, such as thousands.")
        return cls(center, length)

    def applied(self, columns: Array) -> Array:
        """Return columns centred and scaled."""
        return (columns - self.center) / self.length


class Growth(NamedTuple):
    """Errors that grow with the outcome, in units of the noise."""

    function: VarianceFunction
    variance: float
    """Of an error at the typical fitted value."""
    covariance: Array
    """Of the fit's orthonormal coordinates, in units of that variance."""


@dataclass(frozen=True)
class Fit:
    """A fitted line, held in scaled drivers so that no digits are lost to their size or their distance from 0."""

    scaling: Scaling
    baseline: float
    """The forecast at the drivers' centre."""
    baseline_variance: float
    """In units of the noise's variance."""
    slopes: Array
    covariance_root: Array
    """Times its own transpose, it is the covariance of the slopes, in units of the noise's variance."""
    noise: float
    """The residual standard error."""
    dof: int
    """The residual degrees of freedom: the rows less the effects."""
    autocorrelation: Autocorrelation | None = None
    """The AR(1) model of the errors, in units of the noise. None if they show no autocorrelation."""
    growth: Growth | None = None
    """None if the errors show no sign of growing with the outcome."""

    def effects(self, level: float) -> Estimates:
        """Return what one more unit of each driver adds."""
        scaled = self._with_intervals(self.slopes, self._weights(self.covariance_root, 0), level, new_row=False)
        return Estimates(*(each / self.scaling.length for each in scaled))

    def intercept(self, level: float) -> Estimates:
        """Return the line's value where every driver is 0."""
        return self._line(np.zeros((1, len(self.slopes))), level, new_row=False)

    def forecasts(self, rows: Array, level: float) -> Estimates:
        """Return prediction intervals for new rows, which hold their own noise as well as the line's uncertainty."""
        return self._line(rows, level, new_row=True)

    def expected(self, rows: Array) -> Array:
        """Return the line's value at each row."""
        return self.baseline + self.scaling.applied(rows) @ self.slopes

    def _line(self, rows: Array, level: float, new_row: bool) -> Estimates:
        """Return the line's values, with intervals for a new row's outcome or else for its mean."""
        weights = self._weights(self.scaling.applied(rows) @ self.covariance_root, np.sqrt(self.baseline_variance))
        return self._with_intervals(self.expected(rows), weights, level, new_row)

    def _weights(self, on_drivers: Array, on_baseline: float) -> Array:
        """Return estimates as weights on the fit's orthonormal coordinates, of which an intercept's is the last."""
        return np.pad(on_drivers, ((0, 0), (0, int(self.baseline_variance > 0))), constant_values=on_baseline)

    def _with_intervals(self, value: Array, weights: Array, level: float, new_row: bool) -> Estimates:
        """Return values with Student-t intervals."""
        own = new_row * (self.growth.function.scales(value) if self.growth else np.ones(len(value)))
        dof = np.asarray(self.dof, float)
        if self.autocorrelation:
            spread, dof = self.autocorrelation.standard_errors(weights, own)
        elif self.growth:
            of_line = ((weights @ self.growth.covariance) * weights).sum(axis=1)
            spread = np.sqrt(self.growth.variance * (np.square(own) + of_line))
        else:
            spread = np.sqrt(own + np.square(weights).sum(axis=1))
        margin = -stdtrit(dof, (1 - level) / 2) * self.noise * spread
        return Estimates(value, value - margin, value + margin)


def fit(y: Array, names: Sequence[str], columns: Array, intercept: bool = True) -> Fit:
    """Fit `y` to named drivers by ordinary least squares, through a QR decomposition.

    The axes of `columns` are row, driver.
    """
    refuse_collinear(names, columns, intercept)
    scaling = Scaling.of(columns, intercept)
    baseline = float(Scaling.of(y, intercept).center)
    basis, triangle = np.linalg.qr(scaling.applied(columns))
    explained = basis.T @ (y - baseline)
    residuals = y - baseline - basis @ explained
    unexplained = np.hypot.reduce(residuals, initial=0.0)
    dof = len(y) - len(names) - intercept
    noise = unexplained / np.sqrt(dof) if dof else np.nan
    slopes = np.linalg.solve(triangle, explained)
    line = Fit(scaling, baseline, intercept / len(y), slopes, np.linalg.inv(triangle), noise, dof)
    if noise > _EXACT_FIT * np.abs(y).max():
        basis = np.pad(basis, ((0, 0), (0, int(intercept))), constant_values=len(y) ** -0.5)
        return _with_error_model(line, basis, y, residuals)
    return line


def _with_error_model(line: Fit, basis: Array, y: Array, residuals: Array) -> Fit:
    """Add what the residuals show of autocorrelation and of growth. The line stays that of ordinary least squares."""
    fitted, y, residuals = y - residuals, y / line.noise, residuals / line.noise
    runs = Autocorrelation.of(basis, residuals, basis) if is_autocorrelated(basis, y, residuals) else None
    if not grows_with_level(basis, fitted, residuals, runs.rho if runs else 0):
        return replace(line, autocorrelation=runs)
    function = VarianceFunction.of(basis, fitted, residuals)
    scales = function.scales(fitted)
    loadings = basis * scales[:, None]
    basis, residuals = weighted(basis, residuals, scales)
    runs = Autocorrelation.of(basis, residuals, loadings) if is_autocorrelated(basis, y, residuals) else None
    growth = Growth(function, float(residuals @ residuals) / line.dof, loadings.T @ loadings)
    return replace(line, autocorrelation=runs, growth=growth)


def refuse_collinear(names: Sequence[str], columns: Array, intercept: bool = True) -> None:
    """Refuse, by name, drivers whose effects cannot be told apart. `columns` has no gaps, and the axes row, driver."""
    rows, drivers = columns.shape
    refuse(drivers > MOST_DRIVERS, "There are {} drivers, and the limit is {}. Use fewer.", drivers, MOST_DRIVERS)
    message = "{} effects{} need as many complete rows, and the data has {}. Add rows, or use fewer drivers."
    refuse(rows < drivers + intercept, message, drivers + intercept, ", counting the intercept," * intercept, rows)

    scaling = Scaling.of(columns, intercept)
    rounding = _ROUNDING * np.abs(columns).max(axis=0) * np.sqrt(rows)
    message = "{} is {} in every row, so its effect cannot be measured. Leave it out."
    refuse(scaling.length <= rounding, message, np.array(names), columns[0])

    # The diagonal of the triangle is the part of each driver that those before it leave unexplained.
    triangle = np.asarray(np.linalg.qr(scaling.applied(columns), mode="r"))
    relative_rounding = rounding / scaling.length
    for driver in range(1, drivers):
        weights = np.abs(np.linalg.solve(triangle[:driver, :driver], triangle[:driver, driver]))
        tolerance = _COLLINEARITY_TOLERANCE + relative_rounding[driver] + weights @ relative_rounding[:driver]
        if abs(triangle[driver, driver]) <= tolerance:
            others = " and ".join(compress(names, weights >= min(tolerance, weights.max())))
            message = "{} follows exactly from {}, so their effects cannot be told apart. Leave one of them out."
            refuse(True, message, names[driver], others)
