"""The declaration of a separable potential."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.readers.kinds import SeparableInput
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import derivation, late
from bregkit.symbolic.potential import Potential


class SeparablePotential(Potential, SeparableInput):
    """F(p) = Σ formula(pᵢ). The derived objects are for one coordinate."""

    kind, searches = "separable", "search.laws"
    derived = (*Potential.derived, "simplex_flow")

    def __repr__(self) -> str:
        return f"<Potential {self.name}: {self.formula}, {self.variable} in {self.interval}>"

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        """The parameters, and p and q, or their entries, or the variable."""
        values, (p, q, _) = dict(evidence.get("at", {})), self.symbols
        if "p" in evidence:
            values |= {self.variable.name: evidence["q"]}
            values |= {p.name: evidence["p"], q.name: evidence["q"]}
        for symbol, side in (p, "truth"), (q, "belief"):
            values |= {f"{symbol}[{i}]": value for i, value in enumerate(evidence.get(side, ()))}
        return values

    def narrowed(self, law: str) -> Any:
        return late("thresholds").narrowed(self, law)

    def fresh(self, name: str) -> Expr:
        """A symbol of this name, with underscores added if a parameter has it."""
        return sp.Symbol(self.problem.fresh(name))

    @cached_property
    def symbols(self) -> tuple[Expr, Expr, Expr]:
        """(p, q, theta): the truth, the belief and the dual coordinate."""
        return self.fresh("p"), self.fresh("q"), self.fresh("theta")

    entropy = derivation("derive.entropy", "-F, in the declared variable.")
    mirror_map = derivation("derive.mirror_map", "F', in the declared variable.")
    metric = derivation("derive.metric", "F'', in the declared variable.")
    divergence = derivation("derive.divergence", "D(p‖q) = F(p) - F(q) - F'(q)(p - q)")
    cross_entropy = derivation("derive.cross_entropy", "H(p, q) = -F(q) - F'(q)(p - q)")
    jensen_divergence = derivation("derive.jensen_divergence", "(F(p) + F(q))/2 - F((p + q)/2)")
    score = derivation("derive.score", "The reward for outcome i under the belief q.")
    dual_domain = derivation(
        "duality.dual_domain", "The range of F' inside the domain. None if F is not convex."
    )
    inverse_mirror_map = derivation(
        "duality.inverse_mirror_map", "In theta. None if no closed form is proved."
    )
    conjugate = derivation(
        "duality.conjugate", "F*(theta) on the dual domain. None if F is not convex."
    )
    simplex_flow = derivation(
        "flows.on_simplex", "Entry i of the flow on the simplex, where that is Bayes' rule."
    )
