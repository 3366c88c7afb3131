import jax
import jax.numpy as jnp
import numpy as np
import pytest
from adapter_cases import arguments, every_function, on_any_matrices
from jax.test_util import check_grads
from numpy.testing import assert_allclose, assert_array_equal

import bregkit.jax
from bregkit.generated import shannon, tsallis

K, KL = bregkit.jax.wrap(tsallis), bregkit.jax.wrap(shannon)
THETA = np.random.default_rng(0).normal(size=(3, 4, 5)).astype(np.float32)


@pytest.mark.parametrize(("name", "function"), every_function())
def test_values_batches_and_gradients(name, function):
    (module, given), (_, other) = (arguments(name, function, seed) for seed in (0, 1))
    wrapped, plain = getattr(bregkit.jax.wrap(module), function), getattr(module, function)
    with jax.enable_x64():
        mapped = jax.vmap(wrapped, (0, *[None] * (len(given) - 1)))
        got = jax.jit(mapped)(np.stack([given[0], other[0]]), *given[1:])
        assert_allclose(got, [plain(*given), plain(other[0], *given[1:])], rtol=1e-12)
        free = [k for k, x in enumerate(given) if np.asarray(x).dtype == float]

        def of_floats(*floats):
            return on_any_matrices(wrapped)(
                *(dict(enumerate(given)) | dict(zip(free, floats, strict=True))).values()
            )

        check_grads(of_floats, [given[k] for k in free], 1, ["rev"], eps=1e-6)


def test_softmax_under_every_transformation():
    def loss(softmax):
        return jax.jit(jax.vmap(jax.grad(lambda t: (softmax(t, axis=0) ** 2).sum())))

    assert_allclose(loss(KL.simplex_map)(THETA), loss(jax.nn.softmax)(THETA), atol=1e-6)
    jacobians = (jax.vmap(jax.vmap(jax.jacrev(f)))(THETA) for f in (KL.simplex_map, jax.nn.softmax))
    assert_allclose(*jacobians, atol=1e-6)


def test_a_parameter_for_each_member_of_a_batch():
    alphas, y = jnp.array([1.1, 1.5, 2.0]), jnp.eye(5)[0]
    grad = jax.grad(lambda theta, alpha: K.fenchel_young_loss(theta, y, alpha).sum(), 1)
    each = [grad(theta, alpha) for theta, alpha in zip(THETA, alphas, strict=True)]
    assert_allclose(jax.jit(jax.vmap(grad))(THETA, alphas), each, rtol=1e-6)


def test_a_broadcast_array_gets_a_gradient_for_each_member():
    p, q = np.exp(THETA[:, 0]), np.exp(THETA[0])
    grad = jax.grad(lambda p, q: KL.divergence(p, q).sum(), (0, 1))
    to_p, to_q = jax.vmap(grad, (0, None))(p, q)
    assert_allclose(to_p, np.log(p[:, None] / q).sum(1), atol=1e-5)
    assert_allclose(to_q, 1 - p[:, None] / q, atol=1e-5)


def test_half_precision_is_computed_in_single():
    theta = jnp.asarray(THETA, jnp.bfloat16)
    p = jax.jit(lambda t: K.simplex_map(t, alpha=1.25))(theta)
    assert p.dtype == jnp.bfloat16
    assert_array_equal(p, K.simplex_map(theta.astype(jnp.float32), 1.25).astype(jnp.bfloat16))


def test_mistakes_are_named(monkeypatch):
    with pytest.raises(ValueError, match=r"p\[1\] = -1.0 is outside"):
        KL.entropy(jnp.array([1.0, -1.0]))
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    with pytest.raises(ValueError, match="p is on a gpu device"):
        jax.jit(KL.entropy)(jnp.ones(2))
