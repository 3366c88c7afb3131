"""From SymPy expressions to terms. SymPy is read as a tree here, and asked nothing."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy as sp

from bregkit.symbolic.checker.arithmetic.functions import exp, lookup
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    UNDEFINED,
    ZERO,
    Term,
    add,
    call,
    mul,
    number,
    power,
    subterms,
    variable,
    where,
)

Expr: TypeAlias = Any  # sympy.Expr
CONSTANTS = {sp.pi: PI, sp.E: exp(1), sp.oo: INFINITY, -sp.oo: MINUS_INFINITY}
_OVER = {sp.sec: "cos", sp.csc: "sin", sp.sech: "cosh", sp.csch: "sinh", sp.coth: "tanh"}
_OF_RECIPROCAL = {
    sp.asec: "acos",
    sp.acsc: "asin",
    sp.acoth: "atanh",
    sp.asech: "acosh",
    sp.acsch: "asinh",
}
# Whether lhs ? rhs holds when lhs - rhs is negative, zero, positive.
_RELATIONS = {"<": "100", "<=": "110", "==": "010", "!=": "101", ">=": "011", ">": "001"}


class Unsupported(ValueError):
    """An expression outside the language. Its argument is the offending part."""


@lru_cache(maxsize=8192)
def to_term(expr: Expr) -> Term:
    expr = sp.sympify(expr, strict=True)
    if expr in CONSTANTS:
        return CONSTANTS[expr]
    if expr.is_Rational:
        return number(Fraction(expr.p, expr.q))
    if expr.is_Symbol:
        return variable(expr.name)
    if isinstance(expr, sp.Piecewise):
        result = UNDEFINED
        for branch, condition in reversed(expr.args):
            result = _choose(condition, UNDEFINED if branch is sp.nan else _part(branch), result)
        return result
    if isinstance(expr, sp.log) and len(expr.args) == 1 and isinstance(expr.args[0], sp.gamma):
        u = _part(expr.args[0].args[0])  # Γ is positive on (-2, -1) too, where loggamma is not real
        reflected = call("log", PI / call("sin", PI * u)) - call("loggamma", 1 - u)
        return where(u, reflected, call("loggamma", u), call("loggamma", u))
    # SymPy writes values of polygamma with these.
    if expr is sp.EulerGamma:
        return -call("polygamma0", 1)
    if isinstance(expr, sp.zeta) and len(expr.args) == 1 and (n := expr.args[0]) in range(2, 64):
        return call(f"polygamma{n - 1}", 1) * to_term((-1) ** n / sp.factorial(n - 1))
    if found := lookup(expr):
        return call(found[0].name, _part(found[1]))
    if (build := _BUILDERS.get(type(expr))) is None:
        raise Unsupported(expr)
    return build(*map(_part, expr.args))


def _part(expr: Expr) -> Term:
    if expr in (sp.oo, -sp.oo):
        raise Unsupported(expr)
    return to_term(expr)


def _choose(condition: Expr, then: Term, otherwise: Term) -> Term:
    if condition in (sp.true, sp.false):
        return then if condition else otherwise
    parts = condition.args[::-1]
    if condition.is_Relational:
        branches = (then if holds == "1" else otherwise for holds in _RELATIONS[condition.rel_op])
        return where(_part(condition.lhs) - _part(condition.rhs), *branches)
    if isinstance(condition, sp.And):
        return reduce(lambda inner, part: _choose(part, inner, otherwise), parts, then)
    if isinstance(condition, sp.Or):
        return reduce(lambda inner, part: _choose(part, then, inner), parts, otherwise)
    if isinstance(condition, sp.Not):
        return _choose(parts[0], otherwise, then)
    if isinstance(condition, sp.ITE):
        test, yes, no = condition.args
        return _choose(test, _choose(yes, then, otherwise), _choose(no, then, otherwise))
    raise Unsupported(condition)


def _power(base: Term, exponent: Term) -> Term:
    """A base such as Max(0, u) is zero on a whole stretch, where its power has a value too."""
    plain = power(base, exponent)
    has_floor = any(t.op == "where" and ZERO in t.args[1:] for t in subterms(base))
    if exponent.integer is not None or not has_floor:
        return plain
    at_zero = ZERO if (exponent.value or 0) > 0 else where(exponent, UNDEFINED, ONE, ZERO)
    return where(base, plain, at_zero, plain)


def _over(name: str) -> Callable[[Term], Term]:
    return lambda u: 1 / call(name, u)


def _of_reciprocal(name: str) -> Callable[[Term], Term]:
    return lambda u: call(name, 1 / u)


_BUILDERS: dict[Any, Callable[..., Term]] = {
    sp.Add: add,
    sp.Mul: mul,
    sp.Pow: _power,
    sp.Abs: lambda u: where(u, -u, u, u),
    sp.Max: lambda *args: reduce(lambda a, b: where(a - b, b, a, a), args),
    sp.Min: lambda *args: reduce(lambda a, b: where(a - b, a, a, b), args),
    sp.cot: lambda u: call("cos", u) / call("sin", u),
    sp.acot: lambda u: where(u, call("atan", 1 / u), PI / 2, call("atan", 1 / u)),
    # SymPy puts these in by itself, as in Abs(exp(x)) = exp(re(x)). Every term is real.
    sp.re: lambda u: u,
    sp.conjugate: lambda u: u,
    sp.im: lambda u: 0 * u,
    **{kind: _over(name) for kind, name in _OVER.items()},
    **{kind: _of_reciprocal(name) for kind, name in _OF_RECIPROCAL.items()},
}
