"""Far tails of derived distributions, against closed forms."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from xlfuncs.engine.distributions.compound import compound
from xlfuncs.engine.distributions.mixtures import mixture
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


@pytest.mark.parametrize("df", [2.02, 2.5, 30])
@pytest.mark.parametrize("limit", [-3, 0, 2])
def test_a_t_with_one_limit_has_the_same_sd_from_either_side(df, limit):
    # The outcomes beyond a limit are those of one half, less those from the center to the limit.
    peer = stats.t(df)
    halves = np.sqrt(df / np.pi) * special.gamma((df - 1) / 2) / special.gamma(df / 2) / 2, peer.var() / 2
    first, second = (
        (half - integrate.quad(lambda x, k=power: x**k * peer.pdf(x), 0, limit)[0]) / peer.sf(limit)
        for power, half in enumerate(halves, 1)
    )
    mirrored = f"Shifted(Scaled(Truncated(StudentT(0, 1, {df}), minimum: -9), -2), 5)"
    for side, text in [
        (1, f"Truncated(StudentT(5, 2, {df}), minimum: {5 + 2 * limit})"),
        (-1, f"Truncated(StudentT(5, 2, {df}), maximum: {5 - 2 * limit})"),
        (
            -1,
            f"Truncated({mirrored}, maximum: {5 - 2 * limit})",
        ),
    ]:
        assert parse(text).mean() == pytest.approx(5 + 2 * side * first)
        assert parse(text).sd() == pytest.approx(2 * np.sqrt(second - first**2))


@pytest.mark.parametrize("limits", ["minimum: 0, maximum: 1e9", "minimum: -1e9, maximum: 0"])
def test_a_t_keeps_the_variance_up_to_a_remote_limit(limits):
    # With 2 degrees of freedom the density is (2 + x^2)^-1.5, whose moments are elementary.
    first, second = np.sqrt(2), 2 * (np.arcsinh(1e9 / np.sqrt(2)) - 1)
    assert parse(f"Truncated(StudentT(0, 1, 2), {limits})").sd() == pytest.approx(np.sqrt(second - first**2))


@pytest.mark.parametrize("level", [0.3, 0.999])
@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("Uniform(-2, 6)", stats.uniform(-2, 8)),
        ("Normal(10, 3)", stats.norm(10, 3)),
        ("StudentT(5, 2, 3)", stats.t(3, 5, 2)),
        ("Gamma(2.5, 4)", stats.gamma(2.5, scale=4)),
        ("Lognormal(2, 2)", stats.lognorm(np.log(2) ** 0.5, scale=2**0.5)),
        ("Beta(2, 5, -1, 3)", stats.beta(2, 5, -1, 4)),
        ("PERT(0, 2, 8)", stats.beta(2, 4, 0, 8)),
    ],
)
def test_a_tails_mean_is_scipys_integral(text, theirs, level):
    high, low = theirs.expect(lb=theirs.ppf(level)), theirs.expect(ub=theirs.isf(level))
    assert tail_mean(parse(text), level, high=True) == pytest.approx(high / (1 - level), rel=1e-6)
    assert tail_mean(parse(text), level, high=False) == pytest.approx(low / (1 - level), rel=1e-6)


def test_a_tail_that_holds_all_but_values_of_nil_has_the_whole_mean():
    assert tail_mean(parse("Beta(0.001, 5)"), 0.01, high=True) == pytest.approx(0.001 / 5.001 / 0.99)


@pytest.mark.parametrize("other", [1e8, 1e9, 1e11])
def test_a_thousand_events_in_very_many_trials_have_a_gammas_quantiles(other):
    levels = np.array([1e-5, 0.025, 0.5, 0.975])
    limit = stats.gamma(1000).ppf(levels) / (other + 1000)
    assert parse(f"Beta(1000, {other})").quantile(levels) == pytest.approx(limit, rel=1e-5, abs=0)
    assert 1 - parse(f"Beta({other}, 1000)").quantile(1 - levels) == pytest.approx(limit, rel=1e-5, abs=0)


def test_a_mixture_of_many_normals_has_their_weighted_probabilities():
    random = np.random.default_rng(5)
    means, sds, weights = random.normal(100, 30, 150).round(1), random.uniform(2, 40, 150).round(1), random.random(150)
    mixed = mixture([parse(f"Normal({mean}, {sd})") for mean, sd in zip(means, sds, strict=True)], weights)
    for level in 0.001, 0.05, 0.5, 0.99:
        below = stats.norm.cdf(mixed.quantile(level), means, sds) @ weights / weights.sum()
        assert below == pytest.approx(level, abs=0.02 * min(level, 1 - level, 0.1))


@pytest.mark.parametrize("shape", [1e6, 1e8])
def test_the_low_tail_of_a_gamma_with_a_huge_shape_is_nearly_a_normals(shape):
    sds_below = stats.norm.pdf(stats.norm.ppf(1e-5)) / 1e-5
    found = tail_mean(parse(f"Gamma({shape}, 1)"), 0.99999, high=False)
    assert (shape - found) / shape**0.5 == pytest.approx(sds_below, rel=0.005)
