"""The declaration of a potential in matrices."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.laws import Law
from bregkit.symbolic.checker.matrix import LAWS
from bregkit.symbolic.checker.problems import Form, MatrixProblem
from bregkit.symbolic.checker.readers import grammar, reader, validate
from bregkit.symbolic.checker.readers.matrices import eigenvalue, read
from bregkit.symbolic.checker.readers.matrix_language import (
    Eigenvalues,
    MatrixFunction,
    NegativeDefinite,
    PositiveDefinite,
)
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import derivation, late
from bregkit.symbolic.potential import Potential
from bregkit.symbolic.recording import recorded
from bregkit.symbolic.separable import SeparablePotential
from bregkit.symbolic.veto.typed import Typed

_SHAPES = (
    'domain must have a square matrix, sp.MatrixSymbol("X", n, n), a vector, '
    'sp.MatrixSymbol("x", n, 1), or a vector and then a square matrix'
)


class MatrixPotential(Potential):
    """One of three forms, by its variables.

    spectral:   F(X) = tr φ(X)
    quadratic:  F(x) = Σ weight·xᵀAᵏx, for matrix parameters A
    fraction:   F(h, T) = weight·hᵀT⁻¹h + tr φ(T)
    """

    kind = "matrix"

    order: Expr
    vector: Expr  # the variables; None for one that the form lacks
    matrix: Expr
    forms: dict[tuple[Expr, int], Expr]  # the weight of xᵀAᵏx, by (A, k)
    profiles: tuple[SeparablePotential, ...]  # see `laws.py`

    @recorded
    def __init__(
        self,
        name: str,
        formula: Expr,
        *,
        domain: Mapping[Expr, Any],
        params: Mapping[Expr, Any] | None = None,
        expect_refuted: Iterable[str] = (),
        hints: Iterable[Expr] = (),
        description: str = "",
        ulps: int = 256,
    ) -> None:
        with self._declaring(name, expect_refuted, description):
            self.ulps, self.hints = validate.ulps(ulps), tuple(validate.listed(hints, "hints"))
            self._symbols(formula, domain, {} if params is None else params)
            profiles = self._profiles()
        scalars = _scalar(self.params)
        self.typed = Typed.of("potential", formula, domain, params)
        self.profiles = tuple(
            SeparablePotential(name, f, domain=extent, params=scalars, hints=own, ulps=ulps)
            for (f, extent), own in zip(profiles, (self.hints, ()), strict=False)
        )
        # From here on, symbols are plain and numbers are exact, as in the profiles.
        plain = {s: sp.Symbol(s.name) for s in self.params if not s.is_Matrix}
        known, self.hints = [*plain.values()], self.profiles[0].hints
        self.forms = {k: validate.expression(w, "a weight", known) for k, w in self.forms.items()}
        self.formula = self.formula.xreplace(plain)
        self.params = {plain.get(s, s): r for s, r in self.params.items()}

    def _symbols(self, formula: Expr, domain: Mapping[Expr, Any], params: Any) -> None:
        if not isinstance(params, Mapping):
            validate.parameters(params)  # which says what is wrong
        if not isinstance(formula, sp.Expr) or isinstance(formula, sp.MatrixBase):
            raise DeclarationError(f"the formula must be a SymPy expression, not {formula!r}")
        typed = reader.read(grammar.MATRIX, formula, "the formula", domain, params)
        formula = formula.xreplace(validate.rationals(formula, "the formula"))
        self.formula, self.domain, self.params = formula, dict(domain), dict(params)
        matrices = [s for s in params if isinstance(s, sp.MatrixSymbol)]
        scalars = validate.parameters({s: r for s, r in params.items() if s not in matrices})
        typed.declared(scalars, scalars)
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
        keys = {s.name: s for s in params if s not in matrices}
        self.formula = formula = formula.xreplace(
            {s: keys[s.name] for s in formula.free_symbols if s.is_Symbol and s.name in keys}
        )
        if unknown := sorted(map(str, formula.free_symbols - {*domain, *params, *n.free_symbols})):
            raise DeclarationError(
                f"the formula has undeclared symbols ({', '.join(unknown)}): give each a range"
            )
        if self.vector is not None and domain[self.vector] != sp.Reals:
            raise DeclarationError(f"the domain of {self.vector} must be sp.Reals")
        if self.matrix is not None and not isinstance(domain[self.matrix], Eigenvalues):
            raise DeclarationError(
                f"the domain of {self.matrix} must be a set such as bk.PositiveDefinite"
            )
        for A in matrices:
            if self.matrix is not None:
                raise DeclarationError(f"the matrix parameter {A} needs a vector as the variable")
            if A.shape != (n, n) or params[A] != PositiveDefinite:
                raise DeclarationError(
                    f"{A} must be {n} by {n}, with the range bk.PositiveDefinite"
                )

    def _profiles(self) -> list[tuple[Expr, dict[Expr, Any]]]:
        """The formula and the domain of each: tr φ first, then the quadratic forms in order one."""
        self.forms, trace = read(self.formula, self.matrix, self.order, _scalar(self.ranges))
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

    def __repr__(self) -> str:
        return f"<Potential {self.name}: {self.formula}>"

    @property
    def form(self) -> Form:
        return "spectral" if self.vector is None else "fraction" if self.matrix else "quadratic"

    @property
    def ranges(self) -> dict[Expr, Any]:
        return self.domain | self.params

    @property
    def laws(self) -> Mapping[str, Law]:
        return MappingProxyType(LAWS)  # asked for before the profiles exist

    @cached_property
    def problem(self) -> MatrixProblem:
        return MatrixProblem(self.form, tuple(profile.problem for profile in self.profiles))

    def search(self, law: str) -> Any:
        return partial(late("matrix.search").attempts, law, self.profiles[0])

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        return self.profiles[int(evidence["profile"])].witness(evidence)

    def narrowed(self, law: str) -> Any:
        return self.profiles[0].narrowed(law) if self.form == "spectral" else None

    entropy = derivation("matrix.derive.entropy")
    mirror_map = derivation("matrix.derive.mirror_map")
    metric = derivation("matrix.derive.metric")
    dual_domain = derivation("matrix.derive.dual_domain")
    inverse_mirror_map = derivation("matrix.derive.inverse_mirror_map")
    conjugate = derivation("matrix.derive.conjugate")
    divergence = derivation("matrix.derive.divergence")
    cross_entropy = derivation("matrix.derive.cross_entropy")
    jensen_divergence = derivation("matrix.derive.jensen_divergence")
    score = derivation("matrix.derive.score")


def _scalar(ranges: Mapping[Expr, Any]) -> dict[Expr, Any]:
    """With the range of its eigenvalues for each square matrix, and without the vector."""
    return {
        eigenvalue(s) if s.is_Matrix else s: r.interval if s.is_Matrix else r
        for s, r in ranges.items()
        if not s.is_Matrix or isinstance(r, Eigenvalues)
    }


def spectral(name: str | Potential, of: Any, options: dict[str, Any]) -> MatrixPotential:
    if isinstance(name, Potential) and of is None:
        name, of = f"spectral_{name.name}", name
    own: dict[str, Any] = {
        key: options.pop(key) for key in ("expect_refuted", "description") if key in options
    }
    if not isinstance(of, Potential):
        if "domain" not in options:
            raise DeclarationError(f"{name}: give a separable potential, or a formula and domain=")
        of, options = Potential(validate.name(name), of, **options), {}
    if not isinstance(of, SeparablePotential):
        raise DeclarationError(f"{name}: {of.name} is not separable, so it has no spectral form")
    if stray := [key for key in ("domain", "params") if key in options]:
        raise DeclarationError(f"{name}: {stray[0]} comes from {of.name}, so leave it out")
    n, x = of.fresh("n"), of.variable
    X = sp.MatrixSymbol(of.fresh("X").name, n, n)
    inherited: dict[str, Any] = {
        "hints": [hint.xreplace({x: eigenvalue(X)}) for hint in of.hints],
        "expect_refuted": [
            law for law in of.expect_refuted if law in LAWS and not of.declared_score
        ],
        "ulps": of.ulps,
    }
    return MatrixPotential(
        validate.name(name),
        sp.Trace(MatrixFunction(sp.Lambda(x, of.formula), X)),
        domain={X: Eigenvalues(of.interval)},
        params=of.params,
        **(inherited | options | own),
    )
