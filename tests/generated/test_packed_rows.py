"""Sparse maps of long rows, whose few large entries are packed and solved side by side."""

import numpy as np
import pytest
from kernel_oracle import declare

import bregkit as bk
from bregkit.generated import exponential, hellinger, tsallis

close, same = np.testing.assert_allclose, np.testing.assert_array_equal
inf, nan = np.inf, np.nan


def scores(n, dtype):
    """More rows than a band has, with supports from one entry to all, and a causal mask."""
    rng = np.random.default_rng(n)
    theta = rng.normal(size=(37, n)) * rng.choice([0.003, 0.2, 1, 1, 5, 300], (37, 1))
    theta[:12][np.arange(n) > 3 * np.arange(12)[:, None]] = -inf
    theta[12], theta[13], theta[14, ::2] = 7, np.round(theta[13]), theta[14].max()
    theta[15] += 1000
    return theta.astype(dtype)


def bisected(theta, response, mass=1):
    """In extended precision where there is that. `response` is 0 at 0, and has the mass by 40."""
    gaps = theta.astype(np.longdouble) - theta.max(1, keepdims=True)
    lo, hi = np.zeros((len(gaps), 1), np.longdouble), np.full((len(gaps), 1), 40, np.longdouble)
    for _ in range(75):
        p = response(np.maximum(gaps + (middle := (lo + hi) / 2), 0))
        over = p.sum(1, keepdims=True) > mass
        lo, hi = np.where(over, lo, middle), np.where(over, middle, hi)
    return p


def power(alpha):
    return lambda u: (u * (alpha - 1)) ** (1 / (np.longdouble(alpha) - 1))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("n", [33, 100, 257, 1000])
def test_the_map_and_its_gradient_against_bisection(n, dtype):
    theta, eps = scores(n, dtype), np.finfo(dtype).eps
    v = np.random.default_rng(0).normal(size=theta.shape).astype(dtype)
    for alpha, mass in (1.125, 1), (1.25, 3), (1.5, 1), (1.5, 0.25), (1.75, 1), (2, 1), (2, 4):
        p, true = tsallis.simplex_map(theta, alpha, mass=mass), bisected(theta, power(alpha), mass)
        # An entry moves by dp/dθ times the rounding of its distance from the largest.
        slack = true + true ** (2 - alpha) * true.max(1, keepdims=True) ** (alpha - 1) / (alpha - 1)
        assert (abs(p - true) <= 8 * eps * slack + 1e-18).all()
        s = np.where(p > 0, p.astype(float) ** (2 - alpha), 0)
        expected = s * (v - (s * v).sum(1, keepdims=True) / s.sum(1, keepdims=True))
        found = tsallis.simplex_map_vjp(p, v, alpha, mass=mass, wanted=[True, False])[0]
        assert (abs(found - expected) <= 32 * eps * s).all()


def test_responses_that_are_no_power():
    theta = scores(200, float)
    close(exponential.simplex_map(theta), bisected(theta, np.log1p), 1e-14, 1e-15)
    theta = theta[1:].clip(-3, 3)  # so that the level stays in the bracket
    close(hellinger.simplex_map(theta), bisected(theta, lambda u: u / np.hypot(1, u)), 1e-13, 4e-15)


def test_a_power_from_outside_the_catalogue():
    module = bk.compile(declare("scaled", "c*x**(4/3) - 5*x", ("0", "oo"), {"c": ("0", "oo")}))
    theta = scores(200, float)
    close(module.simplex_map(theta, 1.5), bisected(theta, lambda u: (u / 2) ** 3), 1e-14, 1e-15)


@pytest.mark.parametrize("n", [70, 600])
def test_rows_with_no_finite_maximum_among_others(n):
    theta = scores(n, np.float32)
    expected = tsallis.simplex_map(theta, 1.5)
    theta[16], theta[17, [3, 40]], theta[18, -1] = -inf, inf, nan
    expected[16:19] = np.array([0, 0, nan])[:, None]
    expected[17, [3, 40]] = 0.5
    same(p := tsallis.simplex_map(theta, 1.5, masked="zeros"), expected)
    slope = tsallis.simplex_map_vjp(p, theta.clip(-1, 1), 1.5, wanted=[True, False])[0]
    same(np.isnan(slope), np.isnan(p))
    with pytest.raises(ValueError, match=r"row \[16\] is masked"):
        tsallis.simplex_map(theta, 1.5)


def test_a_parameter_for_each_head_and_its_gradient():
    alpha = np.array([0.75, 1, 1.3, 1.5, 2.5])[:, None, None]
    theta, v = np.random.default_rng(1).normal(size=(2, 2, 5, 19, 80))
    p = tsallis.simplex_map(theta, alpha)
    slope = tsallis.simplex_map_vjp(p, v, alpha)[1]
    for head, a in enumerate(alpha.ravel()):
        close(p[:, head], tsallis.simplex_map(theta[:, head], a), 1e-14, 1e-17)
        high, low = (tsallis.simplex_map(theta[:, head], a + h) for h in (1e-7, -1e-7))
        close(slope[head], ((high - low) * v[:, head]).sum() / 2e-7, 1e-5)


def test_a_parameter_that_is_new_at_every_step():
    """After some values, the constants of the search come from compiled code."""
    theta = scores(40, float)
    for alpha in np.linspace(1.2, 1.9, 30):
        close(tsallis.simplex_map(theta, alpha), bisected(theta, power(alpha)), 1e-14, 2e-15)
