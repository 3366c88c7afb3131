"""Exact rewrites of an expression, each of which keeps digits that another form loses."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy as sp

from bregkit.codegen.ir.primitives import VALUE, erfc, expm1, kept, log1p
from bregkit.codegen.stabilise.spelling import Ranges as Ranges
from bregkit.codegen.stabilise.spelling import in_exponentials
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.readable import sure_sign
from bregkit.symbolic.search.forms import Forms, Light


def slope(expr: Expr, x: Expr) -> Expr:
    return to_sympy(derivative(to_term(expr), x.name))


@lru_cache(maxsize=16384)  # a part that is shared is walked once
def size(expr: Expr) -> int:
    own = 8 if expr.is_Function or (expr.is_Pow and not expr.exp.is_Integer) else 1
    return own + sum(map(size, expr.args))


def algebraic(expr: Expr, ranges: Ranges) -> dict[str, Expr]:
    """Factored and expanded; a law such as log(ab) = log a + log b needs its signs proved."""
    return dict(_algebraic(expr, tuple(ranges.items())))


@lru_cache(maxsize=4096)
def _algebraic(expr: Expr, ranges: tuple[tuple[Expr, Any], ...]) -> dict[str, Expr]:
    if expr.is_Atom:
        return {"plain": expr}

    found, limit = {"plain": expr}, 3 * size(expr) + 40
    for kind, names in ((Light, ("factored", "expanded")), (Forms, ("reduced", "unfolded"))):
        forms = kind(sure_sign(dict(ranges)))
        forms.longest = limit
        with suppress(ArithmeticError):
            for name, written in zip(names, (forms.factored, forms.expanded), strict=True):
                found[name] = to_sympy(written(to_term(expr)))
    return distinct({name: e for name, e in found.items() if size(e) <= limit})


def shortest(expr: Expr, ranges: Ranges) -> Expr:
    return min(algebraic(expr, ranges).values(), key=size)


def rate_of_change(expr: Expr, x: Expr, ranges: Ranges) -> Expr:
    """The derivative, as a multiple of `VALUE` if that saves a call of exp or pow."""
    rate = slope(expr, x)
    return (
        min(shortest(rate, ranges), VALUE * shortest(rate / expr, ranges), key=size)
        if rate != 0
        else rate
    )


def distinct(found: dict[str, Expr]) -> dict[str, Expr]:
    first: dict[Expr, str] = {}
    for name, expr in found.items():
        first.setdefault(expr, name)
    return {name: expr for expr, name in first.items()}


def _each_sum(expr: Expr, x: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    return expr.replace(lambda e: e.is_Add and e.has(x), rewrite)


def _growth(term: Expr, x: Expr, ranges: Ranges) -> tuple[Expr, Expr]:
    """(c, g) with term = c·exp(g), where g gathers the exponentials and the powers of x."""
    rest, exponent = [], sp.S.Zero
    for factor in sp.Mul.make_args(term):
        base, power = factor.as_base_exp()
        if factor.has(x) and (base is sp.E or (base == x and signs(x, ranges) == {1})):
            exponent += power * sp.log(base)
        else:
            rest.append(factor)
    return sp.Mul(*rest), exponent


def _exp(exponent: Expr, x: Expr) -> Expr:
    rest, power = sp.expand_mul(exponent).as_independent(sp.log(x), as_Add=True)
    power = sp.expand_mul(power / sp.log(x))
    return sp.exp(exponent) if power.has(x) else x**power * sp.exp(rest)


def rebased(expr: Expr, x: Expr, ranges: Ranges, pick: int, near_one: bool) -> Expr:
    """Take one term's exponential out of each sum: 1 + eˣ = eˣ(e⁻ˣ + 1), for either tail.

    With `near_one`, the exponentials left are 1 + expm1: xᵃ - x = x·expm1((a - 1) log x).
    """

    def whole_power(g: Expr) -> bool:
        return bool(sp.expand_mul(g / sp.log(x)).is_Rational) if g != 0 else True

    def rewrite(total: Expr) -> Expr:
        terms = [_growth(term, x, ranges) for term in total.args]
        exponents = sorted(
            {g for _, g in terms}, key=lambda g: (not whole_power(g), sp.default_sort_key(g))
        )
        if len(exponents) < 2 or whole_power(exponents[-1]):
            return total
        base = exponents[min(pick, len(exponents) - 1)]
        parts, front = [], _exp(base, x)
        for c, g in terms:
            gap = sp.factor_terms(sp.expand_mul(g - base))
            if near_one and not whole_power(gap):
                parts += [c, c * expm1(gap)]
            else:
                parts.append(c * _exp(gap, x))
        return front * sp.Add(*parts)

    def split_log(e: Expr) -> Expr:
        c, g = _growth(e.args[0], x, ranges)
        return sp.log(c) + g if g != 0 else e

    return _each_sum(expr, x, rewrite).replace(lambda e: isinstance(e, sp.log), split_log)


def _complement(atom: Expr, c: Expr) -> Expr | None:
    """atom + c without the subtraction, if -c is where the atom rests."""
    u = atom.args[0] if atom.args else atom
    if isinstance(atom, sp.exp) and c == -1:
        return expm1(u)
    if isinstance(atom, sp.cosh) and c == -1:
        return 2 * sp.sinh(u / 2) ** 2
    if isinstance(atom, sp.cos) and abs(c) == 1:
        return 2 * c * (sp.cos if c > 0 else sp.sin)(u / 2) ** 2
    if atom.is_Pow and atom.exp == sp.S.Half and c.is_negative:  # times its conjugate
        return (u - c**2) / (atom - c)
    return None


@lru_cache(maxsize=4096)
def _by_its_tail(total: Expr) -> Expr:
    """1 + erf(u) is erfc(-u). No number of digits would do: at u = -1000 it is 10⁻⁴³⁴²⁹⁸."""
    for atom in sorted(total.atoms(sp.erf, sp.erfc, sp.tanh), key=sp.default_sort_key):
        u = atom.args[0]
        if isinstance(atom, sp.erfc):
            tails = [2 - erfc(-u)]
        else:
            gap = erfc if isinstance(atom, sp.erf) else lambda v: 2 / kept(1 + sp.exp(2 * v))
            tails = [1 - gap(u), gap(-u) - 1]
        for tail in tails:
            terms = (term.xreplace({atom: tail}) for term in sp.Add.make_args(total))
            other = sp.Add(*(sp.expand_mul(term, deep=False) for term in terms))
            if len(sp.Add.make_args(other)) < len(sp.Add.make_args(total)):
                total = other
    return total


@lru_cache(maxsize=4096)
def _complemented(total: Expr, x: Expr) -> Expr:
    constant, rest = total.as_independent(x, as_Add=True)
    for term in sp.Add.make_args(rest) if constant != 0 else ():
        scale, atom = term.as_independent(x, as_Add=False)
        if (better := _complement(atom, constant / scale)) is not None:
            return scale * better + (rest - term)
    return total


def polished(expr: Expr, x: Expr) -> Expr:
    """log1p, expm1, erfc and conjugates wherever a constant meets a function."""

    def of_log(e: Expr) -> Expr:
        constant, rest = e.args[0].as_independent(x, as_Add=True)
        return log1p(rest) if constant == 1 else e

    logs = _each_sum(expr, x, _by_its_tail).replace(
        lambda e: isinstance(e, sp.log) and e.args[0].is_Add and e.has(x), of_log
    )
    return _each_sum(logs, x, lambda total: _complemented(total, x))


def _is_near_one(e: Expr, x: Expr) -> bool:
    """(1 + u)ᵃ, which multiplies the rounding of 1 + u by a parameter that may be large."""
    return bool(
        e.is_Pow
        and e.exp.free_symbols
        and e.base.has(x)
        and e.base.as_independent(x, as_Add=True)[0] == 1
    )


def variants(expr: Expr, x: Expr, ranges: Ranges) -> dict[str, Expr]:
    """Equal expressions in the table's functions alone; "plain" is the shortest."""
    fixed = expr.free_symbols - {x}
    found = {name: in_exponentials(e, fixed) for name, e in algebraic(expr, ranges).items()}
    found = {"plain": min(found.values(), key=size)} | {
        ("declared" if k == "plain" else k): e for k, e in found.items()
    }
    tails = (
        found.get("reduced", found["plain"])
        if expr.has(sp.sinh, sp.cosh, sp.tanh)
        else found["plain"]
    )
    for pick, name in enumerate(("rebased", "reflected")):
        found[name] = rebased(tails, x, ranges, pick, near_one=False)
    return distinct(found)


def candidates(expr: Expr, x: Expr, ranges: Ranges) -> dict[str, Expr]:
    """`variants`, with the runtime's own functions put in."""
    found = variants(expr, x, ranges)
    for pick, name in enumerate(("shifted", "reshifted")):
        found[name] = rebased(found["plain"], x, ranges, pick, near_one=True)
    found["logarithmic"] = found["plain"].replace(
        lambda e: _is_near_one(e, x), lambda e: sp.exp(e.exp * log1p(e.base - 1))
    )
    declared = in_exponentials(expr, expr.free_symbols - {x})
    found["declared_shifted"] = rebased(declared, x, ranges, 0, near_one=True)
    return distinct({name: polished(e, x) for name, e in found.items()})
