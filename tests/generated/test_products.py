"""The vector-Jacobian products of separable potentials, against differences."""

import inspect
import tracemalloc
from itertools import product

import mpmath
import numpy as np
from derivative_cases import of_floats
import pytest
from kernel_oracle import Truth, declare, ulps
from numpy.testing import assert_allclose

import bregkit as bk
from bregkit.generated import shannon, tsallis
from bregkit.symbolic import catalogue


def check(module, name, parameters, **options):
    rng, function = np.random.default_rng(5), getattr(module, name)
    inside = rng.dirichlet(np.full(5, 3), 3).T, rng.dirichlet(np.full(5, 3), 1).T
    given = {"g": rng.normal(size=(5, 3)), "step": 0.02, **parameters}
    given |= {"p": inside[0], "q": inside[1], "y": inside[1]}
    is_free = "simplex" in name or "loss" in name
    given["theta"] = given["g"] if is_free else module.mirror_map(inside[0], **parameters)
    inputs = [given[key] for key in inspect.signature(function).parameters if key in given]
    result = function(*inputs, axis=0, **options)
    v = rng.normal(size=result.shape)
    arrays = [result] if name == "simplex_map" else [a for a in inputs if np.ndim(a)]
    product = getattr(module, f"{name}_vjp")
    cotangents = product(*arrays, v, *inputs[len(arrays) :], axis=0, **options)
    for k, (value, cotangent) in enumerate(zip(inputs, cotangents, strict=True)):
        direction = rng.normal(size=np.shape(value)) * 1e-6
        up, down = (
            function(*inputs[:k], value + d, *inputs[k + 1 :], axis=0, **options)
            for d in (direction, -direction)
        )
        assert np.shape(cotangent) == np.shape(value)
        moving = up != down  # a logarithm may be -inf
        change = v[moving] @ (up[moving] - down[moving]) / 2
        assert_allclose((cotangent * direction).sum(), change, rtol=1e-5, atol=1e-13)


@pytest.mark.parametrize("alpha", [0.6, 1.0, 1.5, 3.0])
@pytest.mark.parametrize("name", of_floats(tsallis))
def test_products_match_differences(name, alpha):
    check(tsallis, name, {"alpha": alpha})
    if name == "mirror_step":
        check(tsallis, name, {"alpha": alpha}, simplex=True)


def test_a_potential_with_a_flat_piece_has_products():
    huber = "Piecewise((x**2 / 2, x < c), (c * x - c**2 / 2, True))"
    module = bk.compile(declare("ramp", huber, (0, "oo"), {"c": (0, 1)}))
    for name in ("divergence", "score", "mirror_map"):
        check(module, name, {"c": 0.2})


def test_zeros_give_no_nan():
    p, q = np.array([0.0, 0.0, 1.0]), np.array([0.0, 0.5, 0.5])
    to_p, to_q = shannon.divergence_vjp(p, q, 1.0)
    assert_allclose(to_p, [0, -np.inf, np.log(2)])
    assert_allclose(to_q, [0, 1, -1])
    table = shannon.pairwise_divergence_vjp([p, q], [q, p], [[1, 0], [0, 0]])
    assert_allclose([part[0] for part in table], [to_p, to_q])
    assert not any(part[1].any() for part in table)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(), (0, 3), (5, 1), (230, 10), (3, 300), (2, 2, 3000), (2, 4096)])
def test_weights_follow_any_layout(shape, dtype):
    rng = np.random.default_rng(0)
    p, q, full = (rng.random((3, *shape)) + 0.5).astype(dtype)
    assert_allclose(shannon.mirror_map_vjp(p, full)[0], full / p, rtol=1e-6)
    for axis in range(-len(shape), 0) or [-1]:
        rows = np.sum(full, axis) if shape else full
        for v, x in product((rows, dtype(3)), (p, np.copy(p, "F"))):
            w = np.expand_dims(v, axis) if np.ndim(v) else v
            to_p, to_q = shannon.divergence_vjp(x, q, v, axis=axis)
            assert to_p.dtype == to_q.dtype == dtype
            assert_allclose(to_p, w * np.log(np.divide(p, q, dtype=float)), rtol=1e-6)
            assert_allclose(to_q, w * (q - p) / q, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("name", "given"), [("shannon", ()), ("tsallis", (1.3,)), ("softplus", ()), ("hypentropy", (2,))]
)
def test_the_gradient_of_a_divergence_keeps_its_digits(name, given, dtype):
    rng, truth = np.random.default_rng(1), Truth(getattr(catalogue, name), *given, digits=90)
    q = 10 ** rng.uniform(-4, 1.5, 60)
    p, q = (q * (1 + rng.choice([-1, 9], 60) * 10 ** rng.uniform(-15, 0, 60))).astype(dtype), dtype(q)
    wanted = [True, False, *[False] * len(given)]
    got = getattr(bk.generated, name).divergence_vjp(p, q, 1, *given, wanted=wanted)[0]
    with mpmath.workdps(90):
        for value, *pair in zip(got, p.tolist(), q.tolist(), strict=True):
            high, low = (truth.f(1, mpmath.mpf(x)) for x in pair)
            assert ulps(value, high - low, dtype) <= 16


@pytest.mark.parametrize("n", [1, 7, 3000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_simplex_product_on_long_and_spoilt_rows(n, dtype):
    rng = np.random.default_rng(n)
    theta, v = rng.normal(size=(2, 9, n)).astype(dtype) * np.logspace(-4, 1, 9, dtype=dtype)[:, None]
    theta[4, 0] = np.nan
    p = tsallis.simplex_map(theta, 1.5)
    got, unwanted = tsallis.simplex_map_vjp(p, v, 1.5, wanted=(True, False))
    s = np.sqrt(p, dtype=float)
    true = s * (v - (s * v).sum(1, keepdims=True) / s.sum(1, keepdims=True))
    assert got.dtype == dtype and unwanted is None
    assert_allclose(got, true, atol=100 * np.finfo(dtype).eps)


def test_a_saturated_softmax_keeps_its_small_gradient():
    (got,) = shannon.simplex_map_vjp(shannon.simplex_map([50.0, 0.0]), [0.3, 0.7])
    assert_allclose(got, np.array([-0.4, 0.4]) * np.exp(-50), rtol=1e-14)


def test_a_cotangent_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"v has shape \(3,\), but the result has shape \(2,\)"):
        shannon.entropy_vjp(np.ones((2, 3)), np.ones(3))


@pytest.mark.parametrize("name", ["divergence", "fenchel_young_loss"])
@pytest.mark.parametrize("axis", [0, -1])
def test_two_arrays_that_broadcast_are_taken_a_slab_at_a_time(name, axis):
    rng = np.random.default_rng(0)
    (p, q), v = rng.dirichlet(np.ones(150), (2, 150)), rng.normal(size=(150, 150))
    product = getattr(tsallis, f"{name}_vjp")
    by_row = [product(row, q, weights, 1.5) for row, weights in zip(p, v, strict=True)]
    x, y = (np.moveaxis(a, -1, axis) for a in (p[:, None], q[None]))
    tracemalloc.start()
    to_x, to_y, to_alpha = product(x, y, v, 1.5, axis=axis)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150**3 * 8
    assert_allclose(np.moveaxis(to_x, axis, -1)[:, 0], [row[0] for row in by_row], atol=1e-11)
    assert_allclose(np.moveaxis(to_y, axis, -1)[0], sum(row[1] for row in by_row), atol=1e-11)
    assert_allclose(to_alpha, sum(row[2] for row in by_row))
