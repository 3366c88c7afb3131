"""A total mass other than 1, and domains that are capped below it."""

from functools import cache

import jax
import mpmath
import numpy as np
import pytest
import torch
from kernel_oracle import declare, ulps
from scipy import optimize, special

import bregkit as bk
from bregkit.codegen import kinds
from bregkit.generated import burg, fermi_dirac, hellinger, shannon, tsallis

close, same = np.testing.assert_allclose, np.testing.assert_array_equal
inf, nan, mpf = np.inf, np.nan, mpmath.mpf
POSITIVE = "0", "oo"
DECLARED = {
    "box": ("x**2/2", ("0", "1")),
    "capped": ("x*log(x)", ("0", "c"), {"c": POSITIVE}),
    "quarter": ("x*log(x) + x**2", ("0", "1/4")),  # its response has no elementary form
    "walled": ("x*log(x) + (c - x)*log(c - x)", ("0", "c"), {"c": POSITIVE}),
    "own": ("x**2/(2*mass)", ("-oo", "oo"), {"mass": POSITIVE}),
}


@cache
def compiled(name):
    return bk.compile(declare(name, *DECLARED[name]))


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(70), jax.enable_x64():
        yield


def xlogx(p):
    return p * mpmath.log(p) if p else mpf(0)


def logistic(c):
    return lambda u: c / (1 + mpmath.exp(-u)), lambda p: p - p * p / c, lambda p: xlogx(p) + xlogx(c - p)


def capped(c):
    return lambda u: min(mpmath.exp(u), mpf(c)), lambda p: p * (p < c), xlogx


# (the module, its parameters, the mass, the response up to a shift, 1/φ'' or 0 at rest, φ)
CASES = {
    "softmax": (shannon, (), 3, *capped(inf)),
    "entmax": (tsallis, (1.5,), 0.3, lambda u: max(u / 2, 0) ** 2, mpmath.sqrt, lambda p: (p**1.5 - p) / 0.75),
    "burg": (burg, (), 1000, lambda u: -1 / u if u < 0 else mpmath.inf, lambda p: p * p, lambda p: -mpmath.log(p)),
    "top 3": (fermi_dirac, (), 3, *logistic(1)),
    "top 2.5": (fermi_dirac, (), 2.5, *logistic(1)),
    "nearly 1": (fermi_dirac, (), 0.999, *logistic(1)),
    "walled": ("walled", (0.25,), 1, *logistic(0.25)),
    "hellinger": (hellinger, (), 2, lambda u: max(u, 0) / mpmath.hypot(1, u), lambda p: (p > 0) * (1 - p * p) ** 1.5, lambda p: -mpmath.sqrt(1 - p * p)),
    "box": ("box", (), 3, lambda u: min(max(u, 0), 1), lambda p: mpf(0 < p < 1), lambda p: p * p / 2),
    "capped": ("capped", (1,), 2, *capped(1)),
    "capped at 0.3": ("capped", (0.3,), 1, *capped(0.3)),
    "quarter": ("quarter", (), 1, lambda u: min(mpmath.lambertw(mpmath.exp(u)) / 2, mpf(0.25)), lambda p: (p < 0.25) / (1 / p + 2), lambda p: xlogx(p) + p * p),
}  # fmt: skip


def case(name):
    module, *rest = CASES[name]
    return compiled(module) if isinstance(module, str) else module, *rest


def solved(theta, mass, response, mobility):
    """The maximiser by bisection, and each entry's Σ |θⱼ·∂pᵢ/∂θⱼ|."""
    theta = [*map(mpf, theta.tolist())]
    lo, hi = min(theta) - 1000, max(theta) + 1000
    for _ in range(170):
        p = [mpf(response(x - (lo + hi) / 2)) for x in theta]
        lo, hi = ((lo + hi) / 2, hi) if sum(p) > mass else (lo, (lo + hi) / 2)
    p = [x if x > 1e-40 or x < 1e-200 else x * (mobility(x) < 1e-15) for x in p]
    s = [mobility(x) for x in p]
    pull = [a * abs(x) for a, x in zip(s, theta, strict=True)]
    pairs = zip(s, pull, strict=True)
    return p, [(a * (sum(pull) - b) + b * (sum(s) - a)) / (sum(s) or 1) for a, b in pairs]


def rows(dtype):
    rng = np.random.default_rng(0)
    for n, scale in ((5, 1), (6, 0.05), (7, 12), (34, 2)):
        yield (rng.normal(size=n) * scale).astype(dtype)
    yield np.array([1e9, 0.3, -0.2, 0.1, 0.7, -2], dtype)  # levels must not count from the largest


def assert_accurate(got, true, moved, bound):
    for value, exact, slack in zip(got, true, moved, strict=True):
        if abs(exact) > 1e-30:
            assert ulps(value, exact, got.dtype.type) <= bound * max(1, slack / abs(exact))
        else:
            assert abs(value) < 2e-30


@cache
def truths(name):
    _, _, mass, response, mobility, _ = case(name)
    return [(theta, *solved(theta, mass, response, mobility)) for theta in rows(np.float32)]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("name", CASES)
def test_the_map_against_mpmath(name, dtype):
    module, given, mass, *_ = case(name)
    for theta, p, moved in truths(name):
        assert_accurate(module.simplex_map(theta.astype(dtype), *given, mass=mass), p, moved, 8)


@pytest.mark.parametrize("name", ["softmax", "entmax", "top 3", "walled", "box", "capped"])
def test_the_other_functions_against_mpmath(name):
    module, given, mass, _, _, phi = case(name)
    for theta, p, moved in truths(name)[:4]:
        theta = theta.astype(float)
        logs, kept = module.log_simplex_map(theta, *given, mass=mass), np.array(p) > 1e-30
        slack = [(m + abs(theta).max() * mobility) / x for x, m, mobility in zip(p, moved, map(CASES[name][4], p), strict=True) if x > 1e-30]
        assert_accurate(logs[kept], [mpmath.log(x) for x in p if x > 1e-30], slack, 8)
        best = sum(t * x - phi(x) for t, x in zip(theta.tolist(), p, strict=True))
        size = mass * abs(theta).max()
        close(module.simplex_conjugate(theta, *given, mass=mass), float(best), 2e-15, 1e-15 * size)
        for y in np.full(len(p), mass / len(p)), np.array(p[::-1], float):
            loss = best + sum(phi(mpf(x)) - mpf(t) * x for t, x in zip(theta, y, strict=True))
            close(module.fenchel_young_loss(theta, y, *given, mass=mass), float(loss), 2e-15, 2e-15 * size)
        q, g = np.linspace(0.05, 0.2, len(p)), theta / 4
        slopes = module.mirror_map(q, *given)
        close(module.project(q, *given, mass=mass), module.simplex_map(slopes, *given, mass=mass), 1e-13)
        stepped = module.simplex_map(slopes + g / 2, *given, mass=mass)
        close(module.mirror_step(q, g, 0.5, *given, True, mass=mass), stepped, 1e-13, 1e-15)


def test_against_a_general_solver():
    theta, caps = np.random.default_rng(1).normal(size=8) * 2, np.linspace(0.1, 0.5, 8)
    best = optimize.minimize(
        lambda p: special.xlogy(p, p).sum() - theta @ p,
        caps * 1.5 / caps.sum(),
        method="SLSQP",
        bounds=optimize.Bounds(1e-12, caps),
        constraints=optimize.LinearConstraint(np.ones(8), 1.5, 1.5),
        tol=1e-14,
    )
    module = compiled("capped")
    close(p := module.simplex_map(theta, caps, mass=1.5), best.x, atol=1e-6)
    close(module.simplex_conjugate(theta, caps, mass=1.5), -best.fun, 1e-10)
    same(p[at_cap := best.x > caps - 1e-7], caps[at_cap])
    assert 1 < at_cap.sum() < 7


@pytest.mark.parametrize("gap", [30, 400, 5000])
def test_digits_next_to_an_infinite_slope(gap):
    # Far apart, Σ exp(θᵢ - τ) over the small entries equals Σ exp(τ - θᵢ) over the large.
    large, small = np.array([gap + 1.0, gap, gap + 3]), np.array([0.5, -1, 0])
    tau = (special.logsumexp(small) - special.logsumexp(-large)) / 2
    theta, tolerance = np.r_[large, small], 1e-15 * gap + 4 * np.exp(-gap / 2)
    close(fermi_dirac.simplex_map(theta, mass=3)[3:], np.exp(small - tau), tolerance)
    logs = fermi_dirac.log_simplex_map(theta, mass=3)
    close(logs, np.r_[-np.exp(tau - large), small - tau], tolerance)
    [slope] = fermi_dirac.log_simplex_map_vjp(theta, np.eye(6)[3], mass=3)
    shares = np.r_[special.softmax(-large), special.softmax(small)] / 2
    close(slope, np.eye(6)[3] - shares, tolerance * 4)


def test_a_small_entry_beside_those_at_the_cap():
    module, tail = compiled("capped"), np.exp(-50)
    for caps in 1, np.ones(3):
        close(module.simplex_map([100, 0, -50], caps, mass=2), [1, 1, tail], 1e-14)
        close(module.log_simplex_map([100, 0, -50], caps, mass=2), [0, -tail, -50], 1e-14)
    close(module.log_simplex_map([100, 0, -5000], 1, mass=2), [0, 0, -5000], 1e-15)


@pytest.mark.parametrize("n", [6, 70, 300])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_entries_at_the_cap_are_exact_and_have_no_gradient(n, dtype):
    theta, v = np.random.default_rng(2).normal(size=(2, 40, n)).astype(dtype) * 4
    for module, given, mass, cap in (compiled("box"), (), 3, 1), (compiled("capped"), (0.3,), 1, 0.3):
        p = module.simplex_map(theta, *given, mass=mass)
        full = p > cap * (1 - 1e-5)
        same(p[full], dtype(cap))
        same(module.simplex_map_vjp(p, v, *given, mass=mass)[0][full], 0)
        assert full.any() and abs(p.sum(1, float) - mass).max() < 4 * mass * np.finfo(dtype).eps
        same(p, [module.simplex_map(row, *given, mass=mass) for row in theta])


def test_masks_infinities_and_rows_that_only_just_hold_the_mass():
    theta = [[inf, 0, 0, -inf], [inf, inf, inf, 1], [3, -inf, -inf, 1], [nan, 0, 1, 2], [-inf] * 4]
    expected = [[1, 0.5, 0.5, 0], [2 / 3] * 3 + [0], [1, 0, 0, 1], [nan] * 4, [0] * 4]
    for module, given in (fermi_dirac, ()), (compiled("box"), ()), (compiled("capped"), (np.ones(4),)):
        close(module.simplex_map(theta, *given, mass=2, masked="zeros"), expected, 1e-15)
        for row in [0, -inf, -inf, -inf], [[1, 2, 3, 4]]:
            with pytest.raises(ValueError, match="more than a row can hold"):
                module.simplex_map(row, *given, mass=2 if len(row) > 1 else 4.5, masked="zeros")
        if not given:  # long rows take another route
            long = np.pad(theta, [(0, 0), (0, 60)], constant_values=-inf)
            close(module.simplex_map(long, mass=2, masked="zeros")[:, :4], expected, 1e-15)
            with pytest.raises(ValueError, match="more than a row can hold"):
                module.simplex_map(long[2], mass=3)
    same(compiled("capped").simplex_map(np.arange(10), 0.1), 0.1)
    same(fermi_dirac.log_simplex_map([3, -inf, 1], mass=2), [0, -inf, 0])
    close(fermi_dirac.project([1, 0.25, 0.25, 0], mass=2), [1, 0.5, 0.5, 0], 1e-15)
    assert compiled("box").fenchel_young_loss([9, 0, 5], [1, 0, 1], mass=2) == 0


def test_bad_masses_and_targets():
    for mass in 0, -1, inf, nan:
        with pytest.raises(ValueError, match="mass must be positive"):
            shannon.simplex_map([0, 1], mass=mass)
    with pytest.raises(TypeError, match="no gradient"):
        bk.torch.wrap(shannon).simplex_map(torch.zeros(2), mass=torch.tensor(2.0))
    with pytest.raises(ValueError, match="needs simplex=True"):
        shannon.mirror_step([1, 1], [0, 1], 1, mass=2)
    with pytest.raises(ValueError, match="sums to 1, not to 2"):
        fermi_dirac.fenchel_young_loss([0, 1, 2], [0.5, 0.5, 0], mass=2)
    with pytest.raises(ValueError, match=r"y\[0\] = 1.5 is above"):
        fermi_dirac.fenchel_young_loss([0, 1, 2], [1.5, 0.5, 0], mass=2)


def test_a_parameter_that_is_called_mass():
    module = compiled("own")
    close(module.simplex_map([0, 0.25], mass=2), [0.25, 0.75])
    close(bk.torch.wrap(module).simplex_map(torch.tensor([0, 0.25]), mass=2, mass_=3), [1.25, 1.75])


def test_a_cap_for_each_row():
    theta, caps = np.random.default_rng(3).normal(size=(3, 7)) * 2, [0.2, 1, 3]
    for module in compiled("capped"), compiled("walled"):
        each = [module.simplex_map(row, c) for row, c in zip(theta, caps, strict=True)]
        close(module.simplex_map(theta, np.array(caps)[:, None]), each, 1e-14)


@pytest.mark.parametrize("name", ["capped", "walled"])
def test_the_audit_draws_masses_that_suit_the_cap(name):
    functions = ["simplex_map", "fenchel_young_loss"]
    found = kinds.audit(declare(name, *DECLARED[name]), compiled(name), 30, ["float64"], functions)
    assert [f.function for f in found if f.worst <= f.bound] == functions


def test_the_optimisers_refuse_a_cap_below_one():
    with pytest.raises(ValueError, match=r"must contain \(0, 1\)"):
        bk.optimize.flow(compiled("quarter"), lambda p: p, np.full(5, 0.2), [0, 1], simplex=True)


def calls(wrapped, mass):
    """Functions of two arrays and the parameters. The second array is a positive one."""
    return [
        lambda x, q, *a: wrapped.simplex_map(x, *a, mass=mass),
        lambda x, q, *a: wrapped.log_simplex_map(x, *a, mass=mass)[..., 1],
        lambda x, q, *a: wrapped.simplex_conjugate(x, *a, mass=mass),
        lambda x, q, *a: wrapped.fenchel_young_loss(x, q / q.sum() * mass, *a, mass=mass),
        lambda x, q, *a: wrapped.project(q, *a, mass=mass),
        lambda x, q, *a: wrapped.mirror_step(q, x, 0.7, *a, True, mass=mass),
    ]


def tensors(given):
    values = [0.3, 2.9, -0.4, 0.1, 0.6, 0], [0.13, 0.19, 0.11, 0.15, 0.17, 0.14], *given
    return [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in values]


@pytest.mark.parametrize("name", ["softmax", "top 3", "box", "capped at 0.3", "walled"])
def test_derivatives_on_both_back_ends(name):
    module, given, mass, *_ = case(name)
    inputs, both = tensors(given), (calls(bk.torch.wrap(module, x), mass) for x in (False, True))
    for function, native in zip(*both, strict=True):
        assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
        assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)
        expected, found = function(*inputs), native(*inputs)
        torch.testing.assert_close(found, expected, rtol=1e-12, atol=1e-14)
        v = torch.arange(1.0, 1 + expected.numel()).reshape(expected.shape).double()
        slopes = (torch.autograd.grad(x, inputs, v, materialize_grads=True) for x in (found, expected))
        torch.testing.assert_close(*slopes, rtol=1e-10, atol=1e-12)


def test_second_derivatives_where_every_entry_rests():
    function = bk.torch.wrap(compiled("box")).simplex_map
    theta = torch.tensor([5.0, 4, 0, -1], dtype=torch.float64)
    assert not torch.func.hessian(lambda x: function(x, mass=2).square().sum())(theta).any()


@pytest.mark.parametrize("name", ["top 3", "top 2.5", "nearly 1", "hellinger", "box", "capped", "entmax"])
def test_the_frameworks_own_operations(name):
    module, given, mass, *_ = case(name)
    function = bk.torch.wrap(module, native=True).simplex_map
    for theta, p, moved in truths(name):
        assert_accurate(function(torch.tensor(theta), *given, mass=mass).numpy(), p, moved, 32)
    theta = [[inf, 0, 0, 0, -inf], [90, 91, 92, 1, 0], [3, 1, 2, -inf, -inf], [9e3, 8e3, 0, 1, 2]]
    found = function(torch.tensor(theta, dtype=torch.float64), *given, mass=mass)
    close(found, module.simplex_map(theta, *given, mass=mass), 1e-11)


def test_a_compiled_function_may_meet_several_masses():
    function = bk.torch.wrap(fermi_dirac).simplex_map
    gates = torch.compile(lambda x, k: function(x, mass=k), fullgraph=True, backend="eager")
    for k in 2, 3, 2.5, 1.5:
        close(gates(torch.arange(6.0), k).sum(), k, 1e-6)


def test_jax_and_a_layer():
    theta = np.random.default_rng(4).normal(size=(3, 9)) * 3
    p = fermi_dirac.simplex_map(theta, mass=2)
    [slope] = fermi_dirac.simplex_map_vjp(p, theta, mass=2)
    for native in False, True:
        function = bk.jax.wrap(fermi_dirac, native).simplex_map
        found, pull = jax.vjp(jax.jit(lambda x, f=function: f(x, mass=2)), theta)
        close(found, p, 1e-13)
        close(pull(theta)[0], slope, 1e-11)
        layer = bk.torch.SimplexMap(fermi_dirac, dim=0, native=native, mass=2)
        close(layer(torch.tensor(theta.T)).T, p, 1e-13)
    assert np.isnan(function(np.array([0, -inf, -inf]), mass=2)).all()
