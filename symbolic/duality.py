"""The dual side of a convex potential: the mirror map's range and inverse, and the conjugate."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.algebra import vanishes
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.cells import Cell, sign_at
from bregkit.symbolic.checker.arithmetic.terms import Term, substitute
from bregkit.symbolic.checker.readers.ball import interior
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.limits import limit
from bregkit.symbolic.pieces import Case, NoLayout, Piece, by_case, cases
from bregkit.symbolic.readable import forms_of, readable, shortest
from bregkit.symbolic.report import prove
from bregkit.symbolic.search.goals import Needs
from bregkit.symbolic.search.prover import Open, Prover

if TYPE_CHECKING:
    from bregkit.symbolic.separable import SeparablePotential


def _status(potential: SeparablePotential, law: str) -> str:
    return prove(potential, only=[law])[law].status


def _cell(x: Expr, case: Case, piece: Piece) -> Cell:
    return interior(case.ranges).with_range(x.name, to_term(piece.lo), to_term(piece.hi))


def _slope(x: Expr, piece: Piece) -> Term:
    return derivative(to_term(piece.formula), x.name)


def _is_flat(x: Expr, case: Case, piece: Piece) -> bool:
    bend, cell = derivative(_slope(x, piece), x.name), _cell(x, case, piece)
    return not cell.sign_at_sample(bend) and vanishes(bend, cell)


def _end_slope(x: Expr, case: Case, piece: Piece, side: int) -> Expr:
    return limit(
        to_sympy(_slope(x, piece)), x, piece.lo if side > 0 else piece.hi, side, case.ranges
    )


def dual_domain(potential: SeparablePotential) -> Any:
    if _status(potential, "convexity") == "refuted":
        return None
    x = potential.variable
    lo = by_case(potential, lambda case: _end_slope(x, case, case.pieces[0], 1))
    hi = by_case(potential, lambda case: _end_slope(x, case, case.pieces[-1], -1))
    # A straight end piece attains its slope.
    is_open = [not all(_is_flat(x, c, c.pieces[i]) for c in cases(potential)) for i in (0, -1)]
    return sp.Interval(lo, hi, *is_open)


def _is_closed(potential: SeparablePotential) -> bool:
    """Whether every piece that is not straight has an inverse in closed form."""
    with suppress(NoLayout):
        return all(
            piece.inverse is not None or _is_flat(potential.variable, case, piece)
            for case in cases(potential)
            for piece in case.pieces
        )
    return False


def _by_theta(potential: SeparablePotential, value: Callable[[Case, Piece, Expr], Expr]) -> Expr:
    """`value` at the point that each theta comes from. A kink takes a whole interval of theta."""
    x, theta = potential.variable, potential.symbols[2]

    def piecewise(case: Case) -> Expr:
        rows = []
        for piece, following in zip(case.pieces, [*case.pieces[1:], None], strict=True):
            left = _end_slope(x, case, piece, -1) if following else sp.oo
            if piece.inverse is not None:
                rows.append((value(case, piece, piece.inverse), theta < left))
            if following:
                right = _end_slope(x, case, following, 1)
                onward = following.inverse
                if left != right or (onward is not None and onward.subs(theta, right) != piece.hi):
                    rows.append((value(case, piece, piece.hi), theta <= right))
        if not rows:  # a straight line
            piece = case.pieces[0]
            return value(case, piece, to_sympy(_cell(x, case, piece)[x.name].at(Fraction(1, 2))))
        return sp.Piecewise(*rows[:-1], (rows[-1][0], True))

    return by_case(potential, piecewise)


def inverse_mirror_map(potential: SeparablePotential) -> Expr | None:
    if _status(potential, "strict_convexity") != "proved" or not _is_closed(potential):
        return None
    return _by_theta(potential, lambda case, piece, point: point)


def conjugate(potential: SeparablePotential) -> Expr | None:
    x, theta = potential.variable, potential.symbols[2]
    if (status := _status(potential, "convexity")) == "refuted":
        return None
    if status != "proved" or not _is_closed(potential):
        point = sp.Function("inverse_mirror_map")(theta)
        return theta * point - potential.formula.xreplace({x: point})

    def value(case: Case, piece: Piece, point: Expr) -> Expr:
        if not point.has(theta):
            return theta * point - limit(piece.formula, x, point, -1, case.ranges)
        slope, cell = _slope(x, piece), _cell(x, case, piece)
        ranges = case.ranges | {x: sp.Interval(piece.lo, piece.hi)}
        legendre = readable(x * to_sympy(slope) - piece.formula, ranges, x)
        plain = [form.xreplace({x: point}) for form in (legendre, theta * x - piece.formula)]
        if point.has(sp.Piecewise):
            return sp.piecewise_fold(plain[0])
        # A form that agrees near one point, and is analytic for every theta, agrees everywhere.
        at = cell.sample | {theta.name: substitute(slope, cell.sample)}
        others = [
            f for e in plain for f in forms_of(to_term(e), lambda t: sign_at(t, at), [theta.name])
        ]
        others.sort(key=lambda form: sp.count_ops(to_sympy(form)))
        for form in dict.fromkeys(others[:4]):
            with suppress(Open):
                needs = Needs(cell).analytic(substitute(form, {theta.name: slope}))
                Prover(work=10_000).complete(needs.side, 1)
                return shortest([to_sympy(form), *plain])
        return shortest(plain)

    return _by_theta(potential, value)
