"""Finite cotangents at the boundary of a domain, for the frameworks' chain rule.

An entropy has an infinite slope at p = 0. If p comes from a softmax with a mask, the framework
multiplies that by zero and gets NaN, although the whole chain has a derivative. The slope just
inside the domain is finite, and so gives that derivative.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bregkit.generated._runtime.api.arguments import Array

_POINTS = ("p", "q", "y")  # the arguments that lie in the domain
_ROUNDINGS = 16  # an eigenvalue within a few roundings of an end counts as that end
Move = Callable[[Array], Array]


def _entry_moves() -> Iterator[Move]:
    def towards(x: Array, side: Any) -> Array:
        # Subnormal numbers are slow, but one that is given must stay, or an overflow would vanish.
        step = np.where(np.isfinite(x) & (x != 0), abs(np.spacing(x)), np.finfo(x.dtype).tiny)
        return np.asarray(x + step * np.asarray(side, x.dtype))

    yield lambda x: towards(x, np.sign(np.where(np.isfinite(x), x, 0).mean() - x))
    yield lambda x: towards(x, 1)
    yield lambda x: towards(x, -1)


def _matrix_moves() -> Iterator[Move]:
    def shifted(X: Array, side: int) -> Array:
        info, n = np.finfo(X.dtype), X.shape[-1]
        size = np.linalg.matrix_norm(X, keepdims=True)
        step = np.fmax(_ROUNDINGS * info.eps * size, info.tiny / info.eps)
        return np.asarray(X + side * step * np.eye(n, dtype=X.dtype))

    def shrunk(X: Array) -> Array:
        """Towards the mean eigenvalue, for a matrix that has eigenvalues at both ends."""
        n = X.shape[-1]
        mean = np.linalg.trace(X)[..., None, None] / n * np.eye(n, dtype=X.dtype)
        return np.asarray(X + _ROUNDINGS * n * np.finfo(X.dtype).eps * (mean - X))

    yield from (lambda X: shifted(X, 1), lambda X: shifted(X, -1), shrunk)


def _unmasked(x: Array) -> Array:
    """A loss has an infinite slope in its target where θ is masked."""
    return np.where(np.isneginf(x), -np.sqrt(np.finfo(x.dtype).max), x)


def from_inside(
    product: Callable[[Sequence[Array]], Sequence[Any]],
    names: Sequence[str],
    arrays: Sequence[Array],
    of_matrices: bool,
    is_tangent: bool,
) -> list[Any]:
    """`product(arrays)`, a tangent or cotangents, with what is not finite taken just inside.

    The domain's ends are not known here, so a few directions are tried. An overflow, or the NaN of
    an input, is still there after any of them.
    """
    found, points = [*product(arrays)], [name.rstrip("_") in _POINTS for name in names]

    def is_lost(k: int) -> bool:
        return found[k] is not None and not np.isfinite(found[k]).all()

    results = [any(points)] if is_tangent else points
    if not (lost := [k for k, is_point in enumerate(results) if is_point and is_lost(k)]):
        return found
    dtype = found[lost[0]].dtype
    for move in _matrix_moves() if of_matrices else _entry_moves():
        with suppress(ValueError), np.errstate(all="ignore"):  # it has left the domain
            typed = (x if x.dtype.kind == "f" else x.astype(dtype) for x in arrays)
            pairs = zip(typed, points, strict=True)
            inside = product([move(x) if is_point else _unmasked(x) for x, is_point in pairs])
            for k in lost:
                kept = np.isfinite(found[k]) | ~np.isfinite(inside[k])
                if of_matrices and kept.shape[-2:] == arrays[0].shape[-2:]:
                    # only the whole matrix is right along the boundary
                    kept = kept.all((-2, -1), keepdims=True)
                found[k] = np.where(kept, found[k], inside[k])
        if not (lost := [*filter(is_lost, lost)]):
            break
    return found
