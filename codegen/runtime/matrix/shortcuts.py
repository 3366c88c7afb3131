"""Routes that spare a spectral potential some of its eigenvectors.

Each takes stacks that nothing has checked, and gives NaN for a matrix on which it is in doubt, or
None for them all. The general route then gives the result or the error.
"""

from collections.abc import Sequence
from copy import copy
from math import isqrt
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..compiler.native import cached_property
from .checks import checked
from .cholesky import Parts
from .factors import factored
from .geometry import Geometry, Point
from .inverses import Inverses
from .maximisers import Maximisers
from .stacks import beats_lapack

_LOSS = 2.0**9  # the factor by which a shortcut may magnify a rounding
_CLEAR = 2.0**-20  # of an eigenvalue from an end, for the matrix's size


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
        if beats_lapack(*X.shape[:2]):
            return None
        x = self._values(X.astype(float, copy=False))[1]
        own = self.at("potential", x)
        return np.where(self._moved(x, x) < _LOSS * abs(own).sum(-1), own.sum(-1), np.nan)

    def quick_divergence(self, P: Array, Q: Array) -> Any:
        """F(P) + H(P, Q), which needs only P's diagonal in the eigenvectors of Q."""
        if beats_lapack(*P.shape[:2]):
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
        return np.where(noise < _LOSS * total, total, np.nan)

    def quick_entropy(self, X: Array) -> Any:
        return None if (found := self.quick_potential(X)) is None else -found


class ByCholesky(ByEigenvalues):
    """For φ(x) = -b·log|x| + cx + k, on one side of zero."""

    weight = 0.0

    def with_fraction(self, weight: float) -> Geometry:
        (other := copy(self)).weight = weight
        return other

    @cached_property
    def b(self) -> float:
        return float(self.at("metric", np.array(self.sign)))

    @cached_property
    def easier(self) -> Geometry:
        return Inverses(self)

    def natural_gradient(self, p: Point, g: Array) -> Any:
        return self.easier.natural_gradient(p, g)

    def balanced(self, name: str, *stacks: Array) -> Sequence[Array]:
        """No scaling of the coordinates changes a divergence, and powers of two lose nothing."""
        if not name.endswith("divergence"):
            return stacks
        n, (P, Q) = isqrt(stacks[0][0].size), (X.reshape(len(X), -1) for X in stacks)
        own = -np.add(*(np.frexp(X[:, -n * n :: n + 1])[1] for X in (P, Q))) // 4
        both = (own[:, :, None] + own[:, None]).reshape(len(own), -1)
        shifts = np.hstack([own, both])[:, -P.shape[1] :].reshape(-1, *stacks[0].shape[1:])
        return [np.ldexp(X.astype(float, copy=False), shifts) for X in stacks]

    def parts(
        self, P: Array | None, Q: Array, out: Array | None = None
    ) -> tuple[Parts, int, float]:
        """With them, the order, and the condition number that the result's type allows."""
        n = isqrt(Q[0].size)
        parts = factored(P, Q, n, self.sign, self.eps, out)
        return parts, n, _LOSS * n**0.5 * (2**16 if Q.dtype == np.float32 else 1)

    def quick_potential(self, X: Array) -> Any:
        """F of the diagonal, and the divergence from there."""
        parts, n, limit = self.parts(None, X)
        sure = (parts.of_q <= limit) & (parts.divergence < np.inf)
        diagonal = X.reshape(len(X), -1)[:, -n * n :: n + 1].astype(float)
        diagonal[~sure] = np.nan
        own = self.formulas["potential"].apply((diagonal,), self.given, -1, True)
        return own + self.b * parts.divergence + self.weight * parts.far

    def quick_divergence(self, P: Array, Q: Array) -> Any:
        (own, of_q, of_p, fraction, moved, far), n, limit = self.parts(P, Q)
        total, sure = self.b * own, (of_q <= limit) & (of_p <= limit * np.maximum(own, 1))
        if self.weight:
            total += self.weight * fraction
            terms = np.sqrt(moved) + np.sqrt(own / n) * np.sqrt(far)  # that cancel in the fraction
            sure &= (of_q + of_p) * self.weight * np.sqrt(fraction) * terms <= 2 * limit * total
        return np.where(sure, total, np.nan)

    def quick_jensen_divergence(self, P: Array, Q: Array) -> Any:
        """The rounding of the mean adds only its own divergence, which is of second order."""
        P, Q = P.astype(float, copy=False), Q.astype(float, copy=False)
        M = P / 2 + Q / 2
        far = self.parts(None, M)[0].far if self.weight else 0
        total = self.quick_divergence(P, M) / 2 + self.quick_divergence(Q, M) / 2
        return np.where(total > 2.0**-34 * (self.b + self.weight * far), total, np.nan)
