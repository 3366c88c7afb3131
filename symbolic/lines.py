"""The line θ = ∇F(p) + tg in the dual space, in the notation of each kind of potential."""

from __future__ import annotations

from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.flows import names
from bregkit.symbolic.checker.readers.translate import Expr, Unsupported, to_term
from bregkit.symbolic.expressions import to_sympy
from bregkit.symbolic.matrix import derive as matrices
from bregkit.symbolic.matrix.language import SmallestEigenvalue, applied
from bregkit.symbolic.matrix.potential import MatrixPotential
from bregkit.symbolic.multivariate.joint import Column, JointPotential
from bregkit.symbolic.multivariate.summed import SummedPotential
from bregkit.symbolic.report import prove

_INVERSE, _ATTAINED = sp.Function("inverse_mirror_map"), sp.Function("in_dual_domain")


class Line:
    """Of a separable potential, for one coordinate."""

    def __init__(self, F: Any) -> None:
        self.F = F
        self.p, self.g, self.t = self.symbols()

    def symbols(self) -> tuple[Any, Any, Expr]:
        named = names(self.F.problem)
        return sp.Symbol(named.p[0]), sp.Symbol(named.g[0]), sp.Symbol(named.t)

    def along(self, expr: Any) -> Any:
        """With the line in the place of theta."""
        slope = self.F.mirror_map.xreplace({self.F.variable: self.p})
        return expr.xreplace({self.F.symbols[2]: slope + self.t * self.g})

    def is_passable(self) -> bool:
        """Whether a line can stay in the dual domain for a while, so that ψ has derivatives."""
        return True

    def unsolved(self) -> Any:
        """The inverse mirror map in theta, as an undefined function."""
        return _INVERSE(self.F.symbols[2])

    def dot(self, vector: Any) -> Expr:
        """⟨g, vector⟩"""
        return self.g * vector

    def times(self) -> Any:
        theta = self.along(self.F.symbols[2])
        return _between(self.F.dual_domain, theta, theta)

    def curvature(self, point: Any) -> Expr:
        """ψ″, from the flow."""
        try:
            return rate(self.dot(point), self.t)
        except Unsupported:
            # The metric does not show that the flow rests at a kink, and may have no inverse.
            is_smooth = not self.F.formula.has(sp.Piecewise, sp.Abs, sp.Max, sp.Min)
            [strictness] = prove(self.F, only=["strict_convexity"]).values()
            if is_smooth and strictness.status == "proved":
                return self.unsolved_curvature(point)
            return sp.Derivative(self.dot(point), self.t)

    def unsolved_curvature(self, point: Any) -> Expr:
        return self.g**2 / self.F.metric.xreplace({self.F.variable: point})


class JointLine(Line):
    def symbols(self) -> tuple[Any, Any, Expr]:
        named = names(self.F.problem)
        p, g = (Column([*map(sp.Symbol, vector)]) for vector in (named.p, named.g))
        return p, g, sp.Symbol(named.t)

    def _at(self, expr: Any, point: Any) -> Any:
        return expr.xreplace(dict(zip(self.F.variables, point, strict=True)))

    def along(self, expr: Any) -> Any:
        theta = self._at(self.F.mirror_map, self.p) + self.t * self.g
        return sp.S(expr.xreplace(dict(zip(self.F.symbols[2], theta, strict=True))))

    def unsolved(self) -> Any:
        return Column([_INVERSE(*self.F.symbols[2], k) for k in range(len(self.p))])

    def dot(self, vector: Any) -> Expr:
        return self.g.dot(vector)

    def times(self) -> Any:
        is_known = not self.F.dual_domain.has(sp.Function("image"))
        return self.along(self.F.dual_domain if is_known else _ATTAINED(*self.F.symbols[2]))

    def unsolved_curvature(self, point: Any) -> Expr:
        """By Cramer's rule, while that can be read."""
        if len(point) > 3:
            return sp.Derivative(self.dot(point), self.t)
        metric = self.F.metric
        names = {entry: sp.Dummy() for entry in metric if not entry.is_Number}
        G = metric.applyfunc(lambda entry: names.get(entry, entry))
        form = sp.expand(self.dot(G.adjugate() * self.g)) / G.det()
        return form.xreplace({name: self._at(entry, point) for entry, name in names.items()})


class SummedLine(Line):
    def symbols(self) -> tuple[Any, Any, Expr]:
        g, t = (self._fresh(name) for name in "gt")
        return self.F.symbols[0], sp.IndexedBase(g), t

    def _fresh(self, name: str) -> Expr:
        return self.F.fresh(name, self.F.size, self.F.variable)

    def _theta(self, index: Expr) -> Expr:
        """The sums inside it have an index of their own, as it goes into sums over j and k."""
        slope = self.F.written(self.F.slope, self._fresh("l"))
        i, entries = self.F.indices[0], slope.atoms(sp.Indexed)
        at_p = slope.xreplace({entry: self.p[entry.indices] for entry in entries})
        return (at_p + self.t * self.g[i]).xreplace({i: index})

    def along(self, expr: Any) -> Any:
        theta, k = self.F.symbols[2], self.F.indices[2]
        entries = {e: self._theta(*e.indices) for e in expr.atoms(sp.Indexed) if e.base == theta}
        return sp.S(expr.xreplace(entries | {theta.label: sp.Lambda(k, self._theta(k))}))

    def is_passable(self) -> bool:
        """The slopes of logsumexp lie in a plane, but those of a norm on a sphere."""
        dual = self.F.dual
        levels = () if not dual or dual.is_unique else dual.summands.values()
        return all(rate(rate(f, dual.theta), dual.theta) == 0 for f in levels)

    def unsolved(self) -> Any:
        return _INVERSE(self.F.symbols[2].label, self.F.indices[0])

    def dot(self, vector: Any) -> Expr:
        i, j, _ = self.F.indices
        return self.F.total((self.g[i] * vector).xreplace({i: j}), j)

    def times(self) -> Any:
        is_known = not self.F.dual_domain.has(sp.Function("image"))
        return self.along(self.F.dual_domain if is_known else _ATTAINED(self.F.symbols[2].label))

    def unsolved_curvature(self, point: Any) -> Expr:
        return sp.Derivative(self.dot(point), self.t)


class MatrixLine(Line):
    def symbols(self) -> tuple[Any, Any, Expr]:
        F = self.F
        taken = {s.name for s in (*F.ranges, *F.order.free_symbols)}

        def fresh(name: str) -> str:
            return fresh(f"{name}_") if name in taken else name

        g = (sp.MatrixSymbol(fresh("g" if s == F.vector else "G"), *s.shape) for s in F.domain)
        p = matrices.named(F, "p")
        return matrices.whole(p), matrices.whole((*g,)), sp.Symbol(fresh("t"))

    def along(self, expr: Any) -> Any:
        start = dict(zip(self.F.domain, _parts(self.p), strict=True))
        slopes, thetas = _parts(self.F.mirror_map.xreplace(start)), matrices.named(self.F, "theta")
        triples = zip(thetas, slopes, _parts(self.g), strict=True)
        return expr.xreplace({theta: slope + self.t * g for theta, slope, g in triples})

    def unsolved(self) -> Any:
        F, theta = self.F, self.F.profiles[0].symbols[2]
        if F.matrix is None:  # a form that may be singular
            return sp.MatrixSymbol("inverse_mirror_map", *F.vector.shape)
        return matrices.from_matrix(F, applied(_INVERSE(theta), theta, matrices.centred(F)))

    def dot(self, vector: Any) -> Expr:
        product = matrices.inner(_parts(self.g), _parts(vector))
        squares = (X for X in product.atoms(sp.MatrixSymbol) if X.is_square)
        return product.xreplace({X.T: X for X in squares})  # all are symmetric

    def times(self) -> Any:
        F, slopes = self.F, self.F.profiles[0].dual_domain
        if F.matrix is None:
            theta = self.along(matrices.named(F, "theta")[0])
            return sp.true if slopes == sp.Reals else _ATTAINED(theta)
        Theta = self.along(matrices.centred(F))
        return _between(slopes, SmallestEigenvalue(Theta), -SmallestEigenvalue(-Theta))

    def curvature(self, point: Any) -> Expr:
        try:
            return self.dot(matrices.whole(tuple(_matrix_rate(X, self.t) for X in _parts(point))))
        except Unsupported:
            return sp.Derivative(self.dot(point), self.t)


def line(F: Any) -> Line:
    kinds = {JointPotential: JointLine, SummedPotential: SummedLine, MatrixPotential: MatrixLine}
    return next((own for kind, own in kinds.items() if isinstance(F, kind)), Line)(F)


def _parts(whole: Any) -> tuple[Expr, ...]:
    return tuple(whole) if isinstance(whole, sp.Tuple) else (whole,)


def _between(extent: Any, least: Expr, greatest: Expr) -> Any:
    """That both are in an interval, which may have shrunk to a point."""
    if not isinstance(extent, sp.Interval):
        return sp.And(*(sp.Eq(value, extent.inf) for value in (least, greatest)))
    lo, hi, left_open, right_open = extent.args
    return sp.And(
        lo == -sp.oo or (sp.Gt if left_open else sp.Ge)(least, lo),
        hi == sp.oo or (sp.Lt if right_open else sp.Le)(greatest, hi),
    )


def rate(expr: Expr, t: Expr) -> Expr:
    """The derivative in t. SymPy's `diff` would take the symbols inside `Abs` for complex."""
    if not expr.has(t):
        return sp.S.Zero
    if isinstance(expr, sp.Sum):
        return sp.Sum(rate(expr.function, t), *expr.limits)
    parts = sorted(expr.atoms(sp.Sum, sp.Indexed), key=sp.default_sort_key)
    named = {part: sp.Symbol(f"S′{k}") for k, part in enumerate(parts)}
    term = to_term(expr.xreplace(named))
    rates = {s: rate(part, t) for part, s in named.items() if s.name in term.variables}
    chain = (to_sympy(derivative(term, s.name)) * r for s, r in (rates | {t: 1}).items() if r != 0)
    return sp.Add(*chain).xreplace({s: part for part, s in named.items()})


def _matrix_rate(X: Expr, t: Expr) -> Expr:
    """The derivative of a formula in products and whole powers, which need not commute."""
    if not X.has(t):
        return sp.ZeroMatrix(*X.shape)
    if isinstance(X, sp.MatAdd):
        return sp.MatAdd(*(_matrix_rate(part, t) for part in X.args)).doit(deep=False)
    if isinstance(X, sp.Transpose):
        return _matrix_rate(X.arg, t).T
    if isinstance(X, sp.Inverse):
        return -X * _matrix_rate(X.arg, t) * X
    if isinstance(X, sp.MatPow) and X.exp.is_Integer and abs(X.exp) < 8:
        factors = [X.base if X.exp > 0 else sp.Inverse(X.base)] * abs(X.exp)
    elif isinstance(X, sp.MatMul):
        factors = [*X.args]
    else:
        raise Unsupported(X)
    terms = (
        sp.MatMul(*factors[:k], _matrix_rate(f, t) if f.is_Matrix else f.diff(t), *factors[k + 1 :])
        for k, f in enumerate(factors)
        if f.has(t)
    )
    return sp.MatAdd(*(term.doit(deep=False) for term in terms)).doit(deep=False)
