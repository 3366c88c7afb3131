"""A kernel's integral and where it is finite, read from the theorem of `normalization`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from bregkit.symbolic.checker.arithmetic.intervals import NONPOSITIVE, POSITIVE
from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.radial.integral import GAMMA, Mass, sphere
from bregkit.symbolic.checker.readers.ball import signs
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.declaration import late
from bregkit.symbolic.expressions import to_sympy, within

if TYPE_CHECKING:
    from bregkit.symbolic.radial.kernel import Kernel


class Integral(NamedTuple):
    mass: Expr
    finite: Expr | None  # None where it is not decided


def _read(term: Term) -> Expr:
    return to_sympy(term).replace(sp.Function(GAMMA), sp.gamma)


@lru_cache(maxsize=256)
def integral(kernel: Kernel) -> Integral:
    theorem = late("report").prove(kernel, ["normalization"])["normalization"].theorem
    if not (theorem and theorem.holds):
        r, area = kernel.distance, _read(sphere(kernel.problem.dimension))
        whole = sp.Integral(r ** (kernel.dimension - 1) * kernel.formula, (r, 0, sp.oo))
        return Integral(area * whole, None)
    masses = _rows(kernel, theorem.result, _mass, _tidy)
    return Integral(sp.Piecewise(*masses), where_finite(kernel, theorem.result))


def where_finite(kernel: Kernel, masses: list[Mass]) -> Expr:
    return _either(_rows(kernel, masses, _finite))


def in_words(kernel: Kernel, masses: list[Mass]) -> str:
    finite = where_finite(kernel, masses)
    if finite == sp.false:
        return "The integral of |k| is infinite in every dimension, so k cannot be normalised."
    where = "in every dimension" if finite == sp.true else f"exactly where {_said(finite)}"
    over = f" over {kernel.dimension} dimensions" * finite.has(kernel.dimension)
    return f"The integral of |k|{over} is finite {where}."


def _said(condition: Expr) -> str:
    if isinstance(condition, sp.And | sp.Or):
        parts = (_said(p) if p.is_Relational else f"({_said(p)})" for p in condition.args)
        return f" {type(condition).__name__.lower()} ".join(parts)
    if not condition.is_Relational:
        return f"not ({_said(~condition)})"
    sign = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}.get(condition.rel_op, condition.rel_op)
    return f"{condition.lhs} {sign} {condition.rhs}"


def _rows(
    kernel: Kernel,
    masses: list[Mass],
    read: Callable[[Kernel, Mass], Expr],
    tidy: Callable[[Kernel, Expr], Expr] = lambda _, expr: expr,
) -> list[tuple[Expr, Expr]]:
    """A row for each case that differs from the widest, with its condition; then the widest."""
    *others, widest = sorted(masses, key=lambda mass: -len(mass.curve.fixed))
    general, rows = read(kernel, widest), []
    for mass in others:
        own = read(kernel, mass)
        with suppress(TypeError):  # a condition may have a pole there
            if own == tidy(kernel, general.subs(_fixed(mass))):
                continue
        rows.append((own, within(_ranges(kernel, mass), kernel.params, True)))
    return [*rows, (general, sp.true)]


def _either(rows: list[tuple[Expr, Expr]]) -> Expr:
    """The conditions of disjoint cases as one. The last case is all that is left."""
    *special, (general, _) = rows
    rest = sp.And(general, *(~where for own, where in special if own != sp.true))
    return sp.Or(rest, *(own & where for own, where in special))


def _fixed(mass: Mass) -> dict[Expr, Expr]:
    return {sp.Symbol(name): to_sympy(value) for name, value in mass.curve.fixed.items()}


def _ranges(kernel: Kernel, mass: Mass) -> dict[Expr, Expr]:
    cell, at = mass.curve.cell, _fixed(mass)
    return {
        p: at[p] if p in at else sp.Interval.open(*map(to_sympy, cell[p.name][1:]))
        for p in kernel.params
    }


def _mass(kernel: Kernel, mass: Mass) -> Expr:
    r, d, total = kernel.distance, kernel.dimension, sp.S.Zero
    if _finite(kernel, mass) == sp.false:
        return sp.oo
    for arc, moment in zip(mass.curve.arcs, mass.moments, strict=True):
        ends = map(to_sympy, arc.cell.ranges[-1][1:])
        unknown = sp.Integral(r ** (d - 1) * to_sympy(arc.formula), (r, *ends))
        total += unknown if moment.value is None else _read(moment.value)
    if (width := kernel.width) and width.parameter not in _fixed(mass):
        total = width.scale**d * total.subs(width.parameter, 1)
    return _tidy(kernel, _read(sphere(kernel.problem.dimension)) * total)


def _finite(kernel: Kernel, mass: Mass) -> Expr:
    d, upper, lower = kernel.dimension, list[Expr](), list[Expr]()
    ranges = _ranges(kernel, mass) | {d: sp.Interval(1, sp.oo)}
    for moment in mass.moments:
        for margin in (sp.expand(to_sympy(m)) for m in moment.margins):
            if signs(margin, ranges) <= NONPOSITIVE:
                return sp.false
            (upper if margin.coeff(d) < 0 else lower).append(margin.subs(d, 0))
    conditions = [d < bound for bound in sp.Min.make_args(sp.Min(*upper)) if upper]
    finite = sp.And(*conditions, *(d > -bound for bound in lower))
    if upper and lower and finite.free_symbols == {d}:  # no whole number may lie between them
        return finite if finite.subs(d, max(1, sp.floor(-min(lower)) + 1)) else sp.false
    return finite


def _tidy(kernel: Kernel, expr: Expr) -> Expr:
    """Sums of fractions in d become one fraction, which does not cancel when it is evaluated."""

    def shifted(u: Expr) -> Expr:  # Γ(u + n), lowered only as far as its argument stays positive
        n, rest = (u := sp.expand(u)).as_coeff_Add()
        is_shift = 1 <= n <= 32 and rest.is_positive
        return sp.gamma(u - n // 1) * sp.rf(u - n // 1, n // 1) if is_shift else sp.gamma(u)

    positive = [p for p in kernel.params if signs(p, kernel.params) == POSITIVE]
    hidden = {p: sp.Dummy(p.name, positive=True) for p in [kernel.dimension, *positive]}
    hidden |= {part: sp.Dummy() for part in expr.atoms(sp.Integral)}
    # A weight such as 1 - w stays whole.
    sums = (u for u in expr.atoms(sp.Add) if u.free_symbols and not u.has(kernel.dimension))
    hidden |= {u: sp.Dummy() for u in sorted(sums, key=str) if not u.has(*positive)}
    plain = expr.xreplace(hidden).replace(sp.gamma, lambda u: sp.gamma(sp.expand(u)))
    forms = [plain, plain.replace(sp.gamma, shifted)]
    forms = [sp.powsimp(sp.factor(sp.expand_power_exp(form)), combine="exp") for form in forms]
    forms = [form.xreplace({v: k for k, v in hidden.items()}) for form in forms]
    return min(forms, key=sp.count_ops)
