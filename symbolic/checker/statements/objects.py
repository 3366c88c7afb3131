"""The objects that follow from a separable potential F(p) = Σ f(p[i])."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from bregkit.symbolic.checker.arithmetic.calculus import derivative
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term
from bregkit.symbolic.checker.statements.vocabulary import Vector, dot, m, named, sigma, w, x
from bregkit.symbolic.checker.sums.language import Extent, entry, group, index, put

SIGNALS: Extent = (ZERO, m - 1)
signal = index("y", *SIGNALS)


def expected(value: Callable[[Term], Term]) -> Term:
    """Over a signal y that has probability w[y]."""
    return sigma(lambda y: w[y] * value(y), SIGNALS)


def posterior(y: Term) -> Vector:
    return Vector("r[{}]", lambda i: entry("r", y, i))


prior = named("p", lambda i: expected(lambda y: posterior(y)[i]))


@dataclass(frozen=True)
class Separable:
    f: Callable[[Term], Term]
    slope: Callable[[Term], Term]

    @staticmethod
    def of(formula: Term) -> Separable:
        """From a formula in x."""
        rate = derivative(formula, x.name)
        return Separable(lambda u: put(formula, {x: u}), lambda u: put(rate, {x: u}))

    def _total(self, p: Vector) -> Term:
        return sigma(lambda i: self.f(p[i]))

    def potential(self, p: Vector) -> Term:
        return group(self._total(p), f"F({p.name})")

    def entropy(self, p: Vector) -> Term:
        return group(-self.potential(p), f"H({p.name})")

    def gradient(self, p: Vector) -> Vector:
        return Vector(f"∇F({p.name})", lambda i: self.slope(p[i]))

    def score(self, q: Vector) -> Vector:
        offset = self.potential(q) - dot(self.gradient(q), q)
        return named(f"S({q.name})", lambda i: self.slope(q[i]) + offset)

    def cross_entropy(self, p: Vector, q: Vector) -> Term:
        return group(-self.potential(q) - dot(self.gradient(q), p - q), f"H({p.name}, {q.name})")

    def gap(self, p: Term, q: Term) -> Term:
        """One coordinate of the divergence."""
        return self.f(p) - self.f(q) - self.slope(q) * (p - q)

    def divergence(self, p: Vector, q: Vector, *shown: Term) -> Term:
        whole = self._total(p) - self._total(q) - dot(self.gradient(q), p - q)
        return group(whole, f"D({p.name}‖{q.name})", *shown)

    def objective(self, g: Vector, step: Term, p: Vector, new: Vector) -> Term:
        """What the mirror step from p maximises."""
        return dot(g, new) - self.divergence(new, p) / step

    def information(self) -> Term:
        """The value of learning the signal."""
        return group(expected(lambda y: self._total(posterior(y))) - self.potential(prior), "V")
