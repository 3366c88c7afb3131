# Written by bregkit; do not edit. Digest of the lines below: 22ca2084c45a35cd8426
# mypy: ignore-errors
"""A Hessian for each row, and Newton's equations: dense, or in O(n) by Woodbury's identity."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from ..arguments.arrays import Array
from ..arguments.cotangents import weighted
from ..compiler.native import cached_property, compiled
from ..cpu.tables import length
from ..formulas.driver import any_array
from ..numbers.lanes import Format


def _solved(A: Array, b: Array) -> Array:
    """NaN for a system that is singular."""
    try:
        return np.linalg.solve(A, b[..., None])[..., 0]
    except np.linalg.LinAlgError:
        regular = np.linalg.slogdet(A)[0] != 0
        x = np.full(b.shape, np.nan)
        x[regular] = np.linalg.solve(A[regular], b[regular, :, None])[..., 0]
        return x


def _times(A: Array, x: Array) -> Array:
    return np.asarray((A @ x[..., None])[..., 0])


class Hessian(ABC):
    @property
    @abstractmethod
    def diagonal(self) -> Array: ...

    @abstractmethod
    def sensitivity(self, p: Array) -> Array:
        """About |H|·|p|: what a rounding of p does to ∇F."""

    def sensitivity_norm(self, p: Array) -> Array:
        """At least the norm of `sensitivity`."""
        return np.asarray(length(self.sensitivity(p)))

    def pull(self, v: Array) -> Array:
        """A normal that is not orthogonal to the flat direction v, and has the sizes of ∇F."""
        return self.diagonal * v

    @abstractmethod
    def solve(
        self, r: Array, free: Array, normal: Array | None, extra: Any = 0.0
    ) -> tuple[Array, Array]:
        """(u, τ) with (H + diag(extra))·u + τ·normal = r and u ⊥ normal, on the free entries."""


class Dense(Hessian):
    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix

    @property
    def diagonal(self) -> Array:
        return np.diagonal(self.matrix, 0, 1, 2)

    def sensitivity(self, p: Array) -> Array:
        return _times(abs(np.nan_to_num(self.matrix)), abs(p))

    def solve(
        self, r: Array, free: Array, normal: Array | None, extra: Any = 0.0
    ) -> tuple[Array, Array]:
        (count, n), border = r.shape, normal is not None
        scale = np.where(free, 1 / np.sqrt(abs(self.diagonal + extra)), 0)  # to a diagonal of ones
        A, b = np.zeros((count, n + border, n + border)), np.zeros((count, n + border))
        both = free[:, :, None] & free[:, None]
        A[:, :n, :n] = np.where(both, self.matrix * scale[:, :, None] * scale[:, None], 0)
        A[:, range(n), range(n)], b[:, :n] = 1, np.where(free, r * scale, 0)
        if normal is not None:
            A[:, n, :n] = A[:, :n, n] = normal * scale
            A[:, n, n] = ~free.any(1)
        x = _solved(A, b)
        return x[:, :n] * scale, x[:, n:].sum(1, keepdims=True)


class LowRank(Hessian):
    """diag(d) + UᵀCU, where U is (row, m, n)."""

    def __init__(self, d: Array, U: Array, C: Array) -> None:
        self.d, self.U, self.C = (
            d,
            np.where(endless, 0, U) if (endless := np.isinf(U)).any() else U,
            C,
        )

    @cached_property
    def diagonal(self) -> Array:
        own = self.d + (self.U * (self.C @ self.U)).sum(1)
        return np.asarray(np.maximum(own, 2.0**-50 * abs(self.d)))  # it may have cancelled

    def sensitivity(self, p: Array) -> Array:
        U = abs(self.U)
        through_sums = _times(U.mT, _times(abs(self.C), _times(U, abs(p))))
        # An entry's own part goes with d, which it may cancel.
        others = np.fmax(through_sums - weighted(abs(p), (U * (abs(self.C) @ U)).sum(1)), 0)
        return np.asarray(weighted(abs(p), self.diagonal) + others)

    def sensitivity_norm(self, p: Array) -> Array:
        sizes = np.stack([length(self.U[:, k]) for k in range(self.U.shape[1])], 1)
        through_sums = np.vecdot(sizes, _times(abs(self.C), sizes)) * length(p)
        return np.asarray(length(weighted(p, self.d)) + through_sums)

    def pull(self, v: Array) -> Array:
        return self.d * v

    def solve(
        self, r: Array, free: Array, normal: Array | None, extra: Any = 0.0
    ) -> tuple[Array, Array]:
        (count, m, _), border = self.U.shape, normal is not None
        V = self.U if normal is None else np.concatenate([self.U, normal[:, None]], 1)
        d = self.d + extra
        r, weights = np.where(free, r, 0), np.where(free & (d != 0), 1 / d, 0)
        yielding, C = V * weights[:, None], np.zeros((count, m + border, m + border))
        C[:, :m, :m], C[:, m:, m:] = self.C, 1
        A = C @ (yielding @ V.mT)
        A[:, range(m), range(m)] += 1
        A[:, m:, m:] += ~free[:, None].any(2, keepdims=True)
        z = _solved(A, _times(C, _times(yielding, r)))
        return weights * (r - _times(V.mT, z)), z[:, m:].sum(1, keepdims=True)


def fill(H: Any, U: Any, V: Any, diagonal: Any) -> bool:
    """H = UᵀV off the diagonal, with the same bits on both sides; whether it has a NaN."""
    n, unsure = H.shape[1], False
    line = np.empty(n)
    for r in range(len(H)):
        for i in range(n):
            line[:] = 0
            for k in range(U.shape[1]):
                u, v = U[r, k], V[r, k]
                a, b = u[i], v[i]
                for j in range(n):
                    line[j] += (a * v[j]) * 0.5 + (b * u[j]) * 0.5
            line[i], row = diagonal[r, i], H[r, i]
            for j in range(n):
                row[j] = line[j]
                unsure |= line[j] != line[j]
    return unsure


@cache
def filling(format: Format) -> Any:
    results, factors = numba.from_dtype(format.dtype)[:, :, ::1], types.float64[:, :, ::1]
    return compiled(fill, (results, factors, factors, any_array(format, 2)), entry=True)
