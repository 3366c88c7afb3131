"""A formula in y as one in u = log y, which still serves where y underflows.

Logarithms and powers of y are taken on paper.
"""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp

from bregkit.codegen.ir.primitives import kept
from bregkit.symbolic.checker.readers.translate import Expr

HELD = sp.Symbol("held exponential")


def at_exponential(expr: Expr, x: Expr, u: Expr) -> Expr:
    """At x = eᵘ.

    A part such as sinh y becomes y·sinh(c)/c, for the c that `held` fills in.
    """
    y, c, t = sp.Dummy(positive=True), sp.Dummy(positive=True), sp.Dummy(real=True)

    def split(e: Expr) -> tuple[Expr, Expr]:
        """(k, r) with e = yᵏ·r"""
        if e.is_Pow and e.exp.is_Integer:
            k, rest = split(e.base)
            return k * e.exp, rest**e.exp
        if e.is_Mul:
            powers, rests = zip(*map(split, e.args), strict=True)
            return sp.Add(*powers), sp.Mul(*rests)
        if e.is_Add and e.is_rational_function(y) and not (factored := sp.factor(e)).is_Add:
            k, rest = split(factored)
            return (k, rest) if k else (k, e)
        return (sp.S.One, sp.S.One) if e == y else (sp.S.Zero, e)

    def taken(e: Expr) -> Expr:
        if e.func is sp.log or (e.is_Pow and not e.exp.is_Integer):
            k, rest = split(e.args[0])
            if k:
                return (
                    k * t + sp.log(rest) if e.is_Function else sp.exp(k * e.exp * t) * rest**e.exp
                )
        if e.is_Mul or e.has(t, sp.Piecewise) or e.is_rational_function(y):
            return e
        derivative, smooth = e, e.xreplace({y: c})
        for k in range(4):  # the order to which it vanishes
            if (value := derivative.xreplace({y: 0, c: 0})) != 0:
                return y**k * (smooth / c**k) if k and value.is_finite is not False else e
            derivative = derivative.diff(y)
        return e

    expr = expr.xreplace({x: y})
    expr = expr.replace(lambda e: isinstance(e, sp.Expr) and e.has(y), taken)
    expr = sp.powsimp(expr.xreplace({y: sp.exp(t)}), combine="exp")
    return expr.xreplace({t: u, c: HELD})


def rate_in_logarithm(expr: Expr, u: Expr, slope: Callable[[Expr, Expr], Expr]) -> Expr:
    """The derivative in u of what `at_exponential` gave."""
    return slope(expr, u) + HELD * slope(expr, HELD)


def held(expr: Expr, u: Expr) -> Expr:
    """With eᵘ kept off zero, by less than a smooth function of it shows in floats."""
    return expr.xreplace({HELD: kept(sp.exp(u) + sp.Rational(1, 2**64))})
