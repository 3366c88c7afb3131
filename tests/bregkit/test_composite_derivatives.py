"""`from_logits` and `skew` in PyTorch and JAX: on both back ends, and to the second order."""

from functools import partial

import dask.array as da
import jax
import numpy as np
import pytest
import torch
from derivative_cases import inputs, module_of, smooth
from native_cases import DEVICES, agree, both, without_numba  # noqa: F401

import bregkit as bk
from bregkit.generated import shannon

CALLS = [
    ("entropy", {"from_logits": True}),
    ("cross_entropy", {"from_logits": True}),
    ("divergence", {"from_logits": True}),
    ("jensen_divergence", {"from_logits": True, "skew": 0.25}),
    ("jensen_divergence", {"skew": 0.25}),
    ("f_divergence", {"from_logits": True}),
]


def calls(kind):
    if kind == "spectral":  # a matrix has no logits
        return [call for call in CALLS if "from_logits" not in call[1]]
    return [call for call in CALLS if hasattr(module_of(kind), call[0])]


def check(function, given):
    tensors = [torch.tensor(x, requires_grad=True) for x in given]
    assert torch.autograd.gradcheck(function, tensors, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, tensors, fast_mode=True)


@pytest.mark.parametrize(
    "kind", ["shannon", "separable", "joint", "summed", "quadratic", "spectral"]
)
def test_second_derivatives(kind, subtests):
    module = module_of(kind)
    for function, options in calls(kind):
        with subtests.test(function, **options):
            call = smooth(bk.torch.wrap(module), module, function, **options)
            check(call, inputs(module, function))


def test_second_derivatives_where_probabilities_underflow():
    logits = np.array([0.0, 1, -3, -np.inf]), np.array([1.0, 0, -900, -np.inf])
    K, (a, b) = bk.torch.wrap(shannon), map(torch.tensor, logits)
    found = torch.func.hessian(partial(K.divergence, a, from_logits=True))(b)
    q = b.softmax(0)
    torch.testing.assert_close(found, q.diag() - q.outer(q))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["shannon", "tsallis", "summed", "quadratic", "spectral"])
def test_the_frameworks_own_operations(kind, device, subtests):
    for function, options in calls(kind):
        with subtests.test(function, **options):
            given = inputs(module_of(kind), function)
            agree(kind, function, given, torch.float32, device, **options)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize(("function", "options"), CALLS[:4])
def test_cold_close_and_masked_logits(function, options, dtype, device):
    for rows in (
        ([0, 1, -102], [1, 0, -200]),
        ([0, -50, -60], [0, -45, -70]),
        ([0.3, -1, 1.2], [0.3 + 2e-6, -1 - 1e-6, 1.21]),
        ([0.3, -np.inf, 1], [1, -np.inf, 0.5]),
        ([0.3, -100, 1], [1, -1e38, 0.5]),
    ):
        given, ulps = rows[: 2 - (function == "entropy")], 32 if dtype.itemsize > 2 else 1
        agree("shannon", function, given, dtype, device, ulps, 1e-30, **options)


def test_jax_and_dask():
    a, b = np.float32([[0, 1, -102], [1, 0, -200]])
    options = {"from_logits": True, "skew": 0.25}
    true = shannon.jensen_divergence_vjp(a, b, 1, **options)
    for function in both("shannon", "jensen_divergence", bk.jax):
        found = jax.jit(jax.grad(partial(function, **options), (0, 1)))(a, b)
        np.testing.assert_allclose(found, true, 1e-6, 1e-37)
    lazy = shannon.jensen_divergence(da.from_array(a, 2), b, **options)
    assert lazy.compute() == shannon.jensen_divergence(a, b, **options)


def test_other_maps_on_the_frameworks_own_operations():
    close = [[1, 0.3, -0.2], [1, 0.3001, -0.2]]
    agree("tsallis", "divergence", close, torch.float32, "cpu", 4, 0, alpha=1.5, from_logits=True)
    tail = [[0, -30, -31]]
    agree("tsallis", "entropy", tail, torch.float64, "cpu", 4096, 0, alpha=1.001, from_logits=True)
    top_two = bk.jax.wrap(module_of("fermi_dirac"), native=True).simplex_map
    np.testing.assert_allclose(top_two(np.float32([1000, 0, 0]), mass=2), [1, 0.5, 0.5], 1e-6)
