"""A chain through the boundary of a domain has the gradient of the same chain without the mask."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from torch.testing import assert_close

import bregkit.jax
import bregkit.torch
from bregkit.generated import exponential, fermi_dirac, shannon, tsallis, von_neumann


def gradients(loss, *arrays):
    tensors = [x.clone().requires_grad_() for x in arrays]
    return torch.autograd.grad(loss(*tensors), tensors)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("module", "given"), [(shannon, ()), (tsallis, (0.5,))])
def test_masked_logits(module, given, dtype):
    k = bregkit.torch.wrap(module)

    def loss(z, w):
        p, q = z.softmax(-1), w.softmax(-1)
        pairs = k.cross_entropy, k.divergence, k.jensen_divergence, k.pairwise_divergence
        return k.entropy(p, *given) + sum(f(p, q, *given) for f in pairs)

    z, w = torch.tensor([[0.3, -1, -torch.inf], [1.2, 0.5, -torch.inf]], dtype=dtype)
    for got, true in zip(gradients(loss, z, w), gradients(loss, z[:2], w[:2]), strict=True):
        assert_close(got, torch.cat([true, true.new_zeros(1)]))


def test_both_ends_of_an_interval():
    k, z = bregkit.torch.wrap(fermi_dirac), torch.tensor([-800.0, 0.5, 800.0], dtype=torch.float64)
    [got], p = gradients(lambda z: k.entropy(z.sigmoid()), z), z.sigmoid()
    assert_close(got, -z * p * (1 - p))


def test_an_overflow_stays_infinite():
    [got] = gradients(bregkit.torch.wrap(exponential).potential, torch.tensor([1000.0, 0]))
    assert got.tolist() == [torch.inf, 1]


def test_a_state_of_low_rank():
    k, generator = bregkit.torch.wrap(von_neumann), torch.Generator().manual_seed(0)
    A = torch.randn(4, 2, dtype=torch.float64, generator=generator)
    [got] = gradients(lambda A: k.entropy(A @ A.T), A)
    [true] = gradients(lambda A: torch.special.entr(torch.linalg.eigvalsh(A.T @ A)).sum(), A)
    assert_close(got, true, rtol=1e-11, atol=1e-11)


def test_masked_logits_in_jax():
    k = bregkit.jax.wrap(shannon)
    got = jax.grad(lambda z: k.entropy(jax.nn.softmax(z)))(jnp.array([0.3, -1, -jnp.inf]))
    true = jax.grad(lambda z: -jax.nn.softmax(z) @ jax.nn.log_softmax(z))(jnp.array([0.3, -1]))
    np.testing.assert_allclose(got, [*true, 0], 1e-5)
