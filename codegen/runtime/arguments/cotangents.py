"""What the vector-Jacobian products of every kind of module share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array

Cotangents: TypeAlias = tuple[Any, ...]
Wanted: TypeAlias = Sequence[bool] | None


def chosen(wanted: Wanted, makers: Iterable[Callable[[], Any]]) -> Cotangents:
    """Each cotangent that is wanted, and None for the others."""
    makers = [*makers]
    if wanted is not None and len(wanted) != len(makers):
        raise ValueError(f"wanted has {len(wanted)} entries, for {len(makers)} cotangents")
    with np.errstate(all="ignore"):
        return tuple(
            make() if wanted is None or wanted[k] else None for k, make in enumerate(makers)
        )


def weighted(weight: Any, values: Any) -> Any:
    """The product, where a weight of zero wins over an infinite value."""
    try:
        with np.errstate(invalid="raise"):
            return weight * values
    except FloatingPointError:
        with np.errstate(invalid="ignore"):
            return np.where(weight == 0, 0, weight * values)


def like(cotangent: Array, array: Array) -> Any:
    """Summed over the axes along which `array` was broadcast."""
    if cotangent.shape == array.shape:
        return cotangent
    shape = (1,) * (cotangent.ndim - array.ndim) + array.shape
    axes = tuple(k for k, size in enumerate(shape) if size == 1)
    return cotangent.sum(axes, float).astype(cotangent.dtype).reshape(array.shape)


def fitted(v: Array, shape: tuple[int, ...]) -> Array:
    """The cotangent v, spread over a result of this shape."""
    try:
        return v if v.shape == shape else np.broadcast_to(v, shape)
    except ValueError:
        raise ValueError(f"v has shape {v.shape}, but the result has shape {shape}") from None
