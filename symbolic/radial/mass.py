"""A kernel's integral and where it is finite, read from the theorem of `normalization`."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from bregkit.symbolic.ball import signs
from bregkit.symbolic.intervals import NONPOSITIVE, POSITIVE
from bregkit.symbolic.pieces import within
from bregkit.symbolic.radial.checker.integral import GAMMA, Mass, sphere
from bregkit.symbolic.report import prove
from bregkit.symbolic.terms import Term
from bregkit.symbolic.translate import Expr, to_sympy

if TYPE_CHECKING:
    from bregkit.symbolic.radial.kernel import Kernel


class Integral(NamedTuple):
    mass: Expr
    finite: Expr | None  # None where it is not decided


def _read(term: Term) -> Expr:
    return to_sympy(term).replace(sp.Function(GAMMA), sp.gamma)


@lru_cache(maxsize=256)
def integral(kernel: Kernel) -> Integral:
    theorem = prove(kernel, ["normalization"])["normalization"].theorem
    if not (theorem and theorem.holds and theorem.result):
        r, area = kernel.distance, _read(sphere(kernel.problem.dimension))
        whole = sp.Integral(r ** (kernel.dimension - 1) * kernel.formula, (r, 0, sp.oo))
        return Integral(area * whole, None)
    *others, widest = sorted(theorem.result, key=lambda mass: -len(mass.curve.fixed))
    general, rows = _of_case(kernel, widest), []
    for mass in others:
        if (own := _of_case(kernel, mass)) != _at(kernel, general, _fixed(mass)):
            rows.append((own, within(_ranges(kernel, mass), kernel.params, True)))
    rows.append((general, sp.true))
    finite = [(own.finite, where) for own, where in rows]
    return Integral(
        sp.Piecewise(*((own.mass, where) for own, where in rows)),
        None if any(f is None for f, _ in finite) else _either(finite),
    )


def _at(kernel: Kernel, general: Integral, at: dict[Expr, Expr]) -> Integral | None:
    try:
        finite = None if general.finite is None else general.finite.subs(at)
    except TypeError:  # the condition has a pole there
        return None
    return Integral(_tidy(kernel, general.mass.subs(at)), finite)


def _either(rows: list[tuple[Expr, Expr]]) -> Expr:
    """The conditions of disjoint cases as one. The last case is all that is left."""
    *special, (general, _) = rows
    special = [(own, where) for own, where in special if own != general]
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


def _of_case(kernel: Kernel, mass: Mass) -> Integral:
    r, d, total = kernel.distance, kernel.dimension, sp.S.Zero
    finite = _finite(kernel, mass)
    if finite == sp.false:
        return Integral(sp.oo, finite)
    for arc, moment in zip(mass.curve.arcs, mass.moments, strict=True):
        ends = map(to_sympy, arc.cell.ranges[-1][1:])
        unknown = sp.Integral(r ** (d - 1) * to_sympy(arc.formula), (r, *ends))
        total += unknown if moment.value is None else _read(moment.value)
    if (width := kernel.width) and width.parameter not in _fixed(mass):
        total = width.scale**d * total.subs(width.parameter, 1)
    return Integral(_tidy(kernel, _read(sphere(kernel.problem.dimension)) * total), finite)


def _finite(kernel: Kernel, mass: Mass) -> Expr | None:
    d, upper, lower = kernel.dimension, list[Expr](), list[Expr]()
    ranges = _ranges(kernel, mass) | {d: sp.Interval(1, sp.oo)}
    for moment in mass.moments:
        for margin in (sp.expand(to_sympy(m)) for m in moment.margins or ()):
            if signs(margin, ranges) <= NONPOSITIVE:
                return sp.false
            (upper if margin.coeff(d) < 0 else lower).append(margin.subs(d, 0))
    conditions = [d < bound for bound in sp.Min.make_args(sp.Min(*upper)) if upper]
    conditions += [d > -bound for bound in lower]
    return None if any(m.margins is None for m in mass.moments) else sp.And(*conditions)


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
