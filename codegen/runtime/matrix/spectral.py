"""F(X) = tr φ(X): the kernels of the scalar φ, applied to eigenvalues.

With P = Σ λᵢuᵢuᵢᵀ and Q = Σ μⱼvⱼvⱼᵀ, D(P‖Q) = Σ ⟨uᵢ, vⱼ⟩² d(λᵢ‖μⱼ), in which nothing cancels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import weighted
from ..formulas.formula import Formula
from ..separable.score import Score
from .checks import SOLVER, Interval
from .compensated import fine_product
from .geometry import Changes, Geometry, among
from .overlaps import fine_divergence
from .spectra import definite, mean, spectrum
from .stacks import LARGEST
from .symmetric import (
    CRAMPED,
    EPS,
    Spectrum,
    columns,
    composed,
    diagonal,
    rows,
    sandwich,
    seen,
    sensitivities,
    symmetric_part,
    with_diagonal,
)

if TYPE_CHECKING:  # a package has the simplex only if one of its modules does
    from ..separable.simplex.simplex import Simplex

_STEEP = 2.0**20  # terms this far above their weighted sum need overlaps with more digits
_TIED = 2.0**-17  # where a difference quotient and the derivative are about equally accurate


def _wall(slopes: Array) -> Array:
    return np.where(np.isinf(slopes), np.sign(slopes), 0)


@dataclass(frozen=True)
class Scalar:
    """The kernels of φ. Those of the dual are there if φ is strictly convex."""

    formulas: Sequence[Formula]
    score: Score
    simplex: "Simplex | None" = None
    knots: Any = None


class Spectral(Geometry):
    rank = 2

    def __init__(self, scalar: Scalar, given: tuple[float, ...], domain: Interval, eps: float):
        self.scalar, self.given, self.domain, self.eps = scalar, given, domain, eps
        self.sign = 1.0 if domain.lo == 0 else -1.0  # of the eigenvalues, if they have one
        self.formulas = {formula.name: formula for formula in scalar.formulas}
        self.knots = scalar.knots

    def at(self, name: str, *values: Array) -> Any:
        return self.formulas[name].apply(values, self.given, -1, False)

    def point(self, name: str, x: Array) -> Spectrum:
        return spectrum(name, x, self.eps, self.domain)

    def definite(self, name: str, x: Array) -> Spectrum:
        return definite(name, x, self.eps, self.sign)

    def middle(self, p: Spectrum, q: Spectrum) -> Spectrum:
        return mean(p, q, self.eps, self.domain)

    def tangent(self, u: Array) -> Any:
        return symmetric_part(u)

    def is_serial(self, size: int) -> bool:
        return size <= LARGEST

    def unit(self, n: int) -> Array:
        return np.eye(n)

    def _settled(self, p: Spectrum) -> Any:
        """The eigenvalues. One above 1 would give a density matrix a negative entropy."""
        if self.domain.lo or not (over := p.values > 1).any():
            return p.values
        trace = p.values.sum(-1, keepdims=True)
        is_state = over.any(-1, keepdims=True) & self.domain.is_state(trace, self.eps)
        return np.where(is_state, p.values / trace, p.values)

    def value(self, p: Spectrum) -> Any:
        return self.formulas["potential"].apply((p.values,), self.given, -1, True)

    def potential(self, p: Spectrum) -> Any:
        return self.value(p._replace(values=self._settled(p)))

    def gradient(self, p: Spectrum) -> Any:
        return composed(p.vectors, self.at("mirror_map", p.values))

    def score(self, q: Spectrum) -> Any:
        return composed(q.vectors, self.scalar.score.call(q.values, self.given, -1, None))

    def secants(self, x: Array, y: Array) -> Any:
        """(φ'(xᵢ) - φ'(yⱼ))/(xᵢ - yⱼ), from the two divergences, which do not cancel."""
        a, b = rows(x), columns(y)
        rise = self.at("divergence", a, b) + self.at("divergence", b, a)
        bend = rows(self.at("metric", x))
        secants = np.where(a == b, bend, rise / (a - b) / (a - b))
        if (lost := (rise < 2.0**-1000) & (a != b)).any():  # to underflow
            other = columns(self.at("metric", y))
            quotients = (self.at("mirror_map", a) - self.at("mirror_map", b)) / (a - b)
            level = abs(bend - other) <= _TIED * np.minimum(bend, other)
            secants = np.where(lost, np.where(level, bend / 2 + other / 2, quotients), secants)
        return secants

    def _times(self, seen: Array, rates: Array, noise: Any = 0.0) -> Any:
        """A direction in the eigenvectors of a point, entry by entry times rates. Where these are
        infinite, what only the rounding of the eigenvectors has put there counts as zero."""
        if (infinite := np.isinf(rates)).any():
            noise = np.maximum(noise, self.eps**0.5 * abs(seen).max((-2, -1), keepdims=True))
            seen = np.where(infinite & (abs(seen) < noise), 0, seen)
        return weighted(seen, rates)

    def hessian(self, p: Spectrum, u: Array, noise: Any = 0.0) -> Any:
        return sandwich(p.vectors, self._times(seen(p, u), self.secants(p.values, p.values), noise))

    def weighted_hessian_difference(self, q: Spectrum, p: Spectrum, w: Array) -> Any:
        """The rounding errors of close matrices are large beside their difference."""
        noise: Any = 0.0
        if self.domain.at_end(q.values).any():
            noise = 8 * self.eps * abs(w) * self.spread(abs(q.values).sum(-1))
        return self.hessian(q, w * self.difference(q, p), noise)

    def metric(self, p: Spectrum) -> Any:
        V, secants, n = p.vectors, self.secants(p.values, p.values), p.x.shape[-1]
        if np.isinf(secants).any():
            return super().metric(p)
        pairs = (V[..., :, None, :] * V[..., None, :, :]).reshape(*V.shape[:-2], n * n, n)
        H = symmetric_part(pairs @ secants @ pairs.mT).reshape(*V.shape, n, n)
        return symmetric_part(H.swapaxes(-3, -2))

    def natural_gradient(self, p: Spectrum, g: Array) -> Any:
        return sandwich(p.vectors, weighted(seen(p, g), 1 / self.secants(p.values, p.values)))

    def _ties(self, values: Array) -> tuple[Array, Array]:
        """The secants, and the pairs of eigenvalues between which φ'' hardly moves."""
        secants = self.secants(values, values)
        own = diagonal(secants)
        drift = abs(secants - rows(own)) + abs(secants - columns(own))
        return secants, (drift <= _TIED * secants) | (rows(values) == columns(values))

    def third(self, p: Spectrum, u: Array, v: Array) -> Any:
        order = p.values.argsort(-1)
        x = np.take_along_axis(p.values, order, -1)
        p = Spectrum(p.x, x, np.take_along_axis(p.vectors, columns(order), -1))
        (secants, tied), bends = self._ties(x), self.at("metric_slope", x)
        u, v, n = seen(p, u), seen(p, v), x.shape[-1]
        total: Any = 0
        for k in range(n):  # the second divided differences of φ', across the widest gap of three
            a, b, c = np.sort([*np.indices((n, n)), np.full((n, n), k)], 0)
            second = (secants[..., a, b] - secants[..., b, c]) / (x[..., a] - x[..., c])
            near = (bends[..., a] + bends[..., b] + bends[..., c]) / 6
            pairs = 2 * rows(u[..., k]) * columns(v[..., k])
            total = total + weighted(pairs, np.where(tied[..., a, c], near, second))
        return sandwich(p.vectors, total)

    def _across(self, p: Spectrum, q: Spectrum, difference: Array) -> Any:
        """uᵢᵀ(P - Q)vⱼ, which is (λᵢ - μⱼ)⟨uᵢ, vⱼ⟩ but keeps its digits when P is close to Q."""
        difference, sizes = symmetric_part(difference), abs(q.values)
        moved = difference @ q.vectors
        norm = np.einsum("...i->...", sizes)[..., None] / sizes.shape[-1] ** 0.5
        if (small := sizes < CRAMPED * norm).any():
            cramped = np.broadcast_to(small.any(-1), moved.shape[:-2])
            A, B = (np.broadcast_to(M, moved.shape)[cramped] for M in (difference, q.vectors))
            moved[cramped] = fine_product((A, 0), (B, 0))
        return p.vectors.mT @ moved

    def _refuse_overflow(self, p: Spectrum, q: Spectrum, overlaps: Array) -> None:
        """Given the overlaps of the infinite terms. A tiny one could bring an overflow back."""
        at_end = rows(self.domain.at_end(p.values)) | columns(self.domain.at_end(q.values))
        overflows = (~at_end & (abs(overlaps) > 0)).any((-2, -1))
        if (overflows & (abs(overlaps).max((-2, -1)) < CRAMPED)).any():
            raise ValueError(
                "the eigenvalues of p and q are so far apart that the potential overflows between "
                "them: give the coordinates units that are closer to each other"
            )

    def _stays(self, p: Spectrum, q: Spectrum, leak: Array) -> Any:
        """Whether vⱼ is at an end in Q, and its `leak` away from that end in P is rounding."""
        is_singular = self.domain.at_end(p.values).any(-1, keepdims=True)
        sizes, shown = abs(p.values), np.maximum(p.noise, q.noise)
        rounding = 4 * self.eps * sensitivities(p.x, q.vectors)
        noise = rounding * (is_singular | (not self.domain.excludes_zero))
        noise += is_singular * (sizes.shape[-1] * self.eps) ** 2 * sizes.max(-1, keepdims=True)
        noise += np.minimum(shown, 2 * SOLVER * sizes.sum(-1))[..., None]
        return self.domain.at_end(q.values) & (leak <= noise)

    def _mixed(self, p: Spectrum, q: Spectrum, overlaps: Array, terms: Array) -> Any:
        """Σ overlaps²·terms. A term that is infinite since μⱼ is at an end is left out, if P is at
        that end along vⱼ as well; and likewise for λᵢ, Q and uᵢ."""
        shares = overlaps * overlaps
        total = np.asarray(np.einsum("...ij,...ij->...", shares, terms))
        if not np.isfinite(total).all():
            direct, infinite = p.vectors.mT @ q.vectors, np.isinf(terms)
            self._refuse_overflow(p, q, np.where(infinite, direct, 0))
            shares = np.where(infinite, direct**2, shares)
            leaks = shares * abs(rows(p.values) - columns(q.values)) * infinite
            stays = self._stays(p, q, leaks.sum(-2)), self._stays(q, p, leaks.sum(-1))
            inside = (columns(stays[0]) | rows(stays[1])) & infinite
            total = weighted(np.where(inside, 0, shares), terms).sum((-2, -1))
        return total

    def close(self, Q: Array, difference: Array) -> Any:
        gap, size = (np.einsum("...ij,...ij->...", M, M) for M in (difference, Q))
        if ((size < 2.0**-900) | (size == np.inf)).any():
            gap, size = (abs(M).sum((-2, -1)) for M in (difference / 8, Q))
        return 64 * gap <= size

    def _overlaps(self, p: Spectrum, q: Spectrum, difference: Array) -> tuple[Any, Any, Any]:
        """With the terms that they weigh, and Σ terms·(the overlap's error in units of ε)²."""
        x, y = rows(p.values), columns(q.values)
        terms, close = self.at("divergence", x, y), self.close(q.x, difference)
        if not close.any():
            return p.vectors.mT @ q.vectors, terms, np.einsum("...ij->...", terms)
        across, apart = self._across(p, q, difference), x - y
        overlaps, direct = across / apart, self.spread(~close)
        first, second = self.domain.at_end(p.values), self.domain.at_end(q.values)
        if first.any() or second.any():  # one may have been moved there by more than `apart`
            small = (abs(apart) < CRAMPED * abs(y).max(-1, keepdims=True)) & (across != 0)
            direct = direct | (small & (rows(first) ^ columns(second)))
        errors = self.spread(np.einsum("...ij->...", abs(difference)) / x.shape[-2]) / apart
        errors[direct | (apart == 0)] = 1
        reach = np.einsum("...ij,...ij,...ij->...", terms, errors, errors)
        if (tied := terms < 2.0**-1000).any():
            blur = 2.0**-44 * abs(y).max(-1, keepdims=True)  # of the eigenvalues, by rounding
            tied &= ~direct & (abs(apart) <= np.minimum(blur, 2.0**-400))
            bend = np.broadcast_to(columns(self.at("metric", q.values) / 2), terms.shape)[tied]
            overlaps[tied], terms[tied] = (
                across[tied] * np.sqrt(np.where(bend == np.inf, 0, bend)),
                1,
            )
        if direct.any():
            overlaps = np.where(direct, p.vectors.mT @ q.vectors, overlaps)
        return overlaps, terms, reach

    def gap(self, p: Spectrum, q: Spectrum, difference: Array) -> Any:
        overlaps, terms, reach = self._overlaps(p, q, difference)
        total = np.asarray(self._mixed(p, q, overlaps, terms))
        doubtful = reach > _STEEP * (self.eps / EPS) ** 2 * total
        for end, _, _ in self.domain.ends:
            for x in (p.values, q.values) if end else ():
                doubtful = doubtful | (abs(x - end) < CRAMPED * abs(end)).any(-1)
        if doubtful.any() and (doubtful := doubtful & np.isfinite(terms).all((-2, -1))).any():
            some = among(p, doubtful, 2), among(q, doubtful, 2)
            total[doubtful] = fine_divergence(self.at, self.domain, *some)
        return total

    def with_fraction(self, weight: float) -> Geometry | None:
        """What has quick routes for rows (h, T), once weight·hᵀ|T|⁻¹h is added to F."""
        return None

    def rise(self, p: Spectrum, q: Spectrum, difference: Array, lost: Any = 0.0) -> Any:
        overlaps, secants = p.vectors.mT @ q.vectors, self.secants(p.values, q.values)
        across = overlaps * (rows(p.values) - columns(q.values))
        if (close := self.spread(self.close(q.x, difference))).any():
            across = np.where(close, self._across(p, q, difference), across)
        if np.isfinite(secants).all():
            return symmetric_part(p.vectors @ (across * secants) @ q.vectors.mT)
        # An infinite slope is a finite part and a wall. The walls cancel where P and Q have theirs
        # along the same eigenvectors, to within what `_stays` takes for rounding.
        a, b = rows(self.at("mirror_map", p.values)), columns(self.at("mirror_map", q.values))
        (a, first), (b, second) = ((np.where(np.isinf(x), 0, x), _wall(x)) for x in (a, b))
        rises = np.where(np.isfinite(secants), across * secants, overlaps * (a - b))
        finite, wall = (
            symmetric_part(p.vectors @ M @ q.vectors.mT)
            for M in (rises, overlaps * (first - second))
        )
        return np.where(abs(wall) > 2 * self.eps**0.5, wall * np.inf, finite)

    def radial_slope(self, p: Spectrum, slope: Array) -> Any:
        return weighted(p.values, self.at("mirror_map", p.values)).sum(-1)

    def cross_entropy(self, p: Spectrum, q: Spectrum) -> Any:
        terms = self.at("cross_entropy", rows(self._settled(p)), columns(self._settled(q)))
        return self._mixed(p, q, p.vectors.mT @ q.vectors, terms)

    def by(self, name: str, values: Array) -> list[Any]:
        return [self.at(f"{name}_by_{k}", values) for k in range(len(self.given))]

    def by_value(self, p: Spectrum, w: Array) -> Changes:
        return [weighted(w, change.sum(-1)).sum() for change in self.by("potential", p.values)]

    def by_gradient(self, p: Spectrum, u: Array) -> Changes:
        u, zeros = seen(p, u), np.zeros(p.vectors.shape[-2:])
        return [self._times(u, with_diagonal(zeros, c)).sum() for c in self.by("slope", p.values)]

    def by_hessian(self, p: Spectrum, u: Array, v: Array) -> Changes:
        changes, x = [], p.values
        for slope, bend in zip(self.by("slope", x), self.by("metric", x), strict=True):
            quotients = (rows(slope) - columns(slope)) / (rows(x) - columns(x))
            rates = np.where(self._ties(x)[1], rows(bend) / 2 + columns(bend) / 2, quotients)
            changes.append(weighted(seen(p, u) * seen(p, v), rates).sum())
        return changes
