"""Tail probabilities and quantiles of the t, chi-squared, F, gamma and beta distributions, from SciPy.

IronCalc loses the digits of a far tail, and its search for a quantile may never end.
"""

from xlfuncs.cells.values import DIV0, NUM
from xlfuncs.workbook.functions.registry import function

MOST_DOF = 1e10  # Excel's own limit


def _special(name: str, *arguments: float) -> float:
    from scipy import special

    return float(getattr(special, name)(*arguments))


def _dof(degrees: float) -> int:
    if not 1 <= degrees <= MOST_DOF:
        raise NUM
    return int(degrees)


def _probability(probability: float) -> float:
    if not 0 <= probability <= 1:
        raise NUM
    return probability


@function("T.DIST.RT")
def t_right_tail(x: float, degrees: float) -> float:
    return _special("stdtr", _dof(degrees), -x)


@function("TDIST")
def t_tails(x: float, degrees: float, tails: int) -> float:
    if x < 0 or tails not in (1, 2):
        raise NUM
    return tails * t_right_tail(x, degrees)


@function("T.DIST.2T")
def t_both_tails(x: float, degrees: float) -> float:
    return t_tails(x, degrees, 2)


@function("T.INV")
def t_quantile(probability: float, degrees: float) -> float:
    if not 0 < probability < 1:
        raise NUM
    return _special("stdtrit", _dof(degrees), probability)


@function("T.INV.2T", "TINV")
def t_critical_value(probability: float, degrees: float) -> float:
    return 0.0 - t_quantile(_probability(probability) / 2, degrees)


@function("CONFIDENCE.T")
def t_margin_of_error(alpha: float, deviation: float, size: int) -> float:
    if not 0 < alpha < 1 or deviation <= 0 or size < 1:
        raise NUM
    if size == 1:
        raise DIV0
    return float(t_critical_value(alpha, size - 1) * deviation / size**0.5)


@function("GAMMA.INV", "GAMMAINV")
def gamma_quantile(probability: float, shape: float, scale: float) -> float:
    if shape <= 0 or scale <= 0:
        raise NUM
    return scale * _special("gammaincinv", shape, _probability(probability))


@function("CHISQ.INV")
def chi_squared_quantile(probability: float, degrees: float) -> float:
    return gamma_quantile(probability, _dof(degrees) / 2, 2.0)


@function("CHISQ.INV.RT", "CHIINV")
def chi_squared_critical_value(probability: float, degrees: float) -> float:
    return _special("chdtri", _dof(degrees), _probability(probability))


@function("F.DIST.RT", "FDIST")
def f_right_tail(x: float, numerator: float, denominator: float) -> float:
    if x < 0:
        raise NUM
    return _special("fdtrc", _dof(numerator), _dof(denominator), x)


@function("F.INV")
def f_quantile(probability: float, numerator: float, denominator: float) -> float:
    return _special("fdtri", _dof(numerator), _dof(denominator), _probability(probability))


@function("F.INV.RT", "FINV")
def f_critical_value(probability: float, numerator: float, denominator: float) -> float:
    """Return the right-tail quantile, as the reciprocal of the left-tail one with the degrees of freedom swapped."""
    if probability == 0:
        raise NUM
    return 1 / f_quantile(probability, denominator, numerator)


@function("BETA.INV", "BETAINV")
def beta_quantile(probability: float, alpha: float, beta: float, low: float = 0.0, high: float | None = None) -> float:
    from xlfuncs.engine.distributions import special

    high = 1.0 if high is None else high
    if not 0 < probability < 1 or alpha <= 0 or beta <= 0 or low >= high:
        raise NUM
    return low + (high - low) * float(special.beta_quantile(alpha, beta, probability))
