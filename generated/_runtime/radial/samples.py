# Written by bregkit; do not edit. Digest of the lines below: 84606d8b8003038b0c02
# mypy: ignore-errors
"""Points and their weights, checked."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arguments.arrays import Array, Inexact, floats, inexact
from ..arguments.labels import align, labels
from ..arguments.parameters import Varying
from ..compiler.native import cached_property
from ..formulas.integers import double_words
from ..numbers.big import Big
from .radial import BITS
from .scales import ONE, largest


class Batched(Varying):
    """An argument has batch axes. An emitted function catches this, as it does `Varying`."""


def require_one(name: str, batch_axes: int) -> None:
    if batch_axes > 0:
        raise Batched(f"{name} has batch axes, which are not taken here")


def label_axes(classes: Any) -> int:
    """A tuple is one label, and a data frame is no batch."""
    if hasattr(classes, "__array__"):
        return 1 if labels(classes) else np.ndim(classes)
    is_nested = (
        isinstance(classes, list | tuple) and classes and not isinstance(classes[0], Hashable)
    )
    return np.asarray(classes, object).ndim if is_nested else 1


class Rescaled(np.ndarray[Any, Any]):
    """Points in other units, with what rounding took from them, and the labels of their rows.

    `by_columns` gets an objective's derivative in the logarithm of each column's factor, where
    that would cancel as a sum over the cotangents of the points.
    """

    rest: Array | None = None
    by_columns: Callable[[Array], object] | None = None
    axes: Sequence[Any] = ()
    iloc = None  # with `axes`, what `labels` looks for

    @classmethod
    def of(cls, rounded: Array, rest: Array | None, axes: Sequence[Any]) -> Rescaled:
        points = rounded.view(cls)
        points.rest, points.axes = rest, axes
        return points


class Sample:
    """Points as rows, perhaps followed by their `remainders`, with weights or None."""

    def __init__(self, x: Array, weights: Array | None = None) -> None:
        self.x, self.weights = x, weights

    @cached_property
    def total(self) -> Big:
        if self.weights is None:
            return Big(len(self.x), 0, BITS)
        if not math.isfinite(rough := float(self.weights.sum())):
            return ONE.like(rough)
        terms = self.weights.tolist()
        return ONE.like(high := math.fsum(terms)) + math.fsum([*terms, -high])

    @property
    def column(self) -> Array:
        return np.ones((len(self.x), 1)) if self.weights is None else self.weights[:, None]

    @property
    def columns(self) -> int:
        """Of weights."""
        return 1 if self.weights is None else self.weights[0].size

    @cached_property
    def largest(self) -> float:
        """The size of the largest coordinate, or NaN."""
        return largest(self.x)

    def smallest(self, d: int) -> float:
        """That of the smallest one but 0."""
        return float((sizes := abs(self.x[:, :d])).min(initial=np.inf, where=sizes > 0))

    def table(self, dtype: np.dtype[Any], extras: Array | None) -> Array:
        parts = [part for part in (self.x, extras, self.weights) if part is not None]
        table = np.column_stack(parts) if len(parts) > 1 else self.x
        return table.astype(dtype, copy=False)


def checked_weights(name: str, given: ArrayLike, count: int) -> Array:
    weights = floats((name,), (given,), exact=False)[1][0].astype(float)
    require_one(name, 0 if labels(given) else weights.ndim - 1)
    if weights.shape != (count,):
        raise ValueError(f"{name} has shape {weights.shape}, but there are {count} samples")
    if (bad := np.flatnonzero((weights < 0) | np.isinf(weights))).size:
        raise ValueError(f"{name}[{bad[0]}] = {weights[bad[0]]} is outside [0, oo)")
    if not weights.any():
        raise ValueError(f"{name} are all zero")
    return np.ldexp(weights, -np.frexp(weights.max())[1])  # type: ignore[no-any-return]


def remainders(name: str, x: Array) -> Array | None:
    """What rounding to float64 takes from integers such as times in nanoseconds, if anything."""
    if inexact(x) is None:
        return None
    if x.dtype == object and max(abs(n) for n in x.flat if type(n) is int) >> 106:
        raise Inexact(f"{name} has an integer of more than 106 bits: subtract a common origin")
    return double_words(x.ravel())[1].reshape(x.shape)  # type: ignore[no-any-return]


def in_parts(rounded: Array, rest: Array | None) -> Array:
    """Rows of floats, followed by their remainders."""
    return np.hstack(
        [rounded, np.zeros_like(rounded) if rest is None else rest.reshape(rounded.shape)]
    )


def by_columns(names: Sequence[str], first: Any, second: Any, fixed: bool = False) -> Any:
    """`second` with its columns in the order of those of `first`, if both are data frames."""
    if len(labels(first)) == len(labels(second)) == 2:
        return align((names[0], names[-1]), first, second, (1, 1), fixed)
    return second


def by_rows(given: dict[str, Any], fixed: Collection[str] = ()) -> list[Any]:
    """Arrays with a row for each sample, in the order of the first that labels its rows."""
    first = next((name for name, value in given.items() if labels(value)), None)
    if first is None:
        return [*given.values()]
    return [align((first, key), given[first], x, (0, 0), key in fixed) for key, x in given.items()]


def as_rows(given: dict[str, Any], queries: int = 0) -> list[Any]:
    """Arrays of points in one dimension, perhaps lazy. The first `queries` of them may be empty."""
    for k, (name, x) in enumerate(given.items()):
        if x.ndim > 2:
            raise ValueError(
                f"{name} has shape {x.shape}, but Dask arrays take no batch of samples"
            )
        if not x.ndim:
            raise ValueError(f"{name} has shape {x.shape}; give samples as rows, or as a list")
        if 0 in x.shape[k < queries :]:
            raise ValueError(f"{name} has shape {x.shape}: it is empty")
    points = [x if x.ndim == 2 else x[:, None] for x in given.values()]
    if points[0].shape[1] != points[-1].shape[1]:
        sizes = (f"{name} has {x.shape[1]}" for name, x in zip(given, points, strict=True))
        flat = any(x.ndim == 1 for x in given.values())
        hint = "; one point in d dimensions has shape (1, d)" * flat
        raise ValueError(f"the points differ in dimension: {' and '.join(sizes)}{hint}")
    return points
