"""On the four CPU devices that conftest.py asks for, against the same formulas in jax.numpy."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose

import bregkit.jax
from bregkit.generated import gaussian_kernel, mahalanobis, shannon, tsallis

KL, K, G, M = map(bregkit.jax.wrap, (shannon, tsallis, gaussian_kernel, mahalanobis))
X, Y = np.random.default_rng(0).uniform(0.5, 2, (2, 8, 4)).astype(np.float32)


def eager(f):
    return f


MODES = pytest.mark.parametrize("mode", [AxisType.Auto, AxisType.Explicit])
STAGED = pytest.mark.parametrize("staged", [eager, jax.jit])


def kl(p, q):
    return (p * jnp.log(p / q) - p + q).sum(-1)


def tsallis_potential(p, alpha):
    return ((p**alpha - p) / (alpha * (alpha - 1))).sum(-1)


def gram(x, y, h):
    return jnp.exp(-((x[:, None] - y) ** 2).sum(-1) / (2 * h**2))


def same(ours, theirs):
    for a, b in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        assert_allclose(a, b, rtol=1e-4, atol=1e-5)
        assert jax.typeof(a).sharding.spec == jax.typeof(b).sharding.spec


def placed_alike(ours, theirs):
    assert_allclose(ours, theirs, atol=1e-5)
    assert ours.committed == theirs.committed
    assert ours.sharding.is_equivalent_to(theirs.sharding, ours.ndim)


@pytest.mark.parametrize(
    "transform", [eager, jax.vmap, lambda f: jax.vmap(jax.grad(f))], ids=["", "vmap", "grad"]
)
def test_eager_results_are_placed_as_those_of_jnp(transform):
    _, second, third, _ = jax.devices()
    rows = NamedSharding(jax.make_mesh((4,), ("i",), (AxisType.Auto,)), P("i"))
    for places in (None, None), (second, None), (None, second), (rows, rows):
        given = [*map(jax.device_put, (X, Y), places)]
        with jax.default_device(third):
            placed_alike(transform(KL.divergence)(*given), transform(kl)(*given))
    with pytest.raises(ValueError, match="incompatible devices"):
        transform(KL.divergence)(jax.device_put(X, second), jax.device_put(Y, third))


@MODES
@STAGED
@pytest.mark.parametrize("spec", [P("i"), P(None, "j"), P("i", "j")])
def test_sharded_inputs(mode, staged, spec):
    with jax.set_mesh(jax.make_mesh((2, 2), ("i", "j"), (mode, mode))):
        given = jax.device_put((X, Y), spec)

        def work(f):
            return f(*given), jax.vmap(f)(*given), jax.grad(lambda *x: f(*x).sum(), (0, 1))(*given)

        same(staged(lambda: work(KL.divergence))(), staged(lambda: work(kl))())
        table = staged(KL.pairwise_divergence)(*given)
    assert_allclose(table, kl(X[:, None], Y), atol=1e-5)


@pytest.mark.parametrize(
    ("ours", "theirs", "shared"),
    [
        (KL.divergence, kl, [Y[0]]),
        (K.potential, tsallis_potential, [np.float32(1.5)]),
        (M.potential, lambda p, A: (p @ A * p).sum(-1) / 2, [np.eye(4, dtype="f4") + 0.25]),
        (G.gram, gram, [Y, np.float32(0.8)]),
    ],
)
@pytest.mark.parametrize(("mode", "staged"), [(AxisType.Auto, jax.jit), (AxisType.Explicit, eager)])
def test_gradients_through_shard_map(mode, ours, theirs, shared, staged):
    mesh = jax.make_mesh((4,), ("i",), (mode,))
    specs = P("i"), *[P()] * len(shared)
    mapped = jax.shard_map(ours, mesh=mesh, in_specs=specs, out_specs=P("i"))

    def gradients(f):
        return jax.value_and_grad(lambda given: (f(*given) ** 2).sum())

    true = gradients(theirs)((X, *shared))
    with jax.set_mesh(mesh):
        found = staged(gradients(mapped))(jax.device_put((X, *shared), specs))
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol=1e-4, atol=1e-5), found, true)


def test_eager_shard_map_compiles_no_more_than_for_jnp(caplog):
    mesh, counts = jax.make_mesh((4,), ("i",), (AxisType.Auto,)), []
    for f in KL.mirror_map, jnp.log:
        mapped = jax.shard_map(f, mesh=mesh, in_specs=P("i"), out_specs=P("i"))
        assert_allclose(mapped(X) - mapped(Y), np.log(X / Y), atol=1e-6)
        caplog.clear()
        with jax.log_compiles():
            mapped(Y)
        counts.append(caplog.text.count("XLA compilation"))
    assert counts[0] <= counts[1]


def test_pmap():
    def gradient(f):
        each = jax.grad(lambda alpha, p: f(p, alpha).sum())
        return jax.pmap(lambda p: jax.lax.psum(each(1.5, p), "i"), "i")(X.reshape(4, 2, 4))

    same(gradient(K.potential), gradient(tsallis_potential))
