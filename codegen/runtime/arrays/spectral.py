"""F(X) = tr φ(X) on traced arrays: the forms of the scalar φ, applied to eigenvalues.

With P = Σ λᵢuᵢuᵢᵀ and Q = Σ μⱼvⱼvⱼᵀ, D(P‖Q) = Σ ⟨uᵢ, vⱼ⟩² d(λᵢ‖μⱼ), in which nothing cancels.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from math import inf, nan
from types import SimpleNamespace
from typing import Any

from ..derivatives.primitives import Maximum
from ..math.elementary import log1p
from ..matrix.checks import SOLVER, Interval
from ..numbers.real import Truth, no
from .algebra import (
    anywhere,
    as_row,
    as_vector,
    composed,
    flat,
    largest,
    product,
    sandwich,
    seen,
    square,
    symmetric_part,
    total,
    transposed,
)
from .formulas import Pass, finite_or_zero, weighted
from .separable import Separable
from .spectra import Spectra, Spectrum
from .traced import Traced


class _Scalar(Separable):
    """Its rows are eigenvalues."""

    def to_parameter(self, w: Any, change: Any, parameter: Any) -> Any:
        return as_vector(weighted(w, change).sum())


class Spectral(Spectra):
    def __init__(
        self, tables: Mapping[str, Any], work: Pass, given: Sequence[Traced], domain: Interval
    ) -> None:
        super().__init__(work, given, domain)
        # Differences of the scalar's results are taken, so these need all the digits of the work.
        fine = Pass(work.zero, work.zero.format, work.slack, True)
        fine.doubts, fine.far_off = work.doubts, self.room / 8
        self.scalar = _Scalar(tables, fine, [*map(as_row, given)])
        self.at, self.knots = self.scalar.at, self.scalar.knots
        self.tied = 2.0 ** (-work.zero.bits / 3)  # where a quotient and a derivative are as good

    def inner(self, u: Any, v: Any) -> Any:
        return as_vector(total(square(weighted(u, v))))

    def unit(self) -> Any:
        return flat(self.zero.like(1).where(self.on_diagonal, 0))

    def mass(self, u: Any) -> Any:
        return as_vector(self.diagonal(square(u)).sum())

    def coordinates(self, p: Any) -> Any:
        return flat(self.matrix(p))

    def _composed(self, V: Any, values: Any) -> Any:
        """An infinite eigenvalue reaches the entries that it has a share in."""
        is_wall = abs(values).equals(inf)
        share = composed(V, values.at_least(-1).at_most(1).where(is_wall, 0))
        is_reached = abs(share) > self.work.length * 2.0 ** (4 - self.zero.bits)
        return flat((share * inf).where(is_reached, composed(V, values.where(no(is_wall), 0))))

    def _settled(self, p: Spectrum) -> Any:
        """The eigenvalues. One above 1 would give a density matrix a negative entropy."""
        trace = p.values.sum()
        is_state = (p.values.max() > 1) & (abs(trace - 1) <= max(4 * SOLVER, 16 * self.eps))
        return (p.values / trace).where(is_state & (self.domain.text[:3] == "[0,"), p.values)

    def potential(self, p: Any) -> Any:
        return as_vector(self.scalar.value("potential", self._settled(self.point(p))))

    def mirror_map(self, p: Any) -> Any:
        values, V, _ = self.point(p)
        return self._composed(V, self.at("mirror_map", values))

    def score(self, q: Any) -> Any:
        values, V, _ = self.point(q)
        return self._composed(V, self.scalar.score(values))

    def _finite(self, p: Any) -> tuple[Any, Any]:
        """For derivatives. Where φ'' is infinite at an end, an eigenvalue is taken just inside."""
        values, V, inside = self.point(p)
        return inside.where(self.at("metric", values).equals(inf), values), V

    def gradient(self, p: Any) -> Any:
        values, V = self._finite(p)
        return flat(composed(V, self.at("mirror_map", values)))

    def _halves(self, x: Any, y: Any) -> Any:
        """d(x‖y)/(x - y)², which is φ''/2 at a tie."""
        terms = self.at("divergence", x, y)
        return (self.at("metric", y) * 0.5).where(
            terms < x.tiny * 2.0**22, terms / (x - y) / (x - y)
        )

    def secants(self, x: Any, y: Any) -> Any:
        """(φ'(xᵢ) - φ'(yⱼ))/(xᵢ - yⱼ), from the two divergences, which do not cancel."""
        return self._halves(transposed(x), y) + self._halves(y, transposed(x))

    def _scaled(self, V: Any, u: Any, rates: Any) -> Any:
        return flat(sandwich(V, weighted(seen(V, self.matrix(u)), rates)))

    def hessian(self, p: Any, u: Any) -> Any:
        values, V = self._finite(p)
        return self._scaled(V, u, self.secants(values, values))

    def metric(self, p: Any) -> Any:
        values, V, _ = self.point(p)
        self.work.doubts.append((rates := self.secants(values, values)).equals(inf))
        return self._scaled(V, self.units, rates)

    def natural_gradient(self, p: Any, g: Any) -> Any:
        values, V, _ = self.point(p)
        return self._scaled(V, g, 1 / self.secants(values, values))

    def _ties(self, x: Any) -> tuple[Any, Truth]:
        """The secants, and the pairs of eigenvalues between which φ'' hardly moves."""
        secants, own = self.secants(x, x), self.at("metric", x)
        drift = abs(secants - transposed(own)) + abs(secants - own)
        return secants, (drift <= secants * self.tied) | transposed(x).equals(x)

    def third(self, p: Any, u: Any, v: Any) -> Any:
        """Twice Σₖ uᵢₖvₖⱼ·φ'[xᵢ, xₖ, xⱼ]. Products of matrices sum the divided differences."""
        x, V = self._finite(p)
        (secants, tied), gaps = self._ties(x), transposed(x) - x
        u, v = (seen(V, self.matrix(w)) for w in (u, v))
        bends = self.at("metric_slope", x)
        near = (transposed(bends) * 2 + bends) / 6  # φ'[xᵢ, xᵢ, xₖ]
        double = near.where(tied, (transposed(self.at("metric", x)) - secants) / gaps)
        apart = (product(u * secants, v) - product(u, v * secants)) / gaps * 2
        together = product(u * double, v) + product(u, v * transposed(double))
        return flat(sandwich(V, together.where(tied, apart)))

    def _is_close(self, q: Spectrum, difference: Any) -> Truth:
        return total(abs(difference)) * 8 <= abs(q.values).sum() * self.work.length.sqrt()

    def _mixed(self, p: Spectrum, q: Spectrum, terms: Any, finite: Any) -> Any:
        """The sum of `finite`, or the infinity of a term with more than a rounding's overlap."""
        overlaps, is_wall = product(transposed(p.vectors), q.vectors), abs(terms).equals(inf)
        leaks = overlaps * overlaps * abs(transposed(p.values) - q.values)
        stays = leaks <= abs(q.values).max().at_least(abs(p.values).max()) * (8 * self.eps)
        self.work.doubts.append(is_wall & stays & (leaks > 0))
        return total(terms.where(no(stays), 0).where(is_wall, finite))

    def gap(self, p: Any, q: Any, difference: Any) -> Any:
        """uᵢᵀ(P - Q)vⱼ is (λᵢ - μⱼ)⟨uᵢ, vⱼ⟩, but keeps its digits when P is close to Q."""
        P, Q, difference = self.point(p), self.point(q), self.matrix(difference)
        x, y, is_close = transposed(P.values), Q.values, self._is_close(Q, difference)
        terms = self.at("divergence", x, y)
        weights = self._halves(x, y)
        weights = weights.where(no(weights.equals(inf)), 0).where(is_close, terms)
        moved = product(difference, Q.vectors)
        shares = product(transposed(P.vectors), moved.where(is_close, Q.vectors))
        found = self._mixed(P, Q, terms, shares * shares * weights)
        blur = largest(abs(difference)).where(is_close, 1) * (8 / self.room)
        self.work.doubts.append(total(finite_or_zero(weights)) * blur * blur > found)
        return as_vector(found)

    def cross_entropy(self, p: Any, q: Any) -> Any:
        P, Q = self.point(p), self.point(q)
        terms = self.at("cross_entropy", transposed(self._settled(P)), self._settled(Q))
        overlaps = product(transposed(P.vectors), Q.vectors)
        return as_vector(self._mixed(P, Q, terms, overlaps * overlaps * terms))

    def rise(self, p: Any, q: Any, difference: Any) -> Any:
        (x, U), (y, V), difference = self._finite(p), self._finite(q), self.matrix(difference)
        across = product(transposed(U), product(difference, V)).where(
            self._is_close(self.point(q), difference),
            product(transposed(U), V) * (transposed(x) - y),
        )
        return flat(symmetric_part(product(U, across * self.secants(x, y), transposed(V))))

    def changes(self, chosen: Sequence[int], order: int, p: Any, *u: Any) -> list[Any]:
        if order == 0:
            return self.scalar.by_parameters(chosen, 0, self.point(p).values, as_row(*u))
        x, V = self._finite(p)
        u = tuple(seen(V, self.matrix(w)) for w in u)
        if order == 1:
            return self.scalar.by_parameters(chosen, 1, x, self.diagonal(*u))
        found = []
        for k in chosen:
            slope, bend = (self.at(f"{name}_by_{k}", x) for name in ("slope", "metric"))
            quotients = (transposed(slope) - slope) / (transposed(x) - x)
            rates = (transposed(bend) * 0.5 + bend * 0.5).where(self._ties(x)[1], quotients)
            found.append(as_vector(total(weighted(u[0] * u[1], rates))))
        return found

    def inverse_mirror_map(self, theta: Any) -> Any:
        values, V = self._dual_values(theta)
        return self._composed(V, self.at("inverse_mirror_map", values))

    def _on_dual(self, name: str, theta: Any) -> Any:
        return as_vector(self.scalar.value(name, self._dual_values(theta)[0]))

    def _dual_values(self, theta: Any) -> tuple[Any, Any]:
        """Slopes have units, as points do, if those must be definite."""
        values, V = self.dual(square(theta))
        if self.domain.text.startswith("(0,") or self.domain.text.endswith(" 0)"):
            self.work.doubts.append(abs(values) * self.room < finite_or_zero(abs(values)).max())
        return values, V

    def conjugate(self, theta: Any) -> Any:
        return self._on_dual("conjugate", theta)

    def simplex_conjugate(self, theta: Any) -> Any:
        return self._on_dual("simplex_conjugate", theta)

    def _secants_of_free(self, x: Any, is_free: Truth) -> Any:
        """The others may have underflowed, which must not raise a doubt."""
        x = x.where(is_free, nan)
        return self.secants(x, x)

    def _best(self, theta: Any, V: Any, simplex: bool) -> Maximum:
        """The maximiser for a dual coordinate with these eigenvalues and eigenvectors."""
        x = self.scalar.value("simplex_map" if simplex else "primal", theta).apply("head")
        x = x.where(no(anywhere(abs(x).equals(inf))), nan)

        def pull(_: Any, v: Any) -> Any:
            mobility, v = self.at("mobility", x), seen(V, self.matrix(v))
            mobility = mobility.where(no((x < x.tiny**0.25) & simplex), 0)
            resting = weighted(transposed(x) - x, 1 / (transposed(theta) - theta))
            is_free = (transposed(mobility) > 0) & (mobility > 0)
            rates = (1 / self._secants_of_free(x, mobility > 0)).where(is_free, resting)
            own = self.diagonal(v)
            own = self.scalar.simplex.pull_back(x, own) if simplex else weighted(own, mobility)
            return flat(sandwich(V, own.where(self.on_diagonal, weighted(v, rates))))

        return Maximum(self.made(x, V), pull, simplex=simplex)

    def maximiser(self, theta: Any, simplex: bool = False) -> Maximum:
        return self._best(*self._dual_values(theta), simplex)

    def step(self, p: Any, g: Any, step: Any, simplex: bool) -> Maximum:
        (values, V, _), push = self.point(p), self.matrix(g * step)
        self.work.doubts.append(abs(push).equals(inf))
        if simplex:  # a multiple of the identity has no effect, so it must not round the slopes
            push = (push - self.diagonal(push).max()).where(self.on_diagonal, push)
        theta = symmetric_part(seen(V, push))
        theta = (theta + self.at("mirror_map", values)).where(self.on_diagonal, theta)
        slopes, W = self.dual(theta)
        return self._best(slopes, product(V, W), simplex)

    def projection(self, p: Any) -> Maximum:
        values, V, _ = self.point(p)
        return self._best(self.at("mirror_map", values), V, True)

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Any) -> list[Any]:
        values, V, _ = self.point(best.point)
        own = self.diagonal(seen(V, self.matrix(finite_or_zero(v))))  # a mask has no mass
        carried = self.scalar.by_knots(Maximum(values, None, simplex=best.simplex), chosen, own)
        return self.summed(chosen, carried)

    def sided_gradient(self, p: Any) -> Any:
        values, V, _ = self.point(p)
        return flat(composed(V, finite_or_zero(self.at("sided_slope", values))))

    def fenchel_young_loss(self, theta: Any, given: Any) -> Any:
        """That of Y's diagonal in θ's eigenvectors, and the divergence of Y from that diagonal."""
        (slopes, V), y = self._dual_values(theta), self.target(given)
        Y = self.point(y)
        overlaps = product(transposed(V), Y.vectors)
        own = transposed((overlaps * overlaps * Y.values).sum())
        # A mask would magnify the rounding of Y's eigenvectors.
        own = own.where(self.diagonal(seen(V, self.matrix(given))) > 0, 0)
        loss = as_vector(self.scalar.value("fenchel_young_loss", slopes, own))
        return loss + self.divergence(y, self.made(own, V))

    def log_simplex_map(self, theta: Any) -> Any:
        slopes, V = self._dual_values(theta)
        return self._composed(V, self.scalar.value("log_simplex_map", slopes))

    def _log_pull_back(self, theta: Any, V: Any, p: Any, v: Any) -> Any:
        """Off the diagonal, by (log pᵢ - log pⱼ)/(θᵢ - θⱼ). A logarithm of -inf is a constant."""
        simplex, v = self.scalar.simplex, seen(V, self.matrix(v))
        logs = simplex.log_simplex_map(theta).apply("head")
        rises, growth = transposed(logs) - logs, (transposed(p) - p) / p
        rates = (rises / (transposed(theta) - theta)).where(no(rises.equals(0)), 0)
        is_small = (p < p.tiny**0.25) & (logs > -inf)
        tail = self.at("tail_rate", logs, self.zero, among=False)
        is_tied = (is_small | (transposed(p) < p.tiny**0.25)) & (abs(rises) < self.tied * -logs)
        is_tied = is_tied & (abs(transposed(tail) - tail) < tail * self.tied)
        rates = (2 / (transposed(tail) + tail)).where(is_tied, rates)
        mobility = self.at("mobility", p).where(no(is_small), 0)
        is_close = (transposed(mobility) > 0) & (mobility > 0) & (abs(growth) < 0.5)
        secants = (log1p(growth) / growth).where(no(growth.equals(0)), 1) / p
        rates = (secants / self._secants_of_free(p, mobility > 0)).where(is_close, rates)
        rates = rates.where(no(transposed(logs).equals(-inf) | logs.equals(-inf)), 0)
        own = simplex.log_pull_back(theta, self.diagonal(v))
        return flat(sandwich(V, own.where(self.on_diagonal, weighted(v, rates))))

    def logarithms(self, theta: Any) -> Any:
        slopes, V = self._dual_values(theta)
        best = self._best(slopes, V, True)
        p = self.point(best.point).values

        def by_knots(_: Any, chosen: Sequence[int], v: Any) -> list[Any]:
            own = (self.diagonal(seen(V, self.matrix(v))) / p).where(p > 0, 0)
            return self.by_knots(best, chosen, flat(composed(V, own)))

        return SimpleNamespace(
            to_theta=lambda u: u,
            pull_back=partial(self._log_pull_back, slopes, V, p),
            by_parameters=lambda chosen, u: self.by_parameters(chosen, 1, best.point, u),
            by_knots=by_knots,
        )
