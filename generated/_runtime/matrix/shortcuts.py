# Written by bregkit; do not edit. Digest of the lines below: 4a3023b603e7b4d54444
# mypy: ignore-errors
"""Routes that spare a spectral potential some of its eigenvectors.

Each takes stacks that nothing has checked, and gives NaN for a matrix on which it is in doubt, or
None for them all. The general route then gives the result or the error.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array
from .cholesky import factored
from .spectral import Spectral
from .stacks import beats_lapack
from .symmetric import checked

_LOSS = 2.0**9  # the factor by which a shortcut may magnify a rounding
_CLEAR = 2.0**-20  # of an eigenvalue from an end, or a pivot from zero, for the matrix's size


class ByEigenvalues(Spectral):
    """For any φ, at the orders where LAPACK finds eigenvalues alone in half the time."""

    def _values(self, X: Array) -> tuple[Array, Array]:
        X, size = checked("", X, self.eps)
        values, margin = np.linalg.eigvalsh(X), max(_CLEAR, 16 * self.eps) * size[:, None]
        clear = (values > self.domain.lo + margin) & (values < self.domain.hi - margin)
        return X, np.where(clear, values, np.nan)

    def _potential(self, X: Array) -> Any:
        if beats_lapack(*X.shape[:2]):
            return None
        return self.at("potential", self._values(X)[1]).sum(-1)

    def _divergence(self, P: Array, Q: Array) -> Any:
        """F(P) + H(P, Q), which needs only P's diagonal in the eigenvectors of Q."""
        if beats_lapack(*P.shape[:2]) or self.close(Q, P - Q).any():
            return None
        (P, x), (_, y, V) = self._values(P), self.point("q", Q)
        spoilt = np.isnan(x).any(-1, keepdims=True)
        diagonal = np.where(spoilt, np.nan, np.einsum("...ij,...ij->...j", P @ V, V))
        own, cross = self.at("potential", x), self.at("cross_entropy", diagonal, y)
        slopes = abs(self.at("mirror_map", x)) + abs(self.at("mirror_map", y))
        moved = abs(x).max(-1) * np.linalg.vector_norm(slopes, axis=-1)
        total, noise = own.sum(-1) + cross.sum(-1), (abs(own) + abs(cross)).sum(-1) + moved
        return np.where(noise < _LOSS * total, total, np.nan)

    def quick(self, name: str, *arrays: Array) -> Any:
        if name == "divergence":
            return self._divergence(*arrays)
        if name not in ("potential", "entropy") or (found := self._potential(*arrays)) is None:
            return None
        return found if name == "potential" else -found


class ByCholesky(ByEigenvalues):
    """For φ(x) = -b·log|x| + cx + k, on one side of zero."""

    def _potential(self, X: Array) -> Any:
        X, sign = checked("", X, self.eps)[0], np.array(self.sign)
        with suppress(np.linalg.LinAlgError):
            pivots = np.einsum("kii->ki", np.linalg.cholesky(sign * X)) ** 2 * sign
            diagonal = np.einsum("kii->ki", X)
            pivots[pivots / diagonal < 1 / _LOSS] = np.nan
            c = self.at("mirror_map", sign) + sign * self.at("metric", sign)
            return np.einsum("ki->k", self.at("potential", pivots) + c * (diagonal - pivots))
        return None

    def _divergence(self, P: Array, Q: Array) -> Any:
        return self.with_fraction(P.reshape(len(P), -1), Q.reshape(len(Q), -1), P.shape[-1], 0)

    def with_fraction(self, p: Array, q: Array, n: int, weight: float) -> Any:
        if not (found := factored(p, q, self.sign, n)):
            return None
        (parts, excess), sign = found, np.array(self.sign)
        b, pivots = self.at("metric", sign), 1 + excess
        pivots[~((pivots > 0) & (pivots < np.inf))] = np.nan
        # The pivots are rounded, but the ratio of the divergence to the gap's square is smooth.
        terms = self.at("divergence", sign * pivots, sign) * (excess / (pivots - 1)) ** 2
        terms = np.where(pivots == 1, b / 2 * excess * excess, terms)
        own = np.einsum("ki->k", terms) + b * parts.squares
        total, limit = own + weight * parts.fraction, _LOSS * n**0.5
        cancelled = weight * np.sqrt(parts.fraction) * np.sqrt(parts.undiminished)
        sure = (parts.condition * cancelled <= limit * total) & (total < np.inf)
        sure &= (parts.condition <= limit) & (b * parts.spread <= limit * np.maximum(own, b))
        return np.where(sure & (parts.skew < self.eps**0.5 / 2), total, np.nan)
