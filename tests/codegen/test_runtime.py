"""The runtime's functions, in each arithmetic, against mpmath."""

from fractions import Fraction
from functools import partial

import mpmath
import numba
import numpy as np
import pytest
from kernel_oracle import ulps

from bregkit.codegen import runtime as rt
from bregkit.codegen.runtime.compiler.native import operation
from bregkit.codegen.runtime.cpu import pipeline
from bregkit.codegen.runtime.cpu.memory import Span
from bregkit.codegen.runtime.cpu.words import on_words
from bregkit.codegen.runtime.formulas import loops, stages
from bregkit.codegen.runtime.math import elementary, quadrature
from bregkit.codegen.runtime.numbers import tracked
from bregkit.codegen.runtime.numbers.big import Big
from bregkit.codegen.runtime.numbers.double_word import DoubleWord
from bregkit.codegen.runtime.numbers.lanes import DOUBLE, SINGLE
from bregkit.codegen.runtime.numbers.tracked import Tracked

FORMATS = pytest.mark.parametrize("format", [DOUBLE, SINGLE], ids=["float64", "float32"])
inf, nan = np.inf, np.nan


def vectorised(function, format, x, y=None, outputs=1):
    """Apply a function of two `Lanes` to arrays."""
    table = np.zeros((2 + outputs, len(x)), format.dtype)
    table[0], table[1] = x, x if y is None else y

    def write(address):
        spans = [Span(address + k * table.strides[0], len(x), format) for k in range(len(table))]
        for i in spans[0].count.upto(format.lanes):
            for span, result in zip(spans[2:], function(spans[0][i], spans[1][i]), strict=True):
                span[i] = result

    body = operation(numba.types.none, on_words(write))
    numba.njit(lambda address: body(address))(table.ctypes.data)
    return table


def floats(format, count=400):
    """Any bit pattern, usual sizes, and the neighbourhood of 1."""
    rng, info = np.random.default_rng(2), np.finfo(format.dtype)
    patterns = rng.integers(1, format.pattern(inf), count).astype(f"i{format.dtype.itemsize}")
    near = 1 + rng.normal(size=count) * float(info.eps) ** rng.random(count) / 4
    usual = [rng.uniform(0, 2, count), rng.uniform(0, 1.1 * np.log(float(info.max)), count)]
    subnormal = rng.random(20) * float(info.tiny)
    return np.concatenate([patterns.view(format.dtype), near, *usual, subnormal]).astype(
        format.dtype
    )


@FORMATS
@pytest.mark.parametrize("name", ["exp", "expm1", "log", "log1p"])
def test_vector_functions_are_within_2_ulp(name, format):
    special = [0, -0.0, inf, -inf, nan, -1, -2, 1]
    x = np.concatenate([special, floats(format), -floats(format)])
    x, _, got = vectorised(lambda x, _: [getattr(elementary, name)(x)], format, x)
    with np.errstate(all="ignore"):
        peer = getattr(np, name)(x)
    usual = np.isfinite(peer) & np.isfinite(x) & (peer != 0)
    np.testing.assert_array_equal(got[~usual], peer[~usual])
    with mpmath.workprec(120):
        true = map(getattr(mpmath, name), x[usual].tolist())
        assert max(map(partial(ulps, dtype=format.dtype.type), got[usual], true)) <= 2


@FORMATS
def test_vector_pow_is_within_2_ulp(format):
    x = floats(format)
    reach = np.random.default_rng(4).uniform(-1.1, 1.1, len(x)) * np.log(format.huge)
    y = reach / np.log(x.astype(float) + 1e-9 * (x == 1))
    y[::3] = np.resize([0.5, 1.5, -0.5, -1, 1, 2], len(y[::3]))
    ends = np.array(np.meshgrid([0, 1, 0.5, 3, inf, nan], [0, 1.5, -1.5, inf, -inf, nan])).reshape(
        2, -1
    )
    x, y, got = vectorised(
        lambda x, y: [elementary.pow(x, DoubleWord(y))],
        format,
        np.r_[x, ends[0]],
        np.r_[y, ends[1]],
    )
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(got[-36:], x[-36:] ** y[-36:], rtol=2e-7)
    with mpmath.workprec(120):
        true = map(mpmath.power, x[:-36].tolist(), y[:-36].tolist())
        assert max(map(partial(ulps, dtype=format.dtype.type), got[:-36], true)) <= 2


FUNCTIONS = {
    **{name: (-30, 30) for name in ("exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: (-50, 50) for name in ("atan", "asinh")},
    **{name: (-1, 1) for name in ("asin", "acos", "atanh")},
    **{name: (0, 40) for name in ("log", "sqrt", "loggamma", "psi0", "psi1", "psi3")},
    **{"log1p": (-1, 9), "acosh": (1, 40), "erf": (-6, 6), "erfc": (-4, 8.5)},
    **{"lambertw": (-0.3678, 40), "lambertw_m1": (-0.3678, 0)},
}


def both(name):
    if name.startswith("psi"):
        return partial(rt.polygamma, int(name[3])), partial(mpmath.psi, int(name[3]))
    if name == "lambertw_m1":
        return rt.lambertw_m1, partial(mpmath.lambertw, k=-1)
    return getattr(rt, name), getattr(mpmath, name)


def arguments(name, count):
    (lo, hi), rng = FUNCTIONS[name], np.random.default_rng(6)
    anchor = min(max(lo, 0), hi)
    return anchor + (rng.uniform(lo, hi, count) - anchor) * np.where(
        np.arange(count) % 2, 1, rng.random(count) ** 4
    )


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("bits", [24, 53, 72, 102])
def test_the_error_estimate_covers_the_error(name, bits):
    """On 3x/3, so that the argument's own error has to be carried through."""
    ours, theirs = both(name)

    def function(x, _):
        value = DoubleWord(x, None, bits) if bits > 53 else x
        tracked.working.set(value)
        y = ours(Tracked(value) * 3 / 3)
        low = y.value.low if bits > 53 else x.like(0)
        return y.value.rough, low, x.like(y.error).where(y.valid, inf)

    format = SINGLE if bits == 24 else DOUBLE
    x, _, *results = vectorised(function, format, arguments(name, 200), outputs=3).tolist()
    with mpmath.workprec(200):
        for point, hi, lo, estimate in zip(x, *results, strict=True):
            if estimate < inf:
                assert abs(mpmath.mpf(hi) + lo - theirs(point)) * 2**bits <= estimate, point
    assert np.median(np.divide(results[2], np.abs(results[0]) + 1e-300)) < 200


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("bits", [128, 1280])
def test_functions_to_any_precision(name, bits):
    ours, theirs = both(name)
    token = tracked.constant_bits.set(bits)
    with mpmath.workprec(bits + 64):
        for point in arguments(name, 6).tolist():
            y = ours(Tracked(Big(0, 0, bits).like(point)))
            error = abs(mpmath.ldexp(y.value.m, y.value.e) - theirs(point)) * mpmath.mpf(2) ** bits
            assert y.valid and error <= float(y.error) < 1e7 * (abs(theirs(point)) + 1), point
    tracked.constant_bits.reset(token)


@FORMATS
@pytest.mark.parametrize("name", ["log_ratio", "xlogx_remainder", "exp_remainder"])
def test_remainders_meet_their_stated_error(name, format):
    rng = np.random.default_rng(8)
    y = rng.uniform(0.5, 2, 3000)
    z = y * np.exp(rng.normal(size=3000) * np.resize([0.4, 0.4, 3, 1e-5], 3000))
    z = z - y if name == "exp_remainder" else z
    true = {
        "log_ratio": lambda z, y: mpmath.log(z / y),
        "xlogx_remainder": lambda z, y: z * mpmath.log(z / y) - z + y,
        "exp_remainder": lambda z, _: mpmath.expm1(z) - z,
    }[name]

    def function(z, y):
        result = getattr(rt, name)(*map(Tracked, (z, y)[: 1 + (name != "exp_remainder")]))
        return result.value, result.error

    with mpmath.workprec(200):
        for a, b, value, estimate in vectorised(function, format, z, y, outputs=2).T.tolist():
            assert abs(value - true(mpmath.mpf(a), b)) * 2**format.bits <= estimate


@pytest.mark.parametrize(
    ("moment", "weight"),
    [(quadrature.ramp, lambda t: 1 - t), (quadrature.tent, lambda t: min(t, 1 - t) / 2)],
)
def test_gauss_rules_integrate_polynomials(moment, weight):
    with mpmath.workprec(120):
        for k in range(8):
            total = sum((w * t**k for t, w in quadrature.gauss_rule(moment, 4)), Fraction(0))
            true = mpmath.quad(lambda t, k=k: weight(t) * t**k, [0, 0.5, 1])
            assert abs(mpmath.mpf(total.numerator) / total.denominator - true) < 1e-28


def test_quadrature_notices_a_feature_between_its_nodes():
    def curvature(x):
        return 1 + Fraction(1, 10**30) / (Fraction(1, 10**24) + (x - Fraction(1, 3)) ** 2) ** 2

    p, q, far = (
        Tracked(Big(0, 0, tracked.constant_bits.get()).like(v))
        for v in (0.33334, 0.33331, 0.3333100001)
    )
    assert np.isnan(float(rt.close_divergence(curvature, p, q).value))
    beside = rt.close_divergence(curvature, far, q)
    assert beside.valid and float(beside.value) == pytest.approx(5e-21, rel=1e-5, abs=0)


def first_stage(form, format, x, y, a, name=""):
    region = rt.Region(lambda p, q, a: (p > 0) & (q > 0), form)
    formula = rt.Formula("f", "pq", [rt.Parameter("a")], region, domain="", ulps=16)
    formula.key = form.__name__ + name, formula.key[1]
    code = loops.native(formula, format, stages.Rung(format.bits, 0))
    results, parameters = np.zeros((2, len(x) + 1), format.dtype), np.array([a], float)
    code.ctypes(len(x), *(v.ctypes.data for v in (x, y, parameters, *results)))
    return results


def winding(p, q, a):
    """A long chain, with rare paths, a branch on a parameter, and a loop on the data."""
    return rt.lambertw(rt.pow(rt.log1p(p / q), a)) * rt.exp(rt.tanh(q) - p)


@pytest.mark.parametrize("count", [1, 9, 500])
def test_a_pipelined_loop_gives_the_same_bits(count, monkeypatch):
    x, y = np.random.default_rng(count).choice(floats(DOUBLE), (2, count))
    x[1::7] = 0
    cut = first_stage(winding, DOUBLE, x, y, 1.3)
    monkeypatch.setattr(loops, "pipelined", partial(pipeline.pipelined, cycles=10**6))
    np.testing.assert_array_equal(cut, first_stage(winding, DOUBLE, x, y, 1.3, "uncut"))
    assert not cut[:, -1].any() and cut[0, :-1].any()


def power_remainder(p, q, a):
    return rt.power_remainder(p, q, a)


@FORMATS
@pytest.mark.parametrize("a", [-3.3, -1e-5, 1e-9, 0.3, 0.5, 0.999, 1.0001, 1.5, 2, 4.3])
def test_the_remainder_of_a_power_needs_no_wider_arithmetic(a, format):
    rng = np.random.default_rng(0)
    q = np.exp(rng.uniform(-3, 2, 200))
    p, q = np.array([q * np.exp(rng.normal(size=200) * np.logspace(-4, 0, 200)), q], format.dtype)
    values, excesses = first_stage(power_remainder, format, p, q, a)[:, :-1]
    assert (excesses <= 0).all()
    with mpmath.workdps(60):
        a = mpmath.mpf(a)
        for value, z, y in zip(values, p.tolist(), map(mpmath.mpf, q.tolist()), strict=True):
            true = (z**a - y**a - a * y ** (a - 1) * (z - y)) / (a * (a - 1))
            assert ulps(value, true, format.dtype.type) <= 12
