"""Each family against torch.distributions and mpmath, and fits by forward and reverse KL."""

import pickle
import subprocess
import sys

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
import torch
from scipy import stats
from torch import distributions as td

import bregkit as bk
from bregkit import families as F
from bregkit.variational import forward_kl, reverse_kl


def positive(rng, *shape):
    return rng.uniform(0.3, 5, shape)


def covariances(rng, n):
    root = rng.normal(size=(n, 3, 6))
    return root @ root.mT / 6


# The peer, and n random members.
CASES = {
    "normal": (td.Normal, lambda r, n: (r.normal(size=n), positive(r, n))),
    "gamma": (td.Gamma, lambda r, n: (positive(r, n), positive(r, n))),
    "beta": (td.Beta, lambda r, n: (positive(r, n), positive(r, n))),
    "dirichlet": (td.Dirichlet, lambda r, n: (positive(r, n, 4),)),
    "multivariate_normal": (
        td.MultivariateNormal,
        lambda r, n: (r.normal(size=(n, 3)), covariances(r, n)),
    ),
    "categorical": (td.Categorical, lambda r, n: (r.dirichlet([3] * 4, n),)),
    "bernoulli": (td.Bernoulli, lambda r, n: (r.uniform(0.1, 0.9, n),)),
    "poisson": (td.Poisson, lambda r, n: (positive(r, n),)),
    "exponential": (td.Exponential, lambda r, n: (positive(r, n),)),
}
each_family = pytest.mark.parametrize("name", CASES)


def members(name, n=5, seed=0):
    usual = CASES[name][1](np.random.default_rng(seed), n)
    return getattr(F, name)(*usual), CASES[name][0](*map(torch.tensor, usual))


def one(name, seed):
    return getattr(F, name)(*(x[0] for x in members(name, 1, seed)[0].usual.values()))


@each_family
def test_kl_and_density_agree_with_torch(name):
    (p, P), (q, Q) = members(name), members(name, seed=1)
    natural_p, natural_q = (d.family.from_natural(d.natural) for d in (p, q))
    for first in (p, natural_p):
        for second in (q, natural_q):
            assert first.kl(second) == pytest.approx(td.kl_divergence(P, Q).numpy(), rel=1e-10)
        x = first.sample(7, seed=0)
        expected = P.log_prob(torch.tensor(x, dtype=float)).numpy()
        assert first.log_density(x) == pytest.approx(expected, rel=1e-10)
    assert not p.kl(pickle.loads(pickle.dumps(p))).any()
    assert p.kl(one(name, 2)).shape == p.shape == (5,)


@each_family
def test_the_mean_and_the_fisher_information_are_moments_of_the_statistic(name):
    p = one(name, 0)
    T = p.family.statistic(p.sample(200_000, seed=0))
    sizes = np.sqrt(np.diag(p.fisher))
    assert (T.mean(0) - p.mean_parameters) / sizes == pytest.approx(0, abs=0.01)
    assert (np.cov(T.T) - p.fisher) / np.outer(sizes, sizes) == pytest.approx(0, abs=0.05)


@each_family
def test_conversions_come_back(name):
    p = members(name)[0]
    for back in (p.family.from_natural(p.natural), p.family.from_mean(p.mean_parameters)):
        for key, value in p.usual.items():
            assert back.usual[key] == pytest.approx(value, rel=1e-11)
        assert back.fisher == pytest.approx(p.fisher, rel=1e-10)


@pytest.mark.parametrize("name", ["normal", "multivariate_normal", "poisson"])
def test_float32_stays_and_nan_spoils_one_member(name):
    usual = [x.astype(np.float32) for x in members(name)[0].usual.values()]
    usual[-1][0] = np.nan
    p = getattr(F, name)(*usual)
    found = p.kl(p)
    assert found.dtype == p.natural.dtype == np.float32
    assert np.isnan(found[0]) and not found[1:].any()


def dirichlet_kl(a, b):
    def log_beta(a):
        return sum(map(mp.loggamma, a)) - mp.loggamma(sum(a))

    slopes = [mp.digamma(x) - mp.digamma(sum(a)) for x in a]
    return log_beta(b) - log_beta(a) + mp.fdot(slopes, a - b)


def gaussian_kl(m, S, n, T):
    gap, ratio = mp.matrix(m - n), mp.matrix(T) ** -1 * mp.matrix(S)
    trace = sum(ratio[i, i] - 1 for i in range(len(m)))
    return (trace - mp.log(mp.det(ratio)) + mp.fdot(gap, mp.lu_solve(T, gap))) / 2


EXACT = {
    "normal": lambda m, s, n, t: mp.log(t / s) + (s * s + (m - n) ** 2) / (2 * t * t) - 0.5,
    "gamma": lambda a, b, c, d: (
        (a - c) * mp.digamma(a)
        - mp.loggamma(a)
        + mp.loggamma(c)
        + c * mp.log(b / d)
        + a * (d - b) / b
    ),
    "beta": lambda a, b, c, d: dirichlet_kl(np.array([a, b]), np.array([c, d])),
    "dirichlet": dirichlet_kl,
    "multivariate_normal": gaussian_kl,
    "categorical": lambda p, q: mp.fdot(p, map(mp.log, p / q * sum(q) / sum(p))) / sum(p),
    "bernoulli": lambda p, q: p * mp.log(p / q) + (1 - p) * mp.log((1 - p) / (1 - q)),
    "poisson": lambda a, b: a * mp.log(a / b) - a + b,
    "exponential": lambda a, b: mp.log(a / b) + b / a - 1,
}


@pytest.mark.parametrize("gap", [1e-3, 1e-9, 1e-14])
@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("normal", (0.3, 1.7)),
        ("normal", (1e12, 0.3)),
        ("gamma", (2.3, 0.7)),
        ("gamma", (1e-20, 3.1)),
        ("gamma", (3e7, 1e-5)),
        ("beta", (1e-3, 0.3)),
        ("beta", (4e6, 2.1)),
        ("dirichlet", ([0.01, 0.3, 7.0],)),
        ("multivariate_normal", ([1e9, -0.3], [[2.1, 0.7], [0.7, 0.9]])),
        ("categorical", ([0.1, 0.2, 0.7],)),
        ("bernoulli", (0.3,)),
        ("bernoulli", (1e-200,)),
        ("poisson", (3e9,)),
        ("exponential", (1e-7,)),
    ],
)
def test_close_pairs_keep_their_digits(name, usual, gap):
    rng, usual = np.random.default_rng(0), [np.array(x) for x in usual]
    exactly = np.frompyfunc(mp.mpf, 1, 1)
    for moved in range(len(usual) + 1):  # each parameter alone, and then all
        near = [
            x * (1 + gap * (moved in (k, len(usual))) * (u := rng.uniform(1, 2, x.shape)) * u.T)
            for k, x in enumerate(usual)
        ]
        near = [near[0] / near[0].sum()] if name == "categorical" else near
        with mp.workdps(300):
            exact = float(EXACT[name](*map(exactly, (*usual, *near))))
        family = getattr(F, name)
        assert family(*usual).kl(family(*near)) == pytest.approx(exact, rel=1e-12, abs=0)


def test_a_density_keeps_its_digits_where_its_terms_cancel():
    with mp.workdps(60):
        k, x = mp.mpf(10**12), mp.mpf(10**12 + 10**6)
        poisson = float(x * mp.log(k) - k - mp.loggamma(x + 1))
        gamma = float((k - 1) * mp.log(x) - x - mp.loggamma(k))
        beta = float((2 * k - 2) * mp.log(0.5) - mp.log(mp.beta(k, k)))
    assert F.poisson(1e12).log_density(float(x)) == pytest.approx(poisson, rel=1e-14)
    assert F.gamma(1e12, 1).log_density(float(x)) == pytest.approx(gamma, rel=1e-14)
    assert F.beta(1e12, 1e12).log_density(0.5) == pytest.approx(beta, rel=1e-14)
    assert F.normal(1e15, 1).log_density(1e15 + 1) == pytest.approx(stats.norm.logpdf(1), rel=1e-15)


def test_the_boundary():
    assert F.bernoulli([0, 1, 0.5]).kl(F.bernoulli(1)) == pytest.approx([np.inf, 0, np.inf])
    assert F.bernoulli(0).kl(F.bernoulli.from_natural(800)) == 800
    assert [*F.bernoulli(1).log_density([0, 1])] == [-np.inf, 0]
    assert [*F.poisson(0).log_density([0, 1])] == [0, -np.inf]
    assert not F.bernoulli([0, 1]).fisher.any() and not F.poisson(0).fisher.any()
    sure = F.categorical([0, 1, 0])
    assert sure.kl(F.categorical.from_natural([900, 0, 0])) == 900
    assert (sure.sample(9, seed=0) == 1).all() and [*sure.log_density([0, 1])] == [-np.inf, 0]
    assert not sure.fisher.any() and [*sure.update([1, 2, 3]).mean_parameters] == [0, 1, 0]
    assert F.gamma([0.5, 1, 3], 2).log_density(0) == pytest.approx([np.inf, np.log(2), -np.inf])
    assert F.dirichlet([1e-9] * 3).sample(9, seed=0).sum(1) == pytest.approx(1)


def test_conjugate_updates_add():
    assert F.beta(1e-30, 2).observe(F.bernoulli, [0, 0, 0]).usual == {"a": 1e-30, "b": 5}
    assert F.gamma(2, 1).observe(F.poisson, [3, 4]).usual == {"shape": 9, "rate": 3}
    assert F.gamma(2, 1).observe(F.exponential, [3, 4]).usual == {"shape": 4, "rate": 8}
    assert [*F.dirichlet([1, 1, 1]).observe(F.categorical, [1, 1]).natural] == [0, 2, 0]
    assert F.beta(1, 2).observe(F.bernoulli, []).usual == {"a": 1, "b": 2}
    after = F.normal(0, 1).update(F.normal([1, 2, 5], 1).natural.sum(0))
    assert after.usual == pytest.approx({"mean": 2, "scale": 0.5})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: F.normal(0, [1, -1]), r"scale\[1\] = -1.0 is outside \(0, oo\)"),
        (lambda: F.normal([0, 1], [1, 1, 1]), "batches do not broadcast"),
        (lambda: F.normal(0), "takes the parameters mean, scale"),
        (lambda: F.normal.from_natural([0, 1]), "not a natural parameter of Normal"),
        (lambda: F.normal.from_natural([0, 0]), "not a natural parameter"),
        (lambda: F.gamma.from_mean([1, 1]), "cannot have this mean"),
        (lambda: F.Family(bk.generated.logdet), "not of matrices"),
        (lambda: F.bernoulli.from_natural([1, 2]), "last axis must have size 1"),
        (lambda: F.categorical([0.5, 0.6]), "sums to 1.1"),
        (lambda: F.categorical([0.5, 0.5]).log_density(2), r"outside \[0, 2\)"),
        (lambda: F.categorical([1]).kl(F.categorical([0.5, 0.5])), "1 and 2 natural parameters"),
        (lambda: F.poisson(1).log_density(0.5), "not a whole number"),
        (lambda: F.poisson(1).kl(F.exponential(1)), "another member of Poisson"),
        (lambda: F.multivariate_normal([0, 0], [[1, 2], [2, 1]]), "not positive definite"),
        (lambda: F.multivariate_normal([0], np.eye(2)), "mean has shape"),
        (lambda: F.gamma(1, 1).observe(F.bernoulli, [1]), "not known as a conjugate prior"),
        (lambda: forward_kl(F.normal, [2, 2]), "no member of Normal matches"),
        (lambda: forward_kl(F.normal, [1, 2], [1, -1]), r"weights\[1\]"),
        (lambda: forward_kl(F.normal, [1, 2], [1]), "there are 2 samples"),
        (lambda: forward_kl(F.dirichlet, [0.5, 0.5]), "first axis"),
        (lambda: forward_kl(F.multivariate_normal, [1, 2, 4]), "first axis"),
        (lambda: reverse_kl(np.sum, F.normal(0, 1)), "the log density has shape"),
        (lambda: reverse_kl(lambda x: x * np.nan, F.normal(0, 1)), "log density is not finite"),
        (lambda: reverse_kl(np.sin, F.normal([0, 1], 1)), "not a batch"),
        (lambda: reverse_kl(np.sin, F.bernoulli(1e-12)), "samples of start are equal"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@each_family
def test_both_fits_recover_a_target_in_the_family(name):
    target = one(name, 0)
    assert target.kl(forward_kl(target.family, target.sample(20_000, seed=0))) < 1e-3
    run = reverse_kl(lambda x: target.log_density(x) + 7, one(name, 1))
    assert run.success and run.nit == 1 and run.bound == pytest.approx(7)
    assert run.distribution.kl(target) < 1e-20


def test_reverse_kl_far_from_the_origin_and_in_any_units():
    target = F.normal(1.7e9 + 3, 0.5)
    assert reverse_kl(target.log_density, F.normal(1.7e9, 2)).distribution.kl(target) < 1e-10
    units = np.array([1e-9, 1e8])
    mean, spread = 1e8 * units, np.outer(units, units) * [[1, 0.9], [0.9, 1]]
    target, start = (
        F.multivariate_normal(mean, spread),
        F.multivariate_normal(mean + units, np.diag(units**2)),
    )
    assert reverse_kl(target.log_density, start).distribution.kl(target) < 1e-10


def test_forward_kl_takes_weights_and_far_samples():
    fit = forward_kl(F.normal, 1e15 + np.array([0, 4, 99]), [3, 1, 0])
    assert fit.usual == pytest.approx({"mean": 1e15 + 1, "scale": 3**0.5}, rel=1e-15)
    x = np.random.default_rng(0).gamma(0.4, 2, 100)
    shape, _, scale = stats.gamma.fit(x, floc=0)
    assert forward_kl(F.gamma, x).usual == pytest.approx({"shape": shape, "rate": 1 / scale})
    assert [*forward_kl(F.categorical, [0, 1, 1, 1], size=3).mean_parameters] == [0.25, 0.75, 0]


def test_reverse_kl_of_a_target_outside_the_family():
    """For a lognormal target the best gamma solves ψ(a) = log b and 1 - aψ′(a) = ψ″(a)/2."""
    run = reverse_kl(stats.lognorm(1).logpdf, F.gamma(30, 1))
    a = float(mp.findroot(lambda a: 1 - a * mp.psi(1, a) - mp.psi(2, a) / 2, 1.5))
    assert run.success and run.distribution.kl(F.gamma(a, float(mp.exp(mp.digamma(a))))) < 1e-3


def test_a_family_of_ones_own():
    t = sp.Symbol("t")
    geometric = bk.Potential(
        "geometric", -sp.log(1 - sp.exp(t)), domain={t: sp.Interval.open(-sp.oo, 0)}
    )
    family = F.Family(
        bk.compile(geometric),
        lambda x: x[..., None],
        sampler=lambda rng, theta, shape: rng.geometric(-np.expm1(theta[..., 0]), shape) - 1,
    )
    p, q = family.from_mean(3), family.from_natural(np.log([0.5]))
    peers = [td.Geometric(torch.tensor(x, dtype=float)) for x in (0.25, 0.5)]
    assert p.kl(q) == pytest.approx(float(td.kl_divergence(*peers)))
    assert p.log_density(2) == pytest.approx(np.log(0.25 * 0.75**2)) and p.fisher == pytest.approx(
        12
    )
    assert reverse_kl(p.log_density, q).distribution.kl(p) < 1e-20
    assert forward_kl(family, [2, 4]).kl(p) < 1e-20


def test_it_loads_no_sympy():
    program = "import sys, bregkit.families, bregkit.variational; assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True, timeout=100)


@pytest.mark.filterwarnings("error")
def test_a_normal_overflows_only_if_the_result_does():
    normal = F.normal
    assert normal(0, 1.5e154).kl(normal(0, 1)) == pytest.approx(1.125e308, 1e-15)
    assert normal(1.5e308, 1e308).kl(normal(-1.5e308, 1e308)) == pytest.approx(4.5, 1e-15)
    assert normal(0, 1).log_density(1.5e154) == pytest.approx(-1.125e308, 1e-15)
    assert normal(0, 1e200).kl(normal(0, 1)) == np.inf
