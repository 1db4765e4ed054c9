"""The continuous families."""

import numpy as np
from scipy import special

from xlfuncs.engine.checks import Floats, refuse
from xlfuncs.engine.distributions.base import Parametric, plain
from xlfuncs.engine.distributions.parameters import LARGEST, SMALLEST, amount, ends, positive, shape_of, three_points
from xlfuncs.engine.distributions.special import (
    beta_quantile,
    gamma_above,
    gamma_below,
    gamma_quantile,
    log_binomial,
    log_poisson,
    normal_density,
    normal_quantile,
    t_below,
)

_LARGE_BETA = 1000
"""From this sum of shapes on, the direct formula for a beta's density loses digits to cancellation."""


class Normal(Parametric):
    """The normal distribution, from its mean and its standard deviation."""

    fields = ("mu", "sigma")
    mu: Floats
    sigma: Floats

    def __init__(self, mu: Floats, sigma: Floats) -> None:
        self.__dict__.update(mu=amount("mean", mu), sigma=positive("sd", sigma))

    def mean(self) -> Floats:
        return self.mu

    def sd(self) -> Floats:
        return self.sigma

    def quantile(self, p: Floats) -> Floats:
        return self.mu + self.sigma * normal_quantile(p)

    def _below(self, x: Floats) -> Floats:
        return special.ndtr((x - self.mu) / self.sigma)

    def _above(self, x: Floats) -> Floats:
        return special.ndtr((self.mu - x) / self.sigma)

    def _density(self, x: Floats) -> Floats:
        return normal_density((x - self.mu) / self.sigma) / self.sigma


class Lognormal(Parametric):
    """A value whose logarithm is normal, from the mean and the sd of the value itself."""

    fields = ("average", "spread")
    average: Floats
    spread: Floats

    def __init__(self, average: Floats, spread: Floats) -> None:
        self.__dict__.update(average=positive("mean", average), spread=positive("sd", spread))
        ratio = self.spread / self.average
        refuse(
            (ratio > LARGEST) | (ratio < SMALLEST),
            "sd is {} but must be within a factor of 1e+100 of mean ({}).",
            self.spread,
            self.average,
        )

    @property
    def log_sd(self) -> Floats:
        """The standard deviation of the logarithm."""
        return np.sqrt(np.log1p((self.spread / self.average) ** 2))

    def _z(self, x: Floats) -> Floats:
        """Return the standard normal score of log(x)."""
        log_sd = self.log_sd
        return np.log(np.maximum(x, 0.0) / self.average) / log_sd + log_sd / 2

    def mean(self) -> Floats:
        return self.average

    def sd(self) -> Floats:
        return self.spread

    @np.errstate(all="ignore")
    def quantile(self, p: Floats) -> Floats:
        log_sd = self.log_sd
        return plain(self.average * np.exp(log_sd * (normal_quantile(p) - log_sd / 2)))

    def _below(self, x: Floats) -> Floats:
        return special.ndtr(self._z(x))

    def _above(self, x: Floats) -> Floats:
        return special.ndtr(-self._z(x))

    def _density(self, x: Floats) -> Floats:
        return np.where(x > 0, normal_density(self._z(x)) / x / self.log_sd, 0.0)


class Gamma(Parametric):
    """A positive amount that is skewed to the right. Its mean is shape x scale."""

    fields = ("shape", "scale")
    shape: Floats
    scale: Floats

    def __init__(self, shape: Floats, scale: Floats) -> None:
        self.__dict__.update(shape=shape_of("shape", shape), scale=positive("scale", scale))

    def mean(self) -> Floats:
        return self.shape * self.scale

    def sd(self) -> Floats:
        return plain(np.sqrt(self.shape) * self.scale)

    def quantile(self, p: Floats) -> Floats:
        return self.scale * gamma_quantile(self.shape, p)

    def _below(self, x: Floats) -> Floats:
        return gamma_below(self.shape, np.maximum(x, 0.0) / self.scale)

    def _above(self, x: Floats) -> Floats:
        return gamma_above(self.shape, np.maximum(x, 0.0) / self.scale)

    def _density(self, x: Floats) -> Floats:
        standard = x / self.scale
        inside = (x >= 0) & (standard < np.inf)
        return np.where(inside, np.exp(log_poisson(self.shape - 1, standard)) / self.scale, 0.0)


class StudentT(Parametric):
    """Student's t, shifted and scaled. The fewer the degrees of freedom, the heavier its tails."""

    fields = ("center", "scale", "df")
    center: Floats
    scale: Floats
    df: Floats

    def __init__(self, center: Floats, scale: Floats, df: Floats) -> None:
        self.__dict__.update(center=amount("center", center), scale=positive("scale", scale), df=shape_of("df", df))

    def _require_df_above(self, least: int, moment: str) -> None:
        """Refuse to give a moment that does not exist at these degrees of freedom."""
        refuse(
            self.df <= least,
            "distribution is a StudentT with df {}, whose tails are too heavy for {} to exist: df must be above {}. "
            "Use DIST_PERCENTILE or CREDIBLE_INTERVAL instead.",
            self.df,
            moment,
            least,
        )

    def mean(self) -> Floats:
        self._require_df_above(1, "an expected value")
        return self.center

    def sd(self) -> Floats:
        self._require_df_above(2, "an sd")
        return plain(self.scale * np.sqrt(self.df / (self.df - 2)))

    @np.errstate(all="ignore")
    def quantile(self, p: Floats) -> Floats:
        # df / (df + t^2) is a beta variable. Inverting it directly holds in the far tails, where stdtrit fails.
        tails = 2 * np.minimum(p, 1 - p)
        outer = special.betaincinv(self.df / 2, 0.5, tails)
        inner = special.betainccinv(0.5, self.df / 2, tails)
        distance = np.where(outer > 1e-300, np.sqrt(self.df * inner / outer), np.inf)
        return plain(self.center + self.scale * np.copysign(distance, p - 0.5))

    def _below(self, x: Floats) -> Floats:
        return t_below(self.df, (x - self.center) / self.scale)

    def _above(self, x: Floats) -> Floats:
        return t_below(self.df, (self.center - x) / self.scale)

    def _density(self, x: Floats) -> Floats:
        t = (x - self.center) / self.scale
        peak = special.poch(self.df / 2, 0.5) / np.sqrt(np.pi * self.df) / self.scale
        return peak * np.exp(-(self.df + 1) / 2 * np.log1p(t * t / self.df))


class _Bounded(Parametric):
    """A family that lies between a minimum and a maximum."""

    minimum: Floats
    maximum: Floats

    @property
    def _width(self) -> Floats:
        return self.maximum - self.minimum

    def _share_below(self, x: Floats) -> Floats:
        """Return the share of the range that is below `x`."""
        return np.clip((x - self.minimum) / self._width, 0.0, 1.0)

    def _share_above(self, x: Floats) -> Floats:
        """Return the share of the range that is above `x`."""
        return np.clip((self.maximum - x) / self._width, 0.0, 1.0)

    def _at(self, share: Floats) -> Floats:
        """Return the value that has this share of the range below it."""
        return plain(np.where(share < 1, np.minimum(self.minimum + self._width * share, self.maximum), self.maximum))

    def _rescaled_density(self, x: Floats, density: Floats) -> Floats:
        """Return the density at `x`, given that of its share of the range."""
        return np.where((x >= self.minimum) & (x <= self.maximum), density / self._width, 0.0)


class Uniform(_Bounded):
    """Every value in a range is equally likely."""

    fields = ("minimum", "maximum")

    def __init__(self, minimum: Floats, maximum: Floats) -> None:
        self.__dict__.update(zip(self.fields, ends(minimum, maximum), strict=True))

    def mean(self) -> Floats:
        return (self.minimum + self.maximum) / 2

    def sd(self) -> Floats:
        return self._width / 12**0.5

    def quantile(self, p: Floats) -> Floats:
        return self._at(p)

    def _below(self, x: Floats) -> Floats:
        return self._share_below(x)

    def _above(self, x: Floats) -> Floats:
        return self._share_above(x)

    def _density(self, x: Floats) -> Floats:
        return self._rescaled_density(x, 1.0)


class Triangular(_Bounded):
    """A three-point estimate whose density runs straight up to the likely value and straight down."""

    fields = ("minimum", "likely", "maximum")
    likely: Floats

    def __init__(self, minimum: Floats, likely: Floats, maximum: Floats) -> None:
        self.__dict__.update(three_points(minimum, likely, maximum))

    def mean(self) -> Floats:
        return (self.minimum + self.likely + self.maximum) / 3

    def sd(self) -> Floats:
        return plain(self._width * np.sqrt((1 - self._share_below(self.likely) * self._share_above(self.likely)) / 18))

    def quantile(self, p: Floats) -> Floats:
        up, down = self._share_below(self.likely), self._share_above(self.likely)
        # On the way down this is 1 - sqrt((1 - p) down), written so that a small p keeps its digits.
        falling = (up + p * down) / (1 + np.sqrt((1 - p) * down))
        return self._at(np.where(p < up, np.sqrt(p * up), np.where(p < 1, falling, 1.0)))

    @staticmethod
    def _tail(near: Floats, far: Floats, up: Floats, down: Floats) -> Floats:
        """Return the area within `near` of one end. The peak is `up` from that end, and `down` from the other."""
        past_peak = up + (near - up) * (1 + far / down)
        return np.where(far == 0, 1.0, np.where(near <= up, np.fmax(near * near / up, 0.0), np.minimum(past_peak, 1.0)))

    def _below(self, x: Floats) -> Floats:
        return self._tail(
            self._share_below(x), self._share_above(x), self._share_below(self.likely), self._share_above(self.likely)
        )

    def _above(self, x: Floats) -> Floats:
        return self._tail(
            self._share_above(x), self._share_below(x), self._share_above(self.likely), self._share_below(self.likely)
        )

    def _density(self, x: Floats) -> Floats:
        rising, falling = (
            self._share_below(x) / self._share_below(self.likely),
            self._share_above(x) / self._share_above(self.likely),
        )
        return self._rescaled_density(x, 2 * np.fmin(rising, falling))


class _BetaShaped(_Bounded):
    """A beta distribution stretched over a range."""

    alpha: Floats
    beta: Floats

    def mean(self) -> Floats:
        return (self.minimum * self.beta + self.maximum * self.alpha) / (self.alpha + self.beta)

    def sd(self) -> Floats:
        total = self.alpha + self.beta
        return plain(self._width * np.sqrt(self.alpha * self.beta / (total + 1)) / total)

    def quantile(self, p: Floats) -> Floats:
        return self._at(beta_quantile(self.alpha, self.beta, p))

    @staticmethod
    def end_area(a: Floats, b: Floats, near: Floats, far: Floats) -> Floats:
        """Return the area within `near` of one end, from whichever of `near` and `far` has more digits."""
        return np.where(near <= 0.5, special.betainc(a, b, near), special.betaincc(b, a, far))

    def _below(self, x: Floats) -> Floats:
        return self.end_area(self.alpha, self.beta, self._share_below(x), self._share_above(x))

    def _above(self, x: Floats) -> Floats:
        return self.end_area(self.beta, self.alpha, self._share_above(x), self._share_below(x))

    def _density(self, x: Floats) -> Floats:
        a, b, p, q = self.alpha, self.beta, self._share_below(x), self._share_above(x)
        direct = special.xlogy(a - 1, p) + special.xlogy(b - 1, q) - special.betaln(a, b)
        large = np.log(a + b - 1) + log_binomial(a - 1, b - 1, p, q)
        return self._rescaled_density(x, np.exp(np.where(a + b < _LARGE_BETA, direct, large)))


class Beta(_BetaShaped):
    """A rate or a share, between 0 and 1 unless other ends are given."""

    fields = ("alpha", "beta", "minimum", "maximum")

    def __init__(self, alpha: Floats, beta: Floats, minimum: Floats = 0.0, maximum: Floats = 1.0) -> None:
        parameters = shape_of("alpha", alpha), shape_of("beta", beta), *ends(minimum, maximum)
        self.__dict__.update(zip(self.fields, parameters, strict=True))

    def _text(self, parameters: tuple[float, ...]) -> str:
        return super()._text(parameters[:2] if parameters[2:] == (0, 1) else parameters)


class PERT(_BetaShaped):
    """A smooth three-point estimate, whose mean gives the likely value four times the weight of each end."""

    fields = ("minimum", "likely", "maximum")
    likely: Floats

    def __init__(self, minimum: Floats, likely: Floats, maximum: Floats) -> None:
        self.__dict__.update(three_points(minimum, likely, maximum))

    @property
    def alpha(self) -> Floats:
        return 1 + 4 * (self.likely - self.minimum) / self._width

    @property
    def beta(self) -> Floats:
        return 1 + 4 * (self.maximum - self.likely) / self._width
