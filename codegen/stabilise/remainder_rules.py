"""The Bregman divergence of an expression by exact rules, down to primitives that do not cancel.

With Δf = f(p) - f(q) and B[f] = Δf - f'(q)(p - q):

    B[fg]  = f(q)·B[g] + g(q)·B[f] + Δf·Δg
    B[f∘g] = B_f(g(p), g(q)) + f'(g(q))·B[g]
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from bregkit.codegen.ir import primitives as rt
from bregkit.codegen.stabilise.rewrites import polished, slope
from bregkit.symbolic.checker.readers.translate import Expr


class Jet(NamedTuple):
    at_p: Expr
    at_q: Expr
    change: Expr
    remainder: Expr


def _product(f: Jet, g: Jet) -> Jet:
    change = f.change * (f.at_p + f.at_q) if f == g else f.at_p * g.change + g.at_q * f.change
    remainder = f.at_q * g.remainder + g.at_q * f.remainder + f.change * g.change
    return Jet(f.at_p * g.at_p, f.at_q * g.at_q, change, remainder)


def chain(g: Jet, z: Expr, y: Expr, change: Expr, remainder: Expr, rate: Expr) -> Jet:
    return Jet(z, y, change, remainder + rate * g.remainder)


def without_affine(expr: Expr, x: Expr) -> Expr:
    """An affine term has no remainder, but it does have rounding errors."""
    scale, rest = expr.as_independent(x, as_Add=False)
    if not expr.has(x) or rest == x:
        return sp.S.Zero
    return scale * sp.Add(*(without_affine(t, x) for t in rest.args)) if rest.is_Add else expr


def without_constant(expr: Expr, x: Expr) -> Expr:
    scale, rest = expr.as_independent(x, as_Add=False)
    return scale * rest.as_independent(x, as_Add=True)[1]


@dataclass(frozen=True)
class Remainders:
    """`leaves` has the jet of each variable. Their values are inputs, unless they are `rounded`."""

    leaves: Mapping[Expr, Jet]
    rounded: bool = False

    @classmethod
    def between(cls, x: Expr, p: Expr, q: Expr, h: Expr) -> Remainders:
        """x goes from q to p, a distance h."""
        return cls({x: Jet(p, q, h, sp.S.Zero)})

    def ends(self, expr: Expr) -> tuple[Expr, Expr]:
        expr = reduce(polished, self.leaves, expr)
        at_p, at_q = ({x: jet[k] for x, jet in self.leaves.items()} for k in (0, 1))
        return expr.xreplace(at_p), expr.xreplace(at_q)

    def pair(self, g: Jet, *middle: Expr) -> tuple[Expr, ...]:
        """The arguments of a primitive. Between inputs it finds the distance itself."""
        exact = all(x.is_Symbol or (-x).is_Symbol for x in g[:2]) and not self.rounded
        return g.at_p, g.at_q, *middle, *([] if exact else [g.change])

    def jet(self, expr: Expr) -> Jet:
        if not expr.has(*self.leaves):
            return Jet(expr, expr, sp.S.Zero, sp.S.Zero)
        if expr in self.leaves:
            return self.leaves[expr]
        scale, rest = expr.as_independent(*self.leaves, as_Add=False)
        if scale != 1:
            return Jet(*(scale * part for part in self.jet(rest)))
        if expr.is_Add:
            _, _, changes, remainders = zip(*map(self.jet, expr.args), strict=True)
            return Jet(*self.ends(expr), sp.Add(*changes), sp.Add(*remainders))
        if expr.is_Mul:
            return self.times_log(expr) or reduce(_product, map(self.jet, expr.args))
        if expr.is_Pow and expr.exp.has(*self.leaves):
            return self.jet(sp.exp(expr.exp * sp.log(expr.base), evaluate=False))
        if expr.is_Pow:
            return self.power(self.jet(expr.base), expr.exp)
        z, y = self.ends(expr)
        if isinstance(expr, sp.log):
            factor, rest = expr.args[0].as_coeff_Mul()  # its size only adds a constant
            g = self.jet(sp.sign(factor) * rest)
            return chain(
                g, z, y, rt.log_ratio(*self.pair(g)), -rt.log_remainder(*self.pair(g)), 1 / g.at_q
            )
        if isinstance(expr, sp.exp):
            g = self.jet(expr.args[0])
            return chain(g, z, y, y * rt.expm1(g.change), y * rt.exp_remainder(g.change), y)
        return self.other(expr)

    def rise(self, expr: Expr) -> Expr:
        """Δf for points far apart: as it is defined, but with one logarithm for two."""
        scale, rest = expr.as_independent(*self.leaves, as_Add=False)
        if rest.is_Add:
            return scale * sp.Add(*map(self.rise, rest.args))
        if isinstance(rest, sp.log):
            return scale * rt.log_ratio(*self.ends(rest.args[0]))
        high, low = self.ends(expr)
        return high - low

    def rate(self, expr: Expr, x: Expr) -> Expr:
        return self.ends(slope(expr, x))[1]

    def other(self, expr: Expr) -> Jet:
        """Where no rule applies, as it is defined."""
        z, y = self.ends(expr)
        change = rt.kept(z - y)
        linear = (self.rate(expr, x) * (g.change - g.remainder) for x, g in self.leaves.items())
        return Jet(z, y, change, change - sp.Add(*linear))

    def times_log(self, expr: Expr) -> Jet | None:
        """f·log g with f and g affine is a·g·log g + b·log g."""
        logs = [factor for factor in expr.args if isinstance(factor, sp.log)]
        x, *others = (x for x in self.leaves if expr.has(x))
        if len(logs) != 1 or others or self.leaves[x].remainder != 0 or expr.has(AppliedUndef):
            return None
        f, u = expr / logs[0], logs[0].args[0]
        rise, run = slope(f, x), slope(u, x)
        # A factor that may vanish with a parameter cannot be divided by.
        if rise.has(x) or run.has(x) or not (run.is_number or (rise / run).is_number):
            return None
        a, g, log = rise / run, self.jet(u), self.jet(logs[0])
        remainder = a * rt.xlogx_remainder(*self.pair(g)) + sp.expand(f - a * u) * log.remainder
        return _product(self.jet(f), log)._replace(remainder=remainder)

    def power(self, g: Jet, a: Expr) -> Jet:
        z, y, h = g.at_p, g.at_q, g.change
        if a == 1:
            return g
        if a == -1:
            return chain(g, 1 / z, 1 / y, -h / z / y, rt.kept(h / y) ** 2 / z, -1 / y**2)
        if a == sp.S.Half:
            roots = rt.kept(sp.sqrt(z)), rt.kept(sp.sqrt(y))
            change = h / rt.kept(sum(roots))
            return chain(
                g, *roots, change, -(rt.kept(change) ** 2) / (2 * roots[1]), 1 / (2 * roots[1])
            )
        if a.is_Integer and a < 0:
            return self.power(self.power(g, sp.S.NegativeOne), -a)
        if a.is_Integer:
            half = self.power(g, a // 2)
            return _product(_product(half, half), g) if a % 2 else _product(half, half)
        if (2 * a).is_Integer:
            return self.power(self.power(g, sp.S.Half), 2 * a)
        change = y**a * rt.expm1(a * rt.log_ratio(*self.pair(g)))
        remainder = sp.factor(a * (a - 1)) * rt.power_remainder(*self.pair(g, a))
        return chain(g, z**a, y**a, change, remainder, a * y ** (a - 1))
