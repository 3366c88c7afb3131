"""`Potential`: the constructors of a convex potential, in each of its forms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar, cast

import sympy as sp

from bregkit.symbolic import options as checked
from bregkit.symbolic.checker.readers import scores, validate
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.declaration import Declaration, derivation, late
from bregkit.symbolic.recording import recorded
from bregkit.symbolic.veto.typed import Role, Typed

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

    heading = "F"
    derived: ClassVar[tuple[str, ...]] = (
        "entropy",
        "mirror_map",
        "metric",
        "dual_domain",
        "inverse_mirror_map",
        "conjugate",
        "divergence",
        "cross_entropy",
        "jensen_divergence",
        "score",
        "flow",
        "flow_times",
        "cumulant",
        "cumulant_slope",
        "cumulant_curvature",
    )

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

    flow_symbols = derivation("flows.symbols", "(p, g, t): the start, the direction and the time.")
    flow = derivation("flows.flow", "Φₜ(p) = ∇F*(∇F(p) + tg). None if it has no closed form.")
    flow_times = derivation(
        "flows.times", "The condition under which Φₜ(p) exists and is interior."
    )
    cumulant = derivation("flows.cumulant", "ψ(t) = F*(∇F(p) + tg). None if F is not convex.")
    cumulant_slope = derivation("flows.slope", "ψ′(t) = ⟨g, Φₜ(p)⟩")
    cumulant_curvature = derivation("flows.curvature", "ψ″(t) = gᵀG⁻¹g, with G at Φₜ(p).")

    def search(self, law: str) -> Any:
        return partial(late("search.laws").with_closed_forms, law, super().search(law))

    def __new__(cls, *args: Any, **options: Any) -> Any:
        return super().__new__(_form(options.get("domain")) if cls is Potential else cls)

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
        self.read(checked.name(name), formula, domain, params)
        with validate.about(name):
            self._set_options(hints, ulps)
            self._describe(expect_refuted, description)
        self.typed = Typed.of("potential", formula, domain, params)

    def _set_options(self, hints: object, ulps: object) -> None:
        self.hints, self.ulps = checked.hints(hints, [*self.ranges]), checked.ulps(ulps)

    @classmethod
    @recorded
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
    @recorded
    def _from_rule(
        cls,
        name: str,
        read: Callable[..., scores.Read],
        given: Expr,
        domain: Mapping[Expr, Any] | None = None,
        **options: Any,
    ) -> Potential:
        with validate.about(name):
            formula, extent = read(given, domain, options.get("params"))
        potential = _form(extent)(name, formula, domain=extent, **options)
        role: Role = "score" if read is scores.of_score else "cross-entropy"
        potential.typed = Typed.of(role, given, domain, options.get("params"))
        return cast(Potential, potential)
