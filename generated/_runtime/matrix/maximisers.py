# Written by bregkit; do not edit. Digest of the lines below: 0b2ce57fd317bf304e2e
# mypy: ignore-errors
"""What a spectral potential does with a dual coordinate θ: the same as φ, to its eigenvalues."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..cotangents import weighted
from .geometry import Pull, WithSimplex
from .spectral import Spectral
from .symmetric import (
    Interval,
    Spectrum,
    checked,
    columns,
    composed,
    diagonal,
    first,
    rows,
    sandwich,
    seen,
    spectrum,
    symmetric_part,
    with_diagonal,
)


def _held(theta: Array) -> tuple[Array, Array]:
    """θ with 0 for each infinite entry on its diagonal, and where those are."""
    held = np.isinf(own := diagonal(theta))
    return with_diagonal(theta, np.where(held, 0, own)) if held.any() else theta, held


class Maximisers(Spectral, WithSimplex):
    def dual(self, name: str, theta: Array) -> Array:
        checked(name, _held(theta)[0], self.eps)
        return theta

    def _dual_spectrum(self, theta: Array) -> Spectrum:
        """In the limit, an infinite entry on the diagonal is an eigenvalue, whatever lies beside
        it. A finite one that is beyond all others stands in for it."""
        rest, held = _held(theta)
        if not held.any():
            return spectrum("theta", theta, self.eps, Interval())
        rest = np.where((rows(held) | columns(held)) & ~np.isnan(rest), 0, rest)
        beyond = np.maximum(4 * abs(rest).sum(-1).max(-1, keepdims=True), 2.0**-1000)
        own = np.where(held, np.sign(diagonal(theta)) * beyond, diagonal(rest))
        # Its symmetry has been checked, against entries that are now gone.
        _, values, V = self._dual_spectrum(symmetric_part(with_diagonal(rest, own)))
        far = abs(values) > beyond / 2
        V = np.where((rows(held) == columns(far)) | np.isnan(V), V, 0)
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
        return self._best(*self._dual_spectrum(theta)[1:], simplex)

    def stepped(self, p: Spectrum, g: Array, step: float, simplex: bool) -> tuple[Spectrum, Pull]:
        if simplex:  # a multiple of the identity has no effect, so it must not round the slopes
            g = g - self.spread(diagonal(g).mean(-1)) * self.unit(g.shape[-1])
        slopes, push = self.at("mirror_map", p.values), step * symmetric_part(seen(p, g))
        dual = self._dual_spectrum(with_diagonal(push, slopes + diagonal(push)))
        return self._best(dual.values, p.vectors @ dual.vectors, simplex)

    def simplex_conjugate(self, theta: Array) -> Any:
        values = self._dual_spectrum(theta).values
        return self._on_simplex("simplex_conjugate", values)

    def project(self, p: Spectrum) -> Any:
        return composed(p.vectors, self._on_simplex("project", p.values))

    def fenchel_young_loss(self, theta: Array, y: Spectrum) -> Any:
        """That of Y's diagonal in θ's eigenvectors, and the divergence of Y from that diagonal."""
        _, slopes, V = self._dual_spectrum(theta)
        if self.domain.lo < 0:  # a state has an end that the domain lacks
            y = spectrum("y", y.x, self.eps, Interval(0, np.inf, "[0, oo)"))
        own = (rows(y.values) * (y.vectors.mT @ V) ** 2).sum(-2)
        own = own.clip(y.values.min(-1, keepdims=True), y.values.max(-1, keepdims=True))
        if np.isinf(slopes).any():  # where a true 0 must stay one
            own = np.where(np.isinf(slopes) & (diagonal(V.mT @ y.x @ V) <= 0), 0, own)
        loss = self._on_simplex("fenchel_young_loss", slopes, own)
        return loss + self.divergence(y, Spectrum(composed(V, own), own, V))
