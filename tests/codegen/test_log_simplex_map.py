"""`log_simplex_map` and its gradients against mpmath, on declarations from outside the catalogue.

Each input is made from chosen logarithms and then rounded. Newton's steps in mpmath, whose numbers
do not underflow, find the maximiser for the rounded input.
"""

from functools import cache

import mpmath as mp
import numba
import numpy as np
import pytest
import sympy as sp
from multivariate_zoo import CLOSED, POSITIVE, P, entropy, i, joint, mass, summed, total, x, y, z
from scipy import linalg, special

import bregkit as bk
from bregkit.codegen.kinds import audit
from bregkit.codegen.stabilise.underflow import at_exponential, held, rate_in_logarithm
from bregkit.generated import fermi_dirac, mahalanobis, shannon, spherical, tsallis, von_neumann

a, log, inf = sp.Symbol("a"), sp.log, np.inf


def separable(formula, extent=CLOSED):
    return bk.Potential("separable", formula, domain={x: extent}, params={a: POSITIVE})


def entrywise(slope):
    return lambda p, a: [slope(entry, a) for entry in p]


# The declaration, its gradient in mpmath, and the parameter.
CASES = {
    "softmax": (lambda: separable(a * x * log(x)), entrywise(lambda p, a: a * mp.log(p)), 0.7),
    "no closed form": (
        lambda: separable(a * x * log(x) + x**2),
        entrywise(lambda p, a: a * mp.log(p) + 2 * p),
        0.7,
    ),
    "sparse": (
        lambda: separable(x ** (1 + a) / a / (1 + a)),
        entrywise(lambda p, a: p**a / a),
        2.0**-11,
    ),
    "two powers": (
        lambda: separable(x * log(x) - x ** (1 / (1 + a))),
        entrywise(lambda p, a: mp.log(p) - p ** (-a / (1 + a)) / (1 + a)),
        2.0**-7,
    ),
    "barrier": (
        lambda: separable(x * log(x) + a * (1 - x) * log(1 - x), sp.Interval(0, 1)),
        entrywise(lambda p, a: mp.log(p) - a * mp.log(1 - p)),
        0.7,
    ),
    "summed": (
        lambda: summed(a * entropy + mass**2 + sp.sqrt(total(P[i] ** 2)), CLOSED, a=POSITIVE),
        lambda p, a: [a * mp.log(t) + t / mp.norm(p) for t in p],
        0.7,
    ),
    "joint": (
        lambda: joint(
            a * x * log(x) + y * log(y) + 2 * z * log(z) + (x + 2 * y - z) ** 2,
            *[CLOSED] * 3,
            a=POSITIVE,
        ),
        lambda p, a: [
            w * (mp.log(t) + 1) + 2 * k * (p[0] + 2 * p[1] - p[2])
            for t, w, k in zip(p, (a, 1, 2), (1, 2, -1), strict=True)
        ],
        0.7,
    ),
}
# Weights on a logarithmic scale: usual, next to 1, and underflowing in float32 and in float64.
ROWS = [(0, -1, -2), (-40, 0, -45), (0, -0.5, -200), (-1500, 0, -1), (-900, -901, 0), (0, -725, -3)]


@cache
def module(case):
    return bk.compile(CASES[case][0]())


def exact(gradient, theta, a, start):
    """The logarithms of the maximiser. The unknowns are those of all entries but the largest."""
    top = int(np.argmax(start))

    def point(u):
        p = [*map(mp.exp, u)]
        return [*p[:top], 1 - sum(p), *p[top:]]

    def residual(*u):
        gaps = [slope - t for slope, t in zip(gradient(point(u), a), theta, strict=True)]
        return [gap - gaps[top] for k, gap in enumerate(gaps) if k != top]

    others = [u for k, u in enumerate(start) if k != top]
    return [*map(mp.log, point(mp.findroot(residual, others, tol=mp.eps**0.5)))]


def reference(gradient, a, weights, dtype):
    """θ, the logarithms, and their Jacobian in θ and then in the parameter."""
    with mp.workdps(int(120 - 1.5 * sorted(weights)[-2])):
        total = mp.log(sum(map(mp.exp, weights)))
        start = [w - total for w in weights]
        theta = np.array(gradient([*map(mp.exp, start)], mp.mpf(a)), float).astype(dtype)
        inputs, h = [mp.mpf(float(t)) for t in (*theta, a)], mp.mpf(2) ** -100
        logs, columns = exact(gradient, inputs[:-1], inputs[-1], start), []
        for k in range(len(inputs)):
            moved = [t + h * (j == k) for j, t in enumerate(inputs)]
            new = exact(gradient, moved[:-1], moved[-1], logs)
            columns.append([(s - t) / h for s, t in zip(new, logs, strict=True)])
    return theta, np.array(logs, float), np.array(columns, float).T


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("case", CASES)
def test_values_and_gradients(case, dtype):
    (_, gradient, a), k, info = CASES[case], module(case), np.finfo(dtype)
    thetas, singly = [], []
    for weights in ROWS:
        theta, logs, jacobian = reference(gradient, a, weights, dtype)
        found = k.log_simplex_map(theta, a)
        moves = abs(logs) + abs(jacobian[:, :-1]) @ abs(theta)
        assert found.dtype == dtype
        assert (abs(found - logs) <= 8 * info.eps * moves + info.tiny).all(), (weights, found, logs)
        sizes = moves / abs(logs).clip(1e-300)
        for v, row, size in zip(np.eye(3, dtype=dtype), jacobian, sizes, strict=True):
            to_theta, to_a = k.log_simplex_map_vjp(theta, v, a)
            alone = k.log_simplex_map_vjp(theta, v, a, wanted=(True, False))[0]
            bound = 64 * info.eps * (size + abs(logs).max())
            for got in (to_theta, alone):
                assert got.dtype == dtype
                np.testing.assert_allclose(
                    got, row[:-1], 0, bound * abs(row[:-1]).max() + info.tiny, err_msg=str(weights)
                )
            floor = bound * abs(row[:-1]).max() / a**2  # the terms of that sum are this large
            assert to_a == pytest.approx(row[-1], rel=bound, abs=floor), weights
        thetas.append(theta), singly.append(found)
    np.testing.assert_allclose(k.log_simplex_map(np.array(thetas).T, a, axis=0).T, singly, info.eps)


@pytest.mark.parametrize("case", CASES)
def test_masks(case):
    k, a, v = module(case), CASES[case][2], np.array([1.0, np.nan, 2.0])
    for theta in ([0.3, -inf, 0.1], [0.3, -inf, -1e4]):
        logs, p = k.log_simplex_map(theta, a), k.simplex_map(theta, a)
        assert logs[1] == -inf
        np.testing.assert_allclose(np.exp(logs), p, 1e-13, 1e-320)
        to_theta, to_a = k.log_simplex_map_vjp(theta, v, a)
        assert to_theta[1] == 0 and np.isfinite([*to_theta, to_a]).all()
    assert k.log_simplex_map([-inf, 2.0, -inf], a).tolist() == [-inf, 0, -inf]
    assert k.log_simplex_map([0.0, inf, -1e4], a).tolist() == [-inf, 0, -inf]
    rows = np.array([[-inf] * 3, [0, np.nan, 1], [0, 1, -1e4]])
    logs = k.log_simplex_map(rows, a, masked="zeros")
    assert (logs[0] == -inf).all() and np.isnan(logs[1]).all()
    np.testing.assert_array_equal(logs[2], k.log_simplex_map(rows[2], a))
    found = k.log_simplex_map_vjp(rows, np.ones(3), a, wanted=(True, False))[0]
    assert not found[0].any() and np.isnan(found[1]).all() and np.isfinite(found[2]).all()
    with pytest.raises(ValueError, match="masked"):
        k.log_simplex_map(rows, a)


@pytest.mark.parametrize("mask", [-1e4, -1e9, -1e30, -1e300])
def test_a_finite_mask(mask):
    np.testing.assert_allclose(shannon.log_simplex_map([0, mask]), [0, mask], 1e-15)
    np.testing.assert_allclose(fermi_dirac.log_simplex_map([0, mask]), [0, mask / 2], 1e-15)
    np.testing.assert_allclose(fermi_dirac.log_simplex_map([0, 0, mask])[2], mask, 1e-15)
    found = tsallis.log_simplex_map([0, mask], alpha=1 - 2.0**-10)[1]
    np.testing.assert_allclose(found, -1024 * np.log1p(-mask * (1 - 2.0**-10) / 1024), 2e-3)
    for case in ("no closed form", "summed"):
        np.testing.assert_allclose(module(case).log_simplex_map([0, mask], 0.5)[1], 2 * mask, 1e-3)
    for found in tsallis.log_simplex_map([0, mask], 1.5), spherical.log_simplex_map([0, mask]):
        assert found.tolist() == [0, -inf]


def test_a_barrier_that_is_a_power():
    """φ' is (2p - 1)/(2√(p(1 - p))), so two entries that are d apart leave 1/d² to the lower."""
    k = bk.compile(bk.Potential("root", -sp.sqrt(x * (1 - x)), domain={x: sp.Interval(0, 1)}))
    for d in (1e100, 1e160, 1e200, 1e300):
        np.testing.assert_allclose(k.log_simplex_map([0, -d])[1], -2 * np.log(d), 1e-15)
        np.testing.assert_allclose(
            k.log_simplex_map_vjp([0, -d], [0, 1])[0], [-2 / d, 2 / d], 1e-12
        )
    # Here the slope at 1 is a power, but that at 0 a logarithm, so 1 - p is about 1/(2d)².
    formula = x * log(x) - sp.sqrt(1 - x)
    k = bk.compile(bk.Potential("mixed", formula, domain={x: sp.Interval(0, 1)}))
    np.testing.assert_allclose(k.log_simplex_map([0, -1e200])[1], -2 * np.log(2e200), 1e-14)


@pytest.mark.parametrize(
    "formula", ["log(1 - exp(-x))", "x/sinh(x) + log(tanh(x))", "sin(x)**0.01", "log(1 - cos(x))"]
)
@pytest.mark.parametrize("at", [-3, -60, -5000])
def test_a_formula_in_the_logarithm_needs_no_small_number(formula, at):
    u, expr = sp.Symbol("u"), sp.S(formula)
    ours = at_exponential(expr, x, u)
    with mp.workdps(6000):
        true = sp.lambdify(u, expr.subs(x, sp.exp(u)), "mpmath")
        h = mp.mpf(10) ** -30
        expected = true(at), (true(at + h) - true(at - h)) / (2 * h)
    for form, value in zip((ours, rate_in_logarithm(ours, u, sp.diff)), expected, strict=True):
        with mp.workdps(80):
            found = sp.lambdify(u, held(form, u), [{"kept": mp.mpf}, "mpmath"])(mp.mpf(at))
        assert float(found) == pytest.approx(float(value), rel=1e-15)


@pytest.mark.parametrize("n", [5, 33, 1000])
def test_long_and_short_rows(n):
    theta, v = np.random.default_rng(n).normal(size=(2, 19, n)) * [[[300]], [[1]]]
    logs = shannon.log_simplex_map(theta)
    np.testing.assert_allclose(logs, special.log_softmax(theta, -1), 1e-14, 1e-15)
    expected = v - np.exp(logs) * v.sum(-1, keepdims=True)
    np.testing.assert_allclose(shannon.log_simplex_map_vjp(theta, v)[0], expected, 0, 1e-12)
    for scale, alpha in ((1e-3, 1.5), (1, 1.001), (1, 0.5)):
        logs, p = (f(theta * scale, alpha) for f in (tsallis.log_simplex_map, tsallis.simplex_map))
        np.testing.assert_allclose(np.exp(logs), p, 1e-11, 1e-300)


def test_a_value_for_each_row_and_each_entry():
    k = module("no closed form")
    theta, v = np.array([[0, -1, -900.0], [0.5, -2000, 0]]), np.array([[1, 2, 3.0], [3, -1, 2]])
    each = np.array([[0.5], [1.5]])
    found = k.log_simplex_map(theta, each), *k.log_simplex_map_vjp(theta, v, each)
    for r, [a] in enumerate(each):
        alone = k.log_simplex_map(theta[r], a), *k.log_simplex_map_vjp(theta[r], v[r], a)
        for whole, part in zip(found, alone, strict=True):
            np.testing.assert_allclose(whole[r], part, 1e-14)
    each = np.array([0.5, 1.0, 0.8])
    logs = k.log_simplex_map(theta, each)
    levels = theta - (each * (logs + 1) + 2 * np.exp(logs))
    np.testing.assert_allclose(levels, levels[:, :1] + [0, 0, 0], 0, 1e-12)
    up, down = (k.log_simplex_map(theta, each + h * np.eye(3)[:, None]) for h in (1e-6, -1e-6))
    slopes = ((up - down) / 2e-6 * v).sum((1, 2))
    np.testing.assert_allclose(k.log_simplex_map_vjp(theta, v, each)[1], slopes, 1e-6)


def test_matrices_have_a_matrix_logarithm():
    rng, own = np.random.default_rng(0), module("no closed form")
    k = bk.compile(bk.Potential.spectral(CASES["no closed form"][0]()))
    V, v = np.linalg.qr(rng.normal(size=(4, 4)))[0], rng.normal(size=(4, 4))
    u = v[::-1] + v[::-1].T
    for values in ([0.3, 0, -1, -2], [0, 0, -1500, -1500], [0, -1e-9, -900, -300], [1, 1, 1, 1]):
        theta = (V * values) @ V.T
        expected = (V * own.log_simplex_map(values, 0.7)) @ V.T
        np.testing.assert_allclose(k.log_simplex_map(theta, 0.7), expected, 0, 1e-11)
        to_theta, to_a = k.log_simplex_map_vjp(theta, v, 0.7)
        for found, du, da in (((to_theta * u).sum(), u, 0), (to_a, 0, 1)):
            up, down = (k.log_simplex_map(theta + h * du, 0.7 + h * da) for h in (1e-5, -1e-5))
            assert found == pytest.approx(((up - down) * v).sum() / 2e-5, rel=1e-6, abs=1e-8)
        level = np.log(np.trace(linalg.expm(theta)))
        np.testing.assert_allclose(
            von_neumann.log_simplex_map(theta), theta - level * np.eye(4), 0, 1e-11
        )
    found = von_neumann.log_simplex_map(np.diag([0, -inf, 0]))
    np.testing.assert_allclose(found, np.diag([-np.log(2), -inf, -np.log(2)]))


def test_a_quadratic_form():
    A, theta = np.array([[2, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 3]]), np.array([0.5, 0.4, -5])
    logs, p, v = mahalanobis.log_simplex_map(theta, A), mahalanobis.simplex_map(theta, A), [1, 3, 9]
    np.testing.assert_allclose(np.exp(logs), p, 1e-15)
    assert logs[2] == -inf
    expected = mahalanobis.simplex_map_vjp(theta, [1 / p[0], 3 / p[1], 0], A)
    for found, part in zip(mahalanobis.log_simplex_map_vjp(theta, v, A), expected, strict=True):
        np.testing.assert_allclose(found, part, 1e-13, 1e-15)


def test_in_njit():
    both = numba.njit(lambda t: (shannon.log_simplex_map(t), fermi_dirac.log_simplex_map(t)))
    for theta in np.array([[0.5, 0, -1], [0, -inf, -3000]]):
        for found, k in zip(both(theta), (shannon, fermi_dirac), strict=True):
            np.testing.assert_array_equal(found, k.log_simplex_map(theta))


@pytest.mark.parametrize("case", ["softmax", "no closed form", "summed"])
def test_in_torch_and_jax(case):
    import jax
    import torch

    k, theta, v = module(case), np.array([[0, -1, -900.0], [1, -inf, 0]]), np.eye(3)[[2, 0]]
    expected = k.log_simplex_map_vjp(theta, v, 0.7)
    inputs = [torch.tensor(t, dtype=float, requires_grad=True) for t in (theta, 0.7)]
    found = torch.autograd.grad(bk.torch.wrap(k).log_simplex_map(*inputs), inputs, torch.tensor(v))
    with jax.enable_x64():
        found += jax.vjp(jax.jit(bk.jax.wrap(k).log_simplex_map), theta, 0.7)[1](v)
    for part, true in zip(found, expected * 2, strict=True):
        np.testing.assert_allclose(part, true, 1e-15)


@pytest.mark.parametrize("case", ["sparse", "barrier", "summed", "joint"])
def test_the_audit_measures_it(case):
    findings = audit(CASES[case][0](), module(case), 20, functions=["log_simplex_map"])
    assert len(findings) == 2 and all(0 < f.worst <= f.bound for f in findings), findings
