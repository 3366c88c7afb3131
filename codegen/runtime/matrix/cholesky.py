"""The divergence of -log det, with or without a matrix fraction, from two Cholesky factors.

With W Q Wᵀ = I, S = W(P - Q)Wᵀ and I + S = CCᵀ, the divergence is the sum of the squares below C's
diagonal and of the scalar divergences of its pivots 1 + e from 1. Nothing cancels in it.
"""

from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import register_jitable

from ..arrays import Array
from ..native import compiled
from .stacks import ENTRY, WIDTH, Entry, beats_lapack, lanewise, measured, workspace
from .symmetric import times

_LEAF = 32  # the order at which a triangle is no longer cut in two


class Parts(NamedTuple):
    """One for each pair. With r = (hp - hq) - (P - Q)Q⁻¹hq:"""

    squares: Array  # of C below its diagonal
    fraction: Array  # rᵀP⁻¹r
    undiminished: Array  # the same for hp - hq, against which r may have cancelled
    condition: Array  # Σ Qⱼⱼ(Q⁻¹)ⱼⱼ, which no scaling of the coordinates changes
    spread: Array  # Σ (1 + |Sⱼⱼ|)((I + S)⁻¹)ⱼⱼ
    skew: Array  # the largest asymmetry, over the diagonal beside it


def _enter(pij: Entry, pji: Entry, qij: Entry, qji: Entry) -> None:
    """Q's symmetric part in place of its lower triangle, and that of P - Q in place of P."""
    gap = ((pij.get() - qij.get()) + (pji.get() - qji.get())) * 0.5
    qij.set((qij.get() + qji.get()) * 0.5)
    pij.set(gap)
    pji.set(gap)


def _skew(most: Entry, ij: Entry, ji: Entry, ii: Entry, jj: Entry) -> None:
    skew = abs(ij.get() - ji.get()) / (ii.get() + jj.get())
    most.set(skew.where(most.get() < skew, most.get()))


_entered, _skewed = lanewise(_enter), lanewise(_skew)
_less = lanewise(lambda out, x, y: out.set((-x.get()).muladd(y.get(), out.get())))
_scale = lanewise(lambda out, x: out.set(out.get() * x.get()))
_root = lanewise(lambda out, x, y: out.set(x.get().like(1) / (x.get() + y.get()).sqrt()))
_size = lanewise(lambda out, x, y: out.set(abs(x.get()) + y.get()))


@register_jitable
def _factor(a: int, w: int, n: int, shift: int, condition: int, scratch: int) -> None:
    """Factor A + shift·I in place, and invert the factor into w, which holds zeros. The diagonal
    is left with the pivots less the shift."""
    row, diagonal = n * ENTRY, (n + 1) * ENTRY
    for j in range(n):
        _size(scratch + j * ENTRY, a + j * diagonal, shift)
    for j in range(n):
        pivot = w + j * diagonal
        _root(pivot, a + j * diagonal, shift)
        for k in range(j):
            _scale(w + j * row + k * ENTRY, pivot)
        for i in range(j + 1, n):
            lead = a + i * row + j * ENTRY
            _scale(lead, pivot)
            for k in range(j + 1, i + 1):
                _less(a + i * row + k * ENTRY, lead, a + k * row + j * ENTRY)
            for k in range(j + 1):
                _less(w + i * row + k * ENTRY, lead, w + j * row + k * ENTRY)
        for k in range(j + 1):
            _less(scratch + (n + k) * ENTRY, w + j * row + k * ENTRY, w + j * row + k * ENTRY)
    for k in range(n):
        _less(condition, scratch + k * ENTRY, scratch + (n + k) * ENTRY)


@register_jitable
def _apply(out: int, w: int, x: int, n: int, count: int) -> None:
    """out -= W x in the first `count` entries, for a lower triangle W."""
    for k in range(count):
        for i in range(k, count):
            _less(out + i * ENTRY, w + (i * n + k) * ENTRY, x + k * ENTRY)


def side_by_side(first: Any, second: Any, sign: float, parts: Any, excess: Any) -> None:
    """Rows hold d entries of h, where d is n or 0, and then those of sign·P or sign·Q."""
    count, n = excess.shape
    d, row, square = first.shape[1] - n * n, n * ENTRY, n * n * ENTRY
    space = workspace(6 * n * n + 11 * n + 8)
    p = np.int64(space.ctypes.data)
    q, w, y, s, c = p + square, p + 2 * square, p + 3 * square, p + 4 * square, p + 5 * square
    h = c + square  # hp - hq, hq, then -W times each, C⁻¹ times two, and room for `_factor`
    sums = h + 11 * row
    zero, one = sums + 6 * ENTRY, sums + 7 * ENTRY
    for start in range(0, count, WIDTH):
        space[2 * n * n :], space[-1] = 0, 1
        for m in range(min(WIDTH, count - start)):
            at_p, at_q = min(start + m, len(first) - 1), min(start + m, len(second) - 1)
            for k in range(d):
                space[6 * n * n + k, m] = first[at_p, k] - second[at_q, k]
                space[6 * n * n + n + k, m] = second[at_q, k]
            for k in range(n * n):
                space[k, m] = sign * first[at_p, d + k]
                space[n * n + k, m] = sign * second[at_q, d + k]
        for i in range(n):
            for j in range(i):
                for x in (p, q):
                    ij, ji = x + i * row + j * ENTRY, x + j * row + i * ENTRY
                    _skewed(sums + 5 * ENTRY, ij, ji, x + i * (row + ENTRY), x + j * (row + ENTRY))
        for i in range(n):
            for j in range(i + 1):
                ij, ji = i * row + j * ENTRY, j * row + i * ENTRY
                _entered(p + ij, p + ji, q + ij, q + ji)
        _factor(q, w, n, zero, sums + 3 * ENTRY, h + 6 * row)
        for i in range(n):
            for k in range(i + 1):
                for j in range(i + 1):
                    _less(y + i * row + j * ENTRY, w + i * row + k * ENTRY, p + k * row + j * ENTRY)
            _apply(s + i * row, w, y + i * row, n, i + 1)
        if d:
            _apply(h + 2 * row, w, h, n, n)
            _apply(h + 3 * row, w, h + row, n, n)
            _apply(h + 10 * row, w, h, n, n)
            for k in range(n):
                for i in range(n):
                    ik = s + max(i, k) * row + min(i, k) * ENTRY
                    _less(h + 2 * row + i * ENTRY, ik, h + 3 * row + k * ENTRY)
        _factor(s, c, n, one, sums + 4 * ENTRY, h + 8 * row)
        if d:
            _apply(h + 4 * row, c, h + 2 * row, n, n)
            _apply(h + 5 * row, c, h + 10 * row, n, n)
        for i in range(n):
            for j in range(i):
                _less(sums, s + i * row + j * ENTRY, s + i * row + j * ENTRY)
            for k in (1, 2):
                _less(
                    sums + k * ENTRY, h + (3 + k) * row + i * ENTRY, h + (3 + k) * row + i * ENTRY
                )
        for m in range(min(WIDTH, count - start)):
            for k in range(6):
                parts[k, start + m] = abs(space[len(space) - 8 + k, m])
            for i in range(n):
                excess[start + m, i] = space[4 * n * n + i * (n + 1), m]


@cache
def _side_by_side() -> Any:
    rows, table = types.Array(types.float64, 2, "C", readonly=True), types.float64[:, ::1]
    return compiled(side_by_side, (rows, rows, types.float64, table, table), entry=True)


def _invert(L: Array) -> Array:
    """In place. NumPy has no triangular solver."""
    if (n := L.shape[-1]) <= _LEAF:
        L[:] = np.tril(np.linalg.inv(L))
        return L
    top, bottom = _invert(L[:, : n // 2, : n // 2]), _invert(L[:, n // 2 :, n // 2 :])
    L[:, n // 2 :, : n // 2] = -(bottom @ L[:, n // 2 :, : n // 2]) @ top
    return L


def _by_lapack(first: Array, second: Array, sign: float, n: int) -> tuple[Parts, Array]:
    d = first.shape[1] - n * n

    def condition(diagonal: Array, W: Array) -> Any:
        return np.vecdot(diagonal, np.einsum("kij,kij->kj", W, W))

    gap = first - second
    (Q, size, skew), (G, apart, more) = (
        measured(x[:, d:].reshape(-1, n, n)) for x in (second, gap)
    )
    Q *= sign
    G *= sign
    W = _invert(np.linalg.cholesky(Q))
    S = W @ G @ W.mT
    own = np.einsum("kii->ki", S).copy()
    np.einsum("kii->ki", S)[:] += 1
    C = np.linalg.cholesky(S)
    pivots = np.einsum("kii->ki", C).copy()
    np.einsum("kii->ki", C)[:], np.einsum("kii->ki", S)[:] = 0, own
    squares = np.vecdot(C, C)
    np.einsum("kii->ki", C)[:] = pivots
    C, moved = _invert(C), times(W[..., :d], gap[:, :d])
    drift = times(C, moved - times(S, times(W[..., :d], second[:, :d])))
    forms = [np.vecdot(x, x) for x in (drift, times(C, moved))]
    conditions = condition(np.einsum("kii->ki", Q), W), condition(1 + abs(own), C)
    skews = np.where(apart < np.inf, (2 * skew + more) / size, np.nan)
    return Parts._make([squares.sum(-1), *forms, *conditions, skews]), own - squares


def factored(first: Array, second: Array, sign: float, n: int) -> tuple[Parts, Array] | None:
    """The parts and each e, for rows as in `side_by_side`. None if LAPACK fails."""
    if beats_lapack(count := max(len(first), len(second)), n):
        parts, excess = np.empty((6, count)), np.empty((count, n))
        _side_by_side()(*map(np.ascontiguousarray, (first, second)), sign, parts, excess)
        return Parts(*parts), excess
    with suppress(np.linalg.LinAlgError):
        return _by_lapack(first, second, sign, n)
    return None
