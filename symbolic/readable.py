"""Choosing, among equal forms of an expression, the one that is easiest to read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.ring import Quotient
from bregkit.symbolic.checker.arithmetic.terms import Term, add, mul
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.search.forms import Forms, Upright


def forms_of(term: Term, sign: Callable[[Term], int], names: Collection[str]) -> Iterator[Term]:
    """Factored, expanded, and collected in the variables `names`."""
    for kind in (Upright, Forms):
        with suppress(ArithmeticError):
            forms = kind(sign)
            yield forms.factored(term)
            yield forms.expanded(term)
            yield from (_collected(forms, term, names, bare) for bare in (False, True))


def _collected(forms: Forms, term: Term, names: Collection[str], bare: bool) -> Term:
    """A term for each product of functions of the variables, and of the variables if `bare`."""
    top, bottom = forms.quotient(term)
    atoms = [
        atom
        for atom in forms.atoms_in(top * bottom)
        if not atom.term.variables.isdisjoint(names) and (bare or atom.op != "leaf")
    ]
    c, below, others = forms.factors(Quotient(forms.one, bottom))
    shared = {atom.index: below.pop(atom.index, 0) for atom in atoms}
    groups = [
        (forms.term(weight), {a.index: n + shared[a.index] for a, n in zip(atoms, ns, strict=True)})
        for ns, weight in forms.collect(top, atoms).items()
    ]
    total = add(*(Upright(forms.sign).factored(w) * forms.monomial(powers) for w, powers in groups))
    return mul(c, total, forms.monomial(below), *(forms.written(p) ** k for p, k in others))


def shortest(candidates: list[Expr]) -> Expr:
    def unnest(power: Expr) -> Expr:  # the inner base is positive, or it would not be real
        base, inner = power.base.as_base_exp()
        return base ** sp.factor(inner * power.exp)

    def is_nested(e: Expr) -> bool:
        return bool(
            e.is_Pow
            and (isinstance(e.base, sp.exp) or not e.base.as_base_exp()[1].is_Integer)
            and not e.base.is_Number
        )

    merged = (sp.powsimp(c.replace(is_nested, unnest), combine="exp") for c in candidates)
    return min(merged, key=length)


def length(expr: Expr) -> int:
    """Dividing by a symbol counts extra: x^b/x hides what x^(b - 1) is at zero."""
    divisions = sum(power.base.is_Symbol and power.exp == -1 for power in expr.atoms(sp.Pow))
    return int(sp.count_ops(expr)) + 3 * divisions


def sure_sign(ranges: dict[Expr, Any]) -> Callable[[Term], int]:
    """For a normal form that holds throughout the inside of `ranges`."""
    inside = {
        s: sp.Interval.open(r.start, r.end) if isinstance(r, sp.Interval) else r
        for s, r in ranges.items()
    }

    def sign(term: Term) -> int:
        possible = signs(to_sympy(term), inside)
        return min(possible) if len(possible) == 1 else 0

    return sign


def readable(expr: Expr, ranges: dict[Expr, Any], *variables: Expr) -> Expr:
    """The shortest of a few forms that are equal to `expr` inside `ranges`."""
    if expr.has(sp.Piecewise, sp.Abs, sp.Max, sp.Min):
        return expr
    others = forms_of(to_term(expr), sure_sign(ranges), [v.name for v in variables])
    return shortest([expr, *map(to_sympy, others)])
