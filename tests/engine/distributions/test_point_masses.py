"""Cumulative probabilities at point masses and beside them, against exact answers."""

import numpy as np
import pytest
from scipy import stats

import xlfuncs

HALF_A_POINT = 0.005


def worst_miss(total, values, masses):
    """Compare the probabilities below and above each of the exact outcomes, which are in order."""
    at_most = masses.cumsum()
    return max(abs(total.below(values) - (at_most - masses)).max(), abs(total.above(values) - (1 - at_most)).max())


def convolved(p, amounts):
    """Return the probability of every whole total of independent items."""
    masses = np.zeros(amounts.sum() + 1)
    masses[0], top = 1, 0
    for chance, amount in zip(p, amounts, strict=True):
        moved = masses[: top + 1] * chance
        masses[: top + 1] -= moved
        masses[amount : amount + top + 1] += moved
        top += amount
    return masses


@pytest.mark.parametrize("items", [20, 100, 300])
@pytest.mark.parametrize("expected", [0.3, 3])
@pytest.mark.parametrize("round_share", [0, 0.95])
def test_a_portfolio_follows_the_exact_convolution(items, expected, round_share):
    random = np.random.default_rng(items)
    amounts = np.ceil(random.lognormal(5, 2, items)).astype(int)
    amounts = np.where(random.random(items) < round_share, -(-amounts // 1000) * 1000, amounts)
    p = random.uniform(0, 2 * expected / items, items)
    total, masses = xlfuncs.dist_portfolio(p, amounts, 0), convolved(p, amounts)
    assert worst_miss(total, np.arange(len(masses), dtype=float), masses) < HALF_A_POINT
    assert total.above(0.0) == pytest.approx(1 - np.prod(1 - p), abs=1e-8)
    assert total.sd() == pytest.approx(np.sqrt(p * (1 - p) @ amounts**2), rel=0.005)


@pytest.mark.parametrize("items", [30, 400])
def test_a_correlated_portfolio_keeps_the_chances_of_no_loss_and_of_one_amount(items):
    random = np.random.default_rng(1)
    amounts, p = np.round(random.lognormal(8, 2, items), 2), np.full(items, 0.5 / items)
    amounts[:2], p[1] = (-123.45, 5000), 0.2
    factors, weights = np.polynomial.hermite_e.hermegauss(80)
    given = stats.norm.cdf((stats.norm.ppf(p) + 0.2**0.5 * factors[:, None]) / 0.8**0.5)
    others = np.delete(1 - given, 1, axis=1).prod(axis=1) * weights / weights.sum()
    total = xlfuncs.dist_portfolio(p, amounts, 0.2)
    assert total.between(0.0, 0.0) == pytest.approx(others @ (1 - given[:, 1]), abs=1e-6)
    assert total.between(5000.0, 5000.0) == pytest.approx(others @ given[:, 1], abs=1e-6)


@pytest.mark.parametrize(("count", "peer"), [("Poisson(0.5)", stats.poisson(0.5)), (2, stats.randint(2, 3))])
def test_a_compound_resolves_sizes_that_crowd_at_zero(count, peer):
    total, counts, x = xlfuncs.dist_compound(count, "Gamma(0.1, 10)"), np.arange(1, 30), np.geomspace(1e-40, 100, 500)
    exact = peer.pmf(0) + stats.gamma.cdf(x[:, None], 0.1 * counts, scale=10) @ peer.pmf(counts)
    assert total.below(x) == pytest.approx(exact, abs=HALF_A_POINT)
    assert total.at_most(0.0) == pytest.approx(peer.pmf(0), abs=1e-9)


@pytest.mark.parametrize("mean", [0.5, 4, 60, 2000])
def test_a_compound_keeps_masses_that_share_no_unit(mean):
    total = xlfuncs.dist_compound(f"Poisson({mean})", "Discrete(0: 0.9, 3.1415927: 0.05, 1000.1234567: 0.05)")
    counts = np.arange(200)
    each = stats.poisson.pmf(counts, mean / 20)  # The two sizes have independent Poisson counts.
    values = np.add.outer(1000.1234567 * counts, 3.1415927 * counts).ravel()
    assert worst_miss(total, values, np.outer(each, each).ravel()) < HALF_A_POINT
    assert total.above(0.0) == pytest.approx(-np.expm1(-mean / 10), abs=1e-8)


def test_a_mixture_follows_a_steep_rise_beside_a_mass_and_a_gap():
    parts = ["Gamma(0.1, 10)", "Empirical(0: -5, 0.5: -4, 0.5: 100, 1: 101)", 0]
    x = np.r_[np.linspace(-6, 102, 5001), np.geomspace(1e-30, 1, 200)]
    exact = 0.3 * stats.gamma.cdf(x, 0.1, scale=10) + 0.5 * np.interp(x, [-5, -4, 100, 101], [0, 0.5, 0.5, 1])
    mixed = xlfuncs.dist_mix(parts, [0.3, 0.5, 0.2])
    assert mixed.below(x) == pytest.approx(exact + 0.2 * (x > 0), abs=HALF_A_POINT)
    assert mixed.between(0.0, 0.0) == pytest.approx(0.2, abs=1e-9)


def test_a_sum_follows_a_steep_rise_beside_each_outcome():
    total, counts = xlfuncs.dist_sum(["Gamma(0.2, 10)", "Poisson(2)"], 0), np.arange(20)
    x = np.add.outer(counts, np.geomspace(1e-8, 1, 50)).ravel()
    exact = stats.gamma.cdf(x[:, None] - counts, 0.2, scale=10) @ stats.poisson.pmf(counts, 2)
    assert total.below(x) == pytest.approx(exact, abs=HALF_A_POINT)


@pytest.mark.parametrize(("items", "expected"), [(20, 3), (40, 3), (300, 0.5), (600, 1)])
def test_a_portfolio_keeps_its_tail_as_well_as_its_masses(items, expected):
    random = np.random.default_rng(items)
    for _ in range(5):
        amounts = np.ceil(random.lognormal(5.5, 1.5, items)).astype(int)
        p = random.dirichlet(np.ones(items)).clip(0, 0.25) * expected
        total, masses = xlfuncs.dist_portfolio(p, amounts, 0), convolved(p, amounts)
        values = np.arange(len(masses), dtype=float)
        assert worst_miss(total, values, masses) < HALF_A_POINT
        for level in 0.95, 0.99, 0.999:
            edge = values[np.searchsorted(masses.cumsum(), level)]
            beyond = edge + masses @ (values - edge).clip(0) / (1 - level)
            assert total.quantile(level) == pytest.approx(edge, rel=0.005)
            assert xlfuncs.tail_mean(total, level) == pytest.approx(beyond, rel=0.001)
