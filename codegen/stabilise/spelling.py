"""One spelling for formulas that are equal, so that a rule for exp and log sees them all."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr

Ranges = Mapping[Expr, Any]


def in_exponentials(expr: Expr, parameters: Collection[Expr]) -> Expr:
    """aᵘ is exp(u·log a) if u varies, as the emitted code has it; and (eᵘ)ᵃ is exp(a·u)."""

    def is_exponential(e: Expr) -> bool:
        varying = [bool(part.free_symbols - {*parameters}) for part in e.args] if e.is_Pow else []
        return varying == [False, True] or (e.is_Pow and e.base.func is sp.exp)

    def written(e: Expr) -> Expr:
        rate = e.base.args[0] if e.base.func is sp.exp else sp.log(e.base)
        return sp.exp(sp.expand_mul(e.exp * rate))

    return expr.replace(is_exponential, written)


def is_positive(expr: Expr, ranges: Ranges) -> bool:
    with suppress(ArithmeticError, ValueError):
        return expr.free_symbols <= ranges.keys() and signs(expr, ranges) == {1}
    return False


def _logarithm(argument: Expr, ranges: Ranges, parameters: Collection[Expr]) -> Expr:
    """log(c·Zᵃ·eᵘ) is log c + a·log Z + u. A ratio of two sums stays whole, as it may be near 1."""
    scale, rest = argument.as_independent(*argument.free_symbols - {*parameters}, as_Add=False)
    growths, others = sp.sift(sp.Mul.make_args(rest), lambda f: f.func is sp.exp, binary=True)
    base, power = sp.Mul(*others).as_base_exp()
    if (power == 1 and not growths) or base.is_Mul or not is_positive(base, ranges):
        return sp.log(argument)
    return sp.log(scale) + power * sp.log(base) + sp.Add(*(f.args[0] for f in growths))


def without_hyperbolics(expr: Expr) -> Expr:
    """With cosh and sinh in exponentials, and products of sums multiplied out."""
    expr = expr.replace(sp.cosh, lambda u: (sp.exp(u) + sp.exp(-u)) / 2)
    return sp.expand_mul(expr.replace(sp.sinh, lambda u: (sp.exp(u) - sp.exp(-u)) / 2))


def normalised(expr: Expr, ranges: Ranges, parameters: Collection[Expr]) -> Expr:
    """An expression that is equal to `expr` throughout `ranges`."""
    expr = expr.replace(  # only where terms then cancel, as in cosh u + sinh u
        lambda e: e.is_Add and e.has(sp.cosh, sp.sinh),
        lambda total: min(total, without_hyperbolics(total), key=sp.count_ops),
    )
    expr = in_exponentials(expr, parameters)
    return expr.replace(sp.log, lambda u: _logarithm(u, ranges, parameters))
