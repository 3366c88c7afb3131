"""The objects that follow from a potential by differentiating it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.terms import subterms
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.pieces import Case, NoLayout, by_case, removable
from bregkit.symbolic.readable import readable

if TYPE_CHECKING:
    from bregkit.symbolic.separable import SeparablePotential

Jet = Callable[[int], Expr]  # F and its derivatives, by order


def _tidied(potential: SeparablePotential, expr: Expr, *variables: Expr) -> Expr:
    ranges = potential.params | dict.fromkeys(variables, potential.interval)
    return readable(expr, ranges, *variables)


def _at(potential: SeparablePotential, expr: Expr, value: Expr) -> Expr:
    return expr.xreplace({potential.variable: value})


def _differentiated(formula: Expr, x: Expr, ranges: dict[Expr, Any], order: int) -> Expr:
    for _ in range(order):
        formula = readable(to_sympy(derivative(to_term(formula), x.name)), ranges, x)
    return formula


def _in_case(potential: SeparablePotential, case: Case, order: int) -> Expr:
    x, rows = potential.variable, []
    for piece in case.pieces:
        ranges = case.ranges | {x: sp.Interval(piece.lo, piece.hi)}
        rows.append((_differentiated(piece.formula, x, ranges, order), x < piece.hi))
    return sp.Piecewise(*rows[:-1], (rows[-1][0], True))


def _has_branches(potential: SeparablePotential) -> bool:
    return any(t.op == "where" for t in subterms(potential.problem.formula))


@lru_cache(maxsize=256)
def _general(potential: SeparablePotential, order: int) -> Expr:
    """The derivative of this order, away from the removable values of the parameters."""
    x, whole = potential.variable, potential.problem.formula
    if not order or not _has_branches(potential):
        ranges = potential.params | {x: potential.interval}
        return _differentiated(potential.formula, x, ranges, order)
    try:
        return by_case(potential, partial(_in_case, potential, order=order))
    except NoLayout:
        for _ in range(order):
            whole = derivative(whole, x.name)
        return to_sympy(whole)


def _filled(potential: SeparablePotential, make: Callable[[Jet], Expr]) -> Expr:
    """With a case of its own for each removable value of a parameter that needs one."""
    general, rows = make(partial(_general, potential)), []
    for case, condition in removable(potential):
        at = {symbol: r for symbol, r in case.ranges.items() if not isinstance(r, sp.Interval)}
        if (own := make(partial(_in_case, potential, case))) != general.subs(at):
            rows.append((own, condition))
    return sp.Piecewise(*rows, (general, True)) if rows else general


def _slope(potential: SeparablePotential, order: int) -> Expr:
    if _has_branches(potential):  # which are taken case by case already
        return _general(potential, order)
    return _filled(potential, lambda jet: jet(order))


def entropy(potential: SeparablePotential) -> Expr:
    return _filled(potential, lambda jet: -jet(0))


def mirror_map(potential: SeparablePotential) -> Expr:
    return _slope(potential, 1)


def metric(potential: SeparablePotential) -> Expr:
    return _slope(potential, 2)


def _tangent(potential: SeparablePotential, jet: Jet) -> Expr:
    p, q, _ = potential.symbols
    return _at(potential, jet(0), q) + _at(potential, jet(1), q) * (p - q)


def cross_entropy(potential: SeparablePotential) -> Expr:
    p, q, _ = potential.symbols
    return _filled(potential, lambda jet: _tidied(potential, -_tangent(potential, jet), p, q))


def divergence(potential: SeparablePotential) -> Expr:
    return _filled(potential, partial(_divergence, potential))


def jensen_divergence(potential: SeparablePotential) -> Expr:
    return _filled(potential, partial(_jensen_divergence, potential))


def score(potential: SeparablePotential) -> Expr:
    return _filled(potential, partial(_score, potential))


def _divergence(potential: SeparablePotential, jet: Jet) -> Expr:
    p, q, _ = potential.symbols
    gap = _at(potential, jet(0), p) - _tangent(potential, jet)
    # p·log(p) - p·log(q) is known as p·log(p/q). Each ratio is a symbol while the rest is tidied.
    ratios: dict[Expr, Expr] = {}
    logs = sorted((t for t in gap.atoms(sp.log) if t.has(p)), key=sp.default_sort_key)
    for one in logs:
        ratio, other = potential.fresh(f"ratio{len(ratios)}"), one.xreplace({p: q})
        merged = gap.xreplace({one: ratio + other})
        if sp.expand_mul(merged.xreplace({other: (free := sp.Dummy())}).diff(free)) == 0:
            gap = merged.xreplace({other: sp.S.Zero})
            ratios[ratio] = sp.log(one.args[0] / other.args[0])
    ranges = potential.params | dict.fromkeys((p, q), potential.interval)
    return readable(gap, ranges | dict.fromkeys(ratios, sp.Reals), p, q).xreplace(ratios)


def _jensen_divergence(potential: SeparablePotential, jet: Jet) -> Expr:
    p, q, _ = potential.symbols
    first, second, middle = (_at(potential, jet(0), v) for v in (p, q, (p + q) / 2))
    return _tidied(potential, (first + second) / 2 - middle, p, q)


def _score(potential: SeparablePotential, jet: Jet) -> Expr:
    x, q = potential.variable, sp.IndexedBase(potential.symbols[1])
    i, j, n = map(potential.fresh, "ijn")
    offset = _tidied(potential, jet(0) - x * jet(1), x)
    s = -1 if offset.could_extract_minus_sign() else 1
    total = sp.Sum(_at(potential, s * offset, q[j]), (j, 0, n - 1))
    return _at(potential, jet(1), q[i]) + s * total
