"""What follows from a kernel's pieces: its limits, its slope, its support and its width."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from bregkit.symbolic import limits
from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.intervals import POSITIVE
from bregkit.symbolic.checker.readers.ball import interior, signs
from bregkit.symbolic.checker.readers.translate import Expr, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.pieces import Case, Piece, by_case
from bregkit.symbolic.radial.search.forms import tidied
from bregkit.symbolic.readable import readable

if TYPE_CHECKING:
    from bregkit.symbolic.radial.kernel import Kernel


class Width(NamedTuple):
    """k at distance r is k at r/scale with the parameter set to 1."""

    parameter: Expr
    scale: Expr

    def __str__(self) -> str:
        p, scale = self
        return f"{p}" if scale == p else f"{p}, as the length {scale}"


Local = Callable[["Kernel", Case, Piece], Expr]


def value(kernel: Kernel, case: Case, piece: Piece) -> Expr:
    return piece.formula


def local_weight(kernel: Kernel, case: Case, piece: Piece) -> Expr:
    r = kernel.distance
    slope = to_sympy(derivative(to_term(piece.formula), r.name))
    short = readable(-slope / r, case.ranges | {r: sp.Interval(piece.lo, piece.hi)}, r)
    return short.replace(sp.exp, _unfolded)


def _unfolded(exponent: Expr) -> Expr:
    """exp(a·log u) as u^a."""
    c, logarithm = exponent.as_independent(sp.log, as_Add=False)
    return logarithm.args[0] ** c if isinstance(logarithm, sp.log) else sp.exp(exponent)


def weight(kernel: Kernel) -> Expr:
    def whole(case: Case) -> Expr:
        rows = [(local_weight(kernel, case, s), kernel.distance < s.hi) for s in case.pieces]
        return sp.Piecewise(*rows[:-1], (rows[-1][0], True))

    return by_case(kernel, whole)


def _limit(kernel: Kernel, case: Case, expr: Expr, end: Expr, side: int) -> Expr:
    found = limits.limit(expr, kernel.distance, end, side, case.ranges)
    return found if found.is_infinite else readable(found, case.ranges)


def at_zero(kernel: Kernel, local: Local = value) -> Expr:
    def limit(case: Case) -> Expr:
        return _limit(kernel, case, local(kernel, case, case.pieces[0]), sp.S.Zero, 1)

    return by_case(kernel, limit)


def _last(case: Case) -> Piece:
    """The last piece on which k is not zero."""
    return next((piece for piece in case.pieces[::-1] if piece.formula != 0), case.pieces[0])


def support(kernel: Kernel) -> Expr:
    return by_case(kernel, lambda case: _last(case).hi)


def at_edge(kernel: Kernel, local: Local = value) -> Expr:
    def limit(case: Case) -> Expr:
        piece = _last(case)
        return _limit(kernel, case, local(kernel, case, piece), piece.hi, -1)

    return by_case(kernel, limit)


weight_at_zero, weight_at_edge = (partial(at, local=local_weight) for at in (at_zero, at_edge))


def profile(kernel: Kernel) -> Expr:
    s = sp.Dummy(positive=True)
    return kernel.formula.subs(kernel.distance, sp.sqrt(s)).xreplace({s: kernel.squared})


def width(kernel: Kernel) -> Width | None:
    """Of the parameters that only stretch the distance, one that does so in proportion, if any."""
    powers = {p: _stretch(kernel, p) for p in kernel.params if signs(p, kernel.params) == POSITIVE}
    found = [Width(p, p**e) for p, e in powers.items() if e]
    return min(found, key=lambda w: w.scale != w.parameter, default=None)


def _stretch(kernel: Kernel, p: Expr) -> Expr | None:
    """The number e for which p·∂k/∂p = -e·r·∂k/∂r, with every knot a multiple of p^e."""
    r, declared, found = kernel.distance, kernel.params[p], set()
    for case in kernel.cases:
        if not isinstance(own := case.ranges[p], sp.Interval):
            continue
        is_cut = (own.start, own.end) != (declared.start, declared.end)
        if is_cut or any(extent.has(p) for extent in case.ranges.values()):
            return None
        for piece in case.pieces:
            cell = interior(case.ranges | {r: sp.Interval(piece.lo, piece.hi)})
            k, knot = to_term(piece.formula), to_term(piece.lo)
            by_p, by_r = (to_term(v) * derivative(k, v.name) for v in (p, r))
            if piece.lo != 0:
                found.add(tidied(to_term(p) * derivative(knot, p.name) / knot, cell))
            if piece.formula.has(r):
                found.add(tidied(-by_p / by_r, cell))
            elif piece.formula.has(p):
                return None
    return to_sympy(e) if len(found) == 1 and (e := found.pop()).value else None
