"""pandas labels, and integers that no float holds, in the functions, Dask and the methods."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from radial_cases import module, points

import bregkit as bk
from bregkit import smoothing
from bregkit.generated import burg, euclidean, mahalanobis, shannon

k, NOW = module("gaussian"), 1_700_000_000 * 10**9
rng = np.random.default_rng(0)


@pytest.mark.parametrize("name", k.SIGNATURES)
def test_times_in_nanoseconds_that_span_decades(name):
    """Two groups too far apart to feel each other may as well be nearer."""
    x, y, group = (
        rng.integers(-300, 300, (14, 2)),
        rng.integers(-300, 300, (14, 2)),
        np.arange(14) % 2,
    )
    function, signature = getattr(k, name), k.SIGNATURES[name]
    count = signature.count("d)") - signature.endswith("d)")
    others = {"gram_matmul": [points(14)], "qmi": [np.arange(14) % 3]}.get(name, [])
    far, close = ([p + group[:, None] * gap for p in (x, y)[:count]] for gap in (NOW, 1e6))
    expected = function(*close, *others, h=150.0)
    assert_allclose(function(*far, *others, h=150.0), expected, 1e-12)
    blocks = (da.from_array(p, 8) for p in far)
    assert_allclose(function(*blocks, *others, h=150.0).compute(scheduler="sync"), expected, 1e-12)
    v = np.ones_like(expected)
    found, truth = (getattr(k, f"{name}_vjp")(*p, *others, v, h=150.0) for p in (far, close))
    assert_allclose(found[0], truth[0], 1e-10)


def test_a_far_query_rounds_no_other():
    x = NOW + np.array([0, 1, 5])
    expected = k.score([2.0], [0.0, 1, 5], 2)[0]
    for y in (np.array([NOW + 2, -NOW]), [NOW + 2, 0.5], np.array([NOW + 2, 2**64 - 1], "u8")):
        assert k.score(y, x, 2)[0] == pytest.approx(expected, 1e-14)
    assert k.gram([float(NOW)], x, 1)[0, 1] == pytest.approx(np.exp(-0.5), 1e-15)
    with pytest.raises(TypeError, match="datetime64"):
        k.information_potential(x.astype("M8[ns]"), 1)


def test_integers_that_cancel_and_an_integer_target():
    x = rng.integers(0, 10**14, 40)
    expected = k.mmd2(x * 1.0, x + 1.0, 1e13)
    assert k.mmd2(x + NOW, x + NOW + 1, 1e13) == pytest.approx(expected, rel=1e-12, abs=0)
    found = k.mmd2(da.from_array(x + NOW, 25), x + NOW + 1, 1e13).compute(scheduler="sync")
    assert found == pytest.approx(expected, rel=1e-12, abs=0)
    z, t, second = points(40), x % 100, {"target_kernel": k, "target_params": {"h": 9.0}}
    assert k.qmi(z, t + NOW, 1, **second) == pytest.approx(k.qmi(z, t, 1, **second), 1e-13)


def test_dask_hands_over_integers_and_infinities():
    p = da.from_array(NOW + np.arange(6).reshape(2, 3), 2)
    assert_array_equal(euclidean.divergence(p, p + 100).compute(), [15000, 15000])
    assert euclidean.pairwise_divergence(p, p).compute()[0, 1] == 13.5
    outside = da.from_array(np.array([[-1, -1, 2.0], [-1, -1, -1]]), 2)
    assert_array_equal(burg.conjugate(outside).compute(), [np.inf, -3])


def test_the_methods_on_times_in_nanoseconds():
    x, y = rng.integers(0, 100, 40), rng.integers(20, 120, 30)
    for rule in (smoothing.median_rule, smoothing.silverman_rule):
        assert rule(k, x + NOW).h == pytest.approx(rule(k, x).h, 1e-14)
    found, expected = (smoothing.mmd_test(k, x + t, y + t, permutations=99) for t in (NOW, 0))
    assert found[:2] == pytest.approx(expected[:2], 1e-12)
    found, expected = (smoothing.find_modes(k, x + t, starts=y + t, h=5) for t in (NOW, 0))
    assert_array_equal(found.labels, expected.labels)


@pytest.mark.parametrize("lazy", [False, True])
def test_pandas_objects_meet_by_label(lazy):
    f = bk.dask.wrap(k) if lazy else k
    rows, x, y, w = [*"pqrstuv"], points(7, 3), points(5, 3), abs(points(7))
    X, Y = pd.DataFrame(x, rows, [*"abc"]), pd.DataFrame(y, columns=[*"abc"])
    W, labels = pd.Series(w, rows)[::-1], pd.Series([*"mmnnmnn"], rows)[::-1]
    for found, expected in [
        (f.mmd2(X, Y[[*"cab"]], 1), k.mmd2(x, y, 1)),
        (f.mmd2(X, Y[[*"cab"]], 1, x_weights=W), k.mmd2(x, y, 1, x_weights=w)),
        (f.force(Y, X[[*"cab"]], 1, weights=W), k.force(y, x, 1, weights=w)),
        (f.gram_matmul(Y, X, W, 1), k.gram_matmul(y, x, w, 1)),
        (f.qmi(X, labels, 1, weights=W), k.qmi(x, "mmnnmnn", 1, weights=w)),
        (f.gram(X["a"], X["a"][::-1], 1), k.gram(x[:, 0], x[::-1, 0], 1)),
    ]:
        assert_allclose(found, expected, 1e-12)
    with pytest.raises(ValueError, match="only one has 'c'"):
        f.gram(X, Y.rename(columns={"c": "d"}), 1)


def test_pandas_objects_in_cotangents_methods_and_other_kinds():
    X = pd.DataFrame(points(30, 2), [f"row {i}" for i in range(30)], ["a", "b"])
    with pytest.raises(ValueError, match="cotangent"):
        k.mmd2_vjp(X, X[["b", "a"]], 1.0, 1)
    assert smoothing.mmd_test(k, X, X[["b", "a"]], permutations=9).statistic == 0
    assert smoothing.qmi_projection(k, X, (X["b"] > 0)[::-1], restarts=0).matrix[1, 0] > 0.9
    found = smoothing.find_modes(k, X, weights=(X.index.to_series() == "row 0")[::-1] * 1.0, h=9)
    assert_allclose(found.modes, X[:1], atol=1e-4)
    p, A = abs(X).iloc[0], pd.DataFrame(np.diag([1.0, 5]), ["b", "a"], ["b", "a"])
    assert bk.dask.wrap(shannon).divergence(p, p[::-1]).compute() == 0
    assert bk.dask.wrap(mahalanobis).potential(p, A=A).compute() == mahalanobis.potential(p, A=A)
