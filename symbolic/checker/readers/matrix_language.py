"""What SymPy lacks for matrix potentials: sets of matrices, and functions of a matrix."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.readers.translate import Expr


@dataclass(frozen=True)
class Eigenvalues:
    """The symmetric matrices whose eigenvalues lie in an interval."""

    interval: Any

    def __str__(self) -> str:
        r = self.interval
        ends = f"{'[('[bool(r.left_open)]}{r.start}, {r.end}{'])'[bool(r.right_open)]}"
        return f"the symmetric matrices with eigenvalues in {ends}"


Symmetric = Eigenvalues(sp.Interval(-sp.oo, sp.oo))
PositiveSemidefinite = Eigenvalues(sp.Interval(0, sp.oo))
PositiveDefinite = Eigenvalues(sp.Interval.open(0, sp.oo))
NegativeDefinite = Eigenvalues(sp.Interval.open(-sp.oo, 0))


class MatrixFunction(sp.MatrixExpr):  # type: ignore[misc]
    """`MatrixFunction(Lambda(x, f), X)` has X's eigenvectors, and f of its eigenvalues."""

    @property
    def shape(self) -> Any:
        return self.args[1].shape

    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        return sp.matrices.expressions.matexpr.MatrixElement(self, i, j)

    def _sympystr(self, printer: Any) -> str:
        f, X = self.args
        return f"({f.variables[0]} ↦ {printer._print(f.expr)})({printer._print(X)})"

    def doit(self, **hints: Any) -> Expr:
        f, X = self.args[0], self.args[1].doit(**hints)
        if not isinstance(X, sp.MatrixBase):
            return self.func(f, X)
        V, D = X.diagonalize()
        return sp.ImmutableMatrix(V * sp.diag(*map(f, D.diagonal())) * V.inv())
