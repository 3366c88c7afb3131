"""The remainder rules that potentials of whole rows need, beyond those of one variable."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy as sp

from bregkit.codegen.ir.primitives import kept
from bregkit.codegen.kinds.multivariate.calculus import magnitude, signum, slope
from bregkit.codegen.stabilise.remainder_rules import Jet, Remainders, chain
from bregkit.symbolic.checker.arithmetic.functions import lookup
from bregkit.symbolic.checker.readers.translate import Expr

loggamma_remainder, remainder = sp.symbols(
    "loggamma_remainder remainder", cls=sp.Function, commutative=True
)
ARGUMENT = sp.Symbol("argument of a function")


@dataclass(frozen=True)
class RowRemainders(Remainders):
    """`known` has remainders that are better than those of the rules."""

    known: Mapping[Expr, Expr] = field(default_factory=dict)

    def jet(self, expr: Expr) -> Jet:
        if expr in self.known:
            return super().jet(expr)._replace(remainder=self.known[expr])
        if expr.is_Mul and (found := self._square_over_linear(expr)):
            return found
        return super().jet(expr)

    def _square_over_linear(self, expr: Expr) -> Jet | None:
        """The remainder of u²/v is a perfect square, which the product rule would multiply out."""
        powers = {f.exp: f.base for f in expr.args if f.is_Pow and f.has(*self.leaves)}
        if len(expr.args) != 2 or powers.keys() != {2, -1}:
            return None
        u, v = self.jet(powers[2]), self.jet(powers[-1])
        ratio = kept(u.at_q / v.at_q)
        square = kept(u.change - ratio * v.change) ** 2 / v.at_p
        change = square + ratio * kept(2 * u.change - ratio * v.change)
        inner = 2 * ratio * u.remainder - ratio**2 * v.remainder
        return Jet(*self.ends(expr), change, square + inner)

    def other(self, expr: Expr) -> Jet:
        z, y = self.ends(expr)
        if expr.func == magnitude:
            g = self.jet(expr.args[0])
            side = signum(g.at_q)
            turn = z - side * g.at_p  # 0 unless the sign changes
            same = g.at_p * side > 0
            change = sp.Piecewise((side * g.change, same), (kept(z - y), True))
            return chain(g, z, y, change, sp.Piecewise((0, same), (turn, True)), side)
        if found := lookup(expr):
            g, f = self.jet(found[1]), expr.func(*expr.args).xreplace({found[1]: ARGUMENT})
            rate = slope(f, ARGUMENT)
            at_y, points = rate.xreplace({ARGUMENT: g.at_q}), (g.at_p, g.at_q, g.change)
            if isinstance(expr, sp.loggamma):
                rest = loggamma_remainder(*points)
            else:
                curvature = sp.Lambda(ARGUMENT, slope(rate, ARGUMENT))
                rest = remainder(kept(z - y) - at_y * kept(g.change), curvature, *points[1:])
            return chain(g, z, y, rest + at_y * kept(g.change), rest, at_y)
        return self._piecewise(expr, super().other(expr))

    def _piecewise(self, expr: Expr, direct: Jet) -> Jet:
        """Within one piece, that piece's rules."""
        if not isinstance(expr, sp.Piecewise):
            return direct
        pieces, earlier = [], sp.true
        for formula, condition in expr.args:
            pieces.append((self.jet(formula), sp.And(*self.ends(sp.And(earlier, condition)))))
            earlier = sp.And(earlier, sp.Not(condition).to_nnf())
        change, rest = (
            sp.Piecewise(*((jet[k], both) for jet, both in pieces), (direct[k], True))
            for k in (2, 3)
        )
        return direct._replace(change=change, remainder=rest)
