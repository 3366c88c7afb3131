"""Parameters that are arrays, in PyTorch and JAX: shapes, batches and gradients."""

import jax
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import bregkit as bk
from bregkit.generated import gaussian_kernel, tsallis

RNG = np.random.default_rng(0)
THETA, V = RNG.normal(size=(2, 4)), RNG.normal(size=(3, 2, 4))
HEADS = np.array([1.0, 1.5, 1.2])[:, None, None]  # it widens the batch


def expected(alpha):
    p = tsallis.simplex_map(THETA, alpha)
    to_theta, to_alpha = tsallis.simplex_map_vjp(p, V, alpha)
    return (V * p).sum(), to_theta.sum(0), to_alpha


@pytest.mark.parametrize("alpha", [HEADS, HEADS + np.arange(4) / 8])
@pytest.mark.parametrize("mode", ["eager", "compiled", "func"])
def test_torch_learns_a_parameter_in_its_own_shape(mode, alpha):
    module, v = bk.torch.wrap(tsallis), torch.tensor(V)
    inputs = [torch.tensor(x, requires_grad=True) for x in (THETA, alpha)]

    def loss(theta, a):
        return (v * module.simplex_map(theta, a)).sum()

    if mode == "func":
        gradients, value = torch.func.grad_and_value(loss, (0, 1))(*inputs)
    else:
        run = torch.compile(loss, backend="aot_eager", fullgraph=True) if mode != "eager" else loss
        gradients = torch.autograd.grad(value := run(*inputs), inputs)
    for found, wanted in zip((value, *gradients), expected(alpha), strict=True):
        assert found.shape == wanted.shape
        assert_allclose(found.detach(), wanted, rtol=1e-12)


@pytest.mark.parametrize("alpha", [HEADS, HEADS + np.arange(4) / 8])
@pytest.mark.parametrize("transform", [lambda f: f, jax.jit])
def test_jax_learns_a_parameter_in_its_own_shape(transform, alpha):
    module = bk.jax.wrap(tsallis)
    with jax.enable_x64():
        run = jax.value_and_grad(lambda x, a: (V * module.simplex_map(x, a)).sum(), (0, 1))
        value, gradients = transform(run)(*map(jax.numpy.asarray, (THETA, alpha)))
        constant = transform(lambda x: module.simplex_map(x, alpha))(jax.numpy.asarray(THETA))
    assert_allclose(constant, tsallis.simplex_map(THETA, alpha), rtol=1e-15)
    for found, wanted in zip((value, *gradients), expected(alpha), strict=True):
        assert found.shape == wanted.shape
        assert_allclose(found, wanted, rtol=1e-12)


@pytest.mark.parametrize("framework", ["torch", "jax"])
@pytest.mark.parametrize("axis", [-1, 1])
def test_vmap_keeps_its_batch_apart_from_a_parameters(framework, axis):
    is_torch, alpha, p = framework == "torch", HEADS[:, 0], abs(V[:, 0])
    vmap, grad = (torch.func.vmap, torch.func.grad) if is_torch else (jax.vmap, jax.grad)
    module = getattr(bk, framework).wrap(tsallis)
    with jax.enable_x64():
        x, a = map(torch.tensor if is_torch else jax.numpy.asarray, (p, alpha))
        values = vmap(lambda row: module.entropy(row, a, axis=axis))(x)
        slopes = vmap(grad(lambda row: module.entropy(row, a, axis=axis).sum()))(x)
        own = vmap(grad(lambda b, row: module.entropy(row, b, axis=axis).sum()), (None, 0))(a, x)
    each = [tsallis.entropy_vjp(row, 1.0, alpha) for row in p]
    assert_allclose(values, [tsallis.entropy(row, alpha) for row in p], rtol=1e-14)
    assert_allclose(slopes, [parts[0] for parts in each], rtol=1e-14)
    assert_allclose(own, [parts[1] for parts in each], rtol=1e-14)


def test_a_width_for_each_dimension_is_learnt():
    X, Y, h = V[0], V[1], np.array([1.0, 2.0, 0.5, 3.0])
    wanted, width = gaussian_kernel.mmd2_vjp(X, Y, 1.0, h)[-1], torch.tensor(h, requires_grad=True)
    bk.torch.wrap(gaussian_kernel).mmd2(torch.tensor(X), torch.tensor(Y), width).backward()
    assert_allclose(width.grad, wanted, rtol=1e-14)
    with jax.enable_x64():
        slope = jax.jit(jax.grad(lambda w: bk.jax.wrap(gaussian_kernel).mmd2(X, Y, w)))
        assert_allclose(slope(jax.numpy.asarray(h)), wanted, rtol=1e-14)
