"""What the vector-Jacobian products of every kind of module share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array
from .slabs import Slab, within

Cotangents: TypeAlias = tuple[Any, ...]
Wanted: TypeAlias = Sequence[bool] | None


def asked(wanted: Wanted, count: int) -> Sequence[bool]:
    """For each of so many cotangents, whether it is wanted."""
    if wanted is None:
        return (True,) * count
    if len(wanted) != count:
        raise ValueError(f"wanted has {len(wanted)} entries, for {count} cotangents")
    return wanted


def chosen(wanted: Wanted, makers: Iterable[Callable[[], Any]]) -> Cotangents:
    """Each cotangent that is wanted, and None for the others."""
    makers = [*makers]
    pairs = zip(makers, asked(wanted, len(makers)), strict=True)
    with np.errstate(all="ignore"):
        return tuple(make() if is_wanted else None for make, is_wanted in pairs)


def weighted(weight: Any, values: Any) -> Any:
    """The product, where a weight of zero wins over an infinite value."""
    try:
        with np.errstate(invalid="raise"):
            return weight * values
    except FloatingPointError:
        with np.errstate(invalid="ignore"):
            return np.where(weight == 0, 0, weight * values)


def scaled(weight: Any, values: Array) -> Array:
    """A weight of zero also wins over NaN, which stands for a slope that does not exist."""
    return np.where(weight == 0, 0, weight * values)


def less(x: Array, y: Array) -> Any:
    """x - y, where equal infinities cancel."""
    try:
        with np.errstate(invalid="raise"):
            return x - y
    except FloatingPointError:
        with np.errstate(invalid="ignore"):
            return np.where(x == y, 0, x - y)


def to_parameter(weight: Any, change: Array, parameter: Any) -> Any:
    """The cotangent of a parameter, in float64, where `change` is a result's derivative in it."""
    if type(parameter) is float or not np.ndim(parameter):
        total = np.add.reduce(weight * change, None, float)
        return total if total == total else scaled(weight, change).sum(dtype=float)
    return like(scaled(weight, change).astype(float, copy=False), parameter)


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


def added_up(
    parts: Iterable[tuple[Slab, Sequence[Any]]], shapes: Sequence[tuple[int, ...]], dtype: Any
) -> Cotangents:
    """From each slab and its cotangents, so that none is ever held in the broadcast shape.

    The first cotangents are those of arrays with these shapes. A slab has a slice for every axis.
    """
    totals: list[Any] = []
    with np.errstate(all="ignore"):
        for slab, found in parts:
            totals = totals or [
                None if part is None else np.zeros(shapes[k]) if k < len(shapes) else 0
                for k, part in enumerate(found)
            ]
            for k, part in enumerate(found):
                if part is not None and k < len(shapes):
                    place = totals[k][*within(slab, shapes[k]), ...]
                    place += like(part, place)
                elif part is not None:
                    totals[k] = totals[k] + part
        return tuple(
            total if total is None or k >= len(shapes) else total.astype(dtype, copy=False)
            for k, total in enumerate(totals)
        )
