"""Small pieces of algebra on stacks of symmetric matrices."""

from typing import Any, NamedTuple

import numpy as np

from ..arguments.arrays import Array
from .compensated import double_product, fine_product

EPS = 2.0**-52
CRAMPED = 2.0**-8  # an eigenvalue this near an end, for the matrix's size, has lost digits


class Spectrum(NamedTuple):
    x: Array
    values: Array
    vectors: Array  # in columns
    lost: Any = 0.0  # further digits of x
    noise: Any = 0.0  # of the entries, as shown by eigenvalues that had to be moved to an end

    def solved(self, r: Array) -> Any:
        """x⁻¹r, with one step of iterative refinement."""

        def rough(r: Array) -> Any:
            return times(self.vectors, times(self.vectors.mT, r) / self.values)

        found = rough(r)
        return found + rough(residual(r, self.x, found, self.lost))

    def form(self, r: Array) -> Any:
        """rᵀx⁻¹r. An error in m = x⁻¹r cancels to first order."""
        m = self.solved(r)
        rest = np.vecdot(m, residual(r, self.x, m, self.lost))
        return fine_product((columns(r), 0), (rows(m), 0))[..., 0, 0] + rest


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


def sensitivities(X: Array, V: Array) -> Any:
    """|v|ᵀ|X||v| for each column v: how far vᵀXv can move, for a relative change of X's entries."""
    return np.einsum("...ij,...ij->...j", abs(V), abs(X) @ abs(V))


def outer(u: Array, v: Array) -> Any:
    return symmetric_part(rows(u) * columns(v))


def residual(h: Array, T: Array, m: Array, lost: Any = 0.0) -> Any:
    """h - (T + lost)m, however much cancels."""
    high, low = double_product((columns(m), 0), (symmetric_part(T), lost))
    return (h - high[..., 0, :]) - low[..., 0, :]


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
