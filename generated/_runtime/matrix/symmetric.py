# Written by bregkit; do not edit. Digest of the lines below: 41aa7bd920f0ff4d8e88
# mypy: ignore-errors
"""Symmetric matrices: their checks, and eigenvalues that keep their digits next to an end."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from .stacks import beats_lapack, jacobi, measured

EPS = 2.0**-52
_POLISHED = 96  # beyond this order, Jacobi's method is slow even on a nearly diagonal matrix
CRAMPED = 2.0**-8  # an eigenvalue this near an end, for the matrix's size, has lost digits


class Spectrum(NamedTuple):
    x: Array
    values: Array
    vectors: Array  # in columns

    def solved(self, r: Array) -> Any:
        return times(self.vectors, times(self.vectors.mT, r) / self.values)

    def form(self, r: Array) -> Any:
        """rᵀx⁻¹r"""
        return (times(self.vectors.mT, r) ** 2 / self.values).sum(-1)


class Interval(NamedTuple):
    """Where eigenvalues must lie."""

    lo: float = -np.inf
    hi: float = np.inf
    text: str = "(-oo, oo)"


def first(name: str, wrong: Any) -> tuple[str, tuple[int, ...]]:
    """The first wrong matrix: its name with its index in the batch, and that index."""
    index = tuple(map(int, np.argwhere(wrong)[0]))
    return f"{name}{[*index]}" if index else name, index


def finite(name: str, x: Array) -> Array:
    if (wrong := np.isinf(x)).any():
        which, index = first(name, wrong)
        raise ValueError(f"{which} = {x[index]} is not finite")
    return x


def symmetric_part(X: Array) -> Any:
    return (half := X * 0.5) + half.mT


def rows(values: Array) -> Array:
    return values[..., :, None]


def columns(values: Array) -> Array:
    return values[..., None, :]


def diagonal(M: Array) -> Array:
    return np.diagonal(M, 0, -2, -1)


def with_diagonal(M: Array, values: Array) -> Array:
    return np.where(np.eye(M.shape[-1], dtype=bool), rows(values), M)


def seen(p: Spectrum, u: Array) -> Any:
    """u in the eigenvectors of p."""
    return p.vectors.mT @ u @ p.vectors


def two_parts(p: Array, q: Array) -> tuple[Array, Array]:
    """p - q, and what its rounding lost."""
    difference = p - q
    taken = p - difference
    return difference, (p - (difference + taken)) + (taken - q)


def outer(u: Array, v: Array) -> Any:
    return symmetric_part(rows(u) * columns(v))


def checked(name: str, X: Array, eps: float) -> tuple[Array, Array]:
    """The symmetric parts in one stack, and their sizes. A matrix with a NaN has that size."""
    stack, size, skew = measured(X.reshape(-1, *X.shape[-2:]))
    if (wrong := size == np.inf).any():
        raise ValueError(f"{first(name, wrong.reshape(X.shape[:-2]))[0]} has an infinite entry")
    if (wrong := skew > eps**0.5 * size).any():
        which, index = first(name, wrong.reshape(X.shape[:-2]))
        M = X[index]
        i, j = np.unravel_index(abs(M - M.T).argmax(), M.shape)
        raise ValueError(
            f"{which} is not symmetric: it has {M[i, j]} at [{i}, {j}] and {M[j, i]} at [{j}, {i}]"
        )
    return stack, size


def product_parts(A: Array, B: Array) -> tuple[Array, Array]:
    """A @ B as an exact product of leading digits, and a rest some 2²⁰ times smaller."""
    bits = (53 - A.shape[-1].bit_length()) // 2

    def leading(X: Array, axis: int) -> Any:
        shift = bits - np.frexp(abs(X).max(axis, keepdims=True))[1]
        return np.ldexp(np.rint(np.ldexp(X, shift)), -shift)

    top, left = leading(A, -1), leading(B, -2)
    return top @ left, top @ (B - left) + (A - top) @ B


def fine_product(A: Array, B: Array) -> Any:
    """A @ B, to full precision even if six digits cancel."""
    return np.add(*product_parts(A, B))


def _polished(X: Array, lost: Any, V: Array, size: Array) -> tuple[Array, Array]:
    """VᵀXV is nearly diagonal, so Jacobi's method finds each eigenvalue to its own last digits."""
    B = V.mT @ (fine_product(X, V) + (0 if lost is None else lost @ V))
    own = diagonal(B)
    if X.shape[-1] > _POLISHED:
        return own, V
    # An entry is as accurate as its column is small.
    B = np.where(abs(columns(own)) <= abs(rows(own)), B, B.mT)
    values, turn = jacobi(B, size)
    return values, V @ turn


def _outside(which: str, value: float, interval: Interval) -> ValueError:
    end, side = (interval.lo, 0) if value < interval.lo else (interval.hi, -1)
    fault = "has an eigenvalue outside the domain"
    if end == 0:
        fault = f"is not {'negative' if side else 'positive'} definite"
        fault += " or semidefinite" * (interval.text[side] in "[]")
    return ValueError(f"{which} {fault}: its eigenvalue {value:.6g} is not in {interval.text}")


def spectrum(name: str, X: Array, eps: float, interval: Interval, lost: Any = None) -> Spectrum:
    """`eps` is that of the type in which the entries were rounded; `lost` has further digits."""
    (stack, size), n = checked(name, X, eps), X.shape[-1]
    by_lapack = not beats_lapack(len(stack), n)
    values, vectors = np.linalg.eigh(stack) if by_lapack else jacobi(stack, size)
    lo, hi, text = interval
    reach = max(CRAMPED * EPS / eps, 8 * n * eps + 64 * n * n * EPS) * size[:, None]
    if len(near := np.unique(np.nonzero((values < lo + reach) | (values > hi - reach))[0])):
        M, lost = stack[near], None if lost is None else lost.reshape(stack.shape)[near]
        found, V = _polished(M, lost, vectors[near], size[near])
        norm = abs(found).max(-1, keepdims=True)
        if (wrong := np.maximum(lo - found, found - hi) > 8 * n * eps * norm).any():
            among = np.isin(np.arange(len(stack)), near[wrong.any(-1)]).reshape(X.shape[:-2])
            raise _outside(first(name, among)[0], found[wrong][0], interval)
        # What a rounding of each entry can do to each eigenvalue, and LAPACK's own noise.
        moved = 4 * (abs(V) * (abs(M) @ abs(V))).sum(-2)
        noise = by_lapack * (n * EPS) ** 2 * norm
        to_lo, to_hi = (moved * (eps if text[k] in "[]" else EPS) + noise for k in (0, -1))
        values[near] = np.where(found <= lo + to_lo, lo, np.where(found >= hi - to_hi, hi, found))
        vectors[near] = V
    if (spoilt := np.isnan(size)).any():
        values[spoilt], vectors[spoilt] = np.nan, np.nan
    return Spectrum(X, values.reshape(X.shape[:-1]), vectors.reshape(X.shape))


def definite(name: str, X: Array, eps: float, sign: float = 1) -> Spectrum:
    """The spectrum of a matrix that must not be singular either."""
    interval = Interval(0, np.inf, "(0, oo)") if sign > 0 else Interval(-np.inf, 0, "(-oo, 0)")
    found = spectrum(name, X, eps, interval)
    if (wrong := (found.values == 0).any(-1)).any():
        kind = "positive" if sign > 0 else "negative"
        raise ValueError(f"{first(name, wrong)[0]} is not {kind} definite: it is singular")
    return found


def sandwich(V: Array, M: Array) -> Any:
    """V M Vᵀ, exactly symmetric. An infinite M reaches the entries that it has a share in."""
    if not (infinite := np.isinf(M)).any():
        return symmetric_part(V @ M @ V.mT)
    share = sandwich(V, np.where(infinite, np.sign(M), 0))
    finite = sandwich(V, np.where(infinite, 0, M))
    return np.where(abs(share) > 8 * V.shape[-1] * EPS, share * np.inf, finite)


def composed(V: Array, values: Array) -> Any:
    """The matrix with these eigenvectors and eigenvalues."""
    if not np.isinf(values).any():
        return symmetric_part((V * columns(values)) @ V.mT)
    return sandwich(V, with_diagonal(np.zeros(V.shape), values))


def times(M: Array, u: Array) -> Any:
    return (M @ u[..., None])[..., 0]
