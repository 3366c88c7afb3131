"""F(X) = tr φ(X): the kernels of the scalar φ, applied to eigenvalues.

With P = Σ λᵢuᵢuᵢᵀ and Q = Σ μⱼvⱼvⱼᵀ, D(P‖Q) = Σ ⟨uᵢ, vⱼ⟩² d(λᵢ‖μⱼ), in which nothing cancels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..cotangents import weighted
from ..formula import Formula
from ..score import Score
from ..simplex.simplex import Simplex
from .geometry import Changes, Geometry, Pull, WithSimplex
from .stacks import LARGEST
from .symmetric import (
    CRAMPED,
    Interval,
    Spectrum,
    checked,
    composed,
    fine_product,
    first,
    sandwich,
    spectrum,
    symmetric_part,
)

_TIED = 2.0**-17  # where a difference quotient and the derivative are about equally accurate


def _rows(values: Array) -> Array:
    return values[..., :, None]


def _columns(values: Array) -> Array:
    return values[..., None, :]


def _seen(p: Spectrum, u: Array) -> Any:
    """u in the eigenvectors of p."""
    return p.vectors.mT @ u @ p.vectors


def _diagonal(M: Array) -> Array:
    return np.diagonal(M, 0, -2, -1)


def _with_diagonal(M: Array, diagonal: Array) -> Array:
    return np.where(np.eye(M.shape[-1], dtype=bool), _rows(diagonal), M)


def _held(theta: Array) -> tuple[Array, Array]:
    """θ with 0 for each infinite entry on its diagonal, and where those are."""
    held = np.isinf(own := _diagonal(theta))
    return _with_diagonal(theta, np.where(held, 0, own)) if held.any() else theta, held


@dataclass(frozen=True)
class Scalar:
    """The kernels of φ. Those of the dual are there if φ is strictly convex."""

    formulas: Sequence[Formula]
    score: Score
    simplex: Simplex | None = None


class Spectral(WithSimplex):
    rank = 2

    def __init__(self, scalar: Scalar, given: tuple[float, ...], domain: Interval, eps: float):
        self.scalar, self.given, self.domain, self.eps = scalar, given, domain, eps
        self.sign = 1.0 if domain.lo == 0 else -1.0  # of the eigenvalues, if they have one
        self.formulas = {formula.name: formula for formula in scalar.formulas}

    def at(self, name: str, *values: Array) -> Any:
        return self.formulas[name].apply(values, self.given, -1, False)

    def point(self, name: str, x: Array) -> Spectrum:
        return spectrum(name, x, self.eps, self.domain)

    def dual(self, name: str, theta: Array) -> Array:
        checked(name, _held(theta)[0], self.eps)
        return theta

    def tangent(self, u: Array) -> Any:
        return symmetric_part(u)

    def is_serial(self, size: int) -> bool:
        return size <= LARGEST

    def unit(self, n: int) -> Array:
        return np.eye(n)

    def value(self, p: Spectrum) -> Any:
        return self.formulas["potential"].apply((p.values,), self.given, -1, True)

    def gradient(self, p: Spectrum) -> Any:
        return composed(p.vectors, self.at("mirror_map", p.values))

    def score(self, q: Spectrum) -> Any:
        return composed(q.vectors, self.scalar.score.call(q.values, self.given, -1, None))

    def _secants(self, x: Array, y: Array) -> Any:
        """(φ'(xᵢ) - φ'(yⱼ))/(xᵢ - yⱼ), from the two divergences, which do not cancel."""
        a, b = _rows(x), _columns(y)
        rise = self.at("divergence", a, b) + self.at("divergence", b, a)
        bend = _rows(self.at("metric", x))
        secants = np.where(a == b, bend, rise / (a - b) / (a - b))
        if (lost := (rise < 2.0**-1000) & (a != b)).any():  # to underflow
            other = _columns(self.at("metric", y))
            quotients = (self.at("mirror_map", a) - self.at("mirror_map", b)) / (a - b)
            level = abs(bend - other) <= _TIED * np.minimum(bend, other)
            secants = np.where(lost, np.where(level, bend / 2 + other / 2, quotients), secants)
        return secants

    def hessian(self, p: Spectrum, u: Array) -> Any:
        return sandwich(p.vectors, weighted(_seen(p, u), self._secants(p.values, p.values)))

    def natural_gradient(self, p: Spectrum, g: Array) -> Any:
        return sandwich(p.vectors, weighted(_seen(p, g), 1 / self._secants(p.values, p.values)))

    def _ties(self, values: Array) -> tuple[Array, Array]:
        """The secants, and the pairs of eigenvalues between which φ'' hardly moves."""
        secants = self._secants(values, values)
        own = _diagonal(secants)
        drift = abs(secants - _rows(own)) + abs(secants - _columns(own))
        return secants, (drift <= _TIED * secants) | (_rows(values) == _columns(values))

    def third(self, p: Spectrum, u: Array, v: Array) -> Any:
        order = p.values.argsort(-1)
        x = np.take_along_axis(p.values, order, -1)
        p = Spectrum(p.x, x, np.take_along_axis(p.vectors, _columns(order), -1))
        (secants, tied), bends = self._ties(x), self.at("metric_slope", x)
        u, v, n = _seen(p, u), _seen(p, v), x.shape[-1]
        total: Any = 0
        for k in range(n):  # the second divided differences of φ', across the widest gap of three
            a, b, c = np.sort([*np.indices((n, n)), np.full((n, n), k)], 0)
            second = (secants[..., a, b] - secants[..., b, c]) / (x[..., a] - x[..., c])
            near = (bends[..., a] + bends[..., b] + bends[..., c]) / 6
            pairs = 2 * _rows(u[..., k]) * _columns(v[..., k])
            total = total + weighted(pairs, np.where(tied[..., a, c], near, second))
        return sandwich(p.vectors, total)

    def _across(self, p: Spectrum, q: Spectrum, difference: Array) -> Any:
        """uᵢᵀ(P - Q)vⱼ, which is (λᵢ - μⱼ)⟨uᵢ, vⱼ⟩ but keeps its digits when P is close to Q."""
        difference, squares = symmetric_part(difference), q.values**2
        moved = difference @ q.vectors
        if (small := squares < CRAMPED**2 * np.einsum("...i->...", squares)[..., None]).any():
            cramped = np.broadcast_to(small.any(-1), moved.shape[:-2])
            factors = (np.broadcast_to(M, moved.shape)[cramped] for M in (difference, q.vectors))
            moved[cramped] = fine_product(*factors)
        return p.vectors.mT @ moved

    def _mixed(self, p: Spectrum, q: Spectrum, overlaps: Array, terms: Array) -> Any:
        """Σ overlaps²·terms. A term that is infinite since μⱼ is at an end is left out, if P is at
        that end along vⱼ as well, to within its rounding."""
        shares = overlaps * overlaps
        total = np.asarray(np.einsum("...ij,...ij->...", shares, terms))
        if not np.isfinite(total).all():
            shares = np.where(np.isinf(terms), (p.vectors.mT @ q.vectors) ** 2, shares)
            leak = (shares * abs(_rows(p.values) - _columns(q.values)) * np.isinf(terms)).sum(-2)
            rounding = 4 * self.eps * (abs(q.vectors) * (abs(p.x) @ abs(q.vectors))).sum(-2)
            noise = (shares.shape[-1] * self.eps) ** 2 * abs(p.values).max(-1, keepdims=True)
            walled = (q.values == self.domain.lo) | (q.values == self.domain.hi)
            inside = _columns(walled & (leak <= rounding + noise)) & np.isinf(terms)
            total = weighted(np.where(inside, 0, shares), terms).sum((-2, -1))
        return total

    def close(self, Q: Array, difference: Array) -> Any:
        gap, size = (np.einsum("...ij,...ij->...", M, M) for M in (difference, Q))
        return 64 * gap <= size

    def gap(self, p: Spectrum, q: Spectrum, difference: Array) -> Any:
        x, y = _rows(p.values), _columns(q.values)
        terms, close = self.at("divergence", x, y), self.close(q.x, difference)
        if not close.any():
            return self._mixed(p, q, p.vectors.mT @ q.vectors, terms)
        across, apart = self._across(p, q, difference), x - y
        overlaps = across / apart
        if (tied := terms < 2.0**-1000).any():
            blur = 2.0**-44 * abs(y).max(-1, keepdims=True)  # of the eigenvalues, by rounding
            tied &= self.spread(close) & (abs(apart) <= np.minimum(blur, 2.0**-400))
            bend = np.broadcast_to(_columns(self.at("metric", q.values) / 2), terms.shape)[tied]
            overlaps[tied], terms[tied] = (
                across[tied] * np.sqrt(np.where(bend == np.inf, 0, bend)),
                1,
            )
        if not close.all():
            overlaps = np.where(self.spread(close), overlaps, p.vectors.mT @ q.vectors)
        return self._mixed(p, q, overlaps, terms)

    def with_fraction(self, weight: float) -> Geometry | None:
        """What has quick routes for rows (h, T), once weight·hᵀ|T|⁻¹h is added to F."""
        return None

    def rise(self, p: Spectrum, q: Spectrum) -> Any:
        rises = weighted(self._across(p, q, p.x - q.x), self._secants(p.values, q.values))
        close = self.spread(self.close(q.x, p.x - q.x) & np.isfinite(rises).all((-2, -1)))
        return np.where(close, symmetric_part(p.vectors @ rises @ q.vectors.mT), super().rise(p, q))

    def cross_entropy(self, p: Spectrum, q: Spectrum) -> Any:
        terms = self.at("cross_entropy", _rows(p.values), _columns(q.values))
        return self._mixed(p, q, p.vectors.mT @ q.vectors, terms)

    def _dual_spectrum(self, theta: Array) -> Spectrum:
        """In the limit, an infinite entry on the diagonal is an eigenvalue, whatever lies beside
        it. A finite one that is beyond all others stands in for it."""
        rest, held = _held(theta)
        if not held.any():
            return spectrum("theta", theta, self.eps, Interval())
        rest = np.where((_rows(held) | _columns(held)) & ~np.isnan(rest), 0, rest)
        beyond = np.maximum(4 * abs(rest).sum(-1).max(-1, keepdims=True), 2.0**-1000)
        own = np.where(held, np.sign(_diagonal(theta)) * beyond, _diagonal(rest))
        # Its symmetry has been checked, against entries that are now gone.
        _, values, V = self._dual_spectrum(symmetric_part(_with_diagonal(rest, own)))
        far = abs(values) > beyond / 2
        V = np.where((_rows(held) == _columns(far)) | np.isnan(V), V, 0)
        return Spectrum(theta, np.where(far, values * np.inf, values), V)

    def _on_dual(self, name: str, theta: Spectrum) -> Any:
        try:
            return self.at(name, theta.values)
        except ValueError as error:  # it names an entry of the eigenvalues
            which, _, fault = str(error).partition(" = ")
            index = which.removeprefix("theta").rpartition(", ")[0]
            raise ValueError(
                f"theta{index}{']' * bool(index)} is not in the dual domain: its eigenvalue {fault}"
            ) from None

    def inverse_mirror_map(self, theta: Array) -> Any:
        dual = self._dual_spectrum(theta)
        return composed(dual.vectors, self._on_dual("inverse_mirror_map", dual))

    def conjugate(self, theta: Array) -> Any:
        return self._on_dual("conjugate", self._dual_spectrum(theta)).sum(-1)

    def _on_simplex(self, name: str, *arrays: Array) -> Array:
        if self.scalar.simplex is None:
            raise ValueError(f"the domain {self.domain.text} has no room for every state")
        return self.scalar.simplex.apply(name, arrays, self.given, -1)

    def _best(self, theta: Array, V: Array, simplex: bool) -> tuple[Spectrum, Pull]:
        """The maximiser for a dual coordinate with these eigenvalues and eigenvectors."""
        x = self._on_simplex("simplex_map", theta) if simplex else self.at("primal", theta)
        if (lost := np.isinf(x).any(-1)).any():
            raise ValueError(
                f"no finite maximiser exists for {first('the matrix', lost)[0]}: an eigenvalue of "
                f"its dual coordinate is outside {self.formulas['conjugate'].domain}, or so large "
                "that the maximiser overflows"
            )
        p = Spectrum(composed(V, x), x, V)

        def pull(v: Array) -> Any:
            mobility, v = np.where(simplex & (x == 0), 0, self.at("mobility", x)), _seen(p, v)
            moves = _rows(x) - _columns(x)
            resting = weighted(moves, 1 / (_rows(theta) - _columns(theta)))
            free = (_rows(mobility) != 0) & (_columns(mobility) != 0)
            rates = np.where(free, 1 / self._secants(x, x), np.where(moves == 0, 0, resting))
            own = weighted(_diagonal(v), mobility)
            if simplex:
                own -= weighted(mobility, (own.sum(-1) / mobility.sum(-1))[..., None])
                own = np.where(mobility.any(-1, keepdims=True), own, 0)
            return sandwich(V, _with_diagonal(weighted(v, rates), own))

        return p, pull

    def maximiser(self, theta: Array, simplex: bool = False) -> tuple[Spectrum, Pull]:
        return self._best(*self._dual_spectrum(theta)[1:], simplex)

    def stepped(self, p: Spectrum, g: Array, step: float, simplex: bool) -> tuple[Spectrum, Pull]:
        if simplex:  # a multiple of the identity has no effect, so it must not round the slopes
            g = g - self.spread(_diagonal(g).mean(-1)) * self.unit(g.shape[-1])
        slopes, push = self.at("mirror_map", p.values), step * symmetric_part(_seen(p, g))
        dual = self._dual_spectrum(_with_diagonal(push, slopes + _diagonal(push)))
        return self._best(dual.values, p.vectors @ dual.vectors, simplex)

    def simplex_conjugate(self, theta: Array) -> Any:
        values = self._dual_spectrum(theta).values
        return self._on_simplex("simplex_conjugate", values)

    def project(self, p: Spectrum) -> Any:
        return composed(p.vectors, self._on_simplex("project", p.values))

    def fenchel_young_loss(self, theta: Array, y: Spectrum) -> Any:
        """That of Y's diagonal in θ's eigenvectors, and the divergence of Y from that diagonal."""
        _, slopes, V = self._dual_spectrum(theta)
        own = (_rows(y.values) * (y.vectors.mT @ V) ** 2).sum(-2)
        own = own.clip(y.values.min(-1, keepdims=True), y.values.max(-1, keepdims=True))
        if np.isinf(slopes).any():  # where a true 0 must stay one
            own = np.where(np.isinf(slopes) & (_diagonal(V.mT @ y.x @ V) <= 0), 0, own)
        loss = self._on_simplex("fenchel_young_loss", slopes, own)
        return loss + self.divergence(y, Spectrum(composed(V, own), own, V))

    def _by(self, name: str, values: Array) -> list[Any]:
        return [self.at(f"{name}_by_{k}", values) for k in range(len(self.given))]

    def by_value(self, p: Spectrum, w: Array) -> Changes:
        return [weighted(w, change.sum(-1)).sum() for change in self._by("potential", p.values)]

    def by_gradient(self, p: Spectrum, u: Array) -> Changes:
        changes = self._by("slope", p.values)
        return [weighted(_diagonal(_seen(p, u)), change).sum() for change in changes]

    def by_hessian(self, p: Spectrum, u: Array, v: Array) -> Changes:
        changes, x = [], p.values
        for slope, bend in zip(self._by("slope", x), self._by("metric", x), strict=True):
            quotients = (_rows(slope) - _columns(slope)) / (_rows(x) - _columns(x))
            rates = np.where(self._ties(x)[1], _rows(bend) / 2 + _columns(bend) / 2, quotients)
            changes.append(weighted(_seen(p, u) * _seen(p, v), rates).sum())
        return changes
