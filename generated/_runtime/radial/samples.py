# Written by bregkit; do not edit. Digest of the lines below: 0abf2b808507ce5e8513
# mypy: ignore-errors
"""Points and their weights, checked."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, floats
from ..big import Big
from ..native import cached_property
from .radial import BITS
from .scales import ONE


class Sample:
    """Points as rows, with weights or None."""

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

    def table(self, dtype: np.dtype[Any], extras: Array | None) -> Array:
        parts = [part for part in (self.x, extras, self.weights) if part is not None]
        table = np.column_stack(parts) if len(parts) > 1 else self.x
        return table.astype(dtype, copy=False)


def checked_weights(name: str, given: ArrayLike, count: int) -> Array:
    weights = floats((name,), (given,))[1][0].astype(float)
    if weights.shape != (count,):
        raise ValueError(f"{name} has shape {weights.shape}, but there are {count} samples")
    if (bad := np.flatnonzero((weights < 0) | np.isinf(weights))).size:
        raise ValueError(f"{name}[{bad[0]}] = {weights[bad[0]]} is outside [0, oo)")
    if not weights.any():
        raise ValueError(f"{name} are all zero")
    return np.ldexp(weights, -np.frexp(weights.max())[1])  # type: ignore[no-any-return]


def centred(values: Sequence[ArrayLike], points: list[Array]) -> list[Array]:
    """Integers that a float would round, such as times in nanoseconds, from a nearer origin."""
    whole = [np.asarray(value) for value in values]
    if np.result_type(*whole).kind not in "iu":
        return points
    pooled = np.concatenate(whole := [*map(np.reshape, whole, map(np.shape, points))])
    origin = np.minimum(np.maximum(0, pooled.min(0)), pooled.max(0))
    return [(x - origin).astype(float) for x in whole]


def as_rows(given: dict[str, Any], queries: int = 0) -> list[Any]:
    """Arrays of points in one dimension, perhaps lazy. The first `queries` of them may be empty."""
    for k, (name, x) in enumerate(given.items()):
        if x.ndim not in (1, 2):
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
