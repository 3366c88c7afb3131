"""Where the textbook formulas fail: far queries, close samples, extreme widths, cusps."""

import json
import math
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from radial_cases import CATALOGUE, declared, exact_mass, exact_profile, module, points

from bregkit.codegen import kinds

CASES = json.loads((Path(__file__).parents[2] / "cases" / "values.json").read_text())["cases"]
gaussian, laplace = module("gaussian"), module("laplace")


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(120):
        yield


def near(expected, tolerance=1e-13):
    return approx(float(expected), rel=tolerance, abs=0)


def exact(x):
    return [mpmath.matrix(row) for row in np.reshape(x, (len(x), -1)).tolist()]


def exact_mean(k, x, y, hollow=False):
    terms = [
        k(mpmath.norm(p - q))
        for i, p in enumerate(exact(x))
        for j, q in enumerate(exact(y))
        if not hollow or i != j
    ]
    return mpmath.fsum(terms) / len(terms)


def test_published_cases():
    [potential], [mmd] = (
        [case for case in CASES if case["operation"] == name]
        for name in ("information_potential", "mmd")
    )
    x, h = potential["inputs"].values()
    assert gaussian.information_potential(x, h=h) == near(potential["right"], 1e-15)
    x, y, h, unbiased = mmd["inputs"].values()
    assert gaussian.mmd2(x, y, h=h, unbiased=unbiased) == near(mmd["right"], 2e-15)


def test_two_gaussians_on_the_line():
    """One point stands for a Gaussian of unit variance when h = √2."""
    x, y, h = [0.0], [1.5], math.sqrt(2)
    expected = -math.expm1(-(1.5**2) / 4) / math.sqrt(math.pi)
    assert gaussian.euclidean_divergence(x, y, h) == near(expected)
    assert gaussian.cauchy_schwarz_divergence(x, y, h) == near(1.5**2 / 2)


@pytest.mark.parametrize(
    ("kernel", "far"),
    [
        ("gaussian", 70),
        ("gaussian", 1e7),
        ("laplace", 2e3),
        ("matern32", 1e5),
        ("cauchy", 1e170),
        ("sech", 900),
    ],
)
def test_a_query_far_from_every_sample(kernel, far):
    given = (1.5,)[: len(declared(kernel).params)]
    k, profile, x = module(kernel), exact_profile(kernel, *given), points(6, 1)
    y = np.array([[far], [0.3]])
    gaps = [mpmath.mpf(far) - p for p in x[:, 0].tolist()]
    values = [*map(profile, gaps)]
    slopes = [mpmath.diff(profile, r, h=max(1, far / 1e20) * mpmath.mpf(10) ** -40) for r in gaps]
    assert k.field(y, x, *given)[0] == 0
    log_field = mpmath.log(sum(values) / 6 / exact_mass(kernel, 1, *given))
    assert k.log_field(y, x, *given)[0] == near(log_field)
    assert k.score(y, x, *given)[0, 0] == near(sum(slopes) / sum(values), 1e-12)
    pull = sum(s / r for s, r in zip(slopes, gaps, strict=True))
    assert k.mean_shift(y, x, *given)[0, 0] == near(-sum(slopes) / pull, 1e-12)
    assert k.log_field_vjp(y, x, [1, 0], *given)[0][0, 0] == near(sum(slopes) / sum(values), 1e-12)
    own, cross = exact_mean(profile, x, x), sum(values) / 6
    value, gradient = k.cauchy_schwarz_divergence(y[:1], x, *given, grad=True)
    assert value == near(mpmath.log(own * profile(0) / cross**2))
    assert gradient[0, 0] == near(-2 * sum(slopes) / sum(values), 1e-12)


def test_an_exponent_beyond_the_floats():
    x = [0.0, 1.0, 3.0]
    assert gaussian.log_field([1e200], x, 1)[0] == -np.inf
    assert gaussian.score([1e200], x, 1)[0] == near(-1e200)
    assert_allclose(gaussian.mean_shift([0.75, 2.5], x, 1e-200), [0.25, 0.5])
    assert gaussian.cauchy_schwarz_divergence([1e200], x, 1) == np.inf


def test_a_sample_with_no_weight_does_not_hide_the_far_ones():
    got = gaussian.log_field([0.0], [0.0, 100.0], 1.0, weights=[0, 3], normalize=False)
    assert got[0] == near(-5000)


def test_derivatives_of_the_score_far_away():
    y, x, v = np.array([[60.0, 5.0]]), 0.05 * points(5, 2), points(1, 2)
    dy, dx, step = points(1, 2, seed=1), points(5, 2, seed=1), 1e-6
    for name in ("score", "mean_shift"):
        f = getattr(gaussian, name)
        by_y, by_x, by_h = getattr(gaussian, f"{name}_vjp")(y, x, v, 1.0)
        up, down = ((f(y + t * dy, x + t * dx, 1 + t) * v).sum() for t in (step, -step))
        assert (by_y * dy).sum() + (by_x * dx).sum() + by_h == near((up - down) / (2 * step), 1e-6)


@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "imq"])
@pytest.mark.parametrize(
    ("shift", "h"), [(1e-5, 1), (1e-10, 1), (2e-16, 1), (0.5, 1e6), (0.5, 1e25)]
)
def test_divergences_keep_their_digits(kernel, shift, h):
    k, profile, x = module(kernel), exact_profile(kernel, h), points(7, 2)
    y = (x + shift * points(7, 2, seed=1))[::-1]
    first, second, cross = (exact_mean(profile, *pair) for pair in ((x, x), (y, y), (x, y)))
    assert k.mmd2(x, y, h) == near(first + second - 2 * cross, 1e-12)
    assert k.cauchy_schwarz_divergence(x, y, h) == near(
        mpmath.log(first * second / cross**2), 1e-12
    )
    hollow = exact_mean(profile, x, x, True) + exact_mean(profile, y, y, True)
    assert k.mmd2(x, y, h, unbiased=True) == near(hollow - 2 * cross, 1e-10)


def test_mutual_information_keeps_its_digits_under_a_huge_width():
    """To leading order it is Σ p²·‖class mean - mean‖²/h²."""
    z, w, labels = points(300, 2), abs(points(300)), np.arange(300) % 3
    shares = w / w.sum()
    gaps = [(shares * (labels == c)) @ (z - shares @ z) for c in range(3)]
    got = gaussian.qmi(z, labels, 1e7, weights=w, normalize=False)
    assert got == near(np.square(gaps).sum() / 1e14, 1e-10)


def test_one_rounding_on_every_pair_does_not_average_out():
    x, shift = 100.0 * np.arange(2000), 2.0**-8
    assert gaussian.mmd2(x, x + shift, 1.0) == near(-math.expm1(-(shift**2) / 2) / 1000)


def test_one_point_moved_among_many():
    x = points(900, 3)
    y = x.copy()
    y[5, 0] = np.nextafter(y[5, 0], 9)
    expected = -2 * math.expm1(-((y[5, 0] - x[5, 0]) ** 2) / 2) / 900**2
    assert gaussian.mmd2(x, y, 1.0) == near(expected)


def test_close_samples_in_several_blocks():
    """To leading order, a common shift δ gives δ² times the mean of -∂²k."""
    x, shift = np.round(points(600) * 2**20) / 2**20, 2.0**-30
    squares = (x[:, None] - x) ** 2
    expected = shift**2 * np.mean((1 - squares) * np.exp(-squares / 2))
    assert gaussian.mmd2(x, x + shift, 1.0) == near(expected)
    single = gaussian.mmd2(x.astype("f4"), (x + 2.0**-12).astype("f4"), 1.0)
    assert single == near(expected * 2.0**36, 1e-6)


@pytest.mark.parametrize("kernel", CATALOGUE)
def test_equal_samples_are_at_no_distance(kernel):
    k, x, w = module(kernel), points(300, 2), abs(points(300))
    assert k.mmd2(x, x[::-1], 1.0) == 0
    assert k.cauchy_schwarz_divergence(x, np.vstack([x, x]), 1.0) == 0
    value, gradient = k.mmd2(x, x, 1.0, x_weights=w, y_weights=2 * w, grad=True)
    assert value == 0 and not gradient.any()


def test_a_kernel_that_is_not_positive_definite_is_not_clamped():
    assert module("top_hat").mmd2([0, 2], [1], h=1) == -0.5
    assert "not promised to be a distance" in " ".join(module("epanechnikov").__doc__.split())
    assert "never negative" in gaussian.__doc__
    assert "is finite in every dimension" in gaussian.__doc__


def test_the_unbiased_estimate_keeps_terms_far_below_the_diagonal():
    assert gaussian.mmd2([0, 20], [100, 120], h=1, unbiased=True) == near(2 * math.exp(-200))


@pytest.mark.parametrize("kernel", ["gaussian", "laplace"])
@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
def test_extreme_widths(kernel, scale):
    k, x, y = module(kernel), points(9, 3), points(4, 3)
    entropy, gradient = k.renyi_entropy(x, 1.5, grad=True)
    got = k.renyi_entropy(x * scale, 1.5 * scale, grad=True)
    assert got[0] == near(entropy + 3 * math.log(scale))
    assert_allclose(got[1] * scale, gradient, 1e-12)
    assert_allclose(k.mean_shift(y * scale, x * scale, scale) / scale, k.mean_shift(y, x, 1), 1e-12)
    by_h = k.renyi_entropy_vjp(x * scale, 1, 1.5 * scale)[1] * scale
    assert by_h == near(k.renyi_entropy_vjp(x, 1, 1.5)[1])


def test_a_constant_beyond_the_floats():
    x = points(5, 1000)
    assert gaussian.renyi_entropy(x, 1.0) == near(math.log(5) + 500 * math.log(2 * math.pi))
    assert gaussian.renyi_entropy(range(900), 1e-200) == near(
        math.log(900e-200 * math.sqrt(2 * math.pi))
    )
    y, h = np.full((1, 1000), 1 / 128), 2.0**-8  # e^5000 times e^-2000
    log_field = -2000 - 1000 * mpmath.log(h * mpmath.sqrt(2 * mpmath.pi))
    assert gaussian.log_field(y, 0 * y, h)[0] == near(log_field)
    y, h = np.full((1, 1000), 0.125), 0.0625 * 1.5
    field = mpmath.exp(-1000 * mpmath.mpf(8) / 9) / (h * mpmath.sqrt(2 * mpmath.pi)) ** 1000
    assert gaussian.field(y, 0 * y, h)[0] == near(field, 1e-12)
    assert gaussian.cross_information_potential(y, 0 * y, h) == near(field, 1e-12)


@pytest.mark.parametrize("kernel", ["sech", "spline", "quadratic", "matern32"])
@pytest.mark.parametrize("d", [1, 4])
def test_the_field_integrates_to_one(kernel, d):
    given, origin = (0.7, 3.5)[: len(declared(kernel).params)], np.zeros((1, d))
    mass = exact_mass(kernel, d, *given)
    assert module(kernel).field(origin, origin, *given)[0] == near(1 / mass, 2e-15)


def test_quadrature_in_a_thousand_dimensions():
    """∫ rⁿ⁻¹ sech r = 2 Γ(n) β(n), and Dirichlet's β(1000) is 1 to 400 digits."""
    mass = 4 * mpmath.pi**500 / mpmath.gamma(500) * mpmath.gamma(1000)
    assert module("sech").renyi_entropy(np.zeros((1, 1000))) == near(mpmath.log(mass), 1e-15)


def test_coincident_points_at_a_cusp():
    x = np.array([[0.0, 0.0], [0.0, 0.0], [3.0, 4.0]])
    assert_allclose(laplace.force(x[:1], x, 1, normalize=False)[0], x[2] / 15 * math.exp(-5))
    assert_array_equal(laplace.mean_shift(x, x, 1), 0 * x)
    assert_allclose(laplace.mean_shift(x[:1], x, 1, weights=[0, 0, 1])[0], x[2])
    assert all(np.isfinite(c).all() for c in laplace.force_vjp(x, x, x + 1, 1))
    assert laplace.force([1e-200], [0], 1, normalize=False)[0] == -1


def test_compact_support():
    k, y, x = module("epanechnikov"), [5.0, 0.5], [0.0, 1.0, 0.75]
    assert_array_equal(k.log_field(y, x, 1)[0], -np.inf)
    assert_allclose(k.mean_shift(y, x, 1), [0, 1 / 12])
    assert np.isnan(k.score(y, x, 1)[0]) and k.force(y, x, 1)[0] == 0
    assert k.cauchy_schwarz_divergence([0], [5], 1) == np.inf
    for h in np.random.default_rng(0).uniform(0.5, 9, 50):
        assert (k.gram([0], h - np.spacing(h) * np.arange(-2, 3), h) >= 0).all()
    assert_array_equal(module("top_hat").gram([0], [2, 3, 4], h=3), [[1, 1, 0]])


def test_a_removable_singularity():
    k = module("sinc")
    assert k.gram([0], [0], 2)[0, 0] == 1
    assert k.force([1e-7], [0], 1, normalize=False)[0] == near(-1e-7 / 3, 1e-14)
    assert k.mean_shift([0], [0, 1e-9], 1)[0] == near(5e-10)


def test_sums_of_many_terms_in_float32():
    x = points(100_000, 1).astype("f4")
    got, expected = (gaussian.field(x[:3].astype(t), x.astype(t), 1) for t in ("f4", "f8"))
    assert_allclose(got, expected, 2e-7)
    assert gaussian.field(x[:1] * 0, x * 0 + 1, 1)[0] == near(math.exp(-0.5) / math.tau**0.5, 1e-6)


@pytest.mark.parametrize("kernel", ["matern32", "epanechnikov", "sinc"])
def test_the_audit_finds_each_function_within_its_bound(kernel):
    findings = kinds.audit(declared(kernel), module(kernel), 25, ["float64"])
    assert len(findings) == 16
    assert all(f.worst <= f.bound for f in findings), findings


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_power_with_a_large_parameter_is_not_taken_apart(dtype):
    h, a, r = 2.0**-7, 150, 2.0**-8
    expected = -r / h**2 / (1 + (r / h) ** 2 / (2 * a))
    y, x = np.array([[r], [0]], dtype)
    assert module("quadratic").score(y, x, h, a)[0] == near(
        expected, 8 * float(np.finfo(dtype).eps)
    )
    assert module("butterworth").gram(y * 2**16, x, 200, 150)[0, 0] == near(1.28**-150, 1e-4)


def test_a_power_that_underflows_inside_its_support():
    k, r = module("beta"), 1 - 2.0**-20
    assert k.log_field([r], [0], 1, 100, normalize=False)[0] == near(100 * math.log1p(-r * r))
    assert k.score([r], [0], 1, 100)[0] == near(-200 * r / (1 - r * r))
    assert k.log_field([1, 2], [0], 1, 100).tolist() == [-math.inf] * 2


def test_the_slope_of_the_constant_at_a_removable_value_of_a_parameter():
    def log_field(a):
        return mpmath.log(
            (mpmath.exp(-1) - mpmath.exp(-a)) / (mpmath.sqrt(mpmath.pi) * (1 - 1 / mpmath.sqrt(a)))
        )

    step = mpmath.mpf(10) ** -30
    expected = (log_field(1 + step) - log_field(1 - step)) / (2 * step)
    assert module("ring").log_field_vjp([1], [0], [1], a=1)[2] == near(expected)


def test_an_outlier_whose_power_overflows_adds_nothing():
    _, gradient = module("steep").information_potential([0, 1, 1e7], 60, normalize=False, grad=True)
    assert_allclose(gradient, np.array([1, -1, 0]) * 2 * 60 / math.e / 9, rtol=1e-14)


def test_a_factor_beyond_the_floats():
    k, x = module("steep"), [0, -1]
    assert_allclose(k.mean_shift([1e7, 1e200], x, 60), [-1e7, -1e200], 1e-14)
    assert k.mean_shift([1e-9], [0, -1e-9], 60)[0] == near(-2e-9)
    k, y, x = module("butterworth"), [1e30], [0, -1e28]
    shares = np.array([1, 1.01**-60])
    assert k.log_field(y, x, 1, 60, normalize=False)[0] == near(
        math.log(shares.mean()) - 60 * math.log(1e30)
    )
    score = -60 * shares @ [1e-30, 1e-30 / 1.01] / shares.sum()
    assert k.score(y, x, 1, 60)[0] == near(score, 1e-12)


@pytest.mark.parametrize(("dtype", "r"), [("f4", 400), ("f8", 1e20)])
def test_a_denominator_that_overflows_is_not_taken_for_fading(dtype, r):
    y, x = np.array([[r], [0]], dtype)
    assert module("octic").score(y, x, progress=max)[0] == near(-8 / r, 1e-6)
    assert module("octic").force(y, x, normalize=False)[0] == near(-8 / r**9, 1e-6)


@pytest.mark.parametrize("h", [0.07, 1.9, 6.9, 3000])
def test_a_high_power_of_the_width(h):
    y, x = np.array([[0.9 * h], [0]], "f4")
    got = module("plateau").field(y, x, h, normalize=False, progress=max)
    assert got[0] == near(math.exp(-((y.item() / h) ** 50)), 1e-6)


@pytest.mark.parametrize(("dtype", "r"), [("f4", 1e10), ("f4", 3e9), ("f8", 1e80)])
def test_a_slope_that_underflows_before_the_force_does(dtype, r):
    y, x = np.array([[r, 1], [0, 0]], dtype)
    for progress in (None, max):
        got = module("cauchy").force(y, x, 1, normalize=False, progress=progress)
        assert got[0] == near(-2 / float(y[0]) ** 3, 2e-7 if dtype == "f4" else 1e-13)


def test_a_steep_factor_needs_no_integers(monkeypatch):
    k = module("steep")
    monkeypatch.setattr(
        sys.modules[type(k._KERNEL).__module__.replace(".radial.radial", ".radial.unbounded")],
        "_parts",
        None,
    )
    assert k.mean_shift([40.0], [0, -1, 1e-3], 200)[0] == near(1e-3 - 40)


def test_a_parameter_that_is_removable_and_moves_a_jump():
    def log_field(a):
        def k(r):
            return (mpmath.exp(-r) - mpmath.exp(-a * r)) / (a - 1)

        return mpmath.log(k(0.5) / mpmath.quad(k, [0, a]) / 2)

    step = mpmath.mpf(10) ** -20
    expected = (log_field(1 + step) - log_field(1 - step)) / (2 * step)
    assert module("cut_ring").log_field_vjp([0.5], [0], [1], a=1)[2] == near(expected)
