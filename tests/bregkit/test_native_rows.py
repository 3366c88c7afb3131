"""Joint and summed potentials on the frameworks' own operations."""

from functools import partial

import jax
import mpmath as mp
import numpy as np
import pytest
import sympy as sp
import torch
from derivative_cases import inputs, module_of, of_floats
from native_cases import DEVICES, RNG, agree, both, outcome, without_numba  # noqa: F401

import bregkit.jax
import bregkit.torch
from bregkit.generated import logsumexp, normal, spherical

DUAL = "inverse_mirror_map", "primal", "conjugate"
LOGITS = RNG(0).normal(size=(2, 4, 30))
MASK = np.where(RNG(1).random((4, 30)) < 0.3, -np.inf, 0)
SHARES = RNG(2).dirichlet(np.ones(30), (2, 4))


def smooth_inputs(kind, function):
    given = inputs(module := module_of(kind), function)
    if function in DUAL:
        given[0] = module.mirror_map(*given)
    if kind == "shift" and function in DUAL:  # θ must add up to 1 in float32 too
        given[0] = np.array([[0.25, 0.125, 0.625]])
    return given


@pytest.mark.parametrize("kind", ["joint", "summed", "shift", "spherical"])
def test_every_function_and_its_gradients(kind, subtests):
    for function in {*of_floats(module_of(kind))} - {*DUAL * (kind == "spherical")}:
        with subtests.test(function):
            for dtype in torch.float32, torch.float64:
                agree(kind, function, smooth_inputs(kind, function), dtype, "cpu", ulps=256)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision(dtype, device):
    agree("logsumexp", "divergence", LOGITS * 5 + MASK, dtype, device, ulps=1)
    agree("spherical", "simplex_conjugate", LOGITS[:1], dtype, device, ulps=1)


TRUTHS = {
    "logsumexp": (lambda *x: mp.log(sum(map(mp.exp, x))), LOGITS[0, 0, :3]),
    "spherical": (lambda *x: mp.sqrt(sum(v * v for v in x)), SHARES[0, 0, :3]),
    "normal": (lambda s, t: -s * s / (4 * t) - mp.log(-2 * t) / 2, np.array([0.7, -1.3])),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("kind", TRUTHS)
def test_close_points_keep_their_digits(kind, dtype):
    (F, q), eps = TRUTHS[kind], torch.finfo(dtype).eps
    steps = np.geomspace(30 * eps, 0.1, 8)[:, None] * RNG(0).normal(size=(8, len(q)))
    p, q = (torch.tensor(x).to(dtype).requires_grad_() for x in (q * (1 + steps), q))
    value = next(both(kind, "divergence"))(p, q)
    [rises] = torch.autograd.grad(value.sum(), p)

    def gradient(x):
        return np.array([mp.diff(F, x, order) for order in np.eye(len(x), dtype=int).tolist()])

    with mp.workdps(80):
        for x, found, rise in zip(p.tolist(), value.tolist(), rises.tolist(), strict=True):
            x, y = [*map(mp.mpf, x)], [*map(mp.mpf, q.tolist())]
            true = F(*x) - F(*y) - gradient(y) @ np.subtract(x, y)
            assert abs(found - true) < 256 * eps * true
            true = gradient(x) - gradient(y)
            assert abs(rise - true).max() < 1024 * eps * abs(true).max()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("function", ["divergence", "jensen_divergence", "cross_entropy"])
def test_masks_and_zeros(function, dtype):
    agree("logsumexp", function, LOGITS + MASK, dtype, "cpu")
    agree("logsumexp", function, (LOGITS + MASK).clip(-1e9), dtype, "cpu")
    agree("spherical", function, SHARES * (MASK == 0), dtype, "cpu")


def test_a_chain_through_the_boundary_has_its_gradient():
    z = torch.tensor([0.3, -torch.inf, 1.0], requires_grad=True)
    found = [torch.autograd.grad(f(z.softmax(-1), 0.75), z) for f in both("summed", "entropy")]
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
@pytest.mark.parametrize("kind", ["summed", "renyi"])
def test_the_simplex_at_any_temperature(kind, scale):
    theta = LOGITS[0] * scale + MASK
    for function in "simplex_map", "log_simplex_map":
        ours, theirs = (
            outcome(f, [np.float32(theta), 0.75], dtype, "cpu")
            for f, dtype in zip(both(kind, function), (torch.float32, torch.float64), strict=True)
        )
        torch.testing.assert_close(ours, theirs, rtol=1e-5, atol=1e-6, check_dtype=False)


def test_a_parameter_for_each_row_may_be_where_the_formula_is_singular():
    a = [[0.5], [1.0], [1.5], [1.0]]
    agree("singular", "divergence", [*SHARES, a], torch.float32, "cpu")
    agree("singular", "simplex_conjugate", [LOGITS[0], a], torch.float64, "cpu")


def test_axes_and_batches():
    p, q = SHARES[..., :3].transpose(0, 2, 1)
    for function, given in (
        ("metric", [p]),
        ("divergence", [p, q[:, :1]]),
        ("simplex_conjugate", [p]),
    ):
        agree("spherical", function, given, torch.float32, "cpu", axis=0)
    for function in "score", "metric":
        mapped = (torch.vmap(torch.func.jacrev(f, (0, 1))) for f in both("joint", function))
        x, a = torch.tensor(p[:2, :2]), torch.tensor([1.0, 2]).double()
        torch.testing.assert_close(*(f(x, a) for f in mapped))


def test_what_is_outside_the_domain():
    K, rows = bregkit.torch.wrap(normal, native=True), torch.tensor([[1.0, -1], [1, 1]])
    assert K.divergence(rows, rows).isnan().tolist() == [False, True]
    with pytest.raises(ValueError, match="has 3 entries, but the potential takes 2"):
        K.potential(torch.ones(3))
    with pytest.raises(ValueError, match="only a separable potential takes a value for each"):
        next(both("shift", "potential"))(rows, torch.ones(2))
    K = bregkit.torch.wrap(logsumexp, native=True)
    assert K.conjugate(torch.tensor([[1.0, 1], [0.5, 0.5]])).isinf().tolist() == [True, False]
    masked = torch.tensor([[0, -torch.inf], [-torch.inf, -torch.inf]], requires_grad=True)
    assert K.simplex_map(masked).isnan().any(1).tolist() == [False, True]
    K.simplex_map(masked, masked="zeros")[:, 0].sum().backward()
    assert not masked.grad.any()


def test_no_tensor_is_made_on_another_device():
    K, theta = bregkit.torch.wrap(spherical), torch.ones(2, 5, device="meta", requires_grad=True)
    (K.metric(K.simplex_map(theta)).sum() + K.simplex_conjugate(theta).sum()).backward()
    assert theta.grad.device.type == "meta"


class Model(torch.nn.Module):
    def __init__(self, native):
        super().__init__()
        self.K, self.N = (bregkit.torch.wrap(module, native) for module in (logsumexp, normal))

    def forward(self, x):
        return self.K.divergence(x, x * x) + self.N.potential(-x[:, :2].exp())


def test_compiled_as_one_graph():
    given = [RNG(0).normal(size=(3, 7))]
    found = outcome(torch.compile(Model(True), fullgraph=True), given, torch.float32, "cpu")
    torch.testing.assert_close(found, outcome(Model(False), given, torch.float32, "cpu"))


def test_an_exported_model_has_the_steps():
    class Sparse(Model):
        def forward(self, x):
            return super().forward(x), self.K.simplex_map(x)

    rows = ({0: torch.export.Dim("rows")},)
    exported = torch.export.export(Sparse(True), (torch.ones(3, 7),), dynamic_shapes=rows)
    assert "bregkit" not in exported.graph_module.code
    x = torch.tensor(RNG(0).normal(size=(5, 7)) * [[0.1], [1], [1], [1], [10]]).float()
    torch.testing.assert_close(exported.module()(x), Sparse(False)(x))


@pytest.mark.parametrize(
    ("kind", "function"),
    [("logsumexp", "divergence"), ("spherical", "fenchel_young_loss"), ("joint", "primal")],
)
def test_jax(kind, function):
    first, *rest = (jax.numpy.float32(x) for x in smooth_inputs(kind, function))

    def both_ways(call, x):
        value, pull_back = jax.vjp(lambda x: call(x, *rest), x)
        return value, *pull_back(value * 0 + 2)

    ours, theirs = (partial(both_ways, call) for call in both(kind, function, bregkit.jax))
    saved = jax.export.export(jax.jit(ours), platforms=["cpu", "cuda"])(first).mlir_module()
    assert "callback" not in saved
    for x, y in zip(jax.jit(ours)(first), theirs(first), strict=True):
        assert x.dtype == np.float32
        np.testing.assert_allclose(x, y, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["shannon", "summed", "von_neumann"])
def test_mirror_descent_takes_the_same_steps(kind, device):
    module, found = module_of(kind), []
    start, slope, *_ = inputs(module, "mirror_step")
    for native in True, False:
        p = torch.tensor(start, device=device if native else "cpu", requires_grad=True)
        options = {"simplex": True, "native": native, **dict.fromkeys(module.PARAMETERS, 0.75)}
        optimiser = bregkit.torch.MirrorDescent([p], module, 0.1, **options)
        p.grad = torch.tensor(slope).to(p)
        optimiser.step(), optimiser.step()
        found.append(p.detach().cpu())
    torch.testing.assert_close(*found, rtol=1e-12, atol=1e-14)
    assert not np.allclose(found[0], start)


def test_mirror_descent_on_another_device_changes_nothing_if_it_fails():
    p = torch.ones(2, 3, device="meta", requires_grad=True)
    p.grad = torch.ones_like(p)
    bregkit.torch.MirrorDescent([p], spherical, 0.1, simplex=True).step()
    good, bad = (torch.tensor(x, requires_grad=True) for x in ([1.0, 2], [1.0, -2]))
    good.grad = bad.grad = torch.ones(2)
    with pytest.raises(ValueError, match="the step has no result"):
        bregkit.torch.MirrorDescent([good, bad], module_of("shannon"), 0.1, native=True).step()
    assert good.tolist() == [1, 2]


def test_an_overflow_at_a_subnormal_point_is_left_to_numba_and_stays():
    for call in both("burg", "divergence"):
        assert outcome(call, np.array([[1e278], [2e-313]]), torch.float64, "cpu")[1].isposinf()


def test_a_difference_that_is_flushed_to_zero_keeps_its_digits():
    p, q = jax.numpy.float32([3.553e-36]), jax.numpy.float32([3.555e-36])  # XLA flushes
    found = jax.grad(next(both("shannon", "divergence", bregkit.jax)), (0, 1))(p, q)
    ratio = float(p[0]) / float(q[0])
    np.testing.assert_allclose(np.ravel(found), [np.log(ratio), 1 - ratio], rtol=1e-6)


def test_a_kink_is_left_to_numba():
    x, y = sp.symbols("x y")
    formula = sp.Abs(x - y) + x**2 + y**2
    module = bregkit.compile(bregkit.Potential("ridge", formula, domain={x: sp.Reals, y: sp.Reals}))
    theta = torch.tensor([[1.0, 1.5], [1.0, 9]], dtype=torch.float64)
    found = bregkit.torch.wrap(module, native=True).primal(theta)
    torch.testing.assert_close(found, theta.new_tensor([[0.625, 0.625], [1, 4]]))
    found = bregkit.jax.wrap(module, native=True).primal(theta.float().numpy())
    np.testing.assert_allclose(found, [[np.nan, np.nan], [1, 4]], rtol=1e-6)


def test_nothing_is_read_while_a_graph_is_recorded(monkeypatch):
    given = [LOGITS[0], LOGITS[0] + 1e-4 * LOGITS[1]]  # the quick program has doubts here
    ours, theirs = both("logsumexp", "divergence")
    with monkeypatch.context() as patch:
        patch.setattr("bregkit.torch.native.Torch.can_wait", lambda _: False)
        patch.setattr(torch.Tensor, "__bool__", lambda _: pytest.fail("the host has waited"))
        found = outcome(ours, given, torch.float32, "cpu")
        with pytest.raises(RuntimeError, match="which a CUDA graph cannot record"):
            next(both("spherical", "simplex_map"))(torch.ones(3))
    true = outcome(theirs, given, torch.float32, "cpu")
    torch.testing.assert_close(found, true, rtol=1e-4, atol=1e-10)
