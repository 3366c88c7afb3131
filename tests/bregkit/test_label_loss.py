"""`label_loss` and `LabelLoss`, through every interface."""

import itertools
import tracemalloc

import dask.array as da
import jax
import numba
import numpy as np
import pandas as pd
import pytest
import torch
from composite_oracle import exactly
from derivative_cases import inputs, module_of
from entmax import entmax15_loss
from numpy.testing import assert_allclose
from torch.testing import assert_close

import bregkit as bk
from bregkit.generated import shannon, tsallis

RNG = np.random.default_rng


@pytest.mark.parametrize("theta", [[0.3, -1, 1.2], [0, -50, -60], [-900, 0, -np.inf]])
@pytest.mark.parametrize("case", ["shannon", "tsallis 1.001", "tsallis 1.5", "fermi_dirac"])
def test_the_loss_and_its_gradient_keep_their_digits(case, theta):
    name, *parameters = case.split()
    module, parameters, theta = module_of(name), [*map(float, parameters)], np.float32(theta)
    value, (slopes, *_) = exactly(name, parameters, "label_loss", [theta], label=0)
    assert_allclose(module.label_loss(theta, 0, *parameters), value, 3e-6)
    by_theta, by_labels, *_ = module.label_loss_vjp(theta, 0, 1, *parameters)
    assert (by_theta.dtype, by_labels) == (np.float32, None)
    assert_allclose(by_theta, slopes, 0, 3e-6 * abs(slopes).max())


@pytest.mark.parametrize("n", [1, 7, 33, 1000])
@pytest.mark.parametrize("alpha", [1.0, 1.5, [[[1.0]], [[1.5]]]])
def test_it_is_the_loss_at_a_corner(alpha, n):
    theta, labels = RNG(0).normal(size=(2, n, 40)), RNG(1).integers(n, size=40)
    corners, v = np.eye(n)[labels].T, RNG(2).normal(size=(2, 40))
    true = tsallis.fenchel_young_loss(theta, corners, alpha, axis=1)
    assert_allclose(tsallis.label_loss(theta, labels, alpha, axis=1), true, 1e-13)
    found = tsallis.label_loss_vjp(theta, labels, v, alpha, axis=1)
    true = tsallis.fenchel_young_loss_vjp(theta, corners, v, alpha, axis=1)
    assert_allclose(found[0], true[0], 1e-12, 1e-15)
    assert_allclose(found[2], true[2], 1e-11, 1e-15)


def test_no_array_of_corners_is_made():
    theta, labels = np.zeros((400, 8000), np.float32), np.arange(400)
    for call in shannon.label_loss, lambda *x: tsallis.label_loss(*x, 1.5):
        call(theta[:1], labels[:1])
        tracemalloc.start()
        call(theta, labels)
        assert tracemalloc.get_traced_memory()[1] < theta.size
        tracemalloc.stop()


def test_labels_as_people_hold_them():
    theta, labels = RNG(0).normal(size=(4, 3)), np.array([2, 0, 1, 1])
    true = torch.nn.functional.cross_entropy(*map(torch.tensor, (theta, labels)), reduction="none")
    frame = pd.DataFrame(theta, [*"abcd"])
    for given in (
        (theta, labels.tolist()),
        (theta, labels.astype(float)),
        (theta, labels.astype(np.uint8)),
        (frame, pd.Series(labels, frame.index)[::-1]),
        (da.from_array(theta, 2), da.from_array(labels, 3)),
    ):
        assert_allclose(shannon.label_loss(*given), true, 1e-15)
    assert_allclose(numba.njit(lambda x, k: shannon.label_loss(x, k))(theta, labels), true, 1e-15)
    for bad in 3, -1, 0.5:
        with pytest.raises(ValueError, match=rf"labels\[1\] = {bad} is not a class from 0 to 2"):
            shannon.label_loss(theta[:2], [0, bad])
    with pytest.raises(ValueError, match=r"theta has shape \(4, 3\) and labels has shape \(2,\)"):
        shannon.label_loss(theta, [0, 1])
    with pytest.raises(TypeError, match="class labels are integers"):
        bk.torch.wrap(shannon).label_loss(torch.tensor(theta), torch.ones(4))


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("shape", [(6,), (5, 6), (4, 6, 3, 2)])
def test_the_layer_is_cross_entropy_for_shannon(shape, native):
    torch.manual_seed(0)
    x, k = torch.randn(shape, dtype=torch.float64, requires_grad=True), min(1, len(shape) - 1)
    labels = torch.randint(6, shape[:k] + shape[k + 1 :])
    soft, weight = torch.randn_like(x).softmax(k), torch.rand(6, dtype=torch.float64)
    settings = [None, weight], [0, 0.2], ["mean", "sum", "none"], [labels, soft]
    for weight, smoothing, reduction, target in itertools.product(*settings):
        options = {"weight": weight, "label_smoothing": smoothing, "reduction": reduction}
        options |= {"ignore_index": 2} if target is labels and len(shape) > 1 else {}
        layers = (
            bk.torch.LabelLoss(shannon, native=native, **options),
            torch.nn.CrossEntropyLoss(**options),
        )
        values = [layer(x, target) for layer in layers]
        assert_close(*values)
        assert_close(*(torch.autograd.grad(value.square().sum(), x) for value in values))


def test_the_layer_is_the_entmax_loss_and_learns_its_parameter():
    x, labels = torch.tensor(RNG(0).normal(size=(8, 5))).float(), torch.arange(8) % 5
    layer = bk.torch.LabelLoss(tsallis, alpha=torch.nn.Parameter(torch.tensor(1.5)))
    assert_close(layer(x, labels), entmax15_loss(x, labels, None).mean())
    layer(x, labels).backward()
    assert all(p.grad.abs() > 0 for p in layer.parameters())
    with pytest.raises(ValueError, match=r"integers of shape \(8,\) or probabilities"):
        layer(x, labels[:, None])


@pytest.mark.parametrize("kind", ["joint", "summed", "quadratic", "tsallis"])
def test_smoothing_gives_the_expected_loss(kind):
    module = module_of(kind)
    theta, *parameters = map(torch.tensor, inputs(module, "simplex_map"))
    n, parameters = theta.shape[1], dict(zip(module.PARAMETERS, parameters, strict=True))
    parameters |= {"alpha": torch.tensor([1.25, 1.5, 2])} if kind == "tsallis" else {}
    each = bk.torch.wrap(module).label_loss(theta, torch.arange(n)[:, None], **parameters)
    layer = bk.torch.LabelLoss(module, label_smoothing=0.25, reduction="none", **parameters)
    assert_close(layer(theta, torch.tensor([1, 1])), 0.75 * each[1] + 0.25 * each.mean(0))


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("kind", ["shannon", "tsallis", "summed"])
def test_derivatives_in_both_frameworks(kind, native):
    module, labels = module_of(kind), np.array([2, 0])
    theta, *parameters = inputs(module, "simplex_map")
    true = module.label_loss_vjp(theta, labels, 1.0, *parameters)
    loss = bk.torch.wrap(module, native).label_loss
    tensors = [torch.tensor(x, requires_grad=True) for x in (theta, *parameters)]
    assert torch.autograd.gradcheck(
        lambda x, *a: loss(x, labels, *a), tensors, check_forward_ad=True
    )
    assert native or torch.autograd.gradgradcheck(lambda x, *a: loss(x, labels, *a), tensors)
    each = jax.grad(lambda x, k: bk.jax.wrap(module, native).label_loss(x, k, *parameters))
    assert_allclose(jax.jit(jax.vmap(each))(theta, labels), true[0], 1e-5, 1e-7)


def test_the_layer_compiles_and_runs_in_half_precision():
    x, labels = torch.tensor(RNG(0).normal(size=(8, 5))).float(), torch.tensor([0, 4, -100, 1] * 2)
    true = torch.nn.functional.cross_entropy(x, labels)
    for native in False, True:
        layer = bk.torch.LabelLoss(shannon, native=native)
        assert_close(torch.compile(layer, fullgraph=True, backend="aot_eager")(x, labels), true)
        assert_close(layer(x.bfloat16(), labels), true.bfloat16())
    assert layer(x.to("meta"), labels.to("meta")).device.type == "meta"
    assert layer(x, labels + 1).isnan()


@pytest.mark.parametrize(
    ("logits", "target", "options"),
    [
        ([[1, 2], [-np.inf, -np.inf]], [0, -100], {}),
        ([[-1e9, 0, 0]], [[0.6, 0.4, 0]], {"weight": torch.tensor([0.0, 1, 1])}),
        ([[-1e9, 0, 1]] * 2, [0, 1], {"weight": torch.tensor([0.0, 1, 1]), "label_smoothing": 0.1}),
        ([[-np.inf, 0, 1]], [0], {"label_smoothing": 0.1}),
    ],
)
def test_the_layer_under_masks(logits, target, options):
    x, target = torch.tensor(logits, requires_grad=True), torch.tensor(target)
    layers = bk.torch.LabelLoss(shannon, **options), torch.nn.CrossEntropyLoss(**options)
    values = [layer(x, target) for layer in layers]
    assert_close(*values)
    ours, theirs = (torch.autograd.grad(value, x)[0] for value in values)
    assert_close(ours, theirs.nan_to_num())


def test_smoothing_compiles_with_a_parameter():
    x, labels = torch.tensor(RNG(0).normal(size=(4, 5))), torch.tensor([1, 2, -100, 0])
    for alpha in 1.5, torch.nn.Parameter(torch.tensor(1.5)):
        layer = bk.torch.LabelLoss(tsallis, alpha=alpha, label_smoothing=0.1)
        compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
        assert_close(compiled(x, labels), layer(x, labels))
    with pytest.raises(AttributeError, match="alpha is learnt"):
        layer.alpha = 2.0
    with torch.device("meta"):
        assert bk.torch.LabelLoss(tsallis, alpha=torch.nn.Parameter(torch.ones(3))).alpha.is_meta


def test_a_row_that_is_left_out_has_no_gradient_on_the_frameworks_own_operations():
    x = torch.tensor([[1.0, 2], [3, 4], [-torch.inf] * 2], requires_grad=True)
    bk.torch.wrap(shannon, native=True).label_loss(x, [0, -100, 0])[0].backward()
    assert x.grad[0].all() and not x.grad[1:].any()
