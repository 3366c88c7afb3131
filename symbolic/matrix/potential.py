"""The declaration of a potential in matrices."""

from __future__ import annotations

from functools import partial
from typing import Any

import sympy as sp

from bregkit.symbolic import options
from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.matrix import LAWS
from bregkit.symbolic.checker.readers.matrices import eigenvalue
from bregkit.symbolic.checker.readers.matrix_kind import MatrixInput
from bregkit.symbolic.checker.readers.matrix_language import (
    Eigenvalues,
    MatrixFunction,
)
from bregkit.symbolic.checker.readers.validate import DeclarationError
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import derivation, late
from bregkit.symbolic.potential import Potential
from bregkit.symbolic.separable import SeparablePotential


class MatrixPotential(Potential, MatrixInput):
    """A spectral or a quadratic potential, or a fraction of both."""

    kind = "matrix"
    profile_kind = SeparablePotential
    profiles: tuple[SeparablePotential, ...]

    def _set_options(self, hints: object, ulps: object) -> None:
        for profile, own in zip(self.profiles, (hints, ()), strict=False):
            profile._set_options(own, ulps)
            profile.expect_refuted, profile.description = (), ""
        self.hints, self.ulps = self.profiles[0].hints, self.profiles[0].ulps

    def __repr__(self) -> str:
        return f"<Potential {self.name}: {self.formula}>"

    def search(self, law: str) -> Any:
        general = partial(late("matrix.search").attempts, law, self.profiles[0])
        return partial(late("search.laws").with_closed_forms, law, general)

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


def spectral(name: str | Potential, of: Any, given: dict[str, Any]) -> MatrixPotential:
    if isinstance(name, Potential) and of is None:
        name, of = f"spectral_{name.name}", name
    own: dict[str, Any] = {
        key: given.pop(key) for key in ("expect_refuted", "description") if key in given
    }
    if not isinstance(of, Potential):
        if "domain" not in given:
            raise DeclarationError(f"{name}: give a separable potential, or a formula and domain=")
        of, given = Potential(options.name(name), of, **given), {}
    if not isinstance(of, SeparablePotential):
        raise DeclarationError(f"{name}: {of.name} is not separable, so it has no spectral form")
    if stray := [key for key in ("domain", "params") if key in given]:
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
    potential = MatrixPotential(
        options.name(name),
        sp.Trace(MatrixFunction(sp.Lambda(x, of.formula), X)),
        domain={X: Eigenvalues(of.interval)},
        params=of.params,
        **(inherited | given | own),
    )
    if hasattr(of, "typed") and of.typed.role == "potential":  # a rule's φ was derived, not typed
        [(variable, interval)] = of.typed.domain.items()
        trace = sp.Trace(MatrixFunction(sp.Lambda(variable, of.typed.formula), X))
        potential.typed = of.typed._replace(formula=trace, domain={X: Eigenvalues(interval)})
    return potential
