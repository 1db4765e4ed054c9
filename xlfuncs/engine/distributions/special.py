"""The special functions that need more than a call to scipy.special: for speed on floats, or for the far tails."""

import numpy as np
from scipy import special
from scipy.special import cython_special

from xlfuncs.engine.checks import Floats
from xlfuncs.engine.distributions.base import plain

_LARGE_SHAPE = 1e5
"""From this shape on, SciPy's incomplete gamma function loses accuracy in the lower tail."""
_STIRLING_FROM = 1000.0
"""From this count on, Stirling's series is more accurate than subtracting large logarithms."""


def normal_quantile(p: Floats) -> Floats:
    """Return the standard normal quantile."""
    return cython_special.ndtri(p) if type(p) is float else plain(special.ndtri(p))


def beta_quantile(a: Floats, b: Floats, p: Floats) -> Floats:
    """Return the beta quantile. SciPy 1.17's is wrong at a shape of exactly 1,000 beside one of 1e8 or more."""
    return plain(special.betaincinv(a + (a == 1000) * 1e-12, b + (b == 1000) * 1e-12, p))


def normal_density(z: Floats) -> Floats:
    """Return the standard normal density."""
    return np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)


def gamma_quantile(shape: Floats, p: Floats) -> Floats:
    """Return the quantile of a gamma with scale 1."""
    if type(shape) is type(p) is float and shape < _LARGE_SHAPE:
        return cython_special.gammaincinv(shape, p)
    x = special.gammaincinv(shape, p)
    if np.any(inexact := _scipy_is_inexact(shape, x) & (p > 0)):
        with np.errstate(all="ignore"):
            for _ in range(3):  # Newton's steps on the logarithm of the tail, which is nearly straight.
                tail = gamma_below(shape, x)
                step = np.log(tail / p) * np.exp(np.log(tail) - log_poisson(shape - 1, x))
                x = np.where(inexact & np.isfinite(step), x - step, x)
    return plain(x)


def gamma_below(shape: Floats, x: Floats) -> Floats:
    """Return the lower tail of a gamma with scale 1."""
    tail = np.array(special.gammainc(shape, x))
    # A gamma is the limit of a beta whose second parameter grows, and the beta's routine has no such weakness.
    return special.betainc(shape, 1e30, x / 1e30, out=tail, where=_scipy_is_inexact(shape, x))


def gamma_above(shape: Floats, x: Floats) -> Floats:
    """Return the upper tail of a gamma with scale 1."""
    inexact_tail, tail = _scipy_is_inexact(shape, x), special.gammaincc(shape, x)
    return np.where(inexact_tail, 1 - gamma_below(shape, x), tail) if np.any(inexact_tail) else tail


def _scipy_is_inexact(shape: Floats, x: Floats) -> Floats:
    """Say where SciPy's series for the incomplete gamma stops too early: at a shape of 1e8 it is a third too low."""
    return (shape >= _LARGE_SHAPE) & (x < shape - 4 * np.sqrt(np.abs(shape)))


def t_below(df: Floats, t: Floats) -> Floats:
    """Return the lower tail of a standard Student t."""
    # SciPy squares t, which can overflow. Long before that, the tail is a pure power.
    far = np.maximum(np.abs(t) / 1e100, 1.0)
    tail = special.stdtr(df, -np.minimum(np.abs(t), 1e100)) * far**-df
    return np.where(t < 0, tail, 1 - tail)


def log_poisson(k: Floats, mean: Floats) -> Floats:
    """Return log(mean^k exp(-mean) / k!), for any k above -1, without the cancellation that large k brings."""
    direct = special.xlogy(k, mean) - mean - special.gammaln(k + 1)
    large = np.maximum(k, _STIRLING_FROM)
    excess = (mean - large) / large
    stirling = large * (np.log1p(excess) - excess) - 0.5 * np.log(2 * np.pi * large) - 1 / (12 * large)
    return np.where(k < _STIRLING_FROM, direct, stirling)


def log_binomial(k: Floats, rest: Floats, p: Floats, q: Floats) -> Floats:
    """Return log((k + rest)! / (k! rest!) p^k q^rest), where q is 1 - p and k + rest is above 0."""
    n = k + rest
    return log_poisson(k, n * p) + log_poisson(rest, n * q) - log_poisson(n, n)
