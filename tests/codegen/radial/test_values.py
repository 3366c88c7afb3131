"""Every function of a kernel's module and its derivatives, against PyTorch's autograd."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from radial_cases import CATALOGUE, Plain, declared, exact_mass, module, points

WEIGHTS = {1: ["weights"], 2: ["x_weights", "y_weights"]}
AT_QUERIES = ("field", "log_field", "force", "score", "mean_shift")
OF_ONE = ("information_potential", "renyi_entropy")
OF_TWO = (
    "cross_information_potential",
    "euclidean_divergence",
    "cauchy_schwarz_divergence",
    "mmd2",
)
NORMALISED = {"field", "log_field", "force", "qmi", *OF_ONE, *OF_TWO} - {"mmd2"}
NO_MASS = ("cauchy", "imq", "sinc")  # in two dimensions
NAMES = (*CATALOGUE, "quadratic", "spline", "sinc", "sech")
D = 2


def tensors(*arrays):
    return [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in arrays]


def setting(name):
    """The parameters, and the plain functions with the mass and its gradient by quadrature."""
    given = (2.3, 3.5)[: len(declared(name).params)]
    if name in NO_MASS:
        return given, Plain(name, tensors(*given))
    mass, step = float(exact_mass(name, D, *given)), 1e-5
    slopes = [
        float(exact_mass(name, D, *(given + e)) - exact_mass(name, D, *(given - e))) / (2 * step)
        for e in step * np.eye(len(given))
    ]

    def linear(*values):
        return mass + sum(s * (v - g) for s, v, g in zip(slopes, values, given, strict=True))

    return given, Plain(name, tensors(*given), linear)


def close(got, expected, tolerance, what):
    expected = expected.detach().numpy()
    assert_allclose(got, expected, 0, tolerance * abs(expected).max() + 1e-14, err_msg=what)


def compare(k, name, arrays, given, options, plain, inputs, expected):
    """The value, `grad=True` and the vector-Jacobian product."""
    if name in NORMALISED:
        options = options | {"normalize": plain.mass is not None}
    close(getattr(k, name)(*arrays, *given, **options), expected, 1e-11, name)
    v = points(*expected.shape, seed=9)
    leaves = [x for x in (*inputs, *plain.parameters) if x is not None]
    wanted = torch.autograd.grad(expected, leaves, torch.tensor(v), materialize_grads=True)
    found = getattr(k, f"{name}_vjp")(*arrays, v, *given, **options)
    assert [c is None for c in found[: len(inputs)]] == [x is None for x in inputs]
    for index, pair in enumerate(zip([c for c in found if c is not None], wanted, strict=True)):
        close(*pair, 1e-7 if pair[1].ndim == 0 else 1e-10, f"{name}_vjp[{index}]")
    if expected.ndim == 0:
        value, gradient = getattr(k, name)(*arrays, *given, **options, grad=True)
        close(value, expected, 1e-11, name)
        close(gradient * v, wanted[0], 1e-10, name)


@pytest.mark.parametrize("kernel", NAMES)
def test_values_and_derivatives_agree_with_autograd(kernel):
    k, (given, plain) = module(kernel), setting(kernel)
    x, y = 0.6 * points(270, D), 0.6 * points(37, D) + 0.2  # more than one block, and ragged
    w = [abs(points(len(p), seed=1)) for p in (x, y)]
    cases = [(name, (y, x), {"weights": w[0]}) for name in AT_QUERIES]
    cases += [(name, (x,), {"weights": w[0]}) for name in OF_ONE]
    cases += [(name, (x, y), {"x_weights": w[0], "y_weights": w[1]}) for name in OF_TWO]
    cases += [("mmd2", (x, y), {"x_weights": w[0], "y_weights": w[1], "unbiased": True})]
    cases += [("gram", (x, y), {}), ("gram_matmul", (x, y, points(37, 3)), {})]
    for name, arrays, options in cases:
        inputs = tensors(*arrays)
        theirs = {key: o if o is True else torch.tensor(o) for key, o in options.items()}
        expected = getattr(plain, name)(*inputs, **theirs)
        compare(k, name, arrays, given, options, plain, inputs, expected)


@pytest.mark.parametrize("form", ["euclidean", "cauchy_schwarz"])
@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "sinc"])
def test_mutual_information_agrees_with_autograd(kernel, form):
    k, (given, plain) = module(kernel), setting(kernel)
    z, w = points(600, D), abs(points(600))
    codes = (2 * z[:, 0] + points(600, seed=2)).astype(int)
    labels = [("class", c) if c else None for c in codes.tolist()]
    [inputs] = tensors(z)
    expected = plain.qmi(
        inputs, torch.tensor(1.0 * (codes[:, None] == codes)), torch.tensor(w), form
    )
    compare(
        k, "qmi", (z, labels), given, {"weights": w, "form": form}, plain, [inputs, None], expected
    )

    t = z[:, :1] ** 2 + points(600, 1)
    inputs = tensors(z, t)
    second = Plain("matern32", [0.8], (lambda h: 4 * h / 3**0.5) if plain.mass else None)
    expected = plain.qmi(inputs[0], second.density(inputs[1], inputs[1]), torch.tensor(w), form)
    options = {
        "weights": w,
        "form": form,
        "target_kernel": module("matern32"),
        "target_params": {"h": 0.8},
    }
    compare(k, "qmi", (z, t), given, options, plain, inputs, expected)


@pytest.mark.parametrize("kernel", NAMES)
def test_gradients_agree_with_finite_differences(kernel):
    k, given = module(kernel), np.array((1.7, 3.5)[: len(declared(kernel).params)])
    x, y, dx, dp = points(30, D), points(20, D), points(30, D, seed=1), points(len(given))
    options = {"normalize": kernel not in NO_MASS}

    def along(t):
        return k.euclidean_divergence(x + t * dx, y, *(given + t * dp), **options)

    by_x, _, *by_parameters = k.euclidean_divergence_vjp(x, y, 1.0, *given, **options)
    slope = (by_x * dx).sum() + np.dot(by_parameters, dp)
    assert slope == pytest.approx((along(1e-6) - along(-1e-6)) / 2e-6, rel=1e-6)


@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "epanechnikov"])
def test_float32_gives_float32(kernel):
    k = module(kernel)
    x, y = points(700, 5).astype("f4"), points(90, 5).astype("f4")
    for name in (*AT_QUERIES, *OF_TWO, "gram"):
        got, expected = (getattr(k, name)(y.astype(t), x.astype(t), h=4.1) for t in ("f4", "f8"))
        assert got.dtype == np.float32
        assert_allclose(got, expected, 0, 2e-5 * abs(expected).max(), err_msg=name)


def test_one_array_as_queries_and_samples_uses_symmetry_to_the_same_effect():
    k, x, w = module("matern32"), points(800, 3), abs(points(800))
    for name in AT_QUERIES:
        function = getattr(k, name)
        assert_allclose(function(x, x, 1.0, weights=w), function(x.copy(), x, 1.0, weights=w), 1e-9)
    columns = points(800, 140)
    assert_allclose(k.gram_matmul(x, x, columns, 1.0), k.gram(x, x, 1.0) @ columns, 0, 1e-12)
    assert k.gram_matmul(x[:5], x, w, 1.0).shape == (5,)
