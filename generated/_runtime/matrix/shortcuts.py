# Written by bregkit; do not edit. Digest of the lines below: 3bac8cd90f990dd71c96
# mypy: ignore-errors
"""Routes that spare a spectral potential some of its eigenvectors.

Each takes stacks that nothing has checked, and gives NaN for a matrix on which it is in doubt, or
None for them all. The general route then gives the result or the error.
"""

from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..arguments.reuse import reusable
from .checks import checked
from .maximisers import Maximisers
from .stacks import beats_lapack

LOSS = 2.0**9  # the factor by which a shortcut may magnify a rounding
_CLEAR = 2.0**-20  # of an eigenvalue from an end, for the matrix's size


def _pays(X: Array) -> bool:
    """Not where a gradient has needed the eigenvectors anyway."""
    return reusable.get() is None and not beats_lapack(*X.shape[:2])


class ByEigenvalues(Maximisers):
    """For any φ, at the orders where LAPACK finds eigenvalues alone in half the time."""

    def _values(self, X: Array) -> tuple[Array, Array]:
        X, size = checked("", X, self.eps, self.domain)
        values, margin = np.linalg.eigvalsh(X), max(_CLEAR, 16 * self.eps) * size[:, None]
        clear = (values > self.domain.lo + margin) & (values < self.domain.hi - margin)
        return X, np.where(clear, values, np.nan)

    def _moved(self, x: Array, y: Array) -> Any:
        """What a rounding of x, at the size of the matrix, can do to φ(x) - x·φ'(y)."""
        slopes = abs(self.at("mirror_map", x)) + abs(self.at("mirror_map", y))
        return abs(x).max(-1) * np.linalg.vector_norm(slopes, axis=-1)

    def quick_potential(self, X: Array) -> Any:
        if not _pays(X):
            return None
        x = self._values(X.astype(float, copy=False))[1]
        own = self.at("potential", x)
        return np.where(self._moved(x, x) < LOSS * abs(own).sum(-1), own.sum(-1), np.nan)

    def quick_divergence(self, P: Array, Q: Array) -> Any:
        """F(P) + H(P, Q), which needs only P's diagonal in the eigenvectors of Q."""
        if not _pays(P):
            return None
        P, Q = P.astype(float, copy=False), Q.astype(float, copy=False)
        if self.close(Q, P - Q).any():
            return None
        (P, x), (_, y, V, *_) = self._values(P), self.point("q", Q)
        spoilt = np.isnan(x).any(-1, keepdims=True)
        diagonal = np.where(spoilt, np.nan, np.einsum("...ij,...ij->...j", P @ V, V))
        own, cross = self.at("potential", x), self.at("cross_entropy", diagonal, y)
        total = own.sum(-1) + cross.sum(-1)
        noise = (abs(own) + abs(cross)).sum(-1) + self._moved(x, y)
        noise += abs(y * self.at("metric", y) * (diagonal - y)).sum(-1)  # from the rounding of y
        return np.where(noise < LOSS * total, total, np.nan)

    def quick_entropy(self, X: Array) -> Any:
        return None if (found := self.quick_potential(X)) is None else -found
