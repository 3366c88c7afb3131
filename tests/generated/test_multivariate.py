"""Joint and summed potentials, from the catalogue and from outside it, against mpmath."""

import inspect
from functools import cache

import sys

import mpmath as mp
import numba
import numpy as np
from derivative_cases import of_floats
import pytest
import sympy as sp
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import bregkit as bk
from bregkit import generated, optimize, scoring
from bregkit.codegen import kinds
from bregkit.generated import dirichlet, gamma, logsumexp, normal, pnorm, spherical
from bregkit.generated._runtime.multivariate.newton import Newton
from bregkit.generated._runtime.cpu.pool import POOL
from bregkit.generated._runtime.multivariate import exact as integers
from bregkit.symbolic import catalogue

x, (i, n, a, s, t) = sp.IndexedBase("x"), sp.symbols("i n a s t")
NEGATIVE = sp.Interval.open(-sp.oo, 0)


def total(term):
    return sp.Sum(term, (i, 0, n - 1))


OUTSIDE = {
    "inverse_gaussian": (-2 * sp.sqrt(s * t) - sp.log(-2 * t) / 2, {s: NEGATIVE, t: NEGATIVE}, {}),
    "renyi": (
        sp.log(total(x[i] ** a)) / (a - 1),
        {x: sp.Interval(0, sp.oo)},
        {a: sp.Interval.open(0, 1)},
    ),
    "two_sums": (sp.log(total(sp.cosh(x[i]))) + total(x[i] ** 2) / 2, {x: sp.Reals}, {}),
}


def shapes(rng, shape):
    return rng.gamma(2, size=shape)


# (F in mpmath, a sampler, the parameters, the length of a row if it is fixed)
CASES = {
    "normal": (
        lambda p: -(p[0] ** 2) / (4 * p[1]) - mp.log(-2 * p[1]) / 2,
        lambda rng, shape: shapes(rng, shape) * [1, -1] - [2, 0],
        (),
        2,
    ),
    "gamma": (
        lambda p: mp.loggamma(p[0] + 1) - (p[0] + 1) * mp.log(-p[1]),
        lambda rng, shape: shapes(rng, shape) * [1, -1] - [1, 0],
        (),
        2,
    ),
    "inverse_gaussian": (
        lambda p: -2 * mp.sqrt(p[0] * p[1]) - mp.log(-2 * p[1]) / 2,
        lambda rng, shape: -shapes(rng, shape),
        (),
        2,
    ),
    "dirichlet": (
        lambda p: sum(map(mp.loggamma, p + 1)) - mp.loggamma(sum(p + 1)),
        lambda rng, shape: shapes(rng, shape) - 1,
        (),
        0,
    ),
    "logsumexp": (
        lambda p: mp.log(sum(map(mp.exp, p))),
        lambda rng, shape: rng.normal(size=shape),
        (),
        0,
    ),
    "spherical": (lambda p: mp.sqrt(p @ p), shapes, (), 0),
    "pnorm": (
        lambda p: sum(abs(p) ** 2.5) ** (2 / mp.mpf(2.5)) / 2,
        lambda rng, shape: rng.normal(size=shape),
        (2.5,),
        0,
    ),
    "renyi": (lambda p: mp.log(sum(p**0.25)) / -0.75, shapes, (0.25,), 0),
    "two_sums": (
        lambda p: mp.log(sum(map(mp.cosh, p))) + p @ p / 2,
        lambda rng, shape: rng.normal(size=shape),
        (),
        0,
    ),
}


@cache
def module(name):
    if name not in OUTSIDE:
        return getattr(generated, name)
    formula, domain, params = OUTSIDE[name]
    return bk.compile(bk.Potential(name, formula, domain=domain, params=params))


def draw(name, count, length=4, seed=0):
    _, sampler, _, size = CASES[name]
    return sampler(np.random.default_rng(seed), (count, size or length))


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(60):
        yield


@pytest.fixture
def no_integers(monkeypatch):
    def refuse(*args):
        raise AssertionError("a row went to the stage in Python's integers")

    module("renyi")  # what `bk.compile` makes has its own copy of the runtime
    for name in [name for name in sys.modules if name.endswith("_runtime.multivariate.exact")]:
        monkeypatch.setattr(sys.modules[name], "attempts", refuse)


def exact(row):
    return np.array([mp.mpf(float(v)) for v in row])


def along(F, p, direction, order=1):
    return mp.diff(lambda t: F(p + t * direction), 0, order)


def true_divergence(F, p, q):
    p, q = exact(p), exact(q)
    return float(F(p) - F(q) - along(F, q, p - q))


@pytest.mark.parametrize("name", CASES)
def test_the_divergence_keeps_its_digits(name, no_integers):
    F, _, given, size = CASES[name]
    for length in (3, 70)[: 1 + (not size)]:
        q, far = draw(name, 5, length), draw(name, 5, length, seed=1)
        p = q + (far - q) * np.array([[1, 1e-2, 1e-5, 1e-9, 1e-13]]).T
        true = [true_divergence(F, *pair) for pair in zip(p, q, strict=True)]
        assert_allclose(module(name).divergence(p, q, *given), true, rtol=256 * 2.0**-53)
        assert not module(name).divergence(q, q, *given).any()


@pytest.mark.parametrize("name", ["normal", "inverse_gaussian", "dirichlet", "renyi", "two_sums"])
def test_the_other_functions(name):
    (F, _, given, _), k, (p, q) = CASES[name], module(name), draw(name, 2, 3)
    P, Q, axes = exact(p), exact(q), np.eye(len(p))
    theta = np.array([along(F, P, e) for e in axes])
    bends = [[along(F, P, u + v, 2) - along(F, P, u - v, 2) for v in axes] for u in axes]
    hessian = np.array(bends, float) / 4
    for got, true in (
        (k.potential(p, *given), F(P)),
        (k.mirror_map(p, *given), theta),
        (k.metric(p, *given), hessian),
        (k.natural_gradient(p, q, *given), np.linalg.solve(hessian, q)),
        (k.inverse_mirror_map(theta.astype(float), *given), p),
        (k.conjugate(theta.astype(float), *given), theta @ P - F(P)),
        *(
            [
                (k.score(p, *given), F(P) + theta - theta @ P),
                (k.cross_entropy(q, p, *given), -F(P) - theta @ (Q - P)),
                (k.jensen_divergence(p, q, *given), (F(P) + F(Q)) / 2 - F((P + Q) / 2)),
            ]
            if name in ("inverse_gaussian", "renyi")
            else []
        ),
    ):
        assert_allclose(got, np.array(true, float), rtol=1e-13)


def test_the_audit_finds_each_bound_kept_and_the_textbook_wrong():
    findings = kinds.audit(catalogue.normal, normal, 25, ["float64"])
    findings += kinds.audit(catalogue.pnorm, pnorm, 10, ["float32"], ["divergence"])
    assert len(findings) == 14 and all(f.worst <= f.bound for f in findings)
    assert findings[4].function == "divergence" and findings[4].textbook[0] > 1e6


def test_rows_behave_like_numpy():
    p, q = draw("spherical", 37, 11), draw("spherical", 37, 11, seed=1)
    D, theta = spherical.divergence(p, q), spherical.mirror_map(p)
    assert_array_equal(spherical.divergence(p.T, np.asfortranarray(q.T), axis=0), D)
    assert_array_equal(spherical.divergence(p[::-3], q[::-3].tolist()), D[::-3])
    assert_array_equal(spherical.mirror_map(p.T, axis=0, out=np.empty((11, 37))), theta.T)
    table = spherical.divergence(p[:, None], q)
    assert_array_equal(table.diagonal(), D)
    assert_allclose(spherical.pairwise_divergence(p, q), table, rtol=1e-10)
    assert not spherical.pairwise_divergence(p, p).diagonal().any()
    single = spherical.divergence(p.astype(np.float32), q.astype(np.float32))
    assert single.dtype == np.float32
    assert_allclose(single, D, rtol=1e-4)
    p[5, 2] = nan
    assert_array_equal(spherical.divergence(p, q), np.where(np.arange(37) == 5, nan, D))
    assert spherical.mirror_map(np.empty((0, 3))).shape == (0, 3)
    pairs = draw("normal", 21)
    assert_array_equal(normal.divergence(pairs, pairs[3])[7], normal.divergence(pairs[7], pairs[3]))


@pytest.mark.parametrize("shape", [(200_000, 2), (1, 1_000_000), (9000, 10)])
def test_large_inputs_stay_compiled_and_have_the_same_bits_on_one_thread(
    shape, no_integers, monkeypatch
):
    name = "gamma" if shape[1] == 2 else "logsumexp"
    q, p = draw(name, *shape), draw(name, *shape, seed=1)
    p[::2] = q[::2] + (p[::2] - q[::2]) * 1e-8
    shared = module(name).divergence(p, q)
    monkeypatch.setattr(POOL, "threads", lambda: 1)
    assert_array_equal(module(name).divergence(p, q), shared)
    assert (shared > 0).all()


def test_nothing_overflows_on_the_way(no_integers):
    assert_allclose(logsumexp.potential([1000.0, 1000.0]), 1000 + np.log(2), rtol=1e-15)
    assert_allclose(spherical.potential([[3e200, 4e200], [3e-200, 4e-200]]), [5e200, 5e-200], 1e-15)
    assert_allclose(module("two_sums").potential([1e3, -1e3]), 1e6 + 1e3, rtol=1e-15)
    assert_allclose(logsumexp.mirror_map([-2000.0, -2000.0]), 0.5, rtol=1e-15)


def test_one_large_logit_leaves_the_small_results_their_digits(no_integers):
    small = np.exp(-98.0)
    assert_allclose(logsumexp.metric([100, 2]), small * np.array([[1, -1], [-1, 1]]), rtol=1e-14)
    assert_allclose(logsumexp.score([100, 2]), [1, 100 * small], rtol=1e-14)


def test_zeros_and_masks_take_limits_in_compiled_code(no_integers):
    renyi, F = module("renyi"), CASES["renyi"][0]
    p, q = [0, 0.3 + 1e-9, 0.7], [0, 0.3, 0.7]
    assert_allclose(renyi.divergence(p, q, 0.25), true_divergence(F, p[1:], q[1:]), rtol=1e-13)
    assert renyi.divergence([0.1, 0.2, 0.7], q, 0.25) == inf
    assert_array_equal(renyi.mirror_map(q, 0.25), [-inf, *renyi.mirror_map(q[1:], 0.25)])
    F, p, q = CASES["pnorm"][0], [1, 0, -2, 0], [0, 1, 2, 0]
    assert_allclose(pnorm.divergence(p, q, 2.5), true_divergence(F, p, q), rtol=1e-14)
    close = true_divergence(CASES["logsumexp"][0], [1, 2], [1, 2 + 1e-9])
    for mask in (-inf, -1e30):
        assert_allclose(logsumexp.divergence([1, 2, mask], [1, 2 + 1e-9, mask]), close, 1e-13)
    assert logsumexp.divergence([1, -inf], [1, 2]) == inf
    assert logsumexp.divergence([1, 2, 4], [2, 3, 5]) == 0


def test_limits_where_the_formula_itself_fails():
    assert_array_equal(normal.potential([[1, 0], [0, 0]]), inf)
    assert spherical.potential([0, 0]) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: normal.divergence([1, -1], [[1, -1], [1, 2]]), r"q\[1, 1\] = 2.0 .* 0\) of t2"),
        (lambda: spherical.potential([[1, -1], [1, 1]], axis=0), r"p\[0, 1\] = -1.0 is outside"),
        (lambda: normal.potential([1, -1, 2]), "has 3 entries, but the potential takes 2"),
        (lambda: pnorm.potential([1], p=1), r"p = 1 is outside its range \(1, oo\)"),
        (lambda: gamma.inverse_mirror_map([[0, 2], [0.1, 1]]), r"row \[1\] is outside the dual"),
        (lambda: dirichlet.inverse_mirror_map([-0.5, -0.5]), "outside the dual domain"),
        (lambda: logsumexp.inverse_mirror_map([0.5, 0.6]), "outside the dual domain"),
        (lambda: spherical.simplex_map([-inf, -inf]), "masked"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_newton_converges_from_afar():
    points = np.array([[1e-3 - 1, -1], [1e6, -1e-5], [1e6, -1], [2, -1e-30]])
    assert_allclose(gamma.inverse_mirror_map(gamma.mirror_map(points)), points, rtol=1e-7)
    point = 10 ** np.random.default_rng(0).uniform(-3, 3, 10_000) - 1
    assert_allclose(dirichlet.inverse_mirror_map(dirichlet.mirror_map(point)) + 1, point + 1, 1e-9)
    point = [2.0**-10 - 1, 1e8]  # the second entry's curvature cancels to 11 digits
    assert_allclose(dirichlet.inverse_mirror_map(dirichlet.mirror_map(point)), point, 1e-13)


@pytest.mark.parametrize("name", ["logsumexp", "spherical"])
def test_a_flat_potential_has_a_pseudo_inverse(name):
    k, (p, g) = module(name), draw(name, 2)
    assert_allclose(k.natural_gradient(p, g), np.linalg.pinv(k.metric(p), 1e-12) @ g, rtol=1e-11)
    d, U, C = k.metric_parts(p)
    assert_allclose(np.diag(d) + U @ C @ U.T, k.metric(p), rtol=1e-13)
    chosen = p / np.linalg.norm(p) if name == "spherical" else p - k.potential(p)
    assert_allclose(k.inverse_mirror_map(k.mirror_map(p)), chosen, rtol=1e-14)
    assert_allclose((k.mirror_step(p, g, 1e-7) - p) / 1e-7, k.natural_gradient(p, g), rtol=1e-4)


@pytest.mark.parametrize("name", ["spherical", "renyi", "dirichlet"])
def test_the_simplex_map_meets_the_conditions_of_a_maximum(name):
    k, given, theta = module(name), CASES[name][2], draw("logsumexp", 20, 30)
    theta[:, 0], theta[3, 5] = -inf, -1e9
    p = k.simplex_map(theta, *given)
    assert not p[:, 0].any() and (p >= 0).all() and (p[:, 1:] == 0).any() == (name != "renyi")
    assert_allclose(p.sum(1), 1, rtol=1e-15)
    gap = theta[:, 1:] - k.mirror_map(p, *given)[:, 1:]
    assert_allclose((gap - gap.max(1, keepdims=True))[p[:, 1:] > 1e-9], 0, atol=1e-13)
    assert_array_equal(k.simplex_map([inf, 0, inf], *given), [0.5, 0, 0.5])
    theta, y = theta[:, 1:], np.eye(29)[:20]
    loss = k.simplex_conjugate(theta, *given) + k.potential(y, *given) - (theta * y).sum(1)
    assert_allclose(k.fenchel_young_loss(theta, y, *given), loss, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("name", ["inverse_gaussian", "renyi", "spherical"])
def test_products_match_differences(name):
    k, rng, parameters = module(name), np.random.default_rng(5), CASES[name][2]
    given = {"p": draw(name, 3).T, "q": draw(name, 1, seed=1).T, "step": 0.002}
    given |= {"g": rng.normal(size=given["p"].shape), "y": abs(given["q"]) / abs(given["q"]).sum()}
    given |= dict(zip(k.PARAMETERS, parameters, strict=True))
    for function in (getattr(k, key) for key in of_floats(k)):
        on_simplex = "simplex" in function.__name__ or "loss" in function.__name__
        given["theta"] = (
            given["g"] / 9 if on_simplex else k.mirror_map(given["p"], *parameters, axis=0)
        )
        keys = [key for key in inspect.signature(function).parameters if key in given]
        if name == "spherical" and "theta" in keys and not on_simplex:
            continue  # its dual domain has no interior to take differences in
        inputs = [given[key] for key in keys]
        v = rng.normal(size=(result := function(*inputs, axis=0)).shape)
        arrays = (
            [result] if function is getattr(k, "simplex_map", None) else [*filter(np.ndim, inputs)]
        )
        product = getattr(k, f"{function.__name__}_vjp")
        for j, cotangent in enumerate(product(*arrays, v, *inputs[len(arrays) :], axis=0)):
            move = rng.normal(size=np.shape(inputs[j])) * 1e-6
            up, down = (
                function(*inputs[:j], inputs[j] + d, *inputs[j + 1 :], axis=0)
                for d in (move, -move)
            )
            assert np.shape(cotangent) == np.shape(inputs[j])
            moving = up != down  # a logarithm may be -inf
            change = v[moving] @ (up[moving] - down[moving]) / 2
            assert_allclose((cotangent * move).sum(), change, 1e-4, 1e-13, err_msg=str(function))


def test_inside_njit():
    @numba.njit
    def both(p, q):
        return normal.divergence(p, q), normal.metric(p), spherical.mirror_map(p * p)

    p, q = draw("normal", 2)
    for got, true in zip(both(p, q), both.py_func(p, q), strict=True):
        assert_array_equal(got, true)
    with pytest.raises(ValueError, match="outside the domain"):
        both(p, -q)


@pytest.mark.parametrize(
    ("name", "simplex"),
    [("normal", False), ("dirichlet", False), ("spherical", True), ("renyi", True)],
)
def test_mirror_descent_finds_the_nearest_point(name, simplex):
    k, (start, target) = module(name), draw(name, 2)
    start, target = (v / v.sum() if simplex else v for v in (start, target))
    given = dict(zip(k.PARAMETERS, CASES[name][2], strict=True))
    found = optimize.mirror_descent(
        k, lambda p: p - target, start, simplex=simplex, tol=1e-7, **given
    )
    assert found.success
    assert_allclose(found.x, target, atol=1e-5)


def test_the_spherical_score():
    q, labels = np.random.default_rng(0).dirichlet(np.ones(3), 40), np.arange(40) % 3
    true = q[range(40), labels] / np.linalg.norm(q, axis=1)
    assert_allclose(scoring.scores(spherical, q, labels), true, rtol=1e-14)
    parts = scoring.decompose(spherical, q, labels, bins=2)
    total = parts.resolution - parts.calibration - parts.uncertainty + parts.within
    assert_allclose([parts.score, total], true.mean(), rtol=1e-13)


def test_the_inverse_is_infinite_on_the_edge_of_the_dual_domain():
    F = sp.log(1 + sp.exp(s) + sp.exp(t))
    k = bk.compile(bk.Potential("trinomial", F, domain={s: sp.Reals, t: sp.Reals}))
    edges = k.inverse_mirror_map([[0, 0.5], [0, 0], [0.25, 0.75]])
    assert_allclose(edges, [[-inf, 0], [-inf, -inf], [inf, inf]], atol=1e-15)


def test_a_kink_takes_all_the_slopes_between_its_two():
    F = total(abs(x[i])) ** 2 + total(x[i] ** 2)
    k = bk.compile(bk.Potential("creased", F, domain={x: sp.Reals}))
    # θ = 2p + 2·sign(p)·Σ|p| off the kink, and |θ| ≤ 2·Σ|p| on it.
    assert_allclose(k.inverse_mirror_map([0.1, 3, -4]), [0, 1 / 3, -5 / 6], rtol=1e-15)
    assert_allclose(k.inverse_mirror_map_vjp([0.1, 3, -4], [1, 1, 1])[0], [0, 0.5, 0.5], 1e-15)


def test_a_solved_row_has_the_same_bits_in_any_batch(monkeypatch):
    monkeypatch.delattr(Newton, "maximise")  # compiled code must settle them all
    for length in (7, 300):
        theta = draw("logsumexp", 21, length)
        assert_array_equal(spherical.simplex_map(theta), [*map(spherical.simplex_map, theta)])


def test_a_row_of_one_entry_may_be_flat():
    assert dirichlet.natural_gradient([2.0], [1.0]) == 0
