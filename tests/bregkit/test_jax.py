import gc
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from adapter_cases import arguments, every_function, on_any_matrices, tiny_burg
from jax.test_util import check_grads
from numpy.testing import assert_allclose, assert_array_equal

import bregkit.jax
from bregkit.generated import burg, euclidean, gaussian_kernel, mahalanobis, shannon, tsallis
from bregkit.operations import Call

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


def test_mistakes_are_named():
    for entropy in KL.entropy, jax.vmap(KL.entropy):
        with pytest.raises(ValueError, match=r"1\] = -1.0 is outside"):
            entropy(jnp.array([[1.0, -1.0]]))
    with pytest.raises(jax.errors.JaxRuntimeError, match="is outside"):
        jax.jit(KL.entropy)(jnp.array([1.0, -1.0])).block_until_ready()
    with pytest.raises(ValueError, match="on a cuda device"):
        entropy = bregkit.jax.wrap(shannon, native=False).entropy
        jax.jit(entropy).trace(jnp.ones(2)).lower(lowering_platforms=("cuda",))
    with pytest.raises(TypeError, match="masked"):
        KL.entropy(np.ma.array([1.0, 2.0], mask=[0, 1]))


@pytest.mark.parametrize("transform", [lambda f: f, jax.jit])
def test_large_results_that_are_written_into_lent_memory(transform):
    p, q = np.random.default_rng(0).uniform(0.5, 2, (2, 130, 130)).astype(np.float32)
    both = transform(jax.grad(lambda p, q: KL.divergence(p, q).sum(), (0, 1)))(p, q)
    assert_allclose(both, (np.log(p / q), 1 - p / q), atol=1e-6)
    assert_allclose(transform(KL.mirror_map)(p), shannon.mirror_map(p))
    assert_allclose(transform(KL.pairwise_divergence)(p, q), shannon.pairwise_divergence(p, q))


def test_scan_and_checkpoint():
    def loss(softmax):
        step = jax.checkpoint(lambda p, t: (softmax(t * p), p))
        return jax.grad(lambda t: (jax.lax.scan(step, t[0], t)[1] ** 2).sum())

    assert_allclose(loss(KL.simplex_map)(THETA), loss(jax.nn.softmax)(THETA), atol=1e-6)


def test_eager_transforms_compile_nothing_and_keep_nothing(caplog):
    def work(alpha):
        loss = partial(K.simplex_conjugate, alpha=alpha)
        jax.vmap(loss)(THETA)
        jax.vmap(jax.vmap(jax.grad(loss)))(THETA)
        jax.grad(lambda t: jax.vmap(loss)(t).sum())(THETA)
        jax.jacrev(loss)(THETA[0])
        gc.collect()
        return sum(type(x) is Call for x in gc.get_objects())

    before = work(1.5)
    with jax.log_compiles():
        assert work(1.25) == work(1.75) == before
    assert not caplog.records


def test_a_compiled_function_keeps_the_parameter_that_it_was_traced_with():
    A, p = np.eye(2), jnp.ones(2)
    potential = jax.jit(lambda p: bregkit.jax.wrap(mahalanobis).potential(p, A))
    before = float(potential(p))
    A *= 2
    assert potential(p) == before


def test_integers_are_exact_or_refused():
    E = bregkit.jax.wrap(euclidean)
    assert E.divergence(jnp.array([2**30 + 1]), jnp.array([2**30 + 3])) == 2
    with pytest.raises(ValueError, match="jax_enable_x64"):
        E.divergence(np.array([2**40]), np.array([0]))
    with jax.enable_x64():
        assert jax.jit(E.divergence)(np.array([2**62 + 1]), np.array([2**62 + 3])) == 2
    with pytest.raises(ValueError, match="class labels"):
        KL.fenchel_young_loss(jnp.ones((3, 3)), jnp.array([0, 0, 1]))


def test_pandas_objects_are_matched_by_label():
    p = pd.Series([0.2, 0.3, 0.5], [*"abc"])
    assert KL.divergence(p, p[::-1]) == 0
    X = pd.DataFrame(np.exp(THETA[0, :, :3]), columns=[*"abc"])
    assert not np.diag(KL.pairwise_divergence(X, X[[*"cab"]])).any()
    G = bregkit.jax.wrap(gaussian_kernel)
    assert_array_equal(G.gram(X, X[[*"cab"]], 1.0), G.gram(X, X, 1.0))
    with pytest.raises(TypeError, match="labels would be lost"):
        G.field(X, X, 1.0, weights=X["a"])


def test_subnormal_numbers_survive_the_threads_of_xla():
    p, q, true = tiny_burg()
    with jax.enable_x64():
        assert_allclose(jax.jit(bregkit.jax.wrap(burg).divergence)(p, q), true, rtol=4e-15)
    for dtype in jnp.float32, jnp.bfloat16:
        found = jax.jit(KL.divergence)(np.ones(1, dtype), np.full(1, 2.0**-130, dtype))
        assert_allclose(float(found), 130 * np.log(2) - 1, rtol=4e-3)
    # An integer makes the module work in float64, and the result is then narrowed.
    small = jax.jit(KL.divergence)(np.zeros(1, "i4"), np.full(1, 2.0**-130, "f4"))
    assert float(small) == 2.0**-130


@pytest.mark.parametrize("dtype", [jnp.float16, jnp.bfloat16])
def test_a_target_in_half_precision_is_the_point_that_it_rounds(dtype):
    theta = jnp.asarray(THETA + 60)
    loss = jax.jit(KL.fenchel_young_loss)(theta, jax.nn.softmax(theta).astype(dtype))
    assert 0 <= loss.min() <= loss.max() < 1e-4


def test_class_labels_are_refused_under_vmap():
    labels = jnp.array([[0, 1, 0], [1, 0, 0]])
    with pytest.raises(ValueError, match="class labels"):
        jax.vmap(KL.fenchel_young_loss)(jnp.ones((2, 3, 3)), labels)
    assert_allclose(jax.vmap(KL.fenchel_young_loss)(jnp.ones((2, 3)), labels), np.log(3))


def test_traced_values_inside_options():
    G, X = bregkit.jax.wrap(gaussian_kernel), THETA[0]

    def work(module, h):
        kernel = {"target_kernel": gaussian_kernel, "target_params": {"h": h}}
        return module.qmi(X, X[:, 0], 1.0, weights=[h, 1, 1, 2], **kernel)

    assert_allclose(jax.jit(partial(work, G))(0.5), work(gaussian_kernel, 0.5), rtol=1e-5)
    slope = (work(gaussian_kernel, 0.5001) - work(gaussian_kernel, 0.4999)) / 0.0002
    assert_allclose(jax.jit(jax.grad(partial(work, G)))(0.5), slope, rtol=1e-2)
