"""Matrix potentials on the frameworks' own operations."""

from functools import partial

import jax
import mpmath as mp
import numpy as np
import pytest
import sympy as sp
import torch
from derivative_cases import POSITIVE, A, X, a, inputs, module_of, of_floats
from native_cases import DEVICES, RNG, agree, both, outcome, without_numba  # noqa: F401

import bregkit as bk
import bregkit.jax
import bregkit.torch
from bregkit.generated import logdet, mahalanobis, multivariate_normal, von_neumann


def with_spectrum(values, seed=0):
    values = np.atleast_2d(values)
    turns = np.linalg.qr(RNG(seed).normal(size=(*values.shape, values.shape[1])))[0]
    matrices = (turns * values[:, None]) @ turns.mT
    return matrices / 2 + matrices.mT / 2


STATES = with_spectrum(RNG(0).dirichlet(np.full(4, 3), 2))
SYMMETRIC = with_spectrum(RNG(1).normal(size=(2, 4)), 1)


def smooth_inputs(kind, function):
    given = inputs(module := module_of(kind), function)
    if function in ("inverse_mirror_map", "primal", "conjugate"):
        given[0] = module.mirror_map(*given)
    return given


@pytest.mark.parametrize("kind", ["spectral", "quadratic", "fraction"])
def test_every_function_and_its_gradients(kind, subtests):
    for function in of_floats(module_of(kind)):
        with subtests.test(function):
            for dtype in torch.float32, torch.float64:
                agree(kind, function, smooth_inputs(kind, function), dtype, "cpu", ulps=512)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision(dtype, device):
    agree("logdet", "divergence", STATES, dtype, device, ulps=1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_close_matrices_keep_their_digits(dtype):
    eps = torch.finfo(dtype).eps
    steps = np.geomspace(30 * eps, 0.01, 5)[:, None, None] * SYMMETRIC[0]
    P, Q = (torch.tensor(x).to(dtype) for x in (STATES[0] + steps, STATES[0]))
    found = next(both("logdet", "divergence"))(P, Q)
    with mp.workdps(80):
        for own, value in zip(P.tolist(), found.tolist(), strict=True):
            ratio = mp.matrix(own) * mp.matrix(Q.tolist()) ** -1
            true = sum(ratio[k, k] for k in range(4)) - mp.log(mp.det(ratio)) - 4
            assert abs(value - true) < 64 * eps * true


def test_singular_states():
    ours, theirs = both("von_neumann", "divergence")
    pure, state = (torch.tensor(x).float() for x in (with_spectrum([1, 0, 0, 0], 2), STATES))
    torch.testing.assert_close(ours(pure, state), theirs(pure, state))
    assert ours(state, pure).isposinf().all()
    assert 0 <= next(both("von_neumann", "entropy"))(pure) < 1e-12
    root = torch.tensor(RNG(0).normal(size=(4, 2)) / 3, dtype=torch.float32, requires_grad=True)
    found = (torch.autograd.grad(f(root @ root.T), root) for f in both("von_neumann", "entropy"))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("function", ["simplex_map", "log_simplex_map", "simplex_conjugate"])
def test_cold_masked_and_tied_eigenvalues(function):
    masked = SYMMETRIC + np.diag([0, 0, 0, -np.inf])
    for theta in SYMMETRIC * 600, np.eye(4), *[masked] * (function != "log_simplex_map"):
        agree("von_neumann", function, [theta], torch.float32, "cpu")


def test_what_has_too_large_a_condition_number_goes_to_numba():
    agree("logdet", "potential", [with_spectrum([1, 1e-4, 1e-8, 1e-12])], torch.float64, "cpu")


@pytest.mark.parametrize("scale", [0.01, 0.3, 10])
def test_a_quadratic_form_on_the_simplex(scale):
    theta, [M] = RNG(0).normal(size=(40, 6)), with_spectrum(np.geomspace(1, 0.01, 6))
    theta = np.where(theta > 1, -np.inf, theta * scale)
    agree("mahalanobis", "simplex_map", [theta, M], torch.float64, "cpu")


def test_the_units_of_a_quadratic_form_do_not_matter():
    units, (p, q) = np.geomspace(1e-6, 1e6, 4), RNG(0).normal(size=(2, 5, 4))
    given = [p * units, STATES[0] * units * units[:, None]]
    agree("mahalanobis", "conjugate", given, torch.float64, "cpu")
    given = [p.T, q.T[:, :3], STATES[0]]
    agree("mahalanobis", "pairwise_divergence", given, torch.float32, "cpu", axis=0)


def test_parameters_for_each_member_of_a_batch():
    a, b = np.reshape([0.5, 2], (2, 1, 1)), 0.5
    agree("spectral", "divergence", [STATES, STATES[0], a, b], torch.float32, "cpu")
    x, M = torch.tensor(RNG(0).normal(size=(2, 3, 4))), torch.tensor(STATES)
    mapped = (torch.vmap(torch.func.jacrev(f, (0, 1))) for f in both("mahalanobis", "conjugate"))
    torch.testing.assert_close(*(f(x, M) for f in mapped))


def test_a_weight_may_be_any_function_of_a_parameter():
    formula, ranges = sp.exp(a) * sp.sqrt(a) * X.T * A * X, {A: bk.PositiveDefinite, a: POSITIVE}
    module = bk.compile(bk.Potential("weighted", formula, domain={X: sp.Reals}, params=ranges))
    given = [RNG(0).normal(size=(2, 4)), STATES[0], 0.75]
    calls = (bk.torch.wrap(module, native).potential for native in (True, False))
    torch.testing.assert_close(*(outcome(f, given, torch.float64, "cpu") for f in calls))


def test_bad_input():
    K, eye = bregkit.torch.wrap(logdet, native=True), torch.eye(2)
    found = K.potential(torch.stack([eye, -eye, eye * torch.nan]))
    assert found.isnan().tolist() == [False, True, True]
    with pytest.raises(ValueError, match="p is not a square matrix"):
        K.potential(torch.ones(2, 8))
    with pytest.raises(ValueError, match="have 3 entries, but the matrix has order 2"):
        bregkit.torch.wrap(mahalanobis, native=True).potential(torch.ones(3), eye)
    with pytest.raises(ValueError, match=r"must have d \+ d² entries"):
        bregkit.torch.wrap(multivariate_normal, native=True).potential(torch.ones(5))
    assert bregkit.torch.wrap(mahalanobis, native=True).potential(torch.ones(2), -eye).isnan()


def test_no_tensor_is_made_on_another_device():
    M = torch.ones(3, 3, device="meta", requires_grad=True)
    V, K = bregkit.torch.wrap(von_neumann), bregkit.torch.wrap(mahalanobis)
    (V.entropy(V.simplex_map(M)) + K.simplex_conjugate(M, M).sum()).backward()
    assert M.grad.device.type == "meta"


class Model(torch.nn.Module):
    def __init__(self, native):
        super().__init__()
        self.L, self.K = (bregkit.torch.wrap(module, native) for module in (logdet, mahalanobis))

    def forward(self, x):
        M = x.mT @ x
        return self.L.potential(M) + self.K.conjugate(x, M)


def test_compiled_and_exported():
    given = [RNG(0).normal(size=(7, 3))]
    true = outcome(Model(False), given, torch.float32, "cpu")
    found = outcome(torch.compile(Model(True), fullgraph=True), given, torch.float32, "cpu")
    torch.testing.assert_close(found, true)
    rows = ({0: torch.export.Dim("rows")},)
    exported = torch.export.export(Model(True), (torch.ones(5, 3),), dynamic_shapes=rows)
    assert "bregkit" not in exported.graph_module.code
    torch.testing.assert_close(exported.module()(torch.tensor(given[0]).float()), true[0])


@pytest.mark.parametrize(
    ("kind", "function"),
    [
        ("von_neumann", "simplex_conjugate"),
        ("quadratic", "simplex_map"),
        ("fraction", "divergence"),
    ],
)
def test_jax(kind, function):
    given = [jax.numpy.float32(x) for x in smooth_inputs(kind, function)]

    def both_ways(call, *given):
        value, pull_back = jax.vjp(call, *given)
        return value, *pull_back(value)

    ours, theirs = (partial(both_ways, call) for call in both(kind, function, bregkit.jax))
    saved = jax.export.export(jax.jit(ours), platforms=["cpu", "cuda"])(*given).mlir_module()
    assert "callback" not in saved
    for x, y in zip(jax.jit(ours)(*given), theirs(*given), strict=True):
        assert x.dtype == np.float32
        np.testing.assert_allclose(x, y, rtol=1e-5, atol=1e-6)
