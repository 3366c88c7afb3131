"""What the joint and the summed form of a potential share."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import sympy as sp

from bregkit.symbolic.checker.arithmetic.terms import Term
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.steps import Evidence
from bregkit.symbolic.declaration import derivation
from bregkit.symbolic.potential import Potential


class MultivariatePotential(Potential):
    """A potential of a whole vector. F and its derivatives are in the declared variables."""

    kind, searches = "multivariate", "multivariate.search.laws"
    domain: dict[Expr, Any]

    def __repr__(self) -> str:
        where = ", ".join(f"{symbol} in {extent}" for symbol, extent in self.domain.items())
        return f"<Potential {self.name}: {self.formula}, {where}>"

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        """The parameters, and the entries of p and q; q is also the declared variables' value."""
        values = {s.name: evidence["at"][s.name] for s in self.params}
        points = [(self.point, "q"), *zip(self.symbols, "pq" * ("p" in evidence), strict=False)]
        for vector, key in points:
            names = self.entries(vector, len(evidence[key]))
            values |= dict(zip(map(str, names), evidence[key], strict=True))
        return values

    def fresh(self, name: str, *others: Expr) -> Expr:
        """A symbol of this name, with underscores added while a parameter or another has it."""
        symbol = sp.Symbol(name)
        return self.fresh(f"{name}_", *others) if symbol in (*self.params, *others) else symbol

    @property
    def point(self) -> Any:
        """The declared variables, as a vector."""
        raise NotImplementedError

    @property
    def symbols(self) -> tuple[Any, Any, Any]:
        """The vectors (p, q, theta): the truth, the belief and the dual coordinates."""
        raise NotImplementedError

    def entries(self, vector: Any, count: int) -> list[Expr]:
        return [*vector]

    def _at(self, expr: Expr, vector: Any) -> Expr:
        """With the vector in the place of the declared variables."""
        raise NotImplementedError

    def _dot(self, slopes: Any, vector: Any) -> Expr:
        raise NotImplementedError

    def _mixed(self, p_share: Any, q_share: Any) -> Any:
        """A combination of p and q."""
        raise NotImplementedError

    @property
    def mirror_map(self) -> Any:
        raise NotImplementedError

    @cached_property
    def entropy(self) -> Expr:
        return -self.formula

    @cached_property
    def cross_entropy(self) -> Expr:
        """H(p, q) = -F(q) - ⟨∇F(q), p - q⟩"""
        q = self._mixed(0, 1)
        return -self._at(self.formula, q) - self._dot(
            self._at(self.mirror_map, q), self._mixed(1, -1)
        )

    @cached_property
    def divergence(self) -> Expr:
        """D(p‖q) = F(p) - F(q) - ⟨∇F(q), p - q⟩"""
        return self._at(self.formula, self._mixed(1, 0)) + self.cross_entropy

    @cached_property
    def jensen_divergence(self) -> Expr:
        """(F(p) + F(q))/2 - F((p + q)/2)"""
        shares = (1, 0), (0, 1), (sp.S.Half, sp.S.Half)
        first, second, middle = (self._at(self.formula, self._mixed(*pair)) for pair in shares)
        return (first + second) / 2 - middle

    def _offset(self) -> tuple[Any, Expr]:
        """∇F(q), and what the score adds to each of its entries."""
        slopes = self._at(self.mirror_map, q := self._mixed(0, 1))
        return slopes, self._at(self.formula, q) - self._dot(slopes, q)

    dual = derivation(
        "multivariate.duality.dual",
        "The parts of the checked closed form of the inverse, or None: see `duality.Dual`.",
    )
    inverse_mirror_map = derivation(
        "multivariate.duality.inverse_mirror_map",
        "In theta. None if no closed form is found. Where many points share theta, one of them.",
    )
    conjugate = derivation(
        "multivariate.duality.conjugate", "F*(theta) on the dual domain. None if F is not convex."
    )
    dual_domain = derivation(
        "multivariate.duality.dual_domain",
        "A condition on theta, or else `image` of the mirror map. None if F is not convex.",
    )
