"""Functions of a matrix, for derived formulas. Pickles from 0.3.0 name both classes here."""

from __future__ import annotations

from typing import Any

import sympy as sp

from bregkit.symbolic.checker.readers.matrix_language import Eigenvalues, MatrixFunction
from bregkit.symbolic.checker.readers.translate import Expr

__all__ = ["Eigenvalues", "MatrixFunction", "SmallestEigenvalue", "applied"]


def applied(formula: Expr, x: Expr, X: Expr) -> Expr:
    """The formula in x as a function of the matrix X. Whole powers are written as such."""
    terms = [term.as_coeff_exponent(x) for term in sp.Add.make_args(formula)]
    if all(k.is_Integer and (k or not weight) and not weight.has(x) for weight, k in terms):
        return sp.MatAdd(*(weight * X**k for weight, k in terms)).doit()
    return MatrixFunction(sp.Lambda(x, formula), X)


class SmallestEigenvalue(sp.Function):  # type: ignore[misc]
    """Of a symmetric matrix. `doit` works it out for one whose entries are given."""

    is_commutative = True

    def _eval_evalf(self, _: int) -> None:
        return None

    def doit(self, **hints: Any) -> Expr:
        X = self.args[0].doit(**hints)
        if not isinstance(X, sp.MatrixBase):
            return self.func(X)
        return sp.Min(*map(sp.re, X.eigenvals()))
