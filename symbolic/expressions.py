"""SymPy expressions for what is derived, emitted or shown. No verdict rests on these."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.enclosure import evaluate
from bregkit.symbolic.checker.arithmetic.functions import FUNCTIONS
from bregkit.symbolic.checker.arithmetic.intervals import Ball
from bregkit.symbolic.checker.arithmetic.terms import UNDEFINED, Term
from bregkit.symbolic.checker.readers.translate import CONSTANTS, Expr, to_term

_BACK = {term: constant for constant, term in CONSTANTS.items()} | {UNDEFINED: sp.nan}


@lru_cache(maxsize=8192)
def to_sympy(term: Term) -> Expr:
    if term in _BACK:
        return _BACK[term]
    if term.value is not None:
        return sp.Rational(term.value.numerator, term.value.denominator)
    if term.op == "variable":
        return sp.Symbol(term.name)
    args = [to_sympy(arg) for arg in term.args]
    if term.op == "where":
        return _piecewise(*args)
    if function := FUNCTIONS.get(term.op):
        if function.sympy == "polygamma":
            return sp.polygamma(function.index, *args)
        return getattr(sp, function.sympy)(*args, *([function.index] if function.index else []))
    kinds = {"add": sp.Add, "mul": sp.Mul, "pow": sp.Pow}
    return (kinds.get(term.op) or sp.Function(term.op))(*args)


def _piecewise(switch: Expr, negative: Expr, zero: Expr, positive: Expr) -> Expr:
    if (negative, positive) == (-switch, switch) and zero in (switch, 0):
        return sp.Abs(switch, evaluate=False)
    constant, rest = switch.as_coeff_Add()
    if negative == positive:
        return sp.Piecewise((zero, sp.Eq(rest, -constant)), (positive, True))
    if zero == positive:
        return sp.Piecewise((negative, rest < -constant), (positive, True))
    return sp.Piecewise((negative, rest < -constant), (zero, rest <= -constant), (positive, True))


def evaluator(expr: Expr, symbols: Sequence[Expr]) -> Callable[..., Ball]:
    """An analytic expression as a function of `flint.arb` balls, at the precision of each call."""
    term, names = to_term(expr), [symbol.name for symbol in symbols]
    return lambda *balls: evaluate(term, dict(zip(names, balls, strict=True)))


def within(ranges: dict[Expr, Any], declared: dict[Expr, Any], exactly: bool) -> Expr:
    """The condition for `ranges`, or if not `exactly` for lying in or below them."""
    parts = []
    for symbol, r in ranges.items():
        if not isinstance(r, sp.Interval):
            parts.append(sp.Eq(symbol, r) if exactly else symbol <= r)
            continue
        whole = declared[symbol]
        if exactly and (r.start, r.left_open) != (whole.start, whole.left_open):
            parts.append(symbol > r.start if r.left_open else symbol >= r.start)
        if (r.end, r.right_open) != (whole.end, whole.right_open):
            parts.append(symbol < r.end if r.right_open else symbol <= r.end)
    return sp.And(*parts)
