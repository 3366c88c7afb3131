"""Divergences and mutual information whose means cancel, on NumPy arrays and on Dask's."""

import math

import dask.array as da
import mpmath
import numpy as np
import pytest
from pytest import approx
from radial_cases import exact_gram, exact_profile, exact_qmi, module, points

from bregkit.generated._runtime.radial import precise

gaussian = module("gaussian")
X, Y = points(24, 3), points(27, 3)
SPARSE = X * (X > 0.3)
CASES = {
    "one rounding, shuffled": (X, np.nextafter(X, 9)[::-1], 1.0),
    "a round trip": (X, X.astype("f4").astype(float), 1.5),
    "a shift, and one point apart": (X, np.vstack([X[1:], X[0] + 1e-6]) + 1e-13, 2.0),
    "repeated points": (X, np.vstack([X + 1e-12, X - 2e-12]), 1.0),
    "zeros that moved": (SPARSE, SPARSE + 1e-90, 1.0),
    "wide": (X, Y, 1e5),
    "wider than the floats": (X * 1e-60, Y * 1e-60, 1e20),
    "wide, with equal means": (X - X.mean(0), Y - Y.mean(0), 1e20),
    "wide and close": (X, np.nextafter(X, 9), 1e30),
}


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(250):
        yield


def near(expected, tolerance=1e-12):
    return approx(float(expected), rel=tolerance, abs=0)


def lazy(function, *arrays, **options):
    blocks = (da.from_array(x, len(x) // 2 + 1) for x in arrays)
    return function(*blocks, **options).compute(scheduler="sync")


def exact_divergences(profile, x, y, u=None, v=None):
    u, v = (np.ones(len(p)) if w is None else w for p, w in ((x, u), (y, v)))
    u, v = (np.array([*map(mpmath.mpf, w)]) / mpmath.fsum(w) for w in (u, v))
    first, second, cross = (
        a @ exact_gram(profile, p, q) @ b
        for p, a, q, b in ((x, u, x, u), (y, v, y, v), (x, u, y, v))
    )
    return first + second - 2 * cross, mpmath.log(first * second / cross**2)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("kernel", ["gaussian", "matern32", "epanechnikov", "stretched", "sinc"])
def test_close_samples_and_wide_kernels_need_no_integers(kernel, case, monkeypatch):
    (x, y, h), k = CASES[case], module(kernel)
    given = dict(zip(k.PARAMETERS, (h, 1.3), strict=False))
    euclidean, logarithmic = exact_divergences(exact_profile(kernel, *given.values()), x, y)
    monkeypatch.setattr("bregkit.generated._runtime.radial.refinement._MOST_POINTS", 0)
    assert k.mmd2(x, y, **given) == near(euclidean)
    assert k.cauchy_schwarz_divergence(x, y, **given) == near(logarithmic)
    if kernel in ("gaussian", "stretched"):
        assert lazy(k.mmd2, x, y, **given) == near(euclidean)
        assert lazy(k.cauchy_schwarz_divergence, x, y, **given) == near(logarithmic)


def test_weights_one_rounding_apart():
    u = abs(points(24))
    for y in (X, np.nextafter(X, 9)):
        options = {"h": 1.0, "x_weights": u, "y_weights": u * 3}
        expected = exact_divergences(exact_profile("gaussian", 1), X, y, u, u * 3)[0]
        assert gaussian.mmd2(X, y, **options) == near(expected)
        assert lazy(gaussian.mmd2, X, y, **options) == near(expected)


def test_two_quadrature_rules_for_one_distribution():
    (x, u), (y, v) = map(np.polynomial.legendre.leggauss, (20, 31))
    options = {"h": 1.0, "x_weights": u, "y_weights": v}
    expected = exact_divergences(exact_profile("gaussian", 1), x, y, u, v)[0]
    assert expected < 1e-28
    assert gaussian.mmd2(x, y, **options) == near(expected)
    assert lazy(gaussian.mmd2, x, y, **options) == near(expected)


def test_many_close_points(monkeypatch):
    """To leading order, steps δ give the mean of -δᵢ·∇²k·δⱼ."""
    x = points(700, 2)
    y = np.nextafter(x, points(700, 2, seed=1))
    gaps, steps = x[:, None] - x, y - x
    along = np.einsum("ijc,ic->ij", gaps, steps)
    expected = np.mean((steps @ steps.T + along * along.T) * np.exp(-(gaps**2).sum(2) / 2))
    monkeypatch.setattr(precise, "_on_integers", None)
    assert gaussian.mmd2(x, y[::-1], 1.0) == near(expected)
    monkeypatch.undo()
    assert lazy(gaussian.mmd2, x, y[::-1], h=1.0) == near(expected)


def test_roundings_of_repeated_points_do_not_average_out():
    x, y = (np.repeat([0.1, 0.8], [n, 4000 - n]) for n in (2000, 2020))
    expected = -2 * math.expm1(-((0.8 - 0.1) ** 2) / 2) / 200**2
    assert gaussian.mmd2(x, y, 1.0) == near(expected, 1e-14)
    assert lazy(gaussian.mmd2, x, y, h=1.0) == near(expected, 1e-14)


def test_the_unbiased_estimate_under_a_wide_kernel():
    profile = exact_profile("gaussian", 1e40)
    own = [(exact_gram(profile, x, x).sum() - len(x)) / len(x) / (len(x) - 1) for x in (X, Y)]
    expected = sum(own) - 2 * exact_gram(profile, X, Y).mean()
    assert gaussian.mmd2(X, Y, 1e40, unbiased=True) == near(expected)
    assert lazy(gaussian.mmd2, X, Y, h=1e40, unbiased=True) == near(expected)


def test_exact_zeros():
    x = points(300, 2)
    assert module("top_hat").mmd2(x, np.nextafter(x, 9), 1.0) == 0
    assert lazy(gaussian.mmd2, x, x[::-1], h=1.0) == 0
    z, labels = np.tile(x, (3, 1)), np.repeat([4, 5, 6], 300)
    assert gaussian.qmi(z, labels, 1.0) == 0 == lazy(gaussian.qmi, z, labels, h=1.0)
    whole = np.arange(200.0) ** 2  # the kernel is a parabola here, and the means are equal
    assert module("epanechnikov").mmd2(whole, 2 * whole.mean() - whole, 3e5) == 0


def test_past_the_last_digits_it_raises():
    """The first two moments are equal, and so are the third, which are zero."""
    side = np.arange(1.0, 101)
    x, y = (
        np.stack([np.r_[a, -a], np.r_[b, -b]], 1) for a, b in ((side, side**2), (side**2, side))
    )
    x, y = (np.vstack([p, p[:, ::-1] * [1, -1]]) for p in (x, y))
    with pytest.raises(ArithmeticError, match="cancel in more than 100 digits"):
        gaussian.mmd2(x, y, 1e35)


@pytest.mark.parametrize("width", [1.0, 1e12])
@pytest.mark.parametrize("continuous", [False, True])
def test_mutual_information_of_a_nearly_independent_target(width, continuous):
    z, t, w = (
        np.vstack([X, X + 1e-14 * Y[:24]]),
        np.repeat([0.0, 0.7], 24),
        np.tile(abs(X[:, 0]), 2),
    )
    options, target = {"h": width, "weights": w, "normalize": False}, (t[:, None] == t) * 1
    if continuous:
        options |= {"target_kernel": module("sinc"), "target_params": {"h": width}}
        target = exact_gram(exact_profile("sinc", width), t, t)
    expected = exact_qmi(exact_gram(exact_profile("gaussian", width), z, z), target, w)
    for form, value in zip(("euclidean", "cauchy_schwarz"), expected, strict=True):
        assert gaussian.qmi(z, t, form=form, **options) == near(value)
        assert lazy(gaussian.qmi, z, t, form=form, **options) == near(value)
