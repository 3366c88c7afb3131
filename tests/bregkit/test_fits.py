"""Fits to samples that are narrow, single-precision or many, and matrices that were computed."""

import tracemalloc

import mpmath as mp
import numpy as np
import pytest
from scipy.linalg import hilbert

from bregkit import families, variational


@pytest.mark.parametrize("centre, dtype", [(6, "d"), (1e3, "f"), (1e6, "d"), (1e9, "d")])
def test_a_gamma_fits_a_narrow_sample(centre, dtype):
    x = (centre + np.random.default_rng(0).normal(size=200)).astype(dtype)
    with mp.workdps(60):
        exact = [*map(mp.mpf, x.tolist())]
        mean = mp.fsum(exact) / len(x)
        gap = mp.log(mean) - mp.fsum(map(mp.log, exact)) / len(x)
        shape = mp.findroot(lambda k: (mp.log(k) - mp.digamma(k)) / gap - 1, (0.5 / gap, 0.6 / gap))
    found = variational.forward_kl(families.gamma, x).usual
    np.testing.assert_allclose([*found.values()], [float(shape), float(shape / mean)], rtol=1e-12)


@pytest.mark.parametrize("x", [[0.1] * 7, [0, 1, 2], [0, 0]])
def test_no_gamma_fits_a_constant_or_a_zero(x):
    with pytest.raises(ValueError, match="no member of Gamma"):
        variational.forward_kl(families.gamma, x)


def test_a_beta_fits_single_precision_samples():
    x = np.random.default_rng(0).beta(3e6, 1e6, 500).astype(np.float32)
    found = variational.forward_kl(families.beta, x).usual
    mean, variance = x.mean(dtype=float), x.var(dtype=float)  # as good as the likelihood, here
    assert found["a"] == pytest.approx(mean**2 * (1 - mean) / variance, rel=1e-3)


def test_a_gaussian_fit_holds_no_matrix_for_each_sample():
    x = np.random.default_rng(0).normal(size=(2000, 60))
    tracemalloc.start()
    try:
        found = variational.forward_kl(families.multivariate_normal, x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * x.nbytes
    np.testing.assert_allclose(found.usual["covariance"], np.cov(x.T, bias=True), atol=1e-14)


@pytest.mark.parametrize("order, dtype, skew", [(3, "f", 2e-7), (8, "d", 1e-7)])
def test_a_computed_inverse_counts_as_symmetric(order, dtype, skew):
    given = np.linalg.inv(hilbert(order))
    given = (given + skew * (np.triu(given) - np.tril(given)) + np.eye(order) / 3).astype(dtype)
    meant = given.astype(float) / 2 + given.T / 2
    found = variational.Gaussian(np.zeros(order), precision=given).precision
    np.testing.assert_allclose(found, meant, rtol=1e-9)
    p, q = (families.multivariate_normal(np.zeros(order), x) for x in (given.astype(float), meant))
    assert p.kl(q) == 0
    assert p.log_density(np.ones(order)) == pytest.approx(q.log_density(np.ones(order)), rel=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_many_single_precision_observations_add_up(dtype):
    prior = families.gamma(dtype(1), dtype(1))
    rate = prior.observe(families.exponential, np.full(10**6, 0.1, np.float32)).usual["rate"]
    assert rate == pytest.approx(100_001, rel=1e-7) and rate.dtype == dtype


def test_a_rounded_chance_is_at_its_end():
    coins = families.bernoulli([1 + 2e-16, -1e-17])
    assert coins.usual["probability"].tolist() == [1, 0]
    np.testing.assert_allclose(coins.kl(families.bernoulli.from_natural([0])), np.log(2))
    with pytest.raises(ValueError, match=r"probability = 1.1 is outside \[0, 1\]"):
        families.bernoulli(1.1)
