"""What a spectral potential does with a dual coordinate θ: the same as φ, to its eigenvalues."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.cotangents import weighted
from ..derivatives.primitives import Maximum
from .checks import Interval, checked
from .geometry import Pull, WithSimplex, among
from .logarithms import MatrixLogarithms
from .spectra import dual_spectrum, target
from .spectral import Spectral
from .symmetric import (
    CRAMPED,
    EPS,
    Spectrum,
    columns,
    composed,
    diagonal,
    first,
    rows,
    sandwich,
    seen,
    symmetric_part,
    with_diagonal,
)


def _held(theta: Array) -> tuple[Array, Array]:
    """θ with 0 for each infinite entry on its diagonal, and where those are."""
    held = np.isinf(own := diagonal(theta))
    return with_diagonal(theta, np.where(held, 0, own)) if held.any() else theta, held


def _stepped_along_axes(V: Array, slopes: Array, push: Array) -> tuple[Array, Array]:
    """V diag(slopes) Vᵀ + push for one matrix, in a basis that keeps the large entries of the
    push's diagonal apart, and that basis. Columns with an infinite slope stay as they are."""
    free, basis, theta = np.isfinite(slopes), V.copy(), np.diag(slopes)
    support = np.where(abs(V[:, free]) > len(V) * EPS, V[:, free], 0)
    order = np.argsort(-abs(diagonal(push)) * np.vecdot(support, support))
    turn, triangle = np.linalg.qr(support[order].T)
    basis[np.ix_(order, free)] = triangle.T
    own = (turn.T * slopes[free]) @ turn + basis[:, free].T @ push @ basis[:, free]
    theta[np.ix_(free, free)] = symmetric_part(own)
    return theta, basis


class Maximisers(Spectral, WithSimplex):
    @property
    def _dual_like(self) -> Interval:
        """Slopes have units, as points do, if those must be definite."""
        return self.domain if self.domain.excludes_zero else Interval()

    def dual(self, name: str, theta: Array) -> Array:
        checked(name, _held(theta)[0], self.eps, self._dual_like)
        return theta

    def target(self, y: Array) -> Spectrum:
        return target("y", y, self.eps, self.domain)

    def dual_spectrum(self, theta: Array) -> Spectrum:
        """In the limit, an infinite entry on the diagonal is an eigenvalue, whatever lies beside
        it. A finite one that is beyond all others stands in for it."""
        rest, held = _held(theta)
        if not held.any():
            return dual_spectrum(theta, self.eps, self._dual_like)
        rest = np.where((rows(held) | columns(held)) & ~np.isnan(rest), 0, rest)
        scale = np.where(abs(rest).max((-2, -1)) > 2.0**990, 2.0**-32, 1)[..., None]
        rest = rest * scale[..., None]
        beyond = np.maximum(4 * abs(rest).sum(-1).max(-1, keepdims=True), 2.0**-1000)
        own = np.where(held, np.sign(diagonal(theta)) * beyond, diagonal(rest))
        _, values, V, *_ = dual_spectrum(with_diagonal(rest, own), self.eps, self._dual_like)
        far = abs(values) > beyond / 2
        V = np.where((rows(held) == columns(far)) | np.isnan(V), V, 0)
        return Spectrum(theta, np.where(far, values * np.inf, values / scale), V)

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
        dual = self.dual_spectrum(theta)
        return composed(dual.vectors, self._on_dual("inverse_mirror_map", dual))

    def conjugate(self, theta: Array) -> Any:
        terms = self.at("conjugate", self.dual_spectrum(theta).values)
        return np.where((terms == np.inf).any(-1), np.inf, terms.sum(-1))

    def unattained(self, theta: Array) -> Any:
        return np.isinf(self.at("primal", self.dual_spectrum(theta).values)).any(-1)

    @property
    def _simplex(self) -> Any:
        if self.scalar.simplex is None:
            raise ValueError(f"the domain {self.domain.text} has no room for every state")
        return self.scalar.simplex

    def _on_simplex(self, name: str, *arrays: Array) -> Any:
        return self._simplex.apply(name, arrays, self.given, -1)

    def logarithms(self, theta: Array) -> MatrixLogarithms:
        dual = self.dual_spectrum(theta)
        own = self._simplex.logarithms(dual.values, self.given, -1, "raise")
        return MatrixLogarithms(self, dual, own)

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
            mobility, v = np.where(simplex & (x == 0), 0, self.at("mobility", x)), seen(p, v)
            moves = rows(x) - columns(x)
            resting = weighted(moves, 1 / (rows(theta) - columns(theta)))
            free = (rows(mobility) != 0) & (columns(mobility) != 0)
            rates = np.where(free, 1 / self.secants(x, x), np.where(moves == 0, 0, resting))
            own = weighted(diagonal(v), mobility)
            if simplex:
                own -= weighted(mobility, (own.sum(-1) / mobility.sum(-1))[..., None])
                own = np.where(mobility.any(-1, keepdims=True), own, 0)
            return sandwich(V, with_diagonal(weighted(v, rates), own))

        return p, pull

    def maximiser(self, theta: Array, simplex: bool = False) -> tuple[Spectrum, Pull]:
        return self._best(*self.dual_spectrum(theta)[1:3], simplex)

    def by_knots(self, best: Maximum, chosen: Sequence[int], v: Array) -> Any:
        p, axis = best.point, -1 if best.simplex else None
        own = diagonal(seen(p, _held(v)[0]))  # a mask has no mass
        return self.scalar.knots.by_parameters(self.given, p.values, axis, chosen, own)

    def sided_gradient(self, p: Spectrum) -> Any:
        slopes = self.at("sided_slope", p.values)
        return composed(p.vectors, np.where(np.isinf(slopes), 0, slopes))  # nothing rests there

    def stepped(self, p: Spectrum, g: Array, step: float, simplex: bool) -> tuple[Spectrum, Pull]:
        push, slopes = step * g, self.at("mirror_map", p.values)
        own = np.einsum("...ii->...i", push)
        if simplex:  # a multiple of the identity has no effect, so it must not round the slopes
            own -= own.max(-1, keepdims=True)
        theta, basis = seen(p, push), p.vectors
        np.einsum("...ii->...i", theta)[...] += slopes
        # In the eigenvectors of p, a large entry such as a mask would drown all others.
        large, others = np.einsum("...i->...", abs(own)), np.where(np.isinf(slopes), 0, slopes)
        rest = np.einsum("...ij->...", abs(push)) - large + np.einsum("...i->...", abs(others))
        if (steep := (CRAMPED * large > rest) | (large == np.inf)).any():
            some, pushes = among(p, steep, 2), np.broadcast_to(push, theta.shape)[steep]
            parts = zip(some.vectors, self.at("mirror_map", some.values), pushes, strict=True)
            basis = np.broadcast_to(basis, theta.shape).copy()
            theta[steep], basis[steep] = zip(*starmap(_stepped_along_axes, parts), strict=True)
        dual = self.dual_spectrum(theta)
        return self._best(dual.values, basis @ dual.vectors, simplex)

    def simplex_conjugate(self, theta: Array) -> Any:
        values = self.dual_spectrum(theta).values
        return self._on_simplex("simplex_conjugate", values)

    def project(self, p: Spectrum) -> Any:
        return composed(p.vectors, self._on_simplex("project", p.values))

    def fenchel_young_loss(self, theta: Array, given: Array) -> Any:
        """That of Y's diagonal in θ's eigenvectors, and the divergence of Y from that diagonal."""
        (_, slopes, V, *_), y = self.dual_spectrum(theta), self.target(given)
        own = (rows(y.values) * (y.vectors.mT @ V) ** 2).sum(-2)
        own = own.clip(y.values.min(-1, keepdims=True), y.values.max(-1, keepdims=True))
        if (noise := own < EPS).any():  # a mask would magnify the rounding of Y's eigenvectors
            own = np.where(noise, np.minimum(own, diagonal(V.mT @ y.x @ V).clip(0)), own)
        loss = self._on_simplex("fenchel_young_loss", slopes, own)
        return np.maximum(loss, 0) + self.divergence(y, Spectrum(composed(V, own), own, V))
