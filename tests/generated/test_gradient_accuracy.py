"""Gradients where the textbook formula loses its digits, against mpmath."""

from functools import cache
from types import SimpleNamespace

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from kernel_oracle import declare
from multivariate_zoo import POSITIVE, REAL, a, b, joint, p, summed, total, x, y, z
from numpy.testing import assert_allclose, assert_array_equal

import bregkit as bk
from bregkit.codegen import kinds
from bregkit.generated import (
    burg,
    logdet,
    logsumexp,
    mahalanobis,
    multivariate_normal,
    pnorm,
    shannon,
    tsallis,
    von_neumann,
)
from bregkit.symbolic import catalogue

A = np.array([[2, 0.3], [0.3, 1]])
t = sp.Symbol("t")


def spectral(phi, entries):
    M = mp.matrix(np.reshape(entries, (2, 2)).tolist())
    return sum(map(phi, mp.eigsy((M + M.T) / 2)[0]))


def gaussian(z):
    T = mp.matrix(np.reshape(z[2:], (2, 2)).tolist())
    h, T = mp.matrix(z[:2]), -(T + T.T) / 2
    return (h.T * T**-1 * h)[0] / 4 - mp.log(mp.det(T)) / 2


@cache
def module(name):
    return bk.compile(
        {
            "root": lambda: declare("root", "x * log(x) - sqrt(x)", (0, "oo")),
            "barrier": lambda: summed(sp.log(total(1 / p)), POSITIVE),
            "choice": lambda: joint(sp.log(1 + sp.exp(x) + sp.exp(y)), REAL, REAL),
            "mixed": lambda: summed(total(p * sp.log(p)) + total(p) ** 2, POSITIVE),
            "tempered": lambda: summed(a * sp.log(total(sp.exp(p / a))), REAL, a=POSITIVE),
            "quantum": lambda: bk.Potential.spectral(catalogue.tsallis),
            "huber": lambda: declare(
                "huber",
                "Piecewise((x**2 / 2, Abs(x) <= a), (a * Abs(x) - a**2 / 2, True))",
                ("-oo", "oo"),
                {"a": (0, "oo")},
            ),
            "power": lambda: bk.Potential.spectral(
                "power", -sp.sqrt(t), domain={t: sp.Interval(0, sp.oo)}
            ),
        }[name]()
    )


# The module, its parameters, F on a flat list of mpmath's numbers, and a point.
CASES = {
    "root": (None, (), lambda z: sum(a * mp.log(a) - mp.sqrt(a) for a in z), [0.3, 0.9, 2.5]),
    "barrier": (None, (), lambda z: mp.log(sum(1 / a for a in z)), [0.3, 0.9, 2.5]),
    "choice": (None, (), lambda z: mp.log(1 + sum(map(mp.exp, z))), [0.3, -1.7]),
    "logsumexp": (logsumexp, (), lambda z: mp.log(sum(map(mp.exp, z))), [0.3, -1.7, 1.1]),
    "large": (logsumexp, (), lambda z: mp.log(sum(map(mp.exp, z))), [900.3, 899.1, 901.1]),
    "power": (None, (), lambda z: spectral(lambda a: -mp.sqrt(a), z), A),
    "logdet": (logdet, (), lambda z: spectral(lambda a: -mp.log(a), z), A),
    "mahalanobis": (mahalanobis, (A,), lambda z: np.dot(z, A @ z) / 2, [0.3, -1.7]),
    "gaussian": (multivariate_normal, (), gaussian, [0.3, -1.7, *-A.ravel()]),
}


def exact(point):
    return [*map(mp.mpf, np.ravel(point).tolist())]


def gradient(f, z):
    h = mp.mpf(10) ** -40
    steps = h * np.eye(len(z), dtype=int)
    return np.array([(f(list(z + e)) - f(list(z - e))) / (2 * h) for e in steps])


def divergence_gradients(F, p, q):
    p, q, h = np.array(exact(p)), np.array(exact(q)), mp.mpf(10) ** -15
    along = (gradient(F, q + h * (q - p)) - gradient(F, q - h * (q - p))) / (2 * h)
    return gradient(F, p) - gradient(F, q), along


def check(got, true, tolerance):
    true = np.array(true, float)
    assert_allclose(np.ravel(got), np.ravel(true), 0, tolerance * abs(true).max())


def nearby(q, distance, rng):
    step = rng.normal(size=np.shape(q))
    return q * (1 + distance * (step + step.T if np.ndim(q) == 2 else step) / 8)


@pytest.mark.parametrize("name", CASES)
def test_close_points(name):
    (k, given, F, q), rng = CASES[name], np.random.default_rng(0)
    k, q = k or module(name), np.array(q)
    for distance in 1e-3, 1e-8, 1e-13, 4e-15:
        p = nearby(q, distance, rng)
        if name == "gaussian":
            p[3] = p[4]
        with mp.workdps(120):
            true = divergence_gradients(F, p, q)
            middle = gradient(F, (np.array(exact(p)) + exact(q)) / 2)
            halves = [(gradient(F, np.array(exact(z))) - middle) / 2 for z in (p, q)]
        for got, expected in zip(k.divergence_vjp(p, q, 1, *given), true, strict=False):
            check(got, expected, 1e-13)
        for got, expected in zip(k.jensen_divergence_vjp(p, q, 1, *given), halves, strict=False):
            check(got, expected, 1e-13)
        # Among others that are far away, and in a table that is large enough for a product.
        others = [q * (1 + j / 100) for j in range(1, 50)]
        v = np.zeros((50, 50))
        v[-1, -1] = 1
        found = k.pairwise_divergence_vjp([*others, p], [*others, q], v, *given)
        for got, expected in zip(found, true, strict=False):
            check(got[-1], expected, 1e-10)
            assert not got[:-1].any()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_table_of_one_tight_cluster(dtype):
    rng, info = np.random.default_rng(1), np.finfo(dtype)
    P, Q = (3 + 100 * info.eps * rng.normal(size=(2, 60, 4))).astype(dtype)
    Q[0], v = 1, rng.normal(size=(60, 60)).astype(dtype)
    v[:, 0] = 0
    to_P, to_Q = shannon.pairwise_divergence_vjp(P, Q, v)
    gaps = (P[:, None] - Q).astype(float) / Q
    check(to_P, np.einsum("ij,ijk->ik", v, np.log1p(gaps)), 100 * info.eps)
    check(to_Q, -np.einsum("ij,ijk->jk", v, gaps), 100 * info.eps)


def test_a_gap_that_no_two_words_can_hold():
    to_p, to_q = logsumexp.divergence_vjp([1e-200, 0], [0, 0], 1)
    assert_allclose([to_p, -to_q], [[2.5e-201, -2.5e-201]] * 2, 1e-14)
    assert not np.any(logsumexp.divergence_vjp([1, 2], [1, 2], 1))
    assert_allclose(logsumexp.divergence_vjp([1, 2], [3, 4], 1), 0, atol=1e-30)


@pytest.mark.parametrize("second", [0, -np.inf])
def test_a_mask_is_the_limit_of_a_low_score(second):
    p, q = np.array([0.25, second, 1.5]), np.array([1, -np.inf, 0.5])
    k, _, F, _ = CASES["logsumexp"]
    with mp.workdps(120):
        true = divergence_gradients(F, p.clip(-200), q.clip(-200))
    for found in k.divergence_vjp(p, q, 1), k.pairwise_divergence_vjp([p], [q], [[1]]):
        for got, expected in zip(found, true, strict=True):
            check(got, expected, 1e-14)
    check(k.cross_entropy_vjp(p, q, 1)[1], true[1], 1e-14)


def test_a_midpoint_that_underflows():
    to_p, to_q = shannon.jensen_divergence_vjp([5e-324, 1.5e-323], [0, 0], 1)
    assert_allclose(to_p, np.log(2) / 2, 1e-15)
    assert_array_equal(to_q, -np.inf)


def test_a_midpoint_that_rounds_to_an_end():
    p, q = np.array([[3, 4, 5], [4, 3, 2]])
    true = np.log(2 * p / (p + q)) / 2
    check(shannon.jensen_divergence_vjp(p * 5e-324, q * 5e-324, 1)[0], true, 1e-15)
    found = module("mixed").jensen_divergence_vjp(p * 5e-324, q * 5e-324, 1)[0]
    check(found, true, 1e-13)


def test_a_gradient_that_underflows_while_a_power_overflows():
    k = bk.compile(joint(x**-a * y**-b / z, *[POSITIVE] * 3, a=POSITIVE, b=POSITIVE))
    p, q = np.array([[0.2, 0.1, 0.7], [0.3, 0.55, 0.15]]) * 2e123
    assert_array_equal(k.divergence_vjp(p, q, 1, 0.5, 1.5)[:2], 0)


def tsallis_term(s, alpha):
    return (s**alpha - s) / (alpha * (alpha - 1))


# As `CASES`, with F of a list and one parameter.
WITH_A_PARAMETER = {
    "tsallis": (tsallis, lambda z, a: sum(tsallis_term(s, a) for s in z), [0.3, 0.9, 2.5]),
    "tempered": (None, lambda z, a: a * mp.log(sum(mp.exp(s / a) for s in z)), [0.3, -1.7, 1.1]),
    "quantum": (None, lambda z, a: spectral(lambda s: tsallis_term(s, a), z), A),
}


@pytest.mark.parametrize("name", WITH_A_PARAMETER)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_parameter_at_close_points(name, dtype):
    (k, F, q), rng = WITH_A_PARAMETER[name], np.random.default_rng(0)
    k, q, eps = k or module(name), np.array(q, dtype), np.finfo(dtype).eps

    def divergence(a):
        return F(x, a) - F(y, a) - gradient(lambda z: F(z, a), y) @ (x - y)

    def jensen(a):
        return (F(x, a) + F(y, a)) / 2 - F((x + y) / 2, a)

    for distance in 1e-1, 1e-3, eps**0.5, 100 * eps:
        p = nearby(q, distance, rng).astype(dtype)
        with mp.workdps(160):
            x, y = np.array(exact(p)), np.array(exact(q))
            true = [gradient(lambda a, f=f: f(*a), exact(1.5)) for f in (divergence, jensen)]
        check(k.divergence_vjp(p, q, 1, 1.5)[-1], true[0], 5000 * eps)
        check(k.jensen_divergence_vjp(p, q, 1, 1.5)[-1], true[1], 5000 * eps)
        table = k.pairwise_divergence_vjp([2 * q, p], [q, 3 * q], dtype([[0, 0], [1, 0]]), 1.5)
        check(table[-1], true[0], 5000 * eps)


@pytest.mark.parametrize(("dtype", "gap"), [(np.float64, 2.0**-30), (np.float32, 2.0**-12)])
def test_a_kink_that_moves_with_the_parameter_is_not_integrated_away(dtype, gap):
    """∂φ″/∂a is 0 on both sides of |x| = a, but the divergence across it has the slope p - a."""
    p, q = np.array([[1 + gap, 3], [1 - gap, 3]], dtype)
    check(module("huber").divergence_vjp(p, q, 1, 1.0)[-1], gap, 1e-2)


def test_a_point_of_the_second_table_that_is_outside_is_named():
    with pytest.raises(ValueError, match=r"q\[0, 0\] = -inf is outside"):
        pnorm.pairwise_divergence_vjp([[1, 2]], [[-np.inf, 1]], 1, 3.0)


def test_singular_matrices_with_one_null_space():
    V = np.linalg.qr(np.random.default_rng(2).normal(size=(3, 3)))[0][:, :2]
    a, b = A / 3, np.array([[0.4, -0.1], [-0.1, 0.6]])
    P, Q = (V @ M @ V.T for M in (a, b))
    with mp.workdps(120):
        true = divergence_gradients(lambda z: spectral(lambda s: s * mp.log(s), z), a, b)
    tables = von_neumann.pairwise_divergence_vjp([P], [Q], [[1]])
    for found in von_neumann.divergence_vjp(P, Q, 1), tables:
        for got, expected in zip(found, true, strict=True):
            check(got, V @ expected.astype(float).reshape(2, 2) @ V.T, 1e-13)
    both = (von_neumann.jensen_divergence_vjp(*pair, 1) for pair in ((P, Q), (a, b)))
    for got, small in zip(*both, strict=True):
        check(got, V @ small @ V.T, 1e-13)


@pytest.mark.parametrize("name", ["von_neumann", "power"])
def test_no_gradient_at_a_singular_matrix_is_nan(name):
    k = von_neumann if name == "von_neumann" else module(name)
    V = np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0]
    spectra = [0, 0, 1], [0, 0.3, 0.7], [0.2, 0.3, 0.5]
    points = [*map(np.diag, spectra), *(V * s @ V.T for s in spectra)]
    # Three take no point, and the inverse of the Hessian has no slope here, not even infinite.
    left_out = "inverse_mirror_map", "primal", "conjugate", "natural_gradient"
    for function in (name for name in k.SIGNATURES if name not in left_out):
        f, vjp = getattr(k, function), getattr(k, f"{function}_vjp")
        for i, j in np.ndindex(6, 6 if f.__code__.co_posonlyargcount == 2 else 1):
            arrays = [points[i], points[j]][: f.__code__.co_posonlyargcount]
            step = [0.01] * (function == "mirror_step")
            if np.isfinite(value := f(*arrays, *step)).all():
                found = vjp(*arrays, np.ones(value.shape), *step)
                assert not np.isnan(found[: len(arrays)]).any(), (function, i, j)


def test_a_curvature_that_overflows_where_the_gradient_does_not():
    assert_allclose(shannon.divergence_vjp([1e-310], [2e-310], 1)[1], 0.5, 1e-12)
    assert_allclose(shannon.pairwise_divergence_vjp([[1e-310]], [[2e-310]], 1)[1], 0.5, 1e-12)
    assert_allclose(burg.mirror_map_vjp([1e-200, 2], [1e-250, 1])[0], [1e150, 0.25], 1e-14)
    p, q = np.float32([[1e-30], [2e-30]])
    assert_allclose(burg.cross_entropy_vjp(p, q, 1)[1], 0.25e30, 1e-6)


def test_two_saturated_softmaxes():
    to_p, to_q = logsumexp.divergence_vjp([100, 0], [80, 0], 1)
    assert_allclose(to_p, np.array([1, -1]) * (np.exp(-80) - np.exp(-100)), 1e-14)
    assert_allclose(to_q, np.array([-20, 20]) * np.exp(-80), 1e-14)


def test_the_audit_finds_a_textbook_gradient_out():
    def divergence_vjp(p, q, v, wanted):
        return np.log(p) - np.log(q), (q - p) / q

    naive, names = SimpleNamespace(divergence_vjp=divergence_vjp), ["divergence_vjp"]
    for k, is_good in (naive, False), (shannon, True):
        [found] = kinds.audit(catalogue.shannon, k, 50, ["float64"], names)
        assert (found.worst <= found.bound) == is_good and found.textbook[0] > 1e9
