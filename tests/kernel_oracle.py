"""Exact values of the emitted functions, from the declared formula with SymPy and mpmath alone."""

import json
import math
from pathlib import Path

import mpmath
import numpy as np
import sympy as sp

import bregkit as bk

CASES = Path(__file__).with_name("cases")
x = sp.Symbol("x")


def declare(name, formula, domain, params=None, **options):
    def interval(ends):
        return sp.Interval.open(*map(sp.sympify, ends))

    ranges = {sp.Symbol(k): interval(ends) for k, ends in (params or {}).items()}
    domain = {x: interval(domain)}
    return bk.Potential(name, sp.sympify(formula), domain=domain, params=ranges, **options)


def cases(name):
    return json.loads((CASES / f"{name}.json").read_text())["cases"]


def ulps(got, true, dtype=np.float64):
    with np.errstate(over="ignore"):
        nearest = dtype(float(true))
    if not (math.isfinite(got) and math.isfinite(nearest)):
        return 0 if got == nearest else math.inf
    return float(
        abs(mpmath.mpf(float(got)) - true)
        / float(np.spacing(min(abs(nearest), np.nextafter(np.finfo(dtype).max, 0, dtype=dtype))))
    )


class Truth:
    """A parameter at a removable singularity is moved off it by far less than a float can show."""

    def __init__(self, potential, *values, digits=150):
        self.digits, self.values = digits, values
        real = sp.Symbol("x", real=True)
        formula = potential.formula.subs(potential.variable, real).rewrite(sp.Abs, sp.Piecewise)
        symbols = [real, *potential.params]
        self.jets = [sp.lambdify(symbols, formula.diff(real, k), "mpmath") for k in range(4)]

    def f(self, k, point):
        nudge = mpmath.mpf(10) ** (-self.digits // 3)
        return self.jets[k](point, *(mpmath.mpf(v) + nudge for v in self.values))

    def __call__(self, name, *inputs):
        """(value, condition number)"""
        with mpmath.workdps(self.digits):
            value, *moves = getattr(self, name)(*(mpmath.mpf(float(v)) for v in inputs))
            return value, max(1, float(sum(map(abs, moves)) / (abs(value) + mpmath.mpf(1e-320))))

    def potential(self, p):
        return self.f(0, p), p * self.f(1, p)

    def entropy(self, p):
        return -self.f(0, p), p * self.f(1, p)

    def mirror_map(self, p):
        return self.f(1, p), p * self.f(2, p)

    def metric(self, p):
        return self.f(2, p), p * self.f(3, p)

    def score(self, q):
        return self.f(0, q) + (1 - q) * self.f(1, q), q * (1 - q) * self.f(2, q)

    def natural_gradient(self, p, g):
        return g / self.f(2, p), g * p * self.f(3, p) / self.f(2, p) ** 2

    def cross_entropy(self, p, q):
        value = -self.f(0, q) - self.f(1, q) * (p - q)
        return value, p * self.f(1, q), q * self.f(2, q) * (p - q)

    def divergence(self, p, q):
        return (self.f(0, p) - self.f(0, q) - self.f(1, q) * (p - q),)

    def jensen_divergence(self, p, q):
        return ((self.f(0, p) + self.f(0, q)) / 2 - self.f(0, (p + q) / 2),)

    def root(self, theta, start):
        for _ in range(9):
            start -= (self.f(1, start) - theta) / self.f(2, start)
        return start

    def inverse_mirror_map(self, theta, start):
        point = self.root(theta, start)
        return point, theta / self.f(2, point)

    def conjugate(self, theta, start):
        point = self.root(theta, start)
        return theta * point - self.f(0, point), theta * point


def points(interval, count, rng, dtype, reach=1.0):
    """Inside the interval: usual sizes, near its ends and zero, and in saturated tails."""
    lo, hi = float(interval.start), float(interval.end)
    size = 10 ** (
        reach
        * np.where(
            rng.random(count) < 0.6, rng.uniform(-1, 0.7, count), rng.uniform(-9, 1.65, count)
        )
    )
    sign = rng.choice([-1, 1], count)
    if math.isfinite(lo) and math.isfinite(hi):
        share = size / (1 + size) * (hi - lo)
        values = np.where(sign > 0, lo + share, hi - share)
    else:
        values = lo + size if math.isfinite(lo) else hi - size if math.isfinite(hi) else sign * size
    values = values.astype(dtype)
    return values[(values > dtype(lo)) & (values < dtype(hi))]


def pairs(interval, count, rng, dtype):
    """A third far apart; the rest at every distance down to neighbouring floats."""
    q = points(interval, count, rng, dtype)
    gap = rng.choice([-1, 1], len(q)) * np.finfo(dtype).eps ** rng.random(len(q))
    p = np.where(rng.random(len(q)) < 1 / 3, rng.permutation(q), q * (1 + gap)).astype(dtype)
    inside = (p > dtype(float(interval.start))) & (p < dtype(float(interval.end)))
    return p[inside], q[inside]


def worst(module, truth, name, *arrays, starts=()):
    """(error in ulp over the condition number, inputs), with each element a row of its own.

    Each also goes alone: one extreme input sends its whole batch to the full error estimate.
    """
    function, columns = getattr(module, name), [a[:, None] for a in arrays]
    got = function(*columns, *truth.values).ravel()
    alone = np.ravel([function(*row, *truth.values) for row in zip(*columns, strict=True)])
    assert got.dtype == arrays[0].dtype and len(got) > 5
    errors = []
    for value, single, *inputs in zip(got, alone, *arrays, *starts, strict=True):
        true, condition = truth(name, *inputs)
        errors += [(ulps(x, true, got.dtype.type) / condition, inputs) for x in {value, single}]
    return max(errors)
