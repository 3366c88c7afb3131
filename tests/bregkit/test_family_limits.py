"""KL and densities where a change of parameters, a mask or a condition number could cost digits."""

import mpmath as mp
import numpy as np
import pytest

from bregkit import families as F

from .test_families import EXACT, members

inf, big = np.inf, np.frompyfunc(lambda x: mp.mpf(float(x)), 1, 1)
exp = np.frompyfunc(mp.exp, 1, 1)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def digits():
    with mp.workprec(1300):
        yield


def gaussian(theta):
    d = int(len(theta) ** 0.5)
    covariance = mp.matrix(-2 * theta[d:].reshape(d, d)) ** -1
    return np.array([*(covariance * mp.matrix(theta[:d]))]), np.array(covariance.tolist())


USUAL = {
    "normal": lambda t: (t[0] / (-2 * t[1]), (-2 * t[1]) ** -0.5),
    "gamma": lambda t: (t[0] + 1, -t[1]),
    "beta": lambda t: (*t + 1,),
    "dirichlet": lambda t: (t + 1,),
    "multivariate_normal": gaussian,
    "categorical": lambda t: (exp(t),),
    "bernoulli": lambda t: (1 / (1 + mp.exp(-t[0])),),
    "poisson": lambda t: (mp.exp(t[0]),),
    "exponential": lambda t: (t[0],),
}


def covariance(condition, units=1, seed=0):
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=(4, 4)))[0]
    matrix = axes * np.geomspace(1, 1 / condition, 4) @ axes.T * np.outer(units, units)
    return matrix / 2 + matrix.T / 2


UNITS = np.array([1e-9, 1e8, 1, 3e-4])


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("normal", (0.3, 1.7)),
        ("normal", (1e12, 0.3)),
        ("gamma", (0.7, 0.7)),
        ("gamma", (1023.7, 3.1)),
        ("beta", (1e-3, 1.3)),
        ("dirichlet", ([0.01, 1.3, 8.1],)),
        ("multivariate_normal", ([1e9, -0.3], [[2.1, 0.7], [0.7, 0.9]])),
        ("multivariate_normal", (UNITS, covariance(1e9, UNITS))),
        ("categorical", ([0.1, 0.2, 0.7],)),
        ("categorical", ([1e-30, 1e-9, 1 - 1e-9],)),
        ("bernoulli", (0.3,)),
        ("bernoulli", (1e-200,)),
        ("bernoulli", (1 - 1e-9,)),
        ("poisson", (3e9,)),
        ("exponential", (1e-7,)),
    ],
)
def test_one_side_natural_and_the_other_usual(name, usual):
    rng, family = np.random.default_rng(0), getattr(F, name)
    p = family(*usual)
    for gap in 0, 1e-13, 1e-7, 1e-3, 0.5, 0.999:
        size = 1 if name == "multivariate_normal" else p.size
        q = family.from_natural(p.natural * (1 - gap * rng.uniform(0.99, 1, size)))
        exact = [big(np.array(x)) for x in usual], USUAL[name](big(q.natural))
        assert p.kl(q) == pytest.approx(float(EXACT[name](*exact[0], *exact[1])), 1e-12, 0)
        assert q.kl(p) == pytest.approx(float(EXACT[name](*exact[1], *exact[0])), 1e-12, 0)


@pytest.mark.parametrize("condition", [10, 1e6, 1e13])
@pytest.mark.parametrize("units", [np.ones(4), UNITS])
def test_a_gaussian_keeps_its_digits_in_any_units_and_shape(condition, units):
    spread, mean = covariance(condition, units), units * [0.3, -1, 2, 5]
    p = F.multivariate_normal(mean, spread)
    x, natural = p.sample(seed=0), F.multivariate_normal.from_natural(p.natural)
    true = EXACT["multivariate_normal"](big(x), big(spread), big(mean), big(spread))
    assert F.multivariate_normal(x, spread).kl(p) == pytest.approx(float(true), 1e-13)
    for member, (m, S) in (p, (big(mean), big(spread))), (natural, gaussian(big(p.natural))):
        gap = mp.matrix(big(x) - m)
        true = -(mp.fdot(gap, mp.lu_solve(S, gap)) + mp.log(mp.det(2 * mp.pi * mp.matrix(S)))) / 2
        assert member.log_density(x) == pytest.approx(float(true), 1e-13)
        np.testing.assert_allclose(member.usual["mean"], m.astype(float), 1e-13)
    other = F.multivariate_normal(mean, covariance(condition, units, seed=1))
    exact = [*map(big, other.values)], gaussian(big(p.natural))
    for found, (a, b) in (other.kl(natural), exact), (natural.kl(other), exact[::-1]):
        assert found == pytest.approx(float(EXACT["multivariate_normal"](*a, *b)), 1e-12)


def test_densities_from_natural_parameters():
    p = F.normal.from_natural(F.normal([1e12, 1], 0.3).natural)
    for k, x in enumerate([1e12 + 1, 2]):
        mean, scale = USUAL["normal"](big(p.natural[k]))
        assert p.log_density(x)[k] == pytest.approx(float(mp.log(mp.npdf(x, mean, scale))), 1e-14)
    k = round(np.exp(30)) + 10**7
    true = 30 * k - mp.exp(30) - mp.loggamma(k + 1)
    assert F.poisson.from_natural([30]).log_density(k) == pytest.approx(float(true), 1e-14)


@pytest.mark.parametrize("name", [name for name in USUAL if name != "exponential"])
def test_mixed_batches_in_float32(name):
    p = members(name)[0]
    p = p.family(*(x.astype(np.float32) for x in p.values))
    q = p.family.from_natural(p.natural[:, None])
    found = p.kl(q)
    assert found.dtype == np.float32 and found.shape == (5, 5)
    for i, j in (0, 0), (3, 1):
        true = EXACT[name](*(big(x[j]) for x in p.given), *USUAL[name](big(q.natural[i, 0])))
        assert found[i, j] == pytest.approx(float(true), 2e-7, 0)


def logit_kl(a, b):
    a, b = (big(x) - big(x).max() for x in (a, b))
    a, b = (x - mp.log(exp(x).sum()) for x in (a, b))
    return float(sum(mp.exp(x) * (x - y) for x, y in zip(a, b, strict=True) if x > -inf))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_masked_logits_and_their_neighbours(dtype):
    pairs = [([0, -2, -30], [0, -1, -140])]
    for mask in -inf, -1e9, -1e30, np.finfo(dtype).min:
        pairs += [
            ([0, -2, mask], [0, -1, mask]),
            ([0.3, -2, mask], [0.3, -2.000001, mask]),
            ([0, mask, -30], [0, -1, -900]),
            ([0, -2, -60], [0, -1, mask]),
        ]
    pairs += [([-1e30] * 3, [0, 1, 2])]
    a, b = np.array(pairs, dtype).swapaxes(0, 1)
    found = F.categorical.from_natural(a).kl(F.categorical.from_natural(b))
    assert found.dtype == dtype
    np.testing.assert_allclose(found, [*map(logit_kl, a, b)], 64 * np.finfo(dtype).eps)
    alone = [
        F.categorical.from_natural(x).kl(F.categorical.from_natural(y))
        for x, y in zip(a, b, strict=True)
    ]
    np.testing.assert_array_equal(found, alone)


def test_an_infinite_parameter_spoils_no_other_member():
    p, q = F.bernoulli.from_natural([[40], [inf], [-inf], [0]]), F.bernoulli.from_natural([50])
    np.testing.assert_allclose(p.kl(q), [logit_kl([x, 0], [50, 0]) for x in (40, 1e4, -1e4, 0)])
    np.testing.assert_allclose(p.fisher.ravel(), [np.exp(-40), 0, 0, 0.25])
    np.testing.assert_array_equal(p.mean_parameters.ravel(), [1, 1, 0, 0.5])
    np.testing.assert_allclose(p.log_density(0), [-40, -inf, 0, -np.log(2)])
    rates = F.poisson.from_natural([[-800], [-inf]])
    assert [*F.poisson(1).kl(rates)] == [799, inf] and [*rates.log_density(1)] == [-800, -inf]
    assert [*rates.kl(F.poisson.from_natural([0]))] == [1, 1] and not rates.fisher.any()
    assert F.categorical.from_natural([0, -900]).kl(F.categorical([1, 0])) == inf
    shared = F.categorical.from_natural([inf, inf, 0])
    assert shared.kl(F.categorical([0.25, 0.25, 0.5])) == pytest.approx(np.log(2))
    assert set(shared.sample(50, seed=0)) == {0, 1}
    with pytest.raises(ValueError, match="not a natural parameter"):
        F.categorical.from_natural([[0, 1], [-inf, -inf]])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_masks_that_cancel_leave_the_rest(dtype):
    p, tolerance = F.categorical(np.array([0.25, 0.75], dtype)), 8 * np.finfo(dtype).eps
    for mask in -1e9, -1e30, np.finfo(dtype).min:
        for steps in [[mask, mask]], [[0, mask], [1, mask], [mask, 0.5], [mask, 0.5]]:
            q = p
            for step in np.array(steps, dtype):
                q = q.update(step)
            assert q.natural.dtype == dtype
            np.testing.assert_allclose(q.mean_parameters, [0.25, 0.75], tolerance)
        even = F.categorical.from_natural(np.full(2, mask, dtype))
        assert set(even.sample(50, seed=0)) == {0, 1}
        assert even.log_density(0) == pytest.approx(-np.log(2))
        odds = F.bernoulli.from_natural([0.3]).update([mask]).update([-mask])
        assert odds.natural == 0.3


def test_rounded_probabilities_mean_the_point_of_the_simplex():
    p = F.categorical([0.333, 0.333, 0.333, -1e-17])
    np.testing.assert_allclose(p.mean_parameters, [1 / 3] * 3 + [0], 1e-15)
    assert p.log_density(0) == pytest.approx(-np.log(3), 1e-15)
    assert p.kl(F.categorical.from_natural([0, 0, 0, -inf])) == 0
    assert F.dirichlet([2, 2]).log_density([0.499, 0.499]) == pytest.approx(np.log(1.5), 1e-14)


def test_integers_that_floats_would_round_are_refused():
    time = 1_700_000_000_000_000_001
    for call in (
        lambda: F.normal(time, 100),
        lambda: F.normal(1.7e18, 100).log_density([time]),
        lambda: F.multivariate_normal([time, 0], np.eye(2)),
        lambda: F.poisson(1.7e18).log_density(time),
    ):
        with pytest.raises(ValueError, match="would round"):
            call()
