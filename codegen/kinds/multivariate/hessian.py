"""The Hessian and its inverse: a small matrix, or a diagonal plus a few outer products.

Where F is flat along v, the pseudo-inverse is found from H + (Dv)(Dv)ᵀ/⟨v, Dv⟩ for a diagonal D,
which is regular, and agrees with H on the right sides that are orthogonal to v.
"""

from __future__ import annotations

from itertools import product
from typing import Any, NamedTuple

import sympy as sp

from bregkit.codegen.ir.primitives import kept
from bregkit.codegen.kinds.multivariate.calculus import Calculus, Sums, Vector, magnitude, slope
from bregkit.symbolic.checker.readers.translate import Expr

_COFACTORS, _OPERATIONS = 3, 200  # up to these, what cancels in a determinant is cancelled on paper


class Parts(NamedTuple):
    """H = diag(diagonal) + Σ factors[k]·core[k, l]·factors[l]ᵀ"""

    diagonal: Expr
    factors: Vector
    core: Any
    normalised: bool  # each factor is a term of ∇F, and so is in range wherever that is


def matrix(c: Calculus) -> Any:
    size = len(c.p)
    return sp.Matrix(size, size, lambda i, j: c.tidy(slope(c.mirror[min(i, j)], c.p[max(i, j)])))


def parts(c: Sums) -> Parts:
    sums, [x] = c.potential.sums, c.p
    first = [slope(c.potential.outer, s) for s in sums]
    rates = [slope(f, x) for f in c.summands(c.p)]
    weights = [c.tidy(c.outer(g, c.p)) for g in first]
    diagonal = c.tidy(sum(g * slope(rate, x) for g, rate in zip(weights, rates, strict=True)))
    # A weight that may vanish cannot be divided by.
    safe = [
        rate.has(x) and not g.is_polynomial(*sums) and not _may_vanish(g, sums)
        for g, rate in zip(first, rates, strict=True)
    ]
    scales = [g if fit else sp.S.One for g, fit in zip(weights, safe, strict=True)]
    bent = [k for k, g in enumerate(first) if g.has(*sums)] or [0]
    core = [
        c.tidy(c.outer(slope(first[k], sums[j]), c.p) / (scales[k] * scales[j]))
        for k, j in product(bent, repeat=2)
    ]
    factors = [c.tidy(scales[k] * rates[k]) for k in bent]
    normalised = all(safe[k] or not rates[k].has(x) for k in bent)
    return Parts(diagonal, factors, sp.Matrix(len(bent), len(bent), core), normalised)


def _may_vanish(expr: Expr, sums: Vector) -> bool:
    """False for a product of powers that has no sum with a whole positive exponent on top."""
    powers = (f.as_base_exp() for f in sp.Mul.make_args(expr) if f.has(*sums))
    return any(base is not sp.E and (e.is_Integer and e > 0) for base, e in powers)


def _solved(c: Calculus, A: Any, b: Vector) -> Vector:
    size = len(b)
    if size <= 2 or (size <= _COFACTORS and sp.count_ops(A) <= _OPERATIONS):
        cofactors, volume = A.adjugate("berkowitz"), c.tidy(A.det("berkowitz"))
        inverse = ([c.tidy(e / volume) for e in cofactors.row(i)] for i in range(size))
        return [
            sp.Add(*(kept(e) * x for e, x in zip(row, b, strict=True) if e != 0)) for row in inverse
        ]
    rows = [[*map(c.named, [*A.row(i), b[i]])] for i in range(size)]
    for k in range(size):  # Gauss and Jordan
        rows[k] = [c.named(e / rows[k][k]) for e in rows[k]]
        for i in (i for i in range(size) if i != k):
            pairs = zip(rows[i], rows[k], strict=True)
            rows[i] = [c.named(e - rows[i][k] * pivot) for e, pivot in pairs]
    return [row[-1] for row in rows]


def _flat(c: Calculus) -> Vector:
    return c.p if c.symmetry == "scale" else [sp.S.One] * len(c.p)


def _across(c: Calculus, u: Vector) -> Vector:
    """u without its part along the flat direction."""
    if not c.symmetry:
        return u
    v = _flat(c)
    share = c.dot(v, u) / c.dot(v, v)
    share = c.tidy(share) if isinstance(c, Sums) and not share.has(kept) else c.named(share)
    return [a - share * b for a, b in zip(u, v, strict=True)]


def inverse_times(c: Calculus, g: Vector) -> tuple[Vector, Vector]:
    """H⁺g, and some of what rounding g does to it: H⁺ᵢᵢ is at least (1 - vᵢ²/|v|²)²/Hᵢᵢ."""
    v, moves = _flat(c), []
    for k, (slope_k, x) in enumerate(zip(c.mirror, c.p, strict=True)):
        share = kept(1 - v[k] ** 2 / c.dot(v, v)) if c.symmetry else 1
        moves.append(magnitude(g[k] * share**2 / kept(c.tidy(*c.gradient(slope_k, [x])))))
    if isinstance(c, Sums):
        # The others' part is at least what it is if all of g is rounded upwards.
        [upwards], [own] = _woodbury(c, [magnitude(g[0])]), moves
        return _woodbury(c, g), [own + magnitude(upwards - own)]
    H = matrix(c)
    if c.symmetry:
        pull = sp.Matrix([H[i, i] * x for i, x in enumerate(_flat(c))])
        H = (H + pull * pull.T / c.dot([*pull], _flat(c))).applyfunc(c.named)
    return _across(c, _solved(c, H, _across(c, g))), moves


def _woodbury(c: Sums, g: Vector) -> Vector:
    """u = (g - Uy)/d, where (1 + C·UᵀU/d)·y = C·Uᵀg/d."""
    (d, U, C, _), [right] = parts(c), _across(c, g)
    yielding = c.tidy(1 / d)
    if c.symmetry:
        [v] = _flat(c)
        pull = C * sp.Matrix([c.total([u * v]) for u in U])
        C = (C + pull * pull.T / c.total([d * v * v])).applyfunc(c.tidy)
    y = [sp.S.Zero] * len(U)
    if not C.is_zero_matrix:
        M = sp.Matrix(len(U), len(U), lambda k, j: c.total([U[k] * U[j] * yielding]))
        b = C * sp.Matrix([c.total([u * right * yielding]) for u in U])
        y = [*map(c.named, _solved(c, sp.eye(len(U)) + C * M, [*b]))]
    u = yielding * (right - sp.Add(*(a * b for a, b in zip(U, y, strict=True))))
    return _across(c, [u])
