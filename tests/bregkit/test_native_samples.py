"""Kernels on the frameworks' own operations, against numba's kernels in float64."""

from functools import partial

import jax
import mpmath
import numpy as np
import pytest
import torch
from radial_cases import declared, exact_gram, exact_profile, module, points
from torch.utils._python_dispatch import TorchDispatchMode

import bregkit.jax
import bregkit.pairs
import bregkit.torch

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
gaussian = module("gaussian")
native = bregkit.torch.wrap(gaussian, native=True)
VARIANTS = [*gaussian.SIGNATURES, "unbiased", "ratio", "target"]


@pytest.fixture(autouse=True)
def without_numba(request, monkeypatch):
    """Or a comparison with numba's kernels could not fail."""
    if "numba" not in request.node.name:
        monkeypatch.setattr("bregkit.torch.native.TooFewDigits", AssertionError("too few digits"))


@pytest.fixture
def by_products(monkeypatch):
    monkeypatch.setattr("bregkit.pairs._SMALL", 1)


def case(kernel, variant, x, y, *given, **options):
    """A function of a wrapped module and of all that has a gradient; and those arrays."""
    name = {"unbiased": "mmd2", "ratio": "qmi", "target": "qmi"}.get(variant, variant)
    n, m = x.shape[-2], y.shape[-2]
    u, v, labels = 0.1 + abs(points(n, seed=1)), 0.1 + abs(points(m, seed=2)), np.arange(n) % 3
    u[1] = v[1] = 0
    arrays, named = [x, y], {"weights": v}
    if name.startswith("gram"):
        arrays, named = [x, y, points(m, 2)][: 2 + (name != "gram")], {}
    elif module(kernel).SIGNATURES[name].startswith("(n,d),(m,d)"):
        named = {"x_weights": u, "y_weights": v}
    elif module(kernel).SIGNATURES[name].endswith("()"):
        arrays, named = [x, x[..., :2] ** 2][: 1 + (variant == "target")], {"weights": u}
    if "normalize" not in (getattr(module(kernel), name).__kwdefaults__ or ()):
        options.pop("normalize", None)
    options |= {"unbiased": {"unbiased": True}, "ratio": {"form": "cauchy_schwarz"}}.get(
        variant, {}
    )
    named |= dict(zip(module(kernel).PARAMETERS, given, strict=True))

    def function(wrapped, *values):
        own, rest = [*values[: len(arrays)]], dict(zip(named, values[len(arrays) :], strict=False))
        if variant == "target":
            rest |= {"target_kernel": module("laplace"), "target_params": {"h": values[-1]}}
        elif name == "qmi":
            own.append(labels)
        return getattr(wrapped, name)(*own, **rest, **options)

    return function, [*arrays, *named.values(), *[0.75] * (variant == "target")]


def outcome(function, given, dtype, device="cpu"):
    tensors = [torch.tensor(x, dtype=dtype).to(device).requires_grad_() for x in given]
    value = function(*tensors)
    v = torch.tensor(np.random.default_rng(0).integers(1, 9, value.shape) / 4).to(value)
    return [value, *torch.autograd.grad(value, tensors, v)]


def compare(found, true, dtype, ulps):
    """Relative to each result's largest entry."""
    info = torch.finfo(dtype)
    for index, (x, y) in enumerate(zip(found, true, strict=True)):
        y = y.detach().to(dtype).double()
        atol = max(ulps * info.eps * y.nan_to_num(0, 0, 0).abs().max().item(), info.tiny)
        np.testing.assert_allclose(
            torch.as_tensor(x).detach().cpu().double(), y, 0, atol, err_msg=str(index)
        )


def agree(kernel, variant, *arguments, dtype=torch.float32, device="cpu", ulps=2048, **options):
    function, given = case(kernel, variant, *arguments, **options)
    given = [torch.tensor(np.asarray(x, float)).to(dtype).double().numpy() for x in given]
    ours, theirs = (partial(function, bregkit.torch.wrap(module(kernel), k)) for k in (True, False))
    found = outcome(ours, given, dtype, device)
    assert {x.dtype for x in found} == {dtype}
    compare(found, outcome(theirs, given, torch.float64), dtype, ulps)


X, Y = points(9, 2), points(7, 2) + 0.5


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "quadratic"])
def test_values_and_gradients(kernel, variant, device):
    given = (1.5, 3.5)[: len(declared(kernel).params)]
    for dtype in torch.float32, torch.float64:
        agree(kernel, variant, X, Y, *given, dtype=dtype, device=device)


@pytest.mark.parametrize("variant", ["force", "mean_shift", "mmd2", "renyi_entropy"])
@pytest.mark.parametrize(
    ("kernel", "given", "normalize"),
    [
        ("sinc", [2.0], False),
        ("spline", [1.5], True),
        ("sech", [], True),
        ("beta", [3.0, 2.5], True),
    ],
)
def test_kernels_from_outside_the_catalogue(kernel, given, normalize, variant):
    agree(kernel, variant, X, Y, *given, normalize=normalize)


@pytest.mark.parametrize("variant", VARIANTS)
def test_batches_in_many_dimensions_with_a_width_for_each(variant, by_products):
    """Some points are equal or close, and all are far from the origin."""
    x, y = points(2, 12, 20), points(40, 20)
    x[:, 4:8], y[:3] = x[:, 3:4] + 1e-3 * points(4, 20), x[0, 2:5]
    x[:, -1] = x[:, 0]
    agree("matern32", variant, x + 100, y + 100, 4 + abs(points(20)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("layout", "most"), [("clusters", 12), ("duplicates", 2), ("curve", 50)])
def test_close_pairs_take_few_rounds(layout, most, dtype, by_products, monkeypatch):
    z, t = points(300, 20), np.linspace(0, 3, 300)[:, None]
    x = np.sin(t * z[0]) if layout == "curve" else z[np.arange(300) % 3]
    x, rounds = x + 1e-4 * z * (layout == "clusters"), []
    anchors = bregkit.pairs.Pairs._anchors
    monkeypatch.setattr(bregkit.pairs.Pairs, "_anchors", lambda *a: rounds.append(1) or anchors(*a))
    x, laplace = torch.tensor(x, dtype=dtype), module("laplace")
    found = bregkit.torch.wrap(laplace, True).gram(x, x, 0.01)
    true = laplace.gram(x.double().numpy(), x.double().numpy(), 0.01)
    compare([found], [torch.tensor(true)], dtype, 8)
    assert 0 < len(rounds) <= (most if dtype == torch.float64 else 12)


@pytest.mark.parametrize("variant", ["force", "score", "mean_shift", "mmd2"])
def test_a_cusp_on_a_line_with_shared_points(variant):
    x, y = X[:, :1].copy(), Y[:, :1]
    x[2], x[3] = y[2], y[3] + 1e-5
    agree("laplace", variant, x, y, 1.0, ulps=64)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("variant", ["gram", "score", "mmd2", "qmi"])
def test_half_precision(variant, dtype):
    agree("gaussian", variant, X, Y, 1.5, dtype=dtype, ulps=1)


def test_a_scaled_loss_keeps_a_gradient_that_float16_would_lose():
    x, y = (torch.tensor(z * 64, dtype=torch.float16) for z in (X, Y))
    [found] = torch.autograd.grad(
        native.mmd2(x.requires_grad_(), y, 4096.0), x, x.new_tensor(2**15)
    )
    true = gaussian.mmd2(x.detach().double().numpy(), y.double().numpy(), 4096.0, grad=True)[1]
    compare([found], [torch.tensor(true * 2**15)], torch.float16, 1)


@pytest.mark.parametrize(
    ("variant", "y", "h"),
    [
        ("mmd2", X + 1e-4, 1.0),
        ("cauchy_schwarz_divergence", X + 1e-4, 1.0),
        ("mmd2", Y, 1e3),
        ("qmi", Y, 300.0),
        ("log_field", Y + 15, 1.0),
        ("score", Y + 1000, 1.0),
    ],
)
def test_means_that_cancel_or_underflow(variant, y, h):
    function, given = case("gaussian", variant, X, y, h)
    given = [np.asarray(x, np.float32).astype(float) for x in given]
    given[-2] = given[-3] if y.shape == X.shape else given[-2]  # equal weights
    true = outcome(partial(function, bregkit.torch.wrap(gaussian)), given, torch.float64)
    found = outcome(partial(function, native), given, torch.float32)
    compare(found[:2], true[:2], torch.float32, 512)


def test_numba_takes_over_where_float64_cancels():
    k = exact_profile("gaussian", 1)
    with mpmath.workdps(60):
        y = X + 1e-12
        true = sum(c * exact_gram(k, a, b).mean() for c, a, b in [(1, X, X), (1, y, y), (-2, X, y)])
    assert native.mmd2(torch.tensor(X), y, 1.0).item() == pytest.approx(float(true), 1e-12, 0)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_units_do_not_matter(scale):
    agree("laplace", "score", X * scale, Y * scale, scale, ulps=64)


def test_points_too_close_for_their_squares():
    agree("laplace", "force", X * 1e-25, Y * 1e-25, 1.0, ulps=64)


def test_an_exponent_whose_first_form_cancels():
    k = module("quadratic")
    found = bregkit.torch.wrap(k, True).gram(torch.tensor(X), Y, 2.0, 500.0)
    compare([found], [torch.tensor(k.gram(X, Y, 2.0, 500.0))], torch.float64, 16)


def test_special_points():
    bump = bregkit.torch.wrap(module("epanechnikov"), native=True)
    y, x = torch.tensor([0.5, 9.0, torch.nan]), torch.tensor([0.0, 1.0, 1.2])
    for name in "field", "log_field", "force", "score", "mean_shift":
        true = getattr(module("epanechnikov"), name)(y.numpy(), x.numpy(), 1.0)
        np.testing.assert_allclose(getattr(bump, name)(y, x, 1.0), true, 1e-6, err_msg=name)
    assert native.field(y[:0], x, 1.0).shape == (0,)
    assert native.mmd2(x, x, -1.0).isnan() and native.mmd2(x, x + 1, 1, x_weights=-x).isnan()
    assert bregkit.torch.wrap(module("top_hat"), True).gram([0.0], torch.tensor([0.75]), 0.75) == 1


def test_errors_name_their_cause():
    x = torch.tensor(X)
    with pytest.raises(ValueError, match="Y has 2 and X has 1"):
        native.field(x, x[:, :1], 1.0)
    with pytest.raises(ValueError, match=r"weights has shape \(2,\), but there are 9"):
        native.field(x, x, 1.0, weights=x[0])
    with pytest.raises(ValueError, match="one for each of the 2 dimensions"):
        native.gram(x, x, x[:, 0])
    with pytest.raises(ValueError, match="no finite integral"):
        bregkit.torch.wrap(module("imq"), True).field(x, x, 1.0)


def test_neither_autocast_nor_a_lower_precision_reaches_the_products(by_products):
    x, y = (torch.tensor(points(n, 64), dtype=torch.float32) for n in (40, 50))
    true = native.force(x.double(), y.double(), 8.0, normalize=False)
    with torch.autocast("cpu"):
        compare([native.force(x, y, 8.0, normalize=False)], [true], torch.float32, 16)
    torch.set_float32_matmul_precision("medium")
    try:
        compare([native.force(x, y, 8.0, normalize=False)], [true], torch.float32, 16)
    finally:
        torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize("d", [8, 300])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_meta_device_holds_no_more_than_a_table(variant, d, monkeypatch):
    function, given = case(
        "gaussian", variant, np.zeros((3000, d)), np.zeros((2500, d)), np.ones(d)
    )
    sizes, run = [], bregkit.torch.native.Torch.run

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            result = operator(*args, **kwargs or {})
            sizes.append(result.numel() if torch.is_tensor(result) else 0)
            return result

    def watched(*arguments):
        with Watch():
            return run(*arguments)

    monkeypatch.setattr(bregkit.torch.native.Torch, "run", watched)
    found = outcome(partial(function, bregkit.torch.wrap(gaussian)), given, torch.float32, "meta")
    assert 2500**2 <= max(sizes) <= 3000**2
    assert [x.shape for x in found[1:]] == [np.shape(x) for x in given]
    assert all(x.is_meta for x in found)


@pytest.mark.parametrize("d", [2, 20])
def test_torch_compile(d, monkeypatch, by_products):
    """Inductor would take a minute over the program."""
    traced = partial(torch.compile, backend="aot_eager")
    monkeypatch.setattr("bregkit.torch.native._compiled", traced)
    function, given = case("gaussian", "field", points(2, 9, d), points(9, d), 4.0)
    compiled = traced(partial(function, native), fullgraph=True)
    true = outcome(partial(function, bregkit.torch.wrap(gaussian)), given, torch.float64)
    compare(outcome(compiled, given, torch.float32), true, torch.float32, 256)


@pytest.mark.parametrize("d", [2, 20])
def test_an_exported_model_has_only_standard_operators(d, by_products):
    class Loss(torch.nn.Module):
        def forward(self, x, y):
            return native.mmd2(x, y, 3.0)

    x, y = (torch.tensor(points(2, 9, d, seed=k), dtype=torch.float32) for k in (0, 1))
    exported = torch.export.export(Loss(), (x, y))
    assert "bregkit" not in exported.graph_module.code
    for other in y, x + 1e-3:  # the second needs the careful program, and has close pairs
        true = gaussian.mmd2(x.double().numpy(), other.double().numpy(), 3.0)
        compare([exported.module()(x, other)], [torch.tensor(true)], torch.float32, 256)


@pytest.mark.parametrize("variant", ["gram_matmul", "score", "unbiased", "target"])
@pytest.mark.parametrize("d", [2, 20])
def test_jax_under_jit_and_export(variant, d, by_products):
    x, y = points(2, 9, d), points(7, d)
    y[0] = x[0, 2] + 1e-3
    function, given = case("laplace", variant, x, y, 4.0)
    given = [np.asarray(x, np.float32) for x in given]
    true = outcome(partial(function, bregkit.torch.wrap(module("laplace"))), given, torch.float64)

    def both(*values):
        value, pull = jax.vjp(partial(function, bregkit.jax.wrap(module("laplace"), True)), *values)
        return value, *pull(np.random.default_rng(0).integers(1, 9, value.shape).astype("f4") / 4)

    exported = jax.export.export(jax.jit(both))(*given)
    assert "callback" not in exported.mlir_module()
    compare(map(np.array, exported.call(*given)), true, torch.float32, 1024)


def test_jax_exports_any_number_of_samples():
    wrapped = bregkit.jax.wrap(gaussian, native=True)
    shapes = jax.export.symbolic_args_specs((np.ones((2, 20), "f4"),) * 2, ("n, 20", "m, 20"))
    exported = jax.export.export(jax.jit(jax.grad(partial(wrapped.mmd2, h=4.0))))(*shapes)
    x, y = points(9, 20).astype("f4"), points(5, 20).astype("f4")
    true = gaussian.mmd2(x.astype(float), y, 4.0, grad=True)[1]
    compare([np.array(exported.call(x, y))], [torch.tensor(true)], torch.float32, 64)


def test_onnx_redoes_close_pairs(tmp_path):
    import onnxruntime  # here, so that the other tests run on a machine that lacks it

    class Gram(torch.nn.Module):
        def forward(self, x, y):
            return bregkit.torch.wrap(module("laplace"), True).gram(x, y, 0.01)

    x, y, path = points(3, 20).astype("f4"), points(7, 20).astype("f4"), tmp_path / "model.onnx"
    y[1], y[2] = x[1], x[2] + 1e-3
    tensors = torch.tensor(x), torch.tensor(y)
    torch.onnx.export(Gram().eval(), tensors, path, input_names=["x", "y"], verbose=False)
    found = onnxruntime.InferenceSession(path).run(None, {"x": x, "y": y})
    compare(
        found, [torch.tensor(module("laplace").gram(x.astype(float), y, 0.01))], torch.float32, 8
    )
