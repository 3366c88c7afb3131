"""The back end on the frameworks' own operations, against numba's kernels in float64."""

import subprocess
import sys
from functools import partial

import jax
import numpy as np
import pytest
import torch
from derivative_cases import inputs, module_of, of_floats
from native_cases import DEVICES, RNG, agree, both, outcome, without_numba  # noqa: F401

import bregkit.jax
import bregkit.torch
from bregkit.generated import shannon, tsallis

KINDS = ["shannon", "tsallis", "fermi_dirac", "burg", "separable"]


def smooth_inputs(kind, function):
    given = inputs(module_of(kind), function)
    if kind == "burg" and function in ("inverse_mirror_map", "conjugate", "primal"):
        given[0] = -given[0]
    return given


@pytest.mark.parametrize("kind", KINDS)
def test_every_function_and_its_gradients(kind, subtests):
    for function in of_floats(module_of(kind)):
        with subtests.test(function):
            for dtype in torch.float32, torch.float64:
                agree(kind, function, smooth_inputs(kind, function), dtype, "cpu")


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32, torch.float64])
@pytest.mark.parametrize("kind", ["shannon", "burg", "fermi_dirac", "hellinger"])
def test_close_points_keep_their_digits(kind, dtype, device):
    q = RNG(0).uniform(0.01, 0.9, (200, 1))
    p = q * (1 + RNG(1).normal(size=q.shape) * np.geomspace(1e-15, 0.02, 200)[:, None])
    agree(kind, "divergence", [p, q], dtype, device, ulps=64 if dtype.itemsize > 2 else 1, floor=0)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("function", ["divergence", "jensen_divergence"])
def test_far_points_are_redone_in_a_wider_type(function, device):
    p, q = np.float32([[1e-30, 1e30, 2e-38, 0], [1e30, 1e-6, 0.5, 0.25]])[:, :, None]
    ours, theirs = both("shannon", function)
    found = ours(torch.tensor(p, device=device), torch.tensor(q, device=device))
    torch.testing.assert_close(found.cpu(), theirs(torch.tensor(p), q), rtol=1e-6, atol=0)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("alpha", [0.5, 1.0, 1.001, 1.25, 1.5, 2.0, 3.0])
@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_the_simplex_at_any_temperature(alpha, scale, device):
    theta = torch.tensor(RNG(0).normal(size=(6, 300)) * scale).float()
    theta[0, ::2], theta[1, :5], theta[2] = -torch.inf, -1e30, 7
    y = torch.eye(300)[5::2][:6]
    for function, rest in ("simplex_map", []), ("fenchel_young_loss", [y]):
        ours, theirs = both("tsallis", function)
        found = ours(theta.to(device), *(x.to(device) for x in rest), alpha).cpu()
        true = theirs(theta.double(), *rest, alpha)
        torch.testing.assert_close(found.double(), true, rtol=2e-6, atol=4e-7)
        assert rest or alpha < 1.2 or ((found == 0) == (true == 0)).all()


@pytest.mark.parametrize("device", DEVICES)
def test_a_parameter_for_each_head(device):
    theta, alpha = RNG(0).normal(size=(2, 3, 4, 20)), np.reshape([1.25, 1.5, 2], (3, 1, 1))
    agree("tsallis", "simplex_map", [theta, alpha], torch.float32, device)


@pytest.mark.parametrize("function", ["divergence", "score", "simplex_map", "fenchel_young_loss"])
def test_a_parameter_for_each_entry_along_another_axis(function):
    *arrays, _ = (x.T for x in inputs(tsallis, function))
    arrays[1:] = [x[:, :1] for x in arrays[1:]]
    agree("tsallis", function, [*arrays, [[1.25], [1.5], [2.0]]], torch.float64, "cpu", axis=0)


@pytest.mark.parametrize("device", DEVICES)
def test_what_double_precision_cannot_settle_goes_to_numba(device):
    p, q = [-0.9999999999799093], [-0.9999999999763489]
    agree("hellinger", "jensen_divergence", [p, q], torch.float64, device, floor=0)


@pytest.mark.parametrize("function", ["simplex_map", "simplex_conjugate", "log_simplex_map"])
def test_a_maximiser_moves_with_its_kink(function):
    agree("kinked", function, [[-0.2, 1.2, 2.9], 0.47], torch.float32, "cpu")


@pytest.mark.parametrize("kind", ["fermi_dirac", "hellinger"])
def test_small_entries_beside_an_infinite_slope_at_one(kind):
    theta = torch.tensor([[60.0, -20, -21], [300, 0.2, 0.1], [0, 1, 2]], dtype=torch.float64)
    torch.testing.assert_close(*(f(theta) for f in both(kind, "simplex_map")), rtol=1e-12, atol=0)


def test_options_and_batches():
    p, g, step = inputs(shannon, "mirror_step")
    agree("shannon", "mirror_step", [p, g, step], torch.float32, "cpu", simplex=True)
    agree(
        "shannon",
        "pairwise_divergence",
        [p.T, np.stack([p.T] * 2, 2)],
        torch.float32,
        "cpu",
        axis=0,
    )
    agree("shannon", "entropy", [0.25], torch.float32, "cpu")
    ours, theirs = both("tsallis", "simplex_map")
    theta, alpha = torch.tensor(g), torch.tensor([1.25, 1.5]).double()
    for transform in torch.vmap, lambda f: torch.vmap(torch.func.jacrev(f, (0, 1))):
        torch.testing.assert_close(transform(ours)(theta, alpha), transform(theirs)(theta, alpha))
    assert ours(torch.ones(0, 3), 1.5).shape == (0, 3)
    for alpha in np.linspace(1.1, 1.9, 7):  # more values than get programs of their own
        torch.testing.assert_close(ours(theta, alpha), theirs(theta, alpha))


def test_what_is_outside_the_domain_gives_nan():
    K, rows = bregkit.torch.wrap(tsallis, native=True), torch.tensor([[0.5, 0.5], [-0.5, 1.5]])
    assert K.entropy(rows, 1.5).isnan().tolist() == [False, True]
    assert K.fenchel_young_loss(rows, rows, 1.5).isnan().tolist() == [False, True]
    assert K.entropy(rows[0], torch.tensor([-1.0])).isnan()
    masked = torch.tensor([[0, -torch.inf], [-torch.inf, -torch.inf]], requires_grad=True)
    assert K.simplex_map(masked, 1.5).isnan().any(1).tolist() == [False, True]
    K.simplex_map(masked, 1.5, masked="zeros")[:, 0].sum().backward()
    assert not masked.grad.any()


def test_a_chain_through_the_boundary_has_its_gradient():
    z = torch.tensor([0.3, -torch.inf, 1.0], requires_grad=True)
    found = [torch.autograd.grad(f(z.softmax(-1)), z) for f in both("shannon", "entropy")]
    torch.testing.assert_close(*found)


def test_no_tensor_is_made_on_another_device():
    K, theta = bregkit.torch.wrap(tsallis), torch.ones(2, 5, device="meta", requires_grad=True)
    alpha = torch.ones(2, 1, device="meta", requires_grad=True)
    K.divergence(K.simplex_map(theta, alpha), [0.2] * 5, 1.5).sum().backward()
    assert (theta.grad.device.type, alpha.grad.shape) == ("meta", (2, 1))
    with pytest.raises(ValueError, match="meta device, but native=False"):
        bregkit.torch.wrap(shannon, native=False).potential(theta)


class Model(torch.nn.Module):
    def __init__(self, native):
        super().__init__()
        self.K, self.scale = bregkit.torch.wrap(tsallis, native), torch.nn.Parameter(torch.ones(()))

    def forward(self, x):
        p = self.K.simplex_map(x * self.scale, 1.5)
        return self.K.divergence(p, x.softmax(-1), 1.25)


def test_compiled_as_one_graph():
    given = [RNG(0).normal(size=(3, 7))]
    found = outcome(torch.compile(Model(True), fullgraph=True), given, torch.float32, "cpu")
    torch.testing.assert_close(found, outcome(Model(False), given, torch.float32, "cpu"))


LOAD = """
import sys, torch
sys.modules["bregkit"] = None
torch.save(torch.export.load("model.pt2").module()(torch.load("x.pt")), "y.pt")
"""


def test_an_exported_model_runs_without_bregkit(tmp_path):
    rows = ({0: torch.export.Dim("rows")},)
    exported = torch.export.export(Model(True), (torch.ones(3, 7),), dynamic_shapes=rows)
    torch.export.save(exported, tmp_path / "model.pt2")
    x = torch.tensor(RNG(0).normal(size=(5, 7))).float()
    x[0] *= 60  # its softmax is subnormal, which takes the careful pass
    torch.save(x, tmp_path / "x.pt")
    subprocess.run([sys.executable, "-c", LOAD], cwd=tmp_path, check=True)
    torch.testing.assert_close(torch.load(tmp_path / "y.pt"), Model(False)(x))


def test_onnx_keeps_the_digits_of_a_tail(tmp_path):
    import onnxruntime  # here, so that the other tests run on a machine that lacks it

    class Tails(Model):
        def forward(self, x):
            return self.K.log_simplex_map(x, 1.0), self.K.simplex_map(x / 30, 1.5)

    x, path = torch.tensor([[0.0, -20, -30], [1, 2, 3]]), tmp_path / "model.onnx"
    torch.onnx.export(Tails(True).eval(), (x,), path, input_names=["x"], verbose=False)
    found = onnxruntime.InferenceSession(path).run(None, {"x": x.numpy()})
    for ours, true in zip(found, Tails(False)(x), strict=True):
        np.testing.assert_allclose(ours, true, rtol=2e-6)


@pytest.mark.parametrize(
    ("kind", "function"),
    [("shannon", "divergence"), ("tsallis", "fenchel_young_loss"), ("separable", "primal")],
)
def test_jax(kind, function):
    given = [np.float32(x) for x in inputs(module_of(kind), function)]

    def both_ways(call, *given):
        value, pull_back = jax.vjp(call, *given)
        return value, *pull_back(value * 0 + 1)

    ours, theirs = (partial(both_ways, call) for call in both(kind, function, bregkit.jax))
    saved = jax.export.export(jax.jit(ours), platforms=["cpu", "cuda"])(*given).mlir_module()
    assert "callback" not in saved
    for x, y in zip(jax.jit(ours)(*given), theirs(*map(jax.numpy.asarray, given)), strict=True):
        assert x.dtype == np.float32
        np.testing.assert_allclose(x, y, rtol=1e-5, atol=1e-6)


def test_the_adapters_need_no_prover():
    code = "import sys; sys.modules.update(flint=None, z3=None); import bregkit.torch, bregkit.jax"
    subprocess.run([sys.executable, "-c", f"{code}, bregkit.generated.tsallis"], check=True)
