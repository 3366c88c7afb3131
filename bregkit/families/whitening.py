"""Quadratic forms in the inverse of a positive definite matrix, whatever its condition number.

A Cholesky factor loses the digits of that number. But its inverse W is some exact matrix, and
W·matrix·Wᵀ, multiplied out in twice the precision, is so near the identity that it loses none.
"""

from functools import cached_property
from typing import Any

import numpy as np

from bregkit import checks, roots
from bregkit.checks import Array

from .twice import Twice, added, exactly, matmul, minus

_INFLATION = 64  # up to this variance inflation factor, W alone is right to about 1e-14


def _whitener(name: str, matrix: Array) -> Array:
    return np.tril(roots.inverse(checks.cholesky(name, matrix)))


def _inflation(whitener: Array, matrix: Array) -> Any:
    """The largest product of a diagonal entry with that of the inverse."""
    return np.einsum("...ij,...jj,...ij->...j", whitener, matrix, whitener).max(-1)


def times(matrix: Array, x: Array) -> Array:
    return np.asarray((matrix @ x[..., None])[..., 0])


def exact_times(matrix: Array, x: Twice) -> Twice:
    return matmul(x.at((..., None, slice(None))), exactly(matrix.mT)).at((..., 0, slice(None)))


class Whitening:
    """`second @ first` takes the matrices to the identity. `always` spares none the second step."""

    def __init__(self, name: str, given: Array, always: bool = False) -> None:
        self.given = matrix = given.astype(np.float64, copy=False)
        self.first = _whitener(name, matrix)
        self.is_ill = np.asarray(always | (_inflation(self.first, matrix) > _INFLATION))
        self.second = identity = np.eye(matrix.shape[-1])
        if self.is_ill.any():
            self.half = matmul(exactly(self.first), exactly(self.matrix))
            self.white = matmul(self.half, exactly(self.first.mT))
            ill = self.is_ill[..., None, None]
            self.second = _whitener(name, np.where(ill, self.white.hi, identity))

    @cached_property
    def matrix(self) -> Array:
        return np.asarray(self.given / 2 + self.given.mT / 2)

    def __call__(self, x: Twice) -> Array:
        """A vector whose squared length is xᵀ·matrix⁻¹·x."""
        plain = times(self.first, x.hi)
        if not self.is_ill.any():
            return plain
        careful = times(self.second, exact_times(self.first, x).hi)
        return np.where(self.is_ill[..., None] & np.isfinite(careful), careful, plain)

    def log_determinant(self, units: Any = 1) -> Any:
        """Of the matrix, less that of diag(units)²."""
        first, second = (np.diagonal(x, 0, -2, -1) for x in (self.first, self.second))
        return -2 * np.log(first * second * units).sum(-1)

    def inverse(self) -> Array:
        root = self.second @ self.first if self.is_ill.any() else self.first
        return np.asarray(root.mT @ root)

    def solve(self, x: Array) -> Twice:
        """matrix⁻¹·x, after a step of iterative refinement."""

        def roughly(y: Twice) -> Array:
            return times(self.first.mT, times(self.second.mT, self(y)))

        found = roughly(exactly(x))
        return added(found, roughly(minus(exactly(x), exact_times(self.matrix, exactly(found)))))
