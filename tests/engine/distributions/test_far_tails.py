"""Far tails of derived distributions, against closed forms."""

import numpy as np
import pytest
from scipy import special, stats

from xlfuncs.engine.distributions.compound import compound
from xlfuncs.engine.distributions.tables import Discrete, certain
from xlfuncs.engine.distributions.tails import tail_mean
from xlfuncs.engine.distributions.text import parse


def moment_above(shape, power, level):
    """The conditional moment of a standard log-logistic above a percentile: an incomplete beta function."""
    a, b = 1 - power / shape, 1 + power / shape
    return special.beta(a, b) * special.betainc(a, b, 1 - level) / (1 - level)


def test_a_heavy_tail_keeps_its_mean_under_a_negative_factor():
    losses = parse("Scaled(Loglogistic(1.1, 1), -1)")
    assert tail_mean(losses, 0.99, high=False) == pytest.approx(-moment_above(1.1, 1, 0.99))


def test_a_heavy_tail_keeps_its_sd_under_a_negative_factor():
    worse_half = parse("Truncated(Scaled(Loglogistic(2.1, 1), -1), maximum: -1)")
    assert worse_half.sd() ** 2 == pytest.approx(moment_above(2.1, 2, 0.5) - moment_above(2.1, 1, 0.5) ** 2)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_compound_of_whole_sizes_has_only_whole_totals(sign):
    total = compound(certain(100.0), Discrete([0, sign], [0.999, 0.001]))
    assert not np.any(total.values % 1)
    assert total.density(4.0 * sign) == pytest.approx(stats.binom.pmf(4, 100, 0.001))
