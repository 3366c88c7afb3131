"""Gradients of divergences and mutual information whose means cancel, against mpmath."""

from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from radial_cases import POSITIVE, a, declared, exact_gram, exact_profile, h, module, points, r

import bregkit as bk
from bregkit.codegen import kinds
from bregkit.generated._runtime.radial import gradients, precise

gaussian = module("gaussian")
X, Y = points(5, 2), points(6, 2)
SPARSE = X * (X > 0.3)
CASES = {
    "one rounding, shuffled": (X, np.nextafter(X, 9)[::-1], 1.0),
    "a shift": (X, X + 1e-7, 1.5),
    "zeros that moved": (SPARSE, SPARSE + 1e-90, 1.0),
    "wide, with equal means": (X - X.mean(0), Y - Y.mean(0), 1e6),
    "wide and close": (X, np.nextafter(X, 9), 1e30),
}


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(450):
        yield


@pytest.fixture(params=["integers", "words"])
def arithmetic(request, monkeypatch):
    monkeypatch.setattr(precise, "_LITTLE_WORK", 10**9 * (request.param == "integers"))


def exact(x):
    return np.vectorize(mpmath.mpf, [object])(np.asarray(x, float))


def slopes(f, *arguments):
    """Central differences in each entry of each argument."""
    step, arguments, found = mpmath.mpf(10) ** -130, [*map(exact, arguments)], []
    for k, x in enumerate(arguments):
        steps = np.eye(x.size, dtype=int).reshape(-1, *x.shape) * step
        ends = [[f(*arguments[:k], x + s * e, *arguments[k + 1 :]) for s in (1, -1)] for e in steps]
        found.append(np.reshape([float((u - v) / (2 * step)) for u, v in ends], x.shape))
    return found


def gram(kernel, x, y, width):
    return exact_gram(exact_profile(kernel, 1), x / width, y / width)


def combined(first, second, cross, logarithmic):
    return mpmath.log(first * second / cross**2) if logarithmic else first + second - 2 * cross


def divergence(kernel, logarithmic, u=None, v=None, unbiased=False):
    def f(x, y, width):
        own = [(p, exact(np.ones(len(p)) if w is None else w)) for p, w in ((x, u), (y, v))]

        def mean(i, j):
            (p, s), (q, t) = own[i], own[j]
            pairs = np.outer(s, t) * (1 - np.eye(len(p), len(q), dtype=int) * (unbiased and i == j))
            return (gram(kernel, p, q, width) * pairs).sum() / pairs.sum()

        return combined(mean(0, 0), mean(1, 1), mean(0, 1), logarithmic)

    return f


def check(found, true, tolerance=1e-12):
    for got, expected in zip(found, true, strict=True):
        assert_allclose(got, expected, 0, tolerance * abs(expected).max())


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "matern32"])
@pytest.mark.parametrize("name", ["mmd2", "cauchy_schwarz_divergence"])
def test_close_samples_and_wide_kernels(name, kernel, case):
    (x, y, width), k = CASES[case], module(kernel)
    true = slopes(divergence(kernel, name != "mmd2"), x, y, width)
    check(getattr(k, f"{name}_vjp")(x, y, 1, width), true)
    check([getattr(k, name)(x, y, width, grad=True)[1]], true[:1])


def test_weights_and_a_point_without_one(arithmetic):
    u = abs(points(5)) * [1, 1, 0, 1, 1]
    found = gaussian.cauchy_schwarz_divergence_vjp(X, X, 1, 1.0, x_weights=u, y_weights=u * 3)
    check(found, slopes(divergence("gaussian", True, u, u * 3), X, X, 1.0))


def test_a_width_that_is_rescaled_with_the_points(arithmetic):
    x, y, width = X * 1e-12, np.nextafter(X * 1e-12, 9), 1e-12
    check(gaussian.mmd2_vjp(x, y, 1, width), slopes(divergence("gaussian", False), x, y, width))


def test_the_unbiased_estimate(arithmetic):
    x, y = np.array([[0], [1e-9]]), np.array([[3e-9], [-2e-9], [5e-10]]) + 1e-24
    true = slopes(divergence("gaussian", False, unbiased=True), x, y, 1.0)
    check(gaussian.mmd2_vjp(x, y, 1, 1.0, unbiased=True), true)


def test_a_stationary_point_at_which_the_value_does_not_cancel():
    y, x = np.array([[-2.0], [2.0]]), np.array([[-1.0], [1.0]])
    f = divergence("gaussian", False)
    rest = mpmath.findroot(lambda t: -t * mpmath.exp(-2 * t * t) * 2
                           + (t - 2) * mpmath.exp(-((t - 2) ** 2) / 2)
                           + (t + 2) * mpmath.exp(-((t + 2) ** 2) / 2), 2)  # fmt: skip
    y = np.vstack([y, y * 40])  # half of the mass is out of reach, so the value is large
    x = np.vstack([x * float(rest) * (1 + 1e-13), x * 160])
    true = slopes(f, x, y, 1.0)[0]
    assert abs(true).max() < 1e-12 and gaussian.mmd2(x, y, 1.0) > 0.1
    check([gaussian.mmd2(x, y, 1.0, grad=True)[1]], [true])


def test_the_normaliser_has_its_share():
    def f(x, y, width):
        return divergence("gaussian", False)(x, y, width) / (2 * mpmath.pi * width * width)

    check(gaussian.euclidean_divergence_vjp(X, X + 1e-11, 1, 0.7), slopes(f, X, X + 1e-11, 0.7))


def test_a_width_for_each_dimension(arithmetic):
    x, widths = X + 1000, np.array([0.6, 1.7])
    for name in "mmd2", "cauchy_schwarz_divergence":
        true = slopes(divergence("gaussian", name != "mmd2"), x, x + 1e-10, widths)
        check(getattr(gaussian, f"{name}_vjp")(x, x + 1e-10, 1, widths), true)


@pytest.mark.parametrize("gap", [1e-3, 1e-7])
def test_float32(gap):
    x, y = X.astype("f4"), (X + gap).astype("f4")
    check(gaussian.mmd2_vjp(x, y, 1, 1.0), slopes(divergence("gaussian", False), x, y, 1.0), 3e-7)


def test_a_value_that_underflows_keeps_its_gradient():
    assert_allclose(gaussian.mmd2_vjp([0.0], [1e-200], 1, 1.0)[:2], [[-2e-200], [2e-200]], 1e-14)
    x = np.float32([0, 1.5])
    found = gaussian.mmd2_vjp(x, x + np.float32([1e-35, 0]), 1, 1.0)[0]
    assert_allclose(found, [-5e-36, 5e-36 * 1.25 * np.exp(-1.125)], 1e-6)


@pytest.mark.parametrize("form", ["euclidean", "cauchy_schwarz"])
@pytest.mark.parametrize("continuous", [False, True])
def test_a_nearly_independent_target(continuous, form, arithmetic):
    z, t = np.vstack([X[:3], X[:3] + 1e-13 * Y[:3]]), np.repeat([0.7, 0.0], 3)
    weights = np.tile(abs(X[:3, 0]), 2)
    w = exact(weights) / exact(weights).sum()

    def f(z, t, width):
        k = gram("gaussian", z, z, width)
        target = gram("cauchy", t, t, 1) if continuous else (labels[:, None] == labels) * 1
        means = w @ (k * target) @ w, (w @ k @ w) * (w @ target @ w), w @ ((k @ w) * (target @ w))
        return combined(*means, form != "euclidean")

    labels, options = t, {"form": form, "weights": weights, "normalize": False}
    if continuous:
        options |= {"target_kernel": module("cauchy"), "target_params": {"h": 1.0}}
    found, true = gaussian.qmi_vjp(z, t, 1, 0.8, **options), slopes(f, z, t, 0.8)
    check(found[:: 2 - continuous], true[:: 2 - continuous])


def test_many_close_points():
    """To leading order, steps δ give the gradient 2·Σⱼ ∇²k(xᵢ - xⱼ)·δⱼ/n²."""
    x = points(600, 3)
    y = np.nextafter(x, points(600, 3, seed=1))
    gaps, steps = x[:, None] - x, y - x
    k = np.exp(-(gaps**2).sum(2) / 2)
    true = np.einsum("ij,ijc->ic", k * np.einsum("ijc,jc->ij", gaps, steps), gaps) - k @ steps
    check([gaussian.mmd2(x, y[::-1], 1.0, grad=True)[1]], [2 * true / 600**2])


def test_ordinary_samples_stay_in_floats(monkeypatch):
    scaled = bk.Kernel(
        "scaled", a / (1 + (r / h) ** 2), distance=r, params={h: POSITIVE, a: POSITIVE}
    )
    monkeypatch.setattr(gradients, "refined", None)
    monkeypatch.setattr("bregkit.codegen.runtime.radial.gradients.refined", None)
    x, y = points(400, 2), points(400, 2, seed=1)
    for k, given in (gaussian, [1.0]), (gaussian, [1e-9]), (bk.compile(scaled), [1.0, 3.0]):
        k.cauchy_schwarz_divergence_vjp(x, y, 1, *given)
        k.mmd2_vjp(x, y, 1, *given, unbiased=True)
        k.qmi_vjp(x, y[:, 0] > 0, 1, *given, normalize=False)


def test_equal_samples_have_no_divergence_and_no_gradient():
    x = np.array([0.0, 6.5, 3.25]) / 3.46
    for width in np.linspace(0.5, 2, 20):
        value, gradient = gaussian.cauchy_schwarz_divergence(x, x[::-1], width, grad=True)
        assert value == 0 and not gradient.any()


def test_coincident_points_do_not_hide_a_pull_that_underflows():
    """This kernel is 0 at r = 0, so a sample's own mean is as small as that pull."""
    found = module("ring").renyi_entropy_vjp([0.0, 100.0], 1, 0.5, normalize=False)[0]
    assert_allclose(found, [-100, 100], 1e-11)


def test_a_force_next_to_a_cusp_on_a_line():
    by_query, by_sample, _ = module("laplace").force_vjp([1e-12], [0.0], 1, 0.5, normalize=False)
    assert_allclose([by_query, -by_sample], 4 * np.exp(-2e-12), 1e-15)


def test_a_slope_that_underflows_float32():
    found = gaussian.gram_vjp(np.float32([0]), np.float32([14 / 4096]), 1, 1 / 4096)[0]
    assert_allclose(found, 14 * 4096 * np.exp(-98), 1e-5)


def test_the_audit_finds_a_gradient_in_floats_out():
    def mmd2_vjp(x, y, v, width):
        own = [gaussian.information_potential_vjp(p, v, width, normalize=False) for p in (x, y)]
        cross = gaussian.cross_information_potential_vjp(x, y, 2 * v, width, normalize=False)
        return own[0][0] - cross[0], own[1][0] - cross[1], own[0][1] + own[1][1] - cross[2]

    for k, is_good in (SimpleNamespace(mmd2_vjp=mmd2_vjp), False), (gaussian, True):
        [found] = kinds.audit(declared("gaussian"), k, 20, ["float64"], ["mmd2_vjp"])
        assert (found.worst <= found.bound) == is_good
