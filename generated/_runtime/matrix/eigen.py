# Written by bregkit; do not edit. Digest of the lines below: 44100a720705ec1e3554
# mypy: ignore-errors
"""Eigenvalues that are right to their own last digits, however the coordinates are scaled.

For approximate eigenvectors V, the matrix VᵀXV is nearly diagonal, and a compensated product gives
each of its entries accurately. So it can be diagonalised without disturbing the small eigenvalues.
"""

from typing import Any

import numpy as np

from ..arguments.arrays import Array
from .compensated import fine_product, two_parts
from .stacks import WIDTH, beats_lapack, jacobi
from .symmetric import CRAMPED, EPS, columns, diagonal, rows, sensitivities

_SMALL_ANGLE = 2.0**-30  # its square is far below the rounding
_SETTLED = 2.0**-20  # a coupling that one more correction removes
_PASSES = 64  # each gains over 40 bits of the range of the floats
_RUN = 1 << 24  # the work between two looks at signals, in units of the order cubed


def eigenpairs(X: Array, size: Array) -> tuple[Array, Array]:
    """Of a stack with entries of about `size`, to within a rounding of that size."""
    count, n = X.shape[:2]
    by_jacobi, step = beats_lapack(count, n), max(_RUN // (n + 8) ** 3, 1)
    if by_jacobi:
        step = -(-step // WIDTH) * WIDTH

    def part(run: slice) -> tuple[Array, Array]:
        return jacobi(X[run], size[run]) if by_jacobi else np.linalg.eigh(X[run])

    if count <= step:
        return part(slice(None))
    values, vectors = np.empty(X.shape[:-1]), np.empty(X.shape)
    for start in range(0, count, step):
        run = slice(start, start + step)
        values[run], vectors[run] = part(run)
    return values, vectors


def least_diagonal(X: Array) -> Any:
    """The smallest magnitude on the diagonal other than zero, or else that of the largest entry."""
    own = abs(diagonal(X))
    least = own.min(-1, keepdims=True, where=own > 0, initial=np.inf)
    return np.minimum(least, abs(X).max((-2, -1))[..., None])


def _congruent(V: Array, images: Array) -> Any:
    """VᵀXV from XV. An entry is as accurate as its column is small."""
    B = V.mT @ images
    own = abs(diagonal(B))
    return np.where(columns(own) <= rows(own), B, B.mT)


def _clusters(values: Array, coupled: Array) -> list[Array]:
    """The indices of each run of eigenvalues that coupled pairs span, the largest first."""
    order, places = values.argsort(), np.arange(len(values))
    partners = np.where(coupled[np.ix_(order, order)], places, 0).max(1)
    ends = np.flatnonzero(np.maximum.accumulate(partners) <= places) + 1
    starts = np.append(0, ends[:-1])
    runs = [order[start:end] for start, end in zip(starts, ends, strict=True) if end > start + 1]
    return [run[np.argsort(-abs(values[run]))] for run in runs]


def _of_block(B: Array) -> tuple[Array, Array]:
    values, V = np.linalg.eigh(B := np.tril(B) + np.tril(B, -1).T)
    if abs(values).min() < CRAMPED * abs(values).max():
        return _corrected(B, 0, values, V)[:2]
    return values, V


def _corrected(
    X: Array, lost: Any, values: Array, V: Array, floors: Any = 0.0
) -> tuple[Array, Array, Array]:
    """One step of Ogita and Aishima's refinement, with each cluster solved in the same way,
    unless it lies below `floors`. The third result is what coupled the old eigenvectors."""
    unit, small = np.eye(len(X)), abs(values) < CRAMPED * abs(values).max()
    images = X @ V
    images[:, small] = fine_product((X, lost), (V[:, small], 0))
    B, defect = _congruent(V, images), unit - V.T @ V
    own = diagonal(B)
    gaps = columns(own) - rows(own)
    coupling = abs(B) * (1 - unit) + abs(defect) * np.maximum(rows(abs(own)), columns(abs(own)))
    apart = coupling < _SMALL_ANGLE * abs(gaps)
    turn = np.where(apart, (B + defect * columns(own)) / gaps, defect / 2)
    B = B + B @ turn
    B, V = B + turn.T @ B, V + V @ turn
    values, roots = diagonal(B).copy(), np.sqrt(abs(own))
    coupled = ~apart & (abs(B) > 64 * EPS * rows(roots) * columns(roots))
    floors = np.broadcast_to(np.sqrt(floors), values.shape)
    for cluster in _clusters(values, coupled & rows(small) & columns(small)):
        block = B[np.ix_(cluster, cluster)]
        if (abs(block) > np.outer(floors[cluster], floors[cluster])).any():
            values[cluster], W = _of_block(block)
            V[:, cluster] = V[:, cluster] @ W
    return values, V, coupling


def _refined(X: Array, lost: Any, values: Array, V: Array, noise: float) -> tuple[Array, Array]:
    """One matrix, by matrix products and LAPACK. It takes one pass, unless the coordinates differ
    so much in scale that LAPACK's eigenvectors say nothing of the smallest."""
    least, share = least_diagonal(X), EPS**0.5 if noise else EPS
    for _ in range(_PASSES):
        floors = noise * sensitivities(X, V) if noise else 0
        values, V, coupling = _corrected(X, lost, values, V, floors)
        # What each eigenvalue must be accurate against, if it is all but zero.
        sizes = np.maximum(abs(values), share * np.maximum(sensitivities(X, V), least))
        if sizes.min() >= CRAMPED * EPS * sizes.max():
            break
        if (coupling <= _SETTLED * rows(np.sqrt(sizes)) * columns(np.sqrt(sizes))).all():
            break
    return values, V


def polished(
    X: Array, lost: Any, values: Array, V: Array, size: Array, by_jacobi: bool, noise: float
) -> tuple[Array, Array]:
    """From the `eigenpairs` of a stack, those of X + lost. Eigenvalues below `noise` times their
    sensitivities need not be told apart."""
    scale = np.ldexp(1.0, np.minimum(960 - np.frexp(size)[1], 1000))  # no error term underflows
    X, lost = X * scale[:, None, None], lost * scale[:, None, None] if np.ndim(lost) else 0
    if by_jacobi:
        values, turn = jacobi(_congruent(V, fine_product((X, lost), (V, 0))), size * scale)
        return values / scale[:, None], V @ turn
    values, V = values * scale[:, None], V.copy()
    for k in range(len(X)):
        values[k], V[k] = _refined(X[k], lost[k] if np.ndim(lost) else 0, values[k], V[k], noise)
    return values / scale[:, None], V


def resolved(
    X: Array, lost: Any, values: Array, V: Array, end: float, by_jacobi: bool
) -> tuple[Array, Array]:
    """The eigenvectors next to an end other than zero, told apart by their distances from it."""
    near, unit = abs(values - end) < CRAMPED * abs(end), np.eye(X.shape[-1])
    shifted, rest = two_parts(X, end * unit)
    B = _congruent(V, fine_product((shifted, rest + lost), (V, 0)))
    if by_jacobi:
        B = np.where(rows(near) & columns(near), B, 0)
        distances, turn = jacobi(B, abs(B).max((-2, -1)))
        return np.where(near, end + distances, values), V @ turn
    for k in np.flatnonzero(near.any(-1)):
        distances, turn = _of_block(B[k][np.ix_(near[k], near[k])])
        values[k, near[k]], V[k][:, near[k]] = end + distances, V[k][:, near[k]] @ turn
    return values, V
