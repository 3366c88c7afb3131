"""`Potential`: the constructors of a convex potential, in each of its forms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

import sympy as sp

from bregkit.symbolic import scores, validate
from bregkit.symbolic.declaration import Declaration, late
from bregkit.symbolic.translate import Expr
from bregkit.symbolic.validate import DeclarationError

__all__ = ["DeclarationError", "Potential"]


def _form(domain: object) -> Any:
    """The class that the domain calls for."""
    keys = [*domain] if isinstance(domain, Mapping) else []
    if any(isinstance(key, sp.MatrixSymbol) for key in keys):
        return late("matrix.potential").MatrixPotential
    if any(isinstance(key, sp.IndexedBase) for key in keys):
        return late("multivariate.summed").SummedPotential
    if len(keys) > 1:
        return late("multivariate.joint").JointPotential
    return late("separable").SeparablePotential


class Potential(Declaration):
    """A function F that is meant to be convex, for every value of the parameters in their ranges.

    `domain` maps each variable to its interval and `params` each parameter to its own. One symbol
    makes F separable, several make it joint, and an `IndexedBase` makes it a formula in sums.
    A `MatrixSymbol` makes it a formula in traces and determinants.
    `expect_refuted` names the laws that are not meant to hold. `hints` are split points (free of
    the variable) and substitutions (in it) for the proof search. `ulps` bounds the error of the
    emitted divergence.
    """

    # What each form derives, on first use.
    entropy: Expr
    mirror_map: Expr
    metric: Expr
    dual_domain: Any
    inverse_mirror_map: Expr
    conjugate: Expr
    divergence: Expr
    cross_entropy: Expr
    jensen_divergence: Expr
    score: Expr
    symbols: Any

    def __new__(cls, *args: Any, **options: Any) -> Any:
        return super().__new__(_form(options.get("domain")) if cls is Potential else cls)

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
        self.name = validate.name(name)
        try:
            self.params = validate.parameters(params)
            known = self._read(formula, domain)
            validate.assumptions([formula, *domain, *(params or ())], self.ranges)
            self.hints = tuple(
                validate.expression(hint, "a hint", known)
                for hint in validate.listed(hints, "hints")
            )
            self.expect_refuted = validate.laws(expect_refuted, self.laws)
            self.description = validate.description(description)
            self.ulps = validate.ulps(ulps)
        except DeclarationError as error:
            raise DeclarationError(f"{name}: {error}") from None

    def _read(self, formula: Expr, domain: Mapping[Expr, Any]) -> list[Expr]:
        """Take in the formula and its domain, and return the symbols that a hint may use."""
        raise NotImplementedError

    @property
    def heading(self) -> str:
        return "F"

    @classmethod
    def spectral(
        cls, name: str | Potential, of: Potential | Expr | None = None, **options: Any
    ) -> Potential:
        """F(X) = tr φ(X) on symmetric matrices, for a separable potential φ or its formula.

        The options are the constructor's. Without a name, it is φ's with `spectral_` in front.
        """
        return cast(Potential, late("matrix.potential").spectral(name, of, options))

    @classmethod
    def from_score(cls, name: str, score: Expr, **options: Any) -> Potential:
        """F(p) = ⟨p, S(p)⟩, for the reward log(q), say, or 2*q[i] - Sum(q[j]**2, (j, 0, n - 1)).

        The options are the constructor's; the domain is [0, 1] unless given. The laws of
        properness are then about this score.
        """
        return cls._from_rule(name, scores.of_score, score, **options)

    @classmethod
    def from_cross_entropy(cls, name: str, cross_entropy: Expr, **options: Any) -> Potential:
        """As `from_score`, for the expected loss -p*log(q), say, or its `Sum` over the outcomes."""
        return cls._from_rule(name, scores.of_cross_entropy, cross_entropy, **options)

    @classmethod
    def _from_rule(
        cls,
        name: str,
        read: Callable[..., scores.Rule | scores.SummedRule],
        given: Expr,
        domain: Mapping[Expr, Any] | None = None,
        **options: Any,
    ) -> Potential:
        try:
            rule = read(given, domain, options.get("params"))
            domain = {rule.variable: scores.extent(domain)}
        except DeclarationError as error:
            raise DeclarationError(f"{name}: {error}") from None
        potential = _form(domain)(name, rule.formula, domain=domain, **options)
        if isinstance(rule, scores.Rule):
            potential.declared_score = rule.own, rule.common
        return cast(Potential, potential)
