"""The objects that follow from a matrix potential, as SymPy's matrix expressions.

The truth is the vector p and the matrix P, the belief q and Q, and the dual theta and Theta. A
gradient of a potential in both a vector and a matrix is a `Tuple` of the two.
"""

from __future__ import annotations

from typing import Any

import sympy as sp

from bregkit.symbolic.checker.readers.matrix_language import Eigenvalues
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.matrix.language import applied
from bregkit.symbolic.matrix.potential import MatrixPotential

Point = tuple[Expr, ...]  # one for each variable


def named(F: MatrixPotential, name: str) -> Point:
    fresh = F.profiles[0].fresh
    return tuple(
        sp.MatrixSymbol(fresh(name if s == F.vector else name.title()).name, *s.shape)
        for s in F.domain
    )


def whole(parts: Point) -> Expr:
    return parts[0] if len(parts) == 1 else sp.Tuple(*parts)


def _at(F: MatrixPotential, expr: Expr, point: Point) -> Expr:
    return expr.xreplace(dict(zip(F.domain, point, strict=True)))


def _value(F: MatrixPotential, point: Point) -> Expr:
    return _at(F, sp.Trace(F.formula) if F.formula.is_Matrix else F.formula, point)


def _hessian(F: MatrixPotential) -> Expr:
    """In the vector."""
    terms = (2 * w * (A**k if k else sp.Identity(F.order)) for (A, k), w in F.forms.items())
    return sp.MatAdd(*terms).doit()


def _gradient(F: MatrixPotential, point: Point) -> Point:
    h, T, phi = F.vector, F.matrix, F.profiles[0]
    parts = [] if h is None else [_hessian(F) * h]
    if T is not None:
        parts.append(applied(phi.mirror_map, phi.variable, T))
    if F.form == "fraction":
        parts[1] -= F.forms[T, -1] * T.I * h * h.T * T.I
    return tuple(_at(F, part, point) for part in parts)


def inner(first: Point, second: Point) -> Expr:
    pairs = zip(first, second, strict=True)
    return sum(sp.Trace(u * v if u.is_square else v.T * u) for u, v in pairs)


def entropy(F: MatrixPotential) -> Expr:
    return -_value(F, (*F.domain,))


def mirror_map(F: MatrixPotential) -> Expr:
    return whole(_gradient(F, (*F.domain,)))


def metric(F: MatrixPotential) -> Expr:
    """The Hessian; with a matrix variable, its quadratic form in (u, U) where that is diagonal."""
    if F.matrix is None:
        return _hessian(F)
    phi, X, (*u, U) = F.profiles[0], F.matrix, named(F, "u")
    i, j, x = phi.fresh("i"), phi.fresh("j"), phi.variable
    a, b = (phi.mirror_map.xreplace({x: X[k, k]}) for k in (i, j))
    own, tied = phi.metric.xreplace({x: X[i, i]}), sp.Eq(X[i, i], X[j, j])
    secant = sp.Piecewise((own, tied), ((a - b) / (X[i, i] - X[j, j]), True))
    total = sp.Sum(U[i, j] ** 2 * secant, (i, 0, F.order - 1), (j, 0, F.order - 1))
    drifts = [v - U * X.I * F.vector for v in u]
    return total + sum(sp.Trace(r.T * _hessian(F) * r) for r in drifts)


def cross_entropy(F: MatrixPotential) -> Expr:
    p, q = named(F, "p"), named(F, "q")
    return -_value(F, q) - inner(_gradient(F, q), tuple(a - b for a, b in zip(p, q, strict=True)))


def divergence(F: MatrixPotential) -> Expr:
    p, q = named(F, "p"), named(F, "q")
    if F.matrix is None:
        return _value(F, (p[0] - q[0],))
    return _value(F, p) + cross_entropy(F)


def jensen_divergence(F: MatrixPotential) -> Expr:
    p, q = named(F, "p"), named(F, "q")
    middle = tuple((a + b) / 2 for a, b in zip(p, q, strict=True))
    return (_value(F, p) + _value(F, q)) / 2 - _value(F, middle)


def score(F: MatrixPotential) -> Expr:
    """The reward for the outcome i is its entry i; for a pure state u, it is uᵀSu."""
    q = named(F, "q")
    offset = _value(F, q) - inner(slopes := _gradient(F, q), q)
    unit = sp.Identity(F.order) if F.vector is None else None
    return whole(tuple(s + offset * (unit or sp.OneMatrix(*s.shape)) for s in slopes))


def centred(F: MatrixPotential) -> Expr:
    """The dual coordinate of the matrix alone."""
    *theta, Theta = named(F, "theta")
    return Theta + theta[0] * theta[0].T / (4 * F.forms[F.matrix, -1]) if theta else Theta


def dual_domain(F: MatrixPotential) -> Any:
    slopes = F.profiles[0].dual_domain
    if slopes is None:
        return None
    if F.matrix is None:
        return slopes if slopes == sp.Reals else f"the range of {_hessian(F)}"
    found = Eigenvalues(slopes) if isinstance(slopes, sp.Interval) else f"eigenvalues in {slopes}"
    return found if F.vector is None else f"{centred(F)} in {found}"


def inverse_mirror_map(F: MatrixPotential) -> Expr | None:
    phi, theta = F.profiles[0], named(F, "theta")
    if any(profile.inverse_mirror_map is None for profile in F.profiles):
        return None
    if F.matrix is None:
        return _hessian(F).I * theta[0]
    return from_matrix(F, applied(phi.inverse_mirror_map, phi.symbols[2], centred(F)))


def from_matrix(F: MatrixPotential, X: Expr) -> Expr:
    """The whole point that has the dual coordinates theta, given its matrix."""
    theta = named(F, "theta")
    return X if F.vector is None else sp.Tuple(X * theta[0] / (2 * F.forms[F.matrix, -1]), X)


def conjugate(F: MatrixPotential) -> Expr | None:
    phi, theta = F.profiles[0], named(F, "theta")
    if any(profile.conjugate is None for profile in F.profiles):
        return None
    if F.matrix is None:
        return sp.Trace(theta[0].T * _hessian(F).I * theta[0]) / 2
    return sp.Trace(applied(phi.conjugate, phi.symbols[2], centred(F)))
