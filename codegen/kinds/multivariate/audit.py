"""Measures the functions of a joint or a summed potential against ball arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, arb_mat, ctx

from bregkit.codegen.audit.errors import (
    BITS,
    Audit,
    Error,
    entries,
    floor,
    is_blurred,
    measured,
    settled,
    ulps,
)
from bregkit.codegen.audit.reference import DEFINITIONS, GRADIENTS, stretched
from bregkit.codegen.kinds.multivariate.calculus import calculus
from bregkit.codegen.kinds.multivariate.functions import GRADIENT_ULPS
from bregkit.codegen.kinds.separable.functions import ULPS
from bregkit.codegen.stabilise import samples
from bregkit.codegen.stabilise.rewrites import slope
from bregkit.symbolic.checker.arithmetic.calculus import resolve
from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.multivariate.summed import SummedPotential

Balls = Any  # a NumPy array of them
_LENGTHS = (2, 2, 3, 3, 5, 9, 17)
_RESOLVED = 2.0**-50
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
        self.potential, self.symmetry = potential, calculus(potential).symmetry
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

    def hessian_times(self, x: Balls, u: Balls) -> Balls:
        return self.hessian(x) @ u

    def solve(self, x: Balls, g: Balls) -> Balls:
        """The pseudo-inverse of the Hessian, times g."""
        H, right = self.hessian(x).tolist(), [*g]
        if self.symmetry:
            v = [*x] if self.symmetry == "scale" else [1] * len(x)
            H, right = [*([*row, a] for row, a in zip(H, v, strict=True)), [*v, 0]], [*g, 0]
        found = arb_mat(H).solve(arb_mat([[b] for b in right]), nonstop=True)
        return np.array(found.entries()[: len(x)])


def _balls(values: Sequence[float]) -> Balls:
    return np.array([*map(arb, values)])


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
    with ctx.workprec(BITS[1]):
        exact = truth.gradient(x)
        theta = [float(dtype(float(t))) for t in exact]
        if not all(np.finfo(dtype).tiny < abs(t) < math.inf for t in theta):
            return None
        step = truth.solve(x, exact * float(np.finfo(dtype).eps) * np.resize([1, -1], len(x)))
        H, moved = truth.hessian(x).diagonal(), truth.hessian(x + 4096 * step).diagonal()
        return (
            theta if all(abs(a - b) < abs(a) / 8 for a, b in zip(H, moved, strict=True)) else None
        )


def _of_gradients(
    truth: _Truth, name: str, module: Any, dtype: Any, p: Any, q: Any, setting: Any
) -> Error | None:
    """In ulp of the largest entry, or of a share of the terms that cancel if that is larger."""
    x, y = _balls(p), _balls(q)
    if not (found := settled(lambda: np.array(GRADIENTS[name](truth, x, y)), floor(dtype))):
        return None
    with ctx.workprec(found[1]):
        terms = [*truth.gradient(x), *truth.gradient(y), *(truth.hessian(y) * (x - y)).ravel()]
    least = _RESOLVED * max(abs(float(term)) for term in terms)

    def error(got: Any) -> float:
        sizes = [max(least, *(abs(float(entry)) for entry in row)) for row in found[0]]
        spacings = np.spacing(np.minimum(sizes, np.finfo(dtype).max / 2).astype(dtype))
        true, got = (np.array(rows, float) for rows in (found[0], got))
        misses = np.where(got == true.astype(dtype), 0, abs(got - true) / spacings[:, None])
        return float(np.nan_to_num(misses, nan=math.inf, posinf=math.inf).max())

    arrays = [np.array(point, dtype) for point in (p, q)]
    ours = error(measured(getattr(module, name), name, arrays, setting.values()))
    with ctx.workprec(np.finfo(dtype).nmant + 1):
        textbook = GRADIENTS[name](truth, x, y)
    return Error(ours, entries({"p": p, "q": q}) | setting, error(textbook))


def _of_logarithms(
    random: Random, truth: _Truth, module: Any, dtype: Any, setting: Any
) -> Error | None:
    """θ is the rounded gradient at a point of the simplex, from which Newton's steps start."""
    n = random.choice(_LENGTHS[:5]) if truth.summed else len(truth.potential.domain)
    with ctx.workprec(BITS[-1]):
        weights = [arb(random.lognormvariate(0, 1)) for _ in range(n)]
        p = np.array(stretched(random, weights, underflows=True))
        theta = _balls([float(dtype(float(t))) for t in truth.gradient(p)])
        for _ in range(10):
            bordered = [*([*row, 1] for row in truth.hessian(p).tolist()), [*[1] * n, 0]]
            inverse = arb_mat(bordered).inv(nonstop=True)
            jacobian = np.array(inverse.tolist())[:n, :n]
            step = jacobian @ (theta - truth.gradient(p))
            if not all(abs(dx) < x / 2 for dx, x in zip(step, p, strict=True)):
                return None
            p = np.frompyfunc(arb.mid, 1, 1)(p + step)
        true, moves = [x.log() for x in p], abs(jacobian) @ (abs(theta) + abs(max(theta))) / p
    if is_blurred(moves, dtype):
        return None
    given = [*map(float, theta)]
    got = module.log_simplex_map(np.array(given, dtype), *setting.values())
    return Error(ulps(got, true, dtype, moves), entries({"theta": given}) | setting)


def _draw(random: Random, truth: _Truth, name: str, module: Any, dtype: Any) -> Error | None:
    setting = samples.parameters(random, truth.potential.params, *random.choice(_SCALES[:2]))
    truth.given = [*map(arb, setting.values())]
    if name == "log_simplex_map":
        return _of_logarithms(random, truth, module, dtype, setting)
    if not (points := _points(random, truth.potential, setting, dtype)):
        return None
    if name in GRADIENTS:
        return _of_gradients(truth, name, module, dtype, points[0], points[1], setting)
    roles, definition = DEFINITIONS[name]
    names = roles.split()
    inputs, near = points[: len(names)], []
    if names[-1] == "g":
        inputs[-1] = [float(dtype(random.gauss())) for _ in inputs[0]]
    if names == ["theta"]:  # a flat potential's inverse is left out
        near = [_balls(points[0])]
        inputs = [None if truth.symmetry else _dual_point(truth, near[0], dtype)]
    if inputs[0] is None:
        return None
    balls = [*map(_balls, inputs)]
    if not (found := settled(lambda: definition(truth, *balls, *near), floor(dtype), 200)):
        return None
    true, moved = found[0], 0 * found[0]
    with ctx.workprec(found[1]):
        for array, i in product(balls, () if name.endswith("divergence") else range(len(balls[0]))):
            array[i] = (old := array[i]) * (1 + arb(2) ** -100)
            moved = moved + abs(definition(truth, *balls, *near) - true) * 2.0**100
            array[i] = old
    error = partial(ulps, true=true, dtype=dtype, moves=moved)
    ours = error(getattr(module, name)(*(np.array(x, dtype) for x in inputs), *setting.values()))
    with ctx.workprec(np.finfo(dtype).nmant + 1):
        textbook = None if near else definition(truth, *balls)
    where = entries(dict(zip(names, inputs, strict=True))) | setting
    return Error(ours, where, None if near else error(textbook))


def audit(potential: Any) -> Audit:
    def bound(name: str, _: Any) -> int:
        if name in GRADIENTS:
            return GRADIENT_ULPS
        return int(potential.ulps) if name.endswith("divergence") else ULPS

    return Audit([*DEFINITIONS, *GRADIENTS, "log_simplex_map"], [_Truth(potential)], _draw, bound)
