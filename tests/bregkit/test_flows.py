"""Bayes' rule, its flow, the cumulants and the bounds, against mpmath and their laws."""

import mpmath
import numpy as np
import pytest
from scipy import stats

from bregkit import bayes

inf = np.inf
big = np.frompyfunc(lambda x: mpmath.mpf(float(x)), 1, 1)
exp = np.frompyfunc(mpmath.exp, 1, 1)


@pytest.fixture(autouse=True)
def digits():
    with mpmath.workprec(400):
        yield


def rows(rng, power=1):
    p = rng.random((30, 5)) ** power * (rng.random((30, 5)) < 0.8) + np.eye(5)[0] / 8
    return p / p.sum(1, keepdims=True)


def assert_proportional(got, weights, tolerance):
    true = (weights / weights.sum(-1, keepdims=True)).astype(float)
    np.testing.assert_allclose(got, true, tolerance, 1e-323)


def test_update_neither_underflows_nor_overflows():
    rng = np.random.default_rng(0)
    p, likelihood = rows(rng, 300), 10.0 ** rng.uniform(-320, 308, (30, 5))
    assert_proportional(bayes.update(p, likelihood), big(p) * big(likelihood), 1e-15)


@pytest.mark.parametrize("t", [0, 2**-40, 1, -4, 512])
def test_flow_ignores_an_offset(t):
    rng = np.random.default_rng(1)
    p, g = rows(rng, 300), rng.normal(size=(30, 5)) + 1e9
    assert_proportional(bayes.flow(p, g, t), big(p) * exp(big(g) * t), 1e-15)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [1, 16, 17, 700])
def test_rows_of_any_length(n, dtype):
    rng, tolerance = np.random.default_rng(n), 4 * np.finfo(dtype).eps
    p, g = rng.dirichlet(np.ones(n)).astype(dtype), rng.integers(-80, 0, (2, n)).astype(dtype)
    assert_proportional(bayes.update(p, g**2), big(p) * big(g**2), tolerance)
    assert_proportional(
        bayes.flow(p, g, [0.5, -0.25]), big(p) * exp(big(g.T * [0.5, -0.25]).T), tolerance
    )
    assert (bayes.flow(p, np.tile(g[0], (3000, 1)), 1) == bayes.flow(p, g[0], 1)).all()


def test_flow_at_the_ends():
    p, g = [0.125, 0.375, 0.5, 0], [2, 2, 1, 9]
    limits = [[0.25, 0.75, 0, 0], [0, 0, 1, 0], p]
    np.testing.assert_array_equal(bayes.flow(p, g, [inf, -inf, 0]), limits)
    np.testing.assert_array_equal(bayes.flow(p, [0, -inf, -inf, inf], 1), [1, 0, 0, 0])
    np.testing.assert_array_equal(bayes.flow(p, [inf, inf, 0, 0], 1), limits[0])
    odds = bayes.flow([0.5, 0.5], [1e308, -1e308], 1e-308)
    assert odds[0] / odds[1] == pytest.approx(np.exp(2))


@pytest.mark.parametrize(
    "function",
    [
        bayes.update,
        lambda p, g, **axis: bayes.flow(p, g, 2.0, **axis),
        lambda p, g, **axis: bayes.cumulants(p, g, 2.0, 3, **axis),
        lambda p, g, **axis: bayes.concentration_bound(p, g, 2.0, **axis),
    ],
)
def test_types_axes_and_nan(function):
    rng = np.random.default_rng(2)
    p, g = rows(rng), rng.random((30, 5))
    g[3, 0] = p[4, 1] = np.nan
    result, single = function(p, g), function(p.astype("f"), g.astype("f"))
    assert np.isnan(result[3:5]).all() and not np.isnan(np.delete(result, [3, 4], 0)).any()
    assert single.dtype == np.float32
    np.testing.assert_allclose(single, result, 1e-4, 1e-7)
    np.testing.assert_allclose(function(p.T, g.T, axis=0), result.T, 1e-14)


@pytest.mark.parametrize("t", [0, 0.5, 40])
def test_cumulants_are_the_derivatives(t):
    p, g = np.array([0.125, 0.5, 0, 0.375]), np.array([1.0, -2, 7, 0.25]) + 1e6
    true = mpmath.diffs(lambda s: mpmath.log((big(p) * exp(big(g) * s)).sum()), t, 6)
    np.testing.assert_allclose(bayes.cumulants(p, g, t, 6), np.array([*true][1:], float), 1e-13)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_finite_masks(dtype):
    p, tolerance = np.array([0.125, 0.5, 0.375], dtype), 8 * np.finfo(dtype).eps
    for mask in -1e9, -1e30, np.finfo(dtype).min:
        g = np.array([[mask, 0.3, -1], [mask] * 3, [mask, mask, 2]], dtype)
        for t in 1, 3, -2:
            weights = big(p) * exp((big(g) - big(g[:, 1:2])) * t)
            assert_proportional(bayes.flow(p, g, t), weights, tolerance)
        plain = bayes.cumulants(p[1:] / p[1:].sum(), g[0, 1:], 1, 5)
        np.testing.assert_allclose(
            bayes.cumulants(p, g, 1, 5)[:2], [plain, [mask, 0, 0, 0, 0]], 1e-5
        )
    fourth = bayes.cumulants([0.5, 0.5], [0, float(np.finfo(float).min)], 0, 4)
    assert [*fourth] == [np.finfo(float).min / 2, inf, 0, -inf]


def test_a_row_that_needs_care_leaves_the_others_alone():
    rng = np.random.default_rng(5)
    p, g = rows(rng), rng.random((30, 5))
    odd = np.vstack([g[:-1], np.full(5, np.nan)])
    for function, more in (bayes.update, ()), (bayes.flow, (3,)), (bayes.cumulants, (3, 4)):
        np.testing.assert_array_equal(function(p, odd, *more)[:-1], function(p, g, *more)[:-1])


def test_a_rounded_prior_means_the_point_of_the_simplex():
    p = np.array([0.333, 0.333, 0.333, -1e-17])
    np.testing.assert_allclose(bayes.update(p, [1, 1, 2, 5]), [0.25, 0.25, 0.5, 0], 1e-15)
    np.testing.assert_allclose(bayes.cumulants(p, [0, 3, 6, 9], 0, 2), [3, 6], 1e-15)


def test_concentration_bound():
    rng = np.random.default_rng(3)
    p, g, t = rows(rng), rng.integers(0, 4, (30, 5)), np.linspace(0, 50, 11)[:, None]
    outside = g < np.where(p > 0, g, -1).max(1, keepdims=True)
    mass = (bayes.flow(p, g, t) * outside).sum(-1)
    assert (mass <= bayes.concentration_bound(p, g, t) * (1 + 1e-14)).all()
    assert bayes.concentration_bound([0.25, 0.75, 0], [3, 1, 9], 2) == pytest.approx(3 / np.e**4)
    far = float(mpmath.exp(-1000) * 2**1070)
    assert bayes.concentration_bound([2.0**-1070, 1], [1, 0], 1000) == pytest.approx(far, 1e-15, 0)
    assert bayes.concentration_bound([0.5, 0.5], [1, 1], inf) == 0


def test_stability_bound():
    rng = np.random.default_rng(4)
    (p, q), (one, other) = rng.dirichlet(np.ones(4), 2), rng.dirichlet(np.ones(4), (2, 4)).mT
    likelihood = np.array([0.5, 1, 2, 1.5])
    bound = bayes.stability_bound(p, q, one, other, likelihood, stochastic="columns")
    assert bound == pytest.approx(8 * (np.linalg.norm(p - q, 1) + np.linalg.norm(one - other, 1)))
    assert (
        abs(bayes.update(one @ p, likelihood) - bayes.update(other @ q, likelihood)).sum() < bound
    )


def test_beta_binomial_is_bayes_rule():
    grid = np.linspace(0.01, 0.99, 50)
    prior, posterior = (
        stats.beta.pdf(grid, *ab) for ab in [(2, 3), bayes.beta_binomial(2, 3, 4, 9)]
    )
    got = bayes.update(prior / prior.sum(), stats.binom.pmf(4, 9, grid))
    np.testing.assert_allclose(got, posterior / posterior.sum(), 1e-12)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (bayes.update, ([[0.5, 0.5], [1, 0]], [0, 1]), "impossible in row 1"),
        (bayes.update, ([0.5, 0.5], [1, -1]), r"likelihood\[1\] = -1"),
        (bayes.update, ([[0.5, 0.5], [1, 1]], [1, 1]), r"p\[1, :\] sums to 2"),
        (bayes.update, ([0.5, 0.5], [1, 1, 1]), "do not broadcast"),
        (bayes.flow, ([1, 0], [-inf, 0], 1), "impossible"),
        (bayes.flow, ([1.5, -0.5], [0, 0], 1), r"p\[1\] = -0.5"),
        (bayes.cumulants, ([1, 0], [0, 0], 1, 0), "at least 1"),
        (bayes.concentration_bound, ([1, 0], [0, 0], -1), "t = -1"),
        (bayes.beta_binomial, (1, 0, 1, 1), "b = 0"),
        (bayes.beta_binomial, (1, 1, [1, 3], 2), r"successes\[1\] = 3"),
    ],
)
def test_errors(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
