"""From a formula in matrices and its ranges to the scalar profiles that are proved."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import sympy as sp

from bregkit.symbolic.checker.problems import Form, MatrixProblem
from bregkit.symbolic.checker.readers import grammar, validate
from bregkit.symbolic.checker.readers.kinds import Input, SeparableInput
from bregkit.symbolic.checker.readers.matrices import Reading, eigenvalue, read
from bregkit.symbolic.checker.readers.matrix_language import (
    Eigenvalues,
    NegativeDefinite,
    PositiveDefinite,
)
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError

_SHAPES = (
    'domain must have a square matrix, sp.MatrixSymbol("X", n, n), a vector, '
    'sp.MatrixSymbol("x", n, 1), or a vector and then a square matrix'
)


class MatrixInput(Input[MatrixProblem]):
    """One of three forms, by its variables.

    spectral:   F(X) = tr φ(X)
    quadratic:  F(x) = Σ weight·xᵀAᵏx, for matrix parameters A
    fraction:   F(h, T) = weight·hᵀT⁻¹h + tr φ(T)
    """

    language = grammar.MATRIX
    profile_kind: ClassVar[type[SeparableInput]] = SeparableInput

    order: Expr
    vector: Expr  # the variables; None for one that the form lacks
    matrix: Expr
    forms: dict[tuple[Expr, int], Expr]  # the weight of xᵀAᵏx, by (A, k)
    profiles: tuple[SeparableInput, ...]

    @property
    def form(self) -> Form:
        return "spectral" if self.vector is None else "fraction" if self.matrix else "quadratic"

    def _parameters(self, params: object) -> dict[Expr, Any]:
        if not isinstance(params, Mapping):
            return validate.parameters(params)
        matrices = {s: r for s, r in params.items() if isinstance(s, sp.MatrixSymbol)}
        scalars = validate.parameters({s: r for s, r in params.items() if s not in matrices})
        plain = (s if s in matrices else sp.Symbol(s.name) for s in params)
        return {s: (matrices | scalars)[s] for s in plain}

    def _take(self, formula: Expr, domain: Any) -> None:
        formula, scalars = sp.sympify(formula), self._numbers(self.params)
        plain = {s: sp.Symbol(s.name) for s in formula.free_symbols if s.is_Symbol}
        plain = {s: own for s, own in plain.items() if own in scalars}
        self.formula = formula.xreplace(plain | validate.rationals(formula, "the formula"))
        self.domain = dict(domain)
        self._take_shapes(self.domain, self.params)
        self.profiles = ()
        for profile, extent in self._profiles():
            self.profiles += (one := object.__new__(self.profile_kind),)
            one.read(self.name, profile, extent, _scalar(self.params))
        self.forms = {
            k: validate.expression(w, "a weight", [*scalars]) for k, w in self.forms.items()
        }

    def _take_shapes(self, domain: Mapping[Expr, Any], params: Mapping[Expr, Any]) -> None:
        shapes = [s.shape if isinstance(s, sp.MatrixSymbol) else (None,) for s in domain]
        self.order = shapes[0][0]
        n: Expr = self.order
        if n == 1 or shapes not in ([(n, n)], [(n, 1)], [(n, 1), (n, n)]):
            raise DeclarationError(_SHAPES)
        self.vector = next((s for s in domain if s.shape[1] == 1), None)
        self.matrix = next((s for s in domain if s.shape[1] == n), None)
        names = [s.name for s in (*domain, *params, *n.free_symbols)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise DeclarationError(f"two symbols are named {twice[0]}: rename one")
        known = {*domain, *params, *n.free_symbols}
        if unknown := sorted(map(str, self.formula.free_symbols - known)):
            raise DeclarationError(
                f"the formula has undeclared symbols ({', '.join(unknown)}): give each a range"
            )
        if self.vector is not None and domain[self.vector] != sp.Reals:
            raise DeclarationError(f"the domain of {self.vector} must be sp.Reals")
        if self.matrix is not None and not isinstance(domain[self.matrix], Eigenvalues):
            raise DeclarationError(
                f"the domain of {self.matrix} must be a set such as bk.PositiveDefinite"
            )
        for A in (s for s in params if s.is_Matrix):
            if self.matrix is not None:
                raise DeclarationError(f"the matrix parameter {A} needs a vector as the variable")
            if A.shape != (n, n) or params[A] != PositiveDefinite:
                raise DeclarationError(
                    f"{A} must be {n} by {n}, with the range bk.PositiveDefinite"
                )

    def _expanded(self) -> Reading:
        return read(self.formula, self.matrix, self.order, _scalar(self.ranges))

    def _profiles(self) -> list[tuple[Expr, dict[Expr, Any]]]:
        """The formula and the domain of each: tr φ first, then the quadratic forms in order one."""
        self.forms, trace = self._expanded()
        X, profiles = self.matrix, []
        if X is not None:
            profiles.append((trace, {eigenvalue(X): self.domain[X].interval}))
        elif trace:
            raise DeclarationError(f"the formula has the constant n*({trace}): drop it")
        if self.vector is None:
            return profiles
        if X is None:
            if not any(power for _, power in self.forms):
                raise DeclarationError("with no matrix in it, declare the formula as separable")
            weight = sum(w * eigenvalue(A) ** k if k else w for (A, k), w in self.forms.items())
        elif [*self.forms] != [(X, -1)]:
            raise DeclarationError(
                f"{self.vector} must occur in {self.vector}.T*{X}.I*{self.vector} alone"
            )
        elif self.domain[X] in (PositiveDefinite, NegativeDefinite):
            weight = self.forms[X, -1] * (1 if self.domain[X] == PositiveDefinite else -1)
        else:
            raise DeclarationError(f"{X} must be bk.PositiveDefinite or bk.NegativeDefinite")
        x = eigenvalue(self.vector)
        return [*profiles, (weight * x**2, {x: sp.Reals})]

    def _variables(self) -> dict[Expr, Any]:
        return self.domain

    def _refuse_ambiguity(self) -> None:
        self._expanded()  # which refuses a determinant that may change sign

    def _pose(self) -> MatrixProblem:
        return MatrixProblem(self.form, tuple(profile.problem for profile in self.profiles))


def _scalar(ranges: Mapping[Expr, Any]) -> dict[Expr, Any]:
    """With the range of its eigenvalues for each square matrix, and without the vector."""
    return {
        eigenvalue(s) if s.is_Matrix else s: r.interval if s.is_Matrix else r
        for s, r in ranges.items()
        if not s.is_Matrix or isinstance(r, Eigenvalues)
    }
