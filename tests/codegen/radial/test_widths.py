"""A width for each dimension, against sums that are written out, and against differences."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import bregkit as bk
from bregkit.generated import gaussian_kernel as gaussian

RNG = np.random.default_rng(0)
X, Y, H = RNG.normal(size=(7, 3)), RNG.normal(size=(5, 3)), np.array([0.7, 3.0, 1.3])
MASS = np.prod(H * np.sqrt(2 * np.pi))


def gram(a, b):
    return np.exp(-(((a[:, None] - b) / H) ** 2).sum(2) / 2)


@pytest.mark.parametrize("origin", [0, 1e12])
def test_values_are_those_of_the_anisotropic_gaussian(origin):
    x, y = X + origin, Y + origin
    K, gaps = gram(y, x), x - y[:, None]
    pull, own = (K[..., None] * gaps).mean(1), [gram(a, a).mean() for a in (x, y)]
    expected = {
        "gram": K,
        "field": K.mean(1) / MASS,
        "log_field": np.log(K.mean(1) / MASS),
        "force": pull / H**2 / MASS,
        "score": pull / H**2 / K.mean(1)[:, None],
        "mean_shift": pull / K.mean(1)[:, None],
        "mmd2": sum(own) - 2 * K.mean(),
        "euclidean_divergence": (sum(own) - 2 * K.mean()) / MASS,
        "cauchy_schwarz_divergence": np.log(np.prod(own) / K.mean() ** 2),
    }
    for name, value in expected.items():
        assert_allclose(getattr(gaussian, name)(y, x, H), value, rtol=1e-13, err_msg=name)
    assert_allclose(gaussian.renyi_entropy(x, H), np.log(MASS / own[0]), rtol=1e-14)
    assert gaussian.mmd2(x, x[::-1], H) == 0


def differences(f, x):
    steps = np.eye(x.size).reshape(-1, *x.shape) * 1e-6
    return np.reshape([(f(x + h) - f(x - h)) / 2e-6 for h in steps], x.shape)


@pytest.mark.parametrize("name", gaussian.SIGNATURES)
def test_cotangents_reach_each_width(name):
    rest = {"gram_matmul": [X, X[:, :2]], "qmi": [[0, 1, 1, 0, 2]]}.get(name, [X])
    rest = rest[: gaussian.SIGNATURES[name].count("(") - 2]
    function = getattr(gaussian, name)
    v = np.random.default_rng(1).normal(size=np.shape(function(Y, *rest, H)))
    to_y, *_, to_h = getattr(gaussian, f"{name}_vjp")(Y, *rest, v, H)
    close = {"rtol": 1e-6, "atol": 1e-9}
    assert_allclose(to_h, differences(lambda h: (v * function(Y, *rest, h)).sum(), H), **close)
    assert_allclose(to_y, differences(lambda y: (v * function(y, *rest, H)).sum(), Y), **close)
    if not v.ndim:
        assert_allclose(v * function(Y, *rest, H, grad=True)[1], to_y, rtol=1e-12)


def test_a_rate_is_a_width_with_another_power():
    r, g, a = sp.symbols("r gamma a")
    ranges = {g: sp.Interval.open(0, sp.oo), a: sp.Interval(1, 2)}
    module = bk.compile(bk.Kernel("rate", a * sp.exp(-g * r**2), distance=r, params=ranges))
    assert_allclose(module.field(Y, X, 0.5 / H**2, 1.5), gram(Y, X).mean(1) / MASS, rtol=1e-13)
    with pytest.raises(TypeError, match="a must be one real number: only a width"):
        module.field(Y, X, 1.0, [1, 1, 2])


def test_types_labels_and_errors():
    single = gaussian.field(Y.astype("f4"), X.astype("f4"), H)
    assert single.dtype == np.float32
    assert_allclose(single, gaussian.field(Y, X, H), rtol=1e-5)
    times = np.array([[2**60 + 1, 0], [2**60 + 4, 0]])
    assert_allclose(gaussian.gram(times, times, [3, 7])[0, 1], np.exp(-0.5), rtol=1e-14)
    frame, weights = pd.DataFrame(X, [*"tuvwxyz"], [*"abc"]), np.arange(7.0)
    h, w = pd.Series(H, frame.columns)[::-1], pd.Series(weights, frame.index)[::-1]
    found = gaussian.field(Y, frame, h, weights=w)
    assert_allclose(found, gaussian.field(Y, X, H, weights=weights), rtol=1e-15)
    with pytest.raises(ValueError, match=r"h\[1\] = 0.0 is outside"):
        gaussian.gram(X, Y, [1, 0, 1])
    with pytest.raises(ValueError, match="one for each of the 3 dimensions"):
        gaussian.gram(X, Y, [1, 1])
