"""The functions of a joint or a summed potential that invert its Hessian or its mirror map."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from operator import mul
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from bregkit.codegen.ir import primitives
from bregkit.codegen.ir.primitives import kept
from bregkit.codegen.kinds.multivariate import hessian
from bregkit.codegen.kinds.multivariate.calculus import Vector, basic, magnitude, signum, slope
from bregkit.codegen.kinds.multivariate.functions import Functions, RowKernel
from bregkit.symbolic.checker.readers.translate import Expr

_OFF_SURFACE = 63  # ulps


def residual(functions: Functions) -> RowKernel:
    theta = functions.c.vector("theta")
    gaps = [t - slope for t, slope in zip(theta, functions.c.mirror, strict=True)]
    floors = [magnitude(t) / 2**72 for t in theta]
    return functions.kernel("residual", [functions.p, theta], gaps, floors, each=True)


def newton(functions: Functions) -> Iterator[RowKernel]:
    """∇F with the Hessian, for the steps; and what is worked out at the point that they find."""
    c, p = functions.c, functions.p
    theta, sums = c.vector("theta"), functions.sums
    if sums:
        d, U, C, _ = hessian.parts(sums)
    curvatures = [d, *U, *C] if sums else [*hessian.matrix(c)]
    yield functions.kernel("derivatives", [p], [*c.mirror, *curvatures], each=True, drift=None)
    yield residual(functions)
    # A zero wins over an infinite θ.
    pairing = sp.Add(
        *(
            c.summed(sp.Piecewise((0, sp.Eq(x, 0, evaluate=False)), (t * x, True)))
            for t, x in zip(theta, p, strict=True)
        )
    )
    value = pairing - c.value(p)
    yield functions.kernel("height", [p, theta], [value], [magnitude(pairing)], drift=None)


def natural_gradient(functions: Functions) -> RowKernel:
    values, moves = hessian.inverse_times(functions.c, functions.g)
    arrays, sums = [functions.p, functions.g], functions.sums
    if sums and not sums.symmetry:  # the laws hold from two entries on; with one, F may be affine
        alone = dict(zip(sums.potential.sums, sums.potential.summands, strict=True))
        F = sums.on(sums.potential.outer.xreplace(alone), sums.p).xreplace({sums.n: sp.S.One})
        if sums.is_zero(slope(slope(F, *sums.p), *sums.p)):
            values = [sp.Piecewise((0, sp.Eq(sums.n, 1, evaluate=False)), (*values, True))]
    return functions.kernel("natural_gradient", arrays, values, moves, each=True)


def _apart(expr: Expr, x: Expr) -> Expr:
    """(cᵏ·u)ᵉ is cᵏᵉ·uᵉ if k is not whole. A power would magnify the roundings of its base."""

    def split(base: Expr, e: Expr) -> Expr:
        out, rest = sp.sift(
            sp.Mul.make_args(base), lambda f: f.is_Pow and not (f.exp.is_Integer or f.has(x)), True
        )
        return sp.Mul(*(f.base ** sp.factor(f.exp * e) for f in out)) * sp.Mul(*rest) ** e

    return expr.replace(sp.Pow, split)


class _Closed:
    """The declaration's closed forms, in the symbols of the calculus."""

    def __init__(self, functions: Functions) -> None:
        self.functions, self.c, self.potential = functions, functions.c, functions.potential
        self.theta = self.c.vector("theta")

    def own(self, expr: Any) -> Any:
        potential, sums = self.potential, self.functions.sums
        if not sums:
            return expr.xreplace(dict(zip(potential.symbols[2], self.theta, strict=True)))
        if isinstance(expr, sp.Sum):
            return sums.total([basic(self.own(expr.function))])
        if expr.is_Atom or expr.is_Indexed:
            return self.theta[0] if expr.is_Indexed else sums.n if expr == potential.size else expr
        return expr.func(*map(self.own, expr.args))

    def point(self) -> Vector:
        c, dual, theta = self.c, self.potential.dual, self.theta
        if not (sums := self.functions.sums):
            return [basic(self.own(x)) for x in dual]
        own = {dual.theta: theta[0], self.potential.size: sums.n}
        totals = {t: c.total([basic(f).xreplace(own)]) for t, f in dual.summands.items()}
        entry, sign = sp.S(dual.entry), sp.S.One
        if isinstance(entry, sp.Piecewise):
            below, above = entry.args[0][0], entry.args[-1][0]
            if below == -above.xreplace({dual.theta: -dual.theta}):  # one call serves both sides
                entry, sign, own[dual.theta] = above, signum(theta[0]), magnitude(theta[0])
        [x] = point = [
            sign * basic(_apart(entry.xreplace(dual.primal), dual.theta)).xreplace(own | totals)
        ]
        # Of the points with one gradient, that of unit length; or where F, or else Σp, is zero.
        if c.symmetry == "scale":
            return [x / sp.sqrt(c.total([x * x]))]
        if c.symmetry and (drift := self.functions.drift) != 0:
            return [x - sums.outer(self.potential.outer.xreplace(dual.primal), point) / drift]
        return [x - c.total(point) / sums.n] if c.symmetry else point

    def conditions(self) -> list[Expr]:
        """That θ is in the closure of the dual domain."""
        found = []
        for condition in sp.ordered(sp.And.make_args(self.potential.dual_domain)):
            if isinstance(condition, sp.Eq):
                sides = (basic(self.own(side)) for side in condition.args)
                found.append(sp.Eq(primitives.at(*sides, _OFF_SURFACE), 1, evaluate=False))
            elif condition is not sp.true:
                margin = basic(self.own(condition.gts - condition.lts))
                holds = sp.Ge(margin, 0, evaluate=False)
                if self.functions.sums and margin.has(*self.theta):
                    holds = sp.Ge(self.c.summed(sp.Piecewise((0, holds), (-1, True))), 0)
                found.append(holds)
        return found

    def kernel(
        self,
        name: str,
        arrays: Sequence[Vector],
        values: Vector,
        moves: Vector,
        moved: Mapping[Expr, Expr] | None = None,
    ) -> RowKernel:
        """With `moved`, θ comes from a point and a step."""
        form, inside = self.functions.form, arrays[:1] if moved else []
        each, extras = name != "conjugate" and bool(self.functions.sums), [self.c.symbol("step")]
        extras *= bool(moved)
        main = form("plain", arrays, inside, values, moves, moved, each, extras)
        conditions = self.conditions()
        provided = conditions and form("holds", arrays, [], conditions, None, moved, False, extras)
        options = len(inside), len(values), each
        return RowKernel(
            name, (*arrays,), (main,), (), provided or None, *options, extras=len(extras)
        )


def closed(functions: Functions) -> Iterator[RowKernel]:
    """If the inverse has a closed form, and it is known where that holds."""
    potential, c = functions.potential, functions.c
    if not potential.dual or potential.dual_domain.has(AppliedUndef):
        return
    if c.symmetry and (not functions.sums or potential.dual.is_unique):
        return
    forms = _Closed(functions)
    theta, point = forms.theta, forms.point()
    moves = [c.move(x, theta) for x in point]
    yield forms.kernel("inverse", [theta], point, moves)
    value = basic(forms.own(potential.conjugate))
    yield forms.kernel("conjugate", [theta], [value], [c.move(value, theta)])
    if not c.symmetry:
        p, g, step = functions.p, functions.g, c.symbol("step")
        moved = {t: kept(m + step * x) for t, m, x in zip(theta, c.mirror, g, strict=True)}
        # As accurate as the inverse of a θ whose two terms were rounded.
        sizes = [magnitude(m) + magnitude(step * x) for m, x in zip(c.mirror, g, strict=True)]
        rates = (map(magnitude, c.gradient(x, theta)) for x in point)
        moves = [sum(map(mul, own, sizes), m) for own, m in zip(rates, moves, strict=True)]
        yield forms.kernel("step", [p, g], point, moves, moved)
