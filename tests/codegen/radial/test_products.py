"""Points in many dimensions, whose distances and moments come from matrix products."""

import sys

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from radial_cases import exact_gram, exact_profile, module, points

from bregkit.generated._runtime.radial import sweep

D = 75  # more than one run of coordinates, and ragged
gaussian = module("gaussian")


def layouts(n, d):
    z, centres = points(n, d), points(3, d, seed=1)
    outlier = z.copy()
    outlier[::50] *= 1e8
    return {
        "spread": z,
        "offset": z + 1e4,
        "outlier": outlier,
        "duplicates": z[np.arange(n) % 7],
        "clusters": centres[np.arange(n) % 3] + 1e-4 * z,
        "line": z[:, :1] * centres[0],
    }


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", layouts(1, 1))
def test_distances_keep_their_digits(layout, dtype):
    """The width is that of the nearest pairs, for which a product would cancel."""
    x, y = np.split(layouts(200, 700)[layout].astype(dtype), [2])
    h = 2.0**-9 if layout == "clusters" else 8.0
    with mpmath.workdps(30):
        true = exact_gram(exact_profile("cauchy", h), x, y[:12]).astype(float)
    error = abs(module("cauchy").gram(x, y, h, progress=max)[:, :12] - true)
    assert (error <= 8 * np.spacing(true.astype(dtype))).all()


@pytest.mark.parametrize("layout", layouts(1, 1))
def test_a_force_in_float32_is_within_ulps_of_its_terms(layout):
    x, h = layouts(300, D)[layout].astype(np.float32), 2.0**-10 if layout == "clusters" else 8.0
    gaps = x.astype(float) - x[:, None]
    terms = gaps * (2 / h**2 / (1 + (gaps**2).sum(2, keepdims=True) / h**2) ** 2)
    for y in x, x.copy():
        error = abs(module("cauchy").force(y, x, h, normalize=False) - terms.mean(1)).max(1)
        assert (error <= 8 * 2.0**-23 * abs(terms).mean(1).max(1)).all()


def everything(k, x, y, *given):
    u, v = abs(points(len(x), seed=3)), abs(points(len(y), seed=4))
    u[5], labels, raw = 0, np.arange(len(x)) % 3, {"normalize": False}
    target = {"target_kernel": gaussian, "target_params": {"h": 0.8}}
    yield k.gram(x, y, *given, progress=max)
    yield from k.gram_vjp(x, y, points(len(x), len(y)), *given)
    yield k.gram_matmul(x, x, points(len(x), 2), *given)
    yield k.mean_shift(x, x, *given, weights=u)
    yield from k.score_vjp(y, x, points(*y.shape), *given, weights=u)
    yield from k.log_field_vjp(y, x, v, *given, **raw)
    yield from k.mmd2_vjp(x, y, 1.0, *given, unbiased=True, x_weights=u, y_weights=v)
    yield from k.qmi(x, labels, *given, weights=u, grad=True, **raw)
    yield from k.qmi_vjp(x, x[:, :2], 1.0, *given, **target, **raw)


@pytest.mark.parametrize(
    ("kernel", "h"),
    [
        ("gaussian", 6.0),
        ("gaussian", 0.25),  # the fields underflow
        ("gaussian", 6 + points(D)),
        ("laplace", 6.0),
        ("sinc", 12.0),  # its slope has no quick form
    ],
)
def test_every_job_agrees_with_direct_sums(kernel, h, monkeypatch):
    k, x, y = module(kernel), points(150, D), points(37, D) + 0.3
    x[100:120] = x[7] + 1e-6 * points(20, D)
    x[140], y[:3] = x[3], x[6:9] + 1e-3
    found = [*everything(k, x, y, h)]
    monkeypatch.setattr(sys.modules[f"{k.fields.__package__}.products"], "LEAST_DIMENSION", D + 1)
    for index, (ours, direct) in enumerate(zip(found, everything(k, x, y, h), strict=True)):
        assert_allclose(ours, direct, 0, 1e-11 * np.max(abs(direct)), False, str(index))


def test_coordinates_of_any_size():
    x, y, k = points(150, D), points(140, D), module("laplace")
    for scale in 2.0**-600, 2.0**600:
        found = k.score(y * scale, np.vstack([x * scale, np.full(D, 1e300)]), 6 * scale)
        assert_allclose(found * scale, k.score(y, x, 6), 0, 1e-15)


def test_a_bad_query_spoils_only_its_row():
    x, y = points(300, D), points(140, D)
    good, y[9, 70] = gaussian.score(y, x, 6), np.nan
    good[9] = np.nan
    assert_allclose(gaussian.score(y, x, 6), good, 0, 1e-15)
    y[9, 70] = np.inf
    with pytest.raises(ValueError, match=r"Y\[9, 70\] = inf"):
        gaussian.score(y, x, 6)


def test_the_same_bits_on_any_number_of_threads(monkeypatch):
    x, y = points(400, D), points(300, D) + 1
    shared = gaussian.mmd2_vjp(x, y, 1.0, 6)
    monkeypatch.setattr(sweep.POOL, "threads", lambda: 1)
    monkeypatch.setattr(sweep, "_SLICE_WORK", 1)
    for pair in zip(shared, gaussian.mmd2_vjp(x, y, 1.0, 6), strict=True):
        assert_array_equal(*pair)
