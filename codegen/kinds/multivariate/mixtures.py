"""Forms for the logarithm of a sum of exponentials, for when one term dominates.

The curvature of log Z is then as small as the other terms' share, while the usual forms take
differences of numbers near 1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from bregkit.codegen.ir.primitives import exp_remainder, kept, log1p
from bregkit.codegen.kinds.multivariate.calculus import Calculus, Sums, Vector, slope
from bregkit.codegen.stabilise.remainder_rules import Jet
from bregkit.codegen.stabilise.spelling import without_hyperbolics
from bregkit.symbolic.checker.readers.translate import Expr

whole = sp.Function("whole")


class Mixture(NamedTuple):
    """Z = constant + Σ weight·exp(exponent), over the terms and over a summed form's entries."""

    constant: Expr
    terms: list[tuple[Expr, Expr]]


def mixture(c: Calculus, Z: Expr, own: Vector) -> Mixture | None:
    """None unless Z, which is in the declared variables or sums, is a sum of exponentials."""
    sums = c.potential.sums if isinstance(c, Sums) else ()
    if Z.has(sp.gamma):  # which has a meaning only inside its logarithm
        return None
    constant, rest = sp.expand_mul(c.on(Z, own)).as_independent(*(sums or own), as_Add=True)
    if isinstance(c, Sums):
        if any(slope(rest, s).has(*sums) for s in sums):
            return None
        rest = rest.xreplace(dict(zip(sums, c.summands(own), strict=True)))
    rest = without_hyperbolics(rest)
    terms = []
    for term in sp.Add.make_args(rest):
        weight, growth = term.as_independent(*own, as_Add=False)
        factors = sp.Mul.make_args(growth)
        if weight.could_extract_minus_sign() or not all(isinstance(f, sp.exp) for f in factors):
            return None
        terms.append((weight, sp.Add(*(f.args[0] for f in factors))))
    return Mixture(constant, terms)


def remainder(
    c: Calculus, Z: Mixture, jet: Callable[[Expr], Jet], own: Vector, x: Vector, y: Vector
) -> Expr:
    """B[log Z] = log(1 + Σ σ·R(h - Σ σ·h)) + Σ σ·B[u], where R(d) = eᵈ - 1 - d.

    A term has the share σ at y, and its exponent u changes by h from y to x. The changes are
    measured from that of the term which dominates, so that its own difference is exactly zero.
    """
    at_x, at_y = (dict(zip(own, point, strict=True)) for point in (x, y))
    masses = [weight * sp.exp(u.xreplace(at_y)) for weight, u in Z.terms]
    changes = [kept(jet(u).change) for _, u in Z.terms]
    rises = [u.xreplace(at_x) - u.xreplace(at_y) for _, u in Z.terms]

    def total(terms: Sequence[Expr], plain: Sequence[Expr]) -> Expr:
        """Σ mass·term. `plain` are the same terms, in functions whose limits can be taken."""
        exact, limited = (sp.Add(*map(sp.Mul, masses, side)) for side in (terms, plain))
        return c.summed(exact, sp.expand(limited))

    whole_mass = c.named(Z.constant + c.summed(sp.Add(*masses)))
    pairs = zip(changes, masses, strict=True)
    leading = sp.Add(*(sp.Piecewise((h, 2 * m > whole_mass), (0, True)) for h, m in pairs))
    anchor = c.named(whole(c.summed(leading, sp.S.Zero)))  # any number would do, so it is exact
    gaps = [kept(h - anchor) for h in changes]
    mean = total(gaps, [h - anchor for h in rises]) - Z.constant * anchor
    mean = c.named(mean / whole_mass)
    centre = c.named(anchor + mean)
    spread = total(
        [exp_remainder(gap - mean) for gap in gaps],
        [sp.exp(h) * sp.exp(-centre) - 1 - h + centre for h in rises],
    )
    spread += Z.constant * exp_remainder(-centre)
    bends = [jet(u).remainder for _, u in Z.terms]
    tangents = (
        sp.Add(*(slope(u, s).xreplace(at_y) * (at_x[s] - at_y[s]) for s in own)) for _, u in Z.terms
    )
    plain = [h - tangent for h, tangent in zip(rises, tangents, strict=True)]
    bend = total(bends, plain) if any(b != 0 for b in bends) else 0
    return log1p(spread / whole_mass) + bend / whole_mass


def beside_top(value: Expr, top: Expr) -> Expr:
    """With what cancels between the largest entry's terms cancelled on paper.

    Its exponential comes out of each logarithm, and the fractions go over one denominator.
    """
    apart: dict[Expr, Expr] = {}

    def split(Z: Expr) -> Expr:
        rest, lead = sp.expand_mul(Z).as_independent(top, as_Add=True)
        weight, growth = lead.as_independent(top, as_Add=False)
        if not isinstance(growth, sp.exp):
            return sp.log(Z)
        apart[small := sp.Symbol(f"logarithm {len(apart)}")] = log1p(rest / lead)
        return small + sp.log(weight) + growth.args[0]

    value = value.replace(sp.log, split)
    fractions, logarithms = value.as_independent(*apart, as_Add=True)
    above, below = sp.fraction(sp.together(fractions))
    return (kept(sp.expand(above)) / below + logarithms).xreplace(apart)
