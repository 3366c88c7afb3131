"""Lazy results agree with the same functions on whole NumPy arrays."""

import os
import pkgutil
import sys
import time
from functools import partial
from importlib import import_module

import dask
import dask.array as da
import numpy as np
import pytest
import sympy as sp
from derivative_cases import of_floats
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_allclose

import bregkit as bk
from bregkit.dask.blocks import mapped
from bregkit.generated import (
    epanechnikov_kernel,
    gaussian_kernel,
    logdet,
    logsumexp,
    mahalanobis,
    normal,
    shannon,
)
from bregkit.generated._runtime.cpu.pool import POOL

rng = np.random.default_rng(0)
P, Q = rng.dirichlet(np.ones(5), (2, 7))
X, Y = rng.normal(size=(11, 2)), rng.normal(0.5, size=(7, 2))
WEIGHTS = np.r_[0, 0, 0, rng.random(8)]
LABELS = np.array([*"abcabbcaacb"])


def cut(x):
    """Uneven chunks along each axis, one of them empty."""
    return da.from_array(x, [(n // 3, 0, n - n // 3 - n // 4, n // 4) for n in x.shape])


def refuse(*_, **__):
    raise AssertionError("something was computed")


def check(function, *arrays, lazy=None, rtol=1e-12, **options):
    expected = function(*arrays, **options)
    given = [cut(x) if lazy is None or k in lazy else x for k, x in enumerate(arrays)]
    options |= {name: cut(x) for name, x in options.items() if name.endswith("weights")}
    with dask.config.set(scheduler=refuse):
        found = function(*given, **options)
    found, expected = (x if isinstance(x, tuple) else (x,) for x in (found, expected))
    for result, value, truth in zip(
        found, dask.compute(*found, scheduler="sync"), expected, strict=True
    ):
        assert (result.shape, result.dtype) == (truth.shape, truth.dtype)
        assert (np.shape(value), value.dtype) == (truth.shape, truth.dtype)
        assert_allclose(value, truth, rtol)


@pytest.mark.parametrize("name", of_floats(shannon))
def test_each_function_of_a_potential_is_lazy(name):
    function, count = getattr(shannon, name), shannon.SIGNATURES[name].count("(") - 1
    step = {"step": 0.5} if name == "mirror_step" else {}
    check(function, *[P, Q][:count], **step)


def test_no_function_of_the_catalogue_computes_its_arrays():
    for found in pkgutil.iter_modules(bk.generated.__path__):
        module = import_module(f"bregkit.generated.{found.name}")
        for name, signature in getattr(module, "SIGNATURES", {}).items():
            arrays = [da.ones((2, 2))] * (signature.count("(") - 1)
            arrays[-1] = arrays[-1][0] if name in ("qmi", "label_loss") else arrays[-1]
            numbers = [0.5] * (name == "mirror_step")
            numbers += [{"A": np.eye(2), "kappa": 0.5}.get(key, 1.5) for key in module.PARAMETERS]
            with dask.config.set(scheduler=refuse):
                assert isinstance(getattr(module, name)(*arrays, *numbers), da.Array)


def test_broadcasting_axes_and_mixed_arguments():
    check(shannon.divergence, P, Q[0], lazy=[0])
    check(shannon.divergence, P[:, None], Q, lazy=[1])
    check(shannon.divergence, P[:, :1], Q)
    check(shannon.divergence, P, 0.5, lazy=[0])
    check(shannon.divergence, P[0], Q[0])
    check(shannon.divergence, P[:0], Q[:0])
    check(shannon.entropy, P[:, :0])
    check(shannon.entropy, np.arange(6))
    check(shannon.mirror_map, np.array(0.5))
    check(shannon.divergence, P, Q, axis=0)
    check(shannon.simplex_map, np.stack([P, Q]), axis=1)
    check(shannon.mirror_step, P, Q, step=0.5, simplex=True)
    check(shannon.pairwise_divergence, np.stack([P, Q], 1), Q[:, :2], axis=0, lazy=[0])
    check(shannon.divergence, P.astype("f4"), 0.5, lazy=[0], rtol=1e-6)


def test_potentials_that_are_not_separable():
    A = np.eye(5) + 0.1
    check(mahalanobis.divergence, P, Q, A=A)
    check(mahalanobis.metric, P.T, A=A, axis=0)
    check(logsumexp.divergence, P.T, Q[:1].T, axis=0)
    check(normal.metric, -P[:, :2])
    S = np.eye(3) + np.einsum("bi,bj->bij", P[:, :3], P[:, :3])
    check(logdet.pairwise_divergence, S, S[:4] * 2)
    check(logdet.mirror_map, S)


def test_no_block_outgrows_the_chunk_size():
    wrapped = bk.dask.wrap(shannon)
    with dask.config.set({"array.chunk-size": "8 MiB", "scheduler": refuse}):
        tall = da.ones((20_000, 4), chunks=-1)
        by_columns = da.ones((10_000, 10_000), chunks=(-1, 100))
        results = (
            wrapped.pairwise_divergence(tall, np.ones((9000, 4))),
            wrapped.simplex_map(by_columns),
            wrapped.mirror_map(da.ones(10**8, chunks=10**7)),
            gaussian_kernel.gram(tall, tall, h=1),
            mahalanobis.metric(da.ones((10_000, 100)), A=np.eye(100)),
        )
    assert all(np.prod(x.chunksize) <= 2**20 for x in results)


@pytest.mark.parametrize("name", gaussian_kernel.SIGNATURES)
def test_each_function_of_a_kernel_is_lazy(name):
    function, signature = getattr(gaussian_kernel, name), gaussian_kernel.SIGNATURES[name]
    arrays = [Y, X, WEIGHTS[:, None] * X][: signature.count("(") - 1]
    arrays = [X, LABELS] if name == "qmi" else arrays
    check(function, *arrays, h=0.7)
    options = {"grad": True} if signature.endswith("()") else {}
    for key in {"weights", "y_weights"} & {*function.__kwdefaults__}:
        options[key] = WEIGHTS if len(arrays) > 1 else WEIGHTS[1:8]
    check(function, *(x[:, 0] if x.ndim == 2 else x for x in arrays), h=0.7, lazy=[0], **options)


def test_options_of_the_objectives():
    check(gaussian_kernel.mmd2, X, Y, h=2, unbiased=True, x_weights=WEIGHTS, grad=True)
    check(gaussian_kernel.information_potential, X, h=2, normalize=False, grad=True)
    check(gaussian_kernel.field, Y[:0], X, h=2)
    target = {"target_kernel": gaussian_kernel, "target_params": {"h": 0.5}}
    check(gaussian_kernel.qmi, X, X[:, ::-1] ** 2, h=1, grad=True, **target)
    check(gaussian_kernel.qmi, X, LABELS, h=1, grad=True, form="cauchy_schwarz", lazy=[0])
    assert 0 <= gaussian_kernel.mmd2(cut(X), X[::-1], h=1).compute() < 1e-15


@pytest.mark.parametrize("name", ["log_field", "score", "mean_shift", "cauchy_schwarz_divergence"])
def test_where_the_field_underflows(name):
    function, far = getattr(gaussian_kernel, name), Y + np.arange(7)[:, None] * 15
    assert gaussian_kernel.field(far, X, h=1)[-1] == 0
    check(function, far + 60 * name.endswith("divergence"), X, h=1, rtol=1e-11)
    check(function, far * 1e-30, X * 1e-30, h=1e-30, rtol=1e-11)


def test_blocks_outside_a_compact_support():
    for name in ("log_field", "score", "mean_shift"):
        check(getattr(epanechnikov_kernel, name), np.vstack([Y, [9, 9]]), X, h=1)


def test_bad_input(monkeypatch):
    p, field = cut(P), partial(gaussian_kernel.field, Y, h=1)
    for error, message, call in [
        (TypeError, "takes no out", lambda: shannon.entropy(p, out=np.empty(7))),
        (TypeError, "not lazy", lambda: shannon.entropy_vjp(p, np.ones(7))),
        (TypeError, "complex", lambda: shannon.entropy(p * 1j)),
        (ValueError, "do not broadcast", lambda: shannon.divergence(p, Q[:3])),
        (ValueError, "unknown size", lambda: shannon.entropy(p[p[:, 0] > 0.1])),
        (ValueError, "outside the domain", shannon.entropy(-p).compute),
        (ValueError, "differ in dimension", lambda: field(p)),
        (ValueError, "all zero", field(X, weights=da.zeros(11)).compute),
        (ValueError, r"outside \[0, oo", field(X, weights=-da.ones(11)).compute),
        (ValueError, "two samples", gaussian_kernel.mmd2(cut(X[:1]), Y, 1, True).compute),
    ]:
        with pytest.raises(error, match=message):
            call()
    monkeypatch.setitem(sys.modules, "bregkit.dask", None)
    with pytest.raises(TypeError, match=r"needs bregkit with its \[dask\] extra"):
        shannon.entropy(p)


def test_a_cluster_that_has_never_seen_the_potential_and_loses_a_worker(tmp_path):
    x = sp.Symbol("x")
    module = bk.compile(bk.Potential("unseen", -sp.sqrt(x), domain={x: sp.Interval(0, sp.oo)}))
    points, cache, fuse = rng.random((600, 3)), tmp_path / "cache", tmp_path / "fuse"

    def fatal(block, block_id):
        """Ends the first worker that gets the middle block."""
        if block_id[0] == 3 and not fuse.exists():
            fuse.touch()
            time.sleep(0.5)
            os._exit(1)
        return block

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            env={"BREGKIT_CACHE_DIR": str(cache)}, local_directory=str(tmp_path), silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):  # fmt: skip
        source = da.from_array(points, (100, 2))
        before = set(client.run(os.getpid).values())
        assert_allclose(module.entropy(source).compute(), np.sqrt(points).sum(1), 1e-14)
        assert any(cache.glob("*/unseen_*.py"))
        roots = module.entropy(source.map_blocks(fatal, meta=points[:0]))
        value, gradient = gaussian_kernel.renyi_entropy(roots, h=0.3, grad=True)
        wait(futures := client.compute([value, gradient]), timeout=240)
        expected = gaussian_kernel.renyi_entropy(np.sqrt(points).sum(1), h=0.3, grad=True)
        for found, truth in zip(client.gather(futures), expected, strict=True):
            assert_allclose(found, truth, 1e-10)
        assert before - set(client.run(os.getpid).values())


def test_tasks_that_fill_the_cores_keep_to_their_threads(monkeypatch):
    monkeypatch.setattr(POOL.limits, "threads", lambda: 4)

    def threads(blocks, scheduler):
        found = mapped(lambda x: x * POOL.threads(), "i", [(da.ones(blocks, chunks=1), "i")])
        return set(found.compute(scheduler=scheduler))

    assert (threads(4, "threads"), threads(2, "threads"), threads(4, "sync")) == ({1}, {4}, {4})


def test_class_labels_are_refused_whatever_their_sum():
    logits, labels = da.ones((3, 3), chunks=2), np.array([0, 1, 0])
    for y in labels, da.from_array(labels, 2):
        with pytest.raises(ValueError, match="class labels"):
            shannon.fenchel_young_loss(logits, y)
    assert_allclose(shannon.fenchel_young_loss(logits, np.eye(3, dtype=int)).compute(), np.log(3))
