"""Measures the functions of a joint or a summed potential against ball arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from random import Random
from statistics import median
from types import ModuleType
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, arb_mat, ctx

from bregkit.codegen import samples
from bregkit.codegen.audit import _BITS, Finding, _ulps
from bregkit.codegen.kinds import audited
from bregkit.codegen.multivariate.calculus import calculus
from bregkit.codegen.rewrites import slope
from bregkit.codegen.separable import ULPS
from bregkit.symbolic.calculus import resolve
from bregkit.symbolic.enclosure import evaluate
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.terms import Term
from bregkit.symbolic.translate import Expr, to_term

Balls = Any  # a NumPy array of them
_LENGTHS = (2, 2, 3, 3, 5, 9, 17)
_SCALES = ((-2, 2), (-2, 2), (-6, 5), (-20, 9))


def _evaluator(expr: Expr, symbols: Sequence[Expr]) -> Callable[..., arb]:
    term, names = to_term(expr), [symbol.name for symbol in symbols]
    has_pieces = expr.has(sp.Piecewise, sp.Abs, sp.Max, sp.Min)

    def value(*balls: arb) -> arb:
        point = dict(zip(names, balls, strict=True))

        def side(switch: Term) -> int:
            ball = evaluate(switch, point)
            return int(ball > 0) - int(ball < 0)

        return evaluate(resolve(term, side) if has_pieces else term, point)

    return value


class _Truth:
    """F and its derivatives as declared, by the chain rule. A variable is its own "sum"."""

    def __init__(self, potential: Any) -> None:
        self.summed, self.given = isinstance(potential, SummedPotential), list[arb]()
        self.symmetry = calculus(potential).symmetry
        outer, sums = (
            (potential.outer, potential.sums)
            if self.summed
            else (potential.formula, [*potential.domain])
        )
        others = [potential.size, *potential.params] if self.summed else [*potential.params]
        first = [slope(outer, s) for s in sums]
        orders = [outer], first, [slope(g, s) for g in first for s in sums]
        self.outer = [[_evaluator(e, [*sums, *others]) for e in order] for order in orders]
        self.inner, layer = [], potential.summands if self.summed else ()
        for _ in range(3):
            self.inner.append([_evaluator(f, [potential.variable, *others]) for f in layer])
            layer = [slope(f, potential.variable) for f in layer]

    def _inner(self, order: int, x: Balls) -> Balls:
        if not self.summed:
            return (np.diag(x), np.eye(len(x), dtype=int), np.zeros((len(x), len(x)), int))[order]
        return np.array([[f(v, arb(len(x)), *self.given) for v in x] for f in self.inner[order]])

    def _outer(self, order: int, x: Balls) -> Balls:
        args = [*self._inner(0, x).sum(1), *[arb(len(x))] * self.summed, *self.given]
        return np.array([g(*args) for g in self.outer[order]])

    def value(self, x: Balls) -> arb:
        return self._outer(0, x)[0]

    def gradient(self, x: Balls) -> Balls:
        return self._outer(1, x) @ self._inner(1, x)

    def hessian(self, x: Balls) -> Balls:
        U = self._inner(1, x)
        own = np.diag(self._outer(1, x) @ self._inner(2, x))
        return own + U.T @ self._outer(2, x).reshape(len(U), -1) @ U

    def solve(self, x: Balls, g: Balls) -> Balls:
        """The pseudo-inverse of the Hessian, times g."""
        H, right = self.hessian(x).tolist(), [*g]
        if self.symmetry:
            v = [*x] if self.symmetry == "scale" else [1] * len(x)
            H, right = [*([*row, a] for row, a in zip(H, v, strict=True)), [*v, 0]], [*g, 0]
        found = arb_mat(H).solve(arb_mat([[b] for b in right]), nonstop=True)
        return np.array(found.entries()[: len(x)])

    def root(self, theta: Balls, x: Balls) -> Balls:
        for _ in range(7):
            x = np.array([v.mid() for v in x + self.solve(x, theta - self.gradient(x))])
        return x + self.solve(x, theta - self.gradient(x))

    def tangent(self, p: Balls, q: Balls) -> arb:
        return self.value(q) + self.gradient(q) @ (p - q)


# A dual function also gets a point near the one that `theta` comes from.
DEFINITIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "potential": ("p", _Truth.value),
    "entropy": ("p", lambda F, p: -F.value(p)),
    "score": ("q", lambda F, q: F.gradient(q) + F.tangent(0 * q, q)),
    "cross_entropy": ("p q", lambda F, p, q: -F.tangent(p, q)),
    "divergence": ("p q", lambda F, p, q: F.value(p) - F.tangent(p, q)),
    "jensen_divergence": (
        "p q",
        lambda F, p, q: (F.value(p) + F.value(q)) / 2 - F.value((p + q) / 2),
    ),
    "mirror_map": ("p", _Truth.gradient),
    "inverse_mirror_map": ("theta", _Truth.root),
    "conjugate": ("theta", lambda F, theta, x: theta @ (r := F.root(theta, x)) - F.value(r)),
    "metric": ("p", _Truth.hessian),
    "natural_gradient": ("p g", _Truth.solve),
}


def _balls(values: Sequence[float]) -> Balls:
    return np.array([*map(arb, values)])


def _settled(value: Callable[[], Any], floor: float) -> tuple[Balls, int] | None:
    """The entries, and the bits that were enough for them."""
    for bits in _BITS[1:]:
        with ctx.workprec(bits):
            balls = np.ravel(value())
            if all(b.is_finite() and b.rad() < (abs(b) + floor) * 2.0**-200 for b in balls):
                return balls, bits
    return None


def _points(random: Random, potential: Any, setting: dict[Any, float], dtype: Any) -> Any:
    """A pair inside the domain, usual or in the tails, far apart or close; or else None."""
    extents = [*potential.domain.items()]
    extents *= random.choice(_LENGTHS) if isinstance(potential, SummedPotential) else 1
    gap = random.choice([(-4, 0), (-12, -3), (-np.finfo(dtype).nmant - 1, -8), None])
    scale, points = random.choice(_SCALES), list[list[float]]()
    for is_second in (False, True):
        known, point = dict(setting), list[float]()
        for k, (symbol, extent) in enumerate(extents):
            lo, hi = (samples.number(end, known) for end in (extent.inf, extent.sup))
            near = is_second and gap and lo < points[0][k] < hi
            draw = (
                partial(samples.neighbour, random, points[0][k])
                if near
                else partial(samples.point, random)
            )
            known[symbol] = x = float(dtype(draw(lo, hi, *(gap if near and gap else scale))))
            if not dtype(lo) < x < dtype(hi):
                return None
            point.append(x)
        points.append(point)
    return points[::-1]


def _dual_point(truth: _Truth, x: Balls, dtype: Any) -> list[float] | None:
    """∇F(x), if its rounding leaves the root so near to x that Newton's steps find it."""
    with ctx.workprec(_BITS[1]):
        exact = truth.gradient(x)
        theta = [float(dtype(float(t))) for t in exact]
        if not all(np.finfo(dtype).tiny < abs(t) < math.inf for t in theta):
            return None
        step = truth.solve(x, exact * float(np.finfo(dtype).eps) * np.resize([1, -1], len(x)))
        H, moved = truth.hessian(x).diagonal(), truth.hessian(x + 4096 * step).diagonal()
        return (
            theta if all(abs(a - b) < abs(a) / 8 for a, b in zip(H, moved, strict=True)) else None
        )


def _sample(random: Random, potential: Any, truth: _Truth, function: Any, dtype: Any) -> Any:
    """(our error, the textbook's, the input); None if the truth cannot be told there."""
    setting = samples.parameters(random, potential.params, *random.choice(_SCALES[:2]))
    truth.given, (roles, definition) = [*map(arb, setting.values())], DEFINITIONS[function.__name__]
    if not (points := _points(random, potential, setting, dtype)):
        return None
    names, floor = roles.split(), float(np.finfo(dtype).smallest_subnormal)
    inputs, near = points[: len(names)], []
    if names[-1] == "g":
        inputs[-1] = [float(dtype(random.gauss())) for _ in inputs[0]]
    if names == ["theta"]:
        near = [_balls(points[0])]
        inputs = [_dual_point(truth, near[0], dtype)]
    if inputs[0] is None:
        return None
    balls = [*map(_balls, inputs)]
    if not (found := _settled(lambda: definition(truth, *balls, *near), floor)):
        return None
    true, moved = found[0], 0 * found[0]
    with ctx.workprec(found[1]):
        for array, i in product(
            balls, range(len(balls[0])) if "div" not in function.__name__ else ()
        ):
            array[i] = (old := array[i]) * (1 + arb(2) ** -100)
            moved = moved + abs(np.ravel(definition(truth, *balls, *near)) - true) * 2.0**100
            array[i] = old
    conditions = [
        max(1.0, min(1e300, float(m / (abs(t) + floor)))) for m, t in zip(moved, true, strict=True)
    ]

    def error(values: Any) -> float:
        triples = zip(np.ravel(values), true, conditions, strict=True)
        return max(_ulps(float(dtype(float(v))), t, dtype) / c for v, t, c in triples)

    ours = error(function(*(np.array(x, dtype) for x in inputs), *setting.values()))
    with ctx.workprec(np.finfo(dtype).nmant + 1):
        textbook = None if near else error(definition(truth, *balls))
    where = {
        f"{name}[{i}]": v for name, x in zip(names, inputs, strict=True) for i, v in enumerate(x)
    }
    return ours, textbook, where | {str(s): value for s, value in setting.items()}


def audit(
    potential: Any,
    module: ModuleType,
    count: int,
    dtypes: Sequence[str] = ("float64", "float32"),
    functions: Sequence[str] | None = None,
    seed: int = 1,
) -> list[Finding]:
    """`count` inputs for each function and type. A flat potential's inverse is left out."""
    truth, findings = _Truth(potential), []
    for name, dtype in product(audited(functions, DEFINITIONS), dtypes):
        if not hasattr(module, name) or (truth.symmetry and DEFINITIONS[name][0] == "theta"):
            continue
        args = (
            Random(f"{seed} {name}"),
            potential,
            truth,
            getattr(module, name),
            np.dtype(dtype).type,
        )
        with np.errstate(all="ignore"):
            errors = [error for _ in range(count) if (error := _sample(*args))]
        if errors:
            worst, _, where = max(errors, key=lambda error: error[0])
            naive = [error[1] for error in errors if error[1] is not None]
            textbook = (max(naive), median(naive)) if naive else None
            bound, typical = potential.ulps if "div" in name else ULPS, median(e[0] for e in errors)
            findings.append(Finding(name, dtype, bound, worst, typical, where, textbook))
    return findings
