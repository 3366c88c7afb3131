# Written by bregkit; do not edit. Digest of the lines below: 5b76104a5ef37ad4662c
# mypy: ignore-errors
"""Factorisations of small matrices, sixteen side by side. A call of LAPACK costs more than one."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import register_jitable

from ..arguments.arrays import Array
from ..compiler.native import compiled, operation, pointer
from ..numbers.lanes import DOUBLE, Lanes

WIDTH = 16
ENTRY = 8 * WIDTH  # the bytes of one entry of all the matrices
STACK = types.Array(types.float64, 3, "C", readonly=True)
_SWEEPS = 40
LARGEST = 64  # the order beyond which LAPACK is faster, even on a full stack


def beats_lapack(count: int, n: int) -> bool:
    return n <= (LARGEST if count > WIDTH // 2 else 20)


class Entry:
    """One entry of each matrix, in memory."""

    def __init__(self, builder: Any, address: Any) -> None:
        self.builder = builder
        self.address = pointer(builder, address, ir.VectorType(DOUBLE.scalar, WIDTH))

    def get(self) -> Lanes:
        return Lanes(self.builder, self.builder.load(self.address, align=8))

    def set(self, value: Lanes) -> None:
        self.builder.store(value.ir, self.address, align=8)


def lanewise(write: Callable[..., Any], result: Any = types.none) -> Any:
    """A numba function of the addresses of entries."""
    return operation(result, lambda builder, *at: write(*(Entry(builder, a) for a in at)))


@register_jitable
def workspace(entries: int) -> Any:
    """Zeros, with each entry on cache lines of its own."""
    space = np.zeros(entries * WIDTH + 8)
    start = -np.int64(space.ctypes.data) % 64 // 8
    return space[start : start + entries * WIDTH].reshape(entries, WIDTH)


def _coupled(pp: Entry, qq: Entry, pq: Entry) -> Any:
    """Measured against the diagonal, so that small eigenvalues keep their digits. No product of
    two entries is formed, as they may span the whole range of the floats."""
    return abs(qq.get()) * 2.0**-106 < abs(pq.get() / pp.get() * pq.get())


def _annul(pp: Entry, qq: Entry, pq: Entry, cosine: Entry, sine: Entry) -> None:
    off, coupled = pq.get(), _coupled(pp, qq, pq)
    cotangent = (qq.get() - pp.get()) * 0.5 / off  # of twice the angle
    size = abs(cotangent)
    total = size + size.muladd(size, 1).sqrt().where(size < 2.0**500, size)
    tangent = (off.like(1) / (-total).where(cotangent < 0, total)).where(coupled, 0)
    cosine.set(off.like(1) / tangent.muladd(tangent, 1).sqrt())
    sine.set(tangent * cosine.get())
    pp.set(pp.get() - tangent * off)
    qq.set(qq.get() + tangent * off)
    pq.set(off.like(0).where(coupled, off))


def _rotate(first: Entry, second: Entry, cosine: Entry, sine: Entry) -> None:
    x, y, c, s = first.get(), second.get(), cosine.get(), sine.get()
    first.set(c.muladd(x, -(s * y)))
    second.set(c.muladd(y, s * x))


_any_coupled = lanewise(lambda *entries: _coupled(*entries).any(), types.boolean)
_annulled, _rotated = lanewise(_annul), lanewise(_rotate)


def sweep(X: Any, scales: Any, values: Any, vectors: Any) -> None:
    """Jacobi's cyclic rotations, on the upper triangle of X·scales."""
    n = X.shape[1]
    stride = n | 1  # a power of two would put a column in one set of the cache
    space, row = workspace(2 * n * stride + 2), stride * ENTRY
    both = space[:-2].reshape(2, n, stride, WIDTH)
    A, V = both[0], both[1]
    a = np.int64(space.ctypes.data)
    v, c = a + n * row, a + 2 * n * row
    for first in range(0, len(X), WIDTH):
        count = min(WIDTH, len(X) - first)
        V[:] = 0
        for i in range(n):
            V[i, i] = 1
            for j in range(i, n):
                for m in range(count):
                    A[i, j, m] = X[first + m, i, j] * scales[first + m]
        for _ in range(_SWEEPS):
            settled = True
            for p in range(n):
                for q in range(p + 1, n):
                    pp, qq = a + p * (row + ENTRY), a + q * (row + ENTRY)
                    if not _any_coupled(pp, qq, a + p * row + q * ENTRY):
                        continue
                    settled = False
                    _annulled(pp, qq, a + p * row + q * ENTRY, c, c + ENTRY)
                    for k in range(n):
                        kp = min(k, p) * row + max(k, p) * ENTRY
                        kq = min(k, q) * row + max(k, q) * ENTRY
                        if k != p and k != q:
                            _rotated(a + kp, a + kq, c, c + ENTRY)
                        _rotated(v + p * row + k * ENTRY, v + q * row + k * ENTRY, c, c + ENTRY)
            if settled:
                break
        for m in range(count):
            for i in range(n):
                values[first + m, i] = A[i, i, m] / scales[first + m]
                for j in range(n):
                    vectors[first + m, i, j] = V[j, i, m]


@cache
def _sweep() -> Any:
    real = types.float64
    return compiled(sweep, (STACK, real[::1], real[:, ::1], real[:, :, ::1]), entry=True)


def jacobi(X: Array, size: Array) -> tuple[Array, Array]:
    """The eigenvalues, in no order, and eigenvectors of a stack with entries of about `size`."""
    values, vectors = np.empty(X.shape[:-1]), np.empty(X.shape)
    scales = np.ldexp(1.0, np.minimum(1000 - np.frexp(size)[1], 1000))
    _sweep()(np.ascontiguousarray(X), scales, values, vectors)
    return values, vectors


def measure(X: Any, symmetric: Any, sizes: Any, skews: Any) -> None:
    """The symmetric part, the largest entry, and the largest asymmetry for each unit of the
    diagonal; zeros for a NaN matrix."""
    for m in range(len(X)):
        size, skew, spoilt = 0.0, 0.0, False
        for i in range(X.shape[1]):
            for j in range(i + 1):
                x, y = X[m, i, j], X[m, j, i]
                symmetric[m, i, j] = symmetric[m, j, i] = x if x == y else x / 2 + y / 2
                size = max(size, abs(x), abs(y))
                if x != y:
                    unit = np.sqrt(abs(X[m, i, i])) * np.sqrt(abs(X[m, j, j]))
                    skew = max(skew, abs(x - y) / unit)
                spoilt |= (x != x) | (y != y)
        sizes[m], skews[m] = np.nan if spoilt else size, skew
        if spoilt:
            symmetric[m] = 0


@cache
def _measure() -> Any:
    real = types.float64
    return compiled(measure, (STACK, real[:, :, ::1], real[::1], real[::1]), entry=True)


def measured(X: Array) -> tuple[Array, Array, Array]:
    results = np.empty(X.shape), np.empty(len(X)), np.empty(len(X))
    _measure()(np.ascontiguousarray(X), *results)
    return results
