"""Matrix potentials from outside the catalogue: each function against the others, and against
differences."""

from functools import cache

import numpy as np
import pytest
import sympy as sp
from derivative_cases import of_floats

import bregkit as bk
from bregkit.codegen import kinds
from bregkit.symbolic import catalogue

n, a, b, t = sp.symbols("n a b t")
x, X, A = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("X", n, n), sp.MatrixSymbol("A", n, n)
POSITIVE = sp.Interval.open(0, sp.oo)
DECLARED = {
    "power": bk.Potential.spectral(
        "power", t**a, domain={t: sp.Interval(0, sp.oo)}, params={a: sp.Interval.open(1, 4)}
    ),
    "ridge": bk.Potential(
        "ridge",
        (x.T * (A + a**2 * sp.Identity(n) + A.I) * x)[0, 0],
        domain={x: sp.Reals},
        params={A: bk.PositiveDefinite, a: sp.Reals},
    ),
    "conjugate_prior": bk.Potential(
        "conjugate_prior",
        b * sp.Trace(x.T * X.I * x) - a * sp.log(sp.det(X)) + sp.Trace(X),
        domain={x: sp.Reals, X: bk.PositiveDefinite},
        params={a: POSITIVE, b: POSITIVE},
    ),
    "von_neumann": catalogue.von_neumann,
}
GIVEN = {
    "power": {"a": 1.5},
    "ridge": {"A": np.array([[2, 0.3, 0], [0.3, 1, -0.2], [0, -0.2, 0.7]]), "a": 0.6},
    "conjugate_prior": {"a": 1.5, "b": 0.7},
    "von_neumann": {},
}


@cache
def module(name):
    return getattr(bk.generated, name, None) or bk.compile(DECLARED[name])


def direction(name, rng, *batch):
    M = rng.normal(size=(*batch, 3, 3))
    return laid_out(name, rng.normal(size=(*batch, 3)), (M + M.mT) / 2)


def laid_out(name, vector, matrix):
    both = np.concatenate([vector, matrix.reshape(*vector.shape[:-1], 9)], -1)
    return {"spectral": matrix, "quadratic": vector, "fraction": both}[DECLARED[name].form]


def points(name, rng):
    """Two, of which the first has a repeated eigenvalue."""
    V = np.linalg.qr(rng.normal(size=(2, 3, 3)))[0]
    values = np.array([[0.3, 0.3, 0.4], [0.15, 0.35, 0.5]])
    return laid_out(name, rng.normal(size=(2, 3)) / 4, V * values[:, None] @ V.mT)


@pytest.mark.parametrize("name", DECLARED)
def test_the_functions_agree_with_their_definitions(name):
    rng, k, given = np.random.default_rng(0), module(name), GIVEN[name]
    (p, q), g = points(name, rng), direction(name, rng)
    F, slope = (lambda x: k.potential(x, **given)), (lambda x: k.mirror_map(x, **given))

    def close(got, expected):
        np.testing.assert_allclose(got, expected, 1e-10, 1e-12)

    close(k.cross_entropy(p, q, **given), -F(q) - np.sum(slope(q) * (p - q)))
    close(k.divergence(p, q, **given), F(p) + k.cross_entropy(p, q, **given))
    close(k.jensen_divergence(p, q, **given), (F(p) + F(q)) / 2 - F((p + q) / 2))
    close(k.pairwise_divergence([p, q], [q], **given), [[k.divergence(p, q, **given)], [0]])
    close(k.inverse_mirror_map(slope(p), **given), p)
    close(k.conjugate(slope(p), **given), np.sum(slope(p) * p) - F(p))
    close(np.tensordot(k.metric(p, **given), k.natural_gradient(p, g, **given), g.ndim), g)
    close(slope(k.mirror_step(p, g, 0.01, **given)), slope(p) + 0.01 * g)
    if p.ndim == 2:
        close(np.sum(p * k.score(q, **given)), -k.cross_entropy(p, q, **given))


@pytest.mark.parametrize("name", DECLARED)
def test_the_derived_formulas_agree_with_the_module(name):
    F, k, given = DECLARED[name], module(name), GIVEN[name]
    p, q = (laid_out(name, np.arange(3.0) * c, np.diag([1, 2, c]) / 4) for c in (3.0, 0.5))
    values = dict(given)
    for letter, point in ("p", p), ("q", q):
        values |= {letter: point.ravel()[:3], letter.upper(): np.resize(point.ravel()[-9:], (3, 3))}
    symbols = F.divergence.free_symbols - {n, sp.Symbol("n")}
    exact = {
        s: sp.ImmutableMatrix(values[s.name]).applyfunc(sp.nsimplify)
        if s.is_Matrix
        else given[s.name]
        for s in symbols
    }
    value = F.divergence.xreplace(exact | {n: sp.S(3)}).doit()
    assert float(value) == pytest.approx(k.divergence(p, q, **given), 1e-10)


@pytest.mark.parametrize("name", DECLARED)
def test_each_product_is_the_derivative(name):
    rng, k, given = np.random.default_rng(1), module(name), GIVEN[name]
    calls = [(function, {}) for function in of_floats(k)]
    for function, options in calls + [("mirror_step", {"simplex": True})] * (
        "project" in k.SIGNATURES
    ):
        f, vjp = getattr(k, function), getattr(k, f"{function}_vjp")
        p, q = points(name, rng), points(name, rng)[::-1]
        roles = {
            "p": p,
            "q": q,
            "y": q if q.ndim == 3 else abs(q) / abs(q).sum(-1, keepdims=True),
            "g": direction(name, rng),
            "theta": k.mirror_map(p, **given),
        }
        if function.startswith(("simplex", "fenchel")):
            roles["theta"] = 30 * roles["theta"] / abs(roles["theta"]).max()  # sparse, if it can be
        arrays = [roles[role] for role in f.__code__.co_varnames[: f.__code__.co_posonlyargcount]]
        inputs = [*arrays, *[0.02] * (function == "mirror_step"), *given.values()]
        v = rng.normal(size=np.shape(f(*inputs, **options)))
        found = vjp(*arrays, v, *inputs[len(arrays) :], **options)
        for i, (value, cotangent) in enumerate(zip(inputs, found, strict=True)):
            u = rng.normal(size=np.shape(value))
            if i < len(arrays):
                u = direction(name, rng, *[2] * (value.shape == p.shape))
            elif u.ndim:
                u = u + u.T
            up, down = (
                f(*inputs[:i], value + h * u, *inputs[i + 1 :], **options) for h in (1e-6, -1e-6)
            )
            assert np.shape(cotangent) == np.shape(value)
            moving = up != down  # a logarithm may be -inf
            expected = pytest.approx(v[moving] @ (up[moving] - down[moving]) / 2e-6, 1e-6, 1e-6)
            assert np.sum(cotangent * u) == expected, (function, options, i)


@pytest.mark.parametrize("name", DECLARED)
def test_a_large_batch_has_the_cotangents_of_its_parts(name):
    rng, k, given = np.random.default_rng(3), module(name), GIVEN[name]
    p, q, times = points(name, rng), points(name, rng)[::-1], 12_000
    many = k.divergence_vjp(*(np.concatenate([x] * times) for x in (p, q)), 1, **given)
    for i, few in enumerate(k.divergence_vjp(p, q, 1, **given)):
        np.testing.assert_allclose(many[i][-2:] if i < 2 else many[i] / times, few, 1e-10, 1e-13)


def test_inverses_agree_with_eigenvalues():
    """One ill-conditioned point sends its whole batch to the eigenvalues."""
    rng, k, given = np.random.default_rng(4), module("conjugate_prior"), GIVEN["conjugate_prior"]
    p, g = points("conjugate_prior", rng), direction("conjugate_prior", rng)
    p[1, 3:] = (np.ones((3, 3)) + 1e-6 * np.eye(3)).ravel()
    for f in k.mirror_map_vjp, k.score_vjp, k.natural_gradient:
        alone, among = (f(x, g, **given)[0] for x in (p[:1], p))
        np.testing.assert_allclose(np.ravel(alone), np.ravel(among)[: np.size(alone)], 1e-12)


@pytest.mark.parametrize("name", DECLARED)
def test_nan_spoils_its_own_point_alone(name):
    rng, k = np.random.default_rng(2), module(name)
    p = points(name, rng)
    theta = k.mirror_map(p, **GIVEN[name])
    p.flat[1] = theta.flat[1] = np.nan
    for function in of_floats(k):
        f = getattr(k, function)
        roles = f.__code__.co_varnames[: f.__code__.co_posonlyargcount]
        other = np.full(3, 1 / 3) if "y" in roles and p.ndim == 2 else p[1]
        arrays = [theta if roles[0] == "theta" else p, other][: len(roles)]
        result = f(*arrays, *[0.01] * (function == "mirror_step"), **GIVEN[name])
        assert np.isnan(result[0]).all() and np.isfinite(result[1]).all(), function


@pytest.mark.parametrize("name", DECLARED)
def test_the_audit_finds_each_function_within_its_bound(name):
    findings = kinds.audit(DECLARED[name], module(name), 4, ["float64"])
    assert len(findings) > 5
    assert [f for f in findings if f.worst > f.bound] == []


def test_the_audit_sees_a_wrong_module():
    [found] = kinds.audit(catalogue.logdet, module("von_neumann"), 4, ["float64"], ["divergence"])
    assert found.worst > 1e9


def test_a_potential_that_is_not_strictly_convex_has_no_inverse():
    domain = {x: sp.Reals, X: bk.PositiveDefinite}
    k = bk.compile(bk.Potential("fraction", x.T * X.I * x, domain=domain))
    assert k.divergence([2, 1], [1, 1]) == 1 and k.divergence([2, 2], [1, 1]) == 0
    with pytest.raises(AttributeError, match="strict convexity, which is refuted"):
        k.conjugate  # noqa: B018


def test_eigenvalues_whose_divergences_underflow_are_not_taken_as_equal():
    k, (p, q) = module("von_neumann"), points("von_neumann", np.random.default_rng(0))
    c = 2.0**-1005
    assert k.divergence(c * p, c * q) / c == pytest.approx(k.divergence(p, q), rel=1e-12)
    assert k.natural_gradient(c * q, p) / c == pytest.approx(k.natural_gradient(q, p), rel=1e-9)


def test_a_rounded_pure_state_is_a_state_where_the_domain_has_no_end():
    k = bk.compile(bk.Potential("frobenius", sp.Trace(X**2) / 2, domain={X: bk.Symmetric}))
    v = np.random.default_rng(0).normal(size=(20, 3, 1))
    pure = v @ v.mT / (v.mT @ v)
    assert abs(k.fenchel_young_loss(pure, pure)).max() < 1e-14


def test_a_quadratic_form_on_the_simplex():
    rng, k, inf = np.random.default_rng(0), module("mahalanobis"), np.inf
    B, theta = rng.normal(size=(12, 12)), 3 * rng.normal(size=(500, 12))
    A, y = B @ B.T, rng.dirichlet(np.ones(12), 500)
    p = k.simplex_map(theta, A)
    slopes = theta - p @ A  # the largest are those of the support
    assert p.min() == 0 and np.allclose(p.sum(1), 1, 1e-15, 0)
    assert np.allclose(np.vecdot(p, slopes), slopes.max(1), 0, 1e-12)
    loss = k.simplex_conjugate(theta, A) + k.potential(y, A) - np.vecdot(theta, y)
    assert np.allclose(k.fenchel_young_loss(theta, y, A), loss, 1e-12)
    assert not k.fenchel_young_loss(theta, p, A).any()
    assert np.allclose(k.project(y, A), y, 0, 1e-12)
    y = np.where(y > 0.05, y, 0) / (y * (y > 0.05)).sum(1, keepdims=True)  # where all gains are 0
    assert np.allclose(k.project(y, A), y, 0, 1e-12)
    assert k.fenchel_young_loss([[inf, 0], [1, -inf]], [1, 0], np.eye(2)).tolist() == [0, 0]
    special = k.simplex_map([[1, 0.5, -inf], [inf, 0, inf], [np.nan, 0, 0]], np.eye(3))
    np.testing.assert_array_equal(special, [[0.75, 0.25, 0], [0.5, 0, 0.5], [np.nan] * 3])
    with pytest.raises(ValueError, match=r"every entry of theta\[1\] is masked"):
        k.simplex_map([[0, 0], [-inf, -inf]], np.eye(2))
