"""The terms of a summed potential, for entries at an end of the domain, at a kink or at -inf."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise, product

import sympy as sp

from bregkit.codegen.kinds.multivariate.calculus import Sums, magnitude, signum, slope
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.limits import NoLimit, limit
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.report import prove

endless, walls = sp.symbols("endless walls", cls=sp.Function)
raw = sp.Function("raw")  # an entry as it was given, whatever a form makes of it
NO_LIMIT = sp.Symbol("no limit")  # SymPy cannot sort terms that have its own NaN


def _branchwise(value: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*((_branchwise(v, change), when) for v, when in value.args))
    return change(value)


def _is_infinite(value: Expr) -> bool:
    return bool(value.has(sp.oo, -sp.oo))


def _with_sign_of(expr: Expr) -> Expr:
    """Without the exponentials among its factors, whose underflow would hide the sign."""
    if expr.is_Mul:
        return sp.Mul(*map(_with_sign_of, expr.args))
    if isinstance(expr, sp.Piecewise):
        return _branchwise(expr, _with_sign_of)
    return sp.S.One if isinstance(expr, sp.exp) else expr


def kinks(potential: SummedPotential) -> list[Expr]:
    """The knots of the proof of convexity at which some summand's slope may jump."""
    theorem, x, found = (
        prove(potential, only=["convexity"])["convexity"].theorem,
        potential.variable,
        [],
    )
    ranges = {**potential.params, potential.size: sp.Interval(1, sp.oo)}
    for case in theorem.result if theorem and theorem.holds else ():
        for left, right in pairwise(case.stretches):
            knot = to_sympy(left.extent.hi)
            with suppress(NoLimit, ValueError):
                below, above = (
                    [limit(to_sympy(f), x, knot, side, ranges) for f in stretch.derivatives(1)]
                    for stretch, side in ((left, -1), (right, 1))
                )
                if all(sp.expand(a - b) == 0 for a, b in zip(below, above, strict=True)):
                    continue
            found.append(knot)
    return [*dict.fromkeys(found)]


class Edges:
    """`points` are those at which every summand has a finite limit; the sides to come from."""

    def __init__(self, calculus: Sums) -> None:
        self.calculus, [x] = calculus, calculus.p
        extent, summands = calculus.potential.interval, calculus.summands([x])
        self.points = {calculus.on(extent.inf, [x]) if extent.inf.is_finite else extent.inf: [1]}
        if extent.sup.is_finite:
            self.points[calculus.on(extent.sup, [x])] = [-1]
        for u in sorted((a.args[0] for f in summands for a in f.atoms(magnitude)), key=str):
            root = sp.expand(x - u / slope(u, x)) if u.has(x) else sp.nan
            if root.is_Rational and extent.contains(root) is sp.true:
                self.points.setdefault(root, [-1, 1])
        self.limit = cache(self._limit)
        self.points = {
            point: sides
            for point, sides in self.points.items()
            if not any(self.limit(f, x, point).has(sp.oo, -sp.oo, sp.nan) for f in summands)
        }

    def _limit(self, expr: Expr, x: Expr, point: Expr) -> Expr:
        """At a kink, the middle of the two limits."""
        ranges = {s: self.calculus.ranges[s] for s in self.calculus.parameters if expr.has(s)}
        ranges = {**self.calculus.potential.params, **ranges}
        found = []
        for side in self.points[point]:
            beside = {x: point + sp.Rational(side, 2**40) if point.is_finite else -(2**40)}
            analytic = expr.replace(magnitude, lambda u: u * signum(u)).replace(
                signum, lambda u, beside=beside: sp.sign(u.xreplace(beside))
            )
            try:
                found.append(limit(analytic, x, point, side, ranges))
            except (NoLimit, ValueError):
                return sp.nan
        return found[0] if len({*found}) == 1 else sp.piecewise_fold(sp.Add(*found) / 2)

    def _is_plain(self, factor: Expr, x: Expr) -> bool:
        """Whether it can be worked out at each of the points as it stands."""
        entire = factor.replace(
            lambda e: e.func in (sp.exp, magnitude, signum), lambda e: e.args[0]
        )
        return -sp.oo not in self.points and bool(entire.is_polynomial(x))

    def _split(self, factor: Expr, x: Expr) -> tuple[Expr, Expr]:
        """(the finite part, the sign of the infinite one)"""
        if self._is_plain(factor, x):
            return factor, sp.S.Zero
        [own], finite, infinite = self.calculus.p, [], []
        for point in self.points:
            value = self.limit(factor.xreplace({x: own}), own, point).xreplace({sp.nan: NO_LIMIT})
            there = sp.Eq(raw(x), point, evaluate=False)
            finite.append(
                (_branchwise(value, lambda v: sp.S.Zero if _is_infinite(v) else v), there)
            )
            sign = _branchwise(
                value, lambda v: v.xreplace({sp.oo: 1, -sp.oo: -1}) if _is_infinite(v) else 0
            )
            infinite.append((sign, there))
        return sp.Piecewise(*finite, (factor, True)), sp.Piecewise(*infinite, (0, True))

    def term(self, expr: Expr, points: Sequence[Expr]) -> tuple[Expr, Expr]:
        """(the finite part, the infinite one) of a function of the entries."""
        if expr.func == magnitude:
            return magnitude(self.term(expr.args[0], points)[0]), sp.S.Zero
        finite, infinite = [], []
        for part, coefficient in self.calculus.linear(expr).items():
            halves = []
            for x in points:
                own = {x, *self.calculus.parameters}
                factors = [f for f in sp.Mul.make_args(part) if f.has(x) and f.free_symbols <= own]
                part = sp.Mul(*(f for f in sp.Mul.make_args(part) if f not in factors))
                halves += [self._split(sp.Mul(*factors), x)] if factors else []
            first, *others = (coefficient * part * sp.Mul(*choice) for choice in product(*halves))
            finite.append(first)
            infinite += [endless(_with_sign_of(other)) for other in others if other != 0]
        return sp.Add(*finite), walls(*infinite) if infinite[1:] else sp.Add(*infinite)

    def where(self, entries: Sequence[Expr]) -> Expr:
        return sp.Or(*(sp.Eq(raw(x), at, evaluate=False) for x in entries for at in self.points))
