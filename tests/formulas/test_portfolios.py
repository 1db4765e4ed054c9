"""Portfolios, mixtures, scaling, tails and pooling, against closed forms, SciPy and plain simulation."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import xlfuncs
from xlfuncs.errors import FormulaError

FACTORS = np.linspace(-8, 8, 4001)
WEIGHTS = special.softmax(-(FACTORS**2) / 2)


def given_factor(p, correlation, factors=FACTORS):
    return stats.norm.cdf((stats.norm.ppf(p) + np.sqrt(correlation) * factors) / np.sqrt(1 - correlation))


@pytest.mark.parametrize(
    ("loans", "p", "correlation"),
    [(8, 0.1, 0.3), (60, 0.5, 0), (100, 0.4, 0.9), (1000, 0.01, 0.2), (50_000, 0.02, 0), (50_000, 0.01, 0.2)],
)
def test_equal_loans_give_a_mixture_of_binomials(loans, p, correlation):
    loss = xlfuncs.dist_portfolio(p, [10] * loans, correlation)
    assert loss.mean() == pytest.approx(10 * loans * p, rel=1e-5)
    for level in 0.05, 0.5, 0.95, 0.99, 0.999:
        count = loss.quantile(level) / 10
        below, through = (
            WEIGHTS @ stats.binom.cdf(bound, loans, given_factor(p, correlation))
            for bound in (np.ceil(count * 0.998) - 1, np.ceil(count * 1.002))
        )
        assert below <= level <= through


@pytest.mark.parametrize(("loans", "top", "least"), [(5, 0.6, -50), (40, 0.9, 0), (150, 0.05, 0)])
def test_uneven_amounts_agree_with_a_simulation(loans, top, least):
    random = np.random.default_rng(loans)
    p, amounts = random.uniform(0, top, loans), random.lognormal(4, 1.5, loans) + least
    scores = 0.5 * random.normal(size=(60_000, 1)) + np.sqrt(0.75) * random.normal(size=(60_000, loans))
    draws = (scores < stats.norm.ppf(p)) @ amounts
    loss = xlfuncs.dist_portfolio(p, amounts, 0.25)
    assert loss.mean() == pytest.approx(p @ amounts, rel=1e-4)
    slack = abs(amounts).sum() / 2000
    for level in 0.1, 0.5, 0.9, 0.99:
        error, value = 4 * np.sqrt(level * (1 - level) / len(draws)), loss.quantile(level)
        assert np.mean(draws < value - slack) - error <= level <= np.mean(draws <= value + slack) + error


def test_a_large_varied_book_has_the_exact_variance_and_nears_vasiceks_limit():
    random = np.random.default_rng(1)
    p, amounts = random.beta(1, 50, 50_000), random.lognormal(9, 1, 50_000)
    loss, factors = xlfuncs.dist_portfolio(p, amounts, 0.15), np.arange(-7, 7.1, 0.5)
    chances, weights = given_factor(p, 0.15, factors[:, None]), special.softmax(-(factors**2) / 2)
    variance = weights @ ((chances @ amounts - p @ amounts) ** 2 + (chances * (1 - chances)) @ amounts**2)
    assert loss.mean() == pytest.approx(p @ amounts, rel=1e-5)
    assert loss.sd() == pytest.approx(np.sqrt(variance), rel=1e-3)
    assert loss.quantile(0.999) == pytest.approx(given_factor(p, 0.15, stats.norm.ppf(0.999)) @ amounts, rel=5e-3)


def test_sure_and_impossible_items_and_a_correlation_of_one():
    assert xlfuncs.dist_portfolio([1, 0], [5, 7], 0.3).quantile(np.array([0, 1])).tolist() == [5, 5]
    assert str(xlfuncs.dist_portfolio([0.1, 0.3, 1], [5, 7, 1], 1)) == "Discrete(1: 0.7, 8: 0.2, 13: 0.1)"


PEERS = [
    ("Normal(100, 10)", stats.norm(100, 10)),
    ("Gamma(3, 2)", stats.gamma(3, scale=2)),
    ("StudentT(1, 2, 3)", stats.t(3, 1, 2)),
    ("Loglogistic(3, 30)", stats.fisk(3, scale=30)),
    ("Beta(2, 8, 10, 30)", stats.beta(2, 8, 10, 20)),
    ("Triangular(0, 1, 4)", stats.triang(0.25, 0, 4)),
    ("Density(0: 0, 1: 1, 4: 0)", stats.triang(0.25, 0, 4)),
    ("Empirical(0: 2, 0.25: 3, 1: 6)", stats.uniform(2, 4)),
    ("Truncated(Normal(0, 1), minimum: 1)", stats.truncnorm(1, np.inf)),
]


@pytest.mark.parametrize(("text", "peer"), PEERS)
def test_tail_means_and_scaling_agree_with_scipy(text, peer):
    high = integrate.quad(lambda x: x * peer.pdf(x), peer.ppf(0.95), peer.support()[1])[0] / 0.05
    assert xlfuncs.tail_mean(text, 0.95) == pytest.approx(high, rel=1e-6)
    assert xlfuncs.tail_mean(text, 0.05, "low") == pytest.approx((peer.mean() - 0.05 * high) / 0.95, rel=1e-6)
    for factor, level, side in (1.5, 0.9, "high"), (-2, 0.1, "low"):
        scaled = str(xlfuncs.dist_scale(text, factor))
        assert xlfuncs.dist_percentile(scaled, level) == pytest.approx(factor * peer.ppf(0.9))
        assert xlfuncs.prob_below(scaled, factor * peer.ppf(0.9)) == pytest.approx(level)
        assert xlfuncs.dist_sd(scaled) == pytest.approx(abs(factor) * peer.std())
        assert xlfuncs.tail_mean(scaled, 0.95, side) == pytest.approx(factor * high, rel=1e-6)


def test_a_lump_at_the_edge_counts_in_part():
    assert xlfuncs.tail_mean(list(range(1, 11)), 0.75) == pytest.approx((10 + 9 + 8 / 2) / 2.5)
    assert xlfuncs.tail_mean("Empirical(0: 0, 0.98: 0, 1: 100)", 0.95) == pytest.approx(0.02 * 50 / 0.05)
    assert xlfuncs.tail_mean("Binomial(2, 0.5)", 0.5, "low") == pytest.approx(0.5)
    assert str(xlfuncs.dist_scale("Binomial(2, 0.5)", -3)) == "Discrete(-6: 0.25, -3: 0.5, 0: 0.25)"


def test_a_mixture_has_the_weighted_probabilities():
    mixed = xlfuncs.dist_mix(["Normal(100, 10)", "Normal(160, 30)", 120], [6, 3, 1])
    x = np.array([80, 110, 119.9, 120, 150, 230])
    exact = 0.6 * stats.norm.cdf(x, 100, 10) + 0.3 * stats.norm.cdf(x, 160, 30) + 0.1 * (x >= 120)
    assert mixed.at_most(x) == pytest.approx(exact, abs=1e-3)
    assert mixed.mean() == pytest.approx(120)


def test_pooling_agrees_with_importance_sampling_from_the_prior():
    wins, trials = np.array([9, 11, 25, 2, 0]), np.array([100, 100, 100, 3, 0])
    random = np.random.default_rng(2)
    mean, size = random.beta(0.5, 0.5, (300_000, 1)), random.uniform(size=(300_000, 1)) ** -2 - 1
    alpha, beta = mean * size, (1 - mean) * size
    weights = special.softmax(stats.betabinom.logpmf(wins, trials, alpha, beta).sum(axis=1))
    posterior = stats.beta(alpha + wins, beta + trials - wins)
    means = weights @ posterior.mean()
    pooled = xlfuncs.bayes_pool(wins, trials)
    assert xlfuncs.expected_value(pooled) == pytest.approx(means, rel=0.02)
    sds = np.sqrt(weights @ (posterior.var() + (posterior.mean() - means) ** 2))
    assert xlfuncs.dist_sd(pooled) == pytest.approx(sds, rel=0.02)


def test_units_that_differ_plainly_keep_their_own_rates_and_no_successes_is_no_error():
    assert xlfuncs.expected_value(xlfuncs.bayes_pool([1e3, 9e4], [1e5, 1e5])) == pytest.approx([0.01, 0.9], rel=2e-3)
    assert all(0 < mean < 0.01 for mean in xlfuncs.expected_value(xlfuncs.bayes_pool([0, 0, 0], [90, 200, 50])))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("dist_portfolio", ([0.1, 2], [1, 1], 0.2), "probabilities"),
        ("dist_portfolio", ([0.1, None], [1, 1], 0.2), "row 2"),
        ("dist_portfolio", ([0.1, 0.2], [1, 1], -0.2), "correlation"),
        ("dist_mix", ([1, 2], [1, 2, 3]), "one for each"),
        ("dist_mix", ([1, 2], [0, 0]), "all 0"),
        ("dist_mix", (["StudentT(0, 1, 1)", 2],), "df"),
        ("tail_mean", ("StudentT(0, 1, 1)", 0.9), "df"),
        ("bayes_pool", ([1, 5], [3, 4]), "row 2"),
        ("bayes_pool", ([1], [3]), "BAYES_RATE"),
        ("expected_by", (["a"], 0.1, [1, 2]), "one for each"),
    ],
)
def test_bad_arguments_are_refused(name, arguments, message):
    with pytest.raises(FormulaError, match=message):
        getattr(xlfuncs, name)(*arguments)


@pytest.mark.parametrize("giants", [[1e5], [1e7], [1e9, 1e6], [1e7 + 1e5 * step for step in range(20)]])
def test_giant_amounts_leave_the_percentiles_of_the_rest_alone(giants):
    total = xlfuncs.dist_portfolio([0.2] * 100 + [1e-5] * len(giants), [97.31] * 100 + giants, 0)
    levels = [0.1, 0.5, 0.9]
    assert [total.quantile(p) for p in levels] == pytest.approx(97.31 * stats.binom.ppf(levels, 100, 0.2), rel=0.005)
    assert total.mean() == pytest.approx(20 * 97.31 + 1e-5 * sum(giants), rel=1e-3)


@pytest.mark.parametrize(("rare", "likely"), [(48, 1), (48, 3), (200, 2)])
def test_a_few_small_likely_amounts_among_many_large_rare_ones(rare, likely):
    total = xlfuncs.dist_portfolio([0.001] * rare + [0.5] * likely, [1000] * rare + [10] * likely, 0)
    assert xlfuncs.expected_value(total) == pytest.approx(rare + 5 * likely)
    assert xlfuncs.prob_below(total, 15) == pytest.approx(0.999**rare * stats.binom.cdf(1, likely, 0.5))


@pytest.mark.parametrize(("costs", "correlation", "chance"), [(5, 0, 6 / 32), (13, 0, 1 - 378 / 8192), (3, 1, 0)])
def test_amounts_that_cancel_are_not_a_loss(costs, correlation, chance):
    """A certain 0.3 turns into a loss only once four costs of 0.1 come about."""
    total = xlfuncs.dist_portfolio([1] + [0.5] * costs, [0.3] + [-0.1] * costs, correlation)
    assert xlfuncs.prob_below(total, 0) == pytest.approx(chance)
