"""The flow Φₜ(p) = ∇F*(∇F(p) + tg) of a potential, its times and its cumulants, as SymPy.

Where the checker has proved closed forms, these are its terms. Elsewhere they are the inverse
mirror map, the dual domain and the conjugate, taken along the line ∇F(p) + tg.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import certain_signs
from bregkit.symbolic.checker.arithmetic.intervals import NONNEGATIVE
from bregkit.symbolic.checker.arithmetic.terms import INFINITY, ZERO, Term, rebuild, variable
from bregkit.symbolic.checker.flows import Path
from bregkit.symbolic.checker.multivariate.flows import THETA, dual_sums
from bregkit.symbolic.checker.propositions import Flow, SummedFlow
from bregkit.symbolic.checker.readers.translate import Expr, Unsupported
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.limits import limit
from bregkit.symbolic.lines import line, rate
from bregkit.symbolic.matrix.potential import MatrixPotential
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.pieces import by_ranges, position, ranges_of
from bregkit.symbolic.report import prove
from bregkit.symbolic.search.forms import tidy
from bregkit.symbolic.separable import SeparablePotential

Ranges = dict[Expr, Any]
Case = list[tuple[Path, Flow]]  # of the parameters: from each piece of F, to each piece


def _proved(F: Any, law: str) -> Any:
    """Of a matrix, only the flow that commutes is proved."""
    theorem = None if isinstance(F, MatrixPotential) else prove(F, only=[law])[law].theorem
    return theorem.result if theorem and theorem.holds else None


def _by_parameters(F: Any, cases: Any, value: Callable[[Any, Ranges], Expr]) -> Expr:
    """A summed potential's cases may also tell sizes apart."""
    params = F.params | (
        {F.size: sp.Interval.open(1, sp.oo)} if isinstance(F, SummedPotential) else {}
    )
    parts = (case if isinstance(case, SummedFlow) else case[0][1] for case in cases)
    found = [
        (case, ranges_of(params, part.cell, dict(part.fixed)))
        for case, part in zip(cases, parts, strict=True)
    ]
    found.sort(key=lambda pair: position(pair[1]))
    rows = [(value(case, ranges), ranges) for case, ranges in found]
    wide = [row for row in rows if all(isinstance(r, sp.Interval) for r in row[1].values())]
    if len({value for value, _ in wide}) == 1:
        rows = [row for row in rows if row[0] != wide[0][0]] + wide[:1]
    return by_ranges(params, rows)


def _positive(margin: Term | None, t: Expr) -> Any:
    """As a bound on the terms that have t."""
    if margin is None:
        return sp.true
    still, moving = to_sympy(margin).as_independent(t, as_Add=True)
    return -moving < still if moving.could_extract_minus_sign() else moving > -still


def _last_is_the_rest(rows: list[tuple[Expr, Any]]) -> Expr:
    """Each condition implies the next, so of equal values in a row the last is enough."""
    kept = [row for row, following in pairwise(rows) if row[0] != following[0]]
    return sp.Piecewise(*kept, (rows[-1][0], True))


def _by_start(case: Case, value: Callable[[Case], Expr]) -> Expr:
    """A start at a knot takes the slope on its right, as `mirror_map` does."""
    starts = groupby(case, lambda pair: pair[0].start.cell.ranges[-1])
    return _last_is_the_rest(
        [(value([*ends]), sp.Symbol(p) < to_sympy(hi)) for (p, _, hi), ends in starts]
    )


def _at_knot(left: Path, right: Path, ranges: Ranges) -> list[Expr] | None:
    """Φ, ψ, ψ′ and ψ″ while the flow is at the knot, unless the right piece gives them."""
    (q, knot, _), named = right.ends[0], right.names
    g, t, at = sp.Symbol(named.g[0]), sp.Symbol(named.t), to_sympy(knot)

    def near(term: Term, side: int) -> Expr:
        return limit(to_sympy(term), sp.Symbol(q), at, side, ranges)

    jump = sp.expand(near(right.slopes[0], 1) - near(left.slopes[0], -1))
    speed = near(1 / derivative(right.slopes[0], q), 1) if jump == 0 else sp.S.Zero
    if jump == 0 and speed != 0 and not speed.has(sp.oo, sp.Piecewise):
        return None
    theta = to_sympy(right.theta[0]).xreplace({sp.Symbol(named.w[0]): t * g})
    return [at, theta * at - near(right.end.formula, 1), g * at, g**2 * speed]


def _scalar(F: SeparablePotential, cases: list[Case], k: int) -> Expr:
    """Φ, ψ, ψ′ or ψ″, by its place in that list. The flow rests at a kink for a while."""
    t = F.flow_symbols[2]

    def from_one_piece(ranges: Ranges, ends: Case) -> Expr:
        rows: list[tuple[Expr, Any]] = []
        for j, (path, flow) in enumerate(ends):
            lo, hi = flow.times or ()
            if j and (rest := _at_knot(ends[j - 1][0], path, ranges)):
                rows.append((rest[k], ~_positive(lo, t)))
            rows.append((to_sympy((*flow.point, *flow.cumulants)[k]), _positive(hi, t)))
        return _last_is_the_rest(rows)

    return _by_parameters(F, cases, lambda case, r: _by_start(case, partial(from_one_piece, r)))


def _joint(F: Any, cases: list[Case], k: int) -> Expr:
    """Entry k of the list of Φ's entries, ψ, ψ′ and ψ″."""

    def value(case: Case, _: Ranges) -> Expr:
        flow = case[0][1]
        return to_sympy((*flow.point, *flow.cumulants)[k])

    return _by_parameters(F, cases, value)


def _from_the_right(term: Term) -> Term:
    """At a switch, the branch on its right. The derivative of the branch at it says nothing."""
    if not term.args:
        return term
    args = [*map(_from_the_right, term.args)]
    return rebuild(term, [*args[:2], args[3], args[3]] if term.op == "where" else args)


def _summed(F: SummedPotential, cases: list[SummedFlow], k: int) -> Expr:
    """Φ, ψ, ψ′ or ψ″, by its place in that list."""
    own, theta, (i, j, inner) = line(F), F.symbols[2], F.indices

    def value(flow: SummedFlow, _: Ranges) -> Expr:
        def entry(term: Term, index: Expr = i) -> Expr:
            return to_sympy(term).xreplace(totals | {sp.Symbol(THETA): theta[index]})

        totals: dict[Expr, Expr] = {}
        for name, summand in zip(dual_sums(len(flow.summands)), flow.summands, strict=True):
            totals[sp.Symbol(name)] = F.total(entry(summand, inner), inner)
        if k == 1:
            each, rest = flow.cumulant
            return entry(rest) + (0 if each is ZERO else F.total(entry(each, j), j))
        if k == 3:
            pairs = (own.dot(entry(a)) * own.dot(entry(b)) for a, b in flow.low_rank)
            return own.dot(own.g[i] * entry(_from_the_right(flow.diagonal))) + sum(pairs)
        return own.dot(entry(flow.point)) if k else entry(flow.point)

    return own.along(_by_parameters(F, cases, value))


def _cumulant(F: Any, order: int) -> Expr | None:
    if not (cases := _proved(F, "cumulants")):
        return None
    if isinstance(F, SeparablePotential):
        return _scalar(F, cases, order + 1)
    if isinstance(F, SummedPotential):
        return _summed(F, cases, order + 1)
    return _joint(F, cases, len(F.variables) + order)


def symbols(F: Any) -> tuple[Any, Any, Expr]:
    return line(F).symbols()


def flow(F: Any) -> Any:
    if not (cases := _proved(F, "semigroup")):
        return None if F.inverse_mirror_map is None else line(F).along(F.inverse_mirror_map)
    if isinstance(F, SeparablePotential):
        return _scalar(F, cases, 0)
    if isinstance(F, SummedPotential):
        return _summed(F, cases, 0)
    return sp.ImmutableMatrix([_joint(F, cases, k) for k in range(len(F.variables))])


def times(F: Any) -> Any:
    if not isinstance(F, SeparablePotential) or not (cases := _proved(F, "semigroup")):
        return None if F.dual_domain is None else line(F).times()
    t = F.flow_symbols[2]

    def within(ends: Case) -> Any:
        (lo, _), (_, hi) = ends[0][1].times or (), ends[-1][1].times or ()
        return _positive(lo, t) & _positive(hi, t)

    return _by_parameters(F, cases, lambda case, _: _by_start(case, within))


def cumulant(F: Any) -> Expr | None:
    if (found := _cumulant(F, 0)) is not None:
        return found
    return None if F.conjugate is None else line(F).along(F.conjugate)


def _of_conjugate(F: Any, order: int) -> Expr | None:
    """A straight piece leaves the mirror map with no inverse, but ψ with derivatives."""
    if isinstance(F, SeparablePotential) and F.flow is None:
        with suppress(Unsupported):
            return rate(F.cumulant if order == 1 else F.cumulant_slope, F.flow_symbols[2])
    return None


def _derivative(F: Any, order: int) -> Expr | None:
    if F.cumulant is None or not (own := line(F)).is_passable():
        return None
    for found in _cumulant(F, order), _of_conjugate(F, order):
        if found is not None:
            return found
    point = own.along(own.unsolved()) if F.flow is None else F.flow
    return own.dot(point) if order == 1 else own.curvature(point)


def slope(F: Any) -> Expr | None:
    return _derivative(F, 1)


def curvature(F: Any) -> Expr | None:
    return _derivative(F, 2)


def _temperature(path: Path) -> Term | None:
    """c, if F″ = c/x from 0 to at least 1, by the checker's normal form."""
    (q, lo, hi), cell = path.ends[0], path.end.cell
    product = variable(q) * derivative(path.slopes[0], q)
    c = tidy(product, cell.sign_at_sample)
    has_room = lo is ZERO and (hi is INFINITY or certain_signs(hi - 1, cell) <= NONNEGATIVE)
    return c if has_room and q not in c.variables and vanishes(product - c, cell) else None


def on_simplex(F: SeparablePotential) -> Expr | None:
    """With F″ = c/x, a step multiplies p by exp(tg/c), so the multiplier of Σp = 1 normalises."""
    cases = _proved(F, "semigroup")
    if not cases or any(case[1:] or not _temperature(case[0][0]) for case in cases):
        return None
    (p, g, t), (i, j, n) = F.flow_symbols, map(F.fresh, "ijn")
    c = _by_parameters(F, cases, lambda case, _: to_sympy(_temperature(case[0][0])))
    weight = sp.IndexedBase(p)[i] * sp.exp(t * sp.IndexedBase(g)[i] / c)
    return weight / sp.Sum(weight.xreplace({i: j}), (j, 0, n - 1))
