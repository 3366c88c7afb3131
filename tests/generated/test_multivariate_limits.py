"""Joint and summed potentials on the boundary, outside the dual domain and at kinks."""

import signal
import tracemalloc
from functools import cache
from importlib import import_module

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from multivariate_zoo import CLOSED, POSITIVE, REAL, a, joint, n, p, summed, total, x, y
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import digamma, entr, kl_div, log_softmax, softmax

import bregkit as bk
from bregkit.generated import dirichlet, gamma, logsumexp, normal, pnorm, spherical
from bregkit.generated._runtime.arguments import batches, slabs
from bregkit.generated._runtime.multivariate import arguments
from bregkit.generated._runtime.multivariate import exact as integers
from bregkit.generated._runtime.multivariate.extrapolation import extrapolated
from bregkit.generated._runtime.multivariate.newton import Newton

DECLARED = {
    "geometric": summed(-sp.exp(total(sp.log(p)) / n), POSITIVE),
    "harmonic": summed(-n / total(1 / p), POSITIVE),
    "softplus": summed(sp.log(1 + total(sp.exp(p))), REAL),
    "tsallis": summed(total(p**a - p) / (a * (a - 1)), CLOSED, a=POSITIVE),
    "cone": summed(sp.sqrt(total(p**2)) + total(p**2), REAL),
    "fused": joint(abs(x - y) + x**2 + y**2, REAL, REAL),
}


@cache
def module(name):
    return bk.compile(DECLARED[name])


def uniform(*shape, seed=0):
    return np.random.default_rng(seed).uniform(0.1, 1, shape)


def runtimes(name):
    """A file of the catalogue's runtime, and that of the modules from `bk.compile`."""
    return {import_module(f"{k.rt.__package__}.{name}") for k in (normal, module("cone"))}


@pytest.fixture
def no_integers(monkeypatch):
    def refuse(*args):
        raise AssertionError("a row went to the stage in Python's integers")

    for exact in runtimes("exact"):
        monkeypatch.setattr(exact, "attempts", refuse)


@pytest.mark.parametrize(
    ("law", "limit"),
    [
        (lambda e: 3 + e, 3),
        (lambda e: 3 + e**0.05, 3),
        (lambda e: e**0.001, 0),
        (lambda e: e * np.log(e), 0),
        (lambda e: np.log(e), -inf),
        (lambda e: 5 + e**-0.01, inf),
        (lambda e: 1 / (e + 2.0**-136), nan),
        (lambda e: 3 + 1 / np.log(e), nan),
    ],
)
def test_only_a_clear_law_is_extrapolated(law, limit):
    values = [law(np.array([2.0**-depth])) for depth in (64, 88, 112, 136)]
    with np.errstate(all="ignore"):
        assert_allclose(extrapolated(values, 2.0**-50), limit, rtol=1e-15)


@pytest.mark.parametrize("power", [1.5, 3])
def test_rows_of_zeros(power, no_integers):
    P = uniform(6, 100) * np.array([[1, 1e-60, 1e40, -1, 1, 1]]).T
    Q, half_square = np.zeros(P.shape), np.linalg.norm(P, power, axis=1) ** 2 / 2
    Q[5], half_square[5] = P[5], 0
    assert_allclose(pnorm.divergence(P, Q, power), half_square, rtol=1e-13)
    assert_allclose(pnorm.divergence(Q, P, power), half_square, rtol=1e-13)
    assert not pnorm.mirror_map(Q, power)[:5].any()
    assert_array_equal(pnorm.divergence(P, Q, power), [*map(pnorm.divergence, P, Q, [power] * 6)])


def test_a_norm_has_no_gap_along_a_ray(no_integers):
    P, zeros = uniform(3, 5), np.zeros(5)
    assert not spherical.jensen_divergence(P, zeros).any()
    assert not spherical.divergence(zeros, P).any()
    true = np.linalg.norm(P, axis=1) - P.sum(1) / np.sqrt(5)
    assert_allclose(spherical.divergence(P, zeros), true, rtol=1e-13)


def test_rows_of_masks(no_integers):
    P, masked = uniform(3, 70), np.full((3, 70), -inf)
    from_uniform = -np.log(70) - log_softmax(P, 1).mean(1)
    assert_array_equal(logsumexp.potential(masked), -inf)
    assert_allclose(logsumexp.mirror_map(masked), 1 / 70, rtol=1e-15)
    assert_allclose(logsumexp.divergence(P, masked), from_uniform, rtol=1e-12)
    to_p, to_q = logsumexp.divergence_vjp(P, masked, 1.0)
    assert_allclose(to_p, softmax(P, 1) - 1 / 70, atol=1e-16)
    assert_allclose(to_q, (P.mean(1, keepdims=True) - P) / 70, atol=1e-16)


def test_ends_where_a_term_is_infinite(no_integers):
    P, Q, k = uniform(3, 100), uniform(3, 100, seed=1), module("geometric")
    P[:, 0], mean = 0, np.exp(np.log(Q).mean(1))
    assert not k.potential(P).any()
    assert_allclose(k.divergence(P, Q), mean * (P / Q).mean(1), rtol=1e-13)
    assert_array_equal(k.metric([0, 1, 2]), [[inf, -inf, -inf], [-inf, 0, 0], [-inf, 0, 0]])
    assert_allclose(dirichlet.mirror_map([-1, 1, 2]), [-inf, *digamma([2, 3]) - digamma(5)], 1e-14)
    assert_array_equal(normal.mirror_map([[1, 0], [-2, 0]]), [[inf, inf], [-inf, inf]])


def test_a_limit_in_which_infinite_terms_cancel():
    # F = -3x + 3x²·(1/y + 1/z) + ..., near x = 0.
    true = [[6 * (1 + 1 / 2), 0, 0], [0, 0, 0], [0, 0, 0]]
    assert_allclose(module("harmonic").metric([0, 1, 2]), true, rtol=1e-14)


def test_a_parameter_that_makes_the_formula_zero_over_zero(no_integers):
    k, P, Q = module("tsallis"), uniform(4, 9), uniform(4, 9, seed=1)
    assert_allclose(k.divergence(P, Q, 1), kl_div(P, Q).sum(1), rtol=1e-13)
    assert_allclose(k.divergence(P, Q, 2), ((P - Q) ** 2).sum(1) / 2, rtol=1e-13)
    to_p, to_a = k.potential_vjp(P, 1.0, 1)
    assert_allclose(to_p, np.log(P) + 1, atol=1e-15)
    assert_allclose(to_a, (P * np.log(P) * (np.log(P) / 2 - 1)).sum(), rtol=1e-13)


@pytest.fixture
def only_integers(monkeypatch):
    for formula in runtimes("formula"):
        monkeypatch.setattr(formula, "approach", lambda _, result, xs, rows, *args, **more: rows)


def test_the_integers_find_the_same_limits(only_integers):
    k, point = module("geometric"), [0, *[2] * 9999]
    assert k.potential(point) == 0
    assert_allclose(k.divergence(point, np.ones(10_000)), 1.9998, rtol=1e-13)
    assert_array_equal(k.mirror_map(point)[:3], [-inf, 0, 0])
    assert_allclose(module("harmonic").metric([0, 1, 2])[0, 0], 9, rtol=1e-14)
    assert_allclose(dirichlet.mirror_map([-1, 1, 2]), [-inf, *digamma([2, 3]) - digamma(5)], 1e-14)
    assert_array_equal(normal.potential([[1, 0], [0, 0]]), inf)


def test_a_result_that_cannot_be_found_is_an_error(only_integers, monkeypatch):
    monkeypatch.setattr(integers, "attempts", lambda *args: iter(()))
    with pytest.raises(ValueError, match=r"mirror_map at \[1. 0.\] cannot be found"):
        normal.mirror_map([1, 0])


@pytest.mark.parametrize("gap", [40, 300])
def test_one_logit_far_above_the_rest(gap, no_integers):
    k, q = module("softplus"), np.array([gap, 0.5, -1])
    with mp.workdps(400):
        Z = 1 + sum(map(mp.exp, q))
        shares = np.array([mp.exp(v) / Z for v in q])
        for point in q + np.array([[1, -2, 0.5], [2.0**-30, 0, -(2.0**-31)]]):
            true = mp.log((1 + sum(map(mp.exp, point))) / Z) - shares @ (point - q)
            assert_allclose(k.divergence(point, q), float(true), rtol=1e-13)
        assert_allclose(k.score(q), (mp.log(Z) - shares @ q + shares).astype(float), rtol=1e-13)
        assert_allclose(k.metric(q).diagonal(), (shares - shares**2).astype(float), rtol=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_finite_masks_and_rows_that_hold_infinite_ones(dtype, no_integers):
    masks = [-inf, -1e9, -1e30, np.finfo(dtype).min]
    P, Q = (
        np.array([[0, u, v, mask] for mask in masks], dtype) for u, v in ((-1, -140), (-2, -30))
    )
    logs = [log_softmax(z[0, :3].astype(float)) for z in (P, Q)]
    true = np.exp(logs[1]) @ (logs[1] - logs[0])
    assert_allclose(logsumexp.divergence(P, Q), true, rtol=200 * np.finfo(dtype).eps)
    assert_array_equal(logsumexp.divergence(P, Q), [*map(logsumexp.divergence, P, Q)])
    # However small a share is, it is not zero.
    assert logsumexp.divergence(dtype([0, -inf]), dtype([0, -800])) == inf


def test_the_conjugate_is_infinite_outside_the_dual_domain():
    theta = np.random.default_rng(0).normal(size=(200, 2))
    first, second = theta.T
    assert_array_equal(normal.conjugate(theta) == inf, second <= first**2)
    inside = [[0, 1], [1, 2]]
    assert_array_equal(normal.conjugate([*inside, [1, 0]])[:2], normal.conjugate(inside))
    assert_array_equal(normal.conjugate([[1, 1], [nan, 1]]), [inf, nan])
    [slopes] = normal.conjugate_vjp([[0, 1], [1, 0], [1, 0]], [1, 1, 0])
    assert_array_equal(slopes, [[0, -0.5], [nan, nan], [0, 0]])
    outside = np.linalg.norm(theta.clip(0), axis=1) > 1
    assert_array_equal(spherical.conjugate(theta), np.where(outside, inf, 0))
    with pytest.raises(ValueError, match="outside the dual domain"):
        normal.primal([1, 0])


def test_the_conjugate_needs_no_slow_steps_to_be_infinite(monkeypatch):
    def refuse(*args):
        raise AssertionError("a row went to Newton's steps in NumPy")

    for newton in runtimes("newton"):
        monkeypatch.setattr(newton.Newton, "_step", refuse)
    assert_array_equal(gamma.conjugate([[1, 1], [0, -1], [3, 2]]), inf)
    assert_array_equal(logsumexp.conjugate([[0.5, 0.6], [1.5, -0.5], [1e30, 1], [0, 0]]), inf)
    assert_array_equal(module("softplus").conjugate([[0.6, 0.6], [-1e-9, 0.5]]), inf)


def test_the_conjugate_may_be_finite_on_the_edge():
    found = module("softplus").conjugate([[0.5, 0.5], [0, 0.5], [0, 0]])
    assert_allclose(found, [-np.log(2), -np.log(2), 0], atol=1e-14)
    assert_allclose(logsumexp.conjugate([[1, 0], [0.5, 0.5]]), [0, -np.log(2)], rtol=1e-15)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("spread", [10, 30, 300])
def test_the_conjugate_at_gradients_that_round_onto_the_edge(dtype, spread):
    logits = spread * np.random.default_rng(0).normal(size=(40, 101))
    logits[:, -1] = 0
    shares = softmax(logits, axis=1)
    theta, k = shares[:, :-1].astype(dtype), module("softplus")
    assert_allclose(k.conjugate(theta), -entr(shares).sum(1), 0, 256 * np.finfo(dtype).eps)
    assert k.conjugate(theta[0] * dtype(1.001)) == inf
    if spread < 100:
        assert_allclose(k.mirror_map(k.primal(theta[:8])), theta[:8], 0, 64 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("dtype", "spread"), [(np.float32, 30), (np.float64, 300)])
@pytest.mark.parametrize("closed", [True, False])
def test_a_softmax_whose_tail_underflows(dtype, spread, closed, monkeypatch):
    for name in () if closed else ("inverse", "conjugate"):
        monkeypatch.delitem(logsumexp._ROWS.formulas, name)
    theta = softmax(spread * np.random.default_rng(0).normal(size=(40, 100)), axis=1).astype(dtype)
    assert not theta.all()
    assert_allclose(logsumexp.conjugate(theta), -entr(theta).sum(1), 0, 16 * np.finfo(dtype).eps)
    assert (logsumexp.conjugate(theta * dtype(1.0001)) == inf).all()
    if closed:
        with np.errstate(divide="ignore"):
            assert_allclose(logsumexp.inverse_mirror_map(theta), np.log(theta), 1e-6, 1e-6)


def test_the_inverse_at_a_kink_of_several_variables():
    # θ = 2p + s·(1, -1), with |s| ≤ 1 on the kink; and θ = 2p + u, with |u| ≤ 1 at the tip.
    fused, theta = module("fused"), [[1, 1.5], [3, -3], [0.3, -0.3]]
    assert_allclose(fused.inverse_mirror_map(theta), [[0.625, 0.625], [1, -1], [0, 0]], 2e-15)
    assert_allclose(fused.conjugate(theta), [0.78125, 2, 0], rtol=2e-15)
    [slopes] = fused.inverse_mirror_map_vjp(theta[:2], [1, 0])
    assert_allclose(slopes, [[0.25, 0.25], [0.5, 0]], atol=1e-6)
    assert_allclose(module("cone").primal([[0.2, 0.3], [3, 4]]), [[0, 0], [1.2, 1.6]], rtol=2e-15)


def test_a_target_means_its_point_on_the_simplex():
    theta, target = np.full(4, 60.0), np.full(4, 0.25 + 2.0**-12)
    assert 0 <= spherical.fenchel_young_loss(theta, target) < 1e-30
    theta = uniform(3, 3)
    rounded = spherical.simplex_map(theta).astype(np.float16).astype(float)
    loss = spherical.fenchel_young_loss(theta + 1e4, rounded)
    assert (loss >= 0).all() and (loss < 1e-6).all()
    with pytest.raises(ValueError, match="class labels"):
        spherical.fenchel_young_loss(theta, np.array([0, 1, 0]))
    with pytest.raises(ValueError, match=r"row \[1\] of y sums to 2"):
        spherical.fenchel_young_loss_vjp(theta[:2], [[1.0, 0, 0], [1, 1, 0]], 1.0)


def test_pandas_objects_meet_by_label():
    P = pd.DataFrame(uniform(3, 3), index=[*"xyz"], columns=[*"abc"])
    assert not spherical.divergence(P, P.iloc[::-1, ::-1]).any()
    assert not spherical.pairwise_divergence(P, P.iloc[::-1, ::-1])[::-1].diagonal().any()
    with pytest.raises(ValueError, match="another order"):
        spherical.pairwise_divergence_vjp(P, P.iloc[:, ::-1], 1.0)


@pytest.mark.parametrize("axis", [-1, 0])
def test_slabs_give_what_the_whole_does(axis, monkeypatch):
    P, Q = (np.moveaxis(z, -1, axis) for z in (uniform(5, 1, 3, 4), uniform(1, 7, 3, 4, seed=1)))
    v = uniform(5, 7, 3)
    whole = pnorm.divergence(P, Q, 3, axis=axis), *pnorm.divergence_vjp(P, Q, v, 3, axis=axis)
    for module in arguments, batches, slabs:
        monkeypatch.setattr(module, "SLAB", 30)
    assert_array_equal(pnorm.divergence(P, Q, 3, axis=axis), whole[0])
    for got, true in zip(pnorm.divergence_vjp(P, Q, v, 3, axis=axis), whole[1:], strict=True):
        assert_allclose(got, true, rtol=1e-12, atol=1e-14, strict=True)


def test_an_error_in_a_slab_names_the_row_of_the_whole():
    theta, y = uniform(600, 1, 4), softmax(uniform(500, 4), 1)
    theta[477] = -inf
    with pytest.raises(ValueError, match=r"in the row \[477, 0\] is masked"):
        logsumexp.fenchel_young_loss(theta, y)
    with pytest.raises(ValueError, match=r"in the row \[477, 0\] is masked"):
        logsumexp.fenchel_young_loss_vjp(theta, y, 1.0)


def test_broadcast_operands_are_not_copied_whole():
    P = uniform(200, 500)  # 160 MB for each operand, if it were

    def work(P):
        pair = P[:, None], P[None]
        return logsumexp.divergence(*pair), logsumexp.divergence_vjp(*pair, 1.0)

    work(P[:2])
    tracemalloc.start()
    try:
        table, _ = work(P)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()
    assert_array_equal(table[7], logsumexp.divergence(P[7], P))


@pytest.mark.parametrize(
    ("place", "call"),
    [
        ((Newton, "_between"), lambda: dirichlet.primal([-1e-19, -46, -47])),
        ((integers.ExactRow, "store"), lambda: dirichlet.mirror_map([-1, 1, 2])),
    ],
)
def test_ctrl_c_stops_the_slow_loops_at_once(place, call, only_integers, monkeypatch, request):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    whole, calls, step = call(), [], getattr(*place)

    def interrupted(*args):
        calls.append(args)
        signal.raise_signal(signal.SIGINT)
        return step(*args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*place, interrupted)
        call()
    assert len(calls) == 1
    assert_array_equal(call(), whole)


@pytest.mark.parametrize("largest", [3e14, 1e20])
def test_the_inverse_where_one_entry_dwarfs_the_rest(largest):
    theta = dirichlet.mirror_map([largest, 0.25, 1.5])
    found = dirichlet.inverse_mirror_map(theta)
    with mp.workdps(80):

        def residual(*shapes):
            pairs = zip(shapes, theta, strict=True)
            return [(mp.digamma(s) - mp.digamma(sum(shapes))) / t - 1 for s, t in pairs]

        true = mp.findroot(lambda *logs: residual(*map(mp.exp, logs)), [*np.log(found + 1)])
        assert_allclose(found + 1, [float(mp.exp(v)) for v in true], rtol=3e-14)
